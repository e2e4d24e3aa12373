//! Carries changes in the scene over to the physics core, touching only what changed.

use std::sync::Arc;

use super::{Clock, Handle, Sim, translate};
use crate::geometry::Pose;
use crate::physics::BodyId;
use crate::scene::{Body, Joint, Object, PathError, Rope, Scene};

impl Sim {
    /// Applies the differences between `scene` and the scene last given. All else goes on undisturbed.
    pub fn sync(&mut self, scene: &Scene) {
        let old = std::mem::replace(&mut self.authored, scene.clone());
        let same_kind = |a: &Object, b: &Object| std::mem::discriminant(a) == std::mem::discriminant(b);
        for (name, object) in old.objects.iter().rev() {
            if !scene.object(name).is_some_and(|new| same_kind(new, object)) {
                self.discard(name);
            }
        }
        if old.world != scene.world {
            let old_rate = std::mem::replace(&mut self.live.world, scene.world.clone()).rate;
            self.realize_settings(old_rate);
        }
        (self.live.view, self.live.cues) = (scene.view.clone(), scene.cues.clone());
        for (name, object) in &scene.objects {
            let before = old.objects.get(name).filter(|before| same_kind(before, object));
            let is_missing_a_body = || object.bodies().any(|body| self.live.body(body).is_none());
            if before != Some(object) && !is_missing_a_body() {
                self.live.objects.insert(name.clone(), object.clone());
                self.flights.shift_remove(name);
                self.realize(name, before.map(|before| &**before));
            }
        }
    }

    /// Removes an object, with the joints and ropes that hang on it.
    pub(super) fn remove(&mut self, name: &str) -> Result<(), PathError> {
        self.live.check_removal(name)?;
        self.discard(name);
        Ok(())
    }

    fn discard(&mut self, name: &str) {
        self.release_latches_on(name);
        for object in self.live.remove(name) {
            self.controls.shift_remove(object.name());
            self.flights.shift_remove(object.name());
            self.drop_handle(object.name());
        }
    }

    fn drop_handle(&mut self, name: &str) {
        match self.handles.remove(name) {
            Some(Handle::Body(id, _)) => self.world.remove_body(id),
            Some(Handle::Joint(id)) => self.world.remove_joint(id),
            Some(Handle::Rope(id)) => self.world.remove_rope(id),
            None => {}
        }
    }

    /// Copies an object's present state into the live scene, so that setting a part of it keeps the other parts.
    pub(super) fn refresh(&mut self, name: &str) {
        let Some(handle) = self.handles.get(name).filter(|handle| !matches!(handle, Handle::Joint(_))) else { return };
        match (Arc::make_mut(&mut self.live.objects[name]), handle) {
            (Object::Body(body), Handle::Body(id, _)) => {
                let now = super::readings::of_body(self.world.body(*id));
                (body.position, body.rotation) = (now.position, now.rotation);
                (body.velocity, body.angular_velocity) = (now.velocity, now.angular_velocity);
            }
            (Object::Rope(rope), Handle::Rope(id)) => rope.length = Some(self.world.rope(*id).length()),
            _ => {}
        }
    }

    pub(super) fn realize_settings(&mut self, old_rate: f64) {
        let Clock { step, base_step, base_time } = self.clock;
        if self.live.world.rate != old_rate {
            self.clock = Clock { step, base_step: step, base_time: base_time + (step - base_step) as f64 / old_rate };
        }
        self.world.set_settings(translate::settings(&self.live.world));
    }

    /// Makes the physics core match the live object `name`, which was `old` before.
    pub(super) fn realize(&mut self, name: &str, old: Option<&Object>) {
        match (&*self.live.objects[name].clone(), old) {
            (Object::Body(body), Some(Object::Body(old))) => self.realize_body(body, Some(old)),
            (Object::Body(body), _) => self.realize_body(body, None),
            (Object::Joint(joint), _) => self.realize_joint(joint),
            (Object::Rope(rope), Some(Object::Rope(old))) => self.realize_rope(rope, old.length != rope.length),
            (Object::Rope(rope), _) => self.realize_rope(rope, true),
            (Object::Control(_), _) => _ = self.controls.entry(name.to_owned()).or_default(),
            (Object::Preset(_), _) => {
                for object in self.live.objects.clone().values() {
                    match &**object {
                        Object::Body(body) if body.collision.preset.as_deref() == Some(name) => {
                            self.realize_body(body, Some(body))
                        }
                        _ => {}
                    }
                }
            }
            (Object::Readout(_), _) => {}
        }
    }

    fn realize_body(&mut self, body: &Body, old: Option<&Body>) {
        let (looks, pose) = (translate::looks(body), Pose::new(body.position, body.rotation));
        let (def, spin) = (translate::body(body, &looks, &self.live), body.angular_velocity.map(f64::to_radians));
        let id = match (self.find_body(&body.name), old) {
            (Some(id), Some(old)) => {
                self.world.redefine_body(id, def);
                if (old.position, old.rotation) != (body.position, body.rotation) {
                    self.world.place_body(id, pose);
                }
                if (old.velocity, old.angular_velocity) != (body.velocity, body.angular_velocity) {
                    self.world.set_velocity(id, body.velocity, spin);
                }
                id
            }
            _ => {
                let id = self.world.add_body(def, pose);
                self.world.set_velocity(id, body.velocity, spin);
                id
            }
        };
        self.handles.insert(body.name.clone(), Handle::Body(id, looks));
        self.realize_flight(body);
    }

    fn realize_joint(&mut self, joint: &Joint) {
        let def = translate::joint(joint, |name| self.body_or_world(name));
        match self.handles.get(&joint.name) {
            _ if !joint.enabled => self.drop_handle(&joint.name),
            Some(&Handle::Joint(id)) => self.world.redefine_joint(id, def),
            _ => _ = self.handles.insert(joint.name.clone(), Handle::Joint(self.world.add_joint(def))),
        }
    }

    fn realize_rope(&mut self, rope: &Rope, length_changed: bool) {
        let def = translate::rope(rope, |name| self.body_or_world(name));
        match self.handles.get(&rope.name) {
            _ if !rope.enabled => self.drop_handle(&rope.name),
            Some(&Handle::Rope(id)) => self.world.redefine_rope(id, def, rope.length.filter(|_| length_changed)),
            _ => _ = self.handles.insert(rope.name.clone(), Handle::Rope(self.world.add_rope(def, rope.length))),
        }
    }

    pub(crate) fn find_body(&self, name: &str) -> Option<BodyId> {
        match self.handles.get(name)? {
            Handle::Body(id, _) => Some(*id),
            _ => None,
        }
    }

    fn body_or_world(&self, name: Option<&str>) -> BodyId {
        name.and_then(|name| self.find_body(name)).unwrap_or(self.world.origin())
    }
}
