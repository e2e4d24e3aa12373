//! Gives each island the effort that its own error calls for.
//!
//! An island is solved on one *rung*: by the iterative solver with 4 to 64 substeps, or by the direct solver. `error`
//! estimates how wrong each rung would be and `cost` how long it would take, and `choice` weighs the two.
//! `hubs` finds the contacts that no number of substeps would get right, and `nets` and `limbs` the joints that may be iterated.

mod census;
pub mod choice;
mod cost;
mod error;
pub mod hubs;
pub mod limbs;
pub mod nets;
