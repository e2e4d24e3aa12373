//! The rows of a contact between the bodies A and B: one for each point, two for sliding, one for twisting, and
//! two for rolling if it resists that.
//!
//! Symbols: n is the normal from A to B, t₁ and t₂ are tangents, and μ, μ_r and μ_s are the coefficients of sliding, rolling and
//! spinning friction. r_A and r_B run
//! from the centres of mass to a point, or for friction to the centre of pressure, from which point i is ℓᵢ away. h is
//! the substep. Each Jacobian is by (v_A, ω_A, v_B, ω_B).
//!
//! ```text
//! point     C = gap ≥ 0,  λᵢ ≥ 0               J = (−n, −r_A × n, n, r_B × n)
//! sliding   J·v = a belt's speed, or 0         J = (−t, −r_A × t, t, r_B × t)     |(λ₁, λ₂)| ≤ μ·Σ λᵢ
//! twisting  J·v = 0                            J = (0, −n, 0, n)                  |λ| ≤ Σ λᵢ·(μ·ℓᵢ + μ_s)
//! rolling   J·v = 0                            J = (0, −t, 0, t)                  |(λ₁, λ₂)| ≤ μ_r·Σ λᵢ
//! ```
//!
//! A speculative point, whose gap is still open, allows J·v ≥ −gap/h. In an impact with the restitution e, a point
//! requires J·v ≥ e·(its closing speed).
//!
//! If the bodies turn, the points are tracked. A point's row then holds its true gap at the end of the substep, and
//! sliding is measured with the arms of the substep's middle, so that sticking does not creep.

use std::ops::Range;

use glam::DVec3;

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use super::patch::Patch;
use super::tracking::Tracking;
use crate::geometry::Pose;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::contacts::Contacts;
use crate::physics::collision::forces::ContactForces;
use crate::physics::constraints::load::Load;
use crate::physics::dynamics::body::Body;
use crate::physics::solver::direct::row::{FrictionBound, Purpose, Rigidity, RowState, Stage};
use crate::physics::solver::direct::solver_body::{SolverBodies, SolverBody};
use crate::physics::solver::direct::system::System;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{CONTACT_CREEP, LIMIT_REACHED, RESTING_SPEED, TWIST_SLIP_ONSET, WARM_START_SPIKE};

/// m: a gap that no body closes in a substep.
const OUT_OF_REACH: f64 = 1e6;

pub struct ContactRows {
    /// The index of the world's working contact.
    index: usize,
    pub bodies: [usize; 2],
    forces: ContactForces,
    /// The forces of the last three stages of this step, oldest first, as far as there have been any.
    latest: [Option<ContactForces>; 3],
    patch: Patch,
    tracking: Option<Tracking>,
    friction: f64,
    /// m
    rolling_friction: f64,
    spinning_friction: f64,
    /// The impulse that it has put on B so far in this step.
    impulse: DVec3,
    restitution: f64,
    /// m: the overlap that is left alone.
    slop: f64,
    /// Seconds: the time for which its arms are not renewed, if its bodies are hooked into each other, or else zero.
    /// Their virtual inertia must keep them stable over that time rather than over a substep.
    hooked_time: f64,
    first_row: usize,
}

impl ContactRows {
    pub fn new(index: usize, contact: &Contact, input: &SolverInput, bodies: &mut SolverBodies) -> Self {
        let patch = Patch::new(contact, contact.bodies.map(|id| &input.bodies[id].motion.frame));
        let [rolling_friction, spinning_friction] = contact.turning_friction(input.bodies);
        Self {
            index,
            bodies: contact.bodies.map(|id| bodies.place_of(id, input.bodies)),
            forces: contact.forces.into(),
            latest: [None; 3],
            tracking: contact.is_tracked.then(|| Tracking::new(contact, input.bodies.pair(contact.bodies), &patch)),
            patch,
            friction: contact.friction(),
            rolling_friction,
            spinning_friction,
            impulse: DVec3::ZERO,
            restitution: contact.restitution.into(),
            slop: contact.slop(),
            hooked_time: if contact.is_hooked(input.bodies.pair(contact.bodies)) {
                input.settings.part_time()
            } else {
                0.0
            },
            first_row: 0,
        }
    }

    /// The rows of its points, unless they were built to find effective masses.
    pub fn point_rows(&self) -> Range<usize> {
        self.first_row..self.first_row + self.patch.points.len()
    }

    /// The rows of its points and its friction, if they were built for motion or an impact.
    pub fn all_rows(&self) -> Range<usize> {
        self.first_row
            ..self.point_rows().end
                + 3 * usize::from(self.has_friction())
                + 2 * usize::from(self.rolling_friction > 0.0)
    }

    fn has_friction(&self) -> bool {
        self.friction + self.rolling_friction + self.spinning_friction > 0.0
    }

    /// Adds the impulse that it has given to what its bodies will report.
    pub fn store_impulse(&self, contacts: &mut Contacts) {
        contacts.record_impulse(self.index, self.impulse);
    }

    fn add_friction(&mut self, system: &mut System, stage: Stage) {
        let normals = self.first_row..system.rows.len();
        let (mut friction_bound, mut twisting_bound) = (0.0, 0.0);
        for ((row, point), force) in
            system.rows[normals.clone()].iter_mut().zip(&self.patch.points).zip(self.forces.normal)
        {
            row.lever = point.lever;
            (friction_bound, twisting_bound) = (
                friction_bound + self.friction * force,
                twisting_bound + force * (self.friction * point.lever + self.spinning_friction),
            );
        }
        let rows = system.rows.len()..system.rows.len() + 2;
        for tangent in self.patch.tangents {
            system.add_linear_row(self.bodies, self.patch.center_arms, tangent);
        }
        system.equalize_effective_masses(rows.clone());
        for (row, tangent) in system.rows[rows.clone()].iter_mut().zip(self.patch.tangents) {
            row.motor(stage, self.patch.carried.dot(tangent), self.forces.friction.dot(tangent)).curvature_fraction =
                f64::from(self.tracking.is_some());
        }

        system
            .cone(rows, friction_bound * stage.velocity_dt, self.forces.friction.length() * stage.velocity_dt)
            .friction_bound = Some(FrictionBound {
            normals: normals.clone(),
            friction: self.friction,
            spinning_friction: Some(self.spinning_friction),
        });
        let (twist, torque) =
            (system.add_angular_row(self.bodies, self.patch.normal), self.forces.torque.dot(self.patch.normal));
        twist
            .motor(stage, 0.0, torque)
            .bound(stage, -twisting_bound, twisting_bound, TWIST_SLIP_ONSET * torque)
            .curvature_fraction = 0.0;
        if self.rolling_friction > 0.0 {
            self.add_rolling_friction(system, stage, normals);
        }
    }

    fn add_rolling_friction(&self, system: &mut System, stage: Stage, normals: Range<usize>) {
        let rows = system.rows.len()..system.rows.len() + 2;
        for tangent in self.patch.tangents {
            system.add_angular_row(self.bodies, tangent);
        }
        system.equalize_effective_masses(rows.clone());
        let torque = self.forces.torque.reject_from_normalized(self.patch.normal);
        for (row, tangent) in system.rows[rows.clone()].iter_mut().zip(self.patch.tangents) {
            row.motor(stage, 0.0, torque.dot(tangent)).curvature_fraction = 0.0;
        }
        let bound = self.rolling_friction * self.forces.normal.iter().sum::<f64>();
        system.cone(rows, bound * stage.velocity_dt, torque.length() * stage.velocity_dt).friction_bound =
            Some(FrictionBound { normals, friction: self.rolling_friction, spinning_friction: None });
    }

    /// The forces with which to warm start the next step. A blow at the very end of this one is left out, since it
    /// would upset the iterative solver.
    fn lasting_forces(&self) -> ContactForces {
        let total = |forces: &ContactForces| forces.normal.iter().sum::<f64>();
        self.latest
            .into_iter()
            .flatten()
            .find(|earlier| total(&self.forces) > WARM_START_SPIKE * total(earlier))
            .unwrap_or(self.forces)
    }
}

impl Constraint for ContactRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.couple(self.bodies.into_iter());
    }

    fn add_rows(&mut self, _: RowContext, system: &mut System, purpose: Purpose) {
        self.first_row = system.rows.len();
        let is_unloaded = self.forces.normal == [0.0; 4];
        for (point, force) in self.patch.points.iter().zip(self.forces.normal) {
            let gap = match purpose {
                // The next interval has its own geometry, and may find that an open point never closes.
                Purpose::Motion(stage) if !stage.moves && force == 0.0 && point.gap > LIMIT_REACHED => OUT_OF_REACH,
                Purpose::Motion(_) => point.gap,
                Purpose::Correction => point.gap.max((point.gap + self.slop / 2.0).min(0.0)),
                Purpose::EffectiveMass => return,
                Purpose::Impact => {
                    system.add_linear_row(self.bodies, point.arms, self.patch.normal).rebound(
                        0.0,
                        self.restitution,
                        Rigidity::Contact,
                    );
                    continue;
                }
            };
            let row = system.add_linear_row(self.bodies, point.arms, self.patch.normal);
            row.unilateral(purpose, gap, Rigidity::Contact, force).curvature_fraction = 0.0;
            if let Purpose::Motion(_) = purpose {
                // It is centred on as much of its last force as would make it creep noticeably, whatever the masses.
                (row.bias, row.curvature_fraction) =
                    ((row.multiplier - row.weight * CONTACT_CREEP).max(0.0), f64::from(self.tracking.is_some()));
                // Left open, the points of a stack would be found to close one layer at a time.
                if is_unloaded && gap <= LIMIT_REACHED && row.last_rate < RESTING_SPEED {
                    row.state = RowState::Active;
                }
            }
        }
        match purpose {
            Purpose::Motion(stage) if self.has_friction() => self.add_friction(system, stage),
            Purpose::Impact if self.has_friction() => {
                self.add_friction(system, Stage { velocity_dt: 0.0, position_dt: 0.0, moves: false })
            }
            _ => {}
        }
    }

    fn predict_errors(&self, context: RowContext, frames: &[Pose], system: &System, note: &mut impl FnMut(usize, f64)) {
        let is_curved = || system.rows[self.point_rows()].iter().any(|row| row.curvature_fraction > 0.0);
        let Some(tracking) = self.tracking.as_ref().filter(|_| is_curved()) else { return };
        let later = self.bodies.map(|body| &frames[body]);
        for (index, point) in self.patch.points.iter().enumerate() {
            note(self.first_row + index, tracking.gap(index, later) - point.gap);
        }
        if self.has_friction() {
            let arms = tracking.center_arms(later);
            let [a, b] = [0, 1].map(|side| {
                let now = &context.bodies[self.bodies[side]].motion.frame;
                let turn = tracking.sliding_turn(side, later[side].rotation * now.rotation.conjugate());
                later[side].position - now.position + turn.cross(arms[side].midpoint(self.patch.center_arms[side]))
            });
            (0..2).for_each(|axis| note(self.point_rows().end + axis, (b - a).dot(self.patch.tangents[axis])));
        }
    }

    fn add_geometric_stiffness(&mut self, bodies: &mut [SolverBody], system: &mut System, stage: Stage) -> bool {
        if self.hooked_time > 0.0 {
            let impulse: f64 = system.rows[self.point_rows()].iter().map(|row| row.impulse).sum();
            let force = impulse / stage.velocity_dt * (self.hooked_time / stage.position_dt).powi(2);
            let load = Load { force: self.patch.normal * force, ..Load::default() };
            (0..2)
                .for_each(|side| bodies[self.bodies[side]].add_geometric_stiffness(load, self.patch.center_arms[side]));
        }
        false
    }

    fn accumulate_impulse(&mut self, system: &System, _: f64) {
        let (points, friction) = system.rows[self.all_rows()].split_at(self.patch.points.len());
        self.impulse += self.patch.normal * points.iter().map(|row| row.impulse).sum::<f64>();
        self.impulse +=
            self.patch.tangents.iter().zip(friction).map(|(tangent, row)| tangent * row.impulse).sum::<DVec3>();
    }

    fn update_warm_start(&mut self, system: &System, Stage { velocity_dt, .. }: Stage) {
        let mut forces = system.rows[self.all_rows()].iter().map(|row| row.impulse / velocity_dt);
        self.forces = ContactForces::default();
        self.forces.normal[..self.patch.points.len()]
            .iter_mut()
            .zip(&mut forces)
            .for_each(|(kept, force)| *kept = force);
        if self.has_friction() {
            self.forces.friction =
                self.patch.tangents.into_iter().zip(&mut forces).map(|(tangent, force)| tangent * force).sum();
            let axes = [self.patch.normal, self.patch.tangents[0], self.patch.tangents[1]];
            self.forces.torque = axes.into_iter().zip(forces).map(|(axis, torque)| axis * torque).sum();
        }
        self.latest = [self.latest[1], self.latest[2], Some(self.forces)];
    }

    fn after_integration(&mut self, context: RowContext, system: &System, duration: f64) {
        if let Some(tracking) = &mut self.tracking {
            return tracking.update(&mut self.patch, self.bodies.map(|body| &context.bodies[body].motion.frame));
        }
        // Gaps follow the motion linearly, which is exact for a wheel at any speed.
        for (point, row) in self.patch.points.iter_mut().zip(&system.rows[self.first_row..]) {
            point.gap += system.rate(row, &system.velocities) * duration;
        }
    }

    fn needs_correction(&self, _: RowContext, _: f64) -> bool {
        self.patch.points.iter().any(|point| point.gap < -self.slop)
    }

    fn after_position_correction(&mut self, context: RowContext, system: &System) {
        self.after_integration(context, system, 1.0);
    }

    fn store_contact_forces(&self, contacts: &mut Contacts) {
        contacts[self.index].store_exact(self.lasting_forces().into());
    }
}

/// The least gap (m) that a contact has after its bodies have each made a shift and a turn. As in the solver, the gaps
/// follow the motion linearly.
pub fn least_gap_after(contact: &Contact, bodies: [&Body; 2], moves: [[DVec3; 2]; 2]) -> f64 {
    let normal = bodies[0].motion.frame.rotation * contact.local_normal;
    let shift = (moves[1][0] - moves[0][0]).dot(normal);
    let levers = [0, 1].map(|side| bodies[side].motion.frame.local_vector(normal.cross(moves[side][1])));
    let gaps = contact.points.iter().map(|point| {
        point.gap + point.impact_offset + point.anchors[1].dot(levers[1]) - point.anchors[0].dot(levers[0])
    });
    shift + gaps.fold(f64::INFINITY, f64::min)
}
