//! What the app holds, apart from the window: the scene, its simulation, and the user's view of them.

use std::path::Path;
use std::time::{Duration, Instant};

use super::camera::Camera;
use super::clock::Clock;
use super::command::Command;
use super::console::Console;
use super::keys::Keyboard;
use super::open::Opener;
use super::{portray, scene_name};
use crate::render::Picture;
use crate::scene::{Field, Impacts, Scene, SceneError};
use crate::sim::{Event, Happening, Sim};

const RELOAD_INTERVAL: Duration = Duration::from_millis(400);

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
    /// The latest event that is worth a notice over the scene.
    pub last_event: Option<Event>,
    pub console: Console,
    scripts_read_at: Instant,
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
            console: Console::default(),
            scripts_read_at: Instant::now(),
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
                self.console.clear();
                if self.camera.is_chasing() {
                    self.camera = Camera::new(&self.sim);
                }
            }
            Command::SwitchCamera => self.camera.switch(&self.sim),
            Command::ShowConsole => self.console.is_open = !self.console.is_open,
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
            Ok(scene) => {
                let old = std::mem::replace(self, Self::new(scene, name));
                (self.shows_keys, self.console.is_open) = (old.shows_keys, old.console.is_open);
            }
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
        self.sim.take_events().into_iter().for_each(|event| self.report(event));
        if self.scripts_read_at.elapsed() > RELOAD_INTERVAL {
            self.reload_scripts();
        }
        self.camera.follow(&self.sim, self.share(), if self.paused { 0.0 } else { elapsed });
    }

    fn report(&mut self, event: Event) {
        self.console.add(&event);
        if matches!(event.happening, Happening::Break { .. } | Happening::Latch { .. } | Happening::Release { .. }) {
            self.last_event = Some(event);
        }
    }

    /// A script whose file has changed starts afresh, in the world as it stands.
    fn reload_scripts(&mut self) {
        self.scripts_read_at = Instant::now();
        let files = self.scene.reload_scripts();
        if !files.is_empty() {
            self.sim.sync(&self.scene);
        }
        for file in files {
            self.report(Event {
                time: self.sim.time(),
                happening: Happening::Log { text: format!("Reloaded {file}") },
            });
        }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_saved_script_file_restarts_even_a_failed_script_and_leaves_the_world_running() {
        let folder = tempfile::tempdir().unwrap();
        let (scene, script) = (folder.path().join("scene.toml"), folder.path().join("a.lua"));
        let ball = "[[body]]\nname = 'ball'\nshapes = [{ type = 'sphere', radius = 1 }]";
        std::fs::write(&scene, format!("{ball}\n[[script]]\nname = 'a'\nfile = 'a.lua'")).unwrap();
        std::fs::write(&script, "show('first') error('broken')").unwrap();
        let mut sandbox = Sandbox::new(Scene::open(&scene).unwrap(), "scene".into());
        sandbox.sim.run_until(1.0);
        sandbox.advance(0.0);
        assert!(sandbox.console.is_open);

        std::fs::write(&script, "show(('%.2f'):format(get('ball.velocity.y')))").unwrap();
        sandbox.reload_scripts();
        sandbox.sim.step();
        assert_eq!(sandbox.sim.shown_lines().collect::<Vec<_>>(), ["-9.81"]);
    }
}
