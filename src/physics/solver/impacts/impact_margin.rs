//! An impact sends bodies where the broad phase did not expect them. So before the step, each body of a predicted
//! impact gets an impact margin, and contacts with all that lies within it. So do the bodies that it could strike in
//! turn.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::collision::collisions::Collisions;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{IMPACT_MARGIN_GROWTH, MAX_BODIES_PER_IMPACT, MAX_IMPACT_NEIGHBOURS};

/// The bodies that have an impact margin in this step, and scratch memory for finding them.
#[derive(Default)]
pub struct ImpactMargins {
    widened: Vec<BodyId>,
    /// The indices of the contacts that expect an impact.
    impacts: Vec<usize>,
    /// The bodies that an impact may be passed on to, and that have yet to be looked at.
    waiting: VecDeque<BodyId>,
    /// The pairs of the body at hand with dynamic bodies, and with others.
    moving: Vec<[ColliderId; 2]>,
    fixed: Vec<[ColliderId; 2]>,
}

impl ImpactMargins {
    pub fn is_empty(&self) -> bool {
        self.widened.is_empty()
    }

    /// Takes all the margins away again, at the end of a step.
    pub fn clear(&mut self, bodies: &mut Bodies) {
        self.widened.drain(..).for_each(|id| bodies[id].impact_margin = 0.0);
    }

    /// Gives margins to the bodies near each impact that is predicted among the contacts `fresh`, and adds the sleepers
    /// that those could strike to `sleepers`.
    pub fn widen(
        &mut self,
        fresh: Range<usize>,
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        (gravity, duration): (DVec3, f64),
        sleepers: &mut Vec<BodyId>,
    ) {
        self.impacts.clear();
        self.impacts.extend(fresh.filter(|&index| collisions.contacts().summary(index).expects_impact));
        collisions.contacts().sort(&mut self.impacts);
        for next in 0..self.impacts.len() {
            let contact = &collisions.contacts()[self.impacts[next]];
            if contact.time_of_impact <= duration {
                let is_turning = collisions.contacts().summary(self.impacts[next]).turning.steady_time.is_finite();
                let closing = contact.greatest_closing_speed(bodies.pair(contact.bodies), is_turning);
                // An elastic blow changes a velocity by at most twice the closing speed.
                let distance = 2.0 * (closing + gravity.length() * duration) * duration;
                self.spread(contact.bodies, distance, bodies, collisions, sleepers);
            }
        }
    }

    /// Gives the two `colliding` bodies the margin `distance`, and then their neighbours, breadth first.
    fn spread(
        &mut self,
        colliding: [BodyId; 2],
        distance: f64,
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        sleepers: &mut Vec<BodyId>,
    ) {
        let (Self { widened, waiting, moving, fixed, .. }, mut count) = (self, 0);
        waiting.clear();
        waiting.extend(colliding);
        while let Some(id) = waiting.pop_front().filter(|_| count < MAX_BODIES_PER_IMPACT) {
            let body = &mut bodies[id];
            if !body.is_dynamic() || IMPACT_MARGIN_GROWTH * f64::from(body.impact_margin) >= distance {
                continue;
            }
            (body.impact_margin, count) = (distance as f32, count + 1);
            widened.push(id);
            let other = |pair: &[ColliderId; 2]| pair[usize::from(pair[0].body == id)].body;
            collisions.pairs_within(id, distance, bodies, |pair| {
                if bodies[other(&pair)].is_dynamic() { moving.push(pair) } else { fixed.push(pair) }
            });
            let apart = |pair: &[ColliderId; 2]| {
                let [a, b] = pair.map(|collider| &bodies[collider.body]);
                a.motion.frame.position.distance(b.motion.frame.position) - a.bounding_radius - b.bounding_radius
            };
            let rank = |pair: &[ColliderId; 2]| pair.map(|collider| (collider.body.index(), collider.index));
            moving.sort_unstable_by(|a, b| apart(a).total_cmp(&apart(b)).then(rank(a).cmp(&rank(b))));
            moving.truncate(MAX_IMPACT_NEIGHBOURS);
            waiting.extend(moving.iter().map(other));
            sleepers.extend(moving.iter().map(other).filter(|&other| bodies[other].is_asleep()));
            moving.drain(..).chain(fixed.drain(..)).for_each(|pair| collisions.ensure_contact(pair, bodies));
        }
    }
}
