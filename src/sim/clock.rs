//! Simulated time.

/// Time is worked out from the number of steps since the rate last changed, so it gathers no rounding error.
#[derive(Clone)]
pub struct Clock {
    step: u64,
    /// Steps a second.
    rate: f64,
    /// The step, and the time in s, at which the rate last changed.
    base_step: u64,
    base_time: f64,
}

impl Clock {
    pub fn new(rate: f64) -> Self {
        Self { step: 0, rate, base_step: 0, base_time: 0.0 }
    }

    /// The number of steps that have been completed.
    pub fn step_count(&self) -> u64 {
        self.step
    }

    /// The length of a step, in s.
    pub fn step_time(&self) -> f64 {
        self.rate.recip()
    }

    /// The time at the end of the last completed step, in s.
    pub fn time(&self) -> f64 {
        self.time_at(self.step)
    }

    /// The time at the end of the step that is under way or comes next, in s.
    pub fn end_of_step(&self) -> f64 {
        self.time_at(self.step + 1)
    }

    /// The time half way through the next step, in s. Any earlier time is nearer to the present than to that step's
    /// end.
    pub fn middle_of_step(&self) -> f64 {
        self.time() + self.step_time() / 2.0
    }

    pub fn tick(&mut self) {
        self.step += 1;
    }

    pub fn set_rate(&mut self, rate: f64) {
        if rate != self.rate {
            *self = Self { step: self.step, rate, base_step: self.step, base_time: self.time() };
        }
    }

    fn time_at(&self, step: u64) -> f64 {
        self.base_time + (step - self.base_step) as f64 / self.rate
    }
}
