//! Keeps a heavy body from bouncing off light ones that have no restitution.
//!
//! A sweep changes a contact's impulse only by what would stop the lighter body. So the impulse under a heavy one builds up slowly
//! and dies away slowly, like the force of a spring, and throws it back. Rigid contacts never do positive work. Where an island's
//! impulses λ have left it with λᵀv > 0, they are all scaled by 1 + β, with the β = −λᵀv / λᵀAλ that leaves the least kinetic
//! energy. Both sums are known from what the impulses have done to each body.

use std::ops::Range;

use glam::{DVec3, Mat3A, Vec3A};

use super::batch::ContactBatch;
use super::filling::PackedBody;
use super::lanes::{STILL, SharedTwist};
use super::pinch::kinematic_velocity;
use super::transposition::Packed;
use crate::geometry::Aabb;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{EVEN_MASS_RATIO, PINCH_SPEED_RATIO, REBOUND_SPEED};

struct Member {
    /// Its place in the solver's lists.
    place: usize,
    mass: f32,
    inertia: Mat3A,
}

/// One whose bodies have very different masses.
struct UnevenIsland {
    members: Range<usize>,
    /// m/s: the velocity of what it lies on, against which its own are taken.
    ground: Vec3A,
    /// m/s: how fast its contacts may push bodies apart.
    speed: f32,
}

#[derive(Default)]
pub struct ReboundLimits {
    islands: Vec<UnevenIsland>,
    members: Vec<Member>,
    /// By place: the β of the substep at hand.
    scales: Vec<f32>,
}

impl ReboundLimits {
    /// `places` gives each body's place in `packed_bodies` by its index.
    pub fn find<'a>(
        &mut self,
        islands: impl Iterator<Item = &'a Island>,
        (places, packed_bodies): (&[u32], &[PackedBody]),
        input: &SolverInput,
    ) {
        self.islands.clear();
        self.members.clear();
        for island in islands {
            let own = island.bodies.iter().map(|id| places[id.index()]).filter(|&place| place != STILL);
            let own = own.map(|place| place as usize).filter(|&place| packed_bodies[place].inverse_mass() > 0.0);
            let inverse_masses = own.clone().map(|place| packed_bodies[place].inverse_mass());
            let (least, most) =
                inverse_masses.fold((f32::MAX, 0.0_f32), |(least, most), own| (least.min(own), most.max(own)));
            if most <= EVEN_MASS_RATIO * least {
                continue;
            }
            // Surfaces that move against each other rightly do work, as a pusher does over a floor.
            let ground = ground_velocities(island, input);
            let driven = (PINCH_SPEED_RATIO[0] * ground.size().length()) as f32;
            let speed = REBOUND_SPEED / (1.0 - EVEN_MASS_RATIO * least / most) + driven;
            let first = self.members.len();
            self.members.extend(own.map(|place| Member {
                place,
                mass: packed_bodies[place].inverse_mass().recip(),
                inertia: packed_bodies[place].inertia(),
            }));
            self.islands.push(UnevenIsland {
                members: first..self.members.len(),
                ground: ground.center().as_vec3a(),
                speed,
            });
        }
    }

    /// By place: the β of the last substep. It is empty if all were zero.
    pub fn scales(&self) -> &[f32] {
        &self.scales
    }

    /// Ends a substep in which the contacts of the `batches` have turned `free_velocities` into `velocities`.
    pub fn apply(&mut self, batches: &mut [ContactBatch], [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        let parts = |twist: &SharedTwist| [0, 4].map(|first| Vec3A::from_slice(&twist.get().0[first..]));
        self.scales.clear();
        for &UnevenIsland { ref members, ground, speed } in &self.islands {
            let members = &self.members[members.clone()];
            let (mut work, mut inverse_effective_mass) = (0.0, 0.0);
            for &Member { place, mass, inertia } in members {
                let (now, free) = (parts(&velocities[place]), parts(&free_velocities[place]));
                let gained = [now[0] - free[0], now[1] - free[1]];
                let impulse = [gained[0] * mass, inertia * gained[1]];
                work += impulse[0].dot(now[0] - ground) + impulse[1].dot(now[1]) - speed * impulse[0].length();
                inverse_effective_mass += impulse[0].dot(gained[0]) + impulse[1].dot(gained[1]);
            }
            if work > 0.0 && inverse_effective_mass > 0.0 {
                let scale = (-work / inverse_effective_mass).max(-1.0);
                self.scales.resize(velocities.len(), 0.0);
                for &Member { place, .. } in members {
                    let (Packed(now), Packed(free)) = (velocities[place].get(), free_velocities[place].get());
                    velocities[place]
                        .set(Packed(std::array::from_fn(|part| now[part] + scale * (now[part] - free[part]))));
                    self.scales[place] = scale;
                }
            }
        }
        for batch in batches.iter_mut().take_while(|_| !self.scales.is_empty()) {
            batch.scale_impulses(std::array::from_fn(|lane| self.scales[batch.dynamic_body(lane)]));
        }
    }
}

/// m/s: the box round the velocities of the surfaces that an island touches and that are not dynamic. It is a point if there are none.
fn ground_velocities(island: &Island, input: &SolverInput) -> Aabb {
    let velocity = |index: usize| {
        let summary = input.contacts.summary(index);
        if !summary.has_kinematic && !summary.may_be_on_belt {
            return DVec3::ZERO;
        }
        let carried = input.contacts[index].belt_contact.as_ref().map_or(DVec3::ZERO, |belt| belt.velocity);
        kinematic_velocity(index, input) + if summary.is_dynamic[1] { carried } else { -carried }
    };
    let grounded = island.contacts.iter().filter(|&&index| input.contacts.summary(index).is_dynamic != [true; 2]);
    Aabb::enclosing(grounded.map(|&index| Aabb::of_points([velocity(index)]))).unwrap_or(Aabb::of_points([DVec3::ZERO]))
}
