//! Decides in which step each cue acts.

use std::ops::Range;

use crate::sim::clock::Clock;

#[derive(Clone, Default)]
pub struct Cues {
    /// Cues before this time, in s, have acted.
    done_until: f64,
}

impl Cues {
    /// The times of the cues that act now. Successive ranges meet exactly, even when the rate changes.
    pub fn advance(&mut self, clock: &Clock) -> Range<f64> {
        std::mem::replace(&mut self.done_until, clock.middle_of_step())..self.done_until
    }
}
