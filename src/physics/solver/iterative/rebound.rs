//! Keeps a heavy body from bouncing off light ones that have no restitution.
//!
//! A sweep changes a contact's impulse only by what would stop the lighter body. So the impulse under a heavy one builds up slowly
//! and dies away slowly, like the force of a spring, and throws it back. Rigid contacts never do positive work. Where an island's
//! impulses λ have left it with λᵀv > 0, they are all scaled by 1 + β, with the β = −λᵀv / λᵀAλ that leaves the least kinetic
//! energy. Both sums are known from what the impulses have done to each body.

use std::ops::Range;

use glam::{Mat3A, Vec3A};

use super::batch::ContactBatch;
use super::filling::PackedBody;
use super::lanes::{Lanes, STILL, SharedTwist};
use super::pinch::kinematic_speed;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{EVEN_MASS_RATIO, PINCH_SPEED_RATIO, REBOUND_SPEED};

struct Member {
    /// Its place in the solver's lists.
    place: usize,
    mass: f32,
    inertia: Mat3A,
}

#[derive(Default)]
pub struct ReboundLimits {
    /// Each island in which bodies of very different masses touch: its part of `members`, and the speed (m/s) at which its contacts may
    /// push bodies apart.
    islands: Vec<(Range<usize>, f32)>,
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
            let Some(speed) = allowed_speed(island, input) else { continue };
            let first = self.members.len();
            self.members.extend(own.map(|place| Member {
                place,
                mass: packed_bodies[place].inverse_mass().recip(),
                inertia: packed_bodies[place].inertia(),
            }));
            self.islands.push((first..self.members.len(), speed));
        }
    }

    /// Ends a substep in which the contacts of the `batches` have turned `free_velocities` into `velocities`.
    pub fn apply(&mut self, batches: &mut [ContactBatch], [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        let parts = |twist: &SharedTwist| [0, 4].map(|first| Vec3A::from_slice(&twist.get().0[first..]));
        self.scales.clear();
        for (members, speed) in &self.islands {
            let members = &self.members[members.clone()];
            let (mut work, mut inverse_effective_mass) = (0.0, 0.0);
            for &Member { place, mass, inertia } in members {
                let (now, free) = (parts(&velocities[place]), parts(&free_velocities[place]));
                let gained = [now[0] - free[0], now[1] - free[1]];
                let impulse = [gained[0] * mass, inertia * gained[1]];
                work += impulse[0].dot(now[0]) + impulse[1].dot(now[1]) - speed * impulse[0].length();
                inverse_effective_mass += impulse[0].dot(gained[0]) + impulse[1].dot(gained[1]);
            }
            if work > 0.0 && inverse_effective_mass > 0.0 {
                let scale = (-work / inverse_effective_mass).max(-1.0);
                self.scales.resize(velocities.len(), 0.0);
                for &Member { place, .. } in members {
                    let (Lanes(now), Lanes(free)) = (velocities[place].get(), free_velocities[place].get());
                    velocities[place]
                        .set(Lanes(std::array::from_fn(|part| now[part] + scale * (now[part] - free[part]))));
                    self.scales[place] = scale;
                }
            }
        }
        for batch in batches.iter_mut().take_while(|_| !self.scales.is_empty()) {
            batch.scale_impulses(std::array::from_fn(|lane| self.scales[batch.dynamic_body(lane)]));
        }
    }
}

/// m/s: how fast an island's contacts may push its bodies apart. It is `None` if those that touch are about equally heavy.
fn allowed_speed(island: &Island, input: &SolverInput) -> Option<f32> {
    let (mut ratio, mut driven) = (1.0_f32, 0.0_f64);
    for &index in &island.contacts {
        let contact = input.contacts.summary(index);
        ratio = ratio.max(contact.imbalance());
        if contact.has_kinematic || contact.may_be_on_belt {
            // These rightly do work.
            let belt = input.contacts[index].belt_contact.as_ref().map_or(0.0, |belt| belt.velocity.length());
            driven = driven.max(kinematic_speed(index, input) + belt);
        }
    }
    let speed = REBOUND_SPEED / (1.0 - EVEN_MASS_RATIO / ratio) + (PINCH_SPEED_RATIO[0] * driven) as f32;
    (ratio > EVEN_MASS_RATIO).then_some(speed)
}
