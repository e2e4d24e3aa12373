//! What moves and senses cargo: conveyors, triggers and spawners.

use glam::{DQuat, DVec3};

use super::body::{Color, Shape};
use super::collision::{Channel, Collision};
use super::field::{COORDINATE, NOT_NEGATIVE, SPEED, UP_TO_INFINITY};
use crate::geometry::Pose;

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

record! {
    pub struct Trigger {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// The body that it rides on, in whose frame it is placed. Unset: the world.
        body: Option<String>;
        /// m: Of its origin.
        position: DVec3, in COORDINATE;
        /// °: About Z, then X, then Y.
        rotation: DQuat;
        /// The volume that it watches.
        shapes: Vec<Shape>;
        /// Which bodies fire it.
        collision: Collision;
        /// For the shapes that give none.
        color: Option<Color>;
        /// Text shown above it.
        label: String;
    }
}

impl Trigger {
    /// In the frame of the body that it rides on.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }
}

record! {
    /// Emits copies of bodies.
    pub struct Spawner {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// Each copy is of one of these, picked at random.
        bodies: Vec<String>;
        /// s: Between copies.
        interval: f64 = 1.0, in 0.0..=1e9;
        /// It waits while this many of its copies exist.
        cap: f64 = 50.0, in 0.0..=MAX_COPIES as f64;
        /// m: Unset: where the original is.
        position: Option<DVec3>, in COORDINATE;
        /// m: The most by which a copy is moved at random.
        scatter: DVec3, in 0.0..=1e3;
        /// °: The most by which a copy is turned about Y at random.
        scatter_yaw: f64, in 0.0..=180.0;
        /// The same seed gives the same picks.
        seed: f64, in 0.0..=1e12;
    }
}

/// Of all that spawners and scripts have made, this many may exist at once.
pub const MAX_COPIES: usize = 10_000;
