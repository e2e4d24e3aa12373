//! Moves islands through an interval in which no impact comes: each on its rung of the ladder, and in free flight where
//! nothing pushes.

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
use crate::physics::tuning::{MAX_TUMBLING_SUBSTEPS, SUBSTEPS, TUMBLING_TURN};

#[derive(Default)]
pub struct IslandStepper {
    trees: ArticulatedSolver,
    /// By island: whether it has been moved as a tree.
    is_tree: Vec<bool>,
    ladder: Ladder,
    /// The index and the plan of each island in which something pushes.
    plans: Vec<(usize, Plan)>,
    /// The islands of one rung share SIMD lanes and threads.
    rungs: [RungSolver; Rung::COUNT],
    /// The index and the new rung of each island on which the direct solver was abandoned.
    fallen: Vec<(usize, Rung)>,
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
        let Self { ladder, plans, rungs, fallen, budgets, is_dropped, solved, flying, is_tree, trees } = self;
        let chosen = chosen.filter(|&index| !is_tree[index]);
        if chosen.clone().next().is_none() {
            return;
        }
        budgets.resize(state.bodies.index_limit(), 0.0);
        fallen.clear();
        [&mut *is_dropped, solved].into_iter().for_each(|list| list.resize(state.bodies.index_limit(), false));
        plans.clear();
        for index in chosen.clone() {
            if islands[index].has_forces(&state.input(), duration) {
                plans.push((index, ladder.plan(&islands[index], state)));
            }
        }

        for (rung, solver) in Rung::LOWEST.and_above().zip(rungs.iter_mut()) {
            if rung == Rung::DIRECT {
                // A lone body is a tree too, and several share SIMD lanes.
                let lone = plans.iter().filter(|(index, plan)| plan.rung == rung && islands[*index].is_lone());
                trees.advance(state, islands, lone.map(|&(index, _)| (index, duration)), |index| {
                    solved[islands[index].bodies[0].index()] = true
                });
                plans.retain(|(index, plan)| {
                    let is_done = plan.rung == rung && solved[islands[*index].bodies[0].index()];
                    if is_done {
                        ladder.check(plan, &islands[*index], state, duration);
                    }
                    !is_done
                });
            }
            let own = plans.iter().filter(|(_, plan)| plan.rung == rung);
            if rung == Rung::DIRECT {
                own.clone().for_each(|(index, plan)| {
                    islands[*index].bodies.iter().for_each(|id| budgets[id.index()] = plan.budget)
                });
            }
            if !solver.run(state, own.map(|&(index, _)| &islands[index]), rung, ladder, budgets, duration) {
                continue;
            }
            solver.abandoned_bodies().for_each(|id| solved[id.index()] = true);
            for (index, plan) in plans.iter_mut().filter(|(_, plan)| plan.rung == rung) {
                let island = &islands[*index];
                let drops = if rung < Rung::DIRECT {
                    ladder.climb(plan, island, [solver.residuals(), solver.stretches()], &state.input())
                } else if island.bodies.iter().any(|id| solved[id.index()]) {
                    island.bodies.iter().for_each(|id| solved[id.index()] = false);
                    ladder.fall_back(plan, island, state);
                    fallen.push((*index, plan.rung));
                    true
                } else {
                    false
                };
                island.bodies.iter().for_each(|id| is_dropped[id.index()] = drops);
            }
            solver.store(state, |id| is_dropped[id.index()], solved);
        }
        for (rung, solver) in Rung::LOWEST.and_above().zip(rungs).filter(|_| !fallen.is_empty()) {
            let own = fallen.iter().filter(|fallen| fallen.1 == rung).map(|fallen| &islands[fallen.0]);
            if solver.run(state, own, rung, ladder, budgets, duration) {
                solver.store(state, |_| false, solved);
            }
        }
        plans.iter().for_each(|(index, plan)| ladder.check(plan, &islands[*index], state, duration));

        flying.clear();
        let all = chosen.flat_map(|index| &islands[index].bodies);
        flying.extend(all.filter(|id| !std::mem::take(&mut solved[id.index()])));
        flying.sort_unstable_by_key(|id| id.index());
        let settings = state.settings;
        state.bodies.par_for_each(flying, Body::MOVING_LINES, &|_, body| {
            if body.soft.is_none() {
                body.accept(integrate_free_flight(body, settings, duration), settings.gravity, duration);
            }
        });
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
