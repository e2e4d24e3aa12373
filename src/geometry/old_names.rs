//! Bridges for callers that still use this layer's earlier names.

#![allow(dead_code, unused_imports)]

use glam::{DMat3, DVec3};

use super::{Aabb, Bvh, HexMesh, Pose, Ray, Shape, SlidingPair, Svd};
pub use super::{
    Bvh as Tree, HexMesh as Grid, distance_lower_bound as clearance, double_dot as contract, max_by_score as best_by,
    sweep_touches as touches_on_the_way, symmetric_eigen as eigen,
};

impl Shape {
    #[inline]
    pub fn reach(&self) -> f64 {
        self.bounding_radius()
    }

    #[inline]
    pub fn rounding(&self) -> f64 {
        self.convex_radius()
    }

    #[inline]
    pub fn distance_to(&self, point: DVec3) -> (f64, DVec3) {
        self.signed_distance(point)
    }
}

impl Ray {
    #[inline]
    pub fn meets(&self, bounds: &Aabb, length: f64) -> bool {
        self.intersects_aabb(bounds, length)
    }
}

impl<T: Copy> Bvh<T> {
    #[inline]
    pub fn search(&self, accepts: &impl Fn(&Aabb) -> bool, visit: &mut impl FnMut(T)) {
        self.query(accepts, visit)
    }
}

impl HexMesh {
    #[inline]
    pub fn samples() -> [DVec3; 8] {
        Self::gauss_points()
    }

    #[inline]
    pub fn gradients(at: DVec3) -> [DVec3; 8] {
        Self::shape_gradients(at)
    }
}

pub struct Glide<'a> {
    pub shapes: [&'a Shape; 2],
    pub b_in_a: &'a Pose,
    pub travel: DVec3,
    pub step: f64,
}

impl Glide<'_> {
    #[inline]
    pub fn face(&self, fraction: f64, accepts: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        SlidingPair { shapes: self.shapes, b_in_a: self.b_in_a, travel: self.travel, step_height: self.step }
            .separating_face(fraction, accepts)
    }
}

#[derive(Clone, Copy)]
pub struct Stretch {
    pub before: DMat3,
    pub stretches: DVec3,
    pub after: DMat3,
}

impl Stretch {
    #[inline]
    pub fn of(deformation: &DMat3) -> Self {
        let Svd { u, singular_values, v } = Svd::of(deformation);
        Self { before: v, stretches: singular_values, after: u }
    }

    #[inline]
    pub fn rotation(&self) -> DMat3 {
        Svd { u: self.after, singular_values: self.stretches, v: self.before }.rotation()
    }

    #[inline]
    pub fn symmetric(&self) -> DMat3 {
        Svd { u: self.after, singular_values: self.stretches, v: self.before }.symmetric()
    }
}
