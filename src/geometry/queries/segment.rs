//! How near a line segment comes to one shape, at rest or in motion. Everything is in the shape's frame.
//!
//! The signed distance to a convex shape is a convex function along any line, so tangents bound it from below.

use glam::DVec3;

use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::{SEGMENT_MAX_ITERATIONS, SEGMENT_SWEEP_MAX_ITERATIONS};

/// A point of a segment, with its signed distance from a shape.
#[derive(Clone, Copy, Debug)]
pub struct SegmentPoint {
    /// From 0 at the segment's first end to 1 at its second.
    pub along: f64,
    pub point: DVec3,
    /// m: negative inside.
    pub distance: f64,
    /// The unit direction in which the distance grows.
    pub normal: DVec3,
}

impl SegmentPoint {
    /// Where it would lie at the distance `level` (m).
    pub fn moved_to(&self, level: f64) -> DVec3 {
        self.point + self.normal * (level - self.distance)
    }
}

impl Shape {
    /// As [`Self::signed_distance`], but exact beside a hull's edges and corners too.
    #[inline]
    pub fn exact_distance(&self, point: DVec3) -> (f64, DVec3) {
        match self {
            Self::Hull(hull) => hull.exact_distance(point),
            _ => self.signed_distance(point),
        }
    }

    fn segment_point(&self, [a, b]: [DVec3; 2], along: f64) -> SegmentPoint {
        let point = a.lerp(b, along);
        let (distance, normal) = self.exact_distance(point);
        SegmentPoint { along, point, distance, normal }
    }

    /// The point of a segment that has the least distance, to within `precision` (m). If that is more than `near` (m), it
    /// may be any point.
    pub fn nearest_of_segment(&self, ends: [DVec3; 2], near: f64, precision: f64) -> SegmentPoint {
        self.nearest_and_across(ends, near, precision).0
    }

    /// Also gives a direction from the shape toward the segment, which is square to that unless an end is nearest.
    fn nearest_and_across(&self, ends: [DVec3; 2], near: f64, precision: f64) -> (SegmentPoint, DVec3) {
        let slope = |point: &SegmentPoint| point.normal.dot(ends[1] - ends[0]);
        let mut low = self.segment_point(ends, 0.0);
        if low.distance + slope(&low) > near || slope(&low) >= 0.0 {
            return (low, low.normal);
        }
        let mut high = self.segment_point(ends, 1.0);
        if slope(&high) <= 0.0 {
            return (high, high.normal);
        }
        for _ in 0..SEGMENT_MAX_ITERATIONS {
            let (falling, rising) = (slope(&low), slope(&high));
            let step = (high.distance - low.distance - rising * (high.along - low.along)) / (falling - rising);
            let bound = low.distance + falling * step;
            if bound > near || low.distance.min(high.distance) - bound < precision {
                break;
            }
            let middle = self.segment_point(ends, low.along + step);
            *(if slope(&middle) < 0.0 { &mut low } else { &mut high }) = middle;
        }
        (if low.distance < high.distance { low } else { high }, low.normal * slope(&high) - high.normal * slope(&low))
    }

    /// The first point of a segment whose distance is `level` (m), to within `precision`. The segment must reach it.
    pub fn entry_of_segment(&self, ends: [DVec3; 2], level: f64, precision: f64) -> SegmentPoint {
        let mut found = self.segment_point(ends, 0.0);
        for _ in 0..SEGMENT_MAX_ITERATIONS {
            let falling = -found.normal.dot(ends[1] - ends[0]);
            if found.distance < level + precision || falling <= 0.0 {
                break;
            }
            found = self.segment_point(ends, (found.along + (found.distance - level) / falling).min(1.0));
        }
        found
    }

    /// When, from 0 to 1, and where a segment first comes within `level` (m), as its ends move straight from `from` to `to`.
    ///
    /// It advances by what either of two bounds shows to be safe: the ends' whole travel, or their travel toward the
    /// separating plane.
    pub fn sweep_segment(&self, from: [DVec3; 2], to: [DVec3; 2], level: f64) -> Option<(f64, SegmentPoint)> {
        let (travel, mut time) = (from[0].distance(to[0]).max(from[1].distance(to[1])), 0.0);
        for _ in 0..SEGMENT_SWEEP_MAX_ITERATIONS {
            let ends = [0, 1].map(|end| from[end].lerp(to[end], time));
            let near = level + travel * (1.0 - time);
            let (nearest, across) = self.nearest_and_across(ends, near, level / 8.0);
            if nearest.distance <= level {
                return Some((time, nearest));
            } else if nearest.distance > near {
                return None;
            }
            let normal = across.normalize_or(nearest.normal);
            let plane = self.support(normal).dot(normal) + self.convex_radius() + level / 2.0;
            let height = |point: DVec3| normal.dot(point) - plane;
            let to_plane = |end: usize| match (height(ends[end]), height(to[end])) {
                (now, _) if now <= 0.0 => 0.0,
                (_, last) if last > 0.0 => f64::INFINITY,
                (now, last) => (1.0 - time) * now / (now - last),
            };
            time += ((nearest.distance - level / 2.0) / travel).max(to_plane(0).min(to_plane(1)));
            if time > 1.0 {
                return None;
            }
        }
        None
    }
}
