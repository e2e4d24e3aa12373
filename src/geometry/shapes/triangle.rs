//! One triangle of a mesh, as a convex shape with no thickness.

use glam::{DMat3, DQuat, DVec3};

use super::convex::{Convex, Feature};
use super::mass::MassProperties;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval};

/// It lies in the XZ plane about its centroid, anticlockwise seen from above, with its first edge along X. Three numbers
/// then describe it, which keeps a shape small.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Triangle {
    base: f64,
    /// The X and Z of the third corner, from the first.
    apex: [f64; 2],
}

impl Triangle {
    /// The triangle with these corners, and its pose in their frame.
    pub fn through([a, b, c]: [DVec3; 3]) -> (Self, Pose) {
        let x = (b - a).normalize_or(DVec3::X);
        let z = (a - c).reject_from_normalized(x).try_normalize().unwrap_or_else(|| x.any_orthonormal_vector());
        let rotation = DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize();
        (Self { base: (b - a).dot(x), apex: [(c - a).dot(x), (c - a).dot(z)] }, Pose::new((a + b + c) / 3.0, rotation))
    }

    #[inline]
    pub fn corners(&self) -> [DVec3; 3] {
        let (b, c) = (DVec3::X * self.base, DVec3::new(self.apex[0], 0.0, self.apex[1]));
        let a = (b + c) * (-1.0 / 3.0);
        [a, a + b, a + c]
    }
}

/// The point of a triangle that is nearest to `point`.
#[inline]
pub fn nearest_on_triangle([a, b, c]: [DVec3; 3], point: DVec3) -> DVec3 {
    let (normal, mut nearest) = ((b - a).cross(c - a), None::<DVec3>);
    for (from, to) in [(a, b), (b, c), (c, a)] {
        if (to - from).cross(normal).dot(point - from) >= 0.0 {
            let along = (point - from).dot(to - from) / from.distance_squared(to).max(f64::MIN_POSITIVE);
            let on_edge = from.lerp(to, along.clamp(0.0, 1.0));
            nearest =
                nearest.filter(|old| old.distance_squared(point) < on_edge.distance_squared(point)).or(Some(on_edge));
        }
    }
    nearest.unwrap_or_else(|| point - (point - a).project_onto(normal))
}

impl Convex for Triangle {
    fn bounding_radius(&self) -> f64 {
        self.corners().into_iter().map(DVec3::length_squared).fold(0.0, f64::max).sqrt()
    }

    fn thickness(&self) -> f64 {
        0.0
    }

    fn bounds(&self, pose: &Pose) -> Aabb {
        Aabb::of_points(self.corners().map(|corner| pose.point(corner)))
    }

    #[inline]
    fn support(&self, direction: DVec3) -> DVec3 {
        let [a, b, c] = self.corners();
        let better = if a.dot(direction) > b.dot(direction) { a } else { b };
        if better.dot(direction) > c.dot(direction) { better } else { c }
    }

    /// It has no inside, so this is never negative.
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        let away = point - nearest_on_triangle(self.corners(), point);
        (away.length(), away.normalize_or(DVec3::Y))
    }

    fn mass_properties(&self) -> MassProperties {
        MassProperties::NONE
    }

    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval> {
        let [a, b, c] = self.corners();
        let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| {
            let outward = (to - from).cross(DVec3::Y).normalize_or_zero();
            (outward, outward.dot(from))
        });
        ray.clip_to_half_spaces([(DVec3::Y, 0.0), (DVec3::NEG_Y, 0.0)].into_iter().chain(sides))
    }

    fn closest_core_point(&self, point: DVec3) -> Option<DVec3> {
        Some(nearest_on_triangle(self.corners(), point))
    }

    fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        Some(DVec3::Y * direction.y.signum())
    }

    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3 {
        let ([a, b, c], side) = (self.corners(), direction.y.signum());
        feature.extend(if side > 0.0 { [a, b, c] } else { [a, c, b] });
        DVec3::Y * side
    }

    fn has_small_features(&self) -> bool {
        true
    }
}
