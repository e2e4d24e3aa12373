//! Which machine the keys, the display and the cameras belong to.
//!
//! A machine is an instance that has keys, a crane or readouts. The scene's own objects count as one too, under the
//! empty name, if they have a crane or share a key with an instance.

use crate::scene::{Control, Kind, Object, Scene};

#[derive(Clone, Copy)]
pub struct ActiveMachine<'a> {
    scene: &'a Scene,
    name: &'a str,
}

impl<'a> ActiveMachine<'a> {
    /// The machine `chosen` or, if the scene has no such one, the one that its camera follows, or its first.
    pub fn new(scene: &'a Scene, chosen: Option<&str>) -> Self {
        let (all, followed) = (machines(scene), scene.view.follow.as_ref().map(|body| owner(scene, body)));
        let known = |wanted: Option<&str>| all.iter().find(|name| Some(**name) == wanted);
        Self { scene, name: known(chosen).or(known(followed)).or(all.first()).copied().unwrap_or_default() }
    }

    /// The instance's name. It is empty for the scene's own objects.
    pub fn name(self) -> &'a str {
        self.name
    }

    /// The machine after this one, if there are several.
    pub fn next(self) -> Option<&'a str> {
        let all = machines(self.scene);
        let place = all.iter().position(|name| *name == self.name).filter(|_| all.len() > 1)?;
        Some(all[(place + 1) % all.len()])
    }

    /// The machine that a click on an object means. Of the scene's own objects, only a jointed body stands for one.
    pub fn meant_by(self, object: &str) -> Option<&'a str> {
        let (scene, all) = (self.scene, machines(self.scene));
        let is_jointed = || scene.objects.of_kinds(&[Kind::Joint]).any(|joint| joint.bodies().contains(&object));
        let around = scene.instances_around(object).chain(scene.instance(object)).rev().map(|instance| &*instance.name);
        around.chain((!scene.is_member(object) && is_jointed()).then_some("")).find(|name| all.contains(name))
    }

    /// The controls that answer the keyboard: the machine's, and those around it and within it whose keys it leaves free.
    pub fn controls(self) -> impl Iterator<Item = &'a Control> {
        let own: Vec<&Control> = bound(self.scene).filter(|control| self.owns(&control.name)).collect();
        bound(self.scene).filter(move |control| {
            self.owns(&control.name) || self.is_related(&control.name) && !own.iter().any(|own| clash(own, control))
        })
    }

    /// Whether the display shows this crane or readout.
    pub fn shows(self, object: &str) -> bool {
        let is_of_rival = !self.scene.is_member(object) && machines(self.scene).contains(&"");
        self.owns(object) || self.is_related(object) && !is_of_rival
    }

    fn owns(self, object: &str) -> bool {
        owner(self.scene, object) == self.name
    }

    /// Whether an object is the scene's own, or belongs to an instance around the machine or within it.
    fn is_related(self, object: &str) -> bool {
        let lies_in = |name: &str, outer: &str| self.scene.instances_around(name).any(|around| around.name == outer);
        let owner = owner(self.scene, object);
        owner.is_empty() || lies_in(self.name, owner) || lies_in(owner, self.name)
    }
}

/// The name of the innermost instance that an object lies in, which is empty if there is none.
fn owner<'a>(scene: &'a Scene, object: &str) -> &'a str {
    scene.instances_around(object).next_back().map_or("", |instance| &instance.name)
}

fn bound(scene: &Scene) -> impl Iterator<Item = &Control> {
    scene.controls().filter(|control| control.enabled && control.keys.len() + control.pad.len() > 0)
}

fn clash(a: &Control, b: &Control) -> bool {
    a.keys.iter().any(|key| b.keys.contains(key))
}

/// The names of the machines, sorted.
fn machines(scene: &Scene) -> Vec<&str> {
    let shown = scene.objects.of_kinds(&[Kind::Crane, Kind::Readout]).filter(|object| object.is_enabled());
    let names = bound(scene).map(|control| &*control.name).chain(shown.map(Object::name));
    let mut all: Vec<&str> = names.map(|name| owner(scene, name)).filter(|name| !name.is_empty()).collect();
    let (inner, own): (Vec<_>, Vec<_>) = bound(scene).partition(|control| scene.is_member(&control.name));
    let has_crane = scene.objects.of_kinds(&[Kind::Crane]).any(|crane| !scene.is_member(crane.name()));
    all.extend((has_crane || own.iter().any(|own| inner.iter().any(|other| clash(own, other)))).then_some(""));
    all.sort_unstable();
    all.dedup();
    all
}
