//! Moves all the awake rigid bodies through one step, island by island.

use super::chains::solver::ChainSolver;
use super::impacts::solver::ImpactSolver;
use super::islands::{Island, IslandSet};
use super::state::{SolverInput, SolverState};
use super::stepper::IslandStepper;
use crate::physics::event::Event;
use crate::physics::handles::BodyId;
use crate::physics::triggers::swept_paths::SweptPaths;

/// The scratch memory of all the rigid solvers.
#[derive(Default)]
pub struct RigidSolver {
    /// Everything that is awake, before it is split into islands.
    awake: Island,
    islands: IslandSet,
    /// By island: whether an impact may reach it in this step.
    expects_impact: Vec<bool>,
    /// By island: whether it is left out of the common pass, because it expects an impact or is a solved chain.
    is_taken: Vec<bool>,
    chains: ChainSolver,
    stepper: IslandStepper,
    impacts: ImpactSolver,
}

impl RigidSolver {
    /// The islands of the last [`Self::build_islands`].
    pub fn islands(&self) -> &[Island] {
        self.islands.islands()
    }

    /// `ties` are pairs of bodies that must sleep and wake together. `has_impacts` says whether any is expected at all.
    pub fn build_islands(&mut self, input: &SolverInput, ties: impl Iterator<Item = [BodyId; 2]>, has_impacts: bool) {
        self.awake.gather_awake(input, ties);
        self.islands.split(&self.awake, input);
        let expects_impact =
            |island: &Island| has_impacts && island.bodies.iter().any(|&id| input.bodies[id].impact_margin > 0.0);
        self.expects_impact.clear();
        self.expects_impact.extend(self.islands.islands().iter().map(expects_impact));
    }

    /// Moves these islands through the whole `duration` together, so that they share SIMD lanes and threads.
    pub fn solve_islands_without_impacts(&mut self, state: &mut SolverState, duration: f64) {
        let islands = self.islands.islands();
        self.is_taken.clone_from(&self.expects_impact);
        self.chains.advance(state, islands, &mut self.is_taken, duration);
        self.stepper.advance(state, islands, (0..islands.len()).filter(|&index| !self.is_taken[index]), duration);
    }

    /// Moves each of these islands by itself, from one time of impact to the next.
    pub fn solve_islands_with_impacts(&mut self, state: &mut SolverState, paths: &mut SweptPaths, duration: f64) {
        for index in (0..self.expects_impact.len()).filter(|&index| self.expects_impact[index]) {
            self.islands.sort_contacts(index, state.contacts);
            self.impacts.advance_island(state, &self.islands.islands()[index], &mut self.stepper, paths, duration);
        }
    }

    /// The islands that have been found too large to solve accurately since the last call.
    pub fn take_reports(&mut self) -> impl Iterator<Item = Event> {
        self.stepper.take_reports()
    }
}
