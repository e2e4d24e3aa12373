//! Several `f64` at a time, one from each tree or finite element of a batch.
//!
//! Arithmetic on them must be inlined into the function that chose the instruction set, so it uses no closures.

use std::f64::consts::{FRAC_PI_2, FRAC_PI_4, PI, SQRT_2};

use fearless_simd::{f64x4, f64x8, prelude::*};
use glam::{DQuat, DVec3};

use crate::physics::solver::wide::{Quaternion, Vector, Wide};

/// The most lanes of any pack.
pub const MAX_LANES: usize = 8;

/// A number for each lane. Its functions take an array of as many items.
pub trait Pack: SimdFloat<<Self as Pack>::Simd, Element = f64> + Wide {
    type Simd: Simd;

    #[inline(always)]
    fn of<const N: usize>(simd: Self::Simd, values: [f64; N]) -> Self {
        Self::from_slice(simd, &values)
    }

    #[inline(always)]
    fn mask<const N: usize>(simd: Self::Simd, values: [bool; N]) -> Self::Mask {
        Self::of(simd, each(values, f64::from)).simd_gt(0.0)
    }

    #[inline(always)]
    fn vectors<const N: usize>(simd: Self::Simd, all: [DVec3; N]) -> Vectors<Self> {
        let (x, y, z) = (each(all, |own| own.x), each(all, |own| own.y), each(all, |own| own.z));
        Vector(Self::of(simd, x), Self::of(simd, y), Self::of(simd, z))
    }

    #[inline(always)]
    fn quaternions<const N: usize>(simd: Self::Simd, all: [DQuat; N]) -> Quaternion<Self> {
        Quaternion(Self::vectors(simd, each(all, DQuat::xyz)), Self::of(simd, each(all, |rotation| rotation.w)))
    }
}

impl<S: Simd> Pack for f64x4<S> {
    type Simd = S;
}

impl<S: Simd> Pack for f64x8<S> {
    type Simd = S;
}

pub type Vectors<P> = Vector<P>;

/// Eight lanes as they are kept in memory, for any instruction set.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Doubles(pub [f64; MAX_LANES]);

impl Doubles {
    #[inline(always)]
    pub fn of<S: Simd>(pack: f64x8<S>) -> Self {
        Self(pack.to_array())
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f64x8<S> {
        f64x8::load_array_ref(simd, &self.0)
    }
}

/// What a function gives for each lane's number. A loop would not always be unrolled.
#[inline(always)]
pub fn each_lane<U: Copy, const N: usize>(of: impl Fn(usize) -> U) -> [U; N] {
    let mut all = [of(0); N];
    (all[1], all[2], all[3]) = (of(1), of(2), of(3));
    if let [_, _, _, _, e, f, g, h] = &mut all[..] {
        (*e, *f, *g, *h) = (of(4), of(5), of(6), of(7));
    }
    all
}

/// What a function gives for each lane's item.
#[inline(always)]
pub fn each<T: Copy, U: Copy, const N: usize>(items: [T; N], of: impl Fn(T) -> U) -> [U; N] {
    each_lane(
        #[inline(always)]
        |lane| of(items[lane]),
    )
}

/// Gives `kept` the `new` value in the lanes of `mask`.
#[inline(always)]
pub fn replace<P: Pack>(kept: &mut P, mask: P::Mask, new: P) {
    // The compiler would otherwise use a masked store, which is very slow on some processors.
    *kept = mask.select(new, std::hint::black_box(*kept));
}

impl<P: Pack> Vectors<P> {
    #[inline(always)]
    pub fn zero(simd: P::Simd) -> Self {
        Self(P::splat(simd, 0.0), P::splat(simd, 0.0), P::splat(simd, 0.0))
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
    pub fn replace(&mut self, mask: P::Mask, new: Self) {
        replace(&mut self.0, mask, new.0);
        replace(&mut self.1, mask, new.1);
        replace(&mut self.2, mask, new.2);
    }

    /// This in the lanes of `mask`, and `other` in the rest.
    #[inline(always)]
    pub fn where_else(self, mask: P::Mask, other: Self) -> Self {
        Self(mask.select(self.0, other.0), mask.select(self.1, other.1), mask.select(self.2, other.2))
    }
}

/// The angle of the point (x, y), to 10⁻¹¹ rad.
#[inline(always)]
pub fn atan2<P: Pack>(y: P, x: P) -> P {
    let simd = x.token();
    let (low, high) = (x.abs().min(y.abs()), x.abs().max(y.abs()).max(f64::MIN_POSITIVE));
    // Past π/8, the angle is measured from π/4 instead, so that the series converges quickly.
    let is_far = low.simd_gt(high * (SQRT_2 - 1.0));
    let tangent = is_far.select(low - high, low) / is_far.select(low + high, high);
    let squared = tangent * tangent;
    let (fourth, mut even, mut odd) = (squared * squared, P::splat(simd, 0.0), P::splat(simd, 0.0));
    for term in [21.0, 17.0, 13.0, 9.0, 5.0, 1.0] {
        (even, odd) = (even.mul_add(fourth, 1.0 / term), odd.mul_add(fourth, 1.0 / (term + 2.0)));
    }
    let angle = is_far.select(P::splat(simd, FRAC_PI_4), P::splat(simd, 0.0)).plus(tangent, even.minus(odd, squared));
    let angle = y.abs().simd_gt(x.abs()).select(P::splat(simd, FRAC_PI_2) - angle, angle);
    x.simd_lt(0.0).select(P::splat(simd, PI) - angle, angle).copysign(y)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;

    #[test]
    fn atan2_matches_the_library_all_round() {
        for step in -1000..=1000 {
            let (y, x) = (f64::from(step) * PI / 1000.5).sin_cos();
            let found =
                dispatch!(Level::new(), simd => atan2(f64x4::splat(simd, 3.0 * y), f64x4::splat(simd, 3.0 * x))[0]);
            assert!((found - y.atan2(x)).abs() < 2e-11, "step {step}");
        }
    }
}
