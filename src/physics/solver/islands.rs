//! Groups the awake bodies into islands, which are the connected parts of the graph of contacts and constraints.

use super::state::SolverInput;
use crate::physics::collision::contact::{Contact, ContactSummary};
use crate::physics::collision::contacts::Contacts;
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{ROUGH_SUBSTEPS, SPARE_ISLANDS, STILL_TRAVEL, SUBSTEPS};
use crate::physics::util::pool::Pool;
use crate::physics::util::union_find::UnionFind;

/// Dynamic bodies that act on each other, and all that acts on them. It also serves for a part of an island.
#[derive(Default)]
pub struct Island {
    /// Sorted by index.
    pub bodies: Vec<BodyId>,
    /// Indices of working contacts.
    pub contacts: Vec<usize>,
    /// The joints come first.
    pub constraints: Vec<ConstraintId>,
    /// Indices of the step's soft couplings.
    pub couplings: Vec<usize>,
    /// Pairs of bodies that are joined only so that they sleep together. The results of a split have none.
    ties: Vec<[BodyId; 2]>,
}

impl Island {
    /// Becomes all that is awake. A contact that does not touch counts only where an impact may close it.
    pub fn gather_awake(&mut self, input: &SolverInput, ties: impl Iterator<Item = [BodyId; 2]>) {
        let SolverInput { bodies, constraints, contacts, activity, couplings, .. } = *input;
        let may_close =
            |[a, b]: [&Body; 2]| a.impact_margin + b.impact_margin > 0.0 && !a.is_asleep() && !b.is_asleep();
        let counts = |contact: &ContactSummary| contact.point_count > 0 || may_close(bodies.pair(contact.bodies));
        let is_working = |&id: &ConstraintId| {
            constraints.bodies_of(id).any(|end| bodies[end].is_awake()) && constraints.is_in_force(id, bodies)
        };
        self.clear();
        self.bodies.extend(activity.awake());
        self.contacts.extend(
            contacts.summaries().iter().enumerate().filter(|(_, contact)| counts(contact)).map(|(index, _)| index),
        );
        self.constraints.extend(activity.working_joints().iter().copied().map(ConstraintId::Joint));
        self.constraints.extend(constraints.ids_besides_joints().filter(is_working));
        self.couplings.extend(0..couplings.len());
        self.ties.extend(ties);
    }

    /// Becomes `whole` without its contacts, and without the constraints that have broken.
    pub fn copy_without_contacts(&mut self, whole: &Self, constraints: &Constraints) {
        self.clear();
        self.add_without_contacts(whole, constraints);
    }

    /// Takes in the bodies of `whole` and all that acts on them, but for its contacts and the constraints that have broken.
    pub fn add_without_contacts(&mut self, whole: &Self, constraints: &Constraints) {
        self.bodies.extend(&whole.bodies);
        self.constraints.extend(whole.constraints.iter().filter(|&&id| !constraints.is_broken(id)));
        self.couplings.extend(&whole.couplings);
    }

    /// Leaves out the bodies that have no contact, if there is nothing else that could act on them.
    pub fn drop_untouched_bodies(&mut self, contacts: &Contacts) {
        if self.constraints.is_empty() && self.couplings.is_empty() {
            self.bodies.clear();
            for contact in self.contacts.iter().map(|&index| contacts.summary(index)) {
                self.bodies.extend((0..2).filter(|&side| contact.is_dynamic[side]).map(|side| contact.bodies[side]));
            }
            self.bodies.sort_unstable_by_key(|id| id.index());
            self.bodies.dedup();
        }
    }

    /// The substeps that an exact solver takes in a whole step, if nothing acts but contacts and no body turns faster than `spin` (rad/s).
    pub fn substeps_for_contacts(&self, input: &SolverInput, spin: f64) -> f64 {
        let (mut rate, mut least, mut most) = (spin, 1.0, SUBSTEPS as f64);
        for contact in
            self.contacts.iter().map(|&index| input.contacts.summary(index)).filter(|contact| contact.is_engaged)
        {
            if contact.may_be_on_belt {
                return SUBSTEPS as f64;
            }
            rate = rate.max(f64::from(contact.speed / contact.thickness));
            least = if contact.turning.is_rocking { ROUGH_SUBSTEPS } else { least };
            most = if contact.is_jolting() && !self.is_lone() { ROUGH_SUBSTEPS } else { most };
        }
        (rate * input.settings.part_time() / STILL_TRAVEL).sqrt().max(least).min(most)
    }

    /// rad/s: the greatest [`Contact::rim_speed`] of its rocking contacts. Substeps must resolve that as they do a body's rotation.
    pub fn rim_speed(&self, input: &SolverInput) -> f64 {
        let rocking = self.contacts.iter().filter(|&&index| input.contacts.summary(index).turning.is_rocking);
        let contacts = rocking.map(|&index| &input.contacts[index]);
        contacts.map(|contact: &Contact| contact.rim_speed(input.bodies.pair(contact.bodies))).fold(0.0, f64::max)
    }

    /// Whether anything may push it within `duration`, so that it is not in free flight.
    pub fn has_forces(&self, input: &SolverInput, duration: f64) -> bool {
        let stays_open = |&index: &usize| {
            let (summary, contact) = (input.contacts.summary(index), &input.contacts[index]);
            summary.load == 0.0
                && summary.depth < 0.0
                && contact.stays_open(input.bodies.pair(contact.bodies), input.settings.gravity, duration)
        };
        !(self.constraints.is_empty() && self.couplings.is_empty() && self.contacts.iter().all(stays_open))
    }

    /// Whether it is one body, on which nothing acts but contacts.
    pub fn is_lone(&self) -> bool {
        self.bodies.len() == 1 && self.constraints.is_empty() && self.couplings.is_empty()
    }

    pub fn clear(&mut self) {
        self.bodies.clear();
        self.contacts.clear();
        self.constraints.clear();
        self.couplings.clear();
        self.ties.clear();
    }
}

/// Marks a body that is not among those being split.
const OUTSIDE: u32 = u32::MAX;

/// A list of islands, with the scratch memory that finding them needs.
#[derive(Default)]
pub struct IslandSet {
    pool: Pool<Island>,
    sets: UnionFind,
    /// By body index: its place in the list of bodies that is being split.
    places: Vec<u32>,
    /// By place: first the size of the set that it is the root of, and then the index of its island.
    owners: Vec<usize>,
    /// For each contact, then each constraint and then each coupling: the place of one of its bodies.
    firsts: Vec<u32>,
}

impl IslandSet {
    pub fn islands(&self) -> &[Island] {
        &self.pool
    }

    pub fn islands_mut(&mut self) -> &mut [Island] {
        &mut self.pool
    }

    /// Puts one island's contacts in an order that no other island can affect.
    pub fn sort_contacts(&mut self, island: usize, contacts: &Contacts) {
        contacts.sort(&mut self.pool[island].contacts);
    }

    /// Lists the connected parts of `whole`, which must hold every dynamic body that its constraints act on.
    pub fn split(&mut self, whole: &Island, input: &SolverInput) {
        // Each part keeps the order of `whole`, which need only be sorted within each of them.
        let (Self { pool, sets, places, owners, firsts }, summaries) = (self, input.contacts.summaries());
        pool.clear();
        places.resize(input.bodies.index_limit(), OUTSIDE);
        whole.bodies.iter().enumerate().for_each(|(place, id)| places[id.index()] = place as u32);
        let place = |id: BodyId| Some(places[id.index()]).filter(|&place| place != OUTSIDE).map(|place| place as usize);

        sets.reset(whole.bodies.len());
        whole.ties.iter().for_each(|tie| _ = sets.join(tie.iter().copied().filter_map(place)));
        firsts.clear();
        firsts.extend(whole.contacts.iter().map(|&index| {
            // A body that is outside is replaced by the other, which needs no branch.
            let [a, b] = summaries[index].bodies.map(|id| places[id.index()]);
            let first = a.min(b);
            sets.join_two(first, if a.max(b) == OUTSIDE { first } else { a.max(b) });
            first
        }));
        let others = whole.constraints.iter().map(|&id| match id.joint() {
            Some(joint) => sets.join_pair(input.activity.joint_bodies(joint).map(place)),
            None => join_all(sets, input.constraints.bodies_of(id).filter_map(place)),
        });
        firsts.extend(others.map(|first| first as u32));
        let coupled = whole.couplings.iter().map(|&index| input.couplings[index].bodies.iter().copied());
        firsts.extend(coupled.map(|bodies| join_all(sets, bodies.filter_map(place)) as u32));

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
        let (of_contacts, rest) = firsts.split_at(whole.contacts.len());
        let (of_constraints, of_couplings) = rest.split_at(whole.constraints.len());
        let owner = |first: u32| owners[first as usize];
        whole.contacts.iter().zip(of_contacts).for_each(|(&index, &first)| pool[owner(first)].contacts.push(index));
        whole.constraints.iter().zip(of_constraints).for_each(|(&id, &first)| pool[owner(first)].constraints.push(id));
        whole.couplings.iter().zip(of_couplings).for_each(|(&index, &first)| pool[owner(first)].couplings.push(index));
        whole.bodies.iter().for_each(|id| places[id.index()] = OUTSIDE);
        pool.keep_spare(pool.len() + SPARE_ISLANDS);
    }
}

/// Puts the places of one constraint's bodies in one set, and returns the first of them.
fn join_all(sets: &mut UnionFind, mut places: impl Iterator<Item = usize>) -> usize {
    let first = places.next().expect("a listed constraint has a dynamic body");
    sets.join([first].into_iter().chain(places));
    first
}
