//! A lasting manifold between two colliders, with the forces that it last carried.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::ColliderId;
use super::approach::{Approach, turning_travel};
use crate::geometry::{MAX_MANIFOLD_POINTS, Pose};
use crate::physics::arena::Arena;
use crate::physics::body::{Body, BodyId};
use crate::physics::conveyor::Ride;

/// Points this near (m) are kept though they do not touch, so that the solver stops a body just as it arrives.
pub const CONTACT_MARGIN: f64 = 0.02;
/// A manifold is kept while its bodies have moved less than this share of the smaller collider, or this many radians.
const REUSE_TOLERANCE: f64 = 2e-3;

/// A floor's edge up to this high (m), and this share of the smaller collider, is a seam rather than an obstacle.
const SEAM_STEP: f64 = 2e-3;
const SEAM_SHARE: f64 = 0.01;

#[derive(Clone, Copy)]
pub struct ContactPoint {
    /// On each body, in the frame of its centre of mass.
    pub anchors: [DVec3; 2],
    /// m; negative in overlap.
    pub gap: f64,
    /// m, added to the gap for the other solvers when an impact is foreseen here. They then leave it alone, unless
    /// something brings it on much sooner.
    pub leeway: f64,
}

/// What the first body puts on the second: the solvers' warm start.
#[derive(Clone, Copy, Default)]
pub struct ContactForces {
    /// N, at each point.
    pub normal: [f64; MAX_MANIFOLD_POINTS],
    /// N, in world axes.
    pub friction: DVec3,
    /// N·m, about the normal.
    pub twist: f64,
}

impl ContactForces {
    pub fn toward(&self, other: &Self, share: f64) -> Self {
        let blend = |from: f64, to: f64| from + (to - from) * share;
        Self {
            normal: std::array::from_fn(|point| blend(self.normal[point], other.normal[point])),
            friction: self.friction.lerp(other.friction, share),
            twist: blend(self.twist, other.twist),
        }
    }
}

#[derive(Clone)]
pub struct Contact {
    pub bodies: [BodyId; 2],
    shapes: [u32; 2],
    pub friction: f64,
    pub restitution: f64,
    /// The reach (m) of the smaller collider.
    pub size: f64,
    /// Seconds until its next impact; infinite if none is in sight.
    pub arrival: f64,
    /// Set while one body lies on the other's conveyor.
    pub ride: Option<Ride>,
    /// From the first body toward the second, in the first one's axes.
    pub local_normal: DVec3,
    pub points: ArrayVec<ContactPoint, MAX_MANIFOLD_POINTS>,
    pub forces: ContactForces,
    /// Its place in the heap solver's graph colouring.
    pub color: u8,
    /// The proxies no longer overlap, so the contact can go.
    pub has_parted: bool,
    /// The second body in the first one's frame, when the manifold was made.
    made_at: Pose,
}

impl Contact {
    pub fn new(colliders: [ColliderId; 2], bodies: &Arena<Body>) -> Self {
        let [a, b] = colliders.map(|collider| &bodies[collider.body].def);
        let reaches =
            colliders.map(|ColliderId { body, index }| bodies[body].def.colliders[index as usize].shape.reach());
        Self {
            bodies: colliders.map(|collider| collider.body),
            shapes: colliders.map(|collider| collider.index),
            friction: (a.friction * b.friction).sqrt(),
            restitution: a.restitution.max(b.restitution),
            size: reaches[0].min(reaches[1]),
            arrival: f64::INFINITY,
            ride: None,
            local_normal: DVec3::Y,
            points: ArrayVec::new(),
            forces: ContactForces::default(),
            color: u8::MAX,
            has_parted: false,
            made_at: Pose::IDENTITY,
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

    pub fn bears(&self) -> bool {
        self.forces.normal.iter().any(|&force| force > 0.0)
    }

    pub fn update(&mut self, bodies: &Arena<Body>, gravity: DVec3, duration: f64) {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let reachable = a.proxies[index_a].bounds.grown(a.alert + b.alert);
        self.has_parted = !self.is_touching() && !reachable.overlaps(&b.proxies[index_b].bounds);
        if self.has_parted {
            return;
        }
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        if !self.still_fits(&b_in_a, a.reach.min(b.reach)) {
            self.rebuild([a, b], &b_in_a, gravity, duration);
        }
        for point in &mut self.points {
            point.gap = (b_in_a.point(point.anchors[1]) - point.anchors[0]).dot(self.local_normal);
        }
        self.foresee_impact([a, b], duration);
        self.ride = Ride::find([a, b], self.local_normal).filter(|_| self.is_touching());
    }

    /// Only a face on a face is kept: fewer points may be rolling, and must follow the surface.
    fn still_fits(&self, b_in_a: &Pose, body_reach: f64) -> bool {
        self.points.len() >= 3 && {
            let anchor = self.points[0].anchors[1];
            let shift = b_in_a.point(anchor).distance(self.made_at.point(anchor));
            let turn = 2.0 * (b_in_a.rotation * self.made_at.rotation.conjugate()).xyz().length();
            shift + turn * body_reach < REUSE_TOLERANCE * self.size
        }
    }

    fn rebuild(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, gravity: DVec3, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let (offset_a, offset_b) = (a.collider_offset(index_a), b.collider_offset(index_b));
        let turning = turning_travel(a, index_a, duration) + turning_travel(b, index_b, duration);
        let approach = Approach {
            shapes: [&a.def.colliders[index_a].shape, &b.def.colliders[index_b].shape],
            start: offset_a.local_pose(&(*b_in_a * offset_b)),
            travel: offset_a.local_vector(a.motion.frame.local_vector(b.motion.velocity - a.motion.velocity))
                * duration,
            near: (0.2 * self.size).clamp(0.25 * CONTACT_MARGIN, CONTACT_MARGIN) + turning,
            turning,
        };
        let (mut manifold, mut meeting) = approach.manifold();
        if !(a.is_dynamic() && b.is_dynamic()) {
            let up = offset_a
                .local_vector(a.motion.frame.local_vector(if a.is_dynamic() { gravity } else { -gravity }))
                .normalize_or_zero();
            (manifold, meeting) = approach
                .over_seam(&manifold, (SEAM_SHARE * self.size).min(SEAM_STEP), up)
                .unwrap_or((manifold, meeting));
        }
        let old_points = std::mem::take(&mut self.points);
        self.points.extend(manifold.points.iter().map(|point| ContactPoint {
            anchors: [
                offset_a.point(point.on_a),
                offset_b.point(meeting.local_point(point.on_a + manifold.normal * point.gap)),
            ],
            gap: point.gap,
            leeway: 0.0,
        }));
        (self.local_normal, self.made_at) = (offset_a.rotation * manifold.normal, *b_in_a);
        self.inherit_forces(&old_points, usize::from(b.reach < a.reach));
    }

    /// Each old point hands its force to the nearest new one on the `smaller` body, where sliding moves them least.
    fn inherit_forces(&mut self, old_points: &[ContactPoint], smaller: usize) {
        let old_forces = std::mem::take(&mut self.forces.normal);
        for (old, force) in old_points.iter().zip(old_forces) {
            let distance = |index: &usize| self.points[*index].anchors[smaller].distance_squared(old.anchors[smaller]);
            match (0..self.points.len()).min_by(|i, j| distance(i).total_cmp(&distance(j))) {
                Some(nearest) => self.forces.normal[nearest] += force,
                None => self.forces = ContactForces::default(),
            }
        }
    }
}
