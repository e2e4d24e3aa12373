//! Scene files.
//!
//! Reading goes through `source` (bytes to text), `prescan` (limits), `syntax` (text to values), `include` and then
//! `read` (values to a checked scene). `write` goes the other way.

mod asset_files;
mod built_in;
mod document;
mod include;
mod line_ends;
mod prescan;
mod read;
mod schema;
mod script_file;
mod source;
mod syntax;
mod typo_hints;
mod write;

use std::path::Path;

use super::error::SceneError;
use super::model::Scene;
use crate::assets::Format;
pub use asset_files::MODELS_FOLDER;
pub use built_in::{BUILT_IN, BuiltIn};
pub use read::read_with;
use read::{read_scene, read_strictly};
pub use schema::schema;
pub use script_file::load_script;
pub use source::{Source, read_text};
pub use syntax::parse_value;

impl Scene {
    /// Reads the file at `path` or, if there is none, the built-in scene of that name.
    ///
    /// The error lists every mistake, each with its file and line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        Self::open_by(path.as_ref(), read_strictly)
    }

    /// As [`Self::open`], but a model that cannot be read is only warned of, and gets a stand-in.
    pub(crate) fn open_for_editing(path: &Path) -> Result<Self, SceneError> {
        Self::open_by(path, read_scene)
    }

    fn open_by(path: &Path, read: fn(Source) -> Result<Self, SceneError>) -> Result<Self, SceneError> {
        let name = path.to_string_lossy();
        let found = Source::find(Some(path), &name);
        if Format::of(path).is_some() && path.is_file() {
            let cause = "this is a model, not a scene; drop it on the window, or name it as the `file` of a shape";
            return found.and_then(read).map_err(|_| SceneError::whole_file(&name, cause));
        }
        read(found?).map_err(|error| {
            let is_script = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"));
            let cause = "this is a script, not a scene; give the scene whose [[script]] names it";
            if is_script { SceneError::whole_file(&name, cause) } else { error }
        })
    }

    /// Reads a scene from TOML. It can include built-in scenes and have instances of them, but not of files.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        read_strictly(Source::of_text(text, None))
    }

    /// As [`Self::parse`], with a stand-in for each model that is not built in.
    pub(crate) fn parse_for_editing(text: &str) -> Result<Self, SceneError> {
        read_scene(Source::of_text(text, None))
    }

    pub(crate) fn built_in(name: &str) -> Result<Self, SceneError> {
        read_scene(Source::find(None, name)?)
    }

    /// The text of a file that holds this scene and needs no other, but for its models. The comments and order that it was read with stay.
    ///
    /// It fails if the text would pass a limit of the format.
    pub fn to_toml(&self) -> Result<String, SceneError> {
        self.written_for(None).map(|written| written.text.to_string())
    }

    /// The scene as it will read back once it is saved at `path`. Its `text` is what that file should hold.
    ///
    /// An include is replaced by its objects if one of them was edited, or if it cannot be found from `path`.
    /// Likewise a script's `file` is replaced by its text if that file is not there, and an instance by its
    /// members. Models that are not there are copied.
    pub(crate) fn written_for(&self, path: Option<&Path>) -> Result<Self, SceneError> {
        write::write_scene(self, path)
    }

    /// Reads the scripts' files again, and returns the names of those that changed.
    /// A file that cannot be read just now, as in the middle of being saved, keeps its text.
    pub(crate) fn reload_scripts(&mut self) -> Vec<String> {
        let changed = self.scripts().filter_map(|script| {
            let old = self.code.get(&script.name)?;
            let new = script_file::read_script(Some(old.folder()?), script.file.as_ref()?).ok()?;
            (new != *old).then(|| (script.name.clone(), new))
        });
        let changed: Vec<_> = changed.collect();
        let files = changed.iter().map(|(_, code)| code.file.clone()).collect();
        changed.into_iter().for_each(|(name, code)| self.code.insert(name, code));
        files
    }
}
