//! The rules of a valid scene that go beyond one key's type and bounds.

mod coupling;
mod crane;
mod crowding;
mod cue_check;
mod mass;
mod shapes;
mod soft;
mod validator;

pub use coupling::{check_couplings_of, swing_warning};
pub use crowding::Crowding;
pub use cue_check::check_cues;
pub use mass::{is_possible_inertia, mass_warning};
pub use validator::{Scope, Validator};
