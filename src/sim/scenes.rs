//! The two versions of the scene that a sim keeps, and merging edits of the one into the other.

use std::sync::Arc;

use crate::scene::{Field, Object, Scene, Subject, WorldSettings};

#[derive(Clone, Default)]
pub struct Scenes {
    /// The scene as it was last synced.
    authored: Scene,
    /// The authored scene with all that controls, cues, scripts and paths have changed since.
    live: Scene,
}

impl Scenes {
    pub fn authored(&self) -> &Scene {
        &self.authored
    }

    pub fn live(&self) -> &Scene {
        &self.live
    }

    pub fn live_mut(&mut self) -> &mut Scene {
        &mut self.live
    }

    /// Whether either scene has the name. A spawned copy must avoid both, or an edit of the document's object of that
    /// name would be applied to the copy.
    pub fn is_name_taken(&self, name: &str) -> bool {
        self.live.has(name) || self.authored.has(name)
    }

    /// Takes a new authored scene, and returns the old one. The live scene gets its view, cues, scripts' text,
    /// expansions and assets.
    pub fn replace_authored(&mut self, scene: &Scene) -> Scene {
        (self.live.view, self.live.cues, self.live.code) = (scene.view.clone(), scene.cues.clone(), scene.code.clone());
        (self.live.expansions, self.live.assets) = (scene.expansions.clone(), scene.assets.clone());
        std::mem::replace(&mut self.authored, scene.clone())
    }

    /// Copies to the live scene the world's settings that differ from `old`. Returns whether there were any.
    pub fn merge_settings(&mut self, old: &WorldSettings) -> bool {
        let Some(changes) = self.authored.world.value().changes_from(&old.value()) else { return false };
        self.live.assign(&Subject::World, "", &changes).expect("a valid scene's settings are valid");
        true
    }

    /// Changes in the live object `running` the keys that an edit changed from `before` to `after`. If the mixture is
    /// invalid, `after` replaces it whole. Returns whether the edit moved a body's starting pose.
    pub fn merge_edit(&mut self, running: &Object, before: &Object, after: &Arc<Object>) -> bool {
        let mut merged = running.clone();
        merged.follow_edit(before, after);
        let new_start = after.start().filter(|new| before.start().is_some_and(|old| old.pose != new.pose));
        if let Some(start) = new_start {
            merged.change_start(|_| start);
        }
        self.live.objects.insert(if self.live.accepts(&merged) { Arc::new(merged) } else { after.clone() });
        new_start.is_some()
    }

    /// If both scenes have the very same objects, lets them share one list, as is the case after loading.
    pub fn share_objects(&mut self) {
        let (live, authored) = (&self.live.objects, &self.authored.objects);
        if live.keys().eq(authored.keys()) && live.apart_from(authored).next().is_none() {
            self.live.objects = authored.clone();
        }
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        let renames = [(old.to_owned(), new.to_owned())].into();
        [&mut self.authored, &mut self.live].into_iter().for_each(|scene| scene.apply_renames(&renames));
    }

    /// An upper bound on the bytes that a clone of the sim keeps for the objects. `shape_count` takes an object's name.
    pub fn footprint(&self, shape_count: impl Fn(&str) -> usize) -> usize {
        /// An object's entries in the scenes and in the maps by name, without the letters of that name.
        const PER_OBJECT: usize = 512;
        /// An object that has been changed or made while running, and each of its shapes.
        const PER_CHANGE: usize = 2048;
        const PER_SHAPE: usize = 512;
        let changed = self.live.objects.apart_from(&self.authored.objects);
        let entries = self.live.objects.keys().map(|name| PER_OBJECT + 6 * name.len());
        entries.chain(changed.map(|(_, object)| PER_CHANGE + PER_SHAPE * shape_count(object.name()))).sum()
    }
}
