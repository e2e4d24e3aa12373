//! Impacts with restitution, or at high speed, which are each solved at their time of impact within the step.

mod crowd;
pub mod impact_margin;
mod lookout;
mod rounds;
pub mod solver;
mod timeline;
pub mod turning_intervals;
