//! Moves the active bodies through one step: mechanisms directly, heaps by iteration, and the rest in free flight.

mod heap;
mod islands;
mod mechanism;
mod union_find;

use glam::DVec3;
use rayon::prelude::*;

use super::body::{Body, Motion};
use super::world::World;
use heap::Heap;
pub use islands::Island;
use islands::Islands;
use mechanism::Mechanism;
pub use mechanism::{Flywheel, JointMemory, RopeMemory};

const SUBSTEPS: usize = 4;
/// m/s: overlapping bodies and violated joints are moved no faster than this.
const MAX_RECOVERY_SPEED: f64 = 3.0;

/// Working memory. Nothing in it affects a later step, so a copy of the world starts with none.
#[derive(Default)]
pub struct Solver {
    pub islands: Islands,
    heap: Heap,
    mechanisms: Vec<Mechanism>,
    /// By body index: whether a solver has moved it in this step.
    solved: Vec<bool>,
}

impl Clone for Solver {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl World {
    pub(super) fn build_islands(&mut self) {
        let mut islands = std::mem::take(&mut self.solver.islands);
        islands.build(self);
        self.solver.islands = islands;
    }

    pub(super) fn solve_islands(&mut self, duration: f64) {
        let mut solver = std::mem::take(&mut self.solver);
        let Solver { islands, heap, mechanisms, solved } = &mut solver;
        let groups = islands.mechanisms();
        if mechanisms.len() < groups.len() {
            mechanisms.resize_with(groups.len(), Mechanism::default);
        }
        let mechanisms = &mut mechanisms[..groups.len()];

        heap.color(self, &islands.heap_contacts);
        heap.prepare(self, duration);
        let world = &*self;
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
        let mut coupled: Vec<&mut Mechanism> =
            mechanisms.iter_mut().filter(|mechanism| mechanism.is_coupled()).collect();
        run_heap(heap, &mut coupled, world);

        solved.clear();
        solved.resize(self.bodies.index_limit(), false);
        let mut finish = |world: &mut World, id: super::BodyId, motion: Motion| {
            if !std::mem::replace(&mut solved[id.index()], true) {
                accept(&mut world.bodies[id], motion);
            }
        };
        for mechanism in mechanisms.iter() {
            mechanism.store(self, &mut finish);
        }
        heap.store(self, &mut finish);
        for &id in self.active.iter().filter(|id| !solved[id.index()]) {
            let body = &mut self.bodies[id];
            accept(body, fly(body, self.settings.gravity, duration));
        }
        self.solver = solver;
    }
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
    if !body.is_dynamic() {
        motion.drift(duration);
        return motion;
    }
    let substep = duration / SUBSTEPS as f64;
    body.kick(&mut motion, gravity, substep / 2.0);
    for index in 1..=SUBSTEPS {
        motion.drift(substep);
        body.kick(&mut motion, gravity, if index < SUBSTEPS { substep } else { substep / 2.0 });
    }
    motion
}

/// A result that is not finite stops the body where it was, and so cannot spread.
fn accept(body: &mut Body, motion: Motion) {
    body.motion = if motion.is_finite() { motion } else { Motion { frame: body.motion.frame, ..Motion::default() } };
}
