//! How a strand's nodes are grouped for the solver, and where each finds its velocity in the system.

use std::ops::Range;

use glam::DVec3;

use super::capstan::Capstan;
use super::segment::Segment;
use super::touching::Touching;
use crate::physics::cable::chain::Chain;
use crate::physics::cable::strand::{Stock, Strand};
use crate::physics::cable::surroundings::Surroundings;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::system::{JacobianBlock, System};

/// What all the strands of one cable share in a step.
#[derive(Default)]
pub struct Frame {
    pub around: Surroundings,
    /// By host: the index of its solver body.
    pub slots: Vec<usize>,
    pub stock: Stock,
    /// Seconds: the rope's own.
    pub damping: f64,
    /// The bit of its collision channel.
    pub channel: u32,
    /// kg: the heaviest thing that it may have to hold.
    pub load: f64,
    /// kg: the weight of the row of a segment that does not stretch.
    pub rigid_weight: f64,
}

/// One number of an auxiliary block of the system.
#[derive(Clone, Copy)]
pub struct Unknown {
    pub block: usize,
    pub part: usize,
}

impl Unknown {
    pub fn term(self, factor: f64) -> JacobianBlock {
        let mut jacobian = [0.0; 6];
        jacobian[self.part] = factor;
        JacobianBlock { body: self.block, jacobian }
    }

    pub fn value(self, system: &System) -> f64 {
        system.velocity_of(self.block)[self.part]
    }
}

/// Where a node's velocity comes from.
#[derive(Clone, Copy, Default)]
pub enum Place {
    /// It is inside a run, and has been eliminated.
    #[default]
    Inner,
    /// It is the first (0) or the last (1) particle of a run, and has that half of the run's block.
    Outer { block: usize, half: usize },
    /// `arm` runs from the centre of mass of the solver body `slot`, in world axes, and `local_arm` in the body's own.
    Held { slot: usize, arm: DVec3, local_arm: DVec3, flow: Option<Unknown> },
}

impl Place {
    /// The term that measures its velocity along `direction`, without its flow.
    pub fn along(self, direction: DVec3) -> Option<JacobianBlock> {
        match self {
            Self::Inner => None,
            Self::Outer { block, half: 0 } => {
                Some(JacobianBlock { body: block, jacobian: block::join(direction, DVec3::ZERO) })
            }
            Self::Outer { block, .. } => {
                Some(JacobianBlock { body: block, jacobian: block::join(DVec3::ZERO, direction) })
            }
            Self::Held { slot, arm, .. } => Some(JacobianBlock::along(slot, arm, direction)),
        }
    }

    pub fn flow(self) -> Option<Unknown> {
        if let Self::Held { flow, .. } = self { flow } else { None }
    }
}

/// A tie, a pulley or a wrap.
pub struct Station {
    pub nodes: Range<usize>,
    /// The index of its body among the hosts.
    pub host: usize,
    /// The row of its friction or its winch.
    pub row: Option<usize>,
    pub capstan: Option<Capstan>,
}

/// The segments between two stations, or between one and a broken end.
pub struct Span {
    pub segments: Range<usize>,
    /// The row that holds the straight line from end to end: a span's only row of tension if it has no particles.
    pub chord_row: Option<usize>,
}

/// Particles in a line, of which only the first and the last are in the system.
pub struct Run {
    pub nodes: Range<usize>,
    pub block: usize,
}

/// A segment that has rows in the system: one of tension, and two across it.
pub struct Link {
    pub segment: usize,
    pub row: usize,
    pub across_row: usize,
}

#[derive(Default)]
pub struct StrandRows {
    pub strand: Strand,
    pub stations: Vec<Station>,
    pub spans: Vec<Span>,
    pub runs: Vec<Run>,
    pub links: Vec<Link>,
    /// By node.
    pub places: Vec<Place>,
    /// By node: its latest solved velocity, without its flow.
    pub velocities: Vec<DVec3>,
    pub segments: Vec<Segment>,
    /// Sorted by node.
    pub touchings: Vec<Touching>,
    /// By node, and once more: the index of its first touching.
    pub first_touchings: Vec<usize>,
    pub chain: Chain,
    /// In position correction or an impact: each row, with the spans that it sums.
    pub sections: Vec<(usize, Range<usize>)>,
    /// The rows of links and chords, or of sections.
    pub tension_rows: Range<usize>,
    /// m/s, at the first node.
    pub paying_out: f64,
    /// Seconds: those of the stage for which the rows at hand were made.
    pub velocity_dt: f64,
    pub position_dt: f64,
}

impl StrandRows {
    /// Finds the stations and spans, after the nodes have changed.
    pub fn lay_out(&mut self, Frame { around, slots, .. }: &Frame) {
        let Self { strand, stations, spans, places, .. } = self;
        stations.clear();
        spans.clear();
        places.clear();
        places.resize(strand.nodes.len(), Place::Inner);
        let mut reached = 0;
        let mut add_span =
            |segments: Range<usize>| spans.extend((!segments.is_empty()).then_some(Span { segments, chord_row: None }));
        for nodes in strand.stations() {
            add_span(reached..nodes.start);
            reached = nodes.end - 1;
            let host = strand.nodes[reached].hold.map_or(0, |hold| around.host_index(hold.body));
            let frame = &around.hosts[host].motion.frame;
            for index in [nodes.start, reached] {
                let arm = strand.nodes[index].position - frame.position;
                places[index] = Place::Held { slot: slots[host], arm, local_arm: frame.local_vector(arm), flow: None };
            }
            stations.push(Station { nodes, host, row: None, capstan: None });
        }
        add_span(reached..strand.segment_count());
    }

    /// The terms of the rate at which the straight line between two nodes shortens.
    pub fn closing_terms(&self, [from, to]: [usize; 2]) -> impl Iterator<Item = JacobianBlock> + use<> {
        let tangent = (self.strand.nodes[to].position - self.strand.nodes[from].position).normalize_or_zero();
        [self.places[from].along(tangent), self.places[to].along(-tangent)].into_iter().flatten()
    }

    /// The terms of the rate at which the cable between two nodes gains slack.
    pub fn slack_terms(&self, ends @ [from, to]: [usize; 2]) -> impl Iterator<Item = JacobianBlock> + use<> {
        let flows =
            [(from, 1.0), (to, -1.0)].map(|(index, sign)| self.places[index].flow().map(|flow| flow.term(sign)));
        self.closing_terms(ends).chain(flows.into_iter().flatten())
    }
}
