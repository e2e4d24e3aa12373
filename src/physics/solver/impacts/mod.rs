//! An island in which something bounces, or strikes very fast, keeps its own time within the step: it moves up to each
//! impact, has its contacts found again at that instant, takes the impact, and moves on.

mod alert;
mod cascade;

use super::Stepper;
use super::islands::{Island, Partition};
use crate::physics::body::{BodyId, Motion};
use crate::physics::collision::{KeptForces, tumbling_rate};
use crate::physics::world::World;
pub use alert::Alerts;
use cascade::Cascade;
pub use cascade::ImpactModel;

/// An island's step is cut into at most this many spans over its number of bodies and contacts…
const SPAN_BUDGET: usize = 3072;
/// …and within these bounds.
const SPANS: [usize; 2] = [4, 64];
/// Finding the instant of an impact takes about this many spans.
const SPANS_PER_IMPACT: usize = 3;
/// rad
const TURN_PER_SPAN: f64 = 0.3;
/// Seconds. Less time than this is not worth a solve.
const SHORTEST_SPAN: f64 = 1e-9;

#[derive(Default)]
pub struct Impacts {
    cascade: Cascade,
    touching: Island,
    parts: Partition,
    /// Those of `touching`, before a span.
    forces: Vec<KeptForces>,
    /// The moving kinematic bodies that the island meets, as they were at the start of the step.
    kinematic: Vec<(BodyId, Motion)>,
}

impl Impacts {
    pub(super) fn play_out(&mut self, world: &mut World, island: &Island, stepper: &mut Stepper, duration: f64) {
        self.borrow_kinematic_bodies(world, island);
        let spans = (SPAN_BUDGET / (island.bodies.len() + island.contacts.len())).clamp(SPANS[0], SPANS[1]);
        let (mut left, mut work) = (duration, 0);
        for spans_left in (1..=spans).rev() {
            // With too many impacts to time each, those of one window are taken together at its start.
            let is_crowded = SPANS_PER_IMPACT * arrivals(world, island, left).count() > spans_left;
            let window = if is_crowded { left / spans_left as f64 } else { 0.0 };
            if arrivals(world, island, window).next().is_some() {
                self.cascade.run(world, island, window, &mut work);
                refresh(world, island, left);
            }
            let next = arrivals(world, island, left).fold(f64::INFINITY, f64::min);
            // Forces bend the way there, so a far impact is aimed short of, and foreseen again from close by.
            let aim = if next > duration / 8.0 { 0.95 * next } else { next };
            let even = left / spans_left as f64;
            let span = if spans_left == 1 {
                left
            } else {
                aim.min(turning_time(world, island).max(even)).max(window).min(left)
            };
            if span > SHORTEST_SPAN {
                self.advance(world, island, stepper, span);
            }
            left -= span;
            if left <= SHORTEST_SPAN {
                break;
            }
            island.bodies.iter().for_each(|&id| world.ways.bend(id, &world.bodies[id], duration - left));
            refresh(world, island, left);
        }
        self.kinematic.iter().for_each(|&(id, motion)| world.bodies[id].motion = motion);
    }

    fn advance(&mut self, world: &mut World, island: &Island, stepper: &mut Stepper, span: f64) {
        self.touching.copy_linkage(island, world);
        for &index in &island.contacts {
            let contact = &mut world.collisions.contacts[index];
            if contact.arrival < 0.999 * span {
                contact.forgo_impact();
            }
            self.touching.contacts.extend(contact.is_touching().then_some(index));
        }
        self.parts.split(&self.touching, world);
        self.forces.clear();
        self.forces.extend(self.touching.contacts.iter().map(|&index| world.collisions.contacts[index].forces));
        stepper.advance(world, self.parts.islands().iter(), span);
        // A small impulse over a very short span is a huge force, which would throw the next solve.
        let share = (2.0 * span / world.settings.part_time()).min(1.0);
        for (&index, old) in self.touching.contacts.iter().zip(&self.forces) {
            let forces = &mut world.collisions.contacts[index].forces;
            *forces = old.toward(*forces, share as f32);
        }
        self.kinematic.iter().for_each(|&(id, _)| world.bodies[id].motion.drift(span));
    }

    fn borrow_kinematic_bodies(&mut self, world: &World, island: &Island) {
        let touched = island.contacts.iter().flat_map(|&index| world.collisions.contacts[index].bodies);
        let joined = island.joints.iter().flat_map(|&id| world.joints[id].def.bodies);
        let roped = island.ropes.iter().flat_map(|&id| world.ropes[id].bodies());
        let met = touched.chain(joined).chain(roped).map(|id| (id, &world.bodies[id]));
        self.kinematic.clear();
        self.kinematic
            .extend(met.filter(|(_, body)| !body.is_dynamic() && body.is_active()).map(|(id, body)| (id, body.motion)));
        self.kinematic.sort_unstable_by_key(|(id, _)| id.index());
        self.kinematic.dedup_by_key(|(id, _)| *id);
    }
}

/// The times of the impacts that are foreseen within `horizon` seconds.
fn arrivals(world: &World, island: &Island, horizon: f64) -> impl Iterator<Item = f64> {
    island.contacts.iter().map(|&index| world.collisions.contacts[index].arrival).filter(move |&time| time <= horizon)
}

/// The time for which the contact points that were found stay true of the fastest tumbling body.
fn turning_time(world: &World, island: &Island) -> f64 {
    island.bodies.iter().map(|&id| TURN_PER_SPAN / tumbling_rate(&world.bodies[id])).fold(f64::INFINITY, f64::min)
}

fn refresh(world: &mut World, island: &Island, time_left: f64) {
    island
        .contacts
        .iter()
        .for_each(|&index| world.collisions.update_contact(index, &world.bodies, world.settings.gravity, time_left));
}
