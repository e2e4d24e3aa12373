//! A coarse correction for deep piles.
//!
//! A sweep carries a change of load only a layer or two, so a deep pile would bob on its contacts as on springs. Loaded
//! rigid contacts do not move, so λᵀv = 0 for their impulses λ and velocities v. What is left of that sum is removed
//! along λ itself, by adding β·λ with β = −λᵀv / λᵀAλ, where A is the inverse effective mass. Those are contact
//! impulses like any others, and their sum on each body is already known.

use super::batch::ContactBatch;
use super::filling::PackedBody;
use super::lanes::{STILL, SharedTwist};
use crate::physics::handles::BodyId;
use crate::physics::tuning::{COARSE_GAIN, MAX_COARSE_SCALE, MIN_COARSE_BODIES};

#[derive(Clone, Copy, Default)]
struct CoarseIsland {
    /// λᵀv times the substep.
    work: f32,
    /// λᵀAλ.
    inverse_effective_mass: f32,
    /// The part of β that is applied.
    impulse_scale: f32,
}

#[derive(Default)]
pub struct CoarseCorrection {
    /// One for each large island, after a first one that stands for all the bodies that get no correction.
    groups: Vec<CoarseIsland>,
    /// By a body's place in the solver's lists: the index of its group.
    owners: Vec<u32>,
    /// By place: the work of the contacts that are counted toward that body.
    work: Vec<f32>,
}

impl CoarseCorrection {
    /// Makes a group of each large island. `places` gives each body's place by its index, and `count` is the number of
    /// places.
    pub fn group<'a>(&mut self, islands: impl Iterator<Item = &'a [BodyId]>, places: &[u32], count: usize) {
        self.groups.clear();
        self.groups.push(CoarseIsland::default());
        self.owners.clear();
        self.owners.resize(count, 0);
        for bodies in islands.filter(|bodies| bodies.len() >= MIN_COARSE_BODIES) {
            bodies.iter().for_each(|id| self.owners[places[id.index()] as usize] = self.groups.len() as u32);
            self.groups.push(CoarseIsland::default());
        }
        self.owners[STILL as usize] = 0;
    }

    /// Finds each group's correction after a substep, in which the contacts have turned `free_velocities` into
    /// `velocities`.
    pub fn measure<'a>(
        &mut self,
        batches: impl Iterator<Item = &'a ContactBatch>,
        packed_bodies: &[PackedBody],
        [velocities, free_velocities]: [&[SharedTwist]; 2],
        substep: f32,
    ) {
        if self.is_empty() {
            return;
        }
        // A body's contacts come in the order of their colours, so summing by body makes the total independent of
        // which other islands share the batches.
        self.work.clear();
        self.work.resize(self.owners.len(), 0.0);
        for batch in batches {
            batch.work.0.into_iter().enumerate().for_each(|(lane, work)| self.work[batch.dynamic_body(lane)] += work);
        }
        self.groups.iter_mut().for_each(|group| *group = CoarseIsland::default());
        for (place, &owner) in self.owners.iter().enumerate().filter(|&(_, &owner)| owner != 0) {
            let [pushed, free] = [velocities, free_velocities].map(|list| glam::Vec3::from_slice(&list[place].get().0));
            self.groups[owner as usize].work += self.work[place];
            self.groups[owner as usize].inverse_effective_mass +=
                pushed.distance_squared(free) / packed_bodies[place].inverse_mass();
        }
        for group in self.groups[1..].iter_mut().filter(|group| group.inverse_effective_mass > 0.0) {
            group.impulse_scale = (-COARSE_GAIN * group.work / (substep * group.inverse_effective_mass))
                .clamp(-MAX_COARSE_SCALE, MAX_COARSE_SCALE);
        }
    }

    /// Whether no island is large enough.
    pub fn is_empty(&self) -> bool {
        self.groups.len() <= 1
    }

    /// Applies no correction until the next measurement.
    pub fn stop(&mut self) {
        self.groups.iter_mut().for_each(|group| group.impulse_scale = 0.0);
    }

    /// Whether any body may get a correction.
    pub fn is_active(&self) -> bool {
        self.groups.iter().any(|group| group.impulse_scale != 0.0)
    }

    /// The fraction of its contact impulses that the body at a `place` gets once more.
    #[inline]
    pub fn boost(&self, place: usize) -> f32 {
        self.groups[self.owners[place] as usize].impulse_scale
    }
}
