//! The mass-spring lattice, for comparison with the continuum.

use std::collections::BTreeMap;

use glam::{DMat3, DVec3};

use crate::geometry::{HexMesh, outer};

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
        let length = grid.nodes[a].distance(grid.nodes[b]);
        LatticeSpring { nodes, length, stiffness: young_modulus * fraction / (length * length) }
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
        let (along, sideways) = (span.normalize_or(DVec3::Y), (1.0 - self.length / span.length()).max(0.0));
        (outer(along, along) * (1.0 + viscosity - sideways) + DMat3::IDENTITY * sideways) * self.stiffness
    }
}
