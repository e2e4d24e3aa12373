use super::body::Preset;
use super::{
    Body, BodyReading, Control, ControlReading, Field, Joint, JointReading, Readout, Rope, RopeReading, Value,
};

/// Anything in a scene that has a name.
#[derive(Clone, Debug, PartialEq)]
pub enum Object {
    Preset(Preset),
    Body(Box<Body>),
    Joint(Box<Joint>),
    Rope(Rope),
    Control(Control),
    Readout(Readout),
}

type Blank = fn() -> Object;

/// Runs the same expression on whichever record the object holds.
macro_rules! with_record {
    ($object:expr, $record:ident => $action:expr) => {
        match $object {
            Object::Preset($record) => $action,
            Object::Body($record) => $action,
            Object::Joint($record) => $action,
            Object::Rope($record) => $action,
            Object::Control($record) => $action,
            Object::Readout($record) => $action,
        }
    };
}

impl Object {
    /// Each kind's table in the file, and a blank object of it. Later kinds may depend on earlier ones.
    pub(super) const KINDS: [(&str, Blank); 6] = [
        ("preset", || Self::Preset(Preset::default())),
        ("body", || Self::Body(Box::default())),
        ("joint", || Self::Joint(Box::default())),
        ("rope", || Self::Rope(Rope::default())),
        ("control", || Self::Control(Control::default())),
        ("readout", || Self::Readout(Readout::default())),
    ];

    pub fn name(&self) -> &str {
        with_record!(self, record => &record.name)
    }

    pub(super) fn value(&self) -> Value {
        with_record!(self, record => record.value())
    }

    pub(super) fn field(&mut self) -> &mut dyn Field {
        match self {
            Self::Preset(preset) => preset,
            Self::Body(body) => &mut **body,
            Self::Joint(joint) => &mut **joint,
            Self::Rope(rope) => rope,
            Self::Control(control) => control,
            Self::Readout(readout) => readout,
        }
    }

    /// The readings that it will have when running, all zero.
    pub(super) fn blank_readings(&self) -> Value {
        match self {
            Self::Body(_) => BodyReading::default().value(),
            Self::Joint(_) => JointReading::default().value(),
            Self::Rope(_) => RopeReading::default().value(),
            Self::Control(_) => ControlReading::default().value(),
            Self::Preset(_) | Self::Readout(_) => Value::Absent,
        }
    }

    /// The bodies that a joint or rope hangs on.
    pub fn bodies(&self) -> impl Iterator<Item = &str> {
        let (joint, rope) = match self {
            Self::Joint(joint) => (Some([joint.body.as_deref(), joint.connected_body.as_deref()]), None),
            Self::Rope(rope) => (None, Some(rope.path().map(|(body, _)| body))),
            _ => (None, None),
        };
        joint.into_iter().flatten().chain(rope.into_iter().flatten()).flatten()
    }
}
