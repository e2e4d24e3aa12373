//! Scripts, and finding their text.

use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use super::built_in::SCRIPTS;
use super::error::{Faults, SceneError};
use super::source::Source;
use super::{Kind, Object, Scene};

pub const MAX_SCRIPTS: usize = 256;

record! {
    pub struct Script {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The object whose trigger events it hears. Unset: all.
        owner: Option<String>;
        /// A Lua file within the scene's folder.
        file: Option<String>;
        /// Its Lua text.
        source: Option<String>;
        /// For math.random.
        seed: f64, in 0.0..=1e12;
    }
}

/// A script's text, and where it came from.
#[derive(Clone, Debug, PartialEq)]
pub struct Code {
    pub text: Arc<str>,
    /// For messages.
    pub file: String,
    /// The number in `file` of the text's first line.
    pub first_line: usize,
    /// The scene's folder, if the text is from a file of its own in there.
    folder: Option<PathBuf>,
    /// That file.
    pub(super) path: Option<PathBuf>,
}

impl Code {
    /// `folder` is `None` for a scene that is no file, which can use only the built-in scripts.
    pub(super) fn read(folder: Option<&Path>, file: &str) -> Result<Self, String> {
        let Some(folder) = folder else {
            let found = SCRIPTS.iter().find(|(name, _)| *name == file);
            let (_, text) =
                found.ok_or("a scene that is not read from a file cannot read a script's `file`; use `source`")?;
            return Ok(Self { text: (*text).into(), file: file.into(), first_line: 1, folder: None, path: None });
        };
        let outside = || format!("a script's `file` must lie within the scene's folder, and {file:?} does not");
        let depth = Path::new(file).components().try_fold(0_usize, |depth, part| match part {
            Component::Normal(_) => Some(depth + 1),
            Component::CurDir => Some(depth),
            Component::ParentDir => depth.checked_sub(1),
            Component::RootDir | Component::Prefix(_) => None,
        });
        depth.ok_or_else(outside)?;
        let path = folder.join(file);
        let unreadable =
            |error| format!("the script {} cannot be read: {}", path.display(), super::error::why_unreadable(&error));
        // A link may lead out of the folder too.
        let (real_path, real_folder) =
            (path.canonicalize().map_err(unreadable)?, folder.join(".").canonicalize().map_err(unreadable)?);
        if !real_path.starts_with(real_folder) {
            return Err(outside());
        }
        if !real_path.is_file() {
            return Err(format!("the script {} is not a plain file", path.display()));
        }
        let Source { name, text, .. } = Source::read(&path).map_err(|error: SceneError| error.to_string())?;
        Ok(Self { text, file: name, first_line: 1, folder: Some(folder.to_owned()), path: Some(path) })
    }
}

impl Scene {
    pub(crate) fn scripts(&self) -> impl Iterator<Item = &Script> {
        self.objects.of_kinds(&[Kind::Script]).filter_map(|object| match object {
            Object::Script(script) => Some(script),
            _ => None,
        })
    }

    /// A `source` that was set through a path stands in no file, so messages name the script instead.
    pub(crate) fn code_of(&self, script: &Script) -> Code {
        let loaded = self
            .code
            .get(&script.name)
            .filter(|code| script.source.as_ref().is_none_or(|source| **source == *code.text));
        loaded.cloned().unwrap_or_else(|| Code {
            text: script.source.as_deref().unwrap_or_default().into(),
            file: script.name.clone(),
            first_line: 1,
            folder: None,
            path: None,
        })
    }

    /// `first_line` is that of its `source` in the scene's file.
    pub(super) fn load_code(&mut self, script: &Script, origin: &Source, first_line: usize, faults: &mut Faults) {
        let code = match (&script.file, &script.source) {
            _ if self.code.len() >= MAX_SCRIPTS && !self.code.contains_key(&script.name) => {
                Err(format!("a scene may have at most {MAX_SCRIPTS} scripts"))
            }
            (Some(file), _) => Code::read(origin.folder.as_deref(), file),
            (None, source) => Ok(Code {
                text: source.as_deref().unwrap_or_default().into(),
                file: origin.name.clone(),
                first_line,
                folder: None,
                path: None,
            }),
        };
        match code {
            Ok(code) => _ = self.code.insert(script.name.clone(), code),
            Err(cause) => faults.report_at("file", cause),
        }
    }

    /// Reads the scripts' files again, and returns those that changed.
    /// One that cannot be read just now, as in the middle of being saved, keeps its text.
    pub(crate) fn reload_scripts(&mut self) -> Vec<String> {
        let changed = self.scripts().filter_map(|script| {
            let old = self.code.get(&script.name)?;
            let new = Code::read(Some(old.folder.as_ref()?), script.file.as_ref()?).ok()?;
            (new != *old).then(|| (script.name.clone(), new))
        });
        let changed: Vec<(String, Code)> = changed.collect();
        let files = changed.iter().map(|(_, code)| code.file.clone()).collect();
        self.code.extend(changed);
        files
    }
}
