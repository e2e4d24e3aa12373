//! Principal axes of symmetric matrices, and of deformations.

use glam::{DMat3, DVec3};

/// a·bᵀ
pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

pub fn diagonal_of(matrix: &DMat3) -> DVec3 {
    DVec3::new(matrix.x_axis.x, matrix.y_axis.y, matrix.z_axis.z)
}

/// Σ aᵢⱼ·bᵢⱼ
pub fn contract(a: &DMat3, b: &DMat3) -> f64 {
    a.x_axis.dot(b.x_axis) + a.y_axis.dot(b.y_axis) + a.z_axis.dot(b.z_axis)
}

/// The eigenvalues, and a rotation whose columns are their vectors (Jacobi's method).
pub fn eigen(symmetric: &DMat3) -> (DVec3, DMat3) {
    let (mut values, mut axes) = (diagonal_of(symmetric).to_array(), DVec3::AXES);
    // Each is named by the index that it lacks.
    let mut off = [symmetric.y_axis.z, symmetric.z_axis.x, symmetric.x_axis.y];
    let negligible = 1e-15 * diagonal_of(symmetric).abs().element_sum();
    for _ in 0..10 {
        let mut is_done = true;
        for (i, j, k) in [(0, 1, 2), (1, 2, 0), (2, 0, 1)] {
            if off[k].abs() > negligible {
                let half = (values[j] - values[i]) / 2.0;
                let tangent = off[k] / (half + (half * half + off[k] * off[k]).sqrt().copysign(half));
                let cosine = (1.0 + tangent * tangent).sqrt().recip();
                let sine = tangent * cosine;
                (values[i], values[j]) = (values[i] - tangent * off[k], values[j] + tangent * off[k]);
                (off[j], off[i], off[k]) = (cosine * off[j] - sine * off[i], sine * off[j] + cosine * off[i], 0.0);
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

/// F = after · diag(stretches) · beforeᵀ, with two rotations. If F turns things inside out, the least stretch is negative.
#[derive(Clone, Copy)]
pub struct Stretch {
    pub before: DMat3,
    pub stretches: DVec3,
    pub after: DMat3,
}

impl Stretch {
    pub fn of(deformation: &DMat3) -> Self {
        let (squares, axes) = eigen(&(deformation.transpose() * *deformation));
        let most = squares.max_position();
        let middle = if squares[(most + 1) % 3] >= squares[(most + 2) % 3] { most + 1 } else { most + 2 } % 3;
        let frame = |first: DVec3, second: DVec3| DMat3::from_cols(first, second, first.cross(second));
        let before = frame(axes.col(most), axes.col(middle));
        let images = *deformation * before;
        let first = images.x_axis.normalize_or(before.x_axis);
        let across = images.y_axis.reject_from_normalized(first);
        let is_line = across.length_squared() <= 1e-20 * squares[most];
        let after = frame(first, if is_line { first.any_orthonormal_vector() } else { across.normalize() });
        Self { before, stretches: diagonal_of(&(after.transpose() * images)), after }
    }

    /// R of the polar decomposition F = R·S.
    pub fn rotation(&self) -> DMat3 {
        self.after * self.before.transpose()
    }

    /// S of the same.
    pub fn symmetric(&self) -> DMat3 {
        self.before * DMat3::from_diagonal(self.stretches) * self.before.transpose()
    }
}
