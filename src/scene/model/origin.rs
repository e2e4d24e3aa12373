//! What reading a scene found out about its files.

use std::path::PathBuf;
use std::sync::Arc;

/// It is fixed once the scene is read, and shared by all its copies.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    files: Arc<[PathBuf]>,
    warnings: Arc<[String]>,
}

impl Origin {
    pub fn new(files: Vec<PathBuf>, warnings: Vec<String>) -> Self {
        Self { files: files.into(), warnings: warnings.into() }
    }

    /// The scene's own file, if it has one, and then those that it includes at any depth.
    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
