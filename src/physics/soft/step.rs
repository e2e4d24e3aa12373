//! The soft bodies' part of the world's step: a prediction before the rigid bodies move, and its correction after.

use glam::DVec3;
use rayon::prelude::*;

use super::group::{Group, soft_of};
use super::links::Pair;
use super::touch::TouchScratch;
use crate::geometry::Aabb;
use crate::physics::body::{Body, BodyId};
use crate::physics::collision::is_centered_in;
use crate::physics::solver::UnionFind;
use crate::physics::world::World;

const SOFT_CRUSH_OVERLAPS: usize = 2;

/// All that acted on a rigid body in the last step, apart from soft bodies.
#[derive(Clone)]
pub struct Brace {
    pub(super) body: BodyId,
    /// N and N·m.
    pub(super) load: Pair,
}

/// Working memory.
#[derive(Default)]
pub struct SoftSolver {
    groups: Vec<Group>,
    sets: UnionFind,
    touches: TouchScratch,
    braces: Vec<Brace>,
}

impl World {
    /// Marks each soft body that holds the middles of several others. Contacts cannot part such bodies, and solving
    /// them would take minutes a step.
    pub(in crate::physics) fn mark_crushed_soft_bodies(&mut self) {
        for &id in &self.soft_bodies {
            let (body, bounds) = (&self.bodies[id], soft_of(self, id).bounds);
            if !body.is_active() {
                continue;
            }
            let others = self.soft_bodies.iter().filter(|&&other| other != id).map(|&other| &self.bodies[other]);
            let mut inside = others.filter(|other| {
                bounds.contains(&Aabb::around(other.center(), DVec3::ZERO))
                    && other.def.enabled
                    && other.def.filter.collides_with(&body.def.filter)
                    && is_centered_in(other, body)
            });
            let is_crushed = inside.nth(SOFT_CRUSH_OVERLAPS).is_some();
            self.bodies[id].soft.iter_mut().for_each(|soft| soft.is_crushed = is_crushed);
            if is_crushed {
                self.collisions.report_crush(id, bounds);
            }
        }
    }

    /// Returns whether it woke anything, which may then touch more.
    pub(in crate::physics) fn find_soft_touches(&mut self, duration: f64) -> bool {
        let (mut sleepers, mut scratch) = (Vec::new(), std::mem::take(&mut self.solver.soft.touches));
        for index in 0..self.soft_bodies.len() {
            let id = self.soft_bodies[index];
            if self.bodies[id].is_asleep() {
                let is_dragged = soft_of(self, id).neighbours().any(|other| self.bodies[other].is_active());
                sleepers.extend(
                    (is_dragged || !self.touches_of(id, duration, Body::is_active, &mut scratch).is_empty())
                        .then_some(id),
                );
            } else {
                let touches = self.touches_of(id, duration, |_| true, &mut scratch);
                touches.clone_into(&mut self.bodies[id].soft.as_mut().expect("it is listed as soft").touches);
                let neighbours = soft_of(self, id).neighbours().filter(|_| self.bodies[id].def.enabled);
                sleepers.extend(neighbours.filter(|&other| self.bodies[other].is_asleep()));
            }
        }
        self.solver.soft.touches = scratch;
        let has_woken = !sleepers.is_empty();
        self.wake_all(sleepers);
        has_woken
    }

    /// Each awake soft body, with each dynamic body that must sleep and wake with it.
    pub(in crate::physics) fn soft_ties(&self) -> impl Iterator<Item = [BodyId; 2]> {
        let awake = self.soft_bodies.iter().filter(|&&id| self.bodies[id].is_active());
        let ties = awake.flat_map(|&id| soft_of(self, id).neighbours().map(move |other| [id, other]));
        ties.filter(|&[_, other]| self.bodies[other].is_dynamic() && self.bodies[other].is_active())
    }

    pub(in crate::physics) fn predict_soft_bodies(&mut self, duration: f64) {
        let mut solver = std::mem::take(&mut self.solver.soft);
        solver.sets.reset(self.soft_bodies.len());
        let place = |id: BodyId| self.soft_bodies.iter().position(|&other| other == id);
        for tie in self.soft_ties().filter(|&[_, other]| self.bodies[other].soft.is_some()) {
            solver.sets.join(tie.into_iter().filter_map(place));
        }
        solver.groups.resize_with(self.soft_bodies.len(), Group::default);
        solver.groups.iter_mut().for_each(|group| group.members.clear());
        for (index, &id) in self.soft_bodies.iter().enumerate().filter(|(_, id)| self.bodies[**id].is_active()) {
            solver.groups[solver.sets.root(index)].members.push(id);
        }
        let is_busy = |group: &&mut Group| !group.members.is_empty();
        match solver.groups.iter_mut().filter(is_busy).count() {
            ..=1 => solver.groups.iter_mut().filter(is_busy).for_each(|group| group.solve(self, duration)),
            _ => solver
                .groups
                .par_iter_mut()
                .with_max_len(1)
                .filter(is_busy)
                .for_each(|group| group.solve(self, duration)),
        }
        for burden in solver.groups.iter_mut().filter(is_busy).flat_map(|group| group.burdens.iter_mut()) {
            std::mem::swap(self.burdens.add(), burden);
        }
        self.solver.soft = solver;
    }

    pub(in crate::physics) fn finish_soft_bodies(&mut self, duration: f64) {
        let mut solver = std::mem::take(&mut self.solver.soft);
        let braces = &mut solver.braces;
        for group in solver.groups.iter_mut().filter(|group| !group.members.is_empty()) {
            group.follow_rigid_bodies(self, duration);
            self.measure_braces(group, braces, duration);
            for (member, &id) in group.members.iter().enumerate() {
                let body = &mut self.bodies[id];
                let mut soft = body.soft.take().expect("a member is soft");
                let is_sound = group.newtons[member].store(&mut soft, body, self.settings.gravity, duration);
                for link in group.links.iter().filter(|link| link.member == member) {
                    let kept = if link.normal.is_some() {
                        &mut soft.touches[link.index].force
                    } else {
                        &mut soft.pins[link.index].force
                    };
                    *kept = if is_sound { link.force } else { DVec3::ZERO };
                }
                (body.motion, body.soft) = (soft.fitted_motion(), Some(soft));
                body.has_failed = !is_sound;
            }
        }
        // A sleeper's brace stands until it wakes.
        self.braces.retain(|brace| self.bodies.get(brace.body).is_some_and(Body::is_asleep));
        self.braces.append(braces);
        self.burdens.clear();
        self.solver.soft = solver;
    }

    /// A body's change of momentum, less what the soft bodies gave it.
    fn measure_braces(&self, group: &Group, braces: &mut Vec<Brace>, duration: f64) {
        for rigid in &group.rigids {
            if braces.iter().all(|brace| brace.body != rigid.id) {
                let body = &self.bodies[rigid.id];
                let [pushed, turned] = [
                    body.motion.velocity - rigid.coasting[0] / duration,
                    body.motion.spin - rigid.coasting[1] / duration,
                ];
                let inertia = body.inertia.tensor(body.motion.frame.rotation, body.inertia.moments);
                braces.push(Brace {
                    body: rigid.id,
                    load: [pushed * body.mass() / duration, inertia * turned / duration],
                });
            }
        }
        for (id, [force, torque]) in group.rigid_loads().filter(|(_, [force, _])| force.is_finite()) {
            braces
                .iter_mut()
                .filter(|brace| brace.body == id)
                .for_each(|brace| brace.load = [brace.load[0] - force, brace.load[1] - torque]);
        }
    }

    /// Each point at which a soft body is pushed, with the force (N) on it.
    pub(in crate::physics) fn soft_contact_forces(&self) -> impl Iterator<Item = (DVec3, DVec3)> {
        let softs = self.soft_bodies.iter().map(|&id| soft_of(self, id));
        softs.flat_map(|soft| {
            soft.touches
                .iter()
                .filter(|touch| touch.force != DVec3::ZERO)
                .map(|touch| (touch.site.blend(&soft.positions), touch.force))
        })
    }
}
