//! Four `f64` at a time, one from each tree of a batch.
//!
//! Arithmetic on them must be inlined into the function that chose the instruction set, so it uses no closures.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use fearless_simd::{f64x4, mask64x4, prelude::*};
use glam::{DQuat, DVec3};

use crate::physics::solver::wide::{Quaternion, Vector, Wide};

pub const LANES: usize = 4;

pub type Quad<S> = f64x4<S>;
pub type Mask<S> = mask64x4<S>;
pub type Vectors<S> = Vector<Quad<S>>;

/// What a function gives for each lane's item.
#[inline(always)]
pub fn each<T: Copy, U>([a, b, c, d]: [T; LANES], of: impl Fn(T) -> U) -> [U; LANES] {
    [of(a), of(b), of(c), of(d)]
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f64) -> Quad<S> {
    Quad::splat(simd, value)
}

#[inline(always)]
pub fn quad<S: Simd>(simd: S, values: [f64; LANES]) -> Quad<S> {
    values.simd_into(simd)
}

#[inline(always)]
pub fn mask<S: Simd>(simd: S, values: [bool; LANES]) -> Mask<S> {
    quad(simd, each(values, f64::from)).simd_gt(0.0)
}

#[inline(always)]
pub fn vectors<S: Simd>(simd: S, [a, b, c, d]: [DVec3; LANES]) -> Vectors<S> {
    Vector(quad(simd, [a.x, b.x, c.x, d.x]), quad(simd, [a.y, b.y, c.y, d.y]), quad(simd, [a.z, b.z, c.z, d.z]))
}

#[inline(always)]
pub fn quaternions<S: Simd>(simd: S, all: [DQuat; LANES]) -> Quaternion<Quad<S>> {
    Quaternion(vectors(simd, each(all, DQuat::xyz)), quad(simd, each(all, |rotation| rotation.w)))
}

/// Gives `kept` the `new` value in the lanes of `mask`.
#[inline(always)]
pub fn replace<S: Simd>(kept: &mut Quad<S>, mask: Mask<S>, new: Quad<S>) {
    // The compiler would otherwise use a masked store, which is very slow on some processors.
    *kept = mask.select(new, std::hint::black_box(*kept));
}

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn zero(simd: S) -> Self {
        Self(splat(simd, 0.0), splat(simd, 0.0), splat(simd, 0.0))
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0[lane], self.1[lane], self.2[lane])
    }

    #[inline(always)]
    pub fn set_lane(&mut self, lane: usize, value: DVec3) {
        (self.0[lane], self.1[lane], self.2[lane]) = value.into();
    }

    /// Takes the `new` vector in the lanes of `mask`.
    #[inline(always)]
    pub fn replace(&mut self, mask: Mask<S>, new: Self) {
        replace(&mut self.0, mask, new.0);
        replace(&mut self.1, mask, new.1);
        replace(&mut self.2, mask, new.2);
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: Mask<S>, other: Self) -> Self {
        Self(mask.select(self.0, other.0), mask.select(self.1, other.1), mask.select(self.2, other.2))
    }
}

/// The angle of the point (x, y), to 10⁻¹¹ rad.
#[inline(always)]
pub fn atan2<S: Simd>(y: Quad<S>, x: Quad<S>) -> Quad<S> {
    let simd = x.simd;
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f64::MIN_POSITIVE));
    // Past π/8, the angle is measured from π/4 instead, so that the series converges quickly.
    let is_far = low.simd_gt(high * (SQRT_2 - 1.0));
    let tangent = is_far.select(low - high, low) / is_far.select(low + high, high);
    let squared = tangent * tangent;
    let (fourth, mut even, mut odd) = (squared * squared, splat(simd, 0.0), splat(simd, 0.0));
    for term in [21.0, 17.0, 13.0, 9.0, 5.0, 1.0] {
        (even, odd) = (even.mul_add(fourth, 1.0 / term), odd.mul_add(fourth, 1.0 / (term + 2.0)));
    }
    let angle = is_far.select(splat(simd, FRAC_PI_4), splat(simd, 0.0)).plus(tangent, even.minus(odd, squared));
    let angle = y.abs().simd_gt(x.abs()).select(splat(simd, FRAC_PI_2) - angle, angle);
    x.simd_lt(0.0).select(splat(simd, PI) - angle, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn atan2_matches_the_library_all_round() {
        for step in -1000..=1000 {
            let (y, x) = (f64::from(step) * PI / 1000.5).sin_cos();
            let found = dispatch!(Level::new(), simd => atan2(splat(simd, 3.0 * y), splat(simd, 3.0 * x))[0]);
            assert!((found - y.atan2(x)).abs() < 2e-11, "step {step}");
        }
    }
}
