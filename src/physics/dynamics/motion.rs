//! How a rigid body moves and turns when left alone.

use glam::{DMat3, DQuat, DVec3, DVec4};

use super::body_def::{BodyDef, BodyKind, Collider, MassDef};
use crate::geometry::{MassProperties, Pose};
use crate::physics::tuning::{
    GYROSCOPIC_ITERATIONS, GYROSCOPIC_SQUARED_ERROR, ISOTROPY_TOLERANCE, LEAST_GYRATION_RADIUS, MAX_SQUARED_SPEED,
    POINT_MASS_RADIUS,
};

/// Where a body is and how it moves, in world axes.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Motion {
    /// The centre of mass, with the body's own axes.
    pub frame: Pose,
    /// m/s, of the centre of mass.
    pub velocity: DVec3,
    /// rad/s
    pub angular_velocity: DVec3,
}

impl Motion {
    /// Moves by `shift`, and turns by the rotation vector `turn`.
    #[inline(always)]
    pub fn displace(&mut self, shift: DVec3, turn: DVec3) {
        self.frame.position += shift;
        if turn != DVec3::ZERO {
            self.frame.rotation = (rotation_by(turn) * self.frame.rotation).normalize();
        }
    }

    pub fn integrate_position(&mut self, duration: f64) {
        self.displace(self.velocity * duration, self.angular_velocity * duration);
    }

    /// The velocity of the point at `arm` from the centre of mass, both in world axes.
    pub fn velocity_at(&self, arm: DVec3) -> DVec3 {
        self.velocity + self.angular_velocity.cross(arm)
    }

    /// Whether all its numbers are finite. A speed that would soon overflow counts as not finite.
    #[inline]
    pub fn is_finite(&self) -> bool {
        let sum = self.frame.position.element_sum() + DVec4::from(self.frame.rotation).element_sum();
        self.velocity.length_squared() + self.angular_velocity.length_squared() < MAX_SQUARED_SPEED && sum.is_finite()
    }
}

/// The rotation by a rotation vector. For a small one, a series is as exact as a sine and much quicker.
#[inline(always)]
fn rotation_by(turn: DVec3) -> DQuat {
    let x = turn.length_squared() / 4.0;
    if x > 0.01 {
        return DQuat::from_scaled_axis(turn);
    }
    let sine = 1.0 + x * (-1.0 / 6.0 + x * (1.0 / 120.0 + x * (-1.0 / 5040.0 + x * (1.0 / 362_880.0))));
    let cosine = 1.0 + x * (-0.5 + x * (1.0 / 24.0 + x * (-1.0 / 720.0 + x * (1.0 / 40_320.0))));
    DQuat::from_vec4((turn * (sine / 2.0)).extend(cosine))
}

/// A body's mass properties, which are all zero unless it is dynamic.
#[derive(Clone, Copy, Debug, Default)]
pub struct Inertia {
    /// kg
    pub mass: f64,
    /// The centre of mass, in the body's frame.
    pub center: DVec3,
    /// kg·m², about the principal axes.
    pub moments: DVec3,
    /// Takes X, Y and Z to the principal axes, in the body's frame.
    pub axes: DQuat,
}

impl Inertia {
    pub(in crate::physics) fn of(def: &BodyDef) -> Self {
        if def.kind != BodyKind::Dynamic {
            return Self::default();
        }
        let MassDef { density, total, center, principal } = def.mass;
        let ratio = |collider: &Collider| {
            collider.material.as_ref().and_then(|own| own.density).map_or(1.0, |own| own / density)
        };
        let solid = MassProperties::combined(def.colliders.iter().map(|own| match &own.solid {
            Some(solid) => solid.scaled(ratio(own)),
            None => own.shape.mass_properties().scaled(ratio(own)).transformed(&own.pose),
        }));
        let (mass, density) = total.map_or((density * solid.mass, density), |mass| (mass, mass / solid.mass));
        let (moments, axes) = match principal {
            Some((moments, axes)) => {
                let radius = LEAST_GYRATION_RADIUS.max(POINT_MASS_RADIUS * center.unwrap_or(solid.center).length());
                let is_nothing = |moment: f64| moment < mass * LEAST_GYRATION_RADIUS.powi(2);
                (moments.map(|moment| if is_nothing(moment) { mass * radius * radius } else { moment }), axes)
            }
            None => solid.scaled(density).principal_axes(),
        };
        Self { mass, center: center.unwrap_or(solid.center), moments, axes }
    }

    /// m: the greatest radius of gyration. A solid reaches at least this far from its centre of mass.
    pub fn gyration_radius(&self) -> f64 {
        if self.mass > 0.0 { (self.moments.max_element() / self.mass).sqrt() } else { 0.0 }
    }

    /// The angular acceleration (rad/s²) that a `torque` gives a body that is turned by `rotation`, in world axes.
    pub fn turned_by(&self, torque: DVec3, rotation: DQuat) -> DVec3 {
        let principal = rotation * self.axes;
        principal * (principal.conjugate() * torque / self.moments)
    }

    /// Whether its three principal moments are equal, so that it feels no gyroscopic torque.
    pub fn is_isotropic(&self) -> bool {
        self.moments.max_element() <= self.moments.min_element() * (1.0 + ISOTROPY_TOLERANCE)
    }

    /// The tensor in world axes that has `values` on the principal axes, for a body turned by `rotation`.
    pub fn tensor(&self, rotation: DQuat, values: DVec3) -> DMat3 {
        let basis = DMat3::from_quat(rotation * self.axes);
        basis * DMat3::from_diagonal(values) * basis.transpose()
    }

    /// ω̇ by Euler's equations, in world axes, for a body turned by `rotation`.
    pub fn gyroscopic_acceleration(&self, rotation: DQuat, angular_velocity: DVec3) -> DVec3 {
        let principal = rotation * self.axes;
        let angular_velocity = principal.conjugate() * angular_velocity;
        principal * ((self.moments * angular_velocity).cross(angular_velocity) / self.moments)
    }

    /// The angular velocity after `duration` of Euler's equations, I·ω̇ = (I·ω) × ω.
    ///
    /// The implicit midpoint rule keeps both the energy and the size of the angular momentum.
    pub fn integrate_gyroscopic(&self, motion: &Motion, duration: f64) -> DVec3 {
        let moments = self.moments;
        if self.is_isotropic() || motion.angular_velocity == DVec3::ZERO {
            return motion.angular_velocity;
        }
        let principal = motion.frame.rotation * self.axes;
        let start = principal.conjugate() * motion.angular_velocity;
        let (mut middle, gains) = (start, duration / 2.0 / moments);
        for _ in 0..GYROSCOPIC_ITERATIONS {
            let next = start + (moments * middle).cross(middle) * gains;
            if next.distance_squared(middle) <= GYROSCOPIC_SQUARED_ERROR * start.length_squared() {
                return principal * (2.0 * next - start);
            }
            middle = next;
        }
        // The rotation is too fast to resolve in one step. Left unchanged, it at least gains no energy.
        motion.angular_velocity
    }
}

/// The factors (p, q) for which the solution of v̇ = a − rate·v after `duration` is p·v + q·a.
pub fn decay(rate: f64, duration: f64) -> (f64, f64) {
    if rate == 0.0 {
        return (1.0, duration);
    }
    let lost = -(-rate * duration).exp_m1();
    (1.0 - lost, lost / rate)
}
