//! Virtual inertia across a taut rope, or across the line of a joint that is at its distance limit.

use glam::DVec3;

use crate::physics::dynamics::virtual_inertia::GeometricStiffness;
use crate::physics::solver::direct::system::System;
use crate::physics::tuning::{JOINT_RIGIDITY, SHORTEST_TAUT_LINE};

/// A taut line of length L under the tension T pulls its ends back sideways with the geometric stiffness T/L. Two rows
/// across the line add the virtual inertia m that this needs, with J = (−t, −r_A × t, t, r_B × t) and λ = −m·J·Δv. They
/// act between the two ends, so that momentum is kept.
#[derive(Clone, Copy)]
pub struct TransverseInertia {
    first_row: usize,
    position_dt: f64,
    /// 1/L
    scale: f64,
}

impl TransverseInertia {
    pub fn new(
        system: &mut System,
        bodies: [usize; 2],
        arms: [DVec3; 2],
        line: DVec3,
        position_dt: f64,
        tension: &GeometricStiffness,
    ) -> Self {
        let transverse =
            Self { first_row: system.rows.len(), position_dt, scale: line.length().max(SHORTEST_TAUT_LINE).recip() };
        for across in <[DVec3; 2]>::from(line.normalize_or(DVec3::Y).any_orthonormal_pair()) {
            system.add_linear_row(bodies, arms, across);
        }
        transverse.tune(system, tension);
        transverse
    }

    /// Raises `tension` to `needed` if any of the lines has too little virtual inertia for that, and returns whether
    /// one had.
    pub fn raise(lines: &[Self], system: &mut System, tension: &mut GeometricStiffness, needed: f64) -> bool {
        let short = lines.iter().any(|line| {
            system.rows[line.first_row..][..2]
                .iter()
                .any(|row| tension.raise(needed, line.position_dt, line.scale, row.inverse_effective_mass.recip()))
        });
        if short {
            lines.iter().for_each(|line| line.tune(system, tension));
        }
        short
    }

    fn tune(&self, system: &mut System, tension: &GeometricStiffness) {
        for row in &mut system.rows[self.first_row..self.first_row + 2] {
            let (extra, carried) = tension.extra(self.position_dt, self.scale, row.inverse_effective_mass.recip());
            (row.weight, row.bias) = (
                extra.min(JOINT_RIGIDITY / row.inverse_effective_mass),
                carried.min(JOINT_RIGIDITY / row.inverse_effective_mass) * row.last_rate,
            );
        }
        system.factored = false;
    }
}
