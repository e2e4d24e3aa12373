//! A path to a number that is read in every step, resolved once.

use super::path::Path;
use crate::scene::model::{Object, Scene};
use crate::scene::reflect::{Field, Route};

/// Reads a key or a reading with no parsing or allocation. It is good until the scene changes in more than numbers.
#[derive(Clone)]
pub struct NumberHandle {
    /// The object's place in the scene; `None` for the world.
    place: Option<usize>,
    /// Which of the object's records of readings holds the number; `None` if it is one of the object's keys.
    reading: Option<usize>,
    route: Route,
}

impl NumberHandle {
    /// `None` if the path leads to no number, or to the default of an unset key.
    pub fn resolve(scene: &Scene, path: &Path) -> Option<Self> {
        let readings = scene.blank_readings(path.name);
        let reading = readings.iter().position(|record| record.find_child(path.keys[0]).is_some());
        let record = reading.map_or(scene.record(path.name), |index| Some(&*readings[index]))?;
        Some(Self { place: scene.objects.place_of(path.name), reading, route: Route::find(record, &path.keys)? })
    }

    /// The object that the number belongs to; `None` for the world.
    pub fn object<'a>(&self, scene: &'a Scene) -> Option<&'a Object> {
        Some(scene.objects.at(self.place?)?)
    }

    pub fn is_reading(&self) -> bool {
        self.reading.is_some()
    }

    /// `readings` are the object's present records of readings. They are needed only if [`Self::is_reading`].
    pub fn read(&self, scene: &Scene, readings: &[&dyn Field]) -> Option<f64> {
        self.route.read(match self.reading {
            Some(index) => *readings.get(index)?,
            None => self.object(scene).map_or(&scene.world, Object::record),
        })
    }
}
