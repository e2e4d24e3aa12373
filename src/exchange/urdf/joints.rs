//! Makes the scene's joints and couplings. Each joint's X is the URDF's axis, so its coordinate reads with the same sign.

use glam::{DQuat, DVec3};

use super::links::Links;
use super::robot::{self, JointKind, Robot};
use crate::exchange::draft::Draft;
use crate::exchange::frames::parents_first;
use crate::exchange::joints::{Side, limit_axis, mount};
use crate::geometry::Pose;
use crate::scene::{AxisDrive, Coupling, DriveMode, Joint, Limit, Motion, Object, Term};

/// By joint, in m or rad: zero, or the nearest that its limits and its leader allow.
pub fn start_coordinates(robot: &Robot, draft: &mut Draft) -> Vec<f64> {
    let leaders: Vec<_> = robot.joints.iter().map(|joint| Some(joint.mimic?.leader)).collect();
    let mut starts = vec![0.0; leaders.len()];
    for index in parents_first(&leaders).unwrap_or_default() {
        let joint = &robot.joints[index];
        starts[index] = match (joint.has_one_coordinate(), joint.mimic, joint.range) {
            (true, Some(mimic), _) => mimic.multiplier * starts[mimic.leader] + mimic.offset,
            (true, None, Some([low, high])) if low > 0.0 || high < 0.0 => {
                draft.report.note(&joint.name, "zero is outside its limits, so it starts at the nearer one");
                0_f64.clamp(low, high)
            }
            _ => 0.0,
        };
    }
    starts
}

/// The scene's units in one of the joint's.
fn unit_of(joint: &robot::Joint) -> f64 {
    if joint.kind == JointKind::Revolute { 1_f64.to_degrees() } else { 1.0 }
}

pub fn add_joints(robot: &Robot, links: &Links, starts: &[f64], is_limp: bool, draft: &mut Draft) {
    let names: Vec<String> = robot.joints.iter().map(|joint| draft.name(&joint.name)).collect();
    for (index, own) in robot.joints.iter().enumerate().filter(|(_, joint)| joint.kind != JointKind::Floating) {
        let mut joint = joint_of(own, starts[index], links, is_limp);
        joint.name.clone_from(&names[index]);
        let is_servo = joint.x.drive.mode == DriveMode::Servo;
        let causes = [
            (is_servo && own.damping > 0.0, "its damping acts only while its drive is no servo"),
            (own.kind == JointKind::Planar && own.range.is_some(), "a planar joint's limits are left out"),
        ];
        draft.report.note_each(&joint.name, causes);
        draft.add(Object::Joint(Box::new(joint)));
        let Some((mimic, leader)) = own.mimic.map(|mimic| (mimic, &robot.joints[mimic.leader])) else { continue };
        if !own.has_one_coordinate() || !leader.has_one_coordinate() {
            draft
                .report
                .note(&own.name, "its <mimic> is left out, since only revolute and prismatic joints can be coupled");
            continue;
        }
        let factors = [(index, 1.0), (mimic.leader, -mimic.multiplier * unit_of(own) / unit_of(leader))];
        let terms = factors.map(|(joint, factor)| Term { joint: names[joint].clone(), factor, axis: None }).into();
        let name = draft.name(&format!("{}_mimic", own.name));
        if mimic.multiplier == 0.0 {
            draft.report.note(&own.name, "it mimics with a multiplier of 0, so it is held at its offset");
        } else {
            draft.add(Object::Coupling(Coupling { name, terms, ..Coupling::default() }));
        }
    }
}

fn joint_of(own: &robot::Joint, start: f64, links: &Links, is_limp: bool) -> Joint {
    let (mut joint, unit) = (Joint::default(), unit_of(own));
    let moving: &[usize] = match own.kind {
        JointKind::Revolute => &[3],
        JointKind::Prismatic => &[0],
        JointKind::Planar => &[1, 2, 3],
        JointKind::Spherical => &[3, 4, 5],
        JointKind::Fixed | JointKind::Floating => &[],
    };
    for (index, axis) in joint.axes_mut().into_iter().enumerate() {
        axis.motion = Some(if moving.contains(&index) { Motion::Free } else { Motion::Locked });
        if moving.contains(&index) {
            (axis.drive.damper, axis.friction) = (own.damping, own.friction);
        }
    }
    if own.has_one_coordinate() {
        let axis = if own.kind == JointKind::Revolute { &mut joint.angular_x } else { &mut joint.x };
        let held = own.mimic.filter(|mimic| mimic.multiplier == 0.0).map(|_| [start; 2]);
        held.or(own.range)
            .into_iter()
            .for_each(|[low, high]| limit_axis(axis, low * unit, high * unit, Limit::default()));
        if own.effort > 0.0 && own.mimic.is_none() && !is_limp {
            let max_speed = if own.velocity > 0.0 { own.velocity * unit } else { f64::INFINITY };
            let (mode, target) = (DriveMode::Servo, start * unit);
            axis.drive = AxisDrive { mode, target, max_speed, max_force: own.effort, ..axis.drive };
            if own.kind == JointKind::Revolute {
                // A servo has no damper of its own, and about a hinge the slerp drive's is the same thing.
                joint.slerp_drive.damper = std::mem::take(&mut joint.angular_x.drive.damper);
            }
        }
    }
    let frame = links.bodies[own.parent].pose()
        * own.origin
        * Pose::new(DVec3::ZERO, DQuat::from_rotation_arc(DVec3::X, own.axis));
    let ends = links.ends_of(own);
    let sides =
        ends.map(|link| Side { body: Some(links.bodies[link].name.clone()), pose: links.bodies[link].pose(), frame });
    let slid = frame.point(DVec3::X * start);
    mount(&mut joint, sides);
    match own.kind {
        JointKind::Revolute => joint.start_angles.x = start.to_degrees(),
        JointKind::Prismatic if start != 0.0 => {
            joint.connected_anchor = Some(links.bodies[ends[1]].pose().local_point(slid))
        }
        _ => {}
    }
    joint
}
