//! A frame: the sun's shadow map, then the shapes, the sky and the glass, with one draw call for each mesh.

use std::collections::HashMap;

use glam::camera::rh::{proj::directx, view};
use glam::{DVec3, Mat4, Vec4};

use super::gpu::Gpu;
use super::mesh::Mesh;
use super::picture::{Instance, Layer, MeshKey, Picture, Viewpoint};
use super::pipelines::{DEPTH_FORMAT, Frame, Pipelines, SHADOW_MAP_SIDE};

const TOWARD_SUN: DVec3 = DVec3::new(0.6, 0.78, 0.18);

pub struct Renderer {
    pipelines: Pipelines,
    format: wgpu::TextureFormat,
    samples: u32,
    meshes: HashMap<MeshKey, Mesh>,
    instances: wgpu::Buffer,
    attachments: Option<Attachments>,
}

struct Attachments {
    size: [u32; 2],
    /// `None` where the adapter cannot multisample.
    multisampled: Option<wgpu::TextureView>,
    depth: wgpu::TextureView,
}

impl Renderer {
    pub fn new(gpu: &Gpu, format: wgpu::TextureFormat) -> Self {
        let multisamples = |format| gpu.adapter.get_texture_format_features(format).flags.sample_count_supported(4);
        let samples = if multisamples(format) && multisamples(DEPTH_FORMAT) { 4 } else { 1 };
        let instances = gpu.buffer(1024 * size_of::<Instance>(), wgpu::BufferUsages::VERTEX);
        Self {
            pipelines: Pipelines::new(gpu, format, samples),
            format,
            samples,
            meshes: HashMap::new(),
            instances,
            attachments: None,
        }
    }

    /// `region` is the left, top, width and height of the part of `target` to fill, in pixels.
    pub fn draw(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        target: &wgpu::Texture,
        region: [f32; 4],
        picture: &Picture,
    ) {
        let size = [target.width(), target.height()];
        self.upload(gpu, picture, f64::from(region[2] / region[3]));
        let attachments = self.attachments.take().filter(|kept| kept.size == size).unwrap_or_else(|| {
            let view = |format| {
                gpu.texture(size, format, self.samples, wgpu::TextureUsages::empty()).create_view(&Default::default())
            };
            Attachments { size, multisampled: (self.samples > 1).then(|| view(self.format)), depth: view(DEPTH_FORMAT) }
        });
        let depth = |view, far, store| {
            let depth_ops = Some(wgpu::Operations { load: wgpu::LoadOp::Clear(far), store });
            Some(wgpu::RenderPassDepthStencilAttachment { view, depth_ops, stencil_ops: None })
        };

        let depth_stencil_attachment = depth(&self.pipelines.shadow_map, 1.0, wgpu::StoreOp::Store);
        let mut pass =
            encoder.begin_render_pass(&wgpu::RenderPassDescriptor { depth_stencil_attachment, ..Default::default() });
        self.draw_meshes(&mut pass, &self.pipelines.shadows, picture, Layer::Solid);
        drop(pass);

        let target = target.create_view(&Default::default());
        let color = wgpu::RenderPassColorAttachment {
            view: attachments.multisampled.as_ref().unwrap_or(&target),
            depth_slice: None,
            resolve_target: attachments.multisampled.as_ref().map(|_| &target),
            ops: Default::default(),
        };
        let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
            color_attachments: &[Some(color)],
            depth_stencil_attachment: depth(&attachments.depth, 0.0, wgpu::StoreOp::Discard),
            ..Default::default()
        });
        pass.set_viewport(region[0], region[1], region[2], region[3], 0.0, 1.0);
        pass.set_bind_group(1, &self.pipelines.shadow_group, &[]);
        self.draw_meshes(&mut pass, &self.pipelines.shapes, picture, Layer::Solid);
        self.draw_meshes(&mut pass, &self.pipelines.outlines, picture, Layer::Outline);
        pass.set_pipeline(&self.pipelines.sky);
        pass.draw(0..3, 0..1);
        self.draw_meshes(&mut pass, &self.pipelines.glass, picture, Layer::Glass);
        drop(pass);
        self.attachments = Some(attachments);
    }

    fn upload(&mut self, gpu: &Gpu, picture: &Picture, aspect: f64) {
        self.meshes.retain(|key, _| picture.batches.contains_key(key));
        let needed = picture
            .batches
            .values()
            .flat_map(|batch| &batch.instances)
            .map(|list| size_of_val(&list[..]))
            .sum::<usize>();
        if needed as u64 > self.instances.size() {
            self.instances = gpu.buffer(needed + needed / 16 * 4, wgpu::BufferUsages::VERTEX);
        }
        let mut offset = 0;
        for (&key, batch) in &picture.batches {
            self.meshes.entry(key).or_insert_with(|| Mesh::new(gpu, key, batch.hull.clone()));
            for list in &batch.instances {
                gpu.queue.write_buffer(&self.instances, offset, bytemuck::cast_slice(list));
                offset += size_of_val(&list[..]) as u64;
            }
        }
        let [right, up, forward] = picture.viewpoint.frustum(aspect).map(|axis| axis.as_vec3().extend(0.0));
        let (sun_projection, texel) = shadow_projection(&picture.viewpoint);
        let frame = Frame {
            view_projection: picture.viewpoint.view_projection(aspect),
            clip_to_ray: Mat4::from_cols(right, up, Vec4::ZERO, forward),
            sun_projection,
            sun: TOWARD_SUN.normalize().as_vec3().extend(texel),
            flags: Vec4::X * f32::from(self.format.is_srgb()),
        };
        gpu.queue.write_buffer(&self.pipelines.frame, 0, bytemuck::bytes_of(&frame));
    }

    fn draw_meshes(
        &self,
        pass: &mut wgpu::RenderPass,
        pipeline: &wgpu::RenderPipeline,
        picture: &Picture,
        layer: Layer,
    ) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(0, &self.pipelines.frame_group, &[]);
        let mut offset = 0;
        for (key, batch) in &picture.batches {
            for (index, list) in batch.instances.iter().enumerate() {
                if index == layer as usize && !list.is_empty() {
                    let mesh = &self.meshes[key];
                    pass.set_vertex_buffer(0, mesh.vertices.slice(..));
                    pass.set_vertex_buffer(1, self.instances.slice(offset..));
                    pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
                    pass.draw_indexed(0..mesh.index_count, 0, 0..list.len() as u32);
                }
                offset += size_of_val(&list[..]) as u64;
            }
        }
    }
}

/// The sun's view of the region in sight, and the width of one of its texels in metres.
///
/// Its size changes in steps and its centre moves by whole texels, so shadows do not crawl as the camera moves.
fn shadow_projection(viewpoint: &Viewpoint) -> (Mat4, f32) {
    let radius = 1.25_f64.powf((1.4 * viewpoint.distance()).log(1.25).ceil());
    let texel = 2.0 * radius / f64::from(SHADOW_MAP_SIDE);
    let sun = TOWARD_SUN.normalize();
    let right = DVec3::Y.cross(sun).normalize();
    let wanted = viewpoint.target + (viewpoint.target - viewpoint.eye).with_y(0.0) * 0.5;
    let snap = |axis: DVec3| axis * (wanted.dot(axis) / texel).round() * texel;
    let center = snap(right) + snap(sun.cross(right)) + sun * wanted.dot(sun);
    let view = view::look_to_mat4((center - viewpoint.eye).as_vec3(), -sun.as_vec3(), glam::Vec3::Y);
    let reach = radius as f32;
    (directx::orthographic(-reach, reach, -reach, reach, -4.0 * reach, 2.0 * reach) * view, texel as f32)
}
