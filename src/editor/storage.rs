//! What the program keeps between runs, in the platform's usual folders.
//!
//! Neither the recent files nor the settings are worth stopping the user for, so failures to keep them are passed over.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use super::atomic::write_atomically;
use super::recovery::Recovery;

const MAX_RECENT: usize = 8;

pub struct Storage {
    pub recent: Vec<PathBuf>,
    pub recovery: Recovery,
    /// `None` if there is nowhere to keep things.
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

    /// With everything in one folder.
    pub fn new(folder: Option<PathBuf>) -> Self {
        let [recent_file, settings_file] =
            ["recent.json", "settings.json"].map(|name| Some(folder.as_ref()?.join(name)));
        let recent = serde_json::from_value(read(recent_file.as_deref())).unwrap_or_default();
        Self { recent, recovery: Recovery::new(folder), recent_file, settings_file }
    }

    pub fn note_recent(&mut self, path: &Path) {
        self.recent.retain(|known| known != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MAX_RECENT);
        write(self.recent_file.as_deref(), &self.recent.iter().filter_map(|path| path.to_str()).collect());
    }

    /// Null if there are none, or they cannot be read.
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
