//! Copying objects out of a scene, and pasting them into one.

use std::collections::HashSet;

use super::references::{Renames, follow, head};
use crate::scene::model::{BodyKind, Object, Scene, find_preset};

impl Scene {
    /// A scene of the named objects, and of those that refer only to them, such as their joints, belts and controls.
    /// Its references to other objects are left dangling, for [`Self::paste`] to resolve.
    pub(crate) fn excerpt(&self, names: &[String]) -> Self {
        let mut taken: HashSet<String> = self.with_members(names).cloned().collect();
        let is_shared = |name: &String| self.object(name).is_none_or(|object| matches!(object, Object::Preset(_)));
        for (name, object) in self.objects.iter().filter(|(_, object)| object.start().is_none()) {
            let references: Vec<String> = object.references().into_iter().filter(|name| !is_shared(name)).collect();
            if !references.is_empty() && references.iter().all(|reference| taken.contains(reference)) {
                taken.insert(name.clone());
            }
        }
        // An instance whose holder stays behind gives its members as plain objects.
        let is_torn = |name: &str| {
            self.instance(name).and(self.holder_of(name)).is_some_and(|(holder, _)| !taken.contains(&holder.name))
        };
        let objects = self.objects.iter().filter(|(name, _)| taken.contains(*name) && !is_torn(name));
        let mut excerpt = Self {
            objects: objects.map(|(_, object)| object.clone()).collect(),
            code: self.code.clone(),
            assets: self.assets.clone(),
            expansions: self.expansions.clone(),
            ..Self::default()
        };
        excerpt.expansions.retain(|name| taken.contains(name));
        excerpt.embed_scripts(|_| true);
        excerpt
    }

    /// Adds copies of an excerpt's objects under free names, and returns those, but for members. References among them go to the
    /// copies, others stay as they are, and what refers to something that this scene lacks is left out.
    ///
    /// The copy of a part that is attached to a body outside the excerpt gets no controls, but shares the original's.
    pub(crate) fn paste(&mut self, excerpt: &Self) -> Vec<String> {
        let mut copy = excerpt.clone();
        let is_outside =
            |body: &str| !excerpt.has(body) && self.body(body).is_some_and(|body| body.kind != BodyKind::Static);
        let is_part = excerpt.joints().any(|joint| joint.body.as_deref().is_some_and(is_outside));
        if is_part {
            copy.delete(excerpt.controls().map(|control| control.name.clone()).filter(|name| self.has(name)));
        }
        let references = excerpt.objects.values().flat_map(|object| object.references());
        copy.delete(
            references
                .filter(|name| !excerpt.has(name) && !self.has(name) && find_preset(&self.objects, name).is_none()),
        );
        let mut renames = Renames::new();
        let mut given: HashSet<String> = copy.objects.keys().cloned().collect();
        for name in copy.objects.keys().filter(|name| !copy.is_member(name)) {
            let is_blocked = |candidate: &str| copy.instance(name).is_some() && self.has_names_under(candidate);
            if !self.has(name) && !self.is_member(name) && !is_blocked(name) {
                continue;
            }
            let free = self.free_name(name, |candidate| given.contains(candidate) || is_blocked(candidate));
            given.insert(free.clone());
            renames.insert(name.clone(), free);
        }
        if is_part {
            self.share_controls(&renames);
        }
        self.adopt_assets(&mut copy);
        copy.apply_renames(&renames);
        self.objects.extend(copy.objects.values().cloned());
        self.expansions.extend(&copy.expansions);
        copy.objects.keys().filter(|name| !copy.is_member(name)).cloned().collect()
    }

    /// Gives each output to an original a twin that goes to its copy.
    fn share_controls(&mut self, copies: &Renames) {
        let names: Vec<String> =
            self.controls().map(|control| control.name.clone()).filter(|name| !self.is_member(name)).collect();
        for name in names {
            if let Some(Object::Control(control)) = self.object_mut(&name) {
                let mut twins = control.outputs.clone();
                twins.retain(|output| copies.contains_key(head(&output.path)));
                twins.iter_mut().for_each(|output| follow(&mut output.path, copies));
                control.outputs.append(&mut twins);
            }
        }
    }
}
