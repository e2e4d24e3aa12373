//! The plotted paths' values at every step of the history, and as they were in the run before.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crate::output::csv;
use crate::scene::Value;
use crate::sim::{History, Sim};

pub struct Trace {
    pub path: String,
    /// A value for each of [`Traces::times`], which is NaN where it is not known.
    pub values: VecDeque<f64>,
    /// A value for each of [`Traces::earlier_times`], or none if the path was not plotted then.
    pub earlier: VecDeque<f64>,
    /// Whether its past has yet to be read from the history.
    is_new: bool,
}

#[derive(Default)]
pub struct Traces {
    all: Vec<Trace>,
    /// The time (s) of each step of the present run that is kept.
    times: VecDeque<f64>,
    /// The same for the run before the last reset or branch.
    earlier_times: VecDeque<f64>,
    /// The step of the first of `times`.
    first_step: u64,
    /// Replays the history to give new traces their past.
    reader: Option<Sim>,
}

fn read(sim: &Sim, path: &str) -> f64 {
    sim.number_at(path).unwrap_or(f64::NAN)
}

impl Traces {
    pub fn all(&self) -> &[Trace] {
        &self.all
    }

    pub fn times(&self) -> &VecDeque<f64> {
        &self.times
    }

    pub fn earlier_times(&self) -> &VecDeque<f64> {
        &self.earlier_times
    }

    /// Keeps a trace for each of `paths`, and no others.
    pub fn follow(&mut self, paths: &[String]) {
        if self.all.iter().map(|trace| &trace.path).eq(paths) {
            return;
        }
        let mut old = std::mem::take(&mut self.all);
        let trace = |path: &String| match old.iter().position(|trace| trace.path == *path) {
            Some(index) => old.swap_remove(index),
            None => Trace {
                path: path.clone(),
                values: vec![f64::NAN; self.times.len()].into(),
                earlier: VecDeque::new(),
                is_new: true,
            },
        };
        (self.all, self.reader) = (paths.iter().map(trace).collect(), None);
    }

    /// Adds the step that follows the last, and forgets those before `first_kept`.
    pub fn sample(&mut self, sim: &Sim, first_kept: u64) {
        let gone = (first_kept.saturating_sub(self.first_step) as usize).min(self.times.len());
        self.times.drain(..gone);
        self.times.push_back(sim.time());
        self.first_step = sim.step_count() + 1 - self.times.len() as u64;
        for trace in &mut self.all {
            trace.values.drain(..gone);
            trace.values.push_back(read(sim, &trace.path));
        }
    }

    /// A run that has hardly gone on from `step` would only push out the one worth comparing with.
    pub fn is_worth_keeping_after(&self, step: u64) -> bool {
        self.times.len() as u64 > step.saturating_sub(self.first_step) + 10
    }

    /// The run so far becomes the earlier one, and the present one keeps the steps before `step`.
    pub fn branch(&mut self, step: u64) {
        let kept = step.saturating_sub(self.first_step) as usize;
        if self.is_worth_keeping_after(step) {
            self.earlier_times.clone_from(&self.times);
            self.all.iter_mut().for_each(|trace| trace.earlier.clone_from(&trace.values));
        }
        self.times.truncate(kept);
        self.all.iter_mut().for_each(|trace| trace.values.truncate(kept));
        self.reader = None;
    }

    pub fn forget_earlier(&mut self) {
        self.earlier_times.clear();
        self.all.iter_mut().for_each(|trace| trace.earlier.clear());
    }

    pub fn is_backfilling(&self) -> bool {
        self.all.iter().any(|trace| trace.is_new)
    }

    /// Replays the history for about `time_limit`, and fills in the new traces' past from it.
    pub fn backfill(&mut self, history: &History, time_limit: Duration) {
        let started = Instant::now();
        while self.is_backfilling() && started.elapsed() < time_limit {
            let step = self.reader.as_ref().map_or(0, |sim| sim.step_count() + 1);
            let sim = history.restore(step, self.reader.take());
            let (index, is_last) =
                ((sim.step_count() - self.first_step) as usize, sim.step_count() == history.steps()[1]);
            for trace in self.all.iter_mut().filter(|trace| trace.is_new) {
                (trace.values[index], trace.is_new) = (read(&sim, &trace.path), !is_last);
            }
            self.reader = (!is_last).then_some(sim);
        }
    }

    /// The memory used, in bytes, allowing for the room that growing lists keep.
    pub fn size(&self) -> usize {
        2 * size_of::<f64>() * (self.times.len() + self.earlier_times.len()) * (self.all.len() + 1)
    }

    /// The same table that `derrick run --csv` writes for these paths.
    pub fn to_csv(&self) -> String {
        let paths: Vec<String> = self.all.iter().map(|trace| trace.path.clone()).collect();
        let cell = |number: f64| if number.is_nan() { Value::Absent } else { number.into() };
        let rows = self
            .times
            .iter()
            .enumerate()
            .map(|(index, &time)| csv::row(time, self.all.iter().map(|trace| cell(trace.values[index]))));
        csv::table([csv::header(&paths)].into_iter().chain(rows))
    }
}
