//! Copies of unsaved work, in case the program is cut off.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::thread::JoinHandle;

use serde_json::{Value as Json, json};

use super::atomic::write_atomically;
use super::document::Document;
use crate::scene::Scene;

pub struct Recovery {
    /// `None` if there is nowhere to keep a copy.
    folder: Option<PathBuf>,
    /// This run's copy, with the lock that tells other runs that it is alive.
    backup: Option<(PathBuf, Lock)>,
    /// A large scene takes too long to write between two frames.
    writer: Option<JoinHandle<io::Result<()>>>,
}

struct Lock(File);

/// Closing the file is not enough while a child process that is just starting shares it.
impl Drop for Lock {
    fn drop(&mut self) {
        _ = self.0.unlock();
    }
}

/// Unsaved work of a run that did not end properly.
pub struct Recovered {
    pub document: Document,
    pub copy: Backup,
}

/// The file that holds a copy of unsaved work.
pub struct Backup(PathBuf);

impl Backup {
    pub fn remove(self) {
        _ = fs::remove_file(&self.0);
        _ = fs::remove_file(self.0.with_extension("lock"));
    }
}

impl Recovery {
    pub fn new(folder: Option<PathBuf>) -> Self {
        Self { folder, backup: None, writer: None }
    }

    /// Starts to copy the document if it has unsaved work, and removes the copy if not.
    pub fn start_backup(&mut self, document: &Document) -> io::Result<()> {
        _ = self.finish_backup();
        if !document.is_changed() {
            self.remove_backup();
            return Ok(());
        }
        let (file, scene, path) = (self.own_file()?, document.scene().clone(), document.path());
        let mut kept =
            json!({ "name": document.name, "path": path.map(Path::to_string_lossy), "seen": stamp(document) });
        let write = move || {
            // It stands alone, so that it opens whatever has become of the files beside the original.
            kept["text"] = scene.to_toml().map_err(io::Error::other)?.into();
            write_atomically(&file, &kept.to_string())
        };
        self.writer = Some(std::thread::Builder::new().spawn(write)?);
        Ok(())
    }

    pub fn is_writing(&self) -> bool {
        self.writer.as_ref().is_some_and(|writer| !writer.is_finished())
    }

    /// Waits for the copy that was last started, and says how it went.
    pub fn finish_backup(&mut self) -> io::Result<()> {
        let outcome = self.writer.take().map_or(Ok(Ok(())), JoinHandle::join);
        outcome.unwrap_or_else(|_| Err(io::Error::other("writing it failed")))
    }

    /// Returns once the copy is on disk.
    pub fn back_up(&mut self, document: &Document) -> io::Result<()> {
        self.start_backup(document).and_then(|()| self.finish_backup())
    }

    pub fn remove_backup(&mut self) {
        _ = self.finish_backup();
        if let Some((file, lock)) = self.backup.take() {
            drop(lock);
            Backup(file).remove();
        }
    }

    fn own_file(&mut self) -> io::Result<PathBuf> {
        if let Some((file, _)) = &self.backup {
            return Ok(file.clone());
        }
        let folder = self.folder.as_ref().ok_or(io::Error::other("there is no folder for it"))?;
        fs::create_dir_all(folder)?;
        let now = std::time::UNIX_EPOCH.elapsed().unwrap_or_default().as_nanos();
        let file = folder.join(format!("unsaved-{now}.json"));
        let lock = File::create(file.with_extension("lock"))?;
        _ = lock.try_lock();
        self.backup = Some((file.clone(), Lock(lock)));
        Ok(file)
    }

    /// The newest copy that no running program holds.
    pub fn find_recovered(&self) -> Option<Recovered> {
        let entries = self.folder.as_ref()?.read_dir().ok()?.flatten();
        let mut files: Vec<PathBuf> = entries
            .filter(|entry| entry.file_name().to_string_lossy().starts_with("unsaved-"))
            .map(|entry| entry.path())
            .collect();
        files.sort();
        let is_orphan = |file: &PathBuf| {
            File::open(file.with_extension("lock")).map(Lock).map_or(true, |lock| lock.0.try_lock().is_ok())
        };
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
