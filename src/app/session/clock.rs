//! Fits fixed steps into real time.

/// A frame longer than this (s) counts as this long, so a stall is not made up for afterwards.
const LONGEST_FRAME: f64 = 0.2;
/// A frame stops stepping once it has spent this long (s) on it. The simulation then runs slow, but the window responds.
pub const STEPPING_BUDGET: f64 = 0.025;

/// An accumulator of real time, from which whole steps are taken.
#[derive(Clone, Copy)]
pub struct Clock {
    /// By how many steps real time is ahead of the simulation. It is below one between frames.
    owed: f64,
    /// The share of real time that the simulation keeps up with, smoothed.
    pace: f64,
}

impl Default for Clock {
    fn default() -> Self {
        Self { owed: 0.0, pace: 1.0 }
    }
}

impl Clock {
    /// Calls `step` for each step that fits in `elapsed` more seconds. `step` returns the seconds that it took.
    pub fn advance(&mut self, elapsed: f64, step_time: f64, mut step: impl FnMut() -> f64) {
        self.owed += elapsed.min(LONGEST_FRAME) / step_time;
        let (mut spent, mut simulated) = (0.0, 0.0);
        while self.owed >= 1.0 && spent < STEPPING_BUDGET {
            spent += step();
            simulated += step_time;
            self.owed -= 1.0;
        }
        let kept_up = self.owed < 1.0 && elapsed <= LONGEST_FRAME;
        self.owed = self.owed.fract();
        let pace = if kept_up { 1.0 } else { simulated / elapsed };
        self.pace += (pace - self.pace) * elapsed.min(LONGEST_FRAME);
    }

    /// Lets `elapsed` seconds pass in which a step has not ended.
    pub fn stall(&mut self, elapsed: f64) {
        self.pace -= self.pace * elapsed.min(LONGEST_FRAME);
    }

    /// Where between the poses before and after the last step to draw, from 0 to 1.
    pub fn interpolation(&self) -> f64 {
        self.owed
    }

    pub fn pace(&self) -> f64 {
        self.pace
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The steps taken in each of 600 frames, where a frame lasts as long as its steps and its drawing.
    fn steps_per_frame(clock: &mut Clock, drawing: f64, step_cost: f64) -> Vec<u32> {
        let mut elapsed = drawing;
        let frame = |_| {
            let mut steps = 0;
            clock.advance(elapsed, 1.0 / 60.0, || {
                steps += 1;
                step_cost
            });
            elapsed = drawing + f64::from(steps) * step_cost;
            steps
        };
        (0..600).map(frame).collect()
    }

    #[test]
    fn a_fast_machine_keeps_real_time_at_any_frame_rate() {
        for frame_rate in [23.0, 60.0, 144.0] {
            let mut clock = Clock::default();
            let steps: u32 = steps_per_frame(&mut clock, 1.0 / frame_rate, 0.0).iter().sum();
            assert!((f64::from(steps) + clock.interpolation() - 600.0 * 60.0 / frame_rate).abs() < 1e-6);
        }
    }

    #[test]
    fn a_slow_machine_slows_down_instead_of_spiralling() {
        let mut clock = Clock::default();
        assert_eq!(steps_per_frame(&mut clock, 0.02, 0.05).iter().max(), Some(&1));
        assert!((clock.pace() - 1.0 / 60.0 / 0.07).abs() < 1e-3);
    }
}
