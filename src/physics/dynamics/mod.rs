//! Bodies: what they are made of, and how they move when nothing constrains them.

pub mod applied;
pub mod belt;
pub mod bodies;
pub mod body;
pub mod body_def;
pub mod filter;
pub mod material;
pub mod motion;
pub mod proxy;
pub mod rung;
pub mod virtual_inertia;
