//! What moves and senses cargo: conveyors, triggers and spawners.

use glam::{DQuat, DVec3};

use super::body::{Color, Shape};
use super::collision::{Channel, Collision};
use super::field::{COORDINATE, NOT_NEGATIVE, SPEED, UP_TO_INFINITY};

words! {
    pub enum Space {
        Local = "local",
        World = "world",
    }
}

record! {
    pub struct Conveyor {
        name: String;
        enabled: bool = true;
        /// Static or kinematic.
        body: String;
        /// m/s, of the surface over the body.
        speed: f64, in SPEED;
        direction: DVec3 = DVec3::X;
        /// The axes that `direction` is given in.
        space: Space;
        /// In the body's frame.
        up: DVec3 = DVec3::Y;
        center_objects: bool;
        /// N/m
        center_strength: f64 = 100.0, in NOT_NEGATIVE;
        /// N·s/m. Omitted: critical.
        center_damper: Option<f64>, in NOT_NEGATIVE;
        /// N
        center_max_force: f64 = 1000.0, in UP_TO_INFINITY;
        align_rotation: bool;
        /// Degrees.
        rotation_step: f64 = 90.0, in 1e-3..=360.0;
        /// N·m/rad
        rotation_strength: f64 = 50.0, in NOT_NEGATIVE;
        /// N·m·s/rad. Omitted: critical.
        rotation_damper: Option<f64>, in NOT_NEGATIVE;
        /// N·m
        rotation_max_torque: f64 = 500.0, in UP_TO_INFINITY;
        /// Omitted: it carries all.
        channels: Option<Vec<Channel>>;
    }
}

record! {
    pub struct Trigger {
        name: String;
        enabled: bool = true;
        /// The body that it rides on, in whose frame it is then placed.
        body: Option<String>;
        position: DVec3, in COORDINATE;
        rotation: DQuat;
        shapes: Vec<Shape>;
        collision: Collision;
        /// For the shapes that give none.
        color: Option<Color>;
        /// Text shown above it in the window.
        label: String;
    }
}

record! {
    /// Emits copies of bodies.
    pub struct Spawner {
        name: String;
        enabled: bool = true;
        /// Each copy is of one of these, picked at random.
        bodies: Vec<String>;
        /// Seconds.
        interval: f64 = 1.0, in 0.0..=1e9;
        /// It waits while this many of its copies exist.
        cap: f64 = 50.0, in 0.0..=MAX_COPIES as f64;
        /// Omitted: where the original is.
        position: Option<DVec3>, in COORDINATE;
        /// The most by which a copy is moved at random along each axis (m), and turned about Y (degrees).
        scatter: DVec3, in 0.0..=1e3;
        scatter_yaw: f64, in 0.0..=180.0;
        seed: f64, in 0.0..=1e12;
    }
}

/// Of all that spawners and scripts have made, this many may exist at once.
pub const MAX_COPIES: usize = 10_000;
