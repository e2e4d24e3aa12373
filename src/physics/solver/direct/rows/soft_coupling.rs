//! The rows through which a soft body acts on the rigid bodies that it touches.
//!
//! Symbols: f holds the force and torque on each rigid body, h is the substep, and Δv is the change in their
//! velocities. The soft body adds the inertia Σ aₖ·aₖᵀ to theirs.
//!
//! ```text
//! force    J = fᵀ     λ = h
//! inertia  J = aₖᵀ    λ = −J·Δv
//! ```

use arrayvec::ArrayVec;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::Purpose;
use crate::physics::solver::direct::solver_body::SolverBodies;
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::MAX_COUPLED_BODIES;

pub struct SoftCouplingRows {
    /// The index of the step's coupling.
    index: usize,
    bodies: ArrayVec<usize, MAX_COUPLED_BODIES>,
}

impl SoftCouplingRows {
    pub fn new(index: usize, input: &SolverInput, bodies: &mut SolverBodies) -> Self {
        Self {
            index,
            bodies: input.couplings[index].bodies.iter().map(|&id| bodies.place_of(id, input.bodies)).collect(),
        }
    }
}

impl Constraint for SoftCouplingRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.couple(self.bodies.iter().copied());
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let (Purpose::Motion(stage), coupling) = (purpose, &context.couplings[self.index]) else { return };
        let vectors = [&coupling.force[..]].into_iter().chain(coupling.inertia.chunks_exact(self.bodies.len()));
        for (index, vector) in vectors.enumerate() {
            let terms = self
                .bodies
                .iter()
                .zip(vector)
                .map(|(&body, &[linear, angular])| JacobianBlock { body, jacobian: block::join(linear, angular) });
            let row = system.add_row(terms);
            (row.weight, row.bias) = if index == 0 { (0.0, stage.velocity_dt) } else { (1.0, row.last_rate) };
        }
    }
}
