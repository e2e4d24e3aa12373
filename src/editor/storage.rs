//! The settings, the recent files and the recovery copies, kept between runs in the platform's usual folders.
//!
//! A failure to store the settings or the recent files is not worth interrupting the user for, so it is ignored.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::document::atomic::write_atomically;
use super::document::recovery::Recovery;

const MAX_RECENT: usize = 8;

pub struct Storage {
    pub recent: Vec<PathBuf>,
    pub recovery: Recovery,
    /// This and `settings_file` are `None` if the user has no home folder.
    recent_file: Option<PathBuf>,
    settings_file: Option<PathBuf>,
}

impl Storage {
    pub fn of_user() -> Self {
        match directories::ProjectDirs::from("", "", "Derrick") {
            Some(folders) => Self {
                settings_file: Some(folders.config_local_dir().join("settings.json")),
                ..Self::new(Some(folders.data_local_dir().into()))
            },
            None => Self::new(None),
        }
    }

    /// Storage with everything in one folder, or with `None`, storage that keeps nothing.
    pub fn new(folder: Option<PathBuf>) -> Self {
        let [recent_file, settings_file] =
            ["recent.json", "settings.json"].map(|name| Some(folder.as_ref()?.join(name)));
        let recent = serde_json::from_value(read(recent_file.as_deref())).unwrap_or_default();
        Self { recent, recovery: Recovery::new(folder), recent_file, settings_file }
    }

    /// Puts a file at the top of the recent files.
    pub fn note_recent(&mut self, path: &Path) {
        self.recent.retain(|known| known != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MAX_RECENT);
        write(self.recent_file.as_deref(), &self.recent.iter().filter_map(|path| path.to_str()).collect());
    }

    /// The stored settings, or null if there are none or they cannot be read.
    pub fn settings(&self) -> Json {
        read(self.settings_file.as_deref())
    }

    pub fn keep_settings(&self, settings: &Json) {
        write(self.settings_file.as_deref(), settings);
    }
}

fn read(file: Option<&Path>) -> Json {
    file.and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).unwrap_or_default()
}

fn write(file: Option<&Path>, contents: &Json) {
    if let Some((file, folder)) = file.zip(file.and_then(Path::parent)) {
        _ = fs::create_dir_all(folder).and_then(|()| write_atomically(file, &format!("{contents:#}\n")));
    }
}
