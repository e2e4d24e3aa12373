//! Queries on a pair of shapes, A and B. They work in A's frame, where `b_in_a` is B's pose.
//!
//! GJK, EPA and clipping serve any pair of kinds. The closed forms for particular pairs are only faster.

pub mod advancement;
pub mod clipping;
pub mod distance;
mod epa;
pub mod ghost_contacts;
pub mod gjk;
pub mod manifold;
mod sat;
pub mod segment;
pub mod separation;
pub mod sweep;
mod to_cylinder;
mod to_triangle;
