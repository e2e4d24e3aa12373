//! What a running scene reports of each object. Paths can read these, and `derrick run` prints them.

use glam::{DQuat, DVec3};

record! {
    pub struct BodyReading {
        /// Of the origin.
        position: DVec3;
        rotation: DQuat;
        /// Of the centre of mass.
        velocity: DVec3;
        /// °/s
        angular_velocity: DVec3;
        /// kg; zero unless dynamic.
        mass: f64;
        asleep: bool;
    }
}

record! {
    pub struct JointReading {
        /// The connected body's anchor in the joint frame.
        position: DVec3;
        /// Degrees.
        angles: DVec3;
        /// N on the connected body, in world axes, as the step's mean.
        force: DVec3;
        /// N·m about its anchor, likewise.
        torque: DVec3;
        broken: bool;
    }
}

record! {
    pub struct RopeReading {
        /// Paid out and unstretched.
        length: f64;
        /// N, as the step's mean.
        tension: f64;
        broken: bool;
    }
}

record! {
    pub struct ControlReading {
        /// The input, after the ramp.
        level: f64;
        /// How far it has travelled.
        position: f64;
        /// How fast it travels.
        speed: f64;
        latched: bool;
    }
}

record! {
    pub struct ConveyorReading {
        /// m: how far its surface has moved.
        travel: f64;
    }
}

record! {
    /// The bodies in a trigger, or the copies of a spawner's that exist.
    pub struct Tally {
        count: f64;
    }
}
