//! Triangles for each kind of shape. The plain shapes reach from −1 to 1, and instances scale them.
//!
//! A bevel is a strip between two faces that takes its normals from both, so it shades as if round. On boxes and
//! cylinders the strips have no width until the shader draws the faces in, by as much as each instance asks.

use std::f32::consts::TAU;

use glam::{DVec3, Vec3};
use wgpu::util::DeviceExt;

use super::batches::{Detail, MeshKey};
use super::gpu::Gpu;
use super::picture::bevel_for;
use crate::geometry::Hull;

const SEGMENTS: u32 = 32;
/// A hull with more corners than this is round enough without a bevel.
const MOST_BEVELLED_CORNERS: usize = 40;
/// The profile of a cylinder.
const TOP: [[[f32; 2]; 2]; 2] = [[[0.0, 1.0], [0.0, 1.0]], [[1.0, 1.0], [0.0, 1.0]]];
const WALL: [[[f32; 2]; 2]; 2] = [[[1.0, 1.0], [1.0, 0.0]], [[1.0, -1.0], [1.0, 0.0]]];
const BOTTOM: [[[f32; 2]; 2]; 2] = [[[1.0, -1.0], [0.0, -1.0]], [[0.0, -1.0], [0.0, -1.0]]];

pub struct Mesh {
    pub vertices: wgpu::Buffer,
    pub indices: wgpu::Buffer,
    pub index_count: u32,
}

impl Mesh {
    pub fn new(gpu: &Gpu, key: MeshKey) -> Self {
        let mut shape = Triangles::default();
        match key {
            MeshKey::Box(detail) => shape.add_box(detail),
            MeshKey::Sphere(detail) => {
                let segments = segments(detail);
                shape.add_revolved(segments, (0..=segments / 2).map(|ring| ring_of_sphere(ring, segments)));
            }
            MeshKey::Dome => {
                shape.add_revolved(SEGMENTS, (0..=SEGMENTS / 4).map(|ring| ring_of_sphere(ring, SEGMENTS)))
            }
            MeshKey::Tube(detail) => shape.add_revolved(segments(detail), WALL),
            MeshKey::Cylinder(Detail::Fine) => shape.add_revolved(SEGMENTS, [TOP, WALL, BOTTOM].concat()),
            MeshKey::Cylinder(detail) => {
                [TOP, WALL, BOTTOM].into_iter().for_each(|part| shape.add_revolved(segments(detail), part))
            }
            MeshKey::Blank(triangles) => {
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

/// Positions and normals, three to a triangle.
pub fn hull_corners(hull: &Hull, detail: Detail) -> Vec<[Vec3; 2]> {
    let mut shape = Triangles::default();
    let wants_bevel = detail == Detail::Fine && hull.vertices.len() <= MOST_BEVELLED_CORNERS;
    if !(wants_bevel && shape.add_wrapped(&inset_corners(hull))) {
        for face in &hull.faces {
            shape.add_polygon(face.corners.iter().map(|corner| corner.as_vec3()), face.normal.as_vec3());
        }
    }
    shape.indices.iter().map(|&index| shape.vertices[index as usize]).collect()
}

fn segments(detail: Detail) -> u32 {
    match detail {
        Detail::Coarse => SEGMENTS / 4,
        Detail::Middling => SEGMENTS / 2,
        Detail::Fine => SEGMENTS,
    }
}

fn ring_of_sphere(ring: u32, segments: u32) -> [[f32; 2]; 2] {
    [(TAU * ring as f32 / segments as f32).sin_cos().into(); 2]
}

/// Each face's corners, drawn in from its edges by the bevel, with the face's normal.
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

    /// The convex hull of `corners`, each a position and a normal. Returns whether they have one.
    fn add_wrapped(&mut self, corners: &[[DVec3; 2]]) -> bool {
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

    fn add_box(&mut self, detail: Detail) {
        let faces = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).map(|normal| {
            let u = Vec3::new(normal.y, normal.z, normal.x);
            let v = normal.cross(u);
            (normal, [u + v, v - u, -u - v, u - v])
        });
        if detail != Detail::Fine {
            return faces.for_each(|(normal, corners)| self.add_polygon(corners.map(|corner| normal + corner), normal));
        }
        // Wrapping finds the strips between shrunken faces, which then go back to their full size.
        let shrunken = faces.flat_map(|(normal, corners)| {
            corners.map(|corner| [normal + corner / 2.0, normal].map(|vector| vector.as_dvec3()))
        });
        self.add_wrapped(&shrunken.collect::<Vec<_>>());
        self.vertices.iter_mut().for_each(|[position, _]| *position = position.signum());
    }

    /// Turns a profile about Y. Each entry is a position and a normal as `[radial, y]`, from the top down.
    fn add_revolved(&mut self, segments: u32, profile: impl IntoIterator<Item = [[f32; 2]; 2]>) {
        let mut radial_above = None;
        for entry in profile {
            let first = self.vertices.len() as u32;
            for segment in 0..segments {
                let (sine, cosine) = (TAU * segment as f32 / segments as f32).sin_cos();
                self.vertices.push(entry.map(|[radial, y]| Vec3::new(radial * sine, y, radial * cosine)));
                let (here, next) = (first + segment, first + (segment + 1) % segments);
                // A ring on the axis has no edges to make triangles of.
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
