//! Keeps a strand's particles about evenly spaced, as the cable flows into some spans and out of others.

use glam::DVec3;

use super::node::{HoldKind, Node};
use super::strand::{Stock, Strand};
use super::surroundings::Surroundings;
use crate::physics::tuning::{BUCKLING_KINK, MERGE_LENGTH, MERGE_LOSS, SPLIT_LENGTH};

impl Strand {
    /// `duration` is the time (s) for which the cable may go on flowing before the next call.
    pub(super) fn remesh(&mut self, around: &Surroundings, stock: &Stock, duration: f64) {
        if !stock.has_mass() {
            return;
        }
        self.unthread_free_ends(stock, duration);
        let mut index = 1;
        while index < self.segment_count() {
            if self.nodes[index].is_free()
                && !self.try_to_bend(index, around, stock, duration)
                && self.is_crowded(index, stock, duration)
            {
                let is_pinched = self.nodes[index].touches.iter().all(Option::is_some);
                if self.is_due(index, duration) || !is_pinched && self.is_corner_clear(index, around) {
                    index += self.cut_corner(index, around, stock);
                    continue;
                }
            }
            index += 1;
        }
        let mut segment = 0;
        while segment < self.segment_count() {
            if self.nodes[segment].rest > SPLIT_LENGTH * stock.spacing {
                let middle = self.nodes[segment].position + self.line(segment) / 2.0;
                self.insert(segment, Node::particle(middle, DVec3::ZERO));
            } else {
                self.start_buckling(segment);
                segment += 1;
            }
        }
    }

    /// Whether a particle is too near a neighbour.
    fn is_crowded(&self, index: usize, stock: &Stock, duration: f64) -> bool {
        let is_straight = || {
            let [before, after] = [index - 1, index].map(|segment| self.line(segment));
            before.length() + after.length() - (before + after).length() < MERGE_LOSS * stock.spacing
        };
        let is_short = |segment: usize, other: usize| {
            self.nodes[segment].rest < MERGE_LENGTH * stock.spacing
                && (!self.nodes[other].is_free()
                    || 2.0 * self.share(index) < SPLIT_LENGTH * stock.spacing && is_straight())
        };
        is_short(index - 1, index - 1) || is_short(index, index + 1) || self.is_due(index, duration)
    }

    /// Whether a particle is about to flow into a station.
    fn is_due(&self, index: usize, duration: f64) -> bool {
        let [before, after] = [index - 1, index + 1].map(|index| self.nodes[index].flow.speed);
        (self.nodes[index - 1].rest + 2.0 * before.min(0.0) * duration)
            .min(self.nodes[index].rest - 2.0 * after.max(0.0) * duration)
            < 1e-5
    }

    /// Makes a particle a bend, if the cable passes round the one shape that it presses on, and it is either crowded or
    /// pressed there by more than its weight.
    fn try_to_bend(&mut self, index: usize, around: &Surroundings, stock: &Stock, duration: f64) -> bool {
        let [Some(touch), None] = self.nodes[index].touches else { return false };
        let weight = stock.mass_per_length * self.share(index) * stock.gravity.length();
        let is_needed = self.nodes[index].tension * BUCKLING_KINK > weight || self.is_crowded(index, stock, duration);
        let Some(obstacle) = around.obstacle(touch.collider).filter(|_| is_needed) else { return false };
        let (distance, normal) = obstacle.distance(self.nodes[index].position);
        let is_bent = distance < around.radius + obstacle.tolerance
            && self.pressure(index, normal) > BUCKLING_KINK
            && self.normal_force(index, normal, stock) > 0.0
            && ![index - 1, index + 1].into_iter().any(|other| self.is_free_end(other));
        if is_bent {
            self.bend_round(index, obstacle, normal, around, stock);
        }
        is_bent
    }

    fn is_free_end(&self, index: usize) -> bool {
        (index == 0 || index == self.segment_count()) && self.nodes[index].is_free()
    }

    /// Frees the pulley or bend that a broken end has reached.
    fn unthread_free_ends(&mut self, stock: &Stock, duration: f64) {
        let last = self.segment_count();
        for (end, next, segment) in [(0, 1, 0), (last, last - 1, last - 1)] {
            let node = &self.nodes[next];
            let reach = MERGE_LENGTH * stock.spacing + 2.0 * node.flow.speed.abs() * duration;
            let is_threaded = node.hold.is_some_and(|hold| !matches!(hold.kind, HoldKind::Tie));
            if is_threaded && self.nodes[end].is_free() && self.nodes[segment].rest < reach {
                self.nodes[next].let_go();
            }
        }
    }

    /// Kinks a straight cable at a particle whose segment is being pushed together. The direction varies from one to the next.
    fn start_buckling(&mut self, index: usize) {
        let node = &self.nodes[index];
        if index == 0 || !node.is_free() || node.tension >= 0.0 {
            return;
        }
        let [reaching, leaving] = self.tangents(index);
        let lengths = [index - 1, index].map(|segment| self.line(segment).length());
        if lengths[1] < (1.0 - BUCKLING_KINK) * node.rest && reaching.cross(leaving).length() < BUCKLING_KINK {
            let ((u, v), (sine, cosine)) =
                (leaving.normalize_or(DVec3::Y).any_orthonormal_pair(), (index as f64).sin_cos());
            self.nodes[index].position += (u * cosine + v * sine) * BUCKLING_KINK * lengths[0].min(lengths[1]);
        }
    }
}
