//! Impacts with restitution, or at high speed, which are each solved at their time of impact within the step.

pub mod impact_margin;
mod lookout;
mod rounds;
pub mod solver;
pub mod turning_intervals;
