//! Shares each island's constraints between the direct solver and the heap solver.

use super::islands::{Island, Partition};
use crate::physics::world::World;

/// The most contacts between dynamic bodies that one island has solved directly.
const DIRECT_CONTACT_BUDGET: usize = 48;
const TOWER_STOREYS: usize = 4;
/// The largest island in which a blow with no bounce is solved directly.
const STRUCK_BODIES: usize = 24;

/// The most bodies in all that are solved directly only because they are struck, or stand in towers.
const UNLINKED_BUDGET: usize = 64;

#[derive(Default)]
pub struct Plan {
    /// Scratch for one island.
    chosen: Vec<usize>,
    unlinked: usize,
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
        self.gathered.clear();
        self.heap_contacts.clear();
        self.direct.resize(world.bodies.index_limit(), false);
        self.unlinked = 0;
        islands.for_each(|island| self.choose_direct_part(island, world));
        self.gathered.bodies.iter().for_each(|id| self.direct[id.index()] = false);
        self.mechanisms.split(&self.gathered, world);
    }

    /// Joints, ropes, soft bodies' burdens and belts' guides are always solved directly. So are contacts, as far as the budget goes: all of a
    /// small island's, or else those on linked bodies or between lopsided masses, or else only the linked bodies' contacts
    /// with the ground.
    fn choose_direct_part(&mut self, island: &Island, world: &World) {
        let Self { heap_contacts: heap, gathered: part, direct, chosen, unlinked, .. } = self;
        let linked = island.joints.iter().flat_map(|&id| world.joints[id].def.bodies);
        let burdened = island.burdens.iter().flat_map(|&index| world.burdens[index].bodies.iter().copied());
        for id in linked.chain(burdened).chain(island.ropes.iter().flat_map(|&id| world.ropes[id].bodies())) {
            direct[id.index()] = world.bodies[id].is_dynamic();
        }
        let ends = |index: usize| world.collisions.briefs[index].bodies;
        let mut is_pushed = !island.burdens.is_empty();
        let mut is_lopsided = false;
        for &index in &island.contacts {
            let brief = &world.collisions.briefs[index];
            is_lopsided |= brief.is_lopsided;
            if brief.may_ride
                && let Some(ride) = world.collisions.contacts[index].guided_ride()
            {
                (direct[ends(index)[1 - ride.host].index()], is_pushed) = (true, true);
            }
        }
        if !(is_lopsided || is_pushed || island.has_links()) {
            let fits = *unlinked + island.bodies.len() <= UNLINKED_BUDGET;
            if !(fits && (is_tower(island, world) || is_struck(island, world))) {
                return heap.extend(&island.contacts);
            }
            *unlinked += island.bodies.len();
        }
        let is_mutual = |index: &usize| world.collisions.briefs[*index].is_dynamic == [true; 2];
        let is_demanding = |index: &usize| {
            world.collisions.briefs[*index].is_lopsided || ends(*index).iter().any(|id| direct[id.index()])
        };
        let mutual = || island.contacts.iter().copied().filter(is_mutual);
        chosen.clear();
        chosen.extend(mutual().filter(is_demanding).take(DIRECT_CONTACT_BUDGET + 1));
        if mutual().nth(DIRECT_CONTACT_BUDGET).is_none() {
            chosen.clear();
            chosen.extend(mutual());
            island.bodies.iter().for_each(|id| direct[id.index()] = world.bodies[*id].soft.is_none());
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
            if taken { part.contacts.push(*index) } else { heap.push(*index) }
        }
        part.bodies.extend(island.bodies.iter().filter(|id| direct[id.index()]));
        part.joints.extend(&island.joints);
        part.ropes.extend(&island.ropes);
        part.burdens.extend(&island.burdens);
    }
}

/// Whether a few bodies stand face on face with no cross-bracing. Iteration is soft enough to let those buckle.
fn is_tower(island: &Island, world: &World) -> bool {
    let contacts = island.contacts.iter().map(|&index| &world.collisions.contacts[index]);
    let storeys =
        contacts.filter(|contact| contact.points.len() > 2 && contact.bears() && contact.is_dynamic == [true; 2]);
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
