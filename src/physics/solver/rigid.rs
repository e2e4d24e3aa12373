//! Moves all the awake rigid bodies through one step, island by island.

use super::impacts::solver::ImpactSolver;
use super::impacts::turning_intervals::{TurningIntervals, first_interval};
use super::islands::{Island, IslandSet};
use super::state::SolverState;
use super::stepper::IslandStepper;
use crate::physics::event::Event;
use crate::physics::soft::set::SoftBodies;
use crate::physics::triggers::swept_paths::SweptPaths;

/// The scratch memory of all the rigid solvers.
#[derive(Default)]
pub struct RigidSolver {
    /// Everything that is awake, before it is split into islands.
    awake: Island,
    islands: IslandSet,
    /// By island: whether it keeps its own time in this step, because an impact may reach it or its contacts turn.
    keeps_own_time: Vec<bool>,
    stepper: IslandStepper,
    impacts: ImpactSolver,
    warnings: Vec<Event>,
}

impl RigidSolver {
    /// The islands of the last [`Self::build_islands`].
    pub fn islands(&self) -> &[Island] {
        self.islands.islands()
    }

    /// `has_impacts` says whether any is expected at all.
    pub fn build_islands(&mut self, state: &mut SolverState, soft_bodies: &SoftBodies, has_impacts: bool) {
        self.awake.gather_awake(&state.input(), soft_bodies.ties(state.bodies));
        self.islands.split(&self.awake, &state.input());
        self.keeps_own_time.clear();
        let duration = state.settings.part_time();
        for island in self.islands.islands() {
            let turning = TurningIntervals::of(island, &state.input());
            self.warnings.extend(turning.as_ref().and_then(|turning| turning.warning(state)));
            let expects_impact = has_impacts && island.bodies.iter().any(|&id| state.bodies[id].impact_margin > 0.0);
            self.keeps_own_time.push(
                expects_impact
                    || first_interval(island, &state.input(), duration) < duration
                    || turning.is_some_and(|turning| turning.next(duration) < duration),
            );
        }
    }

    /// Moves these islands through the whole `duration` together, so that they share SIMD lanes and threads.
    pub fn solve_islands_without_impacts(&mut self, state: &mut SolverState, duration: f64) {
        let islands = self.islands.islands();
        let chosen = (0..islands.len()).filter(|&index| !self.keeps_own_time[index]);
        self.stepper.advance_trees(state, islands, chosen.clone().map(|index| (index, duration)));
        self.stepper.advance_rest(state, islands, chosen, duration);
    }

    /// Moves each of these islands by itself, from one time of impact to the next.
    pub fn solve_islands_with_impacts(&mut self, state: &mut SolverState, paths: &mut SweptPaths, duration: f64) {
        let chosen = (0..self.keeps_own_time.len()).filter(|&index| self.keeps_own_time[index]);
        chosen.clone().for_each(|index| self.islands.sort_contacts(index, state.contacts));
        self.impacts.advance(state, self.islands.islands(), chosen, (&mut self.stepper, paths), duration);
    }

    /// The islands that have been found too large or too fast to solve accurately since the last call.
    pub fn take_reports(&mut self) -> impl Iterator<Item = Event> {
        self.stepper.take_reports().chain(self.warnings.drain(..))
    }
}
