//! Going to another step of the history, on a thread of its own.

use std::time::{Duration, Instant};

use crate::app::work::Work;
use crate::sim::{History, Sim};

/// While the timeline is dragged, a step that is no longer sought is still shown if it can be restored in this time.
const GRACE: Duration = Duration::from_millis(300);

#[derive(Default)]
pub struct Seek {
    sought: Option<u64>,
    under_way: Option<Attempt>,
}

struct Attempt {
    step: u64,
    started: Instant,
    work: Work<Sim>,
}

impl Seek {
    pub fn sought(&self) -> Option<u64> {
        self.sought
    }

    pub fn aim_at(&mut self, step: u64) {
        self.sought = Some(step);
    }

    /// Returns the run at a step that has been sought, if that is ready within `patience`. `shown` is what it is to
    /// replace, and `is_restored` says that this is just as `history` has it.
    pub fn pursue(&mut self, history: &History, shown: &Sim, is_restored: bool, patience: Duration) -> Option<Sim> {
        let [first, last] = history.steps();
        let step = self.sought?.clamp(first, last);
        if step == shown.step_count() {
            *self = Self::default();
            return None;
        }
        self.under_way.take_if(|attempt| attempt.step != step && attempt.started.elapsed() > GRACE);
        let attempt = self.under_way.get_or_insert_with(|| {
            let restoration = history.restoration(step, is_restored.then_some(shown));
            Attempt { step, started: Instant::now(), work: Work::start(|is_wanted| restoration.run(is_wanted)) }
        });
        let restored = attempt.work.wait(patience)?;
        self.sought.take_if(|_| attempt.step == step);
        self.under_way = None;
        restored
    }
}
