//! The thread that takes the steps, so that a slow one does not hold up the window.

use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::time::{Duration, Instant};

use crate::physics::Profile;
use crate::sim::Sim;

pub struct Stepped {
    pub sim: Sim,
    pub profile: Profile,
    /// What the whole step took.
    pub seconds: f64,
}

/// Dropping it leaves any step that is under way to end unheard.
pub struct Stepper {
    to_step: Sender<Sim>,
    stepped: Receiver<Stepped>,
    is_busy: bool,
}

impl Default for Stepper {
    fn default() -> Self {
        let ((to_step, sims), (results, stepped)) = (channel::<Sim>(), channel());
        std::thread::spawn(move || {
            for mut sim in sims {
                let (started, profile) = (Instant::now(), sim.profiled_step());
                _ = results.send(Stepped { sim, profile, seconds: started.elapsed().as_secs_f64() });
            }
        });
        Self { to_step, stepped, is_busy: false }
    }
}

impl Stepper {
    pub fn is_busy(&self) -> bool {
        self.is_busy
    }

    pub fn start(&mut self, sim: Sim) {
        // If the thread is gone, `wait` finds that out.
        _ = self.to_step.send(sim);
        self.is_busy = true;
    }

    /// `None` if no step is under way, or if it still is after this long.
    pub fn wait(&mut self, patience: Duration) -> Option<Stepped> {
        let stepped = match self.is_busy.then(|| self.stepped.recv_timeout(patience))? {
            Ok(stepped) => stepped,
            Err(RecvTimeoutError::Timeout) => return None,
            // The window's own handling of a fault writes the recovery copy.
            Err(RecvTimeoutError::Disconnected) => panic!("a step of the simulation has failed"),
        };
        self.is_busy = false;
        Some(stepped)
    }
}
