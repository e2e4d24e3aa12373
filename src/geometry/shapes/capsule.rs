//! The capsule, whose core is a segment along Y.

use glam::DVec3;

use super::convex::{Convex, Feature};
use super::cylinder::Cylinder;
use super::mass::MassProperties;
use super::sphere::Sphere;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::matrix::diagonal_of;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval, clip_to_ball};

pub struct Capsule {
    pub radius: f64,
    /// Half the length of the core, which leaves out the round ends.
    pub half_length: f64,
}

impl Convex for Capsule {
    #[inline]
    fn convex_radius(&self) -> f64 {
        self.radius
    }

    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.radius + self.half_length
    }

    fn thickness(&self) -> f64 {
        2.0 * self.radius
    }

    #[inline]
    fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::around(pose.position, (pose.rotation * DVec3::Y).abs() * self.half_length + self.radius)
    }

    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        DVec3::Y * self.half_length.copysign(direction.y)
    }

    #[inline]
    fn support_corner(&self, direction: DVec3) -> (DVec3, u8) {
        (self.support(direction), direction.y.is_sign_negative().into())
    }

    #[inline]
    fn corner(&self, number: u8) -> Option<DVec3> {
        (number < 2).then(|| DVec3::Y * self.half_length * (1.0 - 2.0 * f64::from(number)))
    }

    #[inline]
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let from_core = point.with_y(point.y - point.y.clamp(-self.half_length, self.half_length));
        Sphere { radius: self.radius }.signed_distance(from_core)
    }

    fn mass_properties(&self) -> MassProperties {
        let Self { radius, half_length } = *self;
        let (ends, tube) = (Sphere { radius }.mass_properties(), Cylinder { radius, half_length }.mass_properties());
        // The parallel axis theorem, for hemispheres whose centres of mass lie 3r/8 beyond the ends of the tube.
        let shift = ends.mass * half_length * (half_length + 0.75 * radius);
        let moments = diagonal_of(&ends.inertia) + diagonal_of(&tube.inertia) + DVec3::new(shift, 0.0, shift);
        MassProperties::centered(ends.mass + tube.mass, moments)
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        let Self { radius, half_length } = *self;
        let end = |y: f64| clip_to_ball(ray.origin - DVec3::Y * y, ray.direction, radius);
        let parts = [end(half_length), end(-half_length), Cylinder { radius, half_length }.clip_ray(ray)];
        parts.into_iter().flatten().min_by(|a, b| a.entry.distance.total_cmp(&b.entry.distance))
    }

    #[inline]
    fn closest_core_point(&self, point: DVec3) -> Option<DVec3> {
        Some(DVec3::Y * point.y.clamp(-self.half_length, self.half_length))
    }

    #[inline]
    fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        direction.with_y(0.0).try_normalize()
    }

    #[inline]
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        let (middle, half) = (self.radius * direction, DVec3::Y * self.half_length);
        feature.extend([middle - half, middle + half]);
        direction.with_y(0.0).normalize_or(DVec3::X)
    }

    #[inline]
    fn has_small_features(&self) -> bool {
        true
    }
}
