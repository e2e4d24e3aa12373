//! The direct solver, which solves all of a group's constraints at once with a sparse factorisation, in `f64`.
//!
//! Each kind of constraint adds its `rows` to a `system`. An `active_set` method solves that, and falls back on an
//! `augmented_lagrangian`. A `problem` holds all of these for the time stepping in `solver` and `stage`, and for
//! `position_correction`, the `impulse` of an impact, and the `probing` of drives. `pinch` lets a
//! kinematic body give way where no solution exists.

mod active_set;
mod augmented_lagrangian;
pub mod impulse;
pub(super) mod linear;
mod pinch;
mod position_correction;
pub mod probing;
mod problem;
mod row;
pub(super) mod rows;
pub mod solver;
mod solver_body;
mod stage;
mod system;
