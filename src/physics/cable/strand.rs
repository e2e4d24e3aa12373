//! An unbroken length of cable, and the order in which its nodes are brought up to date.

use std::ops::Range;

use glam::DVec3;

use super::chain::Chain;
use super::node::{HoldKind, Node};
use super::sliding::Slide;
use super::surroundings::Surroundings;
use crate::geometry::path_length;
use crate::physics::tuning::{LOOPING_GROWTH, MAX_NEW_BENDS, TANGLED_GROWTH, WRAP_GAP};

/// What is the same all along a cable.
#[derive(Clone, Copy, Default)]
pub struct Stock {
    /// kg/m
    pub mass_per_length: f64,
    /// The axial stiffness EA (N), or infinity.
    pub stiffness: f64,
    /// m: the length that a segment between particles should have. Without mass it is infinite.
    pub spacing: f64,
    /// m/s²
    pub gravity: DVec3,
}

impl Stock {
    pub fn has_mass(&self) -> bool {
        self.mass_per_length > 0.0
    }

    /// m: the length of a node's segment under its tension.
    pub fn stretched(&self, node: &Node) -> f64 {
        node.rest * (1.0 + node.tension.max(0.0) / self.stiffness)
    }
}

/// Memory that bringing a strand up to date needs, and that holds nothing afterward.
#[derive(Default)]
pub struct Scratch {
    pub(super) chain: Chain,
    nodes: Vec<Node>,
    pub(super) shifts: Vec<DVec3>,
    pub(super) slides: Vec<Slide>,
}

/// It has at least two nodes. Segment `i` runs from node `i` to the next.
#[derive(Clone, Default)]
pub struct Strand {
    pub nodes: Vec<Node>,
}

impl Strand {
    pub fn segment_count(&self) -> usize {
        self.nodes.len() - 1
    }

    /// The vector from one end of a segment to the other.
    pub fn line(&self, segment: usize) -> DVec3 {
        self.nodes[segment + 1].position - self.nodes[segment].position
    }

    /// The unit directions in which the cable reaches a node and leaves it. At an end they are the same.
    pub fn tangents(&self, index: usize) -> [DVec3; 2] {
        [index.saturating_sub(1), index.min(self.segment_count() - 1)]
            .map(|segment| self.line(segment).normalize_or_zero())
    }

    /// The force with which a unit tension presses a node against a surface that has this `normal`.
    pub fn pressure(&self, index: usize, normal: DVec3) -> f64 {
        let [reaching, leaving] = self.tangents(index);
        (reaching - leaving).dot(normal)
    }

    /// m: the rest length that is lumped at a node, which is half of each of its segments.
    pub fn share(&self, index: usize) -> f64 {
        (self.nodes[index].rest.max(0.0) + index.checked_sub(1).map_or(0.0, |last| self.nodes[last].rest.max(0.0)))
            / 2.0
    }

    /// m, unstretched.
    pub fn length(&self) -> f64 {
        self.nodes.iter().map(|node| node.rest).sum()
    }

    /// Whether a segment is inside a wrap, where it moves with the body and needs no row.
    pub fn is_in_wrap(&self, segment: usize) -> bool {
        let [a, b] = [segment, segment + 1].map(|index| &self.nodes[index]);
        a.wrapped_body().is_some_and(|body| b.wrapped_body() == Some(body))
            && a.position.distance_squared(b.position) <= WRAP_GAP * WRAP_GAP
    }

    /// The nodes of the first station from the node `from` on. A station is a tie, a pulley, or a wrap of bends on one body.
    pub fn next_station(&self, from: usize) -> Option<Range<usize>> {
        let first = (from..self.nodes.len()).find(|&index| !self.nodes[index].is_free())?;
        let last = (first..self.segment_count()).find(|&segment| !self.is_in_wrap(segment));
        Some(first..last.unwrap_or(self.segment_count()) + 1)
    }

    pub fn stations(&self) -> impl Iterator<Item = Range<usize>> {
        std::iter::successors(self.next_station(0), |station| self.next_station(station.end))
    }

    /// Whether the cable can pass the station of a node without resistance, or is passing it already.
    pub fn runs_through(&self, index: usize) -> bool {
        let node = &self.nodes[index];
        node.hold.is_some_and(|hold| !matches!(hold.kind, HoldKind::Tie)) && !node.flow.is_stuck
    }

    /// Puts each held node where its body has taken it.
    pub fn follow(&mut self, around: &Surroundings) {
        for node in &mut self.nodes {
            node.position = node.hold.map_or(node.position, |hold| around.host(hold.body).point(hold.anchor));
        }
    }

    /// Notes that the cable has been tested where it is.
    pub fn mark_tested(&mut self) {
        self.nodes.iter_mut().for_each(|node| node.before = node.position);
    }

    /// Moves the particles, and passes rest length through the stations, for `duration` seconds.
    pub fn advance(&mut self, stock: &Stock, duration: f64) {
        let mut from = 1;
        while let Some(station) =
            self.next_station(from).filter(|nodes| stock.has_mass() && nodes.end < self.nodes.len())
        {
            from = station.end;
            // The nodes on one side gain mass at their own velocities, and those on the other lose it. The station gives the
            // momentum, which is how its body feels the centrifugal force. That does no work on the flow.
            let carried = |segment: usize| self.nodes[segment].velocity.midpoint(self.nodes[segment + 1].velocity);
            let share: f64 = station.clone().map(|index| self.share(index)).sum();
            let passed =
                (self.nodes[station.start].flow.speed * duration / (share + f64::MIN_POSITIVE)).clamp(-1.0, 1.0);
            let onward =
                (self.nodes[station.end].position - self.nodes[station.start - 1].position).normalize_or_zero();
            let change =
                (carried(station.start - 1) - carried(station.end - 1)).reject_from_normalized(onward) * passed;
            self.nodes[station].iter_mut().for_each(|node| node.velocity += change);
        }
        for segment in 0..self.segment_count() {
            let [entering, leaving] = [segment, segment + 1].map(|index| self.nodes[index].flow.speed);
            self.nodes[segment].rest += (entering - leaving) * duration;
        }
        self.nodes.iter_mut().filter(|node| node.is_free()).for_each(|node| node.position += node.velocity * duration);
    }

    /// Brings the nodes up to date with the surroundings, after both have moved for `duration` seconds.
    pub fn settle(&mut self, around: &Surroundings, stock: &Stock, duration: f64, scratch: &mut Scratch) {
        self.follow(around);
        self.correct_strain(stock, scratch);
        self.keep_particles_outside(around);
        scratch.nodes.clone_from(&self.nodes);
        self.slide_bends(around, stock, duration, &mut scratch.slides);
        self.catch_on_obstacles(around, stock);
        self.release_bends(around, stock);
        self.remesh(around, stock, duration);
        if self.nodes.len() > scratch.nodes.len() && self.is_tangled(&scratch.nodes, stock) {
            self.nodes.clone_from(&scratch.nodes);
            self.remesh(&Surroundings::default(), stock, duration);
        }
        self.even_out(stock);
        self.mark_tested();
    }

    /// Whether new bends have lengthened the line far more than any motion could have, since it had the nodes `before`. There is
    /// then no way between the shapes, and it is better left to cut into them.
    fn is_tangled(&self, before: &[Node], stock: &Stock) -> bool {
        let [old, new] = [before, &self.nodes].map(|nodes| path_length(nodes.iter().map(|node| node.position)));
        let is_looping = self.nodes.len() >= before.len() + MAX_NEW_BENDS[0] && new > LOOPING_GROWTH * old;
        is_looping
            || new > TANGLED_GROWTH * old
            || new > old && old > TANGLED_GROWTH * before.iter().map(|node| stock.stretched(node)).sum::<f64>()
    }

    /// Puts `node` into a segment, whose rest length is shared by the two new lengths. It takes the velocity that the
    /// segment has there, so that momentum is kept.
    pub fn insert(&mut self, segment: usize, node: Node) {
        let [a, b] = [segment, segment + 1].map(|index| self.nodes[index]);
        let [before, after] = [a, b].map(|end| end.position.distance(node.position));
        let along = if before + after > 0.0 { before / (before + after) } else { 0.5 };
        self.nodes[segment].rest = a.rest * along;
        let Node { position, before, hold, flow, .. } = node;
        let (velocity, rest) = (a.velocity.lerp(b.velocity, along), a.rest * (1.0 - along));
        self.nodes.insert(segment + 1, Node { position, before, hold, flow, velocity, rest, touches: [None; 2], ..a });
    }

    /// Takes out an inner node. Its neighbours share its momentum.
    pub fn remove(&mut self, index: usize) {
        let Node { velocity, rest: after, .. } = self.nodes[index];
        for (neighbour, gained) in [(index - 1, after), (index + 1, self.nodes[index - 1].rest)] {
            let (own, gained) = (self.share(neighbour), gained.max(0.0) / 2.0);
            if gained > 0.0 {
                self.nodes[neighbour].velocity = self.nodes[neighbour].velocity.lerp(velocity, gained / (own + gained));
            }
        }
        self.nodes.remove(index);
        self.nodes[index - 1].rest += after;
    }

    /// Cuts it in the middle of a segment, and returns the part beyond.
    pub fn cut(&mut self, segment: usize) -> Self {
        let middle = self.nodes[segment].position + self.line(segment) / 2.0;
        self.insert(segment, Node::particle(middle, DVec3::ZERO));
        self.nodes.iter_mut().for_each(|node| (node.tension, node.flow.force, node.flow.is_stuck) = (0.0, 0.0, false));
        let beyond = Self { nodes: self.nodes[segment + 1..].to_vec() };
        self.nodes.truncate(segment + 2);
        self.nodes[segment + 1].rest = 0.0;
        beyond
    }
}
