//! Decides when an island has come to rest. It then costs nothing until something disturbs it.

use glam::DVec3;

use super::islands::Island;
use crate::physics::collision::contacts::Contacts;
use crate::physics::constraints::set::Constraints;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::soft::body::SoftBody;
use crate::physics::tuning::{
    SLEEP_ACCELERATION, SLEEP_IN_CONTACT, SLEEP_IN_FLIGHT, SLEEP_STEADINESS, SLEEP_WITH_CONSTRAINTS,
    SLEEP_WITH_SOFT_BODIES,
};

/// What the decision reads, besides the bodies.
pub struct SleepTest<'a> {
    pub constraints: &'a Constraints,
    pub contacts: &'a Contacts,
    /// Whether the world has any soft body. If not, no island is searched for one.
    pub has_soft_bodies: bool,
    /// Seconds.
    pub step_time: f64,
}

impl SleepTest<'_> {
    /// Advances the sleep timers of an island's bodies, and returns whether all have been still for long enough.
    pub fn is_ready_to_sleep(&self, island: &Island, bodies: &mut Bodies) -> bool {
        let threshold = if self.soft_bodies_in(island, bodies).next().is_some() {
            SLEEP_WITH_SOFT_BODIES
        } else if !island.constraints.is_empty() {
            SLEEP_WITH_CONSTRAINTS
        } else if island.contacts.is_empty() {
            SLEEP_IN_FLIGHT
        } else {
            SLEEP_IN_CONTACT
        };
        let is_driven = self.is_driven(island, bodies);
        let mut is_ready = true;
        for &id in &island.bodies {
            let body = &mut bodies[id];
            let is_still = !is_driven && farthest_travel(body) <= threshold.speed * self.step_time;
            body.sleep_timer = if is_still { body.sleep_timer + self.step_time as f32 } else { 0.0 };
            is_ready &= body.sleep_timer >= threshold.time;
            // Three steps in a row are enough to judge its acceleration.
            if body.sleep_timer + 3.0 * self.step_time as f32 >= threshold.time && is_still {
                is_ready &= !self.is_accelerating(id, bodies);
            }
        }
        is_ready
    }

    /// Notes a slow body's velocity, and returns whether that is changing steadily, as where a ball turns back on a slope.
    /// The jitter of a pile changes from step to step.
    fn is_accelerating(&self, id: BodyId, bodies: &mut Bodies) -> bool {
        let body = &bodies[id];
        // A weak torque may be spinning up a wheel whose centre stays where it is.
        let rim = body.applied_torque().map_or(DVec3::ZERO, |_| body.angular_velocity() * body.bounding_radius);
        let velocity = (body.velocity() + rim).as_vec3();
        let [older, last] = std::mem::take(&mut bodies.solver_memory_mut(id).slow_velocities);
        bodies.solver_memory_mut(id).slow_velocities = [last, velocity];
        let change = (velocity - last).length();
        change > SLEEP_ACCELERATION * self.step_time as f32
            && (velocity - last).distance(last - older) < SLEEP_STEADINESS * change
    }

    /// Whether a drive, a winch, a belt or a moving kinematic body keeps the island awake.
    fn is_driven(&self, island: &Island, bodies: &Bodies) -> bool {
        let (constraints, pushes) = (self.constraints, |id: BodyId| bodies[id].is_moving_kinematic());
        let mut contacts = island.contacts.iter().map(|&index| &self.contacts[index]);
        island.constraints.iter().any(|&id| constraints.is_driving(id, bodies) || constraints.bodies_of(id).any(pushes))
            || contacts.any(|contact| contact.is_carrying() || contact.bodies.into_iter().any(pushes))
            || self.soft_bodies_in(island, bodies).any(|soft| soft.is_carried() || soft.neighbours().any(pushes))
    }

    fn soft_bodies_in<'a>(&self, island: &'a Island, bodies: &'a Bodies) -> impl Iterator<Item = &'a SoftBody> {
        let candidates = if self.has_soft_bodies { &island.bodies[..] } else { &[] };
        candidates.iter().filter_map(|&id| bodies[id].soft())
    }
}

/// How far any of the body's points moved in the last step, at most.
fn farthest_travel(body: &Body) -> f64 {
    if let Some(soft) = &body.soft {
        return soft.travel();
    }
    let change = body.last_frame.local_pose(&body.motion.frame);
    let turn =
        if body.last_frame.rotation == body.motion.frame.rotation { 0.0 } else { 2.0 * change.rotation.xyz().length() };
    change.position.length() + turn * body.bounding_radius
}
