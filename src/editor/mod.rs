//! Editing a scene while it runs: the document with its undo, selection, tools, gizmos and panels.

mod actions;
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
mod machine;
mod markers;
pub mod meters;
mod notice;
mod old_names;
mod outliner;
mod palette;
mod pick;
mod recovery;
mod rounding;
mod selection;
mod storage;
#[cfg(test)]
mod tests;
pub mod theme;
mod toolbar;
mod viewport;

use crate::scene::{Cue, JointType, PathError, Scene, Subject, Value};
use crate::sim::Sim;
pub use actions::Action;
pub use atomic::write_atomically;
pub use document::{DiskChange, Document};
pub use handle::{draw_dot, draw_line};
pub use icons::{Icon, icon_button};
use join::Link;
pub use lens::Lens;
pub use notice::Notice;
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

pub struct Editor {
    pub document: Document,
    /// Names. The last one is the one that the inspector and the gizmos are for.
    pub selection: Vec<String>,
    /// Why the last action did nothing, or what it did.
    pub notice: Option<Notice>,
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
    refusal: Option<inspector::Refusal>,
    /// The object that the inspector last showed.
    inspected: Option<String>,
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
            inspected: None,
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

    /// Makes one undoable change, which the simulation takes up at once. If it is refused, `notice` says why.
    fn edit<T>(
        &mut self,
        label: &str,
        sim: &mut Sim,
        change: impl FnOnce(&mut Scene, &Sim) -> Result<T, PathError>,
    ) -> Option<T> {
        self.try_edit(label, sim, change).map_err(|error| self.notice = Some(Notice::trouble(error.to_string()))).ok()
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
