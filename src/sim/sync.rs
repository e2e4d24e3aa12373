//! Carries edits of the scene over to the running one, touching only what changed.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;

use super::{Handle, Happening, Input, Sim};
use crate::geometry::Pose;
use crate::scene::{Control, Field, Kind, Object, Scene, Subject, WorldSettings};

impl Sim {
    /// Applies the differences between `scene` and the scene last given. All else goes on undisturbed,
    /// and so do an edited object's other keys, whatever controls, cues and scripts have made of them.
    pub fn sync(&mut self, scene: &Scene) {
        if !self.authored.behaves_like(scene) {
            let unshared = scene.objects.footprint_beside(&self.authored.objects);
            self.record(|| Input::Sync(Box::new(scene.clone()), unshared));
        }
        if scene.warnings() != self.authored.warnings() {
            scene.warnings().iter().for_each(|text| self.note(Happening::Log { text: text.clone() }));
        }
        if let Some((old, new)) = self.authored.rename_to(scene) {
            self.rename(&old, &new);
        }
        let old = std::mem::replace(&mut self.authored, scene.clone());
        let was_running = !old.objects.is_empty();
        if !scene.objects.shares_names_with(&old.objects) {
            self.discard_outdated(&old, scene);
        }
        self.sync_world(&old.world, &scene.world);
        (self.live.view, self.live.cues, self.live.code) = (scene.view.clone(), scene.cues.clone(), scene.code.clone());
        let mut moved = HashSet::new();
        // A script's file may have changed, and a link's bodies may have moved.
        let doubtful = scene.objects.changed_or_of_kinds(&old.objects, &[Kind::Joint, Kind::Rope, Kind::Script]);
        for (object, is_changed) in &doubtful {
            let (name, bodies) = (object.name(), object.bodies());
            let is_edited =
                *is_changed || matches!(**object, Object::Script(_)) && old.code.get(name) != scene.code.get(name);
            let is_affected = is_edited || bodies.iter().any(|body| moved.contains(body));
            if !is_affected || bodies.iter().any(|body| self.live.body(body).is_none()) {
                continue;
            }
            let before = old.object(name).filter(|before| before.rank() == object.rank());
            if is_edited && self.take_edit(before, object) {
                moved.insert(name);
            }
            if was_running {
                self.seat(object, before, &old);
            }
        }
        let is_same = |live: &Scene| {
            live.objects.keys().eq(scene.objects.keys()) && live.objects.apart_from(&scene.objects).next().is_none()
        };
        if !was_running && is_same(&self.live) {
            // They are equal, and now share their memory too.
            self.live.objects = scene.objects.clone();
        }
        self.survey_cranes(0.0);
    }

    /// Discards what `new` no longer has, and each spawned copy that has to give way to a new object of its name.
    fn discard_outdated(&mut self, old: &Scene, new: &Scene) {
        let displaced: Vec<&String> = new
            .objects
            .keys()
            .filter(|name| !old.objects.is_empty() && !old.has(name) && self.live.has(name))
            .collect();
        let gone = old
            .objects
            .keys()
            .rev()
            .filter(|name| new.object(name).map(Object::rank) != old.object(name).map(Object::rank));
        gone.chain(displaced).for_each(|name| self.discard(name));
    }

    /// Takes a scene's view alone, which nothing in the simulation depends on.
    pub(crate) fn sync_view(&mut self, scene: &Scene) {
        self.live.view.clone_from(&scene.view);
    }

    fn sync_world(&mut self, old: &WorldSettings, new: &WorldSettings) {
        let old_rate = self.live.world.rate;
        if let Some(changes) = new.value().changes_from(&old.value()) {
            self.live.assign(&Subject::World, "", &changes).expect("a valid scene's settings are valid");
            self.realize_settings(old_rate);
        }
    }

    /// Returns whether it is a body whose start has moved, which also puts it there.
    fn take_edit(&mut self, before: Option<&Object>, object: &Arc<Object>) -> bool {
        let name = object.name();
        self.refresh(name);
        self.flights.shift_remove(name);
        let Some((before, running)) = before.zip(self.live.objects.get(name).cloned()) else {
            self.outputs.clear();
            self.live.objects.insert(object.clone());
            self.realize(name, None);
            return false;
        };
        let (mut edited, mut has_moved) = ((*running).clone(), false);
        edited.follow_edit(before, object);
        if let Some((old, new)) = before.start().zip(object.start())
            && old.pose != new.pose
        {
            edited.change_start(|_| new);
            has_moved = true;
        }
        if let (Object::Control(old), Object::Control(new)) = (before, &**object) {
            let start = |control: &Control| control.travel.as_ref().map(|travel| travel.start);
            if start(old) != start(new) {
                self.controls[name].reading.position = start(new).unwrap_or(0.0);
            }
            self.outputs.clear();
        }
        self.live.objects.insert(if self.live.accepts(&edited) { Arc::new(edited) } else { object.clone() });
        self.realize(name, Some(&running));
        has_moved
    }

    /// A joint or rope takes its measure from where its bodies start, so that it is the same after a reset.
    fn seat(&mut self, object: &Object, before: Option<&Object>, old: &Scene) {
        match (object, self.handles.get(object.name())) {
            (Object::Joint(joint), Some(&Handle::Joint(id))) if joint.enabled => {
                self.world.seat_joint(
                    id,
                    [&joint.body, &joint.connected_body].map(|body| self.authored.start_pose(body.as_deref())),
                );
            }
            (Object::Rope(rope), Some(&Handle::Rope(id))) if rope.length.is_none() => {
                let old_length =
                    if let Some(Object::Rope(rope)) = before { old.start_length(rope) } else { f64::INFINITY };
                let length = self.authored.start_length(rope);
                if (length - old_length).abs() > 1e-5 {
                    self.world.redefine_rope(id, self.world.rope(id).def().clone(), Some(length));
                }
            }
            _ => {}
        }
    }

    /// Puts a body somewhere, at rest, without changing its start.
    pub(crate) fn place(&mut self, name: &str, pose: Pose) {
        self.record(|| Input::Place(name.to_owned(), pose));
        if let Some(id) = self.find_body(name) {
            self.world.place_body(id, pose);
            if self.world.body(id).is_dynamic() {
                self.world.set_velocity(id, Default::default(), Default::default());
            }
        }
    }

    fn rename(&mut self, old: &str, new: &str) {
        if self.live.has(new) {
            self.discard(new);
        }
        let renames = [(old.to_owned(), new.to_owned())].into();
        [&mut self.authored, &mut self.live].into_iter().for_each(|scene| scene.apply_renames(&renames));
        let handles = Arc::make_mut(&mut self.handles);
        handles.remove(old).into_iter().for_each(|handle| _ = handles.insert(new.to_owned(), handle));
        self.rename_figure(new);
        rekey_in_place(&mut self.controls, old, new);
        rekey_in_place(&mut self.cranes, old, new);
        rekey_in_place(&mut self.flights, old, new);
        rekey_in_place(&mut self.belts, old, new);
        rekey_in_place(&mut self.triggers, old, new);
        rekey_in_place(&mut self.scripts, old, new);
        self.spawning.rename(old, new);
        self.outputs.clear();
        let held = self.controls.values_mut().flat_map(|control| &mut control.hold).flat_map(|hold| &mut hold.bodies);
        let hosts = self.belts.values_mut().map(|belt| &mut belt.host).chain(self.triggers.values_mut().flatten());
        Arc::make_mut(&mut self.names)
            .values_mut()
            .chain(held)
            .chain(hosts)
            .filter(|name| *name == old)
            .for_each(|name| new.clone_into(name));
        self.live.scripts().cloned().collect::<Vec<_>>().iter().for_each(|script| self.realize_script(script));
    }
}

pub(super) fn rekey_in_place<T>(map: &mut IndexMap<String, T>, old: &str, new: &str) {
    if let Some(index) = map.get_index_of(old) {
        _ = map.replace_index(index, new.to_owned());
    }
}
