//! A joint's six coordinates, and how fast each changes as its bodies move.

use std::f64::consts::TAU;

use glam::{DQuat, DVec3};

use crate::geometry::Pose;
use crate::physics::tuning::WIDEST_SWING;

/// Where a joint sits on its two bodies, in the frames of their centres of mass.
#[derive(Clone, Copy, Default)]
pub struct JointMounting {
    pub arms: [DVec3; 2],
    pub bases: [DQuat; 2],
    /// The axis of the twist, which is the angle that can count whole turns.
    pub twist_axis: usize,
}

#[derive(Clone, Copy, Default)]
pub struct JointFrame {
    /// The joint's axes in the world.
    pub basis: DQuat,
    /// From each centre of mass to B's anchor, in world axes.
    pub arms: [DVec3; 2],
    /// B's turn since the joint was made, in the joint's axes.
    pub rotation: DQuat,
    /// The offset along X, Y and Z (m), then the angles about them (rad).
    pub coordinates: [f64; 6],
    /// The swing's rotation vector, in the joint's axes.
    swing: DVec3,
    twist_axis: usize,
}

impl JointMounting {
    /// Splits the rotation into swing · twist, with the twist taken within half a turn of `near_twist`.
    pub fn measure(&self, [a, b]: [&Pose; 2], near_twist: f64) -> JointFrame {
        let basis = a.rotation * self.bases[0];
        let arm_b = b.rotation * self.arms[1];
        let arm_a = b.position - a.position + arm_b;
        let offset = basis.conjugate() * (arm_a - a.rotation * self.arms[0]);
        let rotation = basis.conjugate() * b.rotation * self.bases[1];

        let axis = DVec3::AXES[self.twist_axis];
        let (along, real) = (rotation.xyz().dot(axis), rotation.w);
        let twist = 2.0 * angle_of(along, real);
        let across = rotation.xyz() - axis * along;
        let (sine, cosine) = (across.length(), (along * along + real * real).sqrt());
        let direction = (across * real + axis.cross(across) * along).try_normalize().unwrap_or(across);
        let swing = direction * 2.0 * angle_of(sine, cosine);
        let angles = swing
            + axis
                * if (near_twist - twist).abs() < 3.0 {
                    twist
                } else {
                    twist + TAU * ((near_twist - twist) / TAU).round()
                };
        let coordinates = [offset.x, offset.y, offset.z, angles.x, angles.y, angles.z];
        JointFrame { basis, arms: [arm_a, arm_b], rotation, coordinates, swing, twist_axis: self.twist_axis }
    }
}

/// The same as `atan2`. Most of a machine's axes are locked near zero, where a short series is as exact and quicker.
fn angle_of(sine: f64, cosine: f64) -> f64 {
    let tangent = sine / cosine;
    if cosine > 0.0 && tangent.abs() < 1e-4 { tangent - tangent.powi(3) / 3.0 } else { sine.atan2(cosine) }
}

/// The rotation that reads as `angles`: a twist about one axis, and then a swing.
pub fn rotation_at(angles: DVec3, twist_axis: usize) -> DQuat {
    let twist = DVec3::AXES[twist_axis] * angles;
    DQuat::from_scaled_axis(angles - twist) * DQuat::from_scaled_axis(twist)
}

impl JointFrame {
    pub fn offset(&self) -> DVec3 {
        DVec3::from_slice(&self.coordinates[..3])
    }

    pub fn angles(&self) -> DVec3 {
        DVec3::from_slice(&self.coordinates[3..])
    }

    /// How far a coordinate is past `target`. A twist that counts no turns goes the short way round.
    pub fn past(&self, target: f64, axis: usize, counts_turns: bool) -> f64 {
        let offset = self.coordinates[axis] - target;
        if axis == 3 && !counts_turns { offset - TAU * (offset / TAU).round() } else { offset }
    }

    pub fn twist(&self) -> f64 {
        self.coordinates[3 + self.twist_axis]
    }

    /// About what the twist will be once B has turned by the rotation vector `turn` against A. A wheel may make more than half
    /// a turn in a substep, and its turns are counted from this.
    pub fn twist_after(&self, turn: DVec3) -> f64 {
        self.twist() + (self.basis * DVec3::AXES[self.twist_axis]).dot(turn)
    }

    /// One of [`Self::gradients`]. Most need little of the work.
    #[inline]
    pub fn gradient(&self, axis: usize) -> DVec3 {
        if axis < 3 || self.swing.length_squared() < 1e-20 {
            self.basis * DVec3::AXES[axis % 3]
        } else if axis == 3 + self.twist_axis && self.swing.length_squared() < 1e-10 {
            let x = DVec3::AXES[self.twist_axis];
            self.basis * (x - x.cross(self.swing) / 2.0)
        } else {
            self.gradients()[axis]
        }
    }

    /// The world vectors gᵢ such that coordinate i changes at gᵢ · (B's velocity or angular velocity, relative to A's).
    ///
    /// With the twist axis x, a swing of θ about u, and p = x × u:
    ///
    /// ```text
    /// twist rate = ω · (x − p·tan(θ/2))
    /// swing rate = u·(u·ω) + p·(θ/sin θ)·(p·cos θ + x·sin θ)·ω
    /// ```
    pub fn gradients(&self) -> [DVec3; 6] {
        let x = DVec3::AXES[self.twist_axis];
        let angle = self.swing.length().min(WIDEST_SWING);
        let u = self.swing.normalize_or(DVec3::AXES[(self.twist_axis + 1) % 3]);
        let p = x.cross(u);
        let (half_tangent, sideways) = if angle < 1e-6 {
            (angle / 2.0, p + x * angle)
        } else {
            let (sine, cosine) = angle.sin_cos();
            (sine / (1.0 + cosine), p * (angle * cosine / sine) + x * angle)
        };
        let angular =
            |axis: usize| if axis == self.twist_axis { x - p * half_tangent } else { u * u[axis] + sideways * p[axis] };
        [DVec3::X, DVec3::Y, DVec3::Z, angular(0), angular(1), angular(2)].map(|local| self.basis * local)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn gradients_match_finite_differences() {
        let mut random = Random::new(1);
        for case in 0..300 {
            let mounting =
                JointMounting { arms: [DVec3::ZERO; 2], bases: [random.rotation(); 2], twist_axis: case % 3 };
            let b = Pose::new(DVec3::ZERO, DQuat::from_scaled_axis(random.vector(1.5)));
            let angular_velocity = random.vector(1.0);
            let turned = Pose::new(DVec3::ZERO, DQuat::from_scaled_axis(angular_velocity * 1e-7) * b.rotation);
            let before = mounting.measure([&Pose::IDENTITY, &b], 0.0);
            let after = mounting.measure([&Pose::IDENTITY, &turned], before.twist());
            for axis in 3..6 {
                let rate = (after.coordinates[axis] - before.coordinates[axis]) / 1e-7;
                assert!(
                    (rate - before.gradients()[axis].dot(angular_velocity)).abs() < 1e-4,
                    "case {case}, axis {axis}"
                );
            }
        }
    }

    #[test]
    fn a_rotation_is_its_twist_followed_by_its_swing() {
        let mut random = Random::new(2);
        for _ in 0..100 {
            let b = Pose::new(DVec3::ZERO, random.rotation());
            let angles = JointMounting::default().measure([&Pose::IDENTITY, &b], 0.0).angles();
            let rebuilt = DQuat::from_scaled_axis(angles.with_x(0.0)) * DQuat::from_rotation_x(angles.x);
            assert!(rebuilt.dot(b.rotation).abs() > 1.0 - 1e-12);
        }
    }
}
