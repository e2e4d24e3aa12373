//! Work that is done on a thread of its own, so that the window goes on.

use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::time::Duration;

/// What a thread is making. Dropping it leaves the thread to finish unheard.
pub struct Work<T> {
    result: Receiver<T>,
    /// The thread has the other reference, and can tell by that whether anyone still waits.
    _interest: Arc<()>,
}

impl<T: Send + 'static> Work<T> {
    /// `make` is given a way to ask whether its result is still wanted.
    pub fn start(make: impl FnOnce(&dyn Fn() -> bool) -> T + Send + 'static) -> Self {
        let ((sender, result), interest) = (channel(), Arc::new(()));
        let work = Self { result, _interest: interest.clone() };
        std::thread::spawn(move || sender.send(make(&|| Arc::strong_count(&interest) > 1)));
        work
    }

    /// `None` if the work still goes on after this long. The inner `None` says that its thread has failed.
    pub fn wait(&self, patience: Duration) -> Option<Option<T>> {
        match self.result.recv_timeout(patience) {
            Err(RecvTimeoutError::Timeout) => None,
            outcome => Some(outcome.ok()),
        }
    }
}
