//! Removes errors of length by moving particles and by passing rest length along, never by giving speed.

use glam::{DMat3, DVec3};

use super::chain::axial;
use super::strand::{Scratch, Stock, Strand};
use crate::physics::tuning::{CHORD_SLACK, CORRECTED_STRAIN, LIMIT_REACHED, STRAIN_CORRECTION_WEIGHT};

impl Strand {
    /// Takes one Newton step on the squared stretches, with the held nodes staying where they are.
    pub(super) fn correct_strain(&mut self, stock: &Stock, Scratch { chain, shifts, .. }: &mut Scratch) {
        let nodes = &self.nodes;
        let stretch = |segment: usize| self.line(segment).length() - stock.stretched(&nodes[segment]);
        // An elastic segment's strain is known only as well as its tension.
        let allowed =
            |segment: usize| CORRECTED_STRAIN * stock.spacing + stock.stretched(&nodes[segment]) - nodes[segment].rest;
        let can_move = |segment: usize| nodes[segment].is_free() || nodes[segment + 1].is_free();
        if !(0..self.segment_count()).any(|segment| can_move(segment) && stretch(segment) > allowed(segment)) {
            return;
        }
        // A particle that is linked to nothing stands before the first node and after the last, so that all are eliminated.
        let count = nodes.len() + 2;
        let particle = |index: usize| {
            let is_held = nodes.get(index.wrapping_sub(1)).is_some_and(|node| !node.is_free());
            (DMat3::IDENTITY * if is_held { STRAIN_CORRECTION_WEIGHT.powi(3) } else { 1.0 }, DVec3::ZERO)
        };
        let link = |index: usize| {
            let segment = index.wrapping_sub(1);
            if segment >= self.segment_count() || stretch(segment) < -allowed(segment) {
                return (DMat3::ZERO, DVec3::ZERO);
            }
            let ((tangent, length), stretch) = (self.line(segment).normalize_and_length(), stretch(segment));
            let across = if stretch > 0.0 { (stretch / length).min(1.0) } else { 0.0 };
            (axial(tangent, 1.0, across) * STRAIN_CORRECTION_WEIGHT, tangent * stretch * STRAIN_CORRECTION_WEIGHT)
        };
        chain.condense(0..count, particle, link);
        shifts.clear();
        shifts.resize(count, DVec3::ZERO);
        chain.expand(0..count, shifts);
        let moved = self.nodes.iter_mut().zip(&shifts[1..]).filter(|(node, _)| node.is_free());
        moved.for_each(|(node, shift)| node.position += *shift);
    }

    /// Gives the segments inside each wrap their true lengths, and lets a span that is too short draw on its neighbours.
    pub fn even_out(&mut self, stock: &Stock) {
        let mut from = 0;
        while let Some(station) = self.next_station(from) {
            from = station.end;
            let (first, last) = (station.start, station.end - 1);
            let mut surplus = 0.0;
            for segment in first..last {
                let rest = self.line(segment).length() / (1.0 + self.nodes[segment].tension.max(0.0) / stock.stiffness);
                surplus += std::mem::replace(&mut self.nodes[segment].rest, rest) - rest;
            }
            if first < last {
                // A side that has just been stretched or slackened by the same change takes it back.
                let slack = |segment: usize| stock.stretched(&self.nodes[segment]) - self.line(segment).length();
                let to_first =
                    ((surplus + slack(last) - slack(first - 1)) / 2.0).clamp(surplus.min(0.0), surplus.max(0.0));
                self.nodes[first - 1].rest += to_first;
                self.nodes[last].rest += surplus - to_first;
            }
        }
        if stock.stiffness.is_infinite() {
            self.pass_on_shortfalls();
        }
    }

    /// m: how much longer the straight line between two nodes is than the cable between them, beyond what is left alone.
    pub fn shortfall(&self, [from, to]: [usize; 2]) -> f64 {
        let rest: f64 = self.nodes[from..to].iter().map(|node| node.rest).sum();
        let allowed = if to > from + 1 { CHORD_SLACK / 2.0 } else { 0.0 };
        self.nodes[from].position.distance(self.nodes[to].position) - rest - allowed
    }

    /// Passes each span's shortfall to the next through a station that lets the cable run, and then back again.
    fn pass_on_shortfalls(&mut self) {
        let last = self.segment_count();
        for is_forward in [true, false] {
            let (mut start, node_at) = (None, |step: usize| if is_forward { step } else { last - step });
            for (step, index) in (0..=last).map(node_at).enumerate() {
                if self.nodes[index].is_free() {
                    continue;
                }
                let Some(from) = start.replace(index).filter(|_| step < last && self.runs_through(index)) else {
                    continue;
                };
                let shortfall = self.shortfall([from.min(index), from.max(index)]);
                if shortfall > LIMIT_REACHED {
                    let [own, next] = if is_forward { [index - 1, index] } else { [index, index - 1] };
                    self.nodes[own].rest += shortfall;
                    self.nodes[next].rest -= shortfall;
                }
            }
        }
    }
}
