//! A hexahedral finite element that locks neither in shear nor in volume.
//!
//! The material is evaluated once, at the cell's mean deformation gradient. That misses four hourglass modes of each
//! coordinate, which are bending, twisting and warping. They get the stiffness that an element with incompatible modes
//! has at small strain, in the frame that rotates with the cell. So one cell through a beam's depth bends exactly, and
//! no cell resists a change of volume more than once.

pub mod batch;
mod stored;
mod svd;

use std::array::from_fn;

use glam::{DMat3, DVec3};

use super::material::Material;
use crate::geometry::{HexMesh, outer};

/// A cell at rest.
pub struct Element {
    /// m³
    pub volume: f64,
    /// The mean deformation gradient is F = Σ xₐ·gradientsₐᵀ, over the corners xₐ.
    gradients: [DVec3; 8],
}

impl Element {
    pub fn new(corners: &[DVec3; 8]) -> Self {
        let (mut volume, mut gradients) = (0.0, [DVec3::ZERO; 8]);
        for at in HexMesh::gauss_points() {
            let DMat3 { x_axis: x, y_axis: y, z_axis: z } = HexMesh::jacobian(corners, at);
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            volume += x.dot(y.cross(z));
            gradients
                .iter_mut()
                .zip(HexMesh::shape_gradients(at))
                .for_each(|(sum, gradient)| *sum += cofactors * gradient);
        }
        Self { volume, gradients: gradients.map(|sum| sum / volume) }
    }

    pub fn deformation(&self, corners: &[DVec3; 8]) -> DMat3 {
        corners.iter().zip(self.gradients).map(|(&corner, gradient)| outer(corner - corners[0], gradient)).sum()
    }

    /// The amplitudes of the hourglass modes ηζ, ζξ, ξη and ξηζ are Σ xₐ·weightsₐ. `corners` are those at rest.
    fn mode_weights(&self, corners: &[DVec3; 8]) -> [[f64; 8]; 4] {
        from_fn(|mode| {
            let pattern =
                |corner: usize| HexMesh::corner(corner).element_product() * HexMesh::corner(corner).extend(1.0)[mode];
            let at_rest: DVec3 = (0..8).map(|corner| (corners[corner] - corners[0]) * pattern(corner)).sum();
            from_fn(|corner| (pattern(corner) - at_rest.dot(self.gradients[corner])) / 8.0)
        })
    }
}

/// The stiffness between each two hourglass modes of a cell that has these `corners` at rest.
///
/// Two modes strain the cell in proportion to each coordinate. The incompatible modes leave that strain in plane
/// stress across the coordinate, and the strain of the fourth mode in plain tension.
fn mode_stiffness(corners: &[DVec3; 8], volume: f64, material: &Material) -> [[DMat3; 4]; 4] {
    // Its columns are the gradients of the cell's own coordinates.
    let slopes = HexMesh::jacobian(corners, DVec3::ZERO).inverse().transpose();
    let (mu, lambda) = material.lame();
    let (plane_lambda, mut stiffness) = (2.0 * lambda * mu / (lambda + 2.0 * mu), [[DMat3::ZERO; 4]; 4]);
    for axis in 0..3 {
        let (slope, [next, last]) = (slopes.col(axis), [1, 2].map(|turn| (axis + turn) % 3));
        let plane = DMat3::IDENTITY - outer(slope, slope) * slope.length_squared().recip();
        let modes = [(next, plane * slopes.col(last)), (last, plane * slopes.col(next))];
        for ((row, p), (column, q)) in modes.into_iter().flat_map(|first| modes.map(|second| (first, second))) {
            stiffness[row][column] +=
                ((plane * p.dot(q) + outer(q, p)) * mu + outer(p, q) * plane_lambda) * (volume / 3.0);
        }
        stiffness[3][3] += outer(slope, slope) * (material.young_modulus * volume / 9.0);
    }
    stiffness
}
