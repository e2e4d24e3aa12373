//! Stands a real wheel on a spring in the place of each WheelCollider, which in Unity is a ray with a model of a tyre.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3};

use super::bodies::Bodies;
use super::hierarchy::Hierarchy;
use crate::exchange::draft::Draft;
use crate::exchange::joints::{Side, limit_axis, mount};
use crate::exchange::shapes::cylinder;
use crate::geometry::Pose;
use crate::scene::{AxisDrive, Body, Collision, Finish, Joint, Limit, Motion, Object, Shape};

pub fn add_wheels(hierarchy: &Hierarchy, bodies: &mut Bodies, draft: &mut Draft) -> Result<(), String> {
    let wheels = hierarchy
        .objects
        .iter()
        .enumerate()
        .filter_map(|(index, object)| Some((index, object.first("WheelCollider")?)));
    let mut counts = vec![0.0; bodies.all.len()];
    wheels.clone().filter_map(|(index, _)| bodies.owners[index]).for_each(|owner| counts[owner] += 1.0);
    for (index, own) in wheels {
        let object = &hierarchy.objects[index];
        let Some(owner) = bodies.owners[index] else {
            draft.report.note(object.name, "its WheelCollider is on no body, and is left out");
            continue;
        };
        let (scale, name) = (object.frame.scale().y.abs(), draft.name(object.name));
        let (radius, travel) = (own.gain("m_Radius")? * scale, own.gain("m_SuspensionDistance")? * scale);
        let (spring, rest) =
            (own.gain("m_SuspensionSpring.spring")?, own.gain("m_SuspensionSpring.targetPosition")?.min(1.0));
        // It hangs from its centre along its body's Y, and rests at its target under its share of the weight.
        let frame =
            Pose::new(object.frame.pose_at(own.vector("m_Center", DVec3::ZERO)?).position, bodies.all[owner].rotation)
                * Pose::new(DVec3::NEG_Y * travel * (1.0 - rest), DQuat::IDENTITY);
        let load = bodies.all[owner].mass.unwrap_or(0.0) * draft.world.gravity.length() / counts[owner];
        let group = bodies.all[owner].collision.group.clone().unwrap_or(format!("{}_wheels", bodies.all[owner].name));
        bodies.all[owner].collision.group = Some(group.clone());
        let tyre = Shape {
            rotation: DQuat::from_rotation_z(FRAC_PI_2),
            finish: Some(Finish::Tread),
            ..cylinder(radius, 0.6 * radius)
        };
        let wheel = Body {
            name: name.clone(),
            position: frame.position,
            rotation: frame.rotation,
            mass: Some(own.number("m_Mass", 20.0)?.clamp(1e-3, 1e9)),
            friction: (own.number("m_ForwardFriction.m_ExtremumValue", 1.0)?
                * own.number("m_ForwardFriction.m_Stiffness", 1.0)?)
            .clamp(0.0, 100.0),
            collision: Collision { group: Some(group), ..Collision::default() },
            shapes: vec![tyre],
            ..Body::default()
        };
        let mut joint = Joint { name: draft.name(&format!("{name}_joint")), ..Joint::default() };
        joint.axes_mut().into_iter().for_each(|axis| axis.motion = Some(Motion::Locked));
        limit_axis(&mut joint.y, -travel * rest, travel * (1.0 - rest), Limit::default());
        let (target, damper) =
            (if spring > 0.0 { -load / spring } else { 0.0 }, own.gain("m_SuspensionSpring.damper")?);
        (joint.y.drive, joint.angular_x.motion) =
            (AxisDrive { spring, damper, target, ..AxisDrive::default() }, Some(Motion::Free));
        joint.angular_x.drive.damper = own.gain("m_WheelDampingRate")?;
        mount(&mut joint, [bodies.side(Some(index), frame), Side { body: Some(name.clone()), pose: frame, frame }]);
        draft
            .report
            .note(&name, "its WheelCollider becomes a real wheel on a spring, with plain friction and no motor");
        draft.add(Object::Joint(Box::new(joint)));
        bodies.all.push(wheel);
    }
    Ok(())
}
