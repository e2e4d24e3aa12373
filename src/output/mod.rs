//! What the window and the command line share when they write results.

pub mod csv;
mod inputs;

pub use inputs::refuse_inputs;
