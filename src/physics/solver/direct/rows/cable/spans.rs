//! The rows between a cable's stations.
//!
//! A span with no particles is one row, like a plain rope. A span with particles has a row for each segment that joins two
//! blocks, and one more for its chord, which may not be longer than the cable in it. That stops a load at once, however
//! crooked the particles lie. Position correction and impacts have only chords, summed over each *section*, which is the
//! spans that the cable can run between.

use std::ops::Range;

use glam::DVec3;

use super::layout::{Frame, Link, Place, StrandRows};
use crate::geometry::Pose;
use crate::physics::constraints::joint_def::Spring;
use crate::physics::constraints::load::Load;
use crate::physics::solver::direct::row::{Purpose, Rigidity, Row, RowState, Stage};
use crate::physics::solver::direct::solver_body::SolverBody;
use crate::physics::solver::direct::system::System;
use crate::physics::tuning::{
    BREAKING_TIME, CHORD_RIGIDITY, CHORD_SLACK, JOINT_RIGIDITY, LIMIT_CLOSED, LIMIT_REACHED, MAX_SPARSE_ROPE_POINTS,
    SHORTEST_SPRING, TAUT_SAG,
};

/// Keeps a row's weight finite if it has no dynamic body, and small enough that the mass of a flow is not lost beside it.
pub fn weigh<'a>(row: &'a mut Row, frame: &Frame) -> &'a mut Row {
    row.inverse_effective_mass = row.inverse_effective_mass.max(JOINT_RIGIDITY / (CHORD_RIGIDITY * frame.load));
    row
}

impl StrandRows {
    fn ends_of(&self, span: usize) -> [usize; 2] {
        [self.spans[span].segments.start, self.spans[span].segments.end]
    }

    fn is_held_at_both_ends(&self, span: usize) -> bool {
        self.ends_of(span).iter().all(|&index| !self.strand.nodes[index].is_free())
    }

    pub fn add_span_rows(&mut self, frame: &Frame, system: &mut System, stage: Stage) {
        let first = system.rows.len();
        self.links.clear();
        self.sections.clear();
        for span in 0..self.spans.len() {
            self.spans[span].chord_row =
                self.is_held_at_both_ends(span).then(|| self.add_chord_row(span, frame, system, stage));
            for segment in self.spans[span].segments.clone() {
                let row = match [self.places[segment], self.places[segment + 1]] {
                    [Place::Inner, _] | [_, Place::Inner] => continue,
                    [Place::Outer { block: a, .. }, Place::Outer { block: b, .. }] if a == b => continue,
                    [Place::Held { .. }, Place::Held { .. }] => system.rows.len() - 1,
                    _ => self.add_segment_row(segment, frame, system, stage),
                };
                self.links.push(Link { segment, row, across_row: 0 });
            }
        }
        self.tension_rows = first..system.rows.len();
        for link in &mut self.links {
            link.across_row = system.rows.len();
            for across in <[DVec3; 2]>::from(self.segments[link.segment].tangent.any_orthonormal_pair()) {
                let terms = [self.places[link.segment].along(-across), self.places[link.segment + 1].along(across)];
                system.add_row(terms.into_iter().flatten());
            }
        }
        self.update_link_rows(system);
    }

    fn add_chord_row(&self, span: usize, frame: &Frame, system: &mut System, stage: Stage) -> usize {
        let (ends @ [from, to], stiffness) = (self.ends_of(span), frame.stock.stiffness);
        let (nodes, row) = (&self.strand.nodes[from..to], weigh(system.add_row(self.slack_terms(ends)), frame));
        row.value = -self.strand.nodes[from].position.distance(self.strand.nodes[to].position);
        let rest: f64 = nodes.iter().map(|node| node.rest).sum();
        let (length, tension, damping) = match nodes {
            [only] => (rest, only.tension, frame.damping),
            _ => (nodes.iter().map(|node| frame.stock.stretched(node)).sum::<f64>() + CHORD_SLACK, 0.0, 0.0),
        };
        if stiffness.is_finite()
            && to == from + 1
            && [from, to].iter().any(|&end| end > 0 && self.places[end].flow().is_some())
        {
            // A flow may have no mass, and is then stable only under a damper that is wholly implicit.
            let segment = &self.segments[from];
            (row.weight, row.target, row.curvature_fraction) = (segment.weight, -segment.target, 1.0);
            row.bound(stage, 0.0, f64::INFINITY, tension);
        } else if stiffness.is_finite() {
            let stiffness = stiffness / rest.max(SHORTEST_SPRING);
            let gap = if nodes.len() > 1 { (length + row.value).max(0.0) } else { length + row.value };
            row.unilateral_spring(stage, Spring { stiffness, damping: damping * stiffness }, gap, tension);
        } else {
            row.unilateral(Purpose::Motion(stage), length + row.value, Rigidity::Joint, tension);
        }
        system.rows.len() - 1
    }

    fn add_segment_row(&self, index: usize, frame: &Frame, system: &mut System, stage: Stage) -> usize {
        let (segment, row) = (&self.segments[index], system.add_row(self.slack_terms([index, index + 1])));
        (row.weight, row.low) = (segment.weight, segment.least);
        row.multiplier = self.strand.nodes[index].tension * stage.velocity_dt;
        row.rigid_weight = if frame.stock.stiffness.is_finite() { 0.0 } else { segment.weight };
        row.state = if segment.is_buckled { RowState::AtLower } else { RowState::Active };
        system.rows.len() - 1
    }

    /// Gives the links' rows the latest curvatures and sideways laws.
    pub fn update_link_rows(&self, system: &mut System) {
        for &Link { segment: index, row, across_row } in &self.links {
            let segment = &self.segments[index];
            if self.strand.nodes[index..=index + 1].iter().any(|node| node.is_free()) {
                system.rows[row].target = segment.curvature - segment.target;
            }
            let directions = <[DVec3; 2]>::from(segment.tangent.any_orthonormal_pair());
            for (row, across) in system.rows[across_row..].iter_mut().zip(directions) {
                (row.weight, row.target) = (segment.across(), segment.swing.dot(across));
            }
        }
        system.factored = false;
    }

    /// The ranges of spans that the cable can run between, unless a broken end lets it run out.
    fn find_sections(&self) -> impl Iterator<Item = Range<usize>> {
        let mut from = 0;
        let all = std::iter::from_fn(move || {
            let last =
                (from..self.spans.len()).find(|&span| !self.strand.runs_through(self.spans[span].segments.end))?;
            Some(std::mem::replace(&mut from, last + 1)..last + 1)
        });
        all.filter(|spans| spans.clone().all(|span| self.is_held_at_both_ends(span)))
    }

    fn shortfall(&self, spans: Range<usize>) -> f64 {
        spans.map(|span| self.strand.shortfall(self.ends_of(span))).sum()
    }

    pub fn is_overstretched(&self) -> bool {
        self.find_sections().any(|spans| self.shortfall(spans) > LIMIT_REACHED)
    }

    /// `winch` is the speed (m/s) at which the first node pays out, and the force (N) at which it slips.
    pub fn add_section_rows(&mut self, frame: &Frame, system: &mut System, purpose: Purpose, winch: (f64, f64)) {
        let (first, mut sections) = (system.rows.len(), std::mem::take(&mut self.sections));
        sections.clear();
        // An elastic cable takes no part, since a spring has no time to answer a blow.
        let takes_part = frame.stock.stiffness.is_infinite() && !matches!(purpose, Purpose::EffectiveMass);
        for spans in self.find_sections().filter(|_| takes_part) {
            let (gap, tension) =
                (-self.shortfall(spans.clone()), self.strand.nodes[self.ends_of(spans.start)[0]].tension);
            let sagging = spans.clone().filter(|&span| tension > 0.0 && self.spans[span].segments.len() > 1);
            let sag: f64 = sagging
                .map(|span| CHORD_SLACK + TAUT_SAG * self.chord(span, |index| self.strand.nodes[index].position))
                .sum();
            if matches!(purpose, Purpose::Impact) && gap > LIMIT_CLOSED + sag {
                continue;
            }
            let row =
                weigh(system.add_row(spans.clone().flat_map(|span| self.closing_terms(self.ends_of(span)))), frame);
            row.is_dense = spans.len() >= MAX_SPARSE_ROPE_POINTS;
            row.value =
                -spans.clone().map(|span| self.chord(span, |index| self.strand.nodes[index].position)).sum::<f64>();
            if let Purpose::Impact = purpose {
                let (paying_out, drum_holds) =
                    if self.ends_of(spans.start)[0] == 0 { winch } else { (0.0, f64::INFINITY) };
                row.rebound_unless_parting(-paying_out, 0.0, Rigidity::Joint);
                row.high = drum_holds * BREAKING_TIME;
            } else {
                row.unilateral(purpose, gap, Rigidity::Joint, if gap > LIMIT_CLOSED { 0.0 } else { tension });
            }
            sections.push((system.rows.len() - 1, spans));
        }
        self.links.clear();
        self.spans.iter_mut().for_each(|span| span.chord_row = None);
        (self.sections, self.tension_rows, self.velocity_dt) = (sections, first..system.rows.len(), 0.0);
    }

    fn chord(&self, span: usize, position: impl Fn(usize) -> DVec3) -> f64 {
        let [from, to] = self.ends_of(span).map(position);
        from.distance(to)
    }

    pub fn predict_errors(&self, frames: &[Pose], system: &System, note: &mut impl FnMut(usize, f64)) {
        let position = |index: usize| match self.places[index] {
            Place::Held { slot, local_arm, .. } => frames[slot].point(local_arm),
            _ => self.strand.nodes[index].position,
        };
        let flow = |index: usize| self.places[index].flow().map_or(0.0, |flow| flow.value(system));
        for (span, row) in self.spans.iter().enumerate().filter_map(|(span, own)| Some((span, own.chord_row?))) {
            let [from, to] = self.ends_of(span);
            note(row, (flow(from) - flow(to)) * self.position_dt - self.chord(span, position));
        }
        for (row, spans) in &self.sections {
            note(*row, -spans.clone().map(|span| self.chord(span, position)).sum::<f64>());
        }
    }

    /// N·s: what the chord of a span with particles, or the section that it is in, adds to the impulses of its segments.
    fn chord_impulse(&self, span: usize, system: &System) -> f64 {
        let own = &self.spans[span];
        let section = self.sections.iter().find(|(_, spans)| spans.contains(&span)).map(|section| section.0);
        own.chord_row.filter(|_| own.segments.len() > 1).or(section).map_or(0.0, |row| system.rows[row].impulse)
    }

    /// N·s: the impulse of tension in the first or last segment of a span.
    fn impulse_at(&self, span: usize, segment: usize, system: &System) -> f64 {
        let link = self.links.binary_search_by_key(&segment, |link| link.segment);
        link.map_or(0.0, |link| system.rows[self.links[link].row].impulse) + self.chord_impulse(span, system)
    }

    /// The segments at the ends of the spans, each with its span.
    fn outer_segments(&self) -> impl Iterator<Item = (usize, usize)> {
        self.spans
            .iter()
            .enumerate()
            .flat_map(|(index, span)| [(index, span.segments.start), (index, span.segments.end - 1)])
    }

    /// The impulse of tension (N·s) at both ends of each span, with the segment there.
    pub fn tensions(&self, system: &System) -> impl Iterator<Item = (f64, usize)> {
        self.outer_segments().map(|(span, segment)| (self.impulse_at(span, segment, system), segment))
    }

    /// N·s: the pull on its first (0) or last (1) node, which also bears the weight of half a segment.
    pub fn end_impulse(&self, end: usize, frame: &Frame, system: &System) -> f64 {
        let last = self.strand.segment_count();
        let (index, span, segment, sign) = [(0, 0, 0, 1.0), (last, self.spans.len() - 1, last - 1, -1.0)][end];
        let (impulse, inward) =
            (self.impulse_at(span, segment, system), self.strand.line(segment).normalize_or_zero() * sign);
        let weight = frame.stock.gravity * frame.stock.mass_per_length * self.strand.share(index) * self.velocity_dt;
        let pull = inward * impulse + weight;
        if pull.dot(inward) > 0.0 { pull.length() } else { 0.0 }
    }

    pub fn add_geometric_stiffness(&self, bodies: &mut [SolverBody], system: &System, duration: f64) {
        for (count, (span, segment)) in self.outer_segments().enumerate() {
            if let Place::Held { slot, arm, .. } = self.places[segment + count % 2] {
                let force = self.segments[segment].tangent * self.impulse_at(span, segment, system) / duration;
                bodies[slot].add_geometric_stiffness(Load { force, torque: DVec3::ZERO }, arm);
            }
        }
    }
}
