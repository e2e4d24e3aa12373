//! Rigid transforms.

use std::ops::Mul;

use glam::{DQuat, DVec3};

/// A rigid transform from a local frame to its parent frame: a rotation, and then a translation.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Pose {
    pub position: DVec3,
    pub rotation: DQuat,
}

impl Pose {
    pub const IDENTITY: Self = Self::new(DVec3::ZERO, DQuat::IDENTITY);

    pub const fn new(position: DVec3, rotation: DQuat) -> Self {
        Self { position, rotation }
    }

    /// Transforms a point from the local frame to the parent frame.
    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// Transforms a point from the parent frame to the local frame.
    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.position)
    }

    /// Rotates a direction from the parent frame to the local frame.
    #[inline]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.rotation.conjugate() * vector
    }

    /// Expresses `other` in this pose's local frame: self⁻¹ · other.
    #[inline]
    pub fn local_pose(&self, other: &Self) -> Self {
        Self::new(self.local_point(other.position), self.rotation.conjugate() * other.rotation)
    }

    /// Interpolates the position linearly and the rotation spherically. `fraction` runs from 0 at `self` to 1 at
    /// `other`.
    pub fn lerp(&self, other: &Self, fraction: f64) -> Self {
        Self::new(self.position.lerp(other.position, fraction), self.rotation.slerp(other.rotation, fraction))
    }

    /// The shift that leads to the pose `to`, and the rotation vector, if the turn is small.
    #[inline]
    pub fn displacement_to(&self, to: &Self) -> [DVec3; 2] {
        let turn = to.rotation * self.rotation.conjugate();
        [to.position - self.position, turn.xyz() * 2.0_f64.copysign(turn.w)]
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.point(child.position), self.rotation * child.rotation)
    }
}
