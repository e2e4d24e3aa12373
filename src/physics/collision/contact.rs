//! A lasting manifold between two colliders, with the forces that it last carried.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::ColliderId;
use crate::geometry::{MAX_MANIFOLD_POINTS, Manifold, Pose, Separation, Shape};
use crate::physics::arena::Arena;
use crate::physics::body::{Body, BodyId};

/// Points this near (m) are kept though they do not touch, so that the solver stops a body just as it arrives.
pub const CONTACT_MARGIN: f64 = 0.02;
/// A manifold is kept while its bodies have moved less than this share of the smaller collider, or this many radians.
const REUSE_TOLERANCE: f64 = 2e-3;

#[derive(Clone, Copy)]
pub struct ContactPoint {
    /// On each body, in the frame of its centre of mass.
    pub anchors: [DVec3; 2],
    /// m; negative in overlap.
    pub gap: f64,
    /// It will be met in an impact, so the other solvers leave it alone.
    pub is_incoming: bool,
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

    pub fn bears(&self) -> bool {
        self.forces.normal.iter().any(|&force| force > 0.0)
    }

    pub fn update(&mut self, bodies: &Arena<Body>, duration: f64) {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let reachable = a.proxies[index_a].bounds.grown(a.alert + b.alert);
        self.has_parted = !self.is_touching() && !reachable.overlaps(&b.proxies[index_b].bounds);
        if self.has_parted {
            return;
        }
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        if !self.still_fits(&b_in_a, a.reach.min(b.reach)) {
            self.rebuild([a, b], &b_in_a, duration);
        }
        for point in &mut self.points {
            point.gap = (b_in_a.point(point.anchors[1]) - point.anchors[0]).dot(self.local_normal);
        }
        self.foresee_impact([a, b]);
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

    fn rebuild(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let (offset_a, offset_b) = (a.collider_offset(index_a), b.collider_offset(index_b));
        let approach = Approach {
            shapes: [&a.def.colliders[index_a].shape, &b.def.colliders[index_b].shape],
            start: offset_a.local_pose(&(*b_in_a * offset_b)),
            travel: offset_a.local_vector(a.motion.frame.local_vector(b.motion.velocity - a.motion.velocity))
                * duration,
            near: (0.2 * self.size).clamp(0.25 * CONTACT_MARGIN, CONTACT_MARGIN)
                + turning_travel(a, index_a, duration)
                + turning_travel(b, index_b, duration),
        };
        let (manifold, meeting) = approach.manifold();
        let old_points = std::mem::take(&mut self.points);
        self.points.extend(manifold.points.iter().map(|point| ContactPoint {
            anchors: [
                offset_a.point(point.on_a),
                offset_b.point(meeting.local_point(point.on_a + manifold.normal * point.gap)),
            ],
            gap: point.gap,
            is_incoming: false,
        }));
        (self.local_normal, self.made_at) = (offset_a.rotation * manifold.normal, *b_in_a);
        self.inherit_forces(&old_points);
    }

    /// Each old point hands its force to the nearest new one.
    fn inherit_forces(&mut self, old_points: &[ContactPoint]) {
        let old_forces = std::mem::take(&mut self.forces.normal);
        for (old, force) in old_points.iter().zip(old_forces) {
            let distance = |index: &usize| self.points[*index].anchors[0].distance_squared(old.anchors[0]);
            match (0..self.points.len()).min_by(|i, j| distance(i).total_cmp(&distance(j))) {
                Some(nearest) => self.forces.normal[nearest] += force,
                None => self.forces = ContactForces::default(),
            }
        }
    }
}

/// Shape B moving in a straight line through shape A's frame, over one step.
struct Approach<'a> {
    shapes: [&'a Shape; 2],
    start: Pose,
    travel: DVec3,
    /// Shapes within this distance may touch even without travelling.
    near: f64,
}

impl Approach<'_> {
    /// The manifold where the shapes first come near, and B's pose then.
    ///
    /// Taking it from the start pose instead would make a fast body hit things that it only passes.
    fn manifold(&self) -> (Manifold, Pose) {
        let ([a, b], distance) = (self.shapes, self.travel.length());
        let at = |pose: Pose| (Manifold::between(a, b, &pose, self.near + distance), pose);
        let present = at(self.start);
        let touches = |manifold: &Manifold| manifold.points.first().is_none_or(|deepest| deepest.gap <= self.near);
        if distance < self.near || touches(&present.0) {
            return present;
        }
        // Conservative advancement: the gap cannot close faster than it does along the present normal.
        let (mut pose, mut share) = (self.start, 0.0);
        for _ in 0..16 {
            let separation = Separation::between(a, b, &pose);
            if separation.distance <= self.near {
                break;
            }
            share += (separation.distance - self.near / 8.0) / (-self.travel.dot(separation.normal)).max(0.0);
            if share > 1.0 + self.near / distance {
                return (Manifold::default(), pose);
            }
            pose.position = self.start.position + self.travel * share;
        }
        at(pose)
    }
}

/// How far the body's spin can move a collider's surface outward within `duration`.
pub fn turning_travel(body: &Body, index: usize, duration: f64) -> f64 {
    if body.motion.spin == DVec3::ZERO {
        return 0.0;
    }
    let (shape, offset) = (&body.def.colliders[index].shape, body.collider_offset(index));
    let turn = body.motion.frame.local_vector(body.motion.spin) * duration;
    let tumble = match shape {
        Shape::Sphere { .. } => 0.0,
        Shape::Capsule { .. } | Shape::Cylinder { .. } => offset.local_vector(turn).with_y(0.0).length(),
        Shape::Box { .. } | Shape::Hull(_) => turn.length(),
    };
    (turn.cross(offset.position).length() + tumble * shape.reach()).min(body.reach)
}

/// rad/s, leaving out spin that changes nothing, as a wheel's about its axle.
pub fn tumbling_rate(body: &Body) -> f64 {
    const INSTANT: f64 = 1e-9;
    let travels = (0..body.def.colliders.len()).map(|index| turning_travel(body, index, INSTANT));
    travels.fold(0.0, f64::max) / (INSTANT * body.reach)
}
