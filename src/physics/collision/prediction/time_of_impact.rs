//! Predicts which points of a contact are about to meet in an impact, and their time of impact.

use glam::DVec3;

use super::speculative::contact_margin;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::points::ContactPoint;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    BLUNT_TRAVEL, CONTACT_MARGIN, FAST_CROSSING_TIME, IMPACT_GAP, IMPACT_LOOK_AHEAD, MIN_CONTACT_MARGIN,
    RESTITUTION_THRESHOLD,
};

impl Contact {
    /// The speed (m/s) at which the bodies approach each other along the normal at a point.
    pub fn closing_speed(&self, point: ContactPoint, bodies: [&Body; 2]) -> f64 {
        let [a, b] = [0, 1].map(|side| {
            let motion = &bodies[side].motion;
            motion.velocity_at(motion.frame.rotation * point.anchors[side])
        });
        (a - b).dot(bodies[0].motion.frame.rotation * self.local_normal)
    }

    /// Whether a point touches, or will bounce within `window` seconds at the speed `closing`.
    pub fn has_arrived(&self, point: ContactPoint, closing: f64, window: f64) -> bool {
        let early = if self.restitution > 0.0 { closing.max(0.0) * window } else { 0.0 };
        point.gap <= self.arrival_gap() + early
    }

    /// The gap (m) below which a point touches.
    pub(in crate::physics::collision) fn arrival_gap(&self) -> f64 {
        IMPACT_GAP * self.size().min(1.0)
    }

    /// m/s: the fastest that any point may close when it arrives. Points that turn may not be closing yet.
    pub fn greatest_closing_speed(&self, bodies @ [a, b]: [&Body; 2], is_turning: bool) -> f64 {
        let rim = |side: usize| bodies[side].motion.angular_velocity.length() * self.points.anchors()[side].length();
        let turned = if is_turning { a.motion.velocity.distance(b.motion.velocity) + rim(0) + rim(1) } else { 0.0 };
        self.points.iter().map(|point| self.closing_speed(point, bodies)).fold(turned, f64::max)
    }

    /// Whether no solver would find a point to close within `duration`, if nothing else pushed its bodies.
    pub fn stays_open(&self, bodies @ [a, b]: [&Body; 2], gravity: DVec3, duration: f64) -> bool {
        let normal = a.motion.frame.rotation * self.local_normal;
        let fall = (f64::from(self.is_dynamic[0]) - f64::from(self.is_dynamic[1])) * gravity.dot(normal);
        // An arm swings round, and a gyroscopic torque turns the axis by no more than that.
        let swing = |body: &Body| 2.0 * body.angular_velocity().length_squared() * body.core_radius;
        let bend = (fall.max(0.0) + swing(a) + swing(b)) * duration * duration;
        let is_open = |point: ContactPoint| {
            point.gap + point.impact_offset > self.closing_speed(point, bodies).max(0.0) * duration + bend
        };
        !(self.is_loaded() || self.is_tracked || self.has_kinematic)
            && a.is_plain()
            && b.is_plain()
            && self.points.iter().all(is_open)
    }

    /// Sets the time of impact to the earliest of the points', each of which solves gap = closing·t + pull·t²/2 for the
    /// closing speed and the relative acceleration along the normal. `meeting` is the time that a sweep has found for a turning pair.
    pub(in crate::physics::collision) fn predict_time_of_impact(
        &mut self,
        [a, b]: [&Body; 2],
        meeting: Option<f64>,
        gravity: DVec3,
        duration: f64,
    ) {
        self.cancel_impact();
        let squared_speeds = a.motion.velocity.distance_squared(b.motion.velocity)
            + (a.motion.angular_velocity * a.bounding_radius).length_squared()
            + (b.motion.angular_velocity * b.bounding_radius).length_squared();
        if self.restitution == 0.0 && squared_speeds < (MIN_CONTACT_MARGIN / FAST_CROSSING_TIME).powi(2) {
            return;
        }
        // No point closes faster than the sum of the three speeds.
        if 3.0 * squared_speeds < RESTITUTION_THRESHOLD.powi(2)
            && !a.is_falling()
            && !b.is_falling()
            && meeting.is_none()
        {
            return;
        }
        let fast = self.safe_travel([a, b]) / FAST_CROSSING_TIME;
        // A crushed body is stopped without a bounce, since an impact would need all of its contacts.
        if self.restitution == 0.0 && squared_speeds < fast * fast || a.is_crushed || b.is_crushed {
            return;
        }
        let slowest = if self.restitution > 0.0 { RESTITUTION_THRESHOLD } else { fast };
        self.time_of_impact =
            meeting.filter(|_| self.greatest_closing_speed([a, b], true) > slowest).unwrap_or(f64::INFINITY);
        let pull = (a.free_fall(gravity) - b.free_fall(gravity)).dot(a.motion.frame.rotation * self.local_normal);
        for index in 0..self.points.len() {
            let point = self.points.get(index);
            let (closing, gap) = (self.closing_speed(point, [a, b]), point.gap.max(0.0));
            let final_speed = (closing * closing + 2.0 * pull * gap).max(0.0).sqrt();
            let time = match closing > 0.0 {
                true if self.has_arrived(point, closing, 0.0) => 0.0,
                true => 2.0 * gap / (closing + final_speed),
                false if pull > 0.0 => (final_speed - closing) / pull,
                false => continue,
            };
            let speed = if time == 0.0 { closing } else { final_speed };
            if speed > slowest && time <= (1.0 + IMPACT_LOOK_AHEAD) * duration {
                self.points.set_impact_offset(index, speed * IMPACT_LOOK_AHEAD * duration);
                self.time_of_impact = self.time_of_impact.min(time);
            }
        }
    }

    /// m: how far it may close in a step and still need no impact. A body that it stops could otherwise be run through by
    /// the next, with which it has no contact yet. Thin shapes are soonest halfway through, and so are hooked ones.
    pub fn safe_travel(&self, [a, b]: [&Body; 2]) -> f64 {
        let (thickness, may_hook) = (f64::from(self.thickness), !a.is_convex() && !b.is_convex());
        let bluntness = if may_hook { 0.0 } else { BLUNT_TRAVEL * thickness / self.size() };
        (contact_margin(self.size()) + thickness * bluntness.max(0.5)).min(self.size().max(CONTACT_MARGIN))
    }

    /// Gives up the predicted impact, so that the ordinary solvers stop the points without a bounce.
    pub fn cancel_impact(&mut self) {
        self.time_of_impact = f64::INFINITY;
        self.points.clear_impact_offsets();
    }
}
