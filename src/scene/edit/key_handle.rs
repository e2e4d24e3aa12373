//! A path to a number that is set in every step, resolved once.

use std::sync::Arc;

use crate::scene::check::{Scope, Validator};
use crate::scene::model::{Object, Scene};
use crate::scene::paths::Path;
use crate::scene::reflect::{Bounds, Field, Route};

/// Sets a number in place, with no parsing or allocation, and refuses what [`Scene::set`] refuses.
/// It is good until the scene changes in more than numbers.
#[derive(Clone)]
pub struct KeyHandle {
    /// The object's place in the scene; `None` for the world's settings.
    place: Option<usize>,
    route: Route,
    /// The rules to check after a change; `None` if the key's own bounds are the only rule.
    scope: Option<Scope>,
    is_in_inertia: bool,
    /// If the key belongs to an output of a control, that output's index and the bounds of what it drives.
    output: Option<(usize, Bounds)>,
}

impl KeyHandle {
    /// `None` if the path leads to no number that is set, if the object is an instance, which no path may change, or
    /// if the object is invalid, as after the removal of something that it names.
    pub fn resolve(scene: &Scene, path: &Path) -> Option<Self> {
        if scene.instance(path.name).is_some() {
            return None;
        }
        let route_of = |path: &Path| Route::find(scene.record(path.name)?, &path.keys);
        let mut handle = Self {
            place: scene.objects.place_of(path.name),
            route: route_of(path)?,
            scope: None,
            is_in_inertia: path.keys[0].starts_with("inertia"),
            output: None,
        };
        let Some(object) = scene.object(path.name).filter(|_| path.keys != ["value"]) else { return Some(handle) };
        let is_in_shape = matches!(path.keys[0], "shapes" | "shape" | "cell" | "pins");
        handle.scope = Some(if is_in_shape { Scope::Numbers } else { Scope::NumbersOutsideShapes });
        if let (Object::Control(control), ["outputs", key, ..]) = (object, &path.keys[..]) {
            let (index, _) = control.outputs.find_child(key)?;
            let driven = route_of(&Path::parse(&control.outputs[index].path).ok()?)?;
            handle.output = Some((index, driven.bounds().clone()));
        }
        Validator::new(scene).accepts(object).then_some(handle)
    }

    /// The place in the scene of the object that the key belongs to; `None` for the world's settings.
    pub fn place(&self) -> Option<usize> {
        self.place
    }

    /// Whether the key has a part in the object's shapes.
    pub fn is_in_shape(&self) -> bool {
        self.scope == Some(Scope::Numbers)
    }

    /// Whether the key has a part in a body's stated inertia.
    pub fn is_in_inertia(&self) -> bool {
        self.is_in_inertia
    }

    /// Returns whether the value was accepted. If it was not, the scene is as before.
    pub fn set(&self, scene: &mut Scene, value: f64) -> bool {
        if !self.route.bounds().contains(&value) {
            return false;
        }
        let Some(old) = self.replace(scene, value) else { return false };
        let is_valid = self.keeps_the_rules(scene);
        if !is_valid {
            self.replace(scene, old);
        }
        is_valid
    }

    fn replace(&self, scene: &mut Scene, value: f64) -> Option<f64> {
        let record: &mut dyn Field = match self.place {
            Some(place) => Arc::make_mut(scene.objects.at_mut(place)).record_mut(),
            None => &mut scene.world,
        };
        Some(std::mem::replace(self.route.number_mut(record)?, value))
    }

    fn keeps_the_rules(&self, scene: &Scene) -> bool {
        let Some((object, scope)) = self.place.and_then(|place| scene.objects.at(place)).zip(self.scope) else {
            return true;
        };
        let output_fits = match (&**object, &self.output) {
            (Object::Control(control), Some((index, bounds))) => {
                control.outputs[*index].extremes().all(|value| bounds.contains(&value))
            }
            _ => true,
        };
        output_fits && Validator::with_scope(scene, scope).accepts(object)
    }
}
