//! Measurements of a running scene.

mod loads;
mod reader;
mod tuning;

pub use loads::ConstraintLoad;
pub use reader::{Reader, state_of};
pub use tuning::Tuning;
