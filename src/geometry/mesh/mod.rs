//! Triangle meshes, which are the only shapes that need not be convex.
//!
//! - `triangle_mesh`: the shared, unscaled surface, with its `tree`, what `topology` found out, and its convex pieces.
//! - `scaled`: that surface at one size, which is what a shape holds.
//! - `patches`: where a convex shape touches it.

mod decomposition;
pub mod patches;
pub mod scaled;
#[cfg(test)]
mod tests;
pub mod topology;
mod tree;
pub mod triangle_mesh;
