//! The tables that a scene has one of.

use glam::DVec3;

use super::field::{COORDINATE, EXTENT};

words! {
    pub enum Impacts {
        Propagating = "propagating",
        Simultaneous = "simultaneous",
        Pairwise = "pairwise",
    }
}

record! {
    pub struct WorldSettings {
        /// m/s²
        gravity: DVec3 = DVec3::new(0.0, -9.81, 0.0), in -1e4..=1e4;
        /// Steps a second.
        rate: f64 = 60.0, in 1.0..=1e4;
        sleep: bool = true;
        impacts: Impacts;
    }
}

record! {
    /// How the scene is first shown.
    pub struct View {
        /// The body that the chase camera follows.
        follow: Option<String>;
        /// What the camera looks at; in the followed body's frame if there is one. Omitted: the scene's middle.
        target: Option<DVec3>, in COORDINATE;
        /// Degrees about +Y from the +Z side, or from the followed body's front.
        yaw: f64 = 25.0, in -360.0..=360.0;
        /// Degrees above the horizon.
        pitch: f64 = 18.0, in -89.0..=89.0;
        /// m. Omitted: far enough to see what can move.
        distance: Option<f64>, in EXTENT;
        /// A line on screen that says what to try.
        hint: String;
    }
}
