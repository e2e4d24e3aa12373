//! One soft body's implicit step, found by Newton's method as the minimum of a potential, for given contact forces.

mod time_stepping;

use glam::DVec3;

use super::band::BandMatrix;
use super::compliance::Compliance;
use crate::physics::soft::body::{SoftBody, SoftMesh};
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::soft::element::batch::{Deformed, Strain};
use crate::physics::tuning::{MAX_SOFT_HALVINGS, REFACTOR_CONVERGENCE, REFACTOR_MISMATCH, SOFT_NEWTON_TOLERANCE};

/// All displacements here are from where the nodes are at the start of the step.
#[derive(Default)]
pub struct NewtonSolver {
    /// The fraction of the last step's change that is extrapolated: a third for BDF2, and none for backward Euler.
    extrapolation: f64,
    /// Whether the contact forces have changed suddenly in this step.
    has_shock: bool,
    /// The total force (N) of contacts and dynamic bodies on the soft body.
    push: DVec3,
    /// The farthest (m) that one Newton step may move a node.
    trust_radius: f64,
    /// Seconds: the part of the step that is not extrapolated, over which backward Euler is taken.
    span: f64,
    /// By node: the stiffness (N/m) that its inertia and any pin amount to, and the displacement toward which they
    /// pull.
    inertial_springs: Vec<(f64, DVec3)>,
    /// By batch of cells, and by spring: the strain at which no damping acts.
    relaxed: Vec<Strain>,
    relaxed_lengths: Vec<f64>,
    pub displacements: Vec<DVec3>,
    /// By node: the force (N) of contacts and of pins to dynamic bodies.
    pub forces: Vec<DVec3>,
    /// What Newton's method would add to `displacements`.
    pub step: Vec<DVec3>,
    /// The potential (J) at `displacements`. The next three fields are at the same place.
    potential: f64,
    gradient: Vec<DVec3>,
    cells: Vec<Deformed>,
    places: Vec<DVec3>,
    matrix: BandMatrix,
    needs_factor: bool,
    /// The Newton decrement stepᵀ·A·step of the last iteration, where A is the factored matrix.
    last_decrement: f64,
    /// Whether its last step was short enough to end on. The potential has then not been evaluated after it.
    pub has_converged: bool,
    pub compliance: Compliance,
}

impl NewtonSolver {
    fn evaluate(&mut self, soft: &SoftBody) {
        let SoftMesh { batches, springs, material, .. } = &*soft.mesh;
        let viscosity = material.damping / self.span;
        self.potential = 0.0;
        for (node, &(stiffness, target)) in self.inertial_springs.iter().enumerate() {
            self.places[node] = soft.positions[node] - soft.positions[0] + self.displacements[node];
            self.gradient[node] = (self.displacements[node] - target) * stiffness;
            self.potential += self.gradient[node].dot(self.displacements[node] - target) / 2.0;
        }
        self.cells.clear();
        for (batch, relaxed) in batches.iter().zip(&self.relaxed) {
            let deformed = self.cells.push_mut(batch.deformed(&self.places));
            self.potential +=
                batch.energy(deformed, material, (viscosity, relaxed), |node, part| self.gradient[node] += part);
        }
        for (spring, &relaxed) in springs.iter().zip(&self.relaxed_lengths) {
            let (energy, gradient) = spring.energy(spring.span(&self.places), viscosity, relaxed);
            self.potential += energy;
            self.gradient[spring.nodes[0]] += gradient;
            self.gradient[spring.nodes[1]] -= gradient;
        }
    }

    /// Factors the stiffness again if that is due. An old factor is used for as long as it converges quickly.
    fn refresh_factor(&mut self, soft: &SoftBody) {
        if !std::mem::take(&mut self.needs_factor) {
            return;
        }
        let SoftMesh { grid, batches, springs, material, .. } = &*soft.mesh;
        let (viscosity, matrix) = (material.damping / self.span, &mut self.matrix);
        matrix.reset(grid.bandwidth(), self.inertial_springs.iter().map(|&(stiffness, _)| stiffness));
        for (batch, deformed) in batches.iter().zip(&self.cells) {
            batch.stiffness(deformed, material, viscosity, |a, b, block| matrix.add(a, b, block));
        }
        for spring in springs {
            let (block, [a, b]) = (spring.stiffness(spring.span(&self.places), viscosity), spring.nodes);
            [(a, a, block), (b, b, block), (a, b, -block)]
                .into_iter()
                .for_each(|(row, column, block)| matrix.add(row, column, block));
        }
        matrix.factor();
        self.compliance.reset(self.inertial_springs.len());
    }

    /// See [`Compliance::complete`].
    pub fn complete_compliance(&mut self) {
        self.compliance.complete(&self.matrix);
    }

    pub fn find_step(&mut self, soft: &SoftBody) {
        // Others in its group may need more iterations than it did.
        if std::mem::take(&mut self.has_converged) {
            self.evaluate(soft);
            self.last_decrement = f64::INFINITY;
        }
        self.refresh_factor(soft);
        self.step
            .iter_mut()
            .zip(self.forces.iter().zip(&self.gradient))
            .for_each(|(step, (&force, &gradient))| *step = force - gradient);
        self.matrix.solve(&mut self.step);
    }

    /// Moves by the Newton step or, if it `uses_line_search`, by as much of it as lowers the potential.
    pub fn take_step(&mut self, soft: &SoftBody, uses_line_search: bool) {
        let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
        let is_short = self.shorten_step(self.trust_radius);
        let (work, before) = (dot(&self.forces, &self.step), self.potential);
        let decrement = work - dot(&self.gradient, &self.step);
        self.displacements.iter_mut().zip(&self.step).for_each(|(displacement, &step)| *displacement += step);
        if self.step.iter().all(|step| step.length_squared() < (SOFT_NEWTON_TOLERANCE * soft.mesh.cell).powi(2)) {
            self.has_converged = true;
            return;
        }
        self.evaluate(soft);
        let mut fraction = 1.0;
        for _ in 0..MAX_SOFT_HALVINGS {
            if !uses_line_search || self.potential - fraction * work <= before {
                break;
            }
            fraction /= 2.0;
            self.displacements
                .iter_mut()
                .zip(&self.step)
                .for_each(|(displacement, &step)| *displacement -= step * fraction);
            self.evaluate(soft);
        }
        let mismatch = (self.potential - fraction * work - before + decrement / 2.0).abs();
        self.needs_factor = is_short
            || fraction < 1.0
            || mismatch > REFACTOR_MISMATCH * decrement
            || decrement > REFACTOR_CONVERGENCE * self.last_decrement;
        self.last_decrement = decrement;
    }

    /// By node: how far (m) the present factor says that `forces` would move it.
    pub fn displacements_under(&mut self, forces: impl Iterator<Item = (MaterialPoint, DVec3)>) -> &[DVec3] {
        self.step.fill(DVec3::ZERO);
        forces.for_each(|(point, force)| point.parts().for_each(|(node, weight)| self.step[node] += force * weight));
        self.matrix.solve(&mut self.step);
        &self.step
    }

    /// Moves as the present factor says that `forces` more would move it, but no farther than `trust_radius` (m).
    pub fn respond_to(&mut self, forces: impl Iterator<Item = (MaterialPoint, DVec3)>, trust_radius: f64) {
        self.displacements_under(forces);
        self.shorten_step(trust_radius);
        self.displacements.iter_mut().zip(&self.step).for_each(|(displacement, &step)| *displacement += step);
    }

    /// Scales the step down until it moves no node farther than `longest` (m), and returns whether it had to.
    fn shorten_step(&mut self, longest: f64) -> bool {
        let fraction = longest / self.step.iter().map(|step| step.length_squared()).fold(0.0, f64::max).sqrt();
        self.step.iter_mut().filter(|_| fraction < 1.0).for_each(|step| *step *= fraction);
        fraction < 1.0
    }
}
