//! The editor's panels. Each owns its interface state, reads the rest, and returns commands.
//!
//! A new panel is a file here, and a field and a call in `app/panels/mod.rs`.

mod array_card;
mod context_menu;
mod coupling_card;
pub mod inspector;
pub mod joint_sliders;
pub mod outliner;
mod palette;
pub mod toolbar;
pub mod viewport;
pub mod viewport_overlay;
