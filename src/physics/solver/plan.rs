//! Shares each island's constraints between the direct solver and the heap solver.

use super::islands::{Island, Partition};
use crate::physics::world::World;

/// The most contacts between dynamic bodies that one island has solved directly.
const DIRECT_CONTACT_BUDGET: usize = 48;
/// Iteration treats a light body under one this many times heavier as a spring.
const LOPSIDED_MASS_RATIO: f64 = 8.0;
const TOWER_STOREYS: usize = 4;
/// The largest island in which a blow with no bounce is solved directly.
const STRUCK_BODIES: usize = 24;

#[derive(Default)]
pub struct Plan {
    /// The groups that are solved directly.
    pub mechanisms: Partition,
    /// The contacts that no mechanism takes.
    pub heap_contacts: Vec<usize>,
    gathered: Island,
    /// By body index: whether it belongs to a mechanism.
    direct: Vec<bool>,
}

impl Plan {
    pub fn build<'a>(&mut self, islands: impl Iterator<Item = &'a Island>, world: &World) {
        let Self { mechanisms, heap_contacts, gathered, direct } = self;
        gathered.clear();
        heap_contacts.clear();
        direct.resize(world.bodies.index_limit(), false);
        islands.for_each(|island| choose_direct_part(island, world, direct, gathered, heap_contacts));
        gathered.bodies.iter().for_each(|id| direct[id.index()] = false);
        mechanisms.split(gathered, world);
    }
}

/// Joints, ropes, soft bodies' burdens and belts' guides are always solved directly. So are contacts, as far as the budget goes: all of a
/// small island's, or else those on linked bodies or between lopsided masses, or else only the linked bodies' contacts
/// with the ground.
fn choose_direct_part(island: &Island, world: &World, direct: &mut [bool], part: &mut Island, heap: &mut Vec<usize>) {
    let linked = island.joints.iter().flat_map(|&id| world.joints[id].def.bodies);
    let burdened = island.burdens.iter().flat_map(|&index| world.burdens[index].bodies.iter().copied());
    for id in linked.chain(burdened).chain(island.ropes.iter().flat_map(|&id| world.ropes[id].bodies())) {
        direct[id.index()] = world.bodies[id].is_dynamic();
    }
    let ends = |index: usize| world.collisions.contacts[index].bodies;
    let mut is_pushed = !island.burdens.is_empty();
    for &index in &island.contacts {
        if let Some(ride) = world.collisions.contacts[index].guided_ride() {
            (direct[ends(index)[1 - ride.host].index()], is_pushed) = (true, true);
        }
    }
    let masses = |index: usize| ends(index).map(|id| world.bodies[id].mass());
    let is_mutual = |index: &usize| masses(*index).iter().all(|&mass| mass > 0.0);
    let is_demanding = |index: &usize| {
        let [a, b] = masses(*index);
        a.max(b) > LOPSIDED_MASS_RATIO * a.min(b) || ends(*index).iter().any(|id| direct[id.index()])
    };
    let mutual = || island.contacts.iter().copied().filter(is_mutual);
    let mut chosen: Vec<usize> = mutual().filter(is_demanding).take(DIRECT_CONTACT_BUDGET + 1).collect();
    if chosen.is_empty() && !is_pushed && !island.has_links() && !is_tower(island, world) && !is_struck(island, world) {
        heap.extend(&island.contacts);
        return;
    }
    if mutual().nth(DIRECT_CONTACT_BUDGET).is_none() {
        chosen = mutual().collect();
        island.bodies.iter().for_each(|id| direct[id.index()] = world.bodies[*id].soft.is_none());
    } else if chosen.len() > DIRECT_CONTACT_BUDGET {
        chosen.clear();
    }
    chosen.iter().flat_map(|&index| ends(index)).for_each(|id| direct[id.index()] = true);
    for index in &island.contacts {
        let taken =
            if is_mutual(index) { chosen.contains(index) } else { ends(*index).iter().any(|id| direct[id.index()]) };
        if taken { part.contacts.push(*index) } else { heap.push(*index) }
    }
    part.bodies.extend(island.bodies.iter().filter(|id| direct[id.index()]));
    part.joints.extend(&island.joints);
    part.ropes.extend(&island.ropes);
    part.burdens.extend(&island.burdens);
}

/// Whether a few bodies stand face on face with no cross-bracing. Iteration is soft enough to let those buckle.
fn is_tower(island: &Island, world: &World) -> bool {
    let contacts = island.contacts.iter().map(|&index| &world.collisions.contacts[index]);
    let storeys = contacts.filter(|contact| {
        contact.points.len() > 2 && contact.bears() && contact.bodies.iter().all(|&id| world.bodies[id].is_dynamic())
    });
    island.bodies.len() <= DIRECT_CONTACT_BUDGET && (TOWER_STOREYS..island.bodies.len()).contains(&storeys.count())
}

/// Whether one of a few bodies is about to run into something. Iteration would not pass the whole blow along a row,
/// nor share it evenly among the corners of a face.
fn is_struck(island: &Island, world: &World) -> bool {
    island.bodies.len() <= STRUCK_BODIES
        && island.contacts.iter().any(|&index| {
            let contact = &world.collisions.contacts[index];
            let bodies = contact.bodies.map(|id| &world.bodies[id]);
            let is_in_row = island.bodies.len() > 2 && bodies.iter().all(|body| body.is_dynamic());
            contact.restitution == 0.0
                && (is_in_row || contact.points.len() > 1)
                && contact.is_struck_within(bodies, 1.5 * world.settings.part_time())
        })
}
