//! Times the copies that spawners emit, and keeps track of all copies, those of scripts included.

use std::collections::HashMap;
use std::sync::Arc;

use fastrand::Rng;
use glam::{DQuat, DVec3};
use indexmap::IndexMap;

use super::rekey::{rekey, replace_name};
use crate::geometry::Pose;
use crate::scene::{Field, MAX_COPIES, Object, PathError, Scene, Spawner, Value};

#[derive(Clone, Default)]
pub struct Spawners {
    /// By the spawner's name.
    schedules: IndexMap<String, Schedule>,
    /// The name of each copy that exists, with the spawner that made it, if one did.
    copies: HashMap<String, Option<String>>,
    /// For each original body, the number in the name of its latest copy.
    numbers: HashMap<String, u64>,
}

#[derive(Clone)]
struct Schedule {
    /// Seconds until the next copy is due.
    wait: f64,
    /// How many of its copies exist.
    count: usize,
    seed: f64,
    random: Rng,
}

/// A copy that a spawner is ready to make. Dropping it changes nothing, so the same copy is offered again.
pub struct Emission {
    spawner: Arc<Object>,
    original: Arc<Object>,
    pose: Pose,
    /// The spawner's generator as it is after this copy's draws.
    random: Rng,
    /// Seconds until the copy after this one.
    interval: f64,
}

impl Emission {
    pub fn spawner(&self) -> &str {
        self.spawner.name()
    }

    /// The name of the body to copy.
    pub fn original(&self) -> &str {
        self.original.name()
    }

    pub fn pose(&self) -> &Pose {
        &self.pose
    }

    /// The table of the keys in which the copy differs from the original.
    pub fn changes(&self) -> Value {
        Value::table([("position", self.pose.position.value()), ("rotation", self.pose.rotation.value())])
    }
}

impl Spawners {
    /// Adds a spawner, or takes its changed keys.
    pub fn update(&mut self, spawner: &Spawner) {
        let (seed, random) = (spawner.seed, Rng::with_seed(spawner.seed as u64));
        let Some(schedule) = self.schedules.get_mut(&spawner.name) else {
            self.schedules.insert(spawner.name.clone(), Schedule { wait: 0.0, count: 0, seed, random });
            return;
        };
        schedule.wait = schedule.wait.min(spawner.interval);
        if schedule.seed != seed {
            (schedule.seed, schedule.random) = (seed, random);
        }
    }

    /// Forgets a spawner or a copy.
    pub fn remove(&mut self, name: &str) {
        self.schedules.shift_remove(name);
        if let Some(schedule) = self.copies.remove(name).flatten().and_then(|maker| self.schedules.get_mut(&maker)) {
            schedule.count = schedule.count.saturating_sub(1);
        }
    }

    pub fn rename(&mut self, old: &str, new: &str) {
        rekey(&mut self.schedules, old, new);
        replace_name(self.copies.values_mut().flatten(), old, new);
    }

    pub fn spawner_count(&self) -> usize {
        self.schedules.len()
    }

    /// How many of a spawner's copies exist.
    pub fn copy_count(&self, spawner: &str) -> usize {
        self.schedules.get(spawner).map_or(0, |schedule| schedule.count)
    }

    /// Checks that one more copy may exist.
    pub fn check_copy_limit(&self) -> Result<(), PathError> {
        if self.copies.len() < MAX_COPIES {
            Ok(())
        } else {
            Err(PathError(format!("at most {MAX_COPIES} copies may exist at once")))
        }
    }

    /// The next free one of `crate_1`, `crate_2` and so on. No number is given out twice.
    pub fn name_for_copy(&mut self, original: &str, is_taken: impl Fn(&str) -> bool) -> String {
        let number = self.numbers.entry(original.to_owned()).or_default();
        loop {
            *number += 1;
            let name = format!("{original}_{number}");
            if !is_taken(&name) {
                return name;
            }
        }
    }

    pub fn add_copy(&mut self, name: String) {
        self.copies.insert(name, None);
    }

    /// The copy that the spawner at `index` is due to make in a step of `duration` seconds, if any.
    pub fn next_emission(&self, index: usize, scene: &Scene, duration: f64) -> Option<Emission> {
        let (name, schedule) = self.schedules.get_index(index)?;
        let object = scene.objects.get(name)?;
        let Object::Spawner(spawner) = &**object else { return None };
        if !(spawner.enabled && schedule.wait < duration / 2.0 && (schedule.count + 1) as f64 <= spawner.cap) {
            return None;
        }
        let mut random = schedule.random.clone();
        let original = scene.objects.get(random.choice(&spawner.bodies)?)?;
        let Object::Body(body) = &**original else { return None };
        let [x, y, z, yaw] = [(); 4].map(|()| 2.0 * random.f64() - 1.0);
        let position = spawner.position.unwrap_or(body.position) + spawner.scatter * DVec3::new(x, y, z);
        let rotation = DQuat::from_rotation_y((spawner.scatter_yaw * yaw).to_radians()) * body.rotation;
        let (pose, interval) = (Pose::new(position, rotation), spawner.interval);
        Some(Emission { spawner: object.clone(), original: original.clone(), pose, random, interval })
    }

    /// Moves a spawner on to its next copy. `copy` is the name of the one just made; `None` if it was refused.
    pub fn finish_emission(&mut self, emission: Emission, copy: Option<String>) {
        let Some(schedule) = self.schedules.get_mut(emission.spawner()) else { return };
        (schedule.random, schedule.wait) = (emission.random, schedule.wait + emission.interval);
        if let Some(copy) = copy {
            schedule.count += 1;
            self.copies.insert(copy, Some(emission.spawner.name().to_owned()));
        }
    }

    /// Counts a step of `duration` seconds for the spawner at `index`. Time spent waiting for room is not made up for.
    pub fn count_down(&mut self, index: usize, duration: f64) {
        let wait = &mut self.schedules[index].wait;
        *wait = (*wait - duration).max(-duration / 2.0);
    }
}
