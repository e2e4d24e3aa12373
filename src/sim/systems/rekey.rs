//! Helpers for following the rename of an object.

use indexmap::IndexMap;

/// Changes a key, if the map has it, and keeps its entry in the same position.
pub fn rekey<T>(map: &mut IndexMap<String, T>, old: &str, new: &str) {
    if let Some(index) = map.get_index_of(old) {
        _ = map.replace_index(index, new.to_owned());
    }
}

/// Changes each of `names` that is `old`.
pub fn replace_name<'a>(names: impl IntoIterator<Item = &'a mut String>, old: &str, new: &str) {
    names.into_iter().filter(|name| *name == old).for_each(|name| new.clone_into(name));
}
