//! A batch of sixteen ball joints that share no dynamic body, solved together in SIMD lanes.
//!
//! In each substep h a joint gets the impulse that would close its gap C if its two bodies were alone, with no warm start
//! (Macklin and others 2019). So it acts as a spring whose stiffness is its effective mass over h².
//!
//! ```text
//! λ = −K⁻¹·(J·v + C/h), K = J·M⁻¹·Jᵀ, J = (−1, [r_A]×, 1, −[r_B]×)
//! ```

use fearless_simd::{f32x16, mask32x16, prelude::*};
use glam::Vec3;

use super::filling::PackedBody;
use super::lanes::{LANES, LaneBits, Lanes, SharedTwist, Twists};
use super::transposition::{to_columns, to_rows};
use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};
use crate::physics::tuning::JOINT_YIELD;

type Vectors<S> = Vector<f32x16<S>>;

/// A body's displacement since the start of the interval, a zero, and the quaternion by which it has turned.
pub type Shift = SharedTwist;

/// Adds a small displacement and a small rotation vector to each lane's shift.
#[inline(always)]
pub fn shift_by<S: Simd>(shifts: &[Shift; LANES], Twists { linear, angular }: Twists<S>) {
    let (simd, squared) = (linear.0.simd, angular.dot(angular));
    let [x, y, z, zero, a, b, c, w] = to_columns(
        simd,
        #[inline(always)]
        |lane| shifts[lane].get(),
    );
    let step = Quaternion(angular * squared.mul_add(-1.0 / 48.0, 0.5), squared.mul_add(-1.0 / 8.0, 1.0));
    let Quaternion(axis, w) = step.times(Quaternion(Vector(a, b, c), w));
    // One step of Newton's method keeps the quaternion's length at 1.
    let scale = axis.dot(axis).plus(w, w).mul_add(-0.5, 1.5);
    let Vector(a, b, c) = axis * scale;
    to_rows(
        [x + linear.0, y + linear.1, z + linear.2, zero, a, b, c, w * scale],
        #[inline(always)]
        |lane, row| shifts[lane].set(row),
    );
}

/// The factors on a joint's relative velocity and on its gap (1/s). A substep that an impact has cut short gets smaller
/// ones, so that the spring stays the same.
pub type Gains = [f32; 2];

#[derive(Clone, Copy, Default)]
struct JointSide {
    /// From the centre of mass to the anchor, in world axes at the start of the interval.
    arm: Vector<Lanes>,
    inverse_mass: Lanes,
    /// At the start of the interval, and in the substep at hand.
    first_inverse_inertia: Symmetric<Lanes>,
    inverse_inertia: Symmetric<Lanes>,
    /// A bit for each lane whose inertia changes as it turns.
    tumbles: LaneBits,
}

#[derive(Clone, Copy, Default)]
pub struct JointBatch {
    /// For each side and lane: the body's place in the solver's lists.
    bodies: [[u32; LANES]; 2],
    /// For each side, a bit for each lane whose body is dynamic.
    movable: [LaneBits; 2],
    /// Whether any lane has a strength.
    is_breakable: bool,
    sides: [JointSide; 2],
    /// From A's anchor to B's, at the start of the interval.
    gap: Vector<Lanes>,
    /// In the substep at hand: the arms, K⁻¹, and the speed at which the gap is to close.
    arms: [Vector<Lanes>; 2],
    mass: Symmetric<Lanes>,
    closing: Vector<Lanes>,
    /// The impulse that it has put on B so far.
    impulse: Vector<Lanes>,
    /// That impulse before the substep at hand, and the square of the largest impulse of an earlier substep.
    earlier: Vector<Lanes>,
    squared_peak: Lanes,
    /// The square of the impulse at which it breaks. It is negative once it has.
    squared_strength: Lanes,
    /// m: its gap at the end of the interval.
    stretch: Lanes,
}

/// One joint as a batch takes it in.
pub struct JointInput {
    pub places: [u32; 2],
    /// Whether each body's moments of inertia differ.
    pub tumbles: [bool; 2],
    pub arms: [Vec3; 2],
    pub gap: Vec3,
    /// N·s: the impulse that would break it.
    pub strength: f32,
}

impl JointBatch {
    pub fn set_lane(&mut self, lane: usize, joint: &JointInput, packed_bodies: &[PackedBody]) {
        for (index, side) in self.sides.iter_mut().enumerate() {
            let body = &packed_bodies[joint.places[index] as usize];
            let [diagonal, off] = body.inverse_inertia();
            (self.bodies[index][lane], side.inverse_mass.0[lane]) = (joint.places[index], body.inverse_mass());
            self.movable[index] |= LaneBits::from(body.inverse_mass() > 0.0) << lane;
            side.arm.set_lane(lane, joint.arms[index]);
            side.tumbles |= LaneBits::from(joint.tumbles[index]) << lane;
            for tensor in [&mut side.first_inverse_inertia, &mut side.inverse_inertia] {
                tensor.diagonal.set_lane(lane, diagonal);
                tensor.off.set_lane(lane, off);
            }
        }
        self.gap.set_lane(lane, joint.gap);
        self.is_breakable |= joint.strength.is_finite();
        self.squared_strength.0[lane] = (joint.strength * joint.strength).max(f32::MIN_POSITIVE);
    }

    /// N·s: the largest impulse that one lane has given in a substep.
    pub fn peak(&self, lane: usize) -> f32 {
        self.squared_peak.0[lane].sqrt().max(self.impulse.lane(lane).distance(self.earlier.lane(lane)))
    }

    /// One lane's impulse (N·s) and its gap (m), and whether it has broken.
    pub fn result(&self, lane: usize) -> (Vec3, f32, bool) {
        (self.impulse.lane(lane), self.stretch.0[lane], self.squared_strength.0[lane] < 0.0)
    }

    /// Turns one side's inertia, and returns its present arms and how far its anchors have moved.
    #[inline(always)]
    fn anchors<S: Simd>(&mut self, simd: S, side: usize, shifts: &[Shift]) -> (Vectors<S>, Vectors<S>) {
        let (places, arm) = (&self.bodies[side], self.sides[side].arm.load(simd));
        let [x, y, z, _, a, b, c, w] = to_columns(
            simd,
            #[inline(always)]
            |lane| shifts[places[lane] as usize].get(),
        );
        let own = &mut self.sides[side];
        if own.tumbles != 0 {
            let turn = Quaternion(Vector(a, b, c), w).matrix(f32x16::splat(simd, 1.0));
            let (first, tumbles) =
                (own.first_inverse_inertia.load(simd), mask32x16::from_bitmask(simd, own.tumbles.into()));
            let turned = turn.times_transposed(first.full()).times_transposed(turn).lower_half();
            own.inverse_inertia = Symmetric::of(Symmetric {
                diagonal: select(tumbles, turned.diagonal, first.diagonal),
                off: select(tumbles, turned.off, first.off),
            });
        }
        let twice = Vector(a + a, b + b, c + c).cross(arm);
        let swung = (twice * w).plus_cross(Vector(a, b, c), twice);
        (arm + swung, Vector(x, y, z) + swung)
    }

    /// Takes in the bodies' present poses.
    #[inline(always)]
    pub fn follow<S: Simd>(&mut self, simd: S, shifts: &[Shift], gain: f32) {
        let ((arm_a, moved_a), (arm_b, moved_b)) = (self.anchors(simd, 0, shifts), self.anchors(simd, 1, shifts));
        let response = self.sides[0].response(simd, arm_a) + self.sides[1].response(simd, arm_b);
        (self.arms, self.mass) =
            ([Vector::of(arm_a), Vector::of(arm_b)], Symmetric::of(response.inverse(f32x16::splat(simd, 1.0))));
        let gap = (moved_b - moved_a).plus(self.gap.load(simd), f32x16::splat(simd, 1.0 - JOINT_YIELD));
        self.closing = Vector::of(gap * f32x16::splat(simd, -gain));
        let last = self.impulse.load(simd) - self.earlier.load(simd);
        (self.earlier, self.squared_peak) = (self.impulse, Lanes::of(self.squared_peak.load(simd).max(last.dot(last))));
    }

    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, velocities: &[SharedTwist], gain: f32) {
        let ([first, second], zero) = (&self.sides, f32x16::splat(simd, 0.0));
        let (arm_a, arm_b) = (self.arms[0].load(simd), self.arms[1].load(simd));
        let mut a = Twists::gather(simd, velocities, &self.bodies[0]);
        let mut b = Twists::gather(simd, velocities, &self.bodies[1]);
        let parting = b.linear.plus_cross(b.angular, arm_b) - a.linear.plus_cross(a.angular, arm_a);
        let mut impulse = self.mass.load(simd).times(self.closing.load(simd).plus(parting, f32x16::splat(simd, -gain)));

        if self.is_breakable {
            let (total, strength) = (self.impulse.load(simd) + impulse, self.squared_strength.load(simd));
            let holds = total.dot(total).simd_le(strength);
            impulse = select(holds, impulse, Vector(zero, zero, zero));
            self.squared_strength = Lanes::of(holds.select(strength, f32x16::splat(simd, -1.0)));
        }
        self.impulse = Vector::of(self.impulse.load(simd) + impulse);

        a.linear = a.linear.plus(impulse, -first.inverse_mass.load(simd));
        a.angular = a.angular - first.inverse_inertia.load(simd).times(arm_a.cross(impulse));
        a.scatter(velocities, &self.bodies[0], self.movable[0]);
        b.linear = b.linear.plus(impulse, second.inverse_mass.load(simd));
        b.angular = b.angular + second.inverse_inertia.load(simd).times(arm_b.cross(impulse));
        b.scatter(velocities, &self.bodies[1], self.movable[1]);
    }

    #[inline(always)]
    pub fn measure_stretch<S: Simd>(&mut self, simd: S, shifts: &[Shift]) {
        let gap = self.gap.load(simd) + (self.anchors(simd, 1, shifts).1 - self.anchors(simd, 0, shifts).1);
        self.stretch = Lanes::of(gap.dot(gap).sqrt());
    }
}

#[inline(always)]
fn select<S: Simd>(mask: mask32x16<S>, a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    Vector(mask.select(a.0, b.0), mask.select(a.1, b.1), mask.select(a.2, b.2))
}

impl JointSide {
    #[inline(always)]
    fn response<S: Simd>(&self, simd: S, arm: Vectors<S>) -> Symmetric<f32x16<S>> {
        response_at(arm, self.inverse_inertia.load(simd), self.inverse_mass.load(simd))
    }
}

/// One body's part of K, which is 1/m − [r]×·I⁻¹·[r]× for the `arm` r.
#[inline(always)]
pub fn response_at<S: Simd>(
    arm: Vectors<S>,
    inverse_inertia: Symmetric<f32x16<S>>,
    inverse_mass: f32x16<S>,
) -> Symmetric<f32x16<S>> {
    let Matrix(x, y, z) = inverse_inertia.full();
    let Matrix(x, y, z) = Matrix(arm.cross(x), arm.cross(y), arm.cross(z)).transposed();
    let Symmetric { diagonal, off } = Matrix(arm.cross(x), arm.cross(y), arm.cross(z)).lower_half();
    Symmetric { diagonal: diagonal + Vector(inverse_mass, inverse_mass, inverse_mass), off }
}
