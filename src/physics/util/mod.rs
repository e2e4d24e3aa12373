//! Containers, memory and threads, with no knowledge of physics.

pub mod arena;
pub mod interner;
pub mod lists;
pub mod lockstep;
pub mod pool;
pub mod prefetch;
pub mod threads;
pub mod union_find;
