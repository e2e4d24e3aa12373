//! Virtual inertia keeps light parts under heavy tension stable sideways (after Andrews, Teichmann and Kry 2017).
//!
//! A force F on an arm r swings its body back with the geometric stiffness k = F·r. With the substep h, that is stable
//! only while h²·k < 4·I. Where the true inertia I falls short, virtual inertia makes up the difference. It adds no
//! weight, and is zero in all motion that the substep resolves.

use glam::DVec3;

use crate::physics::tuning::{
    VIRTUAL_INERTIA_DECAY, VIRTUAL_INERTIA_LAG, VIRTUAL_INERTIA_PROVIDED, VIRTUAL_INERTIA_REQUIRED,
};

/// The geometric stiffness along one axis for which virtual inertia is provided. For a taut line it holds the tension,
/// which is that stiffness times the line's length.
#[derive(Clone, Copy, Debug, Default)]
pub struct GeometricStiffness {
    /// The stiffness in the present substep.
    present: f64,
    /// The stiffness that is kept from the last substep, times the substep h squared. Only this inertia carries momentum,
    /// so a change of virtual inertia never adds energy.
    carried: f64,
}

impl GeometricStiffness {
    /// The virtual inertia that a substep of `position_dt` needs beyond the true `inertia`, and the part of it that
    /// carries momentum. The stiffness is `scale` times the value that is kept here.
    pub fn extra(&self, position_dt: f64, scale: f64, inertia: f64) -> (f64, f64) {
        let present = position_dt * position_dt * self.present;
        [present, self.carried.min(present)]
            .map(|value| (VIRTUAL_INERTIA_PROVIDED * scale * value - inertia).max(0.0))
            .into()
    }

    /// Rises to `needed` if the inertia that was provided is too little to be stable, and returns whether it did.
    pub fn raise(&mut self, needed: f64, position_dt: f64, scale: f64, inertia: f64) -> bool {
        let short = VIRTUAL_INERTIA_REQUIRED * position_dt * position_dt * scale * needed
            > inertia + self.extra(position_dt, scale, inertia).0;
        if short {
            self.present = needed;
        }
        short
    }

    pub fn advance(&mut self, needed: f64, position_dt: f64) {
        let next = needed.max(VIRTUAL_INERTIA_DECAY * self.present);
        *self = Self {
            present: if next < 1e-9 { 0.0 } else { next },
            carried: position_dt * position_dt * next.min(self.present),
        };
    }
}

/// A body's virtual inertia. It follows the body's angular velocity a little late, as if through a damper, which calms
/// the shaking that the substep cannot resolve. The loss falls with the fourth power of the frequency, so a swing does
/// not feel it.
#[derive(Clone, Copy, Debug, Default)]
pub struct VirtualInertia {
    /// About each principal axis.
    pub axes: [GeometricStiffness; 3],
    /// Its own angular velocity (rad/s), in world axes.
    pub angular_velocity: DVec3,
}

impl VirtualInertia {
    /// The state for a body that is under this geometric stiffness, but has been given no virtual inertia.
    pub fn idle(stiffness: DVec3, angular_velocity: DVec3) -> Self {
        Self {
            axes: stiffness.to_array().map(|present| GeometricStiffness { present, carried: 0.0 }),
            angular_velocity,
        }
    }

    /// The square of the longest substep (s²) for which a body with these moments needs no virtual inertia.
    pub fn longest_squared_substep(&self, moments: DVec3) -> f64 {
        1.0 / (VIRTUAL_INERTIA_PROVIDED * (DVec3::from(self.axes.map(|axis| axis.present)) / moments).max_element())
    }

    pub fn is_stable_alone(stiffness: DVec3, position_dt: f64, moments: DVec3) -> bool {
        (VIRTUAL_INERTIA_REQUIRED * position_dt * position_dt * stiffness).cmple(moments).all()
    }

    pub fn advance(&mut self, stiffness: DVec3, angular_velocity: DVec3, position_dt: f64, moments: DVec3) {
        let mut lag = VIRTUAL_INERTIA_LAG;
        for (axis, virtual_inertia) in self.axes.iter_mut().enumerate() {
            let before = virtual_inertia.extra(position_dt, 1.0, moments[axis]).1;
            virtual_inertia.advance(stiffness[axis], position_dt);
            // Inertia that has only just been added has the body's own angular velocity.
            lag = lag.min(VIRTUAL_INERTIA_LAG * before / virtual_inertia.extra(position_dt, 1.0, moments[axis]).1);
        }
        self.angular_velocity = angular_velocity.lerp(self.angular_velocity, lag);
    }
}

/// The geometric stiffness (N·m/rad) about each axis of a force on an arm and of a torque, all given in those axes.
#[inline]
pub fn geometric_stiffness(force: DVec3, arm: DVec3, torque: DVec3) -> DVec3 {
    DVec3::splat((force.length_squared() * arm.length_squared()).sqrt() + torque.length()) - (force * arm).abs()
}
