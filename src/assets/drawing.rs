//! Turns a model's parts into the vertices that are drawn, with smooth normals where the file has none.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};
use rustc_hash::FxHashMap;

use super::model::Part;
use crate::geometry::{TriangleMesh, weld};

/// The most triangles of a chunk, which is what is culled as one.
const CHUNK_TRIANGLES: usize = 8192;
/// Faces that meet at a greater angle than the one with this cosine (35°) keep a sharp edge.
const CREASE_COSINE: f32 = 0.82;
/// At most this many of the faces at one vertex are averaged.
const MAX_FAN: usize = 64;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct ModelVertex {
    position: Vec3,
    normal: Vec3,
    coordinates: Vec2,
    /// The square root of the linear colour, which spends the bits where the eye sees them.
    color: [u8; 4],
}

pub struct Chunk {
    pub vertices: Vec<ModelVertex>,
    pub indices: Vec<u16>,
    /// Its least and its greatest corner.
    pub bounds: [Vec3; 2],
    /// An index into the model's materials.
    pub material: Option<usize>,
    pub has_colors: bool,
}

pub fn chunks_of(part: &Part, origin: DVec3) -> Vec<Chunk> {
    let smooth = part.normals.is_empty().then(|| SmoothNormals::new(part));
    let is_plain = part.coordinates.is_empty() && part.colors.is_empty();
    let corner = |triangle: usize, index: u32| {
        let at = index as usize;
        let color = part.colors.get(at).map_or(Vec3::ONE, |color| color.clamp(Vec3::ZERO, Vec3::ONE).map(f32::sqrt));
        let vertex = ModelVertex {
            position: (part.positions[at] - origin).as_vec3(),
            normal: smooth.as_ref().map_or_else(|| part.normals[at], |smooth| smooth.at(triangle, index)),
            coordinates: part.coordinates.get(at).copied().unwrap_or_default(),
            color: (color.extend(1.0) * 255.0).round().as_u8vec4().to_array(),
        };
        (smooth.as_ref().filter(|_| is_plain).map_or(index, |smooth| smooth.firsts[at]), vertex)
    };
    divide(&part.triangles, corner)
        .map(|chunk| Chunk { material: part.material, has_colors: !part.colors.is_empty(), ..chunk })
        .collect()
}

/// The ground is smooth all over. Normals that are weighted by area stay right however it is scaled.
pub fn chunks_of_ground(mesh: &TriangleMesh) -> Vec<Chunk> {
    let mut normals = vec![DVec3::ZERO; mesh.vertices.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|index| mesh.vertices[index as usize]);
        triangle.iter().for_each(|&index| normals[index as usize] += (b - a).cross(c - a));
    }
    let corner = |_, index: u32| {
        let (position, normal) =
            (mesh.vertices[index as usize] - mesh.bounds.center(), normals[index as usize].normalize());
        (
            index,
            ModelVertex {
                position: position.as_vec3(),
                normal: normal.as_vec3(),
                coordinates: Vec2::ZERO,
                color: [255; 4],
            },
        )
    };
    divide(&mesh.triangles, corner).collect()
}

/// `corner` gives the vertex of a triangle's corner, after a number. Those with the same number and normal are one.
fn divide(triangles: &[[u32; 3]], corner: impl Fn(usize, u32) -> (u32, ModelVertex)) -> impl Iterator<Item = Chunk> {
    triangles.chunks(CHUNK_TRIANGLES).enumerate().map(move |(number, triangles)| {
        let (mut places, mut vertices) = (FxHashMap::default(), Vec::new());
        let indices = triangles.as_flattened().iter().enumerate().map(|(place, &index)| {
            let (identity, vertex) = corner(number * CHUNK_TRIANGLES + place / 3, index);
            *places.entry((identity, vertex.normal.to_array().map(f32::to_bits))).or_insert_with(|| {
                vertices.push(vertex);
                vertices.len() as u16 - 1
            })
        });
        let indices = indices.collect();
        let widen =
            |[low, high]: [Vec3; 2], vertex: &ModelVertex| [low.min(vertex.position), high.max(vertex.position)];
        let bounds = vertices.iter().fold([Vec3::MAX, Vec3::MIN], widen);
        Chunk { vertices, indices, bounds, material: None, has_colors: false }
    })
}

impl Part {
    /// If it has no normals it gets smooth ones, and its vertices are split along the sharp edges.
    pub fn smoothed(self) -> Self {
        if !self.normals.is_empty() {
            return self;
        }
        let (smooth, mut places) = (SmoothNormals::new(&self), FxHashMap::default());
        let mut new = Self { material: self.material, ..Self::default() };
        for (number, triangle) in self.triangles.iter().enumerate() {
            let corners = triangle.map(|index| {
                let (normal, at) = (smooth.at(number, index).normalize_or(Vec3::Y), index as usize);
                let identity =
                    if self.coordinates.is_empty() && self.colors.is_empty() { smooth.firsts[at] } else { index };
                *places.entry((identity, normal.to_array().map(f32::to_bits))).or_insert_with(|| {
                    new.normals.push(normal);
                    new.coordinates.extend(self.coordinates.get(at));
                    new.colors.extend(self.colors.get(at));
                    new.positions.push(self.positions[at]);
                    new.positions.len() as u32 - 1
                })
            });
            new.triangles.push(corners);
        }
        new
    }
}

struct SmoothNormals {
    /// By vertex: the first one in the same place.
    firsts: Vec<u32>,
    /// By triangle: its unit normal, and its area.
    faces: Vec<(Vec3, f32)>,
    /// The triangles at each place, one place after another, and by first vertex where that one's begin.
    fans: Vec<u32>,
    starts: Vec<u32>,
}

impl SmoothNormals {
    fn new(part: &Part) -> Self {
        let firsts = weld(&part.positions);
        let face = |triangle: &[u32; 3]| {
            let [a, b, c] = triangle.map(|index| part.positions[index as usize]);
            let (normal, area) = (b - a).cross(c - a).normalize_and_length();
            (normal.as_vec3(), area as f32)
        };
        let places = || part.triangles.as_flattened().iter().map(|&index| firsts[index as usize] as usize);
        let (mut starts, mut fans) = (vec![0; firsts.len() + 1], vec![0; 3 * part.triangles.len()]);
        places().for_each(|place| starts[place] += 1);
        (1..starts.len()).for_each(|place| starts[place] += starts[place - 1]);
        for (corner, place) in places().enumerate() {
            starts[place] -= 1;
            fans[starts[place] as usize] = corner as u32 / 3;
        }
        Self { faces: part.triangles.iter().map(face).collect(), firsts, fans, starts }
    }

    fn at(&self, triangle: usize, vertex: u32) -> Vec3 {
        let (place, (own, _)) = (self.firsts[vertex as usize] as usize, self.faces[triangle]);
        let fan = &self.fans[self.starts[place] as usize..self.starts[place + 1] as usize];
        let faces = fan.iter().step_by(fan.len().div_ceil(MAX_FAN)).map(|&other| self.faces[other as usize]);
        let alike = faces.filter(|(normal, _)| normal.dot(own) > CREASE_COSINE).map(|(normal, area)| normal * area);
        alike.sum::<Vec3>().normalize_or(own)
    }
}
