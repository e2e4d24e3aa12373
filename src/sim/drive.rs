//! What a person did in the part of a run that has been rewound, to be done again in the next.

use std::collections::VecDeque;

use super::Sim;
use super::event::Input;

/// It goes by time and not by step, so that it outlasts a change of the rate.
pub struct Drive {
    /// Each with its time, in s.
    inputs: VecDeque<(f64, Input)>,
    /// s: when the person stopped.
    end: f64,
}

impl Drive {
    /// Edits are left out, since the next run starts with the scene as it is by then.
    pub(super) fn new(inputs: impl Iterator<Item = (f64, Input)>, end: f64) -> Self {
        Self { inputs: inputs.filter(|(_, input)| !matches!(input, Input::Sync(..) | Input::Place(..))).collect(), end }
    }

    pub fn followed_by(mut self, rest: Option<Self>) -> Self {
        if let Some(rest) = rest {
            self.end = self.end.max(rest.end);
            self.inputs.extend(rest.inputs);
        }
        self
    }

    /// Gives `sim` the inputs that are due before its next step. Returns whether that step is a part of the drive.
    pub fn repeat(&mut self, sim: &mut Sim) -> bool {
        while let Some((_, input)) = self.inputs.pop_front_if(|(time, _)| sim.has_reached(*time)) {
            sim.take_input(&input);
        }
        !sim.has_reached(self.end)
    }
}
