//! The bodies of iterated joints, whose rotation is followed from substep to substep.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f32x16, prelude::*};
use glam::Vec3Swizzles;

use super::batching::{Batching, COLORS};
use super::joint_batch::{Shift, shift_by};
use super::lanes::{LANES, LaneBits, Lanes, SharedTwist, Twists, runs_of};
use super::transposition::{Packed, to_columns};
use crate::physics::dynamics::body::Body;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::state::SolverInput;
use crate::physics::solver::wide::{Quaternion, Vector};

const NO_SHIFT: Packed = Packed([0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 1.0]);

/// The bodies at sixteen places in a row.
#[derive(Clone, Copy, Default)]
struct Gyroscopes {
    /// A bit for each member whose moments of inertia differ, so that it feels a gyroscopic torque.
    used: LaneBits,
    /// Its principal axes at the start of the interval.
    axes: (Vector<Lanes>, Lanes),
    /// The coefficients e of Euler's equations: ω̇ₓ = eₓ·ω_y·ω_z, and so on.
    coefficients: Vector<Lanes>,
}

impl Gyroscopes {
    #[inline(always)]
    fn precess<S: Simd>(
        &self,
        simd: S,
        places: &[u32; LANES],
        shifts: &[Shift],
        lists: [&[SharedTwist]; 2],
        duration: f32,
    ) {
        let [_, _, _, _, x, y, z, w] = to_columns(
            simd,
            #[inline(always)]
            |lane| shifts[places[lane] as usize].get(),
        );
        let axes = Quaternion(Vector(x, y, z), w).times(Quaternion(self.axes.0.load(simd), self.axes.1.load(simd)));
        let (axes, half) = (axes.matrix(f32x16::splat(simd, 1.0)), f32x16::splat(simd, 0.5));
        let (spin, rates) = (
            axes.project(Twists::gather(simd, lists[0], places).angular),
            self.coefficients.load(simd) * f32x16::splat(simd, duration),
        );
        let mut gain = Vector(spin.1 * spin.2, spin.2 * spin.0, spin.0 * spin.1).scaled(rates);
        for _ in 0..2 {
            let Vector(x, y, z) = spin.plus(gain, half);
            gain = Vector(y * z, z * x, x * y).scaled(rates);
        }
        // A spin of over half a radian in that time is not resolved, and must at least not grow.
        let resolved = (spin.dot(spin) * (duration * duration)).simd_lt(0.25).to_bitmask() as LaneBits;
        for list in lists {
            let Twists { linear, angular } = Twists::gather(simd, list, places);
            Twists { linear, angular: angular + axes.times(gain) }.scatter(list, places, self.used & resolved);
        }
    }
}

/// The bodies of the iterated joints. Each pass takes those among a run of `places` in the solver's lists.
#[derive(Default)]
pub struct JointedBodies {
    /// Their places, in ascending order.
    members: Vec<usize>,
    /// By place: a bit for each colour that one of its joints has, and how it has moved.
    taken: Vec<u64>,
    pub shifts: Vec<Shift>,
    /// By place, unless no member is one.
    gyroscopes: Vec<Gyroscopes>,
}

impl JointedBodies {
    /// Colours the joints `ids`, and adds their places in that list to `batching`. `places` gives each body's place among the solver's `count`
    /// by its index. A joint goes to the part of the body that `owner` gives for one of its own.
    pub fn color(
        &mut self,
        ids: &[JointId],
        input: &SolverInput,
        (places, count): (&[u32], usize),
        batching: &mut Batching,
        owner: impl Fn(BodyId) -> BodyId,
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
            batching.add(item, owner(ends[usize::from(!is_dynamic[0])]), color, 0);
        }
    }

    /// Begins an interval. `ids` is by place.
    pub fn prepare(&mut self, input: &SolverInput, ids: &[BodyId]) {
        let Self { members, taken, shifts, gyroscopes } = self;
        members.clear();
        members.extend((0..taken.len()).filter(|&place| taken[place] != 0));
        gyroscopes.clear();
        for &place in &*members {
            let Body { inertia, motion, .. } = &input.bodies[ids[place]];
            if !inertia.is_isotropic() {
                gyroscopes.resize(taken.len().div_ceil(LANES), Gyroscopes::default());
                let (own, lane) = (&mut gyroscopes[place / LANES], place % LANES);
                let (moments, axes) = (inertia.moments, (motion.frame.rotation * inertia.axes).as_quat());
                (own.used, own.axes.1.0[lane]) = (own.used | 1 << lane, axes.w);
                own.axes.0.set_lane(lane, axes.xyz());
                own.coefficients.set_lane(lane, ((moments.yzx() - moments.zxy()) / moments).as_vec3());
            }
        }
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
        dispatch!(Level::new(), simd => for (shifts, places) in runs_of(self.shifts.as_chunks().0, places) {
            shift_by(shifts, Twists::gather(simd, displacements, &places));
        });
    }

    /// Applies `duration` seconds of gyroscopic torque by the midpoint rule, to both lists of velocities.
    pub fn integrate_gyroscopic(&self, places: &Range<usize>, lists: [&[SharedTwist]; 2], duration: f32) {
        dispatch!(Level::new(), simd => for (own, places) in runs_of(&self.gyroscopes, places) {
            if own.used != 0 {
                own.precess(simd, &places, &self.shifts, lists, duration);
            }
        });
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
