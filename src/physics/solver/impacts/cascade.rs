//! The rounds of one instant's impact: generalized reflections (Smith, Kaufman, Vouga, Tamstorf and Grinspun 2012).
//!
//! Each round turns all the contacts that are closing around together, each by its own restitution. That may set
//! others closing, and so the blow travels. Touching contacts with no restitution hold in every round, as joints do.

use crate::physics::collision::{Contact, ContactPoint, KeptForces, RESTING_SPEED};
use crate::physics::solver::islands::{Island, Partition};
use crate::physics::solver::mechanism::Mechanism;
use crate::physics::world::World;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ImpactModel {
    Propagating,
    /// One round with every touching contact in it, which gets Newton's cradle wrong.
    Simultaneous,
    /// One contact a round, which makes the outcome depend on their order.
    Pairwise,
}

/// A contact that closes at less than this share of the first blow's speed is left to the other solvers.
const NEGLIGIBLE: f64 = 1e-4;
/// A wedged body never finishes. After this many rounds, or this many contacts and bodies solved, it stops bouncing.
const MAX_ROUNDS: usize = 512;
const MAX_WORK: usize = 2048;
/// The most contacts of one round; the fastest go first.
const MAX_CONTACTS: usize = 256;
/// The most that are stopped exactly when the rounds run out. More are left to the heap solver.
const MAX_LAST_CONTACTS: usize = 24;

#[derive(Default)]
pub struct Cascade {
    /// Each touching contact, with the speed at which it closes.
    touching: Vec<(usize, f64)>,
    round: Island,
    groups: Partition,
    mechanism: Mechanism,
}

impl Cascade {
    /// Contacts that would bounce within `window` seconds count as touching.
    /// `work` is what the island's impacts have taken so far in this step.
    pub fn run(&mut self, world: &mut World, island: &Island, window: f64, work: &mut usize) {
        let (model, mut slowest) = (world.settings.impacts, 0.0);
        for _ in 0..MAX_ROUNDS {
            self.measure(world, island, window);
            let fastest = self.touching.iter().map(|&(_, closing)| closing).fold(0.0, f64::max);
            if fastest <= slowest {
                return;
            }
            slowest = f64::max(slowest, NEGLIGIBLE * fastest);
            self.choose(world, island, model, slowest);
            *work += self.strike(world, window, slowest, 1.0) + island.contacts.len() / 32;
            if model == ImpactModel::Simultaneous || *work > MAX_WORK {
                break;
            }
        }
        self.measure(world, island, 0.0);
        self.choose(world, island, ImpactModel::Simultaneous, slowest);
        if self.touching.len() <= MAX_LAST_CONTACTS {
            self.strike(world, 0.0, slowest, 0.0);
        }
    }

    fn measure(&mut self, world: &World, island: &Island, window: f64) {
        let speeds = island.contacts.iter().map(|&index| (index, fastest_closing(world, index, window)));
        self.touching.clear();
        self.touching.extend(speeds.filter(|&(index, closing)| takes_part(&world.collisions.contacts[index], closing)));
    }

    fn choose(&mut self, world: &World, island: &Island, model: ImpactModel, slowest: f64) {
        let first = self.touching.iter().find(|&&(_, closing)| closing > slowest).map(|&(index, _)| index);
        self.touching.retain(|&(index, closing)| {
            world.collisions.contacts[index].restitution == 0.0
                || match model {
                    ImpactModel::Propagating => closing > slowest,
                    ImpactModel::Simultaneous => true,
                    ImpactModel::Pairwise => Some(index) == first,
                }
        });
        if self.touching.len() > MAX_CONTACTS {
            self.touching.retain(|&(_, closing)| closing > slowest);
            self.touching.sort_by(|a, b| b.1.total_cmp(&a.1));
            self.touching.truncate(MAX_CONTACTS);
        }
        self.round.copy_linkage(island, world);
        self.round.contacts.extend(self.touching.iter().map(|&(index, _)| index));
    }

    /// Solves each group of the round in which something closes. Returns the work that this took.
    fn strike(&mut self, world: &mut World, window: f64, slowest: f64, bounce: f64) -> usize {
        self.groups.split(&self.round, world);
        let mut work = 0;
        for group in self.groups.islands() {
            if group.contacts.iter().any(|&index| fastest_closing(world, index, window) > slowest) {
                self.mechanism.strike(world, group, |world, index| struck_part(world, index, window, bounce));
                work += group.bodies.len() + group.contacts.len();
            }
        }
        work
    }
}

/// For a point that has arrived. One that bears a load with no bounce holds even if iteration has left it slowly parting.
fn takes_part(contact: &Contact, closing: f64) -> bool {
    closing > -RESTING_SPEED || closing.is_finite() && contact.restitution == 0.0 && contact.bears()
}

/// Over the points that have arrived; minus infinity if none has.
fn fastest_closing(world: &World, index: usize, window: f64) -> f64 {
    let contact = &world.collisions.contacts[index];
    let speeds = contact.points.iter().filter_map(|point| {
        let closing = contact.closing_speed(point, contact.bodies.map(|id| &world.bodies[id]));
        contact.has_arrived(point, closing, window).then_some(closing)
    });
    speeds.fold(f64::NEG_INFINITY, f64::max)
}

/// The points that have arrived and are not parting, with the restitution scaled by `bounce`.
fn struck_part(world: &World, index: usize, window: f64, bounce: f64) -> Contact {
    let whole = &world.collisions.contacts[index];
    let mut part = whole.clone();
    (part.forces, part.restitution) = (KeptForces::default(), bounce * whole.restitution);
    let is_struck = |&point: &ContactPoint| {
        let closing = whole.closing_speed(point, whole.bodies.map(|id| &world.bodies[id]));
        takes_part(whole, closing) && whole.has_arrived(point, closing, window)
    };
    part.points.replace(whole.points.iter().filter(is_struck).map(|point| ContactPoint {
        gap: 0.0,
        leeway: 0.0,
        ..point
    }));
    part
}
