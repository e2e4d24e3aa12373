//! A draw list's meshes and instances in GPU buffers, and the draw calls that use them.

use std::collections::HashMap;
use std::ops::Range;

use wgpu::{Buffer, BufferUsages, RenderPass, RenderPipeline};

use super::batches::{Batches, Instance, Layer, MeshKey};
use super::draw_list::DrawList;
use super::gpu::Gpu;
use super::hull_atlas::HullAtlas;
use super::mesh::Mesh;

struct DrawCall {
    key: MeshKey,
    layer: Layer,
    instances: Range<usize>,
}

pub struct SceneBuffers {
    meshes: HashMap<MeshKey, Mesh>,
    hulls: HullAtlas,
    draw_calls: Vec<DrawCall>,
    instances: Buffer,
    soft_vertices: Buffer,
    soft_indices: Buffer,
    soft_index_count: u32,
}

impl SceneBuffers {
    pub fn new(gpu: &Gpu, hull_layout: &wgpu::BindGroupLayout) -> Self {
        let [instances, soft_vertices, soft_indices] =
            [BufferUsages::VERTEX, BufferUsages::VERTEX, BufferUsages::INDEX].map(|usage| gpu.buffer(1024, usage));
        let (meshes, hulls) = (HashMap::new(), HullAtlas::new(gpu, hull_layout));
        Self { meshes, hulls, draw_calls: Vec::new(), instances, soft_vertices, soft_indices, soft_index_count: 0 }
    }

    /// Replaces the buffers' contents. What does not fit in the adapter's largest buffer is left out.
    pub fn upload(&mut self, gpu: &Gpu, draw_list: &DrawList) {
        let hulls = self.batch_hulls(gpu, draw_list);
        let batches = || draw_list.batches.iter().chain(hulls.iter());
        let written = fill(gpu, &mut self.instances, batches().map(|(.., list)| bytemuck::cast_slice(list)));
        let (mut first, capacity) = (0, written / size_of::<Instance>());
        self.draw_calls.clear();
        for &(key, layer, ref list) in batches() {
            self.meshes.entry(key).or_insert_with(|| Mesh::new(gpu, key));
            let instances = first..capacity.min(first + list.len());
            first = instances.end;
            self.draw_calls.push(DrawCall { key, layer, instances });
        }
        let vertices = bytemuck::cast_slice(&draw_list.soft_vertices);
        let vertices_fit = fill(gpu, &mut self.soft_vertices, [vertices].into_iter()) == vertices.len();
        let written = fill(gpu, &mut self.soft_indices, [bytemuck::cast_slice(&draw_list.soft_indices)].into_iter());
        self.soft_index_count = if vertices_fit { (written / size_of::<u32>()) as u32 } else { 0 };
    }

    fn batch_hulls(&mut self, gpu: &Gpu, draw_list: &DrawList) -> Batches {
        self.hulls.evict_dropped_hulls();
        let mut batches = Batches::default();
        for (hull, lod, layer, instance) in &draw_list.hulls {
            let range = self.hulls.range_of(gpu, hull, *lod);
            if !range.is_empty() {
                let key = MeshKey::Procedural((range.len() as u32 / 3).next_power_of_two());
                batches.list(key, *layer).push(instance.with_corners(range));
            }
        }
        self.hulls.upload(gpu);
        batches
    }

    pub fn draw_soft(&self, pass: &mut RenderPass, pipeline: &RenderPipeline) {
        if self.soft_index_count > 0 {
            pass.set_pipeline(pipeline);
            pass.set_bind_group(1, &self.hulls.group, &[]);
            pass.set_vertex_buffer(0, self.soft_vertices.slice(..));
            pass.set_index_buffer(self.soft_indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..self.soft_index_count, 0, 0..1);
        }
    }

    /// Draws the instances in the layers that pass `is_wanted`.
    pub fn draw(&self, pass: &mut RenderPass, pipeline: &RenderPipeline, is_wanted: impl Fn(Layer) -> bool) {
        pass.set_pipeline(pipeline);
        pass.set_bind_group(1, &self.hulls.group, &[]);
        for DrawCall { key, instances, .. } in
            self.draw_calls.iter().filter(|call| is_wanted(call.layer) && !call.instances.is_empty())
        {
            let mesh = &self.meshes[key];
            pass.set_vertex_buffer(0, mesh.vertices.slice(..));
            pass.set_vertex_buffer(1, self.instances.slice((instances.start * size_of::<Instance>()) as u64..));
            pass.set_index_buffer(mesh.indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.draw_indexed(0..mesh.index_count, 0, 0..instances.len() as u32);
        }
    }
}

/// Writes `parts` end to end, first growing the buffer if need be. Returns how many bytes fitted within the adapter's
/// limit.
pub fn fill<'a>(gpu: &Gpu, buffer: &mut Buffer, parts: impl Iterator<Item = &'a [u8]> + Clone) -> usize {
    let largest = gpu.device.limits().max_buffer_size as usize;
    let needed = parts.clone().map(<[u8]>::len).sum::<usize>().min(largest);
    if needed as u64 > buffer.size() {
        *buffer = gpu.buffer((needed + needed / 16 * 4).min(largest), buffer.usage());
    }
    let mut offset = 0;
    for part in parts {
        let part = &part[..part.len().min(needed - offset)];
        gpu.queue.write_buffer(buffer, offset as u64, part);
        offset += part.len();
    }
    needed
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use glam::{DQuat, DVec3};

    use super::*;
    use crate::geometry::{Hull, Pose, Shape};
    use crate::render::pipelines::Pipelines;
    use crate::render::{Material, Quality, Surface, Viewpoint};

    #[test]
    #[ignore = "needs a graphics driver; scripts/test runs it"]
    fn ten_thousand_different_shapes_take_a_few_draw_calls() {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle_from_env());
        let gpu = Gpu::new(&instance, None).unwrap();
        let mut random = fastrand::Rng::with_seed(1);
        let mut point = || DVec3::new(random.f64(), random.f64(), random.f64()) + 0.1;
        let mut draw_list = DrawList::new(Viewpoint::new(DVec3::ZERO, DVec3::X));
        for index in 0..10_000 {
            let shape = match index % 3 {
                0 => Shape::Box { half_size: point() },
                1 => Shape::Sphere { radius: point().x },
                _ => Shape::Hull(Arc::new(Hull::new(&[(); 12].map(|()| point())).unwrap())),
            };
            let pose = Pose::new(point() * 150.0, DQuat::IDENTITY);
            draw_list.add_shape(&shape, pose, Material::plain([0; 3], Surface::Matte));
        }
        let pipelines = Pipelines::new(&gpu, wgpu::TextureFormat::Rgba8Unorm, 1, Quality::Low);
        let mut buffers = SceneBuffers::new(&gpu, &pipelines.hull_layout);
        buffers.upload(&gpu, &draw_list);
        assert_eq!(buffers.draw_calls.iter().map(|call| call.instances.len()).sum::<usize>(), 10_000);
        assert!(buffers.draw_calls.len() <= 10, "{}", buffers.draw_calls.len());
    }
}
