//! Decides when the rounds of a stage are done, and how rigid their rows are.
//!
//! Where the warm start is nearly right, as for a machine, stiff rows converge at once. Where it is not, as for a tumbling
//! ragdoll, they fight each other with huge forces and the active set cycles. So the rigidity falls as the error grows
//! (stabilised SQP, Wright 1998), and the tolerance grows from round to round.

use fearless_simd::prelude::*;

use super::stage::{Goal, Stage};
use crate::physics::solver::pack::Pack;
use crate::physics::tuning::{
    ERROR_MEMORY, EXACT_PASSIVE_JOINTS, FIGHTING_GROWTH, LATE_TOLERANCE_GROWTH, LOCK_SHARE, LOCK_TOLERANCE,
    LONE_ROW_TOLERANCE, LOOSE_ROW_TOLERANCE, MACHINE_ROW_TOLERANCE, MAX_ARTICULATED_ROUNDS, RECENT_TOLERANCE, RIGIDITY,
    RIGIDITY_AT_UNIT_ERROR, ROW_TOLERANCE, SHARED_ROW_TOLERANCE, STARTING_GAP, STEADY_ROUNDS, STIFF_START_ERROR,
    TOLERANCE_GROWTH, TOLERANCE_RATE,
};

/// What sets the tolerances of a batch's trees.
#[derive(Clone, Copy)]
pub enum Duty {
    /// They have drives.
    Machine,
    /// They have none, and this [`looseness`].
    Passive(f64),
    /// Each is one body, which the ladder has asked to be solved exactly.
    Lone,
    /// They take turns with the iterative solver.
    Shared,
}

/// The factor by which a tree with no drive and this many `joints` is solved less closely than a machine.
pub fn looseness(joints: usize) -> f64 {
    f64::from(1 << joints.saturating_sub(EXACT_PASSIVE_JOINTS).min(16)).min(LOOSE_ROW_TOLERANCE / MACHINE_ROW_TOLERANCE)
}

impl Duty {
    /// From 0 for trees that are solved as closely as machines, to nearly 1 for the loosest.
    fn laxity(self) -> f64 {
        match self {
            Self::Machine | Self::Lone => 0.0,
            Self::Passive(looseness) => 1.0 - looseness.recip(),
            Self::Shared => 1.0,
        }
    }
}

/// The worst errors that a round has left in each tree.
#[derive(Clone, Copy)]
pub struct Errors<P: Pack> {
    /// 1/s: the speed by which a row misses its law, over the size of its body.
    pub rows: P,
    /// The square of a lock's gap over the size of its link.
    pub squared_gap: P,
    /// rad²/s²: the square of what the error of a gyroscopic torque adds to an angular velocity.
    pub squared_spin: P,
}

/// The rounds of one stage.
pub struct Convergence<P: Pack> {
    /// The lanes that need another round.
    pub open: P::Mask,
    pub round: usize,
    duty: Duty,
    /// Seconds: the substep, and the time over which a correction's displacement counts as a speed.
    substep: P,
    correction_time: P,
    /// 1/s: the rows' tolerance, and their error in the last round.
    tolerance: f64,
    last: P,
    /// The factor on that tolerance for a short step.
    shortness: f64,
    /// 1/s: the tolerance beyond which it grows slowly.
    loose: f64,
    /// 1/s: the least tolerance of each lane.
    least: P,
    /// The widest gap that a correction may leave a lock with, while its rows still move it.
    widest_gap: f64,
    /// 1/s: the error in the first round, and the greatest in any.
    first: P,
    greatest: P,
}

impl<P: Pack> Convergence<P> {
    /// `usual_substep` (s) is that of a whole step in which nothing is fast.
    #[inline(always)]
    pub fn new(open: P::Mask, [substep, recent_error]: [P; 2], usual_substep: f64, duty: Duty) -> Self {
        let (tolerance, loose) = match duty {
            Duty::Machine => (ROW_TOLERANCE, MACHINE_ROW_TOLERANCE),
            Duty::Lone => (ROW_TOLERANCE, LONE_ROW_TOLERANCE),
            Duty::Passive(looseness) => (ROW_TOLERANCE, MACHINE_ROW_TOLERANCE * looseness),
            Duty::Shared => (SHARED_ROW_TOLERANCE, LOOSE_ROW_TOLERANCE),
        };
        let (last, laxity) = (P::splat(substep.token(), 0.0), duty.laxity());
        // A correction gets no easier with shorter substeps, so it must not get stricter.
        let correction_time = substep.max(usual_substep * laxity);
        Self {
            open,
            round: 0,
            duty,
            substep,
            correction_time,
            tolerance,
            loose,
            shortness: (usual_substep * TOLERANCE_RATE).min(1.0),
            least: recent_error * (RECENT_TOLERANCE * laxity),
            widest_gap: laxity * STARTING_GAP / 2.0,
            last,
            first: last,
            greatest: last,
        }
    }

    /// Closes the lanes that a round has solved well enough, and sets the stage's rigidity for the next.
    #[inline(always)]
    pub fn judge(&mut self, stage: &mut Stage<P>, errors: &Errors<P>) {
        let rows = if stage.goal == Goal::Correction { errors.rows / self.correction_time } else { errors.rows };
        let shortness = if stage.goal == Goal::Correction { 1.0 } else { self.shortness };
        let tolerance = self.least.max(self.tolerance * shortness);
        let tight = (self.substep * TOLERANCE_RATE).min(1.0) * LOCK_TOLERANCE;
        // While the rows still change the motion, the locks need be no closer than a part of that.
        let unsettled = rows.max(self.last).min(tolerance) * LOCK_SHARE;
        let (gap, spin) = match stage.goal {
            Goal::Motion => {
                let gap = tight.max(unsettled * self.substep);
                (gap, gap * stage.rate)
            }
            Goal::Ending => (tight, tolerance),
            Goal::Correction => (tight.max((unsettled * self.correction_time).min(self.widest_gap)), tolerance),
        };
        self.open &= !(rows.simd_le(tolerance)
            & errors.squared_gap.simd_le(gap * gap)
            & errors.squared_spin.simd_le(spin * spin));
        (self.first, self.greatest) = (if self.round == 0 { rows } else { self.first }, self.greatest.max(rows));
        (self.round, self.last) = (self.round + 1, rows);
        self.tolerance =
            (self.tolerance * TOLERANCE_GROWTH).min(self.loose.max(self.tolerance * LATE_TOLERANCE_GROWTH));
        if self.round >= STEADY_ROUNDS {
            stage.rigidity = rigidity_for(rows, self.duty);
        }
    }

    /// Whether every lane has converged, or there is to be no further round for those that have not.
    #[inline(always)]
    pub fn are_over(&self) -> bool {
        let [strict, loose] = MAX_ARTICULATED_ROUNDS;
        !self.open.any_true() || self.round as f64 >= strict + (loose - strict) * self.duty.laxity()
    }

    /// The lanes in which stiff rows have fought each other, and whose last error is more than a machine's. Their forces still
    /// hold some of that fight, which would kick the tree. `before` is the recent error with which the stage began.
    #[inline(always)]
    pub fn has_fought(&self, before: P) -> P::Mask {
        before.simd_lt(STIFF_START_ERROR)
            & self.greatest.simd_gt(self.first * FIGHTING_GROWTH)
            & self.last.simd_gt(MACHINE_ROW_TOLERANCE)
    }

    /// The error (1/s) that the trees have lately been left with, given what that was before this stage.
    #[inline(always)]
    pub fn recent_error(&self, before: P) -> P {
        self.last.max(before * ERROR_MEMORY)
    }
}

/// The rigidity of a round that follows an `error` (1/s).
#[inline(always)]
pub fn rigidity_for<P: Pack>(error: P, duty: Duty) -> P {
    // A loose tree that is struck after a calm would otherwise begin so stiff that it blows up.
    let most = if let Duty::Passive(looseness) = duty { RIGIDITY[1] / looseness } else { RIGIDITY[1] };
    (P::splat(error.token(), RIGIDITY_AT_UNIT_ERROR) / (error * error.min(1.0))).min(most).max(RIGIDITY[0])
}
