//! Finds the steps in which an island with a soft body has gained energy, so that they can be taken again in halves.
//!
//! The coupling is linear about a prediction. A blow that the prediction missed, or that spins a light body, takes it out of
//! the range in which that holds. Real work, as from a drive, needs no exception: it is a smaller share of a shorter step.

use glam::DVec3;

use super::islands::Island;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::gauges::Totals;
use crate::physics::soft::body::SoftBody;
use crate::physics::tuning::{SOFT_AUDITED_TRAVEL, SOFT_GAIN_FRACTION, SOFT_GAIN_SPEED};

#[derive(Default)]
pub struct EnergyAudit {
    /// The index of each island that is watched, and the most energy (J) with which it may end the step.
    limits: Vec<(usize, f64)>,
}

impl EnergyAudit {
    /// Notes the energy of the islands that are lively enough to go wrong. Returns whether there are any.
    pub fn begin(&mut self, islands: &[Island], bodies: &Bodies, gravity: DVec3, step_time: f64) -> bool {
        self.limits.clear();
        for (index, island) in islands.iter().enumerate().filter(|(_, island)| !island.couplings.is_empty()) {
            let members = || island.bodies.iter().map(|&id| &bodies[id]);
            let cell = members().filter_map(|body| Some(body.soft()?.cell())).fold(f64::INFINITY, f64::min);
            let speed =
                |body: &Body| body.velocity().length() + body.angular_velocity().length() * body.bounding_radius();
            let calm = SOFT_AUDITED_TRAVEL * cell;
            let is_upset = |soft: &SoftBody| soft.had_shock || soft.deepest_overlap() > calm;
            if members().any(|body| speed(body) * step_time > calm || body.soft().is_some_and(is_upset)) {
                let Totals { kinetic, potential, elastic, .. } = totals_of(island, bodies, gravity);
                let least = members().map(Body::mass).sum::<f64>() * SOFT_GAIN_SPEED.powi(2) / 2.0;
                self.limits.push((index, potential + (kinetic + elastic) * (1.0 + SOFT_GAIN_FRACTION) + least));
            }
        }
        !self.limits.is_empty()
    }

    pub fn has_gained(&self, islands: &[Island], bodies: &Bodies, gravity: DVec3) -> bool {
        self.limits.iter().any(|&(index, limit)| {
            let Totals { kinetic, potential, elastic, .. } = totals_of(&islands[index], bodies, gravity);
            kinetic + potential + elastic > limit
        })
    }
}

fn totals_of(island: &Island, bodies: &Bodies, gravity: DVec3) -> Totals {
    let mut totals = Totals::default();
    island.bodies.iter().for_each(|&id| totals.add_body(&bodies[id], gravity));
    totals
}
