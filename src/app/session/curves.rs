//! The values of some paths at each step of a run.

use std::collections::VecDeque;

use indexmap::IndexMap;

use crate::output::csv;
use crate::scene::Value;
use crate::sim::{Replay, Sim};

#[derive(Clone, Default)]
pub struct Curves {
    /// s: the time of each step.
    pub times: VecDeque<f64>,
    /// A value for each of `times`, which is NaN where it is not known.
    pub by_path: IndexMap<String, VecDeque<f64>>,
}

impl Curves {
    /// Plays `replay` through, for as long as `goes_on` says so of each step.
    pub fn of(mut replay: Replay, paths: Vec<String>, mut goes_on: impl FnMut(&Sim) -> bool) -> Self {
        let by_path = paths.into_iter().map(|path| (path, VecDeque::new())).collect();
        let mut curves = Self { times: VecDeque::new(), by_path };
        loop {
            curves.sample(replay.sim());
            if !(goes_on(replay.sim()) && replay.step()) {
                return curves;
            }
        }
    }

    pub(super) fn sample(&mut self, sim: &Sim) {
        self.times.push_back(sim.time());
        self.by_path.iter_mut().for_each(|(path, values)| values.push_back(sim.number_at(path).unwrap_or(f64::NAN)));
    }

    /// The times, and then each path's values.
    pub(super) fn columns_mut(&mut self) -> impl Iterator<Item = &mut VecDeque<f64>> {
        [&mut self.times].into_iter().chain(self.by_path.values_mut())
    }

    /// The memory used, in bytes, allowing for the room that growing lists keep.
    pub(super) fn size(&self) -> usize {
        2 * size_of::<f64>() * self.times.len() * (self.by_path.len() + 1)
    }

    /// The same table that `derrick run --csv` writes for these paths.
    pub fn to_csv(&self) -> String {
        let header = csv::line(csv::time_and(self.by_path.keys()).map(Value::Text));
        let cell = |number: f64| if number.is_nan() { Value::Absent } else { number.into() };
        let row = |(index, &time)| csv::row(time, self.by_path.values().map(|values| cell(values[index])));
        csv::table([header].into_iter().chain(self.times.iter().enumerate().map(row)))
    }
}
