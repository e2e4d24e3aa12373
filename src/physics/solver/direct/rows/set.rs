//! The constraints of one direct solve. The stages reach every kind through the macros here, and name none.

use super::cable::CableRows;
use super::contact::ContactRows;
use super::coupling::CouplingRows;
use super::guide::GuideRows;
use super::joint::JointRows;
use super::rope::RopeRows;
use super::soft_coupling::SoftCouplingRows;
use crate::physics::collision::contact::Contact;
use crate::physics::constraints::set::ConstraintId;
use crate::physics::solver::direct::solver_body::SolverBodies;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;

/// A list for each kind of [`Constraint`], so that every call to one is dispatched statically.
#[derive(Default)]
pub struct ConstraintSet {
    pub joints: KindList<JointRows>,
    pub ropes: KindList<RopeRows>,
    pub cables: KindList<CableRows>,
    pub couplings: KindList<CouplingRows>,
    pub contacts: KindList<ContactRows>,
    pub guides: KindList<GuideRows>,
    pub soft_couplings: KindList<SoftCouplingRows>,
}

/// Runs `$body` with `$list` as each kind's [`KindList`] in turn, in the order in which their rows are added.
macro_rules! for_each_kind {
    ($set:expr, |$list:ident| $body:expr) => {{
        let ConstraintSet { joints, ropes, cables, couplings, contacts, guides, soft_couplings } = $set;
        for_each_kind!(@each $list, $body, joints ropes cables couplings contacts guides soft_couplings);
    }};
    (@each $list:ident, $body:expr, $($kind:ident)*) => {$({
        let $list = $kind;
        $body;
    })*};
}
pub(in crate::physics::solver::direct) use for_each_kind;

/// Runs `$body` with `$constraint` as each unbroken constraint of a borrowed set in turn.
macro_rules! for_each_constraint {
    (&mut $set:expr, |$constraint:ident| $body:expr) => {
        for_each_kind!(&mut $set, |list| for $constraint in &mut list.intact {
            $body;
        })
    };
    (&$set:expr, |$constraint:ident| $body:expr) => {
        for_each_kind!(&$set, |list| for $constraint in &list.intact {
            $body;
        })
    };
}
pub(in crate::physics::solver::direct) use for_each_constraint;

pub struct KindList<T> {
    pub intact: Vec<T>,
    /// The constraints that have broken in this step. They add no more rows, but their results are still stored.
    pub broken: Vec<T>,
    /// Those of earlier steps, for a kind that hands their memory on to the new ones.
    pub spare: Vec<T>,
}

impl<T> Default for KindList<T> {
    fn default() -> Self {
        Self { intact: Vec::new(), broken: Vec::new(), spare: Vec::new() }
    }
}

impl ConstraintSet {
    /// Starts again with all of a group's constraints but its contacts.
    pub fn gather(&mut self, group: &Island, input: &SolverInput, bodies: &mut SolverBodies) {
        self.ropes.spare.append(&mut self.ropes.intact);
        self.cables.spare.append(&mut self.cables.intact);
        self.couplings.spare.append(&mut self.couplings.intact);
        for_each_kind!(&mut *self, |list| {
            list.intact.clear();
            list.broken.clear();
        });
        for &id in &group.constraints {
            match id {
                ConstraintId::Joint(id) => self.joints.intact.push(JointRows::new(id, input, bodies)),
                ConstraintId::Rope(id) if input.constraints[id].cable.is_some() => {
                    self.cables.intact.extend(CableRows::new(id, input, bodies, self.cables.spare.pop()))
                }
                ConstraintId::Rope(id) => {
                    self.ropes.intact.push(RopeRows::new(id, input, bodies, self.ropes.spare.pop()))
                }
                ConstraintId::Coupling(id) => {
                    self.couplings.intact.push(CouplingRows::new(id, input, bodies, self.couplings.spare.pop()))
                }
            }
        }
        self.soft_couplings
            .intact
            .extend(group.couplings.iter().map(|&index| SoftCouplingRows::new(index, input, bodies)));
    }

    /// Adds the working contact `index`, as `contact` gives it, and the guides of a belt that it lies on.
    pub fn add_contact(&mut self, index: usize, contact: &Contact, input: &SolverInput, bodies: &mut SolverBodies) {
        let places = self.contacts.intact.push_mut(ContactRows::new(index, contact, input, bodies)).bodies;
        let Some(belt_contact) = contact.guided_belt_contact() else { return };
        let sides = [belt_contact.host, 1 - belt_contact.host];
        let key = (sides.map(|side| contact.bodies[side]), belt_contact.belt);
        // A body is guided once, however many of its shapes touch the belt.
        if self.guides.intact.iter().all(|guide| guide.key != key) {
            self.guides.intact.extend(GuideRows::both(key, input.bodies, sides.map(|side| places[side])));
        }
    }
}
