//! Small pieces of interface that know nothing of the editor's state. The app uses them too.

pub mod code;
pub mod fields;
pub mod icons;
pub mod key_field;
pub mod meters;
mod quantity;
pub mod theme;
