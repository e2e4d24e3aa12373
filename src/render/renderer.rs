//! A frame: the sun's shadow maps, the ambient occlusion, and then the shapes, the sky and the glass.

use glam::{Mat4, Vec4};
use wgpu::{BindGroup, CommandEncoder, RenderPass, StoreOp, TextureView};

use super::batches::{Family, Layer};
use super::gpu::Gpu;
use super::picture::{Picture, Viewpoint};
use super::pipelines::{DEPTH_FORMAT, Frame, Pipelines};
use super::quality::{Effort, Quality};
use super::stock::Stock;
use super::sun::{Cascade, MOST_CASCADES, sun_frame};
use super::targets::{Sizes, Targets};

pub struct Renderer {
    quality: Quality,
    format: wgpu::TextureFormat,
    samples: u32,
    pipelines: Pipelines,
    /// A `Frame` for the eye, and then one for each cascade.
    frames: Vec<(wgpu::Buffer, BindGroup)>,
    /// The cascades, two to a row.
    shadow_maps: TextureView,
    shadow_side: u32,
    stock: Stock,
    targets: Option<Targets>,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat, quality: Quality) -> Self {
        let effort = quality.effort();
        let multisamples = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let samples = if effort.multisamples && multisamples(format) && multisamples(DEPTH_FORMAT) { 4 } else { 1 };
        let pipelines = Pipelines::new(gpu, format, samples, quality);
        let frames = (0..=effort.cascades).map(|_| {
            let buffer = gpu.buffer(size_of::<Frame>(), wgpu::BufferUsages::UNIFORM);
            let group = gpu.bind(&pipelines.frame_layout, [buffer.as_entire_binding()]);
            (buffer, group)
        });
        let shadow_side = effort.shadow_side.min(gpu.largest_side() / 2);
        let size = [2, effort.cascades.div_ceil(2) as u32].map(|count| count * shadow_side);
        let shadow_maps = gpu.texture(size, DEPTH_FORMAT, 1, wgpu::TextureUsages::TEXTURE_BINDING);
        Self {
            quality,
            format,
            samples,
            frames: frames.collect(),
            stock: Stock::new(gpu, &pipelines.hull_layout),
            pipelines,
            shadow_maps: shadow_maps.create_view(&Default::default()),
            shadow_side,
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
        picture: &Picture,
    ) {
        self.stock.upload(gpu, picture);
        self.write_frames(gpu, &picture.viewpoint, f64::from(region[2] / region[3]));
        // Whole pixels, or copying the picture into the region would blur it.
        let [left, top, width, height] = region.map(f32::floor);
        let Effort { most_pixels, occlusion_step: step, .. } = self.quality.effort();
        let scale = (most_pixels / (width * height)).sqrt().min(1.0);
        let size = [width, height].map(|side| (side * scale).ceil() as u32);
        let sizes = Sizes {
            color: if self.samples > 1 { [target.width(), target.height()] } else { size },
            occlusion: size.map(|side| step.map_or(1, |step| side.div_ceil(step))),
        };
        let targets =
            self.targets.take().filter(|kept| kept.sizes == sizes).unwrap_or_else(|| {
                Targets::new(gpu, &self.pipelines, &self.shadow_maps, sizes, self.format, self.samples)
            });

        self.draw_shadows(encoder);
        if step.is_some() {
            self.draw_occlusion(encoder, &targets);
        }
        let target = target.create_view(&Default::default());
        let resolved = (self.samples > 1).then_some(&target);
        let mut pass = self.begin(encoder, Some((&targets.color, resolved)), Some((&targets.depth, StoreOp::Discard)));
        if resolved.is_some() {
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
        }
        pass.set_bind_group(2, &targets.light_group, &[]);
        self.draw_lit(&mut pass);
        drop(pass);
        if let Some(group) = &targets.smoothing_group {
            let mut pass = self.begin(encoder, Some((&target, None)), None);
            pass.set_viewport(left, top, width, height, 0.0, 1.0);
            pass.set_bind_group(1, group, &[]);
            cover(&mut pass, &self.pipelines.smoothing);
        }
        self.targets = Some(targets);
    }

    fn write_frames(&self, gpu: &Gpu, viewpoint: &Viewpoint, aspect: f64) {
        let [right, up, forward] = viewpoint.frustum(aspect).map(|axis| axis.as_vec3().extend(0.0));
        let cascades: Vec<Cascade> = Cascade::all(viewpoint, self.frames.len() - 1, self.shadow_side).collect();
        let frame = Frame {
            view_projection: viewpoint.view_projection(aspect),
            clip_to_ray: Mat4::from_cols(right, up, Vec4::ZERO, forward),
            to_sun_frame: Mat4::from_mat3(sun_frame().as_mat3()),
            cascades: std::array::from_fn::<_, MOST_CASCADES, _>(|at| {
                cascades.get(at).map_or(Vec4::ZERO, Cascade::packed)
            }),
            sun: sun_frame().row(2).as_vec3().extend(2.0 / self.shadow_side as f32),
            lens: Vec4::new(right.length(), up.length(), 0.0, 0.0),
        };
        let projections = [frame.view_projection].into_iter().chain(cascades.iter().map(Cascade::projection));
        for ((buffer, _), view_projection) in self.frames.iter().zip(projections) {
            gpu.queue.write_buffer(buffer, 0, bytemuck::bytes_of(&Frame { view_projection, ..frame }));
        }
    }

    fn draw_shadows(&self, encoder: &mut CommandEncoder) {
        let mut pass = self.begin(encoder, None, Some((&self.shadow_maps, StoreOp::Store)));
        let side = self.shadow_side as f32;
        for (index, (_, group)) in self.frames[1..].iter().enumerate() {
            pass.set_viewport((index % 2) as f32 * side, (index / 2) as f32 * side, side, side, 0.0, 1.0);
            pass.set_bind_group(0, group, &[]);
            self.stock.draw(&mut pass, &self.pipelines.shadows.shapes, |layer| matches!(layer, Layer::Solid(_)));
            self.stock.draw_soft(&mut pass, &self.pipelines.shadows.soft);
        }
    }

    fn draw_occlusion(&self, encoder: &mut CommandEncoder, targets: &Targets) {
        let Pipelines { distances, occlusion, blur, .. } = &self.pipelines;
        let depth = Some((&targets.distances_depth, StoreOp::Discard));
        let mut pass = self.begin(encoder, Some((&targets.distances, None)), depth);
        self.stock.draw(&mut pass, &distances.shapes, |layer| matches!(layer, Layer::Solid(_) | Layer::Ground(_)));
        self.stock.draw_soft(&mut pass, &distances.soft);
        drop(pass);
        for (pipeline, group, output) in [
            (occlusion, &targets.occlusion_group, &targets.rough_occlusion),
            (blur, &targets.blur_group, &targets.occlusion),
        ] {
            let mut pass = self.begin(encoder, Some((output, None)), None);
            pass.set_bind_group(1, group, &[]);
            cover(&mut pass, pipeline);
        }
    }

    /// The ground and the sky come after the shapes, so that they are not shaded where they are hidden.
    fn draw_lit(&self, pass: &mut RenderPass) {
        self.stock.draw_soft(pass, &self.pipelines.lit_soft);
        for kind in [Layer::Solid, Layer::Ground] {
            for (family, pipeline) in Family::ALL.into_iter().zip(&self.pipelines.lit) {
                self.stock.draw(pass, pipeline, |layer| layer == kind(family));
            }
        }
        self.stock.draw(pass, &self.pipelines.outlines, |layer| layer == Layer::Outline);
        cover(pass, &self.pipelines.sky);
        self.stock.draw(pass, &self.pipelines.glass, |layer| layer == Layer::Glass);
    }

    /// A pass that clears its attachments, seen from the eye. `color` may name a second texture to resolve into.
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

/// Runs the pipeline for every pixel.
fn cover(pass: &mut RenderPass, pipeline: &wgpu::RenderPipeline) {
    pass.set_pipeline(pipeline);
    pass.draw(0..3, 0..1);
}
