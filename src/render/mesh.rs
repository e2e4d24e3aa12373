//! Triangles for each kind of shape. The plain shapes reach from −1 to 1, and instances scale them.

use std::f32::consts::TAU;
use std::sync::Arc;

use glam::Vec3;
use wgpu::util::DeviceExt;

use super::gpu::Gpu;
use super::picture::MeshKey;
use crate::geometry::Hull;

const SEGMENTS: u32 = 28;
/// The profile of a cylinder's side.
const WALL: [[[f32; 2]; 2]; 2] = [[[1.0, 1.0], [1.0, 0.0]], [[1.0, -1.0], [1.0, 0.0]]];

pub struct Mesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
    /// Kept so that no other hull takes the address in this mesh's key.
    _hull: Option<Arc<Hull>>,
}

impl Mesh {
    pub fn new(gpu: &Gpu, key: MeshKey, hull: Option<Arc<Hull>>) -> Self {
        let mut shape = Triangles::default();
        match key {
            MeshKey::Box => {
                for normal in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
                    let u = Vec3::new(normal.y, normal.z, normal.x);
                    let v = normal.cross(u);
                    shape.add_polygon([u + v, v - u, -u - v, u - v].map(|corner| normal + corner), normal);
                }
            }
            MeshKey::Sphere => shape.add_revolved((0..=SEGMENTS / 2).map(ring_of_sphere)),
            MeshKey::Dome => shape.add_revolved((0..=SEGMENTS / 4).map(ring_of_sphere)),
            MeshKey::Tube => shape.add_revolved(WALL),
            MeshKey::Cylinder => {
                shape.add_revolved([[[0.0, 1.0], [0.0, 1.0]], [[1.0, 1.0], [0.0, 1.0]]]);
                shape.add_revolved(WALL);
                shape.add_revolved([[[1.0, -1.0], [0.0, -1.0]], [[0.0, -1.0], [0.0, -1.0]]]);
            }
            MeshKey::Hull(_) => {
                for face in hull.iter().flat_map(|hull| &hull.faces) {
                    shape.add_polygon(face.corners.iter().map(|corner| corner.as_vec3()), face.normal.as_vec3());
                }
            }
        }
        let buffer = |contents, usage| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        Self {
            vertices: buffer(bytemuck::cast_slice(&shape.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&shape.indices), wgpu::BufferUsages::INDEX),
            index_count: shape.indices.len() as u32,
            _hull: hull,
        }
    }
}

fn ring_of_sphere(ring: u32) -> [[f32; 2]; 2] {
    [(TAU * ring as f32 / SEGMENTS as f32).sin_cos().into(); 2]
}

/// Anticlockwise from outside.
#[derive(Default)]
struct Triangles {
    /// Positions and normals.
    vertices: Vec<[Vec3; 2]>,
    indices: Vec<u32>,
}

impl Triangles {
    fn add_polygon(&mut self, corners: impl IntoIterator<Item = Vec3>, normal: Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.into_iter().map(|corner| [corner, normal]));
        self.indices.extend((first + 2..self.vertices.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    /// Turns a profile about Y. Each entry is a position and a normal as `[radial, y]`, from the top down.
    fn add_revolved(&mut self, profile: impl IntoIterator<Item = [[f32; 2]; 2]>) {
        for (ring, entry) in profile.into_iter().enumerate() {
            let first = self.vertices.len() as u32;
            for segment in 0..SEGMENTS {
                let (sine, cosine) = (TAU * segment as f32 / SEGMENTS as f32).sin_cos();
                self.vertices.push(entry.map(|[radial, y]| Vec3::new(radial * sine, y, radial * cosine)));
                if ring > 0 {
                    let (here, next) = (first + segment, first + (segment + 1) % SEGMENTS);
                    self.indices.extend([here - SEGMENTS, here, next, here - SEGMENTS, next, next - SEGMENTS]);
                }
            }
        }
    }
}
