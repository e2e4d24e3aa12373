//! The passes of a frame: the shadow maps, the ambient occlusion, the lit shapes with the sky, and antialiasing.

use glam::{Mat4, Vec4};
use wgpu::{BindGroup, CommandEncoder, RenderPass, StoreOp, TextureView};

use super::batches::{Layer, ShaderVariant};
use super::draw_list::DrawList;
use super::gpu::Gpu;
use super::model_buffers::ModelBuffers;
use super::pipelines::{DEPTH_FORMAT, FrameUniforms, ModelPass, Pipelines};
use super::quality::{Quality, QualitySettings};
use super::scene_buffers::SceneBuffers;
use super::shadows::{Cascade, MAX_CASCADES, sun_frame};
use super::targets::{RenderTargets, TargetSizes};
use super::viewpoint::Viewpoint;

pub struct Renderer {
    quality: Quality,
    format: wgpu::TextureFormat,
    samples: u32,
    pipelines: Pipelines,
    /// The uniforms for the main view, and then those for each shadow cascade.
    frames: Vec<(wgpu::Buffer, BindGroup)>,
    /// One texture that holds all the cascades, two to a row.
    shadow_maps: TextureView,
    shadow_map_size: u32,
    buffers: SceneBuffers,
    models: ModelBuffers,
    targets: Option<RenderTargets>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        let settings = quality.settings();
        let multisamples = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let samples = if settings.multisamples && multisamples(format) && multisamples(DEPTH_FORMAT) { 4 } else { 1 };
        let pipelines = Pipelines::new(gpu, format, samples, quality);
        let frames = (0..=settings.cascades).map(|_| {
            let buffer = gpu.buffer(size_of::<FrameUniforms>(), wgpu::BufferUsages::UNIFORM);
            let group = gpu.bind(&pipelines.frame_layout, [buffer.as_entire_binding()]);
            (buffer, group)
        });
        let shadow_map_size = settings.shadow_map_size.min(gpu.max_texture_size() / 2);
        let size = [2, settings.cascades.div_ceil(2) as u32].map(|count| count * shadow_map_size);
        let shadow_maps = gpu.texture(size, DEPTH_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        Self {
            quality,
            format,
            samples,
            frames: frames.collect(),
            buffers: SceneBuffers::new(gpu, &pipelines.hull_layout),
            models: ModelBuffers::new(gpu, &pipelines.material_layout),
            pipelines,
            shadow_maps: shadow_maps.create_view(&Default::default()),
            shadow_map_size,
            targets: None,
        }
    }

    pub fn quality(&self) -> Quality {
        self.quality
    }

    /// `region` is the left, top, width and height of the part of `target` to fill, in pixels.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut CommandEncoder,
        target: &wgpu::Texture,
        region: [f32; 4],
        draw_list: &DrawList,
    ) {
        self.buffers.upload(gpu, draw_list);
        let views = self.write_frames(gpu, &draw_list.viewpoint, f64::from(region[2] / region[3]));
        self.models.upload(gpu, draw_list, &views);
        // The region is rounded to whole pixels, since copying the image into it would otherwise blur it.
        let [left, top, width, height] = region.map(f32::floor);
        let QualitySettings { max_pixels, occlusion_divisor: divisor, .. } = self.quality.settings();
        let scale = (max_pixels / (width * height)).sqrt().min(1.0);
        let size = [width, height].map(|side| (side * scale).ceil() as u32);
        let sizes = TargetSizes {
            color: if self.samples > 1 { [target.width(), target.height()] } else { size },
            occlusion: size.map(|side| divisor.map_or(1, |divisor| side.div_ceil(divisor))),
        };
        let targets = self.targets.take().filter(|old| old.sizes == sizes).unwrap_or_else(|| {
            RenderTargets::new(gpu, &self.pipelines, &self.shadow_maps, sizes, self.format, self.samples)
        });

        self.draw_shadows(gpu, encoder);
        if divisor.is_some() {
            self.draw_occlusion(gpu, encoder, &targets);
        }
        let target = target.create_view(&Default::default());
        let resolved = (self.samples > 1).then_some(&target);
        let mut pass = self.begin(encoder, Some((&targets.color, resolved)), Some((&targets.depth, StoreOp::Discard)));
        if resolved.is_some() {
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
        }
        pass.set_bind_group(2, &targets.light_group, &[]);
        self.draw_lit(gpu, &mut pass);
        drop(pass);
        if let Some(group) = &targets.antialiasing_group {
            let mut pass = self.begin(encoder, Some((&target, None)), None);
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
            pass.set_bind_group(1, group, &[]);
            draw_fullscreen(&mut pass, &self.pipelines.antialiasing);
        }
        self.targets = Some(targets);
    }

    /// Returns the projection of each frame.
    fn write_frames(&self, gpu: &Gpu, viewpoint: &Viewpoint, aspect: f64) -> Vec<Mat4> {
        let [right, up, forward] = viewpoint.frustum(aspect).map(|axis| axis.as_vec3().extend(0.0));
        let spread = if viewpoint.flat_height.is_some() { 0.0 } else { 1.0 };
        let cascades: Vec<Cascade> = Cascade::all(viewpoint, self.frames.len() - 1, self.shadow_map_size).collect();
        let frame = FrameUniforms {
            view_projection: viewpoint.view_projection(aspect),
            // Parallel rays all see the same point of the sky.
            clip_to_ray: Mat4::from_cols(right * spread, up * spread, Vec4::ZERO, forward),
            to_sun_frame: Mat4::from_mat3(sun_frame().as_mat3()),
            cascades: std::array::from_fn::<_, MAX_CASCADES, _>(|at| {
                cascades.get(at).map_or(Vec4::ZERO, Cascade::packed)
            }),
            sun: sun_frame().row(2).as_vec3().extend(2.0 / self.shadow_map_size as f32),
            lens: Vec4::new(right.length(), up.length(), viewpoint.flat_depth().unwrap_or(0.0) as f32, 0.0),
        };
        let projections =
            Vec::from_iter([frame.view_projection].into_iter().chain(cascades.iter().map(Cascade::projection)));
        for ((buffer, _), &view_projection) in self.frames.iter().zip(&projections) {
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&FrameUniforms { view_projection, ..frame }));
        }
        projections
    }

    fn draw_shadows(&self, gpu: &Gpu, encoder: &mut CommandEncoder) {
        let mut pass = self.begin(encoder, None, Some((&self.shadow_maps, StoreOp::Store)));
        let side = self.shadow_map_size as f32;
        for (index, (_, group)) in self.frames[1..].iter().enumerate() {
            pass.set_viewport((index % 2) as f32 * side, (index / 2) as f32 * side, side, side, 0.0, 1.0);
            pass.set_bind_group(0, group, &[]);
            self.buffers.draw(&mut pass, &self.pipelines.shadows.shapes, |layer| matches!(layer, Layer::Solid(_)));
            self.buffers.draw_soft(&mut pass, &self.pipelines.shadows.soft);
            self.models.draw(&mut pass, 1 + index, |_| Some(self.pipelines.for_models(gpu, ModelPass::Shadows)));
        }
    }

    /// Draws the scene's depth, estimates the ambient occlusion from that, and blurs the estimate.
    fn draw_occlusion(&self, gpu: &Gpu, encoder: &mut CommandEncoder, targets: &RenderTargets) {
        let Pipelines { distances, occlusion, blur, .. } = &self.pipelines;
        let depth = Some((&targets.distances_depth, StoreOp::Discard));
        let mut pass = self.begin(encoder, Some((&targets.distances, None)), depth);
        self.buffers.draw(&mut pass, &distances.shapes, |layer| matches!(layer, Layer::Solid(_) | Layer::Ground(_)));
        self.buffers.draw_soft(&mut pass, &distances.soft);
        self.models.draw(&mut pass, 0, |layer| {
            (layer != Layer::Glass).then(|| self.pipelines.for_models(gpu, ModelPass::Distances))
        });
        drop(pass);
        for (pipeline, group, output) in [
            (occlusion, &targets.occlusion_group, &targets.raw_occlusion),
            (blur, &targets.blur_group, &targets.occlusion),
        ] {
            let mut pass = self.begin(encoder, Some((output, None)), None);
            pass.set_bind_group(1, group, &[]);
            draw_fullscreen(&mut pass, pipeline);
        }
    }

    /// Draws the main pass. The ground and the sky come after the shapes, so that their hidden pixels are not shaded.
    fn draw_lit(&self, gpu: &Gpu, pass: &mut RenderPass) {
        self.buffers.draw_soft(pass, &self.pipelines.lit_soft);
        for kind in [Layer::Solid, Layer::Ground] {
            for (variant, pipeline) in ShaderVariant::ALL.into_iter().zip(&self.pipelines.lit) {
                self.buffers.draw(pass, pipeline, |layer| layer == kind(variant));
            }
        }
        self.models.draw(pass, 0, |layer| match layer {
            Layer::Solid(variant) => Some(self.pipelines.for_models(gpu, ModelPass::Lit(variant))),
            _ => None,
        });
        self.buffers.draw(pass, &self.pipelines.outlines, |layer| layer == Layer::Outline);
        draw_fullscreen(pass, &self.pipelines.sky);
        self.buffers.draw(pass, &self.pipelines.glass, |layer| layer == Layer::Glass);
        self.models
            .draw(pass, 0, |layer| (layer == Layer::Glass).then(|| self.pipelines.for_models(gpu, ModelPass::Glass)));
    }

    /// Begins a pass that clears its attachments and uses the main view's uniforms. `color` may name a second texture,
    /// into which the multisampled one is resolved.
    fn begin<'a>(
        &self,
        encoder: &'a mut CommandEncoder,
        color: Option<(&TextureView, Option<&TextureView>)>,
        depth: Option<(&TextureView, StoreOp)>,
    ) -> RenderPass<'a> {
        let color = color.map(|(view, resolve_target)| {
            Some(wgpu::RenderPassColorAttachment { view, depth_slice: None, resolve_target, ops: Default::default() })
        });
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: color.as_slice(),
            depth_stencil_attachment: depth.map(|(view, store)| wgpu::RenderPassDepthStencilAttachment {
                view,
                depth_ops: Some(wgpu::Operations { load: wgpu::LoadOp::Clear(0.0), store }),
                stencil_ops: None,
            }),
            ..Default::default()
        });
        pass.set_bind_group(0, &self.frames[0].1, &[]);
        pass
    }
}

/// Runs the pipeline's fragment shader on every pixel, with one triangle that covers the target.
fn draw_fullscreen(pass: &mut RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
