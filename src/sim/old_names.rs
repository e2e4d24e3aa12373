//! Former names that other layers still use.

use super::Sim;
pub use super::{
    ConstraintLoad as LinkLoad, CraneMeasurement as Survey, EventKind as Happening, Trajectory as Flight,
    VisualShape as Look,
};
use crate::physics::BodyId;
use crate::scene::Body;

impl Sim {
    pub(crate) fn looks(&self, name: &str) -> &[Look] {
        self.visual_shapes(name)
    }

    pub(crate) fn flights(&self) -> impl Iterator<Item = (&Body, BodyId, &Flight)> {
        self.trajectories()
    }
}
