//! Holds events and inputs until they are taken.

use super::input::Input;
use super::kind::{Event, EventKind};
use crate::sim::clock::Clock;

/// The most events that are carried over from one step to the next.
const KEPT_EVENTS: usize = 1024;

#[derive(Clone, Default)]
pub struct Log {
    events: Vec<Event>,
    /// `None` unless a history has asked for the inputs.
    inputs: Option<Vec<Input>>,
    /// What has been said that is said only once.
    said: Vec<String>,
}

impl Log {
    /// Adds an event of the step that is under way or comes next.
    pub fn add(&mut self, clock: &Clock, kind: EventKind) {
        self.events.push(Event { time: clock.end_of_step(), kind });
    }

    /// Adds a line of text for the user.
    pub fn add_line(&mut self, clock: &Clock, text: String) {
        self.add(clock, EventKind::Log { text });
    }

    /// For what holds of every copy of a body.
    pub fn add_inaccuracy_once(&mut self, clock: &Clock, text: String) {
        if !self.said.contains(&text) {
            self.said.push(text.clone());
            self.add(clock, EventKind::Inaccuracy { text });
        }
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    /// Bounds the memory of a program that steps and never takes the events.
    pub fn drop_old_events(&mut self) {
        self.events.drain(..self.events.len().saturating_sub(KEPT_EVENTS));
    }

    pub fn start_recording(&mut self) {
        self.inputs = Some(Vec::new());
    }

    /// Keeps an input if recording is on. Only then is `input` called.
    pub fn record(&mut self, input: impl FnOnce() -> Input) {
        if let Some(inputs) = &mut self.inputs {
            inputs.push(input());
        }
    }

    /// The number of inputs that have not been taken yet.
    pub fn recorded_count(&self) -> usize {
        self.inputs.as_ref().map_or(0, Vec::len)
    }

    pub fn forget_inputs_after(&mut self, count: usize) {
        self.inputs.iter_mut().for_each(|inputs| inputs.truncate(count));
    }

    pub fn take_inputs(&mut self) -> Vec<Input> {
        self.inputs.as_mut().map(std::mem::take).unwrap_or_default()
    }
}
