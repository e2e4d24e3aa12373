//! Keeps an island that turns from looking at pairs that are far apart, such as most of the teeth of two gears.

use crate::geometry::clearance;
use crate::physics::collision::contact::{Contact, ContactSummary};
use crate::physics::collision::prediction::speculative::contact_margin;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverState;

/// Renews an island's contacts between the intervals of one step.
#[derive(Default)]
pub struct Lookout {
    /// m: how far any two of the island's points can have closed so far in this step.
    closed: f64,
    /// By the place of a contact in the island: what `closed` must reach before it can have points again.
    safe_until: Vec<f64>,
    /// The indices of the contacts that are being renewed.
    due: Vec<usize>,
}

impl Lookout {
    pub fn start(&mut self, island: &Island) {
        self.closed = 0.0;
        self.safe_until.clear();
        self.safe_until.resize(island.contacts.len(), 0.0);
    }

    /// Renews every contact for the coming `horizon` seconds.
    pub fn refresh_all(&mut self, state: &mut SolverState, island: &Island, horizon: f64) {
        self.start(island);
        self.refresh_where(state, island, horizon, |_| true);
    }

    /// Renews the contacts that `is_due` accepts, for the coming `horizon` seconds.
    pub fn refresh_where(
        &mut self,
        state: &mut SolverState,
        island: &Island,
        horizon: f64,
        is_due: impl Fn(&ContactSummary) -> bool,
    ) {
        self.due.clear();
        self.due.extend(island.contacts.iter().filter(|&&index| is_due(state.contacts.summary(index))));
        state.contacts.update_some(&mut self.due, state.bodies, state.settings.gravity, horizon);
    }

    /// Renews the contacts that may close within `horizon` seconds, after an interval of `elapsed` seconds. `moving` are
    /// the bodies that have moved in it.
    pub fn refresh_near(
        &mut self,
        state: &mut SolverState,
        island: &Island,
        moving: impl Iterator<Item = BodyId>,
        [elapsed, horizon]: [f64; 2],
    ) {
        let speed = |id: BodyId| {
            let body = &state.bodies[id];
            body.velocity().length() + body.angular_velocity().length() * body.bounding_radius()
        };
        let closing = 2.0 * moving.map(speed).fold(0.0, f64::max);
        self.closed += closing * elapsed;
        let reach = self.closed + closing * horizon;
        let is_due =
            |&(&index, &safe_until): &(&usize, &f64)| reach >= safe_until || state.contacts[index].has_points();
        self.due.clear();
        self.due.extend(island.contacts.iter().zip(&self.safe_until).filter(is_due).map(|(index, _)| index));
        state.contacts.update_some(&mut self.due, state.bodies, state.settings.gravity, horizon);
        for (&index, safe_until) in island.contacts.iter().zip(&mut self.safe_until) {
            let contact = &state.contacts[index];
            if contact.has_points() {
                *safe_until = 0.0;
            } else if reach >= *safe_until {
                *safe_until = self.closed + room(contact, state.bodies);
            }
        }
    }
}

/// m: how far a contact's colliders are from needing points.
fn room(contact: &Contact, bodies: &Bodies) -> f64 {
    // The patches of a pair are found together, so all its contacts must be renewed whenever one is.
    if contact.slot().is_some() {
        return 0.0;
    }
    let [(a, at_a), (b, at_b)] = contact.colliders().map(|collider| {
        let (body, index) = (&bodies[collider.body], collider.index as usize);
        (body.shape(index), body.collider_pose(index, body.motion.frame))
    });
    let margin = contact_margin(contact.size());
    clearance(a, b, &at_a.local_pose(&at_b), margin) - margin
}
