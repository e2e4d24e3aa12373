//! Makes joints of Unity's five kinds, and of a Rigidbody's frozen axes. `docs/joints.md` has the signs and their sources.

use glam::{DQuat, DVec3};

use super::bodies::Bodies;
use super::component::{Component, Tie};
use super::hierarchy::{GameObject, Hierarchy};
use super::slerp_factors;
use crate::exchange::draft::Draft;
use crate::exchange::joints::{Side, degrees_of, limit_axis, motor, mount};
use crate::geometry::Pose;
use crate::scene::{
    AxisDrive, BodyKind, DriveMode, Joint, JointType, Limit, LinearLimit, Motion, Object, SlerpDrive, SwingLimit,
};

pub fn add_joints(hierarchy: &Hierarchy, bodies: &Bodies, draft: &mut Draft) -> Result<(), String> {
    for (index, object) in hierarchy.objects.iter().enumerate() {
        for own in object.each(|class| class.ends_with("Joint")) {
            let connected = own.local_tie(Tie::ConnectedBody).or(own.local_tie(Tie::ConnectedArticulationBody));
            let other = connected.and_then(|id| bodies.objects.get(&id)).copied();
            if !object.components.iter().any(|(id, _)| bodies.objects.contains_key(id))
                || connected.is_some() && other.is_none_or(|other| other == index)
            {
                draft
                    .report
                    .note(object.name, format!("its {} is left out, since one of its bodies is missing", own.class));
                continue;
            }
            let name = draft.name(&format!("{}_joint", object.name));
            let Some(mut joint) = joint_of(own, &name, draft)? else { continue };
            let frames = frames_of(own, object, other.map(|other| &hierarchy.objects[other]))?;
            let mut sides = [bodies.side(Some(index), frames[0]), bodies.side(other, frames[1])];
            if own.flag("m_SwapBodies", false) {
                sides.reverse();
            }
            mount(&mut joint, sides);
            (joint.break_force, joint.break_torque) = (
                own.number("m_BreakForce", f64::INFINITY)?.max(0.0),
                own.number("m_BreakTorque", f64::INFINITY)?.max(0.0),
            );
            let causes = [
                (
                    own.number("m_MassScale", 1.0)? != 1.0 || own.number("m_ConnectedMassScale", 1.0)? != 1.0,
                    "its mass scales are left out, and the true masses count",
                ),
                (
                    own.flag("m_ConfiguredInWorldSpace", false),
                    "its axes are taken in the world's frame, and its targets in its own",
                ),
            ];
            draft.report.note_each(&name, causes);
            draft.add(Object::Joint(Box::new(Joint {
                name,
                collide_connected: own.flag("m_EnableCollision", false),
                ..joint
            })));
        }
        object.first("Rigidbody").map(|own| add_constraints(own, index, bodies, draft)).transpose()?;
    }
    Ok(())
}

/// The joint's frame on its owner and on the connected body, in the world. Both start turned alike.
fn frames_of(own: &Component, object: &GameObject, other: Option<&GameObject>) -> Result<[Pose; 2], String> {
    let secondary = own.vector(if own.is("CharacterJoint") { "m_SwingAxis" } else { "m_SecondaryAxis" }, DVec3::Y)?;
    let axes = Joint {
        axis: own.vector("m_Axis", DVec3::X)?.normalize_or(DVec3::X),
        secondary_axis: Some(secondary),
        ..Joint::default()
    };
    let basis = axes.basis().or(Joint { secondary_axis: None, ..axes }.basis()).unwrap_or_default();
    let anchor = object.frame.pose_at(own.vector("m_Anchor", DVec3::ZERO)?);
    let rotation = if own.flag("m_ConfiguredInWorldSpace", false) { basis } else { anchor.rotation * basis };
    let stated = own.vector("m_ConnectedAnchor", DVec3::ZERO)?;
    let connected = match own.is("FixedJoint") || own.flag("m_AutoConfigureConnectedAnchor", true) {
        true => anchor.position,
        false => other.map_or(stated, |other| other.frame.pose_at(stated).position),
    };
    Ok([anchor.position, connected].map(|position| Pose::new(position, rotation)))
}

/// Its axes, limits and drives.
fn joint_of(own: &Component, name: &str, draft: &mut Draft) -> Result<Option<Joint>, String> {
    let of_type = |r#type| Joint { r#type, ..Joint::default() };
    let mut joint = match &*own.class {
        "FixedJoint" => of_type(JointType::Fixed),
        "HingeJoint" => hinge(own, name, draft)?,
        "SpringJoint" => {
            let (spring, damper) = (own.gain("m_Spring")?, own.gain("m_Damper")?);
            let (least, distance) = (own.number("m_MinDistance", 0.0)?, own.number("m_MaxDistance", 0.0)?);
            draft
                .report
                .note_each(name, [(least > 0.0, "its least distance is left out, so it pulls but does not push")]);
            let linear_limit =
                LinearLimit { distance: distance.max(least).clamp(0.0, 1e6), spring, damper, bounciness: 0.0 };
            Joint {
                linear_limit,
                ..of_type(if spring + damper > 0.0 { JointType::Spring } else { JointType::Configurable })
            }
        }
        "CharacterJoint" => {
            let mut joint = of_type(JointType::Character);
            let keys = [
                "m_LowTwistLimit",
                "m_HighTwistLimit",
                "m_TwistLimitSpring",
                "m_Swing1Limit",
                "m_Swing2Limit",
                "m_SwingLimitSpring",
            ];
            set_angular_limits(&mut joint, own, keys, name, draft)?;
            joint
        }
        "ConfigurableJoint" => configurable(own, name, draft)?,
        other => {
            draft.report.note(name, format!("a {other} is not known here, and is left out"));
            return Ok(None);
        }
    };
    let motions: [Motion; 6] = std::array::from_fn(|axis| joint.motion(axis));
    joint.axes_mut().into_iter().zip(motions).for_each(|(axis, motion)| axis.motion = Some(motion));
    Ok(Some(joint))
}

/// A hinge measures its owner, and the mirror reverses that again, so its numbers stay as they are.
fn hinge(own: &Component, name: &str, draft: &mut Draft) -> Result<Joint, String> {
    let mut joint = Joint { r#type: JointType::Hinge, ..Joint::default() };
    let axis = &mut joint.angular_x;
    if own.flag("m_UseLimits", false) {
        let stop = Limit { bounciness: own.gain("m_Limits.bounciness")?.min(1.0), ..Limit::default() };
        limit_axis(axis, own.number("m_Limits.min", 0.0)?, own.number("m_Limits.max", 0.0)?, stop);
    }
    let (has_motor, has_spring) = (own.flag("m_UseMotor", false), own.flag("m_UseSpring", false));
    if has_motor {
        axis.drive = motor(
            own.number("m_Motor.targetVelocity", 0.0)?.clamp(-1e6, 1e6),
            own.number("m_Motor.force", 0.0)?.max(0.0),
        );
    } else if has_spring {
        let mode = if own.flag("m_UseAcceleration", false) { DriveMode::Acceleration } else { DriveMode::Force };
        let (spring, damper, target) =
            (own.gain("m_Spring.spring")?, own.gain("m_Spring.damper")?, own.number("m_Spring.targetPosition", 0.0)?);
        axis.drive = AxisDrive { mode, spring, damper, target, ..AxisDrive::default() };
    }
    let causes = [
        (has_motor && has_spring, "its motor overrides its spring, which is left out"),
        (has_motor && own.flag("m_Motor.freeSpin", false), "its motor brakes too, although it was free to spin"),
    ];
    draft.report.note_each(name, causes);
    Ok(joint)
}

/// `keys` are those of the low and the high twist limit, their spring, the swing limits about Y and Z, and their spring.
fn set_angular_limits(
    joint: &mut Joint,
    own: &Component,
    keys: [&str; 6],
    name: &str,
    draft: &mut Draft,
) -> Result<(), String> {
    let [low, high, twist_spring, y, z, swing_spring] = keys;
    let angle = |key: &str| Ok::<_, String>(own.number(&format!("{key}.limit"), 0.0)?.clamp(-180.0, 180.0));
    let (mut stops, mut differs) = (Vec::new(), false);
    for (ends, spring) in [([low, high], twist_spring), ([y, z], swing_spring)] {
        let [a, b] = [own.gain(&format!("{}.bounciness", ends[0]))?, own.gain(&format!("{}.bounciness", ends[1]))?];
        let (spring, damper) = (own.gain(&format!("{spring}.spring"))?, own.gain(&format!("{spring}.damper"))?);
        stops.push(Limit { spring, damper, bounciness: a.max(b).min(1.0), ..Limit::default() });
        differs |= a != b;
    }
    draft.report.note_each(name, [(differs, "two of its limits share the larger of their bouncinesses")]);
    if joint.motion(3) == Motion::Limited {
        limit_axis(&mut joint.angular_x, -angle(high)?, -angle(low)?, stops[0].clone());
    }
    let Limit { spring, damper, bounciness, .. } = stops[1];
    joint.swing_limit = SwingLimit { y: Some(angle(y)?.abs()), z: Some(angle(z)?.abs()), spring, damper, bounciness };
    Ok(())
}

fn configurable(own: &Component, name: &str, draft: &mut Draft) -> Result<Joint, String> {
    let mut joint = Joint::default();
    for (axis, key) in joint.axes_mut().into_iter().zip(["X", "Y", "Z", "AngularX", "AngularY", "AngularZ"]) {
        let motions = [Motion::Locked, Motion::Limited, Motion::Free];
        axis.motion = Some(motions[(own.number(&format!("m_{key}Motion"), 2.0)? as usize).min(2)]);
    }
    joint.linear_limit = LinearLimit {
        distance: own.gain("m_LinearLimit.limit")?.min(1e6),
        bounciness: own.gain("m_LinearLimit.bounciness")?.min(1.0),
        spring: own.gain("m_LinearLimitSpring.spring")?,
        damper: own.gain("m_LinearLimitSpring.damper")?,
    };
    let has_lock = (3..6).any(|axis| joint.motion(axis) == Motion::Locked);
    let keys = [
        "m_LowAngularXLimit",
        "m_HighAngularXLimit",
        "m_AngularXLimitSpring",
        "m_AngularYLimit",
        "m_AngularZLimit",
        "m_AngularYZLimitSpring",
    ];
    set_angular_limits(&mut joint, own, keys, name, draft)?;
    let (position, velocity) =
        (own.vector("m_TargetPosition", DVec3::ZERO)?, own.vector("m_TargetVelocity", DVec3::ZERO)?);
    let (rotation, spin) =
        (own.rotation("m_TargetRotation")?, own.vector("m_TargetAngularVelocity", DVec3::ZERO)?.map(f64::to_degrees));
    let (is_slerp, slerp) = (own.flag("m_RotationDriveMode", false), drive(own, "m_SlerpDrive")?);
    let angles = degrees_of(rotation, 0).map(crate::exchange::draft::round_angle);
    let keys = ["m_XDrive", "m_YDrive", "m_ZDrive", "m_AngularXDrive", "m_AngularYZDrive", "m_AngularYZDrive"];
    for (index, axis) in joint.axes_mut().into_iter().enumerate().take(if is_slerp { 3 } else { 6 }) {
        let (target, target_velocity) =
            ([position, angles][index / 3][index % 3], [velocity, spin][index / 3][index % 3]);
        axis.drive = AxisDrive { target, target_velocity, ..drive(own, keys[index])? };
    }
    if is_slerp && slerp.spring + slerp.damper > 0.0 {
        let causes = [
            (has_lock, "its slerp drive is left out, since PhysX applies none while an angular axis is locked"),
            (
                !has_lock && slerp.spring > 0.0,
                "its slerp drive is given a quarter of its spring and damper and half of its force, which is how PhysX applies them",
            ),
            (
                !has_lock && slerp.mode == DriveMode::Acceleration,
                "its slerp drive gives accelerations, so it becomes a drive on each axis",
            ),
        ];
        draft.report.note_each(name, causes);
        if !has_lock {
            set_slerp(&mut joint, slerp, rotation, -spin);
        }
    }
    Ok(joint)
}

/// `spin` is the target velocity in °/s. Derrick's slerp drive has none, so the axes' dampers take that over.
fn set_slerp(joint: &mut Joint, drive: AxisDrive, target: DQuat, spin: DVec3) {
    let factors = slerp_factors(drive.spring > 0.0);
    let (spring, damper, max_force) =
        (drive.spring / factors[0], drive.damper / factors[1], drive.max_force / factors[2]);
    let (is_per_mass, angles) = (drive.mode == DriveMode::Acceleration, degrees_of(target, 0));
    if !is_per_mass {
        joint.slerp_drive =
            SlerpDrive { spring, damper: if spin == DVec3::ZERO { damper } else { 0.0 }, max_force, target };
    }
    for (index, axis) in joint.axes_mut().into_iter().skip(3).enumerate().filter(|_| is_per_mass || spin != DVec3::ZERO)
    {
        let (spring, target) = if is_per_mass { (spring, angles[index]) } else { (0.0, 0.0) };
        axis.drive = AxisDrive { spring, damper, max_force, target, target_velocity: spin[index], ..drive };
    }
}

fn drive(own: &Component, key: &str) -> Result<AxisDrive, String> {
    Ok(AxisDrive {
        mode: if own.flag(&format!("{key}.useAcceleration"), false) {
            DriveMode::Acceleration
        } else {
            DriveMode::Force
        },
        spring: own.gain(&format!("{key}.positionSpring"))?,
        damper: own.gain(&format!("{key}.positionDamper"))?,
        max_force: own.number(&format!("{key}.maximumForce"), f64::INFINITY)?.max(0.0),
        ..AxisDrive::default()
    })
}

/// Frozen axes are a joint to the world, at the centre of mass.
fn add_constraints(own: &Component, object: usize, bodies: &Bodies, draft: &mut Draft) -> Result<(), String> {
    let bits = own.number("m_Constraints", 0.0)? as u32 >> 1 & 0b11_1111;
    let body = bodies.owners[object].map(|owner| &bodies.all[owner]);
    let Some(body) = body.filter(|body| bits != 0 && body.kind == BodyKind::Dynamic) else { return Ok(()) };
    let center = body.center_of_mass.or(draft.volume_of(body).map(|own| own.center)).unwrap_or_default();
    let (mut joint, frame) = (Joint::default(), Pose::new(body.pose().point(center), DQuat::IDENTITY));
    for (index, axis) in joint.axes_mut().into_iter().enumerate() {
        axis.motion = Some(if bits >> index & 1 == 1 { Motion::Locked } else { Motion::Free });
    }
    mount(&mut joint, [Side::of_world(frame), bodies.side(Some(object), frame)]);
    joint.name = draft.name(&format!("{}_frozen", body.name));
    let is_turned = body.rotation.angle_between(DQuat::IDENTITY) > 1e-3 && !matches!(bits >> 3, 0 | 0b111);
    draft.report.note_each(&joint.name, [(is_turned, "its frozen turns are taken about the world's axes")]);
    draft.add(Object::Joint(Box::new(joint)));
    Ok(())
}
