//! Adds the mirror image of a part, with its joints.
//!
//! A reflection is no rigid motion. So each copied body is also reflected within its own frame, along the axis that lies
//! nearest to the plane's normal, and the two reflections together are a rotation.

use std::collections::HashMap;

use glam::{DMat3, DQuat, DVec3};

use super::arrange::excerpt_of;
use super::bounds::{bounds_of_all, own_bounds};
use crate::geometry::Pose;
use crate::scene::rounding::{round_rotation, round_vector};
use crate::scene::{Motion, Object, PathError, Scene, Shape, Start};

/// The reflection in the plane through `point` with the unit `normal`.
#[derive(Clone, Copy)]
struct Mirror {
    point: DVec3,
    normal: DVec3,
}

impl Mirror {
    fn vector(self, vector: DVec3) -> DVec3 {
        round_vector(vector.reflect(self.normal))
    }

    fn point(self, point: DVec3) -> DVec3 {
        round_vector(self.point + (point - self.point).reflect(self.normal))
    }

    /// The mirror image of a frame, once its contents have been reflected by `own`.
    fn rotation(self, rotation: DQuat, own: Self) -> DQuat {
        let [x, y, z] = DVec3::AXES.map(|axis| (rotation * axis.reflect(own.normal)).reflect(self.normal));
        round_rotation(DQuat::from_mat3(&DMat3::from_cols(x, y, z)))
    }

    /// The reflection within a frame that keeps its mirror image turned about as it is.
    fn within(self, rotation: DQuat) -> Self {
        Self { point: DVec3::ZERO, normal: DVec3::AXES[(rotation.conjugate() * self.normal).abs().max_position()] }
    }

    /// The same reflection in the frame of `pose`.
    fn seen_from(self, pose: Pose) -> Self {
        Self { point: pose.local_point(self.point), normal: pose.local_vector(self.normal) }
    }

    fn shape(self, shape: &mut Shape) {
        let own = self.within(shape.rotation);
        (shape.position, shape.rotation) = (self.point(shape.position), self.rotation(shape.rotation, own));
        shape.points.iter_mut().flatten().for_each(|point| *point = own.point(*point));
        if shape.file.is_some() || shape.heights.is_some() {
            shape.scale = shape.scale.reflect(own.normal);
        }
    }
}

/// Mirrors the named bodies, or the parts of the named joints, with all that hangs on them. The plane is the middle of
/// the body that they are attached to or, if there is none, the world's X = 0. Returns the names of the copies.
pub fn mirror(scene: &mut Scene, names: &[String]) -> Result<Vec<String>, PathError> {
    let part_of =
        |name: &String| scene.joint(name).and_then(|joint| joint.connected_body.clone()).unwrap_or(name.clone());
    let mut parts: Vec<String> = names.iter().map(part_of).collect();
    while let Some(next) = scene.joints().find_map(|joint| {
        joint
            .connected_body
            .clone()
            .filter(|part| !parts.contains(part) && joint.body.as_ref().is_some_and(|base| parts.contains(base)))
    }) {
        parts.push(next);
    }
    if parts.iter().any(|name| scene.instance(name).is_some()) {
        return Err(PathError("An instance cannot be mirrored; unpack it first".into()));
    }
    let (plane, before) = (plane_for(scene, &parts)?, scene.clone());
    let added = scene.paste(&excerpt_of(&before, &parts));
    let own_mirrors: HashMap<String, Mirror> = added
        .iter()
        .filter_map(|name| Some((name.clone(), plane.within(scene.object(name)?.start()?.pose.rotation))))
        .collect();
    let mirror_of = |body: &Option<String>| {
        let own = body.as_ref().and_then(|name| own_mirrors.get(name)).copied();
        own.unwrap_or_else(|| plane.seen_from(before.start_pose(body.as_deref())))
    };
    for name in &added {
        let (own, Some(object)) = (mirror_of(&Some(name.clone())), scene.object_mut(name)) else { continue };
        object.change_start(|start| Start {
            pose: Pose::new(plane.point(start.pose.position), plane.rotation(start.pose.rotation, own)),
            velocity: plane.vector(start.velocity),
            angular_velocity: plane.vector(-start.angular_velocity),
        });
        match object {
            Object::Body(body) => {
                body.shapes.iter_mut().for_each(|shape| own.shape(shape));
                body.center_of_mass = body.center_of_mass.map(|center| own.point(center));
                body.inertia_rotation = own.rotation(body.inertia_rotation, own.within(body.inertia_rotation));
                (body.force, body.torque) = (plane.vector(body.force), plane.vector(-body.torque));
            }
            Object::SoftBody(soft) => {
                own.shape(&mut soft.shape);
                for pin in &mut soft.pins {
                    let [a, b] = [pin.min, pin.max].map(|corner| own.point(corner));
                    (pin.min, pin.max) = (a.min(b), a.max(b));
                }
            }
            Object::Joint(joint) => {
                let (carrier, basis) = (mirror_of(&joint.body), joint.basis().unwrap_or_default());
                // A turn is mirrored about the opposite axis. Wheels on both sides then turn the same way.
                let sign = if joint.motion(0) == Motion::Locked { -1.0 } else { 1.0 };
                joint.anchor = carrier.point(joint.anchor);
                joint.connected_anchor =
                    joint.connected_anchor.map(|anchor| mirror_of(&joint.connected_body).point(anchor));
                (joint.axis, joint.secondary_axis) =
                    (carrier.vector(basis * DVec3::X * sign), Some(carrier.vector(basis * DVec3::Y)));
            }
            Object::Rope(rope) => {
                rope.anchor = mirror_of(&rope.body).point(rope.anchor);
                rope.connected_anchor = mirror_of(&rope.connected_body).point(rope.connected_anchor);
                rope.via.iter_mut().for_each(|pulley| pulley.anchor = mirror_of(&pulley.body).point(pulley.anchor));
                rope.route.iter_mut().for_each(|point| *point = plane.point(*point));
            }
            Object::Trigger(trigger) => {
                let carrier = mirror_of(&trigger.body);
                let own = carrier.within(trigger.rotation);
                (trigger.position, trigger.rotation) =
                    (carrier.point(trigger.position), carrier.rotation(trigger.rotation, own));
                trigger.shapes.iter_mut().for_each(|shape| own.shape(shape));
            }
            Object::Conveyor(belt) => {
                let host = mirror_of(&Some(belt.body.clone()));
                let space = if belt.space == crate::scene::Space::World { plane } else { host };
                (belt.direction, belt.up) = (space.vector(belt.direction), host.vector(belt.up));
            }
            Object::Spawner(spawner) => spawner.position = spawner.position.map(|position| plane.point(position)),
            _ => {}
        }
    }
    Ok(added)
}

/// Of the base's upright middle planes, it is the one that the parts lie farthest from, for the base's size.
fn plane_for(scene: &Scene, parts: &[String]) -> Result<Mirror, PathError> {
    let bounds = bounds_of_all(scene, parts).ok_or_else(|| PathError("Select a body to mirror".into()))?;
    let attaching =
        scene.joints().filter(|joint| joint.connected_body.as_ref().is_some_and(|part| parts.contains(part)));
    let base = attaching.filter_map(|joint| joint.body.as_ref()).find(|base| !parts.contains(base));
    let plane = match base.and_then(|base| Some((scene.start_pose(Some(base)), own_bounds(scene, base)?))) {
        Some((pose, own)) => {
            let is_level = pose.local_vector(DVec3::Y).abs().cmplt(DVec3::splat(0.7));
            let outward = (pose.local_point(bounds.center()) - own.center()).abs() / own.size();
            let axis = DVec3::select(is_level, outward, DVec3::NEG_ONE).max_position();
            Mirror { point: pose.point(own.center()), normal: pose.rotation * DVec3::AXES[axis] }
        }
        None => Mirror { point: DVec3::ZERO, normal: DVec3::X },
    };
    if plane.point(bounds.center()).distance(bounds.center()) < 1e-3 {
        return Err(PathError("It lies on the mirror's plane, so its image would lie inside it".into()));
    }
    Ok(plane)
}
