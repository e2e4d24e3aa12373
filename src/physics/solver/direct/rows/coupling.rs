//! The rows of a coupling, which holds a weighted sum of joints' coordinates.
//!
//! Symbols: qᵢ is a coordinate of a joint, with the Jacobian Jᵢ that `joint` gives it, and fᵢ is its factor. s is how far the
//! coupling has slipped, and b is its backlash. Each Jᵢ acts on both bodies of its joint, so a housing takes the reaction.
//!
//! ```text
//! tight   C = Σ fᵢ·qᵢ − offset − s = 0     J = Σ fᵢ·Jᵢ     |force| ≤ max force
//! loose   b/2 + C ≥ 0 with J,  and b/2 − C ≥ 0 with −J     0 ≤ force ≤ max force
//! ```
//!
//! While a force is at its bound, s takes up what C would gain.

use std::ops::Range;

use glam::DVec3;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use crate::geometry::Pose;
use crate::physics::constraints::coupling::{CouplingLaw, CouplingState};
use crate::physics::constraints::joint_frame::{JointFrame, JointMounting};
use crate::physics::constraints::load::Load;
use crate::physics::constraints::set::Constraints;
use crate::physics::handles::CouplingId;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::{Purpose, Rigidity, Row, Stage};
use crate::physics::solver::direct::solver_body::SolverBodies;
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{BLOW_TIME, LIMIT_CLOSED, LIMIT_REACHED, MAX_SPARSE_COUPLING_TERMS};

struct Term {
    bodies: [usize; 2],
    mounting: JointMounting,
    frame: JointFrame,
    axis: usize,
    factor: f64,
}

impl Term {
    fn jacobian(&self) -> [JacobianBlock; 2] {
        let gradient = self.frame.gradient(self.axis) * self.factor;
        [(0, -gradient), (1, gradient)].map(|(side, gradient)| match self.axis {
            ..3 => JacobianBlock::along(self.bodies[side], self.frame.arms[side], gradient),
            _ => JacobianBlock { body: self.bodies[side], jacobian: block::join(DVec3::ZERO, gradient) },
        })
    }

    /// Its joint's frame at the `poses` to which the system's velocities have led in `duration`.
    fn moved(&self, poses: [&Pose; 2], system: &System, duration: f64) -> JointFrame {
        let [a, b] = self.bodies.map(|body| block::split(system.velocity_of(body)).1);
        self.mounting.measure(poses, self.frame.twist_after((b - a) * duration))
    }
}

pub struct CouplingRows {
    id: CouplingId,
    terms: Vec<Term>,
    law: CouplingLaw,
    offset: f64,
    state: CouplingState,
    /// The impulse of its effort so far in this step, and the largest size of that effort.
    impulse: f64,
    peak: f64,
    /// One row if it is tight. If it is loose, one for each flank, with the signs in `FLANKS`.
    rows: Range<usize>,
    /// Seconds for which the solved velocities will move the bodies.
    position_dt: f64,
}

const FLANKS: [f64; 2] = [1.0, -1.0];

impl CouplingRows {
    /// A `spare` coupling from an earlier step gives it its list, so that it need not allocate.
    pub fn new(id: CouplingId, input: &SolverInput, bodies: &mut SolverBodies, spare: Option<Self>) -> Self {
        let (coupling, mut terms) = (&input.constraints[id], spare.map(|spare| spare.terms).unwrap_or_default());
        terms.clear();
        terms.extend(coupling.terms.iter().zip(&coupling.twists).map(|(term, &twist)| {
            let joint = &input.constraints[term.joint];
            let (ends, places) =
                (input.bodies.pair(joint.def.bodies), joint.def.bodies.map(|id| bodies.place_of(id, input.bodies)));
            let mounting = joint.mounting(ends);
            let frame = mounting.measure(ends.map(|body| &body.motion.frame), twist);
            Term { bodies: places, mounting, frame, axis: term.axis, factor: term.factor }
        }));
        let (law, offset, state) = (coupling.law, coupling.offset, coupling.state);
        Self { id, terms, law, offset, state, impulse: 0.0, peak: 0.0, rows: 0..0, position_dt: 0.0 }
    }

    /// C, for each term's joint in the frame that `frame_of` gives it.
    fn error_with(&self, frame_of: impl Fn(&Term) -> JointFrame) -> f64 {
        let sum: f64 = self.terms.iter().map(|term| term.factor * frame_of(term).coordinates[term.axis]).sum();
        sum - self.offset - self.state.slip
    }

    fn error(&self) -> f64 {
        self.error_with(|term| term.frame)
    }

    fn is_dense(&self) -> bool {
        self.terms.len() > MAX_SPARSE_COUPLING_TERMS
    }

    fn add_row<'a>(&self, system: &'a mut System, sign: f64) -> &'a mut Row {
        let blocks = self.terms.iter().flat_map(Term::jacobian);
        let row =
            system.add_row(blocks.map(|own| JacobianBlock { jacobian: own.jacobian.map(|part| sign * part), ..own }));
        (row.value, row.is_dense) = (self.law.backlash / 2.0 + sign * self.error(), self.is_dense());
        row
    }

    fn add_tight_row(&self, system: &mut System, purpose: Purpose) {
        let (row, most) = (self.add_row(system, 1.0), self.law.max_force);
        match purpose {
            Purpose::Motion(stage) => row.bound(stage, -most, most, self.state.force).equality(purpose),
            Purpose::Impact => {
                (row.low, row.high) = (-most * BLOW_TIME, most * BLOW_TIME);
                row.make_rigid(Rigidity::Joint).target = row.last_rate;
            }
            Purpose::Correction | Purpose::EffectiveMass => row.equality(purpose),
        }
    }

    fn add_flank(&self, system: &mut System, purpose: Purpose, sign: f64) {
        let (row, last_force) = (self.add_row(system, sign), sign * self.state.force);
        match purpose {
            Purpose::Motion(stage) => {
                row.unilateral(purpose, row.value, Rigidity::Joint, last_force.max(0.0));
                row.bound(stage, 0.0, self.law.max_force, last_force);
            }
            Purpose::Correction => _ = row.unilateral(purpose, row.value, Rigidity::Joint, last_force),
            Purpose::Impact if row.value <= LIMIT_CLOSED => {
                row.rebound_unless_parting(0.0, 0.0, Rigidity::Joint);
                row.high = self.law.max_force * BLOW_TIME;
            }
            Purpose::EffectiveMass if last_force > 0.0 => row.equality(purpose),
            Purpose::Impact | Purpose::EffectiveMass => {}
        }
    }

    fn impulse_in(&self, system: &System) -> f64 {
        system.rows[self.rows.clone()].iter().zip(FLANKS).map(|(row, sign)| sign * row.impulse).sum()
    }

    fn follow(&mut self, context: RowContext, system: &System, duration: f64) {
        for term in &mut self.terms {
            term.frame = term.moved(term.bodies.map(|body| &context.bodies[body].motion.frame), system, duration);
        }
    }
}

impl Constraint for CouplingRows {
    fn connect(&self, graph: &mut BodyGraph) {
        if !self.is_dense() {
            graph.couple(self.terms.iter().flat_map(|term| term.bodies));
        }
    }

    fn add_rows(&mut self, _: RowContext, system: &mut System, purpose: Purpose) {
        let first = system.rows.len();
        self.position_dt = if let Purpose::Motion(stage) = purpose { stage.position_dt } else { 1.0 };
        let is_idle = match purpose {
            Purpose::Motion(_) | Purpose::Impact => self.law.max_force == 0.0,
            Purpose::Correction => self.state.is_slipping(&self.law),
            Purpose::EffectiveMass => self.state.is_slipping(&self.law) || self.is_dense(),
        };
        match (is_idle, self.law.backlash > 0.0) {
            (true, _) => {}
            (false, true) => FLANKS.into_iter().for_each(|sign| self.add_flank(system, purpose, sign)),
            (false, false) => self.add_tight_row(system, purpose),
        }
        self.rows = first..system.rows.len();
    }

    fn predict_errors(&self, _: RowContext, frames: &[Pose], system: &System, note: &mut impl FnMut(usize, f64)) {
        if !self.rows.is_empty() {
            let error =
                self.error_with(|term| term.moved(term.bodies.map(|body| &frames[body]), system, self.position_dt));
            self.rows.clone().zip(FLANKS).for_each(|(row, sign)| note(row, self.law.backlash / 2.0 + sign * error));
        }
    }

    fn accumulate_impulse(&mut self, system: &System, duration: f64) {
        let impulse = self.impulse_in(system);
        let effort = (impulse.abs() / duration).min(self.law.max_force);
        (self.impulse, self.peak) = (self.impulse + impulse, self.peak.max(effort));
    }

    fn update_warm_start(&mut self, system: &System, stage: Stage) {
        self.state.force = self.impulse_in(system) / stage.velocity_dt;
    }

    fn after_integration(&mut self, context: RowContext, system: &System, duration: f64) {
        let (before, play) = (self.error(), self.law.backlash / 2.0);
        self.follow(context, system, duration);
        if self.state.is_slipping(&self.law) {
            let after = self.error();
            self.state.slip += after - after.min(before.max(play)).max(before.min(-play));
        }
    }

    fn needs_correction(&self, _: RowContext, _: f64) -> bool {
        !self.state.is_slipping(&self.law) && self.error().abs() > self.law.backlash / 2.0 + LIMIT_REACHED
    }

    fn after_position_correction(&mut self, context: RowContext, system: &System) {
        self.after_integration(context, system, 1.0);
    }

    fn store(&self, constraints: &mut Constraints) {
        let coupling = &mut constraints[self.id];
        coupling.state = self.state;
        coupling.twists.iter_mut().zip(&self.terms).for_each(|(twist, term)| *twist = term.frame.twist());
        coupling.meter.record(Load::along_x(self.impulse), [self.peak, 0.0]);
    }
}
