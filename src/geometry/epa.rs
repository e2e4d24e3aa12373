//! The depth of overlap of two convex cores, by the expanding polytope algorithm.

use std::cell::RefCell;

use glam::DVec3;

use super::Separation;
use super::gjk::{Difference, Simplex, Vertex, nearest_on};
use super::polytope::{Polytope, best_by};

const MAX_ITERATIONS: usize = 96;
/// In metres.
const TOLERANCE: f64 = 1e-8;

/// `simplex` is where the distance search met the origin.
pub fn penetration(difference: &Difference, mut simplex: Simplex) -> Separation {
    while !simplex.is_full() {
        let (normal, vertex, height) = farthest_off_span(difference, &simplex);
        if height < TOLERANCE {
            // The difference is flat, as for crossing segments, so the cores part along its normal.
            let on_a = nearest_on(&simplex).map_or(vertex.on_a, |(nearest, _)| nearest.on_a);
            return Separation { normal, distance: 0.0, on_a };
        }
        simplex.push(vertex);
    }
    thread_local! {
        static WORKING_MEMORY: RefCell<(Polytope, Vec<Vertex>)> = RefCell::default();
    }
    WORKING_MEMORY.with_borrow_mut(|(polytope, vertices)| expand(difference, &simplex, polytope, vertices))
}

fn expand(
    difference: &Difference,
    simplex: &[Vertex],
    polytope: &mut Polytope,
    vertices: &mut Vec<Vertex>,
) -> Separation {
    simplex.clone_into(vertices);
    polytope.restart([0, 1, 2, 3].map(|index| simplex[index].point));
    let mut best = Separation { normal: DVec3::Y, distance: f64::NEG_INFINITY, on_a: simplex[0].on_a };
    for _ in 0..MAX_ITERATIONS {
        let Some(&nearest) = best_by(&polytope.triangles, |triangle| -triangle.offset) else { break };
        let vertex = difference.support(nearest.normal);
        let depth = vertex.point.dot(nearest.normal);
        if -depth > best.distance {
            (best.normal, best.distance) = (nearest.normal, -depth);
        }
        if -best.distance - nearest.offset < TOLERANCE {
            break;
        }
        vertices.push(vertex);
        polytope.grow(vertex.point, 1e-4 * TOLERANCE);
    }
    // A face of the difference may be several triangles; the witness lies in the one under the deepest point.
    let deepest = best.normal * -best.distance;
    let witnesses = polytope.triangles.iter().filter_map(|triangle| {
        nearest_on(
            &triangle.corners.map(|corner| Vertex { point: vertices[corner].point - deepest, ..vertices[corner] }),
        )
    });
    if let Some((witness, _)) = best_by(witnesses, |(witness, _)| -witness.point.length_squared()) {
        best.on_a = witness.on_a;
    }
    best
}

/// A direction square to the simplex, the difference's farthest vertex that way, and its height over the simplex.
fn farthest_off_span(difference: &Difference, simplex: &[Vertex]) -> (DVec3, Vertex, f64) {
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
    best_by(candidates, |&(.., height)| height).expect("there are six candidates")
}
