//! An impact sends bodies where the broad phase did not expect them. So before the step, each body of a predicted
//! impact gets an impact margin, and contacts with all that lies within it. So do the bodies that it could strike in
//! turn.

use std::collections::VecDeque;
use std::ops::Range;

use glam::DVec3;

use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::collision::collisions::Collisions;
use crate::physics::collision::prediction::speculative::contact_margin;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{FAST_CROSSING_TIME, IMPACT_MARGIN_GROWTH, MAX_BODIES_PER_IMPACT, MAX_IMPACT_NEIGHBOURS};

/// The bodies that have an impact margin in this step, and scratch memory for finding them.
#[derive(Default)]
pub struct ImpactMargins {
    widened: Vec<BodyId>,
    /// How far (m) each expected impact may throw its bodies, and the index of its contact.
    impacts: Vec<(f64, usize)>,
    /// The bodies that an impact may be passed on to, and that have yet to be looked at.
    waiting: VecDeque<BodyId>,
    /// The pairs of the body at hand with dynamic bodies, each after the gap (m) between their bounding spheres, and with others.
    moving: Vec<(f64, [ColliderId; 2])>,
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
        let contacts = collisions.contacts();
        for index in
            fresh.filter(|&index| contacts.summary(index).expects_impact && contacts[index].time_of_impact <= duration)
        {
            let is_turning = contacts.summary(index).turning.steady_time.is_finite();
            let closing = contacts[index].greatest_closing_speed(bodies.pair(contacts[index].bodies), is_turning);
            // An elastic blow changes a velocity by at most twice the closing speed.
            self.impacts.push((2.0 * (closing + gravity.length() * duration) * duration, index));
        }
        // With the hardest first, few bodies are widened twice.
        self.impacts.sort_unstable_by(|a, b| {
            b.0.total_cmp(&a.0).then_with(|| contacts[a.1].sort_key().cmp(&contacts[b.1].sort_key()))
        });
        for next in 0..self.impacts.len() {
            let (distance, index) = self.impacts[next];
            let contact = &collisions.contacts()[index];
            let mut liveliness = (1.0 + f64::from(contact.restitution)) / 2.0;
            if contact.restitution == 0.0 {
                // A blow that is just slow enough to be no impact brings no contacts at all.
                let safe = contact.safe_travel(bodies.pair(contact.bodies)) * duration / FAST_CROSSING_TIME;
                liveliness *= (2.0 * (1.0 - 2.0 * safe / distance)).clamp(0.0, 1.0);
            }
            // In an island that churns, two neighbours are seldom both thrown at each other, and a dead blow is soon lost among the rest.
            let is_churning = collisions.contacts().summary(index).is_churning;
            let closing = if is_churning { 1.0 } else { 2.0 } * liveliness * distance;
            let most = MAX_BODIES_PER_IMPACT[usize::from(is_churning && contact.restitution == 0.0)];
            self.spread((contact.bodies, most), [distance, closing, duration], bodies, collisions, sleepers);
        }
    }

    /// Gives the two `colliding` bodies the margin `distance`, and then their neighbours, breadth first and up to the `most` bodies. That is what an elastic
    /// blow needs, and so nothing fixed is ever missed. Loose neighbours go by how far (m) this blow may have two of them `closing`.
    fn spread(
        &mut self,
        (colliding, most): ([BodyId; 2], usize),
        [distance, closing, duration]: [f64; 3],
        bodies: &mut Bodies,
        collisions: &mut Collisions,
        sleepers: &mut Vec<BodyId>,
    ) {
        let (Self { widened, waiting, moving, fixed, .. }, mut count) = (self, 0);
        waiting.clear();
        waiting.extend(colliding);
        while let Some(id) = waiting.pop_front().filter(|_| count < most) {
            let body = &mut bodies[id];
            if !body.is_dynamic() || IMPACT_MARGIN_GROWTH * f64::from(body.impact_margin) >= distance {
                continue;
            }
            (body.impact_margin, count) = (distance as f32, count + 1);
            widened.push(id);
            // All that lies so near has a contact already.
            if distance < contact_margin(body.bounding_radius) {
                continue;
            }
            let own = &bodies[id];
            let other = |pair: &[ColliderId; 2]| pair[usize::from(pair[0].body == id)].body;
            let apart =
                |other: &Body| own.center().distance(other.center()) - own.bounding_radius - other.bounding_radius;
            let travel = |other: &Body| own.velocity().distance(other.velocity()) * duration;
            let is_near = |other: &Body| apart(other) < closing + travel(other);
            collisions.pairs_within((id, [distance, closing.min(distance)]), bodies, is_near, |pair| {
                match &bodies[other(&pair)] {
                    other if other.is_dynamic() => moving.push((apart(other), pair)),
                    _ => fixed.push(pair),
                }
            });
            let rank = |pair: &[ColliderId; 2]| pair.map(|collider| (collider.body.index(), collider.index));
            let order = |a: &(f64, _), b: &(f64, _)| a.0.total_cmp(&b.0).then_with(|| rank(&a.1).cmp(&rank(&b.1)));
            if moving.len() > MAX_IMPACT_NEIGHBOURS {
                moving.select_nth_unstable_by(MAX_IMPACT_NEIGHBOURS, order);
                moving.truncate(MAX_IMPACT_NEIGHBOURS);
            }
            moving.sort_unstable_by(order);
            let reached =
                moving.iter().filter(|(gap, pair)| *gap < distance.min(closing) + travel(&bodies[other(pair)]));
            waiting.extend(reached.map(|(_, pair)| other(pair)));
            sleepers.extend(moving.iter().map(|(_, pair)| other(pair)).filter(|&other| bodies[other].is_asleep()));
            moving
                .drain(..)
                .map(|(_, pair)| pair)
                .chain(fixed.drain(..))
                .for_each(|pair| collisions.ensure_contact(pair, bodies));
        }
    }
}
