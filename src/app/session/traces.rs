//! The plotted paths' values at every step of the history. A new path's past is read from it on another thread.

use std::time::Duration;

use indexmap::IndexSet;

use super::curves::Curves;
use crate::app::work::Work;
use crate::sim::{History, Sim};

#[derive(Default)]
pub struct Traces {
    curves: Curves,
    /// The step of the curves' first values.
    first_step: u64,
    /// The paths whose past is not known yet.
    unread: IndexSet<String>,
    /// Their past, and the step at which it starts.
    reading: Option<(Work<Curves>, u64)>,
}

impl Traces {
    pub fn curves(&self) -> &Curves {
        &self.curves
    }

    /// Keeps a trace for each of `paths`, and no others.
    pub fn follow(&mut self, paths: &[String]) {
        if self.curves.by_path.keys().eq(paths) {
            return;
        }
        let mut old = std::mem::take(&mut self.curves.by_path);
        for path in IndexSet::<_>::from_iter(paths) {
            let values = old.swap_remove(path).unwrap_or_else(|| {
                self.unread.insert(path.clone());
                self.reading = None;
                vec![f64::NAN; self.curves.times.len()].into()
            });
            self.curves.by_path.insert(path.clone(), values);
        }
        self.unread.retain(|path| paths.contains(path));
    }

    /// Adds the step that follows the last, and forgets those before `first_kept`.
    pub fn sample(&mut self, sim: &Sim, first_kept: u64) {
        let gone = (first_kept.saturating_sub(self.first_step) as usize).min(self.curves.times.len());
        self.curves.columns_mut().for_each(|column| _ = column.drain(..gone));
        self.curves.sample(sim);
        self.first_step = sim.step_count() + 1 - self.curves.times.len() as u64;
    }

    /// How many steps there are from `step` on.
    pub fn count_from(&self, step: u64) -> usize {
        self.curves.times.len().saturating_sub(step.saturating_sub(self.first_step) as usize)
    }

    /// Keeps the steps before `step`.
    pub fn cut_at(&mut self, step: u64) {
        let kept = step.saturating_sub(self.first_step) as usize;
        self.curves.columns_mut().for_each(|column| column.truncate(kept));
        self.reading = None;
    }

    pub fn is_backfilling(&self) -> bool {
        !self.unread.is_empty()
    }

    /// The curves whose past is known.
    pub fn whole_curves(&self) -> Curves {
        let mut curves = self.curves.clone();
        curves.by_path.retain(|path, _| !self.unread.contains(path));
        curves
    }

    /// Has the new traces' past read from `history`, and takes it once it is ready.
    pub fn backfill(&mut self, history: &History) {
        if !self.is_backfilling() {
            self.reading = None;
            return;
        }
        let (work, first_read) = self.reading.get_or_insert_with(|| {
            let (replay, paths) = (history.replay(), self.unread.iter().cloned().collect());
            (Work::start(move |is_wanted| Curves::of(replay, paths, |_| is_wanted())), history.steps()[0])
        });
        let Some(past) = work.wait(Duration::ZERO) else { return };
        let forgotten = self.first_step.saturating_sub(*first_read) as usize;
        let unknown = first_read.saturating_sub(self.first_step) as usize;
        for (path, read) in past.unwrap_or_default().by_path {
            let values = self.curves.by_path.get_mut(&path).into_iter().flatten().skip(unknown);
            values.zip(read.into_iter().skip(forgotten)).for_each(|(value, read)| *value = read);
        }
        (self.unread, self.reading) = Default::default();
    }
}
