//! The forces on a body that come from no other body: gravity, a steady force and torque, damping and the drag of the air.

use glam::DVec3;

use crate::physics::settings::Settings;
use crate::physics::tuning::{DRAG_STIFF_TIME, DRAG_TURNING_SPEED};

/// What acts on a body besides plain gravity and damping. Its vectors are in world axes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct AppliedLoad {
    pub gravity_scale: f64,
    /// N, at the centre of mass.
    pub force: DVec3,
    /// N·m
    pub torque: DVec3,
    /// m²: the drag coefficient times the area. The drag is ½·ρ·area·|u|·u, where u is the wind less the velocity.
    pub drag_area: f64,
}

impl AppliedLoad {
    pub const NONE: Self = Self { gravity_scale: 1.0, force: DVec3::ZERO, torque: DVec3::ZERO, drag_area: 0.0 };

    /// m/s²: the part of a body's acceleration that does not depend on its velocity.
    pub(in crate::physics) fn steady_acceleration(&self, mass: f64, gravity: DVec3) -> DVec3 {
        gravity * self.gravity_scale + self.force / mass
    }

    /// The drag is linearised at `velocity`, with its slope along the airflow, ρ·area·|u|. A feather is then as stable as
    /// a stone, and a body at rest feels the exact force. For a body that turns at `spin`, the slope falls toward half of
    /// that, which is the slope across the airflow.
    pub(in crate::physics) fn acceleration(
        &self,
        mass: f64,
        velocity: DVec3,
        spin: DVec3,
        settings: &Settings,
    ) -> LinearLaw {
        let secant = settings.air_density * self.drag_area * settings.wind.distance(velocity) / (2.0 * mass);
        let straightness = (1.0 + spin.length_squared() / DRAG_TURNING_SPEED.powi(2)).recip();
        let extra = secant * straightness.max((secant * DRAG_STIFF_TIME).powi(2)).min(1.0);
        LinearLaw {
            constant: self.steady_acceleration(mass, settings.gravity) + settings.wind * secant + velocity * extra,
            rate: secant + extra,
        }
    }
}

/// The equation v̇ = constant − rate·v, in m/s² and 1/s.
#[derive(Clone, Copy)]
pub struct LinearLaw {
    pub constant: DVec3,
    pub rate: f64,
}
