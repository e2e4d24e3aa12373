//! A running scene. It translates the document into the physics core, and works its controls, cues and scripts.

mod belts;
mod controls;
mod crane;
mod event;
mod figures;
mod flights;
mod grip;
mod history;
mod input;
mod latch;
mod readings;
mod realize;
mod script;
mod spawning;
mod sync;
#[cfg(test)]
mod tests;
mod translate;
mod tuning;

use std::collections::HashMap;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::physics::{BodyId, JointId, Profile, Recent, RopeId, TriggerId, World};
use crate::scene::{Field, Path, PathError, Scene, Subject, Value, WORLD};
use belts::RunningBelt;
use controls::ControlState;
use crane::CraneState;
pub use crane::Survey;
use event::Crossing;
pub use event::{Event, Happening};
use figures::Figure;
pub use figures::name_number;
pub use flights::Flight;
pub use history::History;
pub use input::Input;
pub use readings::LinkLoad;
use script::RunningScript;
pub use script::syntax_errors;
use spawning::Spawning;
pub use translate::Look;
pub use tuning::Tuning;

const KEPT_EVENTS: usize = 1024;

/// What stands for a named object in the physics core. Disabled joints and ropes have none.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Handle {
    Body(BodyId),
    Joint(JointId),
    Rope(RopeId),
    Trigger(TriggerId),
}

/// A scene in motion. A clone goes on exactly as the original does.
///
/// ```
/// let scene = derrick::Scene::parse(r#"
///     [[body]]
///     name = "ball"
///     shapes = [{ type = "sphere", radius = 0.1 }]
/// "#)?;
/// let mut sim = derrick::Sim::new(&scene);
/// sim.run_until(1.0);
/// let height = sim.get("ball.position.y")?.number().unwrap();
/// assert!((height + 9.81 / 2.0).abs() < 1e-9);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Sim {
    /// The scene as it was last synced.
    authored: Scene,
    /// The same, with what controls, cues, scripts and paths have changed since.
    live: Scene,
    world: World,
    /// Clones share these two, until an object comes or goes.
    handles: Arc<HashMap<String, Handle>>,
    names: Arc<HashMap<Handle, String>>,
    /// By the index of each body's id.
    figures: Vec<Option<Figure>>,
    recent_looks: Recent<[Look]>,
    trigger_looks: HashMap<TriggerId, Arc<[Look]>>,
    belts: IndexMap<String, RunningBelt>,
    /// Each trigger, with the body that it rides on.
    triggers: IndexMap<String, Option<String>>,
    /// Entries and exits that the scripts have not heard yet.
    crossings: Vec<Crossing>,
    spawning: Spawning,
    grip: Option<grip::Grip>,
    scripts: IndexMap<String, RunningScript>,
    controls: IndexMap<String, ControlState>,
    cranes: IndexMap<String, CraneState>,
    flights: IndexMap<String, Flight>,
    outputs: IndexMap<Arc<str>, controls::Output>,
    /// Empty between steps.
    orders: crane::Orders,
    clock: Clock,
    /// Cues before this time have acted.
    cued_until: f64,
    events: Vec<Event>,
    /// What has been done to it from outside since they were last taken; `None` unless a history listens.
    inputs: Option<Vec<Input>>,
}

/// Counts steps since the rate last changed, so that time gathers no rounding error.
#[derive(Clone, Default)]
struct Clock {
    step: u64,
    base_step: u64,
    base_time: f64,
}

impl Sim {
    /// The scene at time zero.
    pub fn new(scene: &Scene) -> Self {
        let empty = Scene::default();
        let mut sim = Self {
            world: World::new(translate::settings(&empty.world)),
            authored: empty.clone(),
            live: empty,
            handles: Arc::default(),
            names: Arc::default(),
            figures: Vec::new(),
            recent_looks: Recent::default(),
            trigger_looks: HashMap::new(),
            belts: IndexMap::new(),
            triggers: IndexMap::new(),
            crossings: Vec::new(),
            spawning: Spawning::default(),
            grip: None,
            scripts: IndexMap::new(),
            controls: IndexMap::new(),
            cranes: IndexMap::new(),
            flights: IndexMap::new(),
            outputs: IndexMap::new(),
            orders: Default::default(),
            clock: Clock::default(),
            cued_until: 0.0,
            events: Vec::new(),
            inputs: None,
        };
        sim.sync(scene);
        sim
    }

    /// Advances by one over the world's `rate`. It uses the current rayon pool, whose size does not affect the result.
    pub fn step(&mut self) {
        self.profiled_step();
    }

    pub(crate) fn profiled_step(&mut self) -> Profile {
        // A program that only steps never takes them.
        self.events.drain(..self.events.len().saturating_sub(KEPT_EVENTS));
        self.run_cues();
        self.work_controls();
        self.step_scripts();
        self.work_spawners();
        let profile = self.world.step();
        self.advance_belts();
        self.survey_cranes(self.step_time());
        self.collect_events();
        self.tell_scripts_of_crossings();
        self.follow_flights();
        self.clock.step += 1;
        profile
    }

    /// Steps to the step nearest to `time`, in seconds.
    pub fn run_until(&mut self, time: f64) {
        while !self.has_reached(time) {
            self.step();
        }
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.time_at(self.clock.step)
    }

    /// The value or reading at a path such as `crate.position.y`.
    pub fn get(&self, path: &str) -> Result<Value, PathError> {
        let path = Path::parse(path)?;
        let readings = match self.anchor_in_effect(&path) {
            Some(anchor) => Value::table([("connected_anchor", anchor.to_array().into())]),
            // The world's readings are sums over all bodies, which its settings have no need of.
            None if path.name == WORLD && *self.live.world.value().entry(path.keys[0]) != Value::Absent => {
                Value::Absent
            }
            None => self.readings(path.name),
        };
        self.live.get(&path, readings)
    }

    /// Sets the value at a path, and wakes what it affects. A refused value changes nothing.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), PathError> {
        let value = value.into();
        self.assign(path, value.clone()).map(|()| self.record(|| Input::Set(path.to_owned(), value)))
    }

    /// As [`Self::set`], for what the scene does to itself.
    fn assign(&mut self, path: &str, value: impl Into<Value>) -> Result<(), PathError> {
        let path = Path::parse(path)?;
        self.refresh(path.name);
        if let Some(anchor) = self.anchor_in_effect(&path).filter(|_| path.keys.len() > 1) {
            self.live.assign(&Subject::Object(path.name.into()), "connected_anchor", &anchor.to_array().into())?;
        }
        let (old_rate, old) = (self.live.world.rate, self.live.objects.get(path.name).cloned());
        self.live.set(&path, &value.into())?;
        match old {
            Some(old) => self.realize(path.name, Some(&old)),
            None => self.realize_settings(old_rate),
        }
        Ok(())
    }

    /// What has happened since the last call.
    pub(crate) fn take_events(&mut self) -> Vec<Event> {
        std::mem::take(&mut self.events)
    }

    pub(crate) fn has_reached(&self, time: f64) -> bool {
        self.time() + self.step_time() / 2.0 > time
    }

    pub(crate) fn step_count(&self) -> u64 {
        self.clock.step
    }

    /// Seconds.
    pub(crate) fn step_time(&self) -> f64 {
        self.world.settings().step_time
    }

    /// The scene with all changes made while running. Its bodies' poses and velocities are not kept up.
    pub(crate) fn scene(&self) -> &Scene {
        &self.live
    }

    pub(crate) fn world(&self) -> &World {
        &self.world
    }

    /// The bytes that a clone may be alone in keeping, at most.
    fn footprint(&self) -> usize {
        /// An object's entries in the scenes and the tables by name, but for the letters of that name.
        const PER_OBJECT: usize = 512;
        /// An object that has been changed or made while running, and the shapes that go with it.
        const PER_CHANGE: usize = 2048;
        const PER_SHAPE: usize = 512;
        let changed = self.live.objects.apart_from(&self.authored.objects);
        let objects = (self.live.objects.keys().map(|name| PER_OBJECT + 6 * name.len()))
            .chain(changed.map(|(_, object)| PER_CHANGE + PER_SHAPE * self.looks(object.name()).len()));
        let scripts = self.scripts.values().map(RunningScript::footprint);
        let dots = self.flights.values().map(|flight| size_of::<Flight>() + 32 * flight.dots().count());
        let cranes = self.cranes.values().map(CraneState::footprint);
        size_of::<Self>() + self.world.footprint() + objects.chain(scripts).chain(cranes).chain(dots).sum::<usize>()
    }

    /// If the path leads to a running joint's `connected_anchor`, which may have been left to the joint to find.
    fn anchor_in_effect(&self, path: &Path) -> Option<glam::DVec3> {
        self.find_joint(path.name)
            .filter(|_| path.keys[0] == "connected_anchor")
            .map(|id| self.world.joint(id).connected_anchor())
    }

    fn time_at(&self, step: u64) -> f64 {
        self.clock.base_time + (step - self.clock.base_step) as f64 / self.live.world.rate
    }

    /// Records something that happens during the coming or present step.
    fn note(&mut self, happening: Happening) {
        self.events.push(Event { time: self.time_at(self.clock.step + 1), happening });
    }

    fn run_cues(&mut self) {
        let due = self.cued_until..self.time() + self.step_time() / 2.0;
        self.cued_until = due.end;
        for cue in self.live.cues.clone().iter().filter(|cue| cue.enabled && due.contains(&cue.at)) {
            let outcome = match (&cue.set, &cue.remove) {
                (Some(path), _) => self.assign(path, cue.to.clone()),
                (None, name) => self.remove(name.as_deref().unwrap_or_default()),
            };
            if let Err(error) = outcome {
                self.note(Happening::Log { text: format!("the cue at {} s did nothing: {error}", cue.at) });
            }
        }
    }
}
