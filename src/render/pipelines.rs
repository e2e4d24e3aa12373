//! The pipelines, and the layout of the bindings that they share.

use std::cell::OnceCell;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec3, Vec4};
use wgpu::{BindGroupLayout, BindingType, Face, RenderPipeline, TextureFormat, TextureSampleType, VertexBufferLayout};

use super::batches::{Instance, ShaderVariant};
use super::draw_list::SoftVertex;
use super::gpu::Gpu;
use super::hull_atlas::HULL_ROW;
use super::quality::Quality;
use super::shadows::MAX_CASCADES;
use crate::assets::ModelVertex;

pub const DEPTH_FORMAT: TextureFormat = TextureFormat::Depth32Float;
/// Holds the bits of a linear depth in metres. OpenGL ES can neither render to a float texture nor read a depth texture
/// without a comparison.
pub const DISTANCE_FORMAT: TextureFormat = TextureFormat::R32Uint;
pub const OCCLUSION_FORMAT: TextureFormat = TextureFormat::R8Unorm;

const COMMON: &str = include_str!("../../shaders/common.wgsl");
const SCREEN: &str = include_str!("../../shaders/screen.wgsl");
const SCENE: &str = concat!(
    include_str!("../../shaders/light.wgsl"),
    include_str!("../../shaders/surfaces.wgsl"),
    include_str!("../../shaders/scene.wgsl"),
    include_str!("../../shaders/models.wgsl")
);

const SHAPE_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<[Vec3; 2]>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3],
    }),
    Some(INSTANCES),
];
const MODEL_BUFFERS: &[Option<VertexBufferLayout>] = &[
    Some(VertexBufferLayout {
        array_stride: size_of::<ModelVertex>() as u64,
        step_mode: wgpu::VertexStepMode::Vertex,
        attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 10 => Float32x2, 11 => Unorm8x4],
    }),
    Some(INSTANCES),
];
const INSTANCES: VertexBufferLayout = VertexBufferLayout {
    array_stride: size_of::<Instance>() as u64,
    step_mode: wgpu::VertexStepMode::Instance,
    attributes: &wgpu::vertex_attr_array![2 => Float32x3, 3 => Float32x4, 4 => Float32x4, 5 => Unorm8x4,
        6 => Uint16x2, 7 => Float32x4, 8 => Float32x3, 9 => Uint32x2],
};
const SOFT_BUFFERS: &[Option<VertexBufferLayout>] = &[Some(VertexBufferLayout {
    array_stride: size_of::<SoftVertex>() as u64,
    step_mode: wgpu::VertexStepMode::Vertex,
    attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Float32x3, 2 => Uint8x4],
})];

/// The uniforms of a pass. `Frame` in `shaders/common.wgsl` describes the fields.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct FrameUniforms {
    pub view_projection: Mat4,
    pub clip_to_ray: Mat4,
    pub to_sun_frame: Mat4,
    pub cascades: [Vec4; MAX_CASCADES],
    pub sun: Vec4,
    pub lens: Vec4,
}

/// The two pipelines of a depth pass: one for instanced shapes, and one for deforming meshes.
pub struct OpaquePipelines {
    pub shapes: RenderPipeline,
    pub soft: RenderPipeline,
}

/// What a pipeline that draws models is for.
#[derive(Clone, Copy)]
pub enum ModelPass {
    Shadows,
    Distances,
    Glass,
    Lit(ShaderVariant),
}

pub struct Pipelines {
    pub shadows: OpaquePipelines,
    pub distances: OpaquePipelines,
    /// One pipeline for each of [`ShaderVariant::ALL`].
    pub lit: [RenderPipeline; ShaderVariant::ALL.len()],
    pub lit_soft: RenderPipeline,
    pub outlines: RenderPipeline,
    pub glass: RenderPipeline,
    pub sky: RenderPipeline,
    pub occlusion: RenderPipeline,
    pub blur: RenderPipeline,
    pub antialiasing: RenderPipeline,
    pub frame_layout: BindGroupLayout,
    pub hull_layout: BindGroupLayout,
    /// Binds the shadow maps, their sampler, the ambient occlusion and its sampler.
    pub light_layout: BindGroupLayout,
    /// Binds the linear depth, a filter's input image and its sampler.
    pub screen_layout: BindGroupLayout,
    /// Binds the numbers of a model's material, its four pictures and their sampler.
    pub material_layout: BindGroupLayout,
    /// By [`ModelPass`]. Most scenes have no model, so each is built when it is first needed, from the rest of these.
    models: [OnceCell<RenderPipeline>; 3 + ShaderVariant::ALL.len()],
    scene_module: wgpu::ShaderModule,
    target: (TextureFormat, u32),
}

/// The few settings in which the pipelines differ.
#[derive(Clone, Copy)]
struct PipelineSpec<'a> {
    module: &'a wgpu::ShaderModule,
    groups: &'a [Option<&'a BindGroupLayout>],
    vertex: &'a str,
    buffers: &'a [Option<VertexBufferLayout<'a>>],
    fragment: Option<(&'a str, TextureFormat)>,
    cull_mode: Option<Face>,
    samples: u32,
    tests_depth: bool,
    blends: bool,
}

impl Pipelines {
    pub fn new(gpu: &Gpu, format: TextureFormat, samples: u32, quality: Quality) -> Self {
        let device = &gpu.device;
        let texture = |sample_type| BindingType::Texture {
            sample_type,
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let image = texture(TextureSampleType::Float { filterable: true });
        let [filter, comparison] =
            [wgpu::SamplerBindingType::Filtering, wgpu::SamplerBindingType::Comparison].map(BindingType::Sampler);
        let ty = wgpu::BufferBindingType::Uniform;
        let uniforms = BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None };
        let frame_layout = layout(device, &[uniforms]);
        let material_layout = layout(device, &[uniforms, image, image, image, image, filter]);
        let hull_layout = layout(device, &[texture(TextureSampleType::Uint)]);
        let light_layout = layout(device, &[texture(TextureSampleType::Depth), comparison, image, filter]);
        let screen_layout = layout(device, &[texture(TextureSampleType::Uint), image, filter]);

        let [scene, screen] = shader_sources(quality, format).map(|source| {
            let source = wgpu::ShaderSource::Wgsl(source.into());
            device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source })
        });
        let lit = PipelineSpec {
            module: &scene,
            groups: &[Some(&frame_layout), Some(&hull_layout), Some(&light_layout)],
            vertex: "shape_vertex",
            buffers: SHAPE_BUFFERS,
            fragment: Some(("plain_fragment", format)),
            cull_mode: Some(Face::Back),
            samples,
            tests_depth: true,
            blends: false,
        };
        let unlit = PipelineSpec { groups: &lit.groups[..2], vertex: "shape_depth", fragment: None, samples: 1, ..lit };
        let whole = PipelineSpec { vertex: "screen_vertex", buffers: &[], ..lit };
        let groups = &[Some(&frame_layout), Some(&screen_layout)];
        let filter = PipelineSpec { module: &screen, groups, samples: 1, tests_depth: false, ..whole };
        let with =
            |spec: PipelineSpec, entry, format| PipelineSpec { fragment: Some((entry, format)), ..spec }.build(device);
        let soft = |spec: PipelineSpec, vertex| {
            PipelineSpec { vertex, buffers: SOFT_BUFFERS, cull_mode: None, ..spec }.build(device)
        };
        let solids =
            |spec: PipelineSpec| OpaquePipelines { shapes: spec.build(device), soft: soft(spec, "soft_depth") };
        Self {
            shadows: solids(unlit),
            distances: solids(PipelineSpec { fragment: Some(("distance_fragment", DISTANCE_FORMAT)), ..unlit }),
            lit: ShaderVariant::ALL.map(|variant| with(lit, entry_point(variant), format)),
            lit_soft: soft(lit, "soft_vertex"),
            outlines: with(PipelineSpec { cull_mode: Some(Face::Front), ..lit }, "outline_fragment", format),
            glass: with(PipelineSpec { cull_mode: None, blends: true, ..lit }, "glass_fragment", format),
            sky: with(whole, "sky_fragment", format),
            occlusion: with(filter, "occlusion_fragment", OCCLUSION_FORMAT),
            blur: with(filter, "blur_fragment", OCCLUSION_FORMAT),
            antialiasing: with(filter, "smoothing_fragment", format),
            frame_layout,
            hull_layout,
            light_layout,
            screen_layout,
            material_layout,
            models: Default::default(),
            scene_module: scene,
            target: (format, samples),
        }
    }

    pub fn for_models(&self, gpu: &Gpu, pass: ModelPass) -> &RenderPipeline {
        let (format, samples) = self.target;
        let (index, fragment) = match pass {
            ModelPass::Shadows => (0, None),
            ModelPass::Distances => (1, Some(("distance_fragment", DISTANCE_FORMAT))),
            ModelPass::Glass => (2, Some(("model_glass_fragment", format))),
            ModelPass::Lit(variant) => (3 + variant as usize, Some((model_entry_point(variant), format))),
        };
        let groups = [&self.frame_layout, &self.material_layout, &self.light_layout].map(Some);
        let (groups, vertex, samples) =
            if index < 2 { (&groups[..2], "model_depth", 1) } else { (&groups[..], "model_vertex", samples) };
        let (module, buffers, blends) = (&self.scene_module, MODEL_BUFFERS, matches!(pass, ModelPass::Glass));
        let spec = PipelineSpec {
            module,
            groups,
            vertex,
            buffers,
            fragment,
            cull_mode: None,
            samples,
            tests_depth: true,
            blends,
        };
        self.models[index].get_or_init(|| spec.build(&gpu.device))
    }
}

impl PipelineSpec<'_> {
    fn build(self, device: &wgpu::Device) -> RenderPipeline {
        let blend = self.blends.then_some(wgpu::BlendState::ALPHA_BLENDING);
        let targets = [self.fragment.map(|(_, format)| wgpu::ColorTargetState { blend, ..format.into() })];
        let layout = wgpu::PipelineLayoutDescriptor { label: None, bind_group_layouts: self.groups, immediate_size: 0 };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(self.vertex),
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: self.module,
                entry_point: Some(self.vertex),
                compilation_options: Default::default(),
                buffers: self.buffers,
            },
            primitive: wgpu::PrimitiveState { cull_mode: self.cull_mode, ..Default::default() },
            depth_stencil: self.tests_depth.then(|| wgpu::DepthStencilState {
                format: DEPTH_FORMAT,
                depth_write_enabled: Some(!self.blends),
                depth_compare: Some(wgpu::CompareFunction::GreaterEqual),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: wgpu::MultisampleState { count: self.samples, ..Default::default() },
            fragment: self.fragment.map(|(entry, _)| wgpu::FragmentState {
                module: self.module,
                entry_point: Some(entry),
                compilation_options: Default::default(),
                targets: &targets,
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}

/// The WGSL of the scene's module and of the screen filters' module, for a target in `format`.
pub fn shader_sources(quality: Quality, format: TextureFormat) -> [String; 2] {
    let constants = format!(
        "const QUALITY = {};\nconst CASCADES = {};\nconst HULL_ROW = {HULL_ROW}u;\nconst TARGET_IS_SRGB = {};\n",
        quality as u32,
        quality.settings().cascades,
        format.is_srgb()
    );
    [SCENE, SCREEN].map(|source| [&constants, COMMON, source].concat())
}

fn entry_point(variant: ShaderVariant) -> &'static str {
    match variant {
        ShaderVariant::Plain => "plain_fragment",
        ShaderVariant::Patterned => "patterned_fragment",
        ShaderVariant::Ribbed => "ribbed_fragment",
        ShaderVariant::Stone => "stony_fragment",
        ShaderVariant::Foliage => "foliage_fragment",
        ShaderVariant::Paving => "paving_fragment",
    }
}

fn model_entry_point(variant: ShaderVariant) -> &'static str {
    match variant {
        ShaderVariant::Plain | ShaderVariant::Ribbed => "model_fragment",
        ShaderVariant::Patterned => "model_patterned_fragment",
        ShaderVariant::Stone => "model_stony_fragment",
        ShaderVariant::Foliage => "model_foliage_fragment",
        ShaderVariant::Paving => "model_paving_fragment",
    }
}

/// A bind group layout with these kinds of resource at bindings 0, 1 and so on.
fn layout(device: &wgpu::Device, kinds: &[BindingType]) -> BindGroupLayout {
    let visibility = wgpu::ShaderStages::VERTEX_FRAGMENT;
    let entries: Vec<_> = (0..)
        .zip(kinds)
        .map(|(binding, &ty)| wgpu::BindGroupLayoutEntry { binding, visibility, ty, count: None })
        .collect();
    device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label: None, entries: &entries })
}
