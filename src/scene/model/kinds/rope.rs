//! Ropes, with their pulleys and winches.

use glam::DVec3;

use crate::scene::reflect::{COORDINATE, UP_TO_INFINITY};

record! {
    /// A frictionless point pulley.
    pub struct Pulley {
        /// Unset: the world.
        body: Option<String>;
        /// m: In the body's frame.
        anchor: DVec3, in COORDINATE;
    }
}

record! {
    pub struct Winch {
        /// m/s: Positive pays out.
        speed: f64, in -1e3..=1e3;
        /// N: Above it the drum slips.
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// m: It hauls in no farther.
        min_length: f64, in 0.0..=*COORDINATE.end();
        /// m: It pays out no farther.
        max_length: f64 = f64::INFINITY, in UP_TO_INFINITY;
    }
}

record! {
    pub struct Rope {
        /// Unique in the scene. Whatever refers to it follows a change.
        name: String;
        /// Off, it stays in the scene and does nothing.
        enabled: bool = true;
        /// One end. Unset: the world.
        body: Option<String>;
        /// m: In the body's frame.
        anchor: DVec3, in COORDINATE;
        /// The other end. Unset: the world.
        connected_body: Option<String>;
        /// m: In the connected body's frame.
        connected_anchor: DVec3, in COORDINATE;
        /// Frictionless pulleys between the ends, in order.
        via: Vec<Pulley>;
        /// m: Unstretched. Unset: as long as its path at the start.
        length: Option<f64>, in 0.0..=*COORDINATE.end();
        /// N: EA, the force that would double its length. Unset: no stretch.
        stiffness: Option<f64>, in 1e-6..=1e15;
        /// s: The stretch's damper over its spring.
        damping: f64 = 0.01, in 0.0..=1e3;
        /// N: It breaks above this.
        break_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// Changes its length.
        winch: Winch;
    }
}

impl Rope {
    /// Each point's body (`None` for the world) and anchor, from one end to the other.
    pub fn path(&self) -> impl Iterator<Item = (Option<&str>, DVec3)> {
        let pulleys = self.via.iter().map(|pulley| (pulley.body.as_deref(), pulley.anchor));
        let last = (self.connected_body.as_deref(), self.connected_anchor);
        [(self.body.as_deref(), self.anchor)].into_iter().chain(pulleys).chain([last])
    }
}
