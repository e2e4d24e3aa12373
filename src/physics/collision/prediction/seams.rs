//! Seams: the edges between flush shapes, over which a body must glide without catching.
//!
//! They are judged from the floor's point of view, so that it makes no difference how the floor moves or turns.

use glam::DVec3;

use super::speculative::Sweep;
use crate::geometry::{Manifold, MovingShape, Pose, SlidingPair};
use crate::physics::tuning::{
    SEAM_CLOSING_RATIO, SEAM_FACE_COSINES, SEAM_FLOOR_COSINE, SEAM_HEIGHT, SEAM_HEIGHT_PER_RADIUS, SEAM_MAX_TURNING,
    SEAM_MIN_CLOSING,
};

/// m: the ledge that a shape with the bounding radius `size` glides over.
pub fn seam_height(size: f64) -> f64 {
    (SEAM_HEIGHT_PER_RADIUS * size).min(SEAM_HEIGHT)
}

/// How shape B moves over one step as the floor sees it, which is either A or B. All its vectors are in A's frame.
pub struct Glide {
    travel: DVec3,
    /// m: the rider's rotation vector relative to the floor, times its radius, without what leaves its outline as it is.
    tumble: DVec3,
    /// m: how far the floor's rotation bends the travel.
    bend: DVec3,
    /// The unit vector from A toward B that is upward from the floor, or zero without gravity.
    up: DVec3,
}

impl Glide {
    /// `shapes`, and the `up` that is given, are in world axes. `floor` is 0 for A, and 1 for B.
    pub fn new(shapes: [MovingShape; 2], floor: usize, up: DVec3, duration: f64) -> Self {
        let (below, rider) = (shapes[floor], shapes[1 - floor]);
        let velocity_of =
            |shape: MovingShape| shape.velocity + shape.angular_velocity.cross(rider.pose.position - shape.pivot);
        let travel = (velocity_of(shapes[1]) - velocity_of(shapes[0])) * duration;
        let relative = MovingShape { angular_velocity: rider.angular_velocity - below.angular_velocity, ..rider };
        let into_a = |vector: DVec3| shapes[0].pose.local_vector(vector);
        Self {
            travel: into_a(travel),
            tumble: into_a(relative.tumbling() * (rider.shape.bounding_radius() * duration)),
            bend: into_a(below.angular_velocity.cross(travel) * duration),
            up: into_a(up),
        }
    }

    /// m: how far rotation moves the rider toward a face or away from it.
    fn turning_against(&self, face: DVec3) -> f64 {
        self.tumble.cross(face).length() + self.bend.dot(face).abs()
    }

    /// A manifold to use instead, with B's pose for it, if `found` is only an edge that one shape is gliding over.
    ///
    /// An edge is a seam if the shapes close on it much faster than on a face that keeps them apart, or if that face
    /// looks more nearly upward. `step` is the height (m) that counts as level.
    pub fn over_seam(&self, sweep: &Sweep, found: &Manifold, step: f64, is_loaded: bool) -> Option<(Manifold, Pose)> {
        let ([a, b], closing, deepest) = (sweep.shapes, -self.travel.dot(found.normal), found.points.first()?);
        // A ball that something else bears closes very slowly on the edge just before it, though it is not at rest.
        let is_arriving = !is_loaded && closing > 0.0;
        let at_rest = step / SEAM_MIN_CLOSING * if is_arriving { closing / self.travel.length() } else { 1.0 };
        let is_gliding = |face: DVec3| {
            let other = self.turning_against(face).max(self.travel.dot(face).abs());
            closing.abs() > (SEAM_CLOSING_RATIO * other).max(at_rest)
        };
        let is_steady = |face: DVec3| self.turning_against(face) < SEAM_MAX_TURNING * step;
        let least_cosine = found.normal.dot(self.up).max(SEAM_FACE_COSINES[0]) + SEAM_FACE_COSINES[1];
        let is_top = |face: DVec3| face.dot(self.up) > least_cosine && is_steady(face);
        let wanted = |face: DVec3| is_gliding(face) || is_top(face);
        let least_closing = (SEAM_CLOSING_RATIO * self.turning_against(self.up)).max(at_rest);
        if closing.abs() <= least_closing && found.normal.dot(self.up) > SEAM_FLOOR_COSINE {
            return None;
        }
        let sliding =
            SlidingPair { shapes: sweep.shapes, b_in_a: &sweep.start, travel: self.travel, step_height: step };
        let fraction = if closing > deepest.gap { deepest.gap.max(0.0) / closing.max(1e-12) } else { 1.0 };
        // Near a tile's corner a side may part the shapes more widely than the top, but only the top does so for good.
        let top = (least_cosine < 1.0).then(|| sliding.separating_face(1.0, found.normal, is_top)).flatten();
        let face = top.or_else(|| sliding.separating_face(fraction, found.normal, wanted))?;
        let along = |pose: Pose| (Manifold::along(a, b, &pose, face, sweep.margin + self.travel.length()), pose);
        let now = along(sweep.start);
        // A face that tumbles does not keep the shapes apart for the whole step.
        if !now.0.points.is_empty() || is_steady(face) && sliding.separating_face(1.0, found.normal, wanted).is_some() {
            return Some(now);
        }
        Some(along(Pose { position: sweep.start.position + self.travel, ..sweep.start }))
            .filter(|(manifold, _)| !manifold.points.is_empty())
    }
}
