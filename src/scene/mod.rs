//! The document: a scene's objects, the paths that name their values, edits, and reading and writing TOML.
//!
//! - `reflect` gives every record's keys, bounds and explanations to the code that handles them generically.
//! - `model` is what a scene holds.
//! - `paths` reads values by path, and resolves paths to handles.
//! - `check` has the rules that a valid scene keeps.
//! - `edit` changes a scene, in the editor or while it runs.
//! - `instances` turns each instance into objects, and edits of those back into overrides.
//! - `format` reads and writes scene files.

#[macro_use]
mod reflect;
mod check;
mod edit;
mod error;
mod format;
mod instances;
mod model;
mod paths;
#[cfg(test)]
mod tests;

pub use check::{is_possible_inertia, mass_warning};
pub use edit::{KeyHandle, Subject, references_in, rounding};
pub use error::{PathError, SceneError, shortened, why_unwritable};
pub use format::{BUILT_IN, BuiltIn, MODELS_FOLDER, parse_value, read_text, schema};
pub use model::*;
pub use paths::{NumberHandle, Path, WORLD};
pub use reflect::{Bounds, Entry, Field, Form, MAX_ENTRIES, Value, angles_of, rotation_of};
