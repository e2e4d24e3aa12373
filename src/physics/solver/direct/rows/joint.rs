//! The rows of a joint between the bodies A and B: a lock, or two limits, a drive and friction, on each axis, the limits
//! that several axes share, and the slerp drive.
//!
//! Symbols: x is a centre of mass, v a velocity and ω an angular velocity. r_A and r_B run from the two centres of mass
//! to B's anchor, p is A's anchor, and eᵢ is an axis of the joint's frame, which A carries. gᵢ is the gradient of an
//! angle of the swing-twist split (see `JointFrame::gradients`). Each Jacobian is by (v_A, ω_A, v_B, ω_B).
//!
//! ```text
//! offset   qᵢ = eᵢ·(x_B + r_B − p)      J = (−eᵢ, −r_A × eᵢ, eᵢ, r_B × eᵢ)
//! angle    qᵢ = twist or swing          J = (0, −gᵢ, 0, gᵢ)
//!
//! lock            C = qᵢ = 0
//! lower limit     C = qᵢ − low ≥ 0,  λ ≥ 0;  the upper limit has C = high − qᵢ, and −J
//! distance limit  C = radius − |q| ≥ 0,  with J as for an offset along −q/|q|
//! cone limit      C = (1 − ρ)/|∇ρ| ≥ 0,  ρ = |(q_y/Y, q_z/Z)|,  with J as for an angle along −∇ρ/|∇ρ|
//! spring drive    force = k·(target − qᵢ) + c·(target velocity − J·v),  |force| ≤ max force
//! servo           J·v = the speed planned for this step,  |force| ≤ max force
//! dry friction    J·v = 0,  |force| ≤ the friction
//! slerp drive     torque = −k·(rotation vector from the target) − c·(ω_B − ω_A),  |torque| ≤ max torque
//! ```

use std::ops::Range;

use glam::DVec3;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use super::transverse_inertia::TransverseInertia;
use crate::geometry::Pose;
use crate::physics::constraints::joint::{JointWarmStart, slot};
use crate::physics::constraints::joint_def::{Drive, DriveLaw, Freedom, JointDef, SlerpDrive, Spring, Stop};
use crate::physics::constraints::joint_frame::{JointFrame, JointMounting};
use crate::physics::constraints::load::{Load, larger};
use crate::physics::constraints::set::{ConstraintId, Constraints};
use crate::physics::handles::JointId;
use crate::physics::solver::direct::linear::block;
use crate::physics::solver::direct::row::{Purpose, Rigidity, Row, Stage};
use crate::physics::solver::direct::solver_body::{SolverBodies, SolverBody};
use crate::physics::solver::direct::system::System;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{BREAKING_TIME, LIMIT_CLOSED, LIMIT_REACHED, NEARLY_ALL, RESTITUTION_THRESHOLD};

pub struct JointRows {
    pub id: JointId,
    bodies: [usize; 2],
    warm_start: JointWarmStart,
    frame: JointFrame,
    /// The impulse that it has put on B so far in this step.
    impulse: Load,
    /// The largest sizes of its force and of its torque in that time.
    peak: [f64; 2],
    /// By axis: the part of that impulse which the drive gave.
    drive_impulses: [f64; 6],
    /// By axis: the speed (m/s or rad/s) that is planned for its servo in this step.
    pub servo_speeds: [f64; 6],
    is_broken: bool,
    mounting: JointMounting,
    counts_turns: bool,
    rows: Range<usize>,
    transverse: Option<TransverseInertia>,
    /// By axis: the effective mass that its drive moves, as it was when that was last needed.
    driven_masses: [f64; 6],
}

impl JointRows {
    pub fn new(id: JointId, input: &SolverInput, solver_bodies: &mut SolverBodies) -> Self {
        let joint = &input.constraints[id];
        let bodies = joint.def.bodies.map(|id| solver_bodies.place_of(id, input.bodies));
        let mounting = joint.mounting(input.bodies.pair(joint.def.bodies));
        Self {
            id,
            bodies,
            warm_start: joint.warm_start,
            frame: mounting.measure(bodies.map(|body| &solver_bodies[body].motion.frame), joint.twist),
            impulse: Load::default(),
            peak: [0.0; 2],
            drive_impulses: [0.0; 6],
            servo_speeds: [0.0; 6],
            is_broken: false,
            mounting,
            counts_turns: joint.def.hinge_axis().is_some(),
            rows: 0..0,
            transverse: None,
            driven_masses: joint.driven_masses,
        }
    }

    pub fn measure(&mut self, solver_bodies: &[SolverBody]) {
        let near_twist = if self.counts_turns { self.frame.twist() } else { 0.0 };
        self.frame = self.mounting.measure(self.bodies.map(|body| &solver_bodies[body].motion.frame), near_twist);
    }

    /// Whether any drive has to know the effective mass that it moves: to scale or integrate its spring, or to brake in
    /// time.
    pub fn needs_effective_masses(&self, def: &JointDef) -> bool {
        def.working_drives().any(|(axis, drive)| match drive.law {
            DriveLaw::Spring { spring, per_mass, .. } => per_mass || spring.stiffness > 0.0,
            DriveLaw::Servo { max_speed } => {
                max_speed > 0.0
                    && drive.max_force.is_finite()
                    && self.offset_from(drive.target, axis).abs() > LIMIT_REACHED
            }
        })
    }

    pub fn read_effective_masses(&mut self, system: &System) {
        for row in system.rows[self.rows.clone()].iter().filter(|row| row.slot >= slot::DRIVE) {
            self.driven_masses[row.slot - slot::DRIVE] = row.inverse_effective_mass.recip();
        }
    }

    /// Chooses each servo's speed. It keeps one for the whole step, so that a target that moves in each step is
    /// followed smoothly.
    pub fn plan_servos(&mut self, def: &JointDef, duration: f64) {
        for (axis, drive) in def.working_drives() {
            let DriveLaw::Servo { max_speed } = drive.law else { continue };
            let distance = -self.offset_from(def.axes[axis].reachable(drive.target), axis);
            // Slow enough to stop on the target with half of its force.
            let stoppable = (drive.max_force * distance.abs() / self.driven_masses[axis]).sqrt();
            self.servo_speeds[axis] = (distance.abs() / duration).min(max_speed).min(stoppable).copysign(distance);
        }
    }

    fn offset_from(&self, target: f64, axis: usize) -> f64 {
        self.frame.past(target, axis, self.counts_turns)
    }

    fn add_row<'a>(&self, def: &JointDef, system: &'a mut System, slot: usize, gradient: DVec3) -> &'a mut Row {
        let row = if slot == slot::BALL || (slot < slot::BALL && slot % 6 < 3) {
            system.add_linear_row(self.bodies, self.frame.arms, gradient)
        } else {
            system.add_angular_row(self.bodies, gradient)
        };
        (row.slot, row.value) = (slot, coordinate_of(def, &self.frame, slot));
        row
    }

    fn add_limit(
        &mut self,
        def: &JointDef,
        system: &mut System,
        purpose: Purpose,
        slot: usize,
        opening: DVec3,
        stop: Stop,
    ) {
        let last_force = self.warm_start.forces[slot];
        match purpose {
            Purpose::Motion(stage) if stop.spring.acts() => {
                let row = self.add_row(def, system, slot, opening);
                row.unilateral_spring(stage, stop.spring, row.value, last_force);
            }
            Purpose::Motion(_) => {
                let row = self.add_row(def, system, slot, opening);
                row.unilateral(purpose, row.value, Rigidity::Joint, last_force);
                // A speculative limit takes some speed off as it is reached, so the speed to bounce with is noted
                // before that.
                let rebound = &mut self.warm_start.rebounds[slot];
                if last_force == 0.0 {
                    *rebound =
                        if -row.last_rate > RESTITUTION_THRESHOLD { -row.last_rate * stop.bounciness } else { 0.0 };
                }
                if row.value <= LIMIT_CLOSED {
                    row.target += std::mem::take(rebound);
                }
            }
            Purpose::Correction if !stop.spring.acts() => {
                let row = self.add_row(def, system, slot, opening);
                row.unilateral(purpose, row.value, Rigidity::Joint, last_force);
            }
            Purpose::Impact if !stop.spring.acts() && coordinate_of(def, &self.frame, slot) <= LIMIT_CLOSED => {
                self.add_row(def, system, slot, opening).rebound_unless_parting(0.0, stop.bounciness, Rigidity::Joint);
            }
            Purpose::Correction | Purpose::EffectiveMass | Purpose::Impact => {}
        }
    }

    fn drive(&self, row: &mut Row, stage: Stage, axis: usize, drive: &Drive, stall_force: f64) {
        let last_force = self.warm_start.forces[slot::DRIVE + axis];
        let bound = match drive.law {
            DriveLaw::Spring { spring, target_velocity, per_mass } => {
                let scale = if per_mass { self.driven_masses[axis] } else { 1.0 };
                let spring = Spring { stiffness: spring.stiffness * scale, damping: spring.damping * scale };
                let mass = if spring.stiffness > 0.0 { self.driven_masses[axis] } else { 0.0 };
                row.spring_moving(mass, stage, spring, self.offset_from(drive.target, axis), target_velocity);
                drive.max_force
            }
            DriveLaw::Servo { .. } => {
                row.motor(stage, self.servo_speeds[axis], last_force);
                if drive.max_force.is_finite() { drive.max_force } else { stall_force }
            }
        };
        row.bound(stage, -bound, bound, last_force);
    }

    fn servo_holds(&self, axis: usize, drive: &Drive) -> bool {
        matches!(drive.law, DriveLaw::Servo { .. })
            && self.warm_start.forces[slot::DRIVE + axis].abs() < NEARLY_ALL * drive.max_force
    }

    /// Adds the slerp drive as a cone of three springs about the world's axes.
    fn add_slerp(&self, system: &mut System, stage: Stage, slerp: &SlerpDrive) {
        let away = self.frame.rotation * slerp.target.conjugate();
        let error = self.frame.basis * if away.w < 0.0 { -away } else { away }.to_scaled_axis();
        let rows = system.rows.len()..system.rows.len() + 3;
        for axis in 0..3 {
            system.add_angular_row(self.bodies, DVec3::AXES[axis]).slot = slot::SLERP + axis;
        }
        system.equalize_effective_masses(rows.clone());
        for (row, error) in system.rows[rows.clone()].iter_mut().zip(error.to_array()) {
            row.spring(stage, slerp.spring, error, 0.0).curvature_fraction = 0.0;
        }
        let last_torque = DVec3::from_slice(&self.warm_start.forces[slot::SLERP..]).length();
        system.cone(rows, slerp.max_torque * stage.velocity_dt, last_torque * stage.velocity_dt);
    }

    /// The present solution's impulse on the second body, about its anchor.
    fn impulse_in(&self, system: &System) -> Load {
        let mut sum = [0.0; 6];
        for row in &system.rows[self.rows.clone()] {
            block::add_scaled(&mut sum, &system.terms(row)[1].jacobian, row.impulse);
        }
        let (force, moment) = block::split(&sum);
        Load { force, torque: moment - self.frame.arms[1].cross(force) }
    }

    /// The indices of its rows that act along one axis, which are those of its lock or limits and of its drive.
    pub fn rows_on(&self, axis: usize, rows: &[Row]) -> Vec<usize> {
        self.rows.clone().filter(|&index| rows[index].slot < slot::BALL && rows[index].slot % 6 == axis).collect()
    }

    /// Adds a row with no law that measures an axis, and returns its index.
    pub fn add_probe_row(&self, def: &JointDef, system: &mut System, axis: usize) -> usize {
        self.add_row(def, system, slot::DRIVE + axis, self.frame.gradient(axis));
        system.rows.len() - 1
    }

    /// The largest error (m or rad) in any lock, and the farthest that it is past any hard limit.
    fn errors(&self, def: &JointDef) -> (f64, f64) {
        let depth =
            |slot: usize, stop: Stop| if stop.spring.acts() { 0.0 } else { -coordinate_of(def, &self.frame, slot) };
        let mut errors = (0.0_f64, depth(slot::BALL, def.ball.1).max(depth(slot::CONE, def.cone.1)));
        for (index, axis) in def.axes.iter().enumerate() {
            match axis.freedom {
                Freedom::Locked => errors.0 = errors.0.max(self.frame.coordinates[index].abs()),
                Freedom::Limited { stop, .. } => {
                    errors.1 = errors.1.max(depth(slot::LOW + index, stop)).max(depth(slot::HIGH + index, stop))
                }
                Freedom::Free | Freedom::Shared => {}
            }
        }
        errors
    }
}

/// The value of the constraint function of the row in a slot. For a limit, that is its gap.
fn coordinate_of(def: &JointDef, frame: &JointFrame, slot: usize) -> f64 {
    let coordinate = frame.coordinates[slot % 6];
    match (slot, def.axes[slot % 6].freedom) {
        (slot::BALL, _) => def.ball.0 - def.shared_offset(frame).length(),
        (slot::CONE, _) => def.cone_gap(frame).map_or(def.cone.0[0].min(def.cone.0[1]), |(gap, _)| gap),
        (slot::LOW..slot::HIGH, Freedom::Limited { low, .. }) => coordinate - low,
        (slot::HIGH..slot::DRIVE, Freedom::Limited { high, .. }) => high - coordinate,
        _ => coordinate,
    }
}

impl Constraint for JointRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.link(self.bodies.into_iter());
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let def = &context.constraints[self.id].def;
        let (first, gradients) = (system.rows.len(), self.frame.gradients());
        self.transverse = None;
        for (index, axis) in def.axes.iter().enumerate() {
            match axis.freedom {
                Freedom::Locked => self.add_row(def, system, slot::LOW + index, gradients[index]).equality(purpose),
                Freedom::Limited { stop, .. } => {
                    self.add_limit(def, system, purpose, slot::LOW + index, gradients[index], stop);
                    self.add_limit(def, system, purpose, slot::HIGH + index, -gradients[index], stop);
                }
                Freedom::Free | Freedom::Shared => {}
            }
        }
        let shared = def.shared_offset(&self.frame);
        if let Some(outward) = (self.frame.basis * shared).try_normalize() {
            self.add_limit(def, system, purpose, slot::BALL, -outward, def.ball.1);
            if let Purpose::Motion(stage) = purpose {
                let line = self.frame.basis * shared;
                self.transverse = Some(TransverseInertia::new(
                    system,
                    self.bodies,
                    self.frame.arms,
                    line,
                    stage.position_dt,
                    &self.warm_start.ball_tension,
                ));
            }
        }
        if let Some((_, outward)) = def.cone_gap(&self.frame) {
            self.add_limit(
                def,
                system,
                purpose,
                slot::CONE,
                -(gradients[4] * outward.x + gradients[5] * outward.y),
                def.cone.1,
            );
        }
        for (axis, drive) in def.working_drives() {
            let row = self.add_row(def, system, slot::DRIVE + axis, gradients[axis]);
            match purpose {
                Purpose::Motion(stage) => self.drive(row, stage, axis, drive, context.stall_force),
                Purpose::Correction if self.servo_holds(axis, drive) => _ = row.make_rigid(Rigidity::Friction),
                Purpose::Impact if matches!(drive.law, DriveLaw::Servo { .. }) => {
                    row.make_rigid(Rigidity::Friction).target = row.last_rate;
                    (row.low, row.high) = (-drive.max_force * BREAKING_TIME, drive.max_force * BREAKING_TIME);
                }
                Purpose::Correction | Purpose::EffectiveMass | Purpose::Impact => {}
            }
        }
        if let Purpose::Motion(stage) = purpose {
            let rubbing = context.constraints[self.id].pattern.rubbing;
            for axis in (0..6).filter(|axis| rubbing >> axis & 1 == 1) {
                let (slot, friction) = (slot::FRICTION + axis, def.axes[axis].friction);
                let (row, last_force) =
                    (self.add_row(def, system, slot, gradients[axis]), self.warm_start.forces[slot]);
                row.motor(stage, 0.0, last_force).bound(stage, -friction, friction, last_force);
            }
            def.slerp.iter().for_each(|slerp| self.add_slerp(system, stage, slerp));
        }
        self.rows = first..system.rows.len();
    }

    fn predict_errors(&self, context: RowContext, frames: &[Pose], system: &System, note: &mut impl FnMut(usize, f64)) {
        let (def, rows) = (&context.constraints[self.id].def, &system.rows);
        let frame = self.mounting.measure(self.bodies.map(|body| &frames[body]), self.frame.twist());
        for index in self.rows.clone().filter(|&index| rows[index].curvature_fraction > 0.0) {
            note(index, coordinate_of(def, &frame, rows[index].slot));
        }
    }

    fn add_geometric_stiffness(&mut self, solver_bodies: &mut [SolverBody], system: &mut System, stage: Stage) -> bool {
        let duration = stage.velocity_dt;
        let load = self.impulse_in(system) * duration.recip();
        (0..2).for_each(|side| solver_bodies[self.bodies[side]].add_geometric_stiffness(load, self.frame.arms[side]));
        let ball = system.rows[self.rows.clone()].iter().find(|row| row.slot == slot::BALL);
        let tension = ball.map_or(0.0, |row| row.impulse / duration);
        TransverseInertia::raise(self.transverse.as_slice(), system, &mut self.warm_start.ball_tension, tension)
    }

    fn fraction_before_break(&self, context: RowContext, system: &System) -> f64 {
        let joint = &context.constraints[self.id];
        let JointDef { break_force, break_torque, .. } = joint.def;
        if self.is_broken || break_force.min(break_torque).is_infinite() {
            return 1.0;
        }
        (joint.meter.carried() + self.impulse).fraction_before_break(self.impulse_in(system), break_force, break_torque)
    }

    fn mark_broken(&mut self) -> Range<usize> {
        self.is_broken = true;
        self.rows.clone()
    }

    fn is_broken(&self) -> bool {
        self.is_broken
    }

    fn accumulate_impulse(&mut self, system: &System, duration: f64) {
        let impulse = self.impulse_in(system);
        self.impulse = self.impulse + impulse;
        self.peak = larger(self.peak, [impulse.force, impulse.torque].map(|part| part.length() / duration));
        for row in system.rows[self.rows.clone()].iter().filter(|row| (slot::DRIVE..slot::FRICTION).contains(&row.slot))
        {
            self.drive_impulses[row.slot - slot::DRIVE] += row.impulse;
        }
    }

    fn update_warm_start(&mut self, system: &System, Stage { velocity_dt, position_dt, .. }: Stage) {
        self.warm_start.forces.fill(0.0);
        for row in &system.rows[self.rows.clone()] {
            if let Some(force) = self.warm_start.forces.get_mut(row.slot) {
                *force = row.impulse / velocity_dt;
            }
        }
        self.warm_start.ball_tension.advance(self.warm_start.forces[slot::BALL], position_dt);
    }

    fn after_integration(&mut self, context: RowContext, _: &System, duration: f64) {
        let [a, b] = self.bodies.map(|body| &context.bodies[body].motion);
        let turn = (b.angular_velocity - a.angular_velocity) * duration;
        let near_twist = if self.counts_turns { self.frame.twist_after(turn) } else { 0.0 };
        self.frame = self.mounting.measure([&a.frame, &b.frame], near_twist);
    }

    fn needs_correction(&self, context: RowContext, tolerance: f64) -> bool {
        let (in_lock, past_limit) = self.errors(&context.constraints[self.id].def);
        in_lock > tolerance || past_limit > LIMIT_REACHED
    }

    fn after_position_correction(&mut self, context: RowContext, _: &System) {
        self.measure(context.bodies);
    }

    fn store(&self, constraints: &mut Constraints) {
        let joint = &mut constraints[self.id];
        (joint.warm_start, joint.twist, joint.driven_masses) =
            (self.warm_start, self.frame.twist(), self.driven_masses);
        joint.meter.record_efforts(&self.drive_impulses);
        joint.meter.record(self.impulse, self.peak);
        if self.is_broken {
            constraints.mark_broken(ConstraintId::Joint(self.id));
        }
    }
}
