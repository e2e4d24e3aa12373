//! Avoids ghost contacts with the inner edges of a floor that is made of several flush pieces.
//!
//! Seen from one piece alone, a box that slides in level with its top is about to hit its side. But if a face of either
//! shape still separates the two when they meet, that face gives the contact normal, whichever feature is nearest now.

use glam::DVec3;

use super::gjk::{Difference, MinkowskiDifference, SupportPoint};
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
    /// Of the normals that `accepts` allows, it is the one with the largest gap. `nearest` is about the normal at
    /// which the shapes are nearest now.
    pub fn separating_face(&self, fraction: f64, nearest: DVec3, accepts: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        let [a, b] = self.shapes;
        let (difference, radii) = (MinkowskiDifference::new(a, b, self.b_in_a), a.convex_radius() + b.convex_radius());
        // A face that the other shape's nearest point lies behind is passed over, with no search.
        let SupportPoint { point, on_a, .. } = difference.support(nearest);
        let (on_b, on_a, least) = (on_a - point, self.b_in_a.local_point(on_a), radii - self.step_height);
        let mut best = (None, f64::NEG_INFINITY);
        // `height` is that of the nearest point over the face, which the gap cannot exceed.
        let mut consider = |normal: DVec3| {
            let (height, needed) = (-point.dot(normal), least - fraction * self.travel.dot(normal).min(0.0));
            if height >= needed.max(best.1) && accepts(normal) {
                let gap = difference.gap_along(normal);
                best = if gap >= needed && gap > best.1 { (Some(normal), gap) } else { best };
            }
        };
        a.faces_toward(on_b, least, &mut consider);
        b.faces_toward(on_a, least, |normal| consider(difference.basis * -normal));
        best.0
    }
}
