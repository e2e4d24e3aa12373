//! What a kind of shape must provide, for every query to work on it.

use arrayvec::ArrayVec;
use glam::{DMat3, DVec3};

use super::mass::MassProperties;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::pose::Pose;
use crate::geometry::math::ray::{Ray, RayInterval};

/// The most corners of a [`Feature`]. A face with more is thinned out, and a round cap gets exactly this many.
pub const MAX_FEATURE_CORNERS: usize = 16;

/// Stands for a support point that has no number.
pub const NO_CORNER: u8 = u8::MAX;

/// A part of a shape's surface: a point, a segment, or a convex polygon that runs anticlockwise seen from outside.
pub type Feature<const CAPACITY: usize> = ArrayVec<DVec3, CAPACITY>;

/// A convex solid: a core, swept by a ball of the convex radius. Points and directions are in the shape's own frame.
pub trait Convex {
    /// The radius of the ball that sweeps the core. GJK and EPA work on cores, and add this afterward.
    fn convex_radius(&self) -> f64 {
        0.0
    }

    /// The distance from the origin to the farthest point of the solid.
    fn bounding_radius(&self) -> f64;

    /// The solid's width in its thinnest direction.
    fn thickness(&self) -> f64;

    /// The tight bounding box of the solid at `pose`, in the parent frame.
    fn bounds(&self, pose: &Pose) -> Aabb;

    /// The support function: the point of the core that lies farthest along `direction`.
    fn support(&self, direction: DVec3) -> DVec3;

    /// The support point and its number among the core's corners, which is [`NO_CORNER`] on a curve.
    #[inline]
    fn support_corner(&self, direction: DVec3) -> (DVec3, u8) {
        (self.support(direction), NO_CORNER)
    }

    /// The corner of the core that has this number.
    fn corner(&self, _number: u8) -> Option<DVec3> {
        None
    }

    /// The distance of `point` from the surface, negative inside, and the unit direction in which it grows.
    fn signed_distance(&self, point: DVec3) -> (f64, DVec3);

    /// The mass properties at a density of 1 kg/m³.
    fn mass_properties(&self) -> MassProperties;

    /// The part of the ray's line that is inside the solid. Only its entry has to be exact.
    fn clip_ray(&self, ray: &Ray) -> Option<RayInterval>;

    /// The point of the core nearest to `point`, if there is a closed form. Without one, spheres meet it through GJK.
    fn closest_core_point(&self, _point: DVec3) -> Option<DVec3> {
        None
    }

    /// The exact normal of the face or straight side that faces most nearly along `direction`, if there is any.
    fn feature_normal(&self, direction: DVec3) -> Option<DVec3>;

    /// Fills the empty `feature` with the face or straight side that faces most nearly along the unit vector `direction`, and returns its
    /// normal.
    fn support_feature<const CAPACITY: usize>(&self, direction: DVec3, feature: &mut Feature<CAPACITY>) -> DVec3;

    /// Whether no feature has over four corners, so that clipping can use small buffers.
    fn has_small_features(&self) -> bool {
        false
    }

    /// The outward normal of flat face number `index` and its distance from the origin, or `None` past the last one.
    fn face_plane(&self, _index: usize) -> Option<(DVec3, f64)> {
        None
    }

    /// Visits the outward normal of each flat face whose plane has `point` more than `height` (m) before it.
    #[inline]
    fn faces_toward(&self, point: DVec3, height: f64, visit: impl FnMut(DVec3)) {
        let planes = (0..).map_while(|index| self.face_plane(index));
        planes.filter(|(normal, offset)| normal.dot(point) - offset >= height).map(|plane| plane.0).for_each(visit);
    }
}

/// The signed distance, and its gradient, to the intersection of up to three perpendicular slabs.
/// `excess` is how far the point lies outside each slab, and the columns of `normals` point out of them.
#[inline]
pub fn distance_to_slabs(excess: DVec3, normals: DMat3) -> (f64, DVec3) {
    match excess.max(DVec3::ZERO).try_normalize() {
        Some(direction) => (excess.dot(direction), normals * direction),
        None => (excess.max_element(), normals.col(excess.max_position())),
    }
}
