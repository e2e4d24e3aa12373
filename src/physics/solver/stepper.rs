//! Moves islands through an interval in which no impact comes: each on its rung of the ladder, and in free flight where
//! nothing pushes.

use arrayvec::ArrayVec;
use glam::DVec3;

use super::articulated::solver::ArticulatedSolver;
use super::islands::Island;
use super::ladder::choice::{Ladder, Plan};
use super::rung_solver::RungSolver;
use super::state::SolverState;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::Motion;
use crate::physics::dynamics::rung::Rung;
use crate::physics::event::Event;
use crate::physics::handles::BodyId;
use crate::physics::settings::Settings;
use crate::physics::tuning::{BODIES_FOR_THREAD_POOL, MAX_TUMBLING_SUBSTEPS, SUBSTEPS, TUMBLING_TURN};
use crate::physics::util::threads::{for_each_uneven_part, join, parts_for};

/// An island in which something pushes.
struct Planned {
    island: usize,
    plan: Plan,
    turn: Turn,
}

impl Planned {
    fn runs_on(&self, wanted: Rung) -> bool {
        matches!(self.turn, Turn::Running { rung, .. } if rung == wanted)
    }
}

/// How far an island has come in the interval at hand.
#[derive(Clone, Copy, PartialEq)]
enum Turn {
    /// It waits for its rung.
    Due,
    /// The same, after the direct solver was abandoned on it. It may not climb again.
    Last,
    /// It is one body that is to be solved exactly, and waits for the articulated solver.
    Lone,
    Running {
        rung: Rung,
        may_climb: bool,
    },
    Done,
}

impl Turn {
    fn of(plan: &Plan, island: &Island) -> Self {
        if plan.rung == Rung::DIRECT && island.is_lone() { Self::Lone } else { Self::Due }
    }
}

#[derive(Default)]
pub struct IslandStepper {
    trees: ArticulatedSolver,
    /// By island: whether it has been moved as a tree.
    is_tree: Vec<bool>,
    ladder: Ladder,
    plans: Vec<Planned>,
    /// The islands of one rung share SIMD lanes and threads.
    rungs: [RungSolver; Rung::COUNT],
    /// By body index: the budget (µs) of its island's direct solve.
    budgets: Vec<f64>,
    /// By body index: whether its island has left the rung at hand, so that this run must not be stored for it.
    is_dropped: Vec<bool>,
    /// By body index: whether a solver has moved it in this interval.
    solved: Vec<bool>,
    /// The bodies that no solver has moved, which are in free flight.
    flying: Vec<BodyId>,
}

impl IslandStepper {
    /// Moves those of the `chosen` islands that the articulated solver can take. Each comes with its index, and with the
    /// seconds for which it is to be moved.
    pub fn advance_trees(
        &mut self,
        state: &mut SolverState,
        islands: &[Island],
        chosen: impl Iterator<Item = (usize, f64)>,
    ) {
        self.is_tree.clear();
        self.is_tree.resize(islands.len(), false);
        let jointed = chosen.filter(|&(index, _)| !islands[index].constraints.is_empty());
        self.trees.advance(state, islands, jointed, |index| self.is_tree[index] = true);
    }

    /// Moves those of the `islands` whose indices are `chosen`, and that [`Self::advance_trees`] has left.
    pub fn advance_rest(
        &mut self,
        state: &mut SolverState,
        islands: &[Island],
        chosen: impl Iterator<Item = usize> + Clone,
        duration: f64,
    ) {
        if chosen.clone().all(|index| self.is_tree[index]) {
            return;
        }
        self.budgets.resize(state.bodies.index_limit(), 0.0);
        [&mut self.is_dropped, &mut self.solved]
            .into_iter()
            .for_each(|list| list.resize(state.bodies.index_limit(), false));
        self.plans.clear();
        for index in chosen.clone().filter(|&index| !self.is_tree[index]) {
            if islands[index].has_forces(&state.input(), duration) {
                let plan = self.ladder.plan(&islands[index], state);
                self.plans.push(Planned { island: index, plan, turn: Turn::of(&plan, &islands[index]) });
            }
        }
        let mut has_run = self.run_due(state, islands, duration);
        while self.plans.iter().any(|planned| planned.turn != Turn::Done) {
            self.run_lone(state, islands, duration);
            has_run |= self.run_due(state, islands, duration);
        }
        let unused = self.rungs.iter_mut().enumerate().filter(|(rung, _)| has_run >> rung & 1 == 0);
        unused.for_each(|(_, solver)| solver.rest());
        let Self { ladder, plans, solved, flying, is_tree, .. } = self;
        plans.iter().for_each(|planned| ladder.check(&planned.plan, &islands[planned.island], state, duration));

        flying.clear();
        let all = chosen.filter(|&index| !is_tree[index]).flat_map(|index| &islands[index].bodies);
        flying.extend(all.filter(|id| !std::mem::take(&mut solved[id.index()])));
        flying.sort_unstable_by_key(|id| id.index());
        let settings = state.settings;
        state.bodies.par_for_each(flying, Body::MOVING_LINES, &|_, body| {
            if body.soft.is_none() {
                body.accept(integrate_free_flight(body, settings, duration), settings.gravity, duration);
            }
        });
    }

    /// Runs each rung on the islands that are due on it, all at once. An island that climbs or falls back is then due on its new rung. Returns a
    /// bit for each rung that has run.
    fn run_due(&mut self, state: &mut SolverState, islands: &[Island], duration: f64) -> u32 {
        let Self { ladder, plans, rungs, budgets, is_dropped, solved, .. } = self;
        let mut due = 0;
        for Planned { island, plan, turn } in plans.iter_mut().filter(|own| matches!(own.turn, Turn::Due | Turn::Last))
        {
            *turn = Turn::Running { rung: plan.rung, may_climb: *turn == Turn::Due };
            due |= 1 << plan.rung.index();
            if plan.rung == Rung::DIRECT {
                islands[*island].bodies.iter().for_each(|id| budgets[id.index()] = plan.budget);
            }
        }
        let all = Rung::LOWEST.and_above().zip(rungs);
        let mut running: ArrayVec<_, { Rung::COUNT }> = all.filter(|(rung, _)| due >> rung.index() & 1 == 1).collect();
        let own = |rung: Rung| plans.iter().filter(move |own| own.runs_on(rung)).map(|own| &islands[own.island]);
        running.iter_mut().for_each(|(rung, solver)| solver.assign(state, own(*rung), *rung, ladder));
        let input = state.input();
        let run =
            |(rung, solver): &mut (Rung, &mut RungSolver)| solver.run(&input, own(*rung), *rung, budgets, duration);
        // This thread takes the rung with the most contacts, and shares that out itself once the others are free.
        let largest = (0..running.len()).max_by_key(|&index| running[index].1.iterated_contacts());
        running.rotate_left(largest.unwrap_or(0));
        match &mut running[..] {
            [first, rest @ ..]
                if !rest.is_empty() && parts_for(state.activity.awake().len(), BODIES_FOR_THREAD_POOL) > 1 =>
            {
                _ = join(|| run(first), || for_each_uneven_part(rest, 1, &|_, rest| rest.iter_mut().for_each(run)))
            }
            all => all.iter_mut().for_each(run),
        }
        running.rotate_right(largest.unwrap_or(0));
        for (rung, solver) in running {
            solver.abandoned_bodies().for_each(|id| solved[id.index()] = true);
            for Planned { island, plan, turn } in plans.iter_mut().filter(|own| own.runs_on(rung)) {
                let island = &islands[*island];
                *turn = if rung == Rung::DIRECT && island.bodies.iter().any(|id| solved[id.index()]) {
                    island.bodies.iter().for_each(|id| solved[id.index()] = false);
                    ladder.fall_back(plan, island, state);
                    Turn::Last
                } else if rung < Rung::DIRECT
                    && *turn == (Turn::Running { rung, may_climb: true })
                    && ladder.climb(plan, island, [solver.residuals(), solver.stretches()], state)
                {
                    Turn::of(plan, island)
                } else {
                    Turn::Done
                };
                island.bodies.iter().for_each(|id| is_dropped[id.index()] = *turn != Turn::Done);
            }
            solver.store(state, |id| is_dropped[id.index()], solved);
        }
        due
    }

    /// A lone body is a tree too, and several share SIMD lanes. Those that the articulated solver leaves are then due for the direct one.
    fn run_lone(&mut self, state: &mut SolverState, islands: &[Island], duration: f64) {
        let Self { trees, plans, solved, .. } = self;
        let lone = plans.iter().filter(|own| own.turn == Turn::Lone).map(|own| (own.island, duration));
        trees.advance(state, islands, lone, |index| solved[islands[index].bodies[0].index()] = true);
        for own in plans.iter_mut().filter(|own| own.turn == Turn::Lone) {
            own.turn = if solved[islands[own.island].bodies[0].index()] { Turn::Done } else { Turn::Due };
        }
    }

    /// The islands that have been found too large to solve accurately since the last call.
    pub fn take_reports(&mut self) -> impl Iterator<Item = Event> {
        self.ladder.take_reports()
    }
}

/// The motion of a body that nothing pushes. The leapfrog scheme, with half a velocity update at each end, gives the
/// exact parabola.
fn integrate_free_flight(body: &Body, settings: &Settings, duration: f64) -> Motion {
    let mut motion = body.motion;

    // Only tumbling, damping, drag and a torque need substeps.
    let is_steady = body.inertia.is_isotropic() || body.motion.angular_velocity == DVec3::ZERO;
    let is_undamped = || {
        body.damping() == [0.0; 2]
            && body.def.applied.is_none_or(|applied| applied.drag_area == 0.0 && applied.torque == DVec3::ZERO)
    };
    let substeps = match is_steady {
        true if body.is_plain() || is_undamped() => 1,
        true => SUBSTEPS,
        false => ((motion.angular_velocity.length() * duration / TUMBLING_TURN).ceil() as usize)
            .clamp(SUBSTEPS, MAX_TUMBLING_SUBSTEPS),
    };
    let substep = duration / substeps as f64;
    body.integrate_velocity(&mut motion, settings, substep / 2.0);
    for index in 1..=substeps {
        motion.integrate_position(substep);
        body.integrate_velocity(&mut motion, settings, if index < substeps { substep } else { substep / 2.0 });
    }
    motion
}
