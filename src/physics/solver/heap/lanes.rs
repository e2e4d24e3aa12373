//! Eight numbers at a time. No operation is fused, so every instruction set gives the same bits.

use std::ops::{Add, Mul, Sub};
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use fearless_simd::{f32x8, prelude::*};
use glam::{DVec3, Vec3};

pub const LANES: usize = 8;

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
    pub fn store<S: Simd>(&mut self, value: f32x8<S>) {
        value.store_array(&mut self.0);
    }
}

/// Eight vectors in memory.
#[derive(Clone, Copy, Default)]
pub struct VectorLanes([Lanes; 3]);

impl VectorLanes {
    pub fn set(&mut self, lane: usize, vector: Vec3) {
        for (lanes, part) in self.0.iter_mut().zip(vector.to_array()) {
            lanes.0[lane] = part;
        }
    }

    pub fn get(&self, lane: usize) -> DVec3 {
        DVec3::from_array(self.0.each_ref().map(|lanes| f64::from(lanes.0[lane])))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vectors<S> {
        Vectors(self.0[0].load(simd), self.0[1].load(simd), self.0[2].load(simd))
    }
}

/// Eight vectors in registers.
#[derive(Clone, Copy)]
pub struct Vectors<S: Simd>(pub f32x8<S>, pub f32x8<S>, pub f32x8<S>);

impl<S: Simd> Vectors<S> {
    #[inline(always)]
    pub fn dot(self, other: Self) -> f32x8<S> {
        self.0 * other.0 + self.1 * other.1 + self.2 * other.2
    }
}

impl<S: Simd> Add for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1, self.2 + other.2)
    }
}

impl<S: Simd> Sub for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1, self.2 - other.2)
    }
}

impl<S: Simd> Mul<f32x8<S>> for Vectors<S> {
    type Output = Self;

    #[inline(always)]
    fn mul(self, factor: f32x8<S>) -> Self {
        Self(self.0 * factor, self.1 * factor, self.2 * factor)
    }
}

/// A body's linear and angular velocity, or displacement, which threads read and write without locks.
///
/// No two batches of a colour share a dynamic body, so relaxed accesses never race; they compile to plain moves.
#[derive(Default)]
#[repr(align(32))]
pub struct SharedTwist([AtomicU32; 6]);

impl SharedTwist {
    pub fn get(&self) -> (Vec3, Vec3) {
        let [x, y, z, a, b, c] = [0, 1, 2, 3, 4, 5].map(|index| self.part(index));
        (Vec3::new(x, y, z), Vec3::new(a, b, c))
    }

    pub fn set(&self, linear: Vec3, angular: Vec3) {
        for (slot, part) in self.0.iter().zip([linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]) {
            slot.store(part.to_bits(), Relaxed);
        }
    }

    #[inline(always)]
    fn part(&self, index: usize) -> f32 {
        f32::from_bits(self.0[index].load(Relaxed))
    }
}

/// The twists of eight bodies, in registers.
#[derive(Clone, Copy)]
pub struct Twists<S: Simd> {
    pub linear: Vectors<S>,
    pub angular: Vectors<S>,
}

impl<S: Simd> Twists<S> {
    #[inline(always)]
    pub fn gather(simd: S, all: &[SharedTwist], bodies: &[u32; LANES]) -> Self {
        let mut parts = [[0.0; LANES]; 6];
        for (lane, &body) in bodies.iter().enumerate() {
            let twist = &all[body as usize];
            for (index, part) in parts.iter_mut().enumerate() {
                part[lane] = twist.part(index);
            }
        }
        let [x, y, z, a, b, c] = parts;
        Self {
            linear: Vectors(x.simd_into(simd), y.simd_into(simd), z.simd_into(simd)),
            angular: Vectors(a.simd_into(simd), b.simd_into(simd), c.simd_into(simd)),
        }
    }

    /// Writes back the lanes whose bodies can be pushed.
    #[inline(always)]
    pub fn scatter(self, all: &[SharedTwist], bodies: &[u32; LANES], inverse_mass: &Lanes) {
        let (Vectors(x, y, z), Vectors(a, b, c)) = (self.linear, self.angular);
        let parts = [x.to_array(), y.to_array(), z.to_array(), a.to_array(), b.to_array(), c.to_array()];
        for (lane, &body) in bodies.iter().enumerate() {
            if inverse_mass.0[lane] > 0.0 {
                for (slot, part) in all[body as usize].0.iter().zip(&parts) {
                    slot.store(part[lane].to_bits(), Relaxed);
                }
            }
        }
    }
}
