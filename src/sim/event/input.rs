//! All that can be done to a running scene from outside. Doing the same at the same steps gives the same run.

use glam::DVec3;

use crate::geometry::Pose;
use crate::scene::{Scene, Value};

#[derive(Clone)]
pub enum Input {
    Set(String, Value),
    /// An edited scene, and the bytes that its list of objects does not share with the scene before it.
    Sync(Box<Scene>, usize),
    Place(String, Pose),
    Grab(String, DVec3),
    GrabRope(String, DVec3),
    Pull(DVec3),
    LetGo,
}

impl Input {
    /// An upper bound on its bytes. A scene shares its objects with the document's, except the few that an edit
    /// changed.
    pub fn footprint(&self) -> usize {
        size_of::<(u64, f64, Self)>()
            + match self {
                Self::Set(text, _) | Self::Place(text, _) | Self::Grab(text, _) | Self::GrabRope(text, _) => text.len(),
                Self::Sync(_, unshared) => 16_384 + unshared,
                Self::Pull(_) | Self::LetGo => 0,
            }
    }
}
