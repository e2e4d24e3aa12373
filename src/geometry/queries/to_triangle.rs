//! The separation of a shape from a triangle that is given by its corners in the shape's own frame.

use glam::DVec3;

use super::distance::{Hint, by_lifting, is_side_nearest};
use super::gjk::{self, Difference, SupportPoint};
use super::separation::Separation;
use crate::geometry::shapes::Shape;
use crate::geometry::shapes::convex::NO_CORNER;
use crate::geometry::shapes::cylinder::Cylinder;
use crate::geometry::shapes::triangle::{Triangle, nearest_on_triangle};
use crate::geometry::tolerances::GJK_PRECISION;

struct ToTriangle<'a>(&'a Shape, [DVec3; 3]);

impl Difference for ToTriangle<'_> {
    #[inline]
    fn support(&self, direction: DVec3) -> SupportPoint {
        let (on_a, [a, b, c]) = (self.0.support_corner(direction).0, self.1.map(|corner| corner.dot(direction)));
        let lower = usize::from(b < a);
        let on_b = self.1[if c < a.min(b) { 2 } else { lower }];
        SupportPoint { point: on_a - on_b, on_a, numbers: [NO_CORNER; 2] }
    }
}

impl Separation {
    /// As [`Self::within`].
    pub fn to_triangle(shape: &Shape, corners: [DVec3; 3], margin: f64, hint: &mut Hint) -> Self {
        let direct = match *shape {
            Shape::Capsule { radius, half_length } => segment_to_triangle(half_length, corners).map(|core| Self {
                normal: core.normal,
                distance: core.distance - radius,
                on_a: core.on_a + core.normal * radius,
            }),
            Shape::Box { .. } | Shape::Hull(_) => polyhedron_to_triangle(&ToTriangle(shape, corners), margin, hint),
            Shape::Sphere { radius } => Self::of_points(DVec3::ZERO, nearest_on_triangle(corners, DVec3::ZERO))
                .map(|core| Self { distance: core.distance - radius, on_a: core.normal * radius, ..core }),
            Shape::Cylinder { radius, half_length } => segment_to_triangle(half_length, corners)
                .and_then(|core| {
                    // It lies within the capsule about its axis, and its side is part of that.
                    let distance = core.distance - radius;
                    let is_side = core.normal.y.abs() * radius < GJK_PRECISION
                        && is_side_nearest(distance, half_length - core.on_a.y.abs());
                    (is_side || distance > margin).then(|| Self {
                        distance,
                        on_a: core.on_a + core.normal * radius,
                        ..core
                    })
                })
                .or_else(|| {
                    let mut corners = corners.map(|corner| (corner, NO_CORNER)).into();
                    Cylinder { radius, half_length }.to_corners(&mut corners, margin)
                }),
            _ => None,
        };
        direct.unwrap_or_else(|| {
            let (triangle, pose) = Triangle::through(corners);
            Self::within(shape, &Shape::Triangle(triangle), &pose, margin, hint)
        })
    }
}

/// `None` if they overlap by more than lifting can part.
fn polyhedron_to_triangle(difference: &ToTriangle, margin: f64, hint: &Hint) -> Option<Separation> {
    let ToTriangle(shape, [a, b, c]) = *difference;
    let (first, size) = (difference.support(hint.normal.unwrap_or(a + b + c)), shape.bounding_radius());
    let lift = |guess: DVec3| by_lifting((difference, size), &[first], (guess, -first.point.dot(guess)));
    let lifted = hint.normal.and_then(lift);
    let apart = || gjk::distance((difference, DVec3::ZERO), &[first], |lower, _| lower > margin).ok();
    lifted.or_else(apart).map(|found| found.0)
}

/// For a segment along Y. It is `None` if that may pass through the triangle.
fn segment_to_triangle(half_length: f64, corners @ [a, b, c]: [DVec3; 3]) -> Option<Separation> {
    let (face, ends) = ((b - a).cross(c - a), [-half_length, half_length].map(|height| DVec3::Y * height));
    let heights = ends.map(|end| (end - a).dot(face));
    let edges = [(a, b), (b, c), (c, a)];
    // Seen along the segment, it is a point, which lies on one side of all the edges if its line meets the triangle.
    let turns = edges.map(|(from, to)| from.x * to.z - from.z * to.x);
    if heights[0] * heights[1] <= 0.0
        && (turns.iter().all(|&turn| turn >= 0.0) || turns.iter().all(|&turn| turn <= 0.0))
    {
        return None;
    }
    let lower = ends[usize::from(heights[1].abs() < heights[0].abs())];
    let mut nearest = (lower, nearest_on_triangle(corners, lower));
    let mut least = nearest.0.distance_squared(nearest.1);
    for (from, to) in edges {
        let along = to - from;
        let on_line = -(from.x * along.x + from.z * along.z) / (along.x * along.x + along.z * along.z);
        let on_segment = |point: DVec3| DVec3::Y * point.y.clamp(-half_length, half_length);
        let first = on_segment(from + along * if on_line > 0.0 { on_line.min(1.0) } else { 0.0 });
        let on_edge = from + along * ((first - from).dot(along) / along.length_squared()).clamp(0.0, 1.0);
        let squared = on_segment(on_edge).distance_squared(on_edge);
        (nearest, least) = if squared < least { ((on_segment(on_edge), on_edge), squared) } else { (nearest, least) };
    }
    // A segment that crosses the triangle's plane beside it may be nearest with its higher end.
    let higher = -lower;
    if heights[0] * heights[1] < 0.0
        && let under = nearest_on_triangle(corners, higher)
        && under.distance_squared(higher) < least
    {
        nearest = (higher, under);
    }
    Separation::of_points(nearest.0, nearest.1)
}
