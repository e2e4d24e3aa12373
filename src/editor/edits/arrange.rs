//! Copying parts with their joints, laying out rows of them, and lining objects up.

use glam::DVec3;

use super::bounds::bounds_of_all;
use super::machine::machine_of;
use super::transform::transform;
use crate::geometry::Pose;
use crate::scene::rounding::round_vector;
use crate::scene::{PathError, Scene};

/// The most copies in an array.
pub const MAX_COPIES: f64 = 1000.0;

/// A scene of the named objects, with the joints by which they are attached to others.
pub fn excerpt_of(scene: &Scene, names: &[String]) -> Scene {
    let attaching =
        scene.joints().filter(|joint| joint.connected_body.as_ref().is_some_and(|part| names.contains(part)));
    scene.excerpt(&Vec::from_iter(names.iter().chain(attaching.map(|joint| &joint.name)).cloned()))
}

/// Adds `count` copies, each a `step` on from the last, and returns their names.
pub fn array(scene: &mut Scene, names: &[String], count: usize, step: DVec3) -> Vec<String> {
    let excerpt = excerpt_of(scene, names);
    let copy = |number: usize| {
        let added = scene.paste(&excerpt);
        transform(scene, &added, Pose { position: step * number as f64, ..Pose::IDENTITY });
        added
    };
    (1..=count).flat_map(copy).collect()
}

/// Moves each object along a world axis, until its middle is level with that of the last. With `moves_machines`, one that
/// is not joined to the last takes its machine along.
pub fn align(scene: &mut Scene, names: &[String], axis: usize, moves_machines: bool) -> Result<(), PathError> {
    let middle = |scene: &Scene, name: &String| Some(bounds_of_all(scene, std::slice::from_ref(name))?.center()[axis]);
    let last =
        names.last().and_then(|last| Some((middle(scene, last)?, machine_of(scene, std::slice::from_ref(last)))));
    let (level, staying) = last.ok_or_else(|| PathError("Select last the body to align with".into()))?;
    for name in names {
        if let Some(own) = middle(scene, name) {
            let alone = vec![name.clone()];
            let moved = if moves_machines && !staying.contains(name) { machine_of(scene, &alone) } else { alone };
            transform(
                scene,
                &moved,
                Pose { position: round_vector(DVec3::AXES[axis] * (level - own)), ..Pose::IDENTITY },
            );
        }
    }
    Ok(())
}
