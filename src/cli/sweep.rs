//! `derrick sweep`.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::channel;

use clap::Args;

use super::changes::{Variation, parse_setting, parse_variation};
use super::destination::Destination;
use super::failure::Failure;
use super::interrupt::Interrupt;
use super::progress::Progress;
use super::run::{SCENE_HELP, open_changed, parse_seconds, thread_pool};
use super::table::Table;
use crate::output::csv;
use crate::scene::{Path, Scene, Value, shortened};
use crate::sim::{EventKind, Sim};

const STATISTICS: [&str; 4] = ["min", "max", "mean", "last"];
const MAX_RUNS: usize = 1_000_000_000;

#[derive(Args)]
pub struct Options {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// How long to simulate each run
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seconds)]
    seconds: f64,
    /// Leave the time before this out of the statistics
    #[arg(long, value_name = "S", default_value = "0", allow_negative_numbers = true, value_parser = parse_seconds)]
    from: f64,
    /// A path and its values, as A,B,C or FROM:TO:COUNT. Every combination is run, and the last changes fastest
    #[arg(long, value_name = "PATH=VALUES", num_args = 1.., required = true, value_parser = parse_variation)]
    vary: Vec<Variation>,
    /// Change the scene for all runs
    #[arg(long, value_name = "PATH=VALUE", num_args = 1.., value_parser = parse_setting)]
    set: Vec<(String, Value)>,
    /// The numbers to measure, such as hoist_rope.tension
    #[arg(long, value_name = "PATH", num_args = 1.., required = true)]
    probe: Vec<String>,
    /// The table to write, or - to print it
    #[arg(long, value_name = "FILE")]
    csv: PathBuf,
    /// Do only runs K, K + N, K + 2N and so on, counted from 1
    #[arg(long, value_name = "K/N", default_value = "1/1", value_parser = parse_shard)]
    shard: (usize, usize),
    /// How many runs go on at once. The table is the same for any number [default: one a core]
    #[arg(long, value_name = "N", allow_negative_numbers = true, value_parser = clap::value_parser!(u16).range(1..=256))]
    threads: Option<u16>,
}

fn parse_shard(text: &str) -> Result<(usize, usize), &'static str> {
    let shard = text.split_once('/').and_then(|(own, all)| Some((own.parse().ok()?, all.parse().ok()?)));
    shard.filter(|(own, all)| (1..=*all).contains(own)).ok_or("expected K/N with K from 1 to N, as in 2/8")
}

/// The cells of one run.
struct Row {
    cells: Vec<Value>,
    has_failed: bool,
}

pub fn sweep(options: &Options) -> Result<(), Failure> {
    let scene = open_changed(&options.scene, &options.set)?;
    let (first, stride) = (options.shard.0 - 1, options.shard.1);
    let count = check(options, &scene)?.saturating_sub(first).div_ceil(stride);
    Destination::refuse_inputs(&options.csv, &scene)?;
    let measured = options.probe.iter().flat_map(|path| STATISTICS.map(|statistic| format!("{statistic}({path})")));
    let columns = options.vary.iter().map(|own| own.path.clone()).chain(measured).chain(["problem".into()]);
    let mut table = Table::create(&options.csv, columns)?;

    // Each worker has one thread to itself, since whole runs share out better than the parts of a step.
    let cores = std::thread::available_parallelism().map_or(1, NonZeroUsize::get);
    let workers = options.threads.map_or(cores, usize::from).min(count);
    let pools: Vec<_> = (0..workers).map(|_| thread_pool(1)).collect::<Result<_, _>>()?;
    let (interrupt, next, (sender, receiver)) = (Interrupt::watch(), AtomicUsize::new(0), channel());
    let (mut written, mut failed) = (0, 0);
    std::thread::scope(|scope| {
        for (pool, sender) in pools.iter().zip(vec![sender; workers]) {
            let (scene, interrupt, next) = (&scene, &interrupt, &next);
            scope.spawn(move || {
                let mut turns =
                    std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|&turn| turn < count);
                turns.try_for_each(|turn| {
                    let row = pool.install(|| run(options, scene, first + turn * stride, interrupt))?;
                    sender.send((turn, row)).ok()
                })
            });
        }
        let mut progress = Progress::new(count as f64, Destination::means_standard_output(&options.csv));
        let mut waiting = BTreeMap::new();
        for (done, (turn, row)) in receiver.into_iter().enumerate() {
            waiting.insert(turn, row);
            progress.show(done as f64 + 1.0);
            while let Some(Row { cells, has_failed }) = waiting.remove(&written) {
                (written, failed) = (written + 1, failed + usize::from(has_failed));
                table.add_line(&csv::line(cells))?;
            }
        }
        Ok::<_, Failure>(())
    })?;
    match failed {
        _ if written < count => Err(Failure::Interrupted(format!("after {written} of {count} runs"))),
        0 => Ok(()),
        _ => Err(Failure::Refused(format!("{failed} of {count} runs failed. The column `problem` says why."))),
    }
}

/// Refuses what would fail in every run, and returns the number of runs.
fn check(options: &Options, scene: &Scene) -> Result<usize, Failure> {
    if options.from > options.seconds {
        return Err(Failure::Usage("--from lies after the end of the run".into()));
    }
    for (index, Variation { path, values }) in options.vary.iter().enumerate() {
        let refusal = |cause: &dyn std::fmt::Display| Failure::Usage(format!("--vary {path}: {cause}"));
        let parsed = Path::parse(path).map_err(|error| refusal(&error))?;
        if options.vary[..index].iter().any(|earlier| earlier.path == *path) {
            return Err(refusal(&"it is varied twice"));
        } else if values.iter().all(|value| scene.check_key(&parsed, value).is_err()) {
            scene.check_key(&parsed, &values[0]).map_err(|error| refusal(&error))?;
        }
    }
    // A probe may read something that only the varied values bring about.
    let changed = scene.with_changes(&combination(&options.vary, 0));
    let sim = Sim::new(changed.as_ref().unwrap_or(scene));
    for probe in &options.probe {
        let value = sim.get(probe).map_err(|error| Failure::Usage(format!("--probe {probe}: {error}")))?;
        if value != Value::Absent && sim.number_at(probe).is_none() {
            let cause = "it is not a number; a list of numbers has the parts x, y, z and length";
            return Err(Failure::Usage(format!("--probe {probe}: {cause}")));
        }
    }
    let runs = options.vary.iter().try_fold(1, |runs: usize, own| runs.checked_mul(own.values.len()));
    runs.filter(|&runs| runs <= MAX_RUNS).ok_or(Failure::Usage(format!("a sweep has at most {MAX_RUNS} runs")))
}

fn combination(variations: &[Variation], mut index: usize) -> Vec<(String, Value)> {
    let mut changes = Vec::new();
    for Variation { path, values } in variations.iter().rev() {
        changes.insert(0, (path.clone(), values[index % values.len()].clone()));
        index /= values.len();
    }
    changes
}

/// `None` if it was interrupted. A run that was inaccurate has its figures, and that as its problem.
fn run(options: &Options, scene: &Scene, index: usize, interrupt: &Interrupt) -> Option<Row> {
    let changes = combination(&options.vary, index);
    let (mut tallies, mut inaccuracy) = (vec![Tally::default(); options.probe.len()], None);
    let outcome = scene.with_changes(&changes).map_err(|error| error.to_string()).and_then(|scene| {
        let mut sim = Sim::new(&scene);
        loop {
            if sim.has_reached(options.from) {
                tallies.iter_mut().zip(&options.probe).for_each(|(tally, path)| tally.add(sim.number_at(path)));
            }
            if sim.has_reached(options.seconds) || interrupt.has_come() {
                return Ok(());
            }
            sim.step();
            for event in sim.take_events() {
                match event.kind {
                    EventKind::ScriptError { .. } => return Err(event.kind.to_string()),
                    EventKind::Inaccuracy { text } => _ = inaccuracy.get_or_insert(text),
                    _ => {}
                }
            }
        }
    });
    let has_failed = outcome.is_err();
    let figures = tallies.iter().flat_map(|tally| if has_failed { Default::default() } else { tally.cells() });
    let problem = outcome.err().or(inaccuracy).map_or(Value::Absent, |text| Value::Text(shortened(&text, 1000)));
    let cells = changes.into_iter().map(|(_, value)| value).chain(figures).chain([problem]).collect();
    (!interrupt.has_come()).then_some(Row { cells, has_failed })
}

/// The statistics of one probe, over the steps at which it had a value.
#[derive(Clone, Default)]
struct Tally {
    range: Option<[f64; 2]>,
    sum: f64,
    count: f64,
    last: Option<f64>,
}

impl Tally {
    fn add(&mut self, number: Option<f64>) {
        self.last = number;
        if let Some(number) = number {
            let [min, max] = self.range.unwrap_or([number; 2]);
            (self.range, self.sum, self.count) =
                (Some([min.min(number), max.max(number)]), self.sum + number, self.count + 1.0);
        }
    }

    /// In the order of [`STATISTICS`].
    fn cells(&self) -> [Value; 4] {
        let [min, max, mean] = self.range.map_or([None; 3], |[min, max]| [min, max, self.sum / self.count].map(Some));
        [min, max, mean, self.last].map(|number| number.map_or(Value::Absent, Value::Number))
    }
}
