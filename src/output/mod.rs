//! What the window and the command line share when they write results.

mod atomic;
pub mod csv;
mod inputs;
mod saving;

pub use atomic::write_atomically;
pub use inputs::{is_same_file, refuse_inputs};
pub use saving::save_scene;
