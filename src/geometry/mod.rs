//! Shapes and the geometric queries on them. Lengths are in metres.
//!
//! - `math`: poses, boxes, rays and matrix decompositions.
//! - `shapes`: one file for each kind of shape, behind the [`Shape`] enum.
//! - `mesh`: triangle meshes and heightfields, their convex pieces, and their contacts.
//! - `queries`: distances, contact manifolds, ray casts and sweeps, for any pair of kinds.
//! - `bvh`, `hex_mesh`: the broad phase's tree, and the volume mesh of a soft body.
//! - `gear`: the pieces from which gears and racks are drawn.
//! - `tolerances`: the thresholds that all of these use.

mod bvh;
mod gear;
mod hex_mesh;
mod math;
mod mesh;
mod queries;
mod shapes;
#[cfg(test)]
mod tests;
mod tolerances;

pub use bvh::{Bvh, LeafId};
pub use gear::toothed;
pub use hex_mesh::{Facet, HexMesh};
pub use math::aabb::Aabb;
pub use math::drape::drape;
pub use math::matrix::{Svd, diagonal_of, double_dot, outer, symmetric_eigen};
pub use math::max_by_score;
pub use math::polyline::{interleave, path_length};
pub use math::pose::Pose;
pub use math::ray::{Ray, RayHit};
pub use mesh::patches::vicinity::Vicinity;
pub use mesh::patches::{MAX_PATCHES, MeshSweep, Patch, Patches};
pub use mesh::scaled::ScaledMesh;
pub use mesh::topology::weld;
pub use mesh::triangle_mesh::{MAX_TRIANGLES, TriangleMesh};
pub use queries::advancement::{Approach, MovingShape};
pub use queries::clipping::clip_to_plane;
pub use queries::distance::{Hint, clearance, clearance_along, distance_lower_bound};
pub use queries::ghost_contacts::SlidingPair;
pub use queries::gjk::Witnesses;
pub use queries::manifold::{MAX_MANIFOLD_POINTS, Manifold};
pub use queries::segment::SegmentPoint;
pub use queries::separation::Separation;
pub use queries::sweep::sweep_touches;
pub use shapes::hull::Hull;
pub use shapes::mass::MassProperties;
pub use shapes::{CoreFeature, Shape};
pub use tolerances::{JACOBI_MAX_SWEEPS, JACOBI_NEGLIGIBLE, SVD_RANK_ONE};
