//! Whether a moving shape touches another anywhere along its way.

use super::{Pose, Separation, Shape};

const MAX_ADVANCES: usize = 64;

/// B lies at `offset` in a frame that moves steadily between the poses `way`, in A's frame.
///
/// Conservative advancement: the gap closes no faster than by the travel along its normal, plus the turning.
pub fn touches_on_the_way(a: &Shape, b: &Shape, offset: Pose, way: [Pose; 2], touching: f64) -> bool {
    let radius = offset.position.length() + b.reach() - b.rounding();
    let (travel, turning) =
        (way[1].position - way[0].position, way[0].rotation.angle_between(way[1].rotation) * radius);
    let mut share = 0.0;
    for _ in 0..MAX_ADVANCES {
        let separation = Separation::between(a, b, &(way[0].lerp(&way[1], share) * offset));
        if separation.distance <= touching {
            return true;
        }
        share += separation.distance / (turning - travel.dot(separation.normal)).max(0.0);
        if share > 1.0 {
            break;
        }
    }
    false
}
