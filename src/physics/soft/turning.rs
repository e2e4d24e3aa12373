//! A soft body's contacts with a rigid shape that turns.

use glam::DVec3;

use super::body::SoftBody;
use super::contact::MaterialPoint;
use crate::geometry::{Approach, MovingShape, Pose, Shape};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{FACET_LEAD, LEAST_DRIFT, MAX_TURNING_ADVANCEMENTS, SOFT_TURNING_ONSET};

/// Corrects the gap and the normal of a point for the turning of a rigid body, which the solver takes as moving in a
/// straight line. The point then closes when the shape truly reaches it, or not at all. Returns also the mean velocity
/// (m/s) that the turning adds to the surface under a point that touches.
pub fn follow_turning(
    soft: &SoftBody,
    (collider, other): (ColliderId, &Body),
    point: MaterialPoint,
    (gap, normal): (f64, DVec3),
    duration: f64,
) -> (f64, DVec3, DVec3) {
    let (place, near) = (point.blend(&soft.positions), FACET_LEAD * soft.mesh.cell);
    if other.soft.is_some() || other.angular_velocity() == DVec3::ZERO {
        return (gap, normal, DVec3::ZERO);
    }
    let (shape, velocity) = (other.moving_shape(collider.index as usize, place), point.blend(&soft.velocities));
    let orbit = shape.angular_velocity.cross(-shape.pivot);
    let sliding = shape.angular_velocity.cross(normal).dot(shape.velocity + orbit - velocity).abs();
    if gap <= near
        || shape.shape.as_mesh().is_some()
        || (shape.curvature(normal) / 2.0 + sliding) * duration * duration < SOFT_TURNING_ONSET * soft.mesh.cell
    {
        let bend = shape.angular_velocity.cross(orbit) * (duration / 2.0);
        // The jitter of a body at rest must not count as carrying, which would keep it awake.
        return (gap, normal, if bend.length() > LEAST_DRIFT * duration / 2.0 { bend } else { DVec3::ZERO });
    }
    let dot = Shape::Sphere { radius: 0.0 };
    let node =
        MovingShape { shape: &dot, pose: Pose::IDENTITY, pivot: DVec3::ZERO, velocity, angular_velocity: DVec3::ZERO };
    // The solver takes the surface's velocity a gap away along the normal, which has the same part along it.
    let closing = |normal: DVec3| (shape.velocity + orbit - velocity).dot(normal);
    match Approach::of([shape, node], normal, duration, near, 0.0, MAX_TURNING_ADVANCEMENTS) {
        Approach::Clear { clearance } => (gap.max(clearance + closing(normal) * duration), normal, DVec3::ZERO),
        Approach::Meets { time } => {
            let pose = shape.after(time).pose;
            let normal = pose.rotation * shape.shape.signed_distance(pose.local_point(velocity * time)).1;
            (closing(normal).max(0.0) * time, normal, DVec3::ZERO)
        }
    }
}
