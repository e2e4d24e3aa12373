//! Pairs of colliders whose proxies overlap but that are too far apart for a contact. Each costs a few bytes, and no
//! time until its bodies have moved far enough to meet.

use glam::{DVec3, I16Vec3};

use super::broad_phase::ColliderId;
use super::prediction::speculative::{contact_margin, extra_travel};
use crate::geometry::clearance_along;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::proxy::MotionBound;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{CONTACT_MARGIN, PAIRS_PER_TASK};
use crate::physics::util::lists::{exchange, push, trim};
use crate::physics::util::threads::for_each_uneven_part;

#[derive(Clone, Copy)]
struct DistantPair {
    pair: [ColliderId; 2],

    /// The colliders cannot come near before the sum of their bodies' motion bounds reaches this (m). It is infinity
    /// once their proxies have parted, and minus infinity while they may be near.
    safe_until: f64,
    /// The direction along which they were last found apart, in the first one's axes, or zero.
    axis: I16Vec3,
}

impl DistantPair {
    fn new(pair: [ColliderId; 2]) -> Self {
        Self { pair, safe_until: f64::NEG_INFINITY, axis: I16Vec3::ZERO }
    }

    /// Whether the last measurement found that the pair needs a contact, or that its proxies have parted.
    fn is_over(&self) -> bool {
        self.safe_until.is_infinite()
    }

    fn has_parted(&self) -> bool {
        self.safe_until == f64::INFINITY
    }

    fn is_due(&self, motion_bounds: &[MotionBound]) -> bool {
        let [a, b] = self.pair.map(|collider| motion_bounds[collider.body.index()].predicted);
        a + b >= self.safe_until
    }

    fn measure(&mut self, bodies: &Bodies, motion_bounds: &[MotionBound], duration: f64) {
        let ([a, b], [first, second]) =
            (self.pair.map(|collider| &bodies[collider.body]), self.pair.map(|collider| collider.index as usize));
        let shapes = [a.shape(first), b.shape(second)];
        if shapes.iter().any(|shape| shape.as_mesh().is_some()) {
            let overlaps = a.proxies[first].bounds.overlaps(&b.proxies[second].bounds);
            return self.safe_until = if overlaps { f64::NEG_INFINITY } else { f64::INFINITY };
        }
        let pose = a.collider_pose(first, a.motion.frame).local_pose(&b.collider_pose(second, b.motion.frame));
        let margin = contact_margin(shapes[0].bounding_radius().min(shapes[1].bounding_radius()));
        let travel = extra_travel(a, first, duration)
            + extra_travel(b, second, duration)
            + a.motion.velocity.distance(b.motion.velocity) * duration;
        let mut axis = (self.axis != I16Vec3::ZERO).then(|| self.axis.as_dvec3().normalize());
        let room = clearance_along(shapes[0], shapes[1], &pose, margin + travel, &mut axis) - margin;
        self.axis = (axis.unwrap_or(DVec3::ZERO) * f64::from(i16::MAX)).as_i16vec3();
        self.safe_until = match room > travel {
            false => f64::NEG_INFINITY,
            true if room > CONTACT_MARGIN && !a.proxies[first].bounds.overlaps(&b.proxies[second].bounds) => {
                f64::INFINITY
            }
            true => self.pair.iter().map(|collider| motion_bounds[collider.body.index()].so_far).sum::<f64>() + room,
        };
    }
}

/// All the pairs whose proxies overlap but that are too far apart for a contact.
#[derive(Clone, Default)]
pub struct DistantPairs {
    working: Vec<DistantPair>,
    /// The pairs in which neither body is active.
    dormant: Vec<DistantPair>,
    /// By body index: a copy of its bound, so that a pair can be passed over without loading its bodies.
    motion_bounds: Vec<MotionBound>,
}

impl DistantPairs {
    pub fn len(&self) -> usize {
        self.working.len() + self.dormant.len()
    }

    pub fn add(&mut self, pair: [ColliderId; 2]) {
        push(&mut self.working, DistantPair::new(pair));
    }

    /// Starts the motion bound of a body that has been added or rebuilt.
    pub fn add_body(&mut self, id: BodyId) {
        self.motion_bounds.resize(self.motion_bounds.len().max(id.index() + 1), MotionBound::default());
        self.motion_bounds[id.index()] = MotionBound::default();
    }

    #[inline]
    pub fn set_motion_bound(&mut self, id: BodyId, bound: MotionBound) {
        self.motion_bounds[id.index()] = bound;
    }

    /// Measures each pair whose bodies have moved far enough to meet. A pair that is now near, or whose proxies have
    /// parted, is removed and passed to `on_end`, with `true` if it is near.
    pub fn update(&mut self, bodies: &Bodies, duration: f64, mut on_end: impl FnMut([ColliderId; 2], bool)) {
        let motion_bounds = &self.motion_bounds;
        for_each_uneven_part(&mut self.working[..], PAIRS_PER_TASK, &|_, distant_pairs| {
            for index in 0..distant_pairs.len() {
                let ahead = distant_pairs.get(index + 8).filter(|distant| distant.is_due(motion_bounds));
                ahead
                    .into_iter()
                    .flat_map(|distant| distant.pair)
                    .for_each(|collider| bodies.prefetch(collider.body, Body::CONTACT_LINES));
                if distant_pairs[index].is_due(motion_bounds) {
                    distant_pairs[index].measure(bodies, motion_bounds, duration);
                }
            }
        });
        self.working
            .extract_if(.., |distant| distant.is_over())
            .for_each(|distant| on_end(distant.pair, !distant.has_parted()));
    }

    /// Moves pairs between the working and the dormant list. `is_active` is by body index.
    pub fn sort_by_activity(&mut self, is_active: &[bool]) {
        exchange(&mut self.working, &mut self.dormant, |distant| {
            distant.pair.iter().any(|collider| is_active[collider.body.index()])
        });
    }

    /// Keeps the pairs that `keep` accepts, of the working list and, if `includes_dormant`, of the other too.
    pub fn retain(&mut self, includes_dormant: bool, mut keep: impl FnMut([ColliderId; 2]) -> bool) {
        self.working.retain(|distant| keep(distant.pair));
        if includes_dormant {
            self.dormant.retain(|distant| keep(distant.pair));
        }
    }

    pub fn trim(&mut self) {
        trim(&mut self.working);
    }

    /// The bytes that a clone takes.
    pub fn footprint(&self) -> usize {
        self.len() * size_of::<DistantPair>() + size_of_val(&self.motion_bounds[..])
    }
}

/// Adds to a body's bound what it has moved since the last call, and what it is about to move within `duration`.
#[inline]
pub fn advance_motion_bound(body: &mut Body, duration: f64) {
    let (last, motion, bound) = (body.bounded_frame, &body.motion, &mut body.motion_bound);
    // Two rotations differ on the unit sphere by at most twice the distance between their quaternions.
    let turn = 2.0 * (motion.frame.rotation - last.rotation).length();
    bound.so_far += motion.frame.position.distance(last.position) + turn * body.core_radius;
    bound.predicted = bound.so_far
        + (motion.velocity.length()
            + motion.angular_velocity.length() * body.bounding_radius.min(2.0 * body.core_radius))
            * duration;
    body.bounded_frame = motion.frame;
}
