//! Sixteen numbers at a time: in memory, in registers, and transposed between one body a row and one body a lane.

use std::cell::UnsafeCell;
use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};
use glam::Vec3;

use super::transposition::{Packed, to_columns, to_rows};
use crate::physics::solver::wide::{Symmetric, Vector};

pub const LANES: usize = 16;

/// A bit for each lane.
pub type LaneBits = u16;

/// The place in the solver's list of the static body that stands in where a batch has a lane to spare.
pub const STILL: u32 = 0;

/// The items of a `list` that has one for every [`LANES`] places, over a run of `places` that begins at a multiple of that. Each comes with its
/// places, of which the last is repeated in any lanes that are left.
#[inline(always)]
pub fn runs_of<'a, T>(list: &'a [T], places: &Range<usize>) -> impl Iterator<Item = (&'a T, [u32; LANES])> {
    let (first, last) = (places.start as u32, places.end.saturating_sub(1) as u32);
    let firsts = (first..places.end as u32).step_by(LANES);
    let places = firsts.map(move |first| std::array::from_fn(|lane| (first + lane as u32).min(last)));
    list.iter().skip(first as usize / LANES).zip(places)
}

/// A number for each lane, in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: f32x16<S>) -> Self {
        Self(value.to_array())
    }
}

impl Vector<Lanes> {
    #[inline]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.0.0[lane], self.1.0[lane], self.2.0[lane])
    }

    #[inline]
    pub fn set_lane(&mut self, lane: usize, value: Vec3) {
        (self.0.0[lane], self.1.0[lane], self.2.0[lane]) = value.into();
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<f32x16<S>> {
        Vector(self.0.load(simd), self.1.load(simd), self.2.load(simd))
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: Vector<f32x16<S>>) -> Self {
        Self(Lanes::of(value.0), Lanes::of(value.1), Lanes::of(value.2))
    }
}

impl Symmetric<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Symmetric<f32x16<S>> {
        Symmetric { diagonal: self.diagonal.load(simd), off: self.off.load(simd) }
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: Symmetric<f32x16<S>>) -> Self {
        Self { diagonal: Vector::of(value.diagonal), off: Vector::of(value.off) }
    }
}

/// A body's linear and angular velocity, or displacement, which threads read and write without locks.
///
/// With atomics, each number would be loaded and stored by itself, and that was most of a sweep's time.
#[derive(Default)]
pub struct SharedTwist(UnsafeCell<Packed>);

// SAFETY: threads share these only to sweep one colour, to go over their own runs of bodies, or to run coupled direct solvers. Two
// batches of a colour have no dynamic body in common, nor have two direct solvers, and meanwhile nothing writes the twist of a body
// that is not dynamic. Each such pass ends on all threads before the next begins.
#[expect(unsafe_code)]
unsafe impl Sync for SharedTwist {}

#[expect(unsafe_code)]
impl SharedTwist {
    #[inline(always)]
    pub(super) fn get(&self) -> Packed {
        // SAFETY: no other thread writes it, for the reason given at `impl Sync`.
        unsafe { *self.0.get() }
    }

    #[inline(always)]
    pub(super) fn set(&self, value: Packed) {
        // SAFETY: no other thread reads or writes it, for the reason given at `impl Sync`.
        unsafe { *self.0.get() = value }
    }
}

/// The linear and angular velocities, or displacements, of a body in each lane, in registers.
#[derive(Clone, Copy)]
pub struct Twists<S: Simd> {
    pub linear: Vector<f32x16<S>>,
    pub angular: Vector<f32x16<S>>,
}

impl<S: Simd> Twists<S> {
    #[inline(always)]
    pub fn gather(simd: S, all: &[SharedTwist], bodies: &[u32; LANES]) -> Self {
        let [x, y, z, _, a, b, c, _] = to_columns(
            simd,
            #[inline(always)]
            |lane| all[bodies[lane] as usize].get(),
        );
        Self { linear: Vector(x, y, z), angular: Vector(a, b, c) }
    }

    /// Writes back the lanes whose bit is set in `movable`.
    #[inline(always)]
    pub fn scatter(self, all: &[SharedTwist], bodies: &[u32; LANES], movable: LaneBits) {
        let (Vector(x, y, z), Vector(a, b, c), zero) =
            (self.linear, self.angular, f32x16::splat(self.linear.0.simd, 0.0));
        to_rows(
            [x, y, z, zero, a, b, c, zero],
            #[inline(always)]
            |lane, row| {
                if movable >> lane & 1 == 1 {
                    all[bodies[lane] as usize].set(row);
                }
            },
        );
    }
}
