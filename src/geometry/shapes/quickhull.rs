//! Building convex hulls, in space and in a plane.

use glam::DVec3;

use super::polytope::Polytope;
use crate::geometry::math::max_by_score;
use crate::geometry::tolerances::HULL_MIN_THICKNESS;

/// The triangulated hull of `points`, or `None` if they are flat. Points within `tolerance` (m) of it are left out. It
/// always adds the point that is farthest above a triangle, which keeps slivers rare.
pub fn quickhull(points: &[DVec3], tolerance: f64) -> Option<Polytope> {
    let mut polytope = widest_tetrahedron(points, HULL_MIN_THICKNESS * tolerance)?;
    let mut outside = points.to_vec();
    while let Some(&next) = outside.last() {
        let visible =
            polytope.triangles.iter().find(|triangle| triangle.normal.dot(next) - triangle.offset > tolerance);
        let index = match visible {
            Some(triangle) => max_by_score(0..outside.len(), |&index| triangle.normal.dot(outside[index]))?,
            None => outside.len() - 1,
        };
        let point = outside.swap_remove(index);
        if visible.is_some() {
            polytope.grow_exactly(point);
        }
    }
    Some(polytope)
}

/// A hull with at most `most` of the `points`, which stops early once none is more than `tolerance` (m) outside it. It always
/// adds the point that is farthest out of all.
pub fn simplified_hull(points: &[DVec3], tolerance: f64, most: usize) -> Option<Polytope> {
    let mut polytope = widest_tetrahedron(points, tolerance / 16.0)?;
    // Each triangle's corners, with the point that is farthest above it and that one's height.
    let mut farthest: Vec<([usize; 3], DVec3, f64)> = Vec::new();
    while polytope.points.len() < most {
        // Growing keeps the order of the triangles that stay, and adds the new ones at the end.
        let mut kept = 0;
        farthest.retain(|&(corners, ..)| {
            let stays = polytope.triangles.get(kept).is_some_and(|triangle| triangle.corners == corners);
            kept += usize::from(stays);
            stays
        });
        for triangle in &polytope.triangles[kept..] {
            let point = *max_by_score(points, |point| point.dot(triangle.normal))?;
            farthest.push((triangle.corners, point, point.dot(triangle.normal) - triangle.offset));
        }
        match max_by_score(&farthest, |&&(.., height)| height) {
            Some(&(_, point, height)) if height > tolerance => polytope.grow_exactly(point),
            _ => break,
        }
    }
    Some(polytope)
}

/// A large tetrahedron of four of the `points`, unless they lie within `least` (m) of one plane.
fn widest_tetrahedron(points: &[DVec3], least: f64) -> Option<Polytope> {
    let farthest = |score: &dyn Fn(DVec3) -> f64| max_by_score(points.iter().copied(), |&point| score(point));
    let a = farthest(&|point| point.x)?;
    let b = farthest(&|point| point.distance_squared(a))?;
    let c = farthest(&|point| (point - a).cross(b - a).length_squared())?;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let d = farthest(&|point| normal.dot(point - a).abs())?;
    let mut polytope = Polytope::default();
    polytope.restart([a, b, c, d]);
    (normal.dot(d - a).abs() > least).then_some(polytope)
}

/// Orders the coplanar points of a face anticlockwise about `normal`, and drops those that are not corners.
pub fn convex_outline(points: &[DVec3], normal: DVec3, tolerance: f64) -> Vec<DVec3> {
    let center = points.iter().sum::<DVec3>() / points.len() as f64;
    let across = normal.any_orthonormal_vector();
    let angle = |point: &DVec3| (*point - center).dot(normal.cross(across)).atan2((*point - center).dot(across));
    let mut ring = points.to_vec();
    ring.sort_by(|a, b| angle(a).total_cmp(&angle(b)));
    ring.dedup();
    while let Some(flat) = (0..ring.len()).find(|&index| {
        let (before, after) = (ring[(index + ring.len() - 1) % ring.len()], ring[(index + 1) % ring.len()]);
        ring.len() > 3 && (ring[index] - before).cross(after - before).dot(normal) <= tolerance * before.distance(after)
    }) {
        ring.remove(flat);
    }
    ring
}
