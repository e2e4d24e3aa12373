//! The ball joints that are iterated, which are those of large nets and cloths. Their many loops would make a factorisation
//! slow, and their loads are spread so widely that short substeps hold them well.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{DQuat, DVec3, Quat, Vec3A, Vec3Swizzles, Vec4};

use super::batching::{Batching, COLORS};
use super::filling::PackedBody;
use super::joint_batch::{JointBatch, JointInput, Shift, shift_by};
use super::lanes::{LANES, SharedTwist, Twists};
use super::transposition::Packed;
use crate::physics::constraints::load::Load;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{BREAKING_TIME, JOINT_BATCHES_PER_TASK};
use crate::physics::util::threads::for_each_part;

const NO_SHIFT: Packed = Packed([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);

/// A body that feels a gyroscopic torque.
struct Gyroscope {
    place: usize,
    /// Its principal axes at the start of the interval.
    axes: Quat,
    /// The coefficients e of Euler's equations: ω̇ₓ = eₓ·ω_y·ω_z, and so on.
    coefficients: Vec3A,
}

/// The bodies of the iterated joints. Each pass takes those among a run of `places` in the solver's lists.
#[derive(Default)]
pub struct JointedBodies {
    /// Their places, in ascending order.
    members: Vec<usize>,
    /// By place: a bit for each colour that one of its joints has, and how it has moved.
    taken: Vec<u64>,
    pub shifts: Vec<Shift>,
    /// The members whose moments of inertia differ.
    gyroscopes: Vec<Gyroscope>,
}

impl JointedBodies {
    /// Replaces each free velocity by the velocity less that. Done before and after the joints' passes, it changes the two alike,
    /// so that a joint's impulse does not count as a contact's.
    pub fn subtract(&self, places: &Range<usize>, [velocities, free_velocities]: [&[SharedTwist]; 2]) {
        let own = &self.members[self.members.partition_point(|&place| place < places.start)..];
        dispatch!(Level::new(), simd => for &place in &own[..own.partition_point(|&place| place < places.end)] {
            let free = &free_velocities[place];
            free.set(Packed::of(velocities[place].get().load(simd) - free.get().load(simd)));
        });
    }

    /// Moves and turns them by their `displacements` in a substep. The run must begin at a multiple of [`LANES`].
    pub fn integrate_position(&self, places: &Range<usize>, displacements: &[SharedTwist]) {
        let shifts = self.shifts.as_chunks().0.iter().skip(places.start / LANES);
        dispatch!(Level::new(), simd => for (first, shifts) in places.clone().step_by(LANES).zip(shifts) {
            let places = std::array::from_fn(|lane| (first + lane).min(places.end - 1) as u32);
            shift_by(shifts, Twists::gather(simd, displacements, &places));
        });
    }

    /// Applies `duration` seconds of gyroscopic torque by the midpoint rule, to both lists of velocities.
    pub fn integrate_gyroscopic(&self, places: &Range<usize>, lists: [&[SharedTwist]; 2], duration: f32) {
        for &Gyroscope { place, axes, coefficients } in self.gyroscopes.iter().filter(|own| places.contains(&own.place))
        {
            let axes = Quat::from_slice(&self.shifts[place].get().0[4..]) * axes;
            let spin = axes.conjugate() * Vec3A::from_slice(&lists[0][place].get().0[4..]);
            // A spin of over half a radian in that time is not resolved, and must at least not grow.
            if spin.length_squared() * duration * duration < 0.25 {
                let gain = |spin: Vec3A| coefficients * spin.yzx() * spin.zxy() * duration;
                let change = (axes * gain(spin + gain(spin + gain(spin) * 0.5) * 0.5)).extend(0.0);
                for twist in lists.map(|list| &list[place]) {
                    let [linear, angular]: [Vec4; 2] = bytemuck::cast(twist.get().0);
                    twist.set(Packed(bytemuck::cast([linear, angular + change])));
                }
            }
        }
    }

    /// Whether any feels a gyroscopic torque.
    pub fn precess(&self) -> bool {
        !self.gyroscopes.is_empty()
    }

    pub fn places(&self) -> impl Iterator<Item = usize> {
        self.members.iter().copied()
    }

    /// The rotation that the body at a place has made, if it has one of the joints.
    pub fn turn_of(&self, place: usize) -> Option<DQuat> {
        (*self.taken.get(place)? != 0).then(|| Quat::from_slice(&self.shifts[place].get().0[4..]).as_dquat())
    }
}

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
        let taken = &mut self.bodies.taken;
        ids.clone_into(&mut self.ids);
        taken.clear();
        taken.resize(if ids.is_empty() { 0 } else { count }, 0);
        for (item, &id) in ids.iter().enumerate() {
            let ends = input.activity.joint_bodies(id);
            let (is_dynamic, own) =
                (ends.map(|end| input.bodies[end].is_dynamic()), ends.map(|end| places[end.index()]));
            let used = |side: usize| if is_dynamic[side] { taken[own[side] as usize] } else { 0 };
            let color = (used(0) | used(1)).trailing_ones() as usize;
            own.into_iter().for_each(|place| taken[place as usize] |= 1 << color.min(COLORS - 1));
            self.batching.add(item, ends[usize::from(!is_dynamic[0])], color, 0);
        }
    }

    /// Fills the batches. `places` gives each body's place in `ids` and `packed_bodies` by its index.
    pub fn prepare(&mut self, input: &SolverInput, places: &[u32], (ids, packed_bodies): (&[BodyId], &[PackedBody])) {
        let JointedBodies { members, taken, shifts, gyroscopes } = &mut self.bodies;
        members.clear();
        members.extend((0..taken.len()).filter(|&place| taken[place] != 0));
        gyroscopes.clear();
        gyroscopes.extend(members.iter().filter_map(|&place| {
            let body = &input.bodies[ids[place]];
            (!body.inertia.is_isotropic()).then(|| {
                let (moments, axes) =
                    (body.inertia.moments, (body.motion.frame.rotation * body.inertia.axes).as_quat());
                Gyroscope { place, axes, coefficients: ((moments.yzx() - moments.zxy()) / moments).as_vec3a() }
            })
        }));
        shifts.resize_with(taken.len().next_multiple_of(LANES), Shift::default);
        shifts.iter().for_each(|shift| shift.set(NO_SHIFT));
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
