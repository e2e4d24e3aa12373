//! How a running scene is seen: the cameras, and the draw list that the renderer gets.

mod camera;
mod extract;
mod ghosts;
mod overlays;
mod rope_mesh;
mod soft_mesh;
pub mod strain;
mod wind;

pub use camera::Camera;
pub use extract::extract;
pub use ghosts::{add_ghosts, run_color};
pub use overlays::{Overlay, Overlays, load_severity};
