//! Finds the limbs: the bodies of limp trees in a heap, such as ragdolls, whose joints are iterated along with their contacts.
//!
//! The heap's contacts are solved only roughly, so solving each tree exactly in every substep would make it no more right. That holds only while the heap
//! churns, and for a tree that lies in it. Iterated joints act as springs, on which whatever hangs or juts out from its support would ring. A tree whose
//! joints iteration leaves too far open, or that may break, is taken again exactly.

use glam::Vec2;

use super::hubs::Hubs;
use crate::physics::constraints::joint::Joint;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    EXACT_LIMB_INTERVALS, HEAP_JOINTS, LEAST_LIMB_JOINTS, LIMB_DEPTH, LIMB_OVERHANG, LIMB_SLOWNESS, THROWN_LIMB_SPEED,
};
use crate::physics::util::union_find::UnionFind;

/// The bodies that joints connect.
#[derive(Clone, Copy)]
struct Group {
    bodies: u32,
    joints: u32,
    /// kg and 1/kg: the sums of their masses and of the inverses.
    masses: Vec2,
    is_exact: bool,
    /// Whether one is far from any support, and whether one is being thrown against something.
    overhangs: bool,
    is_thrown: bool,
}

impl Group {
    fn absorb(&mut self, other: Self) {
        (self.bodies, self.joints, self.masses) =
            (self.bodies + 1, self.joints + other.joints, self.masses + other.masses);
        self.is_exact |= other.is_exact;
        self.overhangs |= other.overhangs;
        self.is_thrown |= other.is_thrown;
    }

    fn is_limp_tree(self) -> bool {
        !self.is_exact
            && (self.is_thrown || !self.overhangs)
            && self.joints + 1 == self.bodies
            && self.joints >= LEAST_LIMB_JOINTS
            && self.masses.element_product() <= LIMB_SLOWNESS
    }
}

#[derive(Default)]
pub struct Limbs {
    /// By body index: the first body of its tree, if it is a limb.
    trees: Vec<Option<BodyId>>,
    /// By body index: its place in the island at hand.
    places: Vec<u32>,
    sets: UnionFind,
    /// By the place of its first body.
    groups: Vec<Group>,
    /// The places of each joint's bodies.
    pairs: Vec<[usize; 2]>,
    /// By place: the number of joints between it and a body that has an engaged contact, if that is small.
    overhangs: Vec<u8>,
}

impl Limbs {
    /// Marks the limbs of an island, and returns the number of their joints.
    pub fn find(&mut self, island: &Island, state: &mut SolverState) -> usize {
        self.trees.resize(state.bodies.index_limit(), None);
        self.release(island);
        let Self { trees, places, sets, groups, pairs, overhangs } = self;
        if island.constraints.len() < HEAP_JOINTS
            || !island.couplings.is_empty()
            || !island.bodies.iter().any(|&id| state.bodies.solver_memory(id).is_churning)
        {
            return 0;
        }
        places.resize(state.bodies.index_limit(), 0);
        island.bodies.iter().zip(0..).for_each(|(id, place)| places[id.index()] = place);
        let place = |id: BodyId| {
            let place = places[id.index()] as usize;
            (island.bodies.get(place) == Some(&id)).then_some(place)
        };
        sets.reset(island.bodies.len());
        groups.clear();
        groups.extend(island.bodies.iter().map(|&id| {
            let mass = state.bodies[id].mass() as f32;
            let left = &mut state.bodies.solver_memory_mut(id).exact_intervals;
            let is_exact = std::mem::replace(left, left.saturating_sub(1)) > 0;
            Group {
                bodies: 1,
                joints: 0,
                masses: Vec2::new(mass, mass.recip()),
                is_exact,
                overhangs: false,
                is_thrown: false,
            }
        }));
        let input = &state.input();
        pairs.clear();
        for &id in &island.constraints {
            let Some(joint) = id.joint() else {
                input.constraints.bodies_of(id).filter_map(place).for_each(|place| groups[place].is_exact = true);
                continue;
            };
            let ends = input.activity.joint_bodies(joint).map(place);
            let own = &mut groups[sets.join_pair(ends)];
            own.joints += 1;
            pairs.extend(ends[0].zip(ends[1]).map(<[usize; 2]>::from));
            own.is_exact |= ends.contains(&None) || !is_limb_joint(&input.constraints[joint]);
        }
        overhangs.clear();
        overhangs.resize(groups.len(), u8::MAX);
        for contact in island.contacts.iter().map(|&index| input.contacts.summary(index)) {
            let is_exact =
                contact.is_hooked || contact.may_be_on_belt || contact.depth > LIMB_DEPTH * contact.thickness;
            for place in contact.bodies.into_iter().filter_map(place) {
                groups[place].is_exact |= is_exact;
                groups[place].is_thrown |= contact.speed > THROWN_LIMB_SPEED;
                overhangs[place] *= u8::from(!contact.is_engaged);
            }
        }
        for &[a, b] in (0..LIMB_OVERHANG).flat_map(|_| &*pairs) {
            (overhangs[a], overhangs[b]) =
                (overhangs[a].min(overhangs[b].saturating_add(1)), overhangs[b].min(overhangs[a].saturating_add(1)));
        }
        for place in 0..groups.len() {
            groups[place].overhangs |= overhangs[place] > LIMB_OVERHANG;
            let (root, own) = (sets.root(place), groups[place]);
            if root < place {
                groups[root].absorb(own);
            }
        }
        let mut joints = 0;
        for (place, id) in island.bodies.iter().enumerate() {
            let root = sets.root(place);
            if groups[root].is_limp_tree() {
                trees[id.index()] = Some(island.bodies[root]);
                joints += usize::from(root != place);
            }
        }
        if joints < HEAP_JOINTS {
            self.release(island);
            return 0;
        }
        joints
    }

    /// Has all of an island's trees solved exactly.
    pub fn release(&mut self, island: &Island) {
        island.bodies.iter().for_each(|id| self.trees[id.index()] = None);
    }

    /// Has those of an island's trees solved exactly that one of its `hubs` touches, and returns the number of the joints that are left.
    pub fn release_near(&mut self, island: &Island, hubs: &Hubs, input: &SolverInput) -> usize {
        let contacts = island.contacts.iter().map(|&index| input.contacts.summary(index));
        contacts
            .filter(|contact| hubs.touch(contact))
            .flat_map(|contact| contact.bodies)
            .for_each(|id| self.release_tree(island, id));
        island.constraints.iter().filter_map(|id| id.joint()).filter(|&id| self.contain(id, input)).count()
    }

    /// Has those solved exactly for a while whose `stretches`, which are by joint index, are over 1. Returns whether there are any.
    pub fn release_stretched(&mut self, island: &Island, stretches: &[f32], state: &mut SolverState) -> bool {
        let mut is_any = false;
        for id in island.constraints.iter().filter_map(|id| id.joint()) {
            if stretches[id.index()] > 1.0 && self.contain(id, &state.input()) {
                let member = state.activity.joint_bodies(id)[0];
                state.bodies.solver_memory_mut(member).exact_intervals = EXACT_LIMB_INTERVALS;
                self.release_tree(island, member);
                is_any = true;
            }
        }
        is_any
    }

    fn release_tree(&mut self, island: &Island, member: BodyId) {
        if let Some(tree) = self.trees[member.index()] {
            island.bodies.iter().for_each(|id| _ = self.trees[id.index()].take_if(|own| *own == tree));
        }
    }

    /// Whether a body is a limb.
    pub fn has(&self, id: BodyId) -> bool {
        self.trees[id.index()].is_some()
    }

    /// The body that stands for a limb's tree.
    pub fn first_in_tree(&self, id: BodyId) -> BodyId {
        self.trees[id.index()].unwrap_or(id)
    }

    /// Whether a joint is between two limbs.
    pub fn contain(&self, id: JointId, input: &SolverInput) -> bool {
        input.activity.joint_bodies(id).into_iter().all(|end| self.has(end))
    }
}

/// Whether it pins two anchors together, and has nothing else but locks, roomy hard limits, dampers and dry friction on its angles.
fn is_limb_joint(joint: &Joint) -> bool {
    let pattern = joint.pattern;
    pattern.locked & 7 == 7
        && pattern.is_articulated
        && !(pattern.is_powered || pattern.bounces || pattern.needs_masses || pattern.has_soft_stops)
        && pattern.is_roomy
}
