//! Renews a contact's points, and hands the old points' forces on to the new ones.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::Contact;
use super::upkeep::Upkeep;
use crate::geometry::{Hint, MAX_MANIFOLD_POINTS, Manifold, Pose, Shape, max_by_score};
use crate::physics::collision::forces::CachedForces;
use crate::physics::collision::points::ContactPoint;
use crate::physics::collision::prediction::seams::{Glide, seam_height};
use crate::physics::collision::prediction::speculative::{Sweep, contact_margin, extra_travel};
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{LEAST_SHARED_SPIN, RIM_FLAT_SINE, SEAM_FLOOR_COSINE, SEAM_LOOSE_SINE};

impl Contact {
    #[inline(never)]
    pub(super) fn rebuild_manifold(&mut self, [a, b]: [&Body; 2], b_in_a: &Pose, gravity: DVec3, duration: f64) {
        let [index_a, index_b] = self.shapes.map(|index| index as usize);
        let offset_a = self.collider_offset([a, b], 0);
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
        // A manifold that went through a tuple would be copied.
        let mut manifold = sweep.manifold_at(&sweep.start, &mut hint);
        let mut meeting = sweep.start;
        self.points.witnesses = hint.witnesses;
        let mut is_present = !sweep.outruns(&manifold);
        if !is_present {
            hint.normal = Some(manifold.normal);
            match sweep.meeting(&mut hint) {
                Some(pose) => (manifold, meeting) = (sweep.manifold_at(&pose, &mut hint), pose),
                None => manifold.points.clear(),
            }
        }
        // Balls and capsules have no faces to glide over.
        let has_faces = sweep.shapes.iter().any(|shape| shape.convex_radius() == 0.0);
        if has_faces
            && !manifold.points.is_empty()
            && self.may_be_seam([a, b], (&sweep, &manifold), gravity, || into_a(gravity))
            && let Some(over_seam) = self.over_seam([a, b], (&sweep, &manifold), gravity, duration)
        {
            ((manifold, meeting), is_present) = (over_seam, false);
        }
        self.take_manifold([a, b], &manifold, &meeting);
        let is_round = sweep.shapes[0].roundness() + sweep.shapes[1].roundness() > 0.0;
        self.upkeep = match manifold.points.len() {
            _ if !is_round => Upkeep::Fixed,
            // The lowest point of a tilted rim moves much farther than its body.
            3.. if self.bearing_points() < 3 && (0..2).any(|side| self.rim_tilt([a, b], side).is_some()) => {
                Upkeep::Never
            }
            3.. => Upkeep::Fixed,
            _ if !is_present => Upkeep::Never,
            1 if !has_faces && Shape::touch_at_one_point(sweep.shapes, &sweep.start) => Upkeep::Nearest,
            _ => Upkeep::Rolling,
        };
        self.made_at = (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into());
    }

    /// Whether the manifold that a sweep has `found` is worth the search for a seam. `local_gravity` is in the sweep's axes.
    #[inline]
    fn may_be_seam(
        &self,
        [a, b]: [&Body; 2],
        (sweep, found): (&Sweep, &Manifold),
        gravity: DVec3,
        local_gravity: impl Fn() -> DVec3,
    ) -> bool {
        // An edge that a body is leaving must still hold it if a drive could press it down past the edge.
        if a.drive_travel + b.drive_travel > 0.0 && !sweep.runs_into(found) && self.is_loaded() {
            return false;
        }
        // Whatever is made of several shapes, or is fixed, may be a floor.
        if self.is_dynamic != [true; 2] || !a.is_convex() || !b.is_convex() {
            return true;
        }
        // Loose bodies side by side have seams too, for one that passes on the level, and runs into an edge or is borne by it.
        let is_turning = |body: &Body| body.angular_velocity().length_squared() > LEAST_SHARED_SPIN.powi(2);
        let (passing, weight) = (b.velocity() - a.velocity(), gravity.length_squared());
        !(self.is_rough([a, b]) && is_turning(a) && is_turning(b) || a.is_falling() || b.is_falling())
            && passing.dot(gravity).powi(2) <= SEAM_LOOSE_SINE.powi(2) * passing.length_squared() * weight
            && (found.normal.dot(local_gravity()).powi(2) > SEAM_FLOOR_COSINE.powi(2) * weight
                || sweep.runs_into(found))
    }

    /// See [`Glide::over_seam`].
    fn over_seam(
        &self,
        bodies: [&Body; 2],
        (sweep, found): (&Sweep, &Manifold),
        gravity: DVec3,
        duration: f64,
    ) -> Option<(Manifold, Pose)> {
        let shapes = [self.moving_shape(bodies, 0), self.moving_shape(bodies, 1)];
        let is_a_below = match self.is_dynamic {
            [true, true] => (shapes[1].pose.position - shapes[0].pose.position).dot(gravity) < 0.0,
            [is_dynamic, _] => !is_dynamic,
        };
        let up = if is_a_below { -gravity } else { gravity }.normalize_or_zero();
        let floor = usize::from(shapes[1].shape.bounding_radius() > shapes[0].shape.bounding_radius());
        Glide::new(shapes, floor, up, duration).over_seam(sweep, found, seam_height(self.size()), self.is_loaded())
    }

    /// The pose of one side's collider in the frame of its body's centre of mass. One that is centred has none, which saves
    /// transforming by it.
    #[inline]
    pub(super) fn collider_offset(&self, bodies: [&Body; 2], side: usize) -> Option<Pose> {
        bodies[side].centered.is_none().then(|| bodies[side].collider_offset(self.shapes[side].into()))
    }

    /// Keeps the next update from reusing the manifold.
    pub(in crate::physics::collision) fn expire_manifold(&mut self) {
        self.made_at.0 = [f32::NAN; 3];
    }

    /// Takes the points of a manifold that was made with the second collider at `meeting` in the first one's frame.
    #[inline]
    pub(in crate::physics::collision) fn take_manifold(
        &mut self,
        [a, b]: [&Body; 2],
        manifold: &Manifold,
        meeting: &Pose,
    ) {
        let [offset_a, offset_b] = [0, 1].map(|side| self.collider_offset([a, b], side));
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
    pub(super) fn take_points(&mut self, [a, b]: [&Body; 2], points: impl ExactSizeIterator<Item = ContactPoint>) {
        if (self.points.len(), points.len()) == (1, 1) || points.len() > 0 && !self.is_loaded() {
            return self.points.replace(points);
        }
        let smaller = usize::from(b.bounding_radius < a.bounding_radius);
        let old_points: ArrayVec<DVec3, MAX_MANIFOLD_POINTS> =
            self.points.iter().map(|point| point.anchors[smaller]).collect();
        self.points.replace(points);
        self.inherit_forces([a, b], &old_points, smaller);
    }

    /// Warm starts a new manifold: each old point hands its force to the nearest new one. Distances are taken on the
    /// `smaller` body (0 or 1), where sliding moves the points least.
    fn inherit_forces(&mut self, bodies: [&Body; 2], old_points: &[DVec3], smaller: usize) {
        let old_forces = std::mem::take(&mut self.forces.normal);
        if !self.has_points() {
            return self.forces = CachedForces::default();
        }
        // The load on a rim has run on since the old points were found, and the nearest new one may not be its lowest.
        let is_on_rim =
            self.is_rocking && (0..2).any(|side| self.rim_tilt(bodies, side).is_some_and(|tilt| tilt < RIM_FLAT_SINE));
        let lifted = if is_on_rim { self.lifted_points(bodies) } else { [false; MAX_MANIFOLD_POINTS] };
        for (old, force) in old_points.iter().zip(old_forces).filter(|&(_, force)| force != 0.0) {
            let offset = (*old - self.points.anchors()[smaller]).as_vec3();
            let nearness = |&index: &usize| -f64::from(self.points.offsets_of(index)[smaller].distance_squared(offset));
            let heirs = (0..self.points.len()).filter(|&index| !lifted[index]);
            self.forces.normal[max_by_score(heirs, nearness).unwrap_or(0)] += force;
        }
    }

    /// By point: whether it is not the first, which is the deepest, and overlaps by less than the slop.
    fn lifted_points(&self, [a, b]: [&Body; 2]) -> [bool; MAX_MANIFOLD_POINTS] {
        let (a, b, mut lifted) = (&a.motion.frame, &b.motion.frame, [false; MAX_MANIFOLD_POINTS]);
        for (lifted, ContactPoint { anchors, .. }) in lifted.iter_mut().zip(self.points.iter()).skip(1) {
            *lifted = (a.local_point(b.point(anchors[1])) - anchors[0]).dot(self.local_normal) > -self.slop();
        }
        lifted
    }
}
