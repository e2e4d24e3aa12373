//! The mass-spring lattice, for comparison with the continuum.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use crate::geometry::{HexMesh, outer};
use crate::physics::tuning::COLLAPSED_SPRING;

pub struct LatticeSpring {
    /// The spring's two nodes, with the larger index first.
    pub nodes: [usize; 2],
    /// The rest length (m). The stiffness is in N/m.
    length: f64,
    stiffness: f64,
}

/// In cubes of side a, springs of 0.4·E·a on all edges and face diagonals are isotropic with the modulus E.
/// A cell gives its share of each: a quarter of an edge, and half of a diagonal.
pub fn spring_lattice(grid: &HexMesh, young_modulus: f64) -> Vec<LatticeSpring> {
    let mut shares = BTreeMap::<[usize; 2], f64>::new();
    for cell in &grid.cells {
        let volume = HexMesh::volume(cell, &grid.nodes);
        for (a, b) in (0..8_usize).flat_map(|a| (0..a).map(move |b| (a, b))).filter(|(a, b)| a ^ b != 7) {
            let fraction = if (a ^ b).is_power_of_two() { 0.1 } else { 0.4 };
            *shares.entry([cell[a].max(cell[b]), cell[a].min(cell[b])]).or_default() += fraction * volume;
        }
    }
    let spring = |(nodes @ [a, b], fraction): ([usize; 2], f64)| {
        // Nodes coincide where a hull's grid is gathered into an edge or a corner. Their spring has no length, and just ties them.
        let (apart, least) = (grid.nodes[a].distance(grid.nodes[b]), COLLAPSED_SPRING * fraction.cbrt());
        let length = if apart > least { apart } else { 0.0 };
        LatticeSpring { nodes, length, stiffness: young_modulus * fraction / apart.max(least).powi(2) }
    };
    shares.into_iter().map(spring).collect()
}

impl LatticeSpring {
    pub fn span(&self, positions: &[DVec3]) -> DVec3 {
        positions[self.nodes[0]] - positions[self.nodes[1]]
    }

    /// The energy (J) and its gradient at the first node. The damper resists the change from the length `relaxed`.
    pub fn energy(&self, span: DVec3, viscosity: f64, relaxed: f64) -> (f64, DVec3) {
        let (stretch, change) = (span.length() - self.length, span.length() - relaxed);
        let energy = self.stiffness * (stretch * stretch + viscosity * change * change) / 2.0;
        (energy, span.normalize_or_zero() * self.stiffness * (stretch + viscosity * change))
    }

    pub fn stiffness(&self, span: DVec3, viscosity: f64) -> DMat3 {
        if self.length == 0.0 {
            return DMat3::IDENTITY * ((1.0 + viscosity) * self.stiffness);
        }
        let (along, sideways) = (span.normalize_or(DVec3::Y), (1.0 - self.length / span.length()).max(0.0));
        (outer(along, along) * (1.0 + viscosity - sideways) + DMat3::IDENTITY * sideways) * self.stiffness
    }
}
