//! Finds which rows bear, slide or are saturated, and the velocities that go with that.
//!
//! The solution minimises a convex cost, ½·vᵀMv − momentum·v − Σ∫λ. Each iteration solves exactly for one guess of
//! the modes. The last stage's guess is usually right, or a few pivots away. When it is not, see `softening.rs`.

use super::block;
use super::row::{Mode, Row};
use super::system::System;

const MAX_PIVOTS: usize = 4;
const MAX_DESCENTS: usize = 12;
/// An impulse may be off by what changes its own bodies' speed this much (m/s)…
const SPEED_TOLERANCE: f64 = 1e-6;
/// …and by this share of its bound.
const BOUND_TOLERANCE: f64 = 1e-3;

impl System {
    /// Starts from the present velocities and modes.
    pub fn solve(&mut self) {
        self.last_good.clone_from(&self.velocities);
        if !self.iterate(MAX_PIVOTS, true) {
            self.velocities.clone_from(&self.last_good);
            self.solve_softened();
        }
        for row in &mut self.rows {
            row.impulse = row.impulse.max(row.low).min(row.high);
            row.estimate = row.impulse;
        }
    }

    /// Newton's method with a line search, from the modes that the laws give now. Returns whether it settled.
    pub(super) fn descend(&mut self) -> bool {
        self.measure_slips();
        self.switch_modes(false);
        self.iterate(MAX_DESCENTS, false)
    }

    fn iterate(&mut self, most: usize, pivoting: bool) -> bool {
        for _ in 0..most {
            self.find_step();
            self.assume_impulses(1.0);
            let settled = self.obeys_laws(1.0);
            let share = if settled || pivoting { 1.0 } else { self.search_line() };
            for (velocity, step) in self.velocities.iter_mut().zip(&self.step) {
                block::add_scaled(velocity, step, share);
            }
            self.rows.iter_mut().for_each(|row| row.slip += share * row.slip_change);
            if settled {
                return true;
            }
            self.switch_modes(pivoting);
        }
        false
    }

    /// Whether the impulses still fit, after bounds have changed.
    pub fn is_settled(&self) -> bool {
        self.obeys_laws(0.0)
    }

    pub(super) fn measure_slips(&mut self) {
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            self.rows[index].slip = self.rate(row, &self.velocities) + row.curvature - row.target;
        }
    }

    fn find_step(&mut self) {
        self.measure_slips();
        self.assume_impulses(0.0);
        self.step.clone_from(&self.momenta);
        for ((step, mass), velocity) in self.step.iter_mut().zip(&self.masses).zip(&self.velocities) {
            block::add_scaled(step, &block::times(mass, velocity), -1.0);
        }
        self.push_step(|row| row.impulse);
        self.solve_step();
        for index in 0..self.rows.len() {
            self.rows[index].slip_change = self.rate(&self.rows[index], &self.step);
        }
    }

    /// Sets the impulses that the assumed modes give at `share` of the step.
    fn assume_impulses(&mut self, share: f64) {
        for row in &mut self.rows {
            row.impulse = match row.mode {
                Mode::Elastic | Mode::Bundled => row.trial(slip_at(row, share)),
                Mode::AtLow => row.low,
                Mode::AtHigh => row.high,
            };
        }
        for bundle in self.bundles.iter().filter(|bundle| bundle.slide.is_some()) {
            let impulse = bundle.model(bundle.vector(&self.rows, |row| row.impulse));
            self.rows[bundle.rows.clone()]
                .iter_mut()
                .zip(impulse.to_array())
                .for_each(|(row, part)| row.impulse = part);
        }
    }

    fn obeys_laws(&self, share: f64) -> bool {
        self.rows.iter().all(|row| row.mode == Mode::Bundled || row_obeys(row, share))
            && (0..self.bundles.len()).all(|index| self.bundle_obeys(index, share))
    }

    fn bundle_obeys(&self, index: usize, share: f64) -> bool {
        let bundle = &self.bundles[index];
        let lawful = bundle.law(bundle.vector(&self.rows, |row| row.trial(slip_at(row, share))));
        let error = lawful.distance(bundle.vector(&self.rows, |row| row.impulse));
        is_close(error, lawful.length(), &self.rows[bundle.rows.start])
    }

    /// Takes the modes that the laws give at the present velocities.
    ///
    /// When `pivoting`, only rows that were wrong switch, and none jumps from one bound to the opposite one.
    fn switch_modes(&mut self, pivoting: bool) {
        for row in self.rows.iter_mut().filter(|row| row.mode != Mode::Bundled) {
            let trial = row.trial(row.slip);
            if pivoting && row_obeys(row, 0.0) {
                continue;
            }
            row.mode = match row.mode {
                Mode::AtLow | Mode::AtHigh if pivoting => Mode::Elastic,
                _ if trial <= row.low => Mode::AtLow,
                _ if trial >= row.high => Mode::AtHigh,
                _ => Mode::Elastic,
            };
        }
        for index in 0..self.bundles.len() {
            if pivoting && self.bundle_obeys(index, 0.0) {
                continue;
            }
            let bundle = &mut self.bundles[index];
            let trial = bundle.vector(&self.rows, |row| row.trial(row.slip));
            match bundle.slide {
                Some(slide) if pivoting && bundle.radius > 0.0 && slide.direction.dot(trial) <= 0.0 => {
                    bundle.slide = None
                }
                _ => bundle.linearize(trial),
            }
        }
        self.factored = false;
    }

    /// The share of the step at which the cost is least. Its slope only rises, so a bracket is closed on zero.
    fn search_line(&self) -> f64 {
        let (mut inertial, mut inertial_growth) = (0.0, 0.0);
        for (index, step) in self.step.iter().enumerate() {
            let pushed = block::times(&self.masses[index], step);
            inertial += block::dot(&pushed, &self.velocities[index]) - block::dot(step, &self.momenta[index]);
            inertial_growth += block::dot(&pushed, step);
        }
        let slope = |share: f64| {
            let single = self.rows.iter().filter(|row| row.mode != Mode::Bundled);
            let bundled = self.bundles.iter().map(|bundle| {
                let impulse = bundle.law(bundle.vector(&self.rows, |row| row.trial(slip_at(row, share))));
                impulse.dot(bundle.vector(&self.rows, |row| row.slip_change))
            });
            let work: f64 = single.map(|row| row.law(slip_at(row, share)) * row.slip_change).chain(bundled).sum();
            inertial + share * inertial_growth - work
        };
        let (mut low, mut high) = ((0.0, slope(0.0)), (1.0, slope(1.0)));
        let flat = 1e-3 * low.1.abs();
        for round in 0..80 {
            // Ending just past the least cost leaves the row that stopped the step switched on.
            if high.1 <= flat || low.1 >= 0.0 {
                break;
            }
            let toward_high = if round % 2 == 0 { (low.1 - flat / 2.0) / (low.1 - high.1) } else { 0.5 };
            let share = low.0 + (high.0 - low.0) * toward_high;
            match slope(share) {
                found if found < 0.0 => low = (share, found),
                found => high = (share, found),
            }
        }
        high.0
    }
}

fn slip_at(row: &Row, share: f64) -> f64 {
    row.slip + share * row.slip_change
}

fn row_obeys(row: &Row, share: f64) -> bool {
    let lawful = row.law(slip_at(row, share));
    is_close((lawful - row.impulse).abs(), lawful.abs(), row)
}

fn is_close(error: f64, size: f64, row: &Row) -> bool {
    (error - BOUND_TOLERANCE * size) * row.mobility <= SPEED_TOLERANCE
}
