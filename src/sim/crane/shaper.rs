//! Input shaping: a command sent in three parts, whose swings cancel.

use std::collections::VecDeque;

/// Seconds: commands older than this are forgotten. It is the period of a 220 m rope.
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

    /// As if the command had always been `level`.
    pub fn settle_at(&mut self, level: f64) {
        self.changes.clear();
        self.changes.push_back((f64::NEG_INFINITY, level));
    }

    /// ZVD (Singer and Seering 1990): ¼ now, ½ after half a period and ¼ after a whole one.
    /// That cancels the swing, and its derivative by the period too.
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

    fn at(&self, time: f64) -> f64 {
        let later = self.changes.partition_point(|&(changed, _)| changed <= time);
        self.changes.get(later.wrapping_sub(1)).map_or(0.0, |&(_, level)| level)
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        self.changes.len() * size_of::<(f64, f64)>()
    }
}
