//! What one solve of a batch is for.

use crate::physics::solver::pack::Pack;

#[derive(Clone, Copy, PartialEq)]
pub enum Goal {
    /// Velocities with which the constraints hold at the end of the coming position update.
    Motion,
    /// The velocities at the end of an interval, which no position update follows.
    Ending,
    /// Displacements, in place of velocities, that undo position errors.
    Correction,
}

/// One stage of RATTLE: forces change the velocities over `velocity_dt` seconds, and then the velocities change the
/// positions over `position_dt` seconds.
#[derive(Clone, Copy)]
pub struct Stage<P: Pack> {
    pub goal: Goal,
    /// Whether `velocity_dt` is half of `position_dt`, rather than all of it.
    pub is_half: bool,
    pub velocity_dt: P,
    pub position_dt: P,
    /// 1/`position_dt`
    pub rate: P,
    /// In the round at hand: the slope of a rigid row over its own effective mass.
    pub rigidity: P,
}

impl<P: Pack> Stage<P> {
    #[inline(always)]
    pub fn new(goal: Goal, is_half: bool, substep: P) -> Self {
        let velocity_dt = if is_half { substep * 0.5 } else { substep };
        Self {
            goal,
            is_half,
            velocity_dt,
            position_dt: substep,
            rate: P::splat(substep.token(), 1.0) / substep,
            rigidity: P::splat(substep.token(), 0.0),
        }
    }

    /// 1/`velocity_dt`, which turns an impulse into a force.
    #[inline(always)]
    pub fn force_rate(&self) -> P {
        if self.is_half { self.rate * 2.0 } else { self.rate }
    }

    #[inline(always)]
    pub fn moves(&self) -> bool {
        self.goal != Goal::Ending
    }
}
