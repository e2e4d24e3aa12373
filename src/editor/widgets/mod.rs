//! Small pieces of interface that know nothing of the editor's state. The app uses them too.

pub mod fields;
pub mod icons;
pub mod meters;
pub mod theme;
