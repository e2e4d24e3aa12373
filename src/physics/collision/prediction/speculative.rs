//! Speculative contacts: the manifold where two shapes will meet, given how their bodies move over one step.

use glam::DVec3;

use crate::geometry::{Hint, Manifold, Pose, Separation, Shape};
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    ADVANCEMENT_TARGET, CONTACT_MARGIN, CONTACT_MARGIN_PER_RADIUS, MAX_ADVANCEMENTS, MIN_CONTACT_MARGIN,
    SEAM_LOOK_AHEAD,
};

/// Shape B moving in a straight line through shape A's frame, over one step.
pub struct Sweep<'a> {
    pub shapes: [&'a Shape; 2],
    pub start: Pose,
    pub travel: DVec3,
    /// The distance (m) within which the shapes may touch even if B does not travel.
    pub margin: f64,
}

impl Sweep<'_> {
    /// The manifold with B at `pose`.
    #[inline]
    pub fn manifold_at(&self, pose: &Pose, hint: &mut Hint) -> Manifold {
        Manifold::near(self.shapes[0], self.shapes[1], pose, self.margin + self.travel.length(), hint)
    }

    /// Whether the manifold at the start will not do, because it would make a fast body hit things that it only passes.
    #[inline]
    pub fn outruns(&self, present: &Manifold) -> bool {
        self.travel.length_squared() >= self.margin * self.margin
            && present.points.first().is_some_and(|deepest| deepest.gap > self.margin)
    }

    /// B's pose when the shapes first come near, if they do.
    pub fn meeting(&self, hint: &mut Hint) -> Option<Pose> {
        let ([a, b], distance) = (self.shapes, self.travel.length());
        // Conservative advancement: the gap cannot close faster than it does along the present normal.
        let (mut pose, mut fraction) = (self.start, 0.0);
        for _ in 0..MAX_ADVANCEMENTS {
            let separation = Separation::within(a, b, &pose, f64::INFINITY, hint);
            if separation.distance <= self.margin {
                break;
            }
            fraction += (separation.distance - ADVANCEMENT_TARGET * self.margin)
                / (-self.travel.dot(separation.normal)).max(0.0);
            if fraction > 1.0 + self.margin / distance {
                return None;
            }
            pose.position = self.start.position + self.travel * fraction;
        }
        Some(pose)
    }

    /// Whether the travel closes the gap of `found`, or nearly. A point that arrives just as the step ends is stopped too.
    pub fn runs_into(&self, found: &Manifold) -> bool {
        found
            .points
            .first()
            .is_some_and(|deepest| -self.travel.dot(found.normal) * SEAM_LOOK_AHEAD > deepest.gap.max(0.0))
    }
}

/// The distance (m) within which two shapes at rest get a contact, if the smaller has the bounding radius `size`.
pub fn contact_margin(size: f64) -> f64 {
    (CONTACT_MARGIN_PER_RADIUS * size).clamp(MIN_CONTACT_MARGIN, CONTACT_MARGIN)
}

/// How far (m) the surface of one of a body's colliders can move outward within `duration`, beyond what its velocity gives.
#[inline]
pub fn extra_travel(body: &Body, index: usize, duration: f64) -> f64 {
    f64::from(body.drive_travel) + rotation_travel(body, index, body.motion.angular_velocity * duration)
}

/// How far (m) the rotation vector `turn` of a body can move the surface of one of its colliders outward.
#[inline(always)]
pub fn rotation_travel(body: &Body, index: usize, turn: DVec3) -> f64 {
    if body.core_radius == 0.0 || turn == DVec3::ZERO {
        return 0.0;
    }
    if let Some(Shape::Box { .. } | Shape::Hull(_)) = body.centered {
        return turn.length().min(2.0) * body.bounding_radius;
    }
    let (shape, turn) = (body.shape(index), body.motion.frame.local_vector(turn));
    let (own_turn, swept) = if body.centered.is_some() {
        (turn, 0.0)
    } else {
        let offset = body.collider_offset(index);
        (offset.local_vector(turn), turn.cross(offset.position).length())
    };
    let tumble = match shape {
        Shape::Sphere { .. } => 0.0,
        Shape::Capsule { .. } | Shape::Cylinder { .. } => own_turn.with_y(0.0).length(),
        Shape::Box { .. } | Shape::Hull(_) | Shape::Triangle(_) | Shape::Mesh(_) => turn.length(),
    };
    (swept + tumble * shape.bounding_radius()).min(2.0 * body.bounding_radius)
}
