//! The box.

use glam::{DMat3, DVec3};

use super::convex::{Convex, Feature, distance_to_slabs};
use super::mass::MassProperties;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval};

pub struct Cuboid {
    pub half_size: DVec3,
}

impl Convex for Cuboid {
    #[inline]
    fn bounding_radius(&self) -> f64 {
        self.half_size.length()
    }

    fn thickness(&self) -> f64 {
        2.0 * self.half_size.min_element()
    }

    #[inline]
    fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::around(pose.position, DMat3::from_quat(pose.rotation).abs() * self.half_size)
    }

    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        self.half_size.copysign(direction)
    }

    #[inline]
    fn support_corner(&self, direction: DVec3) -> (DVec3, u8) {
        (self.support(direction), direction.is_negative_bitmask() as u8)
    }

    #[inline]
    fn corner(&self, number: u8) -> Option<DVec3> {
        (number < 8)
            .then(|| self.half_size * DVec3::from([0, 1, 2].map(|axis| 1.0 - 2.0 * f64::from(number >> axis & 1))))
    }

    #[inline]
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        distance_to_slabs(point.abs() - self.half_size, DMat3::from_diagonal(point.signum()))
    }

    fn mass_properties(&self) -> MassProperties {
        let mass = 8.0 * self.half_size.element_product();
        let squares = self.half_size * self.half_size;
        let sums = DVec3::new(squares.y + squares.z, squares.z + squares.x, squares.x + squares.y);
        MassProperties::centered(mass, mass / 3.0 * sums)
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        ray.clip_to_aabb(&Aabb::around(DVec3::ZERO, self.half_size))
    }

    #[inline]
    fn closest_core_point(&self, point: DVec3) -> Option<DVec3> {
        Some(point.clamp(-self.half_size, self.half_size))
    }

    #[inline]
    fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        Some(nearest_face(direction).1)
    }

    #[inline]
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        let ((axis, normal), half_size) = (nearest_face(direction), self.half_size);
        let first = DVec3::AXES[(axis + 1) % 3];
        let (center, u, v) = (normal * half_size, first * half_size, normal.cross(first) * half_size);
        feature.extend([center + u + v, center - u + v, center - u - v, center + u - v]);
        normal
    }

    #[inline]
    fn has_small_features(&self) -> bool {
        true
    }

    #[inline]
    fn face_plane(&self, index: usize) -> Option<(DVec3, f64)> {
        DVec3::AXES.get(index / 2).map(|&axis| ([axis, -axis][index % 2], self.half_size[index / 2]))
    }
}

/// The axis and the outward normal of the face that faces most nearly along `direction`.
#[inline]
fn nearest_face(direction: DVec3) -> (usize, DVec3) {
    let axis = direction.abs().max_position();
    (axis, DVec3::AXES[axis] * direction[axis].signum())
}
