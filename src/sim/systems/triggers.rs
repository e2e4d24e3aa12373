//! Names the entries to triggers and the exits from them, and queues them for the scripts.

use indexmap::IndexMap;

use super::rekey::{rekey, replace_name};
use crate::geometry::Shape;
use crate::physics::{TriggerId, Visit};
use crate::scene::Trigger;
use crate::sim::event::EventKind;
use crate::sim::registry::{Handle, Registry};
use crate::sim::visuals::Visuals;

#[derive(Clone, Default)]
pub struct Triggers {
    /// Each trigger's name, with the name of the body that it rides on.
    carriers: IndexMap<String, Option<String>>,
    /// By the name of each trigger that has been entered: how often.
    entries: IndexMap<String, u64>,
    /// The entries and exits that the scripts have not been told of yet.
    crossings: Vec<Crossing>,
}

/// An entry or exit, as a script is told of it.
#[derive(Clone)]
pub struct Crossing {
    /// The trigger's name, and then the visiting body's.
    pub names: [String; 2],
    /// For each of the two, the type of the shape that touched, and its index in that object's `shapes`.
    pub shapes: [(&'static str, usize); 2],
    /// The body that the trigger rides on.
    pub carrier: Option<String>,
    pub is_entry: bool,
}

impl Triggers {
    /// Adds a trigger, or takes its changed keys.
    pub fn update(&mut self, trigger: &Trigger) {
        if self.carriers.get(&trigger.name) != Some(&trigger.body) {
            self.carriers.insert(trigger.name.clone(), trigger.body.clone());
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.carriers.shift_remove(name);
        self.entries.shift_remove(name);
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.carriers, old, new);
        rekey(&mut self.entries, old, new);
        replace_name(self.carriers.values_mut().flatten(), old, new);
    }

    pub fn entries(&self, trigger: &str) -> u64 {
        self.entries.get(trigger).copied().unwrap_or(0)
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.carriers.keys().map(String::as_str)
    }

    /// Queues an entry or exit for the scripts, and returns its event.
    pub fn add_crossing(
        &mut self,
        trigger: TriggerId,
        visit: Visit,
        is_entry: bool,
        registry: &Registry,
        visuals: &Visuals,
    ) -> Option<EventKind> {
        let handles = [Handle::Trigger(trigger), Handle::Body(visit.body)];
        let names = [registry.name(handles[0])?.to_owned(), registry.name(handles[1])?.to_owned()];
        // A removed object is already gone from the scene, but its visuals still list its shapes.
        let shapes = [0, 1].map(|side| {
            let shapes = visuals.shapes(handles[side]).iter().enumerate();
            let mut by_collider = shapes.flat_map(|own| std::iter::repeat_n(own, own.1.colliders.into()));
            by_collider
                .nth(visit.colliders[side])
                .map_or(("none", 0), |(index, visual)| (type_of(&visual.shape), index))
        });
        let [trigger, body] = names.clone();
        self.crossings.push(Crossing { names, shapes, carrier: self.carriers.get(&trigger)?.clone(), is_entry });
        *self.entries.entry(trigger.clone()).or_default() += u64::from(is_entry);
        Some(if is_entry { EventKind::Enter { trigger, body } } else { EventKind::Exit { trigger, body } })
    }

    pub fn take_crossings(&mut self) -> Vec<Crossing> {
        std::mem::take(&mut self.crossings)
    }
}

fn type_of(shape: &Shape) -> &'static str {
    match shape {
        Shape::Box { .. } => "box",
        Shape::Sphere { .. } => "sphere",
        Shape::Capsule { .. } => "capsule",
        Shape::Cylinder { .. } => "cylinder",
        Shape::Hull(_) => "hull",
        Shape::Mesh(own) if own.mesh.is_ground => "heightfield",
        Shape::Mesh(_) | Shape::Triangle(_) => "mesh",
    }
}
