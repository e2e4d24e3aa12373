//! The equations of each kind of constraint. A new kind implements `Constraint` in a file here, and is listed in `set`.

mod cable;
pub mod constraint;
pub mod contact;
mod coupling;
pub mod graph;
mod guide;
mod joint;
pub mod patch;
mod rope;
pub mod set;
mod soft_coupling;
pub mod tracking;
mod transverse_inertia;
