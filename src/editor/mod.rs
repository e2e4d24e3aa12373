//! Editing a scene while it runs: the document with its undo, selection, tools, gizmos and panels.

mod arrange;
mod atomic;
mod bind;
mod document;
mod drag;
mod fields;
mod gizmo;
mod handle;
mod icons;
mod inspector;
mod join;
mod joint_gizmo;
mod keep;
mod lens;
pub mod meters;
mod outliner;
mod palette;
mod pick;
mod recovery;
mod storage;
#[cfg(test)]
mod tests;
pub mod theme;
mod toolbar;
mod viewport;

use crate::scene::{Cue, JointType, Object, PathError, Scene, Subject, Value};
use crate::sim::Sim;
pub use atomic::write_atomically;
pub use document::{DiskChange, Document};
pub use handle::{draw_dot, draw_line};
pub use icons::{Icon, icon_button};
use join::Link;
pub use lens::Lens;
use palette::Item;
pub use pick::frame_of;
pub use recovery::Recovered;
pub use storage::Storage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Grab,
    Move,
    Rotate,
    Resize,
    Join,
}

/// What can be done to the selection or the document in one go.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Action {
    Undo,
    Redo,
    Copy,
    Paste,
    Duplicate,
    Delete,
    SelectAll,
    SelectMachine,
    KeepPose,
    Cancel,
}

/// A value that was refused, shown under its field.
struct Refusal {
    subject: Subject,
    keys: String,
    reason: String,
}

impl Refusal {
    /// The keys of its row: a vector's parts share one.
    fn field(&self) -> &str {
        let is_part = |(whole, part): &(&str, &str)| ["x", "y", "z"].contains(part) && *whole != "swing_limit";
        self.keys.rsplit_once('.').filter(is_part).map_or(&self.keys, |(whole, _)| whole)
    }
}

pub struct Editor {
    pub document: Document,
    /// Names. The last one is the one that the inspector and the gizmos are for.
    pub selection: Vec<String>,
    /// Why the last action did nothing, or what it did.
    pub notice: Option<String>,
    tool: Tool,
    link: Link,
    uses_local_axes: bool,
    snaps: bool,
    moves_machines: bool,
    /// What the next click adds.
    placing: Option<Item>,
    /// The first of the two points that a joint or rope needs.
    first_spot: Option<pick::Spot>,
    drag: Option<viewport::Drag>,
    clipboard: Scene,
    refusal: Option<Refusal>,
    outliner: outliner::State,
    tunings: inspector::Tunings,
    /// Set when a plot is added, for the app to show it.
    pub has_new_plot: bool,
}

impl Editor {
    pub fn new(document: Document) -> Self {
        Self {
            document,
            selection: Vec::new(),
            notice: None,
            tool: Tool::Grab,
            link: Link::Joint(JointType::Hinge),
            uses_local_axes: false,
            snaps: true,
            moves_machines: true,
            placing: None,
            first_spot: None,
            drag: None,
            clipboard: Scene::default(),
            refusal: None,
            outliner: outliner::State::default(),
            tunings: Default::default(),
            has_new_plot: false,
        }
    }

    /// The tools' settings, each with the key that it is remembered under.
    pub fn switches(&mut self) -> [(&'static str, &mut bool); 3] {
        [
            ("local_axes", &mut self.uses_local_axes),
            ("snap", &mut self.snaps),
            ("move_machines", &mut self.moves_machines),
        ]
    }

    /// The clipboard and the tools' settings stay.
    pub fn open(&mut self, document: Document) {
        (self.document, self.selection, self.outliner) = (document, Vec::new(), outliner::State::default());
        (self.notice, self.refusal, self.drag) = (None, None, None);
        self.choose(self.tool);
    }

    pub fn scene(&self) -> &Scene {
        self.document.scene()
    }

    pub fn choose(&mut self, tool: Tool) {
        (self.tool, self.placing, self.first_spot) = (tool, None, None);
    }

    /// For when the simulation starts afresh, which outdates all that was picked in it.
    pub fn forget_picks(&mut self) {
        (self.drag, self.first_spot) = (None, None);
        self.document.end_gesture();
    }

    /// Whether the action would do anything.
    pub fn can(&self, action: Action) -> bool {
        match action {
            Action::Undo => self.document.undo_label().is_some(),
            Action::Redo => self.document.redo_label().is_some(),
            Action::Paste => !self.clipboard.objects.is_empty(),
            Action::Copy | Action::Duplicate | Action::Delete | Action::SelectMachine => !self.selection.is_empty(),
            Action::SelectAll | Action::KeepPose | Action::Cancel => true,
        }
    }

    pub fn run(&mut self, action: Action, sim: &mut Sim) {
        if action == Action::Cancel || self.drag.is_some() {
            return self.cancel(sim);
        }
        self.document.end_gesture();
        match action {
            _ if !self.can(action) => {}
            Action::Undo | Action::Redo => self.step_through_history(action == Action::Redo, sim),
            Action::Copy => self.clipboard = self.scene().excerpt(&self.selection),
            Action::Paste => self.paste_beside("Paste", &self.clipboard.clone(), sim),
            Action::Duplicate => self.paste_beside("Duplicate", &self.scene().excerpt(&self.selection), sim),
            Action::Delete => {
                let names = self.selection.clone();
                self.edit("Delete", sim, |scene, _| {
                    scene.delete(names);
                    Ok(())
                });
            }
            Action::SelectAll => self.selection = self.scene().objects.keys().cloned().collect(),
            Action::SelectMachine => {
                let mut machine = arrange::machine_of(self.scene(), &self.selection);
                machine.reverse();
                self.selection = machine;
            }
            Action::KeepPose => {
                if self
                    .edit("Keep this pose", sim, |scene, sim| {
                        keep::keep_everything(scene, sim);
                        Ok(())
                    })
                    .is_some()
                {
                    self.notice = Some("The scene now starts in this pose".into());
                }
            }
            Action::Cancel => {}
        }
    }

    /// A machine that was moved goes back or on by as much, from wherever it has run to.
    fn step_through_history(&mut self, forward: bool, sim: &mut Sim) {
        let label = if forward { self.document.redo_label() } else { self.document.undo_label() };
        let (is_move, before) = (matches!(label, Some(drag::MOVE | drag::ROTATE)), self.scene().clone());
        self.document.step_through_history(forward);
        let poses = if is_move {
            arrange::poses_after_move(&before, self.scene(), self.selection.last(), sim)
        } else {
            Vec::new()
        };
        self.after_change(&before, sim);
        poses.into_iter().for_each(|(name, pose)| sim.place(&name, pose));
    }

    /// Ends the innermost thing under way: a drag, a half-made joint, a placing, or else the selection.
    fn cancel(&mut self, sim: &mut Sim) {
        if !self.cancel_drag(sim) && self.first_spot.take().is_none() && self.placing.take().is_none() {
            self.selection.clear();
        }
    }

    fn paste_beside(&mut self, label: &str, excerpt: &Scene, sim: &mut Sim) {
        let paste = |scene: &mut Scene, _: &Sim| {
            let names = scene.paste(excerpt);
            arrange::move_clear(scene, &names);
            Ok(names)
        };
        if let Some(names) = self.edit(label, sim, paste).filter(|names| !names.is_empty()) {
            self.select_new(names);
        }
    }

    /// The one that is inspected is a conveyor or spawner if there is one, and else the first that has a place.
    fn select_new(&mut self, mut names: Vec<String>) {
        names.sort_by_key(|name| match self.scene().object(name) {
            Some(Object::Conveyor(_) | Object::Spawner(_)) => 0,
            Some(Object::Body(_) | Object::SoftBody(_) | Object::Trigger(_)) => 1,
            _ => 2,
        });
        self.selection = names.into_iter().rev().collect();
    }

    /// Makes one undoable change, which the simulation takes up at once. If it is refused, `notice` says why.
    fn edit<T>(
        &mut self,
        label: &str,
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Option<T> {
        self.try_edit(label, sim, change).map_err(|error| self.notice = Some(error.to_string())).ok()
    }

    fn try_edit<T>(
        &mut self,
        label: &str,
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Result<T, PathError> {
        let before = self.scene().clone();
        let outcome = self.document.edit(label, |scene| change(scene, sim))?;
        self.after_change(&before, sim);
        Ok(outcome)
    }

    /// Sets one key of the world's settings.
    pub fn set_world(&mut self, key: &str, value: &Value, sim: &mut Sim) {
        self.edit(&format!("Set {key}"), sim, |scene, _| scene.assign(&Subject::World, key, value));
    }

    /// Plots a path, or stops plotting it.
    pub fn toggle_plot(&mut self, path: &str, sim: &mut Sim) {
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

    /// They go before the scene's own, as keys act before cues. Returns whether they were taken.
    pub fn add_cues(&mut self, cues: Vec<Cue>, sim: &mut Sim) -> bool {
        self.document.end_gesture();
        let add = |scene: &mut Scene, _: &Sim| {
            scene.cues = cues.into_iter().chain(scene.cues.iter().cloned()).collect();
            Ok(())
        };
        self.edit("Keep the drive", sim, add).is_some()
    }

    /// Brings the simulation and the selection up to the document.
    pub fn after_change(&mut self, before: &Scene, sim: &mut Sim) {
        let scene = self.document.scene();
        // A change of view alone must leave a rewound simulation as it was then.
        if before.behaves_like(scene) {
            sim.sync_view(scene)
        } else {
            sim.sync(scene)
        }
        if let Some((old, new)) = before.rename_to(scene) {
            self.selection.iter_mut().filter(|name| **name == old).for_each(|name| name.clone_from(&new));
        }
        self.selection.retain(|name| scene.objects.contains_key(name));
        (self.refusal, self.first_spot) = (None, None);
    }
}
