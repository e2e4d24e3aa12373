//! One texture that holds every hull's triangles, from which the vertex shader fetches them.
//!
//! Hulls all differ, so a vertex buffer for each would mean a draw call for each. This way, all hulls with about the
//! same number of triangles are instances of one mesh, which has indices but no vertex data of its own.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{UVec3, Vec3};

use super::batches::Lod;
use super::gpu::Gpu;
use super::mesh::hull_corners;
use crate::geometry::Hull;

/// The width of the texture. Each texel is one vertex.
pub const HULL_ROW: usize = 2048;
const MIN_ROWS: usize = 8;

pub struct HullAtlas {
    /// Each hull's texels, by the hull's address and level of detail. The weak pointer keeps that address from being
    /// reused.
    ranges: HashMap<(usize, Lod), (Range<u32>, Weak<Hull>)>,
    texels: Vec<[u32; 4]>,
    /// How many of `texels` are already in the texture.
    uploaded: usize,
    texture: wgpu::Texture,
    layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
}

impl HullAtlas {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let (texture, group) = allocate(gpu, layout, MIN_ROWS);
        Self { ranges: HashMap::new(), texels: Vec::new(), uploaded: 0, texture, layout: layout.clone(), group }
    }

    /// Empties the atlas once most of it belongs to hulls that no longer exist. The living ones are added again as they
    /// are drawn.
    pub fn evict_dropped_hulls(&mut self) {
        let living = self.ranges.values().filter(|(_, hull)| hull.strong_count() > 0);
        if self.texels.len() > 2 * living.map(|(range, _)| range.len()).sum::<usize>() + MIN_ROWS * HULL_ROW {
            self.ranges.clear();
            self.texels.clear();
            self.uploaded = 0;
        }
    }

    /// The texels of a hull's vertices, which are added on first use. The range is empty if the adapter's largest
    /// texture has no room for them.
    pub fn range_of(&mut self, gpu: &Gpu, hull: &Arc<Hull>, lod: Lod) -> Range<u32> {
        let (range, _) = self.ranges.entry((Arc::as_ptr(hull).addr(), lod)).or_insert_with(|| {
            let (first, corners) = (self.texels.len(), hull_corners(hull, lod));
            if first + corners.len() <= HULL_ROW * gpu.max_texture_size() as usize {
                self.texels.extend(corners.into_iter().map(pack));
            }
            (first as u32..self.texels.len() as u32, Arc::downgrade(hull))
        });
        range.clone()
    }

    /// Copies the rows that have changed to the texture.
    pub fn upload(&mut self, gpu: &Gpu) {
        if self.uploaded == self.texels.len() {
            return;
        }
        let rows = self.texels.len().div_ceil(HULL_ROW);
        if rows > self.texture.height() as usize {
            (self.texture, self.group) = allocate(gpu, &self.layout, (2 * rows).min(gpu.max_texture_size() as usize));
            self.uploaded = 0;
        }
        let first_row = self.uploaded / HULL_ROW;
        let mut changed = self.texels[first_row * HULL_ROW..].to_vec();
        changed.resize((rows - first_row) * HULL_ROW, [0; 4]);
        let origin = wgpu::Origin3d { x: 0, y: first_row as u32, z: 0 };
        let bytes_per_row = Some((HULL_ROW * size_of::<[u32; 4]>()) as u32);
        gpu.queue.write_texture(
            wgpu::TexelCopyTextureInfo { origin, ..self.texture.as_image_copy() },
            bytemuck::cast_slice(&changed),
            wgpu::TexelCopyBufferLayout { offset: 0, bytes_per_row, rows_per_image: None },
            wgpu::Extent3d { height: (rows - first_row) as u32, ..self.texture.size() },
        );
        self.uploaded = self.texels.len();
    }
}

fn allocate(gpu: &Gpu, layout: &wgpu::BindGroupLayout, rows: usize) -> (wgpu::Texture, wgpu::BindGroup) {
    let usage = wgpu::TextureUsages::TEXTURE_BINDING | wgpu::TextureUsages::COPY_DST;
    let texture = gpu.texture([HULL_ROW as u32, rows as u32], wgpu::TextureFormat::Rgba32Uint, 1, usage);
    let group = gpu.bind(layout, [wgpu::BindingResource::TextureView(&texture.create_view(&Default::default()))]);
    (texture, group)
}

/// Packs a vertex into a texel: the bits of its position, and its normal at ten bits a component.
fn pack([position, normal]: [Vec3; 2]) -> [u32; 4] {
    let [x, y, z] = position.to_array().map(f32::to_bits);
    [x, y, z, ((normal + 1.0) * 511.0).round().as_uvec3().dot(UVec3::new(1, 1 << 10, 1 << 20))]
}
