//! A convex polytope that grows a point at a time, for hull building and penetration depth.

use glam::DVec3;

use crate::geometry::tolerances::{HULL_SLIVER, HULL_SURE_HEIGHT};

#[derive(Clone, Copy)]
pub struct Triangle {
    /// Indices into the polytope's points, anticlockwise seen from outside.
    pub corners: [usize; 3],
    pub normal: DVec3,
    /// The plane is `normal · point = offset`. A degenerate triangle gets an infinite offset, so that it is never the
    /// nearest one, and no point seems to lie above it.
    pub offset: f64,
}

#[derive(Default)]
pub struct Polytope {
    pub points: Vec<DVec3>,
    pub triangles: Vec<Triangle>,
    /// Scratch memory: the edges between the triangles that a new point sees and those that it does not.
    horizon: Vec<(usize, usize)>,
}

impl Polytope {
    /// Resets the polytope to a tetrahedron, keeping its memory.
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

    /// Adds `point` as a vertex, replacing the triangles that it is more than `tolerance` (m) above.
    pub fn grow(&mut self, point: DVec3, tolerance: f64) {
        self.replace_visible(point, |triangle, _| triangle.normal.dot(point) - triangle.offset > tolerance);
    }

    /// The same for every triangle that `point` is above at all, by exact arithmetic. The polytope then stays closed and
    /// convex, however nearly its points lie in one plane or on one line.
    pub fn grow_exactly(&mut self, point: DVec3) {
        let exact = |DVec3 { x, y, z }| robust::Coord3D { x, y, z };
        let kept = self.replace_visible(point, |triangle, points| {
            let ([a, b, c], height) = (triangle.corners, triangle.normal.dot(point) - triangle.offset);
            match height.is_finite()
                && height.abs()
                    > HULL_SURE_HEIGHT * ((point - points[a]).abs().element_sum() + points[a].abs().element_sum())
            {
                true => height > 0.0,
                false => robust::orient3d(exact(points[a]), exact(points[b]), exact(points[c]), exact(point)) < 0.0,
            }
        });
        for triangle in &mut self.triangles[kept..] {
            let [a, b, c] = triangle.corners.map(|corner| self.points[corner]);
            if (b - a).cross(c - a).length_squared()
                < HULL_SLIVER.powi(2) * a.distance_squared(b) * a.distance_squared(c)
            {
                (triangle.normal, triangle.offset) = (DVec3::ZERO, f64::INFINITY);
            }
        }
    }

    /// Returns how many triangles stay. The new ones come after those.
    #[inline]
    fn replace_visible(&mut self, point: DVec3, is_visible: impl Fn(&Triangle, &[DVec3]) -> bool) -> usize {
        let mut horizon = std::mem::take(&mut self.horizon);
        self.triangles.retain(|triangle| {
            let is_visible = is_visible(triangle, &self.points);
            if is_visible {
                let [a, b, c] = triangle.corners;
                for (from, to) in [(a, b), (b, c), (c, a)] {
                    match horizon.iter().position(|&edge| edge == (to, from)) {
                        Some(shared) => drop(horizon.swap_remove(shared)),
                        None => horizon.push((from, to)),
                    }
                }
            }
            !is_visible
        });
        let kept = self.triangles.len();
        self.points.push(point);
        for (from, to) in horizon.drain(..) {
            self.push_triangle([from, to, self.points.len() - 1]);
        }
        self.horizon = horizon;
        kept
    }

    fn push_triangle(&mut self, corners: [usize; 3]) {
        let [a, b, c] = corners.map(|corner| self.points[corner]);
        self.triangles.push(match (b - a).cross(c - a).try_normalize() {
            Some(normal) => Triangle { corners, normal, offset: normal.dot(a) },
            None => Triangle { corners, normal: DVec3::ZERO, offset: f64::INFINITY },
        });
    }
}
