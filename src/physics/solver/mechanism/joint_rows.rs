//! The rows of a joint: a lock or two stops and a drive on each axis, the shared limits, and the slerp drive.

use std::ops::Range;

use glam::DVec3;

use super::block;
use super::mover::Mover;
use super::row::{Purpose, REACHED, Rigidity, Row, Stage};
use super::steadying::{Steadying, Sway};
use super::system::System;
use crate::geometry::Pose;
use crate::physics::joint::{Drive, DriveLaw, Freedom, Joint, JointDef, JointId, SlerpDrive, Spring, Stop};
use crate::physics::joint_frame::{JointFrame, Mounting};
use crate::physics::load::{BREAKING_TIME, Load};

/// A row's slot is one of the first three plus its axis, or one of the rest.
const LOW: usize = 0;
const HIGH: usize = 6;
const DRIVE: usize = 12;
const BALL: usize = 18;
const CONE: usize = 19;
const SLERP: usize = 20;

/// A limit that is met more slowly than this (m/s or rad/s) does not bounce, so that bouncing ends.
const SLOWEST_BOUNCE: f64 = 0.05;

/// What a joint's rows bring from one stage to the next.
#[derive(Clone, Copy, Default)]
pub struct JointMemory {
    forces: [f64; SLERP + 3],
    /// The speed at which each limit will be left, once it is reached.
    rebounds: [f64; SLERP],
    ball_tension: Steadying,
}

pub struct JointPart {
    pub id: JointId,
    pub bodies: [usize; 2],
    pub memory: JointMemory,
    pub frame: JointFrame,
    /// What it has put on the second body so far in this step.
    pub impulse: Load,
    /// The part of that which each axis's drive gave.
    pub drive_impulses: [f64; 6],
    /// Each servo's speed for this step.
    pub servo_speeds: [f64; 6],
    pub is_severed: bool,
    mounting: Mounting,
    counts_turns: bool,
    rows: Range<usize>,
    sway: Option<Sway>,
    /// The mass that each drive moves, as it was when that was last needed.
    pub driven_masses: [f64; 6],
}

impl JointPart {
    pub fn new(id: JointId, joint: &Joint, bodies: [usize; 2], mounting: Mounting, movers: &[Mover]) -> Self {
        Self {
            id,
            bodies,
            memory: joint.memory,
            frame: mounting.measure(bodies.map(|body| &movers[body].motion.frame), joint.twist),
            impulse: Load::default(),
            drive_impulses: [0.0; 6],
            servo_speeds: [0.0; 6],
            is_severed: false,
            mounting,
            counts_turns: joint.def.hinge_axis().is_some(),
            rows: 0..0,
            sway: None,
            driven_masses: joint.driven_masses,
        }
    }

    pub fn measure(&mut self, movers: &[Mover]) {
        let near_twist = if self.counts_turns { self.frame.twist() } else { 0.0 };
        self.frame = self.mounting.measure(self.bodies.map(|body| &movers[body].motion.frame), near_twist);
    }

    /// Whether a drive has to know the mass that it moves: to scale or to step its spring, or to brake in time.
    pub fn needs_weighing(&self, def: &JointDef) -> bool {
        def.working_drives().any(|(axis, drive)| match drive.law {
            DriveLaw::Spring { spring, per_mass, .. } => per_mass || spring.stiffness > 0.0,
            DriveLaw::Servo { max_speed } => {
                max_speed > 0.0 && drive.max_force.is_finite() && self.offset_from(drive.target, axis).abs() > REACHED
            }
        })
    }

    pub fn read_masses(&mut self, system: &System) {
        for row in system.rows[self.rows.clone()].iter().filter(|row| row.slot >= DRIVE) {
            self.driven_masses[row.slot - DRIVE] = row.mobility.recip();
        }
    }

    /// A servo keeps one speed for the whole step, so that a target that moves each step is followed smoothly.
    pub fn plan_servos(&mut self, def: &JointDef, duration: f64) {
        for (axis, drive) in def.working_drives() {
            let DriveLaw::Servo { max_speed } = drive.law else { continue };
            let target = match def.axes[axis].freedom {
                Freedom::Limited { low, high, stop } if !stop.spring.acts() => drive.target.clamp(low, high),
                _ => drive.target,
            };
            let distance = -self.offset_from(target, axis);
            // Slow enough to stop on the target with half of its force.
            let stoppable = (drive.max_force * distance.abs() / self.driven_masses[axis]).sqrt();
            self.servo_speeds[axis] = (distance.abs() / duration).min(max_speed).min(stoppable).copysign(distance);
        }
    }

    fn offset_from(&self, target: f64, axis: usize) -> f64 {
        self.frame.past(target, axis, self.counts_turns)
    }

    /// `strongest` stands in for the force of a servo that has no bound.
    pub fn add_rows(&mut self, def: &JointDef, system: &mut System, purpose: Purpose, strongest: f64) {
        let (first, gradients) = (system.rows.len(), self.frame.gradients());
        self.sway = None;
        for (index, axis) in def.axes.iter().enumerate() {
            match axis.freedom {
                Freedom::Locked => self.add_row(def, system, LOW + index, gradients[index]).lock(purpose),
                Freedom::Limited { stop, .. } => {
                    self.add_stop(def, system, purpose, LOW + index, gradients[index], stop);
                    self.add_stop(def, system, purpose, HIGH + index, -gradients[index], stop);
                }
                Freedom::Free | Freedom::Shared => {}
            }
        }
        let shared = def.shared_offset(&self.frame);
        if let Some(outward) = (self.frame.basis * shared).try_normalize() {
            self.add_stop(def, system, purpose, BALL, -outward, def.ball.1);
            if let Purpose::Motion(stage) = purpose {
                let line = self.frame.basis * shared;
                self.sway =
                    Some(Sway::new(system, self.bodies, self.frame.arms, line, stage.drift, &self.memory.ball_tension));
            }
        }
        if let Some((_, outward)) = def.cone_gap(&self.frame) {
            self.add_stop(
                def,
                system,
                purpose,
                CONE,
                -(gradients[4] * outward.x + gradients[5] * outward.y),
                def.cone.1,
            );
        }
        for (axis, drive) in def.working_drives() {
            let row = self.add_row(def, system, DRIVE + axis, gradients[axis]);
            match purpose {
                Purpose::Motion(stage) => self.drive(row, stage, axis, drive, strongest),
                Purpose::Correction if self.servo_holds(axis, drive) => _ = row.make_rigid(Rigidity::Grip),
                Purpose::Impact if matches!(drive.law, DriveLaw::Servo { .. }) => {
                    row.make_rigid(Rigidity::Grip).target = row.last_rate;
                    (row.low, row.high) = (-drive.max_force * BREAKING_TIME, drive.max_force * BREAKING_TIME);
                }
                Purpose::Correction | Purpose::Weighing | Purpose::Impact => {}
            }
        }
        if let (Some(slerp), Purpose::Motion(stage)) = (&def.slerp, purpose) {
            self.add_slerp(system, stage, slerp);
        }
        self.rows = first..system.rows.len();
    }

    fn add_row<'a>(&self, def: &JointDef, system: &'a mut System, slot: usize, gradient: DVec3) -> &'a mut Row {
        let row = if slot == BALL || (slot < BALL && slot % 6 < 3) {
            system.add_linear_row(self.bodies, self.frame.arms, gradient)
        } else {
            system.add_angular_row(self.bodies, gradient)
        };
        (row.slot, row.value) = (slot, gauge(def, &self.frame, slot));
        row
    }

    fn add_stop(
        &mut self,
        def: &JointDef,
        system: &mut System,
        purpose: Purpose,
        slot: usize,
        opening: DVec3,
        stop: Stop,
    ) {
        let last_force = self.memory.forces[slot];
        match purpose {
            Purpose::Motion(stage) if stop.spring.acts() => {
                let row = self.add_row(def, system, slot, opening);
                row.cushion(stage, stop.spring, row.value, last_force);
            }
            Purpose::Motion(_) => {
                let row = self.add_row(def, system, slot, opening);
                row.stop(purpose, row.value, Rigidity::Joint, last_force);
                // Arriving exactly takes some speed off, so the speed to bounce with is noted before that.
                let rebound = &mut self.memory.rebounds[slot];
                if last_force == 0.0 {
                    *rebound = if -row.last_rate > SLOWEST_BOUNCE { -row.last_rate * stop.bounciness } else { 0.0 };
                }
                if row.value <= 10.0 * REACHED {
                    row.target += std::mem::take(rebound);
                }
            }
            Purpose::Correction if !stop.spring.acts() => {
                let row = self.add_row(def, system, slot, opening);
                row.stop(purpose, row.value, Rigidity::Joint, last_force);
            }
            Purpose::Impact if !stop.spring.acts() && gauge(def, &self.frame, slot) <= 10.0 * REACHED => {
                self.add_row(def, system, slot, opening).rebound_unless_parting(0.0, stop.bounciness, Rigidity::Joint);
            }
            Purpose::Correction | Purpose::Weighing | Purpose::Impact => {}
        }
    }

    fn drive(&self, row: &mut Row, stage: Stage, axis: usize, drive: &Drive, strongest: f64) {
        let last_force = self.memory.forces[DRIVE + axis];
        let bound = match drive.law {
            DriveLaw::Spring { spring, target_velocity, per_mass } => {
                let scale = if per_mass { self.driven_masses[axis] } else { 1.0 };
                let spring = Spring { stiffness: spring.stiffness * scale, damping: spring.damping * scale };
                let mass = if spring.stiffness > 0.0 { self.driven_masses[axis] } else { 0.0 };
                row.spring_moving(mass, stage, spring, self.offset_from(drive.target, axis), target_velocity);
                drive.max_force
            }
            DriveLaw::Servo { .. } => {
                row.hold(stage, self.servo_speeds[axis], last_force);
                if drive.max_force.is_finite() { drive.max_force } else { strongest }
            }
        };
        row.bound(stage, -bound, bound, last_force);
    }

    fn servo_holds(&self, axis: usize, drive: &Drive) -> bool {
        matches!(drive.law, DriveLaw::Servo { .. }) && self.memory.forces[DRIVE + axis].abs() < 0.999 * drive.max_force
    }

    /// Torque = −spring · (the rotation vector from the target) − damper · (the relative spin), along the world's axes.
    fn add_slerp(&self, system: &mut System, stage: Stage, slerp: &SlerpDrive) {
        let away = self.frame.rotation * slerp.target.conjugate();
        let error = self.frame.basis * if away.w < 0.0 { -away } else { away }.to_scaled_axis();
        let rows = system.rows.len()..system.rows.len() + 3;
        for axis in 0..3 {
            system.add_angular_row(self.bodies, DVec3::AXES[axis]).slot = SLERP + axis;
        }
        system.level_mobility(rows.clone());
        for (row, error) in system.rows[rows.clone()].iter_mut().zip(error.to_array()) {
            row.spring(stage, slerp.spring, error, 0.0).curvature_share = 0.0;
        }
        let last_torque = DVec3::from_slice(&self.memory.forces[SLERP..]).length();
        system.bundle(rows, slerp.max_torque * stage.kick, last_torque * stage.kick);
    }

    /// Calls `note` with each row's index and its coordinate at the poses `frames`.
    pub fn foresee(&self, def: &JointDef, frames: &[Pose], rows: &[Row], mut note: impl FnMut(usize, f64)) {
        let frame = self.mounting.measure(self.bodies.map(|body| &frames[body]), self.frame.twist());
        for index in self.rows.clone().filter(|&index| rows[index].curvature_share > 0.0) {
            note(index, gauge(def, &frame, rows[index].slot));
        }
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

    /// Puts the present solution's load on the movers. Returns whether the shared limit needed more steadying.
    pub fn weigh_on(&mut self, movers: &mut [Mover], system: &mut System, kick: f64) -> bool {
        let load = self.impulse_in(system) * kick.recip();
        (0..2).for_each(|side| movers[self.bodies[side]].bear(load, self.frame.arms[side]));
        let ball = system.rows[self.rows.clone()].iter().find(|row| row.slot == BALL);
        let tension = ball.map_or(0.0, |row| row.impulse / kick);
        Sway::raise(self.sway.as_slice(), system, &mut self.memory.ball_tension, tension)
    }

    /// The share of the present solution's impulse that it is strong enough for.
    pub fn bearable_share(&self, joint: &Joint, system: &System) -> f64 {
        let JointDef { break_force, break_torque, .. } = joint.def;
        if self.is_severed || break_force.min(break_torque).is_infinite() {
            return 1.0;
        }
        (joint.meter.carried() + self.impulse).bearable_share(self.impulse_in(system), break_force, break_torque)
    }

    /// The indices of its rows that act along one axis: its stops and its drive.
    pub fn rows_on(&self, axis: usize, rows: &[Row]) -> Vec<usize> {
        self.rows.clone().filter(|&index| rows[index].slot < BALL && rows[index].slot % 6 == axis).collect()
    }

    /// Adds a row with no law that measures an axis, and returns its index.
    pub fn add_gauge_row(&self, def: &JointDef, system: &mut System, axis: usize) -> usize {
        self.add_row(def, system, DRIVE + axis, self.frame.gradients()[axis]);
        system.rows.len() - 1
    }

    /// Returns its rows.
    pub fn sever(&mut self) -> Range<usize> {
        self.is_severed = true;
        self.rows.clone()
    }

    pub fn note_impulse(&mut self, system: &System) {
        self.impulse = self.impulse + self.impulse_in(system);
        for row in system.rows[self.rows.clone()].iter().filter(|row| (DRIVE..BALL).contains(&row.slot)) {
            self.drive_impulses[row.slot - DRIVE] += row.impulse;
        }
    }

    pub fn remember(&mut self, system: &System, Stage { kick, drift }: Stage) {
        self.note_impulse(system);
        self.memory.forces.fill(0.0);
        for row in &system.rows[self.rows.clone()] {
            if let Some(force) = self.memory.forces.get_mut(row.slot) {
                *force = row.impulse / kick;
            }
        }
        self.memory.ball_tension.advance(self.memory.forces[BALL], drift);
    }

    /// The largest error in a lock, and the deepest reach past a hard limit.
    pub fn errors(&self, def: &JointDef) -> (f64, f64) {
        let depth = |slot: usize, stop: Stop| if stop.spring.acts() { 0.0 } else { -gauge(def, &self.frame, slot) };
        let mut errors = (0.0_f64, depth(BALL, def.ball.1).max(depth(CONE, def.cone.1)));
        for (index, axis) in def.axes.iter().enumerate() {
            match axis.freedom {
                Freedom::Locked => errors.0 = errors.0.max(self.frame.coordinates[index].abs()),
                Freedom::Limited { stop, .. } => {
                    errors.1 = errors.1.max(depth(LOW + index, stop)).max(depth(HIGH + index, stop))
                }
                Freedom::Free | Freedom::Shared => {}
            }
        }
        errors
    }
}

/// The coordinate that a slot's row measures; for a stop, its gap.
fn gauge(def: &JointDef, frame: &JointFrame, slot: usize) -> f64 {
    let coordinate = frame.coordinates[slot % 6];
    match (slot, def.axes[slot % 6].freedom) {
        (BALL, _) => def.ball.0 - def.shared_offset(frame).length(),
        (CONE, _) => def.cone_gap(frame).map_or(def.cone.0[0].min(def.cone.0[1]), |(gap, _)| gap),
        (LOW..HIGH, Freedom::Limited { low, .. }) => coordinate - low,
        (HIGH..DRIVE, Freedom::Limited { high, .. }) => high - coordinate,
        _ => coordinate,
    }
}
