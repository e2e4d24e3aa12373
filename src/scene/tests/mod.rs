//! Tests of the scene's files that need more than the public API.

mod includes;
mod line_ends;

use tempfile::TempDir;

/// A temporary folder that holds these files, each with its text.
fn folder_of(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
    folder
}
