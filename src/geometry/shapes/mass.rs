//! Mass, centre of mass and inertia.

use glam::{DMat3, DQuat, DVec3};

use crate::geometry::math::matrix::{outer, symmetric_eigen};
use crate::geometry::math::pose::Pose;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MassProperties {
    /// In kg.
    pub mass: f64,
    /// The centre of mass.
    pub center: DVec3,
    /// The inertia tensor about the centre of mass, in kg·m².
    pub inertia: DMat3,
}

impl MassProperties {
    pub const NONE: Self = Self { mass: 0.0, center: DVec3::ZERO, inertia: DMat3::ZERO };

    /// A solid whose centre of mass is the origin, and whose principal axes are X, Y and Z.
    pub(super) fn centered(mass: f64, moments: DVec3) -> Self {
        Self { mass, center: DVec3::ZERO, inertia: DMat3::from_diagonal(moments) }
    }

    /// The properties of `parts` as one solid, by the parallel axis theorem.
    pub fn combined(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        let center = parts.clone().map(|part| part.center * (part.mass / mass)).sum();
        let about_center = |part: Self| {
            let arm: DVec3 = part.center - center;
            part.inertia + inertia_from_covariance(outer(arm, arm) * part.mass)
        };
        Self { mass, center, inertia: parts.map(about_center).sum() }
    }

    /// The same solid with its density multiplied by `factor`.
    pub fn scaled(&self, factor: f64) -> Self {
        Self { mass: self.mass * factor, center: self.center, inertia: self.inertia * factor }
    }

    /// The principal moments of inertia, and the rotation that takes X, Y and Z to their axes.
    pub fn principal_axes(&self) -> (DVec3, DQuat) {
        let (moments, axes) = symmetric_eigen(&self.inertia);
        (moments, DQuat::from_mat3(&axes).normalize())
    }

    pub fn transformed(&self, pose: &Pose) -> Self {
        let basis = DMat3::from_quat(pose.rotation);
        Self { mass: self.mass, center: pose.point(self.center), inertia: basis * self.inertia * basis.transpose() }
    }
}

/// The inertia tensor tr(C)·1 − C of a mass distribution whose covariance is C = ∫xxᵀ dm.
pub fn inertia_from_covariance(covariance: DMat3) -> DMat3 {
    DMat3::IDENTITY * (covariance.x_axis.x + covariance.y_axis.y + covariance.z_axis.z) - covariance
}
