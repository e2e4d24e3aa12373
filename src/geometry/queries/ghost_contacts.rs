//! Avoids ghost contacts with the inner edges of a floor that is made of several flush pieces.
//!
//! Seen from one piece alone, a box that slides in level with its top is about to hit its side. But if a face of either
//! shape still separates the two when they meet, that face gives the contact normal, whichever feature is nearest now.

use glam::DVec3;

use super::gjk::MinkowskiDifference;
use crate::geometry::math::max_by_score;
use crate::geometry::math::pose::Pose;
use crate::geometry::shapes::Shape;

/// Two shapes A and B, of which B translates through A's frame.
pub struct SlidingPair<'a> {
    pub shapes: [&'a Shape; 2],
    /// B's pose at the start of the motion.
    pub b_in_a: &'a Pose,
    /// B's translation (m).
    pub travel: DVec3,
    /// The height (m) of a ledge that B may ride over.
    pub step_height: f64,
}

impl SlidingPair<'_> {
    /// The normal, from A toward B, of a face that separates the shapes for the first `fraction` of the travel.
    /// Of the normals that `accepts` allows, it is the one with the largest gap.
    pub fn separating_face(&self, fraction: f64, accepts: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        let [a, b] = self.shapes;
        let (difference, radii) =
            (MinkowskiDifference { a, b, b_in_a: self.b_in_a }, a.convex_radius() + b.convex_radius());
        let separates = |&normal: &DVec3| {
            accepts(normal)
                && difference.gap_along(normal) - radii + fraction * self.travel.dot(normal).min(0.0)
                    >= -self.step_height
        };
        let normals = a.face_normals().chain(b.face_normals().map(|normal| self.b_in_a.rotation * -normal));
        max_by_score(normals.filter(separates), |normal| difference.gap_along(*normal))
    }
}
