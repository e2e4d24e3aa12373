//! Ropes. A plain one has one tension along a path over frictionless point pulleys. One with weight or thickness has a cable.

use glam::DVec3;

use super::load::LoadMeter;
use crate::geometry::path_length;
use crate::physics::cable::state::{Cable, CableDef};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::virtual_inertia::GeometricStiffness;
use crate::physics::handles::{BodyId, kind};
use crate::physics::tuning::SLEEP_CABLE_SPEED;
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
    /// `None` for a plain rope.
    pub cable: Option<CableDef>,
}

impl<Path> RopeDef<Path> {
    /// The same settings on another path, and the path that it had.
    pub(in crate::physics) fn with_path<Other>(self, other: Other) -> (RopeDef<Other>, Path) {
        let Self { path, stiffness, damping, winch, break_force, cable } = self;
        (RopeDef { path: other, stiffness, damping, winch, break_force, cable }, path)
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
    /// Holds the greatest tension along it, as the force's X.
    pub(in crate::physics) meter: LoadMeter,
    pub(in crate::physics) broken: bool,
    /// Set if the definition has one.
    pub(in crate::physics) cable: Option<Box<Cable>>,
}

impl Stored for Rope {
    type Kind = kind::Rope;
}

impl Rope {
    pub(in crate::physics) fn new(def: RopeDef, length: f64) -> Self {
        Self {
            def,
            length,
            warm_start: RopeWarmStart::default(),
            meter: LoadMeter::default(),
            broken: false,
            cable: None,
        }
    }

    pub fn def(&self) -> &RopeDef {
        &self.def
    }

    /// The unstretched length (m) that is paid out.
    pub fn length(&self) -> f64 {
        self.length
    }

    /// The tension (N) where it is greatest, as the mean over the last step.
    pub fn tension(&self) -> f64 {
        self.meter.mean.force.x
    }

    /// The same at its first end and at its last.
    pub fn end_tensions(&self) -> [f64; 2] {
        [0, 1].map(|end| self.cable.as_ref().map_or(&self.meter, |cable| &cable.end_meters[end]).mean.force.x)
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

    /// Whether it has broken and left nothing. A rope with mass leaves two pieces.
    pub fn is_gone(&self) -> bool {
        self.broken && self.def.cable.as_ref().is_none_or(|def| def.mass_per_length == 0.0)
    }

    /// The bodies of its ends and pulleys.
    pub(in crate::physics) fn bodies(&self) -> impl Iterator<Item = BodyId> + Clone {
        self.def.path.iter().map(|point| point.body)
    }

    pub(super) fn meters(&mut self) -> impl Iterator<Item = &mut LoadMeter> {
        std::iter::once(&mut self.meter).chain(self.cable.iter_mut().flat_map(|cable| &mut cable.end_meters))
    }

    /// Whether its winch turns, or its cable moves.
    pub(in crate::physics) fn is_moving(&self) -> bool {
        self.def.winch.wound(self.length, 1.0) != self.length
            || self.cable.as_ref().is_some_and(|cable| cable.speed > SLEEP_CABLE_SPEED)
    }
}
