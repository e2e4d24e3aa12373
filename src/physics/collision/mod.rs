//! Collision detection for rigid bodies: the broad phase, the narrow phase, and the contacts that they keep.

pub mod belt_contact;
pub mod broad_phase;
pub mod collisions;
pub mod contact;
pub mod contacts;
pub mod crush;
mod distant_pairs;
pub mod forces;
mod mesh_pairs;
pub mod meter;
mod pair_cache;
mod pair_filter;
pub mod points;
pub mod prediction;
