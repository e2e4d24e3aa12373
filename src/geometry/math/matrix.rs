//! Products and decompositions of 3×3 matrices.

use glam::{DMat3, DVec3};

use crate::geometry::tolerances::{JACOBI_MAX_SWEEPS, JACOBI_NEGLIGIBLE, SVD_RANK_ONE};

/// The outer product a·bᵀ.
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

pub fn diagonal_of(matrix: &DMat3) -> DVec3 {
    DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z)
}

/// The double dot product A : B = Σ aᵢⱼ·bᵢⱼ.
pub fn double_dot(a: &DMat3, b: &DMat3) -> f64 {
    a.x_axis.dot(b.x_axis) + a.y_axis.dot(b.y_axis) + a.z_axis.dot(b.z_axis)
}

/// The eigenvalues of a symmetric matrix, and a rotation whose columns are the eigenvectors, by Jacobi's method.
pub fn symmetric_eigen(symmetric: &DMat3) -> (DVec3, DMat3) {
    let (mut values, mut axes) = (diagonal_of(symmetric).to_array(), DVec3::AXES);
    // Entry k is the one in neither row k nor column k.
    let mut off_diagonal = [symmetric.y_axis.z, symmetric.z_axis.x, symmetric.x_axis.y];
    let negligible = JACOBI_NEGLIGIBLE * diagonal_of(symmetric).abs().element_sum();
    for _ in 0..JACOBI_MAX_SWEEPS {
        let mut is_done = true;
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            if off_diagonal[k].abs() > negligible {
                let half = (values[j] - values[i]) / 2.0;
                let tangent =
                    off_diagonal[k] / (half + (half * half + off_diagonal[k] * off_diagonal[k]).sqrt().copysign(half));
                let cosine = (1.0 + tangent * tangent).sqrt().recip();
                let sine = tangent * cosine;
                (values[i], values[j]) = (values[i] - tangent * off_diagonal[k], values[j] + tangent * off_diagonal[k]);
                (off_diagonal[j], off_diagonal[i], off_diagonal[k]) = (
                    cosine * off_diagonal[j] - sine * off_diagonal[i],
                    sine * off_diagonal[j] + cosine * off_diagonal[i],
                    0.0,
                );
                (axes[i], axes[j]) = (axes[i] * cosine - axes[j] * sine, axes[i] * sine + axes[j] * cosine);
                is_done = false;
            }
        }
        if is_done {
            break;
        }
    }
    (values.into(), DMat3::from_cols(axes[0], axes[1], axes[2]))
}

/// The singular value decomposition F = U·Σ·Vᵀ, in the form where U and V are both rotations.
///
/// The singular values run from largest to smallest, and the last is negative if F is a reflection. For a deformation
/// gradient they are the principal stretches.
#[derive(Clone, Copy)]
pub struct Svd {
    pub u: DMat3,
    pub singular_values: DVec3,
    pub v: DMat3,
}

impl Svd {
    pub fn of(matrix: &DMat3) -> Self {
        let (squares, axes) = symmetric_eigen(&(matrix.transpose() * *matrix));
        let largest = squares.max_position();
        let middle =
            if squares[(largest + 1) % 3] >= squares[(largest + 2) % 3] { largest + 1 } else { largest + 2 } % 3;
        let frame = |first: DVec3, second: DVec3| DMat3::from_cols(first, second, first.cross(second));
        let v = frame(axes.col(largest), axes.col(middle));
        let images = *matrix * v;
        let first = images.x_axis.normalize_or(v.x_axis);
        let across = images.y_axis.reject_from_normalized(first);
        let has_rank_one = across.length_squared() <= SVD_RANK_ONE * squares[largest];
        let u = frame(first, if has_rank_one { first.any_orthonormal_vector() } else { across.normalize() });
        Self { v, singular_values: diagonal_of(&(u.transpose() * images)), u }
    }

    /// The rotation R = U·Vᵀ of the polar decomposition F = R·S.
    pub fn rotation(&self) -> DMat3 {
        self.u * self.v.transpose()
    }
}
