//! The textures that a frame is drawn through.

use wgpu::BindingResource::{Sampler, TextureView as View};
use wgpu::{BindGroup, TextureFormat, TextureUsages, TextureView};

use super::gpu::Gpu;
use super::pipelines::{DEPTH_FORMAT, DISTANCE_FORMAT, OCCLUSION_FORMAT, Pipelines};

/// What the textures depend on.
#[derive(Clone, Copy, PartialEq)]
pub struct Sizes {
    /// A multisampled picture is as large as the target, into which it resolves.
    pub color: [u32; 2],
    pub occlusion: [u32; 2],
}

pub struct Targets {
    pub sizes: Sizes,
    pub color: TextureView,
    pub depth: TextureView,
    pub distances: TextureView,
    pub distances_depth: TextureView,
    pub rough_occlusion: TextureView,
    pub occlusion: TextureView,
    pub light_group: BindGroup,
    pub occlusion_group: BindGroup,
    pub blur_group: BindGroup,
    /// `None` when multisampling.
    pub smoothing_group: Option<BindGroup>,
}

impl Targets {
    pub fn new(
        gpu: &Gpu,
        pipelines: &Pipelines,
        shadow_maps: &TextureView,
        sizes: Sizes,
        format: TextureFormat,
        samples: u32,
    ) -> Self {
        let view = |size, format, samples| {
            let is_read = samples == 1 && format != DEPTH_FORMAT;
            let usage = if is_read { TextureUsages::TEXTURE_BINDING } else { TextureUsages::empty() };
            gpu.texture(size, format, samples, usage).create_view(&Default::default())
        };
        let [color, depth] = [format, DEPTH_FORMAT].map(|format| view(sizes.color, format, samples));
        let [distances, distances_depth, rough_occlusion, occlusion] =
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
            blur_group: screen_group(&rough_occlusion),
            smoothing_group: (samples == 1).then(|| screen_group(&color)),
            sizes,
            color,
            depth,
            distances,
            distances_depth,
            rough_occlusion,
            occlusion,
        }
    }
}
