//! The Lua text of a scene's scripts, as it was loaded.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;

use super::kinds::Script;

/// A script's text, and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub text: Arc<str>,
    /// The name of the file that messages point to.
    pub file: String,
    /// The line in `file` on which the text begins, counted from 1.
    pub first_line: usize,
    /// If the text is a file of its own on disk, the scene's folder and that file's path.
    location: Option<(PathBuf, PathBuf)>,
}

impl Code {
    /// Text that has no file of its own on disk.
    pub fn inline(text: &str, file: &str, first_line: usize) -> Self {
        Self { text: text.into(), file: file.into(), first_line, location: None }
    }

    /// The text of the file at `path`, which lies in the scene's `folder`.
    pub fn from_disk(text: Arc<str>, folder: &Path, path: PathBuf) -> Self {
        Self { text, file: path.display().to_string(), first_line: 1, location: Some((folder.to_owned(), path)) }
    }

    /// The folder to read it from again, if it came from a file of its own.
    pub fn folder(&self) -> Option<&Path> {
        self.location.as_ref().map(|(folder, _)| &**folder)
    }
}

/// The loaded text of each script, by the script's name.
#[derive(Clone, Debug, Default)]
pub struct ScriptTexts(IndexMap<String, Code>);

impl ScriptTexts {
    pub fn count(&self) -> usize {
        self.0.len()
    }

    pub fn get(&self, script: &str) -> Option<&Code> {
        self.0.get(script)
    }

    /// The text that `script` runs. A `source` that was set through a path is in no file, so messages name the script.
    pub fn of(&self, script: &Script) -> Code {
        let is_current = |code: &&Code| script.source.as_ref().is_none_or(|source| **source == *code.text);
        let loaded = self.get(&script.name).filter(is_current).cloned();
        loaded.unwrap_or_else(|| Code::inline(script.source.as_deref().unwrap_or_default(), &script.name, 1))
    }

    /// Whether both have the same texts in the same order, wherever those came from.
    pub fn has_same_texts(&self, other: &Self) -> bool {
        self.0.values().map(|code| &code.text).eq(other.0.values().map(|code| &code.text))
    }

    /// The script files on disk.
    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.values().filter_map(|code| Some(&code.location.as_ref()?.1))
    }

    pub fn insert(&mut self, script: String, code: Code) {
        self.0.insert(script, code);
    }

    pub fn retain(&mut self, is_kept: impl Fn(&String) -> bool) {
        self.0.retain(|name, _| is_kept(name));
    }

    /// Gives each script the name that `new_name` returns for it, if any.
    pub fn rename(&mut self, new_name: impl Fn(&str) -> Option<String>) {
        self.0 = self.0.drain(..).map(|(name, code)| (new_name(&name).unwrap_or(name), code)).collect();
    }
}
