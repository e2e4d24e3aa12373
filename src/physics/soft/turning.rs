//! A soft body's contacts with a rigid shape that turns. The solver takes a shape as moving in a straight line, so each contact
//! is given the plane that the shape will have at the end of the step, and a step that turns it too far is cut into parts.

use glam::{DQuat, DVec3};

use super::body::SoftBody;
use super::contact::SoftContact;
use super::detection::colliders_near;
use super::set::{SoftBodies, soft_of};
use crate::geometry::{Approach, MovingShape, Shape};
use crate::physics::collision::broad_phase::{BroadPhase, ColliderId};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    FACET_LEAD, LEAST_DRIFT, MAX_TURNING_ADVANCEMENTS, SOFT_CONTACT_MARGIN, SOFT_TURNING_ONSET, SOFT_TURNING_TOLERANCE,
};

/// How a rigid collider turns beside a soft body over one step.
#[derive(Clone, Copy, PartialEq)]
pub enum Swing {
    /// Its paths are straight enough for contacts.
    Mild,
    /// They are not, but it stays clear of the soft body.
    Clear,
    /// They are not, and it may touch.
    TooWide,
}

impl Swing {
    pub fn of(soft: &SoftBody, (collider, other): (ColliderId, &Body), duration: f64) -> Self {
        let (turn, cell) = (other.angular_velocity().length() * duration, soft.mesh.cell);
        if other.soft.is_some() || turn == 0.0 {
            return Self::Mild;
        }
        let shape = other.moving_shape(collider.place(), other.center());
        let lever = (shape.pose.position.length() + shape.shape.bounding_radius())
            .min(soft.bounds.center().distance(other.center()) + soft.bounds.size().length() / 2.0);
        if (turn * turn / 2.0).min(2.0) * lever <= SOFT_TURNING_TOLERANCE * cell {
            return Self::Mild;
        } else if shape.shape.as_mesh().is_some() {
            return Self::TooWide;
        }
        let region = soft.swept_bounds(duration);
        let (outline, middle) = (Shape::Box { half_size: region.size() / 2.0 }, region.center() - other.center());
        let shapes = [shape, MovingShape::sliding(&outline, middle, DVec3::ZERO)];
        let (guess, near) = (middle.normalize_or(DVec3::Y), SOFT_CONTACT_MARGIN * cell);
        match Approach::of(shapes, guess, duration, near, 0.0, MAX_TURNING_ADVANCEMENTS) {
            Approach::Clear { .. } => Self::Clear,
            Approach::Meets { .. } => Self::TooWide,
        }
    }
}

/// The fastest of the bodies that swing too widely within `duration` beside a soft body.
pub fn fastest_too_wide(
    soft_bodies: &SoftBodies,
    (bodies, broad_phase): (&Bodies, &BroadPhase),
    (gravity, duration): (DVec3, f64),
) -> Option<BodyId> {
    let (mut fastest, rank) = (None, |id: BodyId| (bodies[id].angular_velocity().length_squared(), id.index()));
    for &id in soft_bodies.ids() {
        colliders_near(id, (bodies, broad_phase), (gravity, duration), |collider, other| {
            if fastest.is_none_or(|old| rank(old) < rank(collider.body))
                && Swing::of(soft_of(bodies, id), (collider, other), duration) == Swing::TooWide
            {
                fastest = Some(collider.body);
            }
        });
    }
    fastest
}

/// Corrects a contact of the soft `body` for the turning of the rigid body `other`. It then closes when the shape truly reaches
/// its point, or not at all, and a point that touches is carried along the shape's true path.
pub fn follow_turning(contact: &mut SoftContact, [body, other]: [&Body; 2], duration: f64) {
    let (Some(soft), None) = (body.soft(), other.soft()) else { return };
    let place = contact.point.blend(&soft.positions);
    let (shape, velocity) =
        (other.moving_shape(contact.collider().place(), place), contact.point.blend(&soft.velocities));
    let (orbit, near) = (shape.angular_velocity.cross(-shape.pivot), FACET_LEAD * soft.mesh.cell);
    let approach = shape.velocity + orbit - velocity;
    let sliding = shape.angular_velocity.cross(contact.normal).dot(approach).abs();
    // The jitter of a body at rest must not count as carrying, which would keep it awake.
    if shape.angular_velocity.cross(orbit).length() + sliding <= LEAST_DRIFT {
        return;
    }
    let bend = (shape.curvature(contact.normal) / 2.0 + sliding) * duration * duration;
    let (mut time, mut surface) = (0.0, -contact.normal * contact.gap);
    if contact.gap > near && shape.shape.as_mesh().is_none() && bend >= SOFT_TURNING_ONSET * soft.mesh.cell {
        let node = MovingShape::sliding(&Shape::Sphere { radius: 0.0 }, DVec3::ZERO, velocity);
        match Approach::of([shape, node], contact.normal, duration, near, 0.0, MAX_TURNING_ADVANCEMENTS) {
            Approach::Clear { clearance } => {
                return contact.gap = contact.gap.max(clearance + approach.dot(contact.normal) * duration);
            }
            Approach::Meets { time: meeting } => {
                let pose = shape.after(meeting).pose;
                contact.normal = pose.rotation * shape.shape.signed_distance(pose.local_point(velocity * meeting)).1;
                (time, surface) = (meeting, velocity * meeting);
            }
        }
    }
    let lasting = MovingShape { angular_velocity: lasting_rotation(body, other), ..shape.after(time) };
    let normal_turning = if contact.point.is_node() { lasting.tumbling() } else { body.angular_velocity() };
    // The soft body's forces are those of the end of the step.
    contact.normal = DQuat::from_scaled_axis(normal_turning * (duration - time)) * contact.normal;
    if time > 0.0 {
        // The solver takes the surface's velocity a gap away along the normal, which has the same part along it.
        contact.gap = approach.dot(contact.normal).max(0.0) * time;
        contact.arm = -shape.pivot - contact.normal * contact.gap;
    }
    let [swung, curved] = curved_motion(&lasting, (surface, contact.normal), duration - time);
    contact.arm += swung;
    contact.carried += curved / duration - shape.angular_velocity.cross(swung);
}

/// rad/s: as much of the angular velocity of `other` as the soft `body` is not about to stop. That is what the two share.
fn lasting_rotation(body: &Body, other: &Body) -> DVec3 {
    let own = other.angular_velocity();
    let shared = body.angular_velocity().dot(own) / own.length_squared();
    own * if other.is_dynamic() { shared.clamp(0.0, 1.0) } else { 1.0 }
}

/// How far (m) a shape swings the `point` of its outline about its pivot in `time` (s), and how far its material there leaves a
/// straight path. A wheel's spin leaves its outline as it is, and curves that path only where it is about the `normal`.
fn curved_motion(shape: &MovingShape, (point, normal): (DVec3, DVec3), time: f64) -> [DVec3; 2] {
    let (arm, orbit, tumbling) = (point - shape.pose.position, shape.pose.position - shape.pivot, shape.tumbling());
    let chord = |turning: DVec3, arm: DVec3| DQuat::from_scaled_axis(turning * time) * arm - arm;
    let swung = chord(shape.angular_velocity, orbit) + chord(tumbling, arm);
    let straight = (shape.angular_velocity.cross(orbit) + tumbling.cross(arm)) * time;
    let spin = (shape.angular_velocity - tumbling).project_onto_normalized(normal);
    [swung, swung - straight + chord(spin, arm) - spin.cross(arm) * time]
}
