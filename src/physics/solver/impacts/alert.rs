//! An impact sends bodies where the broad phase did not expect them. Before the step, they get contacts with all that
//! they could then reach, and so do the bodies that they could strike in turn.

use std::collections::VecDeque;
use std::ops::Range;

use crate::physics::body::BodyId;
use crate::physics::collision::ColliderId;
use crate::physics::world::World;

/// The most bodies that one impact alerts, and the most moving neighbours that each of them watches.
const MAX_ALERTED: usize = 128;
const MAX_NEIGHBOURS: usize = 24;

/// Working memory.
#[derive(Default)]
pub struct Alerts {
    waiting: VecDeque<BodyId>,
    moving: Vec<[ColliderId; 2]>,
    fixed: Vec<[ColliderId; 2]>,
}

impl World {
    /// Looks for impacts among the contacts `fresh`, and adds the sleepers that they concern to `sleepers`.
    pub(in crate::physics) fn alert_bodies_near_impacts(
        &mut self,
        fresh: Range<usize>,
        duration: f64,
        sleepers: &mut Vec<BodyId>,
    ) {
        for index in fresh {
            let contact = &self.collisions.contacts[index];
            if self.collisions.briefs[index].has_arrival && contact.arrival <= duration {
                let bodies = contact.bodies.map(|id| &self.bodies[id]);
                let closing =
                    contact.points.iter().map(|point| contact.closing_speed(point, bodies)).fold(0.0, f64::max);
                // An elastic blow changes a velocity by at most twice the closing speed.
                let distance = 2.0 * (closing + self.settings.gravity.length() * duration) * duration;
                self.spread_alert(contact.bodies, distance, sleepers);
            }
        }
    }

    fn spread_alert(&mut self, struck: [BodyId; 2], distance: f64, sleepers: &mut Vec<BodyId>) {
        let (Alerts { waiting, moving, fixed }, mut alerted) = (&mut self.solver.alerts, 0);
        waiting.clear();
        waiting.extend(struck);
        while let Some(id) = waiting.pop_front().filter(|_| alerted < MAX_ALERTED) {
            let body = &mut self.bodies[id];
            if !body.is_dynamic() || 1.5 * body.alert >= distance {
                continue;
            }
            (body.alert, alerted) = (distance, alerted + 1);
            self.alerted.push(id);
            let other = |pair: &[ColliderId; 2]| pair[usize::from(pair[0].body == id)].body;
            self.collisions.pairs_within(id, distance, &self.bodies, |pair| {
                if self.bodies[other(&pair)].is_dynamic() { moving.push(pair) } else { fixed.push(pair) }
            });
            let apart = |pair: &[ColliderId; 2]| {
                let [a, b] = pair.map(|collider| &self.bodies[collider.body]);
                a.motion.frame.position.distance(b.motion.frame.position) - a.reach - b.reach
            };
            let rank = |pair: &[ColliderId; 2]| pair.map(|collider| (collider.body.index(), collider.index));
            moving.sort_unstable_by(|a, b| apart(a).total_cmp(&apart(b)).then(rank(a).cmp(&rank(b))));
            moving.truncate(MAX_NEIGHBOURS);
            waiting.extend(moving.iter().map(other));
            sleepers.extend(moving.iter().map(other).filter(|&other| self.bodies[other].is_asleep()));
            moving.drain(..).chain(fixed.drain(..)).for_each(|pair| self.collisions.introduce(pair, &self.bodies));
        }
    }
}
