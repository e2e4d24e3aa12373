//! The efforts with which an island can be solved.

use glam::Vec3;

use crate::physics::tuning::{ITERATIVE_RUNGS, SUBSTEPS};

/// A rung of the solvers' ladder. Each has the iterative solver take twice the substeps of the one below, and the top
/// one is the direct solver.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Rung(u8);

impl Rung {
    pub const LOWEST: Self = Self(0);
    /// Below it, a joint that is iterated would give too much under a sudden load.
    pub const LOWEST_FOR_NETS: Self = Self(3);
    pub const HIGHEST_FOR_PILES: Self = Self(4);
    pub const DIRECT: Self = Self(ITERATIVE_RUNGS);
    pub const COUNT: usize = ITERATIVE_RUNGS as usize + 1;

    /// This rung and all those above it, upward.
    pub fn and_above(self) -> impl Iterator<Item = Self> {
        (self.0..=Self::DIRECT.0).map(Self)
    }

    /// Its place among all of them, from the lowest.
    pub fn index(self) -> usize {
        self.0.into()
    }

    pub fn above(self) -> Self {
        Self(self.0 + 1).min(Self::DIRECT)
    }

    pub fn below(self) -> Self {
        Self(self.0.saturating_sub(1))
    }

    /// The iterative solver's substeps.
    pub fn substeps(self) -> usize {
        SUBSTEPS << self.0
    }
}

/// What the solvers keep of a body from step to step. Few islands need it, so it is stored apart from the body.
#[derive(Clone, Copy, Default)]
pub struct SolverMemory {
    /// The rung that its island was last solved on, if it is that island's first body.
    pub rung: Rung,
    /// Seconds for which that island has been on that rung.
    pub rung_time: f32,
    /// µs: what the direct solver is known to cost its island at least, since it was abandoned there. It fades.
    pub least_direct_cost: f32,
    /// 1/s²: the recent peak of the strain of its island's net. It fades.
    pub net_strain: f32,
    /// Seconds for which its island has had a visible overlap, weighted by how deep that was.
    pub unresolved_time: f32,
    /// Whether its island churned when it last had contacts, so that its new ones start that way.
    pub is_churning: bool,
    /// Whether the user has been told that its island is too large to solve accurately.
    pub is_reported: bool,
    /// Whether the user has been told that it turns too fast for its contacts.
    pub is_reported_turning: bool,
    /// The intervals for which its tree is still to be solved exactly, since iteration stretched one of its joints.
    pub exact_intervals: u8,
    /// 1/s: the error that the articulated solver has lately left in its tree, if it is that tree's first body.
    pub tree_error: f32,
    /// Its recent acceleration (m/s²) and angular acceleration (rad/s²), while both solvers push it.
    pub trend: [Vec3; 2],
    /// Its velocities (m/s) in the last two steps, while it is about to sleep.
    pub slow_velocities: [Vec3; 2],
}
