//! The text of a path, and following its keys through a value or a record.

use crate::scene::error::{Faults, PathError, unknown};
use crate::scene::reflect::{ANY, Field, Value, index_of};

/// The name under which paths reach the world's settings.
pub const WORLD: &str = "world";

/// An object's name and then at least one key, which a path's text joins with dots.
pub struct Path<'a> {
    pub name: &'a str,
    pub keys: Vec<&'a str>,
}

impl<'a> Path<'a> {
    pub fn parse(text: &'a str) -> Result<Self, PathError> {
        Self::split(text).map(|(name, keys)| Self { name, keys: keys.split('.').collect() })
    }

    /// The name, and the keys as they are written.
    pub fn split(text: &str) -> Result<(&str, &str), PathError> {
        text.split_once('.').ok_or_else(|| {
            PathError(format!("`{text}` is not a path; a path is a name and then its keys, as in `crate.position.y`"))
        })
    }
}

/// The part of a value that a key names. A list of numbers also has a `length`.
pub fn part_of(value: Value, key: &str) -> Result<Value, String> {
    match value {
        Value::Table(mut entries) => match entries.iter().position(|(known, _)| known == key) {
            Some(index) => Ok(entries.swap_remove(index).1),
            None => Err(unknown("key", key, entries.iter().map(|(known, _)| known.as_str()))),
        },
        Value::List(items) if key == "length" && items.iter().all(|item| item.number().is_some()) => {
            Ok(Value::Number(items.iter().filter_map(Value::number).map(|part| part * part).sum::<f64>().sqrt()))
        }
        Value::List(mut items) => Ok(items.swap_remove(index_of(key, items.len())?)),
        Value::Absent => Err(format!("there is no `{key}`, because the key before it is not set")),
        other => Err(format!("{other} has no part `{key}`")),
    }
}

/// Assigns `value` to the part of `field` that `keys` lead to. After an error, `field` may be partly changed.
pub fn assign_at(mut field: &mut dyn Field, keys: &[&str], value: &Value) -> Result<(), PathError> {
    let mut bounds = ANY;
    for key in keys {
        let (part, own_bounds) = field.part(key).map_err(PathError)?;
        (field, bounds) = (part, own_bounds.unwrap_or(bounds));
    }
    let mut faults = Faults::default();
    faults.under(keys.join("."), |faults| field.assign(value, &bounds, faults));
    faults.into_result()
}
