//! Axis-aligned bounding boxes.

use glam::{DMat3, DVec3, Vec3A};

use super::pose::Pose;

/// An axis-aligned bounding box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Aabb {
    pub min: DVec3,
    pub max: DVec3,
}

impl Aabb {
    /// The box that contains nothing, so that a union with it changes nothing.
    pub const EMPTY: Self = Self { min: DVec3::INFINITY, max: DVec3::NEG_INFINITY };

    pub fn around(center: DVec3, half_size: DVec3) -> Self {
        Self { min: center - half_size, max: center + half_size }
    }

    pub fn of_points(points: impl IntoIterator<Item = DVec3>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| all.union(&Self { min: point, max: point }))
    }

    #[inline]
    pub fn of_triangle([a, b, c]: [DVec3; 3]) -> Self {
        Self { min: a.min(b).min(c), max: a.max(b).max(c) }
    }

    /// The smallest box that contains all of `boxes`, or `None` if there are none.
    pub fn enclosing(boxes: impl Iterator<Item = Self>) -> Option<Self> {
        boxes.reduce(|all, one| all.union(&one))
    }

    pub fn center(&self) -> DVec3 {
        (self.min + self.max) / 2.0
    }

    pub fn size(&self) -> DVec3 {
        self.max - self.min
    }

    pub fn union(&self, other: &Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The box with each face moved outward by `margin`.
    pub fn grown(&self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The bounds of all that the box passes through as it moves by `travel`.
    pub fn swept(&self, travel: DVec3) -> Self {
        self.union(&Self { min: self.min + travel, max: self.max + travel })
    }

    /// The bounds, in the parent frame, of this box at `pose`.
    pub fn placed(&self, pose: &Pose) -> Self {
        Self::around(pose.point(self.center()), DMat3::from_quat(pose.rotation).abs() * self.size() / 2.0)
    }

    /// Zero if they overlap.
    pub fn distance_to(&self, other: &Self) -> f64 {
        (self.min - other.max).max(other.min - self.max).max(DVec3::ZERO).length()
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        let [a, b] = [self.min.cmple(other.max), other.min.cmple(self.max)];
        a.x & a.y & a.z & b.x & b.y & b.z
    }

    pub fn contains(&self, other: &Self) -> bool {
        (self.min.cmple(other.min) & other.max.cmple(self.max)).all()
    }

    /// How far the `inner` box may grow before it leaves this one. It is negative if it has done so.
    pub fn room_around(&self, inner: &Self) -> f64 {
        (inner.min - self.min).min(self.max - inner.max).min_element()
    }
}

/// A box in `f32`, whose corners each take one SIMD register. It is rounded outward, so a search may find a little more than it asks for.
#[derive(Clone, Copy, PartialEq)]
pub struct RoughAabb {
    min: Vec3A,
    max: Vec3A,
}

impl RoughAabb {
    #[inline]
    pub fn around(exact: &Aabb) -> Self {
        let [min, max] = [exact.min, exact.max].map(|corner| corner.as_vec3a().clamp(Vec3A::MIN, Vec3A::MAX));
        let rounding = |corner: Vec3A| corner.abs() * f32::EPSILON + f32::MIN_POSITIVE;
        Self { min: min - rounding(min), max: max + rounding(max) }
    }

    /// The least corner and the greatest.
    #[inline]
    pub fn corners(&self) -> [Vec3A; 2] {
        [self.min, self.max]
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }
}
