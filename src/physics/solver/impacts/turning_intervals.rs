//! Decides how often an island looks at the geometry of its turning contacts within a step.

use crate::physics::collision::contact::ContactSummary;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::event::Event;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    CONSTRAINT_COST, COST_PER_ERROR, DRIVEN_ERROR, HOPELESS_TURN, IDLE_LOAD, INTERVAL_CONTACT_COST, MAX_ERROR,
    MAX_TURN_PER_STEP, MAX_TURNING_INTERVALS, PASSING_ERROR, REPORTED_TURNING_ERROR, SUBSTEPS, TURNING_TOLERANCE,
};

/// What an island's turning contacts ask for, and what it can afford.
pub struct TurningIntervals {
    /// Seconds for which all the contacts' points may be used.
    steady_time: f64,
    /// Seconds: the shortest interval that is worth its cost.
    shortest: f64,
    /// The index of the contact with the greatest error rate, and that rate.
    worst: (usize, f64),
}

impl TurningIntervals {
    /// `None` if no contact turns.
    pub fn of(island: &Island, input: &SolverInput) -> Option<Self> {
        island.contacts.iter().find(|&&index| input.contacts.summary(index).turning.is_curved)?;
        let (mut worst, mut steady_time, mut total, mut count) = (None, f32::INFINITY, 0, 0);
        for &index in &island.contacts {
            let ContactSummary { turning, load, .. } = input.contacts.summary(index);
            if turning.is_curved {
                worst = worst.filter(|&(_, rate)| rate > turning.error_rate).or(Some((index, turning.error_rate)));
                steady_time = steady_time.min(turning.steady_time);
            }
            let counts = (*load > IDLE_LOAD) | turning.steady_time.is_finite();
            total += (turning.error_rate.min(1e12) * f32::from(counts)) as i64;
            count += u32::from(counts);
        }
        let (step_time, worst) = (input.settings.part_time(), worst.map(|(index, rate)| (index, f64::from(rate)))?);
        let cost = INTERVAL_CONTACT_COST * island.contacts.len() as f64
            + CONSTRAINT_COST * (SUBSTEPS * island.constraints.len()) as f64;
        // As on the ladder, the time that is spent grows with the error that it removes. That is the mean error, since a
        // few quick limbs in a heap matter less than a gear's one tooth. The worst must still not pass through.
        let error = |rate: f64| rate * step_time * step_time;
        let worth = |error: f64| error.min(MAX_ERROR) * COST_PER_ERROR / cost;
        let against_passing = (error(worst.1) * TURNING_TOLERANCE / PASSING_ERROR).sqrt().ceil().min(worth(MAX_ERROR));
        let affordable = worth(error(total as f64 / f64::from(count.max(1)))).max(against_passing);
        let spins = input.contacts.summary(worst.0).bodies.map(|id| input.bodies[id].angular_velocity().length());
        let shortest =
            step_time / affordable.min(useful_intervals(spins[0].max(spins[1]) * step_time)).floor().max(1.0);
        Some(Self { steady_time: steady_time.into(), shortest, worst })
    }

    /// Seconds until the geometry is to be looked at again, of the time that is `left`.
    pub fn next(&self, left: f64) -> f64 {
        let longest = self.steady_time.max(self.shortest);
        // A sliver at the end would cost as much as a whole interval.
        if left < 2.0 * longest && longest < left && self.shortest <= left / 2.0 {
            left / 2.0
        } else {
            longest.min(left)
        }
    }

    /// A warning if something turns too fast for these intervals, unless its body has had one.
    pub fn warning(&self, state: &mut SolverState) -> Option<Event> {
        let (index, error_rate) = self.worst;
        let spin = |id: BodyId| state.bodies[id].angular_velocity().length();
        let [a, b] = state.contacts.summary(index).bodies;
        let body = if spin(a) > spin(b) { a } else { b };
        let is_too_fast = spin(body) * state.settings.part_time() > MAX_TURN_PER_STEP
            || error_rate * self.shortest.powi(2) * TURNING_TOLERANCE > REPORTED_TURNING_ERROR;
        is_too_fast.then(|| report_too_fast(body, state.bodies)).flatten()
    }
}

/// The most intervals that are of any use to a body that turns by `turn` rad in a step.
pub fn useful_intervals(turn: f64) -> f64 {
    MAX_TURNING_INTERVALS * (HOPELESS_TURN / turn).min(1.0).powi(2)
}

/// The warning that a body turns too fast for its contacts, unless it has had one.
pub fn report_too_fast(body: BodyId, bodies: &mut Bodies) -> Option<Event> {
    let is_news = !std::mem::replace(&mut bodies.solver_memory_mut(body).is_reported_turning, true);
    is_news.then(|| Event::TurnsTooFast { body, angular_speed: bodies[body].angular_velocity().length() })
}

/// Seconds for which an island may move before it looks at its contacts again, out of `duration`. A drive that spins a
/// part up within a step soon outdates them, though nothing turns yet.
pub fn first_interval(island: &Island, input: &SolverInput, duration: f64) -> f64 {
    let contacts = island
        .contacts
        .iter()
        .take_while(|_| !island.constraints.is_empty())
        .map(|&index| input.contacts.summary(index));
    let overrun = |contact: &ContactSummary| {
        contact.bodies.iter().map(|&id| input.bodies[id].drive_travel).sum::<f32>() / contact.thickness
    };
    let worst = f64::from(contacts.map(overrun).fold(0.0, f32::max));
    if worst > 1.0 { duration * (DRIVEN_ERROR / worst).sqrt() } else { duration }
}
