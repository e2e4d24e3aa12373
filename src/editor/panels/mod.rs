//! The editor's panels. Each owns its interface state, reads the rest, and returns commands.
//!
//! A new panel is a file here, and a field and a method of `Editor` in `state.rs`, which the app's layout calls.

pub mod inspector;
pub mod outliner;
mod palette;
pub mod toolbar;
pub mod viewport;
pub mod viewport_overlay;
