//! What a joint or rope carries, averaged for reports and for breaking.

use std::collections::VecDeque;
use std::ops::{Add, Mul};

use glam::DVec3;

/// Strength is judged by the mean load over this many seconds, at any step rate.
pub const BREAKING_TIME: f64 = 1.0 / 60.0;

/// N and N·m, or their integrals over time.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Load {
    pub force: DVec3,
    pub torque: DVec3,
}

impl Add for Load {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self { force: self.force + other.force, torque: self.torque + other.torque }
    }
}

impl Mul<f64> for Load {
    type Output = Self;

    fn mul(self, factor: f64) -> Self {
        Self { force: self.force * factor, torque: self.torque * factor }
    }
}

#[derive(Clone, Debug, Default)]
pub struct LoadMeter {
    /// The mean over the last step.
    pub mean: Load,
    /// The mean over the last [`BREAKING_TIME`].
    pub recent_mean: Load,
    /// Durations and loads, newest first; kept only when steps are shorter than [`BREAKING_TIME`].
    history: VecDeque<(f64, Load)>,
    /// Seconds that `mean` covers so far.
    covered: f64,
}

impl LoadMeter {
    /// The next recording starts a new mean. Until then the old one stands, as it does for a sleeper,
    /// unless the link no longer `holds`.
    pub fn begin_step(&mut self, holds: bool) {
        self.covered = 0.0;
        if !holds {
            *self = Self::default();
        }
    }

    pub fn record(&mut self, impulse: Load, duration: f64) {
        self.mean = (self.mean * self.covered + impulse) * (self.covered + duration).recip();
        self.covered += duration;
        self.recent_mean = impulse * duration.recip();
        if duration < 0.999 * BREAKING_TIME {
            self.history.push_front((duration, self.recent_mean));
            let (mut left, mut total) = (BREAKING_TIME, Load::default());
            self.history.retain(|&(duration, load)| {
                let counted = duration.min(left);
                (left, total) = (left - counted, total + load * counted);
                counted > 0.0
            });
            self.recent_mean = total * BREAKING_TIME.recip();
        }
    }
}
