//! Speculative contacts: the manifold where two shapes will meet, given how their bodies move over one step.

use glam::DVec3;

use crate::geometry::{Manifold, Pose, Separation, Shape, SlidingPair};
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    ADVANCEMENT_TARGET, CONTACT_MARGIN, CONTACT_MARGIN_PER_RADIUS, MAX_ADVANCEMENTS, MIN_CONTACT_MARGIN,
    SEAM_CLOSING_RATIO, SEAM_FACE_COSINES, SEAM_FLOOR_COSINE, SEAM_MAX_TURNING, SEAM_MIN_CLOSING,
};

/// Shape B moving in a straight line through shape A's frame, over one step.
pub struct Sweep<'a> {
    pub shapes: [&'a Shape; 2],
    pub start: Pose,
    pub travel: DVec3,
    /// The distance (m) within which the shapes may touch even if B does not travel.
    pub margin: f64,
    /// The part of `margin` that is due to the bodies' rotation.
    pub turning: f64,
}

impl Sweep<'_> {
    /// The manifold where the shapes first come near, and B's pose then.
    ///
    /// Taking it from the start pose instead would make a fast body hit things that it only passes.
    pub fn manifold(&self) -> (Manifold, Pose) {
        let ([a, b], distance) = (self.shapes, self.travel.length());
        let at = |pose: Pose| (Manifold::between(a, b, &pose, self.margin + distance), pose);
        let present = at(self.start);
        let touches = |manifold: &Manifold| manifold.points.first().is_none_or(|deepest| deepest.gap <= self.margin);
        if distance < self.margin || touches(&present.0) {
            return present;
        }
        // Conservative advancement: the gap cannot close faster than it does along the present normal.
        let (mut pose, mut fraction) = (self.start, 0.0);
        for _ in 0..MAX_ADVANCEMENTS {
            let separation = Separation::between(a, b, &pose);
            if separation.distance <= self.margin {
                break;
            }
            fraction += (separation.distance - ADVANCEMENT_TARGET * self.margin)
                / (-self.travel.dot(separation.normal)).max(0.0);
            if fraction > 1.0 + self.margin / distance {
                return (Manifold::default(), pose);
            }
            pose.position = self.start.position + self.travel * fraction;
        }
        at(pose)
    }

    /// A manifold to use instead, with B's pose for it, if `found` is only an edge that one shape is gliding over.
    ///
    /// An edge is a seam if the shapes close on it much faster than on a face that keeps them apart, or if that face
    /// looks more nearly along `up`, which is from A toward B. `step` is the height (m) that counts as level.
    pub fn over_seam(&self, found: &Manifold, step: f64, up: DVec3) -> Option<(Manifold, Pose)> {
        let ([a, b], closing, deepest) = (self.shapes, -self.travel.dot(found.normal), found.points.first()?);
        let (is_gliding, is_steady) = (
            closing.abs() > (SEAM_CLOSING_RATIO * self.turning).max(step / SEAM_MIN_CLOSING),
            self.turning < SEAM_MAX_TURNING * step,
        );
        let wanted = |face: DVec3| {
            (is_gliding && SEAM_CLOSING_RATIO * self.travel.dot(face).abs() < closing.abs())
                || (is_steady && face.dot(up) > found.normal.dot(up).max(SEAM_FACE_COSINES[0]) + SEAM_FACE_COSINES[1])
        };
        if !is_gliding && found.normal.dot(up) > SEAM_FLOOR_COSINE {
            return None;
        }
        let sliding = SlidingPair { shapes: self.shapes, b_in_a: &self.start, travel: self.travel, step_height: step };
        let face = sliding.separating_face(
            if closing > deepest.gap { deepest.gap.max(0.0) / closing.max(1e-12) } else { 1.0 },
            wanted,
        )?;
        let end = Pose { position: self.start.position + self.travel, ..self.start };
        let [now, later] = [self.start, end]
            .map(|pose| (Manifold::along(a, b, &pose, face, self.margin + self.travel.length()), pose));
        if !now.0.points.is_empty() || sliding.separating_face(1.0, wanted).is_some() {
            return Some(now);
        }
        Some(later).filter(|(manifold, _)| !manifold.points.is_empty())
    }
}

/// The distance (m) within which two shapes at rest get a contact, if the smaller has the bounding radius `size`.
pub fn contact_margin(size: f64) -> f64 {
    (CONTACT_MARGIN_PER_RADIUS * size).clamp(MIN_CONTACT_MARGIN, CONTACT_MARGIN)
}

/// How far (m) a body's rotation can move the surface of one of its colliders outward within `duration`.
pub fn rotation_travel(body: &Body, index: usize, duration: f64) -> f64 {
    if body.core_radius == 0.0 || body.motion.angular_velocity == DVec3::ZERO {
        return 0.0;
    }
    let (shape, turn) = (body.shape(index), body.motion.frame.local_vector(body.motion.angular_velocity) * duration);
    let (own_turn, swept) = if body.centered.is_some() {
        (turn, 0.0)
    } else {
        let offset = body.collider_offset(index);
        (offset.local_vector(turn), turn.cross(offset.position).length())
    };
    let tumble = match shape {
        Shape::Sphere { .. } => 0.0,
        Shape::Capsule { .. } | Shape::Cylinder { .. } => own_turn.with_y(0.0).length(),
        Shape::Box { .. } | Shape::Hull(_) => turn.length(),
    };
    (swept + tumble * shape.bounding_radius()).min(body.bounding_radius)
}

/// How fast (rad/s) a body's outline turns. That leaves out rotation that changes nothing, such as a wheel's about its
/// axle.
pub fn tumbling_rate(body: &Body) -> f64 {
    const INSTANT: f64 = 1e-9;
    let travels = (0..body.def.colliders.len()).map(|index| rotation_travel(body, index, INSTANT));
    travels.fold(0.0, f64::max) / (INSTANT * body.bounding_radius)
}
