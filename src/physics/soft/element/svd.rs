//! The singular value decomposition of [`crate::geometry::Svd`], for one matrix in each SIMD lane.

use fearless_simd::prelude::*;

use crate::geometry::{JACOBI_MAX_SWEEPS, JACOBI_NEGLIGIBLE, SVD_RANK_ONE};
use crate::physics::solver::pack::Pack;
use crate::physics::solver::wide::{Matrix, Vector};

/// U, the singular values from largest to smallest, and V. U and V are rotations.
#[inline(always)]
pub fn decompose<P: Pack>(matrix: Matrix<P>) -> (Matrix<P>, Vector<P>, Matrix<P>) {
    let (zero, one) = (P::splat(matrix.0.0.token(), 0.0), P::splat(matrix.0.0.token(), 1.0));
    let (mut squares, mut axes) = eigen_of_square(matrix, zero, one);
    for [i, j] in [[0, 1], [0, 2], [1, 2]] {
        let is_less = squares[i].simd_lt(squares[j]);
        (axes[i], axes[j]) = (axes[j].where_else(is_less, axes[i]), axes[i].where_else(is_less, axes[j]));
        (squares[i], squares[j]) = (squares[i].max(squares[j]), squares[i].min(squares[j]));
    }
    let v = Matrix(axes[0], axes[1], axes[0].cross(axes[1]));
    let images = matrix.after(v);
    let first = normalized(images.0, one).where_else(images.0.dot(images.0).simd_gt(0.0), v.0);
    let across = images.1.plus(first, -first.dot(images.1));
    let has_rank_one = across.dot(across).simd_le(squares[0] * SVD_RANK_ONE);
    let any_across =
        Vector(-first.1, first.0, zero).where_else(first.2.abs().simd_lt(0.7), Vector(zero, -first.2, first.1));
    let second = normalized(any_across.where_else(has_rank_one, across), one);
    let u = Matrix(first, second, first.cross(second));
    (u, Vector(u.0.dot(images.0), u.1.dot(images.1), u.2.dot(images.2)), v)
}

#[inline(always)]
fn normalized<P: Pack>(vector: Vector<P>, one: P) -> Vector<P> {
    vector * (one / vector.dot(vector).sqrt())
}

/// The eigenvalues and eigenvectors of matrixᵀ·matrix, by Jacobi's method.
#[inline(always)]
fn eigen_of_square<P: Pack>(Matrix(x, y, z): Matrix<P>, zero: P, one: P) -> ([P; 3], [Vector<P>; 3]) {
    let mut values = [x.dot(x), y.dot(y), z.dot(z)];
    // Entry k is the one in neither row k nor column k.
    let mut off = [y.dot(z), z.dot(x), x.dot(y)];
    let mut axes = [Vector(one, zero, zero), Vector(zero, one, zero), Vector(zero, zero, one)];
    let negligible = (values[0] + values[1] + values[2]) * JACOBI_NEGLIGIBLE;
    for _ in 0..3 * JACOBI_MAX_SWEEPS {
        if !off[0].abs().max(off[1].abs()).max(off[2].abs()).simd_gt(negligible).any_true() {
            break;
        }
        let half = (values[1] - values[0]) * 0.5;
        let tangent = off[2] / (half + (half * half).plus(off[2], off[2]).sqrt().copysign(half));
        let tangent = off[2].abs().simd_gt(negligible).select(tangent, zero);
        let cosine = one / one.plus(tangent, tangent).sqrt();
        let sine = tangent * cosine;
        // This turns the first two axes, and then shifts all three round so that the next two come first.
        values = [values[1].plus(tangent, off[2]), values[2], values[0].minus(tangent, off[2])];
        off = [(cosine * off[1]).minus(sine, off[0]), zero, (sine * off[1]).plus(cosine, off[0])];
        axes = [(axes[0] * sine).plus(axes[1], cosine), axes[2], (axes[0] * cosine).plus(axes[1], -sine)];
    }
    (values, axes)
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};
    use glam::{DMat3, DVec3};

    use super::*;
    use crate::physics::solver::pack::Doubles;
    use crate::testing::Random;

    #[test]
    fn it_finds_the_stretches_that_a_matrix_was_built_from() {
        let mut random = Random::new(6);
        let stretches = [
            [1.0, 1.0, 1.0],
            [1.0 + 1e-9, 1.0, 1.0 - 1e-9],
            [3.0, 0.5, 0.1],
            [1.3, 0.9, -0.4],
            [2.0, 2.0, 0.5],
            [2.0, 0.5, 0.0],
            [2.0, 0.0, 0.0],
            [0.0, 0.0, 0.0],
        ]
        .map(DVec3::from);
        for _ in 0..50 {
            let mut matrices = Matrix::<Doubles>::default();
            for (lane, wanted) in stretches.into_iter().enumerate() {
                let [u, v] = [random.rotation(), random.rotation()].map(DMat3::from_quat);
                matrices.set(lane, u * DMat3::from_diagonal(wanted) * v);
            }
            let (u, found, v) = dispatch!(Level::new(), simd => {
                let (u, found, v) = decompose(matrices.load(simd));
                (Matrix::stored(u), Vector::stored(found), Matrix::stored(v))
            });
            for (lane, wanted) in stretches.into_iter().enumerate() {
                let (u, found, v) = (u.get(lane), found.get(lane), v.get(lane));
                assert!(found.distance(wanted) < 1e-12, "{found} for {wanted}");
                assert!((u * DMat3::from_diagonal(found) * v.transpose()).abs_diff_eq(matrices.get(lane), 1e-12));
                for rotation in [u, v] {
                    assert!((rotation * rotation.transpose()).abs_diff_eq(DMat3::IDENTITY, 1e-12));
                    assert!(rotation.determinant() > 0.0);
                }
            }
        }
    }
}
