//! What a pair of colliders will do within the coming step: where and when it meets, or that it does not.

pub mod drive_margins;
mod driven_travels;
pub(super) mod passage;
pub mod rocking;
pub mod seams;
pub mod speculative;
mod time_of_impact;
pub mod turning;
