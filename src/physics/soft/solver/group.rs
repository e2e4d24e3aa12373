//! Soft bodies that act on each other, solved together with the rigid bodies that they meet.
//!
//! Each Newton iteration finds the contact forces by Gauss-Seidel against the bodies' exact compliance. Rigid bodies
//! take part as free bodies under the other forces that they last felt, and `response.rs` makes up for the rest.

use glam::DVec3;

use super::constraints::SoftConstraints;
use super::gauss_seidel::GaussSeidel;
use super::newton::NewtonSolver;
use super::response::Linearization;
use super::rigid_end::RigidEnd;
use crate::physics::collision::contacts::Contacts;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::BodyId;
use crate::physics::soft::coupling::SoftCoupling;
use crate::physics::soft::set::{ExternalLoad, SoftBodies, soft_of};
use crate::physics::tuning::{
    MAX_SOFT_CONTACT_ROUNDS, MAX_SOFT_ITERATIONS, SOFT_AUDITED_LOAD, SOFT_SWEEP_SHARE, SOFT_SWEEP_TOLERANCE, UNIT_LOAD,
};

#[derive(Default)]
pub struct SoftGroup {
    members: Vec<BodyId>,
    /// One for each member.
    newtons: Vec<NewtonSolver>,
    /// By member: whether it had converged in the last iteration.
    has_converged: Vec<bool>,
    constraints: SoftConstraints,
    gauss_seidel: GaussSeidel,
    linearization: Linearization,
}

impl SoftGroup {
    pub fn clear(&mut self) {
        self.members.clear();
    }

    pub fn add(&mut self, id: BodyId) {
        self.members.push(id);
    }

    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    pub fn has(&self, id: BodyId) -> bool {
        self.members.contains(&id)
    }

    /// Whether the prediction moves no node by more than `travel` (m), and rests on no shock and no load far beyond a weight.
    pub fn is_calm(&self, bodies: &Bodies, travel: f64) -> bool {
        let is_light = |rigid: &RigidEnd| {
            rigid.load[0].length() < SOFT_AUDITED_LOAD * f64::from(UNIT_LOAD) * bodies[rigid.id].mass()
        };
        self.newtons.iter().flat_map(|newton| &newton.displacements).all(|own| own.length_squared() < travel * travel)
            && !self.members.iter().any(|&id| soft_of(bodies, id).had_shock)
            && self.constraints.rigids.iter().all(is_light)
    }

    pub fn couplings_mut(&mut self) -> &mut [SoftCoupling] {
        self.linearization.couplings_mut()
    }

    /// Predicts the members' step. If a shock comes or goes in it, the step is solved again by backward Euler.
    pub fn solve(
        &mut self,
        soft_bodies: &SoftBodies,
        (bodies, contacts): (&Bodies, &Contacts),
        (gravity, duration): (DVec3, f64),
        recovery_speed: f64,
    ) {
        // Momentum is kept only if all the members take the same kind of step.
        let has_guide = self.members.iter().all(|&id| soft_of(bodies, id).has_guide(duration));
        for has_shock in [!has_guide, true] {
            self.constraints.gather(&self.members, soft_bodies, bodies, (gravity, duration), recovery_speed);
            let soft_mass = self.members.iter().map(|&id| bodies[id].mass()).sum();
            self.constraints
                .rigids
                .iter_mut()
                .for_each(|rigid| rigid.add_backing(bodies, contacts, soft_mass, duration));
            self.iterate(bodies, gravity, duration, has_shock);
            let mut must_repeat = false;
            for (newton, &id) in self.newtons.iter_mut().zip(&self.members) {
                must_repeat |= newton.detect_shock(&bodies[id], soft_of(bodies, id), duration);
            }
            if !must_repeat {
                break;
            }
        }
        self.linearization.build(&self.constraints, (&mut self.newtons, &self.members), bodies, duration);
    }

    /// Follows the rigid bodies' true motion, adds their external loads to `external_loads`, and stores the members'
    /// new state.
    pub fn finish(
        &mut self,
        bodies: &mut Bodies,
        gravity: DVec3,
        duration: f64,
        external_loads: &mut Vec<ExternalLoad>,
    ) {
        self.linearization.follow_rigid_bodies(
            &mut self.constraints,
            (&mut self.newtons, &self.members),
            bodies,
            duration,
        );
        let first = external_loads.len();
        self.constraints.measure_external_loads(bodies, duration, external_loads);
        let soft_mass = self.members.iter().map(|&id| bodies[id].mass()).sum();
        for external in &mut external_loads[first..] {
            let rigid = self.constraints.rigids.iter().find(|rigid| rigid.id == external.body);
            external.load =
                rigid.map_or(external.load, |rigid| rigid.lasting(external.load, &bodies[rigid.id], soft_mass));
        }
        for (member, &id) in self.members.iter().enumerate() {
            let body = &mut bodies[id];
            let (motion, Some(soft)) = (body.motion, body.soft.as_deref_mut()) else { continue };
            let is_sound = self.newtons[member].store(soft, &motion, gravity, duration);
            for constraint in self.constraints.list.iter().filter(|constraint| constraint.member == member) {
                let kept = if constraint.normal.is_some() {
                    &mut soft.contacts[constraint.index].force
                } else {
                    &mut soft.pins[constraint.index].force
                };
                *kept = if is_sound { constraint.force } else { DVec3::ZERO };
            }
            (body.motion, body.has_failed) = (soft.fitted_motion(), !is_sound);
        }
    }

    fn iterate(&mut self, bodies: &Bodies, gravity: DVec3, duration: f64, has_shock: bool) {
        self.newtons.resize_with(self.members.len(), NewtonSolver::default);
        let cells = self.members.iter().map(|&id| soft_of(bodies, id).mesh.cell);
        let tolerance = SOFT_SWEEP_TOLERANCE * cells.fold(f64::INFINITY, f64::min);
        for (newton, &id) in self.newtons.iter_mut().zip(&self.members) {
            newton.prepare(bodies, id, soft_of(bodies, id), (gravity, duration), has_shock);
        }
        for iteration in 0..MAX_SOFT_ITERATIONS {
            self.newtons
                .iter_mut()
                .zip(&self.members)
                .for_each(|(newton, &id)| newton.refresh_factor(soft_of(bodies, id)));
            self.constraints.find_steps(&mut self.newtons);
            for round in 0..MAX_SOFT_CONTACT_ROUNDS {
                if !(self.constraints.activate_closing(tolerance)
                    || round == 0 && self.constraints.list.iter().any(|constraint| constraint.is_active))
                {
                    break;
                }
                // While Newton's method is still far off, the forces need not be much nearer.
                let steps = self.newtons.iter().flat_map(|newton| &newton.step).map(|step| step.length_squared());
                let allowed = tolerance.max(SOFT_SWEEP_SHARE * steps.fold(0.0, f64::max).sqrt());
                self.gauss_seidel.solve(&mut self.constraints, &mut self.newtons, allowed);
                self.constraints.find_steps(&mut self.newtons);
            }
            // The first step is taken whole, so that the later ones start clear of all obstacles.
            let Self { newtons, members, has_converged, .. } = self;
            let softs = || members.iter().map(|&id| soft_of(bodies, id));
            has_converged.clear();
            has_converged
                .extend(newtons.iter_mut().zip(softs()).map(|(newton, soft)| newton.take_step(soft, iteration > 0)));
            if !has_converged.contains(&false) {
                break;
            }
            for ((newton, soft), _) in
                newtons.iter_mut().zip(softs()).zip(has_converged).filter(|(_, has_converged)| **has_converged)
            {
                newton.resume(soft);
            }
        }
    }
}
