//! Chooses each island's rung, by the least of
//!
//! ```text
//! loss = max(error / tolerance, 1) + cost / COST_PER_ERROR
//! ```
//!
//! So an island takes the cheapest rung that meets the tolerance, unless that costs very much. Then the error that it
//! accepts grows in proportion to the time that it saves, and there is no count of bodies at which quality jumps.

use super::census::Census;
use super::cost::{DirectCost, constraint_cost, iterative_cost};
use super::error::{Loading, Residuals, compliance};
use super::hubs::Hubs;
use super::limbs::Limbs;
use super::nets::{Net, Nets};
use crate::physics::collision::contact::ContactSummary;
use crate::physics::dynamics::rung::{Rung, SolverMemory};
use crate::physics::event::Event;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    ABANDONING_FACTOR, ARTICULATED_DEPTH, CONTACTS_PER_CENSUS, COST_PER_ERROR, EFFORT_MEMORY, EXACT_PASSIVE_JOINTS,
    EXCESS_ERROR_WEIGHT, JOINTED_SOFTNESS, MAX_ERROR, REPORTED_OVERLAP, REPORTED_STRETCH, REPORTED_TIME,
    RETRIED_STRETCH, RUNG_HOLD, RUNG_HYSTERESIS, STRAIN_MEMORY, SUBSTEPS,
};
use crate::physics::util::threads::side_by_side;

/// How one island is to be solved in this step.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub rung: Rung,
    /// If the rung is the direct one: the time (µs) after which it is abandoned, and the rung that is then taken.
    pub budget: f64,
    fallback: Rung,
    loading: Loading,
    /// The error that any iterative rung has from taking turns with the direct solver.
    coupling_error: f64,
    /// µs: what the island's hubs, joints and ropes add to each substep.
    exact_cost: f64,
    /// Set if joints are iterated.
    net: Option<Net>,
    has_limbs: bool,
}

/// Scratch memory for the choice, and what it has to tell the user.
#[derive(Default)]
pub struct Ladder {
    direct_cost: DirectCost,
    hubs: Hubs,
    nets: Nets,
    limbs: Limbs,
    reports: Vec<Event>,
}

impl Ladder {
    /// Chooses a rung from the loads of the last step.
    pub fn plan(&mut self, island: &Island, state: &mut SolverState) -> Plan {
        let mut limbs = self.limbs.find(island, state);
        let (input, summaries) = (&state.input(), state.contacts.summaries());
        let is_jointed = |id: BodyId| !island.constraints.is_empty() && input.activity.is_jointed(id);
        let give =
            |contact: &ContactSummary| if contact.bodies.into_iter().all(is_jointed) { JOINTED_SOFTNESS } else { 1.0 };
        // Few islands have hubs, so the census does not wait to hear of them.
        let (hub_cost, mut census) = side_by_side(
            (island.contacts.len(), CONTACTS_PER_CENSUS),
            || self.hubs.find(island, &self.limbs, input),
            || Census::of(&island.contacts, summaries, &give),
        );
        if hub_cost > 0.0 {
            let give = |contact: &ContactSummary| if self.hubs.touch(contact) { 0.0 } else { give(contact) };
            census = Census::of(&island.contacts, summaries, &give);
            if limbs > 0 {
                limbs = self.limbs.release_near(island, &self.hubs, input);
            }
        }
        let mut loading = Loading::of(census, island);
        loading.weigh(island.bodies.iter().map(|&id| state.bodies[id].mass()));
        let is_limp = limbs > 0 && limbs == island.constraints.len() || is_limp_heap(island, &state.input());
        if is_limp {
            loading.excuse_passing_errors();
        }
        let is_guided = |&index: &usize| state.contacts[index].guided_belt_contact().is_some();
        let is_constrained = hub_cost > 0.0
            || !(island.constraints.is_empty() && island.couplings.is_empty())
            || loading.census.may_be_on_belt && island.contacts.iter().any(is_guided);
        let mut plan = Plan {
            rung: Rung::LOWEST,
            budget: f64::INFINITY,
            fallback: Rung::LOWEST,
            loading,
            exact_cost: hub_cost + constraint_cost(island, limbs, &state.input()),
            has_limbs: limbs > 0,
            net: None,
            coupling_error: if is_constrained && !is_limp { loading.coupling_error() } else { 0.0 },
        };
        let step_time = state.settings.part_time();
        let SolverMemory { rung: last, rung_time, net_strain, least_direct_cost: ref mut known, .. } =
            *state.bodies.solver_memory_mut(island.bodies[0]);
        *known = if *known > 1.0 { EFFORT_MEMORY * *known } else { 0.0 };
        // A load that bounces is gone for a moment, and would land on the lowest rung and bounce again.
        let held = if last == Rung::DIRECT {
            Rung::LOWEST
        } else if rung_time < RUNG_HOLD {
            last
        } else {
            last.below()
        };
        if let Some(net) = self.nets.find(island, (last, net_strain), &state.input()) {
            // A net's stretches are judged alone, so the trees that lie on it stay exact.
            let exact_cost = hub_cost + constraint_cost(island, 0, &state.input());
            let plan = Plan { exact_cost, net: Some(net), has_limbs: false, ..plan };
            if let Some(rung) = net_rung(island, &plan, net, held.max(Rung::LOWEST_FOR_NETS), step_time) {
                self.limbs.release(island);
                return Plan { rung, ..plan };
            }
            self.nets.release(island);
        }
        if loading.census.is_crushed {
            return plan;
        }
        if is_constrained && !loading.census.has_mutual_contacts {
            plan.rung = Rung::DIRECT;
            return plan;
        }
        plan.rung = held.min(Rung::HIGHEST_FOR_PILES);
        if is_constrained || RUNG_HYSTERESIS * loading.error(plan.rung, step_time) > 1.0 {
            let error = |rung: Rung| {
                loading.error(rung, step_time) * if rung < last { RUNG_HYSTERESIS } else { 1.0 } + plan.coupling_error
            };
            plan =
                self.choose(island, &plan, error, iterative_cost(island, plan.exact_cost, plan.rung), &state.input());
        }
        plan
    }

    /// Judges a run of the iterative solver by its `residuals` and `stretches`, which are by the index of the contact and
    /// of the joint. If the run is worth taking again, on a higher rung or with fewer limbs, the plan gets that rung and the answer is `true`.
    pub fn climb(
        &mut self,
        plan: &mut Plan,
        island: &Island,
        [residuals, stretches]: [&[f32]; 2],
        state: &mut SolverState,
    ) -> bool {
        let (tried, step_time, input) = (plan.rung, state.settings.part_time(), &state.input());
        if let Some(net) = plan.net {
            let net = self.nets.measured(net, island, stretches, (tried, step_time));
            if net.stretch(tried, step_time) > RETRIED_STRETCH {
                plan.rung = net_rung(island, plan, net, tried.above().min(Rung::DIRECT.below()), step_time)
                    .unwrap_or(Rung::DIRECT);
            }
            plan.net = Some(net).filter(|_| plan.rung < Rung::DIRECT);
            return plan.rung != tried;
        }
        let contacts = island.contacts.iter().map(|&index| (input.contacts.summary(index), residuals[index]));
        let residuals = Residuals::of(contacts, &plan.loading, tried, step_time);
        if residuals.error(tried) > 1.0 && !plan.loading.census.is_crushed {
            let error =
                |rung: Rung| plan.loading.error(rung, step_time).max(residuals.error(rung)) + plan.coupling_error;
            *plan = self.choose(island, plan, error, 0.0, input);
        }
        plan.rung != tried || plan.has_limbs && self.limbs.release_stretched(island, stretches, state)
    }

    /// The rung with the least loss, from the plan's own, which costs `own_cost` µs, upward.
    fn choose(
        &mut self,
        island: &Island,
        plan: &Plan,
        error: impl Fn(Rung) -> f64,
        own_cost: f64,
        input: &SolverInput,
    ) -> Plan {
        let loss = |rung: Rung| {
            let cost = if rung == plan.rung { own_cost } else { iterative_cost(island, plan.exact_cost, rung) };
            (rung, counted(error(rung)) + cost / COST_PER_ERROR)
        };
        let iterative = plan.rung.and_above().filter(|&rung| rung <= Rung::HIGHEST_FOR_PILES).map(loss);
        let Some((best, least)) = iterative.min_by(|a, b| a.1.total_cmp(&b.1)) else { return *plan };
        // What a crash leaves wrong is soon over, and is not worth a stall.
        let worth = (least - 1.0) * COST_PER_ERROR / plan.loading.churning_leniency;
        if self.direct_cost.is_below(worth, island, &plan.loading, input) {
            Plan { rung: Rung::DIRECT, budget: ABANDONING_FACTOR * worth + COST_PER_ERROR, fallback: best, ..*plan }
        } else {
            Plan { rung: best, ..*plan }
        }
    }

    /// Moves an island on which the direct solver was abandoned to the best iterative rung. That run is not judged, so it has no limbs.
    pub fn fall_back(&mut self, plan: &mut Plan, island: &Island, state: &mut SolverState) {
        self.limbs.release(island);
        state.bodies.solver_memory_mut(island.bodies[0]).least_direct_cost = (ABANDONING_FACTOR * plan.budget) as f32;
        plan.rung = plan.fallback;
    }

    /// Takes note of an island's final plan for an interval of `duration` seconds. It is reported if that leaves a visible
    /// overlap for more than a moment, unless one of its bodies has been reported before.
    pub fn check(&mut self, plan: &Plan, island: &Island, state: &mut SolverState, duration: f64) {
        let churns = plan.rung < Rung::DIRECT && plan.loading.is_lively();
        if plan.loading.census.churning as usize != if churns { island.contacts.len() } else { 0 } {
            island.contacts.iter().for_each(|&index| state.contacts.set_churning(index, churns, state.bodies));
        }
        let memory = state.bodies.solver_memory_mut(island.bodies[0]);
        memory.rung_time = if memory.rung == plan.rung { memory.rung_time + duration as f32 } else { 0.0 };
        (memory.rung, memory.net_strain) = (plan.rung, (STRAIN_MEMORY * plan.net.map_or(0.0, |net| net.strain)) as f32);
        let step_time = state.settings.part_time();
        let widest = plan.net.and_then(|_| self.nets.widest(island, |id| state.constraints[id].stretch));
        let stretch = widest.map_or(0.0, |(_, stretch)| stretch / REPORTED_STRETCH);
        let severity = (plan.loading.overlap(plan.rung, step_time) / REPORTED_OVERLAP).max(stretch);
        if plan.rung == Rung::DIRECT || severity < 1.0 || plan.loading.census.is_crushed {
            return;
        }
        let time = &mut state.bodies.solver_memory_mut(island.bodies[0]).unresolved_time;
        *time += (severity * severity * duration) as f32;
        if *time < REPORTED_TIME {
            return;
        }
        let contacts = island.contacts.iter().map(|&index| state.contacts.summary(index));
        let iterated = contacts.filter(|contact| !self.hubs.touch(contact));
        let worst = iterated.max_by(|a, b| (a.load / a.thickness).total_cmp(&(b.load / b.thickness))).copied();
        let mut is_news = true;
        island
            .bodies
            .iter()
            .for_each(|&id| is_news &= !std::mem::replace(&mut state.bodies.solver_memory_mut(id).is_reported, true));
        if let Some((joint, _)) = widest.filter(|_| is_news && stretch == severity) {
            self.reports.push(Event::Stretched { joint, gap: state.constraints[joint].stretch.into() });
        } else if let Some(worst) = worst.filter(|_| is_news) {
            let [a, b] = state.bodies.pair(worst.bodies);
            let body = worst.bodies[usize::from(b.is_dynamic() && (!a.is_dynamic() || b.mass() < a.mass()))];
            let overlap = (compliance(plan.rung, step_time) * f64::from(worst.load)).min(worst.thickness.into());
            self.reports.push(Event::Unresolved { body, overlap });
        }
    }

    /// The hubs of the islands that have been planned.
    pub fn hubs(&self) -> &Hubs {
        &self.hubs
    }

    /// The joints that are to be iterated in the islands that have been planned.
    pub fn nets(&self) -> &Nets {
        &self.nets
    }

    pub fn limbs(&self) -> &Limbs {
        &self.limbs
    }

    pub fn take_reports(&mut self) -> impl Iterator<Item = Event> {
        self.reports.drain(..)
    }
}

/// Whether an island is only several large trees that lie loose and have no drives, as ragdolls do. Each would be solved loosely by itself,
/// so nothing is gained by sharing their blows exactly, and they carry no cargo that could creep.
fn is_limp_heap(island: &Island, input: &SolverInput) -> bool {
    let trees = island.bodies.len().saturating_sub(island.constraints.len());
    let is_loose = |id: JointId| {
        !input.constraints[id].pattern.is_powered
            && input.activity.joint_bodies(id).iter().all(|&end| input.bodies[end].is_dynamic())
    };
    // Iteration would throw them out of a deep overlap.
    let is_shallow = |&index: &usize| {
        let contact = input.contacts.summary(index);
        contact.depth < ARTICULATED_DEPTH * contact.thickness
    };
    trees > 1
        && island.constraints.len() > 2 * EXACT_PASSIVE_JOINTS * trees
        && island.couplings.is_empty()
        && island.contacts.iter().all(is_shallow)
        && island.bodies.iter().all(|&id| input.activity.is_jointed(id))
        && island.constraints.iter().all(|id| id.joint().is_some_and(is_loose))
}

/// The best rung from `lowest` upward on which to iterate an island's `net`, or `None` if its joints are better solved
/// exactly.
fn net_rung(island: &Island, plan: &Plan, net: Net, lowest: Rung, step_time: f64) -> Option<Rung> {
    let rungs = |lowest: Rung| lowest.and_above().filter(|&rung| rung < Rung::DIRECT);
    let loss = |rung: Rung, error: f64, cost: f64| {
        let others = iterative_cost(island, plan.exact_cost + net.extra_cost(), rung);
        counted(error + plan.loading.error(rung, step_time)) + (others + cost) / COST_PER_ERROR
    };
    let iterated = rungs(lowest).map(|rung| (rung, loss(rung, net.error(rung, step_time), 0.0)));
    let (best, least) = iterated.min_by(|a, b| a.1.total_cmp(&b.1))?;
    let exact = |rung: Rung| loss(rung, 0.0, net.exact_cost() * (rung.substeps() / SUBSTEPS) as f64);
    rungs(Rung::LOWEST).all(|rung| least < exact(rung)).then_some(best)
}

/// The part of an error that counts toward the loss. It still grows past the most, so that among rungs that are all very
/// wrong, the better one wins if it costs little more.
fn counted(error: f64) -> f64 {
    if error > MAX_ERROR { MAX_ERROR + EXCESS_ERROR_WEIGHT * (error / MAX_ERROR).ln() } else { error.max(1.0) }
}
