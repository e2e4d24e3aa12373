//! The desktop program: window, clock, keys, cameras and panels.

mod camera;
mod clock;
mod command;
mod console;
mod display;
mod hud;
mod keys;
mod open;
mod panels;
mod portray;
mod sandbox;
mod slack;
mod theme;
mod window;

use std::path::Path;

use crate::render;
use crate::sim::Sim;
use camera::Camera;
pub use window::run;

/// The scene from its own starting view, as a PNG file's bytes.
pub fn snapshot(sim: &Sim, size: [u32; 2]) -> Result<Vec<u8>, String> {
    render::render_png(&portray::portray(sim, Camera::new(sim).viewpoint(sim), 1.0), size)
}

pub fn scene_name(path: &Path) -> String {
    path.file_stem().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}
