//! Triggers: volumes that report the bodies that enter and leave them.

use glam::{DQuat, DVec3};

use super::body::{Color, Shape};
use super::collision::Collision;
use crate::geometry::Pose;
use crate::scene::reflect::COORDINATE;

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
    /// Its pose in the frame of the body that it rides on.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }
}
