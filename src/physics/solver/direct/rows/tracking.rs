//! Moves the points of a turning contact with its bodies, from substep to substep.
//!
//! A corner stays where it is on its body. A point on a round surface stays on the side that faces the other body. If
//! one body meets the other with a flat face, it is the *carrier*: the normal turns with it, and the points slide over
//! it. Where a body rocks on a curve or an edge, the normal stays on the shortest line between the two cores. Otherwise it stays
//! as it is.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::patch::Patch;
use crate::geometry::{CoreFeature, MAX_MANIFOLD_POINTS, Pose, Ray, Shape};
use crate::physics::collision::contact::Contact;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{CROSSING_COSINE, MAX_CROSSING_SPIN, RIM_COSINE, RIM_FLAT_SINE, RIM_TRAVEL, RUNWAY_DEPTH};

/// A point on one body: `radius` metres from its `core`, toward the other body. It is in the frame of the centre of mass.
#[derive(Clone, Copy, Default)]
pub struct SurfacePoint {
    pub core: DVec3,
    pub radius: f64,
    /// On a cylinder, the unit axis to which the radius stays square. Otherwise it is zero.
    pub axis: DVec3,
    /// On the rim of a cap that lay nearly flat at the start of the stage: the unit direction of the radius then, in world axes.
    last_toward: Option<DVec3>,
}

impl SurfacePoint {
    /// `outward` is the contact's normal out of the body. It and `anchor` are in the body's frame, as is `collider`. A cap that is tilted by less than
    /// `flat_tilt` (rad) lies flat.
    pub fn new(shape: &Shape, collider: &Pose, anchor: DVec3, outward: DVec3, flat_tilt: f64) -> Self {
        if let Shape::Cylinder { radius, .. } = *shape {
            let axis = collider.rotation * DVec3::Y;
            let [radial, facing] =
                [anchor - collider.position, outward].map(|vector| vector.reject_from_normalized(axis));
            if facing.length() > flat_tilt && radial.dot(facing) > RIM_COSINE * radius * facing.length() {
                return Self { core: anchor - facing.normalize() * radius, radius, axis, ..Self::default() };
            }
        }
        Self { core: anchor - outward * shape.convex_radius(), radius: shape.convex_radius(), ..Self::default() }
    }

    /// One that stays where it is on its body.
    pub fn fixed(anchor: DVec3) -> Self {
        Self { core: anchor, ..Self::default() }
    }

    /// From the centre of mass to the point, in world axes like `outward`.
    fn arm(&self, frame: &Pose, outward: DVec3) -> DVec3 {
        frame.rotation * self.core + self.toward(frame, outward).0 * self.radius
    }

    /// The unit direction from the core to the point, and whether that has fallen behind the one that faces `outward`.
    ///
    /// As a cap passes through lying flat, the lowest point of its rim races to the other side. The point follows by at most
    /// `RIM_TRAVEL` in a stage, since its row would otherwise push on one side to lift the other, and throw the body.
    fn toward(&self, frame: &Pose, outward: DVec3) -> (DVec3, bool) {
        if self.axis == DVec3::ZERO {
            return (outward, false);
        }
        let axis = frame.rotation * self.axis;
        if let Some(aside) = self.last_toward.map(|last| axis.cross(last)) {
            let (along, least) = (aside.cross(axis), (outward.dot(aside).abs() / RIM_TRAVEL).max(1e-9));
            if outward.dot(along) < least {
                return ((along * least + aside * outward.dot(aside)).normalize_or_zero(), true);
            }
        }
        (outward.reject_from_normalized(axis).normalize_or_zero(), false)
    }

    /// A point that has fallen behind stays where it is from then on. In catching up, it would lift the body like a cam.
    fn begin_stage(&mut self, frame: &Pose, outward: DVec3) {
        match (self.axis != DVec3::ZERO).then(|| self.toward(frame, outward)) {
            Some((toward, true)) => *self = Self::fixed(self.core + frame.local_vector(toward) * self.radius),
            Some((toward, false)) => self.last_toward = (toward.dot(outward) < RIM_FLAT_SINE).then_some(toward),
            None => {}
        }
    }
}

/// The side whose flat face is touched. If both are flat, it is the larger.
fn carrier_of(contact: &Contact, bodies: [&Body; 2]) -> Option<usize> {
    let [a, b] = [0, 1].map(|side| bodies[side].shape(contact.colliders()[side].index as usize).bounding_radius());
    let larger = usize::from(b > a);
    [larger, 1 - larger].into_iter().find(|&side| contact.is_flat_on(bodies, side))
}

/// How a contact's normal follows its bodies.
#[derive(Clone, Copy)]
pub enum NormalLaw {
    Fixed,
    /// It turns with the flat face of this side.
    Face(usize),
    /// It joins two cores. One that is a line has its unit direction here, in its body's axes, and a point has zero.
    Cores([DVec3; 2]),
}

impl NormalLaw {
    pub fn of(contact: &Contact, bodies: [&Body; 2]) -> Self {
        match carrier_of(contact, bodies) {
            Some(side) => Self::Face(side),
            None => contact.is_rocking.then(|| Self::between_cores(contact, bodies)).flatten().unwrap_or(Self::Fixed),
        }
    }

    /// Whether the normal turns as the body of one `side` moves.
    pub fn turns_with(self, side: usize) -> bool {
        match self {
            Self::Fixed => false,
            Self::Face(carrier) => carrier == side,
            Self::Cores(_) => true,
        }
    }

    fn between_cores(contact: &Contact, bodies: [&Body; 2]) -> Option<Self> {
        let (normal, indices) =
            (bodies[0].motion.frame.rotation * contact.local_normal, contact.colliders().map(|id| id.index as usize));
        let line = |side: usize, outward: DVec3| {
            let (body, offset) = (bodies[side], bodies[side].collider_offset(indices[side]));
            match body.shape(indices[side]).core_toward(offset.local_vector(body.motion.frame.local_vector(outward))) {
                CoreFeature::Point => Some(DVec3::ZERO),
                CoreFeature::Line(direction) => Some(offset.rotation * direction),
                CoreFeature::Other => None,
            }
        };
        let mut lines = [line(0, normal)?, line(1, -normal)?];
        let [a, b] = [0, 1].map(|side| bodies[side].motion.frame.rotation * lines[side]);
        // Lines that lie side by side have no one nearest point, and where they turn quickly it runs off their ends. They then count as
        // a line and a point.
        let (cosine, turning) = (
            a.dot(b).abs(),
            bodies[0].angular_velocity().cross(a).length() + bodies[1].angular_velocity().cross(b).length(),
        );
        if cosine > CROSSING_COSINE || turning > MAX_CROSSING_SPIN * (1.0 - cosine * cosine) && a != DVec3::ZERO {
            lines[1] = DVec3::ZERO;
        }
        let is_round = (0..2).any(|side| bodies[side].shape(indices[side]).roundness() > 0.0);
        (is_round || !lines.contains(&DVec3::ZERO)).then_some(Self::Cores(lines))
    }
}

/// One of a contact's points on each of its bodies.
fn surface_points(contact: &Contact, bodies: [&Body; 2], anchors: [DVec3; 2]) -> [SurfacePoint; 2] {
    let against = -bodies[1].motion.frame.local_vector(bodies[0].motion.frame.rotation * contact.local_normal);
    let on = |side: usize, outward: DVec3| {
        let (body, index) = (bodies[side], contact.colliders()[side].index as usize);
        SurfacePoint::new(
            body.shape(index),
            &body.collider_pose(index, Pose::IDENTITY),
            anchors[side],
            outward,
            contact.points.flat_tilt(),
        )
    };
    [on(0, contact.local_normal), on(1, against)]
}

/// See [`Tracking::runway`].
fn runway(contact: &Contact, bodies: [&Body; 2], side: usize) -> (DVec3, f64) {
    let (carrier, index, anchor) =
        (bodies[side], contact.colliders()[side].index as usize, contact.center_of_pressure()[side]);
    let frame = &carrier.motion.frame;
    let outward = frame.local_vector(bodies[0].motion.frame.rotation * contact.local_normal) * [1.0, -1.0][side];
    let passing = bodies[1 - side].velocity() - carrier.motion.velocity_at(frame.rotation * anchor);
    let along = frame.local_vector(passing).reject_from_normalized(outward).normalize_or_zero();
    if along == DVec3::ZERO || !carrier.is_convex() {
        return (DVec3::ZERO, f64::INFINITY);
    }
    // A ray comes back from beyond the edge, just under the face.
    let (shape, far) = (carrier.shape(index), 2.0 * carrier.bounding_radius);
    let ray = Ray { origin: anchor + along * far - outward * (RUNWAY_DEPTH * shape.thickness()), direction: -along };
    (along, ray.hit(shape, &carrier.collider_offset(index)).map_or(0.0, |hit| (far - hit.distance).max(0.0)))
}

pub struct Tracking {
    law: NormalLaw,
    /// As it was at first: in the carrier's axes, or in the world's if there is none.
    normal: DVec3,
    points: ArrayVec<[SurfacePoint; 2], MAX_MANIFOLD_POINTS>,
    /// The centre of pressure.
    center: [SurfacePoint; 2],
    /// In the carrier's axes: the unit direction in which the points slide over it, and how far (m) its face goes on that way.
    runway: (DVec3, f64),
    /// By point: what the solver adds to its true gap (m).
    gap_offsets: [f64; MAX_MANIFOLD_POINTS],
}

impl Tracking {
    pub fn new(contact: &Contact, bodies: [&Body; 2], patch: &Patch) -> Self {
        let (mut tracking, frames) = (Self::of_center(contact, bodies), bodies.map(|body| &body.motion.frame));
        if let NormalLaw::Face(side) = tracking.law
            && contact.is_dynamic[side]
        {
            tracking.runway = runway(contact, bodies, side);
        }
        match patch.points.len() {
            1 => tracking.points.push(tracking.center),
            _ => tracking
                .points
                .extend(contact.points.iter().map(|point| surface_points(contact, bodies, point.anchors))),
        }
        tracking.begin_stage(frames, patch.normal);
        for (index, point) in patch.points.iter().enumerate() {
            tracking.gap_offsets[index] = point.gap - tracking.gap(index, frames);
        }
        tracking
    }

    /// It follows only the normal and the centre of pressure.
    pub fn of_center(contact: &Contact, bodies: [&Body; 2]) -> Self {
        let (law, normal) = (NormalLaw::of(contact, bodies), bodies[0].motion.frame.rotation * contact.local_normal);
        Self {
            law,
            normal: if let NormalLaw::Face(side) = law {
                bodies[side].motion.frame.local_vector(normal)
            } else {
                normal
            },
            points: ArrayVec::new(),
            center: surface_points(contact, bodies, contact.center_of_pressure()),
            runway: (DVec3::ZERO, f64::INFINITY),
            gap_offsets: [0.0; MAX_MANIFOLD_POINTS],
        }
    }

    /// The gap (m) of the point with this index, with the bodies at `frames`.
    pub fn gap(&self, index: usize, frames: [&Pose; 2]) -> f64 {
        self.measure(&self.points[index], frames, self.normal_at(frames)).1 + self.gap_offsets[index]
    }

    /// From each centre of mass to the centre of pressure, with the bodies at `frames`.
    pub fn center_arms(&self, frames: [&Pose; 2]) -> [DVec3; 2] {
        self.center_at(frames).1
    }

    /// The normal, and the arms to the centre of pressure, with the bodies at `frames`.
    pub fn center_at(&self, frames: [&Pose; 2]) -> (DVec3, [DVec3; 2]) {
        let normal = self.normal_at(frames);
        (normal, self.measure(&self.center, frames, normal).0)
    }

    /// The vector whose cross product with one side's mean arm is how far a `rotation` carries its surface past the contact.
    /// A round surface unrolls an arc. Any other carries the point along a chord, which is 2·tan(θ/2) times the mean arm.
    pub fn sliding_turn(&self, side: usize, rotation: DQuat) -> DVec3 {
        let is_chord = self.center[side].radius == 0.0 && rotation.w > std::f64::consts::FRAC_1_SQRT_2;
        if is_chord { rotation.xyz() * (2.0 / rotation.w) } else { rotation.to_scaled_axis() }
    }

    /// Notes where the points on rims are, with the bodies at `frames`.
    fn begin_stage(&mut self, frames: [&Pose; 2], normal: DVec3) {
        for pair in self.points.iter_mut().chain([&mut self.center]) {
            for ((point, frame), outward) in pair.iter_mut().zip(frames).zip([normal, -normal]) {
                point.begin_stage(frame, outward);
            }
        }
    }

    /// Gives a patch the geometry that it has with the bodies at `frames`, from which the next stage goes on.
    pub fn update(&mut self, patch: &mut Patch, frames: [&Pose; 2]) {
        (patch.normal, patch.center_arms) = self.center_at(frames);
        for ((point, surfaces), offset) in patch.points.iter_mut().zip(&self.points).zip(self.gap_offsets) {
            let (arms, gap) = self.measure(surfaces, frames, patch.normal);
            (point.arms, point.gap) = (arms, gap + offset);
        }
        patch.tangents = patch.normal.any_orthonormal_pair().into();
        self.begin_stage(frames, patch.normal);
    }

    fn normal_at(&self, frames: [&Pose; 2]) -> DVec3 {
        match self.law {
            NormalLaw::Fixed => self.normal,
            NormalLaw::Face(side) => frames[side].rotation * self.normal,
            NormalLaw::Cores(lines) => {
                let [a, b] = [0, 1].map(|side| frames[side].rotation * lines[side]);
                let direction = if lines.contains(&DVec3::ZERO) {
                    let apart = frames[1].point(self.center[1].core) - frames[0].point(self.center[0].core);
                    apart - (a + b) * apart.dot(a + b)
                } else {
                    a.cross(b)
                };
                (direction * direction.dot(self.normal).signum()).normalize_or(self.normal)
            }
        }
    }

    /// The arms and the gap of one point.
    fn measure(
        &self,
        [on_a, on_b]: &[SurfacePoint; 2],
        frames @ [a, b]: [&Pose; 2],
        normal: DVec3,
    ) -> ([DVec3; 2], f64) {
        let mut arms = [on_a.arm(a, normal), on_b.arm(b, -normal)];
        let apart = (b.position - a.position) + (arms[1] - arms[0]);
        let slid = apart.reject_from_normalized(normal);
        match self.law {
            NormalLaw::Fixed => {}
            NormalLaw::Face(side) => {
                // A point that ran on past the edge would tip a loose plank over.
                let (slid, along) = (if side == 0 { slid } else { -slid }, frames[side].rotation * self.runway.0);
                arms[side] += slid - along * (slid.dot(along) - self.runway.1).max(0.0);
            }
            NormalLaw::Cores([on_a, on_b]) => {
                let (on_a, on_b) = (a.rotation * on_a, b.rotation * on_b);
                let cosine = on_a.dot(on_b);
                let share = slid / (1.0 - cosine * cosine).max(1e-6);
                arms[0] += on_a * share.dot(on_a - on_b * cosine);
                arms[1] -= on_b * share.dot(on_b - on_a * cosine);
            }
        }
        (arms, apart.dot(normal))
    }
}
