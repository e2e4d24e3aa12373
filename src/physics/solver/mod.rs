//! Moves the awake rigid bodies. `rigid` is the way in.
//!
//! | Solver | Takes |
//! |---|---|
//! | `direct` | joints, ropes, and the contacts that iteration would get wrong |
//! | `iterative` | all other contacts |
//! | `chains` | chains of ball joints that touch nothing, as a faster form of `direct` |
//! | `impacts` | islands in which something bounces or strikes very fast, which it steps with the first two |

mod assignment;
mod chains;
pub mod direct;
pub mod impacts;
mod islands;
mod iterative;
pub mod rigid;
pub mod sleep;
pub mod state;
mod stepper;
mod wide;
