//! The scene being edited, with its undo history and its file.

pub mod history;
pub mod recovery;

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::exchange::{Converted, stand_on_floor};
use crate::output::save_scene;
use crate::scene::{PathError, Scene, SceneError, read_text};
use history::{Direction, UndoHistory};

const BLANK: &str = r#"format = 1

[view]
target = [1, 2, 0]
yaw = 12
pitch = 26
distance = 13

[[body]]
name = "ground"
kind = "static"
position = [0, -0.5, 0]
shapes = [{ type = "box", size = [400, 1, 400] }]
"#;

pub struct Document {
    pub name: String,
    path: Option<PathBuf>,
    scene: Scene,
    /// The scene as its file, or the built-in scene that it came from, holds it. It is `None` for recovered work.
    saved: Option<Scene>,
    is_changed: bool,
    /// Grows with every change of the scene, including undo and redo.
    revision: u64,
    history: UndoHistory,
    /// The file's modification time when it was last read, written or checked.
    modified_at: Option<SystemTime>,
    /// Why the files of the instances could not be reloaded, so that it is said only once.
    instance_error: Option<String>,
    /// Whether the file holds changes that were never loaded, which a save would destroy.
    pub has_unread_changes: bool,
    /// The file of another program that it was made from, with what that dropped or approximated.
    pub import: Option<(PathBuf, Vec<String>)>,
}

/// What the file holds after another program has changed it.
pub enum DiskChange {
    Valid(Box<Scene>),
    Refused(SceneError),
}

impl Document {
    pub fn new(scene: Scene, name: String, path: Option<PathBuf>) -> Self {
        let modified_at = path.as_deref().and_then(modified);
        Self {
            name,
            path,
            saved: Some(scene.clone()),
            scene,
            is_changed: false,
            revision: 0,
            history: UndoHistory::default(),
            modified_at,
            instance_error: None,
            has_unread_changes: false,
            import: None,
        }
    }

    /// A new scene with nothing but the ground.
    pub fn blank() -> Self {
        Self::new(Scene::parse(BLANK).expect("the blank scene is valid"), "untitled".into(), None)
    }

    /// Opens the file at `path` or, if there is none, the built-in scene of that name.
    pub fn open(path: &Path) -> Result<Self, SceneError> {
        let scene = Scene::open_for_editing(path)?;
        let file = scene.folder().is_some().then(|| std::path::absolute(path).unwrap_or(path.to_owned()));
        Ok(Self::new(scene, name_of(path), file))
    }

    /// A document for what the file at `path` was converted to, on a floor. It has no file of its own until it is saved.
    pub fn imported(Converted { mut result, notes }: Converted<Scene>, path: &Path) -> Self {
        stand_on_floor(&mut result);
        let import = Some((std::path::absolute(path).unwrap_or(path.to_owned()), notes));
        Self { import, ..Self::new(result, name_of(path), None) }
    }

    /// A document for work from a recovery copy, which was never saved to `path`.
    pub fn recovered(scene: Scene, name: String, path: Option<PathBuf>) -> Self {
        Self { saved: None, is_changed: true, ..Self::new(scene, name, path) }
    }

    pub fn scene(&self) -> &Scene {
        &self.scene
    }

    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// Whether the document holds work that is not saved.
    pub fn is_changed(&self) -> bool {
        self.is_changed
    }

    pub fn revision(&self) -> u64 {
        self.revision
    }

    /// Applies `change` to a copy of the scene, validates that, and makes it the scene, as an undo step named `label`.
    /// An edit that is refused, or that changes nothing, leaves no trace.
    pub fn edit<T>(
        &mut self,
        label: &str,
        change: impl FnOnce(&mut Scene) -> Result<T, PathError>,
    ) -> Result<T, PathError> {
        let mut scene = self.scene.clone();
        let outcome = change(&mut scene)?;
        scene.validate_edit(&self.scene)?;
        if scene != self.scene {
            let before = self.replace(scene);
            self.history.record(label, before);
        }
        Ok(outcome)
    }

    /// Makes the next edit an undo step of its own, even if it has the same label as the last.
    pub fn end_gesture(&mut self) {
        self.history.end_gesture();
    }

    /// Reverts the gesture that is going on, such as a drag, without leaving anything to redo.
    pub fn cancel_gesture(&mut self) {
        if let Some(scene) = self.history.cancel_gesture() {
            self.replace(scene);
        }
    }

    pub fn undo_label(&self) -> Option<&str> {
        self.history.label(Direction::Undo)
    }

    pub fn redo_label(&self) -> Option<&str> {
        self.history.label(Direction::Redo)
    }

    pub fn step_history(&mut self, direction: Direction) {
        if let Some(scene) = self.history.step(direction, &self.scene) {
            self.replace(scene);
        }
    }

    /// Installs a new version of the scene, and returns the old one.
    fn replace(&mut self, scene: Scene) -> Scene {
        (self.is_changed, self.revision) = (self.saved.as_ref() != Some(&scene), self.revision + 1);
        std::mem::replace(&mut self.scene, scene)
    }

    pub fn save_as(&mut self, path: &Path) -> Result<(), String> {
        let saved = save_scene(&self.scene, path);
        let (written, path) = saved.map_err(|cause| format!("{} cannot be saved: {cause}", path.display()))?;
        (self.name, self.modified_at, self.saved) = (name_of(&path), modified(&path), Some(written.clone()));
        (self.path, self.has_unread_changes) = (Some(path), false);
        // The file may list the objects in another order. The present order is kept, so that the simulation is not disturbed.
        self.replace(written.with_order_of(&self.scene));
        Ok(())
    }

    /// What the file holds, if another program has changed it since it was last checked.
    pub fn change_on_disk(&mut self) -> Option<DiskChange> {
        let path = self.path.as_deref()?;
        if self.modified_at.replace(modified(path)?) == modified(path) {
            return None;
        }
        let text = read_text(path).ok()?;
        let is_known = self.saved.as_ref().is_some_and(|saved| saved.text() == &*text);
        self.has_unread_changes = !is_known;
        (!is_known).then(|| {
            Scene::open_for_editing(path).map_or_else(DiskChange::Refused, |scene| DiskChange::Valid(Box::new(scene)))
        })
    }

    /// Takes the file's new contents, as an undo step.
    pub fn reload(&mut self, scene: Scene) {
        (self.saved, self.has_unread_changes) = (Some(scene.clone()), false);
        let before = self.replace(scene);
        self.history.end_gesture();
        self.history.record("Reload", before);
        self.history.end_gesture();
    }

    /// Keeps the present work, although the file now holds `scene`.
    pub fn diverge_from(&mut self, scene: Scene) {
        (self.is_changed, self.saved, self.has_unread_changes) = (scene != self.scene, Some(scene), false);
    }

    /// Reads the files of the instances again if one has changed. That is no edit, and no unsaved work.
    pub fn reload_instances(&mut self) -> Option<Result<(), PathError>> {
        match self.scene.with_instances_reloaded()? {
            Ok(scene) => {
                let saved = self.saved.as_ref().and_then(|saved| saved.with_instances_reloaded()?.ok());
                (self.saved, self.instance_error) = (saved.or(self.saved.take()), None);
                self.replace(scene);
                Some(Ok(()))
            }
            Err(error) => (self.instance_error.replace(error.to_string()) != self.instance_error).then_some(Err(error)),
        }
    }

    /// Reads the models that have changed again. Returns the name of each, or why it cannot be read.
    pub fn reload_assets(&mut self) -> Vec<Result<String, String>> {
        self.scene.reload_assets()
    }

    /// Reads the scripts' files again, and returns the names of those that changed.
    pub fn reload_scripts(&mut self) -> Vec<String> {
        self.scene.reload_scripts()
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

fn name_of(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
