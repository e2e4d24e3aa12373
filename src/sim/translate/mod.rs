//! From the scene's objects to the physics core's.

mod builder;
mod definitions;
mod shapes;

pub use builder::{Previous, WorldBuilder};
pub use definitions::{belt, settings, unit_of_axis};
pub use shapes::BuiltShape;
