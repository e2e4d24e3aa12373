//! The bar that a long run shows on a terminal.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// A run that ends sooner shows none.
const PATIENCE: Duration = Duration::from_millis(500);
const PARTS: f64 = 10_000.0;

pub struct Progress {
    seconds: f64,
    /// `None` if no bar is wanted.
    started: Option<Instant>,
    bar: Option<ProgressBar>,
}

impl Progress {
    /// With `prints_lines`, a bar would be torn by them if they go to the terminal too.
    pub fn new(seconds: f64, prints_lines: bool) -> Self {
        let is_wanted = std::io::stderr().is_terminal() && !(prints_lines && std::io::stdout().is_terminal());
        Self { seconds, started: is_wanted.then(Instant::now), bar: None }
    }

    pub fn show(&mut self, time: f64) {
        if self.started.is_some_and(|started| started.elapsed() > PATIENCE) {
            let bar = self.bar.get_or_insert_with(|| {
                let style = ProgressStyle::with_template("{wide_bar} {percent:>3} %, {eta} left")
                    .expect("the template is valid");
                ProgressBar::new(PARTS as u64).with_style(style).with_finish(ProgressFinish::AndClear)
            });
            bar.set_position((PARTS * time / self.seconds) as u64);
        }
    }
}
