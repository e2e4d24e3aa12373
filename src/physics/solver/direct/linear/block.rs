//! Dense 6×6 arithmetic: one block for each body, or pair of bodies.

use std::array::from_fn;

use glam::DVec3;

/// Three linear parts and then three angular ones: a velocity, a momentum, or one body's part of a Jacobian.
pub type SpatialVector = [f64; 6];
/// By rows.
pub type Block = [SpatialVector; 6];

pub const ZERO: Block = [[0.0; 6]; 6];

#[inline]
pub fn join(linear: DVec3, angular: DVec3) -> SpatialVector {
    [linear.x, linear.y, linear.z, angular.x, angular.y, angular.z]
}

#[inline]
pub fn split(vector: &SpatialVector) -> (DVec3, DVec3) {
    (DVec3::from_slice(&vector[..3]), DVec3::from_slice(&vector[3..]))
}

#[inline]
pub fn dot(a: &SpatialVector, b: &SpatialVector) -> f64 {
    (a[0] * b[0] + a[2] * b[2] + a[4] * b[4]) + (a[1] * b[1] + a[3] * b[3] + a[5] * b[5])
}

#[inline]
pub fn add_scaled(sum: &mut SpatialVector, vector: &SpatialVector, factor: f64) {
    *sum = from_fn(|index| sum[index] + vector[index] * factor);
}

/// sum −= a·b
#[inline]
pub fn subtract_product(sum: &mut Block, a: &Block, b: &Block) {
    for (row, factors) in sum.iter_mut().zip(a) {
        for (other, &factor) in b.iter().zip(factors) {
            add_scaled(row, other, -factor);
        }
    }
}

#[inline]
pub fn times(block: &Block, vector: &SpatialVector) -> SpatialVector {
    from_fn(|row| dot(&block[row], vector))
}

#[inline]
pub fn transposed(block: &Block) -> Block {
    from_fn(|row| from_fn(|column| block[column][row]))
}

/// The lower triangle L, where L·Lᵀ is the symmetric block, with the diagonal stored as its reciprocal.
#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "one row of `rest` is changed while the others are read")]
pub fn factor(block: &Block) -> Block {
    let (mut rest, mut factor) = (*block, ZERO);
    // Each column waits for a division in the last, but not for a root. Loops of fixed length are unrolled.
    for column in 0..6 {
        // Rounding can make a pivot negative only at absurd mass ratios. It is then kept just above zero.
        let inverse = rest[column][column].max(1e-15 * block[column][column].abs()).recip();
        factor[column][column] = inverse.sqrt();
        for row in 0..6 {
            let share = rest[row][column] * inverse;
            if row > column {
                factor[row][column] = rest[row][column] * factor[column][column];
            }
            for other in 0..6 {
                if column < other && other <= row {
                    rest[row][other] -= share * rest[other][column];
                }
            }
        }
    }
    factor
}

/// Solves L·x = b in place.
#[inline]
pub fn solve_lower(factor: &Block, x: &mut SpatialVector) {
    for row in 0..6 {
        x[row] = (x[row] - (0..row).map(|k| factor[row][k] * x[k]).sum::<f64>()) * factor[row][row];
    }
}

/// Solves Lᵀ·x = b in place.
#[inline]
pub fn solve_upper(factor: &Block, x: &mut SpatialVector) {
    for row in (0..6).rev() {
        x[row] = (x[row] - (row + 1..6).map(|k| factor[k][row] * x[k]).sum::<f64>()) * factor[row][row];
    }
}
