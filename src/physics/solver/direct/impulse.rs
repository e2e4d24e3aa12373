//! One round of an impact: the impulses that reverse the closing contacts, with the joints and ropes holding.

use super::linear::block;
use super::pinch::{give_way, solve_unpinched};
use super::problem::Problem;
use super::row::Purpose;
use super::system::System;
use crate::physics::collision::contact::Contact;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{MAX_STAGE_ROUNDS, SUBSTEPS};

/// Scratch memory for solving an instant, in which velocities jump and nothing moves.
#[derive(Default)]
pub struct ImpulseSolver(Problem);

impl ImpulseSolver {
    /// Changes the velocities of `group`. `colliding_part` gives the points of each of its contacts that take part.
    pub fn solve(
        &mut self,
        state: &mut SolverState,
        group: &Island,
        colliding_part: impl Fn(&SolverInput, usize) -> Contact,
    ) {
        let (problem, input) = (&mut self.0, &state.input());
        problem
            .gather(input, group, group.contacts.iter().map(|&index| (index, colliding_part(input, index))), |_| false);
        solve_unpinched(problem, input.settings.gravity.length(), input.settings.part_time(), |problem, given_way| {
            problem.load_bodies(0.0);
            problem.build_rows(input, Purpose::Impact);
            give_way(problem, given_way);
            for _ in 0..MAX_STAGE_ROUNDS {
                problem.system.solve();
                problem.system.update_friction_bounds();
                if problem.system.is_settled() {
                    break;
                }
            }
            true
        });
        problem.break_overloaded_constraints(input);
        let fraction = fraction_that_adds_no_energy(&problem.system);
        problem.system.rows.iter_mut().for_each(|row| row.impulse *= fraction);
        if !problem.system.velocities.as_flattened().iter().all(|part| part.is_finite()) {
            return;
        }
        // A blow has no force of its own. Its peak is that of one that is spread over an ordinary substep.
        problem.accumulate_impulses(state.settings.part_time() / SUBSTEPS as f64);
        for (before, velocity) in problem.bodies.dynamic().iter().zip(&problem.system.velocities) {
            let ((velocity, angular_velocity), body) = (block::split(velocity), &mut state.bodies[before.id]);
            body.motion.velocity = body.motion.velocity.lerp(velocity, fraction);
            body.motion.angular_velocity = body.motion.angular_velocity.lerp(angular_velocity, fraction);
            body.virtual_inertia.angular_velocity += body.motion.angular_velocity - before.motion.angular_velocity;
        }
        problem.store_constraints(state.constraints);
        problem.store_contact_impulses(state.contacts);
    }
}

/// With friction off the centre line, Newton's law of restitution can create energy (Kane 1984).
/// A fraction s of the impulses λ does the work s·Σλ·u + s²·Σλ·Δu/2, where u = J·v, so some fraction does none.
fn fraction_that_adds_no_energy(system: &System) -> f64 {
    let (mut taken, mut returned) = (0.0, 0.0);
    for row in &system.rows {
        taken -= row.impulse * (row.last_rate - row.target + row.rebound);
        returned += row.impulse * (system.rate(row, &system.velocities) - row.last_rate) / 2.0;
    }
    if returned > taken.max(0.0) { taken.max(0.0) / returned } else { 1.0 }
}
