//! Reads the scenes that instances are made from, each once, and limits how much they may come to.

use std::collections::HashMap;
use std::io::Write;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;
use std::time::SystemTime;

use crate::scene::error::PathError;
use crate::scene::format::{Source, read_text, read_with};
use crate::scene::model::{Scene, View};

/// How deep instances may lie in each other.
const MAX_DEPTH: usize = 16;
/// The most objects that instances may bring, and the most bytes of text that those may have come from. An object
/// counts once for each instance that it lies in.
const MAX_MEMBERS: usize = 200_000;
const MAX_TEXT: usize = 64 << 20;

/// How many numbered names are tried for an imported scene.
const MAX_NAMESAKES: usize = 100;

/// A scene as an instance takes it.
#[derive(Debug)]
pub struct Template {
    /// Its objects, with each script's text in its `source`.
    pub(super) scene: Scene,
    pub(super) view: View,
    /// An absolute path. A built-in scene has none.
    pub(super) file: Option<PathBuf>,
    /// Each file that it was read from, with when that was last changed.
    stamps: Vec<(PathBuf, Option<SystemTime>)>,
    /// The bytes of text that it would take with its own instances written out.
    text_length: usize,
    /// Whether an import has made it, and it is in no file.
    is_unsaved: bool,
}

impl Template {
    pub(super) fn unsaved(scene: Scene) -> Self {
        Self { scene, view: View::default(), file: None, stamps: Vec::new(), text_length: 0, is_unsaved: true }
    }

    /// Writes an unsaved scene with its models into `folder`, as `name` or a numbered one, and returns the name used. No file
    /// is replaced, and one that holds the same is used as it is.
    pub(super) fn save_in(&self, folder: &Path, name: &str) -> Option<String> {
        let stem = name.strip_suffix(".toml").filter(|_| self.is_unsaved)?;
        let written = self.scene.written_for(Some(&folder.join(name))).ok().filter(|written| *written == self.scene)?;
        let mut names = (1..MAX_NAMESAKES)
            .map(|number| format!("{stem}-imported{}.toml", if number > 1 { format!("-{number}") } else { "".into() }));
        names.find(|name| match std::fs::File::create_new(folder.join(name)) {
            Ok(mut file) => file.write_all(written.text().as_bytes()).and_then(|()| file.sync_all()).is_ok(),
            Err(_) => read_text(&folder.join(name)).is_ok_and(|text| *text == *written.text()),
        })
    }

    pub fn warnings(&self) -> &[String] {
        self.scene.warnings()
    }

    pub(super) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.stamps.iter().map(|(path, _)| path)
    }

    /// Whether one of its files has changed since it was read. One that is missing, as in the middle of being saved,
    /// has not.
    pub(super) fn is_outdated(&self) -> bool {
        self.stamps.iter().any(|(path, stamp)| modified(path).is_some_and(|now| Some(now) != *stamp))
    }

    /// The way from `folder` to its file, with slashes, which every platform reads.
    pub(super) fn path_from(&self, folder: Option<&Path>) -> Option<String> {
        let path = pathdiff::diff_paths(self.file.as_ref()?, folder?.join(".").canonicalize().ok()?)?;
        Some(path.iter().map(|part| part.to_str()).collect::<Option<Vec<_>>>()?.join("/"))
    }
}

fn modified(path: &Path) -> Option<SystemTime> {
    path.metadata().ok()?.modified().ok()
}

#[derive(Default)]
pub struct Loader {
    /// By the file's absolute path, or the built-in scene's name.
    loaded: HashMap<PathBuf, Arc<Template>>,
    /// The keys of the scenes that are being read, from the outermost.
    chain: Vec<PathBuf>,
    members: usize,
    text_length: usize,
    /// The mistakes in the scenes that could not be read, each with its own file and line.
    pub mistakes: Vec<String>,
    /// Whether a model that cannot be read is a mistake.
    pub needs_models: bool,
}

impl Loader {
    /// A loader for the instances of `main`.
    pub fn within(main: &Source, needs_models: bool) -> Self {
        Self {
            chain: main.path.iter().filter_map(|path| path.canonicalize().ok()).collect(),
            needs_models,
            ..Self::default()
        }
    }

    /// The scene that a file in `folder` means by `name`. Each call counts toward the limits as one instance of it.
    pub fn load(&mut self, folder: Option<&Path>, name: &str) -> Result<Arc<Template>, String> {
        let (path, stem) = (Path::new(name), name.strip_suffix(".toml"));
        if name.is_empty() {
            return Err("an instance needs a `scene`: a file, or a built-in scene".into());
        } else if path.components().any(|part| matches!(part, Component::RootDir | Component::Prefix(_))) {
            return Err(format!("an instance's `scene` must be relative to this file, and {name:?} is not"));
        } else if stem.is_none() && path.components().any(|part| part == Component::ParentDir) {
            return Err(format!("a `scene` outside this file's folder must end in .toml, and {name:?} does not"));
        }
        let path = folder.map(|folder| folder.join(name)).filter(|path| path.is_file());
        let template = self.find(path.as_deref(), stem.unwrap_or(name))?;
        self.members += template.scene.objects.len();
        self.text_length += template.text_length;
        if self.members > MAX_MEMBERS || self.text_length > MAX_TEXT {
            return Err(format!(
                "the instances come to too much; in all they may bring {MAX_MEMBERS} objects, from {} MB of text",
                MAX_TEXT >> 20
            ));
        }
        Ok(template)
    }

    /// Like [`Self::load`] for one instance, with the first mistake as the error.
    pub(super) fn load_named(folder: Option<&Path>, name: &str) -> Result<Arc<Template>, PathError> {
        let mut loader = Self::default();
        loader.load(folder, name).map_err(|cause| loader.first_mistake(cause))
    }

    /// The same for the file at `path`, wherever that is.
    pub(super) fn load_alone(path: &Path) -> Result<Arc<Template>, PathError> {
        let mut loader = Self::default();
        let found = loader.find(Some(path).filter(|path| path.is_file()), &path.to_string_lossy());
        found.map_err(|cause| loader.first_mistake(cause))
    }

    fn first_mistake(&self, otherwise: String) -> PathError {
        PathError(self.mistakes.first().and_then(|text| text.lines().next()).map_or(otherwise, str::to_owned))
    }

    fn find(&mut self, path: Option<&Path>, built_in: &str) -> Result<Arc<Template>, String> {
        let file = path.and_then(|path| path.canonicalize().ok());
        let key = file.clone().unwrap_or_else(|| built_in.into());
        if let Some(known) = self.loaded.get(&key) {
            return Ok(known.clone());
        } else if self.chain.contains(&key) {
            return Err(format!(
                "the instances go in a circle: {} would lie in itself",
                path.unwrap_or(&key).display()
            ));
        } else if self.chain.len() > MAX_DEPTH {
            return Err(format!("instances may lie in each other at most {MAX_DEPTH} deep"));
        }
        // The stamp is taken first, so that a change during the reading is seen later.
        let stamp = file.as_deref().and_then(modified);
        let source = Source::find(path, built_in).map_err(|error| format!("cannot make an instance of {error}"))?;
        let (name, before) = (source.name.clone(), self.text_length);
        self.chain.push(key.clone());
        let read = read_with(source, self);
        self.chain.pop();
        let mut scene = read.map_err(|error| {
            self.mistakes.extend(error.mistakes);
            format!("cannot make an instance of {name}, which has mistakes")
        })?;
        let mut files: Vec<PathBuf> = scene.source_files().iter().filter_map(|path| path.canonicalize().ok()).collect();
        files.sort();
        files.dedup();
        let stamp_of = |path: &PathBuf| if Some(path) == file.as_ref() { stamp } else { modified(path) };
        let stamps = files.iter().map(|path| (path.clone(), stamp_of(path))).collect();
        scene.embed_scripts(|_| true);
        let (view, _) = (std::mem::take(&mut scene.view), std::mem::take(&mut scene.cues));
        let text_length = self.text_length - before;
        let template = Arc::new(Template { scene, view, file, stamps, text_length, is_unsaved: false });
        self.loaded.insert(key, template.clone());
        Ok(template)
    }

    /// Counts text that has been read, for the scene that is being loaded.
    pub fn count_text(&mut self, length: usize) {
        self.text_length += length;
    }
}
