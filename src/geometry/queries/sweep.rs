//! Swept intersection tests, by conservative advancement.

use super::separation::Separation;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::SWEEP_MAX_ITERATIONS;

/// Whether `b` comes within `margin` (m) of `a` anywhere along a motion. `b` is fixed at `offset` to a frame that moves
/// uniformly between the two poses of `path`, which are given in `a`'s frame.
///
/// The gap closes no faster than the travel along its normal plus the speed that rotation gives `b`'s farthest point.
/// Each iteration advances by as much as that bound shows to be safe.
pub fn sweep_touches(a: &Shape, b: &Shape, offset: Pose, path: [Pose; 2], margin: f64) -> bool {
    let radius = offset.position.length() + b.bounding_radius() - b.convex_radius();
    let (travel, turning) =
        (path[1].position - path[0].position, path[0].rotation.angle_between(path[1].rotation) * radius);
    let mut fraction = 0.0;
    for _ in 0..SWEEP_MAX_ITERATIONS {
        let separation = Separation::between(a, b, &(path[0].lerp(&path[1], fraction) * offset));
        if separation.distance <= margin {
            return true;
        }
        // No plane separates a mesh, so any of the travel may close the gap.
        let closing =
            if a.as_mesh().or(b.as_mesh()).is_some() { travel.length() } else { -travel.dot(separation.normal) };
        fraction += separation.distance / (turning + closing).max(0.0);
        if fraction > 1.0 {
            break;
        }
    }
    false
}
