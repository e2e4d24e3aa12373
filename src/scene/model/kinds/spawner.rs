//! Spawners, which add copies of bodies while a scene runs.

use glam::DVec3;

use crate::scene::reflect::COORDINATE;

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

/// The most copies, made by spawners and scripts together, that may exist at once.
pub const MAX_COPIES: usize = 10_000;
