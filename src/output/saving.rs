//! Writing a scene's file.

use std::path::{Path, PathBuf};

use super::{is_same_file, write_atomically};
use crate::scene::{Scene, why_unwritable};

/// Returns the scene as it reads back, and the file's absolute path.
///
/// The old file is replaced only once the new one is whole and reads back the same. An include or script file of
/// the scene is never replaced, and neither is one that the saved scene would use from its new folder.
pub fn save_scene(scene: &Scene, path: &Path) -> Result<(Scene, PathBuf), String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    refuse_other_inputs(scene, &path)?;
    let written = scene.written_for(Some(&path)).map_err(|error| error.to_string())?;
    refuse_other_inputs(&written, &path)?;
    let is_new = !path.exists();
    write_atomically(&path, written.text()).map_err(|error| why_unwritable(&error))?;
    // A new file takes the place of an included built-in scene of its name, and would then include itself.
    // Only the file system knows which names it takes for the same, so this is found by loading the file.
    if is_new && !Scene::open_for_editing(&path).is_ok_and(|loaded| loaded == written) {
        _ = std::fs::remove_file(&path);
        return Err("it would take the place of a scene that it includes; choose another name".into());
    }
    Ok((written, path))
}

fn refuse_other_inputs(scene: &Scene, path: &Path) -> Result<(), String> {
    // A scene that was read from a file lists that file first.
    let own_files = usize::from(scene.folder().is_some());
    match scene.source_files().into_iter().skip(own_files).find(|file| is_same_file(file, path)) {
        Some(file) => Err(format!("the scene needs {}, which this would replace; choose another name", file.display())),
        None => Ok(()),
    }
}
