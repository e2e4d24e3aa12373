//! Rays, and their intersections with the half-spaces and balls that shapes are made of.

use glam::DVec3;

use super::aabb::Aabb;
use crate::geometry::tolerances::RAY_ALONG_AXIS;

#[derive(Clone, Copy, Debug)]
pub struct Ray {
    pub origin: DVec3,
    /// A unit vector.
    pub direction: DVec3,
}

#[derive(Clone, Copy, Debug)]
pub struct RayHit {
    pub distance: f64,
    /// The surface's outward unit normal.
    pub normal: DVec3,
}

/// The part of a ray's line that lies inside a convex region. Its distances are negative behind the ray's origin.
#[derive(Clone, Copy)]
pub struct RayInterval {
    pub entry: RayHit,
    exit: f64,
}

impl RayInterval {
    const WHOLE: Self =
        Self { entry: RayHit { distance: f64::NEG_INFINITY, normal: DVec3::ZERO }, exit: f64::INFINITY };

    /// Where it crosses a surface that has no thickness.
    pub fn at(entry: RayHit) -> Self {
        Self { entry, exit: entry.distance }
    }

    /// The part that lies in both intervals, if they overlap.
    pub fn intersection(self, other: Self) -> Option<Self> {
        let entry = if other.entry.distance > self.entry.distance { other.entry } else { self.entry };
        let exit = self.exit.min(other.exit);
        (entry.distance <= exit).then_some(Self { entry, exit })
    }
}

impl Ray {
    pub fn at(&self, distance: f64) -> DVec3 {
        self.origin + self.direction * distance
    }

    /// Whether the ray's first `length` metres touch the box.
    pub fn intersects_aabb(&self, bounds: &Aabb, length: f64) -> bool {
        self.clip_to_aabb(bounds).is_some_and(|interval| interval.exit >= 0.0 && interval.entry.distance <= length)
    }

    /// How far along it the box begins: zero from inside, and infinity if it misses.
    #[inline]
    pub fn distance_to_aabb(&self, bounds: &Aabb) -> f64 {
        // A part of the direction that is zero would give 0·∞ on a face of the box.
        let inverse = self.direction.recip().clamp(DVec3::splat(-1e100), DVec3::splat(1e100));
        let [low, high] = [bounds.min, bounds.max].map(|corner| (corner - self.origin) * inverse);
        let entry = low.min(high).max_element().max(0.0);
        if entry <= low.max(high).min_element() { entry } else { f64::INFINITY }
    }

    pub fn clip_to_aabb(&self, bounds: &Aabb) -> Option<RayInterval> {
        self.clip_to_half_spaces(
            DVec3::AXES.into_iter().flat_map(|axis| [(axis, bounds.max.dot(axis)), (-axis, -bounds.min.dot(axis))]),
        )
    }

    /// The interval in which `normal · point ≤ offset` for every plane.
    pub fn clip_to_half_spaces(&self, planes: impl IntoIterator<Item = (DVec3, f64)>) -> Option<RayInterval> {
        planes.into_iter().try_fold(RayInterval::WHOLE, |interval, (normal, offset)| {
            let (height, slope) = (normal.dot(self.origin) - offset, normal.dot(self.direction));
            let distance = -height / slope;
            if slope == 0.0 {
                (height <= 0.0).then_some(interval)
            } else if slope < 0.0 {
                interval.intersection(RayInterval { entry: RayHit { distance, normal }, ..RayInterval::WHOLE })
            } else {
                interval.intersection(RayInterval { exit: distance, ..RayInterval::WHOLE })
            }
        })
    }
}

/// The interval of t in which |origin + t·direction| ≤ radius. `direction` may be shorter than one, or zero, so that a
/// ray projected along a cylinder's axis can be clipped to its side.
pub fn clip_to_ball(origin: DVec3, direction: DVec3, radius: f64) -> Option<RayInterval> {
    let speed_squared = direction.length_squared();
    if speed_squared < RAY_ALONG_AXIS {
        return (origin.length() <= radius).then_some(RayInterval::WHOLE);
    }
    let middle = -origin.dot(direction) / speed_squared;
    let half_squared = (radius * radius - (origin + direction * middle).length_squared()) / speed_squared;
    (half_squared >= 0.0).then(|| {
        let distance = middle - half_squared.sqrt();
        RayInterval {
            entry: RayHit { distance, normal: (origin + direction * distance) / radius },
            exit: 2.0 * middle - distance,
        }
    })
}
