//! The dynamically typed value that paths, files and scripts exchange.

use std::fmt;

/// Anything that a path can name.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// An optional key that is not set.
    #[default]
    Absent,
    /// `true` or `false`.
    Bool(bool),
    /// In the units of scene files: SI, with angles in degrees.
    Number(f64),
    /// A name, a word from a fixed list, or free text.
    Text(String),
    /// Vectors and rotations are lists of numbers.
    List(Vec<Value>),
    /// Keys with their values, in order.
    Table(Vec<(String, Value)>),
}

impl Value {
    /// The number, if it is one.
    pub fn number(&self) -> Option<f64> {
        match *self {
            Self::Number(number) => Some(number),
            _ => None,
        }
    }

    /// The numbers, if it is a list of exactly `N` of them.
    pub fn numbers<const N: usize>(&self) -> Option<[f64; N]> {
        let Self::List(items) = self else { return None };
        items.iter().map(Self::number).collect::<Option<Vec<f64>>>()?.try_into().ok()
    }

    /// What must be assigned to `old` to make it this; `None` if nothing. Tables are compared key by key.
    pub(crate) fn changes_from(&self, old: &Self) -> Option<Self> {
        match (self, old) {
            _ if self == old => None,
            (Self::Table(entries), Self::Table(_)) => {
                let changed =
                    entries.iter().filter_map(|(key, value)| Some((key.clone(), value.changes_from(old.entry(key))?)));
                Some(Self::Table(changed.collect()))
            }
            _ => Some(self.clone()),
        }
    }

    /// A table's value for `key`; absent if it has none, or is no table.
    pub(crate) fn entry(&self, key: &str) -> &Self {
        let entries = if let Self::Table(entries) = self { entries.as_slice() } else { &[] };
        entries.iter().find(|(known, _)| known == key).map_or(&Self::Absent, |(_, value)| value)
    }

    /// A table's entries. Any other value has none.
    pub(crate) fn into_entries(self) -> Vec<(String, Self)> {
        if let Self::Table(entries) = self { entries } else { Vec::new() }
    }

    /// One table with the keys of all, in order.
    pub(crate) fn joined(tables: impl IntoIterator<Item = Self>) -> Self {
        Self::Table(tables.into_iter().flat_map(Self::into_entries).collect())
    }

    pub(crate) fn to_json(&self) -> serde_json::Value {
        match self {
            Self::Absent => serde_json::Value::Null,
            Self::Bool(flag) => (*flag).into(),
            Self::Number(number) => (*number).into(),
            Self::Text(text) => text.as_str().into(),
            Self::List(items) => items.iter().map(Self::to_json).collect(),
            Self::Table(entries) => entries.iter().map(|(key, value)| (key, value.to_json())).collect(),
        }
    }

    pub(crate) fn table<const N: usize>(entries: [(&str, Self); N]) -> Self {
        Self::Table(entries.map(|(key, value)| (key.to_owned(), value)).into())
    }

    pub(crate) fn of_numbers(numbers: impl IntoIterator<Item = f64>) -> Self {
        Self::List(numbers.into_iter().map(Self::Number).collect())
    }
}

impl From<f64> for Value {
    fn from(number: f64) -> Self {
        Self::Number(number)
    }
}

impl From<bool> for Value {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<&str> for Value {
    fn from(text: &str) -> Self {
        Self::Text(text.to_owned())
    }
}

impl From<[f64; 3]> for Value {
    fn from(vector: [f64; 3]) -> Self {
        Self::of_numbers(vector)
    }
}

/// Prints the value much as a scene file would have it.
impl fmt::Display for Value {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Absent => write!(formatter, "nothing"),
            Self::Bool(flag) => write!(formatter, "{flag}"),
            Self::Number(number) if *number == 0.0 || (1e-4..1e6).contains(&number.abs()) => {
                write!(formatter, "{number}")
            }
            Self::Number(number) => write!(formatter, "{number:e}"),
            Self::Text(text) => write!(formatter, "{text:?}"),
            Self::List(items) => {
                write!(formatter, "[{}]", items.iter().map(Self::to_string).collect::<Vec<_>>().join(", "))
            }
            Self::Table(entries) => {
                let entries: Vec<String> = entries.iter().map(|(key, value)| format!("{key} = {value}")).collect();
                write!(formatter, "{{ {} }}", entries.join(", "))
            }
        }
    }
}
