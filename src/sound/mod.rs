//! Sound, synthesised from the physics. It only reads a simulation, and knows no device.
//!
//! A [`Listener`] looks at each step, and says what can be heard. A [`Synth`] turns that into samples.

mod listener;
mod synth;
#[cfg(test)]
mod tests;
mod voices;

pub use listener::{Ear, Listener};
pub use synth::Synth;
