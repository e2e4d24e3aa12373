//! Where real time goes: in each phase of a step, and in the rest of a frame.

use std::collections::VecDeque;

use crate::physics::{Phase, Profile};

/// How many of the latest frames' times are kept.
const KEPT_FRAMES: usize = 120;
/// The weight of the latest step in the moving averages.
const SMOOTHING: f64 = 0.04;

/// All times are in seconds.
#[derive(Default)]
pub struct Profiler {
    /// The moving average of each phase of the physics, and then of the rest of the step.
    phases: [f64; Phase::NAMES.len() + 1],
    /// The latest frames' times, without their steps and without the graphics driver.
    frames: VecDeque<f64>,
    /// What the steps of the present frame took.
    stepping: f64,
}

impl Profiler {
    /// Each phase's name, and its mean time in a step.
    pub fn phases(&self) -> impl Iterator<Item = (&'static str, f64)> {
        Phase::NAMES.into_iter().chain(["Controls, scripts"]).zip(self.phases)
    }

    pub fn median_and_longest_frame(&self) -> Option<[f64; 2]> {
        let mut sorted = Vec::from(self.frames.clone());
        sorted.sort_by(f64::total_cmp);
        Some([*sorted.get(sorted.len() / 2)?, *sorted.last()?])
    }

    pub(super) fn start_frame(&mut self) {
        self.stepping = 0.0;
    }

    /// The present frame has waited this long for a step.
    pub(super) fn record_wait(&mut self, seconds: f64) {
        self.stepping += seconds;
    }

    /// `seconds` is what the whole step took, of which `profile` covers the physics.
    pub(super) fn record_step(&mut self, profile: &Profile, seconds: f64) {
        let rest = seconds - profile.seconds.iter().sum::<f64>();
        for (mean, latest) in self.phases.iter_mut().zip(profile.seconds.into_iter().chain([rest])) {
            *mean += SMOOTHING * (latest - *mean);
        }
    }

    /// The frame took `seconds`, with its steps but without the graphics driver.
    pub(super) fn finish_frame(&mut self, seconds: f64) {
        self.frames.push_back(seconds - self.stepping);
        self.frames.drain(..self.frames.len().saturating_sub(KEPT_FRAMES));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_and_old_frames_do_not_count() {
        let mut profiler = Profiler::default();
        assert_eq!(profiler.median_and_longest_frame(), None);
        for own in [99.0, 5.0].into_iter().chain([2.0; KEPT_FRAMES - 1]) {
            // One step is taken by hand between two frames, and two are taken in the frame.
            profiler.record_wait(7.0);
            profiler.start_frame();
            (0..2).for_each(|_| profiler.record_wait(7.0));
            profiler.finish_frame(14.0 + own);
        }
        assert_eq!(profiler.median_and_longest_frame(), Some([2.0, 5.0]));
    }
}
