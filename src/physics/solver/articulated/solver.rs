//! Sorts trees into batches, runs those on all threads, and stores their results.

use std::ops::Range;
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, Ordering};

use arrayvec::ArrayVec;

use super::batch::{Batch, Batches};
use super::queue::{BatchQueue, batches_of, sort_waiting};
use super::tree::{ContactResult, Progress, Tree};
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::virtual_inertia::VirtualInertia;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{BODIES_PER_CACHE_BLOCK, CRASHING_ERROR, LINKS_PER_TASK, SPARE_ISLANDS, TREES_PER_SHARE};
use crate::physics::util::lockstep::MAX_PARTS;
use crate::physics::util::pool::Pool;
use crate::physics::util::threads::{for_each_part, parts_for};

#[derive(Default)]
pub struct ArticulatedSolver {
    /// The index of each island that may be a tree, and the seconds for which it is to be moved.
    chosen: Vec<(usize, f64)>,
    /// The trees at hand, in runs that each belong to a thread. Those that take turns with the iterative solver are all in the first.
    shares: Vec<Pool<Tree>>,
    /// One for each thread. While the iterative solver shares the trees' bodies, there is one for each batch instead.
    batches: Vec<Batches>,
    /// How many batches take turns with the iterative solver, and how many of them are worth a thread.
    coupled: [usize; 2],
    results: ResultIndex,
}

/// Finds each body's and each joint's result, so that they can be stored in the order of their memory.
#[derive(Default)]
struct ResultIndex {
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    /// By body index and by joint index: the indices of its share, of its tree in that, and of its member.
    of_bodies: Vec<[u32; 3]>,
    of_joints: Vec<[u32; 3]>,
}

impl ArticulatedSolver {
    /// Moves those of the `chosen` islands that are trees and that it can solve, and passes their indices to `on_solved`.
    /// Each comes with its index, and with the seconds for which it is to be moved.
    pub fn advance(
        &mut self,
        state: &mut SolverState,
        islands: &[Island],
        chosen: impl Iterator<Item = (usize, f64)>,
        mut on_solved: impl FnMut(usize),
    ) {
        self.chosen.clear();
        self.chosen.extend(chosen.filter(|&(index, _)| Tree::may_be(&islands[index])));
        let links_of = |&(index, _): &(usize, f64)| islands[index].bodies.len();
        let links: usize = self.chosen.iter().map(links_of).sum();
        let threads = parts_for(links, LINKS_PER_TASK).min(MAX_PARTS);
        let count = threads.min(self.chosen.len() / TREES_PER_SHARE).max(1);
        self.shares.resize_with(count.max(self.shares.len()), Pool::default);
        self.batches.resize_with(threads.max(self.batches.len()), Batches::default);
        let size = self.chosen.len().div_ceil(count).max(1);
        let mut left: ArrayVec<Range<usize>, MAX_PARTS> =
            (0..count).map(|share| share * size..self.chosen.len().min((share + 1) * size)).collect();
        // As many as fit in the cache are solved and stored before the next are begun.
        while left.iter().any(|range| !range.is_empty()) {
            self.shares.iter_mut().for_each(Pool::clear);
            for (trees, range) in self.shares.iter_mut().zip(&mut left) {
                let mut links = 0;
                while links < BODIES_PER_CACHE_BLOCK * threads / count
                    && let Some(next) = range.next()
                {
                    let tree = trees.add();
                    ((tree.group, tree.duration), links) = (self.chosen[next], links + links_of(&self.chosen[next]));
                }
                trees.keep_spare(trees.len() + SPARE_ISLANDS);
            }
            let input = state.input();
            let mut is_any_left = self
                .run_waiting([count, threads], islands, &input, &|tree| tree.find(&islands[tree.group], &input, None));
            while is_any_left {
                is_any_left = self.run_waiting([count, threads], islands, &input, &|_| {});
            }
            self.store(state, |_| false, |tree| on_solved(tree.group));
        }
    }

    /// Calls `prepare` on the trees of the first `count` shares, and runs those that are then waiting. Returns whether any is to be tried again.
    fn run_waiting(
        &mut self,
        [count, threads]: [usize; 2],
        groups: &[Island],
        input: &SolverInput,
        prepare: &(dyn Fn(&mut Tree) + Sync),
    ) -> bool {
        let queues: ArrayVec<_, MAX_PARTS> =
            self.shares[..count].iter_mut().map(|trees| Mutex::new(BatchQueue::new(trees))).collect();
        let is_any_left = AtomicBool::new(false);
        for_each_part(&mut self.batches[..threads], 1, &|thread, batches| {
            for queue in queues.iter().cycle().skip(thread * count / threads).take(count) {
                while let Some(trees) = queue.lock().ok().and_then(|mut queue| queue.next(prepare)) {
                    let batch = batches[0].choose(trees.len());
                    batch.load(input, trees, None);
                    batch.run(trees[0].substeps);
                    batch.finish(input, trees);
                    for tree in trees {
                        if tree.plan_retry(&groups[tree.group], input) {
                            is_any_left.store(true, Ordering::Relaxed);
                        }
                    }
                }
            }
        });
        is_any_left.into_inner()
    }

    /// Takes in those of the `chosen` groups that are trees, to move them in turns with the `iterative` solver, and passes
    /// their indices to `on_taken`.
    pub fn couple(
        &mut self,
        input: &SolverInput,
        groups: &[Island],
        chosen: impl Iterator<Item = usize>,
        (iterative, duration): (&IterativeSolver, f64),
        mut on_taken: impl FnMut(usize),
    ) {
        let mut links = 0;
        self.shares.resize_with(1, Pool::default);
        let trees = &mut self.shares[0];
        trees.clear();
        for index in chosen.filter(|&index| Tree::may_be(&groups[index]) && !groups[index].is_lone()) {
            let tree = trees.add();
            (tree.group, tree.duration, links) = (index, duration, links + groups[index].bodies.len());
        }
        trees.keep_spare(trees.len() + SPARE_ISLANDS);
        let least = (LINKS_PER_TASK * 8 * trees.len()).div_ceil(links.max(1)).max(1);
        for_each_part(&mut trees[..], least, &|_, trees| {
            trees.iter_mut().for_each(|tree| tree.find(&groups[tree.group], input, Some(iterative.substeps())));
        });
        let waiting = sort_waiting(trees);
        waiting.iter().for_each(|tree| on_taken(tree.group));
        let count = batches_of(waiting).count();
        self.coupled = [count, (LINKS_PER_TASK * 4 * count).div_ceil(links.max(1)).max(1)];
        self.batches.resize_with(count.max(self.batches.len()), Batches::default);
        self.with_trees(&|batch, trees| batch.load(input, trees, Some(iterative)));
    }

    /// Whether any of its trees takes turns with the iterative solver.
    pub fn is_coupled(&self) -> bool {
        self.coupled[0] > 0
    }

    /// Calls `work` on each coupled batch with its trees.
    fn with_trees(&mut self, work: &(dyn Fn(&mut dyn Batch, &mut [Tree]) + Sync)) {
        let waiting = self.shares[0].partition_point(|tree| tree.progress == Progress::Waiting);
        let queue = Mutex::new(self.batches.iter_mut().zip(batches_of(&mut self.shares[0][..waiting])));
        let mut threads = vec![(); parts_for(self.coupled[0], self.coupled[1])];
        for_each_part(&mut threads[..], 1, &|_, _| {
            while let Some((batch, trees)) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                work(batch.choose(trees.len()), trees);
            }
        });
    }

    /// Calls `work` on each coupled batch.
    pub fn each_coupled(&mut self, work: &(dyn Fn(&mut dyn Batch) + Sync)) {
        for_each_part(&mut self.batches[..self.coupled[0]], self.coupled[1], &|_, batches| {
            batches.iter_mut().for_each(|batch| work(batch.chosen()));
        });
    }

    /// Ends a coupled run, and passes the index of each group that it has failed on to `on_failure`.
    pub fn finish_coupled(&mut self, input: &SolverInput, on_failure: impl FnMut(usize)) {
        let taken = self.shares[0].partition_point(|tree| tree.progress == Progress::Waiting);
        self.with_trees(&|batch, trees| batch.finish(input, trees));
        self.shares[0][..taken]
            .iter()
            .filter(|tree| tree.progress != Progress::Solved)
            .map(|tree| tree.group)
            .for_each(on_failure);
    }

    /// Writes the solved trees to the world and passes each to `on_stored`, except those whose first link `drops` accepts.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, mut on_stored: impl FnMut(&Tree)) {
        let is_coupled = self.is_coupled();
        let (ResultIndex { bodies, joints, of_bodies, of_joints }, shares) = (&mut self.results, &self.shares[..]);
        of_bodies.resize(state.bodies.index_limit(), [0; 3]);
        of_joints.resize(state.constraints.joints().index_limit(), [0; 3]);
        bodies.clear();
        joints.clear();
        let is_kept = |tree: &Tree| tree.progress == Progress::Solved && !drops(tree.members[1].body);
        let all = shares
            .iter()
            .zip(0..)
            .flat_map(|(trees, share)| trees.iter().zip(0..).map(move |(tree, index)| (share, index, tree)));
        for (share, index, tree) in all.filter(|(.., tree)| is_kept(tree)) {
            for (link, member) in tree.members.iter().enumerate().skip(1) {
                of_bodies[member.body.index()] = [share, index, link as u32];
                bodies.push(member.body);
                if let Some(id) = member.joint {
                    of_joints[id.index()] = [share, index, link as u32];
                    joints.push(id);
                }
            }
            for &ContactResult { index, forces, impulse } in &tree.contacts {
                state.contacts[index].store_exact(forces);
                state.contacts.record_impulse(index, impulse);
                // The ladder decides for the trees of its own islands.
                if !is_coupled && tree.members.len() > 2 {
                    state.contacts.set_churning(index, tree.error > CRASHING_ERROR, state.bodies);
                }
            }
            tree.trends.iter().for_each(|&(id, trend)| state.bodies.solver_memory_mut(id).trend = trend);
            tree.first.into_iter().for_each(|id| state.bodies.solver_memory_mut(id).tree_error = tree.error);
            on_stored(tree);
        }
        let gravity = state.settings.gravity;
        let member = |[share, tree, link]: [u32; 3]| (&shares[share as usize][tree as usize], link as usize);
        bodies.sort_unstable_by_key(|id| id.index());
        state.bodies.par_for_each(bodies, Body::LINES, &|place, body| {
            let (tree, link) = member(of_bodies[bodies[place].index()]);
            let result = &tree.links[link];
            body.accept(result.motion, gravity, tree.duration);
            body.virtual_inertia = VirtualInertia::idle(result.stiffness, result.motion.angular_velocity);
        });
        joints.sort_unstable_by_key(|id| id.index());
        state.constraints.par_for_each_joint(joints, &|place, joint| {
            let (tree, link) = member(of_joints[joints[place].index()]);
            tree.store_joint(link, joint);
        });
    }
}
