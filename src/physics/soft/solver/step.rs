//! The soft bodies' part of a step: a prediction before the rigid bodies move, and its correction afterward.

use glam::DVec3;
use rayon::prelude::*;

use super::group::SoftGroup;
use crate::physics::collision::broad_phase::BroadPhase;
use crate::physics::collision::contacts::Contacts;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::soft::coupling::SoftCoupling;
use crate::physics::soft::detection::SoftContactFinder;
use crate::physics::soft::set::{ExternalLoad, SoftBodies, soft_of};
use crate::physics::tuning::SOFT_RECOVERY_SPEED;
use crate::physics::util::pool::Pool;
use crate::physics::util::union_find::UnionFind;

/// The scratch memory of the soft bodies' step.
#[derive(Default)]
pub struct SoftSolver {
    detector: SoftContactFinder,
    /// By the place of its first soft body in the world's list. The other places have empty groups.
    groups: Vec<SoftGroup>,
    sets: UnionFind,
    couplings: Pool<SoftCoupling>,
    external_loads: Vec<ExternalLoad>,
}

impl SoftSolver {
    /// Updates the contacts of the awake soft bodies. Returns the sleepers that must wake, which may then touch more.
    pub fn find_contacts(
        &mut self,
        soft_bodies: &SoftBodies,
        bodies: &mut Bodies,
        broad_phase: &BroadPhase,
        gravity: DVec3,
        duration: f64,
    ) -> Vec<BodyId> {
        let mut sleepers = Vec::new();
        for &id in soft_bodies.ids() {
            if bodies[id].is_asleep() {
                let is_disturbed = soft_of(bodies, id).neighbours().any(|other| bodies[other].is_active())
                    || !self.detector.find(id, (bodies, broad_phase), (gravity, duration), Body::is_active).is_empty();
                sleepers.extend(is_disturbed.then_some(id));
            } else {
                let contacts = self.detector.find(id, (bodies, broad_phase), (gravity, duration), |_| true);
                bodies[id].soft.iter_mut().for_each(|soft| contacts.clone_into(&mut soft.contacts));
                let neighbours = soft_of(bodies, id).neighbours().filter(|_| bodies[id].def.enabled);
                sleepers.extend(neighbours.filter(|&other| bodies[other].is_asleep()));
            }
        }
        sleepers
    }

    /// Solves the soft bodies against a guess at the rigid bodies' motion, and finds the [`Self::couplings`].
    /// `share` is below 1 for a piece of a step that is being taken again.
    pub fn predict(
        &mut self,
        soft_bodies: &SoftBodies,
        (bodies, contacts): (&Bodies, &Contacts),
        (gravity, duration): (DVec3, f64),
        share: f64,
    ) {
        let (Self { groups, sets, couplings, .. }, ids) = (self, soft_bodies.ids());
        sets.reset(ids.len());
        let place = |id: BodyId| ids.iter().position(|&other| other == id);
        for tie in soft_bodies.ties(bodies).filter(|&[_, other]| bodies[other].soft.is_some()) {
            sets.join(tie.into_iter().filter_map(place));
        }
        groups.resize_with(ids.len(), SoftGroup::default);
        groups.iter_mut().for_each(SoftGroup::clear);
        for (index, &id) in ids.iter().enumerate().filter(|(_, id)| bodies[**id].is_active()) {
            groups[sets.root(index)].add(id);
        }
        let is_busy = |group: &&mut SoftGroup| !group.is_empty();
        // Parting an overlap is work, so it slows down with each halving.
        let recovery_speed = SOFT_RECOVERY_SPEED * share * share;
        let solve =
            |group: &mut SoftGroup| group.solve(soft_bodies, (bodies, contacts), (gravity, duration), recovery_speed);
        match groups.iter_mut().filter(is_busy).count() {
            ..=1 => groups.iter_mut().filter(is_busy).for_each(solve),
            _ => groups.par_iter_mut().with_max_len(1).filter(is_busy).for_each(solve),
        }
        couplings.clear();
        for coupling in groups.iter_mut().filter(is_busy).flat_map(SoftGroup::couplings_mut) {
            std::mem::swap(couplings.add(), coupling);
        }
    }

    /// How the soft bodies act on rigid ones, by the last prediction.
    pub fn couplings(&mut self) -> &mut [SoftCoupling] {
        &mut self.couplings
    }

    /// See [`SoftGroup::is_calm`], for the group of the soft body `id`.
    pub fn is_calm(&self, id: BodyId, bodies: &Bodies, travel: f64) -> bool {
        self.groups.iter().filter(|group| group.has(id)).all(|group| group.is_calm(bodies, travel))
    }

    /// Corrects the prediction for how the rigid bodies really moved, and stores the soft bodies' new state.
    pub fn correct(&mut self, soft_bodies: &mut SoftBodies, bodies: &mut Bodies, gravity: DVec3, duration: f64) {
        for group in self.groups.iter_mut().filter(|group| !group.is_empty()) {
            group.finish(bodies, gravity, duration, &mut self.external_loads);
        }
        soft_bodies.replace_external_loads(&mut self.external_loads, bodies);
    }
}
