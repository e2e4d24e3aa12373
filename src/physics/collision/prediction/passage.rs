//! How the two colliders of a pair with a mesh pass each other in a step, and the patches that they may meet on the way.

use glam::DVec3;

use super::seams::seam_height;
use super::speculative::{contact_margin, extra_travel};
use super::turning::doubt;
use crate::geometry::{Approach, MeshSweep, MovingShape, Patches, Pose, Shape, Vicinity};
use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::tuning::{
    CONTACT_MARGIN, IMPACT_GAP, MAX_TURNING_ADVANCEMENTS, MAX_TURNING_INTERVALS, MIN_CONTACT_MARGIN, PATCH_REUSE,
    TURNING_TOLERANCE,
};

/// m: how far a collider with the bounding radius `size` may stray before its patches are found anew.
pub fn patch_reach(size: f64) -> f64 {
    (PATCH_REUSE * size).min(CONTACT_MARGIN / 2.0)
}

/// Its poses and vectors are in the first body's frame.
pub struct Passage<'a> {
    bodies: [&'a Body; 2],
    indices: [usize; 2],
    pub shapes: [&'a Shape; 2],
    /// The side of the smaller collider, and its bounding radius (m).
    small: usize,
    pub size: f64,
    pub b_in_a: Pose,
    /// m: how far the second body moves at the smaller one's place, and what turning and drives may add to that.
    pub travel: DVec3,
    turned: f64,
    /// Seconds.
    duration: f64,
}

impl<'a> Passage<'a> {
    #[inline]
    pub fn of([first, second]: [ColliderId; 2], all: &'a Bodies, duration: f64) -> Self {
        let (bodies @ [a, b], indices) =
            ([&all[first.body], &all[second.body]], [first.index as usize, second.index as usize]);
        let shapes = [a.shape(indices[0]), b.shape(indices[1])];
        let small = usize::from(shapes[1].bounding_radius() < shapes[0].bounding_radius());
        let (place, large) = (bodies[small].center(), bodies[1 - small]);
        let velocity = |body: &Body| body.motion.velocity_at(place - body.center());
        let travel = a.motion.frame.local_vector(velocity(b) - velocity(a)) * duration;
        let turned = extra_travel(bodies[small], indices[small], duration)
            + f64::from(large.drive_travel)
            + (large.angular_velocity().length() * duration).min(2.0)
                * (bodies[small].bounding_radius + travel.length());
        let (size, b_in_a) = (shapes[small].bounding_radius(), a.motion.frame.local_pose(&b.motion.frame));
        Self { bodies, indices, shapes, small, size, b_in_a, travel, turned, duration }
    }

    /// m: how far it may stray from an earlier passage, which had this `pose` and `travel`.
    #[inline]
    pub fn change_since(&self, (pose, travel): (Pose, DVec3)) -> f64 {
        let small = self.bodies[self.small];
        let point = self.bodies[1].motion.frame.local_point(small.center());
        let turn = 2.0 * (self.b_in_a.rotation.conjugate() * pose.rotation).xyz().length();
        let moved = self.b_in_a.point(point).distance(pose.point(point)) + turn * small.bounding_radius;
        moved + self.travel.distance(travel) + self.turned
    }

    /// Adds the patches of the mesh on `mesh_side` to `found`, as a contact has them. Returns the seconds for which they cover the way,
    /// if that is not all of it.
    pub fn find_patches(
        &self,
        mesh_side: usize,
        gravity: DVec3,
        vicinity: &mut Vicinity,
        found: &mut Patches,
    ) -> Option<f64> {
        let (mesh, rider, sign) =
            (self.shapes[mesh_side].as_mesh()?, self.shapes[1 - mesh_side], [1.0, -1.0][mesh_side]);
        let (mesh_pose, rider_pose) = (self.collider_pose(mesh_side), self.collider_pose(1 - mesh_side));
        let up = if self.bodies[1 - mesh_side].is_dynamic() { -gravity } else { gravity };
        let up = self.bodies[0].motion.frame.local_vector(up).normalize_or_zero();
        let is_turning = self.turned > TURNING_TOLERANCE * self.shapes[0].thickness().min(self.shapes[1].thickness());
        let mut sweep = |rider: &Shape, pose: Pose, vicinity: Option<&mut Vicinity>| {
            let (size, first) = (self.size.min(rider.bounding_radius()), found.list.len());
            let true_meeting = |triangle: u32, axis: DVec3| {
                let (triangle, own) = mesh.triangle(triangle);
                let shapes =
                    [self.moving(mesh_side, &triangle, mesh_pose * own), self.moving(1 - mesh_side, rider, pose)];
                self.meeting(shapes, pose.rotation * axis, size)
            };
            let sweep = MeshSweep {
                mesh,
                rider,
                pose: pose.local_pose(&mesh_pose),
                travel: pose.local_vector(self.travel * sign),
                margin: contact_margin(size) + self.turned,
                turned: self.turned,
                push_margin: contact_margin(size) - patch_reach(size).max(MIN_CONTACT_MARGIN),
                size,
                step: seam_height(size),
                up: pose.local_vector(up),
                true_meeting: is_turning.then_some(&true_meeting),
            };
            let covered = sweep.find(vicinity, found);
            for patch in &mut found.list[first..] {
                patch.normal = pose.rotation * patch.normal * sign;
                for point in &mut patch.points {
                    let (on_a, on_b) = (point[1 - mesh_side], point[mesh_side]);
                    *point = [pose.point(on_a), self.b_in_a.local_point(pose.point(on_b))];
                }
            }
            covered.map(|fraction| fraction.max(MAX_TURNING_INTERVALS.recip()) * self.duration)
        };
        match rider.as_mesh() {
            Some(other) => other
                .pieces()
                .iter()
                .filter_map(|(piece, pose)| sweep(piece, rider_pose * *pose, None))
                .reduce(f64::min),
            None => sweep(rider, rider_pose, Some(vicinity)),
        }
    }

    fn frame(&self, side: usize) -> Pose {
        if side == 0 { Pose::IDENTITY } else { self.b_in_a }
    }

    fn collider_pose(&self, side: usize) -> Pose {
        self.bodies[side].collider_pose(self.indices[side], self.frame(side))
    }

    /// A `shape` at `pose` that moves with the body of one `side`.
    fn moving<'b>(&self, side: usize, shape: &'b Shape, pose: Pose) -> MovingShape<'b> {
        let (axes, body) = (&self.bodies[0].motion.frame, self.bodies[side]);
        let (velocity, angular_velocity) =
            (axes.local_vector(body.velocity()), axes.local_vector(body.angular_velocity()));
        MovingShape { shape, pose, pivot: self.frame(side).position, velocity, angular_velocity }
    }

    /// The fraction of the step at which the true paths of two shapes meet, if they do. `size` (m) is the smaller one's.
    fn meeting(&self, shapes: [MovingShape; 2], guess: DVec3, size: f64) -> Option<f64> {
        let doubt = doubt(self.bodies[0], self.duration) + doubt(self.bodies[1], self.duration);
        match Approach::of(shapes, guess, self.duration, IMPACT_GAP * size.min(1.0), doubt, MAX_TURNING_ADVANCEMENTS) {
            Approach::Meets { time } => Some(time / self.duration),
            Approach::Clear { .. } => None,
        }
    }
}
