//! Paths: an object's name and then its keys, joined by dots.

use std::sync::Arc;

use super::error::{Faults, PathError, unknown};
use super::field::{ANY, Field, index_of};
use super::{Body, Entry, Form, Kind, Object, Scene, Value, WorldReading};

/// The name under which paths reach the world's settings.
pub const WORLD: &str = "world";

pub struct Path<'a> {
    pub name: &'a str,
    pub keys: Vec<&'a str>,
}

impl<'a> Path<'a> {
    pub fn parse(text: &'a str) -> Result<Self, PathError> {
        let (name, keys) = text.split_once('.').ok_or_else(|| {
            PathError(format!("`{text}` is not a path; a path is a name and then its keys, as in `crate.position.y`"))
        })?;
        Ok(Self { name, keys: keys.split('.').collect() })
    }
}

impl Scene {
    /// Looks among `readings`, which are the named object's, and then among its keys.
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

    /// Empty for a pure number, and for a path that leads nowhere.
    pub(crate) fn unit_of(&self, path: &str) -> &'static str {
        let Ok(Path { name, keys }) = Path::parse(path) else { return "" };
        let own = if name == WORLD { Some(self.world.form()) } else { self.object(name).map(Object::form) };
        let readings = Form::Table(self.reading_entries(name));
        let entry = readings.entry_at(&keys).or_else(|| own.as_ref()?.entry_at(&keys));
        entry
            .filter(|entry| !matches!(entry.form, Form::Rotation(_)))
            .map_or("", |entry| entry.unit(keys[0].starts_with("angular_")))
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

    /// Changes nothing if the value, or the object that would result, is not valid.
    pub(crate) fn set(&mut self, path: &Path, value: &Value) -> Result<(), PathError> {
        if path.name == WORLD {
            let mut world = self.world.clone();
            assign_at(&mut world, &path.keys, value)?;
            self.world = world;
        } else {
            let object = self.changed(path, value)?;
            self.objects.insert(Arc::new(object));
        }
        Ok(())
    }

    /// Checks that a path could be set, as far as its own key goes.
    pub(super) fn check_key(&self, path: &str, value: &Value) -> Result<(), PathError> {
        let path = Path::parse(path)?;
        match path.name {
            WORLD => assign_at(&mut self.world.clone(), &path.keys, value),
            name => assign_at(self.named(name)?.clone().field(), &path.keys, value),
        }
    }

    fn changed(&self, path: &Path, value: &Value) -> Result<Object, PathError> {
        let mut object = self.named(path.name)?.clone();
        assign_at(object.field(), &path.keys, value)?;
        let mut faults = Faults::default();
        if object.name() != path.name {
            faults.report("a name cannot be changed through a path");
        }
        if let (Object::Script(new), Some(Object::Script(old))) = (&object, self.object(path.name))
            && new.file != old.file
        {
            faults.report("a script's `file` cannot be changed through a path");
        }
        // A control's input changes all the time, and must work after what it drives has been removed.
        if path.keys != ["value"] {
            self.validate(&object, &mut faults);
        }
        faults.into_result().map(|()| object)
    }

    /// Adds an enabled copy of a body under a new name, with the keys of the table `changes` in place of its own.
    pub(crate) fn add_copy(&mut self, original: &str, name: String, changes: &Value) -> Result<String, PathError> {
        let Object::Body(body) = self.named(original)? else {
            return Err(PathError(format!("`{original}` is not a body")));
        };
        let (mut copy, mut faults) = (Object::Body(Body { name, enabled: true, ..body.clone() }), Faults::default());
        copy.field().assign(changes, &ANY, &mut faults);
        self.validate_name(copy.name(), &mut faults);
        self.validate(&copy, &mut faults);
        faults.into_result()?;
        let name = copy.name().to_owned();
        self.objects.insert(Arc::new(copy));
        Ok(name)
    }

    pub(crate) fn check_removal(&self, name: &str) -> Result<(), PathError> {
        match self.named(name)? {
            Object::Preset(_) => Err(PathError(format!("`{name}` is a collision preset, which cannot be removed"))),
            _ => Ok(()),
        }
    }

    /// Takes out an object with all that hangs on it, and returns them, that object last.
    pub(crate) fn remove(&mut self, name: &str) -> Vec<Arc<Object>> {
        let hanging = self.objects.of_kinds(&Kind::HANGING).filter(|object| object.bodies().contains(&name));
        let mut removed: Vec<Arc<Object>> = hanging.map(|object| self.objects[object.name()].clone()).collect();
        let soft_bodies: Vec<String> =
            self.objects.of_kinds(&[Kind::SoftBody]).map(|soft| soft.name().to_owned()).collect();
        for soft in soft_bodies {
            self.objects.get_mut(&soft).into_iter().for_each(|soft| super::soft::drop_pins_on(name, soft));
        }
        removed.extend(self.objects.get(name).cloned());
        self.objects.remove_all(removed.iter().map(|object| object.name()));
        removed
    }

    /// Whether paths can start with `name`.
    pub(crate) fn has(&self, name: &str) -> bool {
        name == WORLD || self.objects.contains_key(name)
    }

    pub(crate) fn named(&self, name: &str) -> Result<&Object, PathError> {
        self.object(name)
            .ok_or_else(|| PathError(unknown("name", name, self.objects.keys().map(String::as_str).chain([WORLD]))))
    }
}

fn part_of(value: Value, key: &str) -> Result<Value, String> {
    match value {
        Value::Table(mut entries) => match entries.iter().position(|(known, _)| known == key) {
            Some(index) => Ok(entries.swap_remove(index).1),
            None => Err(unknown("key", key, entries.iter().map(|(known, _)| known.as_str()))),
        },
        Value::List(items) if key == "length" && items.iter().all(|item| item.number().is_some()) => {
            Ok(Value::Number(items.iter().filter_map(Value::number).map(|part| part * part).sum::<f64>().sqrt()))
        }
        Value::List(mut items) => Ok(items.swap_remove(index_of(key, items.len())?)),
        Value::Absent => Err(format!("there is no `{key}`, because the key before it is not set")),
        other => Err(format!("{other} has no part `{key}`")),
    }
}

pub(super) fn assign_at(mut field: &mut dyn Field, keys: &[&str], value: &Value) -> Result<(), PathError> {
    let mut bounds = ANY;
    for key in keys {
        let (part, own_bounds) = field.part(key).map_err(PathError)?;
        (field, bounds) = (part, own_bounds.unwrap_or(bounds));
    }
    let mut faults = Faults::default();
    faults.under(keys.join("."), |faults| field.assign(value, &bounds, faults));
    faults.into_result()
}
