//! Keeps light parts under heavy tension stable sideways (after Andrews, Teichmann and Kry 2017).
//!
//! A force F on an arm r swings its body back with the geometric stiffness k = F·r. Stepped with h, that is stable
//! only while h²k < 4·I. Where the true inertia I falls short, the difference is made up with virtual inertia.
//! It adds no weight, and is zero in all that the substep resolves.

use glam::DVec3;

use super::system::System;

/// The inertia that is provided, as a share of h²k, and the share below which a solve is done again.
const PROVIDED: f64 = 0.6;
const LEAST: f64 = 0.35;
/// The share of its difference from the body's spin that a flywheel keeps over a substep.
const LAG: f64 = 0.4;

/// A stiffness, or a tension, that is being made up for.
#[derive(Clone, Copy, Debug, Default)]
pub struct Steadying {
    present: f64,
    /// h² times the part of `present` that was there in the last substep too. Only that part brings momentum with it,
    /// so a change of virtual inertia never adds energy.
    carried: f64,
}

impl Steadying {
    /// The virtual inertia for a drift, and the part of it that carries momentum. k is `scale` times the kept value.
    pub fn extra(&self, drift: f64, scale: f64, inertia: f64) -> (f64, f64) {
        let present = drift * drift * self.present;
        [present, self.carried.min(present)].map(|value| (PROVIDED * scale * value - inertia).max(0.0)).into()
    }

    /// Rises to `needed` if what was provided was too little to be stable.
    pub fn raise(&mut self, needed: f64, drift: f64, scale: f64, inertia: f64) -> bool {
        let short = LEAST * drift * drift * scale * needed > inertia + self.extra(drift, scale, inertia).0;
        if short {
            self.present = needed;
        }
        short
    }

    pub fn advance(&mut self, needed: f64, drift: f64) {
        let next = needed.max(0.5 * self.present);
        *self = Self { present: if next < 1e-9 { 0.0 } else { next }, carried: drift * drift * next.min(self.present) };
    }
}

/// A body's virtual inertia. It follows the body's spin a little late, as if through a damper, which calms the shaking
/// that the substep cannot resolve. The loss falls with the fourth power of the frequency, so a swing does not feel it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Flywheel {
    /// About each principal axis.
    pub axes: [Steadying; 3],
    /// rad/s, in world axes.
    pub spin: DVec3,
}

impl Flywheel {
    /// One that has given no inertia, on a body that bears this stiffness.
    pub fn idle(stiffness: DVec3, spin: DVec3) -> Self {
        Self { axes: stiffness.to_array().map(|present| Steadying { present, carried: 0.0 }), spin }
    }

    /// The square of the longest drift for which it would give no inertia.
    pub fn longest_squared_drift(&self, moments: DVec3) -> f64 {
        1.0 / (PROVIDED * (DVec3::from(self.axes.map(|axis| axis.present)) / moments).max_element())
    }

    pub fn is_stable_alone(stiffness: DVec3, drift: f64, moments: DVec3) -> bool {
        (LEAST * drift * drift * stiffness).cmple(moments).all()
    }

    pub fn advance(&mut self, stiffness: DVec3, spin: DVec3, drift: f64, moments: DVec3) {
        let mut lag = LAG;
        for (axis, steadying) in self.axes.iter_mut().enumerate() {
            let before = steadying.extra(drift, 1.0, moments[axis]).1;
            steadying.advance(stiffness[axis], drift);
            // Inertia that has only just joined has the body's own spin.
            lag = lag.min(LAG * before / steadying.extra(drift, 1.0, moments[axis]).1);
        }
        self.spin = spin.lerp(self.spin, lag);
    }
}

/// The stiffness about each axis (N·m/rad) of a force on an arm, and of a torque, all in those axes.
#[inline]
pub fn turning_stiffness(force: DVec3, arm: DVec3, torque: DVec3) -> DVec3 {
    DVec3::splat((force.length_squared() * arm.length_squared()).sqrt() + torque.length()) - (force * arm).abs()
}

/// A taut line of length L pulls its ends back sideways with stiffness T/L. Two rows give it virtual inertia there,
/// between the two ends, so that momentum is kept.
#[derive(Clone, Copy)]
pub struct Sway {
    first_row: usize,
    drift: f64,
    /// 1/L
    scale: f64,
}

impl Sway {
    pub fn new(
        system: &mut System,
        bodies: [usize; 2],
        arms: [DVec3; 2],
        line: DVec3,
        drift: f64,
        tension: &Steadying,
    ) -> Self {
        let sway = Self { first_row: system.rows.len(), drift, scale: line.length().max(1e-4).recip() };
        for across in <[DVec3; 2]>::from(line.normalize_or(DVec3::Y).any_orthonormal_pair()) {
            system.add_linear_row(bodies, arms, across);
        }
        sway.tune(system, tension);
        sway
    }

    /// Returns whether any of the lines needed more than it had.
    pub fn raise(lines: &[Self], system: &mut System, tension: &mut Steadying, needed: f64) -> bool {
        let short = lines.iter().any(|line| {
            system.rows[line.first_row..][..2]
                .iter()
                .any(|row| tension.raise(needed, line.drift, line.scale, row.mobility.recip()))
        });
        if short {
            lines.iter().for_each(|line| line.tune(system, tension));
        }
        short
    }

    fn tune(&self, system: &mut System, tension: &Steadying) {
        for row in &mut system.rows[self.first_row..self.first_row + 2] {
            let (extra, carried) = tension.extra(self.drift, self.scale, row.mobility.recip());
            (row.weight, row.anchor) = (extra.min(1e9 / row.mobility), carried.min(1e9 / row.mobility) * row.last_rate);
        }
        system.factored = false;
    }
}
