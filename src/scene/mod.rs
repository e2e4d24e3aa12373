//! The document: a scene's objects, the paths that name their values, and reading it from TOML.

#[macro_use]
mod field;
mod body;
mod built_in;
mod collision;
mod control;
mod error;
mod joint;
mod object;
mod path;
mod plant;
mod read;
mod readings;
mod rope;
mod script;
mod settings;
mod source;
mod validate;
mod value;

use std::sync::Arc;

use indexmap::IndexMap;

pub use body::{Body, BodyKind, Color, Finish, Shape};
pub use built_in::BUILT_IN;
pub use collision::{Channel, Filter};
pub use control::{Control, Cue, Key, Latch, Readout, Source};
pub use error::{PathError, SceneError, shortened};
pub use field::Field;
pub use joint::{AxisDrive, DriveMode, Joint, Motion};
pub use object::Object;
pub use path::Path;
pub use plant::{Conveyor, MAX_COPIES, Space, Spawner, Trigger};
pub use readings::{BodyReading, ControlReading, ConveyorReading, JointReading, RopeReading, Tally};
pub use rope::Rope;
pub use script::{Code, Script};
pub use settings::{Impacts, View, WorldSettings};
pub use value::Value;

/// What a scene file holds. It is always valid, and cheap to clone.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Scene {
    pub(crate) world: WorldSettings,
    pub(crate) view: View,
    /// By name, in the order of the file within each kind.
    pub(crate) objects: IndexMap<String, Arc<Object>>,
    pub(crate) cues: Arc<[Cue]>,
    /// By the name of each script.
    pub(crate) code: IndexMap<String, Code>,
}

impl Scene {
    pub(crate) fn object(&self, name: &str) -> Option<&Object> {
        self.objects.get(name).map(|object| &**object)
    }

    pub(crate) fn body(&self, name: &str) -> Option<&Body> {
        match self.object(name)? {
            Object::Body(body) => Some(body),
            _ => None,
        }
    }

    pub(crate) fn controls(&self) -> impl Iterator<Item = &Control> {
        self.objects.values().filter_map(|object| match &**object {
            Object::Control(control) => Some(control),
            _ => None,
        })
    }

    pub(crate) fn readouts(&self) -> impl Iterator<Item = &Readout> {
        self.objects.values().filter_map(|object| match &**object {
            Object::Readout(readout) => Some(readout),
            _ => None,
        })
    }
}
