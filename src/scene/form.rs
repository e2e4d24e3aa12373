//! A value with all that an inspector needs to show it: its kind, its keys, their bounds and their explanations.

use glam::DQuat;

use super::field::Bounds;
use super::value::Value;

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Flag(bool),
    Text(String),
    /// All the words that it can be.
    Word(&'static [&'static str]),
    Numbers(Vec<f64>),
    Rotation(DQuat),
    Color([u8; 3]),
    Any(Value),
    /// When it is not set, the form is that of the type's default.
    Optional {
        is_set: bool,
        form: Box<Form>,
    },
    /// With what a new entry would be, and its form.
    List(Vec<Form>, Value, Box<Form>),
    Table(Vec<Entry>),
}

#[derive(Clone, Debug)]
pub struct Entry {
    pub key: &'static str,
    /// The key's doc comment. It may start with a unit and a colon; `m|°` gives one for sliding and one for turning.
    pub doc: &'static str,
    pub bounds: Bounds,
    pub form: Form,
}

impl Form {
    /// The last key of a table on the way along `keys`.
    pub fn entry_at(&self, keys: &[&str]) -> Option<&Entry> {
        let (key, rest) = keys.split_first()?;
        match self {
            Self::Optional { form, .. } => form.entry_at(keys),
            Self::List(forms, ..) => forms.get(key.parse::<usize>().ok()?)?.entry_at(rest),
            Self::Table(entries) => {
                entries.iter().find(|entry| entry.key == *key).map(|entry| entry.form.entry_at(rest).unwrap_or(entry))
            }
            _ => None,
        }
    }
}

impl Entry {
    pub fn unit(&self, is_angular: bool) -> &'static str {
        let (unit, _) = self.split();
        unit.split_once('|').map_or(unit, |(linear, angular)| if is_angular { angular } else { linear })
    }

    pub fn explanation(&self) -> &'static str {
        self.split().1
    }

    fn split(&self) -> (&'static str, &'static str) {
        let doc = self.doc.trim();
        doc.split_once(": ")
            .filter(|(unit, _)| !unit.contains(' ') && !["Unset", "Empty"].contains(unit))
            .unwrap_or(("", doc))
    }
}
