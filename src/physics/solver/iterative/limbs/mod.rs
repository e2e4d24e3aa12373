//! The joints of limp trees in a heap, such as ragdolls, which are iterated along with the heap's contacts.
//!
//! Their impulses are warm started as the contacts' are, through their sum on each body. What the passes leave open is closed at the end.

mod angles;
pub mod batch;
mod closing;
mod filling;

use fearless_simd::{Level, dispatch};
use glam::{Quat, Vec3A};

use self::batch::LimbBatch;
use self::closing::{Closing, Mounting};
use super::batching::Batching;
use super::filling::PackedBody;
use super::jointed_bodies::JointedBodies;
use super::lanes::SharedTwist;
use crate::physics::constraints::set::Constraints;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::ladder::limbs::Limbs;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::BODIES_PER_TASK;
use crate::physics::util::lists::resize;
use crate::physics::util::lockstep::in_lockstep;
use crate::physics::util::threads::{for_each_part, side_by_side};

#[derive(Default)]
pub struct IteratedLimbs {
    ids: Vec<JointId>,
    /// One for each of those.
    mountings: Vec<Mounting>,
    /// Its items are places in `ids`.
    pub batching: Batching,
    pub batches: Vec<LimbBatch>,
    pub bodies: JointedBodies,
    closing: Closing,
}

impl IteratedLimbs {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Colours the joints `ids`. `places` gives each body's place among the solver's `count` by its index. Each of the `trees` goes
    /// whole to one part, so that the threads need not wait for each other between colours.
    pub fn color(&mut self, (ids, trees): (&[JointId], &Limbs), input: &SolverInput, places: &[u32], count: usize) {
        ids.clone_into(&mut self.ids);
        self.bodies.color(ids, input, (places, count), &mut self.batching, |id| trees.first_in_tree(id));
    }

    /// Fills the batches of each of the `parts` for substeps of `substep` seconds, and warm starts the `velocities`. `places` gives each body's place in those, in `ids`
    /// and in `packed_bodies` by its index.
    pub fn prepare(
        &mut self,
        input: &SolverInput,
        places: &[u32],
        (ids, packed_bodies, velocities): (&[BodyId], &[PackedBody], &[SharedTwist]),
        (parts, substep): (usize, f64),
    ) {
        resize(&mut self.mountings, self.ids.len());
        let mount = || {
            for_each_part(&mut self.mountings[..], BODIES_PER_TASK, &|first, mountings| {
                for (mounting, &id) in mountings.iter_mut().zip(&self.ids[first..]) {
                    let (joint, ends) = (&input.constraints[id], input.activity.joint_bodies(id));
                    *mounting = Mounting::of(joint, input.bodies.pair(ends), ends.map(|end| places[end.index()]));
                }
            })
        };
        side_by_side((self.ids.len(), BODIES_PER_TASK), || self.bodies.prepare(input, ids), mount);
        resize(&mut self.batches, self.batching.len());
        if self.is_empty() {
            return;
        }
        let Self { ids, mountings, batching, batches, bodies, .. } = self;
        let mut rest = &mut batches[..];
        let shares = (0..parts).map(|part| batching.share(part, &mut rest));
        in_lockstep(shares, batching.stages(), &|stage, share| {
            let (first, batches) = share.stage(stage);
            dispatch!(Level::new(), simd => for (index, batch) in (first..).zip(batches) {
                *batch = LimbBatch::default();
                for (lane, item) in batching.items(index).enumerate() {
                    batch.set_lane(lane, &input.constraints[ids[item]], &mountings[item], substep);
                }
                batch.set_masses(simd, packed_bodies);
                batch.follow(simd, &bodies.shifts);
                batch.warm_start(simd, velocities);
            })
        });
    }

    /// Ends the interval by closing the joints.
    pub fn close(&mut self, packed_bodies: &[PackedBody]) {
        if !self.is_empty() {
            self.closing.close(&self.mountings, packed_bodies, &self.bodies.shifts);
        }
    }

    /// Each joint's place in `ids`, with its batch and its lane.
    fn lanes(&self) -> impl Iterator<Item = (usize, &LimbBatch, usize)> {
        self.batches.iter().enumerate().flat_map(move |(index, batch)| {
            self.batching.items(index).enumerate().map(move |(lane, item)| (item, batch, lane))
        })
    }

    /// Writes each joint's [`LimbBatch::stretch`] to `stretches`, which is by its index. It is infinite if the joint may have broken.
    pub fn write_stretches(&self, input: &SolverInput, stretches: &mut [f32]) {
        for (item, batch, lane) in self.lanes() {
            let (id, stretch) = (self.ids[item], batch.stretch.0[lane]);
            let holds = stretch.is_finite() && !batch.may_break(lane, &input.constraints[id]);
            stretches[id.index()] = if holds { stretch } else { f32::INFINITY };
        }
    }

    /// Stores what the joints have carried, with the `times` of [`LimbBatch::store_lane`], except where `is_dropped` is set for their bodies' places. Their
    /// impulses are taken off those bodies' contact forces, with which they have been summed.
    pub fn store(&self, constraints: &mut Constraints, times: [f64; 2], is_dropped: &[bool], pulls: &mut [Vec3A]) {
        for (item, batch, lane) in self.lanes() {
            let Mounting { places: [a, b], frames, .. } = self.mountings[item];
            if !is_dropped[a as usize] {
                let frame = Quat::from_slice(&self.bodies.shifts[a as usize].get().0[4..]) * frames[0];
                batch.store_lane(lane, &mut constraints[self.ids[item]], frame, times);
                let impulse = Vec3A::from(batch.carried[0].total.lane(lane));
                pulls[a as usize] -= impulse;
                pulls[b as usize] += impulse;
            }
        }
    }
}
