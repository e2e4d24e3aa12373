//! The penetration depth of the cores of two convex shapes, by the expanding polytope algorithm (EPA).

use std::cell::RefCell;

use glam::DVec3;

use super::gjk::{Difference, MinkowskiDifference, Simplex, SupportPoint, closest_to_origin};
use super::separation::Separation;
use crate::geometry::math::max_by_score;
use crate::geometry::shapes::polytope::Polytope;
use crate::geometry::tolerances::{EPA_MAX_ITERATIONS, EPA_TOLERANCE, EPA_VISIBILITY};

/// The separation of overlapping cores. `simplex` is the one with which GJK reached the origin.
pub fn penetration(difference: &MinkowskiDifference, mut simplex: Simplex) -> Separation {
    while !simplex.is_full() {
        let (normal, vertex, height) = farthest_off_span(difference, &simplex);
        if height < EPA_TOLERANCE {
            // The difference is flat, as for crossing segments, so the cores separate along its normal.
            let on_a = closest_to_origin(&simplex).on_a;
            return Separation { normal, distance: 0.0, on_a };
        }
        simplex.push(vertex);
    }
    thread_local! {
        static SCRATCH: RefCell<(Polytope, Vec<SupportPoint>)> = RefCell::default();
    }
    SCRATCH.with_borrow_mut(|(polytope, vertices)| expand(difference, &simplex, polytope, vertices))
}

/// Grows a tetrahedron toward the surface of the Minkowski difference, always at the triangle nearest to the origin.
fn expand(
    difference: &MinkowskiDifference,
    simplex: &[SupportPoint],
    polytope: &mut Polytope,
    vertices: &mut Vec<SupportPoint>,
) -> Separation {
    simplex.clone_into(vertices);
    polytope.restart([0, 1, 2, 3].map(|index| simplex[index].point));
    let mut best = Separation { normal: DVec3::Y, distance: f64::NEG_INFINITY, on_a: simplex[0].on_a };
    for _ in 0..EPA_MAX_ITERATIONS {
        let Some(&nearest) = max_by_score(&polytope.triangles, |triangle| -triangle.offset) else { break };
        let vertex = difference.support(nearest.normal);
        let depth = vertex.point.dot(nearest.normal);
        if -depth > best.distance {
            (best.normal, best.distance) = (nearest.normal, -depth);
        }
        if -best.distance - nearest.offset < EPA_TOLERANCE {
            break;
        }
        vertices.push(vertex);
        polytope.grow(vertex.point, EPA_VISIBILITY);
    }
    // A face of the difference may be several triangles; the witness point lies in the one under the deepest point.
    let deepest = best.normal * -best.distance;
    let witnesses = polytope.triangles.iter().map(|triangle| {
        closest_to_origin(
            &triangle
                .corners
                .map(|corner| SupportPoint { point: vertices[corner].point - deepest, ..vertices[corner] }),
        )
    });
    if let Some(witness) = max_by_score(witnesses, |witness| -witness.point.length_squared()) {
        best.on_a = witness.on_a;
    }
    best
}

/// Finds a vertex that raises the simplex's dimension. Returns a direction perpendicular to the simplex, the support
/// point in that direction, and its height above the simplex.
fn farthest_off_span(difference: &MinkowskiDifference, simplex: &[SupportPoint]) -> (DVec3, SupportPoint, f64) {
    let base = simplex[0].point;
    let directions = match simplex {
        [_, b, c] => [(b.point - base).cross(c.point - base).normalize_or(DVec3::Y); 3],
        [_, b] => {
            let (first, second) = (b.point - base).normalize_or(DVec3::Y).any_orthonormal_pair();
            [first, second, first]
        }
        _ => [DVec3::Y, DVec3::X, DVec3::Z],
    };
    let candidates = directions.into_iter().flat_map(|direction| [direction, -direction]).map(|direction| {
        let vertex = difference.support(direction);
        (direction, vertex, direction.dot(vertex.point - base))
    });
    max_by_score(candidates, |&(.., height)| height).expect("there are six candidates")
}
