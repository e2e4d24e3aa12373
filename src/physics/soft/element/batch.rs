//! The strain, energy, forces and stiffness of eight cells at a time, in SIMD lanes.
//!
//! The arithmetic must be inlined into the function that chose the instruction set, so it uses no closures.

use std::ops::Range;

use fearless_simd::{Level, dispatch, f64x8, prelude::*};
use glam::{DMat3, DVec3};

use super::svd::decompose;
use super::{Element, mode_stiffness};
use crate::geometry::{diagonal_of, outer, symmetric_eigen};
use crate::physics::soft::material::{Material, others};
use crate::physics::solver::pack::{Doubles, MAX_LANES, Pack, each_lane};
use crate::physics::solver::wide::{Matrix, Vector};
use crate::physics::tuning::MIN_STRETCH_SUM;

/// Up to eight cells at rest. The lanes past `count` hold zeros, and so have no energy.
#[derive(Default)]
pub struct ElementBatch {
    count: usize,
    /// By corner and then by lane.
    nodes: [[usize; MAX_LANES]; 8],
    volume: Doubles,
    gradients: [Vector<Doubles>; 8],
    /// By hourglass mode and then by corner.
    weights: [[Doubles; 8]; 4],
    /// The stiffness between each two hourglass modes.
    stiffness: [[Matrix<Doubles>; 4]; 4],
}

/// All the strain of a batch's cells, free of their rotations.
#[derive(Clone, Copy, Default)]
pub struct Strain {
    stretch: Matrix<Doubles>,
    volume: Doubles,
    modes: [Vector<Doubles>; 4],
}

impl Strain {
    /// self + fraction·(self − earlier)
    pub fn extrapolated(&self, earlier: &Self, fraction: f64) -> Self {
        let lanes =
            |now: &Doubles, then: &Doubles| Doubles(each_lane(|i| now.0[i] + (now.0[i] - then.0[i]) * fraction));
        let vector = |now: &Vector<Doubles>, then: &Vector<Doubles>| {
            Vector(lanes(&now.0, &then.0), lanes(&now.1, &then.1), lanes(&now.2, &then.2))
        };
        let (now, then) = (&self.stretch, &earlier.stretch);
        Self {
            stretch: Matrix(vector(&now.0, &then.0), vector(&now.1, &then.1), vector(&now.2, &then.2)),
            volume: lanes(&self.volume, &earlier.volume),
            modes: std::array::from_fn(|mode| vector(&self.modes[mode], &earlier.modes[mode])),
        }
    }
}

/// The deformation gradients F = U·Σ·Vᵀ of a batch's cells and their strain, for given positions of the nodes.
#[derive(Clone, Copy)]
pub struct Deformed {
    u: Matrix<Doubles>,
    stretches: Vector<Doubles>,
    v: Matrix<Doubles>,
    pub strain: Strain,
}

/// The hourglass modes that have a stiffness against `mode`. The fourth is on its own.
#[inline(always)]
fn coupled_with(mode: usize) -> Range<usize> {
    if mode < 3 { 0..3 } else { 3..4 }
}

#[inline(always)]
fn zero_matrix<S: Simd>(simd: S) -> Matrix<f64x8<S>> {
    Matrix(Vector::zero(simd), Vector::zero(simd), Vector::zero(simd))
}

impl ElementBatch {
    /// Packs the `cells` of a mesh whose nodes are at `rest`.
    pub fn of_mesh(cells: &[[usize; 8]], rest: &[DVec3], material: &Material) -> Vec<Self> {
        cells.chunks(MAX_LANES).map(|cells| Self::new(cells, rest, material)).collect()
    }

    fn new(cells: &[[usize; 8]], rest: &[DVec3], material: &Material) -> Self {
        let mut batch = Self { count: cells.len(), ..Self::default() };
        for (lane, cell) in cells.iter().enumerate() {
            let corners = cell.map(|node| rest[node]);
            let element = Element::new(&corners);
            let (weights, stiffness) =
                (element.mode_weights(&corners), mode_stiffness(&corners, element.volume, material));
            batch.volume.0[lane] = element.volume;
            for (corner, &node) in cell.iter().enumerate() {
                batch.nodes[corner][lane] = node;
                batch.gradients[corner].set(lane, element.gradients[corner]);
                (0..4).for_each(|mode| batch.weights[mode][corner].0[lane] = weights[mode][corner]);
            }
            for (kept, &block) in batch.stiffness.as_flattened_mut().iter_mut().zip(stiffness.as_flattened()) {
                kept.set(lane, block);
            }
        }
        batch
    }

    pub fn deformed(&self, places: &[DVec3]) -> Deformed {
        dispatch!(Level::new(), simd => self.deformed_with(simd, places))
    }

    #[inline(always)]
    fn deformed_with<S: Simd>(&self, simd: S, places: &[DVec3]) -> Deformed {
        let (mut deformation, mut amplitudes) = (zero_matrix(simd), [Vector::<f64x8<S>>::zero(simd); 4]);
        let first = f64x8::vectors::<MAX_LANES>(simd, each_lane(|lane| places[self.nodes[0][lane]]));
        for corner in 1..8 {
            let offset = f64x8::vectors::<MAX_LANES>(simd, each_lane(|lane| places[self.nodes[corner][lane]])) - first;
            deformation = deformation.plus_outer(offset, self.gradients[corner].load(simd));
            for (amplitude, weights) in amplitudes.iter_mut().zip(&self.weights) {
                *amplitude = amplitude.plus(offset, weights[corner].load(simd));
            }
        }
        let (u, stretches, v) = decompose(deformation);
        let mut strain = Strain {
            stretch: Matrix::stored(v.scaled(stretches).times_transposed(v)),
            volume: Doubles::of(stretches.0 * stretches.1 * stretches.2),
            modes: Default::default(),
        };
        for (mode, amplitude) in strain.modes.iter_mut().zip(amplitudes) {
            *mode = Vector::stored(v.times(u.project(amplitude)));
        }
        Deformed { u: Matrix::stored(u), stretches: Vector::stored(stretches), v: Matrix::stored(v), strain }
    }

    /// Returns the energy (J), and calls `add` with its gradient at each corner's node. With `viscosity` (the damping over
    /// the time step), it includes a potential whose gradient resists the change of strain from `relaxed`.
    pub fn energy(
        &self,
        cells: &Deformed,
        material: &Material,
        (viscosity, relaxed): (f64, &Strain),
        mut add: impl FnMut(usize, DVec3),
    ) -> f64 {
        let (mut elastic, mut stress) = (0.0, Vector::default());
        for lane in 0..self.count {
            let response = material.respond(cells.stretches.get(lane));
            elastic += response.energy * self.volume.0[lane];
            stress.set(lane, response.stress);
        }
        let (rest, gradients) = self.forces(cells, (material, &stress), (viscosity, relaxed));
        for (nodes, gradients) in self.nodes.iter().zip(&gradients) {
            nodes[..self.count].iter().enumerate().for_each(|(lane, &node)| add(node, gradients.get(lane)));
        }
        elastic + rest.0.iter().sum::<f64>()
    }

    /// The energy of the hourglass modes and the damping, and the whole gradient by corner, for the material's principal stresses.
    fn forces(
        &self,
        cells: &Deformed,
        stressed: (&Material, &Vector<Doubles>),
        damping: (f64, &Strain),
    ) -> (Doubles, [Vector<Doubles>; 8]) {
        dispatch!(Level::new(), simd => self.forces_with(simd, cells, stressed, damping))
    }

    #[inline(always)]
    fn forces_with<S: Simd>(
        &self,
        simd: S,
        Deformed { u, stretches, v, strain }: &Deformed,
        (material, stress): (&Material, &Vector<Doubles>),
        (viscosity, relaxed): (f64, &Strain),
    ) -> (Doubles, [Vector<Doubles>; 8]) {
        let (u, v, Vector(x, y, z)) = (u.load(simd), v.load(simd), stretches.load(simd));
        let ((mu, lambda), volume, one) = (material.lame(), self.volume.load(simd), f64x8::splat(simd, 1.0));
        let change = strain.stretch.load(simd).plus(relaxed.stretch.load(simd), -one);
        let swelling = strain.volume.load(simd) - relaxed.volume.load(simd);
        let squared = change.0.dot(change.0) + change.1.dot(change.1) + change.2.dot(change.2);
        let mut energy = (squared * mu + swelling * swelling * (lambda / 2.0)) * volume * viscosity;

        // Stresses are in the principal axes, and times the volume.
        let shearing = volume * (2.0 * mu * viscosity);
        let viscous = v.transposed().after(change).after(v).scaled(Vector(shearing, shearing, shearing));
        let principal = stress.load(simd).plus(Vector(y * z, z * x, x * y), swelling * (viscosity * lambda));
        let mut stress = viscous.plus_diagonal(principal * volume);
        // The moment of the stresses that turn with the cell.
        let mut moment = Vector(viscous.1.2 * (z - y), viscous.2.0 * (x - z), viscous.0.1 * (y - x));
        let mut loads = [Vector::<f64x8<S>>::zero(simd); 4];
        for (mode, load) in loads.iter_mut().enumerate() {
            let (mut elastic, mut damped) = (Vector::<f64x8<S>>::zero(simd), Vector::<f64x8<S>>::zero(simd));
            for other in coupled_with(mode) {
                let (stiffness, amplitude) = (self.stiffness[mode][other].load(simd), strain.modes[other].load(simd));
                elastic = elastic + stiffness.times(amplitude);
                damped = damped + stiffness.times(amplitude - relaxed.modes[other].load(simd));
            }
            let (amplitude, damped) = (strain.modes[mode].load(simd), damped * (one * viscosity));
            energy += (elastic.dot(amplitude) + damped.dot(amplitude - relaxed.modes[mode].load(simd))) * 0.5;
            let own = v.project(elastic + damped);
            moment = moment.plus_cross(own, v.project(amplitude));
            *load = u.times(own);
        }
        // What is measured in the turning frame also works through the turn: dR = U·Ω·Vᵀ, Ωᵢⱼ = (dFᵢⱼ − dFⱼᵢ)/(σᵢ + σⱼ).
        let (about_x, about_y, about_z) = (
            moment.0 / (y + z).max(MIN_STRETCH_SUM),
            moment.1 / (z + x).max(MIN_STRETCH_SUM),
            moment.2 / (x + y).max(MIN_STRETCH_SUM),
        );
        (stress.1.2, stress.2.1) = (stress.1.2 + about_x, stress.2.1 - about_x);
        (stress.2.0, stress.0.2) = (stress.2.0 + about_y, stress.0.2 - about_y);
        (stress.0.1, stress.1.0) = (stress.0.1 + about_z, stress.1.0 - about_z);
        let (piola, mut gradients) = (u.after(stress).times_transposed(v), [Vector::default(); 8]);
        for (corner, gradient) in gradients.iter_mut().enumerate() {
            let mut sum = piola.times(self.gradients[corner].load(simd));
            for (&load, weights) in loads.iter().zip(&self.weights) {
                sum = sum.plus(load, weights[corner].load(simd));
            }
            *gradient = Vector::stored(sum);
        }
        (Doubles::of(energy), gradients)
    }

    /// Calls `add` with the stiffness between the nodes of each two corners a ≥ b, made positive semi-definite in closed form.
    pub fn stiffness(
        &self,
        cells: &Deformed,
        material: &Material,
        viscosity: f64,
        mut add: impl FnMut(usize, usize, DMat3),
    ) {
        let mut tangent = Tangent::default();
        for lane in 0..self.count {
            tangent.set(lane, cells.stretches.get(lane), material, (viscosity, self.volume.0[lane]));
        }
        let blocks = self.corner_blocks(cells, &tangent, viscosity);
        for lane in 0..self.count {
            let mut blocks = blocks.iter();
            for a in 0..8 {
                for (nodes, block) in self.nodes[..=a].iter().zip(&mut blocks) {
                    add(self.nodes[a][lane], nodes[lane], block.get(lane));
                }
            }
        }
    }

    /// The stiffness between each two corners, as a lower triangle by rows.
    fn corner_blocks(&self, cells: &Deformed, tangent: &Tangent, viscosity: f64) -> [Matrix<Doubles>; 36] {
        dispatch!(Level::new(), simd => self.corner_blocks_with(simd, cells, tangent, viscosity))
    }

    #[inline(always)]
    fn corner_blocks_with<S: Simd>(
        &self,
        simd: S,
        cells: &Deformed,
        tangent: &Tangent,
        viscosity: f64,
    ) -> [Matrix<Doubles>; 36] {
        let (u, v, mut blocks) = (cells.u.load(simd), cells.v.load(simd), [Matrix::default(); 36]);
        let (stretching, same, crossed) =
            (tangent.stretching.load(simd), tangent.same.load(simd), tangent.crossed.load(simd));
        // Everything is summed in the principal axes.
        let (mut modes, mut gradients) = ([[zero_matrix(simd); 4]; 4], [Vector::<f64x8<S>>::zero(simd); 8]);
        for (mode, row) in modes.iter_mut().enumerate() {
            for other in coupled_with(mode) {
                row[other] = v.transposed().after(self.stiffness[mode][other].load(simd)).after(v);
            }
        }
        for (turned, gradient) in gradients.iter_mut().zip(&self.gradients) {
            *turned = v.project(gradient.load(simd));
        }
        for (a, &first) in gradients.iter().enumerate() {
            let mut on_modes = [zero_matrix(simd); 4];
            for (other, sum) in on_modes.iter_mut().enumerate() {
                for mode in coupled_with(other) {
                    *sum = sum.plus(modes[mode][other], self.weights[mode][a].load(simd) * (1.0 + viscosity));
                }
            }
            for (b, &second) in gradients[..=a].iter().enumerate() {
                let mut block = Matrix(
                    (stretching.0.scaled(first) * second.0).plus(crossed.0.scaled(second), first.0),
                    (stretching.1.scaled(first) * second.1).plus(crossed.1.scaled(second), first.1),
                    (stretching.2.scaled(first) * second.2).plus(crossed.2.scaled(second), first.2),
                )
                .plus_diagonal(same.times(first.scaled(second)));
                for (&on_mode, weights) in on_modes.iter().zip(&self.weights) {
                    block = block.plus(on_mode, weights[b].load(simd));
                }
                blocks[a * (a + 1) / 2 + b] = Matrix::stored(u.after(block).times_transposed(u));
            }
        }
        blocks
    }
}

/// The second derivatives of the cells' energy by the entries Fᵢⱼ of their deformation gradients, in the principal axes.
#[derive(Default)]
struct Tangent {
    /// By Fᵢᵢ and Fⱼⱼ.
    stretching: Matrix<Doubles>,
    /// By Fᵢⱼ twice, and by Fᵢⱼ and Fⱼᵢ, where i ≠ j.
    same: Matrix<Doubles>,
    crossed: Matrix<Doubles>,
}

impl Tangent {
    fn set(&mut self, lane: usize, stretches: DVec3, material: &Material, (viscosity, volume): (f64, f64)) {
        let ((mu, lambda), response, [next, last]) = (material.lame(), material.respond(stretches), others(stretches));
        let viscous = (DMat3::IDENTITY * 2.0 * mu + outer(next * last, next * last) * lambda) * viscosity;
        let shear = response.shear.max(DVec3::ZERO) + 2.0 * mu * viscosity;
        let [next_stress, last_stress] = others(response.stress);
        let turn = ((next_stress + last_stress) / (next + last).max(DVec3::splat(MIN_STRETCH_SUM))).max(DVec3::ZERO);
        let across =
            |DVec3 { x, y, z }: DVec3| DMat3::from_cols_array(&[0.0, z, y, z, 0.0, x, y, x, 0.0]) * (volume / 2.0);
        self.stretching.set(lane, (positive_part(&response.stiffness) + viscous) * volume);
        self.same.set(lane, across(shear + turn));
        self.crossed.set(lane, across(shear - turn));
    }
}

fn positive_part(matrix: &DMat3) -> DMat3 {
    let DVec3 { x, y, .. } = diagonal_of(matrix);
    if x > 0.0 && x * y > matrix.x_axis.y.powi(2) && matrix.determinant() > 0.0 {
        return *matrix;
    }
    let (values, axes) = symmetric_eigen(matrix);
    axes * DMat3::from_diagonal(values.max(DVec3::ZERO)) * axes.transpose()
}
