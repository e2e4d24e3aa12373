//! The signed distance between two shapes: in closed form for the common pairs, and otherwise by GJK and EPA.

use glam::DVec3;

use super::gjk::{self, MinkowskiDifference};
use super::separation::Separation;
use super::{epa, sat};
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::{NORMAL_SNAP_COSINE, NORMAL_SNAP_SLACK, PARALLEL_SEGMENTS};

impl Separation {
    /// The separation of `a` from `b`, whose pose in `a`'s frame is `b_in_a`.
    pub fn between(a: &Shape, b: &Shape, b_in_a: &Pose) -> Self {
        let cores = match (a, b) {
            (_, Shape::Sphere { .. }) => core_to_point(a, b_in_a.position),
            (Shape::Sphere { .. }, _) => {
                core_to_point(b, b_in_a.local_point(DVec3::ZERO)).map(|found| found.swapped(b_in_a))
            }
            (Shape::Capsule { half_length: half_a, .. }, Shape::Capsule { half_length: half_b, .. }) => {
                segment_to_segment(*half_a, *half_b, b_in_a)
            }
            (Shape::Box { half_size }, _) => box_to_core(*half_size, b, b_in_a),
            (_, Shape::Box { half_size }) => {
                box_to_core(*half_size, a, &b_in_a.local_pose(&Pose::IDENTITY)).map(|found| found.swapped(b_in_a))
            }
            _ => None,
        };
        let Self { normal, distance, on_a } =
            cores.unwrap_or_else(|| by_gjk_and_epa(&MinkowskiDifference { a, b, b_in_a }));
        Self {
            normal,
            distance: distance - a.convex_radius() - b.convex_radius(),
            on_a: on_a + normal * a.convex_radius(),
        }
    }
}

/// A lower bound on the distance between two shapes, which is seldom much too low. For boxes it is cheaper to find.
pub fn distance_lower_bound(a: &Shape, b: &Shape, b_in_a: &Pose) -> f64 {
    match (a, b) {
        (Shape::Box { half_size: half_a }, Shape::Box { half_size: half_b }) => {
            sat::separating_axis(*half_a, *half_b, b_in_a, f64::INFINITY).map_or(0.0, |(_, gap)| gap)
        }
        _ => Separation::between(a, b, b_in_a).distance,
    }
}

/// The separation of any two cores.
fn by_gjk_and_epa(difference: &MinkowskiDifference) -> Separation {
    let mut found = gjk::distance(difference).unwrap_or_else(|simplex| epa::penetration(difference, simplex));
    // Iteration leaves the normal slightly off on curved shapes. An exact one that does as well replaces it.
    let rotation = difference.b_in_a.rotation;
    let of_a = difference.a.feature_normal(found.normal);
    let of_b = difference.b.feature_normal(rotation.conjugate() * -found.normal).map(|normal| rotation * -normal);
    for normal in [of_a, of_b].into_iter().flatten() {
        let distance = difference.gap_along(normal);
        if distance >= found.distance - NORMAL_SNAP_SLACK && normal.dot(found.normal) > NORMAL_SNAP_COSINE {
            found = Separation { normal, distance, on_a: found.on_a };
        }
    }
    found
}

/// The separation of a shape's core from a point outside it, if the shape has a closed form for that.
fn core_to_point(shape: &Shape, point: DVec3) -> Option<Separation> {
    Separation::of_points(shape.closest_core_point(point)?, point)
}

/// The separation of two capsules' cores, given their half lengths. It is `None` if they cross.
fn segment_to_segment(half_a: f64, half_b: f64, b_in_a: &Pose) -> Option<Separation> {
    let (center, along) = (b_in_a.position, b_in_a.rotation * DVec3::Y);
    let sine_squared = 1.0 - along.y * along.y;
    let on_line = if sine_squared > PARALLEL_SEGMENTS {
        (center.y - along.y * center.dot(along)) / sine_squared
    } else {
        center.y
    };
    let on_a = DVec3::Y * on_line.clamp(-half_a, half_a);
    let on_b = center + along * (on_a - center).dot(along).clamp(-half_b, half_b);
    Separation::of_points(DVec3::Y * on_b.y.clamp(-half_a, half_a), on_b)
}

/// The separation of a box from another shape's core, if a closed form applies.
fn box_to_core(half_size: DVec3, b: &Shape, b_in_a: &Pose) -> Option<Separation> {
    match *b {
        Shape::Capsule { half_length, .. } => box_to_segment(half_size, half_length, b_in_a),
        _ => None,
    }
    .or_else(|| over_box_face(half_size, b, b_in_a))
}

/// The separation of a box from a capsule's core, or `None` if they overlap. Along the segment, the slope of the
/// squared distance rises, and is linear between the points where the segment crosses the box's planes. This finds the
/// piece in which the slope is zero.
fn box_to_segment(half_size: DVec3, half_length: f64, b_in_a: &Pose) -> Option<Separation> {
    let (center, along) = (b_in_a.position, b_in_a.rotation * DVec3::Y);
    let slope = |at: f64| {
        let point = center + along * at;
        (at, (point - point.clamp(-half_size, half_size)).dot(along))
    };
    let (mut low, mut high) = (slope(-half_length), slope(half_length));
    let at = if low.1 >= 0.0 {
        low.0
    } else if high.1 <= 0.0 {
        high.0
    } else {
        for crossing in [half_size, -half_size].into_iter().flat_map(|side| ((side - center) / along).to_array()) {
            if low.0 < crossing && crossing < high.0 {
                match slope(crossing) {
                    found if found.1 < 0.0 => low = found,
                    found => high = found,
                }
            }
        }
        low.0 + (high.0 - low.0) * low.1 / (low.1 - high.1)
    };
    let point = center + along * at;
    Separation::of_points(point.clamp(-half_size, half_size), point)
}

/// The common case of a shape on a floor. It applies, and is exact, when the shape's lowest point is nearer to that
/// face of the box than to any other.
fn over_box_face(half_size: DVec3, b: &Shape, b_in_a: &Pose) -> Option<Separation> {
    let axis = (b_in_a.position.abs() - half_size).max_position();
    let normal = DVec3::AXES[axis] * b_in_a.position[axis].signum();
    let lowest = b.support_at(b_in_a, -normal);
    let distance = lowest.dot(normal) - half_size[axis];
    let mut clearance = half_size - lowest.abs();
    clearance[axis] = half_size[axis] + lowest.dot(normal);
    (clearance.min_element() >= (-distance).max(0.0)).then(|| Separation {
        normal,
        distance,
        on_a: lowest - normal * distance,
    })
}
