//! Keeps an island that turns from looking at pairs that are far apart, such as most of the teeth of two gears.

use crate::geometry::clearance;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::prediction::speculative::contact_margin;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverState;

/// Chooses which of an island's contacts are renewed between the intervals of one step.
#[derive(Default)]
pub struct Lookout {
    /// m: how far any two of the island's points can have closed so far in this step.
    closed: f64,
    /// m: what that may reach by the end of the coming interval, while only the near contacts are being renewed.
    reach: Option<f64>,
    /// By the place of a contact in the island: what `closed` must reach before it can have points again.
    safe_until: Vec<f64>,
}

impl Lookout {
    /// Forgets which contacts are far, since all are being renewed.
    pub fn start(&mut self, island: &Island) {
        (self.closed, self.reach) = (0.0, None);
        self.safe_until.clear();
        self.safe_until.resize(island.contacts.len(), 0.0);
    }

    /// The indices of the contacts that may close within `horizon` seconds, after an interval of `elapsed` seconds. `moving` are
    /// the bodies that have moved in it.
    pub fn near(
        &mut self,
        state: &SolverState,
        island: &Island,
        moving: impl Iterator<Item = BodyId>,
        [elapsed, horizon]: [f64; 2],
    ) -> impl Iterator<Item = usize> {
        let speed = |id: BodyId| {
            let body = &state.bodies[id];
            body.velocity().length() + body.angular_velocity().length() * body.bounding_radius()
        };
        let closing = 2.0 * moving.map(speed).fold(0.0, f64::max);
        self.closed += closing * elapsed;
        let reach = *self.reach.insert(self.closed + closing * horizon);
        let is_due = move |&(&index, &safe_until): &(&usize, &f64)| {
            reach >= safe_until || state.contacts.summary(index).point_count > 0
        };
        island.contacts.iter().zip(&self.safe_until).filter(is_due).map(|(&index, _)| index)
    }

    /// Notes how far apart the contacts that were [`Self::near`] have been found, once they have been renewed.
    pub fn take_note(&mut self, state: &SolverState, island: &Island) {
        let Some(reach) = self.reach.take() else { return };
        for (&index, safe_until) in island.contacts.iter().zip(&mut self.safe_until) {
            if state.contacts.summary(index).point_count > 0 {
                *safe_until = 0.0;
            } else if reach >= *safe_until {
                *safe_until = self.closed + room(&state.contacts[index], state.bodies);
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
