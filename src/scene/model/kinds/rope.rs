//! Ropes, with their pulleys and winches.

use glam::DVec3;

use super::body::{Color, FRICTION};
use super::collision::Collision;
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
        /// m: Unstretched. Unset: as long as its path or its route at the start.
        length: Option<f64>, in 0.0..=*COORDINATE.end();
        /// N: EA, the force that would double its length. Unset: no stretch.
        stiffness: Option<f64>, in 1e-6..=1e15;
        /// s: Its damper over its spring, in stretch and in shaking.
        damping: f64 = 0.01, in 0.0..=1e3;
        /// N: It breaks above this.
        break_force: f64 = f64::INFINITY, in UP_TO_INFINITY;
        /// Changes its length.
        winch: Winch;
        /// m: Above zero, it lies on shapes, bends round them and slides over them.
        radius: f64, in 0.0..=10.0;
        /// kg/m: Above zero, it hangs by its own weight.
        mass_per_length: f64, in 0.0..=1e5;
        /// Coulomb's coefficient. A pair takes the geometric mean.
        friction: f64 = 0.6, in FRICTION;
        /// Which shapes it touches.
        collision: Collision;
        /// m: Points in the world that it starts through, in order.
        route: Vec<DVec3>, in COORDINATE;
        /// Unset: that of wire if it is dense, and of fibre if not.
        color: Option<Color>;
    }
}

impl Rope {
    /// Whether it has weight or thickness.
    pub fn has_body(&self) -> bool {
        self.radius > 0.0 || self.mass_per_length > 0.0
    }

    /// Each point's body (`None` for the world) and anchor, from one end to the other.
    pub fn path(&self) -> impl Iterator<Item = (Option<&str>, DVec3)> {
        let pulleys = self.via.iter().map(|pulley| (pulley.body.as_deref(), pulley.anchor));
        let last = (self.connected_body.as_deref(), self.connected_anchor);
        [(self.body.as_deref(), self.anchor)].into_iter().chain(pulleys).chain([last])
    }
}
