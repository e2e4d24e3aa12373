//! Stepping, rewinding and going on from the past.

use std::time::Duration;

use super::sandbox::Sandbox;
use super::traces::Traces;
use crate::editor::Notice;
use crate::sim::{History, Sim};

/// Simulated over real time.
pub const SPEEDS: [f64; 7] = [0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
/// Of a frame, for reading a new plot's past.
const READING_TIME: Duration = Duration::from_millis(8);

pub struct Timeline {
    pub history: History,
    pub traces: Traces,
    pub speed: f64,
    /// In bytes, for the history and the traces together.
    pub budget: usize,
    /// Whether the sim is one that was restored, and nothing has been done to it since.
    is_rewound: bool,
    /// What was set before this time has been kept as cues already.
    kept_until: f64,
}

impl Timeline {
    pub fn new(sim: &mut Sim) -> Self {
        let (budget, mut traces) = (History::USUAL_BUDGET, Traces::default());
        traces.sample(sim, 0);
        Self { history: History::new(sim, budget), traces, speed: 1.0, budget, is_rewound: false, kept_until: 0.0 }
    }

    /// For a sim that starts afresh.
    pub fn restart(&mut self, sim: &mut Sim) {
        (self.history, self.is_rewound, self.kept_until) = (History::new(sim, self.budget), false, 0.0);
        self.traces.branch(0);
        self.traces.sample(sim, 0);
    }

    pub fn is_rewound(&self) -> bool {
        self.is_rewound
    }

    pub fn change_speed(&mut self, notches: isize) {
        let present = SPEEDS.partition_point(|&speed| speed < self.speed);
        self.speed = SPEEDS[present.saturating_add_signed(notches).min(SPEEDS.len() - 1)];
    }
}

impl Sandbox {
    /// Takes a new step, with the keys as they are held.
    pub fn step(&mut self) {
        self.go_on_from_here();
        self.keyboard.work(&mut self.sim);
        let Timeline { history, traces, budget, .. } = &mut self.timeline;
        history.take_inputs(&mut self.sim);
        let started = std::time::Instant::now();
        let profile = self.sim.profiled_step();
        self.overlays.note_step(&self.sim, &profile, started.elapsed().as_secs_f64());
        let events = self.sim.take_events();
        history.budget = budget.saturating_sub(traces.size()).max(1);
        history.note_step(&self.sim, &events);
        traces.sample(&self.sim, history.steps()[0]);
        events.iter().for_each(|event| self.report(event));
    }

    /// Pauses, and goes through what has been recorded, or past its end.
    pub fn step_by_hand(&mut self, forward: bool) {
        let step = self.sim.step_count();
        self.paused = true;
        match forward {
            true if step == self.timeline.history.steps()[1] => self.step(),
            true => self.seek(step + 1),
            false => self.seek(step.saturating_sub(1)),
        }
    }

    /// Pauses, and shows the run as it was at `step`.
    pub fn seek(&mut self, step: u64) {
        self.tend_timeline();
        self.paused = true;
        let Timeline { history, is_rewound, .. } = &mut self.timeline;
        if step.clamp(history.steps()[0], history.steps()[1]) != self.sim.step_count() {
            let present = std::mem::replace(&mut self.sim, Sim::new(&Default::default()));
            self.sim = history.restore(step, std::mem::replace(is_rewound, true).then_some(present));
            self.sim.sync_view(self.editor.scene());
            self.editor.forget_picks();
            self.camera.follow(&self.sim, 1.0, f64::INFINITY);
        }
    }

    /// Once a frame. An edit or a grab in the past starts a new run from there.
    pub fn tend_timeline(&mut self) {
        if History::has_new_inputs(&self.sim) {
            self.go_on_from_here();
            self.timeline.history.take_inputs(&mut self.sim);
        }
        self.timeline.traces.follow(&self.editor.scene().view.plots);
    }

    pub fn read_new_plots(&mut self) {
        self.timeline.traces.read_past(&self.timeline.history, READING_TIME);
    }

    /// The new run has the document as it is now, and the keys and the mouse as they are held now.
    fn go_on_from_here(&mut self) {
        if !std::mem::take(&mut self.timeline.is_rewound) {
            return;
        }
        let (timeline, time) = (&mut self.timeline, self.sim.time());
        timeline.history.cut_at(&self.sim);
        timeline.traces.branch(self.sim.step_count() + 1);
        timeline.kept_until = timeline.kept_until.min(time);
        self.keyboard.resume(timeline.history.cues_before(time));
        self.console.forget_after(time);
        self.sim.sync(self.editor.scene());
        if !self.editor.is_dragging() {
            self.sim.let_go();
        }
    }

    /// Adds cues to the scene that work its controls as the keys have, up to now.
    pub fn keep_drive(&mut self) {
        let (Timeline { history, kept_until, .. }, time) = (&self.timeline, self.sim.time());
        let is_exact = history.is_repeatable_before(time);
        let cues: Vec<_> = history.cues_before(time).filter(|cue| cue.at >= *kept_until).cloned().collect();
        let count = cues.len();
        if count == 0 {
            self.editor.notice = Some(Notice::trouble("No key of this scene has been pressed since the start"));
        } else if self.editor.add_cues(cues, &mut self.sim) {
            self.timeline.kept_until = time;
            let outcome = if is_exact {
                "Reset to watch them, and save to keep them."
            } else {
                "Edits and mouse pulls are not in them, so a replay will differ."
            };
            self.editor.notice =
                Some(Notice::news(format!("Added {count} cues for {time:.2} s of driving. {outcome}")));
        }
    }
}
