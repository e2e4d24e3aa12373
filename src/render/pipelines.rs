//! The pipelines, and the bindings that they share.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use wgpu::{BindingResource, BindingType, CompareFunction, TextureFormat};

use super::gpu::Gpu;
use super::picture::Instance;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
pub const SHADOW_MAP_SIDE: u32 = 2048;

/// `Frame` in the shader, which describes the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Frame {
    pub view_projection: Mat4,
    pub clip_to_ray: Mat4,
    pub sun_projection: Mat4,
    pub sun: Vec4,
    pub flags: Vec4,
}

pub struct Pipelines {
    pub shadows: wgpu::RenderPipeline,
    pub shapes: wgpu::RenderPipeline,
    pub outlines: wgpu::RenderPipeline,
    pub glass: wgpu::RenderPipeline,
    pub sky: wgpu::RenderPipeline,
    pub frame: wgpu::Buffer,
    pub frame_group: wgpu::BindGroup,
    pub shadow_map: wgpu::TextureView,
    pub shadow_group: wgpu::BindGroup,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: TextureFormat, samples: u32) -> Self {
        let device = &gpu.device;
        let frame = gpu.buffer(size_of::<Frame>(), wgpu::BufferUsages::UNIFORM);
        let uniform = BindingType::Buffer {
            ty: wgpu::BufferBindingType::Uniform,
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let (frame_layout, frame_group) = bind(device, vec![(uniform, frame.as_entire_binding())]);

        let shadow_map = gpu.texture([SHADOW_MAP_SIDE; 2], DEPTH_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        let shadow_map = shadow_map.create_view(&Default::default());
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(CompareFunction::LessEqual),
            ..Default::default()
        });
        let depth_texture = BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Depth,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let comparison = BindingType::Sampler(wgpu::SamplerBindingType::Comparison);
        let (shadow_layout, shadow_group) = bind(
            device,
            vec![
                (depth_texture, BindingResource::TextureView(&shadow_map)),
                (comparison, BindingResource::Sampler(&sampler)),
            ],
        );

        let module = &device.create_shader_module(wgpu::include_wgsl!("../../shaders/scene.wgsl"));
        let mesh_buffers = [
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<[Vec3; 2]>() as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
            }),
            Some(wgpu::VertexBufferLayout {
                array_stride: size_of::<Instance>() as u64,
                step_mode: wgpu::VertexStepMode::Instance,
                attributes: &wgpu::vertex_attr_array![2 => Float32x3, 3 => Float32x4, 4 => Float32x3, 5 => Float32x4, 6 => Uint32x2,
                    7 => Float32x4, 8 => Float32x3],
            }),
        ];
        let layouts = [Some(&frame_layout), Some(&shadow_layout)];
        // A pipeline with no fragment stage draws the shadow map.
        let pipeline = |vertex: &str, fragment: Option<&str>, buffers: &[Option<wgpu::VertexBufferLayout>]| {
            let (group_count, count, compare, slope_scale) = match fragment {
                Some(_) => (2, samples, CompareFunction::GreaterEqual, 0.0),
                None => (1, 1, CompareFunction::Less, 1.5),
            };
            let is_glass = fragment == Some("glass_fragment");
            let hidden_side = if fragment == Some("outline_fragment") { wgpu::Face::Front } else { wgpu::Face::Back };
            let targets = [Some(wgpu::ColorTargetState {
                blend: is_glass.then_some(wgpu::BlendState::ALPHA_BLENDING),
                ..format.into()
            })];
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &layouts[..group_count],
                immediate_size: 0,
            };
            device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
                label: Some(vertex),
                layout: Some(&device.create_pipeline_layout(&layout)),
                vertex: wgpu::VertexState {
                    module,
                    entry_point: Some(vertex),
                    compilation_options: Default::default(),
                    buffers,
                },
                primitive: wgpu::PrimitiveState { cull_mode: (!is_glass).then_some(hidden_side), ..Default::default() },
                depth_stencil: Some(wgpu::DepthStencilState {
                    format: DEPTH_FORMAT,
                    depth_write_enabled: Some(!is_glass),
                    depth_compare: Some(compare),
                    stencil: Default::default(),
                    bias: wgpu::DepthBiasState { slope_scale, ..Default::default() },
                }),
                multisample: wgpu::MultisampleState { count, ..Default::default() },
                fragment: fragment.map(|entry| wgpu::FragmentState {
                    module,
                    entry_point: Some(entry),
                    compilation_options: Default::default(),
                    targets: &targets,
                }),
                multiview_mask: None,
                cache: None,
            })
        };
        Self {
            shadows: pipeline("shadow_vertex", None, &mesh_buffers),
            shapes: pipeline("shape_vertex", Some("shape_fragment"), &mesh_buffers),
            outlines: pipeline("shape_vertex", Some("outline_fragment"), &mesh_buffers),
            glass: pipeline("shape_vertex", Some("glass_fragment"), &mesh_buffers),
            sky: pipeline("sky_vertex", Some("sky_fragment"), &[]),
            frame,
            frame_group,
            shadow_map,
            shadow_group,
        }
    }
}

/// A group with these resources at bindings 0, 1 and so on.
fn bind(
    device: &wgpu::Device,
    resources: Vec<(BindingType, BindingResource)>,
) -> (wgpu::BindGroupLayout, wgpu::BindGroup) {
    let entry = |(binding, (ty, resource))| {
        let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
        (
            wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None },
            wgpu::BindGroupEntry { binding, resource },
        )
    };
    let (kinds, entries): (Vec<_>, Vec<_>) = (0..).zip(resources).map(entry).unzip();
    let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &kinds });
    let group =
        device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout: &layout, entries: &entries });
    (layout, group)
}
