//! The settings of a whole world.

use glam::DVec3;

use super::tuning::{MAX_DIRECT_SUBSTEPS, MIN_STEP_RATE};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// m/s²
    pub gravity: DVec3,
    /// m/s
    pub wind: DVec3,
    /// kg/m³
    pub air_density: f64,
    /// Seconds.
    pub step_time: f64,
    pub sleep: bool,
    pub impacts: ImpactModel,
}

impl Settings {
    /// The duration (s) of one part of a step. A step longer than 1/60 s is cut into equal parts, so that a low rate
    /// costs no accuracy.
    pub fn part_time(&self) -> f64 {
        self.step_time / (MIN_STEP_RATE * self.step_time - 1e-9).ceil().max(1.0)
    }

    /// Seconds: the shortest substep of a whole step. An impact can cut one shorter, in which a small impulse would read as a
    /// huge peak force.
    pub(super) fn shortest_substep(&self) -> f64 {
        self.part_time() / MAX_DIRECT_SUBSTEPS as f64
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImpactModel {
    Propagating,
    /// One round with every touching contact in it, which gets Newton's cradle wrong.
    Simultaneous,
    /// One contact in each round, which makes the outcome depend on their order.
    Pairwise,
}
