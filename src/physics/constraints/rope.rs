//! Ropes: one tension along a path over frictionless point pulleys.

use glam::DVec3;

use super::load::LoadMeter;
use crate::geometry::path_length;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::virtual_inertia::GeometricStiffness;
use crate::physics::handles::{BodyId, kind};
use crate::physics::util::arena::Stored;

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
    /// The rope's length after winding for `duration`. A rope that is already past a bound goes no farther.
    pub(in crate::physics) fn wound(&self, length: f64, duration: f64) -> f64 {
        (length + self.speed * duration).max(self.min_length.min(length)).min(self.max_length.max(length))
    }
}

/// The world takes the path as an iterator, so that changing a rope need not allocate.
#[derive(Clone, Debug, PartialEq)]
pub struct RopeDef<Path = Vec<RopePoint>> {
    /// One end, the pulleys, and the other end.
    pub path: Path,
    /// The axial stiffness EA (N), or `None` for a rope that does not stretch.
    pub stiffness: Option<f64>,
    /// Seconds: the damping coefficient of the stretch over its stiffness.
    pub damping: f64,
    pub winch: Winch,
    /// N; may be infinite.
    pub break_force: f64,
}

impl<Path> RopeDef<Path> {
    /// The same settings on another path, and the path that it had.
    pub(in crate::physics) fn with_path<Other>(self, other: Other) -> (RopeDef<Other>, Path) {
        let Self { path, stiffness, damping, winch, break_force } = self;
        (RopeDef { path: other, stiffness, damping, winch, break_force }, path)
    }
}

impl RopeDef {
    /// m, from end to end over the pulleys.
    pub(in crate::physics) fn path_length(&self, bodies: &Bodies) -> f64 {
        path_length(self.path.iter().map(|point| bodies[point.body].pose().point(point.anchor)))
    }
}

/// The warm start of a rope: what its rows carry over from one substep to the next.
#[derive(Clone, Copy, Default)]
pub struct RopeWarmStart {
    /// N
    pub tension: f64,
    /// The tension for which virtual inertia is provided.
    pub stabilized_tension: GeometricStiffness,
}

#[derive(Clone)]
pub struct Rope {
    pub(in crate::physics) def: RopeDef,
    pub(in crate::physics) length: f64,
    pub(in crate::physics) warm_start: RopeWarmStart,
    /// Holds the tension as the force's X.
    pub(in crate::physics) meter: LoadMeter,
    pub(in crate::physics) broken: bool,
}

impl Stored for Rope {
    type Kind = kind::Rope;
}

impl Rope {
    pub(in crate::physics) fn new(def: RopeDef, length: f64) -> Self {
        Self { def, length, warm_start: RopeWarmStart::default(), meter: LoadMeter::default(), broken: false }
    }

    pub fn def(&self) -> &RopeDef {
        &self.def
    }

    /// The unstretched length (m) that is paid out.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The mean tension (N) over the last step.
    pub fn tension(&self) -> f64 {
        self.meter.mean.force.x
    }

    /// The greatest tension (N) in any substep of the last step.
    pub fn peak_tension(&self) -> f64 {
        self.meter.peak()[0]
    }

    /// The same since it was made.
    pub fn highest_tension(&self) -> f64 {
        self.meter.highest()[0]
    }

    pub fn is_broken(&self) -> bool {
        self.broken
    }

    pub(in crate::physics) fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.def.path.iter().map(|point| point.body)
    }

    pub(in crate::physics) fn is_winding(&self) -> bool {
        self.def.winch.wound(self.length, 1.0) != self.length
    }
}
