//! The events, log lines and script errors of a run, as the console lists them.

use std::collections::VecDeque;

use crate::scene::shortened;
use crate::sim::{Event, EventKind};

/// The limit is for each kind of line, so that a flood of events cannot push an error out.
const MAX_LINES: usize = 1000;

#[derive(Clone, Copy, PartialEq)]
pub enum LineKind {
    Event,
    Log,
    Error,
}

impl LineKind {
    pub const ALL: [Self; 3] = [Self::Event, Self::Log, Self::Error];
}

pub struct Line {
    /// Simulated seconds.
    pub time: f64,
    pub kind: LineKind,
    pub text: String,
}

#[derive(Default)]
pub struct EventLog {
    lines: VecDeque<Line>,
    /// How many of the lines are of each kind.
    counts: [usize; LineKind::ALL.len()],
    errors_ever: u64,
    /// The time and the text of the run's first warning about accuracy.
    inaccuracy: Option<(f64, String)>,
}

impl EventLog {
    pub fn lines(&self) -> impl Iterator<Item = &Line> {
        self.lines.iter()
    }

    pub fn count(&self, kind: LineKind) -> usize {
        self.counts[kind as usize]
    }

    /// Counts every script error, even those that have been cleared, so a change means a new one.
    pub fn errors_ever(&self) -> u64 {
        self.errors_ever
    }

    /// Why the run is not accurate, if the physics has said so since the log was last cleared.
    pub fn inaccuracy(&self) -> Option<&str> {
        self.inaccuracy.as_ref().map(|(_, text)| text.as_str())
    }

    pub(super) fn add(&mut self, event: &Event) {
        let kind = match event.kind {
            EventKind::ScriptError { .. } => LineKind::Error,
            EventKind::Log { .. } | EventKind::Inaccuracy { .. } => LineKind::Log,
            _ => LineKind::Event,
        };
        if let (EventKind::Inaccuracy { text }, None) = (&event.kind, &self.inaccuracy) {
            self.inaccuracy = Some((event.time, text.clone()));
        }
        self.errors_ever += u64::from(kind == LineKind::Error);
        if self.counts[kind as usize] < MAX_LINES {
            self.counts[kind as usize] += 1;
        } else if let Some(oldest) = self.lines.iter().position(|line| line.kind == kind) {
            self.lines.remove(oldest);
        }
        self.lines.push_back(Line { time: event.time, kind, text: shortened(&event.kind.to_string(), 600) });
    }

    /// Drops the lines after `time` (s), for a run that goes on from there.
    pub(super) fn forget_after(&mut self, time: f64) {
        self.lines.retain(|line| line.time <= time);
        self.inaccuracy.take_if(|(warned, _)| *warned > time);
        self.counts = LineKind::ALL.map(|kind| self.lines.iter().filter(|line| line.kind == kind).count());
    }

    pub(super) fn clear(&mut self) {
        (self.lines, self.counts, self.inaccuracy) = Default::default();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_error_outlasts_a_flood_of_events() {
        let mut log = EventLog::default();
        let event = |kind| Event { time: 0.0, kind };
        log.add(&event(EventKind::ScriptError { name: "logic".into(), text: "a.lua:3: broken".into() }));
        (0..3 * MAX_LINES).for_each(|_| log.add(&event(EventKind::Respawn { body: "shot".into() })));
        assert!(log.errors_ever() == 1 && log.lines[0].text.starts_with("a.lua:3: broken"));
        assert_eq!(log.lines.len(), MAX_LINES + 1);
    }
}
