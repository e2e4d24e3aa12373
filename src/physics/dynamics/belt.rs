//! Conveyor belts, which make the top of a static or kinematic body, their host, a surface that moves.

use glam::{DQuat, DVec3};

use crate::physics::tuning::BELT_TOP_COSINE;

/// A spring and damper with a bounded force, linear or angular, that steers the cargo on a belt.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Guide {
    pub stiffness: f64,
    /// `None` for critical damping of the body that it acts on.
    pub damping: Option<f64>,
    pub max_force: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Belt {
    /// m/s, relative to the host.
    pub speed: f64,
    /// In the host's frame, unless `in_world_axes`.
    pub direction: DVec3,
    pub in_world_axes: bool,
    /// The unit normal of the carrying surface, in the host's frame.
    pub up: DVec3,
    /// The bits of the channels that it carries.
    pub channels: u32,
    pub centering: Option<Guide>,
    /// The guide that turns the cargo, with the angle (rad) to whose multiples it does so.
    pub alignment: Option<(Guide, f64)>,
}

impl Belt {
    /// The velocity (m/s) of its surface in world axes, if it carries what is of the bit `channel` and lies where the host's
    /// own normal is `outward`. Over a slope or a roller the belt bends, and keeps its speed.
    pub(in crate::physics) fn velocity(&self, rotation: DQuat, outward: DVec3, channel: u32) -> Option<DVec3> {
        (self.up.dot(outward) >= BELT_TOP_COSINE && self.channels & channel != 0)
            .then(|| rotation * (DQuat::from_rotation_arc(self.up, outward) * self.heading(rotation)) * self.speed)
    }

    /// The unit direction of travel in the frame of a host turned by `rotation`; zero if it points along `up`.
    pub fn heading(&self, rotation: DQuat) -> DVec3 {
        let direction = if self.in_world_axes { rotation.conjugate() * self.direction } else { self.direction };
        let flat = direction.normalize_or_zero().reject_from_normalized(self.up);
        if flat.length_squared() > 1e-12 { flat.normalize() } else { DVec3::ZERO }
    }
}
