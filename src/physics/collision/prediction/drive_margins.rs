//! A strong drive or applied load on a light part can take it from rest through a wall within one step. So such a part gets
//! contacts with all that it could be carried to.

use glam::DVec3;

use super::speculative::{contact_margin, rotation_travel};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::collision::collisions::Collisions;
use crate::physics::constraints::joint::Joint;
use crate::physics::constraints::joint_def::DriveLaw;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::settings::Settings;

/// The bodies that have a `drive_travel` in this step, and scratch memory for finding their pairs.
#[derive(Default)]
pub struct DriveMargins {
    widened: Vec<BodyId>,
    pairs: Vec<[ColliderId; 2]>,
}

impl DriveMargins {
    /// Takes all the margins away again, at the end of a step.
    pub fn clear(&mut self, bodies: &mut Bodies) {
        self.widened.drain(..).for_each(|id| bodies[id].drive_travel = 0.0);
    }

    /// Gives a margin to each body that one of the `joints` may move by more than its ordinary one within `duration`.
    pub fn widen<'a>(
        &mut self,
        joints: impl Iterator<Item = &'a Joint>,
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        duration: f64,
    ) {
        for joint in joints.filter(|joint| joint.pattern.driven != 0) {
            for (id, travel) in
                joint.def.bodies.into_iter().zip(driven_travels(joint, bodies.pair(joint.def.bodies), duration))
            {
                self.provide(id, travel, bodies, collisions);
            }
        }
    }

    /// The same for the `loaded` bodies, which have an applied load.
    pub fn widen_loaded(
        &mut self,
        loaded: &[BodyId],
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        (settings, duration): (&Settings, f64),
    ) {
        for &id in loaded {
            let (body, time) = (&bodies[id], duration * duration / 2.0);
            let law = body.linear_law(body.velocity(), settings);
            let turn = body.inertia.turned_by(body.applied_torque().unwrap_or_default(), body.motion.frame.rotation);
            let travel =
                (law.constant - body.velocity() * law.rate).length() * time + surface_travel(body, turn * time);
            self.provide(id, travel, bodies, collisions);
        }
    }

    fn provide(&mut self, id: BodyId, travel: f64, bodies: &mut Bodies, collisions: &mut Collisions) {
        let body = &mut bodies[id];
        if travel > contact_margin(body.bounding_radius) && travel as f32 > body.drive_travel {
            body.drive_travel = travel as f32;
            self.widened.push(id);
            collisions.pairs_within(id, travel, bodies, |pair| self.pairs.push(pair));
            self.pairs.drain(..).for_each(|pair| collisions.ensure_contact(pair, bodies));
        }
    }
}

/// How far (m) a body's surface moves outward when it turns by the rotation vector `turn`.
fn surface_travel(body: &Body, turn: DVec3) -> f64 {
    (0..body.def.colliders.len()).map(|index| rotation_travel(body, index, turn)).fold(0.0, f64::max)
}

/// By body: how far (m) a joint's drives may move its surface within `duration`, beyond what its velocities give. That is
/// bounded both by their force on the mass that they move, or on the body alone if that is not known, and by where and how fast they want to go.
fn driven_travels(joint: &Joint, bodies @ [a, b]: [&Body; 2], duration: f64) -> [f64; 2] {
    let (frame, mut travels) = (joint.frame(bodies), [0.0; 2]);
    let gradients = frame.gradients();
    let sliding = b.motion.velocity_at(frame.arms[1]) - a.motion.velocity_at(frame.arms[0]);
    for (axis, drive) in joint.def.working_drives() {
        let rate = gradients[axis].dot(if axis < 3 { sliding } else { b.angular_velocity() - a.angular_velocity() });
        let ahead = -frame.past(drive.target, axis, joint.def.hinge_axis().is_some());
        let (force, wanted) = match drive.law {
            DriveLaw::Spring { spring, target_velocity, per_mass } => {
                let (stretch, lag) = (ahead.abs(), (target_velocity - rate).abs());
                let force = spring.stiffness * stretch + spring.damping * lag;
                // A spring overshoots by at most its stretch.
                let wanted = 2.0 * stretch * f64::from(spring.stiffness > 0.0)
                    + lag * duration * f64::from(spring.damping > 0.0);
                if per_mass { (f64::INFINITY, wanted.min(force * duration * duration / 2.0)) } else { (force, wanted) }
            }
            DriveLaw::Servo { max_speed } => {
                (f64::INFINITY, (ahead.clamp(-max_speed * duration, max_speed * duration) - rate * duration).abs())
            }
        };
        let push = force.min(drive.max_force) * duration * duration / 2.0;
        for ((body, arm), travel) in
            bodies.into_iter().zip(frame.arms).zip(&mut travels).filter(|((body, _), _)| body.is_dynamic())
        {
            *travel += if axis < 3 {
                wanted.min(push / body.mass().max(joint.driven_masses[axis]))
            } else {
                let turn = gradients[axis]
                    * wanted.min(push / body.inertia.moments.min_element().max(joint.driven_masses[axis]));
                surface_travel(body, turn) + turn.cross(arm).length().min(2.0 * arm.length())
            };
        }
    }
    travels
}
