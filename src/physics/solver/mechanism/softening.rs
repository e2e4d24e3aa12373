//! For when many stops and grips change at once, as in a crash: the method of multipliers.
//!
//! Stiff one-sided rows make a cost with sharp creases, along which Newton's method crawls. So they are first made
//! soft, each centred on an estimate of its impulse. Each solve improves the estimates, and lets the rows be stiffer.
//! The impulses never come from a solve that did not settle, since those can be wrong by any amount.

use super::row::{Mode, Row};
use super::system::System;

/// The first weight over the mass that a row's own bodies put up, the factor between levels, and their number.
const SOFTEST: f64 = 10.0;
const STIFFENING: f64 = 10.0;
const LEVELS: i32 = 9;

impl System {
    pub(super) fn solve_softened(&mut self) {
        for level in 0..LEVELS {
            self.soften(SOFTEST * STIFFENING.powi(level));
            let settled = self.descend();
            if !settled && level > 0 {
                self.velocities.clone_from(&self.last_good);
                self.soften(SOFTEST * STIFFENING.powi(level - 1));
                self.measure_slips();
                self.rows.iter_mut().for_each(|row| row.impulse = row.estimate);
                return;
            }
            self.last_good.clone_from(&self.velocities);
            if self.improve_estimates() < self.tolerance {
                return;
            }
            self.update_grips();
        }
    }

    fn soften(&mut self, ratio: f64) {
        for row in self.rows.iter_mut().filter(|row| is_creased(row)) {
            (row.weight, row.anchor) = (row.rigid_weight.min(ratio / row.mobility), row.estimate);
        }
        self.factored = false;
    }

    /// Returns the largest speed by which a softened row gives way.
    fn improve_estimates(&mut self) -> f64 {
        self.rows.iter_mut().for_each(|row| row.impulse = row.law(row.slip));
        for bundle in &self.bundles {
            let impulse = bundle.law(bundle.vector(&self.rows, |row| row.impulse));
            self.rows[bundle.rows.clone()]
                .iter_mut()
                .zip(impulse.to_array())
                .for_each(|(row, part)| row.impulse = part);
        }
        self.rows.iter_mut().for_each(|row| row.estimate = row.impulse);
        let creased = self.rows.iter().filter(|row| is_creased(row));
        creased.map(|row| (row.impulse - row.anchor).abs() / row.weight).fold(0.0, f64::max)
    }
}

fn is_creased(row: &Row) -> bool {
    row.is_rigid() && (row.mode == Mode::Bundled || row.low.is_finite())
}
