//! Eight numbers at a time: in memory, in registers, and transposed between one body a row and one body a lane.

use std::cell::UnsafeCell;

use fearless_simd::{f32x8, prelude::*};
use glam::Vec3;

use crate::physics::solver::wide::{Symmetric, Vector};

pub const LANES: usize = 8;

/// The place in the solver's list of the static body that stands in where a batch has a lane to spare.
pub const STILL: u32 = 0;

/// Eight numbers in memory.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Lanes(pub [f32; LANES]);

impl Lanes {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x8<S> {
        f32x8::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: f32x8<S>) -> Self {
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
    pub fn load<S: Simd>(&self, simd: S) -> Vector<f32x8<S>> {
        Vector(self.0.load(simd), self.1.load(simd), self.2.load(simd))
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: Vector<f32x8<S>>) -> Self {
        Self(Lanes::of(value.0), Lanes::of(value.1), Lanes::of(value.2))
    }
}

impl Symmetric<Lanes> {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Symmetric<f32x8<S>> {
        Symmetric { diagonal: self.diagonal.load(simd), off: self.off.load(simd) }
    }

    #[inline(always)]
    pub fn of<S: Simd>(value: Symmetric<f32x8<S>>) -> Self {
        Self { diagonal: Vector::of(value.diagonal), off: Vector::of(value.off) }
    }
}

/// Rows become columns.
#[inline(always)]
pub fn transposed<S: Simd>(rows: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = rows[0].simd.level().as_avx2() {
        let (simd, [a, b, c, d, e, f, g, h]) = (rows[0].simd, rows);
        let [a, b, c, d, e, f, g, h] = x86::transposed(
            avx2,
            [
                a.to_array(),
                b.to_array(),
                c.to_array(),
                d.to_array(),
                e.to_array(),
                f.to_array(),
                g.to_array(),
                h.to_array(),
            ],
        );
        return [
            a.simd_into(simd),
            b.simd_into(simd),
            c.simd_into(simd),
            d.simd_into(simd),
            e.simd_into(simd),
            f.simd_into(simd),
            g.simd_into(simd),
            h.simd_into(simd),
        ];
    }
    shuffled(shuffled(shuffled(rows)))
}

#[inline(always)]
fn shuffled<S: Simd>([a, b, c, d, e, f, g, h]: [f32x8<S>; LANES]) -> [f32x8<S>; LANES] {
    [a.zip_low(e), a.zip_high(e), b.zip_low(f), b.zip_high(f), c.zip_low(g), c.zip_high(g), d.zip_low(h), d.zip_high(h)]
}

/// AVX shuffles are cheap only within a register's halves.
#[cfg(target_arch = "x86_64")]
mod x86 {
    use std::arch::x86_64::{
        __m256, _mm256_permute2f128_ps as halves, _mm256_shuffle_ps as pairs, _mm256_unpackhi_ps, _mm256_unpacklo_ps,
    };

    fearless_simd::kernel!(
        #[inline]
        pub fn transposed(avx2: Avx2, rows: [[f32; 8]; 8]) -> [[f32; 8]; 8] {
            let [a, b, c, d, e, f, g, h]: [__m256; 8] = bytemuck::cast(rows);
            let within = |a, b, c, d| {
                let (low, high) = (
                    [_mm256_unpacklo_ps(a, b), _mm256_unpacklo_ps(c, d)],
                    [_mm256_unpackhi_ps(a, b), _mm256_unpackhi_ps(c, d)],
                );
                [
                    pairs::<0x44>(low[0], low[1]),
                    pairs::<0xee>(low[0], low[1]),
                    pairs::<0x44>(high[0], high[1]),
                    pairs::<0xee>(high[0], high[1]),
                ]
            };
            let first = within(halves::<0x20>(a, e), halves::<0x20>(b, f), halves::<0x20>(c, g), halves::<0x20>(d, h));
            bytemuck::cast([
                first,
                within(halves::<0x31>(a, e), halves::<0x31>(b, f), halves::<0x31>(c, g), halves::<0x31>(d, h)),
            ])
        }
    );
}

/// A body's linear and angular velocity, or displacement, which threads read and write without locks.
///
/// With atomics, each number would be loaded and stored by itself, and that was most of a sweep's time.
#[derive(Default)]
pub struct SharedTwist(UnsafeCell<Lanes>);

// SAFETY: threads share these only to sweep one colour, to go over their own runs of bodies, or to run coupled direct solvers. Two
// batches of a colour have no dynamic body in common, nor have two direct solvers, and meanwhile nothing writes the twist of a body
// that is not dynamic. Each such pass ends on all threads before the next begins.
#[expect(unsafe_code)]
unsafe impl Sync for SharedTwist {}

#[expect(unsafe_code)]
impl SharedTwist {
    #[inline(always)]
    pub(super) fn get(&self) -> Lanes {
        // SAFETY: no other thread writes it, for the reason given at `impl Sync`.
        unsafe { *self.0.get() }
    }

    #[inline(always)]
    pub(super) fn set(&self, value: Lanes) {
        // SAFETY: no other thread reads or writes it, for the reason given at `impl Sync`.
        unsafe { *self.0.get() = value }
    }
}

/// The linear and angular velocities, or displacements, of eight bodies, in registers.
#[derive(Clone, Copy)]
pub struct Twists<S: Simd> {
    pub linear: Vector<f32x8<S>>,
    pub angular: Vector<f32x8<S>>,
}

impl<S: Simd> Twists<S> {
    #[inline(always)]
    pub fn gather(simd: S, all: &[SharedTwist], bodies: &[u32; LANES]) -> Self {
        let mut rows = [f32x8::splat(simd, 0.0); LANES];
        for lane in 0..LANES {
            rows[lane] = all[bodies[lane] as usize].get().load(simd);
        }
        let [x, y, z, _, a, b, c, _] = transposed(rows);
        Self { linear: Vector(x, y, z), angular: Vector(a, b, c) }
    }

    /// Writes back the lanes whose bit is set in `movable`.
    #[inline(always)]
    pub fn scatter(self, all: &[SharedTwist], bodies: &[u32; LANES], movable: u8) {
        let (Vector(x, y, z), Vector(a, b, c), zero) =
            (self.linear, self.angular, f32x8::splat(self.linear.0.simd, 0.0));
        let rows = transposed([x, y, z, zero, a, b, c, zero]);
        for lane in 0..LANES {
            if movable >> lane & 1 == 1 {
                all[bodies[lane] as usize].set(Lanes::of(rows[lane]));
            }
        }
    }
}
