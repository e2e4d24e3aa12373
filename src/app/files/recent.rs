//! The list of recent files, which is kept between runs.

use std::path::{Path, PathBuf};

use crate::app::storage::JsonFile;
use crate::editor::Document;

const MAX_RECENT: usize = 8;

pub struct RecentFiles {
    /// Newest first.
    paths: Vec<PathBuf>,
    file: JsonFile,
}

impl RecentFiles {
    pub fn load(folder: Option<&Path>) -> Self {
        let file = JsonFile::new(folder, "recent.json");
        Self { paths: serde_json::from_value(file.read()).unwrap_or_default(), file }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Puts the document's file first, if it has one.
    pub fn add(&mut self, document: &Document) {
        let Some(path) = document.path() else { return };
        self.paths.retain(|known| known != path);
        self.paths.insert(0, path.to_owned());
        self.paths.truncate(MAX_RECENT);
        self.file.write(&self.paths.iter().filter_map(|path| path.to_str()).collect());
    }
}
