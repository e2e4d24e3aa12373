//! A persistent contact manifold between two colliders, with the forces that it last carried as a warm start.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::belt_contact::BeltContact;
use super::broad_phase::ColliderId;
use super::forces::CachedForces;
use super::points::{ContactPoint, ContactPoints};
use super::speculative::{Sweep, contact_margin, rotation_travel};
use crate::geometry::{MAX_MANIFOLD_POINTS, Pose, Shape};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::BodyKind;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    CLOSED_GAP, CONTACT_SLOP, CONTACT_SLOP_PER_THICKNESS, ENGAGING_TIME, IDLE_LOAD, LOAD_GROWTH, MANIFOLD_REUSE,
    SEAM_HEIGHT, SEAM_HEIGHT_PER_RADIUS, UNIT_LOAD,
};
use crate::physics::util::prefetch::prefetch;

/// The colour of a contact that the iterative solver did not have in the last step.
pub const NO_COLOR: u8 = u8::MAX;

/// The few fields of a contact that islands, the choice of solver and graph colouring need. Summaries have a list of
/// their own, so that those passes read little memory.
#[derive(Clone, Copy)]
pub struct ContactSummary {
    pub bodies: [BodyId; 2],
    pub is_dynamic: [bool; 2],
    pub may_be_on_belt: bool,
    pub color: u8,
    pub point_count: u8,
    /// Whether the contact has points on a sleeping body, which must then wake.
    pub touches_sleeper: bool,
    /// Whether the contact has a predicted time of impact.
    pub expects_impact: bool,
    /// Whether it bears a load or may soon. One that does not is *idle*.
    pub is_engaged: bool,
    /// Whether it is engaged and [`Contact::is_hooked`].
    pub is_hooked: bool,
    /// Whether one of its bodies is kinematic.
    pub has_kinematic: bool,
    /// m: its deepest overlap, which is negative if it has none.
    pub depth: f32,
    /// m/s²: its lasting force times the sum of its bodies' inverse masses. Iteration gives way in proportion to this.
    pub load: f32,
    /// See [`Contact::thickness`].
    pub thickness: f32,
    /// The second body's mass over the first one's, if both are dynamic.
    pub mass_ratio: f32,
    /// m/s: the relative speed of the two centres of mass.
    pub speed: f32,
}

/// The fields that every contact uses come first and the later points last, so that a contact with one point touches
/// fewer cache lines.
#[derive(Clone)]
#[repr(C, align(64))]
pub struct Contact {
    pub bodies: [BodyId; 2],
    shapes: [u16; 2],
    pub is_dynamic: [bool; 2],
    /// Its colour in the iterative solver's graph colouring, which it keeps from step to step if it can.
    pub color: u8,
    /// Whether one body has a belt. If not, `belt_contact` need not be loaded.
    pub may_be_on_belt: bool,

    /// Whether neither shape is round, so that a manifold of any number of points can be kept.
    is_polyhedral: bool,
    /// Whether no solver has seen it yet.
    is_new: bool,
    pub has_kinematic: bool,
    /// m: the least width of its dynamic colliders, against which its error is measured.
    pub thickness: f32,
    /// Seconds until its next impact, or infinity if none is predicted.
    pub time_of_impact: f64,
    pub friction: f64,
    pub restitution: f64,
    /// The bounding radius (m) of the smaller collider, which scales the contact's tolerances.
    pub size: f64,

    pub forces: CachedForces,
    /// The position and rotation of the second body in the first one's frame, when the manifold was made.
    made_at: ([f32; 3], [f32; 4]),
    /// m/s²: the most of its load that counts as lasting. It follows the load late, which leaves out a blow.
    load_limit: f32,
    /// The unit normal from the first body toward the second, in the first one's axes.
    pub local_normal: DVec3,
    /// Set while one body lies on the other's conveyor.
    pub belt_contact: Option<Box<BeltContact>>,
    pub points: ContactPoints,
}

const _: () = assert!(size_of::<Contact>() <= 5 * 64);

impl Contact {
    pub fn new(colliders: [ColliderId; 2], bodies: &Bodies) -> Self {
        debug_assert!(colliders[0].body.index() < colliders[1].body.index());
        let [a, b] = colliders.map(|collider| &bodies[collider.body].def);
        let shapes = colliders.map(|ColliderId { body, index }| &bodies[body].def.colliders[index as usize].shape);
        let (radii, masses) =
            (shapes.map(Shape::bounding_radius), colliders.map(|collider| bodies[collider.body].mass()));
        let thickness = |side: usize| if masses[side] > 0.0 { shapes[side].thickness() } else { f64::INFINITY };
        Self {
            bodies: colliders.map(|collider| collider.body),
            shapes: colliders.map(|collider| collider.index as u16),
            friction: (a.friction * b.friction).sqrt(),
            restitution: a.restitution.max(b.restitution),
            size: radii[0].min(radii[1]),
            time_of_impact: f64::INFINITY,
            belt_contact: None,
            local_normal: DVec3::Y,
            points: ContactPoints::default(),
            forces: CachedForces::default(),
            color: NO_COLOR,
            is_dynamic: masses.map(|mass| mass > 0.0),
            may_be_on_belt: false,
            is_new: true,
            has_kinematic: a.kind == BodyKind::Kinematic || b.kind == BodyKind::Kinematic,
            thickness: thickness(0).min(thickness(1)) as f32,
            load_limit: UNIT_LOAD,
            is_polyhedral: shapes.iter().all(|shape| matches!(shape, Shape::Box { .. } | Shape::Hull(_))),
            made_at: Default::default(),
        }
    }

    pub fn colliders(&self) -> [ColliderId; 2] {
        [0, 1].map(|side| ColliderId { body: self.bodies[side], index: self.shapes[side].into() })
    }

    /// Orders the contacts of an island in a way that no other island can affect.
    pub fn sort_key(&self) -> ([u32; 2], [u16; 2]) {
        (self.bodies.map(|id| id.index() as u32), self.shapes)
    }

    /// The overlap (m) that the direct solver leaves alone.
    pub fn slop(&self) -> f64 {
        (CONTACT_SLOP_PER_THICKNESS * f64::from(self.thickness)).min(CONTACT_SLOP)
    }

    /// Whether its force pulls its bodies apart rather than presses them, as between two links of a chain. That can only
    /// be where each dynamic body is pushed away from its own centre of mass.
    pub fn is_hooked(&self, bodies: [&Body; 2]) -> bool {
        let is_outward = |side: usize, sign: f64| {
            let [a, own] = [0, side].map(|side| &bodies[side].motion.frame.rotation);
            sign * (*own * self.points.anchors()[side]).dot(*a * self.local_normal) > 0.0
        };
        let may_be = |side: usize| !self.is_dynamic[side] || bodies[side].centered.is_none();
        self.has_points()
            && (0..2).all(may_be)
            && [(0, -1.0), (1, 1.0)].into_iter().all(|(side, sign)| !self.is_dynamic[side] || is_outward(side, sign))
    }

    /// Takes forces that the direct solver has found, from which blows have been left out.
    pub fn store_exact(&mut self, forces: CachedForces) {
        (self.forces, self.load_limit, self.color) = (forces, f32::INFINITY, NO_COLOR);
    }

    /// Whether it has any points, which may be speculative ones that will only touch later in the step.
    pub fn has_points(&self) -> bool {
        !self.points.is_empty()
    }

    /// Whether the bodies really touch now, rather than only speculatively.
    pub fn is_closed(&self) -> bool {
        self.is_loaded() || self.points.iter().any(|point| point.gap < CLOSED_GAP)
    }

    /// The mean of the points, weighted by their forces. It is given on each body, in the frame of its centre of mass.
    #[inline]
    pub fn center_of_pressure(&self) -> [DVec3; 2] {
        let (first, mean) = (self.points.anchors(), self.points.mean_offsets(&self.forces.normal));
        [first[0] + mean[0], first[1] + mean[1]]
    }

    /// Whether any of its points carried a force in the last solve.
    pub fn is_loaded(&self) -> bool {
        self.forces.normal.iter().any(|&force| force > 0.0)
    }

    /// The belt that it lies on, if that centres or aligns the cargo now.
    pub fn guided_belt_contact(&self) -> Option<BeltContact> {
        if self.may_be_on_belt {
            self.belt_contact.as_deref().copied().filter(|belt_contact| belt_contact.is_guided && self.is_closed())
        } else {
            None
        }
    }

    /// Whether it lies on a belt that is running.
    pub fn is_carrying(&self) -> bool {
        self.may_be_on_belt
            && self.belt_contact.as_ref().is_some_and(|belt_contact| belt_contact.velocity != DVec3::ZERO)
            && self.is_closed()
    }

    /// The narrow phase: renews the manifold if it is stale, and finds the gaps and the time of impact for the coming
    /// `duration`.
    pub fn update(&mut self, bodies: &Bodies, gravity: DVec3, duration: f64) -> ContactSummary {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        if !self.can_reuse_manifold(&b_in_a, a.bounding_radius.min(b.bounding_radius)) {
            self.rebuild_manifold([a, b], &b_in_a, gravity, duration);
        }
        let normals = [self.local_normal, b_in_a.local_vector(self.local_normal)];
        self.points.measure_gaps(normals, b_in_a.position.dot(self.local_normal));
        self.predict_time_of_impact([a, b], gravity, duration);
        if std::mem::replace(
            &mut self.may_be_on_belt,
            self.is_dynamic != [true; 2] && !(a.belts.is_empty() && b.belts.is_empty()),
        ) || self.may_be_on_belt
        {
            match (BeltContact::find([a, b], self.local_normal).filter(|_| self.has_points()), &mut self.belt_contact) {
                (Some(belt_contact), Some(kept)) => **kept = belt_contact,
                (belt_contact, kept) => *kept = belt_contact.map(Box::new),
            }
        }
        if !self.has_points() {
            self.color = NO_COLOR;
        }
        let speed = a.motion.velocity.distance_squared(b.motion.velocity) as f32;
        let load = self.measure_load([a, b]);
        let is_engaged = load > IDLE_LOAD || self.may_engage([a, b], gravity, duration);
        ContactSummary {
            touches_sleeper: self.has_points() && (a.is_asleep() || b.is_asleep()),
            is_engaged,
            load,
            depth: -self.points.least_gap() as f32,
            is_hooked: is_engaged && self.is_hooked([a, b]),
            speed: speed.sqrt(),
            mass_ratio: b.mass() as f32 / a.mass() as f32,
            ..self.summary()
        }
    }

    pub(super) fn summary(&self) -> ContactSummary {
        let Self { bodies, is_dynamic, may_be_on_belt, color, thickness, has_kinematic, .. } = *self;
        ContactSummary {
            bodies,
            is_dynamic,
            may_be_on_belt,
            color,
            point_count: self.points.len() as u8,
            touches_sleeper: false,
            expects_impact: self.time_of_impact.is_finite(),
            is_engaged: false,
            is_hooked: false,
            has_kinematic,
            depth: 0.0,
            load: 0.0,
            thickness,
            speed: 0.0,
            mass_ratio: 1.0,
        }
    }

    fn measure_load(&mut self, [a, b]: [&Body; 2]) -> f32 {
        let inverse = |body: &Body| if body.is_dynamic() { (body.mass() as f32).recip() } else { 0.0 };
        let load = (self.forces.normal.iter().sum::<f32>() * (inverse(a) + inverse(b))).min(self.load_limit);
        self.load_limit = LOAD_GROWTH * load + UNIT_LOAD;
        load
    }

    /// Whether a contact that bears no load may come to bear one within `duration`. A wrong answer costs only time.
    fn may_engage(&mut self, [a, b]: [&Body; 2], gravity: DVec3, duration: f64) -> bool {
        if self.is_dynamic != [true; 2] {
            return true;
        }
        let (normal, time) = (a.motion.frame.rotation * self.local_normal, ENGAGING_TIME * duration);
        // Nothing is known of a new contact, so one that touches is expected to bear weight unless it is upright.
        let is_weighed =
            std::mem::take(&mut self.is_new) && normal.dot(gravity).powi(2) > 1e-3 * gravity.length_squared();
        let fall = (a.free_fall(gravity) - b.free_fall(gravity)).dot(normal).max(0.0) * time * time / 2.0;
        let reach = fall + if is_weighed { self.slop() } else { -self.slop() / 2.0 };
        let shift = (a.motion.velocity - b.motion.velocity).dot(normal);
        let turns = [a, b].map(|body| body.motion.angular_velocity.length() * body.core_radius);
        self.points.least_gap() < reach + (shift + turns[0] + turns[1]) * time
    }

    /// Prefetches the contact as far as a number of `points` needs.
    #[inline(always)]
    pub fn prefetch(&self, points: u8) {
        prefetch(self, 4 + usize::from(points > 1));
    }

    /// Whether the bodies have moved so little since the manifold was made that it still serves. On a round shape only
    /// a whole face is reused, since one or two points may be rolling and must follow the surface.
    fn can_reuse_manifold(&self, b_in_a: &Pose, body_radius: f64) -> bool {
        self.points.len() >= if self.is_polyhedral { 1 } else { 3 } && {
            let (position, rotation) =
                (DVec3::from(self.made_at.0.map(f64::from)), DQuat::from_array(self.made_at.1.map(f64::from)));
            let (anchor, change) = (self.points.anchors()[1], b_in_a.rotation.conjugate() * rotation);
            let shift = b_in_a.local_vector(b_in_a.position - position) + (anchor - change * anchor);
            shift.length() + 2.0 * change.xyz().length() * body_radius < MANIFOLD_REUSE * self.size
        }
    }

    fn rebuild_manifold(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, gravity: DVec3, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        // A collider that is centred on its body has no offset, which saves transforming by it.
        let [offset_a, offset_b] = [(a, index_a), (b, index_b)]
            .map(|(body, index)| body.centered.is_none().then(|| body.collider_offset(index)));
        let into_a = |vector: DVec3| {
            let in_body = a.motion.frame.local_vector(vector);
            offset_a.map_or(in_body, |offset| offset.local_vector(in_body))
        };
        let start = b.collider_pose(index_b, *b_in_a);
        let turning = rotation_travel(a, index_a, duration) + rotation_travel(b, index_b, duration);
        let sweep = Sweep {
            shapes: [a.shape(index_a), b.shape(index_b)],
            start: offset_a.map_or(start, |offset| offset.local_pose(&start)),
            travel: into_a(b.motion.velocity - a.motion.velocity) * duration,
            margin: contact_margin(self.size) + turning,
            turning,
        };
        let (mut manifold, mut meeting) = sweep.manifold();
        if self.is_dynamic != [true; 2] {
            let up = into_a(if self.is_dynamic[0] { gravity } else { -gravity }).normalize_or_zero();
            (manifold, meeting) = sweep
                .over_seam(&manifold, (SEAM_HEIGHT_PER_RADIUS * self.size).min(SEAM_HEIGHT), up)
                .unwrap_or((manifold, meeting));
        }
        let smaller = usize::from(b.bounding_radius < a.bounding_radius);
        let old_points: ArrayVec<DVec3, MAX_MANIFOLD_POINTS> =
            self.points.iter().map(|point| point.anchors[smaller]).collect();

        let placed = |offset: Option<Pose>, point: DVec3| offset.map_or(point, |offset| offset.point(point));
        self.points.replace(manifold.points.iter().map(|point| ContactPoint {
            anchors: [
                placed(offset_a, point.on_a),
                placed(offset_b, meeting.local_point(point.on_a + manifold.normal * point.gap)),
            ],
            gap: point.gap,
            impact_offset: 0.0,
        }));
        (self.local_normal, self.made_at) = (
            offset_a.map_or(manifold.normal, |offset| offset.rotation * manifold.normal),
            (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into()),
        );
        if (old_points.len(), self.points.len()) != (1, 1) {
            self.inherit_forces(&old_points, smaller);
        }
    }

    /// Warm starts a new manifold: each old point hands its force to the nearest new one. Distances are taken on the
    /// `smaller` body (0 or 1), where sliding moves the points least.
    fn inherit_forces(&mut self, old_points: &[DVec3], smaller: usize) {
        let old_forces = std::mem::take(&mut self.forces.normal);
        for (old, force) in old_points.iter().zip(old_forces) {
            let distance = |index: &usize| self.points.get(*index).anchors[smaller].distance_squared(*old);
            match (0..self.points.len()).min_by(|i, j| distance(i).total_cmp(&distance(j))) {
                Some(nearest) => self.forces.normal[nearest] += force,
                None => self.forces = CachedForces::default(),
            }
        }
    }
}
