//! The desktop program.
//!
//! `platform` runs the window and hands its events to the `Sandbox`, which owns all else. The `session` is the open
//! document with its running simulation, and `files` opens and saves it. `view` turns it into a draw list. The `panels`
//! only read it, and return requests for the sandbox to carry out.

mod files;
mod input;
mod panels;
mod platform;
mod sandbox;
mod session;
mod settings;
mod storage;
mod view;

use crate::render;
pub use crate::render::Quality;
use crate::sim::Sim;
pub use platform::run;
use view::Camera;

/// The scene from its own starting view, as a PNG file's bytes.
pub fn snapshot(sim: &Sim, size: [u32; 2], quality: Quality) -> Result<Vec<u8>, String> {
    let mut list = render::DrawList::new(Camera::new(sim).viewpoint(sim, f64::from(size[0]) / f64::from(size[1])));
    view::extract(&mut list, sim, 1.0, &[], Default::default());
    render::render_png(&list, size, quality)
}
