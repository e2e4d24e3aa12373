//! Sorts trees into batches, runs those on all threads, and stores their results.

use std::cmp::Reverse;
use std::sync::Mutex;

use super::batch::{Batch, Batches, most_lanes};
use super::tree::{ContactResult, Progress, Tree};
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::virtual_inertia::VirtualInertia;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::iterative::solver::IterativeSolver;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::{
    CRASHING_ERROR, DRIFT_RETRIES, LINKS_PER_TASK, MAX_ARTICULATED_SUBSTEPS, SOFT_START_ERROR, SPARE_ISLANDS,
};
use crate::physics::util::pool::Pool;
use crate::physics::util::threads::{cache_block_size, for_each_part, parts_for};

#[derive(Default)]
pub struct ArticulatedSolver {
    trees: Pool<Tree>,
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
    /// By body index and by joint index: the indices of its tree and of its member in that.
    of_bodies: Vec<[u32; 2]>,
    of_joints: Vec<[u32; 2]>,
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
        let mut chosen = chosen.filter(|&(index, _)| Tree::may_be(&islands[index])).peekable();
        // As many as fit in the cache are solved and stored before the next are begun.
        while chosen.peek().is_some() {
            let (mut links, most) = (0, cache_block_size(state.activity.awake().len()));
            self.trees.clear();
            while let Some((index, duration)) = chosen.next_if(|_| links < most) {
                let tree = self.trees.add();
                (tree.group, tree.duration, links) = (index, duration, links + islands[index].bodies.len());
            }
            self.find(islands, &state.input(), None, links);
            while self.run_waiting(islands, &state.input()) {}
            self.store(state, |_| false, |tree| on_solved(tree.group));
        }
    }

    fn find(&mut self, groups: &[Island], input: &SolverInput, substeps: Option<usize>, links: usize) {
        let least = (LINKS_PER_TASK * 8 * self.trees.len()).div_ceil(links.max(1)).max(1);
        for_each_part(&mut self.trees[..], least, &|_, trees| {
            trees.iter_mut().for_each(|tree| tree.find(&groups[tree.group], input, substeps));
        });
        self.trees.keep_spare(self.trees.len() + SPARE_ISLANDS);
    }

    /// Runs the trees that are waiting. Returns whether any is to be tried again, with more contacts, softer rows or
    /// twice the substeps.
    fn run_waiting(&mut self, groups: &[Island], input: &SolverInput) -> bool {
        let waiting = sort_waiting(&mut self.trees);
        let threads = parts_for(waiting.iter().map(|tree| tree.members.len()).sum(), LINKS_PER_TASK);
        self.batches.resize_with(threads.max(self.batches.len()), Batches::default);
        let queue = Mutex::new(batches_of(waiting));
        for_each_part(&mut self.batches[..threads], 1, &|_, batches| {
            while let Some(trees) = queue.lock().ok().and_then(|mut queue| queue.next()) {
                let batch = batches[0].choose(trees.len());
                batch.load(input, trees, None);
                batch.run(trees[0].substeps);
                batch.finish(input, trees);
            }
        });
        drop(queue);
        let mut is_any_left = false;
        for tree in self.trees.iter_mut().filter(|tree| !matches!(tree.progress, Progress::Solved | Progress::Refused))
        {
            if tree.progress == Progress::Drifted {
                tree.drifts += 1;
                if tree.drifts > DRIFT_RETRIES || 2 * tree.substeps > MAX_ARTICULATED_SUBSTEPS {
                    tree.progress = Progress::Solved;
                    continue;
                }
            }
            let may_retry = match tree.progress {
                Progress::Surprised => tree.engage_all_contacts(&groups[tree.group], input),
                Progress::TooStiff if tree.error < SOFT_START_ERROR => {
                    tree.error = SOFT_START_ERROR;
                    true
                }
                _ => {
                    tree.substeps *= 2;
                    tree.error = if tree.is_limp() { tree.error.max(SOFT_START_ERROR) } else { tree.error };
                    tree.substeps <= MAX_ARTICULATED_SUBSTEPS
                }
            };
            (tree.progress, is_any_left) =
                (if may_retry { Progress::Waiting } else { Progress::Refused }, is_any_left || may_retry);
        }
        is_any_left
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
        self.trees.clear();
        for index in chosen.filter(|&index| Tree::may_be(&groups[index]) && !groups[index].is_lone()) {
            let tree = self.trees.add();
            (tree.group, tree.duration, links) = (index, duration, links + groups[index].bodies.len());
        }
        self.find(groups, input, Some(iterative.substeps()), links);
        let waiting = sort_waiting(&mut self.trees);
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
        let waiting = self.trees.partition_point(|tree| tree.progress == Progress::Waiting);
        let queue = Mutex::new(self.batches.iter_mut().zip(batches_of(&mut self.trees[..waiting])));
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
        let taken = self.trees.partition_point(|tree| tree.progress == Progress::Waiting);
        self.with_trees(&|batch, trees| batch.finish(input, trees));
        self.trees[..taken]
            .iter()
            .filter(|tree| tree.progress != Progress::Solved)
            .map(|tree| tree.group)
            .for_each(on_failure);
    }

    /// Writes the solved trees to the world and passes each to `on_stored`, except those whose first link `drops` accepts.
    pub fn store(&mut self, state: &mut SolverState, drops: impl Fn(BodyId) -> bool, mut on_stored: impl FnMut(&Tree)) {
        let is_coupled = self.is_coupled();
        let (ResultIndex { bodies, joints, of_bodies, of_joints }, trees) = (&mut self.results, &self.trees[..]);
        of_bodies.resize(state.bodies.index_limit(), [0; 2]);
        of_joints.resize(state.constraints.joints().index_limit(), [0; 2]);
        bodies.clear();
        joints.clear();
        let is_kept = |tree: &Tree| tree.progress == Progress::Solved && !drops(tree.members[1].body);
        for (index, tree) in trees.iter().enumerate().filter(|(_, tree)| is_kept(tree)) {
            for (link, member) in tree.members.iter().enumerate().skip(1) {
                of_bodies[member.body.index()] = [index as u32, link as u32];
                bodies.push(member.body);
                if let Some(id) = member.joint {
                    of_joints[id.index()] = [index as u32, link as u32];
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
        bodies.sort_unstable_by_key(|id| id.index());
        state.bodies.par_for_each(bodies, Body::LINES, &|place, body| {
            let [tree, link] = of_bodies[bodies[place].index()];
            let (tree, result) = (&trees[tree as usize], &trees[tree as usize].links[link as usize]);
            body.accept(result.motion, gravity, tree.duration);
            body.virtual_inertia = VirtualInertia::idle(result.stiffness, result.motion.angular_velocity);
        });
        joints.sort_unstable_by_key(|id| id.index());
        state.constraints.par_for_each_joint(joints, &|place, joint| {
            let [tree, link] = of_joints[joints[place].index()];
            trees[tree as usize].store_joint(link as usize, joint);
        });
    }
}

/// Puts the waiting trees first, with those that can share a batch side by side, and returns them. Trees whose
/// errors have the same exponent come together, since they need about as many rounds.
fn sort_waiting(trees: &mut [Tree]) -> &mut [Tree] {
    trees.sort_unstable_by_key(|tree| {
        (tree.progress, tree.shape, Reverse((tree.substeps, tree.error.to_bits() >> 23)), tree.group)
    });
    let count = trees.partition_point(|tree| tree.progress == Progress::Waiting);
    &mut trees[..count]
}

fn batches_of(trees: &mut [Tree]) -> impl Iterator<Item = &mut [Tree]> {
    trees.chunk_by_mut(Tree::can_share_batch).flat_map(|alike| alike.chunks_mut(most_lanes()))
}
