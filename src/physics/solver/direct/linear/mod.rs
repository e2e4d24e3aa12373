//! Sparse linear algebra on the 6×6 blocks of rigid bodies.

pub mod block;
pub mod ordering;
mod rank_one;
pub mod sparse;
mod tile;
