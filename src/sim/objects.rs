//! Changes to the objects of a running scene: setting a key, adding a copy and removing an object.
//!
//! Each is made in the live scene first, where it is checked, and then passed on to the physics core and the systems.

use std::sync::Arc;

use super::Sim;
use super::readings::state_of;
use super::registry::Handle;
use super::translate::{self, Previous, WorldBuilder};
use crate::scene::{KeyHandle, Kind, Object, Path, PathError, Subject, Value, mass_warning};

impl Sim {
    /// As [`Self::set`], but not recorded as an input. It is for what the scene does to itself.
    pub(super) fn assign(&mut self, path: &str, value: Value) -> Result<(), PathError> {
        let path = Path::parse(path)?;
        let place = self.scenes.live().objects.place_of(path.name);
        let previous = place.and_then(|place| self.read_back_state(place));
        // To set one part of a vector that the physics core worked out, the other parts must be in the scene.
        let worked_out = self.reader().keys_in_effect(&path).filter(|_| path.keys.len() > 1);
        if let Some(keys) = worked_out {
            self.scenes.live().check_key(&path, &value)?;
            self.scenes.live_mut().assign(&Subject::Object(path.name.into()), "", &keys)?;
        }
        let old_warning = self.mass_warning_at(place);
        self.scenes.live_mut().set(&path, &value)?;
        self.log_new_mass_warning(place, old_warning);
        if !is_numeric(&value) {
            self.systems.unbind();
        }
        match place {
            Some(place) => self.apply(place, previous),
            None => self.apply_settings(),
        }
        Ok(())
    }

    /// As [`Self::assign`], through a resolved path. Returns whether the value was accepted.
    pub(super) fn assign_number(&mut self, key: &KeyHandle, value: f64) -> bool {
        let previous = key.place().and_then(|place| self.read_back_state(place));
        let watched = key.place().filter(|_| key.is_in_inertia());
        let old_warning = self.mass_warning_at(watched);
        let is_accepted = key.set(self.scenes.live_mut(), value);
        self.log_new_mass_warning(watched, old_warning);
        match key.place() {
            _ if !is_accepted => {}
            Some(place) => self.apply(place, previous.map(|previous| previous.with_same_shapes(!key.is_in_shape()))),
            None => self.apply_settings(),
        }
        is_accepted
    }

    fn mass_warning_at(&self, place: Option<usize>) -> Option<String> {
        let Object::Body(body) = &**self.scenes.live().objects.at(place?)? else { return None };
        mass_warning(body).map(|(_, cause)| cause)
    }

    fn log_new_mass_warning(&mut self, place: Option<usize>, old: Option<String>) {
        if let Some(cause) = self.mass_warning_at(place).filter(|new| Some(new) != old.as_ref()) {
            self.log.add_line(&self.clock, cause);
        }
    }

    /// Copies a body's present pose and velocity, or a rope's length, from the physics core into the live scene, so
    /// that setting one part of them keeps the other parts. Returns the object as it then is.
    pub(super) fn read_back_state(&mut self, place: usize) -> Option<Previous> {
        let objects = &mut self.scenes.live_mut().objects;
        let object = objects.at(place)?;
        let has_state = matches!(**object, Object::Body(_) | Object::SoftBody(_) | Object::Rope(_));
        if let Some(handle) = has_state.then(|| self.registry.handle(object.name())).flatten() {
            match (Arc::make_mut(objects.at_mut(place)), handle) {
                (object, Handle::Body(id)) => object.change_start(|_| state_of(self.world.body(id))),
                (Object::Rope(rope), Handle::Rope(id)) => rope.length = Some(self.world.rope(id).length()),
                _ => {}
            }
        }
        objects.at(place).map(|object| Previous::of(object))
    }

    pub(super) fn apply_settings(&mut self) {
        let settings = &self.scenes.live().world;
        self.clock.set_rate(settings.rate);
        self.world.set_settings(translate::settings(settings));
    }

    /// Makes the physics core and the systems match the live scene's object at `place`. A new one has no `previous`.
    pub(super) fn apply(&mut self, place: usize, previous: Option<Previous>) {
        let Self { scenes, world, registry, systems, visuals, .. } = self;
        let scene = scenes.live();
        let Some(object) = scene.objects.at(place).cloned() else { return };
        let mut builder = WorldBuilder { scene, world, registry, visuals, inaccuracies: Vec::new() };
        match &*object {
            Object::Body(body) => {
                builder.update_body(&object, previous);
                systems.trails.update(body, scenes.authored());
                builder.inaccuracies.into_iter().for_each(|text| self.log.add_inaccuracy_once(&self.clock, text));
            }
            Object::SoftBody(_) => builder.update_body(&object, previous),
            Object::Joint(_) | Object::Rope(_) if !object.is_enabled() => self.remove_from_world(object.name()),
            Object::Joint(joint) => {
                // A joint with no `previous` is new to the scene, so that no coupling has it yet.
                if builder.update_joint(joint) && previous.is_some() {
                    self.apply_couplings_of(&joint.name);
                }
            }
            Object::Coupling(coupling) => {
                if !builder.update_coupling(coupling) {
                    self.remove_from_world(&coupling.name);
                }
            }
            Object::Rope(rope) => builder.update_rope(rope, previous),
            Object::Trigger(trigger) => {
                builder.update_trigger(trigger, previous);
                systems.triggers.update(trigger);
            }
            Object::Conveyor(conveyor) => systems.belts.update(conveyor, world, registry),
            Object::Control(control) => systems.controls.add(control),
            Object::Crane(crane) => systems.cranes.add(&crane.name),
            Object::Spawner(spawner) => systems.spawners.update(spawner),
            Object::Script(script) => systems.scripts.update(script, scene),
            Object::Preset(preset) => self.apply_preset(&preset.name),
            Object::Instance(_) | Object::Readout(_) => {}
        }
    }

    fn apply_couplings_of(&mut self, joint: &str) {
        let names: Vec<String> = self.scene().couplings_of(joint).map(|coupling| coupling.name.clone()).collect();
        names.iter().for_each(|name| self.apply_by_name(name, None));
    }

    /// Updates every object that uses a collision preset.
    fn apply_preset(&mut self, name: &str) {
        let objects = self.scenes.live().objects.clone();
        let uses_it = |object: &&Object| object.collision().is_some_and(|own| own.preset.as_deref() == Some(name));
        for object in objects.of_kinds(&[Kind::Body, Kind::SoftBody, Kind::Rope, Kind::Trigger]).filter(uses_it) {
            self.apply_by_name(object.name(), Some(Previous::of(object)));
        }
    }

    pub(super) fn apply_by_name(&mut self, name: &str, previous: Option<Previous>) {
        if let Some(place) = self.scenes.live().objects.place_of(name) {
            self.apply(place, previous);
        }
    }

    /// Adds a copy of the body `original`, with the keys of the table `changes`, and returns its name.
    pub(super) fn spawn(&mut self, original: &str, changes: &Value) -> Result<String, PathError> {
        self.systems.spawners.check_copy_limit()?;
        self.scenes.live().named(original)?;
        let name = self.systems.spawners.name_for_copy(original, |name| self.scenes.is_name_taken(name));
        let name = self.scenes.live_mut().add_copy(original, name, changes)?;
        self.systems.unbind();
        self.apply_by_name(&name, None);
        self.systems.spawners.add_copy(name.clone());
        Ok(name)
    }

    /// Adds the slings that latches have asked for, and removes those that they have let go of.
    pub(super) fn change_gear(&mut self) {
        let changes = self.systems.controls.take_gear();
        for name in &changes.removed {
            // An edit may have given the name to an object of the document since.
            if !self.scenes.authored().has(name) {
                self.discard(name);
            }
        }
        for object in changes.added.into_iter().map(Arc::new) {
            self.scenes.live_mut().objects.insert(object.clone());
            self.systems.unbind();
            self.apply_by_name(object.name(), None);
        }
    }

    /// Removes an object at the request of a cue or a script, with all that is attached to it.
    pub(super) fn remove(&mut self, name: &str) -> Result<(), PathError> {
        self.scenes.live().check_removal(name)?;
        self.discard(name);
        Ok(())
    }

    /// Removes an object of any kind, if it exists, with all that is attached to it.
    pub(super) fn discard(&mut self, name: &str) {
        let Self { world, registry, systems, clock, log, .. } = self;
        systems.controls.release_latches_on(name, world, registry, &mut |event| log.add(clock, event));
        if systems.mouse_joint.body().is_some_and(|body| registry.body_name(body) == name) {
            systems.mouse_joint.release(world);
        }
        for object in self.scenes.live_mut().remove(name) {
            self.systems.remove(object.name(), &mut self.world, &self.registry);
            self.remove_from_world(object.name());
        }
        self.systems.unbind();
        self.measure_cranes(0.0);
    }

    fn remove_from_world(&mut self, name: &str) {
        let Some(handle) = self.registry.unlist(name) else { return };
        match handle {
            Handle::Body(id) => self.world.remove_body(id),
            Handle::Joint(id) => {
                let couplings = self.world.couplings_of(id).filter_map(|id| self.registry.name(Handle::Coupling(id)));
                couplings.map(str::to_owned).collect::<Vec<_>>().iter().for_each(|name| self.remove_from_world(name));
                self.world.remove_joint(id)
            }
            Handle::Coupling(id) => self.world.remove_coupling(id),
            Handle::Rope(id) => self.world.remove_rope(id),
            Handle::Trigger(id) => self.world.remove_trigger(id),
        }
        // A removal ends visits to triggers. Those events are reported while the name and the shapes are still known.
        let events = self.world.take_events();
        self.report(events);
        self.registry.forget(handle);
        self.visuals.remove(handle);
        self.systems.triggers.remove(name);
    }
}

/// Whether the value is a number, a vector or a rotation. Setting one leaves every resolved handle valid.
fn is_numeric(value: &Value) -> bool {
    match value {
        Value::Number(_) => true,
        Value::List(parts) => !parts.is_empty() && parts.iter().all(|part| part.number().is_some()),
        _ => false,
    }
}
