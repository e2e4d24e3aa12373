//! Chains and pendulums: bodies that hang one from another by plain ball joints, and touch nothing.
//!
//! They take the direct solver's scheme, RATTLE with exact constraint forces, eight chains at a time. A chain's
//! equations are block tridiagonal, which costs a small part of the general solve. One that this cannot resolve, such
//! as light links under a heavy load, is left to the general solver.

mod batch;
mod rattle;
pub mod solver;
