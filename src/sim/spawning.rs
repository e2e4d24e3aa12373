//! Copies of bodies, made by spawners and by scripts.

use std::collections::HashMap;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use indexmap::IndexMap;

use super::{Happening, Sim};
use crate::geometry::Pose;
use crate::scene::{Field, MAX_COPIES, Object, PathError, Spawner, Value};

#[derive(Clone, Default)]
pub struct Spawning {
    spawners: IndexMap<String, Schedule>,
    /// Each copy that exists, with the spawner that made it, if one did.
    copies: HashMap<String, Option<String>>,
    /// The number in the name of each original's last copy.
    numbers: HashMap<String, u64>,
}

#[derive(Clone)]
struct Schedule {
    /// Seconds until the next copy is due.
    wait: f64,
    count: usize,
    seed: f64,
    random: Rng,
}

impl Spawning {
    pub fn realize(&mut self, spawner: &Spawner) {
        let (seed, random) = (spawner.seed, Rng::with_seed(spawner.seed as u64));
        let schedule = self.spawners.entry(spawner.name.clone()).or_insert(Schedule {
            wait: 0.0,
            count: 0,
            seed,
            random: random.clone(),
        });
        schedule.wait = schedule.wait.min(spawner.interval);
        if schedule.seed != seed {
            (schedule.seed, schedule.random) = (seed, random);
        }
    }

    /// For any object that has been removed.
    pub fn forget(&mut self, name: &str) {
        self.spawners.shift_remove(name);
        if let Some(schedule) = self.copies.remove(name).flatten().and_then(|maker| self.spawners.get_mut(&maker)) {
            schedule.count = schedule.count.saturating_sub(1);
        }
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        super::sync::rekey_in_place(&mut self.spawners, old, new);
        self.copies.values_mut().flatten().filter(|maker| *maker == old).for_each(|maker| new.clone_into(maker));
    }

    pub fn count(&self, spawner: &str) -> usize {
        self.spawners.get(spawner).map_or(0, |schedule| schedule.count)
    }
}

impl Sim {
    /// Adds a copy of the body `original`, with the keys of the table `changes`, and returns its name.
    pub(super) fn spawn(&mut self, original: &str, changes: &Value) -> Result<String, PathError> {
        if self.spawning.copies.len() >= MAX_COPIES {
            return Err(PathError(format!("at most {MAX_COPIES} copies may exist at once")));
        }
        self.live.named(original)?;
        let number = self.spawning.numbers.entry(original.to_owned()).or_default();
        let name = loop {
            *number += 1;
            let name = format!("{original}_{number}");
            if !self.live.has(&name) && !self.authored.has(&name) {
                break name;
            }
        };
        let name = self.live.add_copy(original, name, changes)?;
        self.realize(&name, None);
        self.spawning.copies.insert(name.clone(), None);
        Ok(name)
    }

    pub(super) fn work_spawners(&mut self) {
        let duration = self.step_time();
        for index in 0..self.spawning.spawners.len() {
            let object = self.live.objects[self.spawning.spawners.keys()[index].as_str()].clone();
            let Object::Spawner(spawner) = &*object else { continue };
            let schedule = &self.spawning.spawners[index];
            if spawner.enabled && schedule.wait < duration / 2.0 && (schedule.count + 1) as f64 <= spawner.cap {
                self.emit(index, spawner);
            }
            let wait = &mut self.spawning.spawners[index].wait;
            // Time spent waiting for room is not made up for.
            *wait = (*wait - duration).max(-duration / 2.0);
        }
    }

    /// Does nothing if the place is taken. The same copy is then tried again in the next step.
    fn emit(&mut self, index: usize, spawner: &Spawner) {
        let mut random = self.spawning.spawners[index].random.clone();
        let Some(original) = random.choice(&spawner.bodies).and_then(|name| self.live.body(name)) else { return };
        let [x, y, z, yaw] = [(); 4].map(|()| 2.0 * random.f64() - 1.0);
        let position = spawner.position.unwrap_or(original.position) + spawner.scatter * DVec3::new(x, y, z);
        let rotation = DQuat::from_rotation_y((spawner.scatter_yaw * yaw).to_radians()) * original.rotation;
        let name = original.name.clone();
        if !self.find_body(&name).is_some_and(|id| self.world.has_room_for(id, &Pose::new(position, rotation))) {
            return;
        }
        let made = self.spawn(&name, &Value::table([("position", position.value()), ("rotation", rotation.value())]));
        let schedule = &mut self.spawning.spawners[index];
        (schedule.random, schedule.wait) = (random, schedule.wait + spawner.interval);
        match made {
            Ok(copy) => {
                schedule.count += 1;
                self.spawning.copies.insert(copy, Some(spawner.name.clone()));
            }
            Err(error) => self.note(Happening::Log { text: format!("{} made nothing: {error}", spawner.name) }),
        }
    }
}
