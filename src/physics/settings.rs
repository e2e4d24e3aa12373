//! The settings of a whole world.

use glam::DVec3;

use super::tuning::MIN_STEP_RATE;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    /// m/s²
    pub gravity: DVec3,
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
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImpactModel {
    Propagating,
    /// One round with every touching contact in it, which gets Newton's cradle wrong.
    Simultaneous,
    /// One contact in each round, which makes the outcome depend on their order.
    Pairwise,
}
