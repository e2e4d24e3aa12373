//! Checks that a tree on which nothing does work has not gained energy. It does when a blow is too sudden for its substeps, as when a
//! chain snaps straight or a rim slaps down.

use fearless_simd::prelude::*;

use super::link::Link;
use super::pack::Pack;
use crate::physics::tuning::{GAIN_FRACTION, GAIN_SPEED};

#[derive(Clone, Copy)]
pub struct EnergyAudit<P: Pack> {
    /// The lanes in which no drive, spring, belt, torque or other solver may rightly add energy.
    is_closed: P::Mask,
    /// J: the kinetic and the potential energy, and the gain that is too small to see.
    energy: [P; 2],
    least_gain: P,
}

impl<P: Pack> EnergyAudit<P> {
    /// One that has no links yet.
    #[inline(always)]
    pub fn new(simd: P::Simd) -> Self {
        let zero = P::splat(simd, 0.0);
        Self { is_closed: P::Mask::splat(simd, true), energy: [zero; 2], least_gain: zero }
    }

    #[inline(always)]
    pub fn add(&mut self, link: &Link<P>) {
        let [kinetic, potential] = link.energy();
        self.energy = [self.energy[0] + kinetic, self.energy[1] + potential];
        self.least_gain += link.mass * (0.5 * GAIN_SPEED * GAIN_SPEED);
        self.excuse(link.is_turned());
    }

    /// Leaves out the `lanes` in which something does work.
    #[inline(always)]
    pub fn excuse(&mut self, lanes: P::Mask) {
        self.is_closed &= !lanes;
    }

    /// The lanes that have gained energy since it was `before`.
    #[inline(always)]
    pub fn has_gained(&self, before: &Self) -> P::Mask {
        let ([kinetic, potential], [first_kinetic, first_potential]) = (self.energy, before.energy);
        let gain = (kinetic - first_kinetic) + (potential - first_potential);
        before.is_closed & gain.simd_gt(kinetic.max(first_kinetic).mul_add(GAIN_FRACTION, self.least_gain))
    }
}
