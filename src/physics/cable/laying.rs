//! Makes a cable's first nodes: along its route, round the shapes that lie there, and hanging where it has length to spare.

use glam::DVec3;

use super::hanging::{bisect, catenary};
use super::nearby::{is_inside, pierces};
use super::node::{Flow, Hold, HoldKind, Node};
use super::state::{Cable, CableDef};
use super::strand::{Stock, Strand};
use super::surroundings::Surroundings;
use crate::geometry::{Aabb, interleave, path_length};
use crate::physics::collision::broad_phase::{BroadPhase, ColliderId};
use crate::physics::constraints::rope::RopePoint;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::tuning::{CABLE_MARGIN, LIMIT_REACHED, PUSHED_OUT_DEPTH};

impl Cable {
    /// Lays `length` metres from one end of `path` to the other, by way of `route`.
    pub(in crate::physics) fn lay(
        &mut self,
        (def, stock): (&CableDef, &Stock),
        (path, route): (&[RopePoint], &[DVec3]),
        length: f64,
        (bodies, broad_phase): (&Bodies, &BroadPhase),
    ) {
        let outline = outline(path, route, bodies);
        let region = Aabb::of_points(outline.nodes.iter().map(|node| node.position));
        let spare = (length - path_length(outline.nodes.iter().map(|node| node.position))).max(0.0);
        let sag = if stock.has_mass() { (spare * length).sqrt() } else { 0.0 };
        self.nearby.clear();
        self.pierced.clear();
        let region = region.grown(def.radius + CABLE_MARGIN);
        broad_phase.overlapping(&region.grown(sag), |id| {
            if def.meets(&bodies[id.body]) {
                // It sags only downward, and a mesh may have very many triangles to each side.
                let region = region.swept(stock.gravity.normalize_or_zero() * sag);
                id.convex_parts(bodies, &region, |id| self.nearby.push(id));
            }
        });
        self.nearby.sort_unstable_by_key(|id| (id.body.index(), id.index));

        // A coarse route cuts the corners of what it goes round. Without one, there is no telling which way is meant.
        let mut around = Surroundings::default();
        let mut strand = outline.clone();
        let is_tied_inside = |id: &mut ColliderId| {
            outline.nodes.iter().any(|node| !node.is_free() && is_inside(node, *id, bodies, def.radius))
        };
        self.pierced.extend(self.nearby.extract_if(.., is_tied_inside));
        for is_first in [true, false] {
            self.strands = vec![outline.clone()];
            self.list_bodies();
            around.gather(def, &self.bodies, &self.nearby, bodies);
            strand.clone_from(&outline);
            if !(is_first && route.is_empty()) {
                strand.wrap_along_route(&around, stock);
            }
            let is_pierced = |id: &mut ColliderId| is_first && pierces(&strand.nodes, *id, bodies, def.radius);
            self.pierced.extend(self.nearby.extract_if(.., is_pierced));
        }
        strand.share_out(length, stock);
        if stock.has_mass() {
            strand.hang(&around, stock);
        }
        strand.start_moving(&around);
        strand.mark_tested();
        self.strands = vec![strand];
        self.measure();
    }
}

/// The ends, the pulleys and the route's points, in order.
fn outline(path: &[RopePoint], route: &[DVec3], bodies: &Bodies) -> Strand {
    let points: Vec<DVec3> = path.iter().map(|point| bodies[point.body].pose().point(point.anchor)).collect();
    let node = |(position, place): (DVec3, Option<usize>)| {
        let hold = place.map(|place| {
            let kind = if place == 0 || place + 1 == path.len() { HoldKind::Tie } else { HoldKind::Pulley };
            Hold { body: path[place].body, anchor: path[place].anchor, kind }
        });
        Node { hold, ..Node::particle(position, DVec3::ZERO) }
    };
    let mut nodes: Vec<Node> = interleave(&points, route).into_iter().map(node).collect();
    nodes.dedup_by(|next, kept| {
        let is_repeat = (next.is_free() || kept.is_free()) && next.position.distance(kept.position) < LIMIT_REACHED;
        if is_repeat && kept.is_free() {
            *kept = *next;
        }
        is_repeat
    });
    Strand { nodes }
}

impl Strand {
    /// Makes bends of the points that lie on a shape, and adds those that are missing. A weightless cable is also pulled tight.
    fn wrap_along_route(&mut self, around: &Surroundings, stock: &Stock) {
        self.keep_particles_outside(around);
        self.mark_tested();
        for index in 1..self.segment_count() {
            let point = self.nodes[index].position;
            let lies_on = around.near(Aabb::of_points([point]).grown(around.radius)).find_map(|obstacle| {
                let (distance, normal) = obstacle.distance(point);
                let is_near = distance < around.radius + PUSHED_OUT_DEPTH * obstacle.tolerance;
                (is_near && self.pressure(index, normal) > 1e-3).then_some((obstacle, distance, normal))
            });
            if let Some((obstacle, distance, normal)) = lies_on.filter(|_| self.nodes[index].is_free()) {
                self.nodes[index].position += normal * (around.radius - distance);
                self.bend_round(index, obstacle, normal, around, stock);
            }
        }
        self.mark_tested();
        self.catch_on_obstacles(around, stock);
        if !stock.has_mass() {
            while let Some(index) = self.nodes.iter().position(Node::is_free) {
                self.cut_corner(index, around, stock);
            }
            self.release_bends(around, stock);
        }
    }

    /// Gives each segment its rest length. Those outside wraps share what is over or short by the cubes of their lengths,
    /// with which they hang at about the same tension.
    fn share_out(&mut self, length: f64, stock: &Stock) {
        let lengths: Vec<f64> = (0..self.segment_count()).map(|segment| self.line(segment).length()).collect();
        let spare = length - lengths.iter().sum::<f64>();
        let power = if spare > 0.0 && stock.has_mass() { 3 } else { 1 };
        let claim = |segment: usize| if self.is_in_wrap(segment) { 0.0 } else { lengths[segment].powi(power) + 1e-30 };
        let claims: Vec<f64> = (0..lengths.len()).map(claim).collect();
        let total: f64 = claims.iter().sum();
        for ((node, length), claim) in self.nodes.iter_mut().zip(lengths).zip(claims) {
            node.rest = length + spare * claim / total;
        }
    }

    /// Fills the long segments with particles, and lowers them into catenaries as far as the shapes let them.
    fn hang(&mut self, around: &Surroundings, stock: &Stock) {
        let down = stock.gravity.normalize_or(DVec3::NEG_Y);
        let mut nodes = Vec::new();
        for &[first, next] in self.nodes.array_windows() {
            let (ends, count) =
                ([first.position, next.position], (first.rest / stock.spacing).round().max(1.0) as usize);
            let (rest, straight) =
                (first.rest / count as f64, |index: usize| ends[0].lerp(ends[1], index as f64 / count as f64));
            let is_slack = count > 1 && first.rest > ends[0].distance(ends[1]) + LIMIT_REACHED;
            let points =
                if is_slack { catenary(ends, first.rest, count, down) } else { (1..count).map(straight).collect() };
            nodes.push(Node { rest, before: first.position, ..first });
            nodes.extend(points.into_iter().zip(1..).map(|(position, index)| Node {
                position,
                before: straight(index),
                rest,
                ..Node::default()
            }));
        }
        nodes.extend(self.nodes.last().map(|last| Node { before: last.position, ..*last }));
        let (hanging, length) = (Self { nodes }, self.length());
        let lowered = |fraction: f64| {
            let mut strand = hanging.clone();
            strand.nodes.iter_mut().for_each(|node| node.position = node.position.lerp(node.before, 1.0 - fraction));
            strand.keep_particles_outside(around);
            strand.catch_on_obstacles(around, stock);
            strand
        };
        *self = lowered(1.0);
        if self.nodes.iter().map(|node| node.position).ne(hanging.nodes.iter().map(|node| node.position)) {
            let fits = |strand: &Self| path_length(strand.nodes.iter().map(|node| node.position)) <= length;
            if !fits(self) {
                let halve =
                    |fitting: f64, step: f64| if fits(&lowered(fitting + step)) { fitting + step } else { fitting };
                *self = lowered((1..=6).map(|count| 0.5_f64.powi(count)).fold(0.0, halve));
            }
            self.meander(around, stock, down);
        }
    }

    /// Takes up the length that shapes have kept from hanging, by laying the particles that rest on them in waves.
    fn meander(&mut self, around: &Surroundings, stock: &Stock, down: DVec3) {
        let (length, chord) = (self.length(), self.nodes[self.segment_count()].position - self.nodes[0].position);
        let aside = chord.cross(down).try_normalize().unwrap_or(down.any_orthonormal_vector());
        let is_resting = |node: &Node| {
            let mut near = around.near(Aabb::of_points([node.position]).grown(around.radius));
            node.is_free()
                && near.any(|obstacle| obstacle.distance(node.position).0 < around.radius + obstacle.tolerance)
        };
        let wave = |(index, node): (usize, &Node)| {
            let (sine, cosine) = (index as f64 * std::f64::consts::TAU / 12.0).sin_cos();
            if is_resting(node) { aside * sine + aside.cross(down) * cosine / 2.0 } else { DVec3::ZERO }
        };
        let waves: Vec<DVec3> = self.nodes.iter().enumerate().map(wave).collect();
        let waved = |size: f64| self.nodes.iter().zip(&waves).map(move |(node, wave)| node.position + *wave * size);
        let size = bisect([0.0, 4.0 * stock.spacing], |size| path_length(waved(size)) < length);
        self.mark_tested();
        self.nodes.iter_mut().zip(waves).for_each(|(node, wave)| node.position += wave * size);
        self.keep_particles_outside(around);
        self.catch_on_obstacles(around, stock);
        self.share_out(length, &Stock { mass_per_length: 0.0, ..*stock });
    }

    /// Gives each held node its body's velocity, and the particles between them velocities in between.
    fn start_moving(&mut self, around: &Surroundings) {
        let mut last = 0;
        for index in 0..self.nodes.len() {
            let node = &mut self.nodes[index];
            let Some(hold) = node.hold else { continue };
            node.velocity = around.host(hold.body).velocity_at(node.position);
            node.flow = Flow { is_stuck: node.bend().is_some(), ..Flow::default() };
            let [from, to] = [last, index].map(|index| self.nodes[index].velocity);
            for inner in last + 1..index {
                self.nodes[inner].velocity = from.lerp(to, (inner - last) as f64 / (index - last) as f64);
            }
            last = index;
        }
    }
}
