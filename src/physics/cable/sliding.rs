//! Lets bends slide sideways over their shapes, toward the shortest path, as far as friction allows.
//!
//! Bend i moves by uᵢ along the unit vector eᵢ. A row of bends minimises T·Σ|segment| + Σ μ·Nᵢ·|uᵢ|, with the length
//! replaced by a quadratic that is never below it. That is a tridiagonal system for each guess of which bends slide.

use std::ops::Range;

use glam::DVec3;

use super::node::{Hold, HoldKind};
use super::strand::{Stock, Strand};
use super::surroundings::{Obstacle, Surroundings};
use crate::geometry::{Aabb, path_length};
use crate::physics::tuning::{LIMIT_REACHED, MAX_SLIDING_ROUNDS, MAX_SLIDING_SPEED, MAX_SLIDING_TURN};

/// One bend's part in that system. Forces are in N and stiffnesses in N/m.
#[derive(Clone, Copy, Default)]
pub struct Slide {
    direction: DVec3,
    force: f64,
    most_friction: f64,
    /// How friction grows with the shift while it is below the most. A cable that flows creeps sideways under any force.
    grip: f64,
    stiffness: f64,
    /// The stiffness that ties it to the next bend.
    coupling: f64,
    /// The sign of its shift while friction is at the most, and otherwise zero.
    sense: f64,
    pivot: f64,
    shift: f64,
}

impl Strand {
    pub(super) fn slide_bends(&mut self, around: &Surroundings, stock: &Stock, duration: f64, slides: &mut Vec<Slide>) {
        let (mut from, count) = (0, self.nodes.len());
        // A weightless cable has no particles with which to resist a pinch, and may be squeezed out only as far as its slack goes.
        let has_slack = stock.has_mass()
            || path_length(self.nodes.iter().map(|node| node.position)) < self.length() + around.radius / 4.0;
        while let Some(first) = (from..count).find(|&index| self.nodes[index].bend().is_some()) {
            from = (first..count).find(|&index| self.nodes[index].bend().is_none()).unwrap_or(count);
            self.find_slides(first..from, around, stock, duration, slides);
            solve(slides);
            let farthest = slides.iter().map(|slide| slide.shift.abs()).fold(0.0, f64::max);
            let mut fraction = (MAX_SLIDING_SPEED * duration / farthest).min(1.0);
            for (index, slide) in (first..from).zip(&*slides) {
                while self.slides_round_too_far(index, slide.direction * slide.shift * fraction, around) {
                    fraction /= 2.0;
                }
                fraction *= self.fraction_before_wall(index, slide.direction * slide.shift * fraction, around);
            }
            // The material stays where it is along the cable, so no span is stretched. What the path saves goes to both sides.
            let around_them = first - 1..from;
            around_them.clone().for_each(|segment| self.nodes[segment].rest -= self.line(segment).length());
            let mut saved = path_length(self.nodes[first - 1..=from].iter().map(|node| node.position));
            for (index, slide) in (first..from).zip(&*slides) {
                let shift =
                    if farthest > LIMIT_REACHED { slide.direction * slide.shift * fraction } else { DVec3::ZERO };
                self.move_bend(index, shift, around, stock, has_slack);
            }
            for segment in around_them {
                let length = self.line(segment).length();
                (self.nodes[segment].rest, saved) = (self.nodes[segment].rest + length, saved - length);
            }
            [first - 1, from - 1].into_iter().for_each(|segment| self.nodes[segment].rest += saved / 2.0);
        }
    }

    fn find_slides(
        &mut self,
        bends: Range<usize>,
        around: &Surroundings,
        stock: &Stock,
        duration: f64,
        slides: &mut Vec<Slide>,
    ) {
        let outer = [bends.start - 1, bends.end - 1].map(|segment| self.nodes[segment].tension.max(0.0));
        // Without mass only the ratios of forces matter, and a cable that is straight on both sides is as good as taut.
        let is_straight = |segment: usize| self.nodes[segment].rest < self.line(segment).length() + around.radius;
        let is_taut = !stock.has_mass() && [bends.start - 1, bends.end - 1].into_iter().all(is_straight);
        let tension = if is_taut { 1.0 } else { outer[0].midpoint(outer[1]) };
        slides.clear();
        for index in bends {
            let Some((collider, bend)) = self.nodes[index].bend() else { continue };
            let (obstacle, [reaching, leaving]) = (around.obstacle(collider), self.tangents(index));
            let (normal, along) =
                (around.to_world(collider.body, bend.normal), (reaching + leaving).normalize_or_zero());
            let across = normal.cross(along).normalize_or_zero();
            let mut direction = around.to_world(collider.body, bend.edge);
            if let Some(obstacle) = obstacle.filter(|_| direction.dot(across).abs() < 0.2) {
                direction = edge_at(obstacle, self.nodes[index].position, [along, across], around.radius);
                if let Some(Hold { kind: HoldKind::Bend(bend), body, .. }) = &mut self.nodes[index].hold {
                    bend.edge = around.host(*body).motion.frame.local_vector(direction);
                }
            }
            let mass = stock.mass_per_length * self.share(index);
            let force = (leaving - reaching) * tension + stock.gravity * mass;
            let friction = obstacle.map_or(0.0, |obstacle| obstacle.friction) * direction.dot(across).abs();
            let most_friction = friction * (-force.dot(normal)).max(0.0);
            let [before, after] =
                [index - 1, index].map(|segment| tension / self.line(segment).length().max(LIMIT_REACHED));
            if let Some(last) = slides.last_mut() {
                last.coupling = before * last.direction.dot(direction);
            }
            slides.push(Slide {
                direction,
                force: force.dot(direction),
                most_friction,
                grip: most_friction / (self.nodes[index].flow.speed.abs() * duration).max(1e-9),
                stiffness: before + after + mass / (duration * duration) + 1e-12,
                ..Slide::default()
            });
        }
    }

    /// Whether a bend would leave the part of the surface that is nearly flat along `shift`, as over the end of an edge.
    fn slides_round_too_far(&self, index: usize, shift: DVec3, around: &Surroundings) -> bool {
        let bend = self.nodes[index].bend().filter(|_| shift.length() > MAX_SLIDING_TURN * around.radius);
        let Some((obstacle, bend)) = bend.and_then(|(collider, bend)| Some((around.obstacle(collider)?, bend))) else {
            return false;
        };
        let normal = obstacle.distance(self.nodes[index].position + shift).1;
        normal.distance(around.to_world(obstacle.id.body, bend.normal)) > MAX_SLIDING_TURN
    }

    /// How much of `shift` a bend can make before it runs into another shape.
    fn fraction_before_wall(&self, index: usize, shift: DVec3, around: &Surroundings) -> f64 {
        let (node, radius) = (&self.nodes[index], around.radius);
        let Some((own, _)) = node.bend().filter(|_| shift.length() > radius / 4.0) else { return 1.0 };
        let path = [node.position, node.position + shift];
        let stops = around.near(Aabb::of_points(path)).filter(|wall| wall.id != own).filter_map(
            |Obstacle { shape, pose, .. }| {
                let [from, to] = path.map(|point| [pose.local_point(point); 2]);
                shape.sweep_segment(from, to, radius / 2.0).map(|(time, _)| time.max(radius / 4.0 / shift.length()))
            },
        );
        stops.fold(1.0, f64::min)
    }

    /// Moves a bend by about `shift`, keeping it on its own body and outside all others, if it `gives_way` to them.
    fn move_bend(&mut self, index: usize, shift: DVec3, around: &Surroundings, stock: &Stock, gives_way: bool) {
        let (node, radius) = (&mut self.nodes[index], around.radius);
        let Some((collider, _)) = node.bend() else { return };
        let near = around.near(Aabb::of_points([node.position, node.position + shift]).grown(radius + shift.length()));
        let yields_to = |other: &Obstacle| around.obstacle(collider).is_none_or(|own| !own.outranks(other, stock));
        let others =
            near.clone().filter(|obstacle| gives_way && obstacle.id.body != collider.body && yields_to(obstacle));
        let is_inside = |obstacle: &Obstacle, point: DVec3, depth: f64| obstacle.distance(point).0 < radius - depth;
        if shift == DVec3::ZERO && !others.clone().any(|other| is_inside(other, node.position, other.tolerance)) {
            return;
        }
        let own = near.filter(|obstacle| obstacle.id.body == collider.body);
        let seated = |mut point: DVec3, avoids_others: bool| {
            let mut hold = None;
            for _ in 0..3 {
                for other in others.clone().filter(|_| avoids_others) {
                    let (distance, normal) = other.distance(point);
                    point += normal * (radius - distance).max(0.0);
                }
                let nearest = own.clone().map(|own| (own, own.distance(point))).min_by(|a, b| a.1.0.total_cmp(&b.1.0));
                let (obstacle, (distance, normal)) = nearest?;
                point += normal * (radius - distance);
                hold = Some(around.bend_at(obstacle, point, normal));
                if (radius - distance).abs() < obstacle.tolerance / 16.0 {
                    break;
                }
            }
            Some((point, hold))
        };
        let is_pinched = |point: DVec3| others.clone().any(|other| is_inside(other, point, radius / 4.0));
        let free = seated(node.position + shift, true).filter(|&(point, _)| !is_pinched(point));
        if let Some(place) = free.or_else(|| seated(node.position + shift, false)) {
            (node.position, node.hold) = place;
        }
        // Only a particle can press on two bodies at once.
        if stock.has_mass() && free.is_none() {
            node.let_go();
        }
    }
}

/// The direction in which a surface is straight, as along a box's edge or a drum's axis. If the cable runs nearly that way,
/// or the surface is flat, it is the direction `across` the cable.
fn edge_at(obstacle: &Obstacle, point: DVec3, [along, across]: [DVec3; 2], radius: f64) -> DVec3 {
    let [behind, ahead] = [-0.5, 0.5].map(|side| obstacle.distance(point + along * side * radius).1);
    let edge = behind.cross(ahead);
    if edge.length() > 1e-7 && edge.normalize().dot(across).abs() > 0.2 { edge.normalize() } else { across }
}

/// Finds the shifts.
fn solve(slides: &mut [Slide]) {
    for _ in 0..MAX_SLIDING_ROUNDS {
        let mut last = Slide { pivot: 1.0, ..Slide::default() };
        for slide in slides.iter_mut() {
            let carried = last.coupling / last.pivot;
            slide.pivot = slide.stiffness + if slide.sense == 0.0 { slide.grip } else { 0.0 } - carried * last.coupling;
            slide.shift = slide.force - slide.sense * slide.most_friction + carried * last.shift;
            last = *slide;
        }
        let (mut next, mut is_settled) = (0.0, true);
        for slide in slides.iter_mut().rev() {
            slide.shift = (slide.shift + slide.coupling * next) / slide.pivot;
            next = slide.shift;
            let slips = (slide.grip * next).abs() > slide.most_friction && slide.sense * next >= 0.0;
            let sense = if slips { next.signum() } else { 0.0 };
            is_settled &= std::mem::replace(&mut slide.sense, sense) == sense;
        }
        if is_settled {
            break;
        }
    }
}
