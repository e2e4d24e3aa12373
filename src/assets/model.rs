//! A model: one mesh for collision, and its parts for drawing.

use std::sync::{Arc, OnceLock};

use glam::{DMat3, DMat4, DQuat, DVec3, Vec2, Vec3};

use super::drawing::{Chunk, chunks_of, chunks_of_ground};
use super::folder::Reader;
use super::material::ModelMaterial;
use crate::geometry::{MAX_TRIANGLES, TriangleMesh};

/// m. No coordinate may be larger, or its square would not fit the renderer's numbers.
const MAX_COORDINATE: f64 = 1e9;

/// Triangles that have one material. Each list beside `positions` is as long, or else empty.
#[derive(Clone, Default)]
pub struct Part {
    pub positions: Vec<DVec3>,
    pub normals: Vec<Vec3>,
    /// With the origin at a picture's top left.
    pub coordinates: Vec<Vec2>,
    /// Linear.
    pub colors: Vec<Vec3>,
    pub triangles: Vec<[u32; 3]>,
    /// An index into the model's materials. Without one, it looks as its shape says.
    pub material: Option<usize>,
}

impl Part {
    /// A mirrored part still faces outward.
    pub fn transformed(mut self, matrix: &DMat4) -> Self {
        let basis = DMat3::from_mat4(*matrix);
        let for_normals = basis.inverse().transpose().as_mat3();
        self.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
        self.normals.iter_mut().for_each(|normal| *normal = (for_normals * *normal).normalize_or_zero());
        if basis.determinant() < 0.0 {
            self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        self
    }
}

pub struct Model {
    pub mesh: Arc<TriangleMesh>,
    pub materials: Vec<ModelMaterial>,
    /// The turn that brought the file's own up axis to Y.
    pub upright: DQuat,
    /// A heightfield has none.
    parts: Vec<Part>,
    chunks: OnceLock<Vec<Chunk>>,
}

/// Refuses a model that has, or would come to, `count` triangles.
pub fn check_count(count: usize) -> Result<(), String> {
    match count {
        ..=MAX_TRIANGLES => Ok(()),
        _ => Err(format!("it has {count} triangles or more, and a model may have at most {MAX_TRIANGLES}")),
    }
}

impl Model {
    pub(super) fn new(
        mut parts: Vec<Part>,
        materials: Vec<ModelMaterial>,
        reader: &mut Reader,
    ) -> Result<Self, String> {
        check_count(parts.iter().map(|part| part.triangles.len()).sum())?;
        let (mut vertices, mut triangles) = (Vec::new(), Vec::new());
        for part in &mut parts {
            let count = part.positions.len();
            if part.triangles.as_flattened().iter().any(|&index| index as usize >= count) {
                return Err("a face names a vertex that is not there".into());
            } else if !part.positions.iter().all(|position| position.abs().cmple(DVec3::splat(MAX_COORDINATE)).all()) {
                return Err(format!("a vertex is not a number, or lies more than {MAX_COORDINATE:e} from the origin"));
            }
            if part.normals.len() != count || !part.normals.iter().all(|normal| normal.try_normalize().is_some()) {
                part.normals.clear();
            }
            part.material = part.material.filter(|&index| index < materials.len());
            triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| index + vertices.len() as u32)));
            vertices.extend(&part.positions);
        }
        let mesh = TriangleMesh::new(vertices, triangles).ok_or("it has no triangles")?;
        let (repairs, count) = (mesh.repairs, mesh.triangles.len());
        if repairs.degenerate > 0 {
            reader.note(format!("{} triangles have no area, and are left out", repairs.degenerate));
        }
        if repairs.repeated > 0 {
            reader.note(format!("{} triangles repeat others, and neither collide nor weigh", repairs.repeated));
        }
        match repairs.turned {
            0 => {}
            turned if turned == count => reader.note("it is inside out, and is taken as if it were not"),
            turned => reader.note(format!("{turned} triangles face inward, and are turned round")),
        }
        Ok(Self { mesh, materials, upright: DQuat::IDENTITY, parts, chunks: OnceLock::new() })
    }

    /// The look of a heightfield.
    pub fn of_ground(mesh: Arc<TriangleMesh>) -> Self {
        Self { mesh, materials: Vec::new(), upright: DQuat::IDENTITY, parts: Vec::new(), chunks: OnceLock::new() }
    }

    /// Its triangles by material, each part with normals.
    pub fn smooth_parts(&self) -> Vec<Part> {
        let (vertices, triangles) = (&self.mesh.vertices, &self.mesh.triangles);
        match self.mesh.is_ground {
            true => {
                vec![Part { positions: vertices.clone(), triangles: triangles.clone(), ..Part::default() }.smoothed()]
            }
            false => self.parts.iter().cloned().map(Part::smoothed).collect(),
        }
    }

    /// What is drawn, about the middle of the mesh's bounds.
    pub fn chunks(&self) -> &[Chunk] {
        self.chunks.get_or_init(|| match self.mesh.is_ground {
            true => chunks_of_ground(&self.mesh),
            false => self.parts.iter().flat_map(|part| chunks_of(part, self.mesh.bounds.center())).collect(),
        })
    }

    /// Whether [`Self::prepare`] has been called.
    pub fn is_prepared(&self) -> bool {
        self.chunks.get().is_some() && (self.mesh.is_ground || self.mesh.has_pieces_ready())
    }

    /// Does all the slow work that drawing it or letting it loose would call for. It is for a thread that may wait.
    pub fn prepare(&self) {
        if self.chunks.get().is_none() {
            self.materials
                .iter()
                .flat_map(|material| material.pictures.iter().flatten())
                .for_each(|picture| picture.prepare());
            self.chunks();
        }
        if !self.mesh.is_ground {
            self.mesh.pieces();
        }
    }
}

impl PartialEq for Model {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}
