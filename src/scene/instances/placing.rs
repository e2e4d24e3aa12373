//! Carries an object from an instance's own names and frame into those of the scene around it, and back.

use glam::{DMat3, DVec3};

use crate::geometry::Pose;
use crate::scene::edit::head;
use crate::scene::error::PathError;
use crate::scene::model::{Object, Scene, Space, Start};
use crate::scene::paths::WORLD;
use crate::scene::reflect::COORDINATE;

/// Puts `prefix` before the name of an object of `inner`, its references, its collision group and its files.
pub fn prefix_names(object: &mut Object, prefix: &str, inner: &Scene) {
    object.name_mut().insert_str(0, prefix);
    let references = object.references_mut().into_iter();
    for reference in references.filter(|name| inner.objects.contains_key(head(name)) || !is_built_in(name)) {
        reference.insert_str(0, prefix);
    }
    scope_mut(object).into_iter().for_each(|scope| scope.insert_str(0, prefix));
    object.files_mut().for_each(|file| file.insert_str(0, &file_prefix(prefix)));
}

/// What the files of an instance's members start with. A slash would make it look like a folder of the scene's.
fn file_prefix(prefix: &str) -> String {
    format!("{}:", prefix.trim_end_matches('/'))
}

/// The inverse of [`prefix_names`]. It fails if the object refers to one outside its instance.
pub fn strip_names(object: &mut Object, prefix: &str) -> Result<(), PathError> {
    let strip = |name: &mut String| name.starts_with(prefix).then(|| name.replace_range(..prefix.len(), "")).is_some();
    let own = object.name().to_owned();
    strip(object.name_mut());
    scope_mut(object).map(strip);
    for file in object.files_mut() {
        let inner = file.strip_prefix(&file_prefix(prefix)).map(str::to_owned);
        *file =
            inner.ok_or_else(|| PathError(format!("`{own}` lies in an instance, so it cannot get another `file`")))?;
    }
    for reference in object.references_mut() {
        if !strip(reference) && !is_built_in(reference) {
            let cause =
                format!("`{own}` lies in an instance, so it cannot refer to `{reference}`; unpack the instance first");
            return Err(PathError(cause));
        }
    }
    Ok(())
}

/// Whether a reference means the same in every scene: the world, or the preset for triggers.
fn is_built_in(reference: &str) -> bool {
    head(reference) == WORLD || reference.eq_ignore_ascii_case("trigger")
}

/// The text that is no object's name, and yet has to differ between instances.
fn scope_mut(object: &mut Object) -> Option<&mut String> {
    let group = match object {
        Object::Script(script) => return Some(&mut script.prefix),
        Object::Preset(preset) => &mut preset.group,
        Object::Body(body) => &mut body.collision.group,
        Object::SoftBody(soft) => &mut soft.collision.group,
        Object::Trigger(trigger) => &mut trigger.collision.group,
        _ => return None,
    };
    group.as_mut().filter(|name| !name.is_empty())
}

/// Moves by `pose` each key that is given in the world's frame, and rounds it to a multiple of `grain`.
pub fn place(object: &mut Object, pose: Pose, grain: f64) {
    if pose == Pose::IDENTITY {
        return;
    }
    let rounded = |vector: DVec3| (vector / grain).round() / grain.recip().round() + 0.0;
    let (point, vector) = (|local| rounded(pose.point(local)), |local| rounded(pose.rotation * local));
    let frame = |local: Pose| Pose::new(point(local.position), pose.rotation * local.rotation);
    // The half size of the upright box round a turned one.
    let reach = |half_size: DVec3| rounded(DMat3::from_quat(pose.rotation).abs() * half_size);
    let carry =
        |body: &Option<String>, anchor: &mut DVec3| *anchor = if body.is_none() { point(*anchor) } else { *anchor };
    object.change_start(|start| Start {
        pose: frame(start.pose),
        velocity: vector(start.velocity),
        angular_velocity: vector(start.angular_velocity),
    });
    match object {
        Object::Instance(instance) => {
            Pose { position: instance.position, rotation: instance.rotation } = frame(instance.pose())
        }
        Object::Body(body) => {
            (body.force, body.torque) = (vector(body.force), vector(body.torque));
            if let Some(region) = &mut body.respawn {
                let (center, half_size) =
                    (point(region.min.midpoint(region.max)), reach((region.max - region.min) / 2.0));
                let within =
                    |corner: DVec3| rounded(corner).map(|part| part.clamp(*COORDINATE.start(), *COORDINATE.end()));
                (region.min, region.max) = (within(center - half_size), within(center + half_size));
            }
        }
        Object::Joint(joint) => {
            carry(&joint.body, &mut joint.anchor);
            joint.connected_anchor.iter_mut().for_each(|anchor| carry(&joint.connected_body, anchor));
            if let Some(basis) = joint.basis().filter(|_| joint.body.is_none()) {
                (joint.axis, joint.secondary_axis) = (vector(basis * DVec3::X), Some(vector(basis * DVec3::Y)));
            }
        }
        Object::Rope(rope) => {
            carry(&rope.body, &mut rope.anchor);
            carry(&rope.connected_body, &mut rope.connected_anchor);
            rope.via.iter_mut().for_each(|pulley| carry(&pulley.body, &mut pulley.anchor));
            rope.route.iter_mut().for_each(|place| *place = point(*place));
        }
        Object::Conveyor(belt) if belt.space == Space::World => belt.direction = vector(belt.direction),
        Object::Trigger(trigger) if trigger.body.is_none() => {
            Pose { position: trigger.position, rotation: trigger.rotation } = frame(trigger.pose())
        }
        Object::Spawner(spawner) => {
            (spawner.position, spawner.scatter) = (spawner.position.map(point), reach(spawner.scatter))
        }
        _ => {}
    }
}
