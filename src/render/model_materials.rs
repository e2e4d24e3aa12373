//! A model's materials and pictures on the GPU.

use std::collections::HashMap;
use std::sync::Arc;

use image::RgbaImage;
use wgpu::util::DeviceExt;
use wgpu::{AddressMode, BindGroup, BindGroupLayout, BindingResource, TextureFormat, TextureView};

use super::gpu::Gpu;
use crate::assets::{ModelMaterial, Picture, Wrap};

/// Which of a material's pictures hold colours, rather than numbers.
const IS_COLOR: [bool; 4] = [true, false, false, true];

/// Makes the bind groups of materials.
pub struct MaterialBinder {
    layout: BindGroupLayout,
    /// Stands in for a picture that a material lacks.
    white: TextureView,
    /// For a part with no material, for one with only vertex colours, and for a heightfield.
    pub plain: BindGroup,
    pub tinted: BindGroup,
    pub ground: BindGroup,
}

impl MaterialBinder {
    pub fn new(gpu: &Gpu, layout: &BindGroupLayout) -> Self {
        let white = upload(gpu, &[RgbaImage::from_pixel(1, 1, [255; 4].into())], false);
        let blank = |roughness, given| {
            bind(gpu, layout, &ModelMaterial { roughness, ..Default::default() }, given, [&white; 4])
        };
        let (plain, tinted, ground) = (blank(1.0, [0.0; 2]), blank(1.0, [1.0, 0.0]), blank(-1.0, [0.0; 2]));
        Self { layout: layout.clone(), white, plain, tinted, ground }
    }

    /// Pictures that several of them share are uploaded once.
    pub fn bind_all(&self, gpu: &Gpu, materials: &[ModelMaterial]) -> Vec<BindGroup> {
        let mut views: HashMap<(*const Picture, bool), TextureView> = HashMap::new();
        let group = |material: &ModelMaterial| {
            let own = [0, 1, 2, 3].map(|slot| {
                material.pictures[slot].as_ref().map_or(self.white.clone(), |picture| {
                    let view = views.entry((Arc::as_ptr(picture), IS_COLOR[slot]));
                    view.or_insert_with(|| upload(gpu, &picture.take_levels(), IS_COLOR[slot])).clone()
                })
            });
            bind(gpu, &self.layout, material, [1.0; 2], own.each_ref())
        };
        materials.iter().map(group).collect()
    }
}

/// `given` is 1 for the colour and for the finish if the file gives them. `ModelMaterial` in `shaders/models.wgsl` has the layout.
fn bind(
    gpu: &Gpu,
    layout: &BindGroupLayout,
    material: &ModelMaterial,
    given: [f32; 2],
    pictures: [&TextureView; 4],
) -> BindGroup {
    let ModelMaterial { color, metalness, roughness, glow, cutoff, .. } = *material;
    let has_normals = f32::from(material.pictures[2].is_some());
    let numbers = [
        &color[..],
        &[cutoff],
        &glow,
        &[has_normals, metalness, roughness],
        &given,
        &[f32::from(material.is_one_sided); 4],
    ]
    .concat();
    let (contents, usage) = (bytemuck::cast_slice(&numbers), wgpu::BufferUsages::UNIFORM);
    let buffer = gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage });
    let [address_mode_u, address_mode_v] = material.wrap.map(|wrap| match wrap {
        Wrap::Repeat => AddressMode::Repeat,
        Wrap::Mirror => AddressMode::MirrorRepeat,
        Wrap::Clamp => AddressMode::ClampToEdge,
    });
    let sampler = gpu.device.create_sampler(&wgpu::SamplerDescriptor {
        address_mode_u,
        address_mode_v,
        mag_filter: wgpu::FilterMode::Linear,
        min_filter: wgpu::FilterMode::Linear,
        mipmap_filter: wgpu::MipmapFilterMode::Linear,
        anisotropy_clamp: if gpu.adapter.get_info().device_type == wgpu::DeviceType::Cpu { 1 } else { 8 },
        ..Default::default()
    });
    let [first, second, third, fourth] = pictures.map(BindingResource::TextureView);
    gpu.bind(layout, [buffer.as_entire_binding(), first, second, third, fourth, BindingResource::Sampler(&sampler)])
}

fn upload(gpu: &Gpu, levels: &[RgbaImage], is_color: bool) -> TextureView {
    let descriptor = wgpu::TextureDescriptor {
        label: None,
        size: wgpu::Extent3d { width: levels[0].width(), height: levels[0].height(), depth_or_array_layers: 1 },
        mip_level_count: levels.len() as u32,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format: if is_color { TextureFormat::Rgba8UnormSrgb } else { TextureFormat::Rgba8Unorm },
        usage: wgpu::TextureUsages::TEXTURE_BINDING,
        view_formats: &[],
    };
    let bytes = levels.iter().map(|level| &level.as_raw()[..]).collect::<Vec<_>>().concat();
    gpu.device
        .create_texture_with_data(&gpu.queue, &descriptor, Default::default(), &bytes)
        .create_view(&Default::default())
}
