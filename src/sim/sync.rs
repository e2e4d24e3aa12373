//! Carries edits of the document over to the running scene, touching only what changed.

use std::collections::HashSet;
use std::sync::Arc;

use super::Sim;
use super::event::Input;
use super::registry::Handle;
use crate::scene::{Kind, Object, Scene};

impl Sim {
    /// Applies the differences between `scene` and the scene last given. All else goes on undisturbed,
    /// and so do an edited object's other keys, whatever controls, cues and scripts have made of them.
    pub fn sync(&mut self, scene: &Scene) {
        let authored = self.scenes.authored();
        if !authored.behaves_like(scene) {
            let unshared = scene.objects.footprint_beside(&authored.objects);
            self.log.record(|| Input::Sync(Box::new(scene.clone()), unshared));
        }
        if let Some((old, new)) = authored.rename_to(scene) {
            self.rename(&old, &new);
        }
        let old = self.scenes.replace_authored(scene);
        if !scene.objects.shares_names_with(&old.objects) {
            self.discard_outdated(&old, scene);
        }
        if self.scenes.merge_settings(&old.world) {
            self.apply_settings();
        }
        if scene.warnings() != old.warnings() {
            scene.warnings().iter().for_each(|text| self.log.add_line(&self.clock, text.clone()));
        }
        self.sync_objects(&old, scene);
        if old.objects.is_empty() {
            self.scenes.share_objects();
        }
        self.world.lay_cables();
        self.systems.unbind();
        self.measure_cranes(0.0);
    }

    /// Takes only a scene's view, which nothing in the simulation depends on.
    pub(crate) fn sync_view(&mut self, scene: &Scene) {
        self.scenes.live_mut().view.clone_from(&scene.view);
    }

    /// Discards what `new` no longer has, and each spawned copy that has to give way to a new object of its name.
    fn discard_outdated(&mut self, old: &Scene, new: &Scene) {
        let displaced: Vec<&String> = new
            .objects
            .keys()
            .filter(|name| !old.objects.is_empty() && !old.has(name) && self.scenes.live().has(name))
            .collect();
        let gone = old
            .objects
            .keys()
            .rev()
            .filter(|name| new.object(name).map(Object::kind_index) != old.object(name).map(Object::kind_index));
        gone.chain(displaced).for_each(|name| self.discard(name));
    }

    fn sync_objects(&mut self, old: &Scene, new: &Scene) {
        let mut moved_bodies = HashSet::new();
        // An object that is itself unchanged may still be a script or a shape whose file changed, or a constraint
        // whose body moved.
        let has_new_models = new.assets.differs_from(&old.assets);
        let with_shapes: &[Kind] = if has_new_models { &[Kind::Body, Kind::Trigger] } else { &[] };
        let kinds = [with_shapes, &Kind::CONSTRAINTS[..], &[Kind::Script]].concat();
        let candidates = new.objects.changed_or_of_kinds(&old.objects, &kinds);
        for (object, is_changed) in &candidates {
            let (name, bodies) = (object.name(), object.bodies());
            let is_edited = *is_changed
                || matches!(**object, Object::Script(_)) && old.code.get(name) != new.code.get(name)
                || has_new_models && object.files().any(|file| new.assets.differs_at(file, &old.assets));
            let is_affected = is_edited || bodies.iter().any(|body| moved_bodies.contains(body));
            let live = self.scenes.live();
            if !is_affected
                || bodies.iter().any(|body| live.body(body).is_none())
                || object.joints().any(|joint| live.joint(joint).is_none())
            {
                continue;
            }
            let before = old.object(name).filter(|before| before.kind_index() == object.kind_index());
            if is_edited && self.apply_edit(before, object) {
                moved_bodies.insert(name);
            }
            if !old.objects.is_empty() {
                self.set_rest_state(object, before, old);
            }
        }
    }

    /// Adds a new object, or applies the edit from `before` to `after`. Returns whether a body's start was moved.
    fn apply_edit(&mut self, before: Option<&Object>, after: &Arc<Object>) -> bool {
        let name = after.name();
        let place = self.scenes.live().objects.place_of(name);
        let previous = place.and_then(|place| self.read_back_state(place));
        self.systems.trails.remove(name);
        let running = place.and_then(|place| self.scenes.live().objects.at(place)).cloned();
        let Some((before, running)) = before.zip(running) else {
            self.systems.controls.forget_outputs();
            self.scenes.live_mut().objects.insert(after.clone());
            self.apply_by_name(name, None);
            return false;
        };
        if let (Object::Control(old), Object::Control(new)) = (before, &**after) {
            self.systems.controls.follow_edit(old, new);
        }
        let has_moved = self.scenes.merge_edit(&running, before, after);
        self.apply_by_name(name, previous);
        has_moved
    }

    /// Measures a joint's rest pose, or a rope's default length, with the bodies at their starting poses and not where
    /// they are now. The constraint is then the same as it will be after a reset.
    fn set_rest_state(&mut self, object: &Object, before: Option<&Object>, old: &Scene) {
        match (object, self.registry.handle(object.name())) {
            (Object::Joint(joint), Some(Handle::Joint(id))) if joint.enabled => {
                self.world.set_joint_rest_frames(
                    id,
                    [&joint.body, &joint.connected_body].map(|body| self.scenes.authored().start_pose(body.as_deref())),
                );
            }
            (Object::Rope(rope), Some(Handle::Rope(id))) if rope.length.is_none() => {
                let old_length =
                    if let Some(Object::Rope(rope)) = before { old.start_length(rope) } else { f64::INFINITY };
                let length = self.scenes.authored().start_length(rope);
                if (length - old_length).abs() > 1e-5 {
                    self.world.redefine_rope(id, self.world.rope(id).def().clone(), Some(length));
                }
            }
            _ => {}
        }
    }

    fn rename(&mut self, old: &str, new: &str) {
        if self.scenes.live().has(new) {
            self.discard(new);
        }
        self.scenes.rename(old, new);
        self.registry.rename(old, new);
        if let Some(id) = self.registry.body(new) {
            self.visuals.rename_body(id, new);
        }
        self.systems.rename(old, new, self.scenes.live());
    }
}
