//! The articulated solver, for bodies whose joints form a tree: chains, arms, ragdolls and vehicles.
//!
//! It solves the direct solver's equations with the same time stepping, but by the articulated-body algorithm, which
//! takes linear time, and for four or eight trees of one shape at once in SIMD lanes. A tree on which it does not converge is
//! left to the direct solver.
//!
//! `tree` finds the trees, and `queue` sorts them into batches. A `batch` has a `link` for each body,
//! and a `node` of the factor for each link. Each `joint` and each `ground` contact adds its `row`s to the nodes.
//! Contacts within a tree would close loops, so each `self_contact` is iterated against the factor instead.

mod audit;
pub mod batch;
mod convergence;
mod disc;
mod friction;
mod ground;
mod joint;
mod joint_row;
mod link;
mod node;
mod queue;
mod row;
mod sample;
mod self_contact;
mod shared;
pub mod solver;
mod spatial;
mod stage;
mod surface;
mod tree;
