//! An island in which something bounces, or strikes very fast, keeps its own time within the step. It moves up to each
//! time of impact, has its contacts found again at that instant, takes the impact, and moves on.
//! An island whose contacts turn does the same, whenever their points go out of date.
//!
//! Such islands take their first intervals together, then their second ones, and so on. Their trees can so share SIMD
//! lanes, although the intervals differ in length.

use super::rounds::ImpactRounds;
use super::timeline::Timeline;
use crate::physics::collision::forces::CachedForces;
use crate::physics::dynamics::motion::Motion;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::{Island, IslandSet};
use crate::physics::solver::state::SolverState;
use crate::physics::solver::stepper::IslandStepper;
use crate::physics::triggers::swept_paths::SweptPaths;
use crate::physics::tuning::{NEARLY_ALL, SHORTEST_INTERVAL, WARM_START_BLEND};
use crate::physics::util::pool::Pool;

#[derive(Default)]
pub struct ImpactSolver {
    rounds: ImpactRounds,
    timelines: Pool<Timeline>,
    /// The indices of the timelines that have time left.
    running: Vec<usize>,
    /// The index of each contact that is to be found again, and the seconds for which its points are to hold.
    due: Vec<(usize, f64)>,
    /// All that moves in the intervals at hand, and its connected parts.
    touching: Island,
    parts: IslandSet,
    /// By body index: the index of its island's timeline.
    owners: Vec<usize>,
    /// The index of each part's timeline and its own, sorted.
    owned_parts: Vec<(usize, usize)>,
    /// For each touching contact: its forces before the interval at hand, and the share of the new ones in its warm start.
    forces: Vec<(CachedForces, f32)>,
    /// The moving kinematic bodies that the island at hand meets, as they were at the start of the step.
    kinematic: Vec<(BodyId, Motion)>,
}

impl ImpactSolver {
    /// Moves the `chosen` islands through `duration`, and notes in `paths` where each impact found their bodies.
    pub fn advance(
        &mut self,
        state: &mut SolverState,
        islands: &[Island],
        chosen: impl Iterator<Item = usize>,
        (stepper, paths): (&mut IslandStepper, &mut SweptPaths),
        duration: f64,
    ) {
        self.timelines.clear();
        self.owners.resize(state.bodies.index_limit(), 0);
        for index in chosen {
            let (island, own) = (&islands[index], self.timelines.len());
            island.bodies.iter().for_each(|id| self.owners[id.index()] = own);
            self.timelines.add().start(index, island, state, duration);
            // A kinematic body can keep the time of only one island at once.
            if self.borrow_kinematic_bodies(state, island) {
                self.running.push(own);
                self.run(state, islands, (stepper, paths), duration);
                self.kinematic.drain(..).for_each(|(id, motion)| state.bodies[id].motion = motion);
            }
        }
        self.running.extend((0..self.timelines.len()).filter(|&index| !self.timelines[index].is_over()));
        self.run(state, islands, (stepper, paths), duration);
    }

    fn run(
        &mut self,
        state: &mut SolverState,
        islands: &[Island],
        (stepper, paths): (&mut IslandStepper, &mut SweptPaths),
        duration: f64,
    ) {
        while !self.running.is_empty() {
            for &index in &self.running {
                let timeline = &mut self.timelines[index];
                timeline.begin_interval(&islands[timeline.island], state, (&mut self.rounds, &mut self.due), duration);
            }
            self.gather_touching(state, islands);
            self.take_intervals(state, stepper);
            self.running.retain(|&index| {
                let timeline = &mut self.timelines[index];
                let island = &islands[timeline.island];
                timeline.left -= timeline.interval;
                if timeline.is_over() {
                    return false;
                }
                if timeline.interval > SHORTEST_INTERVAL {
                    self.kinematic
                        .iter()
                        .for_each(|&(id, _)| state.bodies[id].motion.integrate_position(timeline.interval));
                }
                island.bodies.iter().for_each(|&id| paths.deflect(id, &state.bodies[id], duration - timeline.left));
                timeline.list_due(island, state, self.kinematic.iter().map(|&(id, _)| id), &mut self.due);
                true
            });
            state.contacts.renew(&mut self.due, state.bodies, state.settings.gravity);
        }
    }

    fn gather_touching(&mut self, state: &mut SolverState, islands: &[Island]) {
        self.touching.clear();
        self.forces.clear();
        for &Timeline { island, interval, .. } in self.running.iter().map(|&index| &self.timelines[index]) {
            if interval <= SHORTEST_INTERVAL {
                continue;
            }
            self.touching.add_without_contacts(&islands[island], state.constraints);
            // A small impulse over a very short interval is a huge force, which would upset the next solve.
            let share = (WARM_START_BLEND * interval / state.settings.part_time()).min(1.0) as f32;
            for &index in &islands[island].contacts {
                let contact = &mut state.contacts[index];
                if contact.time_of_impact < NEARLY_ALL * interval {
                    contact.cancel_impact();
                }
                if contact.has_points() {
                    self.touching.contacts.push(index);
                    self.forces.push((contact.forces, share));
                }
            }
        }
    }

    fn take_intervals(&mut self, state: &mut SolverState, stepper: &mut IslandStepper) {
        let Self { timelines, touching, parts, owners, owned_parts, forces, .. } = self;
        parts.split(touching, &state.input());
        let parts = parts.islands();
        owned_parts.clear();
        owned_parts.extend(parts.iter().map(|part| owners[part.bodies[0].index()]).zip(0..));
        owned_parts.sort_unstable();
        stepper.advance_trees(state, parts, owned_parts.iter().map(|&(owner, part)| (part, timelines[owner].interval)));
        for own in owned_parts.chunk_by(|a, b| a.0 == b.0) {
            stepper.advance_rest(state, parts, own.iter().map(|&(_, part)| part), timelines[own[0].0].interval);
        }
        for (&index, &(old, share)) in touching.contacts.iter().zip(&*forces) {
            let forces = &mut state.contacts[index].forces;
            *forces = old.toward(*forces, share);
        }
    }

    /// Returns whether the island meets any.
    fn borrow_kinematic_bodies(&mut self, state: &SolverState, island: &Island) -> bool {
        if state.activity.active().len() == state.activity.awake().len() {
            return false;
        }
        let touched = island.contacts.iter().flat_map(|&index| state.contacts[index].bodies);
        let joined = island.constraints.iter().flat_map(|&id| state.constraints.bodies_of(id));
        let met = touched.chain(joined).map(|id| (id, &state.bodies[id]));
        self.kinematic.extend(met.filter(|(_, body)| body.is_moving_kinematic()).map(|(id, body)| (id, body.motion)));
        self.kinematic.sort_unstable_by_key(|(id, _)| id.index());
        self.kinematic.dedup_by_key(|(id, _)| *id);
        !self.kinematic.is_empty()
    }
}
