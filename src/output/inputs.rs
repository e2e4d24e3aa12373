//! Keeps a result from replacing a file that its scene was read from.

use std::path::Path;

use crate::scene::Scene;

/// Fails if `output` is the scene's own file, one of its includes or one of its scripts. Files are compared by
/// identity, so links and other spellings of the path are found too.
pub fn refuse_inputs(output: &Path, scene: &Scene) -> Result<(), String> {
    // Comparing opens both files, and opening a pipe would block.
    let is_output =
        |input: &Path| output.is_file() && input.is_file() && same_file::is_same_file(output, input).unwrap_or(false);
    match scene.source_files().into_iter().find(|input| is_output(input)) {
        Some(input) => Err(format!(
            "{}: cannot be written: that would replace {}, which the scene is read from",
            output.display(),
            input.display()
        )),
        None => Ok(()),
    }
}
