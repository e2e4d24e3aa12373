//! What a running scene reports of each object. Paths can read these, and `derrick run` prints them.

use super::kinds::Rig;
use glam::{DQuat, DVec3};

record! {
    pub struct WorldReading {
        /// J: Of all that moves.
        kinetic_energy: f64;
        /// J: In gravity, from the height of the origin.
        potential_energy: f64;
        /// J: In drives' springs, soft limits and ropes that stretch.
        elastic_energy: f64;
        /// J: The three together.
        energy: f64;
        /// kg·m/s: Of all that moves.
        momentum: DVec3;
        /// kg·m²/s: About the origin.
        angular_momentum: DVec3;
    }
}

record! {
    pub struct BodyReading {
        /// m: Of its origin. For a soft body, in the rigid pose that fits it best.
        position: DVec3;
        /// As a quaternion.
        rotation: DQuat;
        /// m/s: Of its centre of mass.
        velocity: DVec3;
        /// °/s: In the world's axes. For a soft body, the spin that has its angular momentum.
        angular_velocity: DVec3;
        /// kg: Zero unless it is dynamic.
        mass: f64;
        /// Whether it is at rest, and left out of the step.
        asleep: bool;
        /// N: The sum of its contacts' forces on it, in the world's axes, as the step's mean.
        contact_force: DVec3;
    }
}

record! {
    /// The readings that a soft body has in addition to those of a [`BodyReading`].
    pub struct SoftReading {
        /// m: The lowest corner of the box around its surface.
        min: DVec3;
        /// m: The highest corner.
        max: DVec3;
        /// m³: As it is now.
        volume: f64;
        /// J: Stored in it.
        strain_energy: f64;
    }
}

record! {
    pub struct JointReading {
        /// m: The connected body's anchor in the joint's frame.
        position: DVec3;
        /// °: The connected body's turn about the joint's axes.
        angles: DVec3;
        /// N: On the connected body, in the world's axes, as the step's mean.
        force: DVec3;
        /// N·m: On the connected body about its anchor, in the world's axes, as the step's mean.
        torque: DVec3;
        /// Whether it has broken.
        broken: bool;
        /// m/s: How fast its position changes.
        velocity: DVec3;
        /// °/s: How fast its angles change.
        angular_velocity: DVec3;
        /// N: What the drives on X, Y and Z give, as the step's mean.
        drive_force: DVec3;
        /// N·m: What the three angular drives give, as the step's mean.
        drive_torque: DVec3;
        /// N: The largest size of its force in any substep.
        peak_force: f64;
        /// N·m: The largest size of its torque in any substep.
        peak_torque: f64;
    }
}

record! {
    pub struct RopeReading {
        /// m: Paid out and unstretched.
        length: f64;
        /// N: At its body's end, as the step's mean.
        tension: f64;
        /// Whether it has broken.
        broken: bool;
        /// N: The greatest in any substep.
        peak_tension: f64;
        /// N: At its connected body's end, as the step's mean.
        connected_tension: f64;
        /// m: Its centre line from end to end, in the world.
        points: Vec<DVec3>;
    }
}

record! {
    pub struct CouplingReading {
        /// N|N·m: Its effort on the first term's axis, as the step's mean.
        force: f64;
        /// N|N·m: The largest size of that effort in any substep.
        peak_force: f64;
        /// m|°: How far it has slipped, on the first term's axis.
        slip: f64;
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
        /// Whether its latch holds something.
        latched: bool;
        /// The name of what its latch holds.
        held: String;
        /// How its latch takes hold.
        rig: Rig;
    }
}

record! {
    pub struct ConveyorReading {
        /// m: How far its surface has moved.
        travel: f64;
    }
}

record! {
    pub struct CountReading {
        /// The copies of the spawner's that exist.
        count: f64;
    }
}

record! {
    pub struct TriggerReading {
        /// The bodies in it.
        count: f64;
        /// How often a body has entered it.
        entries: f64;
    }
}
