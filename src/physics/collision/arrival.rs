//! Which points of a contact are about to be met in an impact, and when.

use glam::DVec3;

use super::contact::{CONTACT_MARGIN, Contact};
use super::points::ContactPoint;
use crate::physics::body::Body;

/// m/s: a slower approach does not bounce, so that bouncing ends.
const SLOWEST_BOUNCE: f64 = 0.05;
/// m/s: a point that parts more slowly than this still counts as resting.
pub const RESTING_SPEED: f64 = 1e-4;
/// A body that covers its own reach this quickly (s) could throw another through a wall within a step.
const FAST: f64 = 1.0 / 60.0;
/// A gap below this share of the smaller collider's reach counts as touching.
const TOUCHING: f64 = 1e-4;
/// The other solvers slow what would touch within a substep after their span, which is less than this share of it.
const LOOK_AHEAD: f64 = 0.3;

impl Contact {
    /// m/s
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
        point.gap <= TOUCHING * self.size.min(1.0) + early
    }

    pub fn is_struck_within(&self, bodies: [&Body; 2], duration: f64) -> bool {
        self.points.iter().any(|point| self.closing_speed(point, bodies) > SLOWEST_BOUNCE.max(point.gap / duration))
    }

    /// Solves gap = closing·t + pull·t²/2 for each point.
    pub(super) fn foresee_impact(&mut self, [a, b]: [&Body; 2], gravity: DVec3, duration: f64) {
        self.forgo_impact();
        let fast = self.size.max(CONTACT_MARGIN) / FAST;
        let squared_speeds = a.motion.velocity.distance_squared(b.motion.velocity)
            + (a.motion.spin * a.reach).length_squared()
            + (b.motion.spin * b.reach).length_squared();
        // A crushed body is stopped without a bounce, since an impact would need all of its contacts.
        if self.restitution == 0.0 && squared_speeds < fast * fast || a.is_crushed || b.is_crushed {
            return;
        }
        let slowest = if self.restitution > 0.0 { SLOWEST_BOUNCE } else { fast };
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
            if speed > slowest && time <= (1.0 + LOOK_AHEAD) * duration {
                self.points.set_leeway(index, speed * LOOK_AHEAD * duration);
                self.arrival = self.arrival.min(time);
            }
        }
    }

    /// Leaves all its points to the other solvers, which stop them without a bounce.
    pub fn forgo_impact(&mut self) {
        self.arrival = f64::INFINITY;
        self.points.clear_leeways();
    }
}
