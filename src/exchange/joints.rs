//! Builds a scene's joints from the two frames by which other programs give them.

use glam::{DQuat, DVec3};

use crate::geometry::Pose;
use crate::scene::{Axis, AxisDrive, Joint, JointType, Limit, Motion};

/// m and rad. Frames that are nearer than this are taken to meet, since floats hold them no better.
const MEETING: f64 = 2e-5;
/// s/m or s/rad. A motor's damper is its force times this, so at full load it is slow by 1 mm/s or 0.001 rad/s.
pub const MOTOR_GAIN: f64 = 1e3;

/// One side of a joint at the start, in the world.
#[derive(Clone)]
pub struct Side {
    /// `None` is the world.
    pub body: Option<String>,
    /// Of that body.
    pub pose: Pose,
    /// The joint's frame on it.
    pub frame: Pose,
}

impl Side {
    pub fn of_world(frame: Pose) -> Self {
        Self { body: None, pose: Pose::IDENTITY, frame }
    }
}

/// Puts a joint between two sides, so that it measures the second frame in the first. Its axes' motions must be set.
pub fn mount(joint: &mut Joint, [a, b]: [Side; 2]) {
    let (own, apart) = (a.pose.local_pose(&a.frame), a.frame.local_pose(&b.frame));
    (joint.anchor, joint.axis) = (own.position, own.rotation * DVec3::X);
    joint.secondary_axis = Some(own.rotation * DVec3::Y);
    joint.connected_anchor = (apart.position.length() > MEETING).then(|| b.pose.local_point(b.frame.position));
    if 2.0 * apart.rotation.xyz().length() > MEETING {
        let is_locked = |axis: usize| joint.motion(3 + axis % 3) == Motion::Locked;
        let twist_axis = (0..3).find(|&axis| is_locked(axis + 1) && is_locked(axis + 2));
        joint.start_angles = degrees_of(apart.rotation, twist_axis.unwrap_or(0));
    }
    (joint.body, joint.connected_body) = (a.body, b.body);
}

/// What a joint reads at this rotation: a twist about one axis, and then a swing.
pub fn degrees_of(rotation: DQuat, twist_axis: usize) -> DVec3 {
    let shortest = |rotation: DQuat| if rotation.w < 0.0 { -rotation } else { rotation };
    let (rotation, axis) = (shortest(rotation), DVec3::AXES[twist_axis]);
    let twist = axis * 2.0 * rotation.xyz().dot(axis).atan2(rotation.w);
    (twist + shortest(rotation * DQuat::from_scaled_axis(-twist)).to_scaled_axis()).map(f64::to_degrees)
}

/// The turn of a frame that makes its axis with this index X, and keeps the axes in their order.
pub fn cycle(axis: usize) -> DQuat {
    [DQuat::IDENTITY, DQuat::from_xyzw(0.5, 0.5, 0.5, 0.5), DQuat::from_xyzw(-0.5, -0.5, -0.5, 0.5)][axis % 3]
}

/// Bounds an axis. A hard range of nothing is a lock.
pub fn limit_axis(axis: &mut Axis, low: f64, high: f64, stop: Limit) {
    let is_lock = low == 0.0 && high == 0.0 && stop.spring == 0.0 && stop.damper == 0.0;
    axis.motion = Some(if is_lock { Motion::Locked } else { Motion::Limited });
    axis.limit = (!is_lock).then_some(Limit { low: Some(low.min(high)), high: Some(low.max(high)), ..stop });
}

/// A drive that keeps a speed for as long as that takes less than `max_force`.
pub fn motor(target_velocity: f64, max_force: f64) -> AxisDrive {
    AxisDrive { damper: MOTOR_GAIN * max_force.min(1e9), target_velocity, max_force, ..AxisDrive::default() }
}

/// Says the same in fewer keys, by choosing the nearest type and leaving out what does nothing.
pub fn simplify(joint: &mut Joint) {
    let motions: [Motion; 6] = std::array::from_fn(|axis| joint.motion(axis));
    let is_locked = |axis: usize| motions[axis] == Motion::Locked;
    let shares = |axis: usize| motions[axis] == Motion::Limited && joint.axes()[axis].limit.is_none();
    let (uses_ball, uses_cone) = ((0..3).any(shares), (4..6).any(shares));
    joint.r#type = match [0, 1, 2, 3, 4, 5].map(is_locked) {
        [true, true, true, true, true, true] => JointType::Fixed,
        [true, true, true, false, true, true] => JointType::Hinge,
        [false, true, true, true, true, true] => JointType::Slider,
        [true, true, true, ..] => JointType::Ball,
        _ if (0..3).all(shares) => JointType::Spring,
        _ => JointType::Configurable,
    };
    let preset = Joint { r#type: joint.r#type, ..Joint::default() };
    for (index, axis) in joint.axes_mut().into_iter().enumerate() {
        axis.motion = Some(motions[index]).filter(|motion| *motion != preset.motion(index));
        let is_idle =
            axis.drive.mode != crate::scene::DriveMode::Servo && axis.drive.spring == 0.0 && axis.drive.damper == 0.0;
        if is_locked(index) || is_idle {
            axis.drive = AxisDrive::default();
        }
        axis.limit.take_if(|_| motions[index] != Motion::Limited);
    }
    if !uses_ball {
        joint.linear_limit = preset.linear_limit;
    }
    if !uses_cone {
        joint.swing_limit = preset.swing_limit;
    }
    if joint.slerp_drive.spring == 0.0 && joint.slerp_drive.damper == 0.0 {
        joint.slerp_drive = preset.slerp_drive;
    }
    let usual = Joint { axis: joint.axis.map(crate::scene::rounding::round_length), ..Joint::default() }.basis();
    let is_round = [1, 2, 4, 5].into_iter().all(is_locked)
        && joint.start_angles.with_x(0.0).abs().max_element() < 1e-4
        && joint.slerp_drive.target == DQuat::IDENTITY;
    if is_round || usual.zip(joint.basis()).is_some_and(|(usual, own)| usual.angle_between(own) < MEETING) {
        joint.secondary_axis = None;
    }
}
