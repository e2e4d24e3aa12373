//! Pairs of colliders whose proxies overlap but that are too far apart for a contact. Each costs a few bytes, and no
//! time until its bodies have moved far enough to meet.

use glam::{DVec3, I16Vec3};

use super::broad_phase::ColliderId;
use super::prediction::speculative::{contact_margin, extra_travel};
use crate::geometry::clearance_along;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{CONTACT_MARGIN, PAIRS_PER_TASK};
use crate::physics::util::lists::{exchange, push, resize, trim};
use crate::physics::util::threads::{Blocks, for_each_uneven_part};

/// How many pairs are looked over before those that are due are measured.
const BLOCK: usize = u64::BITS as usize;

#[derive(Clone, Copy)]
struct DistantPair {
    pair: [ColliderId; 2],
    /// The colliders cannot come near before the sum of their bodies' motion bounds reaches this (m). It is infinity
    /// once their proxies have parted, and minus infinity while they may be near.
    safe_until: f64,
    /// The direction along which they were last found apart, in world axes, or zero.
    axis: I16Vec3,
    /// m: the room that they then had, less their [`lead_along`] that.
    offset: f32,
}

impl DistantPair {
    fn new(pair: [ColliderId; 2]) -> Self {
        Self { pair, safe_until: f64::NEG_INFINITY, axis: I16Vec3::ZERO, offset: f32::NEG_INFINITY }
    }

    /// Whether the last measurement found that the pair needs a contact, or that its proxies have parted.
    fn is_over(&self) -> bool {
        self.safe_until.is_infinite()
    }

    fn has_parted(&self) -> bool {
        self.safe_until == f64::INFINITY
    }

    #[inline]
    fn is_due(&self, predicted: &[f64]) -> bool {
        let [a, b] = self.pair.map(|collider| predicted[collider.body.index()]);
        a + b >= self.safe_until
    }

    fn measure(&mut self, bodies: &Bodies, duration: f64) {
        let (ends @ [a, b], [first, second]) =
            (self.pair.map(|collider| &bodies[collider.body]), self.pair.map(|collider| collider.index as usize));
        let overlaps = || a.proxies[first].bounds.overlaps(&b.proxies[second].bounds);
        let shapes = [a.shape(first), b.shape(second)];
        if shapes.iter().any(|shape| shape.as_mesh().is_some()) {
            return self.safe_until = if overlaps() { f64::NEG_INFINITY } else { f64::INFINITY };
        }
        let travel = extra_travel(a, first, duration)
            + extra_travel(b, second, duration)
            + a.motion.velocity.distance(b.motion.velocity) * duration;
        // Bodies that fall together or slide past each other keep their room, however far they go.
        let mut room = f64::from(self.offset) + lead_along(self.axis, ends);
        if room <= travel {
            let (frame, margin) = (
                a.collider_pose(first, a.motion.frame),
                contact_margin(shapes[0].bounding_radius().min(shapes[1].bounding_radius())),
            );
            let pose = frame.local_pose(&b.collider_pose(second, b.motion.frame));
            let mut axis = (self.axis != I16Vec3::ZERO).then(|| frame.local_vector(self.axis.as_dvec3().normalize()));
            room = clearance_along(shapes[0], shapes[1], &pose, margin + travel, &mut axis) - margin;
            self.axis = (frame.rotation * axis.unwrap_or(DVec3::ZERO) * f64::from(i16::MAX)).as_i16vec3();
            self.offset = ((room - lead_along(self.axis, ends)) as f32).next_down();
        }
        self.safe_until = match room > travel {
            false => f64::NEG_INFINITY,
            true if room > CONTACT_MARGIN && !overlaps() => f64::INFINITY,
            true => a.motion_bound.so_far + b.motion_bound.so_far + room,
        };
    }
}

/// m: how far the second body's centre lies along an `axis` from the first one's, less all that turning has ever moved their
/// surfaces. Their gap along that axis shrinks by no more than this does.
#[inline]
fn lead_along(axis: I16Vec3, [a, b]: [&Body; 2]) -> f64 {
    (b.center() - a.center()).dot(axis.as_dvec3()) * f64::from(i16::MAX).recip()
        - (a.motion_bound.turned + b.motion_bound.turned)
}

/// All the pairs whose proxies overlap but that are too far apart for a contact.
#[derive(Clone, Default)]
pub struct DistantPairs {
    working: Vec<DistantPair>,
    /// The pairs in which neither body is active.
    dormant: Vec<DistantPair>,
    /// By body index: a copy of its predicted motion bound, so that a pair can be passed over without loading its bodies.
    predicted: Vec<f64>,
    /// Scratch memory: for each block of the working pairs, a bit for each that is over.
    endings: Vec<u64>,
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
        self.predicted.resize(self.predicted.len().max(id.index() + 1), 0.0);
        self.predicted[id.index()] = 0.0;
    }

    #[inline]
    pub fn set_predicted_bound(&mut self, id: BodyId, bound: f64) {
        self.predicted[id.index()] = bound;
    }

    /// Measures each pair whose bodies have moved far enough to meet. A pair that is now near, or whose proxies have
    /// parted, is removed and passed to `on_end`, with `true` if it is near.
    pub fn update(&mut self, bodies: &Bodies, duration: f64, mut on_end: impl FnMut([ColliderId; 2], bool)) {
        let Self { working, predicted, endings, .. } = self;
        resize(endings, working.len().div_ceil(BLOCK));
        let blocks = (Blocks::<_, BLOCK>(working), &mut endings[..]);
        for_each_uneven_part(blocks, PAIRS_PER_TASK.div_ceil(BLOCK), &|_, (Blocks(pairs), endings)| {
            for (block, endings) in pairs.chunks_mut(BLOCK).zip(endings) {
                // The processor cannot predict which are due, so they are first listed without a branch.
                let (mut due, mut count) = ([0; BLOCK], 0);
                for (index, distant) in block.iter().enumerate() {
                    due[count % BLOCK] = index as u8;
                    count += usize::from(distant.is_due(predicted));
                }
                *endings = 0;
                for (place, &index) in due[..count].iter().enumerate() {
                    let ahead =
                        due[..count].get(place + 2).into_iter().flat_map(|&ahead| block[usize::from(ahead)].pair);
                    ahead.for_each(|collider| bodies.prefetch(collider.body, Body::CONTACT_LINES));
                    block[usize::from(index)].measure(bodies, duration);
                    *endings |= u64::from(block[usize::from(index)].is_over()) << index;
                }
            }
        });
        // From the back, so that the pair that fills a gap is never one that is over.
        for (block, mut endings) in endings.iter().copied().enumerate().rev() {
            while let Some(last) = endings.checked_ilog2() {
                endings ^= 1 << last;
                let distant = working.swap_remove(block * BLOCK + last as usize);
                on_end(distant.pair, !distant.has_parted());
            }
        }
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
        self.len() * size_of::<DistantPair>() + size_of_val(&self.predicted[..]) + size_of_val(&self.endings[..])
    }
}

/// Adds to a body's bound what it has moved since the last call, and returns what that is expected to be after `duration`.
#[inline]
pub fn advance_motion_bound(body: &mut Body, duration: f64) -> f64 {
    let (last, motion, bound) = (body.bounded_frame, &body.motion, &mut body.motion_bound);
    // Two rotations differ on the unit sphere by at most twice the distance between their quaternions.
    let turned = 2.0 * (motion.frame.rotation - last.rotation).length() * body.core_radius;
    bound.so_far += motion.frame.position.distance(last.position) + turned;
    bound.turned += turned;
    body.bounded_frame = motion.frame;
    let turning = motion.angular_velocity.length() * body.bounding_radius.min(2.0 * body.core_radius);
    bound.so_far + (motion.velocity.length() + turning) * duration
}
