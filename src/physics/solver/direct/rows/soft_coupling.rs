//! The rows through which a soft body acts on the rigid bodies that it touches.
//!
//! Symbols: f holds the force and torque on each rigid body, and s is its sudden fraction. h is the substep, T the whole
//! interval, and Δv the change in the bodies' velocities. The soft body adds the inertia Σ aₖ·aₖᵀ to theirs.
//!
//! ```text
//! force    J = fᵀ          λ = (1 − s)·h, and s·T more in the first stage
//! inertia  J = aₖᵀ         λ = −J·Δv
//! stop     C = gap         force = −stiffness·C, between 0 and its strength
//! ```

use arrayvec::ArrayVec;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use crate::physics::constraints::joint_def::Spring;
use crate::physics::soft::coupling::SpatialPair;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::{Purpose, Stage};
use crate::physics::solver::direct::solver_body::SolverBodies;
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::MAX_COUPLED_BODIES;

pub struct SoftCouplingRows {
    /// The index of the step's coupling.
    index: usize,
    bodies: ArrayVec<usize, MAX_COUPLED_BODIES>,
    /// Seconds: the time for which the sudden part of the force has yet to be given.
    pub sudden_time: f64,
}

impl SoftCouplingRows {
    pub fn new(index: usize, input: &SolverInput, bodies: &mut SolverBodies) -> Self {
        Self {
            index,
            bodies: input.couplings[index].bodies.iter().map(|&id| bodies.place_of(id, input.bodies)).collect(),
            sudden_time: 0.0,
        }
    }
}

impl Constraint for SoftCouplingRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.couple(self.bodies.iter().copied());
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let coupling = &context.couplings[self.index];
        let block = |(&body, [linear, angular]): (&usize, SpatialPair)| JacobianBlock {
            body,
            jacobian: block::join(linear, angular),
        };
        // An impact meets that inertia too, or the soft body would be strained by a motion that it had not resisted.
        if let Purpose::Motion(_) | Purpose::Impact = purpose {
            for vector in coupling.inertia.chunks_exact(self.bodies.len()) {
                let row = system.add_row(self.bodies.iter().zip(vector.iter().copied()).map(block));
                (row.weight, row.target) = (1.0, row.last_rate);
            }
        }
        let Purpose::Motion(stage) = purpose else { return };
        if let Some(stop) = &coupling.stop {
            let gap = stop.gap(&context.bodies[self.bodies[0]].motion.frame);
            let spring = Spring { stiffness: stop.stiffness, damping: 0.0 };
            let row = system.add_row([block((&self.bodies[0], stop.direction))]).spring(stage, spring, gap, 0.0);
            row.bound(stage, 0.0, stop.strength, -gap * stop.stiffness).curvature_fraction = 0.0;
            return;
        }
        let impulses = coupling.force.iter().zip(&coupling.sudden).map(|(force, sudden)| {
            force.map(|part| part * ((1.0 - sudden) * stage.velocity_dt + sudden * self.sudden_time))
        });
        system.add_row(self.bodies.iter().zip(impulses).map(block)).bias = 1.0;
    }

    fn update_warm_start(&mut self, _: &System, _: Stage) {
        self.sudden_time = 0.0;
    }
}
