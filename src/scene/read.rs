//! Builds a scene from its text, and collects all that is wrong with it.

use std::path::Path;
use std::sync::Arc;

use super::error::{Faults, Mistake, SceneError, unknown};
use super::field::{ANY, Field};
use super::include::gather;
use super::source::Source;
use super::survey::{MAX_OBJECTS, too_many};
use super::{Cue, Object, Scene, Value};

/// The newest version of the format.
pub const FORMAT: u8 = 1;

/// One file's tables, and the mistakes found in them.
pub struct Document {
    pub source: Source,
    tables: Value,
    /// Those of syntax.
    mistakes: Vec<Mistake>,
    pub faults: Faults,
}

impl Scene {
    /// Reads the file at `path` or, if there is none, the built-in scene of that name.
    ///
    /// The error lists every mistake, each with its file and line.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, SceneError> {
        let path = path.as_ref();
        let name = path.to_string_lossy();
        Self::read(Source::find(Some(path), &name)?).map_err(|error| {
            let is_script = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("lua"));
            let cause = "this is a script, not a scene; give the scene whose [[script]] names it";
            if is_script { SceneError::whole_file(&name, cause) } else { error }
        })
    }

    /// Reads a scene from TOML. It can include built-in scenes, but no files.
    pub fn parse(text: &str) -> Result<Self, SceneError> {
        Self::parse_as(text, None)
    }

    /// Reads `text` as if it were the file at `path`.
    pub(crate) fn parse_as(text: &str, path: Option<&Path>) -> Result<Self, SceneError> {
        let name = path.map_or("scene".into(), |path| path.display().to_string());
        let folder = path.and_then(Path::parent).map(Path::to_owned);
        Self::read(Source { name, text: text.into(), folder, path: path.map(Path::to_owned) })
    }

    pub(crate) fn built_in(name: &str) -> Result<Self, SceneError> {
        Self::read(Source::find(None, name)?)
    }

    fn read(source: Source) -> Result<Self, SceneError> {
        let mut scene = Self { text: source.text.clone(), folder: source.folder.clone(), ..Self::default() };
        let (mut documents, warnings) = gather(Document::new(source)?)?;
        scene.warnings = warnings.into();
        scene.files = documents.iter().rev().filter_map(|document| document.source.path.clone()).collect();

        let mut added = Vec::new();
        for (table, blank) in Object::KINDS {
            for (number, document) in documents.iter_mut().enumerate() {
                document.each(table, |index, entry, faults| {
                    let (mut object, before) = (blank(), faults.found.len());
                    object.field().assign(entry, &ANY, faults);
                    scene.validate_name(object.name(), faults);
                    let object = Arc::new(object);
                    added.push((number, table, index, object.clone(), faults.found.len() > before));
                    if !scene.objects.contains_key(object.name()) {
                        scene.objects.insert(object);
                    }
                });
            }
        }
        let mut script_lines = vec![None; documents.len()];
        let mut crowding = scene.survey_crowding().err().map(|(name, cause)| (name.to_owned(), cause));
        for (number, table, index, object, has_bad_key) in added {
            let Document { source, faults, .. } = &mut documents[number];
            let before = faults.found.len();
            let check = |faults: &mut Faults| {
                if let Some((_, cause)) = crowding.take_if(|(name, _)| name == object.name()) {
                    faults.report_at("name", cause);
                }
                scene.validate(&object, faults);
                if let Object::Script(script) = &*object {
                    let lines = script_lines[number].get_or_insert_with(|| source.script_lines());
                    scene.load_code(script, source, lines.get(index).copied().unwrap_or(1), faults);
                }
            };
            faults.under(table, |faults| faults.under(index, check));
            faults.found[before..].iter_mut().for_each(|fault| fault.is_doubtful = has_bad_key);
        }
        if let Some(main) = documents.last_mut() {
            main.read_settings(&mut scene);
            main.read_cues(&mut scene);
        }
        let mistakes: Vec<String> = documents.into_iter().flat_map(|document| document.refusal().mistakes).collect();
        if mistakes.is_empty() { Ok(scene) } else { Err(SceneError { mistakes }) }
    }
}

impl Document {
    pub fn new(source: Source) -> Result<Self, SceneError> {
        let (tables, mistakes) = source.parse()?;
        let mut document = Self { source, tables, mistakes, faults: Faults::default() };
        let Value::Table(entries) = &document.tables else { return Ok(document) };
        // More likely a save that failed, or one that is under way, than what was meant.
        if entries.is_empty() && document.mistakes.is_empty() {
            let cause = format!("there is nothing in it; even an empty scene says `format = {FORMAT}`");
            return Err(SceneError::whole_file(&format!("{}:1", document.source.name), cause));
        }
        if let Some(format) = entry(&document.tables, "format").filter(|format| format.number() != Some(FORMAT.into()))
        {
            // A later format's keys would all be reported as unknown, so this is the only message.
            document.faults.report_at("format", format!("this Derrick reads `format` {FORMAT}, not {format}"));
            return Err(document.refusal());
        }
        let known = Object::lists().chain(["format", "include", "world", "view"]);
        for (key, _) in entries.iter().filter(|(key, _)| known.clone().all(|known| known != key)) {
            document.faults.under(key, |faults| faults.report(unknown("key", key, known.clone())));
        }
        Ok(document)
    }

    /// It lists nothing if nothing is wrong.
    fn refusal(self) -> SceneError {
        self.source.refusal(self.mistakes, &self.faults.found)
    }

    pub fn has_objects(&self) -> bool {
        Object::KINDS.iter().any(|(table, _)| matches!(self.tables.entry(table), Value::List(list) if !list.is_empty()))
    }

    /// The entries of its `include` list.
    pub fn included_names(&mut self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        if let Some(value) = entry(&self.tables, "include") {
            self.faults.under("include", |faults| names.assign(value, &ANY, faults));
        }
        names
    }

    /// Visits each entry of the `[[table]]` list.
    fn each(&mut self, table: &str, mut visit: impl FnMut(usize, &Value, &mut Faults)) {
        self.faults.under(table, |faults| match entry(&self.tables, table) {
            None => {}
            Some(Value::List(items)) if items.len() <= MAX_OBJECTS => {
                items
                    .iter()
                    .enumerate()
                    .for_each(|(index, item)| faults.under(index, |faults| visit(index, item, faults)));
            }
            Some(Value::List(_)) => faults.report(too_many(table)),
            Some(_) => faults.report(format!("each `{table}` starts with [[{table}]], in double brackets")),
        });
    }

    fn read_settings(&mut self, scene: &mut Scene) {
        for (key, table) in [("world", &mut scene.world as &mut dyn Field), ("view", &mut scene.view)] {
            if let Some(value) = entry(&self.tables, key) {
                self.faults.under(key, |faults| table.assign(value, &ANY, faults));
            }
        }
        self.faults.under("view", |faults| scene.validate_view(faults));
    }

    fn read_cues(&mut self, scene: &mut Scene) {
        let mut cues: Vec<Cue> = Vec::new();
        self.each("cue", |_, entry, faults| {
            let (cue, before) = (cues.push_mut(Cue::default()), faults.found.len());
            cue.assign(entry, &ANY, faults);
            // One with a bad key would fail its rehearsal for that alone.
            cue.enabled &= faults.found.len() == before;
        });
        scene.cues = cues.into();
        self.faults.under("cue", |faults| scene.validate_cues(faults));
    }
}

fn entry<'a>(tables: &'a Value, key: &str) -> Option<&'a Value> {
    Some(tables.entry(key)).filter(|value| **value != Value::Absent)
}
