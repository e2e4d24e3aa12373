//! Generic access to records by key. Files, paths, the inspector and the schema are all built on it.

#[macro_use]
mod declare;
mod field;
mod form;
mod route;
mod value;

pub use field::*;
pub use form::{Entry, Form};
pub use route::Route;
pub use value::Value;
