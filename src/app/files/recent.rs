//! A list of the files that were last used, which is kept between runs.

use std::path::{Path, PathBuf};

use crate::app::storage::JsonFile;

pub struct RecentFiles {
    /// Newest first.
    paths: Vec<PathBuf>,
    capacity: usize,
    file: JsonFile,
}

impl RecentFiles {
    pub fn load(folder: Option<&Path>, name: &str, capacity: usize) -> Self {
        let file = JsonFile::new(folder, name);
        Self { paths: serde_json::from_value(file.read()).unwrap_or_default(), capacity, file }
    }

    pub fn paths(&self) -> &[PathBuf] {
        &self.paths
    }

    /// Puts a file first, if one is given.
    pub fn add(&mut self, path: Option<&Path>) {
        let Some(path) = path else { return };
        self.paths.retain(|known| known != path);
        self.paths.insert(0, path.to_owned());
        self.paths.truncate(self.capacity);
        self.file.write(&self.paths.iter().filter_map(|path| path.to_str()).collect());
    }
}
