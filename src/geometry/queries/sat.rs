//! The separating axis test (SAT) for two boxes.

use glam::{DMat3, DVec3};

use crate::geometry::math::pose::Pose;
use crate::geometry::tolerances::{SAT_EDGE_BIAS, SAT_FACE_BIAS, SAT_PARALLEL_EDGES};

/// Of the six face axes and nine edge axes, the one with the largest gap, and that gap. The axis points from A toward
/// B. It is `None` if the gap exceeds `margin`.
pub fn separating_axis(half_a: DVec3, half_b: DVec3, b_in_a: &Pose, margin: f64) -> Option<(DVec3, f64)> {
    let (basis, offset) = (DMat3::from_quat(b_in_a.rotation), b_in_a.position);
    let to_b = basis.transpose();
    let gaps_a = offset.abs() - half_a - basis.abs() * half_b;
    let gaps_b = (to_b * offset).abs() - half_b - to_b.abs() * half_a;
    if gaps_a.max(gaps_b).max_element() > margin {
        return None;
    }
    let bias = SAT_EDGE_BIAS * half_a.min(half_b).min_element();
    let (mut axis, mut gap) = (DVec3::AXES[gaps_a.max_position()], gaps_a.max_element());
    if gaps_b.max_element() > gap + SAT_FACE_BIAS * bias {
        (axis, gap) = (basis.col(gaps_b.max_position()), gaps_b.max_element());
    }
    let mut to_beat = gap + bias;
    for edge_a in DVec3::AXES {
        for edge_b in [basis.x_axis, basis.y_axis, basis.z_axis] {
            let across = edge_a.cross(edge_b);
            let length = across.length();
            let scaled_gap = across.dot(offset).abs() - across.abs().dot(half_a) - (to_b * across).abs().dot(half_b);
            if length > SAT_PARALLEL_EDGES && scaled_gap > to_beat * length {
                (axis, gap) = (across / length, scaled_gap / length);
                to_beat = gap;
            }
        }
    }
    (gap <= margin).then(|| (if axis.dot(offset) < 0.0 { -axis } else { axis }, gap))
}
