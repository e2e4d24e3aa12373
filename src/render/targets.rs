//! The intermediate textures of a frame, and the bind groups that read them.

use wgpu::BindingResource::{Sampler, TextureView as View};
use wgpu::{BindGroup, TextureFormat, TextureUsages, TextureView};

use super::gpu::Gpu;
use super::pipelines::{DEPTH_FORMAT, DISTANCE_FORMAT, OCCLUSION_FORMAT, Pipelines};

/// The textures' sizes in pixels. The textures are made anew when these change.
#[derive(Clone, Copy, PartialEq)]
pub struct TargetSizes {
    /// A multisampled image must be as large as the target that it resolves into, even if it fills only a part.
    pub color: [u32; 2],
    pub occlusion: [u32; 2],
}

pub struct RenderTargets {
    pub sizes: TargetSizes,
    pub color: TextureView,
    pub depth: TextureView,
    /// The linear depth that ambient occlusion is computed from.
    pub distances: TextureView,
    pub distances_depth: TextureView,
    /// The ambient occlusion before it is blurred.
    pub raw_occlusion: TextureView,
    pub occlusion: TextureView,
    pub light_group: BindGroup,
    pub occlusion_group: BindGroup,
    pub blur_group: BindGroup,
    /// The input of the antialiasing filter. It is `None` with MSAA.
    pub antialiasing_group: Option<BindGroup>,
}

impl RenderTargets {
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        shadow_maps: &TextureView,
        sizes: TargetSizes,
        format: TextureFormat,
        samples: u32,
    ) -> Self {
        let view = |size, format, samples| {
            let is_read = samples == 1 && format != DEPTH_FORMAT;
            let usage = if is_read { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
            gpu.texture(size, format, samples, usage).create_view(&Default::default())
        };
        let [color, depth] = [format, DEPTH_FORMAT].map(|format| view(sizes.color, format, samples));
        let [distances, distances_depth, raw_occlusion, occlusion] =
            [DISTANCE_FORMAT, DEPTH_FORMAT, OCCLUSION_FORMAT, OCCLUSION_FORMAT]
                .map(|format| view(sizes.occlusion, format, 1));
        let [filter, comparison] = [None, Some(wgpu::CompareFunction::GreaterEqual)].map(|compare| {
            gpu.device.create_sampler(&wgpu::SamplerDescriptor {
                mag_filter: wgpu::FilterMode::Linear,
                min_filter: wgpu::FilterMode::Linear,
                compare,
                ..Default::default()
            })
        });
        let screen_group =
            |image| gpu.bind(&pipelines.screen_layout, [View(&distances), View(image), Sampler(&filter)]);
        Self {
            light_group: gpu.bind(
                &pipelines.light_layout,
                [View(shadow_maps), Sampler(&comparison), View(&occlusion), Sampler(&filter)],
            ),
            occlusion_group: screen_group(&occlusion),
            blur_group: screen_group(&raw_occlusion),
            antialiasing_group: (samples == 1).then(|| screen_group(&color)),
            sizes,
            color,
            depth,
            distances,
            distances_depth,
            raw_occlusion,
            occlusion,
        }
    }
}
