//! Removes errors of length by moving particles and by passing rest length along, never by giving speed.

use glam::{DMat3, DVec3};

use super::chain::axial;
use super::strand::{Scratch, Stock, Strand};
use crate::physics::tuning::{
    CHORD_SLACK, CORRECTED_STRAIN, LIMIT_REACHED, MAX_STRAIN_CORRECTIONS, STRAIN_CORRECTION_WEIGHT,
};

impl Strand {
    /// Moves the particles until no segment is too long, with the held nodes staying where they are.
    pub(super) fn correct_strain(&mut self, stock: &Stock, scratch: &mut Scratch) {
        for _ in 0..MAX_STRAIN_CORRECTIONS {
            let can_move = |&segment: &usize| self.nodes[segment].is_free() || self.nodes[segment + 1].is_free();
            let movable = (0..self.segment_count()).filter(can_move);
            let worst = movable
                .map(|segment| self.stretch(segment, stock) - self.allowed_stretch(segment, stock))
                .fold(0.0, f64::max);
            if worst == 0.0 {
                break;
            }
            self.shorten_segments(worst / stock.spacing, stock, scratch);
            self.straighten_spans(stock);
        }
    }

    /// m: how much longer a segment is than its tension makes it.
    fn stretch(&self, segment: usize, stock: &Stock) -> f64 {
        self.line(segment).length() - stock.stretched(&self.nodes[segment])
    }

    /// m. An elastic segment's length is known only as well as its tension.
    fn allowed_stretch(&self, segment: usize, stock: &Stock) -> f64 {
        CORRECTED_STRAIN * stock.spacing + stock.stretched(&self.nodes[segment]) - self.nodes[segment].rest
    }

    /// Draws each span that is too long as a whole toward its chord. Newton's method is slow for one that is nearly straight.
    fn straighten_spans(&mut self, stock: &Stock) {
        let mut from = 0;
        while let Some([first, last]) = self.next_held_span(from) {
            let (ends, segments) = ([first, last].map(|index| self.nodes[index].position), first..last);
            let excess: f64 =
                segments.clone().map(|own| self.stretch(own, stock) - self.allowed_stretch(own, stock) / 2.0).sum();
            let length: f64 = segments.clone().map(|segment| self.line(segment).length()).sum();
            let rest: f64 = self.nodes[segments].iter().map(|node| node.rest).sum();
            if excess > 0.0 && rest > 0.0 {
                // The length beyond the chord goes as the square of the sag.
                let (kept, mut along) =
                    ((1.0 - excess / (length - ends[0].distance(ends[1]))).clamp(0.0, 1.0).sqrt(), 0.0);
                for index in first + 1..last {
                    along += self.nodes[index - 1].rest / rest;
                    self.nodes[index].position = ends[0].lerp(ends[1], along).lerp(self.nodes[index].position, kept);
                }
            }
            from = last;
        }
    }

    /// The held nodes on both sides of the first particles past the node `from`.
    fn next_held_span(&self, from: usize) -> Option<[usize; 2]> {
        let first = (from..self.segment_count())
            .find(|&index| !self.nodes[index].is_free() && self.nodes[index + 1].is_free())?;
        Some([first, (first + 1..self.nodes.len()).find(|&index| !self.nodes[index].is_free())?])
    }

    /// Takes one Newton step on the squared stretches. It is damped sideways by the `worst` strain, so that it cannot overshoot.
    fn shorten_segments(&mut self, worst: f64, stock: &Stock, Scratch { chain, shifts, .. }: &mut Scratch) {
        let nodes = &self.nodes;
        let (stretch, allowed) =
            (|segment| self.stretch(segment, stock), |segment| self.allowed_stretch(segment, stock));
        // A particle that is linked to nothing stands before the first node and after the last, so that all are eliminated.
        let count = nodes.len() + 2;
        let particle = |index: usize| {
            let is_held = nodes.get(index.wrapping_sub(1)).is_some_and(|node| !node.is_free());
            (DMat3::IDENTITY * if is_held { STRAIN_CORRECTION_WEIGHT.powi(3) } else { 1.0 }, DVec3::ZERO)
        };
        let link = |index: usize| {
            let segment = index.wrapping_sub(1);
            if segment >= self.segment_count() || stretch(segment) < -allowed(segment) - worst * stock.spacing {
                return (DMat3::ZERO, DVec3::ZERO);
            }
            let ((tangent, length), stretch) = (self.line(segment).normalize_and_length(), stretch(segment));
            let across = (stretch.max(0.0) / (length + LIMIT_REACHED)).max(worst / 4.0).min(1.0);
            (
                axial(tangent, 1.0, across) * STRAIN_CORRECTION_WEIGHT,
                tangent * stretch.max(0.0) * STRAIN_CORRECTION_WEIGHT,
            )
        };
        chain.condense(0..count, particle, link);
        shifts.clear();
        shifts.resize(count, DVec3::ZERO);
        chain.expand(0..count, shifts);
        let moved = self.nodes.iter_mut().zip(&shifts[1..]).filter(|(node, _)| node.is_free());
        moved.for_each(|(node, shift)| node.position += *shift);
    }

    /// Gives the segments inside each wrap their true lengths, since a wrap does not stretch, and lets a span that is too short draw on its neighbours.
    pub fn even_out(&mut self, stock: &Stock) {
        let mut from = 0;
        while let Some(station) = self.next_station(from) {
            from = station.end;
            let (first, last) = (station.start, station.end - 1);
            let mut surplus = 0.0;
            for segment in first..last {
                let rest = self.line(segment).length();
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

    /// Passes each span's shortfall to the next through a station that lets the cable run or has to, and then back again.
    fn pass_on_shortfalls(&mut self) {
        let last = self.segment_count();
        for is_forward in [true, false] {
            let (mut start, node_at) = (None, |step: usize| if is_forward { step } else { last - step });
            for (step, index) in (0..=last).map(node_at).enumerate() {
                if self.nodes[index].is_free() {
                    continue;
                }
                // No motion can shorten a span whose ends are on one body.
                let body = |index: usize| self.nodes[index].hold.map(|hold| hold.body);
                let must_run = |from: usize| self.nodes[index].bend().is_some() && body(from) == body(index);
                let Some(from) =
                    start.replace(index).filter(|&from| step < last && (self.runs_through(index) || must_run(from)))
                else {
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
