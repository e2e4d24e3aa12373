//! Steps the soft bodies by Newton's method, with their contact forces found against their exact compliance.

mod band;
mod compliance;
mod constraints;
mod dense;
mod gauss_seidel;
mod group;
mod newton;
mod response;
mod rigid_end;
pub mod step;
mod stops;
pub mod sudden;
