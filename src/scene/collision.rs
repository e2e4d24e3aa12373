//! Collision filters: channels, responses and presets.

use super::error::{Faults, unknown};
use super::field::{ANY, Bounds, Field, assign_table};
use super::{Body, BodyKind, Entry, Form, Object, Scene, Trigger, Value};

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

/// By channel.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Responses([Option<Response>; Channel::ALL.len()]);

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
    }
}

impl Channel {
    pub fn bit(self) -> u32 {
        1 << self as u32
    }
}

/// A filter with its preset and the defaults filled in.
pub struct Filter {
    pub physics: bool,
    pub query: bool,
    /// One bit.
    pub channel: u32,
    /// A bit for each channel that it blocks.
    pub blocks: u32,
    /// A bit for each channel that it does not ignore.
    pub notices: u32,
    pub ignore_trigger: bool,
}

fn trigger_preset() -> Preset {
    let mut responses = Responses([Some(Response::Overlap); _]);
    responses.0[Channel::WorldStatic as usize] = Some(Response::Ignore);
    Preset { enabled: Some(Presence::PhysicsOnly), channel: Some(Channel::Trigger), responses, ..Preset::default() }
}

impl Scene {
    /// One of the scene's own, or the built-in `trigger`.
    pub(super) fn preset(&self, name: &str) -> Option<Preset> {
        match self.object(name) {
            Some(Object::Preset(preset)) => Some(preset.clone()),
            _ => name.eq_ignore_ascii_case("trigger").then(trigger_preset),
        }
    }

    pub(crate) fn filter_of(&self, body: &Body) -> Filter {
        let channel = if body.kind == BodyKind::Static { Channel::WorldStatic } else { Channel::WorldDynamic };
        self.filter(&body.collision, &Preset { channel: Some(channel), ..Preset::default() })
    }

    pub(crate) fn filter_of_soft(&self, soft: &super::SoftBody) -> Filter {
        self.filter(&soft.collision, &Preset { channel: Some(Channel::WorldDynamic), ..Preset::default() })
    }

    pub(crate) fn filter_of_trigger(&self, trigger: &Trigger) -> Filter {
        self.filter(&trigger.collision, &trigger_preset())
    }

    fn filter(&self, own: &Collision, usual: &Preset) -> Filter {
        let preset = own.preset.as_ref().and_then(|name| self.preset(name)).unwrap_or_default();
        let presence = own.enabled.or(preset.enabled).or(usual.enabled).unwrap_or_default();
        let response = |channel: Channel| {
            [own.responses, preset.responses, usual.responses]
                .iter()
                .find_map(|given| given.0[channel as usize])
                .unwrap_or_default()
        };
        let bits = |wanted: &[Response]| {
            Channel::ALL
                .iter()
                .filter(|&&channel| wanted.contains(&response(channel)))
                .map(|channel| channel.bit())
                .sum()
        };
        Filter {
            physics: matches!(presence, Presence::QueryAndPhysics | Presence::PhysicsOnly),
            query: matches!(presence, Presence::QueryAndPhysics | Presence::QueryOnly),
            channel: own.channel.or(preset.channel).or(usual.channel).unwrap_or_default().bit(),
            blocks: bits(&[Response::Block]),
            notices: bits(&[Response::Block, Response::Overlap]),
            ignore_trigger: own.ignore_trigger.or(preset.ignore_trigger).unwrap_or_default(),
        }
    }
}
