//! What happens in a running scene, by name.

use std::fmt;

use super::{Handle, Sim};
use crate::geometry::Shape;
use crate::physics::{self, TriggerId, Visit};
use crate::scene::{BodyKind, Object, Value};

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    /// The end of the step in which it happened.
    pub time: f64,
    pub happening: Happening,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Happening {
    Enter { trigger: String, body: String },
    Exit { trigger: String, body: String },
    Break { name: String },
    Respawn { body: String },
    Latch { body: String },
    Release { body: String },
    Log { text: String },
    ScriptError { name: String, text: String },
}

impl Happening {
    /// Its kind in reports, and its details with their keys.
    pub fn parts(&self) -> (&'static str, Vec<(&'static str, &str)>) {
        match self {
            Self::Enter { trigger, body } => ("enter", vec![("trigger", trigger), ("body", body)]),
            Self::Exit { trigger, body } => ("exit", vec![("trigger", trigger), ("body", body)]),
            Self::Break { name } => ("break", vec![("name", name)]),
            Self::Respawn { body } => ("respawn", vec![("body", body)]),
            Self::Latch { body } => ("latch", vec![("body", body)]),
            Self::Release { body } => ("release", vec![("body", body)]),
            Self::Log { text } => ("log", vec![("text", text)]),
            Self::ScriptError { name, text } => ("script_error", vec![("name", name), ("text", text)]),
        }
    }
}

impl fmt::Display for Happening {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Enter { trigger, body } => write!(formatter, "{body} entered {trigger}"),
            Self::Exit { trigger, body } => write!(formatter, "{body} left {trigger}"),
            Self::Break { name } => write!(formatter, "{name} broke"),
            Self::Respawn { body } => write!(formatter, "{body} started again"),
            Self::Latch { body } => write!(formatter, "Latched {body}"),
            Self::Release { body } => write!(formatter, "Released {body}"),
            Self::Log { text } => formatter.write_str(text),
            Self::ScriptError { name, text } => write!(formatter, "{text} (the script `{name}` has stopped)"),
        }
    }
}

/// An entry or exit, as a script hears of it.
#[derive(Clone)]
pub struct Crossing {
    /// The trigger, and then the visitor.
    pub names: [String; 2],
    /// The type of the shape concerned in each, and its index among that one's `shapes`.
    pub shapes: [(&'static str, usize); 2],
    pub carrier: Option<String>,
    pub is_entry: bool,
}

impl Sim {
    /// Names the physics core's events. It is also called on a removal, while the name is still known.
    pub(super) fn collect_events(&mut self) {
        for event in self.world.take_events() {
            match event {
                physics::Event::JointBroke(id) => self.note_break(Handle::Joint(id)),
                physics::Event::RopeBroke(id) => self.note_break(Handle::Rope(id)),
                physics::Event::Failed(id) => self.freeze(id),
                physics::Event::Crushed(id) => {
                    let name = self.name_of(id);
                    let text = format!(
                        "too many bodies overlap around {name}, so only some of their contacts count until they part"
                    );
                    self.note(Happening::Log { text });
                }
                physics::Event::Entered(trigger, visit) => self.note_crossing(trigger, visit, true),
                physics::Event::Left(trigger, visit) => self.note_crossing(trigger, visit, false),
            }
        }
    }

    /// A rigid body becomes static where it was, and a soft one is switched off.
    fn freeze(&mut self, id: physics::BodyId) {
        let name = self.name_of(id).to_owned();
        let (key, value) = match self.live.object(&name) {
            Some(Object::Body(body)) if body.kind == BodyKind::Dynamic => ("kind", Value::from("static")),
            Some(Object::SoftBody(soft)) if soft.enabled => ("enabled", false.into()),
            _ => return,
        };
        _ = self.assign(&format!("{name}.{key}"), value);
        self.note(Happening::Log { text: format!("{name} is frozen, because its motion was no longer finite") });
    }

    fn note_break(&mut self, link: Handle) {
        if let Some(name) = self.names.get(&link).cloned() {
            self.note(Happening::Break { name });
        }
    }

    fn note_crossing(&mut self, trigger: TriggerId, visit: Visit, is_entry: bool) {
        let handles = [Handle::Trigger(trigger), Handle::Body(visit.body)];
        let names = handles.map(|handle| self.names[&handle].clone());
        let shapes = [0, 1].map(|side| {
            let mut solid = self.looks_of(handles[side]).iter().enumerate().filter(|(_, look)| look.solid);
            solid.nth(visit.colliders[side]).map_or(("none", 0), |(index, look)| (type_of(&look.shape), index))
        });
        let [trigger, body] = names.clone();
        self.crossings.push(Crossing { names, shapes, carrier: self.triggers[&trigger].clone(), is_entry });
        self.note(if is_entry { Happening::Enter { trigger, body } } else { Happening::Exit { trigger, body } });
    }
}

fn type_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Box { .. } => "box",
        Shape::Sphere { .. } => "sphere",
        Shape::Capsule { .. } => "capsule",
        Shape::Cylinder { .. } => "cylinder",
        Shape::Hull(_) => "hull",
    }
}
