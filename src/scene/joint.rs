//! Joints. Linear values are in metres and angular ones in degrees; angular springs are per radian.

use glam::{DMat3, DQuat, DVec3};

use super::field::{COORDINATE, NOT_NEGATIVE, SHARE, SPEED, UP_TO_INFINITY};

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
        low: Option<f64>;
        high: Option<f64>;
        spring: f64, in NOT_NEGATIVE;
        damper: f64, in NOT_NEGATIVE;
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct LinearLimit {
        distance: f64, in 0.0..=*COORDINATE.end();
        spring: f64, in NOT_NEGATIVE;
        damper: f64, in NOT_NEGATIVE;
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct SwingLimit {
        y: Option<f64>, in 0.0..=180.0;
        z: Option<f64>, in 0.0..=180.0;
        spring: f64, in NOT_NEGATIVE;
        damper: f64, in NOT_NEGATIVE;
        bounciness: f64, in SHARE;
    }
}

record! {
    pub struct AxisDrive {
        mode: DriveMode;
        spring: f64, in NOT_NEGATIVE;
        damper: f64, in NOT_NEGATIVE;
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        target: f64;
        target_velocity: f64, in SPEED;
        max_speed: f64 = f64::INFINITY, in UP_TO_INFINITY;
    }
}

record! {
    pub struct SlerpDrive {
        spring: f64, in NOT_NEGATIVE;
        damper: f64, in NOT_NEGATIVE;
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        target: DQuat;
    }
}

record! {
    pub struct Axis {
        /// Omitted: as the joint's type has it.
        motion: Option<Motion>;
        limit: Option<Limit>;
        drive: AxisDrive;
    }
}

record! {
    pub struct Joint {
        name: String;
        enabled: bool = true;
        r#type: JointType;
        /// Carries the joint frame. Omitted: the world.
        body: Option<String>;
        connected_body: Option<String>;
        anchor: DVec3, in COORDINATE;
        /// Omitted: where `anchor` is at load.
        connected_anchor: Option<DVec3>, in COORDINATE;
        axis: DVec3 = DVec3::X;
        secondary_axis: Option<DVec3>;
        collide_connected: bool;
        /// N
        break_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// N·m
        break_torque: f64 = f64::INFINITY, in UP_TO_INFINITY;
        x: Axis;
        y: Axis;
        z: Axis;
        angular_x: Axis;
        angular_y: Axis;
        angular_z: Axis;
        linear_limit: LinearLimit;
        swing_limit: SwingLimit;
        slerp_drive: SlerpDrive;
    }
}

pub const AXIS_KEYS: [&str; 6] = ["x", "y", "z", "angular_x", "angular_y", "angular_z"];

impl Joint {
    pub fn axes(&self) -> [&Axis; 6] {
        [&self.x, &self.y, &self.z, &self.angular_x, &self.angular_y, &self.angular_z]
    }

    pub fn motion(&self, axis: usize) -> Motion {
        self.axes()[axis].motion.unwrap_or(match (self.r#type, axis) {
            (JointType::Configurable, _) | (JointType::Hinge, 3) | (JointType::Slider, 0) => Motion::Free,
            (JointType::Ball | JointType::Spring, 3..) => Motion::Free,
            (JointType::Spring, ..3) | (JointType::Character, 3..) => Motion::Limited,
            _ => Motion::Locked,
        })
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

    /// The half angles about Y and Z.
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
