//! A contact as both solvers see it: a normal row a point, and friction at the centre of pressure.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Contact;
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
        let deepest = contact.points.iter().map(|point| point.gap).fold(f64::INFINITY, f64::min);
        let (mut center_arms, mut total) = ([DVec3::ZERO; 2], 0.0);
        let mut points = ArrayVec::<PatchPoint, MAX_MANIFOLD_POINTS>::new();
        for (point, force) in contact.points.iter().zip(contact.forces.normal) {
            let arms = [a.rotation * point.anchors[0], b.rotation * point.anchors[1]];
            // Before there is any force, the points that will land first stand in for it.
            let weight = force + if point.gap < deepest + 1e-3 { 1e-9 } else { 0.0 };
            center_arms = [center_arms[0] + arms[0] * weight, center_arms[1] + arms[1] * weight];
            total += weight;
            points.push(PatchPoint { arms, gap: point.gap + point.leeway, lever: 0.0 });
        }
        let center_arms = center_arms.map(|arm| arm / total);
        points.iter_mut().for_each(|point| point.lever = point.arms[0].distance(center_arms[0]));
        Self {
            normal,
            tangents: normal.any_orthonormal_pair().into(),
            points,
            center_arms,
            carried: contact.ride.map_or(DVec3::ZERO, |ride| ride.velocity),
        }
    }
}
