//! The bar that a long run shows on a terminal.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A run that ends sooner than this shows no bar.
const DELAY: Duration = Duration::from_millis(500);
/// The bar's resolution.
const PARTS: f64 = 10_000.0;

pub struct Progress {
    /// The simulated time at which the run ends.
    seconds: f64,
    /// `None` if no bar is wanted.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// `prints_lines` says that the run writes to standard output as it goes, which on a terminal would tear the bar.
    pub fn new(seconds: f64, prints_lines: bool) -> Self {
        let is_wanted = std::io::stderr().is_terminal() && !(prints_lines && std::io::stdout().is_terminal());
        Self { seconds, started: is_wanted.then(Instant::now), bar: None }
    }

    pub fn show(&mut self, time: f64) {
        if self.started.is_some_and(|started| started.elapsed() > DELAY) {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{wide_bar} {percent:>3} %, {eta} left")
                    .expect("the template is valid");
                ProgressBar::new(PARTS as u64).with_style(style).with_finish(ProgressFinish::AndClear)
            });
            bar.set_position((PARTS * time / self.seconds) as u64);
        }
    }
}
