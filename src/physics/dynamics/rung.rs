//! The efforts with which an island can be solved.

use glam::Vec3;

use crate::physics::tuning::{ITERATIVE_RUNGS, SUBSTEPS};

/// A rung of the solvers' ladder. Each has the iterative solver take twice the substeps of the one below, and the top
/// one is the direct solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rung(u8);

impl Rung {
    pub const LOWEST: Self = Self(0);
    pub const DIRECT: Self = Self(ITERATIVE_RUNGS);
    pub const COUNT: usize = ITERATIVE_RUNGS as usize + 1;

    /// This rung and all those above it, upward.
    pub fn and_above(self) -> impl Iterator<Item = Self> {
        (self.0..=Self::DIRECT.0).map(Self)
    }

    /// The iterative solver's substeps.
    pub fn substeps(self) -> usize {
        SUBSTEPS << self.0
    }
}

/// What the ladder keeps of a body from step to step. Few islands need it, so it is stored apart from the body.
#[derive(Clone, Copy, Default)]
pub struct LadderMemory {
    /// The rung that its island's loads last called for, if it is that island's first body.
    pub rung: Rung,
    /// µs: what the direct solver is known to cost its island at least, since it was abandoned there. It fades.
    pub least_direct_cost: f32,
    /// Seconds for which its island has had a visible overlap, weighted by how deep that was.
    pub unresolved_time: f32,
    /// Whether the user has been told that its island is too large to solve accurately.
    pub is_reported: bool,
    /// Its recent acceleration (m/s²) and angular acceleration (rad/s²), while both solvers push it.
    pub trend: [Vec3; 2],
}
