//! `derrick run`.

use std::io::{self, BufWriter, Write};
use std::num::NonZeroU64;
use std::path::{Path, PathBuf};
use std::time::Instant;

use clap::Args;

use super::changes::parse_setting;
use super::destination::Destination;
use super::failure::{Failure, refuse_if_any};
use super::interrupt::Interrupt;
use super::progress::Progress;
use super::report;
use super::table::Table;
use crate::output::csv;
use crate::scene::{Scene, Value, shortened};
use crate::sim::{Event, EventKind, Sim};

pub const SCENE_HELP: &str = "A scene file, or the name of a built-in scene as `derrick scenes` lists them";

#[derive(Args)]
pub struct Options {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// How long to simulate, rounded to the nearest step
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seconds)]
    seconds: f64,
    /// Change the scene before it starts. VALUE is TOML, and a bare word is text
    #[arg(long, value_name = "PATH=VALUE", num_args = 1.., value_parser = parse_setting)]
    set: Vec<(String, Value)>,
    /// Print one JSON object a line instead of a summary
    #[arg(long)]
    jsonl: bool,
    /// Report step 0, every Nth step and the last
    #[arg(long, value_name = "N", allow_negative_numbers = true, default_value = "1")]
    every: NonZeroU64,
    /// The result is the same for any number [default: one a core]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
    /// Also write a table of the probes, or with - print it
    #[arg(long, value_name = "FILE", requires = "probe")]
    csv: Option<PathBuf>,
    /// Paths to tabulate, such as hoist_rope.tension
    #[arg(long, value_name = "PATH", num_args = 1.., requires = "csv")]
    probe: Vec<String>,
}

impl Options {
    fn prints_table(&self) -> bool {
        self.csv.as_deref().is_some_and(Destination::means_standard_output)
    }
}

pub fn run(options: &Options) -> Result<(), Failure> {
    if options.jsonl && options.prints_table() {
        return Err(Failure::Usage("--jsonl and --csv - cannot share standard output; give --csv a file".into()));
    }
    thread_pool(options.threads.map_or(0, usize::from))?.install(|| simulate(options))
}

/// With 0, it has a thread for each core.
pub fn thread_pool(threads: usize) -> Result<rayon::ThreadPool, Failure> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.map_err(|error| Failure::Refused(format!("cannot start the threads: {error}")))
}

/// The scene at `path`, with the changes that `--set` asks for.
pub fn open_changed(path: &Path, changes: &[(String, Value)]) -> Result<Scene, Failure> {
    let scene = super::convert::open_scene(path, true)?;
    if changes.is_empty() {
        return Ok(scene);
    }
    scene.with_changes(changes).map_err(|error| Failure::Usage(format!("--set {error}")))
}

fn simulate(options: &Options) -> Result<(), Failure> {
    let scene = open_changed(&options.scene, &options.set)?;
    options.csv.iter().try_for_each(|path| Destination::refuse_inputs(path, &scene))?;
    let mut sim = Sim::new(&scene);
    drop(scene);
    let interrupt = Interrupt::watch();
    for probe in &options.probe {
        sim.get(probe).map_err(|error| Failure::Usage(format!("--probe {probe}: {error}")))?;
    }
    let columns = csv::time_and(&options.probe);
    let mut table = options.csv.as_ref().map(|path| Table::create(path, columns)).transpose()?;
    let stream: Box<dyn Write> = if options.prints_table() { Box::new(io::stderr()) } else { Box::new(io::stdout()) };
    let mut output = BufWriter::new(stream);
    let (started, mut events, mut event_count, mut failures) = (Instant::now(), Vec::new(), 0, Vec::new());
    let mut progress = Progress::new(options.seconds, options.jsonl || options.prints_table());
    loop {
        let is_last = sim.has_reached(options.seconds) || interrupt.has_come();
        if is_last || sim.step_count() % options.every == 0 {
            if options.jsonl {
                report::write_json_line(&sim, &std::mem::take(&mut events), &mut output)?;
            }
            // A removed object's cells are empty.
            let values = options.probe.iter().map(|probe| sim.get(probe).unwrap_or_default());
            table.as_mut().map(|table| table.add_line(&csv::row(sim.time(), values))).transpose()?;
        }
        if is_last {
            break;
        }
        let new_events = step(&mut sim, &mut failures);
        progress.show(sim.time());
        event_count += new_events.len();
        events.extend(new_events);
        if !options.jsonl {
            events.truncate(report::LISTED);
        }
    }
    drop(progress);
    if !options.jsonl {
        report::write_summary(&sim, &events, event_count, started.elapsed(), &mut output)?;
    }
    output.flush()?;
    refuse_if_any(&failures)?;
    if sim.has_reached(options.seconds) { Ok(()) } else { Err(Failure::interrupted_at(sim.time())) }
}

/// Takes a step and returns its events. Scripts that fail in it are added to `failures`.
pub fn step(sim: &mut Sim, failures: &mut Vec<String>) -> Vec<Event> {
    sim.step();
    let events = sim.take_events();
    let failed = events.iter().filter(|event| matches!(event.kind, EventKind::ScriptError { .. }));
    failures.extend(failed.map(|event| shortened(&event.kind.to_string(), 1000)));
    failures.truncate(report::LISTED);
    events
}

pub fn parse_seconds(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|seconds| (0.0..=1e9).contains(seconds))
        .ok_or("expected a number of seconds from 0 to 1e9".into())
}
