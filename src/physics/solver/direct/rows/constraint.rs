//! The one interface between the direct solver and each kind of constraint.
//!
//! A constraint is a function C(x) of its bodies' poses. Each of its rows has a Jacobian J with Ċ = J·v, where v holds
//! each body's velocity and angular velocity, and an impulse λ that gives the bodies Jᵀ·λ.

use std::ops::Range;

use super::graph::BodyGraph;
use crate::geometry::Pose;
use crate::physics::collision::contacts::Contacts;
use crate::physics::constraints::set::Constraints;
use crate::physics::soft::coupling::SoftCoupling;
use crate::physics::solver::direct::row::{Purpose, Stage};
use crate::physics::solver::direct::solver_body::SolverBody;
use crate::physics::solver::direct::system::System;

/// What a constraint may read while it is being solved.
#[derive(Clone, Copy)]
pub struct RowContext<'a> {
    /// The world's joints, ropes and couplings, for their definitions and the loads that they have carried.
    pub constraints: &'a Constraints,
    pub couplings: &'a [SoftCoupling],
    /// The bodies in their present poses. Constraints name them by their indices here.
    pub bodies: &'a [SolverBody],
    /// N or N·m: the force at which a servo or winch with no bound of its own stalls.
    pub stall_force: f64,
}

/// A constraint as the direct solver holds it for one step. The methods are in the order in which they are called.
/// Only `connect` and `add_rows` are required, and the others do nothing unless a kind overrides them.
pub trait Constraint {
    /// Declares which bodies its rows may act on together.
    fn connect(&self, graph: &mut BodyGraph);

    /// Adds the auxiliary blocks that its rows need in a stage of motion.
    fn add_unknowns(&mut self, _context: RowContext, _system: &mut System, _stage: Stage) {}

    /// Adds its rows, each with its Jacobian, target, weight and impulse bounds, at the bodies' present poses.
    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose);

    /// For each row with a curvature correction, calls `note` with its index and the value of its C at `frames`.
    fn predict_errors(
        &self,
        _context: RowContext,
        _frames: &[Pose],
        _system: &System,
        _note: &mut impl FnMut(usize, f64),
    ) {
    }

    /// Corrects what it has assumed about the solution, after the solve number `round` of a stage. Returns whether the solve
    /// must be repeated.
    fn relinearize(&mut self, _system: &mut System, _stage: Stage, _round: usize) -> bool {
        false
    }

    /// Adds the geometric stiffness of its force, which is the present impulse over the stage's time, to its bodies.
    /// Returns whether it has raised some virtual inertia of its own, so that the solve must be repeated.
    fn add_geometric_stiffness(&mut self, _bodies: &mut [SolverBody], _system: &mut System, _stage: Stage) -> bool {
        false
    }

    /// The fraction of the present impulse that it can pass on without breaking.
    fn fraction_before_break(&self, _context: RowContext, _system: &System) -> f64 {
        1.0
    }

    /// Marks it as broken, and returns its rows.
    fn mark_broken(&mut self) -> Range<usize> {
        0..0
    }

    fn is_broken(&self) -> bool {
        false
    }

    /// Adds the solved impulse, of a substep or an impact, to the load that it will report. It counts toward the
    /// peak as a force that lasts for `duration`.
    fn accumulate_impulse(&mut self, _system: &System, _duration: f64) {}

    /// Keeps a substep's solved forces as the warm start of the next.
    fn update_warm_start(&mut self, _system: &System, _stage: Stage) {}

    /// Updates its own state after the bodies have moved for `duration` at the solved velocities.
    fn after_integration(&mut self, _context: RowContext, _system: &System, _duration: f64) {}

    /// Whether its position error is worth correcting. An equality may be off by `tolerance` (m or rad).
    fn needs_correction(&self, _context: RowContext, _tolerance: f64) -> bool {
        false
    }

    /// Updates its own state after position correction has displaced the bodies by the system's velocities.
    fn after_position_correction(&mut self, _context: RowContext, _system: &System) {}

    /// Writes its results to the world's joint, rope or coupling, after a step or a round of an impact.
    fn store(&self, _constraints: &mut Constraints) {}

    /// Writes its forces to the world's contact, after a step only.
    fn store_contact_forces(&self, _contacts: &mut Contacts) {}
}
