//! Finds the islands that may be chains, sorts them into batches of one length, and stores their results.

use arrayvec::ArrayVec;

use super::batch::{LANES, LinkResult, run_batch};
use crate::physics::constraints::joint::Joint;
use crate::physics::constraints::load::Load;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::virtual_inertia::VirtualInertia;
use crate::physics::handles::{BodyId, JointId};
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::{SolverInput, SolverState};
use crate::physics::tuning::MAX_CHAIN_LINKS;
use crate::physics::util::pool::Pool;
use crate::physics::util::threads::{cache_block_size, for_each_part};

#[derive(Default)]
pub struct ChainSolver {
    /// The length and the index of each island that may be a chain, sorted.
    candidates: Vec<(usize, usize)>,
    block: CacheBlock,
}

/// As many batches as fit in the cache, which are solved and then stored before the next are begun.
#[derive(Default)]
struct CacheBlock {
    batches: Pool<ChainBatch>,
    /// The bodies and joints that have results.
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    /// By body index and by joint index: where its result is.
    of_bodies: Vec<Place>,
    of_joints: Vec<Place>,
}

/// The indices of a batch, a lane in it, and a link in that.
type Place = (u32, u8, u8);

#[derive(Default)]
struct ChainBatch {
    islands: ArrayVec<usize, LANES>,
    /// By lane and then by link. A lane that was not solved has none.
    results: [Vec<LinkResult>; LANES],
}

impl ChainSolver {
    /// Moves the islands that are chains and that are not yet marked in `is_taken`, and marks them there.
    pub fn advance(&mut self, state: &mut SolverState, islands: &[Island], is_taken: &mut [bool], duration: f64) {
        let may_be_chain = |island: &Island| {
            island.contacts.is_empty()
                && island.couplings.is_empty()
                && island.constraints.len() == island.bodies.len()
                && island.bodies.len() <= MAX_CHAIN_LINKS
                && island.constraints.last().is_some_and(|last| last.joint().is_some())
        };
        let Self { candidates, block } = self;
        candidates.clear();
        candidates.extend(
            (0..islands.len())
                .filter(|&index| !is_taken[index] && may_be_chain(&islands[index]))
                .map(|index| (islands[index].bodies.len(), index)),
        );
        candidates.sort_unstable();
        let (mut links, links_per_block) = (0, cache_block_size(candidates.iter().map(|&(length, _)| length).sum()));
        for alike in candidates.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(LANES)) {
            block.batches.add().islands = alike.iter().map(|&(_, index)| index).collect();
            links += alike[0].0 * alike.len();
            if links >= links_per_block {
                block.run(state, islands, is_taken, duration);
                links = 0;
            }
        }
        block.run(state, islands, is_taken, duration);
    }
}

impl CacheBlock {
    /// Moves the chains of all its batches, marks their islands in `is_solved`, and empties itself.
    fn run(&mut self, state: &mut SolverState, islands: &[Island], is_solved: &mut [bool], duration: f64) {
        let input = &state.input();
        for_each_part(&mut self.batches[..], 1, &|_, mut batches| {
            batches.first().into_iter().for_each(|first| first.fetches(input, islands).for_each(drop));
            while let Some((ChainBatch { islands: own, results }, later)) = batches.split_first_mut() {
                let mut fetches = later.first().into_iter().flat_map(|next| next.fetches(input, islands));
                let own = own.iter().map(|&index| &islands[index]);
                run_batch(input, own, duration, results, &mut || _ = fetches.next());
                fetches.for_each(drop);
                batches = later;
            }
        });
        let Self { batches, bodies, joints, of_bodies, of_joints, .. } = self;
        of_bodies.resize(input.bodies.index_limit(), Place::default());
        of_joints.resize(input.constraints.joints().index_limit(), Place::default());
        for (index, batch) in batches.iter().enumerate() {
            for (lane, (&island, results)) in batch.islands.iter().zip(&batch.results).enumerate() {
                is_solved[island] = !results.is_empty();
                for (link, result) in results.iter().enumerate() {
                    let place = (index as u32, lane as u8, link as u8);
                    (of_bodies[result.body.index()], of_joints[result.joint.index()]) = (place, place);
                    bodies.push(result.body);
                    joints.push(result.joint);
                }
            }
        }
        self.store(state, duration);
    }

    fn store(&mut self, state: &mut SolverState, duration: f64) {
        let Self { batches, bodies, joints, of_bodies, of_joints, .. } = self;
        let result =
            |(batch, lane, link): Place| &batches[batch as usize].results[usize::from(lane)][usize::from(link)];
        let gravity = state.settings.gravity;
        bodies.sort_unstable_by_key(|id| id.index());
        state.bodies.par_for_each(bodies, Body::CONTACT_LINES, &|place, body| {
            let result = result(of_bodies[bodies[place].index()]);
            body.accept(result.motion, gravity, duration);
            body.virtual_inertia = VirtualInertia::idle(result.stiffness, result.motion.angular_velocity);
        });
        joints.sort_unstable_by_key(|id| id.index());
        state.constraints.par_for_each_joint(joints, &|place, joint| {
            joint.twist = 0.0;
            joint.meter.record(Load { force: result(of_joints[joints[place].index()]).impulse, ..Load::default() });
        });
        bodies.clear();
        joints.clear();
        batches.clear();
    }
}

impl ChainBatch {
    /// An iterator that prefetches one link of the batch each time that it is advanced.
    fn fetches(&self, input: &SolverInput, islands: &[Island]) -> impl Iterator<Item = ()> {
        let links =
            self.islands.iter().flat_map(|&index| islands[index].bodies.iter().zip(&islands[index].constraints));
        links.map(|(&body, &joint)| {
            input.bodies.prefetch(body, Body::LINES);
            joint.joint().into_iter().for_each(|id| input.constraints.joints().prefetch(id, Joint::HOT_LINES));
        })
    }
}
