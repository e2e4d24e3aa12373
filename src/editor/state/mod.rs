//! The editor's state, and the one place where commands change it.

mod building;
#[cfg(test)]
mod tests;

use std::path::{Path, PathBuf};

use egui::{Response, Ui};

use super::command::{Action, Command};
use super::document::history::Direction;
use super::document::{DiskChange, Document};
use super::edits::arrange::excerpt_of;
use super::edits::machine::{machine_of, machine_scene};
use super::edits::prefabs::Addition;
use super::edits::{capture, properties, transform};
use super::gizmos::drag::{self, DragEdit};
use super::notice::Notice;
use super::panels::viewport::{Drag, Viewport};
use super::panels::{toolbar, viewport_overlay};
use super::placement::world_bounds;
use super::projection::Projection;
use super::selection::Selection;
use super::tools::state::{ToolSettings, ToolState};
use super::tools::tool::Tool;
use super::view::{EditorView, FieldError};
use crate::geometry::{Aabb, Pose};
use crate::scene::{AXIS_KEYS, Cue, PathError, Scene, Subject, Value};
use crate::sim::Sim;

pub struct Editor {
    document: Document,
    selection: Selection,
    /// What the last command did, or why it did nothing, until the app takes it.
    notice: Option<Notice>,
    /// Whether a plot has been added, until the app takes note and opens the plots.
    has_new_plot: bool,
    /// Why the last value from the inspector was refused, until the next edit.
    field_error: Option<FieldError>,
    tools: ToolState,
    clipboard: Scene,
    viewport: Viewport,
}

/// Reading the state, and drawing the toolbar and the viewport.
impl Editor {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            selection: Selection::default(),
            notice: None,
            has_new_plot: false,
            field_error: None,
            tools: ToolState::default(),
            clipboard: Scene::default(),
            viewport: Viewport::default(),
        }
    }

    /// Switches to another document. The clipboard, the tool and its settings stay.
    pub fn open(&mut self, document: Document) {
        let old = std::mem::replace(self, Self::new(document));
        (self.tools, self.clipboard) = (old.tools, old.clipboard);
        self.choose_tool(self.tools.tool());
    }

    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    pub fn view<'a>(&'a self, sim: &'a Sim) -> EditorView<'a> {
        let Self { document, selection, tools, field_error, .. } = self;
        EditorView { document, selection, tools, field_error: field_error.as_ref(), sim }
    }

    pub fn document(&self) -> &Document {
        &self.document
    }

    pub fn take_notice(&mut self) -> Option<Notice> {
        self.notice.take()
    }

    /// Whether a plot has been added since the last call.
    pub fn take_has_new_plot(&mut self) -> bool {
        std::mem::take(&mut self.has_new_plot)
    }

    /// The bounds of the selected objects, where they are now.
    pub fn selection_bounds(&self, sim: &Sim) -> Option<Aabb> {
        world_bounds(sim, &self.selection)
    }

    /// Tells the user what the next click does, if it does not simply select.
    pub fn prompt(&self) -> Option<String> {
        self.tools.prompt()
    }

    /// Whether the editor is using the primary mouse button, so that the camera must not.
    pub fn is_dragging(&self) -> bool {
        self.viewport.drag().is_some()
    }

    /// The tools' settings, each with its key in the settings file.
    pub fn tool_settings(&mut self) -> [(&'static str, &mut bool); 3] {
        let ToolSettings { snaps, uses_local_axes, moves_machines } = &mut self.tools.settings;
        [("local_axes", uses_local_axes), ("snap", snaps), ("move_machines", moves_machines)]
    }

    /// `modifier` is the name of the key that shortcuts use on this platform. `machines` are the user's own.
    #[must_use]
    pub fn toolbar(&self, ui: &mut Ui, modifier: &str, machines: &[PathBuf]) -> Vec<Command> {
        toolbar::show(ui, &self.tools, modifier, machines)
    }

    /// `response` is that of the area which shows the scene.
    #[must_use]
    pub fn viewport_input(&mut self, ui: &Ui, response: &Response, projection: &Projection, sim: &Sim) -> Vec<Command> {
        let Self { document, selection, tools, viewport, .. } = self;
        viewport.handle_input(
            ui,
            response,
            projection,
            EditorView { document, selection, tools, field_error: None, sim },
        )
    }

    /// Draws the gizmo and the markers. Call it after applying the viewport's commands, so that they do not lag a drag.
    pub fn draw_viewport_overlay(&self, ui: &Ui, response: &Response, projection: &Projection, sim: &Sim) {
        viewport_overlay::draw(ui, response, projection, self.view(sim), self.viewport.drag());
    }
}

/// The document's file. The simulation follows whatever these change in the scene.
impl Editor {
    pub fn save_as(&mut self, path: &Path, sim: &mut Sim) -> Result<(), String> {
        let before = self.scene().clone();
        self.document.save_as(path)?;
        if before != *self.scene() {
            self.sync_with_document(&before, sim);
        }
        Ok(())
    }

    /// What the file holds, if another program has changed it since the last call.
    pub fn change_on_disk(&mut self) -> Option<DiskChange> {
        self.document.change_on_disk()
    }

    /// Takes `scene`, which is what the file now holds, as an edit that can be undone.
    pub fn reload(&mut self, scene: Scene, sim: &mut Sim) {
        let before = self.scene().clone();
        self.document.reload(scene);
        self.sync_with_document(&before, sim);
    }

    /// Keeps the present edits, though the file now holds `scene`.
    pub fn diverge_from(&mut self, scene: Scene) {
        self.document.diverge_from(scene);
    }

    /// Takes the new contents of the instances' files, if any has changed. Returns whether there is news to show.
    pub fn reload_instances(&mut self, sim: &mut Sim) -> bool {
        let before = self.scene().clone();
        let Some(outcome) = self.document.reload_instances() else { return false };
        if before != *self.scene() {
            self.sync_with_document(&before, sim);
            self.notice = Some(Notice::info("Reloaded, since the file of an instance changed"));
        }
        if let Err(error) = outcome {
            self.notice = Some(Notice::error(format!("An instance stays as it was, since {error}")));
        }
        true
    }

    /// Takes the new contents of the models' files, if any has changed. Returns whether there is news to show.
    pub fn reload_assets(&mut self, sim: &mut Sim) -> bool {
        let before = self.scene().clone();
        let Some(outcome) = self.document.reload_assets().into_iter().max_by_key(Result::is_err) else { return false };
        self.sync_with_document(&before, sim);
        self.notice = Some(outcome.map_or_else(Notice::error, |file| Notice::info(format!("Reloaded {file}"))));
        true
    }

    /// The text of a file at `path` that holds the selection, with all that is joined to it, as a machine.
    pub fn machine_text(&self, path: &Path) -> Result<String, String> {
        let scene = machine_scene(self.scene(), &self.selection).map_err(|error| error.to_string())?;
        Ok(scene.written_for(Some(path)).map_err(|error| error.to_string())?.text().to_owned())
    }

    /// Restarts each script whose file has changed, and returns the names of those files.
    pub fn reload_scripts(&mut self, sim: &mut Sim) -> Vec<String> {
        let files = self.document.reload_scripts();
        if !files.is_empty() {
            sim.sync(self.scene());
        }
        files
    }
}

/// Commands. Every change to the scene goes through [`Editor::try_edit`].
impl Editor {
    pub fn apply(&mut self, commands: impl IntoIterator<Item = Command>, sim: &mut Sim) {
        for command in commands {
            match command {
                // A joint that is hard to click in the scene can be picked in the outliner.
                Command::Select(selection) if self.tools.coupling().is_some() => self.pick_joint(&selection),
                Command::Select(selection) => self.selection = selection,
                Command::Run(action) => self.run(action, sim),
                Command::Notify(notice) => self.notice = Some(notice),
                Command::EndGesture => self.document.end_gesture(),
                Command::ChooseTool(tool) => self.choose_tool(tool),
                Command::ChooseLink(kind) => self.tools.choose_link(kind),
                Command::ChooseCoupling(preset) => self.tools.choose_coupling(preset),
                Command::ChooseShape(index) => self.tools.choose_shape(self.selection.last().cloned().zip(index)),
                Command::MakeArray(count, step) => self.make_array(count, step, sim),
                Command::Measure(point) => {
                    let first = self.tools.tape.take().filter(|ends| ends.len() == 1).unwrap_or_default();
                    self.tools.tape = Some([first, vec![point]].concat());
                }
                Command::SetToolSettings(settings) => self.tools.settings = settings,
                Command::ChoosePrefab(prefab) => self.choose_addition(prefab.addition(), sim),
                Command::ChooseMachine(path) => match Addition::of_machine(&path) {
                    Ok(addition) => self.choose_addition(addition, sim),
                    Err(error) => self.notice = Some(Notice::error(error.to_string())),
                },
                Command::ChooseModel(choice) => {
                    self.choose_addition(Addition::of_model(&choice, self.scene().folder()), sim)
                }
                Command::BrowseModels => {}
                Command::PlacePrefab { point, normal, visible_size } => {
                    self.place_prefab(point, normal, visible_size, sim)
                }
                Command::PickJoinPoint(point) => self.pick_join_point(point, sim),
                Command::FinishRope => self.add_routed_rope(sim),
                Command::PickJoint(clicked) => self.pick_joint(&clicked),
                Command::ReviseCoupling(draft) => self.tools.set_coupling(draft),
                Command::FinishCoupling(true) => self.add_coupling(sim),
                Command::FinishCoupling(false) => _ = self.tools.abandon_join(),
                Command::DragHandle(edit) => self.drag_handle(*edit, sim),
                Command::Grab { body, point } => sim.find_body(&body).into_iter().for_each(|id| sim.grab(id, point)),
                Command::GrabRope { rope, point } => sim.grab_rope(&rope, point),
                Command::PullToward(point) => sim.pull_toward(point),
                Command::Release => sim.let_go(),
                Command::SetProperty { subject, keys, value } => self.set_property(subject, keys, &value, sim),
                Command::ChangeShapeType { subject, keys, shape, kind } => {
                    let change = |scene: &mut Scene, _: &Sim| {
                        properties::change_shape_type(scene, &subject, &keys, &shape, &kind)
                    };
                    if let Err(error) = self.try_edit("Change shape", sim, change) {
                        self.field_error = Some(FieldError::new(subject, &format!("{keys}.type"), &error));
                    }
                }
                Command::BindKeys { name, keys, binding } => self.bind_keys(&name, &keys, binding, sim),
                Command::TuneDrives { axis, drives } => {
                    let keys = format!("{}.drive", AXIS_KEYS[axis]);
                    self.edit("Tune", sim, |scene, _| {
                        drives
                            .into_iter()
                            .try_for_each(|(name, table)| scene.assign(&Subject::Object(name), &keys, &table))
                    });
                }
                Command::Revert(path) => {
                    self.document.end_gesture();
                    self.edit("Revert", sim, |scene, _| {
                        scene.revert(&path);
                        Ok(())
                    });
                }
                Command::Unpack(name) => self.unpack(&[name], sim),
                Command::TogglePlot(path) => self.toggle_plot(&path, sim),
                Command::Sweep(..) => {}
            }
        }
    }

    /// Whether an action would do anything.
    pub fn can(&self, action: Action) -> bool {
        match action {
            Action::Undo => self.document.undo_label().is_some(),
            Action::Redo => self.document.redo_label().is_some(),
            Action::Paste => !self.clipboard.objects.is_empty(),
            _ => self.selection.allows(action, self.scene()),
        }
    }

    /// Carries out an action of the Edit menu. During a drag, any action cancels the drag instead.
    pub fn run(&mut self, action: Action, sim: &mut Sim) {
        if action == Action::Cancel || self.is_dragging() {
            return self.cancel(sim);
        }
        self.document.end_gesture();
        match action {
            _ if !self.can(action) => {}
            Action::Undo => self.step_history(Direction::Undo, sim),
            Action::Redo => self.step_history(Direction::Redo, sim),
            Action::Copy => self.clipboard = excerpt_of(self.scene(), &self.selection),
            Action::Paste => self.paste("Paste", &self.clipboard.clone(), sim),
            Action::Duplicate => self.paste("Duplicate", &excerpt_of(self.scene(), &self.selection), sim),
            Action::Delete => {
                let names = self.selection.to_vec();
                self.edit("Delete", sim, |scene, _| {
                    scene.delete(names);
                    Ok(())
                });
            }
            Action::SelectAll => {
                self.selection =
                    self.scene().objects.keys().filter(|name| !self.scene().is_member(name)).cloned().collect()
            }
            Action::Unpack => self.unpack(&self.selection.clone(), sim),
            Action::SelectMachine => {
                self.selection = machine_of(self.scene(), &self.selection).into_iter().rev().collect()
            }
            Action::KeepPose => {
                let capture = |scene: &mut Scene, sim: &Sim| {
                    capture::capture_state(scene, sim);
                    Ok(())
                };
                if self.edit("Keep this pose", sim, capture).is_some() {
                    self.notice = Some(Notice::info("The scene now starts in this pose"));
                }
            }
            Action::Mirror => self.mirror(sim),
            Action::Array => self.tools.asks_for_array = true,
            Action::Align(axis) => self.align(axis, sim),
            Action::Merge => self.merge(sim),
            Action::Measure => {
                self.choose_tool(Tool::Grab);
                self.tools.tape = Some(Vec::new());
            }
            Action::Cancel => {}
        }
    }

    /// Selects an object. With `toggles`, it is added to the selection or taken out of it.
    pub fn select(&mut self, name: &str, toggles: bool) {
        self.selection = self.selection.clicked(name, toggles);
    }

    pub fn choose_tool(&mut self, tool: Tool) {
        self.tools.choose(tool);
    }

    /// Drops a drag or a half-made join. A reset or a rewind calls this, since what they picked is no longer there.
    pub fn end_interaction(&mut self) {
        self.viewport = Viewport::default();
        self.tools.abandon_join();
        self.document.end_gesture();
    }

    /// Sets one key of the world's settings.
    pub fn set_world(&mut self, key: &str, value: &Value, sim: &mut Sim) {
        self.edit(&format!("Set {key}"), sim, |scene, _| scene.assign(&Subject::World, key, value));
    }

    /// Plots a path, or stops plotting it.
    fn toggle_plot(&mut self, path: &str, sim: &mut Sim) {
        let is_new = !self.scene().view.plots.iter().any(|plotted| plotted == path);
        self.document.end_gesture();
        let toggle = |scene: &mut Scene, _: &Sim| {
            scene.view.plots.retain(|plotted| plotted != path);
            scene.view.plots.extend(is_new.then(|| path.to_owned()));
            Ok(())
        };
        self.has_new_plot |=
            self.edit(if is_new { "Add plot" } else { "Remove plot" }, sim, toggle).is_some() && is_new;
    }

    /// Adds recorded key presses as cues, and returns whether the edit was accepted. They go before the scene's own
    /// cues, because within a step keys act before cues do.
    pub fn add_cues(&mut self, cues: Vec<Cue>, sim: &mut Sim) -> bool {
        self.document.end_gesture();
        let add = |scene: &mut Scene, _: &Sim| {
            scene.cues = cues.into_iter().chain(scene.cues.iter().cloned()).collect();
            Ok(())
        };
        self.edit("Keep the drive", sim, add).is_some()
    }

    /// Brings the simulation and the selection up to date after the document's scene has changed from `before`.
    fn sync_with_document(&mut self, before: &Scene, sim: &mut Sim) {
        let scene = self.document.scene();
        // A change to the view alone must leave a rewound simulation as it was at that time.
        if before.behaves_like(scene) {
            sim.sync_view(scene)
        } else {
            sim.sync(scene)
        }
        self.selection.follow_change(before, scene);
        self.field_error = None;
        self.tools.abandon_join();
    }

    /// Makes one undoable change, which the simulation takes up at once.
    fn try_edit<T>(
        &mut self,
        label: &str,
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Result<T, PathError> {
        let before = self.scene().clone();
        let outcome = self.document.edit(label, |scene| change(scene, sim))?;
        self.sync_with_document(&before, sim);
        Ok(outcome)
    }

    /// Like [`Self::try_edit`], but the reason for a refusal is shown as a notice.
    fn edit<T>(
        &mut self,
        label: &str,
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Option<T> {
        self.try_edit(label, sim, change).map_err(|error| self.notice = Some(Notice::error(error.to_string()))).ok()
    }

    fn set_property(&mut self, subject: Subject, keys: String, value: &Value, sim: &mut Sim) {
        let subjects = match &subject {
            Subject::Object(name) if keys != "name" => {
                self.selection.edited_with(self.scene(), name).into_iter().map(Subject::Object).collect()
            }
            other => vec![other.clone()],
        };
        let label = match (&subject, keys.as_str()) {
            (Subject::Cues, "") => "Set cues".into(),
            (_, "") if matches!(value, Value::Table(entries) if entries.iter().any(|(key, _)| key == "inertia")) => {
                "Set inertia".into()
            }
            (_, "") => "Set material".into(),
            _ => format!("Set {}", keys.replace(['.', '_'], " ")),
        };
        let moves_machines = self.tools.settings.moves_machines;
        let set = |scene: &mut Scene, _: &Sim| {
            subjects
                .iter()
                .try_for_each(|subject| properties::set_property(scene, subject, &keys, value, moves_machines))
        };
        if let Err(error) = self.try_edit(&label, sim, set) {
            self.field_error = Some(FieldError::new(subject, &keys, &error));
        }
    }

    fn drag_handle(&mut self, edit: DragEdit, sim: &mut Sim) {
        let replace = |scene: &mut Scene, _: &Sim| {
            *scene = edit.scene;
            Ok(())
        };
        if self.edit(edit.label, sim, replace).is_some() {
            place_bodies(edit.poses, sim);
        }
    }

    fn paste(&mut self, label: &str, excerpt: &Scene, sim: &mut Sim) {
        let paste = |scene: &mut Scene, _: &Sim| {
            let names = scene.paste(excerpt);
            transform::move_to_free_space(scene, &names);
            Ok(names)
        };
        if let Some(names) = self.edit(label, sim, paste).filter(|names| !names.is_empty()) {
            self.selection = Selection::of_new(self.scene(), names);
        }
    }

    /// Undoes or redoes an edit. If that moved a machine, the running machine moves by as much from where it is now.
    fn step_history(&mut self, direction: Direction, sim: &mut Sim) {
        let label = if direction == Direction::Undo { self.document.undo_label() } else { self.document.redo_label() };
        let (is_move, before) = (matches!(label, Some(drag::MOVE | drag::ROTATE)), self.scene().clone());
        self.document.step_history(direction);
        let poses = is_move.then(|| transform::poses_after_move(&before, self.scene(), self.selection.active(), sim));
        self.sync_with_document(&before, sim);
        place_bodies(poses.unwrap_or_default(), sim);
    }

    /// Ends the innermost thing under way: a drag, what a tool is waiting for, or else the selection.
    fn cancel(&mut self, sim: &mut Sim) {
        if let Some(drag) = self.viewport.cancel_drag() {
            if let Drag::Handle(drag) = drag {
                let before = self.scene().clone();
                self.document.cancel_gesture();
                self.sync_with_document(&before, sim);
                place_bodies(drag.into_start_poses(), sim);
            }
            sim.let_go();
        } else if !self.tools.cancel() {
            self.selection = Selection::default();
        }
    }
}

fn place_bodies(poses: Vec<(String, Pose)>, sim: &mut Sim) {
    poses.into_iter().for_each(|(name, pose)| sim.place(&name, pose));
}
