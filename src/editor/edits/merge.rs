//! Merges rigid bodies into one, which has all their shapes, their mass, and their joints and ropes.

use glam::DVec3;

use crate::geometry::{MassProperties, Pose};
use crate::scene::rounding::{round_figures, round_rotation, round_vector};
use crate::scene::{Assets, Body, Object, PathError, Scene, Shape};

/// The last of `names` takes in the others.
pub fn merge(scene: &mut Scene, names: &[String]) -> Result<(), PathError> {
    let before = scene.clone();
    let bodies: Vec<&Body> = names.iter().filter_map(|name| before.body(name)).collect();
    let [others @ .., whole] = &bodies[..] else { return Err(PathError("Select two or more bodies to merge".into())) };
    if let Some(body) = bodies.iter().find(|body| body.inertia.is_some() || body.center_of_mass.is_some()) {
        return Err(PathError(format!(
            "`{}` has a stated inertia or centre of mass, which merging would lose",
            body.name
        )));
    }
    let frame_of = |body: &Body| whole.pose().local_pose(&body.pose());
    let shapes = [whole]
        .into_iter()
        .chain(others)
        .flat_map(|body| shapes_of(body, frame_of(body), whole, &before.assets))
        .collect();
    if let Some(Object::Body(merged)) = scene.object_mut(&whole.name) {
        (merged.shapes, merged.mass) = (shapes, None);
    }
    let merged = |name: &str| others.iter().find(|body| body.name == name);
    // Points `body` at the whole, and returns the frame that it had there.
    let adopt = |body: &mut Option<String>| {
        let old = body.as_deref().and_then(merged)?;
        *body = Some(whole.name.clone());
        Some(frame_of(old))
    };
    let carry = |body: &mut Option<String>, anchor: &mut DVec3| {
        adopt(body).into_iter().for_each(|frame| *anchor = round_vector(frame.point(*anchor)))
    };
    let mut gone: Vec<String> = others.iter().map(|body| body.name.clone()).collect();
    for (name, _) in
        before.objects.iter().filter(|(_, object)| object.references().iter().any(|name| merged(name).is_some()))
    {
        match scene.object_mut(name) {
            Some(Object::Joint(joint)) => {
                if let Some((frame, basis)) = adopt(&mut joint.body).zip(joint.basis()) {
                    let [axis, secondary] =
                        [DVec3::X, DVec3::Y].map(|axis| round_vector(frame.rotation * basis * axis));
                    (joint.anchor, joint.axis, joint.secondary_axis) =
                        (round_vector(frame.point(joint.anchor)), axis, Some(secondary));
                }
                let mut unset = DVec3::ZERO;
                carry(&mut joint.connected_body, joint.connected_anchor.as_mut().unwrap_or(&mut unset));
                gone.extend((joint.body == joint.connected_body).then(|| name.clone()));
            }
            Some(Object::Rope(rope)) => {
                carry(&mut rope.body, &mut rope.anchor);
                carry(&mut rope.connected_body, &mut rope.connected_anchor);
                rope.via.iter_mut().for_each(|pulley| carry(&mut pulley.body, &mut pulley.anchor));
            }
            Some(Object::Trigger(trigger)) if trigger.body.as_deref().and_then(merged).is_some() => {
                let pose = adopt(&mut trigger.body).unwrap_or_default() * trigger.pose();
                (trigger.position, trigger.rotation) = (round_vector(pose.position), round_rotation(pose.rotation));
            }
            _ => return Err(PathError(format!("`{name}` needs one of these bodies to stay by itself"))),
        }
    }
    scene.delete(gone);
    Ok(())
}

/// A body's shapes in the `frame` that it has in `whole`. Each states what it took from its body, if the whole differs.
fn shapes_of<'a>(
    body: &'a Body,
    frame: Pose,
    whole: &'a Body,
    assets: &Assets,
) -> impl Iterator<Item = Shape> + use<'a> {
    let density = |shape: &Shape| shape.density.unwrap_or(body.density);
    let solids: Vec<_> = body
        .shapes
        .iter()
        .filter(|shape| shape.solid)
        .filter_map(|shape| Some((shape.geometry(assets)?, shape.pose(), density(shape))))
        .collect();
    let plain_mass =
        MassProperties::of_solids(solids.iter().map(|(shape, pose, density)| (shape, *pose, *density))).mass;
    let scale = body.mass.map_or(1.0, |mass| mass / plain_mass);
    body.shapes.iter().map(move |shape| {
        let (pose, stated) =
            (frame * shape.pose(), |own: f64, usual: f64| (own != usual && shape.solid).then_some(own));
        Shape {
            position: round_vector(pose.position),
            rotation: round_rotation(pose.rotation),
            density: stated(round_figures(density(shape) * scale), whole.density),
            friction: shape.friction.or(stated(body.friction, whole.friction)),
            restitution: shape.restitution.or(stated(body.restitution, whole.restitution)),
            rolling_friction: shape.rolling_friction.or(stated(body.rolling_friction, whole.rolling_friction)),
            spinning_friction: shape.spinning_friction.or(stated(body.spinning_friction, whole.spinning_friction)),
            color: shape.color.or(body.color.filter(|_| body.color != whole.color)),
            finish: shape.finish.or(body.finish.filter(|_| body.finish != whole.finish)),
            ..shape.clone()
        }
    })
}
