//! One soft body's step, as the least of a potential, for given contact forces.

mod compliance;
mod timing;

use glam::{DMat3, DVec3};

use super::band::{BandMatrix, Rows};
use super::element::{Deformed, Strain};
use super::touch::Site;
use super::{Mesh, Soft};
use crate::physics::pool::Pool;

/// It has settled when a step is shorter than this many cells.
const TOLERANCE: f64 = 2e-4;

/// All displacements are from where the nodes are at the step's start.
#[derive(Default)]
pub struct Newton {
    /// The share of the last change that is carried on.
    carry: f64,
    /// Whether a blow has come or gone in this step.
    is_jolted: bool,
    /// N: all that contacts and dynamic bodies put on it.
    push: DVec3,
    /// m: the longest Newton step that is believed.
    trusted: f64,
    /// Seconds: the rest of the step.
    span: f64,
    /// By node: the spring that its inertia amounts to, with any pin's, and the displacement that it pulls to.
    anchors: Vec<(f64, DVec3)>,
    /// By cell, and by spring: the strain at which no damping acts.
    relaxed: Vec<Strain>,
    relaxed_lengths: Vec<f64>,
    pub shifts: Vec<DVec3>,
    /// N, of contacts and pins to dynamic bodies.
    pub forces: Vec<DVec3>,
    /// What Newton's method would add to `shifts`.
    pub step: Vec<DVec3>,
    /// At `shifts`.
    potential: f64,
    gradient: Vec<DVec3>,
    cells: Vec<Deformed>,
    places: Vec<DVec3>,
    matrix: BandMatrix,
    needs_factor: bool,
    /// stepᵀ·A·step, the last time.
    last_decrement: f64,
    /// By node: its place in the two lists below, once a contact needs it.
    slots: Vec<Option<usize>>,
    influences: Vec<Rows>,
    /// How each of those nodes moves for a force on each, by the force's node first.
    pub compliance: Pool<Vec<DMat3>>,
}

impl Newton {
    fn evaluate(&mut self, soft: &Soft) {
        let Mesh { grid, elements, springs, material, .. } = &*soft.mesh;
        let viscosity = material.damping / self.span;
        self.potential = 0.0;
        for (node, &(stiffness, target)) in self.anchors.iter().enumerate() {
            self.places[node] = soft.positions[node] - soft.positions[0] + self.shifts[node];
            self.gradient[node] = (self.shifts[node] - target) * stiffness;
            self.potential += self.gradient[node].dot(self.shifts[node] - target) / 2.0;
        }
        self.cells.clear();
        for ((cell, element), relaxed) in grid.cells.iter().zip(elements).zip(&self.relaxed) {
            let deformed = self.cells.push_mut(element.deformed(&cell.map(|node| self.places[node])));
            let (energy, gradients) = element.energy(deformed, material, viscosity, relaxed);
            self.potential += energy;
            cell.iter().zip(gradients).for_each(|(&node, gradient)| self.gradient[node] += gradient);
        }
        for (spring, &relaxed) in springs.iter().zip(&self.relaxed_lengths) {
            let (energy, gradient) = spring.energy(spring.span(&self.places), viscosity, relaxed);
            self.potential += energy;
            self.gradient[spring.nodes[0]] += gradient;
            self.gradient[spring.nodes[1]] -= gradient;
        }
    }

    /// A factor is used again for as long as it converges quickly.
    pub fn refresh_factor(&mut self, soft: &Soft) {
        if !std::mem::take(&mut self.needs_factor) {
            return;
        }
        let Mesh { grid, elements, springs, material, .. } = &*soft.mesh;
        let (viscosity, matrix) = (material.damping / self.span, &mut self.matrix);
        matrix.reset(grid.bandwidth(), self.anchors.iter().map(|&(stiffness, _)| stiffness));
        for ((cell, element), deformed) in grid.cells.iter().zip(elements).zip(&self.cells) {
            element.stiffness(deformed, material, viscosity, |a, b, block| matrix.add(cell[a], cell[b], block));
        }
        for spring in springs {
            let (block, [a, b]) = (spring.stiffness(spring.span(&self.places), viscosity), spring.nodes);
            [(a, a, block), (b, b, block), (a, b, -block)]
                .into_iter()
                .for_each(|(row, column, block)| matrix.add(row, column, block));
        }
        matrix.factor();
        self.compliance.clear();
        self.slots.clear();
        self.slots.resize(self.anchors.len(), None);
    }

    pub fn find_step(&mut self) {
        self.step
            .iter_mut()
            .zip(self.forces.iter().zip(&self.gradient))
            .for_each(|(step, (&force, &gradient))| *step = force - gradient);
        self.matrix.solve(&mut self.step);
    }

    /// Moves by the step or, if it `is_cautious`, by as much of it as helps. Returns whether it has settled.
    pub fn take_step(&mut self, soft: &Soft, is_cautious: bool) -> bool {
        const HALVINGS: usize = 8;
        let dot = |a: &[DVec3], b: &[DVec3]| a.iter().zip(b).map(|(a, b)| a.dot(*b)).sum::<f64>();
        let is_short = self.shorten_step(self.trusted);
        let (work, before) = (dot(&self.forces, &self.step), self.potential);
        let decrement = work - dot(&self.gradient, &self.step);
        self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift += step);
        if self.step.iter().all(|step| step.length_squared() < (TOLERANCE * soft.mesh.cell).powi(2)) {
            return true;
        }
        self.evaluate(soft);
        let mut share = 1.0;
        for _ in 0..HALVINGS {
            if !is_cautious || self.potential - share * work <= before {
                break;
            }
            share /= 2.0;
            self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift -= step * share);
            self.evaluate(soft);
        }
        let surprise = (self.potential - share * work - before + decrement / 2.0).abs();
        self.needs_factor =
            is_short || share < 1.0 || surprise > 0.15 * decrement || decrement > 0.3 * self.last_decrement;
        self.last_decrement = decrement;
        false
    }

    /// For going on after it had settled, because others have not.
    pub fn resume(&mut self, soft: &Soft) {
        self.evaluate(soft);
        self.last_decrement = f64::INFINITY;
    }

    /// Moves as the present factor says that `forces` more would move it, but no farther than `trusted` (m).
    pub fn yield_to(&mut self, forces: impl Iterator<Item = (Site, DVec3)>, trusted: f64) {
        self.step.fill(DVec3::ZERO);
        forces.for_each(|(site, force)| site.parts().for_each(|(node, weight)| self.step[node] += force * weight));
        self.matrix.solve(&mut self.step);
        self.shorten_step(trusted);
        self.shifts.iter_mut().zip(&self.step).for_each(|(shift, &step)| *shift += step);
    }

    /// Returns whether it had to.
    fn shorten_step(&mut self, longest: f64) -> bool {
        let share = longest / self.step.iter().map(|step| step.length_squared()).fold(0.0, f64::max).sqrt();
        self.step.iter_mut().filter(|_| share < 1.0).for_each(|step| *step *= share);
        share < 1.0
    }
}
