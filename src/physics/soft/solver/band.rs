//! Cholesky factorisation of a banded symmetric matrix of 3×3 blocks.
//!
//! A node's three rows are kept together in strips of four columns, so nearly all the work is in one wide kernel.

use fearless_simd::{Level, Simd, dispatch, f64x4, prelude::*};
use glam::{DMat3, DVec3};

const WIDTH: usize = 4;

/// Three rows of four columns.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct Strip([[f64; WIDTH]; 3]);

/// Three rows, which are zero outside the strips that are kept.
#[derive(Clone, Default)]
pub struct BandRows {
    first: usize,
    strips: Vec<Strip>,
}

impl BandRows {
    fn reset(&mut self, first_node: usize, end_node: usize) {
        self.first = 3 * first_node / WIDTH;
        self.strips.clear();
        self.strips.resize((3 * end_node).div_ceil(WIDTH) - self.first, Strip::default());
    }

    #[inline(always)]
    fn column(&self, column: usize) -> DVec3 {
        DVec3::from(self.strips[column / WIDTH - self.first].0.map(|row| row[column % WIDTH]))
    }

    #[inline(always)]
    fn block(&self, node: usize) -> DMat3 {
        DMat3::from_cols(self.column(3 * node), self.column(3 * node + 1), self.column(3 * node + 2))
    }

    #[inline(always)]
    fn set_block(&mut self, node: usize, block: &DMat3) {
        for (column, parts) in (3 * node..).zip(block.to_cols_array_2d()) {
            let Strip(rows) = &mut self.strips[column / WIDTH - self.first];
            rows.iter_mut().zip(parts).for_each(|(row, part)| row[column % WIDTH] = part);
        }
    }

    /// self·otherᵀ
    pub fn times(&self, other: &Self) -> DMat3 {
        dispatch!(Level::new(), simd => self.product(simd, other))
    }

    #[inline(always)]
    fn product<S: Simd>(&self, simd: S, other: &Self) -> DMat3 {
        let (first, mut sums) = (self.first.max(other.first), [[f64x4::splat(simd, 0.0); 3]; 3]);
        let own = self.strips.get(first - self.first..).unwrap_or_default();
        for (Strip(a), Strip(b)) in own.iter().zip(other.strips.get(first - other.first..).unwrap_or_default()) {
            for (column, b) in sums.iter_mut().zip(b) {
                for (sum, a) in column.iter_mut().zip(a) {
                    *sum += f64x4::load_array_ref(simd, a) * f64x4::load_array_ref(simd, b);
                }
            }
        }
        let mut parts = [0.0; 9];
        for (part, sum) in parts.iter_mut().zip(sums.as_flattened()) {
            *part = total(*sum);
        }
        DMat3::from_cols_array(&parts)
    }
}

#[derive(Default)]
pub struct BandMatrix {
    /// How many nodes apart two that are coupled can be.
    bandwidth: usize,
    /// By node: the blocks to the left of the diagonal.
    rows: Vec<BandRows>,
    /// The diagonal blocks of the matrix, or once it is factored, the inverses of the factor's.
    diagonal: Vec<DMat3>,
    flat: Vec<[f64; WIDTH]>,
}

impl BandMatrix {
    pub fn reset(&mut self, bandwidth: usize, diagonal: impl Iterator<Item = f64>) {
        self.bandwidth = bandwidth;
        self.diagonal.clear();
        self.diagonal.extend(diagonal.map(|value| DMat3::IDENTITY * value));
        self.rows.resize_with(self.diagonal.len(), BandRows::default);
        self.rows.iter_mut().enumerate().for_each(|(node, rows)| rows.reset(node.saturating_sub(bandwidth), node));
    }

    /// Adds a block at a row and a column of nodes, and its transpose at the mirror position.
    pub fn add(&mut self, row: usize, column: usize, block: DMat3) {
        if row == column {
            self.diagonal[row] += block;
        } else {
            let (rows, node) = (&mut self.rows[row.max(column)], row.min(column));
            rows.set_block(node, &(rows.block(node) + if row > column { block } else { block.transpose() }));
        }
    }

    pub fn factor(&mut self) {
        dispatch!(Level::new(), simd => self.factor_with(simd));
    }

    #[inline(always)]
    fn factor_with<S: Simd>(&mut self, simd: S) {
        for node in 0..self.rows.len() {
            let (done, own) = self.rows.split_at_mut(node);
            eliminate(simd, &mut own[0], done, &self.diagonal, node.saturating_sub(self.bandwidth));
            self.diagonal[node] = inverse_factor(&self.diagonal[node], &own[0].product(simd, &own[0]));
        }
    }

    /// Finds (L⁻¹·e)ᵀ for a unit force e along each axis on a node. The product of two of these is the compliance
    /// between their nodes.
    pub fn half_solve(&self, node: usize, influence: &mut BandRows) {
        influence.reset(node, self.rows.len());
        influence.set_block(node, &DMat3::IDENTITY);
        dispatch!(Level::new(), simd => eliminate(simd, influence, &self.rows, &self.diagonal, node));
    }

    /// Solves with the factor, in place.
    pub fn solve(&mut self, x: &mut [DVec3]) {
        dispatch!(Level::new(), simd => self.solve_with(simd, x));
    }

    #[inline(always)]
    fn solve_with<S: Simd>(&mut self, simd: S, x: &mut [DVec3]) {
        let Self { rows, diagonal, flat, .. } = self;
        flat.clear();
        flat.resize((3 * x.len()).div_ceil(WIDTH), [0.0; WIDTH]);
        for (node, (rows, inverse)) in rows.iter().zip(diagonal.iter()).enumerate() {
            let mut sums = [f64x4::splat(simd, 0.0); 3];
            for (Strip(strip), known) in rows.strips.iter().zip(&flat[rows.first..]) {
                for (sum, row) in sums.iter_mut().zip(strip) {
                    *sum += f64x4::load_array_ref(simd, row) * f64x4::load_array_ref(simd, known);
                }
            }
            let spill = DVec3::new(total(sums[0]), total(sums[1]), total(sums[2]));
            (*inverse * (x[node] - spill)).write_to_slice(&mut flat.as_flattened_mut()[3 * node..]);
        }
        for (node, (rows, inverse)) in rows.iter().zip(diagonal.iter()).enumerate().rev() {
            let found = inverse.transpose() * DVec3::from_slice(&flat.as_flattened()[3 * node..]);
            for (Strip([a, b, c]), left) in rows.strips.iter().zip(&mut flat[rows.first..]) {
                let taken = f64x4::load_array_ref(simd, a) * found.x
                    + f64x4::load_array_ref(simd, b) * found.y
                    + f64x4::load_array_ref(simd, c) * found.z;
                *left = (f64x4::load_array_ref(simd, left) - taken).to_array();
            }
            x[node] = found;
        }
    }
}

#[inline(always)]
fn total<S: Simd>(lanes: f64x4<S>) -> f64 {
    let [a, b, c, d] = lanes.to_array();
    (a + c) + (b + d)
}

/// own ← own·L⁻ᵀ, for the part of the factor in `done`, from the node `first` on.
#[inline(always)]
fn eliminate<S: Simd>(simd: S, own: &mut BandRows, done: &[BandRows], inverses: &[DMat3], first: usize) {
    for (node, (rows, inverse)) in done.iter().zip(inverses).enumerate().skip(first) {
        let block = (own.block(node) - own.product(simd, rows)) * inverse.transpose();
        own.set_block(node, &block);
    }
}

/// The inverse of the Cholesky factor of `whole − taken`.
fn inverse_factor(whole: &DMat3, taken: &DMat3) -> DMat3 {
    let DMat3 { x_axis: x, y_axis: y, z_axis: z } = *whole - *taken;
    // Rounding can make a pivot negative only at an absurd stiffness. It is then kept just above zero.
    let pivot = |value: f64, scale: f64| value.max(1e-14 * scale).sqrt().recip();
    let first = pivot(x.x, whole.x_axis.x);
    let (yx, zx) = (x.y * first, x.z * first);
    let second = pivot(y.y - yx * yx, whole.y_axis.y);
    let zy = (y.z - zx * yx) * second;
    let third = pivot(z.z - zx * zx - zy * zy, whole.z_axis.z);
    let below = -yx * first * second;
    DMat3::from_cols_array(&[
        first,
        below,
        -(zx * first + zy * below) * third,
        0.0,
        second,
        -zy * second * third,
        0.0,
        0.0,
        third,
    ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::outer;
    use crate::testing::Random;

    #[test]
    fn it_solves_and_gives_compliances() {
        let (mut random, mut matrix, count) = (Random::new(4), BandMatrix::default(), 23);
        let wanted: Vec<DVec3> = (0..count).map(|_| random.vector(1.0)).collect();
        let mut x = wanted.clone();
        matrix.reset(5, std::iter::repeat_n(1.0, count));
        for _ in 0..60 {
            let (a, [p, q]) = (random.below(count - 5), [random.vector(2.0), random.vector(2.0)]);
            let b = a + 1 + random.below(5);
            [(a, a, outer(p, p)), (b, b, outer(q, q)), (a, b, outer(p, q))]
                .into_iter()
                .for_each(|(row, column, block)| matrix.add(row, column, block));
            let rate = p.dot(wanted[a]) + q.dot(wanted[b]);
            (x[a], x[b]) = (x[a] + p * rate, x[b] + q * rate);
        }
        matrix.factor();
        matrix.solve(&mut x);
        assert!(x.iter().zip(&wanted).all(|(got, want)| got.distance(*want) < 1e-11));

        let [mut near, mut far] = [BandRows::default(), BandRows::default()];
        matrix.half_solve(3, &mut near);
        matrix.half_solve(10, &mut far);
        x.fill(DVec3::ZERO);
        x[10] = wanted[0];
        matrix.solve(&mut x);
        let compliance: DMat3 = near.times(&far);
        assert!((compliance * wanted[0]).distance(x[3]) < 1e-12);
    }
}
