//! Ctrl+C during a run.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

/// What shells report for a program that Ctrl+C has ended.
pub const EXIT_STATUS: u8 = 130;

/// The first Ctrl+C asks the run to end after the present step, so that its output is whole. A second one ends the
/// process at once.
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn watch() -> Self {
        let has_come = Arc::new(AtomicBool::new(false));
        let flag = has_come.clone();
        // This fails only if a program that calls `main` has a handler of its own, which then stays.
        _ = ctrlc::set_handler(move || {
            if flag.swap(true, Ordering::Relaxed) {
                std::process::exit(EXIT_STATUS.into());
            }
        });
        Self(has_come)
    }

    pub fn has_come(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
