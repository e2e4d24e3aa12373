//! Elastic materials, as functions of the three principal stretches σ.

use glam::{DMat3, DVec3};

use crate::geometry::{Svd, outer};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Model {
    /// ψ = μ/2·(I − 3) − μ/2·ln((I + 1)/4) + λ/2·(J − α)², less its value at rest (Smith, de Goes and Kim 2018).
    NeoHookean,
    /// ψ = μ·|E|² + λ/2·tr²E, on Green's strain E = (FᵀF − 1)/2.
    StVenantKirchhoff,
    /// ψ = μ·|E|² + λ/2·tr²E, on the strain E = S − 1, where F = R·S is the polar decomposition.
    Corotated,
    /// Springs along each cell's edges and its faces' diagonals. Its Poisson's ratio is always ¼.
    MassSpring,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Material {
    pub model: Model,
    /// Pa
    pub young_modulus: f64,
    pub poisson_ratio: f64,
    /// Seconds: the viscosity over the stiffness.
    pub damping: f64,
}

pub struct MaterialResponse {
    /// J/m³
    pub energy: f64,
    /// The principal stresses ∂ψ/∂σ (Pa). `stiffness` is their derivative by σ.
    pub stress: DVec3,
    pub stiffness: DMat3,
    /// Against shear in the plane across each axis: (ψᵢ − ψⱼ)/(σᵢ − σⱼ).
    pub shear: DVec3,
}

/// A vector's two cyclic shifts, (y, z, x) and (z, x, y), which give each axis the values of the other two.
pub fn others(vector: DVec3) -> [DVec3; 2] {
    [DVec3::new(vector.y, vector.z, vector.x), DVec3::new(vector.z, vector.x, vector.y)]
}

impl Material {
    /// Lamé's μ and λ.
    pub fn lame(&self) -> (f64, f64) {
        let ratio = if self.model == Model::MassSpring { 0.25 } else { self.poisson_ratio };
        let mu = self.young_modulus / (2.0 * (1.0 + ratio));
        (mu, 2.0 * mu * ratio / (1.0 - 2.0 * ratio))
    }

    /// Energies are summed from σ − 1, so that a stiff material's tiny strains are not lost in rounding.
    pub fn respond(&self, stretches: DVec3) -> MaterialResponse {
        let ((mu, lambda), [next, last], strain) = (self.lame(), others(stretches), stretches - 1.0);
        let green = strain + strain * strain / 2.0;
        let hooke = |strain: DVec3| {
            let stress = 2.0 * mu * strain + lambda * strain.element_sum();
            (stress.dot(strain) / 2.0, stress)
        };
        match self.model {
            Model::Corotated | Model::MassSpring => {
                let (energy, stress) = hooke(strain);
                let stiffness = DMat3::IDENTITY * 2.0 * mu + outer(DVec3::ONE, DVec3::ONE) * lambda;
                MaterialResponse { energy, stress, stiffness, shear: DVec3::splat(2.0 * mu) }
            }
            Model::StVenantKirchhoff => {
                let (energy, second) = hooke(green);
                let stiffness = DMat3::from_diagonal(second + 2.0 * mu * stretches * stretches)
                    + outer(stretches, stretches) * lambda;
                let shear = mu * (next * next + next * last + last * last - 1.0) + lambda * green.element_sum();
                MaterialResponse { energy, stress: stretches * second, stiffness, shear }
            }
            Model::NeoHookean => {
                // These agree with Hooke's law at small strain.
                let (mu, lambda) = (4.0 / 3.0 * mu, lambda + 5.0 / 6.0 * mu);
                let growth = 2.0 * green.element_sum();
                let swelling = strain.element_sum() + strain.dot(others(strain)[0]) + strain.element_product();
                let energy =
                    mu / 2.0 * (growth - (growth / 4.0).ln_1p()) + swelling * (lambda / 2.0 * swelling - 0.75 * mu);
                let (tension, pressure, areas) =
                    (mu * (growth + 3.0) / (growth + 4.0), lambda * swelling - 0.75 * mu, next * last);
                let DVec3 { x, y, z } = stretches * pressure;
                let stiffness = DMat3::from_cols_array(&[tension, z, y, z, tension, x, y, x, tension])
                    + outer(stretches, stretches) * (2.0 * mu / (growth + 4.0).powi(2))
                    + outer(areas, areas) * lambda;
                MaterialResponse {
                    energy,
                    stress: tension * stretches + pressure * areas,
                    stiffness,
                    shear: tension - pressure * stretches,
                }
            }
        }
    }

    /// The energy density (J/m³) and von Mises's stress (Pa) at a deformation gradient.
    pub fn density_and_stress(&self, deformation: &DMat3) -> (f64, f64) {
        let stretches = Svd::of(deformation).singular_values;
        let MaterialResponse { energy, stress, .. } = self.respond(stretches);
        let cauchy = stress * stretches / stretches.element_product().abs().max(1e-3);
        (energy, ((cauchy - others(cauchy)[0]).length_squared() / 2.0).sqrt())
    }
}
