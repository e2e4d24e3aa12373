//! What a constraint carries: its mean and its peaks for reports, and its recent impulse for breaking.

use std::collections::VecDeque;
use std::ops::{Add, Mul};

use glam::DVec3;

use crate::physics::tuning::{BREAKING_TIME, NEARLY_ALL};

/// A force (N) and a torque (N·m), or their impulses.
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

impl Load {
    /// A rope's tension, a coupling's effort or the impulse of either, which is kept as the X of the force.
    pub fn along_x(size: f64) -> Self {
        Self { force: DVec3::X * size, torque: DVec3::ZERO }
    }

    /// The fraction of the impulse `added` that a joint or rope can still pass on, if it has already carried `self`.
    /// The strengths are in N and N·m.
    pub fn fraction_before_break(self, added: Self, strength: f64, torque_strength: f64) -> f64 {
        let fraction = |carried: DVec3, added: DVec3, strength: f64| {
            let (before, after, most) = (carried.length(), (carried + added).length(), strength * BREAKING_TIME);
            if after > most { (most - before).max(0.0) / (after - before).max(after - most) } else { 1.0 }
        };
        fraction(self.force, added.force, strength).min(fraction(self.torque, added.torque, torque_strength))
    }
}

/// Averages the load of one constraint. The fields that every meter uses come first, so that most touch few cache
/// lines.
#[derive(Clone, Debug, Default)]
#[repr(C)]
pub struct LoadMeter {
    /// The mean over the last step.
    pub mean: Load,
    /// The impulse since the last `close`, or `None` if the constraint has not been solved since.
    open: Option<Load>,
    /// Seconds that `mean` covers so far.
    covered: f64,
    /// The largest sizes of the force and of the torque in any substep: of the last step, and since it was made.
    peak: [f64; 2],
    highest: [f64; 2],
    /// Whether `history` or `efforts` has ever been used. If not, closing the meter does not load them.
    is_detailed: bool,
    /// Durations and loads, newest first; kept only when steps are shorter than [`BREAKING_TIME`].
    history: VecDeque<(f64, Load)>,
    /// The impulse from earlier steps that lies within [`BREAKING_TIME`] of the coming `close`.
    earlier: Load,
    /// What each axis's drive gave, in N or N·m, as the mean over the last step.
    pub efforts: [f64; 6],
    open_efforts: [f64; 6],
}

impl LoadMeter {
    /// Starts a new mean, for a constraint whose meter may not have been closed at the end of the last step. One that
    /// no longer `holds` is set to carry nothing.
    pub fn restart(&mut self, holds: bool) {
        self.covered = 0.0;
        if !holds {
            *self = Self { highest: self.highest, ..Self::default() };
        }
    }

    /// The largest sizes of the force (N) and of the torque (N·m) in any substep of the last step.
    pub fn peak(&self) -> [f64; 2] {
        larger(self.peak, [self.mean.force.length(), self.mean.torque.length()])
    }

    /// The same since it was made.
    pub fn highest(&self) -> [f64; 2] {
        larger(self.highest, self.peak())
    }

    /// Takes the `impulse` of an interval or a blow, and the `peak` of its force and of its torque.
    pub fn record(&mut self, impulse: Load, peak: [f64; 2]) {
        let is_new_step = self.open.is_none() && self.covered == 0.0;
        (self.peak, self.highest) =
            (if is_new_step { peak } else { larger(self.peak, peak) }, larger(self.highest, peak));
        self.open = Some(self.open.unwrap_or_default() + impulse);
    }

    pub fn record_efforts(&mut self, impulses: &[f64; 6]) {
        self.is_detailed = true;
        self.open_efforts.iter_mut().zip(impulses).for_each(|(sum, impulse)| *sum += impulse);
    }

    /// What each axis's drive has given since the last `close`, in N·s or N·m·s.
    pub fn open_efforts(&self) -> [f64; 6] {
        self.open_efforts
    }

    /// The impulse that already counts toward breaking.
    pub fn carried(&self) -> Load {
        self.earlier + self.open.unwrap_or_default()
    }

    /// Spreads what has been recorded over the `duration` that has just passed.
    /// After the step's last part, the next recording starts a new mean. Until then the old one stands.
    pub fn close(&mut self, duration: f64, ends_step: bool) {
        if let Some(impulse) = self.open.take() {
            self.spread(impulse, duration);
        }
        if ends_step {
            self.covered = 0.0;
        }
    }

    fn spread(&mut self, impulse: Load, duration: f64) {
        self.mean = (self.mean * self.covered + impulse) * (self.covered + duration).recip();
        self.is_detailed |= duration < NEARLY_ALL * BREAKING_TIME;
        if !self.is_detailed {
            self.covered += duration;
            return;
        }
        for (effort, impulse) in self.efforts.iter_mut().zip(std::mem::take(&mut self.open_efforts)) {
            *effort = (*effort * self.covered + impulse) / (self.covered + duration);
        }
        self.covered += duration;
        if duration < NEARLY_ALL * BREAKING_TIME {
            self.history.push_front((duration, impulse * duration.recip()));
        } else {
            self.history.clear();
        }
        self.expect(duration);
    }

    /// Counts as much of the past toward breaking as leaves room for the `duration` that is to come.
    pub fn expect(&mut self, duration: f64) {
        let mut left = BREAKING_TIME - duration;
        self.earlier = Load::default();
        self.history.retain(|&(duration, load)| {
            let counted = duration.min(left).max(0.0);
            (left, self.earlier) = (left - counted, self.earlier + load * counted);
            counted > 0.0
        });
    }
}

/// The larger force and the larger torque of two peaks.
pub fn larger(a: [f64; 2], b: [f64; 2]) -> [f64; 2] {
    [a[0].max(b[0]), a[1].max(b[1])]
}
