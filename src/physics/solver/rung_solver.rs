//! Solves all the islands that are on one rung: with the direct solver, the iterative solver, or both in turns.

use rayon::prelude::*;

use super::assignment::SolverAssignment;
use super::direct::solver::DirectSolver;
use super::islands::Island;
use super::iterative::solver::IterativeSolver;
use super::ladder::hubs::Hubs;
use super::state::{SolverInput, SolverState};
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::BodyId;
use crate::physics::tuning::SPARE_SOLVER_INTERVALS;

#[derive(Default)]
pub struct RungSolver {
    assignment: SolverAssignment,
    iterative: IterativeSolver,
    /// One for each group of the assignment, and some spare ones that are kept for their memory.
    direct: Vec<DirectSolver>,
    /// The intervals since spare direct solvers were last freed, and the most solvers that one of them needed.
    intervals_since_freeing: usize,
    most_needed: usize,
    /// By the index of the working contact.
    residuals: Vec<f32>,
}

impl RungSolver {
    /// Solves the `islands` without changing them, so that one may yet climb. Returns `false` if there are none.
    pub fn run<'a>(
        &mut self,
        state: &mut SolverState,
        islands: impl Iterator<Item = &'a Island> + Clone,
        rung: Rung,
        hubs: &Hubs,
        budgets: &[f64],
        duration: f64,
    ) -> bool {
        if islands.clone().next().is_none() {
            self.provide_direct_solvers(0);
            return false;
        }
        self.assignment.build(islands.clone(), rung, hubs, &state.input());
        self.provide_direct_solvers(self.assignment.direct_groups().len());
        let Self { assignment, iterative, direct, residuals, .. } = self;
        let groups = assignment.direct_groups();
        let direct = &mut direct[..groups.len()];

        iterative.color(state.bodies, state.contacts, assignment.iterative_contacts());
        let input = &state.input();
        iterative.prepare(input, islands, rung.substeps(), duration);
        let budget =
            |group: &Island| if rung == Rung::DIRECT { budgets[group.bodies[0].index()] } else { f64::INFINITY };
        run_direct(direct, groups, iterative, input, budget, duration);
        run_iterative(iterative, direct, input);

        if rung < Rung::DIRECT {
            residuals.resize(input.contacts.working().len(), 0.0);
            groups.iter().flat_map(|group| &group.contacts).for_each(|&index| residuals[index] = 0.0);
            iterative.write_residuals(residuals);
        }
        true
    }

    /// A body of each group on which the direct solver went over its budget in the last run.
    pub fn abandoned_bodies(&self) -> impl Iterator<Item = BodyId> {
        let groups = self.direct.iter().zip(self.assignment.direct_groups());
        groups.filter(|(solver, _)| solver.is_abandoned()).map(|(_, group)| group.bodies[0])
    }

    /// The mean residual (m/s) of each contact of the last run, by its index among the working contacts.
    pub fn residuals(&self) -> &[f32] {
        &self.residuals
    }

    /// Writes the last run to the world, except for the dynamic bodies that `drops` accepts, and marks the bodies
    /// that it moves in `solved`, which is by body index.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, solved: &mut [bool]) {
        let groups = self.direct.iter().zip(self.assignment.direct_groups());
        groups.filter(|(_, group)| !drops(group.bodies[0])).for_each(|(solver, _)| solver.store(state, solved));
        self.iterative.store(state, drops, solved);
    }

    /// Makes sure that each group has a solver, and now and then frees those that have not been needed.
    fn provide_direct_solvers(&mut self, needed: usize) {
        if self.intervals_since_freeing < SPARE_SOLVER_INTERVALS {
            self.direct.resize_with(needed.max(self.direct.len()), DirectSolver::default);
            (self.intervals_since_freeing, self.most_needed) =
                (self.intervals_since_freeing + 1, self.most_needed.max(needed));
            return;
        }
        self.direct.resize_with(needed.max(self.most_needed), DirectSolver::default);
        self.direct
            .iter_mut()
            .filter(|solver| solver.is_oversized())
            .for_each(|solver| *solver = DirectSolver::default());
        (self.intervals_since_freeing, self.most_needed) = (0, needed);
    }
}

/// Prepares each direct solver, and runs those that share no body with the iterative solver.
fn run_direct(
    direct: &mut [DirectSolver],
    groups: &[Island],
    iterative: &IterativeSolver,
    input: &SolverInput,
    budget: impl Fn(&Island) -> f64 + Sync,
    duration: f64,
) {
    let run = |(solver, group): (&mut DirectSolver, &Island)| {
        solver.prepare(input, group, iterative, duration);
        if !solver.is_coupled() {
            solver.run(input, group, iterative, budget(group));
        }
    };
    match groups.len() {
        ..=1 => direct.iter_mut().zip(groups).for_each(run),
        _ => direct.par_iter_mut().zip(groups).for_each(run),
    }
}

/// Runs the iterative solver's substeps. A direct solver that shares bodies with it takes a turn in each, after the
/// iteration, and so has the last word on their velocities.
fn run_iterative(iterative: &mut IterativeSolver, direct: &mut [DirectSolver], input: &SolverInput) {
    if iterative.is_empty() {
        return;
    }
    let count = direct.iter().filter(|solver| solver.is_coupled()).count();
    let mut each_coupled = |work: &(dyn Fn(&mut DirectSolver) + Sync)| match count {
        0 => {}
        1 => direct.iter_mut().filter(|solver| solver.is_coupled()).for_each(work),
        _ => direct.par_iter_mut().filter(|solver| solver.is_coupled()).for_each(work),
    };
    for substep in 0..iterative.substeps() {
        if substep > 0 {
            iterative.integrate_velocity();
        }
        each_coupled(&|solver| solver.predict_into(iterative));
        iterative.solve(substep);
        each_coupled(&|solver| solver.substep_beside(iterative, input));
        iterative.integrate_position();
        iterative.relax(substep);
        each_coupled(&|solver| solver.take_relaxed(iterative));
    }
    each_coupled(&|solver| solver.correct_positions(input));
}
