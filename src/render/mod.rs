//! Draws a plain list of shapes and lines. It knows no physics.

mod gpu;
mod mesh;
mod offscreen;
mod picture;
mod pipelines;
mod renderer;

pub use gpu::Gpu;
pub use offscreen::render_png;
pub use picture::{BeltPattern, Material, Picture, Surface, Viewpoint};
pub use renderer::Renderer;
