//! The running simulation, with all that decides when it steps and all that is recorded as it does.

use std::time::{Duration, Instant};

use super::clock::{Clock, STEPPING_BUDGET};
use super::event_log::EventLog;
use super::profiler::Profiler;
use super::runs::{Runs, Sweep};
use super::stepper::{Stepped, Stepper};
use super::timeline::Timeline;
use super::trails::Trails;
use crate::app::input::{ActiveMachine, Gamepad, Keyboard};
use crate::editor::{Editor, Notice, Tool};
use crate::scene::Scene;
use crate::sim::{Drive, Event, EventKind, History, Replay, Sim};
use crate::sound::{Ear, Listener, Synth};

/// The speeds on offer, as simulated time over real time.
pub const SPEEDS: [f64; 7] = [0.02, 0.1, 0.25, 0.5, 1.0, 2.0, 4.0];
/// A run with no more steps than this after a rewind would only push out the one that is worth comparing with.
const FEW_STEPS: usize = 10;

pub struct Playback {
    /// While the stepper has the simulation, this is a copy from before the step. What is done to it is passed on.
    sim: Sim,
    stepper: Stepper,
    /// That copy, where it was made while the last frame was drawn.
    stand_in: Option<Sim>,
    /// How long a frame waits for a step, before it goes on with the copy.
    patience: Duration,
    clock: Clock,
    is_paused: bool,
    /// Simulated time over real time.
    speed: f64,
    keyboard: Keyboard,
    gamepad: Gamepad,
    /// What the person did after the moment that was rewound to. It is repeated until they take over.
    drive: Option<Drive>,
    /// `None` while nothing is being played.
    listener: Option<Listener>,
    timeline: Timeline,
    runs: Runs,
    log: EventLog,
    trails: Trails,
    profiler: Profiler,
    /// The latest event that is worth a notice, until the session takes it.
    notice: Option<Notice>,
    /// Whether a seek has replaced the simulation, until the session takes note.
    has_jumped: bool,
}

impl Playback {
    pub fn new(scene: &Scene) -> Self {
        let mut sim = Sim::new(scene);
        Self {
            timeline: Timeline::new(&mut sim),
            sim,
            stepper: Stepper::default(),
            stand_in: None,
            patience: Duration::MAX,
            runs: Runs::default(),
            clock: Clock::default(),
            is_paused: false,
            speed: 1.0,
            keyboard: Keyboard::default(),
            gamepad: Gamepad::default(),
            drive: None,
            listener: None,
            log: EventLog::default(),
            trails: Trails::default(),
            profiler: Profiler::default(),
            notice: None,
            has_jumped: false,
        }
    }

    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    pub fn timeline(&self) -> &Timeline {
        &self.timeline
    }

    pub fn log(&self) -> &EventLog {
        &self.log
    }

    pub fn trails(&self) -> &Trails {
        &self.trails
    }

    pub fn profiler(&self) -> &Profiler {
        &self.profiler
    }

    pub fn keyboard(&self) -> &Keyboard {
        &self.keyboard
    }

    pub fn machine(&self) -> ActiveMachine<'_> {
        self.keyboard.machine(self.sim.scene())
    }

    pub fn keyboard_mut(&mut self) -> &mut Keyboard {
        &mut self.keyboard
    }

    pub fn gamepad(&self) -> &Gamepad {
        &self.gamepad
    }

    pub fn gamepad_mut(&mut self) -> &mut Gamepad {
        &mut self.gamepad
    }

    /// Gives `synth` what can be heard since the last call. With none, the steps are no longer listened to.
    pub fn play_sound(&mut self, synth: Option<&mut Synth>, ear: Ear, volume: f64) {
        match synth {
            Some(synth) if !self.is_paused && volume > 0.0 => synth.play(
                Listener::machinery(&self.sim),
                &self.listener.get_or_insert_default().take_blows(),
                ear,
                volume,
            ),
            synth => {
                synth.into_iter().for_each(Synth::hush);
                self.listener = None;
            }
        }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn set_paused(&mut self, is_paused: bool) {
        self.is_paused = is_paused;
    }

    pub fn speed(&self) -> f64 {
        self.speed
    }

    pub fn set_speed(&mut self, speed: f64) {
        self.speed = speed;
    }

    /// Moves up or down [`SPEEDS`].
    pub fn change_speed(&mut self, notches: isize) {
        let present = SPEEDS.partition_point(|&speed| speed < self.speed);
        self.speed = SPEEDS[present.saturating_add_signed(notches).min(SPEEDS.len() - 1)];
    }

    /// The share of the chosen speed that this machine achieves, from 0 to 1.
    pub fn pace(&self) -> f64 {
        self.clock.pace()
    }

    /// Where between the poses before and after the last step things are drawn, from 0 to 1.
    pub fn interpolation(&self) -> f64 {
        if self.is_paused { 1.0 } else { self.clock.interpolation() }
    }

    pub fn set_memory_budget(&mut self, bytes: usize) {
        self.timeline.set_budget(bytes);
    }

    pub fn record_trails(&mut self, is_recording: bool) {
        self.trails.set_recording(is_recording);
    }

    pub fn clear_log(&mut self) {
        self.log.clear();
    }

    pub(super) fn forget_other_runs(&mut self) {
        self.runs = Runs::default();
    }

    pub fn runs(&self) -> &Runs {
        &self.runs
    }

    pub fn runs_mut(&mut self) -> &mut Runs {
        &mut self.runs
    }

    pub fn pin_this_run(&mut self) {
        self.runs.pin(self.whole_run());
    }

    pub fn sweep(&mut self, sweep: &Sweep, editor: &Editor) {
        let refusals = self.runs.sweep(sweep, editor.scene(), &self.whole_run());
        let notice =
            |first: &String| format!("{} of the values are refused. {}", refusals.len(), first.replace('`', ""));
        self.notice = refusals.first().map(notice).map(Notice::error);
    }

    /// All that is on the timeline, and what is left of a drive that is being repeated.
    fn whole_run(&self) -> Replay {
        self.timeline.history().replay().followed_by(self.drive.clone())
    }

    /// To be called before the steps from `step` on are forgotten.
    fn keep_as_earlier_run(&mut self, step: u64) {
        if self.timeline.traces().count_from(step) > FEW_STEPS {
            self.runs.set_earlier(self.timeline.history().replay(), self.timeline.traces().whole_curves());
        }
    }

    /// From now on, a frame does not wait for a slow step.
    pub fn stop_waiting_for_steps(&mut self) {
        self.patience = Duration::from_secs_f64(STEPPING_BUDGET);
    }

    /// Whether a thread is at work, whose result should be shown when it comes.
    pub fn is_busy(&self) -> bool {
        self.stepper.is_busy()
            || self.timeline.sought().is_some()
            || self.timeline.traces().is_backfilling()
            || self.runs.all().iter().any(|run| run.is_being_played())
    }

    /// The timeline from the moment that it is rewound to, or else all of it.
    pub fn replay(&self) -> Replay {
        let history = self.timeline.history();
        if self.timeline.is_rewound() { history.replay_from(&self.sim) } else { history.replay() }
    }

    /// Takes the steps that fit in `elapsed` more seconds of real time.
    pub fn advance(&mut self, elapsed: f64, editor: &Editor) {
        self.profiler.start_frame();
        self.await_step(self.patience / 4);
        self.sim.sync_view(editor.scene());
        self.record_changes(editor);
        self.runs.follow(&editor.scene().view.plots);
        self.pursue_seek(self.patience / 4, editor);
        if self.stepper.is_busy() || self.timeline.sought().is_some() {
            return self.clock.stall(elapsed);
        }
        self.timeline.backfill_traces();
        self.sim.take_events().iter().for_each(|event| self.report(event));
        let mut stand_in = self.stand_in.take();
        if !self.is_paused {
            let mut clock = self.clock;
            clock.advance(elapsed, self.sim.step_time() / self.speed, || {
                let started = Instant::now();
                stand_in = self.take_step(stand_in.take(), editor);
                if self.stepper.is_busy() { STEPPING_BUDGET } else { started.elapsed().as_secs_f64() }
            });
            self.clock = clock;
        }
    }

    /// Whether the steps to come repeat what the person did before a rewind.
    pub fn is_repeating(&self) -> bool {
        self.drive.is_some()
    }

    /// Takes a new step, with the keys as they are held, or as they were before a rewind. No other may be under way.
    pub fn step(&mut self, editor: &Editor) {
        self.stand_in = None;
        self.take_step(None, editor);
    }

    /// Returns the stand-in, if the step has ended in time to need none.
    fn take_step(&mut self, stand_in: Option<Sim>, editor: &Editor) -> Option<Sim> {
        self.apply_inputs(editor);
        let stand_in = stand_in.unwrap_or_else(|| self.sim.clone());
        self.stepper.start(std::mem::replace(&mut self.sim, stand_in));
        self.await_step(self.patience)
    }

    fn apply_inputs(&mut self, editor: &Editor) {
        self.branch_if_rewound(editor);
        let is_pulling = editor.is_dragging() && editor.view(&self.sim).tools.tool() == Tool::Grab;
        let takes_over =
            self.drive.is_some() && (is_pulling || self.keyboard.is_working(self.sim.scene(), &self.gamepad));
        if self.drive.take_if(|drive| takes_over || !drive.repeat(&mut self.sim)).is_some() {
            self.timeline.record_inputs(&mut self.sim);
            self.keyboard.resume(self.timeline.history().values_set());
            if !editor.is_dragging() {
                self.sim.let_go();
            }
        }
        if self.drive.is_none() {
            self.keyboard.apply(&mut self.sim, &mut self.gamepad);
        }
        self.timeline.record_inputs(&mut self.sim);
    }

    /// Ends the step that is under way, if it ends within `patience`, and returns the copy that has stood in.
    fn await_step(&mut self, patience: Duration) -> Option<Sim> {
        let (started, stepped) = (Instant::now(), self.stepper.wait(patience));
        self.profiler.record_wait(started.elapsed().as_secs_f64());
        let Stepped { sim, profile, seconds } = stepped?;
        let mut stand_in = std::mem::replace(&mut self.sim, sim);
        self.profiler.record_step(&profile, seconds);
        self.trails.record_step(&self.sim);
        self.listener.iter_mut().for_each(|listener| listener.listen(&self.sim));
        let events = self.sim.take_events();
        self.timeline.record_step(&self.sim, &events);
        events.iter().for_each(|event| self.report(event));
        if History::has_new_inputs(&stand_in) {
            self.sim.take_inputs_of(&mut stand_in);
            self.timeline.record_inputs(&mut self.sim);
        }
        Some(stand_in)
    }

    /// Pauses, and goes one step along the timeline. At its end, a step forward is a new one.
    pub fn single_step(&mut self, forward: bool, editor: &Editor) {
        self.await_step(self.patience);
        let step = self.timeline.sought().unwrap_or(self.sim.step_count());
        self.is_paused = true;
        match forward {
            false => self.seek(step.saturating_sub(1), editor),
            true if step < self.timeline.history().steps()[1] => self.seek(step + 1, editor),
            true if self.stepper.is_busy() || self.timeline.sought().is_some() => {}
            true => self.step(editor),
        }
    }

    /// Pauses, and shows the run as it was at `step` as soon as that has been restored.
    pub fn seek(&mut self, step: u64, editor: &Editor) {
        self.await_step(self.patience);
        self.record_changes(editor);
        (self.is_paused, self.stand_in) = (true, None);
        self.timeline.seek(step);
        self.pursue_seek(self.patience, editor);
    }

    fn pursue_seek(&mut self, patience: Duration, editor: &Editor) {
        if !self.stepper.is_busy() && self.timeline.pursue_seek(&mut self.sim, patience) {
            self.sim.sync_view(editor.scene());
            (self.has_jumped, self.stand_in) = (true, None);
        }
    }

    /// Runs `draw`, which waits on the graphics driver, and uses that time to copy the simulation, for the timeline and
    /// as the next step's stand-in. `started` is when the frame began.
    pub fn finish_frame<T>(&mut self, started: Instant, draw: impl FnOnce() -> T) -> T {
        let timed = || {
            let handed_over = Instant::now();
            (draw(), handed_over.elapsed())
        };
        let (outcome, driver_time) = if self.stepper.is_busy() {
            timed()
        } else {
            // Not rayon's pool, which other runs may be keeping busy.
            std::thread::scope(|scope| {
                if !self.is_paused && !self.timeline.is_rewound() {
                    scope.spawn(|| self.stand_in = Some(self.sim.clone()));
                }
                self.timeline.copy_keyframe_during(&self.sim, timed)
            })
        };
        self.profiler.finish_frame(started.elapsed().saturating_sub(driver_time).as_secs_f64());
        outcome
    }

    pub(super) fn into_sim(mut self) -> Sim {
        self.await_step(Duration::MAX);
        self.sim
    }

    pub(super) fn restart(&mut self, scene: &Scene) {
        self.keep_as_earlier_run(0);
        (self.sim, self.stepper, self.stand_in) = (Sim::new(scene), Stepper::default(), None);
        (self.clock, self.drive) = (Clock::default(), None);
        self.keyboard.restart();
        self.timeline.restart(&mut self.sim);
        self.log.clear();
    }

    /// [`Self::record_changes`] must follow.
    pub(super) fn change_sim<T>(&mut self, change: impl FnOnce(&mut Sim) -> T) -> T {
        self.stand_in = None;
        change(&mut self.sim)
    }

    /// Takes what has been done to the simulation into the timeline, and follows the document's list of plots.
    pub(super) fn record_changes(&mut self, editor: &Editor) {
        if History::has_new_inputs(&self.sim) && !self.stepper.is_busy() {
            self.branch_if_rewound(editor);
            self.timeline.record_inputs(&mut self.sim);
        }
        self.timeline.plot(&editor.scene().view.plots);
    }

    pub(super) fn mark_cues_kept(&mut self) {
        self.timeline.mark_cues_kept(self.sim.time());
    }

    pub(super) fn report(&mut self, event: &Event) {
        self.log.add(event);
        let notice = match event.kind {
            EventKind::Break { .. } => Notice::error,
            EventKind::Latch { .. } | EventKind::Release { .. } => Notice::info,
            _ => return,
        };
        self.notice = Some(notice(event.kind.to_string()));
    }

    pub(super) fn take_notice(&mut self) -> Option<Notice> {
        self.notice.take()
    }

    pub(super) fn take_has_jumped(&mut self) -> bool {
        std::mem::take(&mut self.has_jumped)
    }

    /// Starts a new run from a rewound moment, with the document as it is now.
    fn branch_if_rewound(&mut self, editor: &Editor) {
        if !self.timeline.is_rewound() {
            return;
        }
        self.keep_as_earlier_run(self.sim.step_count() + 1);
        self.drive = Some(self.timeline.branch(&self.sim).followed_by(self.drive.take()));
        self.keyboard.forget_taps();
        self.gamepad.forget_taps();
        self.log.forget_after(self.sim.time());
        self.sim.sync(editor.scene());
    }
}
