//! Gizmos: the lines and draggable handles that are drawn on the active object.

pub mod builder;
pub mod drag;
mod faces;
pub mod handle;
mod joint;
pub mod paint;
mod tracker;
