//! Convex hulls of point sets.

use glam::DVec3;

use super::Aabb;
use super::polytope::{Polytope, best_by};

/// Points nearer to a plane than this share of the hull's size lie on it.
const FLATNESS: f64 = 1e-7;

#[derive(Clone, Debug, PartialEq)]
pub struct Hull {
    pub vertices: Vec<DVec3>,
    pub faces: Vec<Face>,
    /// The distance from the origin to the farthest vertex.
    pub reach: f64,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Face {
    pub normal: DVec3,
    /// `normal · point` on the face.
    pub offset: f64,
    /// Anticlockwise from outside.
    pub corners: Vec<DVec3>,
}

impl Hull {
    /// The hull of `points`, or `None` when they enclose no volume.
    pub fn new(points: &[DVec3]) -> Option<Self> {
        let tolerance = FLATNESS * Aabb::of_points(points.iter().copied()).size().length();
        let polytope = wrap(points, tolerance)?;
        let mut faces: Vec<Face> = Vec::new();
        for triangle in polytope.triangles.iter().filter(|triangle| triangle.offset.is_finite()) {
            let corners = triangle.corners.map(|corner| polytope.points[corner]);
            let holds = |face: &&mut Face| {
                face.normal.dot(triangle.normal) > 0.9
                    && corners.iter().all(|&corner| (face.normal.dot(corner) - face.offset).abs() <= tolerance)
            };
            match faces.iter_mut().find(holds) {
                Some(face) => face.corners.extend(corners),
                None => {
                    faces.push(Face { normal: triangle.normal, offset: triangle.offset, corners: corners.to_vec() })
                }
            }
        }
        let mut vertices = Vec::new();
        for face in &mut faces {
            face.corners = outline(&face.corners, face.normal, tolerance);
            for corner in &face.corners {
                if !vertices.contains(corner) {
                    vertices.push(*corner);
                }
            }
        }
        faces.retain(|face| face.corners.len() >= 3);
        let reach = vertices.iter().map(|vertex| vertex.length()).fold(0.0, f64::max);
        Some(Self { vertices, faces, reach })
    }

    pub fn support(&self, direction: DVec3) -> DVec3 {
        best_by(self.vertices.iter().copied(), |vertex| vertex.dot(direction)).unwrap_or_default()
    }

    /// The face that looks most nearly along `direction`.
    pub fn facing(&self, direction: DVec3) -> &Face {
        best_by(&self.faces, |face| face.normal.dot(direction)).expect("a hull has faces")
    }
}

/// Quickhull: always takes in the point that is farthest above its triangle, which keeps slivers rare.
fn wrap(points: &[DVec3], tolerance: f64) -> Option<Polytope> {
    let farthest = |score: &dyn Fn(DVec3) -> f64| best_by(points.iter().copied(), |&point| score(point));
    let a = farthest(&|point| point.x)?;
    let b = farthest(&|point| point.distance_squared(a))?;
    let c = farthest(&|point| (point - a).cross(b - a).length_squared())?;
    let normal = (b - a).cross(c - a).try_normalize()?;
    let d = farthest(&|point| normal.dot(point - a).abs())?;
    if normal.dot(d - a).abs() <= 10.0 * tolerance {
        return None;
    }
    let mut polytope = Polytope::default();
    polytope.restart([a, b, c, d]);
    let mut outside = points.to_vec();
    while let Some(&next) = outside.last() {
        let seen = polytope.triangles.iter().find(|triangle| triangle.normal.dot(next) - triangle.offset > tolerance);
        let index = match seen {
            Some(triangle) => best_by(0..outside.len(), |&index| triangle.normal.dot(outside[index]))?,
            None => outside.len() - 1,
        };
        let point = outside.swap_remove(index);
        if seen.is_some() {
            polytope.grow(point, 1e-6 * tolerance);
        }
    }
    Some(polytope)
}

/// The convex outline of coplanar points, anticlockwise about `normal`, without points along its edges.
fn outline(points: &[DVec3], normal: DVec3, tolerance: f64) -> Vec<DVec3> {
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
