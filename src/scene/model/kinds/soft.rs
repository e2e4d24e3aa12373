//! Soft bodies: elastic solids.

use glam::{DQuat, DVec3};

use super::body::Color;
use super::collision::Collision;
use super::shape::Shape;
use crate::geometry::{HexMesh, Pose};
use crate::scene::reflect::{COORDINATE, EXTENT, SPEED};

words! {
    pub enum SoftModel {
        NeoHookean = "neo_hookean",
        Stvk = "stvk",
        Corotated = "corotated",
        MassSpring = "mass_spring",
    }
}

record! {
    /// Holds the points in a box of the soft body's own frame.
    pub struct Pin {
        /// m: The lowest corner.
        min: DVec3 = DVec3::splat(*COORDINATE.start()), in COORDINATE;
        /// m: The highest corner.
        max: DVec3 = DVec3::splat(*COORDINATE.end()), in COORDINATE;
        /// What they are held to. Unset: the world.
        body: Option<String>;
    }
}

record! {
    pub struct SoftBody {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// m: Where its origin starts.
        position: DVec3, in COORDINATE;
        /// °: How it starts, turned about Z, then X, then Y.
        rotation: DQuat;
        /// m/s: Of its centre of mass, at the start.
        velocity: DVec3, in SPEED;
        /// °/s: Its spin at the start.
        angular_velocity: DVec3, in SPEED;
        /// How stress follows from strain. The first recovers from being crushed, and the last is for comparison.
        model: SoftModel;
        /// kg/m³: Gives its mass.
        density: f64 = 1000.0, in 1e-3..=1e6;
        /// Pa: The stress that would double its length, if it stayed as stiff as it starts.
        young_modulus: f64 = 1e5, in 1.0..=1e12;
        /// How much it thins for each bit that it stretches. Near 0.5 it keeps its volume.
        poisson_ratio: f64 = 0.3, in 0.0..=0.499;
        /// s: Its viscosity over its stiffness. It resists the rate of strain, and never rigid motion.
        damping: f64 = 0.005, in 0.0..=1e3;
        /// Coulomb's coefficient. A pair takes the geometric mean.
        friction: f64 = 0.6, in 0.0..=100.0;
        /// m: The size of its elements. Unset: chosen from the shape.
        cell: Option<f64>, in EXTENT;
        /// What it is when unstrained.
        shape: Shape;
        /// The parts of it that are held.
        pins: Vec<Pin>;
        /// What it collides with, and which triggers and rays it answers.
        collision: Collision;
        /// Unset: one is picked by its name.
        color: Option<Color>;
        /// Text shown above it.
        label: String;
    }
}

impl SoftBody {
    /// The starting pose of its origin.
    pub fn pose(&self) -> Pose {
        Pose::new(self.position, self.rotation)
    }

    /// How many finite elements its shape is divided into.
    pub fn element_count(&self) -> f64 {
        self.shape.convex_geometry().map_or(0.0, |shape| HexMesh::counts(&shape, self.cell).element_product())
    }
}
