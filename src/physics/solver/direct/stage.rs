//! One stage of RATTLE: the impulses that let every constraint hold at the end of the coming position update.
//!
//! Friction bounds, curvature, gyroscopic torque and virtual inertia all depend on the solution, so the solve is
//! repeated in rounds until they settle.

use super::linear::block;
use super::pinch::{give_way, solve_unpinched};
use super::problem::Problem;
use super::row::{Purpose, Stage};
use super::system::System;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    CURVATURE_DIVERGENCE, GYROSCOPIC_TOLERANCE, MAX_FAILED_STIFFENINGS, MAX_STAGE_ROUNDS, MAX_STIFFENINGS,
    SETTLED_ACCELERATION, STIFFENING_FACTOR,
};

/// Solves for the velocities, given each body's unconstrained motion, and then integrates the positions if it moves.
/// Returns `false` if the motion is too fast for the substep and the caller `may_retry` with more substeps.
pub fn run_stage(problem: &mut Problem, input: &SolverInput, stage: Stage, may_retry: bool) -> bool {
    let is_solved =
        solve_unpinched(problem, input.settings.gravity.length(), stage.velocity_dt, |problem, given_way| {
            problem.load_bodies(stage.position_dt);
            problem.build_rows(input, Purpose::Motion(stage));
            give_way(problem, given_way);
            solve(problem, input, stage, may_retry)
        });
    if is_solved {
        problem.break_overloaded_constraints(input);
        problem.accept_stage(input, stage);
    }
    is_solved
}

fn solve(problem: &mut Problem, input: &SolverInput, stage: Stage, may_retry: bool) -> bool {
    let mut stiffenings = 0;
    while !iterate(problem, input, stage, stage.moves) {
        if may_retry {
            return false;
        }
        // As when a chain snaps straight, no motion of the light parts can take up the slack. More virtual inertia
        // lets them stop the load instead.
        stiffenings += 1;
        problem.system.rows.iter_mut().for_each(|row| row.curvature = 0.0);
        problem.system.solve();
        if stiffenings > MAX_STIFFENINGS || problem.failed_stiffenings >= MAX_FAILED_STIFFENINGS {
            problem.failed_stiffenings += 1;
            // Moving along the tangent can only lose energy, and the position error is corrected after the step.
            iterate(problem, input, stage, false);
            break;
        }
        problem.raise_virtual_inertia(stage, STIFFENING_FACTOR);
        problem.system.solve();
    }
    true
}

/// Solves in rounds, with the rows' curvature if `is_curved`. Returns `false` if the curvature diverges.
fn iterate(problem: &mut Problem, input: &SolverInput, stage: Stage, is_curved: bool) -> bool {
    let (mut last_change, mut is_violent) = (f64::INFINITY, false);
    if is_curved {
        problem.update_curvature(input, stage.position_dt);
    }
    for round in 1..=MAX_STAGE_ROUNDS {
        is_violent = is_curved && problem.has_loops() && problem.system.reconcile_curvature();
        problem.system.before_round.clone_from(&problem.system.velocities);
        problem.system.solve();
        if round == MAX_STAGE_ROUNDS || problem.system.is_exhausted() {
            break;
        }
        problem.system.update_friction_bounds();
        let mut again =
            !is_friction_settled(&problem.system, stage, round > 1) | update_gyroscopic_torques(problem, stage);
        again |= problem.relinearize(stage, round);
        if is_curved {
            if problem.raise_virtual_inertia(stage, 1.0) {
                (again, last_change) = (true, f64::INFINITY);
            }
            let change = problem.update_curvature(input, stage.position_dt);
            if change > CURVATURE_DIVERGENCE && (change > last_change || round + 1 == MAX_STAGE_ROUNDS) {
                return false;
            }
            (again, last_change) = (again || change > problem.curvature_tolerance, change);
        }
        if !again {
            break;
        }
    }
    !is_violent
}

/// In a redundant pile the forces can go on shifting for many rounds without moving anything. They then carry on
/// settling in the next stage. Only a round that `is_repeated` with new bounds can show that.
fn is_friction_settled(system: &System, stage: Stage, is_repeated: bool) -> bool {
    let mut changes = system.velocities.as_flattened().iter().zip(system.before_round.as_flattened());
    let settled = (SETTLED_ACCELERATION * stage.velocity_dt).max(system.sliding_tolerance);
    is_repeated && changes.all(|(now, before)| (now - before).abs() < settled) || system.is_settled()
}

/// Returns whether any body's gyroscopic torque has changed enough to solve again.
fn update_gyroscopic_torques(Problem { bodies, system, .. }: &mut Problem, stage: Stage) -> bool {
    let mut changed = false;
    for ((body, momentum), velocity) in bodies.dynamic_mut().iter_mut().zip(&mut system.momenta).zip(&system.velocities)
    {
        if body.update_gyroscopic_torque(block::split(velocity).1, stage.velocity_dt) > GYROSCOPIC_TOLERANCE {
            (*momentum, changed) = (body.mass_and_momentum(stage.position_dt).1, true);
        }
    }
    changed
}
