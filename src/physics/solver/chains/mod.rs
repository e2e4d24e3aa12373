//! Chains and pendulums: bodies that hang one from another by plain ball joints, and touch nothing.
//!
//! They take the direct solver's scheme, RATTLE with exact constraint forces, eight chains at a time. A chain's equations
//! are block tridiagonal, which costs a small part of the general solve. One that this cannot resolve, such as light
//! links under a heavy load, is left to the general solver.

mod batch;
mod stage;

use arrayvec::ArrayVec;

use super::{Flywheel, Island};
use crate::physics::body::{Body, BodyId};
use crate::physics::joint::{Joint, JointId};
use crate::physics::load::Load;
use crate::physics::threads::{BODIES_PER_WAVE, per_wave, share_out};
use crate::physics::world::World;
use batch::{LANES, MAX_LINKS, Outcome};

#[derive(Default)]
pub struct Chains {
    /// The lengths and the indices of the islands that may be chains, in order.
    candidates: Vec<(usize, usize)>,
    batches: Vec<Batch>,
    /// By island.
    is_solved: Vec<bool>,
    /// Those that have outcomes in this wave.
    bodies: Vec<BodyId>,
    joints: Vec<JointId>,
    /// By their indices: where those outcomes are.
    of_bodies: Vec<Place>,
    of_joints: Vec<Place>,
}

/// A batch, a lane and a link.
type Place = (u32, u8, u8);

#[derive(Default)]
struct Batch {
    islands: ArrayVec<usize, LANES>,
    /// By lane and link. A lane that was not solved has none.
    outcomes: [Vec<Outcome>; LANES],
}

impl Chains {
    /// Moves those of the islands that it can, and returns which they are.
    pub fn advance(&mut self, world: &mut World, islands: &[Island], duration: f64) -> &[bool] {
        let may_be_chain = |island: &Island| {
            let has_others = !(island.contacts.is_empty() && island.ropes.is_empty() && island.burdens.is_empty());
            !has_others
                && island.joints.len() == island.bodies.len()
                && island.joints.len() <= MAX_LINKS
                && !island.is_alert(world)
        };
        self.candidates.clear();
        self.candidates.extend(
            (0..islands.len())
                .filter(|&index| may_be_chain(&islands[index]))
                .map(|index| (islands[index].joints.len(), index)),
        );
        self.candidates.sort_unstable();
        self.is_solved.clear();
        self.is_solved.resize(islands.len(), false);
        let (candidates, mut count, mut links) = (std::mem::take(&mut self.candidates), 0, 0);
        for alike in candidates.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(LANES)) {
            self.batches.resize_with(self.batches.len().max(count + 1), Batch::default);
            self.batches[count].islands = alike.iter().map(|&(_, index)| index).collect();
            (count, links) = (count + 1, links + alike[0].0 * alike.len());
            if links >= per_wave(BODIES_PER_WAVE) {
                self.run_wave(world, islands, count, duration);
                (count, links) = (0, 0);
            }
        }
        self.run_wave(world, islands, count, duration);
        self.candidates = candidates;
        &self.is_solved
    }

    /// Moves the chains of the first `count` batches.
    fn run_wave(&mut self, world: &mut World, islands: &[Island], count: usize, duration: f64) {
        share_out(&mut self.batches[..count], 1, &|_, mut batches| {
            batches.first().into_iter().for_each(|first| first.fetches(world, islands).for_each(drop));
            while let Some((Batch { islands: own, outcomes }, later)) = batches.split_first_mut() {
                let mut fetches = later.first().into_iter().flat_map(|next| next.fetches(world, islands));
                let own = own.iter().map(|&index| &islands[index]);
                batch::run(world, own, duration, outcomes, &mut || _ = fetches.next());
                fetches.for_each(drop);
                batches = later;
            }
        });
        let Self { batches, is_solved, bodies, joints, of_bodies, of_joints, .. } = self;
        of_bodies.resize(world.bodies.index_limit(), Place::default());
        of_joints.resize(world.joints.index_limit(), Place::default());
        for (index, batch) in batches[..count].iter().enumerate() {
            for (lane, (&island, outcomes)) in batch.islands.iter().zip(&batch.outcomes).enumerate() {
                is_solved[island] = !outcomes.is_empty();
                for (link, outcome) in outcomes.iter().enumerate() {
                    let place = (index as u32, lane as u8, link as u8);
                    (of_bodies[outcome.body.index()], of_joints[outcome.joint.index()]) = (place, place);
                    bodies.push(outcome.body);
                    joints.push(outcome.joint);
                }
            }
        }
        self.store(world, duration);
    }

    fn store(&mut self, world: &mut World, duration: f64) {
        let Self { batches, bodies, joints, of_bodies, of_joints, .. } = self;
        let outcome =
            |(batch, lane, link): Place| &batches[batch as usize].outcomes[usize::from(lane)][usize::from(link)];
        let gravity = world.settings.gravity;
        bodies.sort_unstable_by_key(|id| id.index());
        world.bodies.change_each(bodies, 4, &|place, body| {
            let outcome = outcome(of_bodies[bodies[place].index()]);
            body.accept(outcome.motion, gravity, duration);
            body.steadying = Flywheel::idle(outcome.stiffness, outcome.motion.spin);
        });
        joints.sort_unstable_by_key(|id| id.index());
        world.joints.change_each(joints, Joint::HOT_LINES, &|place, joint| {
            joint.twist = 0.0;
            joint.meter.record(Load { force: outcome(of_joints[joints[place].index()]).impulse, ..Load::default() });
        });
        bodies.clear();
        joints.clear();
    }
}

impl Batch {
    /// Each of its items brings one link into the cache.
    fn fetches(&self, world: &World, islands: &[Island]) -> impl Iterator<Item = ()> {
        let links = self.islands.iter().flat_map(|&index| islands[index].bodies.iter().zip(&islands[index].joints));
        links.map(|(&body, &joint)| {
            world.bodies.prefetch(body, Body::LINES);
            world.joints.prefetch(joint, Joint::HOT_LINES);
        })
    }
}
