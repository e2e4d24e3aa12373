//! The document: a scene's objects, the paths that name their values, edits, and reading and writing TOML.

#[macro_use]
mod declare;
mod body;
mod built_in;
mod collision;
mod control;
mod crane;
mod crowding;
mod defaults;
mod edit;
mod error;
mod field;
mod form;
mod include;
mod joint;
mod object;
mod objects;
mod path;
mod plant;
mod read;
mod readings;
mod references;
mod rehearsal;
mod rope;
mod schema;
mod script;
mod settings;
mod slips;
mod soft;
mod source;
mod survey;
mod syntax;
#[cfg(test)]
mod tests;
mod validate;
mod value;
mod write;

use std::path::PathBuf;
use std::sync::Arc;

use indexmap::IndexMap;

use crate::geometry::{Pose, path_length};

pub use body::{Body, BodyKind, Color, Finish, Shape, ShapeType};
pub use built_in::BUILT_IN;
pub use collision::{Channel, Filter};
pub use control::{Control, Cue, Key, Latch, Output, Readout, Source, Travel};
pub use crane::{Crane, CraneReading};
pub use edit::Subject;
pub use error::{PathError, SceneError, shortened, why_unwritable};
pub(crate) use field::MAX_ENTRIES;
pub use field::{Bounds, Field, angles_of, rotation_of};
pub use form::{Entry, Form};
pub use joint::{AXIS_KEYS, AxisDrive, DriveMode, Joint, JointType, Motion};
pub use object::{Kind, Object, Start};
pub use objects::Objects;
pub use path::{Path, WORLD};
pub use plant::{Conveyor, MAX_COPIES, Space, Spawner, Trigger};
pub use readings::{
    BodyReading, ControlReading, ConveyorReading, JointReading, RopeReading, SoftReading, Tally, WorldReading,
};
pub use rope::Rope;
pub use schema::schema;
pub use script::{Code, Script};
pub use settings::{Impacts, View, WorldSettings};
pub use soft::{SoftBody, SoftModel};
pub use source::read_text;
pub use syntax::parse_value;
pub use value::Value;

/// What a scene file holds. It is always valid, and cheap to clone.
#[derive(Clone, Debug, Default)]
pub struct Scene {
    pub(crate) world: WorldSettings,
    pub(crate) view: View,
    /// By name, in the order of the file within each kind.
    pub(crate) objects: Objects,
    pub(crate) cues: Arc<[Cue]>,
    /// By the name of each script.
    pub(crate) code: IndexMap<String, Code>,
    /// The text that it was read from, whose comments and order a save keeps.
    pub(crate) text: Arc<str>,
    /// Where its includes and script files are; `None` if it came from no file.
    pub(crate) folder: Option<PathBuf>,
    /// The scene's own file and those that it includes, at any depth.
    pub(crate) files: Arc<[PathBuf]>,
    /// What looked wrong when it was read, but did not keep it from loading.
    pub(crate) warnings: Arc<[String]>,
    /// No more shapes than this start in any one place; `None` until an edit has had them counted.
    pub(crate) most_in_one_place: Option<usize>,
}

/// By what they hold, wherever they were read from.
impl PartialEq for Scene {
    fn eq(&self, other: &Self) -> bool {
        (&self.world, &self.view, &self.cues, &self.objects) == (&other.world, &other.view, &other.cues, &other.objects)
    }
}

impl Scene {
    pub(crate) fn object(&self, name: &str) -> Option<&Object> {
        self.objects.get(name).map(|object| &**object)
    }

    /// Every file on disk that the scene was read from: its own, its includes at any depth, and its scripts.
    #[allow(dead_code)]
    pub(crate) fn source_files(&self) -> Vec<PathBuf> {
        self.files.iter().chain(self.code.values().filter_map(|code| code.path.as_ref())).cloned().collect()
    }

    /// What looked wrong when the scene was read but did not keep it from loading, each as `FILE: cause`.
    pub(crate) fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Whether the two differ in nothing that a simulation depends on.
    pub(crate) fn behaves_like(&self, other: &Self) -> bool {
        (&self.world, &self.cues) == (&other.world, &other.cues)
            && self.objects.equals_in_order(&other.objects)
            && self.code.values().map(|code| &code.text).eq(other.code.values().map(|code| &code.text))
    }

    pub(crate) fn body(&self, name: &str) -> Option<&Body> {
        match self.object(name)? {
            Object::Body(body) => Some(body),
            _ => None,
        }
    }

    /// Where a body's origin starts. No name stands for the world.
    pub(crate) fn start_pose(&self, name: Option<&str>) -> Pose {
        match name.and_then(|name| self.object(name)) {
            Some(Object::Body(body)) => body.pose(),
            Some(Object::SoftBody(soft)) => soft.pose(),
            _ => Pose::IDENTITY,
        }
    }

    pub(crate) fn start_length(&self, rope: &Rope) -> f64 {
        rope.length
            .unwrap_or_else(|| path_length(rope.path().map(|(body, anchor)| self.start_pose(body).point(anchor))))
    }

    pub(crate) fn controls(&self) -> impl Iterator<Item = &Control> {
        self.objects.of_kinds(&[Kind::Control]).filter_map(|object| match object {
            Object::Control(control) => Some(control),
            _ => None,
        })
    }

    pub(crate) fn readouts(&self) -> impl Iterator<Item = &Readout> {
        self.objects.of_kinds(&[Kind::Readout]).filter_map(|object| match object {
            Object::Readout(readout) => Some(readout),
            _ => None,
        })
    }
}
