//! What the first body of a contact puts on the second: the solvers' warm start.

use glam::{DVec3, Vec3};

use crate::geometry::MAX_MANIFOLD_POINTS;

#[derive(Clone, Copy, Default)]
pub struct ContactForces {
    /// N, at each point.
    pub normal: [f64; MAX_MANIFOLD_POINTS],
    /// N, in world axes.
    pub friction: DVec3,
    /// N·m, about the normal.
    pub twist: f64,
}

/// The same, as it is kept between steps.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct KeptForces {
    pub normal: [f32; MAX_MANIFOLD_POINTS],
    pub friction: Vec3,
    pub twist: f32,
}

impl From<KeptForces> for ContactForces {
    fn from(KeptForces { normal, friction, twist }: KeptForces) -> Self {
        Self { normal: normal.map(f64::from), friction: friction.as_dvec3(), twist: twist.into() }
    }
}

impl From<ContactForces> for KeptForces {
    fn from(ContactForces { normal, friction, twist }: ContactForces) -> Self {
        Self { normal: normal.map(|force| force as f32), friction: friction.as_vec3(), twist: twist as f32 }
    }
}

impl KeptForces {
    pub fn toward(self, other: Self, share: f32) -> Self {
        let [from, to]: [[f32; 8]; 2] = bytemuck::cast([self, other]);
        bytemuck::cast::<[f32; 8], _>(std::array::from_fn(|part| from[part] * (1.0 - share) + to[part] * share))
    }
}
