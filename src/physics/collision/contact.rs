//! A lasting manifold between two colliders, with the forces that it last carried.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::ColliderId;
use super::approach::{Approach, nearness, turning_travel};
use super::forces::KeptForces;
use super::points::{ContactPoint, Points};
use crate::geometry::{MAX_MANIFOLD_POINTS, Pose, Shape};
use crate::physics::arena::Arena;
use crate::physics::body::{Body, BodyId};
use crate::physics::cache::prefetch;
use crate::physics::conveyor::Ride;

/// Points this near (m) are kept though they do not touch, so that the solver stops a body just as it arrives.
pub const CONTACT_MARGIN: f64 = 0.02;
/// A manifold is kept while its bodies have moved less than this share of the smaller collider, or this many radians.
const REUSE_TOLERANCE: f64 = 2e-3;

/// A floor's edge up to this high (m), and this share of the smaller collider, is a seam rather than an obstacle.
const SEAM_STEP: f64 = 2e-3;
const SEAM_SHARE: f64 = 0.01;

/// Iteration treats a light body under one this many times heavier as a spring.
const LOPSIDED_MASS_RATIO: f64 = 8.0;

/// What sorting a contact into an island and a colour needs. These are kept apart, so that those passes are quick.
#[derive(Clone, Copy)]
pub struct Brief {
    pub bodies: [BodyId; 2],
    pub is_dynamic: [bool; 2],
    pub is_lopsided: bool,
    pub may_ride: bool,
    pub color: u8,
    pub point_count: u8,
    /// Whether it touches a sleeper, and whether an impact is in sight.
    pub disturbs: bool,
    pub has_arrival: bool,
}

/// What every contact uses is at the start, and its spare points are at the end.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Contact {
    pub bodies: [BodyId; 2],
    shapes: [u32; 2],
    pub is_dynamic: [bool; 2],
    /// Whether both are dynamic, and one is far heavier.
    pub is_lopsided: bool,
    /// Its place in the heap solver's graph colouring.
    pub color: u8,
    /// Whether one body has a conveyor.
    pub may_ride: bool,

    /// Whether neither shape is round, so that a manifold of any number of points can be kept.
    is_angular: bool,
    /// Seconds until its next impact; infinite if none is in sight.
    pub arrival: f64,
    pub friction: f64,
    pub restitution: f64,
    /// The reach (m) of the smaller collider.
    pub size: f64,

    pub forces: KeptForces,
    /// The second body in the first one's frame, when the manifold was made.
    made_at: ([f32; 3], [f32; 4]),
    /// From the first body toward the second, in the first one's axes.
    pub local_normal: DVec3,
    /// Set while one body lies on the other's conveyor.
    pub ride: Option<Box<Ride>>,
    pub points: Points,
}

const _: () = assert!(size_of::<Contact>() <= 5 * 64);

impl Contact {
    pub fn new(colliders: [ColliderId; 2], bodies: &Arena<Body>) -> Self {
        let [a, b] = colliders.map(|collider| &bodies[collider.body].def);
        let shapes = colliders.map(|ColliderId { body, index }| &bodies[body].def.colliders[index as usize].shape);
        let (reaches, masses) = (shapes.map(Shape::reach), colliders.map(|collider| bodies[collider.body].mass()));
        let lighter = masses[0].min(masses[1]);
        Self {
            bodies: colliders.map(|collider| collider.body),
            shapes: colliders.map(|collider| collider.index),
            friction: (a.friction * b.friction).sqrt(),
            restitution: a.restitution.max(b.restitution),
            size: reaches[0].min(reaches[1]),
            arrival: f64::INFINITY,
            ride: None,
            local_normal: DVec3::Y,
            points: Points::default(),
            forces: KeptForces::default(),
            color: u8::MAX,
            is_dynamic: masses.map(|mass| mass > 0.0),
            is_lopsided: lighter > 0.0 && masses[0].max(masses[1]) > LOPSIDED_MASS_RATIO * lighter,
            may_ride: false,

            is_angular: shapes.iter().all(|shape| matches!(shape, Shape::Box { .. } | Shape::Hull(_))),
            made_at: Default::default(),
        }
    }

    pub fn colliders(&self) -> [ColliderId; 2] {
        [0, 1].map(|side| ColliderId { body: self.bodies[side], index: self.shapes[side] })
    }

    /// Whether it touches, or may within the step.
    pub fn is_touching(&self) -> bool {
        !self.points.is_empty()
    }

    /// Whether the bodies really touch now.
    pub fn is_closed(&self) -> bool {
        const CLOSED: f64 = 1e-3;
        self.bears() || self.points.iter().any(|point| point.gap < CLOSED)
    }

    /// On each body, in the frame of its centre of mass.
    #[inline]
    pub fn center_of_pressure(&self) -> [DVec3; 2] {
        let (first, mean) = (self.points.anchors(), self.points.mean_offsets(&self.forces.normal));
        [first[0] + mean[0], first[1] + mean[1]]
    }

    pub fn bears(&self) -> bool {
        self.forces.normal.iter().any(|&force| force > 0.0)
    }

    pub fn update(&mut self, bodies: &Arena<Body>, gravity: DVec3, duration: f64) -> Brief {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        if !self.still_fits(&b_in_a, a.reach.min(b.reach)) {
            self.rebuild([a, b], &b_in_a, gravity, duration);
        }
        let normals = [self.local_normal, b_in_a.local_vector(self.local_normal)];
        self.points.measure_gaps(normals, b_in_a.position.dot(self.local_normal));
        self.foresee_impact([a, b], gravity, duration);
        if std::mem::replace(
            &mut self.may_ride,
            self.is_dynamic != [true; 2] && !(a.belts.is_empty() && b.belts.is_empty()),
        ) || self.may_ride
        {
            match (Ride::find([a, b], self.local_normal).filter(|_| self.is_touching()), &mut self.ride) {
                (Some(ride), Some(kept)) => **kept = ride,
                (ride, kept) => *kept = ride.map(Box::new),
            }
        }
        Brief { disturbs: self.is_touching() && (a.is_asleep() || b.is_asleep()), ..self.brief() }
    }

    pub(super) fn brief(&self) -> Brief {
        let Self { bodies, is_dynamic, is_lopsided, may_ride, color, .. } = *self;
        Brief {
            bodies,
            is_dynamic,
            is_lopsided,
            may_ride,
            color,
            point_count: self.points.len() as u8,
            disturbs: false,
            has_arrival: self.arrival.is_finite(),
        }
    }

    /// Up to the end of its first `points`.
    #[inline(always)]
    pub fn prefetch(&self, points: u8) {
        prefetch(self, 4 + usize::from(points > 1));
    }

    /// On a round shape, only a face is kept: fewer points may be rolling, and must follow the surface.
    fn still_fits(&self, b_in_a: &Pose, body_reach: f64) -> bool {
        self.points.len() >= if self.is_angular { 1 } else { 3 } && {
            let (position, rotation) =
                (DVec3::from(self.made_at.0.map(f64::from)), DQuat::from_array(self.made_at.1.map(f64::from)));
            let (anchor, change) = (self.points.anchors()[1], b_in_a.rotation.conjugate() * rotation);
            let shift = b_in_a.local_vector(b_in_a.position - position) + (anchor - change * anchor);
            shift.length() + 2.0 * change.xyz().length() * body_reach < REUSE_TOLERANCE * self.size
        }
    }

    fn rebuild(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, gravity: DVec3, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        // `None` where it would change nothing.
        let [offset_a, offset_b] = [(a, index_a), (b, index_b)]
            .map(|(body, index)| body.centered.is_none().then(|| body.collider_offset(index)));
        let into_a = |vector: DVec3| {
            let in_body = a.motion.frame.local_vector(vector);
            offset_a.map_or(in_body, |offset| offset.local_vector(in_body))
        };
        let start = b.collider_pose(index_b, *b_in_a);
        let turning = turning_travel(a, index_a, duration) + turning_travel(b, index_b, duration);
        let approach = Approach {
            shapes: [a.shape(index_a), b.shape(index_b)],
            start: offset_a.map_or(start, |offset| offset.local_pose(&start)),
            travel: into_a(b.motion.velocity - a.motion.velocity) * duration,
            near: nearness(self.size) + turning,
            turning,
        };
        let (mut manifold, mut meeting) = approach.manifold();
        if self.is_dynamic != [true; 2] {
            let up = into_a(if self.is_dynamic[0] { gravity } else { -gravity }).normalize_or_zero();
            (manifold, meeting) = approach
                .over_seam(&manifold, (SEAM_SHARE * self.size).min(SEAM_STEP), up)
                .unwrap_or((manifold, meeting));
        }
        let smaller = usize::from(b.reach < a.reach);
        let old_points: ArrayVec<DVec3, MAX_MANIFOLD_POINTS> =
            self.points.iter().map(|point| point.anchors[smaller]).collect();

        let placed = |offset: Option<Pose>, point: DVec3| offset.map_or(point, |offset| offset.point(point));
        self.points.replace(manifold.points.iter().map(|point| ContactPoint {
            anchors: [
                placed(offset_a, point.on_a),
                placed(offset_b, meeting.local_point(point.on_a + manifold.normal * point.gap)),
            ],
            gap: point.gap,
            leeway: 0.0,
        }));
        (self.local_normal, self.made_at) = (
            offset_a.map_or(manifold.normal, |offset| offset.rotation * manifold.normal),
            (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into()),
        );
        if (old_points.len(), self.points.len()) != (1, 1) {
            self.inherit_forces(&old_points, smaller);
        }
    }

    /// Each old point hands its force to the nearest new one on the `smaller` body, where sliding moves them least.
    fn inherit_forces(&mut self, old_points: &[DVec3], smaller: usize) {
        let old_forces = std::mem::take(&mut self.forces.normal);
        for (old, force) in old_points.iter().zip(old_forces) {
            let distance = |index: &usize| self.points.get(*index).anchors[smaller].distance_squared(*old);
            match (0..self.points.len()).min_by(|i, j| distance(i).total_cmp(&distance(j))) {
                Some(nearest) => self.forces.normal[nearest] += force,
                None => self.forces = KeptForces::default(),
            }
        }
    }
}
