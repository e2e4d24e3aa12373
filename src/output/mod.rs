//! What the window and the command line share when they write results.

pub mod csv;
mod inputs;

pub use inputs::{is_same_file, refuse_inputs};
