//! Removes position errors by moving bodies, never by giving them speed (nonlinear projection).
//!
//! So a joint that starts violated closes calmly, and joints that contradict each other settle on a compromise.

use super::linear::block;
use super::linear::block::SpatialVector;
use super::pinch::soften_kinematic_contacts;
use super::problem::Problem;
use super::row::{Purpose, Row};
use super::system::System;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    CORRECTION_ACCEPTED, CORRECTION_ATTEMPTS, CORRECTION_CONTINUED, CORRECTION_DAMPING, CORRECTION_OVERRUN,
    LIMIT_CLOSED, MAX_CORRECTIONS, MAX_RECOVERY_ANGULAR_SPEED, MAX_RECOVERY_SPEED,
};

/// Moves the bodies toward their constraints, no farther than the recovery speeds allow within `duration`.
pub fn project_positions(problem: &mut Problem, input: &SolverInput, duration: f64) {
    let mut time_left = duration;
    for _ in 0..MAX_CORRECTIONS {
        if time_left <= 0.0 || !problem.needs_correction(input) {
            break;
        }
        time_left -= correct_once(problem, input, time_left).unwrap_or(time_left);
    }
}

/// Takes one Gauss-Newton step on the squared errors. If that does not help, as near a singular pose, it tries heavier
/// bodies, which shortens the step toward the gradient (Levenberg-Marquardt).
///
/// Returns the time that the move takes at the recovery speeds, or `None` if more steps are of no use.
fn correct_once(problem: &mut Problem, input: &SolverInput, time_left: f64) -> Option<f64> {
    problem.load_bodies(0.0);
    problem.system.momenta.fill([0.0; 6]);
    problem.system.velocities.fill([0.0; 6]);
    problem.build_rows(input, Purpose::Correction);
    if problem.has_given_way {
        soften_kinematic_contacts(problem);
    }
    let error_before = squared_error(&problem.system);
    for _ in 0..CORRECTION_ATTEMPTS {
        problem.system.solve();
        let time = limit_displacements(&mut problem.system.velocities, time_left);
        problem.update_curvature(input, 1.0);
        if 2.0 * time >= time_left && !problem.constraints.joints.intact.is_empty() {
            cancel_curvature(problem, input, time_left);
        }
        let error = squared_error(&problem.system);
        if error < CORRECTION_ACCEPTED * error_before {
            problem.accept_correction(input);
            return (error < CORRECTION_CONTINUED * error_before).then_some(time);
        }
        let system = &mut problem.system;
        system.velocities.fill([0.0; 6]);
        system.rows.iter_mut().for_each(|row| row.curvature = 0.0);
        system.masses.iter_mut().flatten().flatten().for_each(|mass| *mass *= CORRECTION_DAMPING);
        system.factored = false;
    }
    None
}

/// A step that takes most of the time leaves joints open by the square of its turn, and too little time to close them. This solves again
/// for the progress that it makes on each row, with that curvature allowed for (a second-order correction).
fn cancel_curvature(problem: &mut Problem, input: &SolverInput, time_left: f64) {
    let mut targets = std::mem::take(&mut problem.whole_targets);
    targets.clear();
    for index in 0..problem.system.rows.len() {
        let reached = problem.system.rate(&problem.system.rows[index], &problem.system.velocities);
        let row = &mut problem.system.rows[index];
        targets.push(row.target);
        row.target = if row.low == 0.0 { row.target.min(reached) } else { reached };
    }
    for _ in 0..MAX_CORRECTIONS {
        problem.system.solve();
        limit_displacements(&mut problem.system.velocities, CORRECTION_OVERRUN * time_left);
        if problem.update_curvature(input, 1.0) < LIMIT_CLOSED {
            break;
        }
    }
    problem.system.rows.iter_mut().zip(&targets).for_each(|(row, &target)| row.target = target);
    problem.whole_targets = targets;
}

/// Shortens the displacements to what fits in `time_left`, and returns the time that they take.
fn limit_displacements(displacements: &mut [SpatialVector], time_left: f64) -> f64 {
    let time = |displacement: &SpatialVector| {
        let (shift, turn) = block::split(displacement);
        (shift.length() / MAX_RECOVERY_SPEED).max(turn.length() / MAX_RECOVERY_ANGULAR_SPEED)
    };
    let longest = displacements.iter().map(time).fold(0.0, f64::max);
    let fraction = (time_left / longest).min(1.0);
    displacements.iter_mut().flatten().for_each(|part| *part *= fraction);
    longest.min(time_left)
}

/// Σ weight·error² over the rows that are violated, at the present displacements and curvature.
fn squared_error(system: &System) -> f64 {
    let squared = |row: &Row| {
        let error = system.rate(row, &system.velocities) + row.curvature - row.target;
        if row.low == 0.0 && error > 0.0 { 0.0 } else { row.rigid_weight * error * error }
    };
    system.rows.iter().map(squared).sum()
}
