//! Where the program keeps things between runs.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::Value as Json;

use crate::output::write_atomically;

/// Each is `None` if there is nowhere to keep such things.
#[derive(Default)]
pub struct Folders {
    pub settings: Option<PathBuf>,
    /// Holds the list of recent files, and the recovery copies.
    pub data: Option<PathBuf>,
    /// Where screenshots go.
    pub pictures: Option<PathBuf>,
}

impl Folders {
    /// The platform's usual folders.
    pub fn of_user() -> Self {
        directories::ProjectDirs::from("", "", "Derrick").map_or_else(Self::default, |folders| Self {
            settings: Some(folders.config_local_dir().into()),
            data: Some(folders.data_local_dir().into()),
            pictures: directories::UserDirs::new()
                .map(|user| user.picture_dir().filter(|own| own.is_dir()).unwrap_or(user.home_dir()).into()),
        })
    }

    #[cfg(test)]
    pub fn all_in(folder: &Path) -> Self {
        Self { settings: Some(folder.into()), data: Some(folder.into()), pictures: Some(folder.into()) }
    }
}

/// A small file that is not worth stopping the user for, so failures to read or write it are passed over.
pub struct JsonFile(Option<PathBuf>);

impl JsonFile {
    pub fn new(folder: Option<&Path>, name: &str) -> Self {
        Self(folder.map(|folder| folder.join(name)))
    }

    /// Null if the file is missing or is not JSON.
    pub fn read(&self) -> Json {
        self.0.as_ref().and_then(|file| serde_json::from_slice(&fs::read(file).ok()?).ok()).unwrap_or_default()
    }

    pub fn write(&self, contents: &Json) {
        if let Some((file, folder)) = self.0.as_deref().zip(self.0.as_deref().and_then(Path::parent)) {
            _ = fs::create_dir_all(folder).and_then(|()| write_atomically(file, &format!("{contents:#}\n")));
        }
    }
}
