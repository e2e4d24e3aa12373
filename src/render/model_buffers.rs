//! The models of a draw list in GPU buffers. Each view draws only the chunks that it can see, with all their instances at once.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{Mat4, Quat, Vec3, Vec4};
use wgpu::util::DeviceExt;
use wgpu::{BindGroup, Buffer, BufferUsages, RenderPass, RenderPipeline};

use super::batches::{Instance, Layer, ShaderVariant};
use super::draw_list::{DrawList, FACETED, OWN_FINISH};
use super::gpu::Gpu;
use super::model_materials::MaterialBinder;
use super::scene_buffers::fill;
use crate::assets::{Chunk, Model};

struct GpuModel {
    /// It keeps the model's address from being used again.
    model: Weak<Model>,
    /// By chunk: its vertices and its indices.
    chunks: Vec<[Buffer; 2]>,
    materials: Vec<BindGroup>,
}

struct DrawCall {
    buffers: [Buffer; 2],
    material: BindGroup,
    layer: Layer,
    instances: Range<usize>,
}

pub struct ModelBuffers {
    binder: MaterialBinder,
    /// By the model's address.
    known: HashMap<usize, GpuModel>,
    instances: Buffer,
    /// For the main view, and then for each shadow cascade.
    draw_calls: Vec<Vec<DrawCall>>,
}

impl ModelBuffers {
    pub fn new(gpu: &Gpu, material_layout: &wgpu::BindGroupLayout) -> Self {
        let (binder, instances) = (MaterialBinder::new(gpu, material_layout), gpu.buffer(1024, BufferUsages::VERTEX));
        Self { binder, known: HashMap::new(), instances, draw_calls: Vec::new() }
    }

    /// `views` are the projections of the main view, and then of each shadow cascade.
    pub fn upload(&mut self, gpu: &Gpu, draw_list: &DrawList, views: &[Mat4]) {
        let Self { binder, known, draw_calls, .. } = self;
        known.retain(|_, own| own.model.strong_count() > 0);
        draw_calls.clear();
        draw_calls.resize_with(views.len(), Vec::new);
        let address = |model: &Arc<Model>| Arc::as_ptr(model).addr();
        let kind = |(model, layer, instance): &(Arc<Model>, Layer, Instance)| {
            (address(model), layer.index(), instance.style[1] & (OWN_FINISH | FACETED))
        };
        let mut sorted: Vec<_> = draw_list.models.iter().collect();
        sorted.sort_by_key(|entry| kind(entry));
        let mut seen: Vec<Instance> = Vec::new();
        for group in sorted.chunk_by(|a, b| kind(a) == kind(b)) {
            let ((model, layer, _), (.., style)) = (group[0], kind(group[0]));
            let own = known.entry(address(model)).or_insert_with(|| GpuModel::new(gpu, model, binder));
            let placed: Vec<Mat4> = group.iter().map(|(.., instance)| matrix_of(instance)).collect();
            for (view, (projection, calls)) in views.iter().zip(&mut *draw_calls).enumerate() {
                let to_clip: Vec<Mat4> = placed.iter().map(|matrix| *projection * *matrix).collect();
                for (chunk, buffers) in
                    model.chunks().iter().zip(&own.chunks).filter(|_| view == 0 || *layer != Layer::Glass)
                {
                    let first = seen.len();
                    let visible = group.iter().zip(&to_clip).filter(|(_, matrix)| may_be_seen(chunk.bounds, matrix));
                    seen.extend(visible.map(|((.., instance), _)| *instance));
                    let (material, layer) = match chunk.material.filter(|_| style & FACETED == 0) {
                        // A finish that is only the usual one gives way to the file's material.
                        Some(index) if style & OWN_FINISH == 0 && *layer != Layer::Glass => {
                            (&own.materials[index], Layer::Solid(ShaderVariant::Plain))
                        }
                        Some(index) => (&own.materials[index], *layer),
                        None if model.mesh.is_ground => (&binder.ground, *layer),
                        None => (if chunk.has_colors { &binder.tinted } else { &binder.plain }, *layer),
                    };
                    if seen.len() > first {
                        calls.push(DrawCall {
                            buffers: buffers.clone(),
                            material: material.clone(),
                            layer,
                            instances: first..seen.len(),
                        });
                    }
                }
            }
        }
        let capacity =
            fill(gpu, &mut self.instances, [bytemuck::cast_slice(&seen)].into_iter()) / size_of::<Instance>();
        draw_calls.iter_mut().for_each(|calls| calls.retain(|call| call.instances.end <= capacity));
    }

    /// Draws what a view sees, each layer with the pipeline that it is given, if any.
    pub fn draw<'a>(
        &self,
        pass: &mut RenderPass,
        view: usize,
        pipeline_of: impl Fn(Layer) -> Option<&'a RenderPipeline>,
    ) {
        for DrawCall { buffers: [vertices, indices], material, layer, instances } in &self.draw_calls[view] {
            let Some(pipeline) = pipeline_of(*layer) else { continue };
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, material, &[]);
            pass.set_vertex_buffer(0, vertices.slice(..));
            pass.set_vertex_buffer(1, self.instances.slice((instances.start * size_of::<Instance>()) as u64..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint16);
            pass.draw_indexed(0..(indices.size() / 6 * 3) as u32, 0, 0..instances.len() as u32);
        }
    }
}

impl GpuModel {
    fn new(gpu: &Gpu, model: &Arc<Model>, binder: &MaterialBinder) -> Self {
        let buffer = |contents, usage| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        let buffers = model.chunks().iter().map(|Chunk { vertices, indices, .. }| {
            [
                buffer(bytemuck::cast_slice(vertices), BufferUsages::VERTEX),
                buffer(bytemuck::cast_slice(indices), BufferUsages::INDEX),
            ]
        });
        Self {
            model: Arc::downgrade(model),
            chunks: buffers.collect(),
            materials: binder.bind_all(gpu, &model.materials),
        }
    }
}

fn matrix_of(instance: &Instance) -> Mat4 {
    let (scale, rotation) = (Vec3::from_slice(&instance.scale), Quat::from_array(instance.rotation));
    Mat4::from_scale_rotation_translation(scale, rotation, instance.offset.into())
}

/// Whether a box is not wholly beyond one side of the view.
fn may_be_seen([low, high]: [Vec3; 2], to_clip: &Mat4) -> bool {
    let [x, y, w] = [0, 1, 3].map(|row| to_clip.row(row));
    let reaches = |side: Vec4| Vec3::select(side.truncate().cmpgt(Vec3::ZERO), high, low).extend(1.0).dot(side) >= 0.0;
    [w + x, w - x, w + y, w - y].into_iter().all(reaches)
}

#[cfg(test)]
mod tests {
    use glam::DVec3;

    use super::*;
    use crate::render::Viewpoint;
    use crate::testing::Random;

    #[test]
    fn a_box_is_culled_if_it_is_far_out_of_view_and_never_if_a_point_of_it_is_seen() {
        let (mut random, viewpoint, mut culled) = (Random::new(3), Viewpoint::new(DVec3::ZERO, DVec3::X), 0);
        for _ in 0..2000 {
            let (middle, half_size) = (random.vector(30.0), random.vector(2.0).abs());
            let is_kept = may_be_seen(
                [middle - half_size, middle + half_size].map(|at| at.as_vec3()),
                &viewpoint.view_projection(1.5),
            );
            let mut points = (0..20).map(|_| middle + half_size * random.vector(1.0).clamp(DVec3::NEG_ONE, DVec3::ONE));
            assert!(
                is_kept
                    || !points
                        .any(|point| viewpoint.project(point, 1.5).is_some_and(|at| at.abs().max_element() < 1.0))
            );
            culled += usize::from(!is_kept);
        }
        assert!(culled > 1600, "{culled}");
    }
}
