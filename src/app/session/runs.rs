//! Other runs to compare the present one with: the one before it, those that are pinned, and those of a sweep.
//!
//! Each is kept as its start and its inputs. A thread plays it through whenever its curves or its ghost are wanted.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use crate::app::work::Work;
use crate::geometry::Pose;
use crate::scene::rounding::round_figures;
use crate::scene::{Scene, Value};
use crate::sim::{Replay, VisualShape};

/// The most runs that can be pinned, and the most in a sweep.
pub const MAX_RUNS: usize = 12;
/// A ghost keeps only every few steps if it would have more poses than this, which take 64 bytes each.
const MAX_POSES: usize = 1 << 20;

#[derive(Clone, Debug, PartialEq)]
pub enum Origin {
    /// It is the one before the last reset or rewind. Its curves are among the present run's traces.
    Earlier,
    Pinned,
    /// It has this value at this path.
    Swept(String, f64),
}

/// What can be done with one of the runs, which are counted from 0.
pub enum RunChange {
    Pin,
    Rename(String),
    ToggleGhost,
    Remove,
}

/// The numbers that a sweep gives to a path.
#[derive(Clone)]
pub struct Sweep {
    pub path: String,
    pub ends: [f64; 2],
    /// From 2 to [`MAX_RUNS`].
    pub count: usize,
}

pub struct Run {
    pub name: String,
    pub origin: Origin,
    pub shows_ghost: bool,
    replay: Arc<Replay>,
    /// The paths, and whether the poses, that were last asked for.
    asked: (Vec<String>, bool),
    work: Option<Work<Record>>,
    pub record: Record,
}

#[derive(Default)]
pub struct Record {
    /// s: the time of each step.
    pub times: VecDeque<f64>,
    /// By path, a value for each of `times`.
    pub curves: IndexMap<String, VecDeque<f64>>,
    /// s: the times at which poses were kept.
    moments: Vec<f64>,
    /// By the body's name.
    tracks: IndexMap<String, Track>,
}

struct Track {
    shapes: Arc<[VisualShape]>,
    /// The index of the moment of its first pose.
    first: usize,
    poses: Vec<Pose>,
}

impl Record {
    fn of(mut replay: Replay, (paths, keeps_poses): (Vec<String>, bool), is_wanted: &dyn Fn() -> bool) -> Self {
        let mut record =
            Self { curves: paths.into_iter().map(|path| (path, VecDeque::new())).collect(), ..Self::default() };
        let (length, mut skipped) = (replay.length(), usize::MAX);
        loop {
            let sim = replay.sim();
            record.times.push_back(sim.time());
            record
                .curves
                .iter_mut()
                .for_each(|(path, values)| values.push_back(sim.number_at(path).unwrap_or(f64::NAN)));
            if keeps_poses && skipped >= length * record.tracks.len() / MAX_POSES {
                let first = record.moments.len();
                for body in sim.bodies().filter(|body| !body.is_static) {
                    let track = || Track { shapes: body.shapes.clone(), first, poses: Vec::new() };
                    let track = record.tracks.entry(sim.name_of(body.id).into()).or_insert_with(track);
                    track.poses.resize(first - track.first + 1, sim.world().body(body.id).pose());
                }
                record.moments.push(sim.time());
                skipped = 0;
            } else {
                skipped = skipped.saturating_add(1);
            }
            if !(is_wanted() && replay.step()) {
                return record;
            }
        }
    }

    /// Each moving body's name, shapes and pose at `time` (s). There are none outside the run's time.
    pub fn bodies_at(&self, time: f64) -> impl Iterator<Item = (&str, &[VisualShape], Pose)> {
        let next = self.moments.partition_point(|&moment| moment < time - 1e-9);
        self.tracks.iter().filter_map(move |(name, track)| {
            let (index, until) = (next.checked_sub(track.first)?, *self.moments.get(next)?);
            let pose = match (track.poses.get(index)?, index.checked_sub(1)) {
                (pose, Some(last)) => pose.lerp(&track.poses[last], (until - time) / (until - self.moments[next - 1])),
                (pose, None) => (until < time + 1e-9).then_some(*pose)?,
            };
            Some((name.as_str(), &*track.shapes, pose))
        })
    }
}

impl Run {
    fn new(name: String, origin: Origin, replay: Replay) -> Self {
        let replay = Arc::new(replay);
        Self {
            name,
            origin,
            shows_ghost: false,
            replay,
            asked: Default::default(),
            work: None,
            record: Record::default(),
        }
    }

    pub fn is_being_played(&self) -> bool {
        self.work.is_some()
    }
}

#[derive(Default)]
pub struct Runs {
    all: Vec<Run>,
    /// How many have ever been pinned.
    pins: usize,
}

impl Runs {
    pub fn all(&self) -> &[Run] {
        &self.all
    }

    pub fn can_pin(&self) -> bool {
        self.all.iter().filter(|run| run.origin == Origin::Pinned).count() < MAX_RUNS
    }

    pub(super) fn pin(&mut self, replay: Replay) {
        self.all.push(Run::new(String::new(), Origin::Pinned, replay));
        self.change(self.all.len() - 1, RunChange::Pin);
    }

    /// It takes the place of the one before, and of its ghost.
    pub(super) fn set_earlier(&mut self, replay: Option<Replay>) {
        let shows_ghost = self.all.iter().any(|run| run.origin == Origin::Earlier && run.shows_ghost);
        self.all.retain(|run| run.origin != Origin::Earlier);
        let run = replay.map(|replay| Run { shows_ghost, ..Run::new("Earlier run".into(), Origin::Earlier, replay) });
        self.all.splice(..0, run);
    }

    /// Replaces the last sweep with one of `replay`'s drive in `scene`. Returns why each value that is left out was refused.
    pub(super) fn sweep(&mut self, Sweep { path, ends, count }: &Sweep, scene: &Scene, replay: &Replay) -> Vec<String> {
        self.all.retain(|run| !matches!(run.origin, Origin::Swept(..)));
        let mut refusals = Vec::new();
        for share in (0..*count).map(|index| index as f64 / (count - 1) as f64) {
            let value = round_figures(ends[0] + share * (ends[1] - ends[0]));
            match scene.with_changes(&[(path.clone(), Value::Number(value))]) {
                Ok(scene) => {
                    let name = format!("{} {}", crate::editor::format_number(value), scene.unit_of(path));
                    self.all.push(Run::new(
                        name.trim().into(),
                        Origin::Swept(path.clone(), value),
                        replay.in_scene(&scene),
                    ))
                }
                Err(error) => refusals.push(error.to_string()),
            }
        }
        refusals
    }

    pub fn change(&mut self, index: usize, change: RunChange) {
        let Some(run) = self.all.get_mut(index) else { return };
        match change {
            RunChange::Pin => {
                self.pins += 1;
                run.name = match std::mem::replace(&mut run.origin, Origin::Pinned) {
                    Origin::Swept(path, _) => format!("{path} = {}", run.name),
                    _ => format!("Run {}", self.pins),
                };
            }
            RunChange::Rename(name) => run.name = name,
            RunChange::ToggleGhost => run.shows_ghost ^= true,
            RunChange::Remove => _ = self.all.remove(index),
        }
    }

    /// Takes the records that are ready, and starts on those that lack one of `paths` or their ghost.
    pub(super) fn follow(&mut self, paths: &[String]) {
        for run in &mut self.all {
            let paths = if run.origin == Origin::Earlier { &[] } else { paths };
            if paths.iter().any(|path| !run.asked.0.contains(path)) || run.shows_ghost && !run.asked.1 {
                run.asked = (paths.into(), run.shows_ghost);
                let (replay, asked) = (run.replay.clone(), run.asked.clone());
                run.work = Some(Work::start(move |is_wanted| Record::of(Replay::clone(&replay), asked, is_wanted)));
            } else if let Some(record) = run.work.as_ref().and_then(|work| work.wait(Duration::ZERO)) {
                (run.record, run.work) = (record.unwrap_or_default(), None);
            }
        }
    }
}
