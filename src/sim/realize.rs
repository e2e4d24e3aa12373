//! Makes the physics core match one object of the live scene.

use std::sync::Arc;

use super::{Clock, ControlState, Handle, Look, Sim, translate};
use crate::physics::{BodyDef, BodyId};
use crate::scene::{Joint, Kind, Object, PathError, Rope, Start, Trigger};

impl Sim {
    /// Removes an object, with all that hangs on it.
    pub(super) fn remove(&mut self, name: &str) -> Result<(), PathError> {
        self.live.check_removal(name)?;
        self.discard(name);
        Ok(())
    }

    pub(super) fn discard(&mut self, name: &str) {
        self.release_latches_on(name);
        if self.grip.as_ref().is_some_and(|grip| self.name_of(grip.body) == name) {
            self.drop_grip();
        }
        for object in self.live.remove(name) {
            self.controls.shift_remove(object.name());
            self.cranes.shift_remove(object.name());
            self.flights.shift_remove(object.name());
            self.scripts.shift_remove(object.name());
            self.spawning.forget(object.name());
            self.drop_conveyor(object.name());
            self.drop_handle(object.name());
        }
        self.survey_cranes(0.0);
    }

    fn add_handle(&mut self, name: &str, handle: Handle) {
        Arc::make_mut(&mut self.handles).insert(name.to_owned(), handle);
        Arc::make_mut(&mut self.names).insert(handle, name.to_owned());
    }

    fn drop_handle(&mut self, name: &str) {
        let Some(&handle) = self.handles.get(name) else { return };
        Arc::make_mut(&mut self.handles).remove(name);
        match handle {
            Handle::Body(id) => self.world.remove_body(id),
            Handle::Joint(id) => self.world.remove_joint(id),
            Handle::Rope(id) => self.world.remove_rope(id),
            Handle::Trigger(id) => self.world.remove_trigger(id),
        }
        self.collect_events();
        Arc::make_mut(&mut self.names).remove(&handle);
        match handle {
            Handle::Body(id) => self.figures[id.index()] = None,
            Handle::Trigger(id) => _ = self.trigger_looks.remove(&id),
            Handle::Joint(_) | Handle::Rope(_) => {}
        }
        self.triggers.shift_remove(name);
    }

    /// Copies an object's present state into the live scene, so that setting a part of it keeps the other parts.
    pub(super) fn refresh(&mut self, name: &str) {
        let Some(handle) = self.handles.get(name).filter(|handle| matches!(handle, Handle::Body(_) | Handle::Rope(_)))
        else {
            return;
        };
        match (self.live.object_mut(name), handle) {
            (Some(object), Handle::Body(id)) => {
                let now = super::readings::state_of(self.world.body(*id));
                object.change_start(|_| now);
            }
            (Some(Object::Rope(rope)), Handle::Rope(id)) => rope.length = Some(self.world.rope(*id).length()),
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
        let object = self.live.objects[name].clone();
        match (&*object, old) {
            (Object::Body(body), _) => {
                let looks = self.recent_looks.share(translate::looks(&body.shapes, body.color, body.finish));
                self.realize_body(&object, old, translate::body(body, &looks, &self.live), looks);
                self.realize_flight(body);
            }
            (Object::SoftBody(soft), _) => {
                let looks = translate::looks(std::slice::from_ref(&soft.shape), soft.color, None);
                let carrier = |name: Option<&str>| name.map_or(Some(self.world.origin()), |name| self.find_body(name));
                self.realize_body(&object, old, translate::soft_body(soft, &looks, &self.live, carrier), looks);
            }
            (Object::Joint(joint), _) => self.realize_joint(joint),
            (Object::Rope(rope), Some(Object::Rope(old))) => self.realize_rope(rope, old.length != rope.length),
            (Object::Rope(rope), _) => self.realize_rope(rope, true),
            (Object::Control(control), _) => {
                _ = self.controls.entry(name.to_owned()).or_insert_with(|| ControlState::new(control))
            }
            (Object::Crane(_), _) => _ = self.cranes.entry(name.to_owned()).or_default(),
            (Object::Conveyor(conveyor), _) => self.realize_conveyor(conveyor),
            (Object::Trigger(trigger), _) => self.realize_trigger(trigger),
            (Object::Spawner(spawner), _) => self.spawning.realize(spawner),
            (Object::Script(script), _) => self.realize_script(script),
            (Object::Preset(_), _) => {
                for object in self.live.objects.clone().of_kinds(&[Kind::Body, Kind::SoftBody, Kind::Trigger]) {
                    let collision = match object {
                        Object::Body(body) => &body.collision,
                        Object::SoftBody(soft) => &soft.collision,
                        Object::Trigger(trigger) => &trigger.collision,
                        _ => continue,
                    };
                    if collision.preset.as_deref() == Some(name) {
                        self.realize(object.name(), Some(object));
                    }
                }
            }
            (Object::Readout(_), _) => {}
        }
    }

    /// For a rigid or a soft one.
    fn realize_body(&mut self, body: &Object, old: Option<&Object>, def: BodyDef, looks: Arc<[Look]>) {
        let Some(Start { pose, velocity, angular_velocity }) = body.start() else { return };
        let spin = angular_velocity.map(f64::to_radians);
        let id = match (self.find_body(body.name()), old.and_then(Object::start)) {
            (Some(id), Some(old)) => {
                self.world.redefine_body(id, def);
                if old.pose != pose {
                    self.world.place_body(id, pose);
                }
                if (old.velocity, old.angular_velocity) != (velocity, angular_velocity) {
                    self.world.set_velocity(id, velocity, spin);
                }
                id
            }
            _ => {
                let id = self.world.add_body(def, pose);
                self.world.set_velocity(id, velocity, spin);
                self.add_handle(body.name(), Handle::Body(id));
                id
            }
        };
        self.set_figure(id, body, looks);
    }

    fn realize_joint(&mut self, joint: &Joint) {
        let def = translate::joint(joint, |name| self.body_or_world(name));
        match self.handles.get(&joint.name) {
            _ if !joint.enabled => self.drop_handle(&joint.name),
            Some(&Handle::Joint(id)) => self.world.redefine_joint(id, def),
            _ => {
                let id = self.world.add_joint(def);
                self.add_handle(&joint.name, Handle::Joint(id));
            }
        }
    }

    fn realize_rope(&mut self, rope: &Rope, length_changed: bool) {
        let def = translate::rope(rope, |name| self.body_or_world(name));
        match self.handles.get(&rope.name) {
            _ if !rope.enabled => self.drop_handle(&rope.name),
            Some(&Handle::Rope(id)) => self.world.redefine_rope(id, def, rope.length.filter(|_| length_changed)),
            _ => {
                let id = self.world.add_rope(def, rope.length);
                self.add_handle(&rope.name, Handle::Rope(id));
            }
        }
    }

    fn realize_trigger(&mut self, trigger: &Trigger) {
        let looks = translate::looks(&trigger.shapes, trigger.color, None);
        let def = translate::trigger(trigger, &looks, self.body_or_world(trigger.body.as_deref()), &self.live);
        let id = match self.handles.get(&trigger.name) {
            Some(&Handle::Trigger(id)) => {
                self.world.redefine_trigger(id, def);
                id
            }
            _ => {
                let id = self.world.add_trigger(def);
                self.add_handle(&trigger.name, Handle::Trigger(id));
                id
            }
        };
        self.trigger_looks.insert(id, looks);
        self.triggers.insert(trigger.name.clone(), trigger.body.clone());
    }

    pub(crate) fn name_of(&self, body: BodyId) -> &str {
        self.names.get(&Handle::Body(body)).map_or("", String::as_str)
    }

    pub(crate) fn find_body(&self, name: &str) -> Option<BodyId> {
        match self.handles.get(name)? {
            Handle::Body(id) => Some(*id),
            _ => None,
        }
    }

    fn body_or_world(&self, name: Option<&str>) -> BodyId {
        name.and_then(|name| self.find_body(name)).unwrap_or(self.world.origin())
    }
}
