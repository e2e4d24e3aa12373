//! Works out the collision settings in effect, from an object's own keys, its preset and the defaults of its kind.

use super::kinds::{
    Body, BodyKind, Channel, Collision, Presence, Preset, Response, Responses, Rope, SoftBody, Trigger,
};
use super::object::Object;
use super::objects::Objects;

/// The built-in preset `trigger`, which also gives triggers their defaults.
static TRIGGER: Preset = {
    let mut responses = Responses([Some(Response::Overlap); _]);
    responses.0[Channel::WorldStatic as usize] = Some(Response::Ignore);
    let (enabled, channel) = (Some(Presence::PhysicsOnly), Some(Channel::Trigger));
    Preset { name: String::new(), enabled, channel, responses, ignore_trigger: None, group: None }
};

/// A `collision` table with no key left unset.
pub struct ResolvedCollision<'a> {
    pub enabled: Presence,
    pub channel: Channel,
    responses: [Response; Channel::ALL.len()],
    pub ignore_trigger: bool,
    pub group: Option<&'a str>,
}

impl<'a> ResolvedCollision<'a> {
    pub fn of_body(body: &'a Body, objects: &'a Objects) -> Self {
        let channel = if body.kind == BodyKind::Static { Channel::WorldStatic } else { Channel::WorldDynamic };
        Self::new(&body.collision, &Preset { channel: Some(channel), ..Preset::default() }, objects)
    }

    pub fn of_soft_body(soft: &'a SoftBody, objects: &'a Objects) -> Self {
        Self::new(&soft.collision, &Preset { channel: Some(Channel::WorldDynamic), ..Preset::default() }, objects)
    }

    pub fn of_rope(rope: &'a Rope, objects: &'a Objects) -> Self {
        Self::new(&rope.collision, &Preset { channel: Some(Channel::WorldDynamic), ..Preset::default() }, objects)
    }

    pub fn of_trigger(trigger: &'a Trigger, objects: &'a Objects) -> Self {
        Self::new(&trigger.collision, &TRIGGER, objects)
    }

    fn new(own: &'a Collision, defaults: &Preset, objects: &'a Objects) -> Self {
        let named = own.preset.as_ref().and_then(|name| find_preset(objects, name));
        let preset = named.unwrap_or(defaults);
        let response =
            |index: usize| own.responses.0[index].or(preset.responses.0[index]).or(defaults.responses.0[index]);
        Self {
            enabled: own.enabled.or(preset.enabled).or(defaults.enabled).unwrap_or_default(),
            channel: own.channel.or(preset.channel).or(defaults.channel).unwrap_or_default(),
            responses: std::array::from_fn(|index| response(index).unwrap_or_default()),
            ignore_trigger: own.ignore_trigger.or(preset.ignore_trigger).unwrap_or_default(),
            group: own.group.as_deref().or_else(|| named?.group.as_deref()).filter(|name| !name.is_empty()),
        }
    }

    pub fn response_to(&self, channel: Channel) -> Response {
        self.responses[channel as usize]
    }

    pub fn has_physics(&self) -> bool {
        matches!(self.enabled, Presence::QueryAndPhysics | Presence::PhysicsOnly)
    }

    pub fn has_queries(&self) -> bool {
        matches!(self.enabled, Presence::QueryAndPhysics | Presence::QueryOnly)
    }
}

/// One of the scene's own presets, or the built-in `trigger`.
pub fn find_preset<'a>(objects: &'a Objects, name: &str) -> Option<&'a Preset> {
    match objects.get(name).map(|object| &**object) {
        Some(Object::Preset(preset)) => Some(preset),
        _ => name.eq_ignore_ascii_case("trigger").then_some(&TRIGGER),
    }
}
