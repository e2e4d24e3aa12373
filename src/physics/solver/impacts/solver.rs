//! An island in which something bounces, or strikes very fast, keeps its own time within the step. It moves up to each
//! time of impact, has its contacts found again at that instant, takes the impact, and moves on.
//! An island whose contacts turn does the same, whenever their points go out of date.

use super::lookout::Lookout;
use super::rounds::ImpactRounds;
use super::turning_intervals::{TurningIntervals, first_interval};
use crate::physics::collision::contacts::Contacts;
use crate::physics::collision::forces::CachedForces;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::{Island, IslandSet};
use crate::physics::solver::state::SolverState;
use crate::physics::solver::stepper::IslandStepper;
use crate::physics::triggers::swept_paths::SweptPaths;
use crate::physics::tuning::{
    FAR_IMPACT, FAR_IMPACT_AIM, INTERVAL_BUDGET, INTERVALS_PER_IMPACT, INTERVALS_PER_STEP, MAX_IMPACT_PASSES,
    NEARLY_ALL, SHORTEST_INTERVAL, TURNING_HORIZON, WARM_START_BLEND, WINDOW_MARGIN,
};

#[derive(Default)]
pub struct ImpactSolver {
    rounds: ImpactRounds,
    lookout: Lookout,
    touching: Island,
    parts: IslandSet,
    /// The forces of the touching contacts before the interval at hand.
    forces: Vec<CachedForces>,
    /// The moving kinematic bodies that the island meets, as they were at the start of the step.
    kinematic: Vec<(BodyId, Motion)>,
}

impl ImpactSolver {
    /// Moves one island through `duration`, and notes in `paths` where each impact found its bodies.
    pub fn advance_island(
        &mut self,
        state: &mut SolverState,
        island: &Island,
        stepper: &mut IslandStepper,
        paths: &mut SweptPaths,
        duration: f64,
    ) {
        self.borrow_kinematic_bodies(state, island);
        let intervals = (INTERVAL_BUDGET / (island.bodies.len() + island.contacts.len()))
            .clamp(INTERVALS_PER_STEP[0], INTERVALS_PER_STEP[1]);
        let (mut left, mut work, mut intervals_left) = (duration, 0, intervals);
        // The time for which the contacts' points are valid.
        let mut horizon = first_interval(island, &state.input(), duration).max(duration / intervals as f64);
        self.lookout.start(island);
        loop {
            // With too many impacts to time each, those of one window are taken together at its start.
            let is_crowded =
                INTERVALS_PER_IMPACT * times_of_impact(state.contacts, island, left).count() > intervals_left;
            let window = if is_crowded { left / intervals_left as f64 } else { 0.0 };
            // A body that has been turned around may be about to meet one with which it had no points.
            for _ in 0..MAX_IMPACT_PASSES {
                if times_of_impact(state.contacts, island, window).next().is_none() {
                    break;
                }
                let may_go_on = self.rounds.run(state, island, WINDOW_MARGIN * window, &mut work);
                for &index in &island.contacts {
                    if self.rounds.has_struck(state.contacts.summary(index)) {
                        state.contacts.update_one(index, state.bodies, state.settings.gravity, horizon);
                    }
                }
                if !may_go_on {
                    break;
                }
            }
            let next = times_of_impact(state.contacts, island, left).fold(f64::INFINITY, f64::min);
            // Forces bend the path, so a far impact is aimed short of, and predicted again from close by.
            let aim = if next > FAR_IMPACT * duration { FAR_IMPACT_AIM * next } else { next };
            let to_impact = if intervals_left == 1 { left } else { aim.max(window).min(left) };
            let steady =
                TurningIntervals::of(island, &state.input()).map_or(left, |turning| turning.next(left)).min(horizon);
            let interval = to_impact.min(steady);
            intervals_left = (intervals_left - usize::from(to_impact <= steady)).max(1);
            if interval > SHORTEST_INTERVAL {
                self.advance(state, island, stepper, interval);
            }
            left -= interval;
            if left <= SHORTEST_INTERVAL {
                break;
            }
            island.bodies.iter().for_each(|&id| paths.deflect(id, &state.bodies[id], duration - left));
            horizon = if steady < to_impact { (TURNING_HORIZON * interval).min(left) } else { left };
            if steady < to_impact {
                let moving = island.bodies.iter().copied().chain(self.kinematic.iter().map(|&(id, _)| id));
                self.lookout.refresh_near(state, island, moving, [interval, horizon]);
            } else {
                self.lookout.refresh_all(state, island, horizon);
            }
        }
        self.kinematic.iter().for_each(|&(id, motion)| state.bodies[id].motion = motion);
    }

    fn advance(&mut self, state: &mut SolverState, island: &Island, stepper: &mut IslandStepper, interval: f64) {
        self.touching.copy_without_contacts(island, state.constraints);
        for &index in &island.contacts {
            let contact = &mut state.contacts[index];
            if contact.time_of_impact < NEARLY_ALL * interval {
                contact.cancel_impact();
            }
            self.touching.contacts.extend(contact.has_points().then_some(index));
        }
        self.parts.split(&self.touching, &state.input());
        self.forces.clear();
        self.forces.extend(self.touching.contacts.iter().map(|&index| state.contacts[index].forces));
        stepper.advance(state, self.parts.islands(), 0..self.parts.islands().len(), interval);
        // A small impulse over a very short interval is a huge force, which would upset the next solve.
        let fraction = (WARM_START_BLEND * interval / state.settings.part_time()).min(1.0);
        for (&index, old) in self.touching.contacts.iter().zip(&self.forces) {
            let forces = &mut state.contacts[index].forces;
            *forces = old.toward(*forces, fraction as f32);
        }
        self.kinematic.iter().for_each(|&(id, _)| state.bodies[id].motion.integrate_position(interval));
    }

    fn borrow_kinematic_bodies(&mut self, state: &SolverState, island: &Island) {
        let touched = island.contacts.iter().flat_map(|&index| state.contacts[index].bodies);
        let joined = island.constraints.iter().flat_map(|&id| state.constraints.bodies_of(id));
        let met = touched.chain(joined).map(|id| (id, &state.bodies[id]));
        self.kinematic.clear();
        self.kinematic.extend(met.filter(|(_, body)| body.is_moving_kinematic()).map(|(id, body)| (id, body.motion)));
        self.kinematic.sort_unstable_by_key(|(id, _)| id.index());
        self.kinematic.dedup_by_key(|(id, _)| *id);
    }
}

/// The times of the impacts that are predicted within `horizon` seconds.
fn times_of_impact(contacts: &Contacts, island: &Island, horizon: f64) -> impl Iterator<Item = f64> {
    let expected = island.contacts.iter().filter(|&&index| contacts.summary(index).expects_impact);
    expected.map(|&index| contacts[index].time_of_impact).filter(move |&time| time <= horizon)
}
