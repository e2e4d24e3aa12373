//! Bodies: what they are made of, and how they move when nothing constrains them.

pub mod belt;
pub mod bodies;
pub mod body;
pub mod body_def;
pub mod filter;
pub mod motion;
pub mod proxy;
pub mod rung;
pub mod virtual_inertia;
