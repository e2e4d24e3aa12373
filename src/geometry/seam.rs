//! Lets a shape glide from one floor piece onto the next.
//!
//! To a piece on its own, a box that arrives level with its top is running into its side. But if a face of either
//! still keeps the two apart when they meet, they meet on that face, whichever feature is nearest now.

use glam::DVec3;

use super::gjk::Difference;
use super::{Pose, Shape, best_by};

/// Shape B moving by `travel` through shape A's frame.
pub struct Glide<'a> {
    pub shapes: [&'a Shape; 2],
    pub b_in_a: &'a Pose,
    pub travel: DVec3,
    /// The height of step (m) that is ridden over.
    pub step: f64,
}

impl Glide<'_> {
    /// The normal, from A toward B, of a `wanted` face that keeps the shapes apart for `share` of the travel.
    pub fn face(&self, share: f64, wanted: impl Fn(DVec3) -> bool) -> Option<DVec3> {
        let [a, b] = self.shapes;
        let (difference, rounding) = (Difference { a, b, b_in_a: self.b_in_a }, a.rounding() + b.rounding());
        let clears = |&face: &DVec3| {
            wanted(face) && difference.gap_along(face) - rounding + share * self.travel.dot(face).min(0.0) >= -self.step
        };
        let faces = flat_normals(a).chain(flat_normals(b).map(|face| self.b_in_a.rotation * -face));
        best_by(faces.filter(clears), |face| difference.gap_along(*face))
    }
}

fn flat_normals(shape: &Shape) -> impl Iterator<Item = DVec3> {
    let (axes, faces): (&[DVec3], &[_]) = match shape {
        Shape::Box { .. } => (&DVec3::AXES, &[]),
        Shape::Cylinder { .. } => (&[DVec3::Y], &[]),
        Shape::Hull(hull) => (&[], &hull.faces),
        Shape::Sphere { .. } | Shape::Capsule { .. } => (&[], &[]),
    };
    axes.iter().flat_map(|&axis| [axis, -axis]).chain(faces.iter().map(|face| face.normal))
}
