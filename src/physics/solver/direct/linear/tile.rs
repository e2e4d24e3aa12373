//! A 6×6 block by columns, each padded to eight numbers, so that one SIMD operation takes a whole column.

use std::array::from_fn;

use fearless_simd::{f64x8, prelude::*};

use super::block;
use super::block::{Block, SpatialVector};
use crate::physics::solver::wide::Wide;

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub struct Tile([[f64; 8]; 6]);

#[inline(always)]
fn padded(&[a, b, c, d, e, f]: &SpatialVector) -> [f64; 8] {
    [a, b, c, d, e, f, 0.0, 0.0]
}

impl Tile {
    /// It is the transpose of a [`Block`] with these rows.
    #[inline(always)]
    pub fn of_columns(columns: &Block) -> Self {
        Self(from_fn(|index| padded(&columns[index])))
    }

    #[inline(always)]
    pub fn columns(&self) -> Block {
        from_fn(|index| self.column(index))
    }

    #[inline(always)]
    fn column(&self, index: usize) -> SpatialVector {
        from_fn(|row| self.0[index][row])
    }

    /// self += factor · a·bᵀ
    #[inline(always)]
    pub fn add_outer<S: Simd>(&mut self, simd: S, a: &SpatialVector, b: &SpatialVector, factor: f64) {
        let scaled = f64x8::load_array_ref(simd, &padded(a)) * factor;
        for (column, &part) in self.0.iter_mut().zip(b) {
            *column = f64x8::load_array_ref(simd, column).plus(scaled, f64x8::splat(simd, part)).to_array();
        }
    }

    /// self −= a·bᵀ
    #[inline(always)]
    pub fn subtract_product<S: Simd>(&mut self, simd: S, a: &Self, b: &Self) {
        for (index, column) in self.0.iter_mut().enumerate() {
            let mut sum = f64x8::load_array_ref(simd, column);
            for (a, b) in a.0.iter().zip(&b.0) {
                sum = sum.minus(f64x8::load_array_ref(simd, a), f64x8::splat(simd, b[index]));
            }
            *column = sum.to_array();
        }
    }

    /// Multiplies it by L⁻ᵀ from the right, for a `factor` from [`block::factor`].
    #[inline(always)]
    pub fn divide<S: Simd>(&mut self, simd: S, factor: &Block) {
        for (index, row) in factor.iter().enumerate() {
            let mut sum = f64x8::load_array_ref(simd, &self.0[index]);
            for (known, &part) in self.0[..index].iter().zip(row) {
                sum = sum.minus(f64x8::load_array_ref(simd, known), f64x8::splat(simd, part));
            }
            self.0[index] = (sum * row[index]).to_array();
        }
    }

    #[inline(always)]
    pub fn times(&self, vector: &SpatialVector) -> SpatialVector {
        let term = |index: usize| self.column(index).map(|entry| entry * vector[index]);
        let [a, b, c, d, e, f] = [term(0), term(1), term(2), term(3), term(4), term(5)];
        from_fn(|row| (a[row] + b[row] + c[row]) + (d[row] + e[row] + f[row]))
    }

    #[inline(always)]
    pub fn transposed_times(&self, vector: &SpatialVector) -> SpatialVector {
        from_fn(|index| block::dot(&self.column(index), vector))
    }
}
