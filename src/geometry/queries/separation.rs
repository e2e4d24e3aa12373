//! The result of a distance query.

use glam::DVec3;

use crate::geometry::math::pose::Pose;
use crate::geometry::tolerances::COINCIDENT_POINTS;

/// The signed distance between two shapes A and B, with its direction and its witness points, in A's frame.
#[derive(Clone, Copy, Debug)]
pub struct Separation {
    /// The unit direction from A toward B.
    pub normal: DVec3,
    /// In metres. It is negative if they overlap, and moving B by `-distance` along `normal` then frees it.
    pub distance: f64,
    /// The witness point on A's surface. B's lies `distance` along `normal` from it.
    pub on_a: DVec3,
}

impl Separation {
    /// The same separation with A and B exchanged. `frame` is the pose of the old A in the new A's frame.
    #[inline]
    pub(super) fn swapped(self, frame: &Pose) -> Self {
        let on_a = frame.point(self.on_a + self.normal * self.distance);
        Self { normal: frame.rotation * -self.normal, distance: self.distance, on_a }
    }

    /// The separation of two closest points, or `None` if they are too near to give a normal.
    #[inline]
    pub(super) fn of_points(on_a: DVec3, on_b: DVec3) -> Option<Self> {
        let distance = on_a.distance(on_b);
        (distance > COINCIDENT_POINTS).then(|| Self { normal: (on_b - on_a) / distance, distance, on_a })
    }
}
