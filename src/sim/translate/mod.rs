//! From the scene's objects to the physics core's.

mod builder;
mod definitions;

pub use builder::{Previous, WorldBuilder};
pub use definitions::{BuiltShape, belt, settings, unit_of_axis};
