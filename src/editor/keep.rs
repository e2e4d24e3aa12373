//! The way back from the simulation to the document.
//!
//! A joint goes on measuring from where it did, so its limits and targets keep their meaning, and sag is not baked in.

use super::machine::linked_bodies;
use super::rounding::{settled, tidy, tidy_length, tidy_rotation};
use crate::geometry::Pose;
use crate::scene::{Object, Scene, Start};
use crate::sim::Sim;

/// A joint that reads less than this (m or rad) counts as at zero.
const NEGLIGIBLE: f64 = 2e-6;

/// Makes the scene start as the simulation stands and moves now.
pub fn keep_everything(scene: &mut Scene, sim: &Sim) {
    let names: Vec<String> = scene.objects.keys().cloned().collect();
    keep_poses(scene, sim, &names);
    for name in &names {
        let running = sim.find_body(name).map(|id| sim.world().body(id)).filter(|running| running.is_dynamic());
        if let Some((running, body)) = running.zip(scene.object_mut(name)) {
            let (velocity, angular_velocity) = (tidy(running.velocity()), tidy(running.spin().map(f64::to_degrees)));
            body.change_start(|start| Start { velocity, angular_velocity, ..start });
        }
    }
}

/// Makes these bodies start where they are, with their joints, their ropes and the controls that drive those.
pub fn keep_poses(scene: &mut Scene, sim: &Sim, bodies: &[String]) {
    let before = scene.clone();
    let kept: std::collections::HashSet<&str> = bodies.iter().map(String::as_str).collect();
    let is_affected =
        |name: &str| before.object(name).is_some_and(|object| object.bodies().iter().any(|body| kept.contains(body)));
    let linked = linked_bodies(&before);
    let number = |name: &str, key: &str| sim.number_at(&format!("{name}.{key}"));
    for (name, original) in before.objects.iter() {
        let mut object = (**original).clone();
        match &mut object {
            Object::Body(body) if kept.contains(name.as_str()) => {
                let Some(pose) = sim.find_body(name).map(|id| sim.world().body(id).pose()) else { continue };
                if !linked.contains(name.as_str()) {
                    Pose { position: body.position, rotation: body.rotation } = settled(pose);
                } else if (pose.rotation * body.rotation.conjugate()).xyz().length() > NEGLIGIBLE / 4.0 {
                    (body.position, body.rotation) = (tidy(pose.position), tidy_rotation(pose.rotation));
                } else {
                    body.position = tidy(pose.position);
                }
            }
            // Strain cannot be saved, so one that the world holds starts as it did.
            Object::SoftBody(soft)
                if kept.contains(name.as_str()) && soft.pins.iter().all(|pin| pin.body.is_some()) =>
            {
                let Some(pose) = sim.find_body(name).map(|id| sim.world().body(id).pose()) else { continue };
                Pose { position: soft.position, rotation: soft.rotation } = settled(pose);
            }
            Object::Joint(joint) if joint.enabled && is_affected(name) => {
                let Some(id) = sim.find_joint(name) else { continue };
                let (running, (offset, angles)) = (sim.world().joint(id), sim.world().joint_coordinates(id));
                joint.enabled = !running.is_broken();
                if offset.length() > NEGLIGIBLE {
                    joint.connected_anchor = Some(tidy(running.connected_anchor()));
                }
                joint.start_angles =
                    tidy(angles.map(|angle| if angle.abs() > NEGLIGIBLE { angle.to_degrees() } else { 0.0 }));
            }
            Object::Rope(rope) if rope.enabled && is_affected(name) => {
                rope.length = number(name, "length").map(tidy_length).or(rope.length);
                rope.enabled = !sim.is_true_at(&format!("{name}.broken"));
            }
            Object::Control(control) if original.references().iter().any(|name| is_affected(name)) => {
                control
                    .travel
                    .iter_mut()
                    .for_each(|travel| travel.start = number(name, "position").unwrap_or(travel.start));
            }
            _ => continue,
        }
        scene.object_mut(name).into_iter().for_each(|slot| slot.clone_from(&object));
    }
}
