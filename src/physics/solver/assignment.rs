//! Divides the islands of one rung between the direct solver and the iterative one.

use super::islands::{Island, IslandSet};
use super::ladder::choice::Ladder;
use super::state::SolverInput;
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::JointId;
use crate::physics::tuning::{EVEN_MASS_RATIO, LEAST_TRACK_LINKS};

#[derive(Default)]
pub struct SolverAssignment {
    /// The groups that are solved directly.
    direct_groups: IslandSet,
    /// The indices of the contacts that no direct group takes.
    iterative_contacts: Vec<usize>,
    /// Those of nets, and those of limbs.
    iterative_joints: [Vec<JointId>; 2],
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

    pub fn iterative_joints(&self) -> [&[JointId]; 2] {
        self.iterative_joints.each_ref().map(Vec::as_slice)
    }

    pub fn build<'a>(
        &mut self,
        islands: impl Iterator<Item = &'a Island>,
        rung: Rung,
        ladder: &Ladder,
        input: &SolverInput,
    ) {
        self.gathered.clear();
        self.iterative_contacts.clear();
        self.iterative_joints.iter_mut().for_each(Vec::clear);
        self.direct.resize(input.bodies.index_limit(), false);
        for island in islands {
            if rung == Rung::DIRECT {
                self.gathered.bodies.extend(island.bodies.iter().filter(|&&id| input.bodies[id].soft.is_none()));
                self.gathered.contacts.extend(&island.contacts);
                self.gathered.constraints.extend(&island.constraints);
            } else {
                self.divide(island, ladder, input);
            }
            self.gathered.couplings.extend(&island.couplings);
        }
        self.gathered.bodies.iter().for_each(|id| self.direct[id.index()] = false);
        self.direct_groups.split(&self.gathered, input);
        for group in
            self.direct_groups.islands_mut().iter_mut().filter(|group| rung < Rung::DIRECT && is_track(group, input))
        {
            let is_plain = |&mut index: &mut usize| !ladder.hubs().touch(input.contacts.summary(index));
            self.iterative_contacts.extend(group.contacts.extract_if(.., is_plain));
        }
    }

    /// Joints other than those of nets and limbs, ropes, soft couplings, belts' guides and hubs are solved directly on every rung. So are
    /// their bodies' contacts with the ground, which add no fill to the factor.
    fn divide(&mut self, island: &Island, ladder: &Ladder, input: &SolverInput) {
        let (hubs, nets, limbs) = (ladder.hubs(), ladder.nets(), ladder.limbs());
        let Self { iterative_contacts: iterative, iterative_joints, gathered, direct, .. } = self;
        let (summaries, first) = (input.contacts.summaries(), gathered.bodies.len());
        let first_constraint = gathered.constraints.len();
        for &id in &island.constraints {
            match id.joint() {
                Some(id) if nets.contain(id) => iterative_joints[0].push(id),
                Some(id) if limbs.contain(id, input) => iterative_joints[1].push(id),
                _ => gathered.constraints.push(id),
            }
        }
        let constrained =
            gathered.constraints[first_constraint..].iter().flat_map(|&id| input.constraints.bodies_of(id));
        let coupled = island.couplings.iter().flat_map(|&index| input.couplings[index].bodies.iter().copied());
        let on_belts = island.contacts.iter().filter(|&&index| summaries[index].may_be_on_belt);
        let guided = on_belts
            .filter_map(|&index| Some(summaries[index].bodies[1 - input.contacts[index].guided_belt_contact()?.host]));
        let has_hubs = island.bodies.iter().any(|&id| hubs.contains(id));
        let at_hubs = island.contacts.iter().take_while(|_| has_hubs).map(|&index| &summaries[index]);
        let stars = at_hubs.filter(|contact| hubs.touch(contact)).flat_map(|contact| contact.bodies);
        for id in constrained.chain(coupled).chain(guided).chain(stars) {
            if input.bodies[id].is_dynamic() && !std::mem::replace(&mut direct[id.index()], true) {
                gathered.bodies.push(id);
            }
        }
        if gathered.bodies.len() == first {
            return iterative.extend(&island.contacts);
        }
        gathered.bodies[first..].sort_unstable_by_key(|id| id.index());
        for &index in &island.contacts {
            let contact = &summaries[index];
            let is_grounded = contact.is_dynamic != [true; 2] && contact.bodies.iter().any(|id| direct[id.index()]);
            let is_direct = is_grounded || has_hubs && hubs.touch(contact);
            if is_direct { gathered.contacts.push(index) } else { iterative.push(index) }
        }
    }
}

/// Whether a group is a long loop of joints between bodies of about the same mass, as a crawler's track is. Its contacts with the ground are iterated.
/// Its load comes through iterated contacts anyway, and their noise would change the active set of so many others in every substep.
fn is_track(group: &Island, input: &SolverInput) -> bool {
    let masses = || group.bodies.iter().map(|&id| input.bodies[id].mass());
    let is_inner = |id: JointId| input.activity.joint_bodies(id).iter().all(|&end| input.bodies[end].is_dynamic());
    group.bodies.len() >= LEAST_TRACK_LINKS
        && group.constraints.len() >= group.bodies.len()
        && group.couplings.is_empty()
        && group.constraints.iter().all(|id| id.joint().is_some_and(is_inner))
        && masses().fold(0.0, f64::max) <= f64::from(EVEN_MASS_RATIO) * masses().fold(f64::INFINITY, f64::min)
}
