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
use super::lanes::{LANES, Lanes, SharedTwist};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::LIMB_BATCHES_PER_TASK;
use crate::physics::util::lists::resize;
use crate::physics::util::threads::for_each_part;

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

    /// Colours the joints `ids`. `places` gives each body's place among the solver's `count` by its index.
    pub fn color(&mut self, ids: &[JointId], input: &SolverInput, places: &[u32], count: usize) {
        ids.clone_into(&mut self.ids);
        self.bodies.color(ids, input, (places, count), &mut self.batching);
    }

    /// Fills the batches for substeps of `substep` seconds, and warm starts the `velocities`. `places` gives each body's place in those, in `ids`
    /// and in `packed_bodies` by its index.
    pub fn prepare(
        &mut self,
        input: &SolverInput,
        places: &[u32],
        (ids, packed_bodies, velocities): (&[BodyId], &[PackedBody], &[SharedTwist]),
        substep: f64,
    ) {
        self.bodies.prepare(input, ids);
        resize(&mut self.mountings, self.ids.len());
        for_each_part(&mut self.mountings[..], LANES * LIMB_BATCHES_PER_TASK, &|first, mountings| {
            for (mounting, &id) in mountings.iter_mut().zip(&self.ids[first..]) {
                let ends = input.activity.joint_bodies(id);
                *mounting =
                    Mounting::of(&input.constraints[id], input.bodies.pair(ends), ends.map(|end| places[end.index()]));
            }
        });
        resize(&mut self.batches, self.batching.len());
        for_each_part(&mut self.batches[..], LIMB_BATCHES_PER_TASK, &|first, batches| {
            dispatch!(Level::new(), simd => for (index, batch) in (first..).zip(batches) {
                *batch = LimbBatch::default();
                for (lane, item) in self.batching.items(index).enumerate() {
                    batch.set_lane(lane, &input.constraints[self.ids[item]], &self.mountings[item], substep);
                }
                batch.set_masses(simd, packed_bodies);
                batch.follow(simd, &self.bodies.shifts);
            })
        });
        dispatch!(Level::new(), simd => for index in self.batching.in_order().flatten() {
            self.batches[index].warm_start(simd, velocities);
        });
    }

    /// Ends a substep whose impulses are changed by the `scales`, which are by place. There are none if that list is empty.
    pub fn end_substep(&mut self, scales: &[f32]) {
        dispatch!(Level::new(), simd => for batch in &mut self.batches {
            let scales = (!scales.is_empty()).then(|| Lanes(batch.bodies[0].map(|place| scales[place as usize])));
            batch.end_substep(simd, scales);
        });
    }

    /// Ends the interval: measures the joints, and then closes them.
    pub fn finish(&mut self, packed_bodies: &[PackedBody]) {
        if !self.is_empty() {
            dispatch!(Level::new(), simd => for batch in &mut self.batches {
                batch.measure(simd, &self.bodies.shifts);
                batch.add_stretch(simd);
            });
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

    /// Stores what the joints have carried in substeps of `substep` seconds, except where `is_dropped` is set for their bodies' places. Their
    /// impulses are taken off those bodies' contact forces, with which they have been summed.
    pub fn store(&self, state: &mut SolverState, substep: f64, is_dropped: &[bool], pulls: &mut [Vec3A]) {
        let times = [substep, state.settings.shortest_substep()];
        for (item, batch, lane) in self.lanes() {
            let Mounting { places: [a, b], frames, .. } = self.mountings[item];
            if !is_dropped[a as usize] {
                let frame = Quat::from_slice(&self.bodies.shifts[a as usize].get().0[4..]) * frames[0];
                batch.store_lane(lane, &mut state.constraints[self.ids[item]], frame, times);
                let impulse = Vec3A::from(batch.carried[0].total.lane(lane));
                pulls[a as usize] -= impulse;
                pulls[b as usize] += impulse;
            }
        }
    }
}
