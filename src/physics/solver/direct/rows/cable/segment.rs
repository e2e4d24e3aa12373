//! The law of one segment in one stage.
//!
//! With Δv the velocity of its second end over its first, and Δv⊥ the part of that across it, it gives its first end
//!
//! ```text
//! along    λ = max(weight·(t·Δv + curvature − target), least)
//! across   ν·(Δv⊥ − spin × segment),  ν = duration·damping·T/length
//! ```
//!
//! The second is the rope's internal friction. It is implicit, so a light cable is stable under any tension T. It is measured
//! against the span's own spin, so it does not slow a swing.

use glam::DVec3;

use super::layout::Frame;
use crate::physics::cable::chain::{Linear, axial};
use crate::physics::cable::node::Node;
use crate::physics::solver::direct::row::Stage;
use crate::physics::tuning::{
    LEAST_BUCKLING_ACCELERATION, LEAST_SIDEWAYS_DAMPING, LIMIT_REACHED, MAX_SEGMENT_CURVATURE, MAX_SIDEWAYS_DAMPING,
    MAX_STRETCH_RECOVERY, SHORTEST_SPRING, SHORTEST_TAUT_LINE, STRETCH_FEEDBACK, VIRTUAL_INERTIA_REQUIRED,
};

#[derive(Clone, Copy, Default)]
pub struct Segment {
    pub tangent: DVec3,
    pub length: f64,
    pub weight: f64,
    /// m/s: how fast it may lengthen.
    pub target: f64,
    /// N·s: the impulse with which it resists being shortened, which is below zero.
    pub least: f64,
    /// m/s: what it gains in the position update beyond t·Δv.
    pub curvature: f64,
    /// Whether its impulse is taken to be the least.
    pub is_buckled: bool,
    /// N: the tension T from which ν follows.
    pub stabilized_tension: f64,
    /// ν/T
    pub across_per_tension: f64,
    /// m/s: the Δv⊥ that is not resisted.
    pub swing: DVec3,
    /// N·s: the latest solved impulse along it, and that with its span's chord.
    pub impulse: f64,
    pub whole_impulse: f64,
}

impl Segment {
    /// For the segment of `node`, which has this `line`. It is `alone` if its span has no particles.
    pub fn new(
        node: &Node,
        line: DVec3,
        alone: bool,
        frame: &Frame,
        Stage { velocity_dt, position_dt, .. }: Stage,
    ) -> Self {
        let (stock, length) = (&frame.stock, line.length());
        let (gap, rest, rigid) =
            (node.rest - length, node.rest.max(SHORTEST_SPRING), frame.rigid_weight * velocity_dt / position_dt);
        let least_damping = LEAST_SIDEWAYS_DAMPING * position_dt;
        let (weight, target) = if stock.stiffness.is_finite() {
            // The spring is explicit and its damper implicit, which is stable if the damper acts for over half a substep.
            let damping = frame.damping.max(least_damping);
            ((velocity_dt * damping * stock.stiffness / rest).min(rigid), gap / damping)
        } else if gap > 0.0 {
            (rigid, gap / position_dt)
        } else {
            (rigid, (STRETCH_FEEDBACK * gap / position_dt).max(-MAX_STRETCH_RECOVERY * rest))
        };
        let damping = if alone { least_damping } else { frame.damping.min(MAX_SIDEWAYS_DAMPING).max(least_damping) };
        Self {
            tangent: if length > 0.0 { line / length } else { DVec3::Y },
            length,
            weight,
            target,
            least: -stock.mass_per_length
                * rest
                * stock.gravity.length().max(LEAST_BUCKLING_ACCELERATION)
                * velocity_dt,
            is_buckled: gap > LIMIT_REACHED && node.tension <= 0.0,
            stabilized_tension: node.stabilized_tension,
            across_per_tension: velocity_dt * damping / length.max(SHORTEST_TAUT_LINE),
            ..Self::default()
        }
    }

    /// ν
    pub fn across(&self) -> f64 {
        self.across_per_tension * self.stabilized_tension
    }

    /// Its impulse before clamping, for Δv = `parting`.
    pub fn trial(&self, parting: DVec3) -> f64 {
        self.weight * (self.tangent.dot(parting) + self.curvature - self.target)
    }

    /// The curvature for Δv = `parting`, if its ends also move apart by `veer` (m) on curved paths.
    pub fn curvature_at(&self, parting: DVec3, veer: DVec3, position_dt: f64) -> f64 {
        let across = parting.reject_from_normalized(self.tangent).length_squared() * position_dt * position_dt;
        let along = (self.length + self.tangent.dot(parting) * position_dt).abs();
        let gained = ((along * along + across).sqrt() - along).min(MAX_SEGMENT_CURVATURE * self.length);
        (gained + self.tangent.dot(veer)) / position_dt
    }

    /// Provides for the solved tension if the segment would not be stable with particles of this `mass`. Returns whether it
    /// had to.
    pub fn stabilize(&mut self, mass: f64, Stage { velocity_dt, position_dt, .. }: Stage) -> bool {
        let needed = VIRTUAL_INERTIA_REQUIRED * position_dt * self.whole_impulse / self.length.max(SHORTEST_TAUT_LINE);
        let is_short = needed > mass / 4.0 + self.across();
        if is_short {
            self.stabilized_tension = self.whole_impulse / velocity_dt;
        }
        is_short
    }

    /// Its law with the present guess of whether it has buckled.
    pub fn linear(&self) -> Linear {
        let (weight, impulse) =
            if self.is_buckled { (0.0, self.least) } else { (self.weight, self.trial(DVec3::ZERO)) };
        (axial(self.tangent, weight, self.across()), self.tangent * impulse - self.swing * self.across())
    }
}
