//! The rounds of one instant's impact: generalized reflections (Smith, Kaufman, Vouga, Tamstorf and Grinspun 2012).
//!
//! Each round turns all the contacts that are closing around together, each by its own restitution. That may set
//! others closing, and so the blow travels. Touching contacts with no restitution hold in every round, as joints do.

use super::crowd::bounce;
use crate::physics::collision::contact::{Contact, ContactSummary};
use crate::physics::collision::forces::CachedForces;
use crate::physics::collision::points::ContactPoint;
use crate::physics::settings::ImpactModel;
use crate::physics::solver::direct::impulse::ImpulseSolver;
use crate::physics::solver::islands::{Island, IslandSet};
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    IMPACT_CONTACTS_PER_WORK, IMPACT_WORK_PER_BODY, MAX_CROWD_ROUNDS, MAX_IMPACT_ROUNDS, MAX_IMPACT_WORK,
    MAX_LAST_CONTACTS, MAX_ROUND_CONTACTS, NEGLIGIBLE_CLOSING, RESTING_SPEED,
};

#[derive(Default)]
pub struct ImpactRounds {
    /// By the place of a contact in the island: the speed at which it closes.
    closing: Vec<f64>,
    /// Each touching contact, with the speed at which it closes.
    touching: Vec<(usize, f64)>,
    /// By body index: the number of the last round that changed its velocity, counted from one in each run.
    struck_in: Vec<usize>,
    /// In a crowd: each contact that has points, with the indices of its dynamic bodies and whether it expects an impact.
    crowd: Vec<(u32, [u32; 2], bool)>,
    /// By body index: the number of the last turn that changed its velocity. Each of those contacts has a turn in each round.
    struck: Vec<usize>,
    round: Island,
    groups: IslandSet,
    solver: ImpulseSolver,
}

impl ImpactRounds {
    /// Plays out the impact at the present instant. Contacts that would bounce within `window` seconds count as
    /// touching. `work` counts the bodies and contacts that the island's impacts have solved so far in this step.
    ///
    /// Returns whether anything was struck and all of it was played out, so that another run could be of use.
    pub fn run(&mut self, state: &mut SolverState, island: &Island, window: f64, work: &mut usize) -> bool {
        let (model, mut slowest) = (state.settings.impacts, 0.0);
        let most_work = MAX_IMPACT_WORK + IMPACT_WORK_PER_BODY * island.bodies.len();
        self.struck_in.resize(state.bodies.index_limit(), 0);
        island.bodies.iter().for_each(|id| self.struck_in[id.index()] = 0);
        for round in 0..MAX_IMPACT_ROUNDS {
            let measured = self.measure(state, island, window, round);
            let fastest = self.touching.iter().map(|&(_, closing)| closing).fold(0.0, f64::max);
            if fastest <= slowest {
                return round > 0;
            }
            slowest = f64::max(slowest, NEGLIGIBLE_CLOSING * fastest);
            self.choose(state, island, model, slowest);
            *work += self.solve_groups(state, window, slowest, 1.0, round + 1) + measured / IMPACT_CONTACTS_PER_WORK;
            if model == ImpactModel::Simultaneous || *work > most_work {
                break;
            }
        }
        self.measure(state, island, 0.0, 0);
        self.choose(state, island, ImpactModel::Simultaneous, slowest);
        if self.touching.len() <= MAX_LAST_CONTACTS {
            self.solve_groups(state, 0.0, slowest, 0.0, MAX_IMPACT_ROUNDS);
        }
        false
    }

    /// As [`Self::run`], for a crowd. A contact is looked at again only if one of its bodies has been struck since its last turn.
    pub fn run_crowd(&mut self, state: &mut SolverState, island: &Island, window: f64) -> bool {
        self.struck_in.resize(state.bodies.index_limit(), 0);
        island.bodies.iter().for_each(|id| self.struck_in[id.index()] = 0);
        self.struck.resize(state.bodies.index_limit(), 0);
        let Self { crowd, struck, struck_in, .. } = self;
        island.bodies.iter().for_each(|id| struck[id.index()] = 0);
        crowd.clear();
        for &index in &island.contacts {
            let contact = state.contacts.summary(index);
            // A body that is not dynamic is never struck, so the other stands in for it.
            let bodies = [contact.is_dynamic[0], !contact.is_dynamic[1]]
                .map(|is_first| contact.bodies[usize::from(!is_first)].index() as u32);
            crowd.extend((contact.point_count > 0).then_some((index as u32, bodies, contact.expects_impact)));
        }
        let mut turn = 0;
        for round in 1..=MAX_CROWD_ROUNDS {
            let mut has_struck = false;
            for &(index, bodies, expects_impact) in &*crowd {
                turn += 1;
                let last = struck[bodies[0] as usize].max(struck[bodies[1] as usize]);
                let is_due = (round == 1) & expects_impact | (last > 0) & (last + crowd.len() >= turn);
                if is_due && let Some(impulse) = bounce(&state.contacts[index as usize], state.bodies, window) {
                    bodies
                        .into_iter()
                        .for_each(|body| (struck[body as usize], struck_in[body as usize]) = (turn, round));
                    state.contacts.record_impulse(index as usize, impulse);
                    has_struck = true;
                }
            }
            if !has_struck {
                return round > 1;
            }
        }
        false
    }

    /// Whether the last run changed the velocity of either of a contact's bodies.
    pub fn has_struck(&self, contact: &ContactSummary) -> bool {
        self.last_round_of(contact) > 0
    }

    fn last_round_of(&self, contact: &ContactSummary) -> usize {
        let of = |side: usize| if contact.is_dynamic[side] { self.struck_in[contact.bodies[side].index()] } else { 0 };
        of(0).max(of(1))
    }

    /// Lists the touching contacts. Only those that were struck in `round` or later are measured again, and their
    /// number is returned.
    fn measure(&mut self, state: &SolverState, island: &Island, window: f64, round: usize) -> usize {
        let mut measured = 0;
        self.closing.resize(island.contacts.len(), 0.0);
        self.touching.clear();
        for (place, &index) in island.contacts.iter().enumerate() {
            if self.last_round_of(state.contacts.summary(index)) >= round {
                (self.closing[place], measured) = (fastest_closing(state, index, window), measured + 1);
            }
            if takes_part(&state.contacts[index], self.closing[place]) {
                self.touching.push((index, self.closing[place]));
            }
        }
        measured
    }

    fn choose(&mut self, state: &SolverState, island: &Island, model: ImpactModel, slowest: f64) {
        let first = self.touching.iter().find(|&&(_, closing)| closing > slowest).map(|&(index, _)| index);
        self.touching.retain(|&(index, closing)| {
            state.contacts[index].restitution == 0.0
                || match model {
                    ImpactModel::Propagating => closing > slowest,
                    ImpactModel::Simultaneous => true,
                    ImpactModel::Pairwise => Some(index) == first,
                }
        });
        if self.touching.len() > MAX_ROUND_CONTACTS {
            self.touching.retain(|&(_, closing)| closing > slowest);
            self.touching.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.touching.truncate(MAX_ROUND_CONTACTS);
        }
        self.round.copy_without_contacts(island, state.constraints);
        self.round.contacts.extend(self.touching.iter().map(|&(index, _)| index));
        self.round.drop_untouched_bodies(state.contacts);
    }

    /// Solves each group of the round in which something closes. Returns the work that this took.
    fn solve_groups(&mut self, state: &mut SolverState, window: f64, slowest: f64, bounce: f32, round: usize) -> usize {
        self.groups.split(&self.round, &state.input());
        let mut work = 0;
        for group in self.groups.islands() {
            if group.contacts.iter().any(|&index| fastest_closing(state, index, window) > slowest) {
                self.solver.solve(state, group, |input, index| colliding_part(input, index, window, bounce));
                group.bodies.iter().for_each(|id| self.struck_in[id.index()] = round);
                work += group.bodies.len() + group.contacts.len();
            }
        }
        work
    }
}

/// Whether a point that has arrived takes part in a round. A loaded contact without restitution does so even if
/// iteration has left it slowly parting.
fn takes_part(contact: &Contact, closing: f64) -> bool {
    closing > -RESTING_SPEED || closing.is_finite() && contact.restitution == 0.0 && contact.is_loaded()
}

/// The fastest closing speed (m/s) of a contact's points that have arrived, or minus infinity if none has.
fn fastest_closing(state: &SolverState, index: usize, window: f64) -> f64 {
    let contact = &state.contacts[index];
    let speeds = contact.points.iter().filter_map(|point| {
        let closing = contact.closing_speed(point, contact.bodies.map(|id| &state.bodies[id]));
        contact.has_arrived(point, closing, window).then_some(closing)
    });
    speeds.fold(f64::NEG_INFINITY, f64::max)
}

/// A copy of a contact with only the points that have arrived and are not parting, and with the restitution scaled by
/// `bounce`.
fn colliding_part(input: &SolverInput, index: usize, window: f64, bounce: f32) -> Contact {
    let whole = &input.contacts[index];
    let mut part = whole.clone();
    (part.forces, part.restitution) = (CachedForces::default(), bounce * whole.restitution);
    let collides = |&point: &ContactPoint| {
        let closing = whole.closing_speed(point, whole.bodies.map(|id| &input.bodies[id]));
        takes_part(whole, closing) && whole.has_arrived(point, closing, window)
    };
    part.points.replace(whole.points.iter().filter(collides).map(|point| ContactPoint {
        gap: 0.0,
        impact_offset: 0.0,
        ..point
    }));
    part
}
