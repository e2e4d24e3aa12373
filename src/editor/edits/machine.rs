//! Finds *machines*: the groups of bodies that joints and ropes connect.

use std::collections::HashMap;

use indexmap::IndexSet;

use super::bounds::{bounds_of_all, is_scenery};
use super::transform::transform;
use crate::geometry::Pose;
use crate::scene::rounding::round_vector;
use crate::scene::{BodyKind, Kind, Object, PathError, Scene};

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

/// A scene of `names` and all that is joined to them, with their presets and controls, standing on its origin.
pub fn machine_scene(scene: &Scene, names: &[String]) -> Result<Scene, PathError> {
    let mut parts = machine_of(scene, names);
    parts.retain(|name| !is_scenery(scene, name));
    let used = parts.iter().filter_map(|name| scene.object(name)).flat_map(Object::references);
    let presets: Vec<String> = used.filter(|name| matches!(scene.object(name), Some(Object::Preset(_)))).collect();
    let mut machine = Scene::default();
    let added = machine.paste(&scene.excerpt(&[parts, presets].concat()));
    let bounds =
        bounds_of_all(&machine, &added).ok_or_else(|| PathError("select a body of the machine first".into()))?;
    let foot = round_vector(bounds.center().with_y(bounds.min.y));
    transform(&mut machine, &added, Pose { position: -foot, ..Pose::IDENTITY });
    machine.validate_edit(&Scene::default())?;
    // The chase camera follows the part that most others hang on, if the machine can go anywhere.
    let tally = |name: &&String| links(&machine).filter(|link| link.bodies().contains(&name.as_str())).count();
    let bodies: Vec<String> = added.into_iter().filter(|name| machine.body(name).is_some()).collect();
    let leader = bodies.iter().max_by_key(tally).filter(|_| !is_anchored(&machine, &bodies)).cloned();
    machine.view.follow = leader;
    Ok(machine)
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
