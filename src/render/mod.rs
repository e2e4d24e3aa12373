//! Draws a [`DrawList`] of shapes, lines and meshes with wgpu. It knows no physics.
//!
//! `renderer` has the passes of a frame, `scene_buffers` uploads a draw list, and `pipelines` builds the shaders.

mod batches;
mod draw_list;
mod gpu;
mod hull_atlas;
mod material;
mod mesh;
mod model_buffers;
mod model_materials;
mod offscreen;
mod pipelines;
mod quality;
mod renderer;
mod scene_buffers;
#[cfg(test)]
mod shader_tests;
mod shadows;
mod targets;
mod viewpoint;

pub use draw_list::DrawList;
pub use gpu::Gpu;
pub use material::{BeltPattern, Material, ModelStyle, Surface};
pub use offscreen::Offscreen;
pub use quality::Quality;
pub use renderer::Renderer;
pub use viewpoint::Viewpoint;
