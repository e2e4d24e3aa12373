//! The distance between the cores of two convex shapes, by GJK (Gilbert, Johnson and Keerthi 1988).

use arrayvec::ArrayVec;
use glam::DVec3;

use super::separation::Separation;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;
use crate::geometry::tolerances::{DEGENERATE_TETRAHEDRON, GJK_CONVERGENCE, GJK_MAX_ITERATIONS, GJK_TOUCHING};

/// The Minkowski difference A − B of two cores, in A's frame. It holds the origin when they overlap.
pub struct MinkowskiDifference<'a> {
    pub a: &'a Shape,
    pub b: &'a Shape,
    pub b_in_a: &'a Pose,
}

/// A point of the Minkowski difference, with the point of A that it came from.
#[derive(Clone, Copy)]
pub struct SupportPoint {
    pub point: DVec3,
    pub on_a: DVec3,
}

pub type Simplex = ArrayVec<SupportPoint, 4>;

impl MinkowskiDifference<'_> {
    pub fn support(&self, direction: DVec3) -> SupportPoint {
        let on_a = self.a.support(direction);
        SupportPoint { point: on_a - self.b.support_at(self.b_in_a, -direction), on_a }
    }

    /// The gap between the cores along the unit vector `normal`. It is a lower bound on their distance.
    pub fn gap_along(&self, normal: DVec3) -> f64 {
        -self.support(normal).point.dot(normal)
    }
}

/// The separation of the cores. If they overlap, the error holds a simplex that reaches the origin, for EPA to start
/// from.
#[expect(clippy::result_large_err, reason = "overlap is as common as distance, and boxing would allocate")]
pub fn distance(difference: &MinkowskiDifference) -> Result<Separation, Simplex> {
    let mut nearest = difference.support(difference.b_in_a.position);
    let mut simplex = Simplex::from_iter([nearest]);
    for _ in 0..GJK_MAX_ITERATIONS {
        let squared = nearest.point.length_squared();
        if squared < GJK_TOUCHING * GJK_TOUCHING {
            return Err(simplex);
        }
        let next = difference.support(-nearest.point);
        if squared - next.point.dot(nearest.point) <= GJK_CONVERGENCE * squared {
            break;
        }
        simplex.push(next);
        let Some((closer, support)) = closest_to_origin(&simplex) else { return Err(simplex) };
        if closer.point.length_squared() >= squared {
            break;
        }
        (nearest, simplex) = (closer, support);
    }
    let distance = nearest.point.length();
    Ok(Separation { normal: -nearest.point / distance, distance, on_a: nearest.on_a })
}

/// The simplex's point nearest to the origin, and the vertices that span that point. It is `None` if the simplex is a
/// tetrahedron that contains the origin.
pub fn closest_to_origin(simplex: &[SupportPoint]) -> Option<(SupportPoint, Simplex)> {
    let weights = barycentric_origin(simplex);
    if weights[..simplex.len()].iter().all(|&weight| weight > 0.0) {
        if simplex.len() == 4 {
            return None;
        }
        let blend =
            |part: fn(&SupportPoint) -> DVec3| simplex.iter().zip(weights).map(|(v, weight)| part(v) * weight).sum();
        let mut nearest = SupportPoint { point: blend(|v| v.point), on_a: blend(|v| v.on_a) };
        if let [a, b, c] = simplex {
            // Very near the origin, the weighted sum's direction is mostly rounding. The plane's normal is not.
            let normal = (b.point - a.point).cross(c.point - a.point);
            nearest.point = nearest.point.project_onto(normal);
        }
        return Some((nearest, simplex.iter().copied().collect()));
    }
    // The nearest point lies on a side that faces a vertex of negative (or undefined) weight.
    (0..simplex.len())
        .filter(|&index| weights[index] <= 0.0 || weights[index].is_nan())
        .filter_map(|dropped| {
            let mut side: Simplex = simplex.iter().copied().collect();
            side.remove(dropped);
            closest_to_origin(&side)
        })
        .min_by(|(a, _), (b, _)| a.point.length_squared().total_cmp(&b.point.length_squared()))
}

/// The barycentric coordinates of the origin's projection on the simplex's span. They are NaN for a degenerate simplex.
fn barycentric_origin(simplex: &[SupportPoint]) -> [f64; 4] {
    let parts = match *simplex {
        [a, b] => {
            let edge = b.point - a.point;
            [b.point.dot(edge), -a.point.dot(edge), 0.0, 0.0]
        }
        [a, b, c] => {
            let (a, b, c) = (a.point, b.point, c.point);
            let normal = (b - a).cross(c - a);
            [b.cross(c - b).dot(normal), c.cross(a - c).dot(normal), a.cross(b - a).dot(normal), 0.0]
        }
        [a, b, c, d] => {
            let (a, b, c, d) = (a.point, b.point, c.point, d.point);
            let volume = |p: DVec3, q: DVec3, r: DVec3| p.dot((q - p).cross(r - p));
            let parts = [volume(b, c, d), -volume(a, c, d), volume(a, b, d), -volume(a, b, c)];
            let scale = a.distance(b) * a.distance(c) * a.distance(d);
            if parts.iter().sum::<f64>().abs() <= DEGENERATE_TETRAHEDRON * scale {
                return [f64::NAN; 4];
            }
            parts
        }
        _ => [1.0, 0.0, 0.0, 0.0],
    };
    let total: f64 = parts.iter().sum();
    if total == 0.0 { [f64::NAN; 4] } else { parts.map(|part| part / total) }
}
