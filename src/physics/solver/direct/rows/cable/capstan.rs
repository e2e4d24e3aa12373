//! The friction of one wrap, by the capstan law (Euler 1769).
//!
//! A cable that is dragged in at the tension T, and turns by θ, leaves at e^(μθ)·T. So the most friction is
//! (e^(μθ) − 1)·T, and some more for the cable's own weight. T depends on the friction in turn, and linearly while nothing
//! else changes state, so the secant method finds the bound in a round or two.

use std::ops::Range;

use super::layout::Frame;
use crate::physics::cable::node::Flow;
use crate::physics::cable::strand::Strand;
use crate::physics::solver::direct::row::{Row, RowState, Stage};
use crate::physics::tuning::{CAPSTAN_TOLERANCE, MAX_CAPSTAN_EXPONENT};

pub struct Capstan {
    /// e^(μθ) − 1
    gain: f64,
    /// N: what the weight and the centrifugal force add to the most friction, when the cable flows forward and when it flows back.
    weighted: [f64; 2],
    /// See [`Flow::feedback`].
    feedback: f64,
    /// The size of the friction (N·s) in the last round, and by how much that was short of the most.
    last: Option<(f64, f64)>,
}

impl Capstan {
    /// `None` unless the station of these `nodes` is a wrap with friction.
    pub fn of(strand: &Strand, nodes: Range<usize>, Frame { around, stock, .. }: &Frame) -> Option<Self> {
        let (mut growth, mut forward, mut back, mut downhill, mut is_rough) = (1.0, 0.0, 0.0, 0.0, false);
        let (mut reaching, mut known) = (strand.tangents(nodes.start)[0], None);
        for index in nodes.clone() {
            let (collider, bend) = strand.nodes[index].bend()?;
            let friction = match known {
                Some((id, friction)) if id == collider => friction,
                _ => known.insert((collider, around.obstacle(collider)?.friction)).1,
            };
            let leaving = strand.line(index).normalize_or(reaching);
            let turn = 2.0 * (reaching.distance(leaving) / 2.0).min(1.0).asin();
            let own = (friction * turn).exp().min(MAX_CAPSTAN_EXPONENT.exp() / growth);
            if stock.has_mass() {
                let weight = stock.gravity * stock.mass_per_length;
                let along = [(index - 1, reaching), (index, leaving)]
                    .map(|(segment, tangent)| weight.dot(tangent) * strand.nodes[segment].rest / 2.0);
                let rubbing = -friction
                    * weight.dot(around.to_world(collider.body, bend.normal))
                    * strand.share(index)
                    * (1.0 + own)
                    / 2.0;
                forward = (forward - along[0]) * own + rubbing - along[1];
                back += growth * (along[1] * own + rubbing + along[0]);
                downhill += along[0] + along[1];
            }
            (growth, reaching, is_rough) = (growth * own, leaving, is_rough || friction > 0.0);
        }
        let (gain, Flow { speed, feedback, .. }) = (growth - 1.0, strand.nodes[nodes.start].flow);
        let flung = gain * stock.mass_per_length * speed * speed;
        is_rough.then_some(Self {
            gain,
            weighted: [forward + downhill - flung, back - downhill - flung],
            feedback: feedback.min(gain),
            last: None,
        })
    }

    pub fn feedback(&self) -> f64 {
        self.feedback
    }

    /// Gives the row of the flow its law. A wrap that held is first tried with no bound.
    pub fn start(&self, row: &mut Row, flow: &Flow, stage: Stage) {
        let most = if flow.is_stuck { f64::INFINITY } else { flow.force.abs() };
        row.motor(stage, 0.0, flow.force).bound(stage, -most, most, flow.force).curvature_fraction = 0.0;
    }

    /// Corrects the bound by the impulses of tension on its two `sides`. Returns whether to solve again.
    pub fn update(&mut self, row: &mut Row, sides: [f64; 2], duration: f64) -> bool {
        let (size, holds) = (row.impulse.abs(), row.state == RowState::Active && row.impulse.abs() < row.high);
        let is_forward = if row.impulse == 0.0 { row.residual > 0.0 } else { row.impulse < 0.0 };
        let side = usize::from(!is_forward);
        let shortfall = (self.gain * sides[side] + self.weighted[side] * duration).max(0.0) - size;
        let tolerance = CAPSTAN_TOLERANCE * sides[0].max(sides[1]) + 1e-12;
        if shortfall > -tolerance && (holds || shortfall < tolerance) {
            return false;
        }
        if let Some((last_size, last_shortfall)) = self.last.filter(|last| (last.0 - size).abs() > 1e-6 * tolerance) {
            self.feedback = ((last_shortfall - shortfall) / (size - last_size) - 1.0).clamp(0.0, self.gain);
        }
        let most = (size + shortfall / (1.0 + self.feedback)).max(0.0);
        (row.low, row.high, self.last) = (-most, most, Some((size, shortfall)));
        if holds || size == 0.0 {
            row.state = if is_forward { RowState::AtLower } else { RowState::AtUpper };
        }
        true
    }
}
