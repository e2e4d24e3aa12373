use glam::DVec3;

use super::field::{COORDINATE, UP_TO_INFINITY};

record! {
    /// A frictionless point pulley.
    pub struct Pulley {
        /// Omitted: the world.
        body: Option<String>;
        anchor: DVec3, in COORDINATE;
    }
}

record! {
    pub struct Winch {
        /// m/s; positive pays out.
        speed: f64, in -1e3..=1e3;
        /// N; above it the drum slips.
        max_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        min_length: f64, in 0.0..=*COORDINATE.end();
        max_length: f64 = f64::INFINITY, in UP_TO_INFINITY;
    }
}

record! {
    pub struct Rope {
        name: String;
        enabled: bool = true;
        /// Omitted: the world.
        body: Option<String>;
        anchor: DVec3, in COORDINATE;
        /// Omitted: the world.
        connected_body: Option<String>;
        connected_anchor: DVec3, in COORDINATE;
        via: Vec<Pulley>;
        /// m, unstretched. Omitted: the path's length at load.
        length: Option<f64>, in 0.0..=*COORDINATE.end();
        /// EA in N. Omitted: no stretch.
        stiffness: Option<f64>, in 1e-6..=1e15;
        /// Seconds: the stretch's damper is this times its spring.
        damping: f64 = 0.01, in 0.0..=1e3;
        /// N
        break_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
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
