//! What every part of the inspector works with.

use super::property::Property;
use crate::editor::command::Command;
use crate::scene::{AXIS_KEYS, Control, Joint, Object, Scene, Source, Subject, Value};
use crate::sim::Sim;

/// The subject that is being shown, what can be read about it, and the queue for the user's changes.
pub struct Context<'a> {
    pub scene: &'a Scene,
    pub sim: &'a Sim,
    pub subject: &'a Subject,
    /// The body and the index of the shape that the gizmo is on, if it is on one.
    pub shape: Option<(&'a str, usize)>,
    pub commands: &'a mut Vec<Command>,
}

impl<'a> Context<'a> {
    /// Asks for the subject's path `keys` to be set.
    pub fn set(&mut self, keys: &str, value: Value) {
        self.commands.push(Command::SetProperty { subject: self.subject.clone(), keys: keys.into(), value });
    }

    pub fn object(&self) -> Option<&'a Object> {
        if let Subject::Object(name) = self.subject { self.scene.object(name) } else { None }
    }

    /// The unit of one of the subject's keys.
    pub fn unit_of(&self, property: Property) -> &'static str {
        if let (Some(Object::Control(control)), Some(key)) = (self.object(), property.keys.strip_prefix("travel.")) {
            return self.unit_of_travel(control, key);
        }
        property.entry.unit(self.scene.is_angular(self.object().map_or("", Object::name), property.keys))
    }

    /// A travel has the unit of what it moves.
    fn unit_of_travel(&self, control: &Control, key: &str) -> &'static str {
        let copied = control.outputs.iter().find(|output| output.from == Source::Travel && output.scale.abs() == 1.0);
        let followed = control.travel.as_ref().and_then(|travel| travel.follows.as_ref());
        let unit = followed.or(copied.map(|output| &output.path)).map_or("", |path| self.scene.unit_of(path));
        let rates = [("m", "m/s"), ("°", "°/s"), ("m/s", "m/s²"), ("°/s", "°/s²"), ("N", "N/s"), ("N·m", "N·m/s")];
        match key {
            "follows" => "",
            "speed" => rates.into_iter().find(|(known, _)| *known == unit).map_or("1/s", |(_, rate)| rate),
            _ => unit,
        }
    }

    /// The joint and the index of its axis, if the subject is a joint and `keys` is an axis's key.
    pub fn axis_at(&self, keys: &str) -> Option<(&'a Joint, usize)> {
        let Object::Joint(joint) = self.object()? else { return None };
        Some((joint, AXIS_KEYS.iter().position(|axis| *axis == keys)?))
    }
}
