//! Moving, rotating and resizing objects, together with the joints and ropes that hold them.

use std::collections::HashSet;

use glam::{DQuat, DVec3};

use super::bounds::{bounds_of_all, is_scenery, start_bounds};
use super::machine::{linked_bodies, links};
use crate::editor::placement::body_pose;
use crate::geometry::{Aabb, Pose};
use crate::scene::rounding::{round_figures, round_length, round_rotation, round_vector};
use crate::scene::{JointType, Kind, Object, Scene, Shape, ShapeType, Size};
use crate::sim::Sim;

/// The rigid motion that rotates by `turn` about `pivot`, and then translates by `shift`.
pub fn motion(shift: DVec3, turn: DQuat, pivot: DVec3) -> Pose {
    Pose::new(pivot + shift - turn * pivot, turn)
}

/// Applies a rigid motion to bodies, instances, triggers and spawners. A body takes both anchors of its
/// joints along. A rope or a spring moves whole only if it connects these objects to each other, to the world or to scenery.
pub fn transform(scene: &mut Scene, names: &[String], motion: Pose) {
    if names.is_empty() {
        return;
    }
    let before = scene.clone();
    let moved: HashSet<&str> = before.with_members(names).map(String::as_str).collect();
    // The same motion, expressed in the frame of a body that does not move.
    let local_motion = |body: Option<&str>| before.start_pose(body).local_pose(&(motion * before.start_pose(body)));
    let stays = |body: Option<&str>| body.is_none_or(|body| !moved.contains(body));
    let apply = |position: &mut DVec3, rotation: &mut DQuat, motion: Pose| {
        *position = round_vector(motion.point(*position));
        if motion.rotation != DQuat::IDENTITY {
            *rotation = round_rotation(motion.rotation * *rotation);
        }
    };
    let carried = links(&before).filter(|link| {
        let ends = link.bodies();
        ends.iter().any(|end| moved.contains(end))
            && (matches!(link, Object::Joint(joint) if joint.r#type != JointType::Spring)
                || ends.iter().all(|end| moved.contains(end) || is_scenery(&before, end)))
    });
    let own = moved
        .iter()
        .filter_map(|name| before.object(name))
        .filter(|object| !matches!(object, Object::Joint(_) | Object::Rope(_)));
    // Members are made anew where their instance has gone.
    let follows_instance = |name: &str| before.instances_around(name).any(|around| moved.contains(&*around.name));
    for name in own.chain(carried).map(Object::name).filter(|name| !follows_instance(name)) {
        let carry = |body: &Option<String>, anchor: &mut DVec3| {
            if stays(body.as_deref()) {
                *anchor = round_vector(local_motion(body.as_deref()).point(*anchor));
            }
        };
        match scene.object_mut(name) {
            Some(Object::Instance(instance)) => apply(&mut instance.position, &mut instance.rotation, motion),
            Some(Object::Body(body)) => apply(&mut body.position, &mut body.rotation, motion),
            Some(Object::SoftBody(soft)) => apply(&mut soft.position, &mut soft.rotation, motion),
            Some(Object::Trigger(trigger)) if stays(trigger.body.as_deref()) => {
                apply(&mut trigger.position, &mut trigger.rotation, local_motion(trigger.body.as_deref()))
            }
            Some(Object::Spawner(spawner)) => {
                spawner.position.iter_mut().for_each(|position| *position = round_vector(motion.point(*position)))
            }
            Some(Object::Joint(joint)) => {
                carry(&joint.body, &mut joint.anchor);
                joint.connected_anchor.iter_mut().for_each(|anchor| carry(&joint.connected_body, anchor));
                if stays(joint.body.as_deref()) && motion.rotation != DQuat::IDENTITY {
                    let basis = local_motion(joint.body.as_deref()).rotation * joint.basis().unwrap_or_default();
                    (joint.axis, joint.secondary_axis) =
                        (round_vector(basis * DVec3::X), Some(round_vector(basis * DVec3::Y)));
                }
            }
            Some(Object::Rope(rope)) => {
                carry(&rope.body, &mut rope.anchor);
                carry(&rope.connected_body, &mut rope.connected_anchor);
                rope.via.iter_mut().for_each(|pulley| carry(&pulley.body, &mut pulley.anchor));
                rope.route.iter_mut().for_each(|point| *point = round_vector(motion.point(*point)));
            }
            _ => {}
        }
    }
}

/// For undoing or redoing a move: the poses that the running jointed bodies get if they move by as much as their
/// starting poses do from `before` to `after`. They rotate about `leader` if it is one of them.
pub fn poses_after_move(before: &Scene, after: &Scene, leader: Option<&str>, sim: &Sim) -> Vec<(String, Pose)> {
    let moved: Vec<&str> = linked_bodies(after)
        .into_iter()
        .filter(|&name| before.start_pose(Some(name)) != after.start_pose(Some(name)))
        .collect();
    let Some(&leader) = moved.iter().find(|name| leader == Some(**name)).or(moved.first()) else {
        return Vec::new();
    };
    let [from, to] = [before, after].map(|scene| scene.start_pose(Some(leader)));
    let motion = motion(
        to.position - from.position,
        to.rotation * from.rotation.conjugate(),
        body_pose(sim, Some(leader), 1.0).position,
    );
    moved.into_iter().map(|name| (name.to_owned(), motion * body_pose(sim, Some(name), 1.0))).collect()
}

/// Moves newly added objects along X to the first place where they overlap nothing but scenery.
pub fn move_to_free_space(scene: &mut Scene, names: &[String]) {
    let Some(own) = bounds_of_all(scene, names) else { return };
    let new: HashSet<&String> = scene.with_members(names).collect();
    let others = scene.objects.keys().filter(|name| !new.contains(name) && !is_scenery(scene, name));
    let others: Vec<Aabb> = others.filter_map(|name| start_bounds(scene, name)).collect();
    let stride = DVec3::X * (own.size().x * 1.25 * 100.0).ceil() / 100.0;
    let is_clear = |shift: &DVec3| {
        !others.iter().any(|other| other.overlaps(&Aabb::around(own.center() + *shift, own.size() * 0.49)))
    };
    let shift = (0..20).map(|count| stride * f64::from(count)).find(is_clear).unwrap_or(stride);
    transform(scene, names, Pose::new(shift, DQuat::IDENTITY));
}

/// Scales a body or trigger about its origin, along its own axes. Rope anchors and triggers that ride on it keep their
/// places on it, and joints stay where they are.
pub fn resize(scene: &mut Scene, name: &str, factors: DVec3) {
    match scene.object_mut(name) {
        Some(Object::Body(body)) => {
            body.shapes.iter_mut().for_each(|shape| scale_shape(shape, factors));
            body.center_of_mass = body.center_of_mass.map(|center| round_vector(center * factors));
        }
        Some(Object::SoftBody(soft)) => {
            scale_shape(&mut soft.shape, factors);
            let corners = soft.pins.iter_mut().flat_map(|pin| [&mut pin.min, &mut pin.max]);
            corners.for_each(|corner| {
                *corner = round_vector(*corner * factors).clamp(DVec3::splat(-1e6), DVec3::splat(1e6))
            });
        }
        Some(Object::Trigger(trigger)) => trigger.shapes.iter_mut().for_each(|shape| scale_shape(shape, factors)),
        _ => return,
    }
    let attached: Vec<String> = scene
        .objects
        .of_kinds(&[Kind::Rope, Kind::Trigger])
        .filter(|object| object.bodies().contains(&name))
        .map(|object| object.name().to_owned())
        .collect();
    let scale = |body: &Option<String>, point: &mut DVec3| {
        *point = if body.as_deref() == Some(name) { round_vector(*point * factors) } else { *point }
    };
    for other in attached {
        match scene.object_mut(&other) {
            Some(Object::Rope(rope)) => {
                scale(&rope.body, &mut rope.anchor);
                scale(&rope.connected_body, &mut rope.connected_anchor);
                rope.via.iter_mut().for_each(|pulley| scale(&pulley.body, &mut pulley.anchor));
            }
            Some(Object::Trigger(trigger)) => scale(&trigger.body, &mut trigger.position),
            _ => {}
        }
    }
}

/// Scales a shape by `factors` along its body's axes. A round shape stays round, by taking the factor farthest from
/// one.
fn scale_shape(shape: &mut Shape, factors: DVec3) {
    let own = DVec3::from(DVec3::AXES.map(|axis| (shape.rotation * axis * factors).length()));
    let farther_from_one = |a: f64, b: f64| if a.ln().abs() > b.ln().abs() { a } else { b };
    let across = farther_from_one(own.x, own.z);
    let scaled = |value: f64, factor: f64| round_length(value * factor);
    shape.position = round_vector(shape.position * factors);
    if matches!(shape.r#type, Some(ShapeType::Mesh | ShapeType::Heightfield)) {
        return shape.scale = (shape.scale * own).map(round_figures);
    }
    shape.size = shape.size.map(|size| Size::Solid(round_vector(size.vector() * own)));
    shape.radius = shape.radius.map(|radius| {
        scaled(radius, if shape.r#type == Some(ShapeType::Sphere) { farther_from_one(across, own.y) } else { across })
    });
    shape.length = shape.length.map(|length| scaled(length, own.y));
    shape.points.iter_mut().flatten().for_each(|point| *point = round_vector(*point * own));
}
