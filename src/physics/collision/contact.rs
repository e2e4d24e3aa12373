//! A persistent contact manifold between two colliders, with the forces that it last carried as a warm start.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3, Vec3};

use super::belt_contact::BeltContact;
use super::broad_phase::ColliderId;
use super::forces::CachedForces;
use super::mesh_pairs::{MeshPair, MeshPairs};
use super::points::{ContactPoint, ContactPoints};
use super::prediction::seams::Glide;
use super::prediction::speculative::{Sweep, contact_margin, extra_travel};
use super::prediction::turning::Turning;
use crate::geometry::{Hint, MAX_MANIFOLD_POINTS, Manifold, Patch, Pose, Shape};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::body_def::BodyKind;
use crate::physics::dynamics::material::Surface;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    CLOSED_GAP, CONTACT_SLOP, CONTACT_SLOP_PER_THICKNESS, ENGAGING_SPEED, ENGAGING_TIME, IDLE_LOAD, LOAD_GROWTH,
    LOOSE_SEAM_HEIGHT, LOOSE_SEAM_HEIGHT_PER_RADIUS, MANIFOLD_REUSE, SEAM_FLOOR_COSINE, SEAM_HEIGHT,
    SEAM_HEIGHT_PER_RADIUS, SEAM_LOOSE_SINE, UNIT_LOAD,
};
use crate::physics::util::prefetch::prefetch;

/// The colour of a contact that the iterative solver did not have in the last step.
pub const NO_COLOR: u8 = u8::MAX;

/// The slot of a contact between two convex shapes.
const NO_SLOT: u8 = u8::MAX;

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
    /// Whether one of its bodies is in a crush.
    pub is_crushed: bool,
    /// m: its deepest overlap, which is negative if it has none.
    pub depth: f32,
    /// m/s²: its lasting force times the sum of its bodies' inverse masses. Iteration gives way in proportion to this.
    /// One that touches from its start is expected to bear one body.
    pub load: f32,
    /// See [`Contact::thickness`].
    pub thickness: f32,
    /// The second body's mass over the first one's, if both are dynamic.
    pub mass_ratio: f32,
    /// m/s: the relative speed of the two centres of mass.
    pub speed: f32,
    pub turning: Turning,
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
    /// Whether the solvers must move its points as its bodies turn.
    pub is_tracked: bool,
    /// Whether its load rocks a body like a pendulum. It is then tracked, however slowly that turns.
    pub is_rocking: bool,
    /// Whether it has rolling or spinning friction, which [`Self::turning_friction`] gives.
    pub resists_turning: bool,
    /// Its place among the patches of a pair with a mesh.
    slot: u8,
    /// Whether that patch lies on a face of the mesh.
    pub(super) is_on_face: bool,
    /// m: the least width of its dynamic colliders, against which its error is measured.
    pub thickness: f32,
    friction: f32,
    /// Seconds until its next impact, or infinity if none is predicted.
    pub time_of_impact: f64,
    pub restitution: f32,
    size: f32,
    /// m/s²: the most of its load that counts as lasting. It follows the load late, which leaves out a blow.
    load_limit: f32,

    pub forces: CachedForces,
    /// The position and rotation of the second body in the first one's frame, when the manifold was made.
    made_at: ([f32; 3], [f32; 4]),
    /// The unit normal from the first body toward the second, in the first one's axes.
    pub local_normal: DVec3,
    /// Set while one body lies on the other's conveyor.
    pub belt_contact: Option<Box<BeltContact>>,
    pub points: ContactPoints,
}

const _: () = assert!(size_of::<Contact>() <= 5 * 64);

fn surface_between(colliders: [ColliderId; 2], bodies: &Bodies) -> Surface {
    let [a, b] = colliders.map(|ColliderId { body, index }| bodies[body].def.surface_of(index as usize));
    a.against(b)
}

impl Contact {
    pub fn new(colliders: [ColliderId; 2], slot: Option<u8>, bodies: &Bodies) -> Self {
        debug_assert!(colliders[0].body.index() < colliders[1].body.index());
        let [a, b] = colliders.map(|collider| &bodies[collider.body].def);
        let shapes = colliders.map(|ColliderId { body, index }| &bodies[body].def.colliders[index as usize].shape);
        let (radii, masses) =
            (shapes.map(Shape::bounding_radius), colliders.map(|collider| bodies[collider.body].mass()));
        let thickness = |side: usize| if masses[side] > 0.0 { shapes[side].thickness() } else { f64::INFINITY };
        let surface = surface_between(colliders, bodies);
        Self {
            bodies: colliders.map(|collider| collider.body),
            shapes: colliders.map(|collider| collider.index as u16),
            friction: surface.friction as f32,
            restitution: surface.restitution as f32,
            resists_turning: surface.resists_turning(),
            size: radii[0].min(radii[1]) as f32,
            time_of_impact: f64::INFINITY,
            belt_contact: None,
            local_normal: DVec3::Y,
            points: ContactPoints::default(),
            forces: CachedForces::default(),
            color: NO_COLOR,
            is_dynamic: masses.map(|mass| mass > 0.0),
            may_be_on_belt: false,
            is_new: true,
            slot: slot.unwrap_or(NO_SLOT),
            is_on_face: false,
            is_tracked: false,
            is_rocking: false,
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

    /// Its place among the patches of its pair, if that has a mesh.
    #[inline]
    pub fn slot(&self) -> Option<u8> {
        (self.slot != NO_SLOT).then_some(self.slot)
    }

    /// Coulomb's coefficient.
    pub fn friction(&self) -> f64 {
        self.friction.into()
    }

    /// m: its coefficients of rolling and of spinning friction. Few contacts have any, so they are not stored in it.
    #[inline]
    pub fn turning_friction(&self, bodies: &Bodies) -> [f64; 2] {
        let surface = if self.resists_turning { surface_between(self.colliders(), bodies) } else { Surface::default() };
        [surface.rolling_friction, surface.spinning_friction]
    }

    /// The bounding radius (m) of the smaller collider, which scales the contact's tolerances.
    pub fn size(&self) -> f64 {
        self.size.into()
    }

    /// Orders the contacts of an island in a way that no other island can affect.
    pub fn sort_key(&self) -> ([u32; 2], [u16; 2], u8) {
        (self.bodies.map(|id| id.index() as u32), self.shapes, self.slot)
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
        let may_be = |side: usize| !self.is_dynamic[side] || !bodies[side].is_convex();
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
    pub(super) fn update(
        &mut self,
        (bodies, meshes): (&Bodies, &MeshPairs),
        gravity: DVec3,
        duration: f64,
    ) -> ContactSummary {
        let [a, b] = self.bodies.map(|id| &bodies[id]);
        let b_in_a = a.motion.frame.local_pose(&b.motion.frame);
        let mesh = self.slot().map(|_| meshes.get(self.colliders()));
        if let Some(pair) = mesh {
            self.follow_patch(pair, [a, b]);
        } else if !self.can_reuse_manifold(&b_in_a, a.bounding_radius.min(b.bounding_radius)) {
            self.rebuild_manifold([a, b], &b_in_a, gravity, duration);
        }
        let normals = [self.local_normal, b_in_a.local_vector(self.local_normal)];
        self.points.measure_gaps(normals, b_in_a.position.dot(self.local_normal));
        let (mut turning, meeting) = self.follow_turning([a, b], mesh, duration);
        if let Some(pair) = mesh {
            pair.steady_time.into_iter().for_each(|time| turning.last_only(time));
        } else if !turning.is_curved && self.has_points() {
            self.clear_near_miss([a, b], duration);
        }
        // A batch applies every lane's drift if any lane is tracked, so a contact that is not tracked must have none.
        if !self.is_tracked {
            turning.drift = Vec3::ZERO;
        }
        self.follow_rocking([a, b], &mut turning, duration);
        self.predict_time_of_impact([a, b], meeting, gravity, duration);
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
        let (load, is_new) = (self.measure_load([a, b]), std::mem::take(&mut self.is_new));
        let is_engaged =
            load > IDLE_LOAD || turning.steady_time.is_finite() || self.may_engage([a, b], is_new, gravity, duration);
        ContactSummary {
            touches_sleeper: self.has_points() && (a.is_asleep() || b.is_asleep()),
            is_engaged,
            load: if is_new && is_engaged && self.points.least_gap() < self.slop() { UNIT_LOAD } else { load },
            depth: -self.points.least_gap() as f32,
            is_hooked: is_engaged && self.is_hooked([a, b]),
            is_crushed: a.is_crushed || b.is_crushed,
            speed: speed.sqrt(),
            turning,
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
            is_crushed: false,
            has_kinematic,
            depth: 0.0,
            load: 0.0,
            thickness,
            speed: 0.0,
            turning: Turning::NONE,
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
    fn may_engage(&self, [a, b]: [&Body; 2], is_new: bool, gravity: DVec3, duration: f64) -> bool {
        if self.is_dynamic != [true; 2] {
            return true;
        }
        let (normal, time) = (a.motion.frame.rotation * self.local_normal, ENGAGING_TIME * duration);
        // Nothing is known of a new contact, so one that touches is expected to bear weight unless it is upright.
        let is_weighed = is_new && normal.dot(gravity).powi(2) > 1e-3 * gravity.length_squared();
        let fall = (a.free_fall(gravity) - b.free_fall(gravity)).dot(normal).max(0.0) * time * time / 2.0;
        let shift = (a.motion.velocity - b.motion.velocity).dot(normal);
        let reach = fall + if is_weighed || shift > ENGAGING_SPEED { self.slop() } else { -self.slop() / 2.0 };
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
            shift.length() + 2.0 * change.xyz().length() * body_radius < MANIFOLD_REUSE * self.size()
        }
    }

    fn rebuild_manifold(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, gravity: DVec3, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let [offset_a, _] = self.collider_offsets([a, b]);
        let into_a = |vector: DVec3| {
            let in_body = a.motion.frame.local_vector(vector);
            offset_a.map_or(in_body, |offset| offset.local_vector(in_body))
        };
        let start = b.collider_pose(index_b, *b_in_a);
        let sweep = Sweep {
            shapes: [a.shape(index_a), b.shape(index_b)],
            start: offset_a.map_or(start, |offset| offset.local_pose(&start)),
            travel: into_a(b.motion.velocity - a.motion.velocity) * duration,
            margin: contact_margin(self.size())
                + extra_travel(a, index_a, duration)
                + extra_travel(b, index_b, duration),
        };
        let guess = self
            .has_points()
            .then(|| offset_a.map_or(self.local_normal, |offset| offset.local_vector(self.local_normal)));
        let mut hint = Hint { normal: guess, witnesses: self.points.witnesses };
        let (mut manifold, mut meeting) = (sweep.manifold_at(&sweep.start, &mut hint), sweep.start);
        self.points.witnesses = hint.witnesses;
        if sweep.outruns(&manifold) {
            hint.normal = Some(manifold.normal);
            match sweep.meeting(&mut hint) {
                Some(pose) => (manifold, meeting) = (sweep.manifold_at(&pose, &mut hint), pose),
                None => manifold.points.clear(),
            }
        }
        // Whatever is made of several shapes, or is fixed, may be a floor. Loose bodies side by side have seams too, but
        // only a body that passes on the level, and runs into an edge or is borne by it, is worth the search.
        let is_floor = self.is_dynamic != [true; 2] || !a.is_convex() || !b.is_convex();
        let is_level = || {
            let passing = b.velocity() - a.velocity();
            passing.dot(gravity).powi(2)
                <= SEAM_LOOSE_SINE.powi(2) * passing.length_squared() * gravity.length_squared()
                && !(a.is_falling() || b.is_falling())
        };
        // An edge that a body is leaving must still hold it if a drive could press it down past the edge.
        let is_pressed = a.drive_travel + b.drive_travel > 0.0 && !sweep.runs_into(&manifold) && self.is_loaded();
        // Balls and capsules have no faces to glide over.
        let has_faces = sweep.shapes.iter().any(|shape| shape.convex_radius() == 0.0);
        let may_meet_seam = || {
            let is_borne =
                manifold.normal.dot(into_a(gravity)).powi(2) > SEAM_FLOOR_COSINE.powi(2) * gravity.length_squared();
            is_level() && (is_borne || sweep.runs_into(&manifold))
        };
        if has_faces && !manifold.points.is_empty() && !is_pressed && (is_floor || may_meet_seam()) {
            let shapes = [0, 1].map(|side| self.moving_shape([a, b], side));
            let is_a_below = match self.is_dynamic {
                [true, true] => (shapes[1].pose.position - shapes[0].pose.position).dot(gravity) < 0.0,
                [is_dynamic, _] => !is_dynamic,
            };
            let up = if is_a_below { -gravity } else { gravity }.normalize_or_zero();
            let floor = usize::from(shapes[1].shape.bounding_radius() > shapes[0].shape.bounding_radius());
            let step = match is_floor || gravity == DVec3::ZERO {
                true => (SEAM_HEIGHT_PER_RADIUS * self.size()).min(SEAM_HEIGHT),
                false => (LOOSE_SEAM_HEIGHT_PER_RADIUS * self.size()).min(LOOSE_SEAM_HEIGHT),
            };
            if let Some(over_seam) = Glide::new(shapes, floor, up, duration).over_seam(&sweep, &manifold, step) {
                (manifold, meeting) = over_seam;
            }
        }
        self.take_manifold([a, b], &manifold, &meeting);
        self.made_at = (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into());
    }

    /// Takes the patch that its slot has now. It keeps no forces from a patch that faced another way.
    fn follow_patch(&mut self, pair: &MeshPair, bodies: [&Body; 2]) {
        let Some(Patch { normal, points, is_flat, .. }) = pair.patch(self.slot) else {
            return self.take_points(bodies, [].into_iter());
        };
        if pair.is_renewed || self.is_new || self.made_at.0[0].is_nan() {
            if normal.dot(self.local_normal) < 0.5 {
                self.forces = CachedForces::default();
            }
            (self.local_normal, self.is_on_face, self.made_at) = (*normal, *is_flat, Default::default());
            self.take_points(
                bodies,
                points.iter().map(|&anchors| ContactPoint { anchors, gap: 0.0, impact_offset: 0.0 }),
            );
        }
    }

    /// The pose of each collider in the frame of its body's centre of mass. One that is centred has none, which saves
    /// transforming by it.
    fn collider_offsets(&self, bodies: [&Body; 2]) -> [Option<Pose>; 2] {
        [0, 1]
            .map(|side| bodies[side].centered.is_none().then(|| bodies[side].collider_offset(self.shapes[side].into())))
    }

    /// Keeps the next update from reusing the manifold.
    pub(super) fn expire_manifold(&mut self) {
        self.made_at.0 = [f32::NAN; 3];
    }

    /// Takes the points of a manifold that was made with the second collider at `meeting` in the first one's frame.
    #[inline]
    pub(super) fn take_manifold(&mut self, [a, b]: [&Body; 2], manifold: &Manifold, meeting: &Pose) {
        let [offset_a, offset_b] = self.collider_offsets([a, b]);
        let placed = |offset: Option<Pose>, point: DVec3| offset.map_or(point, |offset| offset.point(point));
        let points = manifold.points.iter().map(|point| ContactPoint {
            anchors: [
                placed(offset_a, point.on_a),
                placed(offset_b, meeting.local_point(point.on_a + manifold.normal * point.gap)),
            ],
            gap: point.gap,
            impact_offset: 0.0,
        });
        self.local_normal = offset_a.map_or(manifold.normal, |offset| offset.rotation * manifold.normal);
        self.take_points([a, b], points);
    }

    #[inline]
    fn take_points(&mut self, [a, b]: [&Body; 2], points: impl ExactSizeIterator<Item = ContactPoint>) {
        if (self.points.len(), points.len()) == (1, 1) {
            return self.points.replace(points);
        }
        let smaller = usize::from(b.bounding_radius < a.bounding_radius);
        let old_points: ArrayVec<DVec3, MAX_MANIFOLD_POINTS> =
            self.points.iter().map(|point| point.anchors[smaller]).collect();
        self.points.replace(points);
        self.inherit_forces(&old_points, smaller);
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
