//! The tools: which there are, which one is in use, and what a click with it would hit.

pub mod picking;
pub mod state;
pub mod tool;
