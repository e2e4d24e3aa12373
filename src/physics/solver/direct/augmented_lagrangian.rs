//! The augmented Lagrangian method (the method of multipliers), for when many rows change state at once, as in a crash.
//!
//! Stiff one-sided rows make a cost with sharp creases, along which Newton's method crawls. So they are first made
//! soft, each centred on a multiplier that estimates its impulse. Each solve improves the multipliers, and lets the
//! rows be stiffer. The impulses never come from a solve that did not converge, since those can be wrong by any amount.

use super::row::{Row, RowState};
use super::system::System;
use crate::physics::tuning::{LAGRANGIAN_FIRST_RATIO, LAGRANGIAN_GROWTH, LAGRANGIAN_LEVELS, LAGRANGIAN_PARTING_SPEED};

impl System {
    /// Soft rows that are centred on far too large a force, as after a jam, would throw the bodies apart. If the method
    /// ends with such rows, it starts again from no force.
    pub(super) fn solve_augmented_lagrangian(&mut self) {
        self.run_levels();
        let is_one_sided = |row: &Row| row.low == 0.0 || row.low.is_finite() && row.high == f64::INFINITY;
        let throws = |row: &Row| is_one_sided(row) && row.impulse > 0.0 && row.residual > LAGRANGIAN_PARTING_SPEED;
        if self.rows.iter().filter(|row| is_bounded_and_rigid(row)).any(throws) {
            self.rows.iter_mut().for_each(|row| row.multiplier = 0.0);
            self.run_levels();
        }
    }

    fn run_levels(&mut self) {
        for level in 0..LAGRANGIAN_LEVELS {
            self.soften(LAGRANGIAN_FIRST_RATIO * LAGRANGIAN_GROWTH.powi(level));
            let settled = self.minimize();
            if !settled && level > 0 {
                self.velocities.clone_from(&self.last_converged);
                self.soften(LAGRANGIAN_FIRST_RATIO * LAGRANGIAN_GROWTH.powi(level - 1));
                self.measure_residuals();
                self.rows.iter_mut().for_each(|row| row.impulse = row.multiplier);
                return;
            }
            self.last_converged.clone_from(&self.velocities);
            if self.update_multipliers() < self.tolerance {
                return;
            }
            self.update_friction_bounds();
        }
    }

    fn soften(&mut self, ratio: f64) {
        for row in self.rows.iter_mut().filter(|row| is_bounded_and_rigid(row)) {
            (row.weight, row.bias) = (row.rigid_weight.min(ratio / row.inverse_effective_mass), row.multiplier);
        }
        self.factored = false;
    }

    /// Sets each multiplier to its row's impulse. Returns the largest speed at which a softened row gives way.
    fn update_multipliers(&mut self) -> f64 {
        self.rows.iter_mut().for_each(|row| row.impulse = row.law(row.residual));
        for cone in &self.cones {
            let impulse = cone.law(cone.vector(&self.rows, |row| row.impulse));
            self.rows[cone.rows.clone()].iter_mut().zip(impulse.to_array()).for_each(|(row, part)| row.impulse = part);
        }
        self.rows.iter_mut().for_each(|row| row.multiplier = row.impulse);
        let softened = self.rows.iter().filter(|row| is_bounded_and_rigid(row));
        softened.map(|row| (row.impulse - row.bias).abs() / row.weight).fold(0.0, f64::max)
    }
}

fn is_bounded_and_rigid(row: &Row) -> bool {
    row.is_rigid() && (row.state == RowState::InCone || row.low.is_finite())
}
