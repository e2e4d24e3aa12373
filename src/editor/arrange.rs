//! Moving, turning and resizing objects in the document, with whatever holds them to the world.

use std::collections::HashSet;

use glam::{DQuat, DVec3};

use super::machine::{is_scenery, linked_bodies, links};
use super::pick::pose_of;
use super::rounding::{tidy, tidy_length, tidy_rotation};
use crate::geometry::{Aabb, Pose};
use crate::scene::{Kind, Object, Scene, Shape, ShapeType};
use crate::sim::Sim;

/// `turn` about `pivot`, and then `shift`.
pub fn motion(shift: DVec3, turn: DQuat, pivot: DVec3) -> Pose {
    Pose::new(pivot + shift - turn * pivot, turn)
}

fn bounds_of_shapes(shapes: &[Shape], pose: Pose) -> Option<Aabb> {
    Aabb::enclosing(shapes.iter().filter_map(|shape| Some(shape.geometry()?.bounds(&(pose * shape.pose())))))
}

/// Around a body or a standing trigger, where it starts.
pub fn start_bounds(scene: &Scene, name: &str) -> Option<Aabb> {
    match scene.object(name)? {
        Object::Body(body) => bounds_of_shapes(&body.shapes, body.pose()),
        Object::SoftBody(soft) => bounds_of_shapes(std::slice::from_ref(&soft.shape), soft.pose()),
        Object::Trigger(trigger) if trigger.body.is_none() => bounds_of_shapes(&trigger.shapes, trigger.pose()),
        _ => None,
    }
}

/// Moves bodies, triggers and spawners rigidly. A joint or rope that holds only them to the world comes along.
pub fn transform(scene: &mut Scene, names: &[String], motion: Pose) {
    if names.is_empty() {
        return;
    }
    let (before, moved): (Scene, HashSet<&str>) = (scene.clone(), names.iter().map(String::as_str).collect());
    // The same motion, as seen from a body that stays.
    let within = |body: Option<&str>| before.start_pose(body).local_pose(&(motion * before.start_pose(body)));
    let stays = |body: Option<&str>| body.is_none_or(|body| !moved.contains(body));
    let apply = |position: &mut DVec3, rotation: &mut DQuat, motion: Pose| {
        *position = tidy(motion.point(*position));
        if motion.rotation != DQuat::IDENTITY {
            *rotation = tidy_rotation(motion.rotation * *rotation);
        }
    };
    let carried = links(&before).filter(|link| {
        let ends = link.bodies();
        ends.iter().any(|end| moved.contains(end))
            && ends.iter().all(|end| moved.contains(end) || is_scenery(&before, end))
    });
    let own = moved
        .iter()
        .filter_map(|name| before.object(name))
        .filter(|object| !matches!(object, Object::Joint(_) | Object::Rope(_)));
    for name in own.chain(carried).map(Object::name) {
        let carry = |body: &Option<String>, anchor: &mut DVec3| {
            if stays(body.as_deref()) {
                *anchor = tidy(within(body.as_deref()).point(*anchor));
            }
        };
        match scene.object_mut(name) {
            Some(Object::Body(body)) => apply(&mut body.position, &mut body.rotation, motion),
            Some(Object::SoftBody(soft)) => apply(&mut soft.position, &mut soft.rotation, motion),
            Some(Object::Trigger(trigger)) if stays(trigger.body.as_deref()) => {
                apply(&mut trigger.position, &mut trigger.rotation, within(trigger.body.as_deref()))
            }
            Some(Object::Spawner(spawner)) => {
                spawner.position.iter_mut().for_each(|position| *position = tidy(motion.point(*position)))
            }
            Some(Object::Joint(joint)) => {
                carry(&joint.body, &mut joint.anchor);
                joint.connected_anchor.iter_mut().for_each(|anchor| carry(&joint.connected_body, anchor));
                if stays(joint.body.as_deref()) && motion.rotation != DQuat::IDENTITY {
                    let basis = within(joint.body.as_deref()).rotation * joint.basis().unwrap_or_default();
                    (joint.axis, joint.secondary_axis) = (tidy(basis * DVec3::X), Some(tidy(basis * DVec3::Y)));
                }
            }
            Some(Object::Rope(rope)) => {
                carry(&rope.body, &mut rope.anchor);
                carry(&rope.connected_body, &mut rope.connected_anchor);
                rope.via.iter_mut().for_each(|pulley| carry(&pulley.body, &mut pulley.anchor));
            }
            _ => {}
        }
    }
}

/// Where the running jointed bodies go if they move as their starts do from `before` to `after`.
/// They turn about `leader`, if it is one of them.
pub fn poses_after_move(before: &Scene, after: &Scene, leader: Option<&String>, sim: &Sim) -> Vec<(String, Pose)> {
    let moved: Vec<&str> = linked_bodies(after)
        .into_iter()
        .filter(|&name| before.start_pose(Some(name)) != after.start_pose(Some(name)))
        .collect();
    let Some(&leader) = moved.iter().find(|name| leader.is_some_and(|leader| leader == *name)).or(moved.first()) else {
        return Vec::new();
    };
    let [from, to] = [before, after].map(|scene| scene.start_pose(Some(leader)));
    let motion = motion(
        to.position - from.position,
        to.rotation * from.rotation.conjugate(),
        pose_of(sim, Some(leader), 1.0).position,
    );
    moved.into_iter().map(|name| (name.to_owned(), motion * pose_of(sim, Some(name), 1.0))).collect()
}

pub fn bounds_of_all(scene: &Scene, names: &[String]) -> Option<Aabb> {
    Aabb::enclosing(names.iter().filter_map(|name| start_bounds(scene, name)))
}

/// Moves new objects along X until they are clear of all but scenery.
pub fn move_clear(scene: &mut Scene, names: &[String]) {
    let Some(own) = bounds_of_all(scene, names) else { return };
    let new: HashSet<&String> = names.iter().collect();
    let others = scene.objects.keys().filter(|name| !new.contains(name) && !is_scenery(scene, name));
    let others: Vec<Aabb> = others.filter_map(|name| start_bounds(scene, name)).collect();
    let stride = DVec3::X * (own.size().x * 1.25 * 100.0).ceil() / 100.0;
    let is_clear = |shift: &DVec3| {
        !others.iter().any(|other| other.overlaps(&Aabb::around(own.center() + *shift, own.size() * 0.49)))
    };
    let shift = (0..20).map(|count| stride * f64::from(count)).find(is_clear).unwrap_or(stride);
    transform(scene, names, Pose::new(shift, DQuat::IDENTITY));
}

/// Stretches a body or trigger about its origin, along its own axes. Ropes and riders keep their places on it;
/// joints stay where they are.
pub fn resize(scene: &mut Scene, name: &str, factors: DVec3) {
    match scene.object_mut(name) {
        Some(Object::Body(body)) => body.shapes.iter_mut().for_each(|shape| stretch(shape, factors)),
        Some(Object::SoftBody(soft)) => {
            stretch(&mut soft.shape, factors);
            let corners = soft.pins.iter_mut().flat_map(|pin| [&mut pin.min, &mut pin.max]);
            corners.for_each(|corner| *corner = tidy(*corner * factors).clamp(DVec3::splat(-1e6), DVec3::splat(1e6)));
        }
        Some(Object::Trigger(trigger)) => trigger.shapes.iter_mut().for_each(|shape| stretch(shape, factors)),
        _ => return,
    }
    let hanging: Vec<String> = scene
        .objects
        .of_kinds(&[Kind::Rope, Kind::Trigger])
        .filter(|object| object.bodies().contains(&name))
        .map(|object| object.name().to_owned())
        .collect();
    let scale = |body: &Option<String>, point: &mut DVec3| {
        *point = if body.as_deref() == Some(name) { tidy(*point * factors) } else { *point }
    };
    for other in hanging {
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

/// A round shape stays round, and takes the factor that differs most from one.
fn stretch(shape: &mut Shape, factors: DVec3) {
    let own = DVec3::from(DVec3::AXES.map(|axis| (shape.rotation * axis * factors).length()));
    let boldest = |a: f64, b: f64| if a.ln().abs() > b.ln().abs() { a } else { b };
    let across = boldest(own.x, own.z);
    let scaled = |value: f64, factor: f64| tidy_length(value * factor);
    shape.position = tidy(shape.position * factors);
    shape.size = shape.size.map(|size| tidy(size * own));
    shape.radius = shape.radius.map(|radius| {
        scaled(radius, if shape.r#type == Some(ShapeType::Sphere) { boldest(across, own.y) } else { across })
    });
    shape.length = shape.length.map(|length| scaled(length, own.y));
    shape.points.iter_mut().flatten().for_each(|point| *point = tidy(*point * own));
}
