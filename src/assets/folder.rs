//! Reads files from one folder and below it, and from nowhere else.

use std::fs::File;
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

/// The most bytes of one file, and of all that one model is made from. Two million triangles take 500 MB as text STL.
const MAX_BYTES: u64 = 640 << 20;
/// How many bytes of a file are looked at before the rest is read.
const HEAD_BYTES: u64 = 512;

#[derive(Clone, Debug, PartialEq)]
pub enum Folder {
    Disk(PathBuf),
    /// Files that are compiled into the program, by name.
    BuiltIn(&'static [(&'static str, &'static [u8])]),
    /// Files that an import has made, and that have not been saved yet.
    Memory(Arc<[MemoryFile]>),
}

/// A name, and the contents.
pub type MemoryFile = (String, Arc<[u8]>);

/// When a file was last changed, and its length. It is `None` while there is no such file.
pub type Stamp = Option<(SystemTime, u64)>;

pub enum Trouble {
    Outside,
    Unreadable(io::Error),
    NotPlain,
}

/// The path of `file`, if that is a plain file in `folder` or below it.
pub fn confine(folder: &Path, file: &str) -> Result<PathBuf, Trouble> {
    normalized(file).ok_or(Trouble::Outside)?;
    let path = folder.join(file);
    // A link may lead out of the folder too.
    let [real_path, real_folder] =
        [&path, &folder.join(".")].map(|path| path.canonicalize().map_err(Trouble::Unreadable));
    let real_path = real_path?;
    match (real_path.starts_with(real_folder?), real_path.is_file()) {
        (false, _) => Err(Trouble::Outside),
        (_, false) => Err(Trouble::NotPlain),
        _ => Ok(path),
    }
}

/// A relative path with slashes and without dots, unless it leaves the folder that it starts from.
pub fn normalized(file: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in Path::new(file).components() {
        match part {
            Component::Normal(name) => parts.push(name.to_str()?),
            Component::CurDir => {}
            Component::ParentDir => _ = parts.pop()?,
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(parts.join("/"))
}

/// Why a file cannot be read, in words and without the system's number.
pub fn why_unreadable(error: &io::Error) -> String {
    if error.kind() == io::ErrorKind::NotFound {
        return "there is no such file".into();
    }
    let text = error.to_string();
    let mut letters = text.split(" (os error").next().unwrap_or_default().chars();
    letters.next().into_iter().flat_map(char::to_lowercase).chain(letters).collect()
}

impl Folder {
    pub fn stamp(&self, file: &str) -> Stamp {
        let Self::Disk(folder) = self else { return None };
        let facts = confine(folder, file).ok()?.metadata().ok()?;
        Some((facts.modified().ok()?, facts.len()))
    }

    /// `check` is given a file's first bytes and its length, and may refuse it before the rest is read.
    pub fn read(&self, file: &str, check: impl Fn(&[u8], u64) -> Result<(), String>) -> Result<Vec<u8>, String> {
        let folder = match self {
            Self::Disk(folder) => folder,
            Self::BuiltIn(files) => {
                let found = files.iter().find(|(name, _)| *name == file).map(|(_, bytes)| bytes.to_vec());
                return found.ok_or_else(|| "the scene is in no file, so it has no folder to read from".into());
            }
            Self::Memory(files) => {
                let found = files.iter().find(|(name, _)| name == file).map(|(_, bytes)| bytes.to_vec());
                return found.ok_or_else(|| "there is no such file".into());
            }
        };
        let path = confine(folder, file).map_err(|trouble| match trouble {
            Trouble::Outside => "it lies outside the scene's folder".into(),
            Trouble::Unreadable(error) => why_unreadable(&error),
            Trouble::NotPlain => "it is not a plain file".into(),
        })?;
        let (mut bytes, unreadable) = (Vec::new(), |error| why_unreadable(&error));
        let opened = File::open(path).map_err(unreadable)?;
        let length = opened.metadata().map_err(unreadable)?.len();
        if length > MAX_BYTES {
            return Err(format!("it has {} MB, and a file may have at most {}", length >> 20, MAX_BYTES >> 20));
        }
        (&opened).take(HEAD_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        check(&bytes, length)?;
        bytes.reserve_exact((length as usize).saturating_sub(bytes.len()));
        opened.take(MAX_BYTES).read_to_end(&mut bytes).map_err(unreadable)?;
        Ok(bytes)
    }
}

/// Reads the files of one model, and remembers what it read and what it had to assume.
pub struct Reader<'a> {
    folder: &'a Folder,
    /// The model's own file.
    main: &'a str,
    /// Each file that was asked for, even if it was not there.
    pub files: Vec<(String, Stamp)>,
    pub notes: Vec<String>,
    hasher: DefaultHasher,
    total: u64,
}

impl<'a> Reader<'a> {
    pub fn new(folder: &'a Folder, main: &'a str) -> Self {
        Self { folder, main, files: Vec::new(), notes: Vec::new(), hasher: DefaultHasher::new(), total: 0 }
    }

    /// Of all the bytes that it has read.
    pub fn hash(&self) -> u64 {
        self.hasher.finish()
    }

    pub fn note(&mut self, text: impl Into<String>) {
        const MAX_NOTES: usize = 12;
        let text = text.into();
        if self.notes.len() < MAX_NOTES && !self.notes.contains(&text) {
            self.notes.push(text);
        }
    }

    pub fn main_file(&mut self, check: impl Fn(&[u8], u64) -> Result<(), String>) -> Result<Vec<u8>, String> {
        self.read(self.main, check)
    }

    /// A file that the model names. An exporter often leaves a path of its own machine, so one that leads nowhere is looked
    /// for by its last part, beside the model.
    pub fn side_file(&mut self, name: &str) -> Result<Vec<u8>, String> {
        let (name, folder) = (name.replace('\\', "/"), Path::new(self.main).parent().unwrap_or(Path::new("")));
        let mut read = |name: &str| self.read(&folder.join(name).to_string_lossy(), |_, _| Ok(()));
        read(&name).or_else(|cause| name.rsplit_once('/').and_then(|(_, last)| read(last).ok()).ok_or(cause))
    }

    fn read(&mut self, file: &str, check: impl Fn(&[u8], u64) -> Result<(), String>) -> Result<Vec<u8>, String> {
        let file = normalized(file).ok_or("it lies outside the scene's folder")?;
        // The stamp is taken first, so that a change during the reading is seen later.
        if self.files.iter().all(|(known, _)| *known != file) {
            self.files.push((file.clone(), self.folder.stamp(&file)));
        }
        let left = MAX_BYTES.saturating_sub(self.total);
        let bytes = self.folder.read(&file, |head, length| match length > left {
            true => Err(format!("the model's files come to more than {} MB", MAX_BYTES >> 20)),
            false => check(head, length),
        })?;
        self.total += bytes.len() as u64;
        self.hasher.write(&bytes);
        Ok(bytes)
    }
}
