//! Bounds the cost of a crush: many bodies in one place, where a contact for every pair would cost the square of
//! their number.
//!
//! A dynamic body is *crushed* when dozens of colliders that are not much smaller lie deep inside one of its own, or
//! deep inside each other next to it. Touching many things is not enough, so floors, tubs and piles are never crushed.
//! A crushed body takes no part in the ordinary pair search. In each step it is given a fixed budget of pairs instead:
//! the nearest things that it could stand on, and a few of the bodies that it has to be pushed out of.

use glam::DVec3;
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::broad_phase::{BroadPhase, ColliderId, Layer};
use super::contact::Contact;
use super::pair_filter::PairFilter;
use crate::geometry::{Aabb, Pose, Shape, distance_lower_bound};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::tuning::{
    CRUSH_DEPTH, CRUSH_OVERLAPS, CRUSH_PEER_CANDIDATES, CRUSH_PEERS, CRUSH_QUIET_TIME, CRUSH_RELEASE_OVERLAPS,
    CRUSH_SEARCH_LIMIT, CRUSH_SIZE_RATIO, CRUSH_SUPPORTS,
};

/// The crushed bodies, and what is needed to notice new ones.
#[derive(Clone, Default)]
pub struct Crush {
    bodies: Vec<BodyId>,
    /// By body index: how many more pairs the body may gain before it is examined again.
    credits: Vec<u32>,
    /// Encloses the crushes that have been reported, so that each is reported once.
    reported: Option<Aabb>,
    /// The bodies that have been released from those crushes. One that is crushed again is not a new crush.
    released: FxHashSet<BodyId>,
    /// Seconds since a body was last crushed.
    quiet_time: f64,
    /// A body in a crush that has yet to be reported.
    unreported: Option<BodyId>,
}

impl Crush {
    pub fn is_empty(&self) -> bool {
        self.bodies.is_empty()
    }

    /// In bytes.
    pub fn footprint(&self) -> usize {
        size_of_val(&self.bodies[..])
            + size_of_val(&self.credits[..])
            + 2 * self.released.capacity() * size_of::<BodyId>()
    }

    pub fn add_body(&mut self, id: BodyId) {
        self.credits.resize(self.credits.len().max(id.index() + 1), 0);
        self.credits[id.index()] = CRUSH_OVERLAPS as u32;
    }

    pub fn remove_body(&mut self, id: BodyId) {
        self.bodies.retain(|&other| other != id);
        self.unreported.take_if(|other| *other == id);
    }

    /// A body of a crush that has begun since the last call.
    pub fn take_report(&mut self) -> Option<BodyId> {
        self.unreported.take()
    }

    /// Counts a new pair of the collider's. Returns whether it has gained enough of them to be examined.
    pub fn count_pair(&mut self, collider: ColliderId) -> bool {
        let credit = &mut self.credits[collider.body.index()];
        *credit = credit.saturating_sub(1);
        *credit == 0
    }

    /// Marks the collider's body as crushed if it is.
    pub fn examine(
        &mut self,
        collider: ColliderId,
        bodies: &mut Bodies,
        broad_phase: &mut BroadPhase,
        filter: &PairFilter,
    ) {
        let id = collider.body;
        if bodies[id].is_crushed || !bodies[id].is_dynamic() {
            return;
        }
        let (cause, visits) = find_cause(collider, CRUSH_OVERLAPS, bodies, broad_phase, filter);
        // The next examination waits for as many new pairs as this one made visits, which keeps the total cost linear.
        self.credits[id.index()] = visits.max(CRUSH_OVERLAPS) as u32;
        let Some(cause) = cause else { return };
        broad_phase.set_crushed(id, &mut bodies[id], true);
        self.bodies.push(id);
        self.report(id, cause.proxy_bounds(bodies));
    }

    /// Notes that a body is in a crush that covers `region`. It is reported unless that is part of a known crush.
    pub fn report(&mut self, id: BodyId, region: Aabb) {
        self.quiet_time = 0.0;
        if !(self.released.contains(&id) || self.reported.is_some_and(|reported| reported.overlaps(&region))) {
            self.unreported.get_or_insert(id);
        }
        self.reported = Some(self.reported.map_or(region, |reported| reported.union(&region)));
    }

    /// Returns the bodies that have come far enough apart to the ordinary pair search.
    pub fn release(&mut self, bodies: &mut Bodies, broad_phase: &mut BroadPhase, filter: &PairFilter, duration: f64) {
        self.quiet_time = if self.bodies.is_empty() { self.quiet_time + duration } else { 0.0 };
        if self.reported.take_if(|_| self.quiet_time > CRUSH_QUIET_TIME).is_some() {
            self.released = FxHashSet::default();
        }
        self.bodies.retain(|&id| {
            let stays = ColliderId::all_of(id, &bodies[id])
                .any(|collider| find_cause(collider, CRUSH_RELEASE_OVERLAPS, bodies, broad_phase, filter).0.is_some());
            if stays {
                let proxies = bodies[id].proxies.iter();
                self.reported = Aabb::enclosing(proxies.map(|proxy| proxy.bounds).chain(self.reported));
            } else {
                broad_phase.set_crushed(id, &mut bodies[id], false);
                broad_phase.search_again(id, &bodies[id]);
                self.released.insert(id);
            }
            stays
        });
    }

    /// Chooses all the pairs that the crushed bodies have in this step. `contacts` are the last step's.
    pub fn select_capped_pairs<'a>(
        &self,
        contacts: impl Iterator<Item = &'a Contact>,
        bodies: &Bodies,
        broad_phase: &BroadPhase,
        filter: &PairFilter,
    ) -> IndexSet<[ColliderId; 2], FxBuildHasher> {
        let mut crushed = Vec::new();
        broad_phase.search_layers(&[Layer::Crushed], &Aabb::around(DVec3::ZERO, DVec3::INFINITY), |collider| {
            crushed.push(collider)
        });
        let mut budget = PairBudget { pairs: IndexSet::default(), peers: vec![0; bodies.index_limit()], bodies };
        // Two bodies stay paired until they have parted, or each push would undo the last.
        for contact in contacts.filter(|contact| contact.bodies.iter().all(|&id| bodies[id].is_crushed)) {
            budget.offer_peers(contact.colliders(), |_| contact.is_closed());
        }
        // Neighbours in the tree are near in space. A search would pair every collider with the same few leaves.
        for (place, &collider) in crushed.iter().enumerate() {
            let following = crushed[place + 1..].iter().take(CRUSH_PEER_CANDIDATES);
            for pair in following.filter_map(|&other| collider.paired_with(other)) {
                budget.offer_peers(pair, |pair| {
                    let [a, b] = pair.map(|collider| Solid::of(collider, bodies));
                    filter.accepts(pair, bodies) && a.is_deep_in(&b)
                });
            }
        }
        let mut candidates = Default::default();
        for &collider in &crushed {
            let bounds = collider.proxy_bounds(bodies);
            let mut left = CRUSH_PEER_CANDIDATES;
            broad_phase.search_while(Layer::Crushed, &bounds, |other| {
                collider
                    .paired_with(other)
                    .into_iter()
                    .for_each(|pair| budget.offer_peers(pair, |pair| filter.accepts(pair, bodies)));
                left -= 1;
                left > 0 && budget.has_room(collider.body)
            });
            budget.add_nearest_uncrushed(collider, broad_phase, filter, &mut candidates);
        }
        budget.pairs
    }
}

/// The pairs that have been chosen so far for the crushed bodies.
struct PairBudget<'a> {
    pairs: IndexSet<[ColliderId; 2], FxBuildHasher>,
    /// By body index: the number of its pairs with other crushed bodies.
    peers: Vec<usize>,
    bodies: &'a Bodies,
}

impl PairBudget<'_> {
    fn has_room(&self, id: BodyId) -> bool {
        self.peers[id.index()] < CRUSH_PEERS
    }

    /// Takes a pair of two crushed colliders if both bodies have room for it and it `is_wanted`.
    fn offer_peers(&mut self, pair: [ColliderId; 2], is_wanted: impl Fn(&[ColliderId; 2]) -> bool) {
        if pair.iter().all(|collider| self.has_room(collider.body)) && is_wanted(&pair) && self.pairs.insert(pair) {
            pair.iter().for_each(|collider| self.peers[collider.body.index()] += 1);
        }
    }

    /// Pairs a crushed collider with the nearest ones that are not crushed. Supports, which are immovable or much
    /// larger, have a budget of their own, so that loose bodies never crowd out the floor.
    fn add_nearest_uncrushed(
        &mut self,
        collider: ColliderId,
        broad_phase: &BroadPhase,
        filter: &PairFilter,
        candidates: &mut [Vec<(f64, [ColliderId; 2])>; 2],
    ) {
        let (own, bounds) = (Solid::of(collider, self.bodies), collider.proxy_bounds(self.bodies));
        for layer in [Layer::Static, Layer::Moving] {
            let mut left = CRUSH_SEARCH_LIMIT;
            broad_phase.search_while(layer, &bounds, |other| {
                if let Some(pair) = collider.paired_with(other).filter(|pair| filter.accepts(pair, self.bodies)) {
                    let solid = Solid::of(other, self.bodies);
                    let is_support = !self.bodies[other.body].is_dynamic() || own.is_dwarfed_by(&solid);
                    candidates[usize::from(is_support)].push((solid.distance_to(own.middle), pair));
                    left -= 1;
                }
                left > 0
            });
        }
        for (candidates, count) in candidates.iter_mut().zip([CRUSH_PEERS, CRUSH_SUPPORTS]) {
            candidates.sort_by(|a, b| a.0.total_cmp(&b.0));
            self.pairs.extend(candidates.drain(..).take(count).map(|(_, pair)| pair));
        }
    }
}

/// Looks for more than `limit` colliders that lie deep in this one, or deep in one of its uncrushed neighbours.
/// Returns the collider that they lie in, if there is one, and the number of colliders that were visited.
fn find_cause(
    collider: ColliderId,
    limit: usize,
    bodies: &Bodies,
    broad_phase: &BroadPhase,
    filter: &PairFilter,
) -> (Option<ColliderId>, usize) {
    let (own, bounds) = (Solid::of(collider, bodies), collider.proxy_bounds(bodies));
    // Deep in a crush, enough colliders hold this one's middle, and they are much quicker to find than the rest.
    let mut holders = 0;
    let is_buried = !broad_phase.search_while(Layer::Crushed, &Aabb::around(own.middle, DVec3::ZERO), |other| {
        let solid = Solid::of(other, bodies);
        let holds = !solid.is_dwarfed_by(&own) && solid.distance_to(own.middle) < 0.0;
        holders += usize::from(holds && collider.paired_with(other).is_some_and(|pair| filter.accepts(&pair, bodies)));
        holders <= limit
    });
    if is_buried {
        return (Some(collider), holders);
    }
    let (mut cause, mut visits, mut inside, mut crushed_neighbours) = (None, 0, 0, 0);
    // Colliders that are near each other are adjacent in the tree's order. `run` therefore counts the consecutive ones
    // that deeply overlap the first of them.
    let mut run: Option<(ColliderId, Solid, usize)> = None;
    for layer in [Layer::Crushed, Layer::Moving, Layer::Static] {
        broad_phase.search_while(layer, &bounds, |other| {
            visits += 1;
            let solid = Solid::of(other, bodies);
            if solid.is_dwarfed_by(&own)
                || !collider.paired_with(other).is_some_and(|pair| filter.accepts(&pair, bodies))
            {
                return true;
            }
            crushed_neighbours += usize::from(layer == Layer::Crushed);
            if solid.is_deep_in(&own) {
                inside += 1;
            } else if layer != Layer::Crushed {
                match &mut run {
                    Some((_, first, length)) if !solid.is_dwarfed_by(first) && solid.is_deep_in(first) => *length += 1,
                    _ => run = Some((other, solid, 1)),
                }
            }
            let clump = run.as_ref().filter(|(.., length)| *length > limit).map(|(first, ..)| *first);
            cause = clump.or((inside > limit || crushed_neighbours > CRUSH_SEARCH_LIMIT).then_some(collider));
            cause.is_none()
        });
        if cause.is_some() {
            break;
        }
    }
    (cause, visits)
}

/// Whether the middle of one body's first collider lies inside the other's. A soft body counts in its rest shape.
pub fn is_centered_in(body: &Body, other: &Body) -> bool {
    Solid::new(other, 0).distance_to(Solid::new(body, 0).middle) < 0.0
}

/// A collider where it stands in the world.
struct Solid<'a> {
    shape: &'a Shape,
    pose: Pose,
    /// A point well inside it, in the world.
    middle: DVec3,
    /// m, from the middle to its farthest point, at most.
    radius: f64,
}

impl<'a> Solid<'a> {
    fn of(collider: ColliderId, bodies: &'a Bodies) -> Self {
        Self::new(&bodies[collider.body], collider.index as usize)
    }

    fn new(body: &'a Body, index: usize) -> Self {
        let (shape, pose) = (body.shape(index), body.collider_pose(index, body.motion.frame));
        // A hull's own origin may lie anywhere, even outside it.
        let Shape::Hull(hull) = shape else {
            return Self { shape, pose, middle: pose.position, radius: shape.bounding_radius() };
        };
        let middle = hull.vertices.iter().sum::<DVec3>() / hull.vertices.len() as f64;
        let squared_radius = hull.vertices.iter().map(|vertex| vertex.distance_squared(middle)).fold(0.0, f64::max);
        Self { shape, pose, middle: pose.point(middle), radius: squared_radius.sqrt() }
    }

    /// m, from its surface to a point in the world; negative inside.
    fn distance_to(&self, point: DVec3) -> f64 {
        self.shape.signed_distance(self.pose.local_point(point)).0
    }

    fn is_dwarfed_by(&self, other: &Self) -> bool {
        CRUSH_SIZE_RATIO * self.radius < other.radius
    }

    /// Whether the two overlap by more than resting contact ever leaves, for the thinner one's thickness.
    fn is_deep_in(&self, other: &Self) -> bool {
        if self.middle.distance(other.middle) > self.radius + other.radius {
            return false;
        }
        other.distance_to(self.middle) < 0.0 || {
            let half_thickness = -self.distance_to(self.middle).max(other.distance_to(other.middle));
            -distance_lower_bound(self.shape, other.shape, &self.pose.local_pose(&other.pose))
                > CRUSH_DEPTH * half_thickness
        }
    }
}
