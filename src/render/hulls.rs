//! Every hull's triangles in one texture, from which the vertex shader reads them.
//!
//! Hulls all differ, so a vertex buffer each would mean a draw call each. This way, all hulls of about the same
//! number of triangles are instances of one blank mesh.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Weak};

use glam::{UVec3, Vec3};

use super::batches::Detail;
use super::gpu::Gpu;
use super::mesh::hull_corners;
use crate::geometry::Hull;

/// Corners in one row of the texture.
pub const HULL_ROW: usize = 2048;
const FEWEST_ROWS: usize = 8;

pub struct Hulls {
    /// By the hull's address, which the weak pointer keeps from being used again.
    places: HashMap<(usize, Detail), (Range<u32>, Weak<Hull>)>,
    texels: Vec<[u32; 4]>,
    /// How many of the texels the texture has.
    uploaded: usize,
    texture: wgpu::Texture,
    layout: wgpu::BindGroupLayout,
    pub group: wgpu::BindGroup,
}

impl Hulls {
    pub fn new(gpu: &Gpu, layout: &wgpu::BindGroupLayout) -> Self {
        let (texture, group) = allocate(gpu, layout, FEWEST_ROWS);
        Self { places: HashMap::new(), texels: Vec::new(), uploaded: 0, texture, layout: layout.clone(), group }
    }

    /// Starts afresh once most of the texture belongs to hulls that no longer exist.
    pub fn forget_the_gone(&mut self) {
        let living = self.places.values().filter(|(_, hull)| hull.strong_count() > 0);
        if self.texels.len() > 2 * living.map(|(place, _)| place.len()).sum::<usize>() + FEWEST_ROWS * HULL_ROW {
            self.places.clear();
            self.texels.clear();
            self.uploaded = 0;
        }
    }

    /// Where its corners are. The range is empty if the adapter's largest texture has no room for them.
    pub fn place(&mut self, gpu: &Gpu, hull: &Arc<Hull>, detail: Detail) -> Range<u32> {
        let (place, _) = self.places.entry((Arc::as_ptr(hull).addr(), detail)).or_insert_with(|| {
            let (first, corners) = (self.texels.len(), hull_corners(hull, detail));
            if first + corners.len() <= HULL_ROW * gpu.largest_side() as usize {
                self.texels.extend(corners.into_iter().map(pack));
            }
            (first as u32..self.texels.len() as u32, Arc::downgrade(hull))
        });
        place.clone()
    }

    /// Sends the rows that have changed.
    pub fn upload(&mut self, gpu: &Gpu) {
        if self.uploaded == self.texels.len() {
            return;
        }
        let rows = self.texels.len().div_ceil(HULL_ROW);
        if rows > self.texture.height() as usize {
            (self.texture, self.group) = allocate(gpu, &self.layout, (2 * rows).min(gpu.largest_side() as usize));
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

/// The position's bits, and the normal in ten bits a part.
fn pack([position, normal]: [Vec3; 2]) -> [u32; 4] {
    let [x, y, z] = position.to_array().map(f32::to_bits);
    [x, y, z, ((normal + 1.0) * 511.0).round().as_uvec3().dot(UVec3::new(1, 1 << 10, 1 << 20))]
}
