//! Conveyors: moving surfaces on static or kinematic bodies.

use glam::DVec3;

use super::collision::Channel;
use crate::scene::reflect::{NOT_NEGATIVE, SPEED, UP_TO_INFINITY};

words! {
    pub enum Space {
        Local = "local",
        World = "world",
    }
}

record! {
    pub struct Conveyor {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The static or kinematic body whose top moves.
        body: String;
        /// m/s: Of the surface over the body.
        speed: f64, in SPEED;
        /// The way that it runs, projected into the top.
        direction: DVec3 = DVec3::X;
        /// Whether the direction turns with the body.
        space: Space;
        /// In the body's frame. Contacts within 60° of it are the top.
        up: DVec3 = DVec3::Y;
        /// Pushes cargo sideways toward the belt's middle line.
        center_objects: bool;
        /// N/m: The centring spring.
        center_strength: f64 = 100.0, in NOT_NEGATIVE;
        /// N·s/m: Unset: critical.
        center_damper: Option<f64>, in NOT_NEGATIVE;
        /// N: The most that centring gives.
        center_max_force: f64 = 1000.0, in UP_TO_INFINITY;
        /// Turns cargo toward the nearest step of heading.
        align_rotation: bool;
        /// °: Between the headings that it aligns to.
        rotation_step: f64 = 90.0, in 1e-3..=360.0;
        /// N·m/rad: The aligning spring.
        rotation_strength: f64 = 50.0, in NOT_NEGATIVE;
        /// N·m·s/rad: Unset: critical.
        rotation_damper: Option<f64>, in NOT_NEGATIVE;
        /// N·m: The most that aligning gives.
        rotation_max_torque: f64 = 500.0, in UP_TO_INFINITY;
        /// The only ones that it carries. Unset: all.
        channels: Option<Vec<Channel>>;
    }
}
