//! Convex shapes and the questions asked of them. Lengths are in metres.

mod aabb;
mod box_box;
mod epa;
mod gjk;
mod grid;
mod hull;
mod manifold;
mod mass;
mod polyline;
mod polytope;
mod pose;
mod ray;
mod seam;
mod separation;
mod shape;
mod stretch;
mod sweep;
mod tree;

#[cfg(test)]
mod tests;

pub use aabb::Aabb;
pub use grid::{Facet, Grid};
pub use hull::Hull;
pub use manifold::{MAX_MANIFOLD_POINTS, Manifold};
pub use mass::MassProperties;
pub use polyline::path_length;
pub use polytope::best_by;
pub use pose::Pose;
pub use ray::{Ray, RayHit};
pub use seam::Glide;
pub use separation::{Separation, clearance};
pub use shape::Shape;
pub use stretch::{Stretch, contract, diagonal_of, eigen, outer};
pub use sweep::touches_on_the_way;
pub use tree::{LeafId, Tree};
