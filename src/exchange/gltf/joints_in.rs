//! Makes joints of a glTF file's limits and drives.
//!
//! A file may bound one axis several times, and a joint here bounds it once. What does not fit goes to a further joint between
//! the same frames.

use glam::DVec3;

use super::bodies_in::Owners;
use super::nodes::{Json, Nodes};
use crate::exchange::draft::Draft;
use crate::exchange::joints::{Side, cycle, limit_axis, mount};
use crate::geometry::Pose;
use crate::scene::{AxisDrive, DriveMode, Joint, Limit, LinearLimit, Motion, Object, SwingLimit};

/// The most limits and drives of one joint.
const MAX_PARTS: usize = 32;
/// m or rad, for the end that a range does not have.
const ENDLESS: f64 = 1e6;

/// A limit of the file, in m or rad.
struct Bound {
    /// From 0 to 2 if it is linear, and from 3 to 5 if it is angular.
    axes: Vec<usize>,
    min: f64,
    max: f64,
    stop: Limit,
}

impl Bound {
    fn of(limit: &Json) -> Result<Self, String> {
        let (key, first) =
            if limit.get("linearAxes").given().is_some() { ("linearAxes", 0) } else { ("angularAxes", 3) };
        let listed: Vec<usize> = limit.get(key).items().map(|axis| axis.index(3)).collect::<Result<_, _>>()?;
        let axes: Vec<usize> = (0..3).filter(|axis| listed.contains(axis)).map(|axis| first + axis).collect();
        if axes.is_empty() {
            return Err(limit.mistake("a limit with `linearAxes` or `angularAxes`"));
        }
        let spring = limit.get("stiffness").number()?;
        let damper = if spring.is_some() { limit.number_at("damping", 0.0)? } else { 0.0 };
        let (min, max) = match spring == Some(0.0) && damper == 0.0 {
            true => (-ENDLESS, ENDLESS),
            false => (limit.number_at("min", -ENDLESS)?.max(-ENDLESS), limit.number_at("max", ENDLESS)?.min(ENDLESS)),
        };
        Ok(Self { axes, min, max, stop: Limit { spring: spring.unwrap_or(0.0), damper, ..Limit::default() } })
    }

    fn is_lock(&self) -> bool {
        self.max == 0.0 && (self.min == 0.0 || self.axes.len() > 1) && self.stop.spring + self.stop.damper == 0.0
    }
}

pub fn add_joints(nodes: &Nodes, owners: &Owners, draft: &mut Draft) -> Result<(), String> {
    for (index, own) in nodes.shown.iter().filter_map(|&index| Some((index, nodes.all[index].physics("joint")?))) {
        let (name, other) = (&nodes.all[index].name, own.get("connectedNode").index(nodes.all.len())?);
        let (_, keys) =
            own.look_up("joint", &nodes.list("physicsJoints"))?.ok_or_else(|| own.mistake("a table with a `joint`"))?;
        if keys.get("limits").items().chain(keys.get("drives").items()).nth(MAX_PARTS).is_some() {
            return Err(keys.mistake(&format!("a joint with at most {MAX_PARTS} limits and drives")));
        } else if owners[index] == owners[other] {
            draft.report.note(name, "both ends of the joint are on one body, so it is left out");
            continue;
        }
        let bounds: Vec<Bound> = keys.get("limits").items().map(|limit| Bound::of(&limit)).collect::<Result<_, _>>()?;
        let (first, mut joints) = (main_axis(&bounds), vec![Joint::default()]);
        let renumbered = |axis: usize| axis / 3 * 3 + (axis + 3 - first) % 3;
        for bound in &bounds {
            add_bound(&mut joints, bound, &Vec::from_iter(bound.axes.iter().copied().map(renumbered)), name, draft);
        }
        for drive in keys.get("drives").items() {
            let axis = drive.get("axis").index(3)? + if drive.value["type"] == "angular" { 3 } else { 0 };
            let joint = with_room(&mut joints, |joint| joint.axes()[renumbered(axis)].drive == AxisDrive::default());
            joint.axes_mut()[renumbered(axis)].drive = drive_of(&drive, unit_of(axis))?;
        }
        let sides = [index, other].map(|node| {
            let (body, pose) = owners[node].clone().unzip();
            Side {
                body,
                pose: pose.unwrap_or_default(),
                frame: nodes.all[node].frame.pose() * Pose::new(DVec3::ZERO, cycle(first)),
            }
        });
        for mut joint in joints {
            mount(&mut joint, sides.clone());
            let is_named_as_body = sides[0].body.as_deref() == Some(&name.replace('.', "_"));
            joint.name = draft.name(&if is_named_as_body { format!("{name}_joint") } else { name.clone() });
            joint.collide_connected = own.flag("enableCollision");
            draft.add(Object::Joint(Box::new(joint)));
        }
    }
    Ok(())
}

/// The scene's units in one of the file's.
fn unit_of(axis: usize) -> f64 {
    if axis < 3 { 1.0 } else { 1_f64.to_degrees() }
}

/// The file's axis that becomes X: that of a cone, a hinge or a slider.
fn main_axis(bounds: &[Bound]) -> usize {
    let is_locked = |axis: usize| bounds.iter().any(|bound| bound.is_lock() && bound.axes.contains(&axis));
    let cone = bounds
        .iter()
        .find(|bound| bound.axes.len() == 2 && bound.axes[0] >= 3 && !bound.is_lock())
        .map(|bound| 12 - bound.axes[0] - bound.axes[1]);
    let only = |first: usize| {
        Some(Vec::from_iter((first..first + 3).filter(|&axis| !is_locked(axis))))
            .filter(|left| left.len() == 1)
            .map(|left| left[0])
    };
    // Where it can turn, X is the axis of the twist, which a slider must not change.
    cone.or(only(3)).or(only(0).filter(|_| (3..6).all(is_locked))).unwrap_or(0) % 3
}

/// The first of the joints that `has_room`, or else a new one.
fn with_room(joints: &mut Vec<Joint>, has_room: impl Fn(&Joint) -> bool) -> &mut Joint {
    match joints.iter().position(has_room) {
        Some(index) => &mut joints[index],
        None => joints.push_mut(Joint::default()),
    }
}

/// `axes` are the bound's, as the joints number them.
fn add_bound(joints: &mut Vec<Joint>, bound: &Bound, axes: &[usize], name: &str, draft: &mut Draft) {
    let (unit, Limit { spring, damper, .. }) = (unit_of(axes[0]), bound.stop.clone());
    let is_shared = axes.len() > 1 && !bound.is_lock();
    let causes = [
        (is_shared && bound.min > 0.0, "a least distance or angle is left out, so a rod is slack as a rope is"),
        (
            is_shared && axes[0] >= 3 && axes.contains(&3),
            "a bound on its whole angle becomes a cone and a range of twist",
        ),
    ];
    draft.report.note_each(name, causes);
    if bound.max >= ENDLESS && (is_shared || bound.min <= -ENDLESS) {
        return;
    }
    let uses_ball =
        |joint: &Joint| (0..3).any(|axis| joint.motion(axis) == Motion::Limited && joint.axes()[axis].limit.is_none());
    let joint = with_room(joints, |joint| {
        axes.iter().all(|&axis| joint.motion(axis) == Motion::Free) && !(is_shared && axes[0] < 3 && uses_ball(joint))
    });
    let widest = (bound.max * unit).clamp(0.0, if axes[0] < 3 { ENDLESS } else { 180.0 });
    for &index in axes {
        let axis = &mut *joint.axes_mut()[index];
        match (is_shared, index) {
            _ if bound.is_lock() => axis.motion = Some(Motion::Locked),
            (false, _) => limit_axis(axis, bound.min * unit, bound.max * unit, bound.stop.clone()),
            (true, 3) => limit_axis(axis, -widest, widest, bound.stop.clone()),
            (true, ..3) => {
                (axis.motion, joint.linear_limit) =
                    (Some(Motion::Limited), LinearLimit { distance: widest, spring, damper, bounciness: 0.0 })
            }
            (true, _) => {
                (axis.motion, joint.swing_limit) = (
                    Some(Motion::Limited),
                    SwingLimit { y: Some(widest), z: Some(widest), spring, damper, bounciness: 0.0 },
                )
            }
        }
    }
}

fn drive_of(drive: &Json, unit: f64) -> Result<AxisDrive, String> {
    Ok(AxisDrive {
        mode: if drive.value["mode"] == "acceleration" { DriveMode::Acceleration } else { DriveMode::Force },
        spring: drive.number_at("stiffness", 0.0)?.min(1e15),
        damper: drive.number_at("damping", 0.0)?.min(1e15),
        max_force: drive.get("maxForce").number()?.filter(|force| *force < 1e30).unwrap_or(f64::INFINITY),
        target: drive.number_at("positionTarget", 0.0)? * unit,
        target_velocity: drive.number_at("velocityTarget", 0.0)? * unit,
        ..AxisDrive::default()
    })
}
