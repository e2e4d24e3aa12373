//! Moves islands through an interval in which no impact comes: with the direct solver, the iterative solver or both,
//! and in free flight where nothing pushes.

use glam::DVec3;
use rayon::prelude::*;

use super::assignment::SolverAssignment;
use super::direct::solver::DirectSolver;
use super::islands::Island;
use super::iterative::solver::IterativeSolver;
use super::state::{SolverInput, SolverState};
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{SPARE_SOLVER_INTERVALS, SUBSTEPS};

#[derive(Default)]
pub struct IslandStepper {
    assignment: SolverAssignment,
    iterative: IterativeSolver,
    /// One for each group of the assignment, and some spare ones that are kept for their memory.
    direct: Vec<DirectSolver>,
    /// The intervals since spare direct solvers were last freed, and the most solvers that one of them needed.
    intervals_since_freeing: usize,
    most_needed: usize,
    /// By body index: whether a solver has moved it in this interval.
    solved: Vec<bool>,
    /// The bodies that no solver has moved, which are in free flight.
    flying: Vec<BodyId>,
}

impl IslandStepper {
    pub fn advance<'a>(
        &mut self,
        state: &mut SolverState,
        islands: impl Iterator<Item = &'a Island> + Clone,
        duration: f64,
    ) {
        self.assignment.build(islands.clone(), &state.input());
        self.provide_direct_solvers();
        let Self { assignment, iterative, direct, solved, flying, .. } = self;
        let (groups, gravity) = (assignment.direct_groups(), state.settings.gravity);
        let direct = &mut direct[..groups.len()];

        iterative.color(state.bodies, state.contacts, assignment.iterative_contacts());
        let input = &state.input();
        iterative.prepare(input, islands.clone().map(|island| &island.bodies[..]), duration);
        run_direct(direct, groups, iterative, input, duration);
        run_iterative(iterative, direct, input);

        solved.resize(state.bodies.index_limit(), false);
        direct.iter().for_each(|solver| solver.store(state, solved));
        iterative.store(state, solved);
        flying.clear();
        flying.extend(islands.flat_map(|island| &island.bodies).filter(|id| !std::mem::take(&mut solved[id.index()])));
        flying.sort_unstable_by_key(|id| id.index());
        state.bodies.par_for_each(flying, Body::MOVING_LINES, &|_, body| {
            if body.soft.is_none() {
                body.accept(integrate_free_flight(body, gravity, duration), gravity, duration);
            }
        });
    }

    /// Makes sure that each group has a solver, and now and then frees those that have not been needed.
    fn provide_direct_solvers(&mut self) {
        let needed = self.assignment.direct_groups().len();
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
    duration: f64,
) {
    let run = |(solver, group): (&mut DirectSolver, &Island)| {
        solver.prepare(input, group, iterative, duration);
        if !solver.is_coupled() {
            solver.run(input, group, iterative);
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
    for substep in 0..SUBSTEPS {
        if substep > 0 {
            iterative.integrate_velocity();
        }
        each_coupled(&|solver| solver.predict_into(iterative));
        iterative.solve();
        each_coupled(&|solver| solver.substep_beside(iterative, input));
        iterative.integrate_position();
        iterative.relax(substep == 0);
        each_coupled(&|solver| solver.take_relaxed(iterative));
    }
    each_coupled(&|solver| solver.correct_positions(input));
}

/// The motion of a body that nothing pushes. The leapfrog scheme, with half a velocity update at each end, gives the
/// exact parabola.
fn integrate_free_flight(body: &Body, gravity: DVec3, duration: f64) -> Motion {
    let mut motion = body.motion;

    // Only tumbling and damping need substeps.
    let is_steady = body.inertia.is_isotropic() || body.motion.angular_velocity == DVec3::ZERO;
    let substeps = if is_steady && body.def.linear_damping + body.def.angular_damping == 0.0 { 1 } else { SUBSTEPS };
    let substep = duration / substeps as f64;
    body.integrate_velocity(&mut motion, gravity, substep / 2.0);
    for index in 1..=substeps {
        motion.integrate_position(substep);
        body.integrate_velocity(&mut motion, gravity, if index < substeps { substep } else { substep / 2.0 });
    }
    motion
}
