//! Makes the members of one instance from its template.

use std::sync::Arc;

use super::placing::{place, prefix_names};
use super::template::Template;
use crate::scene::edit::Renames;
use crate::scene::error::{Faults, PathError};
use crate::scene::model::{Instance, Object, Objects, Scene};
use crate::scene::paths::{Path, WORLD, assign_at};
use crate::scene::reflect::{ANY, Value};

/// Placing rounds to this, in m, which takes away the noise of a quarter turn.
const GRAIN: f64 = 1e-12;

/// An instance's members as they were last made, and what they were made from.
#[derive(Debug)]
pub struct Expansion {
    pub instance: Instance,
    pub template: Arc<Template>,
    pub members: Objects,
}

/// What is wrong with an instance, and under which of its keys.
pub struct Refusal {
    pub key: &'static str,
    pub cause: String,
}

impl Refusal {
    pub fn at(key: &'static str, cause: impl ToString) -> Self {
        Self { key, cause: cause.to_string() }
    }
}

impl From<Refusal> for PathError {
    fn from(refusal: Refusal) -> Self {
        Self(refusal.cause)
    }
}

impl Expansion {
    pub fn new(instance: Instance, template: Arc<Template>) -> Result<Self, Refusal> {
        let [_, mut inner] = overridden(&template, &instance)?;
        if !instance.without.is_empty() {
            let known = instance.without.iter().try_for_each(|name| inner.named(name).map(drop));
            known.map_err(|error| Refusal::at("without", error))?;
            inner.delete(instance.without.iter().cloned());
        }
        let (prefix, off) = (format!("{}/", instance.name), Value::table([("enabled", false.into())]));
        let members = inner.objects.values().map(|object| {
            let mut member = (**object).clone();
            prefix_names(&mut member, &prefix, &inner);
            place(&mut member, instance.pose(), GRAIN);
            // A preset's `enabled` means something else.
            if !instance.enabled && !matches!(member, Object::Preset(_)) {
                member.record_mut().assign(&off, &ANY, &mut Faults::default());
            }
            Arc::new(member)
        });
        Ok(Self { members: members.collect(), instance, template })
    }

    /// Whether `scene` has all the members as they were made.
    pub fn has_members_of(&self, scene: &Scene) -> bool {
        self.members.apart_from(&scene.objects).all(|(_, member)| scene.objects.get(member.name()) == Some(member))
    }

    /// It keeps the instance's old name, so that the members are made anew at the end of the edit.
    pub fn renamed(&self, renames: &Renames) -> Self {
        let members = self.members.values().map(|member| Arc::new(member.renamed(renames))).collect();
        Self { instance: self.instance.clone(), template: self.template.clone(), members }
    }
}

/// The template's scene with the overrides of its own instances, which move whole machines, and then with all overrides.
pub fn overridden(template: &Template, instance: &Instance) -> Result<[Scene; 2], Refusal> {
    let mut scene = template.scene.clone();
    let is_of_instance = |(path, _): &(&String, &Value)| {
        Path::parse(path).is_ok_and(|path| template.scene.instance(path.name).is_some())
    };
    let (first, rest): (Vec<_>, Vec<_>) = instance.set.0.iter().partition(is_of_instance);
    let apply = |scene: &mut Scene, entries: &[(&String, &Value)]| {
        entries.iter().try_for_each(|(path, value)| {
            set(scene, path, value).map_err(|error| Refusal::at("set", format!("cannot set `{path}`: {error}")))
        })
    };
    if !first.is_empty() {
        apply(&mut scene, &first)?;
        scene.settle_instances().map_err(|error| Refusal::at("set", error))?;
    }
    let base = scene.clone();
    apply(&mut scene, &rest).map(|()| [base, scene])
}

fn set(scene: &mut Scene, path: &str, value: &Value) -> Result<(), PathError> {
    let Path { name, keys } = Path::parse(path)?;
    if name == WORLD {
        return Err(PathError("an instance has no world of its own".into()));
    } else if ["name", "file", "scene"].contains(&keys[0]) {
        return Err(PathError(format!("an instance cannot change a `{}`", keys[0])));
    }
    scene.named(name)?;
    scene.object_mut(name).map_or(Ok(()), |object| assign_at(object.record_mut(), &keys, value))
}
