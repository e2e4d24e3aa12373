//! Ropes: one tension along a path over frictionless point pulleys.

use glam::DVec3;

use super::arena::Id;
use super::body::BodyId;
use super::load::LoadMeter;
use super::solver::RopeMemory;

pub type RopeId = Id<Rope>;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RopePoint {
    pub body: BodyId,
    /// In the body's frame.
    pub anchor: DVec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Winch {
    /// m/s; positive pays out.
    pub speed: f64,
    /// N; above it the drum slips. May be infinite.
    pub max_force: f64,
    pub min_length: f64,
    /// May be infinite.
    pub max_length: f64,
}

impl Winch {
    /// The length after winding for `duration`. A rope already past a bound goes no farther.
    pub(super) fn wound(&self, length: f64, duration: f64) -> f64 {
        (length + self.speed * duration).max(self.min_length.min(length)).min(self.max_length.max(length))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct RopeDef {
    /// One end, the pulleys, and the other end.
    pub path: Vec<RopePoint>,
    /// EA in N; `None` for no stretch.
    pub stiffness: Option<f64>,
    /// Seconds: the stretch's damper over its spring.
    pub damping: f64,
    pub winch: Winch,
    /// N; may be infinite.
    pub break_force: f64,
}

#[derive(Clone)]
pub struct Rope {
    pub(super) def: RopeDef,
    pub(super) length: f64,
    pub(super) memory: RopeMemory,
    /// Holds the tension as the force's X.
    pub(super) meter: LoadMeter,
    pub(super) broken: bool,
}

impl Rope {
    pub fn def(&self) -> &RopeDef {
        &self.def
    }

    /// Paid out and unstretched, in metres.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// N, as the last step's mean.
    pub fn tension(&self) -> f64 {
        self.meter.mean.force.x
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    pub(super) fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.def.path.iter().map(|point| point.body)
    }

    pub(super) fn is_winding(&self) -> bool {
        self.def.winch.wound(self.length, 1.0) != self.length
    }
}
