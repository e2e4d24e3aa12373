//! Draws a plain list of shapes and lines. It knows no physics.

mod batches;
mod gpu;
mod hulls;
mod mesh;
mod offscreen;
mod picture;
mod pipelines;
mod quality;
mod renderer;
#[cfg(test)]
mod shader_tests;
mod stock;
mod sun;
mod targets;

pub use gpu::Gpu;
pub use offscreen::render_png;
pub use picture::{BeltPattern, Material, Picture, Surface, Viewpoint};
pub use quality::Quality;
pub use renderer::Renderer;
