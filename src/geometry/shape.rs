use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::{Aabb, Hull, Pose};

/// A convex solid in its own frame. Capsules and cylinders lie along Y.
///
/// Each is a *core* swept by a ball of radius [`Shape::rounding`]: a sphere's core is a point, a capsule's a segment.
#[derive(Clone, Debug, PartialEq)]
pub enum Shape {
    Box { half_size: DVec3 },
    Sphere { radius: f64 },
    Capsule { radius: f64, half_length: f64 },
    Cylinder { radius: f64, half_length: f64 },
    Hull(Arc<Hull>),
}

impl Shape {
    pub fn rounding(&self) -> f64 {
        match *self {
            Self::Sphere { radius } | Self::Capsule { radius, .. } => radius,
            _ => 0.0,
        }
    }

    /// The point of the core that lies farthest along `direction`.
    pub fn support(&self, direction: DVec3) -> DVec3 {
        match self {
            Self::Box { half_size } => half_size.copysign(direction),
            Self::Sphere { .. } => DVec3::ZERO,
            Self::Capsule { half_length, .. } => DVec3::Y * half_length.copysign(direction.y),
            Self::Cylinder { radius, half_length } => {
                (direction.with_y(0.0).normalize_or_zero() * *radius).with_y(half_length.copysign(direction.y))
            }
            Self::Hull(hull) => hull.support(direction),
        }
    }

    /// [`Shape::support`] with the shape at `pose`.
    pub fn support_at(&self, pose: &Pose, direction: DVec3) -> DVec3 {
        pose.point(self.support(pose.local_vector(direction)))
    }

    pub fn bounds(&self, pose: &Pose) -> Aabb {
        let axis = || pose.rotation * DVec3::Y;
        let half_size = match self {
            Self::Box { half_size } => DMat3::from_quat(pose.rotation).abs() * *half_size,
            Self::Sphere { radius } => DVec3::splat(*radius),
            Self::Capsule { radius, half_length } => axis().abs() * *half_length + *radius,
            Self::Cylinder { radius, half_length } => {
                axis().map(|cosine| cosine.abs() * half_length + radius * (1.0 - cosine * cosine).max(0.0).sqrt())
            }
            Self::Hull(hull) => return Aabb::of_points(hull.vertices.iter().map(|&vertex| pose.point(vertex))),
        };
        Aabb::around(pose.position, half_size)
    }

    /// The signed distance of a point, and the way out. Beyond a hull's edges, the distance comes out a little short.
    pub fn distance_to(&self, point: DVec3) -> (f64, DVec3) {
        // How far the point is past each pair of sides, with those sides' outward directions.
        let past = |excess: DVec3, ways: DMat3| match excess.max(DVec3::ZERO).try_normalize() {
            Some(way) => (excess.dot(way), ways * way),
            None => (excess.max_element(), ways.col(excess.max_position())),
        };
        let around = |offset: DVec3, radius: f64| (offset.length() - radius, offset.normalize_or(DVec3::Y));
        match *self {
            Self::Box { half_size } => past(point.abs() - half_size, DMat3::from_diagonal(point.signum())),
            Self::Sphere { radius } => around(point, radius),
            Self::Capsule { radius, half_length } => {
                around(point.with_y(point.y - point.y.clamp(-half_length, half_length)), radius)
            }
            Self::Cylinder { radius, half_length } => {
                let (radial, outward) = (point.with_y(0.0), point.with_y(0.0).normalize_or(DVec3::X));
                let excess = DVec3::new(radial.length() - radius, point.y.abs() - half_length, f64::MIN);
                past(excess, DMat3::from_cols(outward, DVec3::Y * point.y.signum(), DVec3::ZERO))
            }
            Self::Hull(ref hull) => {
                let heights = hull.faces.iter().map(|face| (face.normal.dot(point) - face.offset, face.normal));
                super::best_by(heights, |height| height.0).expect("a hull has faces")
            }
        }
    }

    /// The distance from the origin to the farthest point.
    #[inline]
    pub fn reach(&self) -> f64 {
        match self {
            Self::Box { half_size } => half_size.length(),
            Self::Sphere { radius } => *radius,
            Self::Capsule { radius, half_length } => radius + half_length,
            Self::Cylinder { radius, half_length } => (radius * radius + half_length * half_length).sqrt(),
            Self::Hull(hull) => hull.reach,
        }
    }
}
