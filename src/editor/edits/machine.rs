//! Finds *machines*: the groups of bodies that joints and ropes connect.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::bounds::is_scenery;
use crate::scene::{BodyKind, Kind, Object, Scene};

/// The scene's joints and ropes.
pub fn links(scene: &Scene) -> impl Iterator<Item = &Object> {
    scene.objects.of_kinds(&Kind::CONSTRAINTS)
}

/// The bodies that any joint or rope is attached to.
pub fn linked_bodies(scene: &Scene) -> IndexSet<&str> {
    links(scene).flat_map(Object::bodies).collect()
}

/// `names` in reverse order, and then every body that joints and ropes connect to them, except for scenery.
pub fn machine_of(scene: &Scene, names: &[String]) -> Vec<String> {
    let mut ties: HashMap<&str, Vec<&str>> = HashMap::new();
    for ends in links(scene).map(Object::bodies) {
        ends.iter().for_each(|end| ties.entry(end).or_default().extend(&ends));
    }
    let mut machine: IndexSet<&str> = names.iter().rev().map(String::as_str).collect();
    let mut next = 0;
    while let Some(&name) = machine.get_index(next) {
        let others = ties.remove(name).filter(|_| !is_scenery(scene, name)).unwrap_or_default();
        machine.extend(others.into_iter().filter(|other| !is_scenery(scene, other)));
        next += 1;
    }
    machine.into_iter().map(str::to_owned).collect()
}

/// Whether any of these bodies is static, or is attached to a static body or to the world.
pub fn is_anchored(scene: &Scene, bodies: &[String]) -> bool {
    let is_fixed =
        |name: Option<&str>| name.and_then(|name| scene.body(name)).is_none_or(|body| body.kind == BodyKind::Static);
    let mut holding = links(scene).filter(|link| link.bodies().iter().any(|end| bodies.iter().any(|body| body == end)));
    bodies.iter().any(|body| is_fixed(Some(body)))
        || holding.any(|link| match link {
            Object::Joint(joint) => is_fixed(joint.body.as_deref()) || is_fixed(joint.connected_body.as_deref()),
            Object::Rope(rope) => rope.path().any(|(body, _)| is_fixed(body)),
            _ => false,
        })
}
