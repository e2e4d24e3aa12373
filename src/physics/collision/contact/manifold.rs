//! Renews a contact's points, and hands the old points' forces on to the new ones.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::upkeep::Upkeep;
use super::{Contact, Standing};
use crate::geometry::{Hint, MAX_MANIFOLD_POINTS, Manifold, Patch, Pose, Separation, Shape, max_by_score};
use crate::physics::collision::forces::CachedForces;
use crate::physics::collision::mesh_pairs::MeshPair;
use crate::physics::collision::points::ContactPoint;
use crate::physics::collision::prediction::seams::Glide;
use crate::physics::collision::prediction::speculative::{Sweep, contact_margin, extra_travel};
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    LEAST_SHARED_SPIN, MANIFOLD_REUSE, SEAM_FLOOR_COSINE, SEAM_HEIGHT, SEAM_HEIGHT_PER_RADIUS, SEAM_LOOSE_SINE,
};

impl Contact {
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
        let mut is_present = !sweep.outruns(&manifold);
        if !is_present {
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
            let is_turning = |body: &Body| body.angular_velocity().length_squared() > LEAST_SHARED_SPIN.powi(2);
            !(self.is_rough([a, b]) && is_turning(a) && is_turning(b))
                && is_level()
                && (is_borne || sweep.runs_into(&manifold))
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
                ((manifold, meeting), is_present) = (over_seam, false);
            }
        }
        self.take_manifold([a, b], &manifold, &meeting);
        let is_round = sweep.shapes[0].roundness() + sweep.shapes[1].roundness() > 0.0;
        self.upkeep = match manifold.points.len() {
            _ if !is_round => Upkeep::Fixed,
            3.. => Upkeep::Fixed,
            _ if !is_present => Upkeep::Never,
            1 if !has_faces && Shape::touch_at_one_point(sweep.shapes, &sweep.start) => Upkeep::Nearest,
            _ => Upkeep::Rolling,
        };
        self.made_at = (b_in_a.position.as_vec3().into(), b_in_a.rotation.as_quat().into());
    }

    /// Takes the patch that its slot has now. It keeps no forces from a patch that faced another way.
    pub(super) fn follow_patch(&mut self, pair: &MeshPair, bodies: [&Body; 2], b_in_a: &Pose) {
        let Some(patch @ Patch { normal, points, is_flat, .. }) = pair.patch(self.slot) else {
            return self.take_points(bodies, [].into_iter());
        };
        if pair.is_renewed || self.standing == Standing::New || self.made_at.0[0].is_nan() {
            if normal.dot(self.local_normal) < 0.5 {
                self.forces = CachedForces::default();
            }
            (self.local_normal, self.is_on_face, self.made_at) = (*normal, *is_flat, Default::default());
            self.take_points(
                bodies,
                points.iter().map(|&anchors| ContactPoint { anchors, gap: 0.0, impact_offset: 0.0 }),
            );
        }
        if let Some(made_at) = pair.rolling_since().filter(|_| points.len() < 3) {
            self.roll_on_patch(pair, patch, bodies, [made_at, b_in_a]);
        }
    }

    /// Follows a round rider that has hardly moved since the second body had the pose `made_at`.
    fn roll_on_patch(&mut self, pair: &MeshPair, patch: &Patch, bodies: [&Body; 2], [made_at, b_in_a]: [&Pose; 2]) {
        let (side, reach) = (pair.mesh_side, MANIFOLD_REUSE * self.size());
        if patch.is_flat {
            let face = if side == 0 { patch.normal } else { made_at.local_vector(-patch.normal) };
            self.roll(bodies, b_in_a, (side, face), reach);
        } else if let Some(mesh) = bodies[side].shape(self.shapes[side].into()).as_mesh()
            && self.points.least_gap() < reach
        {
            let frames = [Pose::IDENTITY, *b_in_a];
            let placed = |side: usize| bodies[side].collider_pose(self.shapes[side].into(), frames[side]);
            let (rider, sign) = (placed(1 - side), [-1.0, 1.0][side]);
            let (in_rider, guess) = (rider.local_pose(&placed(side)), rider.local_vector(self.local_normal * sign));
            let Separation { normal, distance, on_a } = Separation::to_triangle(
                bodies[1 - side].shape(self.shapes[1 - side].into()),
                mesh.corners(patch.maker).map(|corner| in_rider.point(corner)),
                f64::INFINITY,
                &mut Hint { normal: Some(guess), ..Hint::default() },
            );
            let (on_rider, on_mesh) = (rider.point(on_a), rider.point(on_a + normal * distance));
            let [on_a, on_b] = if side == 0 { [on_mesh, on_rider] } else { [on_rider, on_mesh] };
            self.points.move_first([on_a, b_in_a.local_point(on_b)]);
            self.local_normal = rider.rotation * normal * sign;
        }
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
    fn take_points(&mut self, [a, b]: [&Body; 2], points: impl ExactSizeIterator<Item = ContactPoint>) {
        if (self.points.len(), points.len()) == (1, 1) || points.len() > 0 && !self.is_loaded() {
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
        if !self.has_points() {
            return self.forces = CachedForces::default();
        }
        for (old, force) in old_points.iter().zip(old_forces).filter(|&(_, force)| force != 0.0) {
            let offset = (*old - self.points.anchors()[smaller]).as_vec3();
            let nearness = |&index: &usize| -f64::from(self.points.offsets_of(index)[smaller].distance_squared(offset));
            self.forces.normal[max_by_score(0..self.points.len(), nearness).unwrap_or(0)] += force;
        }
    }
}
