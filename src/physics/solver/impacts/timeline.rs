//! The clock of one island that keeps its own time within a step. It decides how long each interval is, and plays out the
//! impacts between them.

use super::lookout::Lookout;
use super::rounds::ImpactRounds;
use super::turning_intervals::{TurningIntervals, first_interval};
use crate::physics::collision::contacts::Contacts;
use crate::physics::handles::BodyId;
use crate::physics::settings::ImpactModel;
use crate::physics::soft::solver::sudden::SuddenBlow;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverState;
use crate::physics::tuning::{
    EARLY_BOUNCE, FAR_IMPACT, FAR_IMPACT_AIM, INTERVAL_BUDGET, INTERVALS_PER_IMPACT, INTERVALS_PER_STEP,
    MAX_IMPACT_PASSES, SHORTEST_INTERVAL, TURNING_HORIZON, WINDOW_MARGIN,
};

#[derive(Default)]
pub struct Timeline {
    /// The index of its island.
    pub island: usize,
    /// Seconds: the interval at hand, and what is left of the step.
    pub interval: f64,
    pub left: f64,
    /// Seconds for which the contacts' points are valid.
    horizon: f64,
    /// Whether the interval at hand ends because turning outdates the contacts, rather than at an impact.
    is_turning: bool,
    intervals_left: usize,
    /// Whether it is so large that impacts are taken one by one if it cannot time them, or if they do not bounce.
    may_be_crowd: bool,
    /// The bodies and contacts that its impacts have solved so far.
    work: usize,
    lookout: Lookout,
    sudden_blow: SuddenBlow,
}

impl Timeline {
    pub fn start(&mut self, index: usize, island: &Island, state: &SolverState, duration: f64) {
        let affordable = INTERVAL_BUDGET / (island.bodies.len() + island.contacts.len());
        let is_loose = |&index: &usize| !state.contacts.summary(index).has_kinematic;
        self.may_be_crowd = affordable < INTERVALS_PER_STEP[0]
            && state.settings.impacts != ImpactModel::Simultaneous
            && island.contacts.iter().all(is_loose);
        let least =
            if affordable < INTERVALS_PER_STEP[0] { intervals_for_timing(state.contacts, island, duration) } else { 1 };
        let intervals = affordable.max(least).min(INTERVALS_PER_STEP[1]);
        (self.island, self.left, self.work, self.intervals_left) = (index, duration, 0, intervals);
        self.horizon = first_interval(island, &state.input(), duration).max(duration / intervals as f64);
        self.lookout.start(island);
    }

    pub fn is_over(&self) -> bool {
        self.left <= SHORTEST_INTERVAL
    }

    /// Plays out the impacts that are due, and chooses the next `interval` of a step of `duration` seconds. `due` is scratch memory.
    pub fn begin_interval(
        &mut self,
        island: &Island,
        state: &mut SolverState,
        (rounds, due): (&mut ImpactRounds, &mut Vec<(usize, f64)>),
        duration: f64,
    ) {
        let Self { left, horizon, intervals_left, .. } = *self;
        self.lookout.take_note(state, island);
        if left == duration
            && !island.couplings.is_empty()
            && times_of_impact(state.contacts, island, left).next().is_some()
        {
            self.sudden_blow.give_all(&island.couplings, state.couplings, state.bodies, duration);
            self.list_all(island, due);
            state.contacts.renew(due, state.bodies, state.settings.gravity);
        }
        // With too many impacts to time each, those of one window are taken together at its start.
        let is_crowded = INTERVALS_PER_IMPACT * times_of_impact(state.contacts, island, left).count() > intervals_left;
        let window = if is_crowded { left / intervals_left as f64 } else { 0.0 };
        // A body that has been turned around may be about to meet one with which it had no points.
        for _ in 0..MAX_IMPACT_PASSES {
            if times_of_impact(state.contacts, island, window).next().is_none() {
                break;
            }
            let may_go_on = match self.may_be_crowd && (is_crowded || !has_bounces(state.contacts, island)) {
                true => rounds.run_crowd(state, island, WINDOW_MARGIN * window),
                false => rounds.run(state, island, WINDOW_MARGIN * window, &mut self.work),
            };
            let struck = island.contacts.iter().filter(|&&index| rounds.has_struck(state.contacts.summary(index)));
            due.extend(struck.map(|&index| (index, horizon)));
            state.contacts.renew(due, state.bodies, state.settings.gravity);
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
        (self.interval, self.is_turning) = (to_impact.min(steady), steady < to_impact);
        self.intervals_left = (intervals_left - usize::from(!self.is_turning)).max(1);
    }

    /// Adds the contacts that must be found again to `due`, each with its horizon (s), once the island and the `kinematic` bodies that it
    /// meets have moved.
    pub fn list_due(
        &mut self,
        island: &Island,
        state: &SolverState,
        kinematic: impl Iterator<Item = BodyId>,
        due: &mut Vec<(usize, f64)>,
    ) {
        let horizon = if self.is_turning { (TURNING_HORIZON * self.interval).min(self.left) } else { self.left };
        self.horizon = horizon;
        if self.is_turning {
            let moving = island.bodies.iter().copied().chain(kinematic);
            due.extend(
                self.lookout.near(state, island, moving, [self.interval, horizon]).map(|index| (index, horizon)),
            );
        } else {
            self.list_all(island, due);
        }
    }

    /// Adds all of the island's contacts to `due`, which leaves the lookout nothing to remember.
    fn list_all(&mut self, island: &Island, due: &mut Vec<(usize, f64)>) {
        self.lookout.start(island);
        due.extend(island.contacts.iter().map(|&index| (index, self.horizon)));
    }
}

/// The intervals with which a large island's bodies bounce early by no more than their tolerance, on average.
fn intervals_for_timing(contacts: &Contacts, island: &Island, duration: f64) -> usize {
    let expected =
        island.contacts.iter().map(|&index| contacts.summary(index)).filter(|contact| contact.expects_impact);
    let (sum, count) = expected
        .fold((0.0, 0.0), |(sum, count), contact| (sum + (contact.speed / contact.thickness).powi(2), count + 1.0));
    if count == 0.0 {
        return INTERVALS_PER_STEP[0];
    }
    ((f64::from(sum / count).sqrt() * duration / EARLY_BOUNCE).ceil() as usize).clamp(1, INTERVALS_PER_STEP[0])
}

/// Whether any impact that is predicted has restitution.
fn has_bounces(contacts: &Contacts, island: &Island) -> bool {
    island.contacts.iter().any(|&index| contacts.summary(index).expects_impact && contacts[index].restitution > 0.0)
}

/// The times of the impacts that are predicted within `horizon` seconds.
fn times_of_impact(contacts: &Contacts, island: &Island, horizon: f64) -> impl Iterator<Item = f64> {
    let expected = island.contacts.iter().filter(|&&index| contacts.summary(index).expects_impact);
    expected.map(|&index| contacts[index].time_of_impact).filter(move |&time| time <= horizon)
}
