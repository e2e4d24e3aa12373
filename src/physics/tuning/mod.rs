//! The tolerances, thresholds and budgets of the physics, each with its unit, its effect and its reason.
//!
//! A value with no unit is a count or a ratio. Not listed are the constants of a formula, guards against division by
//! zero and rounding, and the distances of prefetches, which stay beside their code.

mod articulated;
mod cable;
mod collision;
mod direct;
mod impacts;
mod iterative;
mod ladder;
mod soft;
mod step;
mod turning;

pub use articulated::*;
pub use cable::*;
pub use collision::*;
pub use direct::*;
pub use impacts::*;
pub use iterative::*;
pub use ladder::*;
pub use soft::*;
pub use step::*;
pub use turning::*;
