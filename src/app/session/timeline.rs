//! The record of a run: its history for rewinding, and the traces of its plots. The two share a memory budget.

use std::time::Duration;

use super::seek::Seek;
use super::traces::Traces;
use crate::scene::Cue;
use crate::sim::{Drive, Event, History, Sim};

pub struct Timeline {
    history: History,
    traces: Traces,
    seek: Seek,
    /// Bytes, for the history and the traces together.
    budget: usize,
    /// Whether the simulation was restored from the history, and has not been stepped or changed since.
    is_rewound: bool,
    /// Key presses before this time (s) have been added to the scene as cues already.
    kept_until: f64,
}

impl Timeline {
    pub(super) fn new(sim: &mut Sim) -> Self {
        let (budget, mut traces) = (History::USUAL_BUDGET, Traces::default());
        traces.sample(sim, 0);
        Self {
            history: History::new(sim, budget),
            traces,
            seek: Seek::default(),
            budget,
            is_rewound: false,
            kept_until: 0.0,
        }
    }

    pub fn history(&self) -> &History {
        &self.history
    }

    pub fn traces(&self) -> &Traces {
        &self.traces
    }

    pub fn is_rewound(&self) -> bool {
        self.is_rewound
    }

    pub(super) fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
    }

    /// Starts the record of a new simulation.
    pub(super) fn restart(&mut self, sim: &mut Sim) {
        (self.history, self.is_rewound, self.kept_until) = (History::new(sim, self.budget), false, 0.0);
        self.seek = Seek::default();
        self.traces.cut_at(0);
        self.traces.sample(sim, 0);
    }

    /// Takes what has been done to `sim` from outside since the last call.
    pub(super) fn record_inputs(&mut self, sim: &mut Sim) {
        self.history.take_inputs(sim);
    }

    pub(super) fn record_step(&mut self, sim: &Sim, events: &[Event]) {
        // The earlier run's curves are about as large again.
        self.history.budget = self.budget.saturating_sub(2 * self.traces.curves().size()).max(1);
        self.history.note_step(sim, events);
        self.traces.sample(sim, self.history.steps()[0]);
    }

    /// Does `work` while another thread copies `sim`, if a keyframe is due.
    pub(super) fn copy_keyframe_during<T>(&mut self, sim: &Sim, work: impl FnOnce() -> T) -> T {
        self.history.copy_during(sim, work)
    }

    /// The step that is to be shown as soon as it has been restored.
    pub fn sought(&self) -> Option<u64> {
        self.seek.sought()
    }

    pub(super) fn seek(&mut self, step: u64) {
        self.seek.aim_at(step);
    }

    /// Replaces `sim` with the run at a step that has been sought, if that is ready in time. Returns whether it was.
    pub(super) fn pursue_seek(&mut self, sim: &mut Sim, patience: Duration) -> bool {
        let Some(restored) = self.seek.pursue(&self.history, sim, self.is_rewound, patience) else { return false };
        (*sim, self.is_rewound) = (restored, true);
        true
    }

    /// Makes the rewound `sim` the end of the run, and returns what a person had done after it.
    pub(super) fn branch(&mut self, sim: &Sim) -> Drive {
        self.traces.cut_at(sim.step_count() + 1);
        (self.is_rewound, self.kept_until) = (false, self.kept_until.min(sim.time()));
        self.seek = Seek::default();
        self.history.cut_at(sim)
    }

    /// Keeps a trace for each of `paths`, and no others.
    pub(super) fn plot(&mut self, paths: &[String]) {
        self.traces.follow(paths);
    }

    pub(super) fn backfill_traces(&mut self) {
        self.traces.backfill(&self.history);
    }

    /// The key presses before `time` (s) that the scene has no cues for yet, and whether cues alone repeat the run.
    pub(super) fn unkept_cues(&self, time: f64) -> (Vec<Cue>, bool) {
        let cues = self.history.cues_before(time).filter(|cue| cue.at >= self.kept_until);
        (cues.cloned().collect(), self.history.is_repeatable_before(time))
    }

    pub(super) fn mark_cues_kept(&mut self, time: f64) {
        self.kept_until = time;
    }
}
