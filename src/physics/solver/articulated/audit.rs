//! Checks that a tree on which nothing does work has not gained energy, and that one which nothing brakes has lost none. Its energy drifts
//! when a blow is too sudden for its substeps, as when a chain snaps straight or a rim slaps down.

use fearless_simd::prelude::*;

use super::link::Link;
use super::pack::Pack;
use crate::physics::tuning::{DRIFT_FRACTION, DRIFT_SPEED, GAIN_FRACTION};

#[derive(Clone, Copy)]
pub struct EnergyAudit<P: Pack> {
    /// The lanes in which no drive, spring, belt, torque or other solver may rightly add energy.
    is_closed: P::Mask,
    /// The lanes in which no contact, limit, friction or damping may rightly take any.
    is_lossless: P::Mask,
    /// J: the kinetic and the potential energy, and the drift that is too small to see.
    energy: [P; 2],
    least_drift: P,
}

impl<P: Pack> EnergyAudit<P> {
    /// One that has no links yet.
    #[inline(always)]
    pub fn new(simd: P::Simd) -> Self {
        let zero = P::splat(simd, 0.0);
        let all = P::Mask::splat(simd, true);
        Self { is_closed: all, is_lossless: all, energy: [zero; 2], least_drift: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, link: &Link<P>) {
        let [kinetic, potential] = link.energy();
        self.energy = [self.energy[0] + kinetic, self.energy[1] + potential];
        self.least_drift += link.mass * (0.5 * DRIFT_SPEED * DRIFT_SPEED);
        self.excuse(link.is_turned());
        self.allow_losses(link.is_damped());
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

    /// The lanes whose energy has drifted since it was `before`.
    #[inline(always)]
    pub fn has_drifted(&self, before: &Self) -> P::Mask {
        let ([kinetic, potential], [first_kinetic, first_potential]) = (self.energy, before.energy);
        let gain = (kinetic - first_kinetic) + (potential - first_potential);
        let scale = kinetic.max(first_kinetic);
        let has_gained = gain.simd_gt(scale.mul_add(GAIN_FRACTION, self.least_drift));
        let has_changed = gain.abs().simd_gt(scale.mul_add(DRIFT_FRACTION, self.least_drift));
        before.is_closed & (has_gained | before.is_lossless & has_changed)
    }
}
