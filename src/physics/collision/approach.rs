//! Where two shapes will meet, given how their bodies move over one step.

use glam::DVec3;

use super::contact::CONTACT_MARGIN;
use crate::geometry::{Glide, Manifold, Pose, Separation, Shape};
use crate::physics::body::Body;

/// Shape B moving in a straight line through shape A's frame, over one step.
pub struct Approach<'a> {
    pub shapes: [&'a Shape; 2],
    pub start: Pose,
    pub travel: DVec3,
    /// Shapes within this distance may touch even without travelling.
    pub near: f64,
    /// The part of `near` that is due to the bodies' spin.
    pub turning: f64,
}

impl Approach<'_> {
    /// The manifold where the shapes first come near, and B's pose then.
    ///
    /// Taking it from the start pose instead would make a fast body hit things that it only passes.
    pub fn manifold(&self) -> (Manifold, Pose) {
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

    /// A manifold to use instead, with B's pose for it, if `found` is only an edge that one shape is gliding over.
    ///
    /// An edge is a seam if the shapes close on it much faster than on a face that keeps them apart, or if that face
    /// looks more nearly along `up`, which is from A toward B. `step` is the height (m) that counts as level.
    pub fn over_seam(&self, found: &Manifold, step: f64, up: DVec3) -> Option<(Manifold, Pose)> {
        let ([a, b], closing, deepest) = (self.shapes, -self.travel.dot(found.normal), found.points.first()?);
        let (is_gliding, is_steady) =
            (closing.abs() > (2.0 * self.turning).max(step / 100.0), self.turning < 4.0 * step);
        let wanted = |face: DVec3| {
            (is_gliding && 2.0 * self.travel.dot(face).abs() < closing.abs())
                || (is_steady && face.dot(up) > found.normal.dot(up).max(0.5) + 0.3)
        };
        if !is_gliding && found.normal.dot(up) > 0.7 {
            return None;
        }
        let glide = Glide { shapes: self.shapes, b_in_a: &self.start, travel: self.travel, step };
        let face =
            glide.face(if closing > deepest.gap { deepest.gap.max(0.0) / closing.max(1e-12) } else { 1.0 }, wanted)?;
        let end = Pose { position: self.start.position + self.travel, ..self.start };
        let [now, later] =
            [self.start, end].map(|pose| (Manifold::along(a, b, &pose, face, self.near + self.travel.length()), pose));
        if !now.0.points.is_empty() || glide.face(1.0, wanted).is_some() {
            return Some(now);
        }
        Some(later).filter(|(manifold, _)| !manifold.points.is_empty())
    }
}

/// Shapes this near (m) may touch without moving, if the smaller has the reach `size`.
pub fn nearness(size: f64) -> f64 {
    (0.2 * size).clamp(0.25 * CONTACT_MARGIN, CONTACT_MARGIN)
}

/// How far the body's spin can move a collider's surface outward within `duration`.
pub fn turning_travel(body: &Body, index: usize, duration: f64) -> f64 {
    if body.swing == 0.0 || body.motion.spin == DVec3::ZERO {
        return 0.0;
    }
    let (shape, turn) = (body.shape(index), body.motion.frame.local_vector(body.motion.spin) * duration);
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
    (swept + tumble * shape.reach()).min(body.reach)
}

/// rad/s, leaving out spin that changes nothing, as a wheel's about its axle.
pub fn tumbling_rate(body: &Body) -> f64 {
    const INSTANT: f64 = 1e-9;
    let travels = (0..body.def.colliders.len()).map(|index| turning_travel(body, index, INSTANT));
    travels.fold(0.0, f64::max) / (INSTANT * body.reach)
}
