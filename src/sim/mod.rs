//! A running scene. It translates the document into the physics core, and runs its controls, cues and scripts.
//!
//! [`Sim`] is made of parts that each own their state and know nothing of `Sim`. Only what must reach several parts
//! at once is written on `Sim` itself: the step (`step`), changes to objects (`objects`), edits of the document
//! (`sync`), scripts' requests (`script_host`), and the questions that other layers ask (`queries`).

mod clock;
mod drive;
mod event;
mod hint;
mod history;
mod objects;
mod queries;
mod readings;
mod registry;
mod scenes;
mod script_host;
mod step;
mod sync;
mod systems;
#[cfg(test)]
mod tests;
mod translate;
mod visuals;

use glam::DVec3;

use crate::geometry::Pose;
use crate::physics::{BodyId, Pipeline, World};
use crate::scene::{PathError, Scene, Value};
use clock::Clock;
pub use drive::{Drive, Replay};
pub use event::{Event, EventKind};
use event::{Input, Log};
pub use hint::keys_asked_for;
pub use history::History;
pub use readings::{ConstraintLoad, Tuning};
use registry::Registry;
use scenes::Scenes;
use systems::Systems;
pub use systems::{CraneMeasurement, Trajectory, syntax_errors};
use visuals::Visuals;
pub use visuals::{BodyVisual, VisualShape, name_number, usual_color};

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
    scenes: Scenes,
    world: World,
    pipeline: Pipeline,
    registry: Registry,
    systems: Systems,
    visuals: Visuals,
    clock: Clock,
    log: Log,
    /// While this is locked, no step of this sim or of a copy of it starts.
    #[cfg(test)]
    pub(crate) gate: std::sync::Arc<std::sync::Mutex<()>>,
}

impl Sim {
    /// The scene at time zero.
    pub fn new(scene: &Scene) -> Self {
        let scenes = Scenes::default();
        let mut sim = Self {
            world: World::new(translate::settings(&scenes.live().world)),
            clock: Clock::new(scenes.live().world.rate),
            pipeline: Pipeline::default(),
            scenes,
            registry: Registry::default(),
            systems: Systems::default(),
            visuals: Visuals::default(),
            log: Log::default(),
            #[cfg(test)]
            gate: Default::default(),
        };
        sim.sync(scene);
        sim
    }

    /// Advances by one step of 1/`rate` seconds. It uses the current rayon pool, whose size does not affect the result.
    pub fn step(&mut self) {
        self.profiled_step();
    }

    /// Steps to the step nearest to `time`, in seconds.
    pub fn run_until(&mut self, time: f64) {
        while !self.has_reached(time) {
            self.step();
        }
    }

    /// Seconds since the start.
    pub fn time(&self) -> f64 {
        self.clock.time()
    }

    /// The value or reading at a path such as `crate.position.y`.
    pub fn get(&self, path: &str) -> Result<Value, PathError> {
        self.reader().get(&self.systems.controls, path)
    }

    /// Sets the value at a path, and wakes what it affects. A refused value changes nothing.
    pub fn set(&mut self, path: &str, value: impl Into<Value>) -> Result<(), PathError> {
        let value = value.into();
        self.assign(path, value.clone()).map(|()| self.log.record(|| Input::Set(path.to_owned(), value)))
    }

    /// A digest of every body's motion, every joint's load and every rope's state, for comparing runs on one machine.
    /// It leaves out contact forces, sleep timers, triggers, controls and scripts' variables.
    pub fn hash(&self) -> u64 {
        self.world.digest()
    }

    /// What has happened since the last call. Of earlier steps than the last, only the latest 1,024 events are kept.
    pub fn take_events(&mut self) -> Vec<Event> {
        self.log.take_events()
    }

    /// Puts a body somewhere, at rest, without changing its start.
    pub(crate) fn place(&mut self, name: &str, pose: Pose) {
        self.log.record(|| Input::Place(name.to_owned(), pose));
        if let Some(id) = self.find_body(name) {
            self.world.place_body(id, pose);
            if self.world.body(id).is_dynamic() {
                self.world.set_velocity(id, Default::default(), Default::default());
            }
        }
    }

    /// Takes hold of a dynamic body with the mouse, at a point in the world.
    pub(crate) fn grab(&mut self, body: BodyId, point: DVec3) {
        self.log.record(|| Input::Grab(self.registry.body_name(body).into(), point));
        self.systems.mouse_joint.attach(&mut self.world, body, point);
    }

    /// Takes hold of a rope that has a body, at its point that is nearest to `point`.
    pub(crate) fn grab_rope(&mut self, name: &str, point: DVec3) {
        if let Some(rope) = self.registry.rope(name) {
            self.log.record(|| Input::GrabRope(name.to_owned(), point));
            self.systems.mouse_joint.attach_to_rope(&mut self.world, rope, point);
        }
    }

    /// Moves the point that the held body is pulled toward.
    pub(crate) fn pull_toward(&mut self, point: DVec3) {
        if self.systems.mouse_joint.body().is_some() {
            self.log.record(|| Input::Pull(point));
            self.systems.mouse_joint.set_target(&mut self.world, point);
        }
    }

    /// Releases the held body. It keeps its velocity, so it can be thrown.
    pub(crate) fn let_go(&mut self) {
        if self.systems.mouse_joint.body().is_some() {
            self.log.record(|| Input::LetGo);
            self.systems.mouse_joint.release(&mut self.world);
        }
    }

    /// Does to this sim what has been done to `copy`, which has stood in for it.
    pub(crate) fn take_inputs_of(&mut self, copy: &mut Self) {
        copy.log.take_inputs().iter().for_each(|input| self.take_input(input));
    }

    /// Does a recorded input again, without recording it a second time.
    fn replay(&mut self, input: &Input) {
        let recorded = self.log.recorded_count();
        self.take_input(input);
        self.log.forget_inputs_after(recorded);
    }

    /// What an input names may have been edited away since it was recorded. It is then passed over.
    fn take_input(&mut self, input: &Input) {
        match input {
            Input::Set(path, value) => _ = self.set(path, value.clone()),
            Input::Sync(scene, _) => self.sync(scene),
            Input::Place(name, pose) => self.place(name, *pose),
            Input::Grab(name, point) => self.find_body(name).into_iter().for_each(|body| self.grab(body, *point)),
            Input::GrabRope(name, point) => self.grab_rope(name, *point),
            Input::Pull(point) => self.pull_toward(*point),
            Input::LetGo => self.let_go(),
        }
    }

    /// An upper bound on the bytes that a clone does not share with the original.
    fn footprint(&self) -> usize {
        let scenes = self.scenes.footprint(|name| self.visual_shapes(name).len());
        size_of::<Self>() + scenes + self.world.footprint() + self.systems.footprint()
    }
}
