//! Groups the awake bodies into islands, and shares each island's constraints between the two solvers.

use super::union_find::UnionFind;
use crate::physics::body::BodyId;
use crate::physics::joint::JointId;
use crate::physics::rope::RopeId;
use crate::physics::world::{World, link_holds};

/// The most contacts between dynamic bodies that one island has solved directly.
const DIRECT_CONTACT_BUDGET: usize = 48;
/// Iteration treats a light body under one this many times heavier as a spring.
const LOPSIDED_MASS_RATIO: f64 = 8.0;
const TOWER_STOREYS: usize = 4;

/// Dynamic bodies that act on each other, and all that acts on them.
#[derive(Default)]
pub struct Island {
    pub bodies: Vec<BodyId>,
    /// Indices into the world's working contacts.
    pub contacts: Vec<usize>,
    pub joints: Vec<JointId>,
    pub ropes: Vec<RopeId>,
}

impl Island {
    pub fn has_links(&self) -> bool {
        !(self.joints.is_empty() && self.ropes.is_empty())
    }

    fn clear(&mut self) {
        self.bodies.clear();
        self.contacts.clear();
        self.joints.clear();
        self.ropes.clear();
    }
}

/// A list of islands that keeps its memory when emptied.
#[derive(Default)]
struct Partition {
    pool: Vec<Island>,
    count: usize,
    sets: UnionFind,
    /// By body index: its place in the list being split, and then its island.
    places: Vec<usize>,
    owners: Vec<usize>,
}

impl Partition {
    fn islands(&self) -> &[Island] {
        &self.pool[..self.count]
    }

    /// Appends the connected parts of `whole`, whose constraints reach no dynamic body outside it.
    fn split(&mut self, whole: &Island, world: &World) {
        let Self { pool, count, sets, places, owners } = self;
        places.resize(world.bodies.index_limit(), 0);
        whole.bodies.iter().enumerate().for_each(|(place, id)| places[id.index()] = place);
        let place = |id: BodyId| world.bodies[id].is_dynamic().then(|| places[id.index()]);
        let of_contact = |index: usize| world.collisions.contacts[index].bodies.into_iter().filter_map(place);
        let of_joint = |id: JointId| world.joints[id].def.bodies.into_iter().filter_map(place);
        let of_rope = |id: RopeId| world.ropes[id].bodies().filter_map(place);

        sets.reset(whole.bodies.len());
        whole.contacts.iter().for_each(|&index| _ = sets.join(of_contact(index)));
        whole.joints.iter().for_each(|&id| _ = sets.join(of_joint(id)));
        whole.ropes.iter().for_each(|&id| _ = sets.join(of_rope(id)));

        owners.clear();
        for (place, &id) in whole.bodies.iter().enumerate() {
            let owner = owners.get(sets.root(place)).copied().unwrap_or_else(|| {
                if *count == pool.len() {
                    pool.push(Island::default());
                }
                pool[*count].clear();
                *count += 1;
                *count - 1
            });
            owners.push(owner);
            pool[owner].bodies.push(id);
        }
        let owner = |first_place: Option<usize>| owners[first_place.expect("a listed constraint has a dynamic body")];
        whole.contacts.iter().for_each(|&index| pool[owner(of_contact(index).next())].contacts.push(index));
        whole.joints.iter().for_each(|&id| pool[owner(of_joint(id).next())].joints.push(id));
        whole.ropes.iter().for_each(|&id| pool[owner(of_rope(id).next())].ropes.push(id));
    }
}

#[derive(Default)]
pub struct Islands {
    islands: Partition,
    mechanisms: Partition,
    /// The contacts that no mechanism takes.
    pub heap_contacts: Vec<usize>,
    gathered: Island,
    /// By body index: whether it belongs to a mechanism.
    direct: Vec<bool>,
}

impl Islands {
    pub fn iter(&self) -> impl Iterator<Item = &Island> {
        self.islands.islands().iter()
    }

    /// The groups that are solved directly.
    pub fn mechanisms(&self) -> &[Island] {
        self.mechanisms.islands()
    }

    pub fn build(&mut self, world: &World) {
        let Self { islands, mechanisms, heap_contacts, gathered, direct } = self;
        (islands.count, mechanisms.count) = (0, 0);
        gather_awake(gathered, world);
        islands.split(gathered, world);

        gathered.clear();
        heap_contacts.clear();
        direct.clear();
        direct.resize(world.bodies.index_limit(), false);
        for island in islands.islands() {
            choose_direct_part(island, world, direct, gathered, heap_contacts);
        }
        mechanisms.split(gathered, world);
    }
}

fn gather_awake(all: &mut Island, world: &World) {
    let is_awake = |id: BodyId| world.bodies[id].is_dynamic() && world.bodies[id].is_active();
    all.clear();
    all.bodies.extend(world.active.iter().filter(|&&id| is_awake(id)));
    let contacts = world.collisions.contacts.iter().enumerate();
    all.contacts.extend(contacts.filter(|(_, contact)| contact.is_touching()).map(|(index, _)| index));
    for (id, joint) in world.joints.iter() {
        if joint.def.bodies.into_iter().any(is_awake) && link_holds(&world.bodies, joint.def.bodies, joint.broken) {
            all.joints.push(id);
        }
    }
    for (id, rope) in world.ropes.iter() {
        if rope.bodies().any(is_awake) && link_holds(&world.bodies, rope.bodies(), rope.broken) {
            all.ropes.push(id);
        }
    }
}

/// Joints and ropes are always solved directly. So are contacts, as far as the budget goes: all of a small island's,
/// or else those on linked bodies or between lopsided masses, or else only the linked bodies' contacts with the ground.
fn choose_direct_part(island: &Island, world: &World, direct: &mut [bool], part: &mut Island, heap: &mut Vec<usize>) {
    let linked = island.joints.iter().flat_map(|&id| world.joints[id].def.bodies);
    for id in linked.chain(island.ropes.iter().flat_map(|&id| world.ropes[id].bodies())) {
        direct[id.index()] = world.bodies[id].is_dynamic();
    }
    let ends = |index: usize| world.collisions.contacts[index].bodies;
    let masses = |index: usize| ends(index).map(|id| world.bodies[id].mass());
    let is_mutual = |index: &usize| masses(*index).iter().all(|&mass| mass > 0.0);
    let is_demanding = |index: &usize| {
        let [a, b] = masses(*index);
        a.max(b) > LOPSIDED_MASS_RATIO * a.min(b) || ends(*index).iter().any(|id| direct[id.index()])
    };
    let mutual = || island.contacts.iter().copied().filter(is_mutual);
    let mut chosen: Vec<usize> = mutual().filter(is_demanding).take(DIRECT_CONTACT_BUDGET + 1).collect();
    if chosen.is_empty() && !island.has_links() && !is_tower(island, world) {
        heap.extend(&island.contacts);
        return;
    }
    if mutual().nth(DIRECT_CONTACT_BUDGET).is_none() {
        chosen = mutual().collect();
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
}

/// Whether a few bodies stand face on face with no cross-bracing. Iteration is soft enough to let those buckle.
fn is_tower(island: &Island, world: &World) -> bool {
    let contacts = island.contacts.iter().map(|&index| &world.collisions.contacts[index]);
    let storeys = contacts.filter(|contact| {
        contact.points.len() > 2 && contact.bears() && contact.bodies.iter().all(|&id| world.bodies[id].is_dynamic())
    });
    island.bodies.len() <= DIRECT_CONTACT_BUDGET && (TOWER_STOREYS..island.bodies.len()).contains(&storeys.count())
}
