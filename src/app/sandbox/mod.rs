//! The whole app apart from its window, and the one place where commands and requests change it.

#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};
use std::sync::Weak;
use std::time::Instant;

use egui::Ui;
use glam::DVec2;
use winit::window::Window;

use super::files::{AfterClose, Files, Purpose, Shot};
use super::input::{Command, DockTab, Keyboard, PadState, control_camera};
use super::panels::{AppView, Panels, Request, hud};
use super::session::Session;
use super::settings::{Entry, Preferences, Setting, SettingsFile};
use super::storage::Folders;
use super::view::{Camera, Overlay, Overlays, add_ghosts, extract};
use crate::editor::{self, Action, Document, EditorView, Notice, Projection, Tool};
use crate::render::{DrawList, Quality};
use crate::scene::{Field, Scene, Subject};
use crate::sim::Sim;
use crate::sound::{Ear, Synth};

/// How often the camera may step back by a tenth in order to bring a copy into view.
const MAX_STEPS_BACK: usize = 60;

/// How fast a stick turns the camera, as a drag in heights of the picture a second.
const LOOK_SPEED: f64 = 0.5;

pub struct Sandbox {
    session: Session,
    files: Files,
    camera: Camera,
    overlays: Overlays,
    panels: Panels,
    preferences: Preferences,
    settings_file: SettingsFile,
    /// The active object when the machine last followed the selection.
    last_selected: Option<String>,
    /// Where screenshots go.
    pictures: PathBuf,
    has_speaker: bool,
    /// When the gamepad was last read.
    looked_at: Instant,
    /// The viewport's pixels in a point.
    pixel_scale: f32,
    /// The part of the window that shows the scene, in points.
    viewport: egui::Rect,
}

impl Sandbox {
    pub fn new(document: Document, folders: Folders) -> Self {
        let (mut preferences, mut panels) = (Preferences::default(), Panels::default());
        panels.reset_for(&document);
        // The yard opens for play, unless the settings remember another choice.
        panels.layout_mut().shows_editor = document.name != "yard" || document.path().is_some();
        let (files, mut session) = (Files::new(folders.data, &document), Session::new(document));
        let settings = &mut all_settings(&mut preferences, &mut panels, &mut session);
        let settings_file = SettingsFile::load(folders.settings.as_deref(), settings);
        session.play(|playback, _| playback.set_memory_budget(preferences.rewind_budget));
        session.play(|playback, _| playback.gamepad_mut().load_bindings(folders.settings.as_deref()));
        Self {
            camera: Camera::new(session.sim()),
            overlays: Overlays::default(),
            last_selected: None,
            pictures: folders.pictures.unwrap_or_default(),
            has_speaker: false,
            looked_at: Instant::now(),
            pixel_scale: 1.0,
            viewport: egui::Rect::ZERO,
            session,
            files,
            panels,
            preferences,
            settings_file,
        }
    }

    pub fn view(&self) -> AppView<'_> {
        let Self { session, files, camera, overlays, preferences, .. } = self;
        AppView { session, files, camera, overlays: *overlays, preferences, has_speaker: self.has_speaker }
    }

    /// Whether a modal box is up, which takes the keys.
    pub fn is_asking(&self) -> bool {
        self.files.question().is_some() || self.shows_shortcuts() || self.panels.layout().shows_devices
    }

    pub fn shows_shortcuts(&self) -> bool {
        self.panels.layout().shows_shortcuts
    }

    /// From now on, a frame does not wait for a slow step.
    pub fn stop_waiting_for_steps(&mut self) {
        self.session.play(|playback, _| playback.stop_waiting_for_steps());
    }

    pub fn into_sim(self) -> Sim {
        self.session.into_sim()
    }

    /// Lets the platform press and release the scene's keys.
    pub fn with_keyboard(&mut self, work: impl FnOnce(&mut Keyboard)) {
        self.session.play(|playback, _| work(playback.keyboard_mut()));
    }

    /// Takes the gamepad's state, which is `None` while there is no gamepad. Returns whether it has changed, or turns the camera.
    pub fn take_gamepad(&mut self, state: Option<PadState>) -> bool {
        let old = self.session.playback().gamepad().state().cloned();
        let pressed =
            |button: fn(&PadState) -> bool| state.as_ref().is_some_and(button) && !old.as_ref().is_some_and(button);
        let commands = [(pressed(|own| own.start), Command::Pause), (pressed(|own| own.select), Command::SwitchCamera)];
        commands.into_iter().filter(|(is_pressed, _)| *is_pressed).for_each(|(_, command)| self.run(command));
        match (&old, &state) {
            (None, Some(new)) => self.notify(Notice::info(format!("{} is plugged in. F9 lists its inputs", new.name))),
            (Some(old), None) => self.notify(Notice::error(format!("{} is unplugged", old.name))),
            _ => {}
        }
        let (has_changed, is_asking) = (old != state, self.is_asking());
        self.session.play(|playback, _| playback.gamepad_mut().set_state(state, is_asking));
        let playback = self.session.playback();
        let (look, now) = (playback.gamepad().look(playback.machine().controls()), Instant::now());
        let elapsed = now.duration_since(std::mem::replace(&mut self.looked_at, now)).as_secs_f64().min(0.1);
        if look != DVec2::ZERO {
            self.camera.turn(look * LOOK_SPEED * elapsed);
        }
        has_changed || look != DVec2::ZERO
    }

    /// `synth` is `None` if there is no device to play on.
    pub fn play_sound(&mut self, synth: Option<&mut Synth>) {
        let (viewpoint, Preferences { volume, is_muted, .. }) = (self.projection().viewpoint, &self.preferences);
        let (ear, volume) =
            (Ear { position: viewpoint.eye, focus: viewpoint.target }, if *is_muted { 0.0 } else { volume.min(100.0) });
        self.has_speaker = synth.is_some();
        self.session.play(|playback, _| playback.play_sound(synth, ear, f64::from(volume) / 100.0));
    }

    pub fn notify(&mut self, notice: Notice) {
        self.session.notify(notice);
    }

    pub fn set_dialog_parent(&mut self, window: Weak<Window>) {
        self.files.set_dialog_parent(window);
    }

    /// `size` is in points, and is `None` if it should not be remembered.
    pub fn remember_window(&mut self, size: Option<[f32; 2]>, is_maximized: bool) {
        self.preferences.window_size = size.unwrap_or(self.preferences.window_size);
        self.preferences.is_maximized = is_maximized;
    }

    pub fn save_settings(&mut self) {
        self.settings_file.save(&all_settings(&mut self.preferences, &mut self.panels, &mut self.session));
    }

    /// Returns once a recovery copy of any unsaved work is on disk.
    pub fn back_up(&mut self) -> std::io::Result<()> {
        self.files.back_up(self.session.document())
    }

    /// A scene that is refused leaves the present one as it is, and the reasons are shown. A model is added to it.
    pub fn open(&mut self, path: &Path) {
        self.with_files(|files, session| files.use_path(Purpose::Open, path, false, session));
    }

    /// Takes a file dialog's answer, and reloads changed files. Returns whether the window has news to show.
    pub fn poll_files(&mut self) -> bool {
        self.with_files(Files::poll)
    }

    /// Lets `elapsed` seconds of real time pass.
    pub fn advance(&mut self, elapsed: f64) {
        self.poll_files();
        if self.is_asking() {
            self.with_keyboard(Keyboard::release_all);
        }
        self.session.play(|playback, editor| playback.advance(elapsed, editor));
        // A camera that followed what is being dragged would drag it farther.
        if !self.session.editor().is_dragging() {
            let playback = self.session.playback();
            self.camera.follow(
                playback.sim(),
                playback.interpolation(),
                if playback.is_paused() { 0.0 } else { elapsed },
            );
        }
    }

    /// Lays out the whole interface for one frame, and carries out what the user did in it.
    pub fn show(&mut self, ui: &mut Ui) {
        // All the edits during one press of a mouse button make one undo step.
        if ui.input(|input| input.pointer.any_pressed() || !(input.pointer.any_down() || input.pointer.any_released()))
        {
            self.apply(Request::Edit(editor::Command::EndGesture));
        }
        self.panels.reveal_new_errors(self.session.playback().log());
        for show in Panels::GROUPS {
            self.with_panels(&ui.ctx().clone(), |panels, view| show(panels, ui, view));
        }
        egui::CentralPanel::no_frame().show(ui, |ui| self.show_viewport(ui));
        self.follow_selection();
        self.with_panels(ui.ctx(), |panels, view| panels.show_modal(ui.ctx(), view));
    }

    /// Fills `list` with the scene, and has `draw` put it in the viewport at the chosen quality. `started` is when the
    /// frame began.
    pub fn draw_scene<T>(
        &mut self,
        list: &mut DrawList,
        started: Instant,
        draw: impl FnOnce(&DrawList, egui::Rect, Option<Quality>) -> T,
    ) -> T {
        let (projection, view) = (self.projection(), self.view());
        list.restart(projection.viewpoint);
        extract(list, view.sim(), projection.interpolation, view.editor().selection, self.overlays);
        add_ghosts(list, view.playback().runs(), view.sim(), projection.interpolation);
        self.session
            .play(|playback, _| playback.finish_frame(started, || draw(list, self.viewport, self.preferences.quality)))
    }

    pub fn run(&mut self, command: Command) {
        let layout = self.panels.layout_mut();
        match command {
            Command::New => {
                layout.shows_editor = true;
                self.close(AfterClose::Open(Box::new(Document::blank())));
            }
            Command::Open => self.files.browse(Purpose::Open, &mut self.session),
            Command::OpenByPath => self.files.ask_for_path(Purpose::Open, self.session.document()),
            Command::Save => self.with_files(Files::save),
            Command::SaveAs => self.files.browse(Purpose::Save, &mut self.session),
            Command::SaveByPath => self.files.ask_for_path(Purpose::Save, self.session.document()),
            Command::MakeMachine if !self.session.editor().can(Action::Copy) => {
                self.notify(Notice::error("Select a part of the machine first"))
            }
            Command::MakeMachine => self.files.browse(Purpose::Machine, &mut self.session),
            Command::AddModel => self.files.browse(Purpose::Model, &mut self.session),
            Command::Import => self.files.browse(Purpose::Import, &mut self.session),
            Command::ExportPrefab => self.files.browse(Purpose::Prefab, &mut self.session),
            Command::ExportGltf => self.files.browse(Purpose::Gltf, &mut self.session),
            Command::ExportAnimation => self.files.browse(Purpose::Animation, &mut self.session),
            Command::ExportFilm | Command::Screenshot => {
                let size = (self.viewport.size() * self.pixel_scale).max(egui::Vec2::splat(1.0)).round();
                let quality = self.preferences.quality.unwrap_or(Quality::High);
                self.files.aim(Shot { camera: self.camera.clone(), size: [size.x as u32, size.y as u32], quality });
                match command {
                    Command::Screenshot => self.files.take_screenshot(&self.pictures, &mut self.session),
                    _ => self.files.browse(Purpose::Film, &mut self.session),
                }
            }
            Command::KeepView => {
                let (keys, value) = (String::new(), self.camera.as_view(self.session.sim()));
                self.apply(Request::Edit(editor::Command::SetProperty { subject: Subject::View, keys, value }));
                self.notify(Notice::info("The scene now opens with this view"));
            }
            Command::Mute => self.preferences.is_muted ^= true,
            Command::ShowDevices => layout.shows_devices ^= true,
            Command::Export => self.files.browse(Purpose::Export, &mut self.session),
            Command::Quit => self.close(AfterClose::Quit),
            Command::Edit(action @ (Action::Paste | Action::Duplicate)) => self.add_copy(action),
            Command::Edit(action) => self.session.edit(|editor, sim| editor.run(action, sim)),
            Command::Use(tool) => self.apply(Request::Edit(editor::Command::ChooseTool(tool))),
            Command::Pause => self.session.play(|playback, _| playback.set_paused(!playback.is_paused())),
            Command::Step | Command::StepBack => {
                self.session.play(|playback, editor| playback.single_step(command == Command::Step, editor));
                self.catch_up_camera();
            }
            Command::Slower => self.session.play(|playback, _| playback.change_speed(-1)),
            Command::Faster => self.session.play(|playback, _| playback.change_speed(1)),
            Command::RecordCues => self.session.record_cues(),
            Command::Reset => {
                self.session.restart();
                if self.camera.is_chasing() {
                    self.camera = self.camera.restarted(self.session.sim(), self.session.playback().machine());
                }
            }
            Command::SwitchCamera => {
                let name = self.camera.switch(self.session.sim(), self.session.playback().machine());
                self.notify(Notice::info(name));
            }
            Command::NextMachine => {
                if let Some(name) = self.session.playback().machine().next().map(str::to_owned) {
                    self.choose_machine(name, true);
                }
            }
            Command::LookAlong(axis) => self.camera.look_along(axis),
            Command::Frame => self.camera.frame(self.session.selection_bounds(), self.session.sim()),
            Command::ShowDock(tab) => layout.dock = (layout.dock != Some(tab)).then_some(tab),
            Command::ShowShortcuts => layout.shows_shortcuts ^= true,
            Command::ShowConsole => layout.shows_console ^= true,
            Command::ShowPanels => layout.shows_editor ^= true,
            Command::ShowKeys => layout.shows_keys ^= true,
        }
    }

    pub fn apply(&mut self, request: Request) {
        match request {
            Request::Run(command) => self.run(command),
            Request::Edit(editor::Command::Sweep(quantity, value)) => self.panels.offer_sweep(quantity, value),
            Request::Sweep(sweep) => self.session.play(|playback, editor| playback.sweep(&sweep, editor)),
            Request::PinRun => self.session.play(|playback, _| playback.pin_this_run()),
            Request::ChangeRun(index, change) => {
                self.session.play(|playback, _| playback.runs_mut().change(index, change))
            }
            Request::Edit(command) => {
                if self.session.edit(|editor, sim| {
                    editor.apply([command], sim);
                    editor.take_has_new_plot()
                }) {
                    self.panels.layout_mut().dock = Some(DockTab::Plots);
                }
            }
            Request::OpenFile(path) => self.open(&path),
            Request::OpenBuiltIn(name) => {
                let scene = Scene::built_in(name).expect("the built-in scenes are valid");
                self.close(AfterClose::Open(Box::new(Document::new(scene, name.into(), None))));
            }
            Request::SetImpacts(model) => {
                self.session.edit(|editor, sim| editor.set_world("impacts", &model.value(), sim))
            }
            Request::Seek(time) => {
                self.session
                    .play(|playback, editor| playback.seek(playback.timeline().history().step_at(time), editor));
                self.catch_up_camera();
            }
            Request::SetVolume(volume) => self.preferences.volume = volume,
            Request::Bind(label, binding) => {
                self.session.play(|playback, _| playback.gamepad_mut().bind(label, binding))
            }
            Request::SetSpeed(speed) => self.session.play(|playback, _| playback.set_speed(speed)),
            Request::Inspect { name, toggles } => {
                self.session.edit(|editor, _| editor.select(&name, toggles));
                self.panels.layout_mut().shows_editor = true;
            }
            Request::ClearLog => self.session.play(|playback, _| playback.clear_log()),
            Request::ToggleOverlay(overlay) => {
                self.overlays.toggle(overlay);
                self.session.play(|playback, _| playback.record_trails(self.overlays.shows(Overlay::Trails)));
            }
            Request::SetQuality(quality) => self.preferences.quality = quality,
            Request::SetRewindBudget(bytes) => {
                self.preferences.rewind_budget = bytes;
                self.session.play(|playback, _| playback.set_memory_budget(bytes));
            }
            Request::TypePath(text) => self.files.type_path(text),
            Request::ReviseModel(choice) => self.files.revise_model(choice),
            Request::Answer(answer) => self.with_files(|files, session| files.answer(answer, session)),
        }
    }

    /// Draws panels, and carries out their requests. They show the outcome in the next frame.
    fn with_panels(&mut self, context: &egui::Context, show: impl FnOnce(&mut Panels, AppView) -> Vec<Request>) {
        let Self { session, files, camera, overlays, preferences, panels, has_speaker, .. } = self;
        for request in show(
            panels,
            AppView { session, files, camera, overlays: *overlays, preferences, has_speaker: *has_speaker },
        ) {
            self.apply(request);
            context.request_repaint();
        }
    }

    /// If `work` opens another document, the camera and the panels start afresh for it.
    fn with_files<T>(&mut self, work: impl FnOnce(&mut Files, &mut Session) -> T) -> T {
        let generation = self.session.generation();
        let outcome = work(&mut self.files, &mut self.session);
        if self.session.generation() != generation {
            self.camera = Camera::new(self.session.sim());
            self.panels.reset_for(self.session.document());
        }
        outcome
    }

    /// Makes the machine of a newly selected object the active one.
    fn follow_selection(&mut self) {
        let EditorView { selection, tools, .. } = self.view().editor();
        if selection.last() == self.last_selected.as_ref() {
            return;
        }
        let (selected, is_playing) = (selection.last().cloned(), tools.tool() == Tool::Grab);
        let machine = self.session.playback().machine();
        if let Some(name) =
            selected.as_ref().and_then(|name| machine.meant_by(name)).filter(|name| *name != machine.name())
        {
            // A camera that jumped would take away what is about to be edited.
            self.choose_machine(name.to_owned(), is_playing && !self.camera.is_free());
        }
        self.last_selected = selected;
    }

    fn choose_machine(&mut self, name: String, moves_camera: bool) {
        self.with_keyboard(|keyboard| keyboard.choose_machine(Some(name)));
        if moves_camera {
            self.camera = Camera::of_machine(self.session.sim(), self.session.playback().machine());
        } else {
            self.camera.set_free();
        }
    }

    fn close(&mut self, next: AfterClose) {
        self.with_files(|files, session| files.close(next, session));
    }

    fn show_viewport(&mut self, ui: &mut Ui) {
        (self.viewport, self.pixel_scale) = (ui.max_rect(), ui.pixels_per_point());
        if self.viewport.size().min_elem() < 1.0 {
            return;
        }
        let response = ui.interact(self.viewport, egui::Id::unique("viewport"), egui::Sense::CLICK | egui::Sense::DRAG);
        let projection = self.projection();
        hud::show(ui, self.view(), &projection, self.panels.layout().shows_keys);
        self.session.edit(|editor, sim| {
            let commands = editor.viewport_input(ui, &response, &projection, sim);
            editor.apply(commands, sim);
            editor.draw_viewport_overlay(ui, &response, &projection, sim);
        });
        if self.view().editor().is_editing() || projection.viewpoint.flat_height.is_some() {
            hud::axes::show(ui, &projection).into_iter().for_each(|command| self.run(command));
        }
        if !self.session.editor().is_dragging() {
            control_camera(ui, &response, &mut self.camera, &projection, self.session.sim());
        }
    }

    fn projection(&self) -> Projection {
        let aspect = self.viewport.width() / self.viewport.height().max(1.0);
        let viewpoint = self.camera.viewpoint(self.session.sim(), aspect.into());
        Projection { viewpoint, rect: self.viewport, interpolation: self.session.playback().interpolation() }
    }

    /// After a jump along the timeline, the chase camera goes straight to its body rather than gliding there.
    fn catch_up_camera(&mut self) {
        if self.session.playback().timeline().is_rewound() {
            self.camera.follow(self.session.sim(), 1.0, f64::INFINITY);
        }
    }

    /// A copy goes where there is room, which may be out of sight. The camera then turns to it and its original.
    fn add_copy(&mut self, action: Action) {
        let original = self.session.selection_bounds().filter(|_| action == Action::Duplicate);
        let revision = self.session.document().revision();
        self.session.edit(|editor, sim| editor.run(action, sim));
        let copy = self.session.selection_bounds().filter(|_| self.session.document().revision() != revision);
        if let Some(copy) = copy.filter(|copy| !self.projection().contains(copy)) {
            let both = original.map_or(copy, |original| original.union(&copy));
            self.camera.orbit_about(both.center());
            for _ in 0..MAX_STEPS_BACK {
                if self.projection().contains(&both) {
                    break;
                }
                self.camera.zoom(1.1);
            }
        }
    }
}

fn all_settings<'a>(
    preferences: &'a mut Preferences,
    panels: &'a mut Panels,
    session: &'a mut Session,
) -> Vec<Entry<'a>> {
    let tools = session.tool_settings().map(|(key, flag)| (key, Setting::Flag(flag)));
    preferences.settings().into_iter().chain(panels.layout_mut().settings()).chain(tools).collect()
}
