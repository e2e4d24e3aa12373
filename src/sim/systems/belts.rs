//! Gives each body its conveyors, and keeps count of how far they have run.

use indexmap::IndexMap;

use super::rekey::{rekey, replace_name};
use crate::physics::{Belt, BodyId, World};
use crate::scene::Conveyor;
use crate::sim::registry::Registry;
use crate::sim::translate;

/// By the conveyor's name.
#[derive(Clone, Default)]
pub struct Belts(IndexMap<String, RunningBelt>);

#[derive(Clone)]
struct RunningBelt {
    /// The name of the body whose surface moves.
    host: String,
    /// `None` while it is disabled.
    belt: Option<Belt>,
    /// How far its surface has moved, in m.
    travel: f64,
}

impl Belts {
    /// Adds a conveyor, or takes its changed keys.
    pub fn update(&mut self, conveyor: &Conveyor, world: &mut World, registry: &Registry) {
        let belt = conveyor.enabled.then(|| translate::belt(conveyor));
        match self.0.get_mut(&conveyor.name) {
            Some(running) if running.host == conveyor.body => running.belt = belt,
            Some(running) => {
                running.belt = belt;
                let old_host = std::mem::replace(&mut running.host, conveyor.body.clone());
                self.install_on(&old_host, world, registry);
            }
            None => {
                _ = self.0.insert(conveyor.name.clone(), RunningBelt { host: conveyor.body.clone(), belt, travel: 0.0 })
            }
        }
        self.install_on(&conveyor.body, world, registry);
    }

    pub fn remove(&mut self, name: &str, world: &mut World, registry: &Registry) {
        if let Some(old) = self.0.shift_remove(name) {
            self.install_on(&old.host, world, registry);
        }
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.0, old, new);
        replace_name(self.0.values_mut().map(|running| &mut running.host), old, new);
    }

    /// Tells the physics core all the enabled belts of one body.
    fn install_on(&self, host: &str, world: &mut World, registry: &Registry) {
        if let Some(id) = registry.body(host) {
            let own = self.0.values().filter(|running| running.host == host);
            world.set_belts(id, own.filter_map(|running| running.belt.as_ref()));
        }
    }

    /// Counts a step of `duration` seconds.
    pub fn advance(&mut self, duration: f64) {
        for RunningBelt { belt, travel, .. } in self.0.values_mut() {
            *travel += belt.as_ref().map_or(0.0, |belt| belt.speed * duration);
        }
    }

    /// How far a conveyor's surface has moved, in m.
    pub fn travel(&self, name: &str) -> f64 {
        self.0.get(name).map_or(0.0, |running| running.travel)
    }

    /// The enabled belts, each with its body and its travel.
    pub fn enabled(&self, registry: &Registry) -> impl DoubleEndedIterator<Item = (BodyId, &Belt, f64)> {
        self.0
            .values()
            .filter_map(|running| Some((registry.body(&running.host)?, running.belt.as_ref()?, running.travel)))
    }
}
