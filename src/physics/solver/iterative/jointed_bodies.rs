//! The bodies of iterated joints, whose rotation is followed from substep to substep.

use std::ops::Range;

use fearless_simd::{Level, dispatch};
use glam::{Quat, Vec3A, Vec3Swizzles, Vec4};

use super::batching::{Batching, COLORS};
use super::joint_batch::{Shift, shift_by};
use super::lanes::{LANES, SharedTwist, Twists};
use super::transposition::Packed;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;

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
    /// Colours the joints `ids`, and adds their places in that list to `batching`. `places` gives each body's place among the solver's `count`
    /// by its index.
    pub fn color(
        &mut self,
        ids: &[JointId],
        input: &SolverInput,
        (places, count): (&[u32], usize),
        batching: &mut Batching,
    ) {
        let taken = &mut self.taken;
        taken.clear();
        taken.resize(if ids.is_empty() { 0 } else { count }, 0);
        for (item, &id) in ids.iter().enumerate() {
            let ends = input.activity.joint_bodies(id);
            let (is_dynamic, own) =
                (ends.map(|end| input.bodies[end].is_dynamic()), ends.map(|end| places[end.index()]));
            let used = |side: usize| if is_dynamic[side] { taken[own[side] as usize] } else { 0 };
            let color = (used(0) | used(1)).trailing_ones() as usize;
            own.into_iter().for_each(|place| taken[place as usize] |= 1 << color.min(COLORS - 1));
            batching.add(item, ends[usize::from(!is_dynamic[0])], color, 0);
        }
    }

    /// Begins an interval. `ids` is by place.
    pub fn prepare(&mut self, input: &SolverInput, ids: &[BodyId]) {
        let Self { members, taken, shifts, gyroscopes } = self;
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
    }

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

    /// Whether the body at a place has one of the joints.
    pub fn has(&self, place: usize) -> bool {
        self.taken.get(place).is_some_and(|&taken| taken != 0)
    }

    /// How it has then moved and turned.
    pub fn shift_of(&self, place: usize) -> Option<Packed> {
        self.has(place).then(|| self.shifts[place].get())
    }
}
