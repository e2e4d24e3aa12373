//! One stage's equations: M·v = momentum + Σ Jᵀ·λ(J·v).
//!
//! With each law linearised, that is (M + Σ weight·JᵀJ)·v = b: a matrix with a block for each body and for each
//! pair that a row couples. Its pattern does not depend on how many rows there are, or on which of them bear.

use std::ops::Range;

use glam::{DMat3, DVec3};

use super::block::{self, Block, Six};
use super::row::{Bundle, Grip, Mode, Row};
use super::sparse::SparseMatrix;

/// One body's part of a row's Jacobian.
#[derive(Clone, Copy)]
pub struct Term {
    pub body: usize,
    pub jacobian: Six,
}

impl Term {
    /// The rate along `direction` of the point at `arm`.
    pub fn along(body: usize, arm: DVec3, direction: DVec3) -> Self {
        Self { body, jacobian: block::join(direction, arm.cross(direction)) }
    }
}

/// The first `masses.len()` bodies are solved for. The rest move as they are given.
#[derive(Default)]
pub struct System {
    pub masses: Vec<Block>,
    /// Inverse mass and inverse inertia.
    pub mobilities: Vec<(f64, DMat3)>,
    pub momenta: Vec<Six>,
    pub velocities: Vec<Six>,
    pub rows: Vec<Row>,
    pub bundles: Vec<Bundle>,
    pub matrix: SparseMatrix,
    /// Whether `matrix` holds the factor for the present masses, weights and modes.
    pub factored: bool,
    /// A right-hand side, and then the solution for it.
    pub(super) step: Vec<Six>,
    /// The velocities of the last solve that settled.
    pub(super) last_good: Vec<Six>,
    /// The speed, or for a correction the distance, by which a softened row may give way.
    pub tolerance: f64,
    terms: Vec<Term>,
}

impl System {
    pub fn clear_rows(&mut self) {
        self.rows.clear();
        self.terms.clear();
        self.bundles.clear();
        self.factored = false;
    }

    /// A row that does nothing until it is given a law. Terms on the same body are summed.
    pub fn add_row(&mut self, terms: impl IntoIterator<Item = Term>) -> &mut Row {
        let first = self.terms.len();
        for term in terms {
            match self.terms[first..].iter_mut().find(|other| other.body == term.body) {
                Some(other) => block::add_scaled(&mut other.jacobian, &term.jacobian, 1.0),
                None => self.terms.push(term),
            }
        }
        let mut row = Row {
            terms: first..self.terms.len(),
            slot: usize::MAX,
            low: f64::NEG_INFINITY,
            high: f64::INFINITY,
            ..Row::default()
        };
        let mut least_mobility = f64::MIN_POSITIVE;
        for term in self.free_terms(&row) {
            let ((linear, angular), (inverse_mass, inverse_inertia)) =
                (block::split(&term.jacobian), &self.mobilities[term.body]);
            row.mobility += inverse_mass * linear.length_squared() + angular.dot(*inverse_inertia * angular);
            least_mobility += 1e-8 * inverse_mass;
        }
        row.mobility = row.mobility.max(least_mobility);
        row.last_rate = self.rate(&row, &self.velocities);
        self.rows.push_mut(row)
    }

    /// How fast the second body's point leaves the first one's along `direction`.
    pub fn add_linear_row(&mut self, [a, b]: [usize; 2], arms: [DVec3; 2], direction: DVec3) -> &mut Row {
        self.add_row([Term::along(a, arms[0], -direction), Term::along(b, arms[1], direction)])
    }

    /// How fast the second body turns about `axis`, relative to the first.
    pub fn add_angular_row(&mut self, [a, b]: [usize; 2], axis: DVec3) -> &mut Row {
        self.add_row(
            [(a, -axis), (b, axis)].map(|(body, axis)| Term { body, jacobian: block::join(DVec3::ZERO, axis) }),
        )
    }

    /// Gives rows that were just added one mobility, so that the same law gives them one weight.
    pub fn level_mobility(&mut self, rows: Range<usize>) {
        let largest = self.rows[rows.clone()].iter().map(|row| row.mobility).fold(0.0, f64::max);
        self.rows[rows].iter_mut().for_each(|row| row.mobility = largest);
    }

    /// Bounds the rows' impulse together. `last_size` hints at whether the bound will bind.
    pub fn bundle(&mut self, rows: Range<usize>, radius: f64, last_size: f64) -> &mut Bundle {
        self.rows[rows.clone()].iter_mut().for_each(|row| row.mode = Mode::Bundled);
        let mut bundle = Bundle { rows, radius, slide: None, grip: None };
        if last_size >= 0.99 * radius {
            bundle.linearize(bundle.vector(&self.rows, |row| row.trial(row.last_rate - row.target)));
        }
        self.bundles.push_mut(bundle)
    }

    /// Bounds friction by the normal impulses that were just found.
    pub fn update_grips(&mut self) {
        for bundle in &mut self.bundles {
            let Some(Grip { normals, friction }) = bundle.grip.clone() else { continue };
            let normals = &self.rows[normals];
            bundle.radius = friction * normals.iter().map(|row| row.impulse).sum::<f64>();
            let twist_grip = friction * normals.iter().map(|row| row.impulse * row.lever).sum::<f64>();
            let twist = &mut self.rows[bundle.rows.end];
            (twist.low, twist.high) = (-twist_grip, twist_grip);
        }
    }

    pub fn terms(&self, row: &Row) -> &[Term] {
        &self.terms[row.terms.clone()]
    }

    fn free_terms(&self, row: &Row) -> impl Iterator<Item = &Term> + use<'_> {
        self.terms(row).iter().filter(|term| term.body < self.masses.len())
    }

    /// J·v. Bodies past the end of `velocities` stand still.
    pub fn rate(&self, row: &Row, velocities: &[Six]) -> f64 {
        let rates =
            self.terms(row).iter().filter_map(|term| Some(block::dot(&term.jacobian, velocities.get(term.body)?)));
        rates.sum()
    }

    /// step += Σ Jᵀ·impulse
    pub(super) fn push_step(&mut self, impulse: impl Fn(&Row) -> f64) {
        for row in &self.rows {
            let impulse = impulse(row);
            for term in self.terms[row.terms.clone()].iter().filter(|_| impulse != 0.0) {
                if let Some(sum) = self.step.get_mut(term.body) {
                    block::add_scaled(sum, &term.jacobian, impulse);
                }
            }
        }
    }

    pub(super) fn solve_step(&mut self) {
        self.factor();
        self.matrix.solve(&mut self.step);
    }

    fn factor(&mut self) {
        if std::mem::replace(&mut self.factored, true) {
            return;
        }
        let Self { matrix, masses, rows, bundles, terms, .. } = self;
        matrix.reset(masses);
        let mut add = |terms: &[Term], weight: f64| {
            for (index, a) in terms.iter().enumerate().filter(|(_, term)| weight != 0.0 && term.body < masses.len()) {
                for b in terms[index..].iter().filter(|term| term.body < masses.len()) {
                    matrix.add_outer((a.body, &a.jacobian), (b.body, &b.jacobian), weight);
                }
            }
        };
        for row in rows.iter().filter(|row| row.mode == Mode::Elastic) {
            add(&terms[row.terms.clone()], row.weight);
        }
        for bundle in bundles.iter() {
            let rows = &rows[bundle.rows.clone()];
            let weight = rows[0].weight * bundle.slide.map_or(1.0, |slide| slide.share);
            rows.iter().for_each(|row| add(&terms[row.terms.clone()], weight));
            if let Some(slide) = bundle.slide {
                // Along the slide the impulse is constant, so that direction is taken out again.
                let along = [0, 1].map(|side| {
                    let mut term = Term { jacobian: [0.0; 6], ..terms[rows[0].terms.start + side] };
                    for (row, part) in rows.iter().zip(slide.direction.to_array()) {
                        block::add_scaled(&mut term.jacobian, &terms[row.terms.start + side].jacobian, part);
                    }
                    term
                });
                add(&along, -weight);
            }
        }
        self.matrix.factor();
    }

    /// Drops the part of the rigid rows' curvature that no motion can produce.
    ///
    /// In a closed loop, redundant rows would otherwise fight over that part and report forces that are not there.
    /// Near a singular pose, such as a taut bridge's, it also drops what only a violent motion could produce.
    /// Returns whether it had to.
    pub fn reconcile_curvature(&mut self) -> bool {
        /// The largest change of velocity that curvature may ask for, as a share of the velocity.
        const MAX_SWERVE: f64 = 0.1;
        let bears = |row: &Row| row.is_rigid() && row.mode == Mode::Elastic && row.curvature_share > 0.0;
        self.step.clear();
        self.step.resize(self.masses.len(), [0.0; 6]);
        self.push_step(|row| if bears(row) { row.weight * row.curvature } else { 0.0 });
        self.solve_step();
        let share = (MAX_SWERVE * self.size_of(&self.velocities) / self.size_of(&self.step)).min(1.0);
        for index in 0..self.rows.len() {
            if bears(&self.rows[index]) {
                self.rows[index].curvature = share * self.rate(&self.rows[index], &self.step);
            }
        }
        share < 1.0
    }

    /// √(vᵀ·M·v)
    fn size_of(&self, velocities: &[Six]) -> f64 {
        self.masses.iter().zip(velocities).map(|(mass, v)| block::dot(v, &block::times(mass, v))).sum::<f64>().sqrt()
    }

    /// Replaces each row's mobility by its mobility through the whole mechanism, with the rows that have laws acting.
    pub fn weigh_rows(&mut self) {
        self.factor();
        self.matrix.invert_on_pattern();
        self.factored = false;
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            if row.weight == 0.0 {
                let terms = || self.free_terms(row).map(|term| (term.body, &term.jacobian));
                let mobility: f64 = terms().map(|a| terms().map(|b| self.matrix.form(a, b)).sum::<f64>()).sum();
                self.rows[index].mobility = mobility.max(1e-9 * row.mobility);
            }
        }
    }
}
