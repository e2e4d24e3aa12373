//! The names that objects hold of each other, and keeping them right through a rename or a removal.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use crate::scene::model::{Cue, Object, Pin};
use crate::scene::reflect::Value;

/// A map from old names to new ones.
pub type Renames = HashMap<String, String>;

/// The object's name in a reference, which is either just that name or a path.
pub fn head(reference: &str) -> &str {
    reference.split_once('.').map_or(reference, |(name, _)| name)
}

/// Changes a reference if the object that it names has been renamed.
pub fn follow(reference: &mut String, renames: &Renames) {
    if let Some(new) = renames.get(head(reference)) {
        reference.replace_range(..head(reference).len(), new);
    }
}

impl Object {
    pub(in crate::scene) fn references_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Instance(_) | Self::Preset(_) => Vec::new(),
            Self::Body(body) => body.collision.preset.iter_mut().collect(),
            Self::SoftBody(soft) => {
                soft.pins.iter_mut().flat_map(|pin| &mut pin.body).chain(&mut soft.collision.preset).collect()
            }
            Self::Joint(joint) => joint.body.iter_mut().chain(&mut joint.connected_body).collect(),
            Self::Rope(rope) => {
                let pulleys = rope.via.iter_mut().flat_map(|pulley| &mut pulley.body);
                pulleys
                    .chain(&mut rope.body)
                    .chain(&mut rope.connected_body)
                    .chain(&mut rope.collision.preset)
                    .collect()
            }
            Self::Coupling(coupling) => coupling.terms.iter_mut().map(|term| &mut term.joint).collect(),
            Self::Conveyor(conveyor) => vec![&mut conveyor.body],
            Self::Trigger(trigger) => {
                let actions = trigger.on_enter.iter_mut().chain(&mut trigger.on_exit).flat_map(|action| {
                    let held = references_in(action.set.as_deref().unwrap_or_default(), &mut action.to);
                    action.set.iter_mut().chain(held)
                });
                actions.chain(&mut trigger.body).chain(&mut trigger.collision.preset).collect()
            }
            Self::Spawner(spawner) => spawner.bodies.iter_mut().collect(),
            Self::Script(script) => script.owner.iter_mut().collect(),
            Self::Control(control) => {
                let (paths, latch) =
                    (control.outputs.iter_mut().map(|output| &mut output.path), control.latch.iter_mut());
                paths
                    .chain(latch.map(|latch| &mut latch.body))
                    .chain(control.travel.iter_mut().flat_map(|travel| &mut travel.follows))
                    .collect()
            }
            Self::Crane(crane) => crane.references_mut(),
            Self::Readout(readout) => vec![&mut readout.path],
        }
    }

    /// The names of all the objects that it refers to.
    pub fn references(&self) -> Vec<String> {
        self.clone().references_mut().into_iter().map(|reference| head(reference).to_owned()).collect()
    }

    /// A copy with the new names, both its own and those in its references.
    ///
    /// In a script's `source`, a string that is the name, or a path that starts with it, counts as a reference.
    /// So does a control's label that is the name of what it drives.
    pub(in crate::scene) fn renamed(&self, renames: &Renames) -> Self {
        let mut object = self.clone();
        follow(object.name_mut(), renames);
        object.references_mut().into_iter().for_each(|reference| follow(reference, renames));
        if let Self::Control(control) = &mut object
            && self.references().contains(&control.label)
        {
            follow(&mut control.label, renames);
        }
        if let Self::Script(script) = &mut object {
            let own: Renames = renames.iter().map(|(old, new)| (script.own_name(old), script.own_name(new))).collect();
            script.source = script.source.as_deref().map(|source| rename_in_lua(source, &own));
        }
        object
    }

    /// A copy with no references to the objects `gone`; `None` if it is one of them, or cannot exist without them.
    pub(super) fn without(&self, gone: &HashSet<String>) -> Option<Self> {
        let is_gone = |reference: &mut String| gone.contains(head(reference));
        let mut object = self.clone();
        match &mut object {
            Self::Body(body) => _ = body.collision.preset.take_if(is_gone),
            Self::Rope(rope) => _ = rope.collision.preset.take_if(is_gone),
            Self::SoftBody(soft) => {
                soft.collision.preset.take_if(is_gone);
                soft.pins.retain_mut(|pin| !pin.body.as_mut().is_some_and(is_gone));
            }
            Self::Trigger(trigger) => {
                trigger.collision.preset.take_if(is_gone);
                for actions in [&mut trigger.on_enter, &mut trigger.on_exit] {
                    actions.retain_mut(|action| {
                        let path = action.set.clone().unwrap_or_default();
                        !gone.contains(head(&path)) && !references_in(&path, &mut action.to).into_iter().any(is_gone)
                    });
                }
            }
            Self::Script(script) => _ = script.owner.take_if(is_gone),
            Self::Spawner(spawner) if spawner.bodies.iter().any(|body| !gone.contains(body)) => {
                spawner.bodies.retain(|body| !gone.contains(body))
            }
            Self::Crane(crane) => {
                [&mut crane.wheels, &mut crane.jacks]
                    .into_iter()
                    .for_each(|names| names.retain(|name| !gone.contains(name)));
                crane.controls.each_mut().into_iter().for_each(|name| _ = name.take_if(is_gone));
            }
            Self::Control(control) => {
                let did_something = !control.outputs.is_empty() || control.latch.is_some();
                control.outputs.retain_mut(|output| !is_gone(&mut output.path));
                control.latch.take_if(|latch| is_gone(&mut latch.body));
                control.travel.iter_mut().for_each(|travel| _ = travel.follows.take_if(is_gone));
                if did_something && control.outputs.is_empty() && control.latch.is_none() {
                    return None;
                }
            }
            _ => {}
        }
        (!gone.contains(self.name()) && !object.references_mut().into_iter().any(is_gone)).then_some(object)
    }
}

/// Renames within the string literals of Lua text. The new name is escaped, so that it stays text whatever it holds.
fn rename_in_lua(source: &str, renames: &Renames) -> String {
    let (mut renamed, mut rest) = (String::new(), source);
    while let Some(start) = rest.find(['"', '\'']) {
        let (quote, after) = (&rest[start..=start], &rest[start + 1..]);
        renamed += &rest[..=start];
        let is_here =
            |old: &str| after.strip_prefix(old).is_some_and(|next| next.starts_with(quote) || next.starts_with('.'));
        rest = after;
        if let Some((old, new)) = renames.iter().find(|(old, _)| is_here(old)) {
            let escape = |letter: char| {
                if "\"'\\]".contains(letter) || letter.is_ascii_control() {
                    format!("\\{:03}", letter as u32)
                } else {
                    letter.into()
                }
            };
            renamed.extend(new.chars().map(escape));
            rest = &after[old.len()..];
        }
    }
    renamed + rest
}

impl Cue {
    pub(super) fn references_mut(&mut self) -> impl Iterator<Item = &mut String> {
        // A cue that sets a reference holds one in its value too.
        let held = references_in(self.set.as_deref().unwrap_or_default(), &mut self.to);
        self.set.iter_mut().chain(&mut self.remove).chain(held)
    }
}

/// The names of objects in `value`, which is that of `path`.
pub fn references_in<'a>(path: &str, value: &'a mut Value) -> Vec<&'a mut String> {
    let mut found = Vec::new();
    find_references(path.rsplit('.').next().unwrap_or_default(), value, &mut found);
    found
}

/// Adds to `found` the names of objects in `value`, which is that of `key`, at any depth.
fn find_references<'a>(key: &str, value: &'a mut Value, found: &mut Vec<&'a mut String>) {
    match value {
        Value::Text(name) if ["body", "connected_body", "owner", "preset", "joint"].contains(&key) => found.push(name),
        Value::List(items) => items.iter_mut().for_each(|item| find_references(key, item, found)),
        Value::Table(entries) => entries.iter_mut().for_each(|(key, value)| find_references(key, value, found)),
        _ => {}
    }
}

/// If the object is a soft body, removes its pins on `body`.
pub fn drop_pins_on(body: &str, object: &mut Arc<Object>) {
    let holds = |pin: &Pin| pin.body.as_deref() == Some(body);
    if matches!(&**object, Object::SoftBody(soft) if soft.pins.iter().any(holds))
        && let Object::SoftBody(soft) = Arc::make_mut(object)
    {
        soft.pins.retain(|pin| !holds(pin));
    }
}
