//! Mends position errors by moving bodies, never by giving them speed.
//!
//! So a joint that starts violated closes calmly, and joints that contradict each other settle on a compromise.

use super::row::{Purpose, REACHED, Row};
use super::{Mechanism, block};
use crate::physics::solver::MAX_RECOVERY_SPEED;
use crate::physics::world::World;

/// In one step.
const MAX_CORRECTIONS: usize = 6;
/// rad/s
const MAX_RECOVERY_SPIN: f64 = 6.0;
/// A closed loop's redundant rows stay redundant only while it closes about this well (m or rad).
const LOOP_TOLERANCE: f64 = 1e-9;

impl Mechanism {
    pub fn correct_positions(&mut self, world: &World) {
        let mut time_left = self.duration;
        for _ in 0..MAX_CORRECTIONS {
            if time_left <= 0.0 || !self.needs_correction(world) {
                break;
            }
            time_left -= self.correct_once(world, time_left).unwrap_or(time_left);
        }
    }

    /// One Gauss-Newton step on the squared errors. If it does not help, as near a singular pose, heavier bodies are
    /// tried, which shortens the step toward the gradient (Levenberg and Marquardt).
    ///
    /// Returns the time that the move takes at the speed of recovery, or `None` if more steps are of no use.
    fn correct_once(&mut self, world: &World, time_left: f64) -> Option<f64> {
        self.load_bodies(0.0);
        self.system.momenta.fill([0.0; 6]);
        self.system.velocities.fill([0.0; 6]);
        self.build_rows(world, Purpose::Correction);
        let error_before = self.squared_error();
        for _ in 0..4 {
            self.system.solve();
            let time = self.limit_displacement(time_left);
            self.update_curvature(world, 1.0);
            let error = self.squared_error();
            if error < (1.0 - 1e-6) * error_before {
                self.contacts.iter_mut().for_each(|contact| contact.drift(&self.system, 1.0));
                self.foresee_frames(1.0);
                self.movers.iter_mut().zip(&self.frames).for_each(|(mover, frame)| mover.motion.frame = *frame);
                self.joints.iter_mut().for_each(|joint| joint.measure(&self.movers));
                return (error < 0.9 * error_before).then_some(time);
            }
            self.system.velocities.fill([0.0; 6]);
            self.system.rows.iter_mut().for_each(|row| row.curvature = 0.0);
            self.system.masses.iter_mut().flatten().flatten().for_each(|mass| *mass *= 1e3);
            self.system.factored = false;
        }
        None
    }

    fn needs_correction(&self, world: &World) -> bool {
        let tolerance = if self.has_loops { LOOP_TOLERANCE } else { REACHED };
        let mut joints = self.joints.iter().map(|joint| joint.errors(&world.joints[joint.id].def));
        joints.any(|(in_lock, past_limit)| in_lock > tolerance || past_limit > REACHED)
            || self.ropes.iter().any(|rope| rope.error(&world.ropes[rope.id].def, &self.movers) > REACHED)
            || self.contacts.iter().any(|contact| contact.is_too_deep())
    }

    /// Shortens the displacements to what fits in `time_left`, and returns the time that they take.
    fn limit_displacement(&mut self, time_left: f64) -> f64 {
        let time = |displacement: &block::Six| {
            let (shift, turn) = block::split(displacement);
            (shift.length() / MAX_RECOVERY_SPEED).max(turn.length() / MAX_RECOVERY_SPIN)
        };
        let longest = self.system.velocities.iter().map(time).fold(0.0, f64::max);
        let share = (time_left / longest).min(1.0);
        self.system.velocities.iter_mut().flatten().for_each(|part| *part *= share);
        longest.min(time_left)
    }

    /// Σ weight·error² over the rows that are violated, at the present displacements and curvature.
    fn squared_error(&self) -> f64 {
        let system = &self.system;
        let squared = |row: &Row| {
            let error = system.rate(row, &system.velocities) + row.curvature - row.target;
            if row.low == 0.0 && error > 0.0 { 0.0 } else { row.rigid_weight * error * error }
        };
        system.rows.iter().map(squared).sum()
    }
}
