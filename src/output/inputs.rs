//! Keeps a result from replacing a file that its scene was read from.

use std::path::Path;

use crate::scene::Scene;

/// Fails if `output` is the scene's own file, one of its includes or one of its scripts. Files are compared by
/// identity, so links and other spellings of the path are found too.
pub fn refuse_inputs(output: &Path, scene: &Scene) -> Result<(), String> {
    match scene.source_files().into_iter().find(|input| is_same_file(output, input)) {
        Some(input) => Err(format!(
            "{}: cannot be written: that would replace {}, which the scene is read from",
            output.display(),
            input.display()
        )),
        None => Ok(()),
    }
}

/// Whether two paths lead to one existing file, through any spelling, symbolic link or hard link.
pub fn is_same_file(a: &Path, b: &Path) -> bool {
    // The comparison opens both, which would wait for ever on a named pipe.
    a.is_file() && b.is_file() && same_file::is_same_file(a, b).unwrap_or(false)
}
