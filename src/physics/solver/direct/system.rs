//! The equations of one stage: M·v = momentum + Σ Jᵀ·λ(J·v), for the mass matrix M and each row's Jacobian J and law λ.
//!
//! With each law linearised, that is (M + Σ weight·JᵀJ)·v = b. The matrix has a block for each body and for each pair
//! that a row couples. Its pattern does not depend on how many rows there are, or on the active set.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch};
use glam::{DMat3, DVec3};

use super::linear::block;
use super::linear::block::{Block, SpatialVector};
use super::linear::sparse::SparseMatrix;
use super::row::{Cone, FrictionBound, Row, RowState};
use crate::physics::tuning::{CONE_SLIP_ONSET, MAX_CURVATURE_RESPONSE, MIN_ARTICULATED_INVERSE_MASS, MIN_INVERSE_MASS};

/// One body's part of a row's Jacobian.
#[derive(Clone, Copy)]
pub struct JacobianBlock {
    pub body: usize,
    pub jacobian: SpatialVector,
}

impl JacobianBlock {
    /// The block that measures the velocity along `direction` of the point at `arm` from the body's centre of mass.
    pub fn along(body: usize, arm: DVec3, direction: DVec3) -> Self {
        Self { body, jacobian: block::join(direction, arm.cross(direction)) }
    }
}

/// Constraints name auxiliary blocks from this number on, so that adding one does not rename any body.
const FIRST_AUXILIARY: usize = usize::MAX / 2;

/// The first `masses.len()` blocks are solved for: the dynamic bodies, and then the auxiliary blocks. The rest are bodies
/// that keep the velocities that they are given.
#[derive(Default)]
pub struct System {
    pub masses: Vec<Block>,
    /// By body: its inverse mass, and its inverse inertia tensor in world axes.
    pub inverse_masses: Vec<(f64, DMat3)>,
    pub momenta: Vec<SpatialVector>,
    pub velocities: Vec<SpatialVector>,
    /// The blocks that are no bodies, but six unknowns of a constraint's own.
    pub auxiliary: Range<usize>,
    pub rows: Vec<Row>,
    pub cones: Vec<Cone>,
    pub matrix: SparseMatrix,
    /// Whether `matrix` holds the factor for the present masses, weights and active set.
    pub factored: bool,
    /// By body: the right-hand side of a linear solve, and afterward its solution.
    pub(super) step: Vec<SpatialVector>,
    /// The velocities of the last solve that converged.
    pub(super) last_converged: Vec<SpatialVector>,
    /// The speed, or in position correction the distance, by which the augmented Lagrangian may let a row give way.
    pub tolerance: f64,
    /// m/s: the error that does not matter beside the speeds at which the bodies in contact pass each other.
    pub sliding_tolerance: f64,
    /// How often the matrix has been factored, and how often it may be. Past that, the solves give up at once.
    pub factorizations: f64,
    pub factorization_limit: Option<f64>,
    /// The velocities before the round at hand of a stage.
    pub before_round: Vec<SpatialVector>,
    terms: Vec<JacobianBlock>,
}

impl System {
    pub fn is_exhausted(&self) -> bool {
        self.factorization_limit.is_some_and(|limit| self.factorizations > limit)
    }

    pub fn clear_rows(&mut self) {
        self.rows.clear();
        self.terms.clear();
        self.cones.clear();
        self.factored = false;
    }

    /// Adds an auxiliary block with no mass yet, before any row is added. Returns the name by which rows refer to it.
    pub fn add_auxiliary(&mut self, inverse_mass: (f64, DMat3), velocity: SpatialVector) -> usize {
        self.velocities.insert(self.auxiliary.end, velocity);
        self.masses.push(block::ZERO);
        self.momenta.push([0.0; 6]);
        self.inverse_masses.push(inverse_mass);
        self.auxiliary.end += 1;
        FIRST_AUXILIARY + self.auxiliary.len() - 1
    }

    /// The index in the system's lists of a solver body or an auxiliary block.
    #[inline]
    pub fn place_of(&self, body: usize) -> usize {
        match body {
            _ if body < self.auxiliary.start => body,
            ..FIRST_AUXILIARY => body + self.auxiliary.len(),
            _ => body - FIRST_AUXILIARY + self.auxiliary.start,
        }
    }

    #[inline]
    pub fn velocity_of(&self, body: usize) -> &SpatialVector {
        &self.velocities[self.place_of(body)]
    }

    /// Adds a row that does nothing until it is given a law. Jacobian blocks on the same body are summed.
    pub fn add_row(&mut self, terms: impl IntoIterator<Item = JacobianBlock>) -> &mut Row {
        let (first, mut unseen) = (self.terms.len(), 0);
        for mut term in terms {
            term.body = self.place_of(term.body);
            // A rope may have thousands of terms, but their bodies mostly come in order.
            let is_new = term.body >= unseen;
            unseen = unseen.max(term.body + 1);
            match self.terms[first..].iter_mut().take_while(|_| !is_new).find(|other| other.body == term.body) {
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
        let mut least = f64::MIN_POSITIVE;
        for term in self.free_terms(&row) {
            let ((linear, angular), (inverse_mass, inverse_inertia)) =
                (block::split(&term.jacobian), &self.inverse_masses[term.body]);
            row.inverse_effective_mass +=
                inverse_mass * linear.length_squared() + angular.dot(*inverse_inertia * angular);
            least += MIN_INVERSE_MASS * inverse_mass;
        }
        row.inverse_effective_mass = row.inverse_effective_mass.max(least);
        row.last_rate = self.rate(&row, &self.velocities);
        self.rows.push_mut(row)
    }

    /// Adds a row that measures how fast the second body's point leaves the first one's along `direction`.
    pub fn add_linear_row(&mut self, [a, b]: [usize; 2], arms: [DVec3; 2], direction: DVec3) -> &mut Row {
        self.add_row([JacobianBlock::along(a, arms[0], -direction), JacobianBlock::along(b, arms[1], direction)])
    }

    /// Adds a row that measures how fast the second body turns about `axis`, relative to the first.
    pub fn add_angular_row(&mut self, [a, b]: [usize; 2], axis: DVec3) -> &mut Row {
        self.add_row(
            [(a, -axis), (b, axis)]
                .map(|(body, axis)| JacobianBlock { body, jacobian: block::join(DVec3::ZERO, axis) }),
        )
    }

    /// Gives the rows the smallest of their effective masses, so that the same law gives them all the same weight.
    pub fn equalize_effective_masses(&mut self, rows: Range<usize>) {
        let largest = self.rows[rows.clone()].iter().map(|row| row.inverse_effective_mass).fold(0.0, f64::max);
        self.rows[rows].iter_mut().for_each(|row| row.inverse_effective_mass = largest);
    }

    /// Bounds the length of the rows' impulse vector by `radius`. `last_size` is its last length, from which it is
    /// guessed whether the bound will be reached.
    pub fn cone(&mut self, rows: Range<usize>, radius: f64, last_size: f64) -> &mut Cone {
        self.rows[rows.clone()].iter_mut().for_each(|row| row.state = RowState::InCone);
        let mut cone = Cone { rows, radius, slide: None, friction_bound: None };
        if last_size >= CONE_SLIP_ONSET * radius {
            cone.linearize(cone.vector(&self.rows, |row| row.trial(row.last_rate - row.target)));
        }
        self.cones.push_mut(cone)
    }

    /// Bounds friction by the normal impulses that were just found.
    pub fn update_friction_bounds(&mut self) {
        for cone in &mut self.cones {
            let Some(FrictionBound { normals, friction, spinning_friction }) = cone.friction_bound.clone() else {
                continue;
            };
            let normals = &self.rows[normals];
            let pressure: f64 = normals.iter().map(|row| row.impulse).sum();
            cone.radius = friction * pressure;
            let Some(spinning_friction) = spinning_friction else { continue };
            let leverage: f64 = normals.iter().map(|row| row.impulse * row.lever).sum();
            let (twist, bound) = (&mut self.rows[cone.rows.end], friction * leverage + spinning_friction * pressure);
            (twist.low, twist.high) = (-bound, bound);
        }
    }

    pub fn terms(&self, row: &Row) -> &[JacobianBlock] {
        &self.terms[row.terms.clone()]
    }

    pub fn free_terms(&self, row: &Row) -> impl Iterator<Item = &JacobianBlock> + Clone + use<'_> {
        self.terms(row).iter().filter(|term| term.body < self.masses.len())
    }

    /// J·v. Bodies past the end of `velocities` stand still.
    pub fn rate(&self, row: &Row, velocities: &[SpatialVector]) -> f64 {
        let rates =
            self.terms(row).iter().filter_map(|term| Some(block::dot(&term.jacobian, velocities.get(term.body)?)));
        rates.sum()
    }

    /// step += Σ Jᵀ·impulse
    pub(super) fn add_impulses_to_step(&mut self, impulse: impl Fn(&Row) -> f64) {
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
        self.factorizations += 1.0;
        dispatch!(Level::new(), simd => self.factor_sparse(simd));
        let Self { matrix, masses, rows, terms, .. } = self;
        for row in rows.iter().filter(|row| row.is_dense && row.state == RowState::Active && row.weight > 0.0) {
            let free = terms[row.terms.clone()].iter().filter(|term| term.body < masses.len());
            matrix.add_dense(free.map(|term| (term.body, &term.jacobian)), row.weight);
        }
    }

    #[inline(always)]
    fn factor_sparse<S: Simd>(&mut self, simd: S) {
        let Self { matrix, masses, rows, cones, terms, .. } = self;
        matrix.reset(masses);
        for row in rows.iter().filter(|row| row.state == RowState::Active && !row.is_dense) {
            add_to_matrix(simd, (matrix, masses.len()), &terms[row.terms.clone()], row.weight);
        }
        for cone in cones.iter() {
            let rows = &rows[cone.rows.clone()];
            let weight = rows[0].weight * cone.slide.map_or(1.0, |slide| slide.fraction);
            for row in rows {
                add_to_matrix(simd, (matrix, masses.len()), &terms[row.terms.clone()], weight);
            }
            if let Some(slide) = cone.slide.filter(|_| weight != 0.0) {
                // At the bound the impulse is constant along its own direction, so that direction is taken out again.
                let along = [0, 1].map(|side| {
                    let mut term = JacobianBlock { jacobian: [0.0; 6], ..terms[rows[0].terms.start + side] };
                    for (row, part) in rows.iter().zip(slide.direction.to_array()) {
                        block::add_scaled(&mut term.jacobian, &terms[row.terms.start + side].jacobian, part);
                    }
                    term
                });
                add_to_matrix(simd, (matrix, masses.len()), &along, -weight);
            }
        }
        matrix.factor(simd);
    }

    /// Drops the part of the rigid rows' curvature that no motion can produce.
    ///
    /// In a closed loop, redundant rows would otherwise fight over that part and report forces that are not there.
    /// Near a singular pose, such as a taut bridge's, it also drops what only a violent motion could produce.
    /// Returns whether it had to.
    pub fn reconcile_curvature(&mut self) -> bool {
        let is_active = |row: &Row| row.is_rigid() && row.state == RowState::Active && row.curvature_fraction > 0.0;
        self.step.clear();
        self.step.resize(self.masses.len(), [0.0; 6]);
        self.add_impulses_to_step(|row| if is_active(row) { row.weight * row.curvature } else { 0.0 });
        self.solve_step();
        let fraction = (MAX_CURVATURE_RESPONSE * self.size_of(&self.velocities) / self.size_of(&self.step)).min(1.0);
        for index in 0..self.rows.len() {
            if is_active(&self.rows[index]) {
                self.rows[index].curvature = fraction * self.rate(&self.rows[index], &self.step);
            }
        }
        fraction < 1.0
    }

    /// √(vᵀ·M·v)
    fn size_of(&self, velocities: &[SpatialVector]) -> f64 {
        self.masses.iter().zip(velocities).map(|(mass, v)| block::dot(v, &block::times(mass, v))).sum::<f64>().sqrt()
    }

    /// Gives each row that has no law its inverse effective mass through the whole machine, with the other rows acting.
    pub fn find_articulated_masses(&mut self) {
        self.factor();
        self.matrix.invert_on_pattern();
        self.factored = false;
        for index in 0..self.rows.len() {
            let row = &self.rows[index];
            if row.weight == 0.0 {
                let terms = || self.free_terms(row).map(|term| (term.body, &term.jacobian));
                let inverse_effective_mass: f64 =
                    terms().map(|a| terms().map(|b| self.matrix.form(a, b)).sum::<f64>()).sum();
                self.rows[index].inverse_effective_mass =
                    inverse_effective_mass.max(MIN_ARTICULATED_INVERSE_MASS * row.inverse_effective_mass);
            }
        }
    }
}

/// Adds weight·JᵀJ to a `matrix` that has the first `count` bodies.
#[inline(always)]
fn add_to_matrix<S: Simd>(simd: S, (matrix, count): (&mut SparseMatrix, usize), terms: &[JacobianBlock], weight: f64) {
    for (index, a) in terms.iter().enumerate().filter(|(_, term)| weight != 0.0 && term.body < count) {
        for b in terms[index..].iter().filter(|term| term.body < count) {
            matrix.add_outer(simd, (a.body, &a.jacobian), (b.body, &b.jacobian), weight);
        }
    }
}
