//! Joints. Linear values are in metres and angular ones in degrees; angular springs are per radian.

use glam::{DMat3, DQuat, DVec3};

use crate::scene::reflect::{COORDINATE, NOT_NEGATIVE, SHARE, SPEED, UP_TO_INFINITY};

words! {
    /// A preset of the six axes.
    pub enum JointType {
        Configurable = "configurable",
        Fixed = "fixed",
        Hinge = "hinge",
        Slider = "slider",
        Ball = "ball",
        Spring = "spring",
        Character = "character",
    }
}

words! {
    pub enum Motion {
        Free = "free",
        Limited = "limited",
        Locked = "locked",
    }
}

words! {
    pub enum DriveMode {
        Force = "force",
        Acceleration = "acceleration",
        Servo = "servo",
    }
}

record! {
    pub struct Limit {
        /// m|°: The least value. Unset: as the joint's type or shared limit has it.
        low: Option<f64>;
        /// m|°: The greatest value. Unset: as the joint's type or shared limit has it.
        high: Option<f64>;
        /// N/m|N·m/rad: Above zero, the limit is soft and pushes back this hard.
        spring: f64, in NOT_NEGATIVE;
        /// N·s/m|N·m·s/rad: Above zero, the limit is soft and resists motion past it.
        damper: f64, in NOT_NEGATIVE;
        /// The share of its speed with which a hard limit is left.
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct LinearLimit {
        /// m: How far the anchors may part.
        distance: f64, in 0.0..=*COORDINATE.end();
        /// N/m: Above zero, the limit is soft and pushes back this hard.
        spring: f64, in NOT_NEGATIVE;
        /// N·s/m: Above zero, the limit is soft and resists motion past it.
        damper: f64, in NOT_NEGATIVE;
        /// The share of its speed with which a hard limit is left.
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct SwingLimit {
        /// °: The half angle about Y.
        y: Option<f64>, in 0.0..=180.0;
        /// °: The half angle about Z.
        z: Option<f64>, in 0.0..=180.0;
        /// N·m/rad: Above zero, the limit is soft and pushes back this hard.
        spring: f64, in NOT_NEGATIVE;
        /// N·m·s/rad: Above zero, the limit is soft and resists motion past it.
        damper: f64, in NOT_NEGATIVE;
        /// The share of its speed with which a hard limit is left.
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct AxisDrive {
        /// A spring in newtons, a spring per unit of the mass that it moves, or a servo that holds with no give.
        mode: DriveMode;
        /// N/m|N·m/rad: The pull toward the target.
        spring: f64, in NOT_NEGATIVE;
        /// N·s/m|N·m·s/rad: The pull toward the target velocity.
        damper: f64, in NOT_NEGATIVE;
        /// N|N·m: The most that it can give.
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// m|°: Where it pulls or moves to.
        target: f64;
        /// m/s|°/s: What the damper pulls toward.
        target_velocity: f64, in SPEED;
        /// m/s|°/s: A servo's top speed. At zero it is a brake.
        max_speed: f64 = f64::INFINITY, in UP_TO_INFINITY;
    }
}

record! {
    pub struct SlerpDrive {
        /// N·m/rad: The pull toward the target.
        spring: f64, in NOT_NEGATIVE;
        /// N·m·s/rad: Resists the relative spin.
        damper: f64, in NOT_NEGATIVE;
        /// N·m: The most that it can give.
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// °: The rotation to pull toward, in the joint's frame.
        target: DQuat;
    }
}

record! {
    pub struct Axis {
        /// Unset: as the joint's type has it.
        motion: Option<Motion>;
        /// Its own range, when limited. Unset: the shared limit.
        limit: Option<Limit>;
        /// A spring, motor or servo on this axis.
        drive: AxisDrive;
        /// N|N·m: Dry friction. The axis stands still under less than this, and is held back by this when it moves.
        friction: f64, in NOT_NEGATIVE;
    }
}

record! {
    pub struct Joint {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// A preset of the six axes.
        r#type: JointType;
        /// Carries the joint's frame. Unset: the world.
        body: Option<String>;
        /// Is measured in that frame. Unset: the world.
        connected_body: Option<String>;
        /// m: In the body's frame.
        anchor: DVec3, in COORDINATE;
        /// m: In the connected body's frame. Unset: where the anchor is at the start.
        connected_anchor: Option<DVec3>, in COORDINATE;
        /// The joint's X, in the body's frame.
        axis: DVec3 = DVec3::X;
        /// Toward the joint's Y. Unset: as near to the body's Y as can be.
        secondary_axis: Option<DVec3>;
        /// °: The angles that it reads at the start.
        start_angles: DVec3;
        /// Whether its two bodies touch each other.
        collide_connected: bool;
        /// N: It breaks above this.
        break_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// N·m: It breaks above this.
        break_torque: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// Sliding along the joint's X.
        x: Axis;
        /// Sliding along the joint's Y.
        y: Axis;
        /// Sliding along the joint's Z.
        z: Axis;
        /// Turning about the joint's X.
        angular_x: Axis;
        /// Turning about the joint's Y.
        angular_y: Axis;
        /// Turning about the joint's Z.
        angular_z: Axis;
        /// Shared by the limited sliding axes with no limit of their own: a segment, a disc or a ball.
        linear_limit: LinearLimit;
        /// Shared by limited angular Y and Z with no limit of their own: an elliptical cone.
        swing_limit: SwingLimit;
        /// Pulls toward a rotation along the shortest arc.
        slerp_drive: SlerpDrive;
    }
}

/// The keys of a joint's axes. An axis's number is its index here.
pub const AXIS_KEYS: [&str; 6] = ["x", "y", "z", "angular_x", "angular_y", "angular_z"];

impl Joint {
    pub fn axes(&self) -> [&Axis; 6] {
        [&self.x, &self.y, &self.z, &self.angular_x, &self.angular_y, &self.angular_z]
    }

    pub fn axes_mut(&mut self) -> [&mut Axis; 6] {
        [&mut self.x, &mut self.y, &mut self.z, &mut self.angular_x, &mut self.angular_y, &mut self.angular_z]
    }

    /// An axis's own `motion` or, if that is unset, what the joint's type gives it.
    pub fn motion(&self, axis: usize) -> Motion {
        self.axes()[axis].motion.unwrap_or(match (self.r#type, axis) {
            (JointType::Configurable, _) | (JointType::Hinge, 3) | (JointType::Slider, 0) => Motion::Free,
            (JointType::Ball | JointType::Spring, 3..) => Motion::Free,
            (JointType::Spring, ..3) | (JointType::Character, 3..) => Motion::Limited,
            _ => Motion::Locked,
        })
    }

    /// The numbers of the axes that are not locked.
    pub fn moving_axes(&self) -> impl Iterator<Item = usize> {
        (0..6).filter(|&axis| self.motion(axis) != Motion::Locked)
    }

    /// An axis's own low and high limits, with what the joint's type gives for those omitted.
    pub fn range(&self, axis: usize) -> (f64, f64) {
        let usual = match axis {
            ..3 => self.linear_limit.distance,
            3 if self.r#type == JointType::Character => 30.0,
            3 => 0.0,
            _ => self.cone()[axis - 4],
        };
        let limit = self.axes()[axis].limit.as_ref();
        (limit.and_then(|limit| limit.low).unwrap_or(-usual), limit.and_then(|limit| limit.high).unwrap_or(usual))
    }

    /// The swing limit's half angles about Y and Z, in degrees.
    pub fn cone(&self) -> [f64; 2] {
        let usual = if self.r#type == JointType::Character { 40.0 } else { 0.0 };
        [self.swing_limit.y, self.swing_limit.z].map(|angle| angle.unwrap_or(usual))
    }

    /// The joint's axes in the body's frame; `None` if `axis` is zero or a given `secondary_axis` lies along it.
    pub fn basis(&self) -> Option<DQuat> {
        let x = self.axis.try_normalize()?;
        let square_to = |other: DVec3| Some(x.cross(other.try_normalize()?)).filter(|z| z.length() > 1e-9);
        let z = match self.secondary_axis {
            Some(secondary) => square_to(secondary)?,
            None => square_to(DVec3::Y).unwrap_or(DVec3::Z),
        };
        let z = z.normalize();
        Some(DQuat::from_mat3(&DMat3::from_cols(x, z.cross(x), z)).normalize())
    }
}
