//! Time stepping for the direct solver, alone or in turns with the iterative solver.
//!
//! The scheme is RATTLE: half a velocity update, then position updates with whole velocity updates between them, and
//! half a velocity update. Each is solved so that the constraints hold after the next position update, curvature
//! included. That is symplectic, so a pendulum keeps its energy.

use super::position_correction::project_positions;
use super::problem::Problem;
use super::row::{Purpose, Stage};
use super::solver_body::SolverBody;
use super::stage::run_stage;
use crate::physics::solver::islands::Island;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{MAX_DIRECT_SUBSTEPS, SUBSTEP_RETRY_FACTOR, SUBSTEPS, TURN_PER_SUBSTEP};

/// Solves all the joints, ropes, drives and contacts of one group at once, in `f64`.
#[derive(Default)]
pub struct DirectSolver {
    problem: Problem,
    /// Seconds: the interval that it was prepared for.
    duration: f64,
}

impl DirectSolver {
    /// Takes in a group, finds the effective masses that its drives need, and plans its servos' speeds.
    pub fn prepare(&mut self, input: &SolverInput, group: &Island, iterative: &IterativeSolver, duration: f64) {
        self.duration = duration;
        let problem = &mut self.problem;
        problem.gather(input, group, group.contacts.iter().map(|&index| (index, &input.contacts[index])), |id| {
            iterative.holds(id)
        });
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
    /// A chain that snaps taut can outrun its substeps without warning. The interval is then taken again with more.
    pub fn run(&mut self, input: &SolverInput, group: &Island, iterative: &IterativeSolver) {
        let present = self.problem.bodies.iter().map(|body| body.motion.angular_velocity.length());
        let servos = self.problem.constraints.joints.intact.iter().flat_map(|joint| &joint.servo_speeds[3..]);
        let fastest = present.chain(servos.map(|speed| speed.abs())).fold(0.0, f64::max);
        let mut substeps =
            ((fastest * self.duration / TURN_PER_SUBSTEP).ceil() as usize).clamp(SUBSTEPS, MAX_DIRECT_SUBSTEPS);
        while !self.run_substeps(input, substeps) {
            substeps = (SUBSTEP_RETRY_FACTOR * substeps).min(MAX_DIRECT_SUBSTEPS);
            self.prepare(input, group, iterative, self.duration);
        }
        self.correct_positions(input);
    }

    /// Returns `false` if it broke off because more substeps are needed and allowed.
    fn run_substeps(&mut self, input: &SolverInput, substeps: usize) -> bool {
        let (position_dt, may_retry) = (self.duration / substeps as f64, substeps < MAX_DIRECT_SUBSTEPS);
        (0..=substeps).all(|index| {
            let velocity_dt = if index == 0 || index == substeps { position_dt / 2.0 } else { position_dt };
            for body in self.problem.bodies.dynamic_mut() {
                body.integrate_velocity(&input.bodies[body.id], input.settings.gravity, velocity_dt);
            }
            run_stage(&mut self.problem, input, Stage { velocity_dt, position_dt }, index < substeps, may_retry)
        })
    }

    pub fn correct_positions(&mut self, input: &SolverInput) {
        project_positions(&mut self.problem, input, self.duration);
    }

    /// Follows the iterative solver's warm start. It sets aside what that and gravity did to the shared bodies, and
    /// gives them their old velocities back, as if their joints and ropes had taken up the difference.
    pub fn predict_into(&mut self, iterative: &IterativeSolver) {
        for SolverBody { id, motion, free, .. } in self.problem.bodies.iter_mut().filter(|body| body.shared) {
            let (velocity, angular_velocity) = iterative.velocity(*id);
            (free.velocity, free.angular_velocity) =
                (velocity - motion.velocity, angular_velocity - motion.angular_velocity);
            iterative.set_velocity(*id, motion.velocity, motion.angular_velocity);
        }
    }

    /// Runs one of the iterative solver's substeps, with that solver's impulses on the shared bodies taken as given.
    pub fn substep_beside(&mut self, iterative: &IterativeSolver, input: &SolverInput) {
        let position_dt = self.duration / SUBSTEPS as f64;
        for body in self.problem.bodies.dynamic_mut() {
            if body.shared {
                let ((velocity, angular_velocity), free) = (iterative.velocity(body.id), &mut body.free);
                (free.velocity, free.angular_velocity) =
                    (free.velocity + velocity, free.angular_velocity + angular_velocity);
            } else {
                body.integrate_velocity(&input.bodies[body.id], input.settings.gravity, position_dt);
            }
        }
        run_stage(&mut self.problem, input, Stage { velocity_dt: position_dt, position_dt }, true, false);
        for body in self.problem.bodies.iter().filter(|body| body.shared) {
            iterative.set_velocity(body.id, body.motion.velocity, body.motion.angular_velocity);
        }
    }

    /// Takes over the shared bodies' velocities after the iterative solver's relaxation pass.
    pub fn take_relaxed(&mut self, iterative: &IterativeSolver) {
        for body in self.problem.bodies.iter_mut().filter(|body| body.shared) {
            (body.motion.velocity, body.motion.angular_velocity) = iterative.velocity(body.id);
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
            bodies.iter().for_each(|body| state.bodies[body.id].virtual_inertia = body.virtual_inertia);
            self.problem.store_constraints(state.constraints);
            self.problem.store_contact_forces(state.contacts);
        }
    }
}
