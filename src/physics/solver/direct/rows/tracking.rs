//! Moves the points of a turning contact with its bodies, from substep to substep.
//!
//! A corner stays where it is on its body. A point on a round surface stays on the side that faces the other body. If
//! one body meets the other with a flat face, it is the *carrier*: the normal turns with it, and the points slide over
//! it. Otherwise the normal stays as it is.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::patch::Patch;
use crate::geometry::{MAX_MANIFOLD_POINTS, Pose, Shape};
use crate::physics::collision::contact::Contact;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{RIM_COSINE, RIM_MIN_TILT};

/// A point on one body: `radius` metres from its `core`, toward the other body. It is in the frame of the centre of mass.
#[derive(Clone, Copy, Default)]
pub struct SurfacePoint {
    pub core: DVec3,
    pub radius: f64,
    /// On a cylinder, the unit axis to which the radius stays square. Otherwise it is zero.
    pub axis: DVec3,
}

impl SurfacePoint {
    /// `outward` is the contact's normal out of the body. It and `anchor` are in the body's frame, as is `collider`.
    pub fn new(shape: &Shape, collider: &Pose, anchor: DVec3, outward: DVec3) -> Self {
        if let Shape::Cylinder { radius, .. } = *shape {
            let axis = collider.rotation * DVec3::Y;
            let [radial, facing] =
                [anchor - collider.position, outward].map(|vector| vector.reject_from_normalized(axis));
            if facing.length() > RIM_MIN_TILT && radial.dot(facing) > RIM_COSINE * radius * facing.length() {
                return Self { core: anchor - facing.normalize() * radius, radius, axis };
            }
        }
        Self { core: anchor - outward * shape.convex_radius(), radius: shape.convex_radius(), axis: DVec3::ZERO }
    }

    /// From the centre of mass to the point, in world axes like `outward`.
    fn arm(&self, frame: &Pose, outward: DVec3) -> DVec3 {
        let axis = frame.rotation * self.axis;
        frame.rotation * self.core + (outward - axis * outward.dot(axis)).normalize_or_zero() * self.radius
    }
}

/// The side whose flat face is touched. If both are flat, it is the larger.
pub fn carrier_of(contact: &Contact, bodies: [&Body; 2]) -> Option<usize> {
    let [a, b] = [0, 1].map(|side| bodies[side].shape(contact.colliders()[side].index as usize).bounding_radius());
    let larger = usize::from(b > a);
    [larger, 1 - larger].into_iter().find(|&side| contact.is_flat_on(bodies, side))
}

pub struct Tracking {
    /// The side whose flat face is touched.
    carrier: Option<usize>,
    /// In the carrier's axes, or in the world's if there is none.
    normal: DVec3,
    points: ArrayVec<[SurfacePoint; 2], MAX_MANIFOLD_POINTS>,
    /// The centre of pressure.
    center: [SurfacePoint; 2],
    /// By point: what the solver adds to its true gap (m).
    gap_offsets: [f64; MAX_MANIFOLD_POINTS],
}

impl Tracking {
    pub fn new(contact: &Contact, bodies: [&Body; 2], patch: &Patch) -> Self {
        let (frames, indices) =
            (bodies.map(|body| &body.motion.frame), contact.colliders().map(|id| id.index as usize));
        let shapes = [0, 1].map(|side| bodies[side].shape(indices[side]));
        let carrier = carrier_of(contact, bodies);
        let pair = |anchors: [DVec3; 2]| {
            [(0, patch.normal), (1, -patch.normal)].map(|(side, outward)| {
                let collider = bodies[side].collider_offset(indices[side]);
                SurfacePoint::new(shapes[side], &collider, anchors[side], frames[side].local_vector(outward))
            })
        };
        let mut tracking = Self {
            carrier,
            normal: carrier.map_or(patch.normal, |side| frames[side].local_vector(patch.normal)),
            points: contact.points.iter().map(|point| pair(point.anchors)).collect(),
            center: pair(contact.center_of_pressure()),
            gap_offsets: [0.0; MAX_MANIFOLD_POINTS],
        };
        for (index, point) in patch.points.iter().enumerate() {
            tracking.gap_offsets[index] = point.gap - tracking.gap(index, frames);
        }
        tracking
    }

    /// The gap (m) of the point with this index, with the bodies at `frames`.
    pub fn gap(&self, index: usize, frames: [&Pose; 2]) -> f64 {
        self.measure(&self.points[index], frames).1 + self.gap_offsets[index]
    }

    /// From each centre of mass to the centre of pressure, with the bodies at `frames`.
    pub fn center_arms(&self, frames: [&Pose; 2]) -> [DVec3; 2] {
        self.measure(&self.center, frames).0
    }

    /// The vector whose cross product with one side's mean arm is how far a `rotation` carries its surface past the contact.
    /// A round surface unrolls an arc. Any other carries the point along a chord, which is 2·tan(θ/2) times the mean arm.
    pub fn sliding_turn(&self, side: usize, rotation: DQuat) -> DVec3 {
        let is_chord = self.center[side].radius == 0.0 && rotation.w > std::f64::consts::FRAC_1_SQRT_2;
        if is_chord { rotation.xyz() * (2.0 / rotation.w) } else { rotation.to_scaled_axis() }
    }

    /// Gives a patch the geometry that it has with the bodies at `frames`.
    pub fn update(&self, patch: &mut Patch, frames: [&Pose; 2]) {
        for ((point, surfaces), offset) in patch.points.iter_mut().zip(&self.points).zip(self.gap_offsets) {
            let (arms, gap) = self.measure(surfaces, frames);
            (point.arms, point.gap) = (arms, gap + offset);
        }
        (patch.normal, patch.center_arms) = (self.normal_at(frames), self.center_arms(frames));
        patch.tangents = patch.normal.any_orthonormal_pair().into();
    }

    fn normal_at(&self, frames: [&Pose; 2]) -> DVec3 {
        self.carrier.map_or(self.normal, |side| frames[side].rotation * self.normal)
    }

    /// The arms and the gap of one point.
    fn measure(&self, [on_a, on_b]: &[SurfacePoint; 2], frames @ [a, b]: [&Pose; 2]) -> ([DVec3; 2], f64) {
        let normal = self.normal_at(frames);
        let mut arms = [on_a.arm(a, normal), on_b.arm(b, -normal)];
        let apart = (b.position - a.position) + (arms[1] - arms[0]);
        let slid = apart.reject_from_normalized(normal);
        match self.carrier {
            Some(0) => arms[0] += slid,
            Some(_) => arms[1] -= slid,
            None => {}
        }
        (arms, apart.dot(normal))
    }
}
