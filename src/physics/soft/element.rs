//! A hexahedral finite element that locks neither in shear nor in volume.
//!
//! The material is evaluated once, at the cell's mean deformation gradient. That misses four hourglass modes of each
//! coordinate, which are bending, twisting and warping. They get the stiffness that an element with incompatible modes
//! has at small strain, in the frame that rotates with the cell. So one cell through a beam's depth bends exactly, and
//! no cell resists a change of volume more than once.

use std::array::from_fn;

use glam::{DMat3, DVec3};

use super::material::{Material, others};
use crate::geometry::{HexMesh, Svd, diagonal_of, double_dot, outer, symmetric_eigen};
use crate::physics::tuning::MIN_STRETCH_SUM;

pub struct Element {
    /// m³
    pub volume: f64,
    /// The mean deformation gradient is F = Σ xₐ·gradientsₐᵀ, over the corners xₐ.
    gradients: [DVec3; 8],
    /// The amplitudes of the modes ηζ, ζξ, ξη and ξηζ are Σ xₐ·weightsₐ.
    weights: [[f64; 8]; 4],
    /// The stiffness between each two hourglass modes.
    stiffness: [[DMat3; 4]; 4],
    /// The hourglass stiffness between each two corners, as a lower triangle by rows.
    corner_stiffness: [DMat3; 36],
}

/// All of a cell's strain, free of its rotation.
#[derive(Clone, Copy)]
pub struct Strain {
    stretch: DMat3,
    volume: f64,
    modes: [DVec3; 4],
}

impl Strain {
    /// self + share·(self − earlier)
    pub fn extrapolated(&self, earlier: &Self, fraction: f64) -> Self {
        Self {
            stretch: self.stretch + (self.stretch - earlier.stretch) * fraction,
            volume: self.volume + (self.volume - earlier.volume) * fraction,
            modes: from_fn(|mode| earlier.modes[mode].lerp(self.modes[mode], 1.0 + fraction)),
        }
    }
}

/// A cell's principal stretches and strain, for given positions of its corners.
#[derive(Clone, Copy)]
pub struct Deformed {
    pub principal: Svd,
    pub strain: Strain,
}

impl Element {
    pub fn new(corners: &[DVec3; 8], material: &Material) -> Self {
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
        let gradients = gradients.map(|sum| sum / volume);
        let weights: [[f64; 8]; 4] = from_fn(|mode| {
            let pattern =
                |corner: usize| HexMesh::corner(corner).element_product() * HexMesh::corner(corner).extend(1.0)[mode];
            let at_rest: DVec3 = (0..8).map(|corner| (corners[corner] - corners[0]) * pattern(corner)).sum();
            from_fn(|corner| (pattern(corner) - at_rest.dot(gradients[corner])) / 8.0)
        });
        let stiffness =
            mode_stiffness(&HexMesh::jacobian(corners, DVec3::ZERO).inverse().transpose(), volume, material);
        let mut corner_stiffness = [DMat3::ZERO; 36];
        for (block, (a, b)) in corner_stiffness.iter_mut().zip(lower_triangle()) {
            *block =
                (0..16).map(|pair| stiffness[pair / 4][pair % 4] * (weights[pair / 4][a] * weights[pair % 4][b])).sum();
        }
        Self { volume, gradients, weights, stiffness, corner_stiffness }
    }

    pub fn deformation(&self, corners: &[DVec3; 8]) -> DMat3 {
        corners.iter().zip(self.gradients).map(|(&corner, gradient)| outer(corner - corners[0], gradient)).sum()
    }

    pub fn deformed(&self, corners: &[DVec3; 8]) -> Deformed {
        let principal = Svd::of(&self.deformation(corners));
        let unturn = principal.rotation().transpose();
        let modes = self.weights.map(|weights| {
            unturn * (0..8).map(|corner| (corners[corner] - corners[0]) * weights[corner]).sum::<DVec3>()
        });
        Deformed {
            principal,
            strain: Strain {
                stretch: principal.symmetric(),
                volume: principal.singular_values.element_product(),
                modes,
            },
        }
    }

    /// The energy (J), and its gradient at each corner. With `viscosity` (the damping over the time step), it
    /// includes a potential whose gradient resists the change of strain from `relaxed`.
    pub fn energy(&self, cell: &Deformed, material: &Material, viscosity: f64, relaxed: &Strain) -> (f64, [DVec3; 8]) {
        let (Deformed { principal: Svd { u, singular_values: stretches, v }, strain }, (mu, lambda)) =
            (*cell, material.lame());
        let (response, [next, last]) = (material.respond(stretches), others(stretches));
        let (change, swelling) = (strain.stretch - relaxed.stretch, strain.volume - relaxed.volume);
        let dissipation = viscosity * (mu * double_dot(&change, &change) + lambda / 2.0 * swelling * swelling);
        let mut energy = self.volume * (response.energy + dissipation);

        // Stresses are in the principal axes, and times the volume.
        let viscous = v.transpose() * change * v * (2.0 * mu * viscosity * self.volume);
        let mut stress =
            DMat3::from_diagonal((response.stress + viscosity * lambda * swelling * next * last) * self.volume)
                + viscous;
        let mut moment = DMat3::from_diagonal(stretches) * viscous;
        let changes: [DVec3; 4] = from_fn(|mode| strain.modes[mode] - relaxed.modes[mode]);
        let loads: [DVec3; 4] = from_fn(|mode| {
            let [elastic, viscous] = [&strain.modes, &changes]
                .map(|amplitudes| (0..4).map(|other| self.stiffness[mode][other] * amplitudes[other]).sum::<DVec3>());
            energy += (elastic.dot(strain.modes[mode]) + viscosity * viscous.dot(changes[mode])) / 2.0;
            let load = v.transpose() * (elastic + viscous * viscosity);
            moment += outer(v.transpose() * strain.modes[mode], load);
            u * load
        });
        // What is measured in the turning frame also works through the turn: dR = U·Ω·Vᵀ, Ωᵢⱼ = (dFᵢⱼ − dFⱼᵢ)/(σᵢ +
        // σⱼ).
        let skew = moment - moment.transpose();
        let DVec3 { x, y, z } =
            DVec3::new(skew.y_axis.z, skew.z_axis.x, skew.x_axis.y) / (next + last).max(DVec3::splat(MIN_STRETCH_SUM));
        stress += DMat3::from_cols_array(&[0.0, z, -y, -z, 0.0, x, y, -x, 0.0]);
        let piola = u * stress * v.transpose();
        (
            energy,
            from_fn(|corner| {
                piola * self.gradients[corner]
                    + (0..4).map(|mode| loads[mode] * self.weights[mode][corner]).sum::<DVec3>()
            }),
        )
    }

    /// Calls `add` with the stiffness between each two corners a ≥ b, made positive semi-definite in closed form.
    pub fn stiffness(
        &self,
        cell: &Deformed,
        material: &Material,
        viscosity: f64,
        mut add: impl FnMut(usize, usize, DMat3),
    ) {
        let (Svd { u, singular_values: stretches, v }, (mu, lambda)) = (cell.principal, material.lame());
        let (response, [next, last]) = (material.respond(stretches), others(stretches));
        let viscous = (DMat3::IDENTITY * 2.0 * mu + outer(next * last, next * last) * lambda) * viscosity;
        let stretching = (positive_part(&response.stiffness) + viscous) * self.volume;
        let shear = response.shear.max(DVec3::ZERO) + 2.0 * mu * viscosity;
        let [next_stress, last_stress] = others(response.stress);
        let turn = ((next_stress + last_stress) / (next + last).max(DVec3::splat(MIN_STRETCH_SUM))).max(DVec3::ZERO);
        let across =
            |DVec3 { x, y, z }: DVec3| DMat3::from_cols_array(&[0.0, z, y, z, 0.0, x, y, x, 0.0]) * (self.volume / 2.0);
        let (same, crossed) = (across(shear + turn), across(shear - turn));
        let (gradients, unturn) = (self.gradients.map(|gradient| v.transpose() * gradient), u.transpose());
        let to_principal = v.transpose() * (1.0 + viscosity);
        for (modes, (a, b)) in self.corner_stiffness.iter().zip(lower_triangle()) {
            let (first, second) = (gradients[a], gradients[b]);
            let column =
                |axis: usize| stretching.col(axis) * first * second[axis] + crossed.col(axis) * second * first[axis];
            let block =
                DMat3::from_cols(column(0), column(1), column(2)) + DMat3::from_diagonal(same * (first * second));
            add(a, b, u * (block + to_principal * *modes * v) * unturn);
        }
    }
}

fn lower_triangle() -> impl Iterator<Item = (usize, usize)> {
    (0..8).flat_map(|a| (0..=a).map(move |b| (a, b)))
}

fn positive_part(matrix: &DMat3) -> DMat3 {
    let DVec3 { x, y, .. } = diagonal_of(matrix);
    if x > 0.0 && x * y > matrix.x_axis.y.powi(2) && matrix.determinant() > 0.0 {
        return *matrix;
    }
    let (values, axes) = symmetric_eigen(matrix);
    axes * DMat3::from_diagonal(values.max(DVec3::ZERO)) * axes.transpose()
}

/// The columns of `slopes` are the gradients of the cell's own coordinates.
///
/// Two modes strain the cell in proportion to each coordinate. The incompatible modes leave that strain in plane
/// stress across the coordinate, and the strain of the fourth mode in plain tension.
fn mode_stiffness(slopes: &DMat3, volume: f64, material: &Material) -> [[DMat3; 4]; 4] {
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
