//! The tables of the format, one file for each subject. A key's doc comment is shown to users, as its explanation.

mod body;
mod collision;
mod control;
mod conveyor;
mod coupling;
mod crane;
mod instance;
mod joint;
mod rope;
mod script;
mod settings;
mod shape;
mod size;
mod soft;
mod spawner;
mod trigger;

pub use body::{Body, BodyKind, Color};
pub use collision::{Channel, Collision, Presence, Preset, Response, Responses};
pub use control::{Control, Cue, Key, Latch, Output, Pad, Readout, Rig, Source, Travel};
pub use conveyor::{Conveyor, Space};
pub use coupling::{AxisName, Coupling, Term};
pub use crane::{Crane, CraneReading, MAX_SUPPORTS};
pub use instance::{Instance, Overrides};
pub use joint::{
    AXIS_KEYS, Axis, AxisDrive, DriveMode, Joint, JointType, Limit, LinearLimit, Motion, SlerpDrive, SwingLimit,
};
pub use rope::Rope;
pub use script::{MAX_SCRIPTS, Script};
pub use settings::{Impacts, MountedCamera, View, WorldSettings};
pub use shape::{Finish, MATERIAL_KEYS, MeshCollider, Shape, ShapeType};
pub use size::Size;
pub use soft::{Pin, SoftBody, SoftModel};
pub use spawner::{MAX_COPIES, Spawner};
pub use trigger::Trigger;
