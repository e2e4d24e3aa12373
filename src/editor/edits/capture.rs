//! Writes the simulation's present state into the scene, as its new starting state.
//!
//! A joint keeps its zero, so its limits and targets keep their meaning, and a spring's sag does not become its rest pose.

use super::machine::linked_bodies;
use super::routing::present_route;
use crate::geometry::Pose;
use crate::scene::rounding::{round_figures, round_length, round_resting_pose, round_rotation, round_vector};
use crate::scene::{Object, Scene, Start};
use crate::sim::Sim;

/// A joint coordinate below this (m or rad) is solver error or rounding, and is saved as zero.
const NEGLIGIBLE: f64 = 2e-6;

/// Makes the whole scene start with the poses and velocities that the simulation has now.
pub fn capture_state(scene: &mut Scene, sim: &Sim) {
    let names: Vec<String> = scene.objects.keys().cloned().collect();
    capture_poses(scene, sim, &names);
    for name in &names {
        let running = sim.find_body(name).map(|id| sim.world().body(id)).filter(|running| running.is_dynamic());
        if let Some((running, body)) = running.zip(scene.object_mut(name)) {
            let (velocity, angular_velocity) =
                (round_vector(running.velocity()), round_vector(running.angular_velocity().map(f64::to_degrees)));
            body.change_start(|start| Start { velocity, angular_velocity, ..start });
        }
    }
}

/// Makes these bodies start where they are now, and updates their joints, ropes and couplings, and the controls that drive
/// those.
pub fn capture_poses(scene: &mut Scene, sim: &Sim, bodies: &[String]) {
    let before = scene.clone();
    let captured: std::collections::HashSet<&str> = bodies.iter().map(String::as_str).collect();
    let is_affected = |name: &str| {
        before.object(name).is_some_and(|object| object.bodies().iter().any(|body| captured.contains(body)))
    };
    let linked = linked_bodies(&before);
    let number = |name: &str, key: &str| sim.number_at(&format!("{name}.{key}"));
    for (name, original) in before.objects.iter() {
        let mut object = (**original).clone();
        match &mut object {
            Object::Body(body) if captured.contains(name.as_str()) => {
                let Some(pose) = sim.find_body(name).map(|id| sim.world().body(id).pose()) else { continue };
                if !linked.contains(name.as_str()) {
                    Pose { position: body.position, rotation: body.rotation } = round_resting_pose(pose);
                } else if (pose.rotation * body.rotation.conjugate()).xyz().length() > NEGLIGIBLE / 4.0 {
                    (body.position, body.rotation) = (round_vector(pose.position), round_rotation(pose.rotation));
                } else {
                    body.position = round_vector(pose.position);
                }
            }
            // A deformation cannot be saved, so a soft body that is pinned to the world keeps its old starting pose.
            Object::SoftBody(soft)
                if captured.contains(name.as_str()) && soft.pins.iter().all(|pin| pin.body.is_some()) =>
            {
                let Some(pose) = sim.find_body(name).map(|id| sim.world().body(id).pose()) else { continue };
                Pose { position: soft.position, rotation: soft.rotation } = round_resting_pose(pose);
            }
            Object::Joint(joint) if joint.enabled && is_affected(name) => {
                let Some(id) = sim.find_joint(name) else { continue };
                let (running, (offset, angles)) = (sim.world().joint(id), sim.world().joint_coordinates(id));
                joint.enabled = !running.is_broken();
                if offset.length() > NEGLIGIBLE {
                    joint.connected_anchor = Some(round_vector(running.connected_anchor()));
                }
                joint.start_angles =
                    round_vector(angles.map(|angle| if angle.abs() > NEGLIGIBLE { angle.to_degrees() } else { 0.0 }));
            }
            Object::Rope(rope) if rope.enabled && is_affected(name) => {
                rope.length = number(name, "length").map(round_length).or(rope.length);
                rope.route = if rope.has_body() { present_route(sim, name) } else { std::mem::take(&mut rope.route) };
                rope.enabled = !sim.is_true_at(&format!("{name}.broken"));
            }
            Object::Coupling(coupling) if original.joints().any(is_affected) => {
                let slip = number(name, "slip").unwrap_or(0.0) * coupling.terms[0].factor;
                coupling.offset = coupling.offset.map(|offset| round_figures(offset + slip));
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
