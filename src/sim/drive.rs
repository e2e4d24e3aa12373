//! What a person did in a part of a run, to be done again in another.

use std::collections::VecDeque;

use super::Sim;
use super::event::Input;
use crate::scene::Scene;

/// It goes by time and not by step, so that it outlasts a change of the rate.
#[derive(Clone)]
pub struct Drive {
    /// Each with its time, in s.
    pub(super) inputs: VecDeque<(f64, Input)>,
    /// s: when the person stopped.
    pub(super) end: f64,
}

impl Drive {
    /// For a run that starts with the scene as it is after those edits.
    pub(super) fn without_edits(mut self) -> Self {
        self.inputs.retain(|(_, input)| !matches!(input, Input::Sync(..) | Input::Place(..)));
        self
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

/// A run that can be gone through again by itself.
#[derive(Clone)]
pub struct Replay {
    pub(super) sim: Sim,
    pub(super) drive: Drive,
}

impl Replay {
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// How many steps are left, at the present rate.
    pub fn length(&self) -> usize {
        ((self.drive.end - self.sim.time()) / self.sim.step_time()).round() as usize
    }

    pub fn followed_by(self, rest: Option<Drive>) -> Self {
        Self { drive: self.drive.followed_by(rest), ..self }
    }

    /// The same drive in another scene. If the run's start has been forgotten, the scene changes where it is taken up.
    pub fn in_scene(&self, scene: &Scene) -> Self {
        let mut sim = if self.sim.step_count() == 0 { Sim::new(scene) } else { self.sim.clone() };
        sim.sync(scene);
        Self { sim, drive: self.drive.clone().without_edits() }
    }

    /// Takes the next step, and returns whether there was one.
    pub fn step(&mut self) -> bool {
        let goes_on = self.drive.repeat(&mut self.sim);
        if goes_on {
            self.sim.step();
            self.sim.take_events();
            self.sim.log.take_inputs();
        }
        goes_on
    }
}
