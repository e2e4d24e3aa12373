//! A convex polytope that grows a point at a time, for hull building and penetration depth.

use glam::DVec3;

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Anticlockwise from outside.
    pub corners: [usize; 3],
    pub normal: DVec3,
    /// `normal · point` on the plane; infinite for a sliver, which is then never the nearest or seen.
    pub offset: f64,
}

#[derive(Default)]
pub struct Polytope {
    pub points: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    horizon: Vec<(usize, usize)>,
}

impl Polytope {
    /// Becomes a tetrahedron.
    pub fn restart(&mut self, points: [DVec3; 4]) {
        let [a, b, c, d] = points;
        let flipped = (b - a).cross(c - a).dot(d - a) > 0.0;
        self.points.clear();
        self.points.extend(points);
        self.triangles.clear();
        for [i, j, k] in [[0, 1, 2], [0, 3, 1], [1, 3, 2], [2, 3, 0]] {
            self.push_triangle(if flipped { [i, k, j] } else { [i, j, k] });
        }
    }

    /// Takes in `point`, replacing the triangles that it stands more than `tolerance` above.
    pub fn grow(&mut self, point: DVec3, tolerance: f64) {
        let mut horizon = std::mem::take(&mut self.horizon);
        self.triangles.retain(|triangle| {
            let seen = triangle.normal.dot(point) - triangle.offset > tolerance;
            if seen {
                let [a, b, c] = triangle.corners;
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    match horizon.iter().position(|&edge| edge == (to, from)) {
                        Some(shared) => drop(horizon.swap_remove(shared)),
                        None => horizon.push((from, to)),
                    }
                }
            }
            !seen
        });
        self.points.push(point);
        for (from, to) in horizon.drain(..) {
            self.push_triangle([from, to, self.points.len() - 1]);
        }
        self.horizon = horizon;
    }

    fn push_triangle(&mut self, corners: [usize; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        self.triangles.push(match (b - a).cross(c - a).try_normalize() {
            Some(normal) => Triangle { corners, normal, offset: normal.dot(a) },
            None => Triangle { corners, normal: DVec3::ZERO, offset: f64::INFINITY },
        });
    }
}

/// The item with the highest score; the first of equals.
pub fn best_by<T>(items: impl IntoIterator<Item = T>, score: impl Fn(&T) -> f64) -> Option<T> {
    let scored = items.into_iter().map(|item| (score(&item), item));
    scored.reduce(|best, next| if next.0 > best.0 { next } else { best }).map(|(_, item)| item)
}
