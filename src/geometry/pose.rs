use std::ops::Mul;

use glam::{DQuat, DVec3};

/// A rigid placement: rotate, then translate.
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

    /// A point of this frame, in the parent frame.
    #[inline]
    pub fn point(&self, local: DVec3) -> DVec3 {
        self.position + self.rotation * local
    }

    /// A point of the parent frame, in this frame.
    #[inline]
    pub fn local_point(&self, point: DVec3) -> DVec3 {
        self.local_vector(point - self.position)
    }

    #[inline]
    pub fn local_vector(&self, vector: DVec3) -> DVec3 {
        self.rotation.conjugate() * vector
    }

    /// `other` as seen from this frame.
    #[inline]
    pub fn local_pose(&self, other: &Self) -> Self {
        Self::new(self.local_point(other.position), self.rotation.conjugate() * other.rotation)
    }

    pub fn lerp(&self, other: &Self, share: f64) -> Self {
        Self::new(self.position.lerp(other.position, share), self.rotation.slerp(other.rotation, share))
    }
}

impl Mul for Pose {
    type Output = Self;

    #[inline]
    fn mul(self, child: Self) -> Self {
        Self::new(self.point(child.position), self.rotation * child.rotation)
    }
}
