//! A contact as the direct solver sees it: a normal row a point, and friction at the centre of pressure.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::contact::Contact;
use super::points::ContactPoint;
use crate::geometry::{MAX_MANIFOLD_POINTS, Pose};

#[derive(Clone, Copy)]
pub struct PatchPoint {
    /// From each centre of mass, in world axes.
    pub arms: [DVec3; 2],
    pub gap: f64,
    /// The distance from the centre of pressure, at which this point's friction resists twisting.
    pub lever: f64,
}

/// In world axes.
#[derive(Clone)]
pub struct Patch {
    pub normal: DVec3,
    pub tangents: [DVec3; 2],
    pub points: ArrayVec<PatchPoint, MAX_MANIFOLD_POINTS>,
    /// From each centre of mass to the centre of pressure.
    pub center_arms: [DVec3; 2],
    /// The relative velocity that friction pulls toward: zero, except on a belt.
    pub carried: DVec3,
}

impl Patch {
    pub fn new(contact: &Contact, [a, b]: [&Pose; 2]) -> Self {
        let normal = a.rotation * contact.local_normal;
        let [on_a, on_b] = contact.center_of_pressure();
        let point = |point: ContactPoint| PatchPoint {
            arms: [a.rotation * point.anchors[0], b.rotation * point.anchors[1]],
            gap: point.gap + point.leeway,
            lever: point.anchors[0].distance(on_a),
        };
        let (points, center_arms) =
            (contact.points.iter().map(point).collect(), [a.rotation * on_a, b.rotation * on_b]);
        Self {
            normal,
            tangents: normal.any_orthonormal_pair().into(),
            points,
            center_arms,
            carried: contact.ride.as_ref().map_or(DVec3::ZERO, |ride| ride.velocity),
        }
    }
}
