//! The set of all lasting constraints, which are joints, ropes and couplings. Contacts come and go, and live in
//! `collision`.
//!
//! Islands, sleeping and queries see a constraint only through a [`ConstraintId`], so they do not list the kinds.

use std::ops::{Index, IndexMut};

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::coupling::{Coupling, CouplingLaw, CouplingTerm};
use super::joint::Joint;
use super::rope::{Rope, RopePoint};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::{BodyId, CouplingId, JointId, RopeId};
use crate::physics::util::arena::Arena;

/// A constraint of any kind.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ConstraintId {
    Joint(JointId),
    Rope(RopeId),
    Coupling(CouplingId),
}

impl ConstraintId {
    #[inline]
    pub fn joint(self) -> Option<JointId> {
        if let Self::Joint(id) = self { Some(id) } else { None }
    }
}

#[derive(Clone, Default)]
pub struct Constraints {
    joints: Arena<Joint>,
    ropes: Arena<Rope>,
    couplings: Arena<Coupling>,
    /// The constraints that the solver has broken, until the step has dealt with the consequences.
    newly_broken: Vec<ConstraintId>,
    /// s: the length of part that the meters are set for.
    part_time: f64,
}

impl Constraints {
    pub fn joints(&self) -> &Arena<Joint> {
        &self.joints
    }

    pub fn ropes(&self) -> &Arena<Rope> {
        &self.ropes
    }

    pub fn ropes_mut(&mut self) -> impl Iterator<Item = (RopeId, &mut Rope)> {
        self.ropes.iter_mut()
    }

    pub fn couplings(&self) -> &Arena<Coupling> {
        &self.couplings
    }

    /// Counts the turns that the last `duration` gave the joints that have no dynamic body, which no solver sees.
    pub fn count_unsolved_turns(&mut self, bodies: &Bodies, duration: f64) {
        for (_, joint) in self.joints.iter_mut() {
            let ends @ [a, b] = bodies.pair(joint.def.bodies);
            if !a.is_dynamic() && !b.is_dynamic() {
                let turn = (b.motion.angular_velocity - a.motion.angular_velocity) * duration;
                let frame = joint.frame(ends);
                let near = joint.twist + frame.twist_after(turn) - frame.twist();
                joint.twist = joint.mounting(ends).measure(ends.map(|body| &body.motion.frame), near).twist();
            }
        }
    }

    pub fn insert_joint(&mut self, joint: Joint) -> JointId {
        self.joints.insert(joint)
    }

    pub fn remove_joint(&mut self, id: JointId) -> Option<Joint> {
        self.joints.remove(id)
    }

    pub fn insert_rope(&mut self, rope: Rope) -> RopeId {
        self.ropes.insert(rope)
    }

    pub fn remove_rope(&mut self, id: RopeId) -> Option<Rope> {
        self.ropes.remove(id)
    }

    pub fn insert_coupling(&mut self, terms: Vec<CouplingTerm>, law: CouplingLaw, bodies: &Bodies) -> CouplingId {
        self.couplings.insert(Coupling::new(terms, law, &self.joints, bodies))
    }

    /// See [`Coupling::redefine`].
    pub fn redefine_coupling(
        &mut self,
        id: CouplingId,
        terms: impl Iterator<Item = CouplingTerm> + Clone,
        law: CouplingLaw,
        bodies: &Bodies,
    ) {
        self.couplings[id].redefine(terms, law, (&self.joints, bodies));
    }

    pub fn remove_coupling(&mut self, id: CouplingId) -> Option<Coupling> {
        self.couplings.remove(id)
    }

    /// Seats the couplings that `is_chosen` accepts anew. See [`Coupling::seat`].
    pub fn seat_couplings(&mut self, bodies: &Bodies, is_chosen: impl Fn(&Coupling) -> bool) {
        let chosen = self.couplings.values_mut().filter(|coupling| is_chosen(coupling));
        chosen.for_each(|coupling| coupling.seat(&self.joints, bodies));
    }

    /// See [`Arena::par_for_each`].
    pub fn par_for_each_joint(&mut self, ids: &[JointId], work: &(impl Fn(usize, &mut Joint) + Sync)) {
        self.joints.par_for_each(ids, Joint::HOT_LINES, work);
    }

    /// All constraints, with the joints first.
    pub fn ids(&self) -> impl Iterator<Item = ConstraintId> {
        self.joints.iter().map(|(id, _)| ConstraintId::Joint(id)).chain(self.ids_besides_joints())
    }

    /// A scene has few of these, so they are listed afresh in each step, while the list of joints is cached.
    pub fn ids_besides_joints(&self) -> impl Iterator<Item = ConstraintId> {
        // Every field is named, so that a new kind cannot be left out and go unsolved.
        let Self { ropes, couplings, joints: _, newly_broken: _, part_time: _ } = self;
        let ropes = ropes.iter().map(|(id, _)| ConstraintId::Rope(id));
        ropes.chain(couplings.iter().map(|(id, _)| ConstraintId::Coupling(id)))
    }

    /// The bodies that a constraint acts on, with those that a cable may touch. A body may come more than once.
    #[inline]
    pub fn bodies_of(&self, id: ConstraintId) -> impl Iterator<Item = BodyId> + Clone {
        self.ends_of(id, true)
    }

    #[inline]
    fn ends_of(&self, id: ConstraintId, with_touched: bool) -> impl Iterator<Item = BodyId> + Clone {
        let (ends, path): (&[BodyId], &[RopePoint]) = match id {
            ConstraintId::Joint(id) => (&self.joints[id].def.bodies, &[]),
            ConstraintId::Rope(id) => {
                let Rope { def, cable, .. } = &self.ropes[id];
                (cable.as_ref().filter(|_| with_touched).map_or(&[], |cable| &cable.bodies), &def.path)
            }
            ConstraintId::Coupling(id) => (&self.couplings[id].bodies, &[]),
        };
        ends.iter().copied().chain(path.iter().map(|point| point.body))
    }

    /// A coupling counts as broken if one of its joints is. A rope does not while it has pieces.
    pub fn is_broken(&self, id: ConstraintId) -> bool {
        match id {
            ConstraintId::Joint(id) => self.joints[id].broken,
            ConstraintId::Rope(id) => self.ropes[id].is_gone(),
            ConstraintId::Coupling(id) => has_broken_joint(&self.couplings[id], &self.joints),
        }
    }

    /// Whether a constraint is in force: it is unbroken, and all its bodies are enabled.
    pub fn is_in_force(&self, id: ConstraintId, bodies: &Bodies) -> bool {
        is_in_force(self.is_broken(id), self.ends_of(id, false), bodies)
    }

    /// The constraints that are in force, with the joints first.
    pub fn ids_in_force(&self, bodies: &Bodies) -> impl Iterator<Item = ConstraintId> {
        self.ids().filter(|&id| self.is_in_force(id, bodies))
    }

    /// `start`, and every dynamic body that is tied to it through other dynamic bodies, by the constraints that are in
    /// force and that `counts` accepts.
    pub fn connected_bodies(
        &self,
        start: BodyId,
        bodies: &Bodies,
        counts: impl Fn(&ConstraintId) -> bool,
    ) -> IndexSet<BodyId, FxBuildHasher> {
        let is_parted = |id: &ConstraintId| matches!(*id, ConstraintId::Rope(id) if self.ropes[id].broken);
        let ends =
            self.ids_in_force(bodies).filter(|id| counts(id) && !is_parted(id)).map(|id| self.ends_of(id, false));
        let all_pairs = ends.flat_map(|ends| ends.clone().flat_map(move |from| ends.clone().map(move |to| [from, to])));
        let mut ties: Vec<_> = all_pairs.filter(|&[from, to]| from != to && bodies[to].is_dynamic()).collect();
        ties.sort_unstable_by_key(|tie| tie.map(BodyId::index));
        let (mut members, mut done) = (IndexSet::from_iter([start]), 0);
        while let Some(&id) = members.get_index(done) {
            let own = ties[ties.partition_point(|[from, _]| from.index() < id.index())..].iter();
            members.extend(own.take_while(|&&[from, _]| from == id).map(|&[_, to]| to));
            done += 1;
        }
        members
    }

    /// Whether a drive or a winch asks for motion, or a cable moves, so that the constraint's bodies must not sleep.
    pub fn is_driving(&self, id: ConstraintId, bodies: &Bodies) -> bool {
        match id {
            ConstraintId::Joint(id) => self.joints[id].is_driving(bodies.pair(self.joints[id].def.bodies)),
            ConstraintId::Rope(id) => self.ropes[id].is_moving(),
            ConstraintId::Coupling(_) => false,
        }
    }

    pub fn mark_broken(&mut self, id: ConstraintId) {
        debug_assert!(!self.is_broken(id), "a broken constraint was solved");
        match id {
            ConstraintId::Joint(id) => self.joints[id].broken = true,
            ConstraintId::Rope(id) => self.ropes[id].broken = true,
            ConstraintId::Coupling(_) => return,
        }
        self.newly_broken.push(id);
    }

    /// The constraints that have broken since the last call, in that order.
    pub fn take_newly_broken(&mut self) -> Vec<ConstraintId> {
        std::mem::take(&mut self.newly_broken)
    }

    /// Resets the load meters for a step. The joints' meters are reset only if `joints_changed`, because only then can
    /// a joint have stopped being solved part of the way through the last step.
    pub fn restart_meters(&mut self, bodies: &Bodies, joints_changed: bool) {
        let Self { joints, ropes, couplings, newly_broken: _, part_time: _ } = self;
        if joints_changed {
            for joint in joints.values_mut() {
                joint.meter.restart(is_in_force(joint.broken, joint.def.bodies, bodies));
            }
        }
        for rope in ropes.values_mut() {
            let in_force = is_in_force(rope.is_gone(), rope.bodies(), bodies);
            rope.meters().for_each(|meter| meter.restart(in_force));
        }
        for coupling in couplings.values_mut() {
            let in_force = is_in_force(has_broken_joint(coupling, joints), coupling.bodies.iter().copied(), bodies);
            coupling.meter.restart(in_force);
        }
    }

    /// Turns the impulses of the last `duration` into mean loads.
    pub fn average_loads(&mut self, working_joints: &[JointId], duration: f64, ends_step: bool) {
        self.par_for_each_joint(working_joints, &|_, joint| joint.meter.close(duration, ends_step));
        self.ropes.values_mut().flat_map(Rope::meters).for_each(|meter| meter.close(duration, ends_step));
        self.couplings.values_mut().for_each(|coupling| coupling.meter.close(duration, ends_step));
    }

    /// To be called before each part of a step, with its length (s).
    pub fn expect_part(&mut self, duration: f64) {
        if std::mem::replace(&mut self.part_time, duration) != duration {
            let joints = self.joints.values_mut().map(|joint| &mut joint.meter);
            joints.chain(self.ropes.values_mut().flat_map(Rope::meters)).for_each(|meter| meter.expect(duration));
        }
    }

    /// The bytes that a clone takes, at most.
    pub fn footprint(&self) -> usize {
        let Self { joints, ropes, couplings, newly_broken: _, part_time: _ } = self;
        let paths = ropes.iter().map(|(_, rope)| {
            size_of_val(&rope.def.path[..]) + rope.cable.as_ref().map_or(0, |cable| cable.footprint())
        });
        let terms = couplings.iter().map(|(_, coupling)| 2 * size_of_val(&coupling.terms[..]));
        joints.footprint() + ropes.footprint() + couplings.footprint() + paths.chain(terms).sum::<usize>()
    }
}

fn has_broken_joint(coupling: &Coupling, joints: &Arena<Joint>) -> bool {
    coupling.terms.iter().any(|term| joints[term.joint].broken)
}

fn is_in_force(is_broken: bool, ends: impl IntoIterator<Item = BodyId>, bodies: &Bodies) -> bool {
    !is_broken && ends.into_iter().all(|id| bodies[id].def.enabled)
}

/// Lets a handle of each kind index its own arena.
macro_rules! index_by {
    ($($id:ty => $arena:ident: $kind:ty,)*) => {$(
        impl Index<$id> for Constraints {
            type Output = $kind;

            #[inline]
            fn index(&self, id: $id) -> &$kind {
                &self.$arena[id]
            }
        }

        impl IndexMut<$id> for Constraints {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut $kind {
                &mut self.$arena[id]
            }
        }
    )*};
}

index_by! {
    JointId => joints: Joint,
    RopeId => ropes: Rope,
    CouplingId => couplings: Coupling,
}
