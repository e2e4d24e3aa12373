//! The names that objects hold of each other, and keeping them right through a rename, a removal or a copy.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::{Cue, Object, Scene};

/// Old names to new ones.
pub type Renames = HashMap<String, String>;

/// The name in a reference, which is either a name or a path.
fn head(reference: &str) -> &str {
    reference.split_once('.').map_or(reference, |(name, _)| name)
}

fn follow(reference: &mut String, renames: &Renames) {
    if let Some(new) = renames.get(head(reference)) {
        reference.replace_range(..head(reference).len(), new);
    }
}

impl Object {
    fn references_mut(&mut self) -> Vec<&mut String> {
        match self {
            Self::Preset(_) => Vec::new(),
            Self::Body(body) => body.collision.preset.iter_mut().collect(),
            Self::SoftBody(soft) => {
                soft.pins.iter_mut().flat_map(|pin| &mut pin.body).chain(&mut soft.collision.preset).collect()
            }
            Self::Joint(joint) => joint.body.iter_mut().chain(&mut joint.connected_body).collect(),
            Self::Rope(rope) => {
                let pulleys = rope.via.iter_mut().flat_map(|pulley| &mut pulley.body);
                pulleys.chain(&mut rope.body).chain(&mut rope.connected_body).collect()
            }
            Self::Conveyor(conveyor) => vec![&mut conveyor.body],
            Self::Trigger(trigger) => trigger.body.iter_mut().chain(&mut trigger.collision.preset).collect(),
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

    /// The names of all that it refers to.
    pub fn references(&self) -> Vec<String> {
        self.clone().references_mut().into_iter().map(|reference| head(reference).to_owned()).collect()
    }

    /// In a script's `source`, a string that is the name, or a path that starts with it, counts as a reference.
    /// So does a control's label that is the name of what it works.
    fn renamed(&self, renames: &Renames) -> Self {
        let mut object = self.clone();
        follow(object.name_mut(), renames);
        object.references_mut().into_iter().for_each(|reference| follow(reference, renames));
        if let Self::Control(control) = &mut object
            && self.references().contains(&control.label)
        {
            follow(&mut control.label, renames);
        }
        if let Self::Script(script) = &mut object {
            script.source = script.source.as_deref().map(|source| rename_in_lua(source, renames));
        }
        object
    }

    /// What is left of it without the objects `gone`; `None` if it cannot do without them.
    fn without(&self, gone: &HashSet<String>) -> Option<Self> {
        let is_gone = |reference: &mut String| gone.contains(head(reference));
        let mut object = self.clone();
        match &mut object {
            Self::Body(body) => _ = body.collision.preset.take_if(is_gone),
            Self::SoftBody(soft) => {
                soft.collision.preset.take_if(is_gone);
                soft.pins.retain_mut(|pin| !pin.body.as_mut().is_some_and(is_gone));
            }
            Self::Trigger(trigger) => _ = trigger.collision.preset.take_if(is_gone),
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

/// The new name is escaped, so that it stays text whatever it holds.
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
    fn references_mut(&mut self) -> impl Iterator<Item = &mut String> {
        // A cue that sets a reference holds one in its value too.
        let sets_reference = self.set.as_ref().is_some_and(|path| {
            [".body", ".connected_body", ".owner", ".preset"].iter().any(|key| path.ends_with(key))
        });
        let value = if let super::Value::Text(text) = &mut self.to { sets_reference.then_some(text) } else { None };
        self.set.iter_mut().chain(&mut self.remove).chain(value)
    }
}

impl Scene {
    /// Changes the names and every reference to them, and checks nothing.
    pub(crate) fn apply_renames(&mut self, renames: &Renames) {
        let objects = self.objects.values().map(|object| object.renamed(renames));
        self.objects = objects.map(Arc::new).collect();
        let code = std::mem::take(&mut self.code).into_iter();
        self.code = code.map(|(name, code)| (renames.get(&name).cloned().unwrap_or(name), code)).collect();
        self.view.follow.iter_mut().chain(&mut self.view.plots).for_each(|name| follow(name, renames));
        Arc::make_mut(&mut self.cues)
            .iter_mut()
            .flat_map(Cue::references_mut)
            .for_each(|reference| follow(reference, renames));
    }

    /// The old and the new name, if one object stands in `new` where it stood here, unchanged but for that.
    pub(crate) fn rename_to(&self, new: &Self) -> Option<(String, String)> {
        if self.objects.shares_names_with(&new.objects) {
            return None;
        }
        let ((old_name, before), (new_name, after)) =
            self.objects.iter().zip(new.objects.iter()).find(|(a, b)| a.0 != b.0)?;
        let names = (old_name.clone(), new_name.clone());
        (!new.has(old_name) && !self.has(new_name) && before.renamed(&[names.clone()].into()) == **after)
            .then_some(names)
    }

    /// Takes out objects, with all that cannot do without them, and all references to any of those.
    pub(crate) fn delete(&mut self, names: impl IntoIterator<Item = String>) {
        let mut gone: HashSet<String> = names.into_iter().collect();
        loop {
            let mut lost = Vec::new();
            let left = self.objects.iter().filter_map(|(name, object)| {
                let left = object.without(&gone);
                lost.extend(left.is_none().then(|| name.clone()));
                left.map(Arc::new)
            });
            self.objects = left.collect();
            if lost.is_empty() {
                break;
            }
            gone.extend(lost);
        }
        self.code.retain(|name, _| !gone.contains(name));
        self.view.follow.take_if(|name| gone.contains(name));
        self.view.plots.retain(|path| !gone.contains(head(path)));
        let cues = self
            .cues
            .iter()
            .filter(|&cue| !cue.clone().references_mut().any(|reference| gone.contains(head(reference))));
        self.cues = cues.cloned().collect();
    }

    /// The named objects, and all else that refers to them and to nothing more: their joints, belts and controls.
    /// Its references to other objects are left dangling, for [`Self::paste`] to settle.
    pub(crate) fn excerpt(&self, names: &[String]) -> Self {
        let mut taken: HashSet<String> = names.iter().cloned().collect();
        let is_shared = |name: &String| self.object(name).is_none_or(|object| matches!(object, Object::Preset(_)));
        for (name, object) in self.objects.iter().filter(|(_, object)| object.start().is_none()) {
            let references: Vec<String> = object.references().into_iter().filter(|name| !is_shared(name)).collect();
            if !references.is_empty() && references.iter().all(|reference| taken.contains(reference)) {
                taken.insert(name.clone());
            }
        }
        let objects = self.objects.iter().filter(|(name, _)| taken.contains(*name));
        let mut excerpt = Self {
            objects: objects.map(|(_, object)| object.clone()).collect(),
            code: self.code.clone(),
            ..Self::default()
        };
        excerpt.embed_scripts(|_| true);
        excerpt
    }

    /// Adds copies of an excerpt's objects under free names, and returns those. References among them go to the
    /// copies, others stay as they are, and what refers to something that this scene lacks is left out.
    pub(crate) fn paste(&mut self, excerpt: &Self) -> Vec<String> {
        let mut copy = excerpt.clone();
        let references = excerpt.objects.values().flat_map(|object| object.references());
        copy.delete(references.filter(|name| !excerpt.has(name) && !self.has(name) && self.preset(name).is_none()));
        let mut renames = Renames::new();
        let mut given: HashSet<String> = copy.objects.keys().cloned().collect();
        for name in copy.objects.keys().filter(|name| self.has(name)) {
            let free = self.free_name(name, |candidate| given.contains(candidate));
            given.insert(free.clone());
            renames.insert(name.clone(), free);
        }
        copy.apply_renames(&renames);
        self.objects.extend(copy.objects.values().cloned());
        copy.objects.keys().cloned().collect()
    }

    /// `wanted`, or else that with the first number after it that is neither in use nor `reserved`.
    pub(crate) fn free_name(&self, wanted: &str, reserved: impl Fn(&str) -> bool) -> String {
        let stem = wanted
            .rsplit_once('_')
            .filter(|(_, number)| number.parse::<u32>().is_ok())
            .map_or(wanted, |(stem, _)| stem);
        let mut candidates = [wanted.to_owned()].into_iter().chain((2_u64..).map(|number| format!("{stem}_{number}")));
        candidates.find(|name| !self.has(name) && !reserved(name)).expect("the numbers never run out")
    }
}
