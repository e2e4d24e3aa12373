//! A value with all that an inspector needs to show it: its kind, its keys, their bounds and their explanations.

use glam::DQuat;

use super::field::Bounds;
use super::value::Value;

#[derive(Clone, Debug)]
pub enum Form {
    Number(f64),
    Flag(bool),
    Text(String),
    /// One of a fixed list of words, which are given here.
    Word(&'static [&'static str]),
    Numbers(Vec<f64>),
    Rotation(DQuat),
    Color([u8; 3]),
    Any(Value),
    /// A key that may be unset. While it is, `form` is that of its type's default.
    Optional {
        is_set: bool,
        form: Box<Form>,
    },
    /// The entries, and then the value and the form that a new entry would have.
    List(Vec<Form>, Value, Box<Form>),
    Table(Vec<Entry>),
}

/// One key of a table.
#[derive(Clone, Debug)]
pub struct Entry {
    pub key: &'static str,
    /// The key's doc comment. It may start with a unit and a colon; `m|°` gives one for sliding and one for turning.
    pub doc: &'static str,
    pub bounds: Bounds,
    pub form: Form,
}

impl Form {
    /// The entry of the innermost table key that `keys` pass through.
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
    /// Empty for a pure number. `is_angular` chooses between the two units of a key of a joint's axis.
    pub fn unit(&self, is_angular: bool) -> &'static str {
        let (unit, _) = self.split();
        unit.split_once('|').map_or(unit, |(linear, angular)| if is_angular { angular } else { linear })
    }

    pub fn explanation(&self) -> &'static str {
        self.split().1
    }

    /// The doc comment as its unit and its explanation.
    fn split(&self) -> (&'static str, &'static str) {
        let doc = self.doc.trim();
        doc.split_once(": ")
            .filter(|(unit, _)| !unit.contains(' ') && !["Unset", "Empty"].contains(unit))
            .unwrap_or(("", doc))
    }
}
