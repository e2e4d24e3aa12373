//! Keeps a manifold up to date while its bodies hardly move against each other, which is far cheaper than making it anew.

use glam::{DQuat, DVec3};

use super::{Contact, Standing};
use crate::geometry::{Hint, Pose, Separation, Shape};
use crate::physics::collision::prediction::speculative::contact_margin;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{CHURNING_MANIFOLD_REUSE, MANIFOLD_REUSE, OPEN_MANIFOLD_REUSE};

/// What a manifold's points do as its bodies move a little.
#[derive(Clone, Copy, PartialEq)]
pub enum Upkeep {
    /// They stay where they are on both bodies, as corners and whole faces do.
    Fixed,
    /// They roll over a round surface.
    Rolling,
    /// It has one point between two balls or capsules, which is the nearest one however far they move.
    Nearest,
    /// They were found for a later pose, for a seam or round a tilted rim, and must be found again.
    Never,
}

impl Contact {
    /// Brings the manifold up to date for the coming `duration`, and returns whether that could be done.
    #[inline]
    pub(super) fn keep_manifold(&mut self, bodies @ [a, b]: [&Body; 2], b_in_a: &Pose, duration: f64) -> bool {
        if !self.has_points() {
            return self.is_far_apart(bodies, duration);
        }
        if self.upkeep == Upkeep::Nearest && self.points.least_gap() <= contact_margin(self.size()) {
            return self.take_nearest(bodies, b_in_a);
        }
        let reach =
            self.size() * if self.standing == Standing::Churning { CHURNING_MANIFOLD_REUSE } else { MANIFOLD_REUSE };
        if self.upkeep == Upkeep::Fixed && self.is_surely_within(reach, bodies, b_in_a) {
            return true;
        }
        let moved = self.movement(bodies, b_in_a);
        if self.upkeep == Upkeep::Fixed && moved < reach {
            return true;
        }
        // Points that are far from closing may be staler, whatever the shapes.
        let travel = a.velocity().distance(b.velocity()) * duration;
        if !self.is_loaded() && moved < OPEN_MANIFOLD_REUSE * (self.points.least_gap() - travel) {
            return true;
        }
        self.upkeep == Upkeep::Rolling
            && moved + travel < reach
            && (self.points.len() > 1 && self.roll_on_face(bodies, b_in_a, reach)
                || self.points.are_open_but_first(reach) && self.take_nearest(bodies, b_in_a))
    }

    /// A quick test for bodies at rest. If it holds, their [`Self::movement`] is below `reach` (m).
    #[inline]
    fn is_surely_within(&self, reach: f64, [a, b]: [&Body; 2], b_in_a: &Pose) -> bool {
        let shift = b_in_a.position - DVec3::from(self.made_at.0.map(f64::from));
        // A rotation moves a point of the unit sphere by at most twice the change of its quaternion.
        let turn = b_in_a.rotation - DQuat::from_array(self.made_at.1.map(f64::from));
        let arms = self.points.anchors()[1].length_squared() + a.bounding_radius.min(b.bounding_radius).powi(2);
        3.0 * (shift.length_squared() + 4.0 * turn.length_squared() * arms) < reach * reach
    }

    /// m: how far the bodies have moved against each other at the points, since the manifold was made.
    #[inline]
    fn movement(&self, [a, b]: [&Body; 2], b_in_a: &Pose) -> f64 {
        let (position, rotation) =
            (DVec3::from(self.made_at.0.map(f64::from)), DQuat::from_array(self.made_at.1.map(f64::from)));
        let (anchor, change) = (self.points.anchors()[1], b_in_a.rotation.conjugate() * rotation);
        let shift = b_in_a.local_vector(b_in_a.position - position) + (anchor - change * anchor);
        shift.length() + 2.0 * change.xyz().length() * a.bounding_radius.min(b.bounding_radius)
    }

    /// Whether the bodies' bounding spheres stay more than a margin apart for `duration`.
    fn is_far_apart(&self, [a, b]: [&Body; 2], duration: f64) -> bool {
        let (offset, travel) = (b.center() - a.center(), (b.velocity() - a.velocity()) * duration);
        let nearest =
            offset + travel * (-offset.dot(travel) / travel.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
        let driven = f64::from(a.drive_travel + b.drive_travel);
        nearest.length_squared()
            > (a.bounding_radius + b.bounding_radius + 2.0 * contact_margin(self.size()) + driven).powi(2)
    }

    /// Moves the first point to where the shapes are nearest, unless they have come to lie side by side.
    #[inline]
    fn take_nearest(&mut self, bodies @ [a, b]: [&Body; 2], b_in_a: &Pose) -> bool {
        let shapes = [a.shape(self.shapes[0].into()), b.shape(self.shapes[1].into())];
        let (offset_a, placed) = (self.collider_offset(bodies, 0), b.collider_pose(self.shapes[1].into(), *b_in_a));
        let pose = offset_a.map_or(placed, |offset| offset.local_pose(&placed));
        if self.upkeep == Upkeep::Nearest && !Shape::touch_at_one_point(shapes, &pose) {
            return false;
        }
        let guess = offset_a.map_or(self.local_normal, |offset| offset.local_vector(self.local_normal));
        let mut hint = Hint { normal: Some(guess), witnesses: self.points.witnesses };
        let Separation { normal, distance, on_a } =
            Separation::within(shapes[0], shapes[1], &pose, f64::INFINITY, &mut hint);
        let (normal, on_a) = offset_a.map_or((normal, on_a), |offset| (offset.rotation * normal, offset.point(on_a)));
        self.points.move_first([on_a, b_in_a.local_point(on_a + normal * distance)]);
        (self.local_normal, self.points.witnesses) = (normal, hint.witnesses);
        true
    }

    /// Rolls the points of a round collider that lies on a face of the other one, and returns whether it does.
    fn roll_on_face(&mut self, bodies: [&Body; 2], b_in_a: &Pose, reach: f64) -> bool {
        let shape = |side: usize| bodies[side].shape(self.shapes[side].into());
        let flat = usize::from(shape(0).roundness() > 0.0);
        let outward = if flat == 0 { self.local_normal } else { -b_in_a.local_vector(self.local_normal) };
        let offset = self.collider_offset(bodies, flat);
        let Some(face) = shape(flat).face_toward(offset.map_or(outward, |offset| offset.local_vector(outward))) else {
            return false;
        };
        let face = offset.map_or(face, |offset| offset.rotation * face);
        // A normal on the first body stays exactly as it was, so it shows whether the points were made for this face.
        (flat == 1 || face.abs_diff_eq(outward, 1e-9)) && self.roll(bodies, b_in_a, (flat, face), reach)
    }

    /// Rolls the points over the plane of the side `flat`, whose outward normal is `face` in its own body's axes. They have moved by at
    /// most `reach` (m). Returns whether the other side's surface is round at them all.
    pub(super) fn roll(&mut self, bodies: [&Body; 2], b_in_a: &Pose, (flat, face): (usize, DVec3), reach: f64) -> bool {
        let (round, offset) = (1 - flat, self.collider_offset(bodies, 1 - flat));
        let round_in_flat = if flat == 0 { *b_in_a } else { b_in_a.local_pose(&Pose::IDENTITY) };
        let (shape, toward) = (bodies[round].shape(self.shapes[round].into()), round_in_flat.local_vector(-face));
        let toward = offset.map_or(toward, |offset| offset.local_vector(toward));
        let is_rolled = self.points.try_move_all(|anchors| {
            let on_round = match offset {
                Some(offset) => offset.point(shape.rolled(offset.local_point(anchors[round]), toward, reach)?),
                None => shape.rolled(anchors[round], toward, reach)?,
            };
            let over = round_in_flat.point(on_round);
            let on_flat = over - face * (over - anchors[flat]).dot(face);
            Some(if flat == 0 { [on_flat, on_round] } else { [on_round, on_flat] })
        });
        if is_rolled {
            self.local_normal = if flat == 0 { face } else { b_in_a.rotation * -face };
        }
        is_rolled
    }
}
