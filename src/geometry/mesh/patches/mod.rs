//! Where a convex shape, the *rider*, touches a mesh or soon will. Everything is in the rider's frame.
//!
//! A *patch* is a plane that the rider must stay before, with a few points. The nearest triangle gives the first. Every
//! triangle that lies behind a patch's plane is hidden by it, and adds only points. So a floor of any number of triangles is
//! one patch, and no inner edge makes a normal of its own, however the file joins its triangles.
//!
//! - `vicinity`: the triangles round the rider.
//! - `candidate`: the triangles within reach, and their distances.
//! - `queue`: their order.
//! - `planes`: which of them make patches.
//! - `points`: the points of a patch.

mod candidate;
mod planes;
mod points;
mod queue;
pub mod vicinity;

use std::cell::RefCell;
use std::ops::Range;

use arrayvec::ArrayVec;
use glam::DVec3;

use super::scaled::ScaledMesh;
use crate::geometry::math::pose::Pose;
use crate::geometry::queries::manifold::MAX_MANIFOLD_POINTS;
use crate::geometry::shapes::Shape;
use planes::PlaneFinder;
use vicinity::Vicinity;

/// The most patches of one rider on one mesh.
pub const MAX_PATCHES: usize = 16;

/// A rider that moves in a straight line past a mesh, over one step.
pub struct MeshSweep<'a> {
    pub mesh: &'a ScaledMesh,
    pub rider: &'a Shape,
    /// The mesh's pose.
    pub pose: Pose,
    /// m
    pub travel: DVec3,
    /// The distance (m) within which they may touch even if the rider does not travel.
    pub margin: f64,
    /// m: the part of that which allows for turning and for drives.
    pub turned: f64,
    /// m: the part of it which allows for a push that was not foreseen. A plane under the rider takes most of such a push.
    pub push_margin: f64,
    /// m: the length that tolerances go by.
    pub size: f64,
    /// The height (m) of a ledge that the rider glides over.
    pub step: f64,
    /// The unit vector against gravity, or zero.
    pub up: DVec3,
    /// If the two turn: the fraction of the step at which their true paths meet at a triangle, if they do. It is given the
    /// triangle's index and a unit vector from it toward the rider.
    pub true_meeting: Option<&'a dyn Fn(u32, DVec3) -> Option<f64>>,
}

#[derive(Clone, Debug)]
pub struct Patch {
    /// The unit normal from the mesh toward the rider.
    pub normal: DVec3,
    /// m: the rider's distance from the plane, if that went on beyond its triangles.
    pub gap: f64,
    /// Each point on the rider and on the mesh. Their distance along the normal is the gap.
    pub points: ArrayVec<[DVec3; 2], MAX_MANIFOLD_POINTS>,
    /// Whether the normal is that of a face of the mesh, rather than of an edge or a corner.
    pub is_flat: bool,
    /// The index of the triangle that has given the normal.
    pub maker: u32,
    /// Its part of [`Patches::triangles`].
    pub triangles: Range<usize>,
}

/// What sweeps have found.
#[derive(Clone, Default)]
pub struct Patches {
    /// The most urgent come first.
    pub list: Vec<Patch>,
    /// The indices of the triangles that each patch stands for.
    pub triangles: Vec<u32>,
    /// Whether the triangles within reach face more than one way.
    pub is_uneven: bool,
}

impl Patches {
    pub fn clear(&mut self) {
        self.list.clear();
        self.triangles.clear();
        self.is_uneven = false;
    }
}

impl MeshSweep<'_> {
    /// Adds its patches to `found`. If the mesh turns the rider so far that they do not cover all of its way, it returns the
    /// fraction of the travel for which they do.
    pub fn find(&self, vicinity: Option<&mut Vicinity>, found: &mut Patches) -> Option<f64> {
        thread_local! {
            static SCRATCH: RefCell<(PlaneFinder, Vec<(DVec3, f64)>)> = RefCell::default();
        }
        SCRATCH.with_borrow_mut(|(finder, points)| {
            let covered = finder.run(self, vicinity);
            found.is_uneven |= finder.is_uneven();
            for (index, plane) in finder.planes.iter().enumerate() {
                let first = found.triangles.len();
                found.triangles.extend(finder.hidden_by(index).map(|candidate| candidate.index));
                found.list.push(Patch {
                    normal: plane.normal,
                    gap: plane.gap,
                    points: self.points_of(plane, finder.hidden_by(index), points),
                    is_flat: plane.is_flat,
                    maker: plane.maker,
                    triangles: first..found.triangles.len(),
                });
            }
            covered
        })
    }

    /// The rider's point that lies farthest against the unit vector `normal`.
    #[inline]
    fn lowest(&self, normal: DVec3) -> DVec3 {
        self.rider.support(-normal) - normal * self.rider.convex_radius()
    }
}
