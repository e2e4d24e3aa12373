//! The bounds of objects in their starting poses.

use crate::geometry::{Aabb, Pose};
use crate::scene::{BodyKind, Object, Scene, Shape};

/// The size (m) above which a static body is scenery.
const SCENERY_SIZE: f64 = 30.0;

/// Whether a body is a large static one, such as the ground. The editor treats scenery as part of the world: it cannot
/// be clicked, and a machine that is fixed to it moves without it.
pub fn is_scenery(scene: &Scene, name: &str) -> bool {
    scene.body(name).is_some_and(|body| body.kind == BodyKind::Static)
        && start_bounds(scene, name).is_some_and(|bounds| bounds.size().max_element() > SCENERY_SIZE)
}

fn bounds_of_shapes(scene: &Scene, shapes: &[Shape], pose: Pose) -> Option<Aabb> {
    Aabb::enclosing(
        shapes.iter().filter_map(|shape| Some(shape.geometry(&scene.assets)?.bounds(&(pose * shape.pose())))),
    )
}

/// The bounds of a body, a soft body, an instance or a trigger that rides on no body, in its starting pose.
pub fn start_bounds(scene: &Scene, name: &str) -> Option<Aabb> {
    match scene.object(name)? {
        Object::Instance(_) => {
            let parts =
                scene.members_of(name).filter(|name| scene.instance(name).is_none() && !is_scenery(scene, name));
            Aabb::enclosing(parts.filter_map(|name| start_bounds(scene, name)))
        }
        Object::Body(body) => bounds_of_shapes(scene, &body.shapes, body.pose()),
        Object::SoftBody(soft) => bounds_of_shapes(scene, std::slice::from_ref(&soft.shape), soft.pose()),
        Object::Trigger(trigger) if trigger.body.is_none() => bounds_of_shapes(scene, &trigger.shapes, trigger.pose()),
        _ => None,
    }
}

/// The bounds of a rigid body in its own frame.
pub fn own_bounds(scene: &Scene, name: &str) -> Option<Aabb> {
    bounds_of_shapes(scene, &scene.body(name)?.shapes, Pose::IDENTITY)
}

pub fn bounds_of_all(scene: &Scene, names: &[String]) -> Option<Aabb> {
    Aabb::enclosing(names.iter().filter_map(|name| start_bounds(scene, name)))
}
