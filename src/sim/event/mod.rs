//! What happens in a running scene, and what is done to it from outside.

mod input;
mod kind;
mod log;

pub use input::Input;
pub use kind::{Event, EventKind};
pub use log::Log;
