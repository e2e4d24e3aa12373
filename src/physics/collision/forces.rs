//! The forces that the first body of a contact puts on the second, with which the solvers are warm started.

use glam::{DVec3, Vec3};

use crate::geometry::MAX_MANIFOLD_POINTS;

#[derive(Clone, Copy, Default)]
pub struct ContactForces {
    /// N, at each point.
    pub normal: [f64; MAX_MANIFOLD_POINTS],
    /// N, in world axes.
    pub friction: DVec3,
    /// N·m, in world axes: against twisting about the normal, and against rolling across it.
    pub torque: DVec3,
}

/// A contact's forces as they are kept between steps, in `f32` to save memory.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
pub struct CachedForces {
    pub normal: [f32; MAX_MANIFOLD_POINTS],
    pub friction: Vec3,
    pub torque: Vec3,
}

impl ContactForces {
    /// N: their sum, for the contact's `normal` in world axes.
    pub fn total(&self, normal: DVec3) -> DVec3 {
        normal * self.normal.iter().sum::<f64>() + self.friction
    }

    pub fn scaled(self, factor: f64) -> Self {
        Self {
            normal: self.normal.map(|force| force * factor),
            friction: self.friction * factor,
            torque: self.torque * factor,
        }
    }
}

impl From<CachedForces> for ContactForces {
    fn from(CachedForces { normal, friction, torque }: CachedForces) -> Self {
        Self { normal: normal.map(f64::from), friction: friction.as_dvec3(), torque: torque.as_dvec3() }
    }
}

impl From<ContactForces> for CachedForces {
    fn from(ContactForces { normal, friction, torque }: ContactForces) -> Self {
        Self { normal: normal.map(|force| force as f32), friction: friction.as_vec3(), torque: torque.as_vec3() }
    }
}

impl CachedForces {
    pub fn toward(self, other: Self, fraction: f32) -> Self {
        let [from, to]: [[f32; 10]; 2] = bytemuck::cast([self, other]);
        bytemuck::cast::<[f32; 10], _>(std::array::from_fn(|part| from[part] * (1.0 - fraction) + to[part] * fraction))
    }
}
