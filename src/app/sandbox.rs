//! What the app holds, apart from the window: the document, its simulation, and the user's view of them.

use std::time::Instant;

use super::camera::Camera;
use super::clock::Clock;
use super::command::Command;
use super::console::Console;
use super::dialog::Purpose;
use super::files::{Departure, Files, Question};
use super::keys::Keyboard;
use super::loads::LoadTable;
use super::overlays::Overlays;
use super::panels::Dock;
use super::settings::Layout;
use super::timeline::Timeline;
use super::{plots, portray};
use crate::editor::{Action, Document, Editor, Lens, Notice, Storage};
use crate::render::{Picture, Quality};
use crate::sim::{Event, Happening, Sim};

/// Real seconds for which a notice is shown.
const NOTICE_TIME: f64 = 3.0;
/// Of a tenth each, that the camera takes to bring something into view.
const MAX_STEPS_BACK: usize = 60;

pub struct Sandbox {
    pub editor: Editor,
    pub sim: Sim,
    pub clock: Clock,
    pub camera: Camera,
    pub keyboard: Keyboard,
    pub files: Files,
    pub console: Console,
    pub timeline: Timeline,
    pub overlays: Overlays,
    pub dock: Option<Dock>,
    pub plot_window: plots::Window,
    pub load_table: LoadTable,
    pub layout: Layout,
    /// The part of the window that shows the scene, in points.
    pub viewport: egui::Rect,
    /// `None` leaves it to the graphics adapter.
    pub quality: Option<Quality>,
    pub paused: bool,
    pub shows_keys: bool,
    pub shows_panels: bool,
    pub wants_to_quit: bool,
    notice: Option<(Notice, Instant)>,
}

impl Sandbox {
    pub fn new(document: Document, storage: Storage) -> Self {
        let mut sim = Sim::new(document.scene());
        let mut sandbox = Self {
            dock: Dock::for_scene(document.scene()),
            editor: Editor::new(document),
            timeline: Timeline::new(&mut sim),
            overlays: Overlays::default(),
            plot_window: Default::default(),
            load_table: LoadTable::default(),
            layout: Layout::default(),
            clock: Clock::default(),
            camera: Camera::new(&sim),
            keyboard: Keyboard::default(),
            files: Files::new(storage),
            console: Console::default(),
            viewport: egui::Rect::ZERO,
            quality: None,
            paused: false,
            shows_keys: true,
            shows_panels: true,
            wants_to_quit: false,
            notice: None,
            sim,
        };
        sandbox.note_recent();
        sandbox.recall_settings();
        sandbox
    }

    pub fn run(&mut self, command: Command) {
        match command {
            Command::New => self.depart(Departure::To(Box::new(Document::blank()))),
            Command::Open => self.browse(Purpose::Open),
            Command::OpenByPath => self.ask_for_path(Purpose::Open),
            Command::Save => self.save(),
            Command::SaveAs => self.browse(Purpose::Save),
            Command::SaveByPath => self.ask_for_path(Purpose::Save),
            Command::Quit => self.depart(Departure::Quit),
            Command::Edit(action @ (Action::Paste | Action::Duplicate)) => self.add_copy(action),
            Command::Edit(action) => self.editor.run(action, &mut self.sim),
            Command::Use(tool) => self.editor.choose(tool),
            Command::Pause => self.paused = !self.paused,
            Command::Step | Command::StepBack => self.step_by_hand(command == Command::Step),
            Command::Slower => self.timeline.change_speed(-1),
            Command::Faster => self.timeline.change_speed(1),
            Command::KeepDrive => self.keep_drive(),
            Command::Export => self.browse(Purpose::Export),
            Command::ShowPlots => self.dock = self.dock.is_none_or(|dock| dock != Dock::Plots).then_some(Dock::Plots),
            Command::ShowLoads => self.dock = self.dock.is_none_or(|dock| dock != Dock::Loads).then_some(Dock::Loads),
            Command::Reset => {
                self.restart();
                if self.camera.is_chasing() {
                    self.camera = Camera::new(&self.sim);
                }
            }
            Command::SwitchCamera => self.notice = Some((Notice::news(self.camera.switch(&self.sim)), Instant::now())),
            Command::Frame => self.camera.frame(self.editor.selection_bounds(&self.sim), &self.sim),
            Command::ShowShortcuts => self.files.question = Some(Question::Shortcuts),
            Command::ShowConsole => self.console.is_open = !self.console.is_open,
            Command::ShowPanels => self.shows_panels = !self.shows_panels,
            Command::ShowKeys => self.shows_keys = !self.shows_keys,
        }
    }

    /// A copy goes where there is room, which may be out of sight. The camera then turns to it and its original.
    fn add_copy(&mut self, action: Action) {
        let original = self.editor.selection_bounds(&self.sim).filter(|_| action == Action::Duplicate);
        let revision = self.editor.document.revision();
        self.editor.run(action, &mut self.sim);
        let copy = self.editor.selection_bounds(&self.sim).filter(|_| self.editor.document.revision() != revision);
        if let Some(copy) = copy.filter(|copy| !self.lens().shows(copy)) {
            let both = original.map_or(copy, |original| original.union(&copy));
            self.camera.orbit_about(both.center());
            for _ in 0..MAX_STEPS_BACK {
                if self.lens().shows(&both) {
                    break;
                }
                self.camera.zoom(1.1);
            }
        }
    }

    fn restart(&mut self) {
        (self.sim, self.clock, self.notice) = (Sim::new(self.editor.scene()), Clock::default(), None);
        self.editor.forget_picks();
        self.keyboard.restart();
        self.timeline.restart(&mut self.sim);
        self.console.clear();
    }

    pub fn adopt(&mut self, document: Document) {
        self.editor.open(document);
        self.restart();
        self.timeline.traces.forget_earlier();
        self.dock = Dock::for_scene(self.editor.scene());
        self.note_recent();
        (self.camera, self.paused) = (Camera::new(&self.sim), false);
    }

    /// Lets `elapsed` seconds of real time pass.
    pub fn advance(&mut self, elapsed: f64) {
        self.tend_files();
        if self.files.question.is_some() {
            self.keyboard.release_all();
        }
        self.tend_timeline();
        self.read_new_plots();
        if !self.paused {
            let mut clock = std::mem::take(&mut self.clock);
            clock.advance(elapsed, self.sim.step_time() / self.timeline.speed, || {
                let started = Instant::now();
                self.step();
                started.elapsed().as_secs_f64()
            });
            self.clock = clock;
        }
        self.sim.take_events().into_iter().for_each(|event| self.report(&event));
        // A camera that followed what is being dragged would drag it farther.
        if !self.editor.is_dragging() {
            self.camera.follow(&self.sim, self.share(), if self.paused { 0.0 } else { elapsed });
        }
    }

    pub fn report(&mut self, event: &Event) {
        self.console.add(event);
        let notice = match event.happening {
            Happening::Break { .. } => Notice::trouble,
            Happening::Latch { .. } | Happening::Release { .. } => Notice::news,
            _ => return,
        };
        self.notice = Some((notice(event.happening.to_string()), Instant::now()));
    }

    /// The latest thing worth a line over the scene, while it is fresh.
    pub fn notice(&mut self) -> Option<Notice> {
        if let Some(notice) = self.editor.notice.take() {
            self.notice = Some((Notice { text: notice.text.replace('`', ""), ..notice }, Instant::now()));
        }
        let fresh = self.notice.as_ref().filter(|(_, since)| since.elapsed().as_secs_f64() < NOTICE_TIME);
        fresh.map(|(notice, _)| notice.clone())
    }

    /// A script whose file has changed starts afresh, in the world as it stands. Returns whether any had.
    pub fn reload_scripts(&mut self) -> bool {
        let files = self.editor.document.reload_scripts();
        if !files.is_empty() {
            self.sim.sync(self.editor.scene());
        }
        for file in &files {
            self.report(&Event {
                time: self.sim.time(),
                happening: Happening::Log { text: format!("Reloaded {file}") },
            });
        }
        !files.is_empty()
    }

    /// How far into the last step things are drawn.
    fn share(&self) -> f64 {
        if self.paused { 1.0 } else { self.clock.share() }
    }

    pub fn lens(&self) -> Lens {
        Lens {
            viewpoint: self
                .camera
                .viewpoint(&self.sim, (self.viewport.width() / self.viewport.height().max(1.0)).into()),
            rect: self.viewport,
            share: self.share(),
        }
    }

    pub fn portray(&self, picture: &mut Picture) {
        let Lens { viewpoint, share, .. } = self.lens();
        picture.restart(viewpoint);
        portray::portray(picture, &self.sim, share, &self.editor.selection, &self.overlays);
    }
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
        let mut sandbox = Sandbox::new(Document::open(&scene).unwrap(), Storage::new(None));
        sandbox.sim.run_until(1.0);
        sandbox.advance(0.0);
        assert!(sandbox.console.is_open);

        std::fs::write(&script, "show(('%.2f'):format(get('ball.velocity.y')))").unwrap();
        sandbox.reload_scripts();
        sandbox.sim.step();
        assert_eq!(sandbox.sim.shown_lines().collect::<Vec<_>>(), ["-9.81"]);
    }
}
