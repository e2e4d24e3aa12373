//! The kinds of shape. A new kind is a file that implements [`Convex`], a variant of [`Shape`], and a line in `dispatch!`.

mod capsule;
pub mod convex;
mod cuboid;
pub mod cylinder;
pub mod hull;
pub mod mass;
pub mod polytope;
pub mod quickhull;
mod sphere;
pub mod triangle;

use std::sync::Arc;

use glam::DVec3;

use super::math::aabb::Aabb;
use super::math::pose::Pose;
use super::math::ray::{Ray, RayHit};
use super::mesh::scaled::ScaledMesh;
use super::tolerances::{
    FLAT_FACE_COSINE, LINE_CONTACT_COSINE, ROLLING_RIM_COSINE, ROLLING_RIM_TILT, STRAIGHT_SIDE_TILT,
};
use capsule::Capsule;
use convex::{Convex, Feature, MAX_FEATURE_CORNERS};
use cuboid::Cuboid;
use cylinder::Cylinder;
use hull::Hull;
use mass::MassProperties;
use sphere::Sphere;
use triangle::Triangle;

/// A shape in its own frame. All but a mesh are convex. Capsules and cylinders lie along Y.
///
/// Each is a *core* swept by a ball of [`Shape::convex_radius`]. A sphere's core is a point, a capsule's is a segment,
/// and every other shape is its own core.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Box {
        half_size: DVec3,
    },
    Sphere {
        radius: f64,
    },
    Capsule {
        radius: f64,
        half_length: f64,
    },
    Cylinder {
        radius: f64,
        half_length: f64,
    },
    Hull(Arc<Hull>),
    /// A part of a mesh.
    Triangle(Triangle),
    Mesh(Arc<ScaledMesh>),
}

/// The part of a shape that its surface keeps a fixed distance from, near one point. A cylinder's side has its axis.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CoreFeature {
    Point,
    /// With its unit direction.
    Line(DVec3),
    /// A cylinder's rim or cap, or a mesh.
    Other,
}

/// Calls a method of [`Convex`] on a shape's kind. Unlike a trait object, this lets the narrow phase inline the call.
macro_rules! dispatch {
    ($shape:ident.$($call:tt)+) => {
        match *$shape {
            Shape::Box { half_size } => Cuboid { half_size }.$($call)+,
            Shape::Sphere { radius } => Sphere { radius }.$($call)+,
            Shape::Capsule { radius, half_length } => Capsule { radius, half_length }.$($call)+,
            Shape::Cylinder { radius, half_length } => Cylinder { radius, half_length }.$($call)+,
            Shape::Hull(ref hull) => hull.$($call)+,
            Shape::Triangle(ref triangle) => triangle.$($call)+,
            Shape::Mesh(ref mesh) => mesh.$($call)+,
        }
    };
}

/// [`Convex`] describes the methods that only forward to it.
impl Shape {
    #[inline]
    pub fn convex_radius(&self) -> f64 {
        dispatch!(self.convex_radius())
    }

    #[inline]
    pub fn bounding_radius(&self) -> f64 {
        dispatch!(self.bounding_radius())
    }

    pub fn thickness(&self) -> f64 {
        dispatch!(self.thickness())
    }

    #[inline]
    pub fn as_mesh(&self) -> Option<&ScaledMesh> {
        if let Self::Mesh(mesh) = self { Some(mesh) } else { None }
    }

    /// A number below 5 that tells which code it takes. Triangles and meshes share the hulls'.
    pub fn kind(&self) -> u8 {
        match self {
            Self::Box { .. } => 0,
            Self::Sphere { .. } => 1,
            Self::Capsule { .. } => 2,
            Self::Cylinder { .. } => 3,
            Self::Hull(_) | Self::Triangle(_) | Self::Mesh(_) => 4,
        }
    }

    /// The radius (m) of its curved surface, or zero if it has none.
    pub fn roundness(&self) -> f64 {
        if let Self::Cylinder { radius, .. } = *self { radius } else { self.convex_radius() }
    }

    pub fn bounds(&self, pose: &Pose) -> Aabb {
        dispatch!(self.bounds(pose))
    }

    #[inline]
    pub fn support(&self, direction: DVec3) -> DVec3 {
        dispatch!(self.support(direction))
    }

    #[inline(always)]
    pub(super) fn support_corner(&self, direction: DVec3) -> (DVec3, u8) {
        dispatch!(self.support_corner(direction))
    }

    #[inline]
    pub(super) fn corner(&self, number: u8) -> Option<DVec3> {
        dispatch!(self.corner(number))
    }

    /// The support point of the core with the shape at `pose`. The direction and the point are in the parent frame.
    pub fn support_at(&self, pose: &Pose, direction: DVec3) -> DVec3 {
        pose.point(self.support(pose.local_vector(direction)))
    }

    pub fn signed_distance(&self, point: DVec3) -> (f64, DVec3) {
        dispatch!(self.signed_distance(point))
    }

    pub fn mass_properties(&self) -> MassProperties {
        dispatch!(self.mass_properties())
    }

    #[inline]
    pub(super) fn closest_core_point(&self, point: DVec3) -> Option<DVec3> {
        dispatch!(self.closest_core_point(point))
    }

    #[inline]
    pub(super) fn feature_normal(&self, direction: DVec3) -> Option<DVec3> {
        dispatch!(self.feature_normal(direction))
    }

    #[inline]
    pub(super) fn support_feature<const CAPACITY: usize>(
        &self,
        direction: DVec3,
        feature: &mut Feature<CAPACITY>,
    ) -> DVec3 {
        dispatch!(self.support_feature(direction, feature))
    }

    #[inline]
    pub(super) fn has_small_features(&self) -> bool {
        dispatch!(self.has_small_features())
    }

    /// The normal of its flat face that looks along the unit vector `direction`, if it has one.
    #[inline]
    pub fn face_toward(&self, direction: DVec3) -> Option<DVec3> {
        let normal = match self {
            Self::Sphere { .. } | Self::Capsule { .. } => None,
            Self::Cylinder { .. } => Some(DVec3::Y * direction.y.signum()),
            _ => self.feature_normal(direction),
        };
        normal.filter(|normal| normal.dot(direction) > FLAT_FACE_COSINE)
    }

    /// Whether two shapes can touch at only one point, as a ball does with anything and as capsules do that cross.
    #[inline]
    pub fn touch_at_one_point(shapes: [&Self; 2], b_in_a: &Pose) -> bool {
        match shapes {
            [Self::Sphere { .. }, _] | [_, Self::Sphere { .. }] => true,
            [Self::Capsule { .. }, Self::Capsule { .. }] => (b_in_a.rotation * DVec3::Y).y.abs() < LINE_CONTACT_COSINE,
            _ => false,
        }
    }

    /// Where a `point` of its round surface has rolled to, now that the surface is to look along the unit vector `direction` there.
    /// It has turned by at most `reach` (m). It is `None` if the point is on no such surface.
    #[inline]
    pub fn rolled(&self, point: DVec3, direction: DVec3, reach: f64) -> Option<DVec3> {
        match *self {
            Self::Sphere { radius } => Some(direction * radius),
            Self::Capsule { radius, half_length } => {
                let height = point.y - direction.y * radius;
                let height = if height.abs() + reach > half_length { half_length.copysign(height) } else { height };
                Some(direction * radius + DVec3::Y * height)
            }
            Self::Cylinder { radius, .. } => {
                let (outward, tilt) = direction.with_y(0.0).normalize_and_length();
                (tilt > ROLLING_RIM_TILT && outward.dot(point) > ROLLING_RIM_COSINE * radius)
                    .then(|| (outward * radius).with_y(point.y))
            }
            _ => None,
        }
    }

    /// What lies under its surface where that looks along the unit vector `direction`, if that is no flat face.
    pub fn core_toward(&self, direction: DVec3) -> CoreFeature {
        let is_square =
            |along: DVec3| along.dot(direction).powi(2) < STRAIGHT_SIDE_TILT.powi(2) * along.length_squared();
        match self {
            Self::Capsule { .. } | Self::Cylinder { .. } if is_square(DVec3::Y) => CoreFeature::Line(DVec3::Y),
            Self::Sphere { .. } | Self::Capsule { .. } => CoreFeature::Point,
            Self::Cylinder { .. } | Self::Mesh(_) => CoreFeature::Other,
            Self::Box { .. } | Self::Hull(_) | Self::Triangle(_) => {
                let (corner, mut face) = (self.support(direction), Feature::<MAX_FEATURE_CORNERS>::new());
                self.support_feature(direction, &mut face);
                let edge = face.iter().map(|&other| other - corner).find(|&edge| is_square(edge));
                edge.map_or(CoreFeature::Point, |edge| CoreFeature::Line(edge.normalize()))
            }
        }
    }

    /// Visits the outward normal of each flat face whose plane has `point` more than `height` (m) before it.
    #[inline]
    pub fn faces_toward(&self, point: DVec3, height: f64, visit: impl FnMut(DVec3)) {
        dispatch!(self.faces_toward(point, height, visit));
    }
}

impl Ray {
    /// Where the ray enters `shape` at `pose`. A ray that starts inside does not hit it.
    pub fn hit(&self, shape: &Shape, pose: &Pose) -> Option<RayHit> {
        let local = Self { origin: pose.local_point(self.origin), direction: pose.local_vector(self.direction) };
        let entry = dispatch!(shape.clip_ray(&local))?.entry;
        (entry.distance >= 0.0).then(|| RayHit { distance: entry.distance, normal: pose.rotation * entry.normal })
    }
}

impl MassProperties {
    /// The properties of several shapes together, at a density of 1 kg/m³, so that `mass` is their volume.
    /// Where they overlap, each counts in full.
    pub fn of_compound<'a>(parts: impl IntoIterator<Item = (&'a Shape, Pose), IntoIter: Clone>) -> Self {
        Self::of_solids(parts.into_iter().map(|(shape, pose)| (shape, pose, 1.0)))
    }

    /// As [`Self::of_compound`], with a density for each shape.
    pub fn of_solids<'a>(parts: impl Iterator<Item = (&'a Shape, Pose, f64)> + Clone) -> Self {
        Self::combined(parts.map(|(shape, pose, density)| shape.mass_properties().scaled(density).transformed(&pose)))
    }
}
