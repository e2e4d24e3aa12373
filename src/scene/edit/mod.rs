//! Changing a scene: edits of the document, and the changes that a running scene makes to its own copy.

mod clipboard;
mod document;
mod key_handle;
mod live;
mod references;
pub mod rounding;

pub use document::Subject;
pub use key_handle::KeyHandle;
pub use references::{Renames, drop_pins_on, head, references_in};
