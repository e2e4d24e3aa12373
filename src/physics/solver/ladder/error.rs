//! How wrong the iterative solver is on one island, in units of the tolerance. All of it is measured against the
//! thickness of the island's own bodies.
//!
//! A contact with the load a, which is its force times its bodies' inverse masses, overlaps by δ = c·a·h² for the
//! substep h. That is known before the solve. What the passes fail to converge on is known after it, from the residual:
//! the speed by which the last pass of a substep still finds a contact to be wrong.

use super::census::Census;
use crate::physics::collision::contact::ContactSummary;
use crate::physics::dynamics::rung::Rung;
use crate::physics::solver::islands::Island;
use crate::physics::tuning::{
    BLOW_RESIDUAL, CHURNING_CONTACTS, CHURNING_GLANCES, CONTACT_COMPLIANCE, COUPLING_ERROR, COUPLING_FADE, CRASH_SPEED,
    CRUSHING_MASS_RATIO, HOOKED_ERROR, HOOKED_TOLERANCE, MAX_CRASH_LENIENCY, MAX_RESIDUAL_ERROR, MAX_SWAY_ERROR,
    OVERLAP_RECOVERY, OVERLAP_TOLERANCE, RESIDUAL_TOLERANCE, SAG_TOLERANCE, SINK_TOLERANCE, STEADY_DEPTH, SWAY_ERROR,
    UNIT_LOAD,
};

/// An island's census, and how much each kind of error counts for it.
#[derive(Clone, Copy, Debug)]
pub struct Loading {
    pub census: Census,
    /// How many glancing blows are being dealt in it.
    glancing: u32,
    /// The factor by which a sinking load and a direct solve count for less, since it churns.
    pub churning_leniency: f64,
    /// The most error that is counted for what is over within a few steps.
    most_passing_error: f64,
    /// The error of iterating on the bodies that rock.
    rocking_error: f64,
}

impl Loading {
    pub fn of(census: Census, island: &Island) -> Self {
        let is_cluster = census.has_mutual_contacts && island.constraints.is_empty();
        // One body may well topple on another with nothing else astir.
        let glancing = census.glancing - u32::from(census.bears_glancing) + if is_cluster { census.jolting } else { 0 };
        // In a cluster that tumbles, on the ground or through the air, how each blow is shared is lost in the next.
        let others = match (island.constraints.is_empty(), census.is_grounded) {
            (false, _) => 1,
            (true, true) => 1 + glancing as usize,
            (true, false) => island.bodies.len().max(2) - 1,
        };
        let most_passing_error = 1.0 + (MAX_RESIDUAL_ERROR - 1.0) / (others as f64).powi(2);
        // Bodies that lean on each other among creases are wedged, and have no room to swing.
        let wedging = if is_cluster { f64::from(census.uneven.max(1)).powi(2) } else { 1.0 };
        let rocking_error = if census.is_rocking { 1.0 + (most_passing_error - 1.0) / wedging } else { 0.0 };
        Self { census, glancing, churning_leniency: 1.0, most_passing_error, rocking_error }
    }

    /// Counts nothing for the errors that are over within a few steps.
    pub fn excuse_passing_errors(&mut self) {
        (self.most_passing_error, self.rocking_error) = (1.0, 0.0);
    }

    /// The deepest overlap as a fraction of a body's thickness, for a step of `step_time` seconds on a rung.
    pub fn overlap(&self, rung: Rung, step_time: f64) -> f64 {
        compliance(rung, step_time) * f64::from(self.census.greatest)
    }

    /// The worse of the deepest overlap and the sink of a whole stack, which is also what lets a tower buckle.
    pub fn error(&self, rung: Rung, step_time: f64) -> f64 {
        let sink = compliance(rung, step_time) * self.census.stacked as f64 / f64::from(self.census.engaged.max(1));
        let swing = f64::from(self.census.hooked) * step_time * step_time / HOOKED_TOLERANCE;
        let turning = (f64::from(self.census.turning) * step_time * step_time).min(self.most_passing_error);
        let unhooking = HOOKED_ERROR * (f64::from(self.census.hooks) / f64::from(self.census.engaged.max(1))).powi(2);
        ((self.overlap(rung, step_time) / OVERLAP_TOLERANCE).max(sink / SINK_TOLERANCE) / self.leniency())
            .max(swing)
            .max(unhooking)
            .max(turning)
            .max(self.rocking_error)
            + self.sway()
    }

    /// The factor by which the tolerances of overlap grow, since its bodies are crashing.
    fn leniency(&self) -> f64 {
        let mean_speed = 16e-3 * self.census.stirring as f64 / self.census.scales.max(1) as f64;
        (mean_speed / CRASH_SPEED).clamp(1.0, MAX_CRASH_LENIENCY)
    }

    /// Sets `churning_leniency`, given the masses (kg) of the island's bodies. Links that are hooked could slip through each other, and a
    /// heavy body could sink through light ones, so those are allowed less.
    pub fn weigh(&mut self, masses: impl Iterator<Item = f64>) {
        if self.is_lively() && self.census.hooks == 0 && self.leniency() > 1.0 {
            let (least, most) =
                masses.fold((f64::INFINITY, 0.0_f64), |(least, most), mass| (least.min(mass), most.max(mass)));
            self.churning_leniency = self.leniency().min(CRUSHING_MASS_RATIO * least / most).max(1.0);
        }
    }

    /// Whether so much moves or tumbles in it that it churns, if it is iterated.
    pub fn is_lively(&self) -> bool {
        self.census.moving >= CHURNING_CONTACTS || self.glancing >= CHURNING_GLANCES
    }

    /// The error of taking turns with the direct solver. The creep that this causes is lost in any faster sliding.
    pub fn coupling_error(&self) -> f64 {
        COUPLING_ERROR / (1.0 + (1e-3 * self.census.stirring as f64 / COUPLING_FADE).powi(2))
    }

    /// The passes carry a change of load only a layer or two, so the sway of a deep stack grows, whatever its size and
    /// with any number of substeps.
    fn sway(&self) -> f64 {
        let depth = self.census.total as f64 / f64::from(UNIT_LOAD) / f64::from(self.census.engaged.max(1));
        (SWAY_ERROR * (depth - STEADY_DEPTH)).clamp(0.0, MAX_SWAY_ERROR)
    }
}

/// s²: a contact's overlap over its load.
pub fn compliance(rung: Rung, step_time: f64) -> f64 {
    CONTACT_COMPLIANCE * (step_time / rung.substeps() as f64).powi(2)
}

/// The residuals that one run of the iterative solver has left in an island.
#[derive(Clone, Copy, Debug, Default)]
pub struct Residuals {
    /// 1/s: the greatest residual over thickness.
    greatest: f32,
    /// The same, without the part that a blow between equal bodies leaves. What remains is a load that is not being
    /// held up. It is multiplied by the substeps of the run, since it falls in proportion to them.
    sag: f32,
}

impl Residuals {
    /// `contacts` gives each contact with its mean residual (m/s) over the substeps of a step on `rung`.
    pub fn of<'a>(
        contacts: impl Iterator<Item = (&'a ContactSummary, f32)>,
        loading: &Loading,
        rung: Rung,
        step_time: f64,
    ) -> Self {
        // A contact that settles onto its spring closes this fast for each unit of load, which `Loading` has counted.
        let settling = (compliance(rung, step_time) * OVERLAP_RECOVERY * rung.substeps() as f64 / step_time) as f32;
        let mut worst = Self::default();
        for (contact, residual) in contacts {
            let (residual, per_thickness) =
                (residual - settling * (contact.load + UNIT_LOAD), contact.thickness.recip());
            worst.greatest = worst.greatest.max(residual * per_thickness);
            worst.sag = worst.sag.max((residual - BLOW_RESIDUAL * loading.census.fastest) * per_thickness);
        }
        let greatest = worst.greatest.min((loading.most_passing_error * RESIDUAL_TOLERANCE) as f32);
        Self { sag: worst.sag * rung.substeps() as f32 / loading.churning_leniency as f32, greatest }
    }

    /// More substeps shorten a blow but share it no more evenly, so only the direct solver removes that error. It is
    /// bounded, since it is over within a few steps.
    pub fn error(&self, rung: Rung) -> f64 {
        let sag = f64::from(self.sag) / rung.substeps() as f64 / SAG_TOLERANCE;
        sag + f64::from(self.greatest) / RESIDUAL_TOLERANCE
    }
}
