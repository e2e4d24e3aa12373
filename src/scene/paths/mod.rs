//! Reading a scene's values by path, as in `crate.position.y`.

mod defaults;
mod number_handle;
mod path;

use super::error::{PathError, unknown};
use super::model::{Object, Scene, WorldReading};
use super::reflect::{Entry, Field, Form, Value};
pub use number_handle::NumberHandle;
pub(super) use path::assign_at;
use path::part_of;
pub use path::{Path, WORLD};

impl Scene {
    /// The value at a path. It is looked for in `readings`, the table of the object's readings, and then in its keys.
    pub(crate) fn get(&self, path: &Path, readings: Value) -> Result<Value, PathError> {
        if let Some(value) = self.value_in_effect(path.name, &path.keys) {
            return Ok(value);
        }
        let mut all = readings.into_entries();
        if all.iter().all(|(key, _)| key != path.keys[0]) {
            let own = if path.name == WORLD { self.world.value() } else { self.named(path.name)?.value() };
            all.extend(own.into_entries());
        }
        path.keys.iter().try_fold(Value::Table(all), |value, key| part_of(value, key).map_err(PathError))
    }

    /// What an unset key stands for, where that follows from the object's type or preset.
    pub(crate) fn value_in_effect(&self, name: &str, keys: &[&str]) -> Option<Value> {
        defaults::value_in_effect(self.object(name)?, keys, &self.objects)
    }

    /// The record that holds the keys of an object, or the world's settings.
    pub(crate) fn record(&self, name: &str) -> Option<&dyn Field> {
        if name == WORLD { Some(&self.world) } else { self.object(name).map(Object::record) }
    }

    /// The records of the readings of an object or the world, with every reading at zero.
    fn blank_readings(&self, name: &str) -> Vec<Box<dyn Field>> {
        match name {
            WORLD => vec![Box::new(WorldReading::default())],
            _ => self.object(name).map(Object::blank_readings).unwrap_or_default(),
        }
    }

    /// The keys, units and explanations of the readings of an object, or of the world.
    pub(crate) fn reading_entries(&self, name: &str) -> Vec<Entry> {
        let entries = |form| if let Form::Table(entries) = form { entries } else { Vec::new() };
        self.blank_readings(name).iter().flat_map(|record| entries(record.form())).collect()
    }

    /// The unit of the value at a path. It is empty for a pure number, and for a path that leads nowhere.
    pub(crate) fn unit_of(&self, path: &str) -> &'static str {
        let Ok(Path { name, keys }) = Path::parse(path) else { return "" };
        let own = self.record(name).map(Field::form);
        let readings = Form::Table(self.reading_entries(name));
        let entry = readings.entry_at(&keys).or_else(|| own.as_ref()?.entry_at(&keys));
        entry
            .filter(|entry| !matches!(entry.form, Form::Rotation(_)))
            .map_or("", |entry| entry.unit(self.is_angular(name, keys[0])))
    }

    /// Whether what lies under an object's `key` is in the units of turning, where it could also be in those of sliding.
    pub(crate) fn is_angular(&self, name: &str, key: &str) -> bool {
        let Some(Object::Coupling(coupling)) = self.object(name) else { return key.starts_with("angular_") };
        let axis = coupling.terms.first().and_then(|term| term.axis_on(self.joint(&term.joint)?).ok());
        axis.is_some_and(|axis| axis >= 3)
    }

    /// Checks that a path will read as a number when the scene runs.
    pub(super) fn check_number(&self, path: &str) -> Result<(), PathError> {
        let parsed = Path::parse(path)?;
        let readings = Value::joined(self.blank_readings(parsed.name).iter().map(|record| record.value()));
        match self.get(&parsed, readings)? {
            Value::Number(_) => Ok(()),
            _ => Err(PathError(format!("`{path}` is not a number; for a vector, add `.x`, `.y`, `.z` or `.length`"))),
        }
    }

    /// Checks a value against the type and bounds of the key at a path, but not against the object's other keys.
    pub(crate) fn check_key(&self, path: &Path, value: &Value) -> Result<(), PathError> {
        match path.name {
            WORLD => assign_at(&mut self.world.clone(), &path.keys, value),
            name => assign_at(self.named(name)?.clone().record_mut(), &path.keys, value),
        }
    }

    /// Whether paths can start with `name`.
    pub(crate) fn has(&self, name: &str) -> bool {
        name == WORLD || self.objects.contains_key(name)
    }

    /// The object of this name, or an error that suggests the nearest name.
    pub(crate) fn named(&self, name: &str) -> Result<&Object, PathError> {
        self.object(name)
            .ok_or_else(|| PathError(unknown("name", name, self.objects.keys().map(String::as_str).chain([WORLD]))))
    }
}
