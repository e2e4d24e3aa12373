//! The kinds of named object, and what they have in common.

use std::borrow::{Borrow, BorrowMut};

use glam::DVec3;

use super::kinds::{
    Body, Collision, Control, Conveyor, Coupling, Crane, Instance, Joint, Preset, Readout, Rope, Script, Shape,
    SoftBody, Spawner, Trigger,
};
use super::readings::{
    BodyReading, ControlReading, ConveyorReading, CountReading, CouplingReading, JointReading, RopeReading,
    SoftReading, TriggerReading,
};
use crate::geometry::Pose;
use crate::scene::error::Faults;
use crate::scene::reflect::{ANY, Field, Form, Value};

/// Declares [`Object`] and [`Kind`] from one list. Each line has a record's name, the type in which it is stored, and
/// its table in a file.
macro_rules! object_kinds {
    ($($record:ident($stored:ty) = $table:literal,)*) => {
        /// Anything in a scene that has a name.
        #[derive(Clone, Debug, PartialEq)]
        #[expect(clippy::large_enum_variant, reason = "the largest is the body, and most objects are bodies")]
        pub enum Object {
            $($record($stored),)*
        }

        /// The kinds of object, in the order of [`Object::KINDS`].
        #[derive(Clone, Copy)]
        pub enum Kind {
            $($record,)*
        }

        impl Object {
            /// Each kind's table in the file, and a blank object of it.
            pub(crate) const KINDS: [(&str, Blank); [$($table),*].len()] =
                [$(($table, || Self::$record(Default::default())),)*];

            /// The index of its kind in [`Self::KINDS`].
            pub fn kind_index(&self) -> usize {
                match self {
                    $(Self::$record(_) => Kind::$record as usize,)*
                }
            }

            pub fn name(&self) -> &str {
                match self {
                    $(Self::$record(record) => &record.name,)*
                }
            }

            pub(crate) fn name_mut(&mut self) -> &mut String {
                match self {
                    $(Self::$record(record) => &mut record.name,)*
                }
            }

            pub(crate) fn record(&self) -> &dyn Field {
                match self {
                    $(Self::$record(record) => Borrow::<$record>::borrow(record),)*
                }
            }

            pub(crate) fn record_mut(&mut self) -> &mut dyn Field {
                match self {
                    $(Self::$record(record) => BorrowMut::<$record>::borrow_mut(record),)*
                }
            }
        }
    };
}

// Objects are built in this order, so a kind may depend on those above it. The records that are larger than a body's
// are boxed, since most objects are bodies.
object_kinds! {
    Instance(Instance) = "instance",
    Preset(Preset) = "preset",
    Body(Body) = "body",
    SoftBody(Box<SoftBody>) = "soft_body",
    Joint(Box<Joint>) = "joint",
    Rope(Rope) = "rope",
    Coupling(Coupling) = "coupling",
    Conveyor(Conveyor) = "conveyor",
    Trigger(Trigger) = "trigger",
    Spawner(Spawner) = "spawner",
    Script(Script) = "script",
    Control(Control) = "control",
    Crane(Box<Crane>) = "crane",
    Readout(Readout) = "readout",
}

impl Kind {
    /// The kinds whose objects can be attached to a body, and so are affected by its removal.
    pub const ATTACHED: [Self; 7] =
        [Self::SoftBody, Self::Joint, Self::Rope, Self::Conveyor, Self::Trigger, Self::Spawner, Self::Crane];
    /// The kinds that connect bodies to each other.
    pub const CONSTRAINTS: [Self; 2] = [Self::Joint, Self::Rope];
}

/// Where a rigid or soft body starts, and how it moves then.
#[derive(Clone, Copy)]
pub struct Start {
    /// The pose of its origin.
    pub pose: Pose,
    /// m/s
    pub velocity: DVec3,
    /// °/s
    pub angular_velocity: DVec3,
}

/// Makes an object of one kind, with every key at its default.
pub type Blank = fn() -> Object;

impl Object {
    /// The keys under which a file has lists of tables: the kinds of object, and cues.
    pub(crate) fn lists() -> impl Iterator<Item = &'static str> + Clone {
        Self::KINDS.into_iter().map(|(table, _)| table).chain(["cue"])
    }

    pub fn is_enabled(&self) -> bool {
        match self {
            Self::Preset(_) => true,
            Self::Body(body) => body.enabled,
            Self::SoftBody(soft) => soft.enabled,
            Self::Joint(joint) => joint.enabled,
            Self::Crane(crane) => crane.enabled,
            Self::Rope(Rope { enabled, .. })
            | Self::Instance(Instance { enabled, .. })
            | Self::Coupling(Coupling { enabled, .. })
            | Self::Conveyor(Conveyor { enabled, .. })
            | Self::Trigger(Trigger { enabled, .. })
            | Self::Spawner(Spawner { enabled, .. })
            | Self::Script(Script { enabled, .. })
            | Self::Control(Control { enabled, .. })
            | Self::Readout(Readout { enabled, .. }) => *enabled,
        }
    }

    /// `None` unless it is a rigid or a soft body.
    pub fn start(&self) -> Option<Start> {
        let (pose, velocity, angular_velocity) = match self {
            Self::Body(body) => (body.pose(), body.velocity, body.angular_velocity),
            Self::SoftBody(soft) => (soft.pose(), soft.velocity, soft.angular_velocity),
            _ => return None,
        };
        Some(Start { pose, velocity, angular_velocity })
    }

    /// Does nothing to an object that has no start.
    pub fn change_start(&mut self, change: impl FnOnce(Start) -> Start) {
        let Some(Start { pose, velocity, angular_velocity }) = self.start().map(change) else { return };
        let keys = (pose.position, pose.rotation, velocity, angular_velocity);
        match self {
            Self::Body(body) => (body.position, body.rotation, body.velocity, body.angular_velocity) = keys,
            Self::SoftBody(soft) => (soft.position, soft.rotation, soft.velocity, soft.angular_velocity) = keys,
            _ => {}
        }
    }

    /// The name of its kind, which is also its table in a file.
    pub fn kind(&self) -> &'static str {
        Self::KINDS[self.kind_index()].0
    }

    pub fn form(&self) -> Form {
        self.record().form()
    }

    pub fn value(&self) -> Value {
        self.record().value()
    }

    /// Makes on this object the changes that lead from `old` to `new`, and leaves its other keys as they are.
    pub(crate) fn follow_edit(&mut self, old: &Self, new: &Self) {
        if let Some(changes) = new.value().changes_from(&old.value()) {
            self.record_mut().assign(&changes, &ANY, &mut Faults::default());
        }
    }

    pub(crate) fn shapes(&self) -> &[Shape] {
        match self {
            Self::Body(body) => &body.shapes,
            Self::SoftBody(soft) => std::slice::from_ref(&soft.shape),
            Self::Trigger(trigger) => &trigger.shapes,
            _ => &[],
        }
    }

    /// The `file` of each of its shapes that has one.
    pub(crate) fn files(&self) -> impl Iterator<Item = &String> {
        self.shapes().iter().filter_map(|shape| shape.file.as_ref())
    }

    pub(crate) fn files_mut(&mut self) -> impl Iterator<Item = &mut String> {
        let shapes = match self {
            Self::Body(body) => &mut body.shapes[..],
            Self::Trigger(trigger) => &mut trigger.shapes[..],
            _ => &mut [],
        };
        shapes.iter_mut().filter_map(|shape| shape.file.as_mut())
    }

    /// `None` for the kinds that have no collision filter.
    pub(crate) fn collision(&self) -> Option<&Collision> {
        match self {
            Self::Body(body) => Some(&body.collision),
            Self::SoftBody(soft) => Some(&soft.collision),
            Self::Rope(rope) => Some(&rope.collision),
            Self::Trigger(trigger) => Some(&trigger.collision),
            _ => None,
        }
    }

    /// The records of the readings that it has while a scene runs, with every reading at zero.
    pub(crate) fn blank_readings(&self) -> Vec<Box<dyn Field>> {
        match self {
            Self::Body(_) => vec![Box::new(BodyReading::default())],
            Self::SoftBody(_) => vec![Box::new(SoftReading::default()), Box::new(BodyReading::default())],
            Self::Joint(_) => vec![Box::new(JointReading::default())],
            Self::Rope(_) => vec![Box::new(RopeReading::default())],
            Self::Coupling(_) => vec![Box::new(CouplingReading::default())],
            Self::Control(_) => vec![Box::new(ControlReading::default())],
            Self::Crane(crane) => vec![Box::new(crane.blank_reading())],
            Self::Conveyor(_) => vec![Box::new(ConveyorReading::default())],
            Self::Trigger(_) => vec![Box::new(TriggerReading::default())],
            Self::Spawner(_) => vec![Box::new(CountReading::default())],
            Self::Instance(_) | Self::Preset(_) | Self::Readout(_) | Self::Script(_) => Vec::new(),
        }
    }

    /// The joints that it couples. Removing one of them removes this object too.
    pub fn joints(&self) -> impl Iterator<Item = &str> {
        let terms = if let Self::Coupling(coupling) = self { &coupling.terms[..] } else { &[] };
        terms.iter().map(|term| term.joint.as_str())
    }

    /// The bodies that it is attached to. Removing one of them removes this object too.
    pub fn bodies(&self) -> Vec<&str> {
        match self {
            Self::Joint(joint) => {
                [&joint.body, &joint.connected_body].into_iter().filter_map(Option::as_deref).collect()
            }
            Self::Rope(rope) => rope.path().filter_map(|(body, _)| body).collect(),
            Self::Conveyor(conveyor) => vec![&conveyor.body],
            Self::Crane(crane) => vec![&crane.body, &crane.turret, &crane.hook],
            Self::Trigger(trigger) => trigger.body.as_deref().into_iter().collect(),
            Self::Spawner(spawner) => spawner.bodies.iter().map(String::as_str).collect(),
            Self::Instance(_)
            | Self::Preset(_)
            | Self::Body(_)
            | Self::SoftBody(_)
            | Self::Coupling(_)
            | Self::Script(_)
            | Self::Control(_)
            | Self::Readout(_) => Vec::new(),
        }
    }
}
