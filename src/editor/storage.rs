//! What the program keeps between runs: the recent files, and copies of unsaved work in case it is cut off.
//!
//! Nothing here is worth stopping the user for, so failures are passed over.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use serde_json::{Value as Json, json};

use super::document::{Document, write_atomically};
use crate::scene::Scene;

const MAX_RECENT: usize = 8;

pub struct Storage {
    /// `None` if there is nowhere to keep things.
    folder: Option<PathBuf>,
    pub recent: Vec<PathBuf>,
    /// This run's copy, with the lock that tells other runs that it is alive.
    backup: Option<(PathBuf, File)>,
}

/// Unsaved work of a run that did not end properly.
pub struct Recovered {
    pub document: Document,
    copy: Backup,
}

/// The file that holds a copy of unsaved work.
pub struct Backup(PathBuf);

impl Recovered {
    pub fn into_parts(self) -> (Document, Backup) {
        (self.document, self.copy)
    }
}

impl Backup {
    pub fn remove(self) {
        _ = fs::remove_file(&self.0);
        _ = fs::remove_file(self.0.with_extension("lock"));
    }
}

impl Storage {
    pub fn of_user() -> Self {
        Self::new(directories::ProjectDirs::from("", "", "Derrick").map(|folders| folders.data_local_dir().to_owned()))
    }

    pub fn new(folder: Option<PathBuf>) -> Self {
        let text = folder.as_ref().and_then(|folder| fs::read_to_string(folder.join("recent.json")).ok());
        let recent: Vec<PathBuf> = text.and_then(|text| serde_json::from_str(&text).ok()).unwrap_or_default();
        Self { folder, recent, backup: None }
    }

    pub fn note_recent(&mut self, path: &Path) {
        self.recent.retain(|known| known != path);
        self.recent.insert(0, path.to_owned());
        self.recent.truncate(MAX_RECENT);
        if let (Some(folder), Ok(text)) = (self.made_folder(), serde_json::to_string(&self.recent)) {
            _ = write_atomically(&folder.join("recent.json"), &text);
        }
    }

    fn made_folder(&self) -> Option<&Path> {
        self.folder.as_deref().filter(|folder| fs::create_dir_all(folder).is_ok())
    }

    /// Keeps a copy of the document if it has unsaved work, and removes the copy if not.
    pub fn back_up(&mut self, document: &Document) {
        if !document.is_changed() {
            return self.remove_backup();
        }
        self.backup = self.backup.take().or_else(|| {
            let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
            let file = self.made_folder()?.join(format!("unsaved-{now}.json"));
            let lock = File::create(file.with_extension("lock")).ok()?;
            _ = lock.try_lock();
            Some((file, lock))
        });
        // It stands alone, so that it opens whatever has become of the files beside the original.
        if let (Some((file, _)), Ok(written)) = (&self.backup, document.scene().written_for(None)) {
            let path = document.path().map(Path::to_string_lossy);
            _ = write_atomically(
                file,
                &json!({ "name": document.name, "path": path, "seen": stamp(document), "text": *written.text })
                    .to_string(),
            );
        }
    }

    pub fn remove_backup(&mut self) {
        if let Some((file, lock)) = self.backup.take() {
            drop(lock);
            Backup(file).remove();
        }
    }

    /// The newest copy that no running program holds.
    pub fn find_recovered(&self) -> Option<Recovered> {
        let entries = self.folder.as_ref()?.read_dir().ok()?.flatten();
        let mut files: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("unsaved-"))
            .map(|entry| entry.path())
            .collect();
        files.sort();
        let is_orphan =
            |file: &PathBuf| File::open(file.with_extension("lock")).map_or(true, |lock| lock.try_lock().is_ok());
        files.into_iter().rev().filter(is_orphan).find_map(|file| {
            let kept: Json = serde_json::from_str(&fs::read_to_string(&file).ok()?).ok()?;
            let (mut scene, path) =
                (Scene::parse(kept["text"].as_str()?).ok()?, kept["path"].as_str().map(PathBuf::from));
            scene.folder = path.as_deref().and_then(Path::parent).map(Path::to_owned);
            let mut document = Document::recovered(scene, kept["name"].as_str()?.into(), path);
            document.has_unread_changes = document.seen.is_some() && kept["seen"] != stamp(&document);
            Some(Recovered { document, copy: Backup(file) })
        })
    }
}

/// The time of the document's file, as it knows it.
fn stamp(document: &Document) -> String {
    let since = document.seen.and_then(|time| time.duration_since(std::time::UNIX_EPOCH).ok());
    since.unwrap_or_default().as_nanos().to_string()
}
