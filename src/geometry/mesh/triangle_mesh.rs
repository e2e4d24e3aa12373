//! A surface of triangles at its own size. It never changes, and every shape and every clone of a scene that uses it shares it.

use std::fmt;
use std::hash::{DefaultHasher, Hasher};
use std::sync::{Arc, Mutex, OnceLock, PoisonError, Weak};

use glam::{DMat3, DVec3};

use super::decomposition::{convex_pieces, outline};
use super::topology::{Repairs, mend};
use super::tree::Tree;
use crate::geometry::math::aabb::Aabb;
use crate::geometry::math::matrix::outer;
use crate::geometry::tolerances::MESH_SHELL_THICKNESS;

/// The most triangles of one mesh. A triangle's index then fits in 22 bits.
pub const MAX_TRIANGLES: usize = 4_000_000;

/// Every mesh that is in use, by the hash of what it was made from. The same triangles are so mended, sorted and cut into
/// pieces only once, whichever file they come from.
static IN_USE: Mutex<Vec<(u64, Weak<TriangleMesh>)>> = Mutex::new(Vec::new());

pub struct TriangleMesh {
    pub vertices: Vec<DVec3>,
    /// None is without area. They face outward if the mesh is closed, and upward if it is ground.
    pub triangles: Vec<[u32; 3]>,
    pub bounds: Aabb,
    pub repairs: Repairs,
    /// Whether it is a heightfield, which is solid below.
    pub is_ground: bool,
    pub(super) tree: Tree,
    moments: OnceLock<Moments>,
    pieces: OnceLock<Pieces>,
    outline: OnceLock<Vec<DVec3>>,
}

/// The volume, the centroid, and the covariance ∫xxᵀ dV about that.
pub(super) type Moments = (f64, DVec3, DMat3);

/// The convex pieces of a mesh.
pub struct Pieces {
    /// The corners of each.
    pub corners: Vec<Vec<DVec3>>,
    /// The depth of the deepest hollow that they fill, as a fraction of the mesh's diagonal.
    pub error: f64,
}

impl TriangleMesh {
    /// `None` if no triangle has any area. The indices must be those of `vertices`, which must be finite.
    pub fn new(mut vertices: Vec<DVec3>, mut triangles: Vec<[u32; 3]>) -> Option<Arc<Self>> {
        let key = hash_of(&[bytemuck::cast_slice(&vertices), bytemuck::cast_slice(&triangles)]);
        let mesh = shared(key, || {
            let repairs = mend(&mut vertices, &mut triangles);
            Self::of(vertices, triangles, repairs, false)
        });
        (!mesh.triangles.is_empty()).then_some(mesh)
    }

    /// The ground over the unit square about the origin. `heights` are rows of `columns` each, from −Z to +Z. There must be
    /// at least two of each.
    pub fn heightfield(heights: &[f64], columns: usize) -> Arc<Self> {
        shared(hash_of(&[bytemuck::cast_slice(heights), &columns.to_le_bytes(), &[]]), || {
            let rows = heights.len() / columns;
            let across = |index: usize, count: usize| index as f64 / (count - 1) as f64 - 0.5;
            let vertex = |(index, &y)| DVec3::new(across(index % columns, columns), y, across(index / columns, rows));
            let cells =
                (0..(rows - 1) * columns).filter(|index| index % columns < columns - 1).map(|index| index as u32);
            let width = columns as u32;
            let triangles = cells.flat_map(|at| [[at, at + width, at + width + 1], [at, at + width + 1, at + 1]]);
            Self::of(heights.iter().enumerate().map(vertex).collect(), triangles.collect(), Repairs::default(), true)
        })
    }

    fn of(vertices: Vec<DVec3>, mut triangles: Vec<[u32; 3]>, repairs: Repairs, is_ground: bool) -> Self {
        let (tree, bounds) = (Tree::new(&vertices, &mut triangles), Aabb::of_points(vertices.iter().copied()));
        let (moments, pieces, outline) = Default::default();
        Self { vertices, triangles, bounds, repairs, is_ground, tree, moments, pieces, outline }
    }

    #[inline]
    pub fn corners(&self, triangle: u32) -> [DVec3; 3] {
        let [a, b, c] = self.triangles[triangle as usize];
        [self.vertices[a as usize], self.vertices[b as usize], self.vertices[c as usize]]
    }

    pub(super) fn all_corners(&self) -> impl Iterator<Item = [DVec3; 3]> {
        (0..self.triangles.len() as u32).map(|index| self.corners(index))
    }

    /// The first call takes up to a few seconds.
    pub fn pieces(&self) -> &Pieces {
        self.pieces.get_or_init(|| convex_pieces(self))
    }

    pub fn has_pieces_ready(&self) -> bool {
        self.pieces.get().is_some()
    }

    /// The corners of its convex hull.
    pub(super) fn outline(&self) -> &[DVec3] {
        self.outline.get_or_init(|| outline(self))
    }

    /// Those of the solid that it encloses or, if it is open, of a thin shell.
    ///
    /// Each triangle stands for a tetrahedron with the middle, or for a plate. A simplex with n corners pᵢ has the covariance
    /// V·(Σpᵢpᵢᵀ + (Σpᵢ)(Σpᵢ)ᵀ) / (n·(n + 1)).
    pub(super) fn moments(&self) -> Moments {
        *self.moments.get_or_init(|| {
            let (middle, thickness) = (self.bounds.center(), MESH_SHELL_THICKNESS * self.bounds.size().length());
            let (mut total, mut moment, mut covariance) = (0.0, DVec3::ZERO, DMat3::ZERO);
            for [a, b, c] in self.all_corners().map(|corners| corners.map(|corner| corner - middle)) {
                let (volume, count) = match self.repairs.is_closed {
                    true => (a.dot(b.cross(c)) / 6.0, 4.0),
                    false => ((b - a).cross(c - a).length() / 2.0 * thickness, 3.0),
                };
                let sum = a + b + c;
                (total, moment) = (total + volume, moment + sum * (volume / count));
                covariance +=
                    (outer(a, a) + outer(b, b) + outer(c, c) + outer(sum, sum)) * (volume / (count * (count + 1.0)));
            }
            let center = moment / total;
            (total, middle + center, covariance - outer(center, center) * total)
        })
    }
}

fn hash_of(parts: &[&[u8]]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in parts {
        hasher.write_usize(part.len());
        hasher.write(part);
    }
    hasher.finish()
}

fn shared(key: u64, make: impl FnOnce() -> TriangleMesh) -> Arc<TriangleMesh> {
    let in_use = || IN_USE.lock().unwrap_or_else(PoisonError::into_inner);
    let known = in_use().iter().filter(|(own, _)| *own == key).find_map(|(_, mesh)| mesh.upgrade());
    known.unwrap_or_else(|| {
        let (mesh, mut in_use) = (Arc::new(make()), in_use());
        in_use.retain(|(_, mesh)| mesh.strong_count() > 0);
        in_use.push((key, Arc::downgrade(&mesh)));
        mesh
    })
}

/// Equal meshes are the very same.
impl PartialEq for TriangleMesh {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl fmt::Debug for TriangleMesh {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a mesh of {} triangles", self.triangles.len())
    }
}
