//! The rows of a rope, which has one tension T along its whole path.
//!
//! Symbols: the path runs through the points pᵢ, each at the arm rᵢ from its body's centre of mass, and L is the length
//! that is paid out. uᵢ is the sum of the unit vectors from pᵢ toward its neighbours on the path.
//!
//! ```text
//! slack         C = L − Σ |pᵢ₊₁ − pᵢ| ≥ 0       J = (uᵢ, rᵢ × uᵢ) on the body of each point
//! inextensible  0 ≤ T ≤ the winch's max force,  and T > 0 only while C = 0
//! elastic       T = EA/L · (−C − damping·Ċ),  within the same bounds
//! ```
//!
//! The winch changes L, which shifts the row's target. If the drum can slip and the rope has an end, a second row with
//! L = the greatest length holds once all the rope is out.

use std::ops::Range;

use glam::DVec3;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use super::transverse_inertia::TransverseInertia;
use crate::geometry::{Pose, path_length};
use crate::physics::constraints::joint_def::Spring;
use crate::physics::constraints::load::Load;
use crate::physics::constraints::rope::{RopeDef, RopeWarmStart};
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::RopeId;
use crate::physics::solver::direct::row::{Purpose, Rigidity, Row, RowState, Stage};
use crate::physics::solver::direct::solver_body::{SolverBodies, SolverBody};
use crate::physics::solver::direct::system::{JacobianBlock, System};
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    BREAKING_TIME, DRUM_END_ONSET, LIMIT_CLOSED, LIMIT_REACHED, MAX_SPARSE_ROPE_POINTS, NEARLY_ALL, SHORTEST_SPRING,
};

pub struct RopeRows {
    pub id: RopeId,
    /// For each point of the path: the index of its solver body, and the arm from that body's centre of mass in its own
    /// axes.
    points: Vec<(usize, DVec3)>,
    /// See [`Row::is_dense`].
    is_dense: bool,
    pub length: f64,
    warm_start: RopeWarmStart,
    /// The impulse (N·s) of its tension so far in this step.
    impulse: f64,
    /// N: its greatest tension in that time.
    peak: f64,
    is_broken: bool,
    /// Its own rows: the tension, and perhaps one for the end of the rope on the drum.
    rows: Range<usize>,
    transverse: Vec<TransverseInertia>,
}

impl RopeRows {
    /// A `spare` rope from an earlier step gives it its lists, so that it need not allocate.
    pub fn new(id: RopeId, input: &SolverInput, bodies: &mut SolverBodies, spare: Option<Self>) -> Self {
        let rope = &input.constraints[id];
        let (mut points, mut transverse) = spare.map(|spare| (spare.points, spare.transverse)).unwrap_or_default();
        points.clear();
        points.extend(
            rope.def.path.iter().map(|point| {
                (bodies.place_of(point.body, input.bodies), input.bodies[point.body].arm_to(point.anchor))
            }),
        );
        transverse.clear();
        Self {
            id,
            is_dense: points.iter().filter(|&&(body, _)| body < bodies.dynamic().len()).count()
                > MAX_SPARSE_ROPE_POINTS,
            points,
            length: rope.length,
            warm_start: rope.warm_start,
            impulse: 0.0,
            peak: 0.0,
            is_broken: false,
            rows: 0..0,
            transverse,
        }
    }

    fn path(&self, solver_bodies: &[SolverBody]) -> f64 {
        path_length(self.points.iter().map(|&(body, arm)| solver_bodies[body].motion.frame.point(arm)))
    }

    /// A point's arm in world axes, and the pull on it of a unit tension.
    fn pull(&self, solver_bodies: &[SolverBody], index: usize) -> (DVec3, DVec3) {
        let position = |&(body, arm): &(usize, DVec3)| solver_bodies[body].motion.frame.point(arm);
        let (body, arm) = self.points[index];
        let neighbours = [index.wrapping_sub(1), index + 1].into_iter().filter_map(|other| self.points.get(other));
        let pull = neighbours.map(|other| (position(other) - position(&self.points[index])).normalize_or_zero()).sum();
        (solver_bodies[body].motion.frame.rotation * arm, pull)
    }

    fn add_row<'a>(&self, solver_bodies: &[SolverBody], system: &'a mut System) -> &'a mut Row {
        let row = system.add_row((0..self.points.len()).map(|index| {
            let (arm, pull) = self.pull(solver_bodies, index);
            JacobianBlock::along(self.points[index].0, arm, pull)
        }));
        (row.value, row.is_dense) = (-self.path(solver_bodies), self.is_dense);
        row
    }

    fn add_tension_rows(
        &self,
        def: &RopeDef,
        solver_bodies: &[SolverBody],
        system: &mut System,
        stage: Stage,
        stall_force: f64,
    ) {
        let (winch, tension) = (&def.winch, self.warm_start.tension);
        let mut paying_out = (winch.wound(self.length, stage.position_dt) - self.length) / stage.position_dt;
        let mut drum_holds =
            if winch.max_force.is_infinite() && paying_out < 0.0 { stall_force } else { winch.max_force };
        let row = self.add_row(solver_bodies, system);
        let slack = self.length + row.value;
        if let Some(stiffness) = def.stiffness {
            if self.length >= winch.max_length && tension >= NEARLY_ALL * drum_holds {
                (paying_out, drum_holds) = (0.0, f64::INFINITY);
            }
            let stiffness = stiffness / self.length.max(SHORTEST_SPRING);
            row.target = -paying_out;
            row.unilateral_spring(stage, Spring { stiffness, damping: def.damping * stiffness }, slack, tension);
        } else {
            row.unilateral(Purpose::Motion(stage), slack, Rigidity::Joint, tension).target -= paying_out;
        }
        row.bound(stage, 0.0, drum_holds, tension);
        if def.stiffness.is_none() && winch.max_force.is_finite() && winch.max_length.is_finite() {
            let end = self.add_row(solver_bodies, system);
            let left = winch.max_length.max(self.length) + end.value;
            end.unilateral(Purpose::Motion(stage), left, Rigidity::Joint, tension - winch.max_force * DRUM_END_ONSET);
        }
    }

    fn add_transverse_inertia(&mut self, solver_bodies: &[SolverBody], system: &mut System, stage: Stage) {
        for ends in self.points.windows(2) {
            let bodies = [ends[0].0, ends[1].0];
            if bodies[0] != bodies[1] && bodies[0].min(bodies[1]) < system.auxiliary.start {
                let [a, b] = bodies.map(|body| &solver_bodies[body].motion.frame);
                let (arms, line) =
                    ([a.rotation * ends[0].1, b.rotation * ends[1].1], b.point(ends[1].1) - a.point(ends[0].1));
                self.transverse.push(TransverseInertia::new(
                    system,
                    bodies,
                    arms,
                    line,
                    stage.position_dt,
                    &self.warm_start.stabilized_tension,
                ));
            }
        }
    }

    fn impulse_in(&self, system: &System) -> f64 {
        system.rows[self.rows.clone()].iter().map(|row| row.impulse).sum()
    }
}

impl Constraint for RopeRows {
    fn connect(&self, graph: &mut BodyGraph) {
        let bodies = self.points.iter().map(|&(body, _)| body);
        if self.is_dense { graph.thread(bodies) } else { graph.link(bodies) }
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let (def, solver_bodies) = (&context.constraints[self.id].def, context.bodies);
        self.transverse.clear();
        let (first, tension) = (system.rows.len(), self.warm_start.tension);
        match purpose {
            Purpose::Motion(stage) => self.add_tension_rows(def, solver_bodies, system, stage, context.stall_force),
            Purpose::Correction if def.stiffness.is_none() => {
                let row = self.add_row(solver_bodies, system);
                row.unilateral(purpose, self.length + row.value, Rigidity::Joint, tension);
            }
            // An elastic rope takes no part, since a spring has no time to answer a blow.
            Purpose::Impact if def.stiffness.is_none() => {
                if self.length - self.path(solver_bodies) <= LIMIT_CLOSED {
                    let paying_out =
                        if def.winch.wound(self.length, 1.0) == self.length { 0.0 } else { def.winch.speed };
                    let row = self.add_row(solver_bodies, system);
                    row.rebound_unless_parting(-paying_out, 0.0, Rigidity::Joint);
                    row.high = def.winch.max_force * BREAKING_TIME;
                }
            }
            Purpose::Correction | Purpose::EffectiveMass | Purpose::Impact => {}
        }
        self.rows = first..system.rows.len();
        if let Purpose::Motion(stage) = purpose {
            self.add_transverse_inertia(solver_bodies, system, stage);
        }
    }

    fn predict_errors(&self, _: RowContext, frames: &[Pose], _: &System, note: &mut impl FnMut(usize, f64)) {
        let value = -path_length(self.points.iter().map(|&(body, arm)| frames[body].point(arm)));
        self.rows.clone().for_each(|row| note(row, value));
    }

    fn add_geometric_stiffness(&mut self, solver_bodies: &mut [SolverBody], system: &mut System, stage: Stage) -> bool {
        let duration = stage.velocity_dt;
        let tension = self.impulse_in(system) / duration;
        for index in 0..self.points.len() {
            let (arm, pull) = self.pull(solver_bodies, index);
            solver_bodies[self.points[index].0]
                .add_geometric_stiffness(Load { force: pull * tension, torque: DVec3::ZERO }, arm);
        }
        TransverseInertia::raise(&self.transverse, system, &mut self.warm_start.stabilized_tension, tension)
    }

    fn fraction_before_break(&self, context: RowContext, system: &System) -> f64 {
        let rope = &context.constraints[self.id];
        let strength = if self.is_broken { f64::INFINITY } else { rope.def.break_force };
        (rope.meter.carried() + Load::along_x(self.impulse)).fraction_before_break(
            Load::along_x(self.impulse_in(system)),
            strength,
            strength,
        )
    }

    fn mark_broken(&mut self) -> Range<usize> {
        self.is_broken = true;
        // The two rows of virtual inertia across each span follow its own.
        self.rows.start..self.rows.end + 2 * self.transverse.len()
    }

    fn is_broken(&self) -> bool {
        self.is_broken
    }

    fn accumulate_impulse(&mut self, system: &System, duration: f64) {
        let impulse = self.impulse_in(system);
        (self.impulse, self.peak) = (self.impulse + impulse, self.peak.max(impulse / duration));
    }

    fn update_warm_start(&mut self, system: &System, Stage { velocity_dt, position_dt, .. }: Stage) {
        self.warm_start.tension = self.impulse_in(system) / velocity_dt;
        self.warm_start.stabilized_tension.advance(self.warm_start.tension, position_dt);
    }

    fn after_integration(&mut self, context: RowContext, system: &System, duration: f64) {
        let (def, solver_bodies) = (&context.constraints[self.id].def, context.bodies);
        let farthest = def.winch.max_length.max(self.length);
        self.length = def.winch.wound(self.length, duration);
        // An overloaded drum slips, and pays out what the load has taken.
        if system.rows[self.rows.start].state == RowState::AtUpper {
            let strain = def.stiffness.map_or(0.0, |stiffness| self.warm_start.tension / stiffness);
            self.length = self.length.max(self.path(solver_bodies) / (1.0 + strain)).min(farthest);
        }
    }

    fn needs_correction(&self, context: RowContext, _: f64) -> bool {
        context.constraints[self.id].def.stiffness.is_none() && self.path(context.bodies) - self.length > LIMIT_REACHED
    }

    fn store(&self, constraints: &mut Constraints) {
        let rope = &mut constraints[self.id];
        (rope.warm_start, rope.length) = (self.warm_start, self.length);
        rope.meter.record(Load::along_x(self.impulse), [self.peak, 0.0]);
        if self.is_broken {
            constraints.mark_broken(ConstraintId::Rope(self.id));
        }
    }
}
