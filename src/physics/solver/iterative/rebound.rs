//! Keeps a heavy body from bouncing off light ones that have no restitution.
//!
//! A sweep changes a contact's impulse only by what would stop the lighter body. So the impulse under a heavy one builds up slowly
//! and dies away slowly, like the force of a spring, and throws it back. Rigid contacts never do positive work. Where an island's
//! impulses λ have left it with λᵀv > 0, they are all scaled by 1 + β, with the β = −λᵀv / λᵀAλ that leaves the least kinetic
//! energy. Both sums are known from what the impulses have done to each body.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, AtomicI64, AtomicU32, AtomicUsize, Ordering};

use fearless_simd::prelude::*;
use glam::DVec3;

use super::filling::PackedBody;
use super::lanes::{LANES, Lanes, STILL, SharedTwist, Twists, runs_of};
use super::pinch::kinematic_velocity;
use super::transposition::Packed;
use crate::geometry::Aabb;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::solver::wide::{Symmetric, Vector};
use crate::physics::tuning::{EVEN_MASS_RATIO, PINCH_SPEED_RATIO, REBOUND_SPEED};

/// The sums are integers, so that the order in which threads add to them cannot change them. This many make one J/kg of the island's mass.
const SUM_SCALE: f64 = (1_u64 << 36) as f64;

/// The bodies at sixteen places in a row. One whose island is even has no mass here.
#[derive(Clone, Copy, Default)]
struct Members {
    /// One more than the index of each one's island, or zero.
    owners: [u32; LANES],
    /// In the units of the sums.
    mass: Lanes,
    inertia: Symmetric<Lanes>,
    /// m/s: the velocity of what the island lies on, against which its own are taken, and how fast its contacts may push bodies apart.
    ground: Vector<Lanes>,
    speed: Lanes,
}

/// One whose bodies have very different masses.
#[derive(Default)]
struct UnevenIsland {
    /// λᵀv and λᵀAλ so far in the substep at hand.
    sums: [AtomicI64; 2],
    /// The bits of its β.
    scale: AtomicU32,
}

#[derive(Default)]
pub struct ReboundLimits {
    islands: Vec<UnevenIsland>,
    /// By place, unless there are no such islands.
    members: Vec<Members>,
    /// How many places have been measured in the substep at hand.
    measured: AtomicUsize,
    is_scaling: AtomicBool,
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
        *self.is_scaling.get_mut() = false;
        for island in islands {
            let own = island.bodies.iter().map(|id| places[id.index()]).filter(|&place| place != STILL);
            let own = own.map(|place| place as usize).filter(|&place| packed_bodies[place].inverse_mass() > 0.0);
            let inverse_masses = own.clone().map(|place| packed_bodies[place].inverse_mass());
            let (least, most) =
                inverse_masses.clone().fold((f32::MAX, 0.0_f32), |(least, most), own| (least.min(own), most.max(own)));
            if most <= EVEN_MASS_RATIO * least {
                continue;
            }
            // Surfaces that move against each other rightly do work, as a pusher does over a floor.
            let ground = ground_velocities(island, input);
            let driven = (PINCH_SPEED_RATIO[0] * ground.size().length()) as f32;
            let speed = REBOUND_SPEED / (1.0 - EVEN_MASS_RATIO * least / most) + driven;
            let unit = SUM_SCALE / f64::from(inverse_masses.map(f32::recip).sum::<f32>());
            self.islands.push(UnevenIsland::default());
            self.members.resize(packed_bodies.len().div_ceil(LANES), Members::default());
            for place in own {
                let (members, lane, body) = (&mut self.members[place / LANES], place % LANES, &packed_bodies[place]);
                let [diagonal, off] = body.inertia().map(|part| (part * unit).as_vec3());
                (members.owners[lane], members.speed.0[lane]) = (self.islands.len() as u32, speed);
                members.mass.0[lane] = unit as f32 / body.inverse_mass();
                members.inertia.diagonal.set_lane(lane, diagonal);
                members.inertia.off.set_lane(lane, off);
                members.ground.set_lane(lane, ground.center().as_vec3());
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.islands.is_empty()
    }

    /// Adds a run of `places` to the sums, after a substep in which the contacts have turned `free_velocities` into `velocities`. The run that
    /// ends last finds each β.
    #[inline(always)]
    pub fn measure<S: Simd>(&self, simd: S, places: &Range<usize>, [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        let (mut last, mut sums) = (0, [0_i64; 2]);
        for (members, places) in runs_of(&self.members, places).filter(|(members, _)| members.owners != [0; LANES]) {
            let (now, free) =
                (Twists::gather(simd, velocities, &places), Twists::gather(simd, free_velocities, &places));
            let (gained, spun) = (now.linear - free.linear, now.angular - free.angular);
            let (mass, moment, squared) =
                (members.mass.load(simd), members.inertia.load(simd).times(spun), gained.dot(gained));
            let parting =
                gained.dot(now.linear - members.ground.load(simd)) - members.speed.load(simd) * squared.sqrt();
            let terms =
                [Lanes::of(mass * parting + moment.dot(now.angular)), Lanes::of(mass * squared + moment.dot(spun))];
            for (lane, owner) in members.owners.into_iter().enumerate().filter(|&(_, owner)| owner != 0) {
                if owner != last {
                    self.add(std::mem::replace(&mut last, owner), std::mem::take(&mut sums));
                }
                sums = [0, 1].map(|sum| sums[sum].wrapping_add(terms[sum].0[lane] as i64));
            }
        }
        self.add(last, sums);
        if self.measured.fetch_add(places.len(), Ordering::AcqRel) + places.len() == velocities.len() {
            self.find_scales();
        }
    }

    fn add(&self, owner: u32, terms: [i64; 2]) {
        let sums = self.island(owner).into_iter().flat_map(|island| &island.sums);
        sums.zip(terms).for_each(|(sum, term)| _ = sum.fetch_add(term, Ordering::Relaxed));
    }

    fn find_scales(&self) {
        let mut is_scaling = false;
        for UnevenIsland { sums, scale } in &self.islands {
            let [work, inverse_effective_mass] = sums.each_ref().map(|sum| sum.swap(0, Ordering::Relaxed) as f32);
            let is_rebounding = work > 0.0 && inverse_effective_mass > 0.0;
            let found = if is_rebounding { (-work / inverse_effective_mass).max(-1.0) } else { 0.0 };
            scale.store(found.to_bits(), Ordering::Relaxed);
            is_scaling |= is_rebounding;
        }
        self.is_scaling.store(is_scaling, Ordering::Relaxed);
        self.measured.store(0, Ordering::Relaxed);
    }

    #[inline]
    fn island(&self, owner: u32) -> Option<&UnevenIsland> {
        self.islands.get((owner as usize).wrapping_sub(1))
    }

    /// Whether any β of the substep at hand is not zero.
    pub fn is_scaling(&self) -> bool {
        self.is_scaling.load(Ordering::Relaxed)
    }

    /// The β of the body at a `place`, while [`Self::is_scaling`].
    #[inline]
    pub fn scale(&self, place: usize) -> f32 {
        let island = self.island(self.members[place / LANES].owners[place % LANES]);
        island.map_or(0.0, |island| f32::from_bits(island.scale.load(Ordering::Relaxed)))
    }

    /// Scales what the contacts have done to the bodies among `places`.
    pub fn scale_velocities(&self, places: &Range<usize>, [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        for (place, scale) in places.clone().map(|place| (place, self.scale(place))).filter(|&(_, scale)| scale != 0.0)
        {
            let (Packed(now), Packed(free)) = (velocities[place].get(), free_velocities[place].get());
            velocities[place].set(Packed(std::array::from_fn(|part| now[part] + scale * (now[part] - free[part]))));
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
