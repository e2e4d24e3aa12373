//! Mends position errors by moving bodies, never by giving them speed.
//!
//! So a joint that starts violated closes calmly, and joints that contradict each other settle on a compromise.

use super::row::{Purpose, REACHED};
use super::{Mechanism, block};
use crate::physics::solver::MAX_RECOVERY_SPEED;
use crate::physics::world::World;

/// rad/s
const MAX_RECOVERY_SPIN: f64 = 6.0;
/// A closed loop's redundant rows stay redundant only while it closes about this well (m or rad).
const LOOP_TOLERANCE: f64 = 1e-9;

impl Mechanism {
    /// One Gauss-Newton step on the squared errors. If it does not help, as near a singular pose, softer rows are
    /// tried, which shortens the step toward the gradient (Levenberg and Marquardt).
    pub fn correct_positions(&mut self, world: &World) {
        if !self.needs_correction(world) {
            return;
        }
        self.load_bodies(0.0);
        self.system.momenta.fill([0.0; 6]);
        self.system.velocities.fill([0.0; 6]);
        self.build_rows(world, Purpose::Correction);
        let error_before = self.squared_error();
        for _ in 0..4 {
            self.system.solve();
            self.limit_displacement();
            self.update_curvature(world, 1.0);
            if self.squared_error() < (1.0 - 1e-6) * error_before {
                self.foresee_frames(1.0);
                self.movers.iter_mut().zip(&self.frames).for_each(|(mover, frame)| mover.motion.frame = *frame);
                self.joints.iter_mut().for_each(|joint| joint.measure(&self.movers));
                return;
            }
            self.system.velocities.fill([0.0; 6]);
            self.system.rows.iter_mut().for_each(|row| row.curvature = 0.0);
            self.system.masses.iter_mut().flatten().flatten().for_each(|mass| *mass *= 1e3);
            self.system.factored = false;
        }
    }

    fn needs_correction(&self, world: &World) -> bool {
        let tolerance = if self.has_loops { LOOP_TOLERANCE } else { REACHED };
        let mut joints = self.joints.iter().map(|joint| joint.errors(&world.joints[joint.id].def));
        joints.any(|(in_lock, past_limit)| in_lock > tolerance || past_limit > REACHED)
            || self.ropes.iter().any(|rope| rope.error(&world.ropes[rope.id].def, &self.movers) > REACHED)
            || self.contacts.iter().any(|contact| contact.is_too_deep())
    }

    fn limit_displacement(&mut self) {
        let excess = |displacement: &block::Six| {
            let (shift, turn) = block::split(displacement);
            (shift.length() / MAX_RECOVERY_SPEED).max(turn.length() / MAX_RECOVERY_SPIN) / self.duration
        };
        let largest = self.system.velocities.iter().map(excess).fold(1.0, f64::max);
        self.system.velocities.iter_mut().flatten().for_each(|part| *part /= largest);
    }

    /// Σ weight·error² over the rows that are violated, at the present displacements and curvature.
    fn squared_error(&self) -> f64 {
        let system = &self.system;
        let rows = system.rows.iter().filter(|row| row.weight > 0.0);
        rows.map(|row| row.law(system.rate(row, &system.velocities) + row.curvature - row.target).powi(2) / row.weight)
            .sum()
    }
}
