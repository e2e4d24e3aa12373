//! The ball joints that are iterated, which are those of large nets and cloths. Their many loops would make a factorisation
//! slow, and their loads are spread so widely that short substeps hold them well.

use fearless_simd::{Level, dispatch};
use glam::{DQuat, DVec3, Quat, Vec3A, Vec3Swizzles, Vec4};

use super::filling::PackedBody;
use super::joint_batch::{Gains, JointBatch, JointInput, Shift, shift_by};
use super::lanes::{LANES, Lanes, SharedTwist, Twists};
use crate::physics::constraints::load::Load;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{BREAKING_TIME, JOINT_BATCHES_PER_TASK};
use crate::physics::util::threads::for_each_part;

/// The number of colours. A joint for which none is free gets a batch of its own, after them.
const COLORS: u32 = u64::BITS;

const NO_SHIFT: Shift = Lanes([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);

/// A body that feels a gyroscopic torque.
struct Gyroscope {
    place: usize,
    /// Its principal axes at the start of the interval.
    axes: Quat,
    /// The coefficients e of Euler's equations: ω̇ₓ = eₓ·ω_y·ω_z, and so on.
    coefficients: Vec3A,
}

#[derive(Default)]
pub struct IteratedJoints {
    /// Each joint with its colour, sorted by that.
    joints: Vec<(u32, JointId)>,
    batches: Vec<JointBatch>,
    /// For each colour: how many batches it has.
    colors: Vec<usize>,
    /// The places of the joints' bodies in the solver's lists.
    members: Vec<u32>,
    /// By place: a bit for each colour that one of its joints has, and how it has moved.
    taken: Vec<u64>,
    shifts: Vec<Shift>,
    /// The members whose moments of inertia differ.
    gyroscopes: Vec<Gyroscope>,
}

impl IteratedJoints {
    pub fn is_empty(&self) -> bool {
        self.joints.is_empty()
    }

    /// Colours the joints `ids` and fills their batches. `places` gives each body's place in `bodies` and `packed_bodies` by its index.
    pub fn prepare(
        &mut self,
        ids: &[JointId],
        input: &SolverInput,
        places: &[u32],
        (bodies, packed_bodies): (&[BodyId], &[PackedBody]),
    ) {
        let Self { joints, batches, colors, members, taken, shifts, gyroscopes } = self;
        let count = if ids.is_empty() { 0 } else { packed_bodies.len() };
        joints.clear();
        taken.clear();
        taken.resize(count, 0);
        for &id in ids {
            let ends = input.activity.joint_bodies(id).map(|end| places[end.index()] as usize);
            let used = |place: usize| if packed_bodies[place].inverse_mass() > 0.0 { taken[place] } else { 0 };
            let color = (used(ends[0]) | used(ends[1])).trailing_ones();
            ends.into_iter().for_each(|place| taken[place] |= 1 << color.min(COLORS - 1));
            joints.push((color, id));
        }
        joints.sort_unstable_by_key(|&(color, id)| (color, id.index()));
        members.clear();
        members.extend((0..count as u32).filter(|&place| taken[place as usize] != 0));
        gyroscopes.clear();
        gyroscopes.extend(members.iter().filter_map(|&place| {
            let body = &input.bodies[bodies[place as usize]];
            let (moments, axes) = (body.inertia.moments, (body.motion.frame.rotation * body.inertia.axes).as_quat());
            let coefficients = ((moments.yzx() - moments.zxy()) / moments).as_vec3a();
            (!body.inertia.is_isotropic()).then_some(Gyroscope { place: place as usize, axes, coefficients })
        }));
        shifts.clear();
        shifts.resize(count.next_multiple_of(LANES), NO_SHIFT);
        batches.clear();
        colors.clear();
        for color in by_color(joints) {
            colors.push(color.len().div_ceil(LANES));
            for own in color.chunks(LANES) {
                let batch = batches.push_mut(JointBatch::default());
                for (lane, &(_, id)) in own.iter().enumerate() {
                    batch.set_lane(lane, &input_of(id, input, places), packed_bodies);
                }
            }
        }
    }

    /// A pass over the joints and back again. One pass alone would make their stiffness unsymmetric, and a taut net flutter.
    /// `free_velocities` change alike, so that it does not count as a contact's impulse.
    pub fn solve(&mut self, [velocities, free_velocities]: [&[SharedTwist]; 2], gains: Gains) {
        let Self { batches, colors, members, shifts, .. } = self;
        // Done twice, this keeps the difference of the two lists.
        let subtract = || {
            for &place in &*members {
                let (Lanes(velocity), free) = (velocities[place as usize].get(), &free_velocities[place as usize]);
                let Lanes(old) = free.get();
                free.set(Lanes(std::array::from_fn(|part| velocity[part] - old[part])));
            }
        };
        subtract();
        let mut rest = &mut batches[..];
        for color in colors.iter().filter_map(|&count| rest.split_off_mut(..count)) {
            for_each_part(color, JOINT_BATCHES_PER_TASK, &|_, batches| {
                dispatch!(Level::new(), simd => for batches in batches.chunks_mut(8) {
                    // In two short loops, the processor can overlap one batch with the next.
                    for batch in &mut *batches {
                        batch.follow(simd, shifts, gains[1]);
                    }
                    for batch in batches {
                        batch.solve(simd, velocities, gains[0]);
                    }
                });
            });
        }
        let mut rest = &mut batches[..];
        for color in colors.iter().rev().filter_map(|&count| rest.split_off_mut(rest.len() - count..)) {
            for_each_part(color, JOINT_BATCHES_PER_TASK, &|_, batches| {
                dispatch!(Level::new(), simd => for batch in batches {
                    batch.solve(simd, velocities, gains[0]);
                });
            });
        }
        subtract();
    }

    /// Moves and turns the bodies by their `displacements` in a substep.
    pub fn integrate_position(&mut self, displacements: &[SharedTwist]) {
        dispatch!(Level::new(), simd => for (first, shifts) in (0..).step_by(LANES).zip(self.shifts.as_chunks_mut().0) {
            let places = std::array::from_fn(|lane| (first + lane).min(displacements.len() - 1) as u32);
            shift_by(shifts, Twists::gather(simd, displacements, &places));
        });
    }

    /// Applies `duration` seconds of gyroscopic torque by the midpoint rule, to both lists of velocities.
    pub fn integrate_gyroscopic(&self, lists: [&[SharedTwist]; 2], duration: f32) {
        for &Gyroscope { place, axes, coefficients } in &self.gyroscopes {
            let axes = Quat::from_slice(&self.shifts[place].0[4..]) * axes;
            let spin = axes.conjugate() * Vec3A::from_slice(&lists[0][place].get().0[4..]);
            // A spin of over half a radian in that time is not resolved, and must at least not grow.
            if spin.length_squared() * duration * duration < 0.25 {
                let gain = |spin: Vec3A| coefficients * spin.yzx() * spin.zxy() * duration;
                let change = (axes * gain(spin + gain(spin + gain(spin) * 0.5) * 0.5)).extend(0.0);
                for twist in lists.map(|list| &list[place]) {
                    let [linear, angular]: [Vec4; 2] = bytemuck::cast(twist.get().0);
                    twist.set(Lanes(bytemuck::cast([linear, angular + change])));
                }
            }
        }
    }

    /// Ends the interval.
    pub fn measure_stretch(&mut self) {
        dispatch!(Level::new(), simd => for batch in &mut self.batches {
            batch.measure_stretch(simd, &self.shifts);
        });
    }

    /// The places of the joints' bodies.
    pub fn members(&self) -> impl Iterator<Item = usize> {
        self.members.iter().map(|&place| place as usize)
    }

    /// The rotation that the body at a place has made, if it has one of the joints.
    pub fn turn_of(&self, place: usize) -> Option<DQuat> {
        (*self.taken.get(place)? != 0).then(|| Quat::from_slice(&self.shifts[place].0[4..]).as_dquat())
    }

    /// Each joint with its batch and its lane.
    fn lanes(&self) -> impl Iterator<Item = (JointId, &JointBatch, usize)> {
        let batches = by_color(&self.joints).flat_map(|color| color.chunks(LANES)).zip(&self.batches);
        batches.flat_map(|(own, batch)| own.iter().enumerate().map(move |(lane, &(_, id))| (id, batch, lane)))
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

/// The runs of joints that can be solved at the same time.
fn by_color(joints: &[(u32, JointId)]) -> impl Iterator<Item = &[(u32, JointId)]> {
    joints.chunk_by(|a, b| a.0 == b.0 && a.0 < COLORS)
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
