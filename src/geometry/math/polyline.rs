//! Polylines, such as the path of a rope.

use glam::DVec3;

/// The length of the polyline through `points`.
pub fn path_length(points: impl IntoIterator<Item = DVec3>) -> f64 {
    let mut points = points.into_iter();
    let first = points.next().unwrap_or_default();
    points.fold((0.0, first), |(length, last), point| (length + last.distance(point), point)).0
}
