//! Renews a contact's points, and hands the old points' forces on to the new ones.

use arrayvec::ArrayVec;
use glam::{DQuat, DVec3};

use super::Contact;
use crate::geometry::{Hint, MAX_MANIFOLD_POINTS, Manifold, Patch, Pose};
use crate::physics::collision::forces::CachedForces;
use crate::physics::collision::mesh_pairs::MeshPair;
use crate::physics::collision::points::ContactPoint;
use crate::physics::collision::prediction::seams::Glide;
use crate::physics::collision::prediction::speculative::{Sweep, contact_margin, extra_travel};
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    MANIFOLD_REUSE, OPEN_MANIFOLD_REUSE, SEAM_FLOOR_COSINE, SEAM_HEIGHT, SEAM_HEIGHT_PER_RADIUS, SEAM_LOOSE_SINE,
};

impl Contact {
    /// Whether the bodies have moved so little since the manifold was made that it still serves. On a round shape only
    /// a whole face is reused, since one or two points may be rolling and must follow the surface. Points that are far from
    /// closing within `duration` may be staler, whatever the shapes.
    #[inline]
    pub(super) fn can_reuse_manifold(&self, [a, b]: [&Body; 2], b_in_a: &Pose, duration: f64) -> bool {
        let is_fixed = self.points.len() >= if self.is_polyhedral { 1 } else { 3 };
        let mut allowed = if is_fixed { MANIFOLD_REUSE * self.size() } else { 0.0 };
        if self.has_points() && !self.is_loaded() {
            let spare = self.points.least_gap() - a.velocity().distance(b.velocity()) * duration;
            allowed = allowed.max(OPEN_MANIFOLD_REUSE * spare);
        }
        allowed > 0.0 && {
            let (position, rotation) =
                (DVec3::from(self.made_at.0.map(f64::from)), DQuat::from_array(self.made_at.1.map(f64::from)));
            let (anchor, change) = (self.points.anchors()[1], b_in_a.rotation.conjugate() * rotation);
            let shift = b_in_a.local_vector(b_in_a.position - position) + (anchor - change * anchor);
            shift.length() + 2.0 * change.xyz().length() * a.bounding_radius.min(b.bounding_radius) < allowed
        }
    }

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
            let step = (SEAM_HEIGHT_PER_RADIUS * self.size()).min(SEAM_HEIGHT);
            if let Some(over_seam) =
                Glide::new(shapes, floor, up, duration).over_seam(&sweep, &manifold, step, self.is_loaded())
            {
                (manifold, meeting) = over_seam;
            }
        }
        self.take_manifold([a, b], &manifold, &meeting);
        self.made_at = (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into());
    }

    /// Takes the patch that its slot has now. It keeps no forces from a patch that faced another way.
    pub(super) fn follow_patch(&mut self, pair: &MeshPair, bodies: [&Body; 2]) {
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

    /// The pose of one side's collider in the frame of its body's centre of mass. One that is centred has none, which saves
    /// transforming by it.
    fn collider_offset(&self, bodies: [&Body; 2], side: usize) -> Option<Pose> {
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
