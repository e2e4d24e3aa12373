//! The state of a soft body: its mesh, its nodes, its pins and its contacts.
//!
//! Each soft body is a dynamic body too, whose rigid motion is the best fit to its nodes. That gives it a handle, a
//! place in the broad phase, an island, triggers and sleep.

use std::sync::Arc;

use glam::{DMat3, DQuat, DVec3};

use super::contact::SoftContact;
use super::def::SoftDef;
use super::element::Element;
use super::element::batch::ElementBatch;
use super::material::{Material, Model};
use super::pin::{Holder, Pin};
use super::springs::{LatticeSpring, spring_lattice};
use crate::geometry::{Aabb, HexMesh, Pose, Shape, Svd, outer};
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;

/// The part of a soft body that does not change as it moves, which clones share.
pub(super) struct SoftMesh {
    pub grid: HexMesh,
    pub material: Material,
    pub elements: Vec<Element>,
    /// The same cells eight at a time, with their stiffness. The mass-spring model has none.
    pub batches: Vec<ElementBatch>,
    /// The springs that take the place of the elements in the mass-spring model. Other models have none.
    pub springs: Vec<LatticeSpring>,
    /// kg, by node.
    pub masses: Vec<f64>,
    pub surface: Vec<usize>,
    /// m: the side of a cube with a cell's mean volume.
    pub cell: f64,
}

#[derive(Clone)]
pub struct SoftBody {
    pub(super) mesh: Arc<SoftMesh>,
    /// The position of each node, in the world.
    pub(super) positions: Vec<DVec3>,
    pub(super) velocities: Vec<DVec3>,
    /// By node: what the last step changed its position and its velocity by. It is `None` after a fresh start.
    pub(super) last_change: Option<Vec<[DVec3; 2]>>,
    /// The total force (N) of contacts and dynamic bodies on it in the last step, and whether that was a sudden change.
    pub(super) last_push: DVec3,
    pub(super) had_shock: bool,
    /// s: the length of the last step.
    pub(super) last_duration: f64,
    /// Whether it lies in so many other soft bodies that it passes through them all.
    pub(super) is_crushed: bool,
    pub(super) pins: Vec<Pin>,
    /// Sorted by key, so that a new contact can find the force of its predecessor.
    pub(super) contacts: Vec<SoftContact>,
    pub(super) bounds: Aabb,
}

impl SoftBody {
    /// Meshes `shape`, which lies at `offset` in a body at `pose`, unstrained and at rest. `density` is in kg/m³.
    pub(in crate::physics) fn new(shape: &Shape, offset: Pose, pose: Pose, density: f64, def: &SoftDef) -> Self {
        let (mut grid, material) = (HexMesh::new(shape, def.cell), def.material);
        grid.nodes.iter_mut().for_each(|node| *node = offset.point(*node));
        let elements: Vec<Element> =
            grid.cells.iter().map(|cell| Element::new(&cell.map(|node| grid.nodes[node]))).collect();
        let mut masses = vec![0.0; grid.nodes.len()];
        for (cell, element) in grid.cells.iter().zip(&elements) {
            cell.iter().for_each(|&node| masses[node] += density * element.volume / 8.0);
        }
        let positions: Vec<DVec3> = grid.nodes.iter().map(|&node| pose.point(node)).collect();
        let (batches, springs) = match material.model {
            Model::MassSpring => (Vec::new(), spring_lattice(&grid, material.young_modulus)),
            _ => (ElementBatch::of_mesh(&grid.cells, &grid.nodes, &material), Vec::new()),
        };
        let mesh = SoftMesh {
            batches,
            springs,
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
            had_shock: false,
            last_duration: 0.0,
            is_crushed: false,
            pins: Vec::new(),
            contacts: Vec::new(),
        }
    }

    /// Takes over the strain and the motion of `old` if that has the same nodes, and returns whether it has.
    pub(in crate::physics) fn go_on_from(&mut self, old: Self) -> bool {
        let is_alike = old.mesh.grid.nodes == self.mesh.grid.nodes;
        if is_alike {
            *self = Self { mesh: self.mesh.clone(), ..old };
        }
        is_alike
    }

    pub fn grid(&self) -> &HexMesh {
        &self.mesh.grid
    }

    /// m: the side of a cube with a cell's mean volume.
    pub(in crate::physics) fn cell(&self) -> f64 {
        self.mesh.cell
    }

    pub fn material(&self) -> &Material {
        &self.mesh.material
    }

    /// The middle of what a hand holds.
    pub fn held_point(&self, fraction: f64) -> Option<DVec3> {
        let positions = self.positions_during_step(fraction);
        let held = self.pins.iter().filter(|pin| matches!(pin.holder, Holder::Hand { .. }));
        Aabb::enclosing(held.map(|pin| Aabb::around(positions[pin.node], DVec3::ZERO))).map(|bounds| bounds.center())
    }

    pub(in crate::physics) fn pins_mut(&mut self) -> &mut Vec<Pin> {
        &mut self.pins
    }

    pub fn bounds(&self) -> Aabb {
        self.bounds
    }

    /// Each node's place at `fraction` of the way through the last step.
    pub fn positions_during_step(&self, fraction: f64) -> Vec<DVec3> {
        let mut positions = self.positions.clone();
        positions
            .iter_mut()
            .zip(self.last_change.iter().flatten())
            .for_each(|(position, [displacement, _])| *position -= *displacement * (1.0 - fraction));
        positions
    }

    /// m³
    pub fn volume(&self) -> f64 {
        self.mesh.grid.cells.iter().map(|cell| HexMesh::volume(cell, &self.positions)).sum()
    }

    /// J
    pub fn strain_energy(&self) -> f64 {
        let SoftMesh { material, batches, springs, .. } = &*self.mesh;
        let in_springs = springs.iter().map(|spring| spring.energy(spring.span(&self.positions), 0.0, 0.0).0);
        let in_cells = batches.iter().map(|batch| {
            let deformed = batch.deformed(&self.positions);
            batch.energy(&deformed, material, (0.0, &deformed.strain), |_, _| {})
        });
        in_springs.chain(in_cells).sum::<f64>().max(0.0)
    }

    /// Each node's mass, position and velocity.
    pub(in crate::physics) fn particles(&self) -> impl Iterator<Item = (f64, DVec3, DVec3)> {
        (0..self.positions.len()).map(|node| (self.mesh.masses[node], self.positions[node], self.velocities[node]))
    }

    pub(in crate::physics) fn mass(&self) -> f64 {
        self.mesh.masses.iter().sum()
    }

    /// The centre of mass at rest, in its own frame.
    pub(in crate::physics) fn rest_center(&self) -> DVec3 {
        self.mesh.masses.iter().zip(&self.mesh.grid.nodes).map(|(&mass, &node)| node * mass).sum::<DVec3>()
            / self.mass()
    }

    /// The rigid motion that has its momentum and angular momentum, with the rotation of its mean deformation gradient.
    pub(super) fn fitted_motion(&self) -> Motion {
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
        let rotation = DQuat::from_mat3(&Svd::of(&mean).rotation()).normalize();
        Motion {
            frame: Pose::new(center, rotation),
            velocity: momentum / mass,
            angular_velocity: inertia.inverse() * turning,
        }
    }

    /// Changes its rigid motion from `from` to the given velocities, and keeps any vibration on top of that.
    pub(in crate::physics) fn accelerate(&mut self, from: &Motion, velocity: DVec3, angular_velocity: DVec3) {
        let change = Motion {
            velocity: velocity - from.velocity,
            angular_velocity: angular_velocity - from.angular_velocity,
            ..*from
        };
        if (change.velocity, change.angular_velocity) != (DVec3::ZERO, DVec3::ZERO) {
            self.velocities
                .iter_mut()
                .zip(&self.positions)
                .for_each(|(own, &at)| *own += change.velocity_at(at - from.frame.position));
            self.last_change = None;
        }
    }

    pub(in crate::physics) fn come_to_rest(&mut self) {
        self.velocities.fill(DVec3::ZERO);
        self.last_change = Some(vec![[DVec3::ZERO; 2]; self.positions.len()]);
    }

    /// How far (m) any node moved in the last step.
    pub(in crate::physics) fn travel(&self) -> f64 {
        self.last_change
            .iter()
            .flatten()
            .map(|[displacement, _]| displacement.length_squared())
            .fold(0.0, f64::max)
            .sqrt()
    }

    /// A box around all that its nodes reach within `duration` at their present velocities.
    pub(in crate::physics) fn swept_bounds(&self, duration: f64) -> Aabb {
        let ends = self.mesh.surface.iter().map(|&node| self.positions[node] + self.velocities[node] * duration);
        self.bounds.union(&Aabb::of_points(ends))
    }

    /// The bodies that it has contacts with or is pinned to. A body may come more than once.
    pub(in crate::physics) fn neighbours(&self) -> impl Iterator<Item = BodyId> {
        self.contacts.iter().map(|contact| contact.other).chain(self.pins.iter().map(|pin| pin.carrier))
    }

    /// Whether anything presses on it, apart from what holds it.
    pub(in crate::physics) fn is_pressed(&self) -> bool {
        self.contacts
            .iter()
            .any(|contact| contact.force != DVec3::ZERO && self.pins.iter().all(|pin| pin.carrier != contact.other))
    }

    /// m; negative if nothing overlaps it.
    pub(in crate::physics) fn deepest_overlap(&self) -> f64 {
        self.contacts.iter().map(|contact| -contact.gap).fold(f64::NEG_INFINITY, f64::max)
    }

    pub(in crate::physics) fn is_carried(&self) -> bool {
        self.contacts.iter().any(|contact| contact.carried != DVec3::ZERO && contact.force != DVec3::ZERO)
    }

    /// The bytes that a clone takes. The mesh is shared, and not counted.
    pub(in crate::physics) fn footprint(&self) -> usize {
        size_of::<Self>()
            + 4 * size_of_val(&self.positions[..])
            + size_of_val(&self.pins[..])
            + size_of_val(&self.contacts[..])
    }
}
