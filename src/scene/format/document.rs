//! One parsed file of a scene, with the mistakes that have been found in it.

use super::prescan::{MAX_OBJECTS, too_many};
use super::source::Source;
use crate::scene::error::{Faults, Mistake, SceneError, unknown};
use crate::scene::model::Object;
use crate::scene::reflect::{ANY, Field, Value};

/// The newest version of the format.
pub const FORMAT: u8 = 1;

pub struct Document {
    source: Source,
    /// The file's top table.
    tables: Value,
    syntax_errors: Vec<Mistake>,
    faults: Faults,
    /// What is odd, but does not keep it from loading.
    oddities: Faults,
}

impl Document {
    /// Parses a file. It fails only on a mistake that keeps the rest of the file from being checked.
    pub fn new(source: Source) -> Result<Self, SceneError> {
        let (tables, syntax_errors) = source.parse()?;
        let mut document =
            Self { source, tables, syntax_errors, faults: Faults::default(), oddities: Faults::default() };
        let Value::Table(entries) = &document.tables else { return Ok(document) };
        // More likely a save that failed, or one that is under way, than what was meant.
        if entries.is_empty() && document.syntax_errors.is_empty() {
            let cause = format!("there is nothing in it; even an empty scene says `format = {FORMAT}`");
            return Err(SceneError::whole_file(&format!("{}:1", document.source.name), cause));
        }
        if let Some(format) = entry(&document.tables, "format").filter(|format| format.number() != Some(FORMAT.into()))
        {
            // A later format's keys would all be reported as unknown, so this is the only message.
            document.faults.report_at("format", format!("this Derrick reads `format` {FORMAT}, not {format}"));
            return Err(document.into_error());
        }
        let known = Object::lists().chain(["format", "include", "world", "view"]);
        for (key, _) in entries.iter().filter(|(key, _)| known.clone().all(|known| known != key)) {
            document.faults.under(key, |faults| faults.report(unknown("key", key, known.clone())));
        }
        Ok(document)
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    /// The list of its mistakes, which is empty if nothing is wrong.
    pub fn into_error(self) -> SceneError {
        self.source.error(self.syntax_errors, self.faults.found())
    }

    /// Notes something odd about `key` in entry `index` of the `[[table]]` list.
    pub fn warn(&mut self, table: &str, index: usize, key: &str, cause: String) {
        self.oddities.under(table, |faults| faults.under(index, |faults| faults.report_at(key, cause)));
    }

    /// Each as `FILE:LINE: cause`.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let quoted = self.source.error(Vec::new(), self.oddities.found()).mistakes;
        quoted.into_iter().filter_map(|text| text.lines().next().map(str::to_owned))
    }

    pub fn has_objects(&self) -> bool {
        Object::KINDS.iter().any(|(table, _)| matches!(self.tables.entry(table), Value::List(list) if !list.is_empty()))
    }

    /// The entries of its `include` list.
    pub fn included_names(&mut self) -> Vec<String> {
        let mut names: Vec<String> = Vec::new();
        self.read_into("include", &mut names);
        names
    }

    /// Assigns the value of a top-level key to `field`, if the file has that key.
    pub fn read_into(&mut self, key: &str, field: &mut dyn Field) {
        if let Some(value) = entry(&self.tables, key) {
            self.faults.under(key, |faults| field.assign(value, &ANY, faults));
        }
    }

    /// Visits each entry of the `[[table]]` list, with its index.
    pub fn each(&mut self, table: &str, mut visit: impl FnMut(usize, &Value, &mut Faults)) {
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

    /// Runs a check whose faults belong under a top-level key.
    pub fn check(&mut self, key: &str, check: impl FnOnce(&Source, &mut Faults)) {
        self.faults.under(key, |faults| check(&self.source, faults));
    }

    pub fn report_at(&mut self, key: &str, cause: String) {
        self.faults.report_at(key, cause);
    }
}

fn entry<'a>(tables: &'a Value, key: &str) -> Option<&'a Value> {
    Some(tables.entry(key)).filter(|value| **value != Value::Absent)
}
