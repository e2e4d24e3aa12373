//! The triangle mesh of each kind of shape. The fixed meshes span −1 to 1, and each instance scales them.
//!
//! A bevel is a strip between two faces that takes its normals from both, so it is shaded as if it were round. On boxes
//! and cylinders the strips have no width until the vertex shader insets the faces, by as much as each instance asks.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use wgpu::util::DeviceExt;

use super::batches::{Lod, MeshKey};
use super::gpu::Gpu;
use crate::geometry::Hull;

/// The width of a bevel, in metres.
const BEVEL: f64 = 0.024;
/// A thin shape's bevel is at most this fraction of its half thickness.
const BEVEL_FRACTION: f64 = 0.22;
/// The number of sides of a round mesh at the fine level of detail.
const SEGMENTS: u32 = 32;
/// A hull with more corners than this is round enough without a bevel.
const MAX_BEVELLED_CORNERS: usize = 40;
/// The three parts of a cylinder's profile, for [`MeshBuilder::add_revolved`].
const TOP: [[[f32; 2]; 2]; 2] = [[[0.0, 1.0], [0.0, 1.0]], [[1.0, 1.0], [0.0, 1.0]]];
const WALL: [[[f32; 2]; 2]; 2] = [[[1.0, 1.0], [1.0, 0.0]], [[1.0, -1.0], [1.0, 0.0]]];
const BOTTOM: [[[f32; 2]; 2]; 2] = [[[1.0, -1.0], [0.0, -1.0]], [[0.0, -1.0], [0.0, -1.0]]];

/// The width (m) of the bevel on a shape that is twice `half_thickness` thick.
pub fn bevel_for(half_thickness: f64) -> f64 {
    BEVEL.min(BEVEL_FRACTION * half_thickness)
}

pub struct Mesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
}

impl Mesh {
    pub fn new(gpu: &Gpu, key: MeshKey) -> Self {
        let mut shape = MeshBuilder::default();
        match key {
            MeshKey::Box(lod) => shape.add_box(lod),
            MeshKey::Sphere(lod) => {
                let segments = segments(lod);
                shape.add_revolved(segments, (0..=segments / 2).map(|ring| ring_of_sphere(ring, segments)));
            }
            MeshKey::Dome => {
                shape.add_revolved(SEGMENTS, (0..=SEGMENTS / 4).map(|ring| ring_of_sphere(ring, SEGMENTS)))
            }
            MeshKey::Tube(lod) => shape.add_revolved(segments(lod), WALL),
            MeshKey::Cylinder(Lod::Fine) => shape.add_revolved(SEGMENTS, [TOP, WALL, BOTTOM].concat()),
            MeshKey::Cylinder(lod) => {
                [TOP, WALL, BOTTOM].into_iter().for_each(|part| shape.add_revolved(segments(lod), part))
            }
            MeshKey::Procedural(triangles) => {
                shape.indices.extend(0..3 * triangles);
                shape.vertices.resize(shape.indices.len(), [Vec3::ZERO; 2]);
            }
        }
        let buffer = |contents, usage| {
            gpu.device.create_buffer_init(&wgpu::util::BufferInitDescriptor { label: None, contents, usage })
        };
        Self {
            vertices: buffer(bytemuck::cast_slice(&shape.vertices), wgpu::BufferUsages::VERTEX),
            indices: buffer(bytemuck::cast_slice(&shape.indices), wgpu::BufferUsages::INDEX),
            index_count: shape.indices.len() as u32,
        }
    }
}

/// A hull's triangle list: a position and a normal for each vertex, three vertices to a triangle.
pub fn hull_corners(hull: &Hull, lod: Lod) -> Vec<[Vec3; 2]> {
    let mut shape = MeshBuilder::default();
    let wants_bevel = lod == Lod::Fine && hull.vertices.len() <= MAX_BEVELLED_CORNERS;
    if !(wants_bevel && shape.add_convex_hull(&inset_corners(hull))) {
        for face in &hull.faces {
            shape.add_polygon(face.corners.iter().map(|corner| corner.as_vec3()), face.normal.as_vec3());
        }
    }
    shape.indices.iter().map(|&index| shape.vertices[index as usize]).collect()
}

fn segments(lod: Lod) -> u32 {
    match lod {
        Lod::Coarse => SEGMENTS / 4,
        Lod::Medium => SEGMENTS / 2,
        Lod::Fine => SEGMENTS,
    }
}

fn ring_of_sphere(ring: u32, segments: u32) -> [[f32; 2]; 2] {
    [(TAU * ring as f32 / segments as f32).sin_cos().into(); 2]
}

/// Each face's corners, moved inward from its edges by the bevel's width, each with the face's normal.
fn inset_corners(hull: &Hull) -> Vec<[DVec3; 2]> {
    let depth = |normal: DVec3| hull.vertices.iter().map(|vertex| -vertex.dot(normal)).fold(f64::MIN, f64::max);
    let thickness = hull.faces.iter().map(|face| face.offset + depth(face.normal)).fold(f64::MAX, f64::min);
    let mut corners = Vec::new();
    for face in &hull.faces {
        let corner = |index: usize| face.corners[index % face.corners.len()];
        let inward = |index: usize| face.normal.cross(corner(index + 1) - corner(index)).normalize_or_zero();
        let (edges, middle) = (0..face.corners.len(), face.corners.iter().sum::<DVec3>() / face.corners.len() as f64);
        let room = edges.clone().map(|index| (middle - corner(index)).dot(inward(index))).fold(f64::MAX, f64::min);
        let bevel = bevel_for(room.min(thickness / 2.0));
        corners.extend(edges.map(|index| {
            let (before, after) = (inward(index), inward(index + 1));
            [corner(index + 1) + (before + after) * bevel / (1.0 + before.dot(after)).max(1e-6), face.normal]
        }));
    }
    corners
}

/// An indexed mesh under construction. Its triangles run anticlockwise seen from outside.
#[derive(Default)]
struct MeshBuilder {
    /// Positions and normals.
    vertices: Vec<[Vec3; 2]>,
    indices: Vec<u32>,
}

impl MeshBuilder {
    fn add_polygon(&mut self, corners: impl IntoIterator<Item = Vec3>, normal: Vec3) {
        let first = self.vertices.len() as u32;
        self.vertices.extend(corners.into_iter().map(|corner| [corner, normal]));
        self.indices.extend((first + 2..self.vertices.len() as u32).flat_map(|last| [first, last - 1, last]));
    }

    /// Adds the convex hull of `corners`, each a position and a normal. Returns false if they enclose no volume.
    fn add_convex_hull(&mut self, corners: &[[DVec3; 2]]) -> bool {
        let Some(hull) = Hull::new(&corners.iter().map(|[position, _]| *position).collect::<Vec<_>>()) else {
            return false;
        };
        let first = self.vertices.len();
        self.vertices.extend(corners.iter().map(|corner| corner.map(|vector| vector.as_vec3())));
        let index = |point: DVec3| {
            let gap = |index: &usize| corners[*index][0].distance_squared(point);
            (first + (0..corners.len()).min_by(|a, b| gap(a).total_cmp(&gap(b))).unwrap_or(0)) as u32
        };
        for face in &hull.faces {
            let ring: Vec<u32> = face.corners.iter().copied().map(index).collect();
            self.indices.extend((2..ring.len()).flat_map(|last| [ring[0], ring[last - 1], ring[last]]));
        }
        true
    }

    fn add_box(&mut self, lod: Lod) {
        let faces = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|normal| {
            let u = Vec3::new(normal.y, normal.z, normal.x);
            let v = normal.cross(u);
            (normal, [u + v, v - u, -u - v, u - v])
        });
        if lod != Lod::Fine {
            return faces.for_each(|(normal, corners)| self.add_polygon(corners.map(|corner| normal + corner), normal));
        }
        // The convex hull of the shrunken faces supplies the strips between them. The faces then get their full size back.
        let shrunken = faces.flat_map(|(normal, corners)| {
            corners.map(|corner| [normal + corner / 2.0, normal].map(|vector| vector.as_dvec3()))
        });
        self.add_convex_hull(&shrunken.collect::<Vec<_>>());
        self.vertices.iter_mut().for_each(|[position, _]| *position = position.signum());
    }

    /// Adds a surface of revolution about Y. The profile runs from the top down, and each of its entries is a position
    /// and a normal, both as `[radial, y]`.
    fn add_revolved(&mut self, segments: u32, profile: impl IntoIterator<Item = [[f32; 2]; 2]>) {
        let mut radial_above = None;
        for entry in profile {
            let first = self.vertices.len() as u32;
            for segment in 0..segments {
                let (sine, cosine) = (TAU * segment as f32 / segments as f32).sin_cos();
                self.vertices.push(entry.map(|[radial, y]| Vec3::new(radial * sine, y, radial * cosine)));
                let (here, next) = (first + segment, first + (segment + 1) % segments);
                // A ring on the axis is a single point, so the triangles with an edge on it are left out.
                if radial_above.is_some() && entry[0][0] > 1e-6 {
                    self.indices.extend([here - segments, here, next]);
                }
                if radial_above.is_some_and(|radial| radial > 1e-6) {
                    self.indices.extend([here - segments, next, next - segments]);
                }
            }
            radial_above = Some(entry[0][0]);
        }
    }
}
