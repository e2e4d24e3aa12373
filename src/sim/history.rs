//! A run's past: copies of the sim now and then, and the inputs between them. Any step can be restored, bit for bit.
//!
//! The state *at* a step is the one that the step before left, without the inputs that came after it.

use std::collections::VecDeque;

use super::Sim;
use super::drive::{Drive, Replay};
use super::event::{Event, Input};
use crate::scene::{Cue, Value};

/// Keyframes are spaced so that the memory budget covers at least this many seconds.
const WANTED_SPAN: f64 = 150.0;
/// The least and the most seconds between keyframes. A seek has to simulate up to that long.
const SPACING: [f64; 2] = [0.25, 10.0];
/// Copying a sim of more bytes than this would hold up a frame, so it is left to [`History::copy_during`].
const QUICK_COPY: usize = 4 << 20;
/// The seconds that such a copy waits for that call, before it is made anyway.
const PATIENCE: f64 = 1.0;
/// The most events that are kept as marks on the timeline.
const MAX_MARKS: usize = 4096;
/// The most assignments to paths that are kept as cues.
const MAX_ASSIGNMENTS: usize = 50_000;
/// The bytes that a mark or a cue is taken to need, its text included.
const PER_MARK: usize = 512;

struct Keyframe {
    sim: Sim,
    /// The bytes that it holds, its inputs included.
    size: usize,
    /// The inputs up to the next keyframe, each with the step and the time at which it came.
    inputs: Vec<(u64, f64, Input)>,
}

pub struct History {
    /// The most memory that it may use, in bytes.
    pub budget: usize,
    /// In order of time. There is always at least one.
    keyframes: VecDeque<Keyframe>,
    /// The last step, and its time.
    end: (u64, f64),
    /// See [`Self::marks`].
    marks: VecDeque<(f64, String, &'static str)>,
    /// Every path that was set since the start, as cues.
    assignments: Vec<Cue>,
    /// The time of the first input that cues cannot repeat, such as an edit or a drag.
    unrepeatable_from: Option<f64>,
}

impl History {
    pub const USUAL_BUDGET: usize = 256 << 20;

    /// From now on, `sim` keeps its inputs for [`Self::take_inputs`].
    pub fn new(sim: &mut Sim, budget: usize) -> Self {
        sim.log.start_recording();
        let (end, keyframes) = ((sim.step_count(), sim.time()), [Keyframe::of(sim)].into());
        Self { budget, keyframes, end, marks: VecDeque::new(), assignments: Vec::new(), unrepeatable_from: None }
    }

    /// The first and the last step that can be restored.
    pub fn steps(&self) -> [u64; 2] {
        [self.keyframes[0].sim.step_count(), self.end.0]
    }

    /// The times of the first and the last step that can be restored, in s.
    pub fn times(&self) -> [f64; 2] {
        [self.keyframes[0].sim.time(), self.end.1]
    }

    /// The memory that it uses, in bytes.
    pub fn size(&self) -> usize {
        self.keyframes.iter().map(|keyframe| keyframe.size).sum::<usize>()
            + PER_MARK * (self.marks.len() + self.assignments.len())
    }

    /// Each event's time, words and kind.
    pub fn marks(&self) -> impl Iterator<Item = &(f64, String, &'static str)> {
        self.marks.iter()
    }

    /// The step nearest to `time`, which may have been stepped at any rate.
    pub fn step_at(&self, time: f64) -> u64 {
        let index = self.keyframes.partition_point(|keyframe| keyframe.sim.time() <= time).saturating_sub(1);
        let stamp = |keyframe: &Keyframe| (keyframe.sim.step_count(), keyframe.sim.time());
        let (from, to) = (stamp(&self.keyframes[index]), self.keyframes.get(index + 1).map_or(self.end, stamp));
        from.0 + (((time - from.1) / (to.1 - from.1)).clamp(0.0, 1.0) * (to.0 - from.0) as f64).round() as u64
    }

    pub fn has_new_inputs(sim: &Sim) -> bool {
        sim.log.recorded_count() > 0
    }

    /// Makes `sim`'s present the end, and returns what a person had done after it.
    pub fn cut_at(&mut self, sim: &Sim) -> Drive {
        let (step, time) = (sim.step_count(), sim.time());
        let drive = self.drive_from(step).without_edits();
        self.keyframes.truncate(self.keyframe_before(step) + 1);
        self.keyframes.back_mut().into_iter().for_each(|last| last.inputs.retain(|&(at, ..)| at < step));
        self.marks.retain(|&(at, ..)| at <= time);
        self.assignments.retain(|cue| cue.at < time);
        self.unrepeatable_from.take_if(|at| *at >= time);
        self.end = (step, time);
        drive
    }

    fn drive_from(&self, step: u64) -> Drive {
        let inputs = self.keyframes.iter().flat_map(|keyframe| &keyframe.inputs).filter(|(at, ..)| *at >= step);
        Drive { inputs: inputs.map(|(_, time, input)| (*time, input.clone())).collect(), end: self.end.1 }
    }

    /// Stores the inputs that `sim` has had since the last call. It must be at the last step.
    pub fn take_inputs(&mut self, sim: &mut Sim) {
        let (step, at) = (sim.step_count(), sim.time());
        for input in sim.log.take_inputs() {
            match &input {
                Input::Set(path, to) if self.assignments.len() < MAX_ASSIGNMENTS.min(self.budget / PER_MARK / 4) => {
                    self.assignments.push(Cue { at, set: Some(path.clone()), to: to.clone(), ..Cue::default() })
                }
                _ => _ = self.unrepeatable_from.get_or_insert(at),
            }
            let last = self.keyframes.back_mut().expect("there is always a keyframe");
            last.size += 2 * input.footprint();
            last.inputs.push((step, at, input));
        }
    }

    /// To be called after each new step, with its events.
    pub fn note_step(&mut self, sim: &Sim, events: &[Event]) {
        self.end = (sim.step_count(), sim.time());
        let words = |event: &Event| crate::scene::shortened(&event.kind.to_string(), 100);
        self.marks.extend(events.iter().map(|event| (event.time, words(event), event.kind.parts().0)));
        let last = self.last();
        let due = self.next_copy_time() + if last.size > QUICK_COPY { PATIENCE } else { 0.0 };
        if sim.has_reached(due) || last.size > self.budget / 2 && !last.inputs.is_empty() {
            self.keyframes.push_back(Keyframe::of(sim));
        }
        self.keep_to_budget();
    }

    /// Does `work` on this thread. If a copy of `sim` is due, another thread makes it meanwhile.
    pub fn copy_during<T>(&mut self, sim: &Sim, work: impl FnOnce() -> T) -> T {
        let step = sim.step_count();
        let has_had_inputs = Self::has_new_inputs(sim) || self.last().inputs.last().is_some_and(|&(at, ..)| at == step);
        if step != self.end.0 || has_had_inputs || !sim.has_reached(self.next_copy_time()) {
            return work();
        }
        let outcome = rayon::in_place_scope(|scope| {
            scope.spawn(|_| self.keyframes.push_back(Keyframe::of(sim)));
            work()
        });
        self.keep_to_budget();
        outcome
    }

    fn last(&self) -> &Keyframe {
        &self.keyframes[self.keyframes.len() - 1]
    }

    fn next_copy_time(&self) -> f64 {
        let last = self.last();
        last.sim.time() + (WANTED_SPAN * last.size as f64 / self.budget as f64).clamp(SPACING[0], SPACING[1])
    }

    fn keep_to_budget(&mut self) {
        let surplus = self.marks.len().saturating_sub(MAX_MARKS.min(self.budget / PER_MARK / 16));
        self.marks.drain(..surplus);
        while self.size() > self.budget && self.keyframes.len() > 1 {
            self.keyframes.pop_front();
        }
    }

    /// The way to `step`, or to the nearest that is kept. It starts from a copy of `near` if that saves work.
    pub fn restoration(&self, step: u64, near: Option<&Sim>) -> Restoration {
        let step = step.clamp(self.steps()[0], self.end.0);
        let Keyframe { sim, inputs, .. } = &self.keyframes[self.keyframe_before(step)];
        let start = near.filter(|near| (sim.step_count()..=step).contains(&near.step_count())).unwrap_or(sim);
        let inputs = inputs.iter().filter(|(at, ..)| (start.step_count()..step).contains(at));
        Restoration { sim: start.clone(), inputs: inputs.map(|(at, _, input)| (*at, input.clone())).collect(), step }
    }

    #[cfg(test)]
    pub fn restore(&self, step: u64) -> Sim {
        self.restoration(step, None).run(&|| true)
    }

    /// All that is kept, to be run again by itself.
    pub fn replay(&self) -> Replay {
        self.replay_from(&self.keyframes[0].sim)
    }

    /// The same from the step at which `restored` is.
    pub fn replay_from(&self, restored: &Sim) -> Replay {
        Replay { drive: self.drive_from(restored.step_count()), sim: restored.clone() }
    }

    /// Cues that set all that was set before `time`.
    pub fn cues_before(&self, time: f64) -> impl Iterator<Item = &Cue> {
        self.assignments.iter().filter(move |cue| cue.at < time)
    }

    /// The paths that were set, with their values. Where one comes again, the last holds.
    pub fn values_set(&self) -> impl Iterator<Item = (&str, &Value)> {
        // The cues have the start of a long run, and the keyframes its end.
        let early = self.assignments.iter().filter_map(|cue| Some((cue.set.as_deref()?, &cue.to)));
        early.chain(self.keyframes.iter().flat_map(|keyframe| &keyframe.inputs).filter_map(|(.., input)| match input {
            Input::Set(path, to) => Some((path.as_str(), to)),
            _ => None,
        }))
    }

    /// Whether cues can repeat all that was done to the sim before `time`.
    pub fn is_repeatable_before(&self, time: f64) -> bool {
        self.unrepeatable_from.is_none_or(|at| at >= time)
    }

    fn keyframe_before(&self, step: u64) -> usize {
        self.keyframes.partition_point(|keyframe| keyframe.sim.step_count() <= step).saturating_sub(1)
    }
}

/// All that another thread needs to restore a step.
pub struct Restoration {
    sim: Sim,
    /// Each with the step at which it came.
    inputs: VecDeque<(u64, Input)>,
    step: u64,
}

impl Restoration {
    /// Takes the steps, for as long as they are wanted.
    pub fn run(self, is_wanted: &dyn Fn() -> bool) -> Sim {
        let Self { mut sim, mut inputs, step } = self;
        while sim.step_count() < step && is_wanted() {
            while let Some((_, input)) = inputs.pop_front_if(|(at, _)| *at == sim.step_count()) {
                sim.replay(&input);
            }
            sim.step();
            sim.take_events();
        }
        sim
    }
}

impl Keyframe {
    fn of(sim: &Sim) -> Self {
        Self { sim: sim.clone(), size: 2 * size_of::<Self>() + sim.footprint(), inputs: Vec::new() }
    }
}
