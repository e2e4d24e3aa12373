//! All that can be done to a running scene from outside. Doing the same at the same steps gives the same run.

use glam::DVec3;

use super::Sim;
use crate::geometry::Pose;
use crate::physics::BodyId;
use crate::scene::{Scene, Value};

#[derive(Clone)]
pub enum Input {
    Set(String, Value),
    /// With the bytes that its list of objects does not share with that of the scene before.
    Sync(Box<Scene>, usize),
    Place(String, Pose),
    Grab(BodyId, DVec3),
    Pull(DVec3),
    LetGo,
}

impl Input {
    /// In bytes, at most. A scene shares its objects with the document's, but for the few that an edit changed.
    pub(super) fn footprint(&self) -> usize {
        size_of::<(u64, Self)>()
            + match self {
                Self::Set(text, _) | Self::Place(text, _) => text.len(),
                Self::Sync(_, unshared) => 16_384 + unshared,
                Self::Grab(..) | Self::Pull(_) | Self::LetGo => 0,
            }
    }
}

impl Sim {
    pub(super) fn record(&mut self, input: impl FnOnce() -> Input) {
        if let Some(inputs) = &mut self.inputs {
            inputs.push(input());
        }
    }

    /// Without recording it again.
    pub(super) fn repeat(&mut self, input: &Input) {
        let recorded = self.inputs.take();
        match input {
            Input::Set(path, value) => _ = self.set(path, value.clone()),
            Input::Sync(scene, _) => self.sync(scene),
            Input::Place(name, pose) => self.place(name, *pose),
            Input::Grab(body, point) => self.grab(*body, *point),
            Input::Pull(point) => self.pull_toward(*point),
            Input::LetGo => self.let_go(),
        }
        self.inputs = recorded;
    }
}
