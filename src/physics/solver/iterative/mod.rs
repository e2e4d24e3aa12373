//! The iterative contact solver: projected Gauss-Seidel with warm starting and substeps, sixteen contacts at a time.

mod batch;
mod batching;
mod coarse;
mod coloring;
mod filling;
mod joint_batch;
mod jointed_bodies;
mod joints;
mod lanes;
mod lead;
mod limbs;
mod pinch;
mod rebound;
mod roster;
pub mod solver;
pub mod substep;
mod transposition;
