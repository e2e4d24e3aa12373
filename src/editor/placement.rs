//! Where the objects of a running scene are now.
//!
//! Each `interpolation` runs from 0, before the last step, to 1, after it.

use glam::{DMat3, DVec3};

use crate::geometry::{Aabb, Pose};
use crate::scene::{Object, Rope};
use crate::sim::{Sim, VisualShape};

/// A body's pose in the world. `None` stands for the world itself.
pub fn body_pose(sim: &Sim, body: Option<&str>, interpolation: f64) -> Pose {
    body.and_then(|name| sim.find_body(name))
        .map_or(Pose::IDENTITY, |id| sim.world().body(id).pose_during_step(interpolation))
}

/// The frame of a body, instance, trigger or joint in the world, or a point on any other object that has a place.
pub fn object_frame(sim: &Sim, name: &str, interpolation: f64) -> Option<Pose> {
    let on = |body: &Option<String>, local: Pose| body_pose(sim, body.as_deref(), interpolation) * local;
    Some(match sim.scene().object(name)? {
        // An instance of a vehicle has its frame where the vehicle has gone.
        Object::Instance(instance) => {
            let leader = sim.scene().view_of(name).and_then(|view| view.follow);
            on(&leader, sim.authored_scene().start_pose(leader.as_deref()).local_pose(&instance.pose()))
        }
        Object::Body(_) | Object::SoftBody(_) => body_pose(sim, Some(name), interpolation),
        Object::Trigger(trigger) => on(&trigger.body, trigger.pose()),
        Object::Joint(joint) => on(&joint.body, Pose::new(joint.anchor, joint.basis()?)),
        Object::Rope(rope) => on(&rope.connected_body, Pose { position: rope.connected_anchor, ..Pose::IDENTITY }),
        Object::Coupling(coupling) => {
            object_frame(sim, &sim.scene().joint(&coupling.terms.first()?.joint)?.name, interpolation)?
        }
        Object::Conveyor(belt) => body_pose(sim, Some(&belt.body), interpolation),
        Object::Spawner(spawner) => Pose {
            position: spawner.position.or_else(|| Some(sim.scene().body(spawner.bodies.first()?)?.position))?,
            ..Pose::IDENTITY
        },
        _ => return None,
    })
}

/// The centre line of each piece of a rope, in the world. A plain one has only its ends and pulleys.
pub fn rope_lines(sim: &Sim, rope: &Rope, interpolation: f64) -> Vec<Vec<DVec3>> {
    match sim.rope_lines(&rope.name, interpolation) {
        Some(lines) => lines.iter().map(|line| line.iter().map(|point| point.position).collect()).collect(),
        None => vec![rope.path().map(|(body, anchor)| body_pose(sim, body, interpolation).point(anchor)).collect()],
    }
}

/// The bounds of a body's or trigger's shapes, in its own frame.
pub fn local_bounds(sim: &Sim, name: &str) -> Option<Aabb> {
    VisualShape::bounds_of(sim.visual_shapes(name), Pose::IDENTITY)
}

/// The bounds of the named objects in the world. One that has a place but no shapes counts as a 2 m cube.
pub fn world_bounds(sim: &Sim, names: &[String]) -> Option<Aabb> {
    let members =
        names.iter().flat_map(|name| sim.scene().members_of(name)).filter(|name| sim.find_body(name).is_some());
    let own = names.iter().filter(|name| sim.scene().instance(name).is_none());
    Aabb::enclosing(own.chain(members).filter_map(|name| {
        let frame = object_frame(sim, name, 1.0)?;
        let local = local_bounds(sim, name).unwrap_or(Aabb::around(DVec3::ZERO, DVec3::ONE));
        Some(Aabb::around(frame.point(local.center()), DMat3::from_quat(frame.rotation).abs() * local.size() / 2.0))
    }))
}
