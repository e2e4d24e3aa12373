//! Makes a joint for each ArticulationBody that has another above it.
//!
//! Such a joint measures the child in the parent. Its frame is turned so that its limits and targets keep their signs.

use std::f64::consts::PI;

use glam::{DQuat, DVec3};

use super::bodies::{Bodies, articulation_above};
use super::component::Component;
use super::hierarchy::{GameObject, Hierarchy};
use crate::exchange::draft::Draft;
use crate::exchange::joints::{cycle, limit_axis, motor, mount};
use crate::geometry::Pose;
use crate::scene::{Axis, AxisDrive, DriveMode, Joint, Limit, Motion, Object};

pub fn add_joints(hierarchy: &Hierarchy, bodies: &Bodies, draft: &mut Draft) -> Result<(), String> {
    for (index, object) in hierarchy.objects.iter().enumerate() {
        let Some(own) = object.first("ArticulationBody") else { continue };
        let Some(parent) = articulation_above(object, &hierarchy.objects)
            .filter(|&parent| bodies.owners[parent] != bodies.owners[index])
        else {
            continue;
        };
        let (mut joint, turn) = joint_of(own)?;
        let frame_on = |object: &GameObject, key: &str| {
            let at = object.frame.pose_at(own.vector(&format!("m_{key}Position"), DVec3::ZERO)?);
            Ok::<_, String>(Pose::new(at.position, at.rotation * own.rotation(&format!("m_{key}Rotation"))? * turn))
        };
        let is_matched = own.flag("m_MatchAnchors", own.flag("m_ComputeParentAnchor", true));
        let child = frame_on(object, "Anchor")?;
        let above = if is_matched { child } else { frame_on(&hierarchy.objects[parent], "ParentAnchor")? };
        mount(&mut joint, [bodies.side(Some(parent), above), bodies.side(Some(index), child)]);
        joint.name = draft.name(&format!("{}_joint", object.name));
        let has_friction = own.number("m_JointFriction", 0.0)? > 0.0 && joint.moving_axes().next().is_some();
        draft
            .report
            .note_each(&joint.name, [(has_friction, "its joint friction, which grows with the load, is left out")]);
        draft.add(Object::Joint(Box::new(joint)));
    }
    Ok(())
}

/// The joint, and the turn from the mirrored anchor to its frame.
fn joint_of(own: &Component) -> Result<(Joint, DQuat), String> {
    const DRIVES: [&str; 3] = ["m_XDrive", "m_YDrive", "m_ZDrive"];
    let mut joint = Joint::default();
    joint.axes_mut().into_iter().for_each(|axis| axis.motion = Some(Motion::Locked));
    let kind = own.number("m_ArticulationJointType", 0.0)? as u32;
    if kind == 1 {
        let keys = ["m_LinearX", "m_LinearY", "m_LinearZ"];
        let index = keys.iter().position(|key| own.flag(key, false)).unwrap_or(0);
        joint.x = axis_of(own, keys[index], DRIVES[index])?;
        return Ok((joint, if index == 2 { DQuat::from_rotation_y(PI / 2.0) } else { cycle(index) }));
    }
    let count = match kind {
        2 => 1,
        3 => 3,
        _ => 0,
    };
    for ((axis, key), drive) in
        joint.axes_mut().into_iter().skip(3).zip(["m_Twist", "m_SwingY", "m_SwingZ"]).zip(DRIVES).take(count)
    {
        *axis = axis_of(own, key, drive)?;
    }
    // A mirror reverses the turns about X and Y.
    Ok((joint, if count > 0 { DQuat::from_rotation_z(PI) } else { DQuat::IDENTITY }))
}

fn axis_of(own: &Component, motion: &str, drive: &str) -> Result<Axis, String> {
    let (number, gain) =
        (|key: &str| own.number(&format!("{drive}.{key}"), 0.0), |key: &str| own.gain(&format!("{drive}.{key}")));
    let mut axis = Axis::default();
    match own.number(motion, 2.0)? as u32 {
        0 => axis.motion = Some(Motion::Locked),
        1 => limit_axis(&mut axis, number("lowerLimit")?.max(-1e6), number("upperLimit")?.min(1e6), Limit::default()),
        _ => axis.motion = Some(Motion::Free),
    }
    let (target, target_velocity) = (number("target")?, number("targetVelocity")?);
    let max_force = own.number(&format!("{drive}.forceLimit"), f64::INFINITY)?.max(0.0);
    let spring = AxisDrive {
        spring: gain("stiffness")?,
        damper: gain("damping")?,
        max_force,
        target,
        target_velocity,
        ..AxisDrive::default()
    };
    axis.drive = match number("driveType")? as u32 {
        1 => AxisDrive { mode: DriveMode::Acceleration, ..spring },
        2 => AxisDrive { mode: DriveMode::Servo, target, max_force, ..AxisDrive::default() },
        3 => motor(target_velocity, max_force),
        _ => spring,
    };
    Ok(axis)
}
