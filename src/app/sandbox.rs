//! What the app holds, apart from the window: the scene, its simulation, and the user's view of them.

use std::path::Path;
use std::time::Instant;

use super::camera::Camera;
use super::clock::Clock;
use super::command::Command;
use super::keys::Keyboard;
use super::open::Opener;
use super::{portray, scene_name};
use crate::render::Picture;
use crate::scene::{Field, Impacts, Scene, SceneError};
use crate::sim::{Event, Sim};

pub struct Sandbox {
    pub name: String,
    pub sim: Sim,
    pub clock: Clock,
    pub camera: Camera,
    pub keyboard: Keyboard,
    pub opener: Opener,
    pub paused: bool,
    pub shows_keys: bool,
    pub wants_to_quit: bool,
    pub last_event: Option<Event>,
    scene: Scene,
}

impl Sandbox {
    pub fn new(scene: Scene, name: String) -> Self {
        let sim = Sim::new(&scene);
        Self {
            name,
            clock: Clock::default(),
            camera: Camera::new(&sim),
            keyboard: Keyboard::default(),
            opener: Opener::default(),
            paused: false,
            shows_keys: true,
            wants_to_quit: false,
            last_event: None,
            sim,
            scene,
        }
    }

    pub fn run(&mut self, command: Command) {
        match command {
            Command::Open => self.opener.browse(),
            Command::OpenByPath => self.opener.ask(None),
            Command::Quit => self.wants_to_quit = true,
            Command::Pause => self.paused = !self.paused,
            Command::Step => {
                self.paused = true;
                step(&mut self.sim, &mut self.keyboard);
            }
            Command::Reset => {
                (self.sim, self.clock, self.last_event) = (Sim::new(&self.scene), Clock::default(), None);
                self.keyboard.restart();
                if self.camera.is_chasing() {
                    self.camera = Camera::new(&self.sim);
                }
            }
            Command::SwitchCamera => self.camera.switch(&self.sim),
            Command::ShowKeys => self.shows_keys = !self.shows_keys,
        }
    }

    /// Takes effect at once, and lasts through a reset.
    pub fn choose_impacts(&mut self, model: Impacts) {
        self.scene.world.impacts = model;
        self.sim.set("world.impacts", model.value()).expect("every model is a valid setting");
    }

    pub fn open(&mut self, path: &Path) {
        self.opener.path = path.display().to_string();
        self.adopt(Scene::open(path), scene_name(path));
    }

    /// A scene that is refused leaves the present one running, and the reasons are shown.
    pub fn adopt(&mut self, scene: Result<Scene, SceneError>, name: String) {
        match scene {
            Ok(scene) => *self = Self { shows_keys: self.shows_keys, ..Self::new(scene, name) },
            Err(error) => self.opener.ask(Some(error.to_string())),
        }
    }

    /// Lets `elapsed` seconds of real time pass.
    pub fn advance(&mut self, elapsed: f64) {
        if let Some(path) = self.opener.take_choice() {
            self.open(&path);
        }
        if !self.paused {
            self.clock.advance(elapsed, self.sim.step_time(), || step(&mut self.sim, &mut self.keyboard));
        }
        self.last_event = self.sim.take_events().pop().or(self.last_event.take());
        self.camera.follow(&self.sim, self.share(), if self.paused { 0.0 } else { elapsed });
    }

    /// How far into the last step things are drawn.
    pub fn share(&self) -> f64 {
        if self.paused { 1.0 } else { self.clock.share() }
    }

    pub fn picture(&self) -> Picture {
        portray::portray(&self.sim, self.camera.viewpoint(&self.sim), self.share())
    }
}

/// Returns the seconds that it took.
fn step(sim: &mut Sim, keyboard: &mut Keyboard) -> f64 {
    let started = Instant::now();
    keyboard.work(sim);
    sim.step();
    started.elapsed().as_secs_f64()
}
