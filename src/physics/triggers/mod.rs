//! Volumes that report each body's visit, with one entry and one exit.

pub mod set;
pub mod swept_paths;
pub mod trigger;
