//! Other runs to compare the present one with: the one before it, those that are pinned, and those of a sweep.
//!
//! Each is kept as its start and its inputs. A thread plays it through whenever its curves or its ghost are wanted.

use std::sync::Arc;
use std::time::Duration;

use indexmap::IndexMap;

use super::curves::Curves;
use crate::app::work::Work;
use crate::editor::{Quantity, format_number};
use crate::geometry::Pose;
use crate::scene::Scene;
use crate::scene::rounding::round_figures;
use crate::sim::{Replay, Sim, VisualShape};

/// The most runs that can be pinned, and the most in a sweep.
pub const MAX_RUNS: usize = 12;
/// A ghost keeps only every few steps if it would have more poses than this, which take 64 bytes each.
const MAX_POSES: usize = 1 << 20;

pub enum Origin {
    /// It is the one before the last reset or rewind.
    Earlier,
    Pinned,
    Swept(Quantity, f64),
}

/// What can be done with one of the runs, which are counted from 0.
pub enum RunChange {
    Pin,
    Rename(String),
    ToggleGhost,
    Remove,
}

/// The numbers that a sweep gives to a quantity.
#[derive(Clone)]
pub struct Sweep {
    pub quantity: Quantity,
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
    pub curves: Curves,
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
    fn of(replay: Replay, (paths, keeps_poses): (Vec<String>, bool), is_wanted: &dyn Fn() -> bool) -> Self {
        let (mut record, length, mut skipped) = (Self::default(), replay.length(), usize::MAX);
        let curves = Curves::of(replay, paths, |sim| {
            if keeps_poses && skipped >= length * record.tracks.len() / MAX_POSES {
                record.keep_poses(sim);
                skipped = 0;
            } else {
                skipped = skipped.saturating_add(1);
            }
            is_wanted()
        });
        Self { curves, ..record }
    }

    fn keep_poses(&mut self, sim: &Sim) {
        let first = self.moments.len();
        for body in sim.bodies().filter(|body| !body.is_static) {
            let track = || Track { shapes: body.shapes.clone(), first, poses: Vec::new() };
            let track = self.tracks.entry(sim.name_of(body.id).into()).or_insert_with(track);
            track.poses.resize(first - track.first + 1, sim.world().body(body.id).pose());
        }
        self.moments.push(sim.time());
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

    pub fn is_earlier(&self) -> bool {
        matches!(self.origin, Origin::Earlier)
    }

    pub fn is_pinned(&self) -> bool {
        matches!(self.origin, Origin::Pinned)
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
        self.all.iter().filter(|run| run.is_pinned()).count() < MAX_RUNS
    }

    pub(super) fn pin(&mut self, replay: Replay) {
        self.all.push(Run::new(String::new(), Origin::Pinned, replay));
        self.change(self.all.len() - 1, RunChange::Pin);
    }

    /// It takes the place of the one before, and of its ghost.
    pub(super) fn set_earlier(&mut self, replay: Replay, curves: Curves) {
        let mut run = Run::new("Earlier run".into(), Origin::Earlier, replay);
        run.shows_ghost = self.all.iter().any(|run| run.is_earlier() && run.shows_ghost);
        (run.asked.0, run.record.curves) = (curves.by_path.keys().cloned().collect(), curves);
        self.all.retain(|run| !run.is_earlier());
        self.all.insert(0, run);
    }

    /// Replaces the last sweep with one of `replay`'s drive in `scene`. Returns why each value that is left out was refused.
    pub(super) fn sweep(
        &mut self,
        Sweep { quantity, ends, count }: &Sweep,
        scene: &Scene,
        replay: &Replay,
    ) -> Vec<String> {
        self.all.retain(|run| !matches!(run.origin, Origin::Swept(..)));
        let mut refusals = Vec::new();
        for share in (0..*count).map(|index| index as f64 / (count - 1) as f64) {
            let value = round_figures(ends[0] + share * (ends[1] - ends[0]));
            match quantity.set_in(scene, value) {
                Ok(scene) => {
                    let name = format!("{} {}", format_number(value), quantity.unit(&scene));
                    let origin = Origin::Swept(quantity.clone(), value);
                    self.all.push(Run::new(name.trim().into(), origin, replay.in_scene(&scene)))
                }
                Err(cause) => refusals.push(cause),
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
                    Origin::Swept(quantity, _) => format!("{quantity} = {}", run.name),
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
