//! The sphere, whose core is its centre.

use std::f64::consts::PI;

use glam::DVec3;

use super::convex::{Convex, Feature};
use super::mass::MassProperties;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval, clip_to_ball};

pub struct Sphere {
    pub radius: f64,
}

impl Convex for Sphere {
    #[inline]
    fn convex_radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.radius
    }

    fn thickness(&self) -> f64 {
        2.0 * self.radius
    }

    #[inline]
    fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::around(pose.position, DVec3::splat(self.radius))
    }

    #[inline]
    fn support(&self, _direction: DVec3) -> DVec3 {
        DVec3::ZERO
    }

    #[inline]
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        (point.length() - self.radius, point.normalize_or(DVec3::Y))
    }

    fn mass_properties(&self) -> MassProperties {
        let mass = 4.0 / 3.0 * PI * self.radius.powi(3);
        MassProperties::centered(mass, DVec3::splat(0.4 * mass * self.radius * self.radius))
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        clip_to_ball(ray.origin, ray.direction, self.radius)
    }

    #[inline]
    fn closest_core_point(&self, _point: DVec3) -> Option<DVec3> {
        Some(DVec3::ZERO)
    }

    #[inline]
    fn feature_normal(&self, _direction: DVec3) -> Option<DVec3> {
        None
    }

    #[inline]
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        feature.extend([direction * self.radius]);
        direction
    }

    #[inline]
    fn has_small_features(&self) -> bool {
        true
    }
}
