//! The ball joints that are iterated, which are those of large nets and cloths. Their many loops would make a factorisation
//! slow, and their loads are spread so widely that short substeps hold them well.

use fearless_simd::{Level, dispatch};
use glam::DVec3;

use super::batching::Batching;
use super::filling::PackedBody;
use super::joint_batch::{JointBatch, JointInput};
use super::jointed_bodies::JointedBodies;
use crate::physics::constraints::load::Load;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{BREAKING_TIME, JOINT_BATCHES_PER_TASK};
use crate::physics::util::threads::for_each_part;

#[derive(Default)]
pub struct IteratedJoints {
    ids: Vec<JointId>,
    /// Its items are places in `ids`.
    pub batching: Batching,
    pub batches: Vec<JointBatch>,
    pub bodies: JointedBodies,
}

impl IteratedJoints {
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    /// Colours the joints `ids`. `places` gives each body's place among the solver's `count` by its index.
    pub fn color(&mut self, ids: &[JointId], input: &SolverInput, places: &[u32], count: usize) {
        ids.clone_into(&mut self.ids);
        self.bodies.color(ids, input, (places, count), &mut self.batching, |id| id);
    }

    /// Fills the batches. `places` gives each body's place in `ids` and `packed_bodies` by its index.
    pub fn prepare(&mut self, input: &SolverInput, places: &[u32], (ids, packed_bodies): (&[BodyId], &[PackedBody])) {
        self.bodies.prepare(input, ids);
        self.batches.resize(self.batching.len(), JointBatch::default());
        for_each_part(&mut self.batches[..], JOINT_BATCHES_PER_TASK, &|first, batches| {
            for (index, batch) in (first..).zip(batches) {
                *batch = JointBatch::default();
                for (lane, item) in self.batching.items(index).enumerate() {
                    batch.set_lane(lane, &input_of(self.ids[item], input, places), packed_bodies);
                }
            }
        });
    }

    /// Ends the interval.
    pub fn measure_stretch(&mut self) {
        dispatch!(Level::new(), simd => for batch in &mut self.batches {
            batch.measure_stretch(simd, &self.bodies.shifts);
        });
    }

    /// Each joint with its batch and its lane.
    fn lanes(&self) -> impl Iterator<Item = (JointId, &JointBatch, usize)> {
        self.batches.iter().enumerate().flat_map(move |(index, batch)| {
            self.batching.items(index).enumerate().map(move |(lane, item)| (self.ids[item], batch, lane))
        })
    }

    /// Each joint with its impulse (N·s), its gap (m), and whether it has broken.
    pub fn results(&self) -> impl Iterator<Item = (JointId, (glam::Vec3, f32, bool))> {
        self.lanes().map(|(id, batch, lane)| (id, batch.result(lane)))
    }

    /// Stores the joints' loads from substeps of `substep` seconds, except for those that `drops` accepts.
    pub fn store(&self, constraints: &mut Constraints, substep: f64, drops: impl Fn(JointId) -> bool) {
        for (id, batch, lane) in self.lanes().filter(|&(id, ..)| !drops(id)) {
            let (impulse, stretch, is_broken) = batch.result(lane);
            let joint = &mut constraints[id];
            let (force, peak) =
                if impulse.is_finite() { (impulse.as_dvec3(), batch.peak(lane)) } else { (DVec3::ZERO, 0.0) };
            joint.meter.record(Load { force, ..Load::default() }, [f64::from(peak) / substep, 0.0]);
            (joint.stretch, joint.twist) = (stretch, 0.0);
            if is_broken {
                constraints.mark_broken(ConstraintId::Joint(id));
            }
        }
    }
}

fn input_of(id: JointId, input: &SolverInput, places: &[u32]) -> JointInput {
    let (joint, ends): (_, [BodyId; 2]) = (&input.constraints[id], input.activity.joint_bodies(id));
    let (arms, gap) = joint.arms_and_gap(input.bodies.pair(ends));
    let strength = match joint.pattern.is_breakable {
        true => (joint.def.break_force * BREAKING_TIME - joint.meter.carried().force.length()).max(0.0),
        false => f64::INFINITY,
    };
    JointInput {
        tumbles: input.bodies.pair(ends).map(|body| !body.inertia.is_isotropic()),
        places: ends.map(|end| places[end.index()]),
        arms: arms.map(|arm| arm.as_vec3()),
        gap: gap.as_vec3(),
        strength: strength as f32,
    }
}
