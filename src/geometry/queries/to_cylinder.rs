//! The separation of a cylinder from a shape with corners, in the cylinder's frame.
//!
//! GJK closes in on a curve only slowly. Here a whole cylinder is measured against one corner, edge or triangle at a time, so
//! that the search is over the other shape's corners alone and ends exactly.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::separation::Separation;
use crate::geometry::math::max_by_score;
use crate::geometry::shapes::convex::Convex;
use crate::geometry::shapes::cylinder::Cylinder;
use crate::geometry::tolerances::{
    CYLINDER_MAX_ROUNDS, ELLIPSE_MAX_ITERATIONS, ELLIPSE_PRECISION, GJK_PRECISION, LEAST_ELLIPSE_WIDTH, MAX_LIFT,
};

/// One to three corners of a shape, each with its number.
pub type Corners = ArrayVec<(DVec3, u8), 3>;

impl Cylinder {
    /// The separation from the convex shape that has this `support` function, or a lower bound on it that is over `margin` (m).
    /// The search starts from `corners`, and leaves the nearest ones there. It is `None` in a deep overlap.
    #[inline]
    pub(super) fn to_polyhedron(
        &self,
        corners: &mut Corners,
        margin: f64,
        support: impl Fn(DVec3) -> (DVec3, u8),
    ) -> Option<Separation> {
        let mut found = self.to_corners(corners, f64::INFINITY)?;
        for _ in 0..CYLINDER_MAX_ROUNDS {
            let next = support(-found.normal);
            let gap = (next.0 - found.on_a).dot(found.normal);
            if gap >= found.distance - GJK_PRECISION || gap > margin {
                return Some(Separation { distance: gap.min(found.distance), ..found });
            }
            if corners.try_push(next).is_ok() {
                found = self.to_corners(corners, f64::INFINITY)?;
                continue;
            }
            let sides = (0..3).filter_map(|replaced| {
                let mut side = corners.clone();
                side[replaced] = next;
                self.to_corners(&mut side, f64::INFINITY).map(|found| (found, side))
            });
            (found, *corners) = max_by_score(sides, |(found, _)| -found.distance)?;
        }
        None
    }

    /// As [`Self::to_polyhedron`], for the point, segment or triangle of the `corners` alone.
    pub(super) fn to_corners(&self, corners: &mut Corners, margin: f64) -> Option<Separation> {
        let (count, all) = (corners.len(), corners.clone());
        let deepest = -MAX_LIFT * self.radius.min(self.half_length);
        // A part is the nearest if no corner lies before the plane through it.
        let judged = |found: Separation| {
            let gap = all.iter().map(|(corner, _)| (*corner - found.on_a).dot(found.normal)).fold(f64::MAX, f64::min);
            let is_nearest = gap >= found.distance - GJK_PRECISION && gap > deepest;
            (is_nearest || gap > margin).then_some(Separation { distance: gap, ..found })
        };
        if let [(a, _), (b, _), (c, _)] = all[..]
            && let Some(found) = self.to_face([a, b, c]).and_then(judged)
        {
            return Some(found);
        }
        for [from, to] in [[0, 1], [1, 2], [2, 0]].into_iter().take(count * (count - 1) / 2) {
            if let Some(found) = self.to_edge(all[from].0, all[to].0).and_then(judged) {
                *corners = Corners::from_iter([all[from], all[to]]);
                return Some(found);
            }
        }
        all.iter().find_map(|&corner| {
            let (distance, normal) = self.signed_distance(corner.0);
            let found = judged(Separation { normal, distance, on_a: corner.0 - normal * distance })?;
            *corners = Corners::from_iter([corner]);
            Some(found)
        })
    }

    /// `None` unless its point that is nearest to the triangle's plane lies over the triangle.
    #[inline]
    fn to_face(&self, [a, b, c]: [DVec3; 3]) -> Option<Separation> {
        let face = (b - a).cross(c - a).try_normalize()?;
        let normal = face * face.dot(a).signum();
        let on_a = self.support(normal);
        let is_over =
            [(a, b), (b, c), (c, a)].iter().all(|&(from, to)| (to - from).cross(on_a - from).dot(face) >= 0.0);
        is_over.then(|| Separation { normal, distance: (a - on_a).dot(normal), on_a })
    }

    /// `None` unless the nearest point of the edge's line is between its ends. Seen along that line, the cylinder is a band
    /// with half an ellipse at each end.
    #[inline]
    fn to_edge(&self, from: DVec3, to: DVec3) -> Option<Separation> {
        let (along, length) = (to - from).normalize_and_length();
        let (level, sine) = along.with_y(0.0).normalize_and_length();
        let level = if sine > LEAST_ELLIPSE_WIDTH { level } else { from.with_y(0.0).try_normalize()? };
        // The unit directions of the band's width and of its length, each toward the line.
        let (across, upward) = (DVec3::Y.cross(level), DVec3::Y * sine - level * along.y);
        let (aside, above) = (from.dot(across), from.dot(upward));
        let (across, upward) = (across * aside.signum(), upward * above.signum());
        let beyond = above.abs() - self.half_length * sine;
        let (normal, on_a) = if beyond < 0.0 && self.radius - aside.abs() < self.radius * along.y.abs() - beyond {
            (across, across * self.radius + DVec3::Y * (above / sine))
        } else {
            let [x, y] = [beyond, aside.abs()].map(|part| part / self.radius);
            let ([cosine, sine], [up, out]) = nearest_on_ellipse(along.y.abs().max(LEAST_ELLIPSE_WIDTH), [x, y])?;
            let rim = level * (cosine * -(along.y * above).signum()) + across * sine;
            (
                (upward * up + across * out).try_normalize()?,
                rim * self.radius + DVec3::Y * self.half_length.copysign(above),
            )
        };
        (0.0..=length).contains(&(on_a - from).dot(along)).then(|| Separation {
            normal,
            distance: (from - on_a).dot(normal),
            on_a,
        })
    }
}

/// The point (a·cos t, sin t) of an ellipse, with t from 0 to π/2, whose normal passes through (x, y). It returns the cosine and the
/// sine, and that normal at any length.
///
/// With cos t = a·x/s and sin t = y/(s + 1 − a²), the reciprocal of their length is nearly linear in s (Moré and Sorensen 1983).
#[inline]
fn nearest_on_ellipse(a: f64, [x, y]: [f64; 2]) -> Option<([f64; 2], [f64; 2])> {
    let (x, shift) = (x.abs().max(LEAST_ELLIPSE_WIDTH).copysign(x), 1.0 - a * a);
    let mut s = if x > 0.0 { (a * x).max(y - shift) } else { a * x };
    for _ in 0..ELLIPSE_MAX_ITERATIONS {
        let inverses = [s.recip(), (s + shift).recip()];
        let (cosine, sine) = (a * x * inverses[0], y * inverses[1]);
        let squared = cosine * cosine + sine * sine;
        if (squared - 1.0).abs() < ELLIPSE_PRECISION {
            return (cosine >= 0.0 && sine >= 0.0).then_some(([cosine, sine], [cosine, a * sine]));
        }
        s += squared * (squared.sqrt() - 1.0) / (cosine * cosine * inverses[0] + sine * sine * inverses[1]);
    }
    None
}
