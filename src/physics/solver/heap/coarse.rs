//! A coarse correction for deep heaps.
//!
//! A sweep carries a change of load only a layer or two, so a deep heap would bob on its contacts as on springs. Rigid
//! contacts that bear do not move: λᵀv = 0. What is left of that sum is removed along λ itself, by adding β·λ with
//! β = −λᵀv / λᵀAλ. Those are contact impulses like any others, and their sum on each body is already known.

use super::batch::Batch;
use super::filling::Response;
use super::lanes::SharedTwist;
use crate::physics::body::BodyId;

/// A smaller island is not deep enough to need it.
const LEAST_BODIES: usize = 100;
/// The share of β that is applied in each of the substeps that follow a measure, and the most that this may be.
const SHARE: f32 = 0.07;
const MOST: f32 = 0.5;

#[derive(Clone, Copy, Default)]
struct Group {
    /// λᵀv times the substep, and λᵀAλ.
    work: f32,
    mobility: f32,
    boost: f32,
}

#[derive(Default)]
pub struct Coarse {
    /// The first stands for all that gets no correction.
    groups: Vec<Group>,
    /// By a body's place in the heap.
    owners: Vec<u32>,
}

impl Coarse {
    /// `places` is by body index, and `count` is the number of places.
    pub fn group<'a>(&mut self, islands: impl Iterator<Item = &'a [BodyId]>, places: &[u32], count: usize) {
        self.groups.clear();
        self.groups.push(Group::default());
        self.owners.clear();
        self.owners.resize(count, 0);
        for bodies in islands.filter(|bodies| bodies.len() >= LEAST_BODIES) {
            bodies.iter().for_each(|id| self.owners[places[id.index()] as usize] = self.groups.len() as u32);
            self.groups.push(Group::default());
        }
        self.owners[super::STILL as usize] = 0;
    }

    /// After a substep, in which the contacts made `velocities` of `unpushed`.
    pub fn measure(
        &mut self,
        batches: &[Batch],
        responses: &[Response],
        [velocities, unpushed]: [&[SharedTwist]; 2],
        substep: f32,
    ) {
        if self.groups.len() == 1 {
            return;
        }
        for batch in Batch::heads(batches) {
            for (lane, work) in batch.work.0.into_iter().enumerate() {
                let [a, b] = [0, 1].map(|side| self.owners[batch.bodies[side][lane] as usize]);
                self.groups[a.max(b) as usize].work += work;
            }
        }
        for (place, &owner) in self.owners.iter().enumerate().filter(|&(_, &owner)| owner != 0) {
            let [pushed, free] = [velocities, unpushed].map(|list| glam::Vec3::from_slice(&list[place].get().0));
            self.groups[owner as usize].mobility += pushed.distance_squared(free) / responses[place].inverse_mass();
        }
        for group in self.groups[1..].iter_mut().filter(|group| group.mobility > 0.0) {
            group.boost = (-SHARE * group.work / (substep * group.mobility)).clamp(-MOST, MOST);
        }
    }

    /// By place: the share of its contact impulses that a body gets once more.
    pub fn boosts(&self) -> impl Iterator<Item = f32> {
        self.owners.iter().map(|&owner| self.groups[owner as usize].boost)
    }
}
