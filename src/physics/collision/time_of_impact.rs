//! Predicts which points of a contact are about to meet in an impact, and their time of impact.

use glam::DVec3;

use super::contact::Contact;
use super::points::ContactPoint;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    CONTACT_MARGIN, FAST_CROSSING_TIME, IMPACT_GAP, IMPACT_LOOK_AHEAD, RESTITUTION_THRESHOLD,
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
        point.gap <= IMPACT_GAP * self.size.min(1.0) + early
    }

    /// Sets the time of impact to the earliest of the points', each of which solves gap = closing·t + pull·t²/2 for the
    /// closing speed and the relative acceleration along the normal.
    pub(super) fn predict_time_of_impact(&mut self, [a, b]: [&Body; 2], gravity: DVec3, duration: f64) {
        self.cancel_impact();
        let fast = self.size.max(CONTACT_MARGIN) / FAST_CROSSING_TIME;
        let squared_speeds = a.motion.velocity.distance_squared(b.motion.velocity)
            + (a.motion.angular_velocity * a.bounding_radius).length_squared()
            + (b.motion.angular_velocity * b.bounding_radius).length_squared();
        // A crushed body is stopped without a bounce, since an impact would need all of its contacts.
        if self.restitution == 0.0 && squared_speeds < fast * fast || a.is_crushed || b.is_crushed {
            return;
        }
        let slowest = if self.restitution > 0.0 { RESTITUTION_THRESHOLD } else { fast };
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

    /// Gives up the predicted impact, so that the ordinary solvers stop the points without a bounce.
    pub fn cancel_impact(&mut self) {
        self.time_of_impact = f64::INFINITY;
        self.points.clear_impact_offsets();
    }
}
