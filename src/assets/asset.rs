//! One model or height map, with the files that it was read from.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError, Weak};

use super::folder::{Folder, MemoryFile, Reader, Stamp, normalized};
use super::formats;
use super::model::Model;

/// Every asset that is in use. Saving a scene reads it back, and that must not read its models again.
static IN_USE: Mutex<Vec<Weak<Asset>>> = Mutex::new(Vec::new());

#[derive(Clone)]
pub struct Asset {
    /// The error says why it could not be read.
    pub model: Result<Arc<Model>, String>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
    folder: Folder,
    /// Its own file, from `folder`.
    file: String,
    /// That, and the files that it names.
    files: Vec<(String, Stamp)>,
    /// Of all their bytes.
    hash: u64,
}

impl Asset {
    /// Reads `file`, and no file outside `folder`.
    pub fn load(folder: Folder, file: &str) -> Arc<Self> {
        let folder = match folder {
            Folder::Disk(path) => Folder::Disk(path.join(".").canonicalize().unwrap_or(path)),
            other => other,
        };
        let (file, in_use) =
            (normalized(file).unwrap_or(file.into()), || IN_USE.lock().unwrap_or_else(PoisonError::into_inner));
        let is_current = |known: &Arc<Self>| {
            (&known.file, &known.folder) == (&file, &folder)
                && known.files.iter().all(|(name, stamp)| folder.stamp(name) == *stamp)
        };
        if let Some(known) = in_use().iter().filter_map(Weak::upgrade).find(is_current) {
            return known;
        }
        let mut reader = Reader::new(&folder, &file);
        let model = formats::read(&file, &mut reader).map(Arc::new);
        let (hash, Reader { files, notes, .. }) = (reader.hash(), reader);
        let (asset, mut in_use) = (Arc::new(Self { model, notes, folder, file, files, hash }), in_use());
        in_use.retain(|known| known.strong_count() > 0);
        in_use.push(Arc::downgrade(&asset));
        asset
    }

    /// Reads a file that the user has chosen. What it names must lie in its own folder, or below.
    pub fn open(path: &Path) -> Arc<Self> {
        let path = path.canonicalize().unwrap_or(path.to_owned());
        let folder = Folder::Disk(path.parent().unwrap_or(&path).to_owned());
        Self::load(folder, &path.file_name().unwrap_or_default().to_string_lossy())
    }

    /// Its own file's path from its folder.
    pub fn file(&self) -> &str {
        &self.file
    }

    /// Its files, if an import has made it and it has not been saved.
    pub fn unsaved_files(&self) -> Option<&[MemoryFile]> {
        if let Folder::Memory(files) = &self.folder { Some(files) } else { None }
    }

    /// `None` if it is built in, or unsaved.
    pub fn folder(&self) -> Option<&Path> {
        if let Folder::Disk(path) = &self.folder { Some(path) } else { None }
    }

    /// The files on disk that it was read from.
    pub fn paths(&self) -> impl Iterator<Item = PathBuf> {
        self.files.iter().filter(|(_, stamp)| stamp.is_some()).filter_map(|(name, _)| Some(self.folder()?.join(name)))
    }

    pub fn has_same_contents(&self, other: &Self) -> bool {
        (self.hash, self.model.is_ok()) == (other.hash, other.model.is_ok())
    }

    /// Whether one of its files has changed or appeared. One that has gone, as in the middle of being saved, has not.
    pub fn is_outdated(&self) -> bool {
        self.files.iter().any(|(name, stamp)| self.folder.stamp(name).is_some_and(|now| Some(now) != *stamp))
    }

    pub fn read_again(&self) -> Arc<Self> {
        Self::load(self.folder.clone(), &self.file)
    }

    /// Itself, but no longer outdated by the change that made its files `broken`.
    pub fn kept_over(&self, broken: &Self) -> Self {
        Self { files: broken.files.clone(), ..self.clone() }
    }

    /// Copies its files below `folder`, unless a different file is in the way of one. Returns whether it did.
    pub fn copy_into(&self, folder: &Path) -> Result<bool, String> {
        let found = self.files.iter().filter_map(|(name, _)| Some((name, self.folder.read(name, |_, _| Ok(())).ok()?)));
        let mut found: Vec<_> = found.collect();
        let there = Folder::Disk(folder.to_owned());
        found.retain(|(name, bytes)| there.read(name, |_, _| Ok(())).ok().as_ref() != Some(bytes));
        let is_blocked = |path: &Path| path.is_symlink() || path.is_file();
        if found
            .iter()
            .map(|(name, _)| folder.join(name))
            .any(|path| path.exists() || path.ancestors().take_while(|own| own.starts_with(folder)).any(is_blocked))
        {
            return Ok(false);
        }
        for (name, bytes) in found {
            let path = folder.join(name);
            let written =
                std::fs::create_dir_all(path.parent().unwrap_or(folder)).and_then(|()| std::fs::write(&path, bytes));
            written.map_err(|error| format!("{} cannot be written: {error}", path.display()))?;
        }
        Ok(true)
    }

    /// Whether its own file is still there to be copied.
    pub fn is_available(&self) -> bool {
        self.model.is_ok() && (self.folder().is_none() || self.folder.stamp(&self.file).is_some())
    }
}

impl fmt::Debug for Asset {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the asset {:?}", self.file)
    }
}
