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
use crate::physics::soft::body::SoftBody;
use crate::physics::soft::coupling::SoftCoupling;
use crate::physics::soft::set::{ExternalLoad, SoftBodies, soft_of};
use crate::physics::tuning::{
    BODIES_FOR_THREAD_POOL, MAX_SOFT_CONTACT_ROUNDS, MAX_SOFT_ITERATIONS, SOFT_AUDITED_LOAD, SOFT_SWEEP_SHARE,
    SOFT_SWEEP_TOLERANCE, UNIT_LOAD,
};
use crate::physics::util::threads::for_each_part;

#[derive(Default)]
pub struct SoftGroup {
    members: Vec<BodyId>,
    /// One for each member.
    newtons: Vec<NewtonSolver>,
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
        self.for_each_member(bodies, |newton, id, soft| {
            newton.prepare(bodies, id, soft, (gravity, duration), has_shock)
        });
        for iteration in 0..MAX_SOFT_ITERATIONS {
            self.find_steps(bodies);
            for round in 0..MAX_SOFT_CONTACT_ROUNDS {
                if !(self.constraints.activate_closing(tolerance)
                    || round == 0 && self.constraints.list.iter().any(|constraint| constraint.is_active))
                {
                    break;
                }
                self.constraints.request_compliance(&mut self.newtons);
                self.for_each_member(bodies, |newton, _, _| newton.complete_compliance());
                // While Newton's method is still far off, the forces need not be much nearer.
                let steps = self.newtons.iter().flat_map(|newton| &newton.step).map(|step| step.length_squared());
                let allowed = tolerance.max(SOFT_SWEEP_SHARE * steps.fold(0.0, f64::max).sqrt());
                self.gauss_seidel.solve(&mut self.constraints, &self.newtons, allowed);
                self.find_steps(bodies);
            }
            // The first step is taken whole, so that the later ones start clear of all obstacles.
            self.for_each_member(bodies, |newton, _, soft| newton.take_step(soft, iteration > 0));
            if self.newtons.iter().all(|newton| newton.has_converged) {
                break;
            }
        }
    }

    /// Finds each member's Newton step under the present forces, and each constraint's offset after it.
    fn find_steps(&mut self, bodies: &Bodies) {
        self.constraints.apply_forces(&mut self.newtons);
        self.for_each_member(bodies, |newton, _, soft| newton.find_step(soft));
        self.constraints.find_offsets(&self.newtons);
    }

    /// Shares the members among the threads, if they have enough cells for that to pay.
    fn for_each_member(&mut self, bodies: &Bodies, work: impl Fn(&mut NewtonSolver, BodyId, &SoftBody) + Sync) {
        let Self { members, newtons, .. } = self;
        let cells: usize = members.iter().map(|&id| soft_of(bodies, id).grid().cells.len()).sum();
        for_each_part(&mut newtons[..], (BODIES_FOR_THREAD_POOL * members.len()).div_ceil(cells), &|first, newtons| {
            newtons.iter_mut().zip(&members[first..]).for_each(|(newton, &id)| work(newton, id, soft_of(bodies, id)));
        });
    }
}
