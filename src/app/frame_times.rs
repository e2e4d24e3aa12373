//! How long the latest frames took, without their steps and without the graphics driver.

use std::collections::VecDeque;

const KEPT: usize = 120;

/// All in seconds.
#[derive(Default)]
pub struct FrameTimes {
    latest: VecDeque<f64>,
    /// What the steps of the present frame took.
    stepping: f64,
}

impl FrameTimes {
    pub fn start_frame(&mut self) {
        self.stepping = 0.0;
    }

    pub fn note_step(&mut self, seconds: f64) {
        self.stepping += seconds;
    }

    /// The frame took `seconds`, with its steps but without the driver.
    pub fn finish_frame(&mut self, seconds: f64) {
        self.latest.push_back(seconds - self.stepping);
        self.latest.drain(..self.latest.len().saturating_sub(KEPT));
    }

    pub fn median_and_longest(&self) -> Option<[f64; 2]> {
        let mut sorted = Vec::from(self.latest.clone());
        sorted.sort_by(f64::total_cmp);
        Some([*sorted.get(sorted.len() / 2)?, *sorted.last()?])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn steps_and_old_frames_do_not_count() {
        let mut times = FrameTimes::default();
        assert_eq!(times.median_and_longest(), None);
        for own in [99.0, 5.0].into_iter().chain([2.0; KEPT - 1]) {
            // One by hand between two frames, and two in the frame.
            times.note_step(7.0);
            times.start_frame();
            (0..2).for_each(|_| times.note_step(7.0));
            times.finish_frame(14.0 + own);
        }
        assert_eq!(times.median_and_longest(), Some([2.0, 5.0]));
    }
}
