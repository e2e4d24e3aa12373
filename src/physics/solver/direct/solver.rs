//! Time stepping for the direct solver, alone or in turns with the iterative solver.
//!
//! The scheme is RATTLE: half a velocity update, then position updates with whole velocity updates between them, and
//! half a velocity update. Each is solved so that the constraints hold after the next position update, curvature
//! included. That is symplectic, so a pendulum keeps its energy.

use super::position_correction::project_positions;
use super::problem::Problem;
use super::row::{Purpose, Stage};
use super::rows::contact::least_gap_after;
use super::stage::run_stage;
use crate::physics::collision::forces::CachedForces;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    BLOCK_PRODUCT_COST, COUPLED_CURVATURE_TOLERANCE, CURVATURE_TOLERANCE, DIRECT_CONTACT_COST, MAX_DIRECT_SUBSTEPS,
    SLIDING_TOLERANCE, SUBSTEP_RETRY_FACTOR, SUBSTEPS, TURN_PER_SUBSTEP,
};

/// Solves all the joints, ropes, drives and contacts of one group at once, in `f64`.
#[derive(Default)]
pub struct DirectSolver {
    problem: Problem,
    /// Seconds: the interval that it was prepared for.
    duration: f64,
    /// The indices of the group's contacts that are in the problem, and of the idle ones, which are left out.
    engaged: Vec<usize>,
    idle: Vec<usize>,
    /// By dynamic body: its motion before the coupled substep at hand.
    before: Vec<Motion>,
}

/// µs: the time of one linear solve, for this many contacts and products of blocks.
pub fn solve_cost(contacts: usize, block_products: f64) -> f64 {
    DIRECT_CONTACT_COST * contacts as f64 + BLOCK_PRODUCT_COST * block_products
}

impl DirectSolver {
    /// Takes in a group, with those of its contacts that are engaged.
    pub fn prepare(&mut self, input: &SolverInput, group: &Island, iterative: &IterativeSolver, duration: f64) {
        self.duration = duration;
        self.engaged.clear();
        self.idle.clone_from(&group.contacts);
        // A coupled group cannot take its interval again, so it leaves nothing out.
        let is_coupled = group.bodies.iter().any(|&id| iterative.holds(id));
        self.engaged.extend(self.idle.extract_if(.., |index| is_coupled || input.contacts.summary(*index).is_engaged));
        self.problem.system.factorization_limit = None;
        self.start(input, group, iterative);
    }

    /// Goes to the start of the interval, finds the effective masses that the drives need, and plans the servos' speeds.
    fn start(&mut self, input: &SolverInput, group: &Island, iterative: &IterativeSolver) {
        let (problem, duration) = (&mut self.problem, self.duration);
        input.contacts.sort(&mut self.engaged);
        let contacts = self.engaged.iter().map(|&index| (index, &input.contacts[index]));
        problem.gather(input, group, contacts, |id| iterative.holds(id));
        if problem
            .constraints
            .joints
            .intact
            .iter()
            .any(|joint| joint.needs_effective_masses(&input.constraints[joint.id].def))
        {
            problem.load_bodies(0.0);
            problem.build_rows(input, Purpose::EffectiveMass);
            problem.system.find_articulated_masses();
            problem.constraints.joints.intact.iter_mut().for_each(|joint| joint.read_effective_masses(&problem.system));
        }
        let speeds = self.engaged.iter().map(|&index| f64::from(input.contacts.summary(index).speed));
        problem.system.sliding_tolerance = SLIDING_TOLERANCE * speeds.sum::<f64>() / self.engaged.len().max(1) as f64;
        let shared = problem.bodies.dynamic().iter().filter(|body| body.shared).map(|body| &input.bodies[body.id]);
        let rims = shared.map(|body| body.angular_velocity().length() * body.bounding_radius());
        problem.curvature_tolerance =
            CURVATURE_TOLERANCE.max(COUPLED_CURVATURE_TOLERANCE * rims.sum::<f64>() / group.bodies.len() as f64);
        problem.constraints.soft_couplings.intact.iter_mut().for_each(|coupling| coupling.sudden_time = duration);
        for joint in &mut problem.constraints.joints.intact {
            joint.plan_servos(&input.constraints[joint.id].def, duration);
        }
    }

    /// Whether it holds far more memory than its last group needed.
    pub fn is_oversized(&self) -> bool {
        let contacts = &self.problem.constraints.contacts.intact;
        contacts.capacity() > 4 * contacts.len().max(1)
    }

    /// Whether the iterative solver pushes any of its bodies too.
    pub fn is_coupled(&self) -> bool {
        self.problem.bodies.iter().any(|body| body.shared)
    }

    /// Runs the whole interval for a prepared group that is not coupled.
    ///
    /// The interval is taken again if an idle contact turns out to close, or with more substeps if a chain that snaps
    /// taut outruns them.
    ///
    /// It is abandoned once its contacts have cost more than `budget` µs.
    pub fn run(&mut self, input: &SolverInput, group: &Island, iterative: &IterativeSolver, budget: f64) {
        let (mut substeps, mut attempts) = (self.first_substeps(input, group), 0);
        self.problem.system.factorizations = 0.0;
        loop {
            let system = &mut self.problem.system;
            // The substeps that fast rotation adds would be needed on any rung, so they do not count.
            let allowed = budget * (substeps as f64 / SUBSTEPS as f64).max(1.0);
            let cost = || solve_cost(self.engaged.len(), system.matrix.block_products());
            system.factorization_limit = budget.is_finite().then(|| allowed / cost());
            if self.run_substeps(input, substeps) {
                // The recovery speeds are for old errors. A step that is violent makes errors of its own, and gets time for those too.
                let violence = substeps.saturating_sub(SUBSTEPS) as f64 / (MAX_DIRECT_SUBSTEPS - SUBSTEPS) as f64;
                project_positions(&mut self.problem, input, self.duration * (1.0 + violence));
                attempts += 1;
                if self.is_abandoned() || !self.engage_closing_contacts(input, attempts) {
                    return;
                }
            } else if self.is_abandoned() {
                return;
            } else {
                substeps = (SUBSTEP_RETRY_FACTOR * substeps).min(MAX_DIRECT_SUBSTEPS);
            }
            self.start(input, group, iterative);
        }
    }

    /// Whether the last run went over its budget, so that it has no result.
    pub fn is_abandoned(&self) -> bool {
        self.problem.system.is_exhausted()
    }

    /// Bodies that only rest on each other need a single substep. Others get enough to resolve their rotation.
    fn first_substeps(&self, input: &SolverInput, group: &Island) -> usize {
        let present = self.problem.bodies.iter().map(|body| body.motion.angular_velocity.length());
        let servos = self.problem.constraints.joints.intact.iter().flat_map(|joint| &joint.servo_speeds[3..]);
        let spin = present.chain(servos.map(|speed| speed.abs())).fold(0.0, f64::max);
        let has_only_contacts = group.constraints.is_empty() && group.couplings.is_empty();
        let usual = if has_only_contacts { group.substeps_for_contacts(input, spin) } else { SUBSTEPS as f64 };
        // An interval that is cut short needs no shorter substeps than a whole step.
        let least = ((usual * self.duration / input.settings.part_time()).ceil() as usize).clamp(1, SUBSTEPS);
        let cables = self.problem.constraints.cables.intact.iter().map(|cable| cable.substep_rate() * self.duration);
        let needed = cables.fold(spin.max(group.rim_speed(input)) * self.duration / TURN_PER_SUBSTEP, f64::max);
        (needed.ceil() as usize).clamp(least, MAX_DIRECT_SUBSTEPS)
    }

    /// If the solved motion has closed any idle contact, engages it and returns `true`. Each of the `attempts` engages
    /// more of the others too, so that a blow that passes along a row does not take one attempt for each body.
    fn engage_closing_contacts(&mut self, input: &SolverInput, attempts: usize) -> bool {
        let Self { problem, engaged, idle, .. } = self;
        let moves = |id: BodyId| problem.bodies.displacement(id, input.bodies);
        let travel = |id: BodyId| {
            let [shift, turn] = moves(id);
            shift.length() + turn.length() * input.bodies[id].bounding_radius()
        };
        if idle.is_empty() {
            return false;
        }
        let farthest = 2.0 * problem.bodies.dynamic().iter().map(|body| travel(body.id)).fold(0.0, f64::max);
        // It is exact only where it is less than `bound`.
        let room = |index: usize, bound: f64| {
            let contact = &input.contacts[index];
            let least = contact.points.least_gap() - farthest + contact.slop();
            if least >= bound {
                return least;
            }
            least_gap_after(contact, input.bodies.pair(contact.bodies), contact.bodies.map(moves)) + contact.slop()
        };
        let deepest = idle.iter().map(|&index| -room(index, 0.0)).fold(0.0, f64::max);
        if deepest == 0.0 {
            return false;
        }
        let reach = if attempts < 3 { deepest * attempts as f64 } else { f64::INFINITY };
        engaged.extend(idle.extract_if(.., |index| room(*index, reach) < reach));
        true
    }

    /// Returns `false` if it broke off because more substeps are needed and allowed.
    fn run_substeps(&mut self, input: &SolverInput, substeps: usize) -> bool {
        let (position_dt, may_retry) = (self.duration / substeps as f64, substeps < MAX_DIRECT_SUBSTEPS);
        (0..=substeps).all(|index| {
            let velocity_dt = if index == 0 || index == substeps { position_dt / 2.0 } else { position_dt };
            for body in self.problem.bodies.dynamic_mut() {
                body.integrate_velocity(&input.bodies[body.id], input.settings, velocity_dt);
            }
            run_stage(&mut self.problem, input, Stage { velocity_dt, position_dt, moves: index < substeps }, may_retry)
                && !self.is_abandoned()
        })
    }

    pub fn correct_positions(&mut self, input: &SolverInput) {
        project_positions(&mut self.problem, input, self.duration);
    }

    /// Follows the iterative solver's warm start. It sets aside what that and gravity did to the shared bodies, and
    /// gives them the velocities that their trend leads to, as if their joints and ropes had made up the difference.
    /// With their old velocities instead, cargo on an accelerating machine would see it a substep late, and creep.
    pub fn predict_into(&mut self, iterative: &IterativeSolver) {
        let substep = self.duration / iterative.substeps() as f64;
        self.before.clear();
        self.before.extend(self.problem.bodies.dynamic().iter().map(|body| body.motion));
        for body in self.problem.bodies.iter_mut().filter(|body| body.shared) {
            let (warm, expected) = (iterative.velocity(body.id), body.expected_velocities(substep));
            (body.free.velocity, body.free.angular_velocity) = (warm.0 - expected.0, warm.1 - expected.1);
            iterative.set_velocity(body.id, expected.0, expected.1);
        }
    }

    /// Runs one of the iterative solver's substeps, with that solver's impulses on the shared bodies taken as given.
    pub fn substep_beside(&mut self, iterative: &IterativeSolver, input: &SolverInput) {
        let position_dt = self.duration / iterative.substeps() as f64;
        for body in self.problem.bodies.dynamic_mut() {
            if body.shared {
                let own = &input.bodies[body.id];
                body.damped = own.damped_inertia(own.velocity(), input.settings, position_dt);
                let ((velocity, angular_velocity), free) = (iterative.velocity(body.id), &mut body.free);
                (free.velocity, free.angular_velocity) =
                    (free.velocity + velocity, free.angular_velocity + angular_velocity);
            } else {
                body.integrate_velocity(&input.bodies[body.id], input.settings, position_dt);
            }
        }
        run_stage(&mut self.problem, input, Stage { velocity_dt: position_dt, position_dt, moves: true }, false);
        for body in self.problem.bodies.iter().filter(|body| body.shared) {
            iterative.set_velocity(body.id, body.motion.velocity, body.motion.angular_velocity);
        }
    }

    /// Takes over the shared bodies' velocities after the iterative solver's relaxation pass.
    pub fn take_relaxed(&mut self, iterative: &IterativeSolver) {
        let substep = self.duration / iterative.substeps() as f64;
        for (body, before) in self.problem.bodies.iter_mut().zip(&self.before).filter(|(body, _)| body.shared) {
            (body.motion.velocity, body.motion.angular_velocity) = iterative.velocity(body.id);
            body.update_trend(before, substep);
        }
    }

    /// Writes the results to the world, and marks its bodies in `solved`, which is by body index.
    /// If any motion is not finite, no force is kept, so that the fault cannot come back through a warm start.
    pub fn store(&self, state: &mut SolverState, solved: &mut [bool]) {
        let bodies = self.problem.bodies.dynamic();
        for body in bodies {
            solved[body.id.index()] = true;
            state.bodies[body.id].accept(body.motion, state.settings.gravity, self.duration);
        }
        if bodies.iter().all(|body| body.motion.is_finite()) {
            for body in bodies {
                state.bodies[body.id].virtual_inertia = body.virtual_inertia;
                state.bodies.solver_memory_mut(body.id).trend = body.trend;
            }
            self.idle.iter().for_each(|&index| state.contacts[index].store_exact(CachedForces::default()));
            self.problem.store_constraints(state.constraints);
            self.problem.store_contact_forces(state.contacts);
            self.problem.store_contact_impulses(state.contacts);
        }
    }
}
