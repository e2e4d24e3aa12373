//! Soft bodies: implicit finite elements, with contacts and pins. `docs/soft-bodies.md` gives the method.
//!
//! Each is a dynamic [`Body`](super::Body) too, whose motion is the best fit to its nodes. That gives it a handle,
//! a place in the broad phase, an island, triggers and sleep.

mod band;
mod coupling;
mod element;
mod group;
mod links;
mod material;
mod newton;
mod pins;
mod springs;
mod step;
mod surface;
mod sweep;
#[cfg(test)]
mod tests;
mod touch;
mod triangle;

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::body::{BodyId, Collider, Motion};
use crate::geometry::{Aabb, Grid, Pose, Stretch, outer};
pub use coupling::{Burden, MAX_COUPLED};
use element::Element;
pub use material::{Material, Model};
use pins::Pin;
pub use pins::{Holder, PinBox};
pub use step::{Brace, SoftSolver};
use touch::Touch;

/// What makes a dynamic body soft. Its one collider is the shape that is meshed.
#[derive(Clone, Debug, PartialEq)]
pub struct SoftDef {
    /// m; `None` to choose it from the shape.
    pub cell: Option<f64>,
    pub material: Material,
    pub pins: Vec<PinBox>,
}

/// All that does not change as it moves.
struct Mesh {
    grid: Grid,
    material: Material,
    elements: Vec<Element>,
    /// In place of the elements' forces, for that model.
    springs: Vec<springs::Spring>,
    /// kg, by node.
    masses: Vec<f64>,
    surface: Vec<usize>,
    /// m: the side of a cube with a cell's mean volume.
    cell: f64,
}

#[derive(Clone)]
pub struct Soft {
    mesh: Arc<Mesh>,
    /// By node, in the world.
    positions: Vec<DVec3>,
    velocities: Vec<DVec3>,
    /// What the last step changed them by. `None` after a fresh start.
    last_change: Option<Vec<[DVec3; 2]>>,
    /// N: all that contacts and dynamic bodies put on it in the last step, and whether that was a sudden change.
    last_push: DVec3,
    was_jolted: bool,
    /// Whether it lies in so many other soft bodies that it passes through them all.
    is_crushed: bool,
    pins: Vec<Pin>,
    /// In order of their keys.
    touches: Vec<Touch>,
    bounds: Aabb,
}

impl Soft {
    /// Unstrained and at rest. `density` is in kg/m³.
    pub(super) fn new(collider: &Collider, pose: Pose, density: f64, def: &SoftDef) -> Self {
        let (mut grid, material) = (Grid::new(&collider.shape, def.cell), def.material);
        grid.nodes.iter_mut().for_each(|node| *node = collider.pose.point(*node));
        let elements: Vec<Element> =
            grid.cells.iter().map(|cell| Element::new(&cell.map(|node| grid.nodes[node]), &material)).collect();
        let mut masses = vec![0.0; grid.nodes.len()];
        for (cell, element) in grid.cells.iter().zip(&elements) {
            cell.iter().for_each(|&node| masses[node] += density * element.volume / 8.0);
        }
        let positions: Vec<DVec3> = grid.nodes.iter().map(|&node| pose.point(node)).collect();
        let mesh = Mesh {
            springs: if material.model == Model::MassSpring {
                springs::lattice(&grid, material.young_modulus)
            } else {
                Vec::new()
            },
            surface: (0..masses.len()).filter(|&node| grid.is_on_surface(node)).collect(),
            cell: (elements.iter().map(|element| element.volume).sum::<f64>() / elements.len() as f64).cbrt(),
            grid,
            material,
            elements,
            masses,
        };
        Self {
            mesh: Arc::new(mesh),
            velocities: vec![DVec3::ZERO; positions.len()],
            bounds: Aabb::of_points(positions.iter().copied()),
            positions,
            last_change: None,
            last_push: DVec3::ZERO,
            was_jolted: false,
            is_crushed: false,
            pins: Vec::new(),
            touches: Vec::new(),
        }
    }

    /// Takes over the strain and the motion of one that had the same nodes. Returns whether it had.
    pub(super) fn go_on_from(&mut self, old: Self) -> bool {
        let is_alike = old.mesh.grid.nodes == self.mesh.grid.nodes;
        if is_alike {
            *self = Self { mesh: self.mesh.clone(), ..old };
        }
        is_alike
    }

    pub fn grid(&self) -> &Grid {
        &self.mesh.grid
    }

    pub fn material(&self) -> &Material {
        &self.mesh.material
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Each node's place at `share` of the way through the last step.
    pub fn positions_during_step(&self, share: f64) -> Vec<DVec3> {
        let mut positions = self.positions.clone();
        positions
            .iter_mut()
            .zip(self.last_change.iter().flatten())
            .for_each(|(position, [shift, _])| *position -= *shift * (1.0 - share));
        positions
    }

    /// m³
    pub fn volume(&self) -> f64 {
        self.mesh.grid.cells.iter().map(|cell| Grid::volume(cell, &self.positions)).sum()
    }

    /// J
    pub fn strain_energy(&self) -> f64 {
        let Mesh { grid, material, elements, springs, .. } = &*self.mesh;
        if material.model == Model::MassSpring {
            return springs.iter().map(|spring| spring.energy(spring.span(&self.positions), 0.0, 0.0).0).sum();
        }
        let energy = |(cell, element): (&[usize; 8], &Element)| {
            let deformed = element.deformed(&cell.map(|node| self.positions[node]));
            element.energy(&deformed, material, 0.0, &deformed.strain).0
        };
        grid.cells.iter().zip(elements).map(energy).sum::<f64>().max(0.0)
    }

    /// Each node's mass, position and velocity.
    pub(super) fn particles(&self) -> impl Iterator<Item = (f64, DVec3, DVec3)> {
        (0..self.positions.len()).map(|node| (self.mesh.masses[node], self.positions[node], self.velocities[node]))
    }

    pub(super) fn mass(&self) -> f64 {
        self.mesh.masses.iter().sum()
    }

    /// The centre of mass at rest, in its own frame.
    pub(super) fn rest_center(&self) -> DVec3 {
        self.mesh.masses.iter().zip(&self.mesh.grid.nodes).map(|(&mass, &node)| node * mass).sum::<DVec3>()
            / self.mass()
    }

    /// The rigid motion with its momentum and angular momentum, turned as its cells are on the whole.
    fn fitted_motion(&self) -> Motion {
        let mass = self.mass();
        let center = self.particles().map(|(own, position, _)| position * own).sum::<DVec3>() / mass;
        let (mut momentum, mut turning, mut inertia) = (DVec3::ZERO, DVec3::ZERO, DMat3::ZERO);
        for (own, position, velocity) in self.particles() {
            let arm = position - center;
            (momentum, turning) = (momentum + velocity * own, turning + arm.cross(velocity) * own);
            inertia +=
                (DMat3::IDENTITY * (arm.length_squared() + 1e-12 * self.mesh.cell.powi(2)) - outer(arm, arm)) * own;
        }
        let cells = self.mesh.grid.cells.iter().zip(&self.mesh.elements);
        let mean: DMat3 = cells
            .map(|(cell, element)| element.deformation(&cell.map(|node| self.positions[node])) * element.volume)
            .sum();
        let rotation = DQuat::from_mat3(&Stretch::of(&mean).rotation()).normalize();
        Motion { frame: Pose::new(center, rotation), velocity: momentum / mass, spin: inertia.inverse() * turning }
    }

    /// Changes its rigid motion, and leaves any wobble.
    pub(super) fn accelerate(&mut self, from: &Motion, velocity: DVec3, spin: DVec3) {
        let change = Motion { velocity: velocity - from.velocity, spin: spin - from.spin, ..*from };
        if (change.velocity, change.spin) != (DVec3::ZERO, DVec3::ZERO) {
            self.velocities
                .iter_mut()
                .zip(&self.positions)
                .for_each(|(own, &at)| *own += change.velocity_at(at - from.frame.position));
            self.last_change = None;
        }
    }

    pub(super) fn come_to_rest(&mut self) {
        self.velocities.fill(DVec3::ZERO);
        self.last_change = Some(vec![[DVec3::ZERO; 2]; self.positions.len()]);
    }

    /// How far (m) any node moved in the last step.
    pub(super) fn travel(&self) -> f64 {
        self.last_change.iter().flatten().map(|[shift, _]| shift.length_squared()).fold(0.0, f64::max).sqrt()
    }

    /// All that its nodes may reach within `duration`, by themselves.
    pub(super) fn swept_bounds(&self, duration: f64) -> Aabb {
        let ends = self.mesh.surface.iter().map(|&node| self.positions[node] + self.velocities[node] * duration);
        self.bounds.union(&Aabb::of_points(ends))
    }

    /// What it touches or nearly does, and what it is pinned to; some more than once.
    pub(super) fn neighbours(&self) -> impl Iterator<Item = BodyId> {
        self.touches.iter().map(|touch| touch.other).chain(self.pins.iter().map(|pin| pin.carrier))
    }

    /// Whether anything presses on it, apart from what holds it.
    pub(super) fn is_pressed(&self) -> bool {
        self.touches
            .iter()
            .any(|touch| touch.force != DVec3::ZERO && self.pins.iter().all(|pin| pin.carrier != touch.other))
    }

    pub(super) fn is_carried(&self) -> bool {
        self.touches.iter().any(|touch| touch.carried != DVec3::ZERO && touch.force != DVec3::ZERO)
    }

    /// In bytes. The mesh is shared, and not counted.
    pub(super) fn footprint(&self) -> usize {
        size_of::<Self>()
            + 4 * size_of_val(&self.positions[..])
            + size_of_val(&self.pins[..])
            + size_of_val(&self.touches[..])
    }
}
