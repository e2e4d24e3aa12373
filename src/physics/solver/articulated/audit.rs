//! Checks that a tree on which nothing does work has not gained energy, and that one which only damping brakes has lost no more than that takes.
//! Its energy drifts when a blow is too sudden for its substeps, as when a chain snaps straight or a rim slaps down.

use fearless_simd::prelude::*;

use super::link::Link;
use crate::physics::solver::pack::Pack;
use crate::physics::tuning::{DRIFT_FRACTION, DRIFT_SPEED, GAIN_FRACTION};

#[derive(Clone, Copy)]
pub struct EnergyAudit<P: Pack> {
    /// The lanes in which no drive, spring, belt, torque or other solver may rightly add energy.
    is_closed: P::Mask,
    /// The lanes in which no contact, limit or friction may rightly take any.
    is_lossless: P::Mask,
    /// J: the kinetic and the potential energy, and the drift that is too small to see.
    energy: [P; 2],
    least_drift: P,
    /// J: what damping takes in a substep, at these velocities.
    damping_loss: P,
}

impl<P: Pack> EnergyAudit<P> {
    /// One that has no links yet.
    #[inline(always)]
    pub fn new(simd: P::Simd) -> Self {
        let zero = P::splat(simd, 0.0);
        let all = P::Mask::splat(simd, true);
        Self { is_closed: all, is_lossless: all, energy: [zero; 2], least_drift: zero, damping_loss: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, link: &Link<P>) {
        let kinetic @ [linear, angular] = link.kinetic_energy();
        self.energy = [self.energy[0] + linear + angular, self.energy[1] + link.potential_energy()];
        self.damping_loss += link.damping_loss(kinetic);
        self.least_drift += link.mass * (0.5 * DRIFT_SPEED * DRIFT_SPEED);
        self.excuse(link.is_turned());
    }

    /// Leaves out the `lanes` in which something does work.
    #[inline(always)]
    pub fn excuse(&mut self, lanes: P::Mask) {
        self.is_closed &= !lanes;
    }

    #[inline(always)]
    pub fn allow_losses(&mut self, lanes: P::Mask) {
        self.is_lossless &= !lanes;
    }

    /// The lanes whose energy has drifted in the `substeps` that have taken the `links` to where they are.
    #[inline(always)]
    pub fn find_drift(&self, links: &[Link<P>], substeps: usize) -> P::Mask {
        if !self.is_closed.any_true() {
            return self.is_closed;
        }
        let mut after = Self::new(self.least_drift.token());
        for link in links {
            after.add(link);
        }
        let ([kinetic, potential], [first_kinetic, first_potential]) = (after.energy, self.energy);
        let gain = (kinetic - first_kinetic) + (potential - first_potential);
        let scale = kinetic.max(first_kinetic);
        let has_gained = gain.simd_gt(scale.mul_add(GAIN_FRACTION, self.least_drift));
        // The speeds between the two ends are not known, so damping may have taken anything up to twice this.
        let damped = (self.damping_loss + after.damping_loss) * (substeps as f64 / 2.0);
        let has_changed = (gain + damped).abs().simd_gt(scale.mul_add(DRIFT_FRACTION, self.least_drift) + damped);
        self.is_closed & (has_gained | self.is_lossless & has_changed)
    }
}
