//! What every part of the inspector works with.

use super::property::Property;
use crate::editor::command::Command;
use crate::scene::{AXIS_KEYS, Joint, Object, Scene, Subject, Value};
use crate::sim::Sim;

/// The subject that is being shown, what can be read about it, and the queue for the user's changes.
pub struct Context<'a> {
    pub scene: &'a Scene,
    pub sim: &'a Sim,
    pub subject: &'a Subject,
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
        property.entry.unit(self.scene.is_angular(self.object().map_or("", Object::name), property.keys))
    }

    /// The joint and the index of its axis, if the subject is a joint and `keys` is an axis's key.
    pub fn axis_at(&self, keys: &str) -> Option<(&'a Joint, usize)> {
        let Object::Joint(joint) = self.object()? else { return None };
        Some((joint, AXIS_KEYS.iter().position(|axis| *axis == keys)?))
    }
}
