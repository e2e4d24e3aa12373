//! Solves all the islands that are on one rung: with the direct solver, the iterative solver, or both in turns.

use super::articulated::solver::ArticulatedSolver;
use super::assignment::SolverAssignment;
use super::direct::solver::DirectSolver;
use super::islands::Island;
use super::iterative::solver::IterativeSolver;
use super::iterative::substep::Phase;
use super::ladder::choice::Ladder;
use super::state::{SolverInput, SolverState};
use crate::physics::dynamics::rung::Rung;
use crate::physics::handles::BodyId;
use crate::physics::tuning::SPARE_SOLVER_INTERVALS;
use crate::physics::util::threads::for_each_uneven_part;

#[derive(Default)]
pub struct RungSolver {
    assignment: SolverAssignment,
    iterative: IterativeSolver,
    /// It takes the assignment's groups that are trees, and that share bodies with the iterative solver.
    trees: ArticulatedSolver,
    /// By group: whether the articulated solver has it, and whether that has failed on it in this run.
    is_tree: Vec<bool>,
    has_failed: Vec<bool>,
    /// The indices of the other groups.
    direct_groups: Vec<usize>,
    /// One for each of those, and some spare ones that are kept for their memory.
    direct: Vec<DirectSolver>,
    /// The intervals since spare direct solvers were last freed, and the most solvers that one of them needed.
    intervals_since_freeing: usize,
    most_needed: usize,
    /// By the index of the working contact.
    residuals: Vec<f32>,
    /// By joint index.
    stretches: Vec<f32>,
}

impl RungSolver {
    /// Shares out the `islands` among its solvers.
    pub fn assign<'a>(
        &mut self,
        state: &mut SolverState,
        islands: impl Iterator<Item = &'a Island> + Clone,
        rung: Rung,
        ladder: &Ladder,
    ) {
        self.assignment.build(islands, rung, ladder, &state.input());
        self.has_failed.clear();
        self.has_failed.resize(self.assignment.direct_groups().len(), false);
        self.iterative.color(
            state,
            self.assignment.iterative_contacts(),
            self.assignment.iterative_joints(),
            ladder.limbs(),
        );
    }

    /// How many of the assigned contacts it will iterate.
    pub fn iterated_contacts(&self) -> usize {
        self.assignment.iterative_contacts().len()
    }

    /// Notes that an interval has passed in which it had no island.
    pub fn rest(&mut self) {
        self.provide_direct_solvers(0);
    }

    /// Solves the `islands` that have been assigned without changing them, so that one may yet climb.
    pub fn run<'a>(
        &mut self,
        input: &SolverInput,
        islands: impl Iterator<Item = &'a Island> + Clone,
        rung: Rung,
        budgets: &[f64],
        duration: f64,
    ) {
        let budget =
            |group: &Island| if rung == Rung::DIRECT { budgets[group.bodies[0].index()] } else { f64::INFINITY };
        loop {
            self.iterative.prepare(input, islands.clone(), rung, duration);
            if self.attempt(input, budget, duration) {
                break;
            }
        }
        let Self { assignment, iterative, residuals, stretches, .. } = self;
        let groups = assignment.direct_groups();
        if rung < Rung::DIRECT {
            residuals.resize(input.contacts.working().len(), 0.0);
            groups.iter().flat_map(|group| &group.contacts).for_each(|&index| residuals[index] = 0.0);
            iterative.write_residuals(residuals);
            stretches.resize(input.constraints.joints().index_limit(), 0.0);
            iterative.write_stretches(input, stretches);
        }
    }

    /// Runs all the solvers. Returns `false` if the articulated one has failed on a group, which the next attempt then gives
    /// to the direct solver.
    fn attempt(&mut self, input: &SolverInput, budget: impl Fn(&Island) -> f64 + Sync, duration: f64) -> bool {
        let Self { assignment, iterative, trees, is_tree, has_failed, direct_groups, .. } = self;
        let groups = assignment.direct_groups();
        is_tree.clear();
        is_tree.resize(groups.len(), false);
        let is_coupled =
            |&index: &usize| !has_failed[index] && groups[index].bodies.iter().any(|&id| iterative.holds(id));
        trees.couple(input, groups, (0..groups.len()).filter(is_coupled), (iterative, duration), |index| {
            is_tree[index] = true
        });
        direct_groups.clear();
        direct_groups.extend((0..groups.len()).filter(|&index| !is_tree[index]));
        self.provide_direct_solvers(self.direct_groups.len());

        let Self { assignment, iterative, trees, has_failed, direct_groups, direct, .. } = self;
        let direct = &mut direct[..direct_groups.len()];
        run_direct(direct, (assignment.direct_groups(), direct_groups), iterative, input, budget, duration);
        run_iterative(iterative, direct, trees, input);
        let mut is_solved = true;
        trees.finish_coupled(input, |index| (has_failed[index], is_solved) = (true, false));
        is_solved
    }

    fn direct_solvers(&self) -> impl Iterator<Item = (&DirectSolver, &Island)> {
        self.direct.iter().zip(self.direct_groups.iter().map(|&index| &self.assignment.direct_groups()[index]))
    }

    /// A body of each group on which the direct solver went over its budget in the last run.
    pub fn abandoned_bodies(&self) -> impl Iterator<Item = BodyId> {
        self.direct_solvers().filter(|(solver, _)| solver.is_abandoned()).map(|(_, group)| group.bodies[0])
    }

    /// The mean residual (m/s) of each contact of the last run, by its index among the working contacts.
    pub fn residuals(&self) -> &[f32] {
        &self.residuals
    }

    /// How far the last run has left each joint open that it iterated, by the joint's index. See [`IterativeSolver::write_stretches`].
    pub fn stretches(&self) -> &[f32] {
        &self.stretches
    }

    /// Writes the last run to the world, except for the dynamic bodies that `drops` accepts, and marks the bodies
    /// that it moves in `solved`, which is by body index.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, solved: &mut [bool]) {
        self.direct_solvers()
            .filter(|(_, group)| !drops(group.bodies[0]))
            .for_each(|(solver, _)| solver.store(state, solved));
        self.trees.store(state, &drops, |tree| {
            tree.members[1..].iter().for_each(|member| solved[member.body.index()] = true)
        });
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
    (groups, indices): (&[Island], &[usize]),
    iterative: &IterativeSolver,
    input: &SolverInput,
    budget: impl Fn(&Island) -> f64 + Sync,
    duration: f64,
) {
    let run = |(solver, &index): (&mut DirectSolver, &usize)| {
        let group = &groups[index];
        solver.prepare(input, group, iterative, duration);
        if !solver.is_coupled() {
            solver.run(input, group, iterative, budget(group));
        }
    };
    for_each_uneven_part(direct, 1, &|first, direct| direct.iter_mut().zip(&indices[first..]).for_each(run));
}

/// Runs the iterative solver's substeps. A direct solver that shares bodies with it takes a turn in each, after the
/// iteration, and so has the last word on their velocities.
fn run_iterative(
    iterative: &mut IterativeSolver,
    direct: &mut [DirectSolver],
    trees: &mut ArticulatedSolver,
    input: &SolverInput,
) {
    if iterative.is_empty() {
        return;
    }
    let count = direct.iter().filter(|solver| solver.is_coupled()).count();
    if count == 0 && !trees.is_coupled() {
        return iterative.run_alone();
    }
    let mut each_coupled = |work: &(dyn Fn(&mut DirectSolver) + Sync)| match count {
        0 => {}
        1 => direct.iter_mut().filter(|solver| solver.is_coupled()).for_each(work),
        _ => for_each_uneven_part(&mut *direct, 1, &|_, direct| {
            direct.iter_mut().filter(|solver| solver.is_coupled()).for_each(work)
        }),
    };
    for substep in 0..iterative.substeps() {
        iterative.run(Phase::Accelerating, substep);
        each_coupled(&|solver| solver.predict_into(iterative));
        trees.each_coupled(&|batch| batch.predict_into(iterative));
        iterative.run(Phase::Solving, substep);
        each_coupled(&|solver| solver.substep_beside(iterative, input));
        trees.each_coupled(&|batch| batch.substep_beside(iterative));
        iterative.run(Phase::Moving, substep);
        each_coupled(&|solver| solver.take_relaxed(iterative));
        trees.each_coupled(&|batch| batch.take_relaxed(iterative));
    }
    each_coupled(&|solver| solver.correct_positions(input));
}
