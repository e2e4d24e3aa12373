//! The `world` and `view` tables, which a scene has only one of.

use glam::DVec3;

use crate::scene::reflect::{COORDINATE, EXTENT};

words! {
    pub enum Impacts {
        Propagating = "propagating",
        Simultaneous = "simultaneous",
        Pairwise = "pairwise",
    }
}

record! {
    pub struct WorldSettings {
        /// m/s²: The acceleration of free fall.
        gravity: DVec3 = DVec3::new(0.0, -9.81, 0.0), in -1e4..=1e4;
        /// m/s: The velocity of the air. It pushes the bodies that have a drag area.
        wind: DVec3, in -1e4..=1e4;
        /// kg/m³: For drag. It gives no buoyancy.
        air_density: f64 = 1.225, in 0.0..=1e5;
        /// 1/s: Steps a second.
        rate: f64 = 60.0, in 1.0..=1e4;
        /// Whether things at rest stop being simulated.
        sleep: bool = true;
        /// How a blow passes through touching bodies. The first is right, and the others are for teaching.
        impacts: Impacts;
    }
}

record! {
    /// A camera that rides on a body.
    pub struct MountedCamera {
        /// What the window calls it.
        name: String;
        /// The body that carries it.
        body: String;
        /// m: The eye, in that body's frame.
        position: DVec3, in COORDINATE;
        /// m: What it looks at, in that body's frame.
        target: DVec3 = DVec3::Z, in COORDINATE;
    }
}

record! {
    /// How the scene is first shown.
    pub struct View {
        /// The body that the chase camera follows.
        follow: Option<String>;
        /// m: What the camera looks at, from the followed body if there is one. Unset: the scene's middle.
        target: Option<DVec3>, in COORDINATE;
        /// °: About +Y from the +Z side, or from the followed body's front.
        yaw: f64 = 25.0, in -360.0..=360.0;
        /// °: Above the horizon.
        pitch: f64 = 18.0, in -89.0..=89.0;
        /// m: Unset: far enough to see what can move.
        distance: Option<f64>, in EXTENT;
        /// The cameras that come after the chase camera.
        cameras: Vec<MountedCamera>;
        /// A line on screen that says what to try.
        hint: String;
        /// The paths of the numbers to plot against time.
        plots: Vec<String>;
    }
}
