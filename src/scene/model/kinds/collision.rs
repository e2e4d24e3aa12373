//! The keys of a collision filter: channels, responses and presets.

use crate::scene::error::{Faults, unknown};
use crate::scene::reflect::{ANY, Bounds, Entry, Field, Form, Value, assign_table};

words! {
    pub enum Presence {
        QueryAndPhysics = "query_and_physics",
        QueryOnly = "query_only",
        PhysicsOnly = "physics_only",
        None = "none",
    }
}

words! {
    pub enum Channel {
        WorldStatic = "world_static",
        WorldDynamic = "world_dynamic",
        Pawn = "pawn",
        Vehicle = "vehicle",
        Destructible = "destructible",
        Visibility = "visibility",
        Camera = "camera",
        Trigger = "trigger",
    }
}

words! {
    pub enum Response {
        Block = "block",
        Overlap = "overlap",
        Ignore = "ignore",
    }
}

/// The response to each channel, where one is given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Responses(pub [Option<Response>; Channel::ALL.len()]);

impl Field for Responses {
    fn form(&self) -> Form {
        let doc = "Block collides, overlap only fires triggers, and ignore does neither.";
        let entry = |(channel, response): (&Channel, &Option<Response>)| Entry {
            key: channel.word(),
            doc,
            bounds: ANY,
            form: response.form(),
        };
        Form::Table(Channel::ALL.iter().zip(&self.0).map(entry).collect())
    }

    fn value(&self) -> Value {
        Value::Table(
            Channel::ALL
                .iter()
                .zip(&self.0)
                .map(|(channel, response)| (channel.word().into(), response.value()))
                .collect(),
        )
    }

    fn assign(&mut self, value: &Value, _: &Bounds, faults: &mut Faults) {
        assign_table(self, value, faults);
    }

    fn part(&mut self, key: &str) -> Result<(&mut dyn Field, Option<Bounds>), String> {
        let channel = Channel::from_word(key)
            .ok_or_else(|| unknown("channel", key, Channel::ALL.iter().map(|known| known.word())))?;
        Ok((&mut self.0[channel as usize], None))
    }
}

record! {
    pub struct Collision {
        /// A named filter to start from. The keys here override it.
        preset: Option<String>;
        /// Whether it takes part in physics, in queries such as picking, or both.
        enabled: Option<Presence>;
        /// What it counts as to others.
        channel: Option<Channel>;
        /// How it answers each channel. Bodies collide only if each blocks the other.
        responses: Responses;
        /// On, it fires no trigger.
        ignore_trigger: Option<bool>;
        /// Any name. Bodies of one group do not collide with each other.
        group: Option<String>;
    }
}

record! {
    /// A named collision filter.
    pub struct Preset {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Whether it takes part in physics, in queries such as picking, or both.
        enabled: Option<Presence>;
        /// What it counts as to others.
        channel: Option<Channel>;
        /// How it answers each channel. Bodies collide only if each blocks the other.
        responses: Responses;
        /// On, it fires no trigger.
        ignore_trigger: Option<bool>;
        /// Any name. Bodies of one group do not collide with each other.
        group: Option<String>;
    }
}

impl Channel {
    /// Its bit in a mask of channels.
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}
