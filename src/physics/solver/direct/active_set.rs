//! Finds the active set, which is the rows that push, stick or are not saturated, and the velocities that go with it.
//!
//! The solution minimises the convex cost ½·vᵀ·M·v − momentum·v − Σ∫λ. Each Newton iteration solves exactly for one
//! guess of the active set. The last stage's guess is usually right, or a few pivots away. When it is not, the
//! augmented Lagrangian takes over.

use super::linear::block;
use super::row::{Row, RowState};
use super::system::System;
use crate::physics::tuning::{
    IMPULSE_RELATIVE_TOLERANCE, IMPULSE_SPEED_TOLERANCE, LAGRANGIAN_MOTION_TOLERANCE, LINE_SEARCH_TOLERANCE,
    MAX_LINE_SEARCH_STEPS, MAX_NEWTON_STEPS, MAX_PIVOTS, RESIDUAL_SLACK,
};

impl System {
    /// Solves for the velocities and impulses, warm started from the present velocities and active set.
    pub fn solve(&mut self) {
        self.last_converged.clone_from(&self.velocities);
        if !self.iterate(MAX_PIVOTS, true) {
            self.velocities.clone_from(&self.last_converged);
            self.solve_augmented_lagrangian();
        }
        for row in &mut self.rows {
            row.impulse = row.impulse.max(row.low).min(row.high);
            row.multiplier = row.impulse;
        }
    }

    /// Newton's method with a line search, from the active set that the laws give now. Returns whether it converged.
    pub(super) fn minimize(&mut self) -> bool {
        self.measure_residuals();
        self.update_active_set(false);
        self.iterate(MAX_NEWTON_STEPS, false)
    }

    fn iterate(&mut self, most: usize, pivoting: bool) -> bool {
        for _ in 0..most {
            if self.is_exhausted() {
                break;
            }
            self.find_step();
            self.assume_impulses(1.0);
            let settled = self.obeys_laws(1.0);
            let fraction = if settled || pivoting { 1.0 } else { self.search_line() };
            for (velocity, step) in self.velocities.iter_mut().zip(&self.step) {
                block::add_scaled(velocity, step, fraction);
            }
            self.rows.iter_mut().for_each(|row| row.residual += fraction * row.residual_change);
            if settled {
                return true;
            }
            self.update_active_set(pivoting);
        }
        false
    }

    /// Whether the impulses still obey their laws, after some bounds have changed.
    pub fn is_settled(&self) -> bool {
        self.obeys_laws(0.0)
    }

    pub(super) fn measure_residuals(&mut self) {
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            self.rows[index].residual = self.rate(row, &self.velocities) + row.curvature - row.target;
        }
    }

    fn find_step(&mut self) {
        self.measure_residuals();
        self.assume_impulses(0.0);
        self.step.clone_from(&self.momenta);
        for ((step, mass), velocity) in self.step.iter_mut().zip(&self.masses).zip(&self.velocities) {
            block::add_scaled(step, &block::times(mass, velocity), -1.0);
        }
        self.add_impulses_to_step(|row| row.impulse);
        self.solve_step();
        for index in 0..self.rows.len() {
            self.rows[index].residual_change = self.rate(&self.rows[index], &self.step);
        }
    }

    /// Sets the impulses that the assumed active set gives at `fraction` of the Newton step.
    fn assume_impulses(&mut self, fraction: f64) {
        for row in &mut self.rows {
            row.impulse = match row.state {
                RowState::Active | RowState::InCone => row.trial(residual_at(row, fraction)),
                RowState::AtLower => row.low,
                RowState::AtUpper => row.high,
            };
        }
        for cone in self.cones.iter().filter(|cone| cone.slide.is_some()) {
            let impulse = cone.model(cone.vector(&self.rows, |row| row.impulse));
            self.rows[cone.rows.clone()].iter_mut().zip(impulse.to_array()).for_each(|(row, part)| row.impulse = part);
        }
    }

    fn obeys_laws(&self, fraction: f64) -> bool {
        self.rows.iter().all(|row| row.state == RowState::InCone || row_obeys(row, fraction, self.slack()))
            && (0..self.cones.len()).all(|index| self.cone_obeys(index, fraction))
    }

    fn cone_obeys(&self, index: usize, fraction: f64) -> bool {
        let cone = &self.cones[index];
        let lawful = cone.law(cone.vector(&self.rows, |row| row.trial(residual_at(row, fraction))));
        let (impulse, first) = (cone.vector(&self.rows, |row| row.impulse), &self.rows[cone.rows.start]);
        // A cone that hardly slips may give any impulse within its bound.
        is_close(lawful.distance(impulse), lawful.length(), first)
            || first.is_rigid()
                && cone.vector(&self.rows, |row| residual_at(row, fraction)).length() <= self.slack()
                && is_close(impulse.length() - cone.radius, cone.radius, first)
    }

    /// The residual that a rigid row may have and still count as closed. Without it, rounding alone would flip the
    /// redundant points of a face in and out of the active set.
    fn slack(&self) -> f64 {
        RESIDUAL_SLACK * self.tolerance.min(LAGRANGIAN_MOTION_TOLERANCE)
    }

    /// Gives each row and cone the state that its law has at the present velocities.
    ///
    /// When `pivoting`, only those that were wrong change, and none jumps from one bound to the opposite one.
    fn update_active_set(&mut self, pivoting: bool) {
        let slack = self.slack();
        for row in self.rows.iter_mut().filter(|row| row.state != RowState::InCone) {
            let trial = row.trial(row.residual);
            if pivoting && row_obeys(row, 0.0, slack) {
                continue;
            }
            row.state = match row.state {
                RowState::AtLower | RowState::AtUpper if pivoting => RowState::Active,
                _ if trial <= row.low => RowState::AtLower,
                _ if trial >= row.high => RowState::AtUpper,
                _ => RowState::Active,
            };
        }
        for index in 0..self.cones.len() {
            if pivoting && self.cone_obeys(index, 0.0) {
                continue;
            }
            let cone = &mut self.cones[index];
            let trial = cone.vector(&self.rows, |row| row.trial(row.residual));
            match cone.slide {
                Some(slide) if pivoting && cone.radius > 0.0 && slide.direction.dot(trial) <= 0.0 => cone.slide = None,
                _ => cone.linearize(trial),
            }
        }
        self.factored = false;
    }

    /// The fraction of the Newton step at which the cost is least. The cost is convex, so this brackets the zero of its
    /// slope.
    fn search_line(&self) -> f64 {
        let (mut inertial, mut inertial_growth) = (0.0, 0.0);
        for (index, step) in self.step.iter().enumerate() {
            let pushed = block::times(&self.masses[index], step);
            inertial += block::dot(&pushed, &self.velocities[index]) - block::dot(step, &self.momenta[index]);
            inertial_growth += block::dot(&pushed, step);
        }
        let slope = |fraction: f64| {
            let single = self.rows.iter().filter(|row| row.state != RowState::InCone);
            let in_cones = self.cones.iter().map(|cone| {
                let impulse = cone.law(cone.vector(&self.rows, |row| row.trial(residual_at(row, fraction))));
                impulse.dot(cone.vector(&self.rows, |row| row.residual_change))
            });
            let work: f64 =
                single.map(|row| row.law(residual_at(row, fraction)) * row.residual_change).chain(in_cones).sum();
            inertial + fraction * inertial_growth - work
        };
        let (mut low, mut high) = ((0.0, slope(0.0)), (1.0, slope(1.0)));
        let flat = LINE_SEARCH_TOLERANCE * low.1.abs();
        for round in 0..MAX_LINE_SEARCH_STEPS {
            // Ending just past the least cost leaves the row that stopped the step in the active set.
            if high.1 <= flat || low.1 >= 0.0 {
                break;
            }
            let toward_high = if round % 2 == 0 { (low.1 - flat / 2.0) / (low.1 - high.1) } else { 0.5 };
            let fraction = low.0 + (high.0 - low.0) * toward_high;
            match slope(fraction) {
                found if found < 0.0 => low = (fraction, found),
                found => high = (fraction, found),
            }
        }
        high.0
    }
}

fn residual_at(row: &Row, fraction: f64) -> f64 {
    row.residual + fraction * row.residual_change
}

fn row_obeys(row: &Row, fraction: f64, slack: f64) -> bool {
    let residual = residual_at(row, fraction);
    let lawful = row.impulse.max(row.law(residual + slack)).min(row.law(residual - slack));
    is_close((lawful - row.impulse).abs(), lawful.abs(), row)
}

fn is_close(error: f64, size: f64, row: &Row) -> bool {
    (error - IMPULSE_RELATIVE_TOLERANCE * size) * row.inverse_effective_mass <= IMPULSE_SPEED_TOLERANCE
}
