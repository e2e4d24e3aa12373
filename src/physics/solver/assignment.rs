//! Assigns each island's constraints and contacts to the direct solver or to the iterative one.

use super::islands::{Island, IslandSet};
use super::state::SolverInput;
use crate::physics::tuning::{
    DIRECT_CONTACT_BUDGET, IMPACT_HORIZON, MAX_COLLIDING_BODIES, MAX_UNCONSTRAINED_DIRECT_BODIES, TOWER_STOREYS,
};

#[derive(Default)]
pub struct SolverAssignment {
    /// The contacts between dynamic bodies that are solved directly, in the island at hand.
    chosen: Vec<usize>,
    /// How many bodies are solved directly only because they collide or stand in towers.
    unconstrained: usize,
    /// The groups that are solved directly.
    direct_groups: IslandSet,
    /// The indices of the contacts that no direct group takes.
    iterative_contacts: Vec<usize>,
    /// All that is solved directly, before it is split into groups.
    gathered: Island,
    /// By body index: whether it is solved directly.
    direct: Vec<bool>,
}

impl SolverAssignment {
    /// The groups that each get a direct solver.
    pub fn direct_groups(&self) -> &[Island] {
        self.direct_groups.islands()
    }

    /// The indices of the contacts that are left to the iterative solver.
    pub fn iterative_contacts(&self) -> &[usize] {
        &self.iterative_contacts
    }

    pub fn build<'a>(&mut self, islands: impl Iterator<Item = &'a Island>, input: &SolverInput) {
        self.gathered.clear();
        self.iterative_contacts.clear();
        self.direct.resize(input.bodies.index_limit(), false);
        self.unconstrained = 0;
        islands.for_each(|island| self.choose_direct_part(island, input));
        self.gathered.bodies.iter().for_each(|id| self.direct[id.index()] = false);
        self.direct_groups.split(&self.gathered, input);
    }

    /// Joints, ropes, soft couplings and belts' guides are always solved directly. So are contacts, as far as the
    /// budget goes: all of a small island's, or else those on constrained bodies or with a high mass ratio, or else
    /// only the constrained bodies' contacts with the ground.
    fn choose_direct_part(&mut self, island: &Island, input: &SolverInput) {
        let Self { iterative_contacts: iterative, gathered: part, direct, chosen, unconstrained, .. } = self;
        let constrained = island.constraints.iter().flat_map(|&id| input.constraints.bodies_of(id));
        let coupled = island.couplings.iter().flat_map(|&index| input.couplings[index].bodies.iter().copied());
        for id in constrained.chain(coupled) {
            direct[id.index()] = input.bodies[id].is_dynamic();
        }
        let summaries = input.contacts.summaries();
        let ends = |index: usize| summaries[index].bodies;
        let mut is_pushed = !island.couplings.is_empty();
        let mut has_high_mass_ratio = false;
        for &index in &island.contacts {
            let summary = &summaries[index];
            has_high_mass_ratio |= summary.has_high_mass_ratio;
            if summary.may_be_on_belt
                && let Some(belt_contact) = input.contacts[index].guided_belt_contact()
            {
                (direct[ends(index)[1 - belt_contact.host].index()], is_pushed) = (true, true);
            }
        }
        if !(has_high_mass_ratio || is_pushed || !island.constraints.is_empty()) {
            let fits = *unconstrained + island.bodies.len() <= MAX_UNCONSTRAINED_DIRECT_BODIES;
            if !(fits && (is_tower(island, input) || is_about_to_collide(island, input))) {
                return iterative.extend(&island.contacts);
            }
            *unconstrained += island.bodies.len();
        }
        let is_mutual = |index: &usize| summaries[*index].is_dynamic == [true; 2];
        let is_demanding =
            |index: &usize| summaries[*index].has_high_mass_ratio || ends(*index).iter().any(|id| direct[id.index()]);
        let mutual = || island.contacts.iter().copied().filter(is_mutual);
        chosen.clear();
        chosen.extend(mutual().filter(is_demanding).take(DIRECT_CONTACT_BUDGET + 1));
        if mutual().nth(DIRECT_CONTACT_BUDGET).is_none() {
            chosen.clear();
            chosen.extend(mutual());
            island.bodies.iter().for_each(|id| direct[id.index()] = input.bodies[*id].soft.is_none());
        } else if chosen.len() > DIRECT_CONTACT_BUDGET {
            chosen.clear();
        }
        chosen.iter().flat_map(|&index| ends(index)).for_each(|id| direct[id.index()] = true);
        for index in &island.contacts {
            let taken = if is_mutual(index) {
                chosen.contains(index)
            } else {
                ends(*index).iter().any(|id| direct[id.index()])
            };
            if taken { part.contacts.push(*index) } else { iterative.push(*index) }
        }
        part.bodies.extend(island.bodies.iter().filter(|id| direct[id.index()]));
        part.constraints.extend(&island.constraints);
        part.couplings.extend(&island.couplings);
    }
}

/// Whether a few bodies stand face on face with no cross-bracing. Iteration is soft enough to let those buckle.
fn is_tower(island: &Island, input: &SolverInput) -> bool {
    let contacts = island.contacts.iter().map(|&index| &input.contacts[index]);
    let storeys =
        contacts.filter(|contact| contact.points.len() > 2 && contact.is_loaded() && contact.is_dynamic == [true; 2]);
    island.bodies.len() <= DIRECT_CONTACT_BUDGET && (TOWER_STOREYS..island.bodies.len()).contains(&storeys.count())
}

/// Whether one of a few bodies is about to run into something. Iteration would not pass the whole blow along a row,
/// nor share it evenly among the corners of a face.
fn is_about_to_collide(island: &Island, input: &SolverInput) -> bool {
    island.bodies.len() <= MAX_COLLIDING_BODIES
        && island.contacts.iter().any(|&index| {
            let contact = &input.contacts[index];
            let bodies = contact.bodies.map(|id| &input.bodies[id]);
            let is_in_row = island.bodies.len() > 2 && bodies.iter().all(|body| body.is_dynamic());
            contact.restitution == 0.0
                && (is_in_row || contact.points.len() > 1)
                && contact.collides_within(bodies, IMPACT_HORIZON * input.settings.part_time())
        })
}
