//! The desktop program: window, clock, keys, cameras and panels.

mod bars;
mod camera;
mod clock;
mod command;
mod console;
mod dialog;
mod display;
mod files;
mod fonts;
mod frame_times;
mod hud;
mod key_list;
mod keys;
mod labels;
mod launch;
mod loads;
mod operator;
mod overlays;
mod panels;
mod plots;
mod portray;
mod questions;
mod sandbox;
mod screen_reader;
mod settings;
mod shortcuts;
mod shown;
mod skin;
mod slack;
mod steering;
mod strain;
#[cfg(test)]
mod tests;
mod timeline;
mod traces;
mod transport;
mod window;

use crate::render;
use crate::sim::Sim;
use camera::Camera;
pub use window::run;

pub use crate::render::Quality;

/// The scene from its own starting view, as a PNG file's bytes.
pub fn snapshot(sim: &Sim, size: [u32; 2], quality: Quality) -> Result<Vec<u8>, String> {
    let mut picture = render::Picture::new(Camera::new(sim).viewpoint(sim, f64::from(size[0]) / f64::from(size[1])));
    portray::portray(&mut picture, sim, 1.0, &[], &Default::default());
    render::render_png(&picture, size, quality)
}
