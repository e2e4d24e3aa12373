//! The changes that paths, cues and scripts make to a running scene. Each is checked by itself, and is all or nothing.

use std::sync::Arc;

use super::references::drop_pins_on;
use crate::scene::check::{Validator, check_couplings_of};
use crate::scene::error::{Faults, PathError};
use crate::scene::model::{Body, Kind, Object, Scene};
use crate::scene::paths::{Path, WORLD, assign_at};
use crate::scene::reflect::{ANY, Value};

impl Scene {
    /// Sets the value at a path. It changes nothing if the value, or the object that would result, is not valid.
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

    /// A checked copy of the object that a path names, with the value set.
    fn changed(&self, path: &Path, value: &Value) -> Result<Object, PathError> {
        let mut object = self.named(path.name)?.clone();
        assign_at(object.record_mut(), &path.keys, value)?;
        let mut faults = Faults::default();
        if object.name() != path.name {
            faults.report("a name cannot be changed through a path");
        }
        if matches!(object, Object::Instance(_)) {
            faults.report(format!("an instance cannot be changed through a path; set one of `{}/…`", path.name));
        }
        if let (Object::Script(new), Some(Object::Script(old))) = (&object, self.object(path.name))
            && new.file != old.file
        {
            faults.report("a script's `file` cannot be changed through a path");
        }
        // A control's input changes all the time, and must work after what it drives has been removed.
        if path.keys != ["value"] {
            Validator::new(self).check(&object, &mut faults);
        }
        // No number locks an axis or frees one.
        if let (Object::Joint(joint), None) = (&object, value.number()) {
            check_couplings_of(self, joint, &mut faults);
        }
        faults.into_result().map(|()| object)
    }

    /// Adds an enabled copy of a body under a new name, with the keys of the table `changes` in place of its own.
    pub(crate) fn add_copy(&mut self, original: &str, name: String, changes: &Value) -> Result<String, PathError> {
        let Object::Body(body) = self.named(original)? else {
            return Err(PathError(format!("`{original}` is not a body")));
        };
        let (mut copy, mut faults) = (Object::Body(Body { name, enabled: true, ..body.clone() }), Faults::default());
        copy.record_mut().assign(changes, &ANY, &mut faults);
        Validator::new(self).check_name(copy.name(), &mut faults);
        Validator::new(self).check(&copy, &mut faults);
        faults.into_result()?;
        let name = copy.name().to_owned();
        self.objects.insert(Arc::new(copy));
        Ok(name)
    }

    pub(crate) fn check_removal(&self, name: &str) -> Result<(), PathError> {
        match self.named(name)? {
            Object::Instance(_) => {
                Err(PathError(format!("`{name}` is an instance, whose objects can only be removed one by one")))
            }
            Object::Preset(_) => Err(PathError(format!("`{name}` is a collision preset, which cannot be removed"))),
            _ => Ok(()),
        }
    }

    /// Removes an object and all that is attached to it. Returns what was removed, each before what it was attached to.
    pub(crate) fn remove(&mut self, name: &str) -> Vec<Arc<Object>> {
        let attached = self.objects.of_kinds(&Kind::ATTACHED).filter(|object| object.bodies().contains(&name));
        let mut removed: Vec<Arc<Object>> = attached.map(|object| self.objects[object.name()].clone()).collect();
        let soft_bodies: Vec<String> =
            self.objects.of_kinds(&[Kind::SoftBody]).map(|soft| soft.name().to_owned()).collect();
        for soft in soft_bodies {
            self.objects.get_mut(&soft).into_iter().for_each(|soft| drop_pins_on(name, soft));
        }
        removed.extend(self.objects.get(name).cloned());
        let is_gone = |joint: &str| removed.iter().any(|object| object.name() == joint);
        let couplings = self.objects.of_kinds(&[Kind::Coupling]).filter(|coupling| coupling.joints().any(is_gone));
        let couplings: Vec<Arc<Object>> = couplings.map(|coupling| self.objects[coupling.name()].clone()).collect();
        removed.splice(..0, couplings);
        self.objects.remove_all(removed.iter().map(|object| object.name()));
        removed
    }
}
