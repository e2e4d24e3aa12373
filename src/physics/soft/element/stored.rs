//! Vectors and matrices of eight cells in memory, and their way into and out of SIMD registers.

use fearless_simd::{f64x8, prelude::*};
use glam::{DMat3, DVec3};

use crate::physics::solver::pack::Doubles;
use crate::physics::solver::wide::{Matrix, Vector};

impl Vector<Doubles> {
    #[inline(always)]
    pub fn stored<S: Simd>(Vector(x, y, z): Vector<f64x8<S>>) -> Self {
        Self(Doubles::of(x), Doubles::of(y), Doubles::of(z))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Vector<f64x8<S>> {
        Vector(self.0.load(simd), self.1.load(simd), self.2.load(simd))
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> DVec3 {
        DVec3::new(self.0.0[lane], self.1.0[lane], self.2.0[lane])
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: DVec3) {
        (self.0.0[lane], self.1.0[lane], self.2.0[lane]) = value.into();
    }
}

impl Matrix<Doubles> {
    #[inline(always)]
    pub fn stored<S: Simd>(Matrix(x, y, z): Matrix<f64x8<S>>) -> Self {
        Self(Vector::stored(x), Vector::stored(y), Vector::stored(z))
    }

    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> Matrix<f64x8<S>> {
        Matrix(self.0.load(simd), self.1.load(simd), self.2.load(simd))
    }

    #[inline(always)]
    pub fn get(&self, lane: usize) -> DMat3 {
        DMat3::from_cols(self.0.get(lane), self.1.get(lane), self.2.get(lane))
    }

    #[inline(always)]
    pub fn set(&mut self, lane: usize, value: DMat3) {
        self.0.set(lane, value.x_axis);
        self.1.set(lane, value.y_axis);
        self.2.set(lane, value.z_axis);
    }
}
