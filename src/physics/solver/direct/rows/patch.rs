//! The geometry of a contact as the direct solver sees it, with a normal row for each point and friction at the centre
//! of pressure.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::geometry::{MAX_MANIFOLD_POINTS, Pose};
use crate::physics::collision::contact::Contact;
use crate::physics::collision::points::ContactPoint;

#[derive(Clone, Copy)]
pub struct PatchPoint {
    /// The arms from the two centres of mass to the point, in world axes.
    pub arms: [DVec3; 2],
    pub gap: f64,
    /// The distance from the centre of pressure, at which this point's friction resists twisting.
    pub lever: f64,
}

/// All its vectors are in world axes.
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
            gap: point.gap + point.impact_offset,
            lever: point.anchors[0].distance(on_a),
        };
        let (points, center_arms) =
            (contact.points.iter().map(point).collect(), [a.rotation * on_a, b.rotation * on_b]);
        Self {
            normal,
            tangents: normal.any_orthonormal_pair().into(),
            points,
            center_arms,
            carried: contact.belt_contact.as_ref().map_or(DVec3::ZERO, |belt_contact| belt_contact.velocity),
        }
    }
}
