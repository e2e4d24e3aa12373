//! The three angles of sixteen joints and their gradients, which are those of `JointFrame` with the twist about the first axis.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2, TAU};

use fearless_simd::{f32x16, prelude::*};

use crate::physics::solver::wide::{Matrix, Quaternion, Vector, Wide};

/// The least cosine of half a swing at which gradients are taken, since the split into swing and twist is singular at half a turn.
const LEAST_COSINE: f32 = 0.05;

pub struct Angles<S: Simd> {
    /// rad: the twist, and the swing's rotation vector.
    pub values: Vector<f32x16<S>>,
    /// By columns: how fast each grows with B's angular velocity against A's.
    pub gradients: Matrix<f32x16<S>>,
    /// The swing's unit axis, and its size (rad).
    axis: [f32x16<S>; 2],
    swing: f32x16<S>,
}

impl<S: Simd> Angles<S> {
    /// Of the joints whose axes have the `frames` on A and on B. The twist is taken within half a turn of `near`.
    #[inline(always)]
    pub fn between(frames: [Quaternion<f32x16<S>>; 2], near: f32x16<S>) -> Self {
        let (zero, one) = (f32x16::splat(near.simd, 0.0), f32x16::splat(near.simd, 1.0));
        let Quaternion(Vector(x, y, z), w) = frames[0].conjugate().times(frames[1]);
        let twist = atan2(x, w) * 2.0;
        let twist = ((near - twist) * TAU.recip()).round_ties_even().mul_add(TAU, twist);
        // Of half the swing.
        let (sine, cosine) = ((y * y).plus(z, z).sqrt(), (x * x).plus(w, w).sqrt());
        let (swing, has_axis, scale) =
            (atan2(sine, cosine) * 2.0, (sine * cosine).simd_gt(1e-12), one / (sine * cosine));
        let axis =
            [has_axis.select((y * w).minus(z, x) * scale, one), has_axis.select((z * w).plus(y, x) * scale, zero)];

        let (Matrix(x, y, z), cosine) = (frames[0].matrix(one), cosine.max(LEAST_COSINE));
        let (along, across) = ((y * axis[0]).plus(z, axis[1]), (z * axis[0]).plus(y, -axis[1]));
        let tangent = sine / cosine;
        let ratio = has_axis.select(swing * one.minus(tangent, tangent) / (tangent + tangent), one);
        let sideways = (across * ratio).plus(x, swing);
        let gradients = Matrix(
            x.plus(across, -tangent),
            (along * axis[0]).plus(sideways, -axis[1]),
            (along * axis[1]).plus(sideways, axis[0]),
        );
        Self { values: Vector(twist, axis[0] * swing, axis[1] * swing), gradients, axis, swing }
    }

    /// The gap (rad) to a cone with these inverse half angles, and its unit gradient in the two angles of the swing. See `JointDef::cone_gap`.
    #[inline(always)]
    pub fn cone_gap(&self, cone: [f32x16<S>; 2]) -> (f32x16<S>, [f32x16<S>; 2]) {
        let (one, y, z) = (f32x16::splat(self.swing.simd, 1.0), self.axis[0] * cone[0], self.axis[1] * cone[1]);
        let (normal, reach) = ([y * cone[0], z * cone[1]], (y * y).plus(z, z).sqrt());
        let scale = one / (normal[0] * normal[0]).plus(normal[1], normal[1]).sqrt();
        (one.minus(self.swing, reach) * reach * scale, [-normal[0] * scale, -normal[1] * scale])
    }
}

/// The angle of the point (x, y), to 10⁻⁶ rad.
#[inline(always)]
fn atan2<S: Simd>(y: f32x16<S>, x: f32x16<S>) -> f32x16<S> {
    let simd = x.simd;
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f32::MIN_POSITIVE));
    // Past π/8, the angle is measured from π/4 instead, so that the series converges quickly.
    let is_far = low.simd_gt(high * (SQRT_2 - 1.0));
    let tangent = is_far.select(low - high, low) / is_far.select(low + high, high);
    let squared = tangent * tangent;
    let (fourth, mut even, mut odd) = (squared * squared, f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
    for term in [9.0, 5.0, 1.0] {
        (even, odd) = (even.mul_add(fourth, 1.0 / term), odd.mul_add(fourth, 1.0 / (term + 2.0)));
    }
    let start = is_far.select(f32x16::splat(simd, FRAC_PI_4), f32x16::splat(simd, 0.0));
    let angle = start.plus(tangent, even.minus(odd, squared));
    let angle = y.abs().simd_gt(x.abs()).select(f32x16::splat(simd, FRAC_PI_2) - angle, angle);
    x.simd_lt(0.0).select(f32x16::splat(simd, PI) - angle, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::{DQuat, DVec3};

    use super::*;
    use crate::geometry::Pose;
    use crate::physics::constraints::joint_frame::JointMounting;
    use crate::testing::Random;

    #[test]
    fn angles_and_gradients_are_those_of_the_joint_frame() {
        let mut random = Random::new(3);
        for case in 0..400 {
            let first = random.rotation();
            let second = first * DQuat::from_scaled_axis(random.vector([0.0, 1e-5, 0.01, 1.5][case % 4]));
            let [a, b] = [first, second].map(|rotation| Pose::new(DVec3::ZERO, rotation));
            let frame = JointMounting::default().measure([&a, &b], 0.0);
            let found = dispatch!(Level::new(), simd => {
                let wide = |rotation: DQuat| {
                    let [x, y, z, w] = rotation.as_quat().to_array().map(|part| f32x16::splat(simd, part));
                    Quaternion(Vector(x, y, z), w)
                };
                let Angles { values, gradients: Matrix(x, y, z), .. } =
                    Angles::between([wide(first), wide(second)], f32x16::splat(simd, 0.0));
                [values, x, y, z].map(|Vector(x, y, z)| glam::vec3(x[0], y[0], z[0]).as_dvec3())
            });
            let [.., x, y, z] = frame.gradients();
            for (found, expected) in found.into_iter().zip([frame.angles(), x, y, z]) {
                assert!(found.abs_diff_eq(expected, 2e-5), "case {case}: {found} for {expected}");
            }
        }
    }
}
