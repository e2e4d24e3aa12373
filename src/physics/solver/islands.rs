//! Groups the awake bodies into islands.

use super::union_find::UnionFind;
use crate::physics::body::{Body, BodyId};
use crate::physics::joint::JointId;
use crate::physics::pool::Pool;
use crate::physics::rope::RopeId;
use crate::physics::world::{World, link_holds};

/// Dynamic bodies that act on each other, and all that acts on them.
#[derive(Default)]
pub struct Island {
    pub bodies: Vec<BodyId>,
    /// Indices into the world's working contacts.
    pub contacts: Vec<usize>,
    pub joints: Vec<JointId>,
    pub ropes: Vec<RopeId>,
    /// Indices into the world's burdens.
    pub burdens: Vec<usize>,
    /// Bodies that go together for no other reason than that they sleep together. A part of an island has none.
    pub ties: Vec<[BodyId; 2]>,
}

impl Island {
    pub fn has_links(&self) -> bool {
        !(self.joints.is_empty() && self.ropes.is_empty())
    }

    /// Whether an impact may come to it in this step.
    pub fn is_alert(&self, world: &World) -> bool {
        !world.alerted.is_empty() && self.bodies.iter().any(|&id| world.bodies[id].alert > 0.0)
    }

    /// Becomes `whole` with only the links that still hold, and with no contacts.
    pub fn copy_linkage(&mut self, whole: &Self, world: &World) {
        self.clear();
        self.bodies.extend(&whole.bodies);
        self.burdens.extend(&whole.burdens);
        self.joints.extend(whole.joints.iter().filter(|&&id| !world.joints[id].broken));
        self.ropes.extend(whole.ropes.iter().filter(|&&id| !world.ropes[id].broken));
    }

    pub fn clear(&mut self) {
        self.bodies.clear();
        self.contacts.clear();
        self.joints.clear();
        self.ropes.clear();
        self.burdens.clear();
        self.ties.clear();
    }
}

const OUTSIDE: u32 = u32::MAX;

/// A list of islands that keeps its memory when emptied.
#[derive(Default)]
pub struct Partition {
    pool: Pool<Island>,
    sets: UnionFind,
    /// By body index: its place in the list being split, and then its island.
    places: Vec<u32>,
    owners: Vec<usize>,
    /// For each contact and then each joint, the place of one of its bodies.
    firsts: Vec<usize>,
}

impl Partition {
    pub fn islands(&self) -> &[Island] {
        &self.pool
    }

    /// Lists the connected parts of `whole`, whose constraints reach no dynamic body outside it.
    pub fn split(&mut self, whole: &Island, world: &World) {
        let Self { pool, sets, places, owners, firsts } = self;
        pool.clear();
        places.resize(world.bodies.index_limit(), OUTSIDE);
        whole.bodies.iter().enumerate().for_each(|(place, id)| places[id.index()] = place as u32);
        let place = |id: BodyId| Some(places[id.index()]).filter(|&place| place != OUTSIDE).map(|place| place as usize);
        let of_rope = |id: RopeId| world.ropes[id].bodies().filter_map(place);

        let of_burden = |index: usize| world.burdens[index].bodies.iter().copied().filter_map(place);
        sets.reset(whole.bodies.len());
        whole.burdens.iter().for_each(|&index| _ = sets.join(of_burden(index)));
        whole.ties.iter().for_each(|tie| _ = sets.join(tie.iter().copied().filter_map(place)));
        firsts.clear();
        firsts.extend(
            whole.contacts.iter().map(|&index| sets.join_pair(world.collisions.briefs[index].bodies.map(place))),
        );
        firsts.extend(whole.joints.iter().map(|&id| sets.join_pair(world.joint_ends[id.index()].map(place))));
        whole.ropes.iter().for_each(|&id| _ = sets.join(of_rope(id)));

        // The largest comes first, so that only one of the pool's islands ever needs much memory.
        owners.clear();
        owners.resize(whole.bodies.len(), 0);
        (0..owners.len()).for_each(|place| owners[sets.root(place)] += 1);
        let largest = (0..owners.len()).rev().max_by_key(|&root| owners[root]);
        largest.into_iter().for_each(|_| pool.add().clear());
        for (place, &id) in whole.bodies.iter().enumerate() {
            owners[place] = match sets.root(place) {
                root if Some(root) == largest => 0,
                root if root < place => owners[root],
                _ => {
                    pool.add().clear();
                    pool.len() - 1
                }
            };
            pool[owners[place]].bodies.push(id);
        }
        let owner = |first_place: Option<usize>| owners[first_place.expect("a listed constraint has a dynamic body")];
        whole.contacts.iter().zip(&*firsts).for_each(|(&index, &first)| pool[owners[first]].contacts.push(index));
        whole
            .joints
            .iter()
            .zip(&firsts[whole.contacts.len()..])
            .for_each(|(&id, &first)| pool[owners[first]].joints.push(id));
        whole.ropes.iter().for_each(|&id| pool[owner(of_rope(id).next())].ropes.push(id));
        whole.burdens.iter().for_each(|&index| pool[owner(of_burden(index).next())].burdens.push(index));
        whole.bodies.iter().for_each(|id| places[id.index()] = OUTSIDE);
        pool.keep_spare(pool.len() + 256);
    }
}

/// Takes in all that is awake. Contacts that do not touch count only where an impact may close them.
pub fn gather_awake(all: &mut Island, world: &World) {
    let is_awake = |id: BodyId| world.bodies[id].is_dynamic() && world.bodies[id].is_active();
    let is_watched = |[a, b]: [&Body; 2]| a.alert + b.alert > 0.0 && !a.is_asleep() && !b.is_asleep();
    all.clear();
    all.bodies.extend(&world.awake);
    all.burdens.extend(0..world.burdens.len());
    all.ties.extend(world.soft_ties());
    let contacts = world.collisions.briefs.iter().enumerate();
    all.contacts.extend(
        contacts
            .filter(|(_, contact)| contact.point_count > 0 || is_watched(contact.bodies.map(|id| &world.bodies[id])))
            .map(|(index, _)| index),
    );
    all.joints.extend(&world.working_joints);
    for (id, rope) in world.ropes.iter() {
        if rope.bodies().any(is_awake) && link_holds(&world.bodies, rope.bodies(), rope.broken) {
            all.ropes.push(id);
        }
    }
}
