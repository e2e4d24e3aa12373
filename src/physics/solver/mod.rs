//! Moves the active bodies through one step: mechanisms directly, heaps by iteration, and the rest in free flight.

mod chains;
mod heap;
mod impacts;
mod islands;
mod mechanism;
mod plan;
mod union_find;
mod wide;

use glam::DVec3;
use rayon::prelude::*;

use super::body::{Body, BodyId, Motion};

use super::world::World;
use chains::Chains;
use heap::Heap;
pub use impacts::ImpactModel;
use impacts::Impacts;
pub use islands::Island;
use islands::Partition;
use mechanism::Mechanism;
pub use mechanism::{DrivenMass, Flywheel, JointMemory, RopeMemory};
use plan::Plan;
pub use union_find::UnionFind;

const SUBSTEPS: usize = 4;
/// m/s: overlapping bodies and violated joints are moved no faster than this.
const MAX_RECOVERY_SPEED: f64 = 3.0;

/// Working memory. Nothing in it affects a later step, so a copy of the world starts with none.
#[derive(Default)]
pub struct Solver {
    pub islands: Partition,
    pub soft: super::soft::SoftSolver,
    pub triggers: super::trigger::TriggerScratch,
    awake: Island,
    /// The indices of the islands that the stepper takes at once.
    calm: Vec<usize>,
    chains: Chains,
    stepper: Stepper,
    impacts: Impacts,
    alerts: impacts::Alerts,
}

/// Moves islands through a span of time in which no impact comes.
#[derive(Default)]
struct Stepper {
    plan: Plan,
    heap: Heap,
    mechanisms: Vec<Mechanism>,
    /// Spans since the mechanisms that were not needed were last freed, and the most that one of those spans needed.
    lately: (usize, usize),
    /// By body index: whether a solver has moved it in this span.
    solved: Vec<bool>,
    /// The bodies that none has.
    flying: Vec<BodyId>,
}

impl Clone for Solver {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl World {
    pub(super) fn build_islands(&mut self) {
        let mut solver = std::mem::take(&mut self.solver);
        islands::gather_awake(&mut solver.awake, self);
        solver.islands.split(&solver.awake, self);
        self.solver = solver;
    }

    pub(super) fn solve_calm_islands(&mut self, duration: f64) {
        let mut solver = std::mem::take(&mut self.solver);
        let islands = solver.islands.islands();
        let is_solved = solver.chains.advance(self, islands, duration);
        solver.calm.clear();
        solver.calm.extend((0..islands.len()).filter(|&index| !(is_solved[index] || islands[index].is_alert(self))));
        solver.stepper.advance(self, solver.calm.iter().map(|&index| &islands[index]), duration);
        self.solver = solver;
    }

    pub(super) fn play_out_impacts(&mut self, duration: f64) {
        let mut solver = std::mem::take(&mut self.solver);
        for island in solver.islands.islands() {
            if island.is_alert(self) {
                solver.impacts.play_out(self, island, &mut solver.stepper, duration);
            }
        }
        self.solver = solver;
    }
}

impl Stepper {
    fn provide_mechanisms(&mut self) {
        const REMEMBERED_SPANS: usize = 120;
        let (needed, (spans, most)) = (self.plan.mechanisms.islands().len(), self.lately);
        let is_due = spans == REMEMBERED_SPANS;
        self.mechanisms.resize_with(needed.max(if is_due { most } else { self.mechanisms.len() }), Mechanism::default);
        if is_due {
            self.mechanisms
                .iter_mut()
                .filter(|mechanism| mechanism.is_oversized())
                .for_each(|mechanism| *mechanism = Mechanism::default());
        }
        self.lately = if is_due { (0, needed) } else { (spans + 1, most.max(needed)) };
    }

    fn advance<'a>(&mut self, world: &mut World, islands: impl Iterator<Item = &'a Island> + Clone, duration: f64) {
        self.plan.build(islands.clone(), world);
        self.provide_mechanisms();
        let Self { plan, heap, mechanisms, solved, flying, .. } = self;
        let groups = plan.mechanisms.islands();
        let mechanisms = &mut mechanisms[..groups.len()];

        heap.color(world, &plan.heap_contacts);
        heap.prepare(world, islands.clone().map(|island| &island.bodies[..]), duration);
        run_solvers(heap, mechanisms, groups, world, duration);

        solved.resize(world.bodies.index_limit(), false);
        let gravity = world.settings.gravity;
        let mut finish = |world: &mut World, id: BodyId, motion: Motion| {
            solved[id.index()] = true;
            world.bodies[id].accept(motion, gravity, duration);
        };
        mechanisms.iter().for_each(|mechanism| mechanism.store(world, &mut finish));
        heap.store(world, solved);
        flying.clear();
        flying.extend(islands.flat_map(|island| &island.bodies).filter(|id| !std::mem::take(&mut solved[id.index()])));
        flying.sort_unstable_by_key(|id| id.index());
        world.bodies.change_each(flying, Body::MOVING_LINES, &|_, body| {
            if body.soft.is_none() {
                body.accept(fly(body, gravity, duration), gravity, duration);
            }
        });
    }
}

fn run_solvers(heap: &mut Heap, mechanisms: &mut [Mechanism], groups: &[Island], world: &World, duration: f64) {
    let run = |(mechanism, group): (&mut Mechanism, &Island)| {
        mechanism.prepare(world, group, heap, duration);
        if !mechanism.is_coupled() {
            mechanism.run(world, group, heap);
        }
    };
    match groups.len() {
        ..=1 => mechanisms.iter_mut().zip(groups).for_each(run),
        _ => mechanisms.par_iter_mut().zip(groups).for_each(run),
    }
    run_heap(heap, mechanisms, world);
}

/// The heap's substeps. A mechanism that shares bodies with it has the last word on their velocities in each.
fn run_heap(heap: &mut Heap, mechanisms: &mut [Mechanism], world: &World) {
    if heap.is_empty() {
        return;
    }
    let count = mechanisms.iter().filter(|mechanism| mechanism.is_coupled()).count();
    let mut each_coupled = |work: &(dyn Fn(&mut Mechanism) + Sync)| match count {
        0 => {}
        1 => mechanisms.iter_mut().filter(|mechanism| mechanism.is_coupled()).for_each(work),
        _ => mechanisms.par_iter_mut().filter(|mechanism| mechanism.is_coupled()).for_each(work),
    };
    for substep in 0..SUBSTEPS {
        if substep > 0 {
            heap.kick();
        }
        each_coupled(&|mechanism| mechanism.predict_into(heap));
        heap.solve();
        each_coupled(&|mechanism| mechanism.substep_beside(heap, world));
        heap.drift();
        heap.relax(substep == 0);
        each_coupled(&|mechanism| mechanism.take_relaxed(heap));
    }
    each_coupled(&|mechanism| mechanism.correct_positions(world));
}

/// The motion of a body that nothing pushes. Half kicks on both sides of each drift give the exact parabola.
fn fly(body: &Body, gravity: DVec3, duration: f64) -> Motion {
    let mut motion = body.motion;

    // Only tumbling needs substeps.
    let is_steady = body.inertia.is_round() || body.motion.spin == DVec3::ZERO;
    let substeps = if is_steady && body.def.linear_damping + body.def.angular_damping == 0.0 { 1 } else { SUBSTEPS };
    let substep = duration / substeps as f64;
    body.kick(&mut motion, gravity, substep / 2.0);
    for index in 1..=substeps {
        motion.drift(substep);
        body.kick(&mut motion, gravity, if index < substeps { substep } else { substep / 2.0 });
    }
    motion
}
