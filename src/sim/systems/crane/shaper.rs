//! Input shaping for anti-sway: a command is sent in three parts, timed so that the swings they cause cancel.

use std::collections::VecDeque;

/// Commands older than this many seconds are forgotten. It is the period of a 220 m rope.
const MEMORY: f64 = 30.0;

#[derive(Clone, Default)]
pub struct Shaper {
    /// The ramped command after each change, with the time of that change.
    changes: VecDeque<(f64, f64)>,
}

impl Shaper {
    /// The latest command.
    pub fn level(&self) -> f64 {
        self.changes.back().map_or(0.0, |&(_, level)| level)
    }

    /// Makes room for a change in every step of `step_time` seconds, so that shaping never has to allocate.
    pub fn reserve(&mut self, step_time: f64) {
        let most = (MEMORY / step_time) as usize + 4;
        self.changes.reserve(most.saturating_sub(self.changes.len()));
    }

    /// Forgets the past, as if the command had always been `level`.
    pub fn reset_to(&mut self, level: f64) {
        self.changes.clear();
        self.changes.push_back((f64::NEG_INFINITY, level));
    }

    /// The shaped command, by the zero-vibration-derivative shaper (Singer and Seering 1990): ¼ now, ½ after half a
    /// period and ¼ after a whole one. That cancels the swing, and is insensitive to a small error in the period.
    pub fn shape(&mut self, level: f64, now: f64, period: f64) -> f64 {
        if level != self.level() {
            self.changes.push_back((now, level));
        }
        while self.changes.get(1).is_some_and(|&(time, _)| time < now - MEMORY) {
            self.changes.pop_front();
        }
        let period = period.min(MEMORY);
        0.25 * level + 0.5 * self.at(now - period / 2.0) + 0.25 * self.at(now - period)
    }

    /// The command as it was at `time`.
    fn at(&self, time: f64) -> f64 {
        let later = self.changes.partition_point(|&(changed, _)| changed <= time);
        self.changes.get(later.wrapping_sub(1)).map_or(0.0, |&(_, level)| level)
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        self.changes.len() * size_of::<(f64, f64)>()
    }
}
