//! The rules of a valid scene that go beyond one key's type and bounds.

mod crane;
mod crowding;
mod cue_check;
mod shapes;
mod soft;
mod validator;

pub use crowding::Crowding;
pub use cue_check::check_cues;
pub use validator::{Scope, Validator};
