//! Pairs that are near but do not touch. They cost a few bytes, and no time until their bodies have moved enough to meet.

use super::ColliderId;
use super::approach::nearness;
use super::contact::CONTACT_MARGIN;
use crate::geometry::clearance;
use crate::physics::arena::Arena;
use crate::physics::body::Body;

/// How far (m) any point of a body's surface has moved since it was added, at most.
#[derive(Clone, Copy, Default)]
pub struct Odometer {
    so_far: f64,
    /// By the end of the coming step.
    foreseen: f64,
}

impl Odometer {
    pub fn advanced(mut self, body: &Body, duration: f64) -> Self {
        let last = body.followed_frame;
        let (motion, frame) = (&body.motion, body.motion.frame);
        // Two rotations differ on the unit sphere by at most twice the distance between their quaternions.
        let turn = 2.0 * (frame.rotation - last.rotation).length();
        self.so_far += frame.position.distance(last.position) + turn * body.swing;
        self.foreseen = self.so_far
            + (motion.velocity.length() + motion.spin.length() * body.reach.min(2.0 * body.swing)) * duration;
        self
    }
}

#[derive(Clone, Copy)]
pub struct Watch {
    pub pair: [ColliderId; 2],

    /// They cannot come near before the sum of their odometers reaches this. It is infinite once their proxies have
    /// parted, and minus infinity while they may be near.
    safe_until: f64,
}

impl Watch {
    pub fn new(pair: [ColliderId; 2]) -> Self {
        Self { pair, safe_until: f64::NEG_INFINITY }
    }

    /// After a look: whether the pair needs a contact now, or nothing at all.
    pub fn is_over(&self) -> bool {
        self.safe_until.is_infinite()
    }

    pub fn has_parted(&self) -> bool {
        self.safe_until == f64::INFINITY
    }

    pub fn is_due(&self, odometers: &[Odometer]) -> bool {
        let [a, b] = self.pair.map(|collider| odometers[collider.body.index()].foreseen);
        a + b >= self.safe_until
    }

    pub fn look(&mut self, bodies: &Arena<Body>, odometers: &[Odometer], duration: f64) {
        let ([a, b], [first, second]) =
            (self.pair.map(|collider| &bodies[collider.body]), self.pair.map(|collider| collider.index as usize));
        let shapes = [a.shape(first), b.shape(second)];
        let pose = a.collider_pose(first, a.motion.frame).local_pose(&b.collider_pose(second, b.motion.frame));
        let room = clearance(shapes[0], shapes[1], &pose) - nearness(shapes[0].reach().min(shapes[1].reach()));
        let turning =
            super::approach::turning_travel(a, first, duration) + super::approach::turning_travel(b, second, duration);
        self.safe_until = match room > turning + a.motion.velocity.distance(b.motion.velocity) * duration {
            false => f64::NEG_INFINITY,
            true if room > CONTACT_MARGIN && !a.proxies[first].bounds.overlaps(&b.proxies[second].bounds) => {
                f64::INFINITY
            }
            true => self.pair.iter().map(|collider| odometers[collider.body.index()].so_far).sum::<f64>() + room,
        };
    }
}
