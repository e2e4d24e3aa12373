//! Chains and pendulums: bodies that hang one from another by plain ball joints, and touch nothing.
//!
//! They take the direct solver's scheme, RATTLE with exact constraint forces, eight chains at a time. A chain's equations
//! are block tridiagonal, which costs a small part of the general solve. One that this cannot resolve, such as light
//! links under a heavy load, is left to the general solver.

mod batch;
mod stage;

use arrayvec::ArrayVec;

use super::{Flywheel, Island};
use crate::physics::joint::Joint;
use crate::physics::load::Load;
use crate::physics::threads::share_out;
use crate::physics::world::World;
use batch::{LANES, MAX_LINKS, Outcome};

#[derive(Default)]
pub struct Chains {
    /// The lengths and the indices of the islands that may be chains, in order.
    candidates: Vec<(usize, usize)>,
    batches: Vec<Batch>,
    /// By island.
    is_solved: Vec<bool>,
    /// By their indices: where their outcomes are.
    of_bodies: Vec<Option<Place>>,
    of_joints: Vec<Option<Place>>,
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
        let mut count = 0;
        for alike in self.candidates.chunk_by(|a, b| a.0 == b.0).flat_map(|alike| alike.chunks(LANES)) {
            self.batches.resize_with(self.batches.len().max(count + 1), Batch::default);
            self.batches[count].islands = alike.iter().map(|&(_, index)| index).collect();
            count += 1;
        }
        let run = |Batch { islands: own, outcomes }: &mut Batch| {
            batch::run(world, own.iter().map(|&index| &islands[index]), duration, outcomes)
        };
        share_out(&mut self.batches[..count], 1, &|_, batches| batches.iter_mut().for_each(run));
        self.is_solved.clear();
        self.is_solved.resize(islands.len(), false);
        let Self { batches, is_solved, of_bodies, of_joints, .. } = self;
        of_bodies.resize(world.bodies.index_limit(), None);
        of_joints.resize(world.joints.index_limit(), None);
        for (index, batch) in batches[..count].iter().enumerate() {
            for (lane, (&island, outcomes)) in batch.islands.iter().zip(&batch.outcomes).enumerate() {
                is_solved[island] = !outcomes.is_empty();
                for (link, outcome) in outcomes.iter().enumerate() {
                    let place = Some((index as u32, lane as u8, link as u8));
                    (of_bodies[outcome.body.index()], of_joints[outcome.joint.index()]) = (place, place);
                }
            }
        }
        if is_solved.contains(&true) {
            self.store(world, duration);
        }
        &self.is_solved
    }

    fn store(&mut self, world: &mut World, duration: f64) {
        let World { bodies, joints, awake, working_joints, settings, .. } = world;
        let outcome = |place: Option<Place>| {
            place
                .map(|(batch, lane, link)| &self.batches[batch as usize].outcomes[usize::from(lane)][usize::from(link)])
        };
        bodies.change_each(awake, 4, &|place, body| {
            if let Some(outcome) = outcome(self.of_bodies[awake[place].index()]) {
                body.accept(outcome.motion, settings.gravity, duration);
                body.steadying = Flywheel::idle(outcome.stiffness, outcome.motion.spin);
            }
        });
        joints.change_each(working_joints, Joint::HOT_LINES, &|place, joint| {
            if let Some(outcome) = outcome(self.of_joints[working_joints[place].index()]) {
                joint.twist = 0.0;
                joint.meter.record(Load { force: outcome.impulse, ..Load::default() });
            }
        });
        awake.iter().for_each(|id| self.of_bodies[id.index()] = None);
        working_joints.iter().for_each(|id| self.of_joints[id.index()] = None);
    }
}
