//! Triggers: volumes that report the bodies that enter and leave them.

use glam::{DQuat, DVec3};

use super::body::Color;
use super::collision::Collision;
use super::shape::Shape;
use crate::geometry::Pose;
use crate::scene::reflect::{COORDINATE, Value};

record! {
    /// What a trigger does when a body enters or leaves it.
    pub struct TriggerAction {
        /// The path that it sets.
        set: Option<String>;
        /// The value, written as in a scene file.
        to: Value;
        /// Whether it removes the body.
        remove_visitor: bool;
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
        /// What it does when a body enters.
        on_enter: Vec<TriggerAction>;
        /// What it does when a body leaves.
        on_exit: Vec<TriggerAction>;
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
