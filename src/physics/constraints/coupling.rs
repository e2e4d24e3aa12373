//! Couplings: a weighted sum of joints' coordinates that is held constant, as by gears, a belt, a rack or a screw.

use super::joint::Joint;
use super::load::LoadMeter;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::handles::{BodyId, JointId, kind};
use crate::physics::tuning::NEARLY_ALL;
use crate::physics::util::arena::{Arena, Stored};

/// One coordinate in the sum. The first term's factor is 1, so that the sum and the effort are in its axis's units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CouplingTerm {
    pub joint: JointId,
    /// X, Y and Z, then the angles about them.
    pub axis: usize,
    /// For each m or rad.
    pub factor: f64,
}

/// How the sum is held, in m and N, or in rad and N·m.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CouplingLaw {
    /// `None` for the sum as it is when the coupling is seated.
    pub offset: Option<f64>,
    /// Above it, the coupling slips. May be infinite.
    pub max_force: f64,
    /// The whole free play, of which half lies on each side of the offset.
    pub backlash: f64,
}

/// What the solver changes.
#[derive(Clone, Copy, Default)]
pub struct CouplingState {
    /// How far the sum has slipped from its offset.
    pub slip: f64,
    /// The effort in the last substep, which is the warm start.
    pub force: f64,
}

impl CouplingState {
    pub fn is_slipping(&self, law: &CouplingLaw) -> bool {
        self.force.abs() >= NEARLY_ALL * law.max_force
    }
}

#[derive(Clone)]
pub struct Coupling {
    pub(in crate::physics) terms: Vec<CouplingTerm>,
    pub(in crate::physics) law: CouplingLaw,
    /// The two bodies of each term's joint.
    pub(in crate::physics) bodies: Vec<BodyId>,
    /// By term: its joint's twist (rad). Whole turns are counted here, since only a hinge that is solved counts its own.
    pub(in crate::physics) twists: Vec<f64>,
    /// The offset in effect.
    pub(in crate::physics) offset: f64,
    pub(in crate::physics) state: CouplingState,
    /// Holds the effort as the force's X.
    pub(in crate::physics) meter: LoadMeter,
}

impl Stored for Coupling {
    type Kind = kind::Coupling;
}

impl Coupling {
    pub(in crate::physics) fn new(
        terms: Vec<CouplingTerm>,
        law: CouplingLaw,
        joints: &Arena<Joint>,
        bodies: &Bodies,
    ) -> Self {
        let (state, meter) = Default::default();
        let mut coupling = Self { terms, law, bodies: Vec::new(), twists: Vec::new(), offset: 0.0, state, meter };
        coupling.seat(joints, bodies);
        coupling
    }

    pub fn terms(&self) -> &[CouplingTerm] {
        &self.terms
    }

    pub fn law(&self) -> CouplingLaw {
        self.law
    }

    /// The mean effort (N or N·m) on the first term's axis over the last step.
    pub fn force(&self) -> f64 {
        self.meter.mean.force.x
    }

    /// The largest size of that effort in any substep of the last step.
    pub fn peak_force(&self) -> f64 {
        self.meter.peak()[0]
    }

    /// The same since it was made.
    pub fn highest_force(&self) -> f64 {
        self.meter.highest()[0]
    }

    /// How far (m or rad) it has slipped, on the first term's axis.
    pub fn slip(&self) -> f64 {
        self.state.slip
    }

    pub(in crate::physics) fn has_joint(&self, id: JointId) -> bool {
        self.terms.iter().any(|term| term.joint == id)
    }

    /// Takes its joints as they stand, after they or their bodies have been placed. Unless it has a stated offset, it
    /// meshes there, in the middle of its backlash.
    pub(in crate::physics) fn seat(&mut self, joints: &Arena<Joint>, bodies: &Bodies) {
        let own = || self.terms.iter().map(|term| &joints[term.joint]);
        self.bodies.clear();
        self.bodies.extend(own().flat_map(|joint| joint.def.bodies));
        self.twists.clear();
        self.twists.extend(own().map(|joint| joint.frame(bodies.pair(joint.def.bodies)).twist()));
        self.offset = self.law.offset.unwrap_or_else(|| self.sum(joints, bodies) - self.state.slip);
    }

    /// Takes new terms and a new law. With the same axes, it stays where it is in its backlash, so that a ratio can change
    /// while it runs.
    pub(in crate::physics) fn redefine(
        &mut self,
        terms: impl Iterator<Item = CouplingTerm> + Clone,
        law: CouplingLaw,
        (joints, bodies): (&Arena<Joint>, &Bodies),
    ) {
        let axis_of = |term: CouplingTerm| (term.joint, term.axis);
        if !terms.clone().map(axis_of).eq(self.terms.iter().copied().map(axis_of)) {
            return *self = Self::new(terms.collect(), law, joints, bodies);
        }
        let before = self.sum(joints, bodies);
        self.terms.iter_mut().zip(terms).for_each(|(old, new)| *old = new);
        (self.law, self.offset) = (law, law.offset.unwrap_or(self.offset + (self.sum(joints, bodies) - before)));
    }

    fn sum(&self, joints: &Arena<Joint>, bodies: &Bodies) -> f64 {
        let parts = self.terms.iter().zip(&self.twists).map(|(term, &twist)| {
            let (joint, ends) = (&joints[term.joint], bodies.pair(joints[term.joint].def.bodies));
            term.factor
                * joint.mounting(ends).measure(ends.map(|body| &body.motion.frame), twist).coordinates[term.axis]
        });
        parts.sum()
    }
}
