//! Where a step's time goes. Nothing in the simulation depends on it.

use std::time::Instant;

#[derive(Clone, Copy)]
pub enum Phase {
    Contacts,
    Islands,
    Solving,
    Impacts,
    Soft,
    Finishing,
}

impl Phase {
    pub const NAMES: [&str; 6] = ["Contacts", "Islands", "Solving", "Impacts", "Soft bodies", "Triggers, sleep"];
}

#[derive(Clone)]
pub struct Profile {
    /// The time that each phase took in the last step.
    pub seconds: [f64; Phase::NAMES.len()],
    since: Instant,
}

impl Profile {
    pub fn start() -> Self {
        Self { seconds: Default::default(), since: Instant::now() }
    }

    /// Counts the time since the last call toward `phase`.
    pub(super) fn finish(&mut self, phase: Phase) {
        let now = Instant::now();
        self.seconds[phase as usize] += (now - std::mem::replace(&mut self.since, now)).as_secs_f64();
    }
}
