//! Moves the active bodies through one step: mechanisms directly, heaps by iteration, and the rest in free flight.

mod heap;
mod impacts;
mod islands;
mod mechanism;
mod plan;
mod union_find;

use glam::DVec3;
use rayon::prelude::*;

use super::body::{Body, BodyId, Motion};
use super::world::World;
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
    awake: Island,
    stepper: Stepper,
    impacts: Impacts,
}

/// Moves islands through a span of time in which no impact comes.
#[derive(Default)]
struct Stepper {
    plan: Plan,
    heap: Heap,
    mechanisms: Vec<Mechanism>,
    /// By body index: whether a solver has moved it in this span.
    solved: Vec<bool>,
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
        let calm: Vec<&Island> = solver.islands.islands().iter().filter(|island| !island.is_alert(self)).collect();
        solver.stepper.advance(self, calm.iter().copied(), duration);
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
    fn advance<'a>(&mut self, world: &mut World, islands: impl Iterator<Item = &'a Island> + Clone, duration: f64) {
        let Self { plan, heap, mechanisms, solved } = self;
        plan.build(islands.clone(), world);
        let groups = plan.mechanisms.islands();
        if mechanisms.len() < groups.len() {
            mechanisms.resize_with(groups.len(), Mechanism::default);
        }
        let mechanisms = &mut mechanisms[..groups.len()];

        heap.color(world, &plan.heap_contacts);
        heap.prepare(world, duration);
        run_solvers(heap, mechanisms, groups, world, duration);

        solved.resize(world.bodies.index_limit(), false);
        let mut finish = |world: &mut World, id: BodyId, motion: Motion| {
            if !std::mem::replace(&mut solved[id.index()], true) {
                accept(&mut world.bodies[id], motion, world.settings.gravity, duration);
            }
        };
        mechanisms.iter().for_each(|mechanism| mechanism.store(world, &mut finish));
        heap.store(world, &mut finish);
        for &id in islands.flat_map(|island| &island.bodies) {
            if !std::mem::take(&mut solved[id.index()]) && world.bodies[id].soft.is_none() {
                let (body, gravity) = (&mut world.bodies[id], world.settings.gravity);
                accept(body, fly(body, gravity, duration), gravity, duration);
            }
        }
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
    let mut coupled: Vec<&mut Mechanism> = mechanisms.iter_mut().filter(|mechanism| mechanism.is_coupled()).collect();
    run_heap(heap, &mut coupled, world);
}

/// The heap's substeps. A mechanism that shares bodies with it has the last word on their velocities in each.
fn run_heap(heap: &mut Heap, coupled: &mut [&mut Mechanism], world: &World) {
    if heap.is_empty() {
        return;
    }
    for _ in 0..SUBSTEPS {
        heap.kick();
        heap.warm_start();
        coupled.iter_mut().for_each(|mechanism| mechanism.predict_into(heap));
        heap.solve();
        coupled.par_iter_mut().for_each(|mechanism| mechanism.substep_beside(heap, world));
        heap.drift();
        heap.relax();
        coupled.iter_mut().for_each(|mechanism| mechanism.take_relaxed(heap));
    }
    coupled.par_iter_mut().for_each(|mechanism| mechanism.correct_positions(world));
}

/// The motion of a body that nothing pushes. Half kicks on both sides of each drift give the exact parabola.
fn fly(body: &Body, gravity: DVec3, duration: f64) -> Motion {
    let mut motion = body.motion;

    let substep = duration / SUBSTEPS as f64;
    body.kick(&mut motion, gravity, substep / 2.0);
    for index in 1..=SUBSTEPS {
        motion.drift(substep);
        body.kick(&mut motion, gravity, if index < SUBSTEPS { substep } else { substep / 2.0 });
    }
    motion
}

/// A result that is not finite stops the body where it was, and so cannot spread.
fn accept(body: &mut Body, motion: Motion, gravity: DVec3, duration: f64) {
    let pushed = (motion.velocity - body.motion.velocity) / duration - gravity;
    body.free_fall = if pushed.length_squared() < 0.25 * gravity.length_squared() { gravity } else { DVec3::ZERO };
    body.motion = if motion.is_finite() { motion } else { Motion { frame: body.motion.frame, ..Motion::default() } };
}
