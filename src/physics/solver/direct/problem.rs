//! One group's bodies and constraints, with the equations that they make.
//!
//! Time stepping, position correction, impacts and probing are each a sequence of the operations here.

use std::borrow::Borrow;

use glam::DVec3;

use super::linear::block;
use super::row::{Purpose, Row, RowState, Stage};
use super::rows::constraint::{Constraint, RowContext};
use super::rows::graph::BodyGraph;
use super::rows::set::{ConstraintSet, for_each_constraint, for_each_kind};
use super::solver_body::{SolverBodies, SolverBody};
use super::system::System;
use crate::geometry::Pose;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::contacts::Contacts;
use crate::physics::constraints::set::Constraints;
use crate::physics::handles::BodyId;
use crate::physics::solver::islands::Island;
use crate::physics::solver::state::SolverInput;
use crate::physics::tuning::{
    LAGRANGIAN_IMPACT_TOLERANCE, LAGRANGIAN_MOTION_TOLERANCE, LAGRANGIAN_POSITION_TOLERANCE, LIMIT_REACHED,
    LOOP_TOLERANCE, STALL_ACCELERATION,
};

#[derive(Default)]
pub struct Problem {
    pub bodies: SolverBodies,
    pub constraints: ConstraintSet,
    pub system: System,
    /// Whether a kinematic body has pinched something since the group was taken in.
    pub has_given_way: bool,
    /// In how many stages since then no virtual inertia has made the curvature converge.
    pub failed_stiffenings: usize,
    /// m/s or rad/s: the change in a row's curvature that is worth another round.
    pub curvature_tolerance: f64,
    /// Scratch memory for position correction: by row, the target that it has with no limit of speed.
    pub whole_targets: Vec<f64>,
    /// By dynamic body: its speed (m/s) in a solve that is being compared with the next.
    pub earlier_speeds: Vec<f64>,
    graph: BodyGraph,
    /// The graph's edges and those of the cables' rows, which change from stage to stage.
    edges: Vec<[usize; 2]>,
    /// N or N·m: the force at which a servo or winch with no bound of its own stalls.
    stall_force: f64,
    /// By body: where the present velocities would take it.
    predicted_frames: Vec<Pose>,
    /// By row: the last curvature that was found, before any was dropped for a closed loop.
    curvatures: Vec<f64>,
}

fn context<'a>(input: &SolverInput<'a>, bodies: &'a [SolverBody], stall_force: f64) -> RowContext<'a> {
    RowContext { constraints: input.constraints, couplings: input.couplings, bodies, stall_force }
}

impl Problem {
    /// Takes in a group, with the given `contacts` and their indices in place of its own.
    /// `is_shared` says which bodies the iterative solver pushes too.
    pub fn gather(
        &mut self,
        input: &SolverInput,
        group: &Island,
        contacts: impl Iterator<Item = (usize, impl Borrow<Contact>)>,
        is_shared: impl Fn(BodyId) -> bool,
    ) {
        (self.has_given_way, self.failed_stiffenings) = (false, 0);
        self.bodies.reset(&group.bodies, input.bodies, is_shared);
        self.stall_force = STALL_ACCELERATION * group.bodies.iter().map(|&id| input.bodies[id].mass()).sum::<f64>();
        self.constraints.gather(group, input, &mut self.bodies);
        contacts.for_each(|(index, contact)| {
            self.constraints.add_contact(index, contact.borrow(), input, &mut self.bodies)
        });
        self.graph.reset(group.bodies.len());
        for_each_constraint!(&self.constraints, |constraint| constraint.connect(&mut self.graph));
        if self.constraints.cables.intact.is_empty() {
            self.system.matrix.set_graph(group.bodies.len(), self.graph.edges());
        }
    }

    /// Whether joints and ropes close a loop, so that some of their rows may be redundant.
    pub fn has_loops(&self) -> bool {
        self.graph.has_loops()
    }

    /// Gives the system the bodies' masses, momenta and present velocities.
    /// The masses include the virtual inertia that a position update of `position_dt` seconds needs.
    pub fn load_bodies(&mut self, position_dt: f64) {
        let count = self.bodies.dynamic().len();
        self.system.auxiliary = count..count;
        self.system.masses.resize(count, block::ZERO);
        self.system.momenta.resize(count, [0.0; 6]);
        self.load_masses(position_dt);
        let system = &mut self.system;
        system.inverse_masses.clear();
        system.inverse_masses.extend(self.bodies.dynamic().iter().map(SolverBody::inverse_mass_and_inertia));
        system.velocities.clear();
        system.velocities.extend(self.bodies.iter().map(SolverBody::velocity));
    }

    fn load_masses(&mut self, position_dt: f64) {
        let system = &mut self.system;
        for ((body, mass), momentum) in self.bodies.dynamic().iter().zip(&mut system.masses).zip(&mut system.momenta) {
            (*mass, *momentum) = body.mass_and_momentum(position_dt);
        }
        system.factored = false;
    }

    pub fn build_rows(&mut self, input: &SolverInput, purpose: Purpose) {
        let (system, context) = (&mut self.system, context(input, &self.bodies, self.stall_force));
        system.clear_rows();
        system.tolerance = match purpose {
            Purpose::Motion(_) => LAGRANGIAN_MOTION_TOLERANCE.max(system.sliding_tolerance),
            Purpose::Impact => LAGRANGIAN_IMPACT_TOLERANCE,
            Purpose::Correction | Purpose::EffectiveMass => LAGRANGIAN_POSITION_TOLERANCE,
        };
        if let Purpose::Motion(stage) = purpose {
            for_each_constraint!(&mut self.constraints, |constraint| constraint.add_unknowns(context, system, stage));
        }
        for_each_constraint!(&mut self.constraints, |constraint| constraint.add_rows(context, system, purpose));
        self.curvatures.clear();
        self.curvatures.resize(system.rows.len(), 0.0);
        if !(self.constraints.cables.intact.is_empty() && self.constraints.cables.broken.is_empty()) {
            self.set_pattern_with_cables();
        }
    }

    fn set_pattern_with_cables(&mut self) {
        let Self { constraints, system, graph, edges, .. } = self;
        graph.edges().clone_into(edges);
        let rows = constraints.cables.intact.iter().flat_map(|cable| &system.rows[cable.rows.clone()]);
        for blocks in rows.filter(|row| !row.is_dense).map(|row| system.free_terms(row).map(|term| term.body)) {
            for (index, block) in blocks.clone().enumerate() {
                edges.extend(blocks.clone().take(index).map(|other| [other, block]));
            }
        }
        edges.dedup();
        system.matrix.set_graph(system.masses.len(), edges);
    }

    /// Returns whether any constraint needs the stage solved again, after the solve number `round`.
    pub fn relinearize(&mut self, stage: Stage, round: usize) -> bool {
        let mut again = false;
        for_each_constraint!(&mut self.constraints, |constraint| again |=
            constraint.relinearize(&mut self.system, stage, round));
        again
    }

    /// Raises the virtual inertia to what `factor` times the solved loads need. Returns whether any was too low.
    pub fn raise_virtual_inertia(&mut self, stage: Stage, factor: f64) -> bool {
        let Self { bodies, constraints, system, .. } = self;
        bodies.iter_mut().for_each(|body| body.stiffness = DVec3::ZERO);
        let (mut raised, scaled) = (false, Stage { velocity_dt: stage.velocity_dt / factor, ..stage });
        for_each_constraint!(&mut *constraints, |constraint| {
            raised |= constraint.add_geometric_stiffness(bodies, system, scaled)
        });
        bodies.dynamic_mut().iter_mut().for_each(|body| raised |= body.raise_virtual_inertia(stage.position_dt));
        if raised {
            self.load_masses(stage.position_dt);
        }
        raised
    }

    fn predict_frames(&mut self, position_dt: f64) {
        self.predicted_frames.clear();
        let frame = |(index, body): (usize, &SolverBody)| body.frame_after(self.system.velocity_of(index), position_dt);
        self.predicted_frames.extend(self.bodies.iter().enumerate().map(frame));
    }

    /// Sets each row's curvature, which is (C(x + h·v) − C(x))/h − J·v for h = `position_dt` at the present velocities.
    /// Returns the largest change (m/s or rad/s) that can affect the solution.
    pub fn update_curvature(&mut self, input: &SolverInput, position_dt: f64) -> f64 {
        self.predict_frames(position_dt);
        let Self { bodies, constraints, system, predicted_frames: frames, curvatures, stall_force, .. } = self;
        let (mut change, context) = (0.0_f64, context(input, bodies, *stall_force));
        let mut note = |index: usize, value: f64| {
            let row: &Row = &system.rows[index];
            let rate = system.rate(row, &system.velocities);
            let curvature = row.curvature_fraction * ((value - row.value) / position_dt - rate);
            let trial = row.trial(rate + curvature - row.target);
            let matters = match row.state {
                RowState::AtLower => trial > row.low,
                RowState::AtUpper => trial < row.high,
                RowState::Active | RowState::InCone => true,
            };
            let last = std::mem::replace(&mut curvatures[index], curvature);
            if matters {
                change = change.max((curvature - last).abs() * (row.weight * row.inverse_effective_mass).min(1.0));
            }
        };
        for_each_constraint!(&*constraints, |constraint| constraint.predict_errors(context, frames, system, &mut note));
        system.rows.iter_mut().zip(curvatures).for_each(|(row, curvature)| row.curvature = *curvature);
        change
    }

    /// Breaks the most overloaded constraint and solves again, until the rest can bear their loads.
    ///
    /// One that breaks still passes on the impulse that its strength allows. The rest of the blow stays with the body
    /// that dealt it.
    pub fn break_overloaded_constraints(&mut self, input: &SolverInput) {
        let (system, context) = (&mut self.system, context(input, &self.bodies, self.stall_force));
        loop {
            let mut least = 1.0_f64;
            for_each_constraint!(&self.constraints, |constraint| {
                least = least.min(constraint.fraction_before_break(context, system))
            });
            if least == 1.0 {
                return;
            }
            let mut rows = None;
            for_each_constraint!(&mut self.constraints, |constraint| {
                if rows.is_none() && constraint.fraction_before_break(context, system) == least {
                    rows = Some(constraint.mark_broken());
                }
            });
            let Some(rows) = rows else { return };
            for row in &mut system.rows[rows] {
                let state = if row.state == RowState::InCone { RowState::InCone } else { RowState::Active };
                *row = Row {
                    bias: least * row.impulse,
                    weight: 0.0,
                    low: f64::NEG_INFINITY,
                    state,
                    rigid_weight: 0.0,
                    ..row.clone()
                };
            }
            system.factored = false;
            system.solve();
        }
    }

    /// Adds the solved impulses to the loads that the constraints will report. They count toward the peaks as forces
    /// that last for `duration`.
    pub fn accumulate_impulses(&mut self, duration: f64) {
        for_each_constraint!(&mut self.constraints, |constraint| constraint.accumulate_impulse(&self.system, duration));
    }

    /// Takes over a stage's solved velocities and forces, and then integrates the positions if it moves.
    pub fn accept_stage(&mut self, input: &SolverInput, stage: Stage) {
        self.accumulate_impulses(stage.velocity_dt.max(input.settings.shortest_substep() / 2.0));
        let Self { bodies, constraints, system, stall_force, .. } = self;
        for_each_constraint!(&mut *constraints, |constraint| constraint.update_warm_start(system, stage));
        for (body, velocity) in bodies.dynamic_mut().iter_mut().zip(&system.velocities) {
            (body.motion.velocity, body.motion.angular_velocity) = block::split(velocity);
        }
        if stage.moves {
            for body in bodies.iter_mut() {
                body.motion.integrate_position(stage.position_dt);
                body.advance_virtual_inertia(stage.position_dt);
            }
            let context = context(input, bodies, *stall_force);
            for_each_constraint!(&mut *constraints, |constraint| {
                constraint.after_integration(context, system, stage.position_dt);
            });
        }
        for_each_kind!(constraints, |list| list.broken.extend(list.intact.extract_if(.., |own| own.is_broken())));
    }

    /// Whether any constraint has a position error that is worth correcting.
    pub fn needs_correction(&self, input: &SolverInput) -> bool {
        let tolerance = if self.has_loops() { LOOP_TOLERANCE } else { LIMIT_REACHED };
        let (mut is_needed, context) = (false, context(input, &self.bodies, self.stall_force));
        for_each_constraint!(&self.constraints, |constraint| {
            is_needed = is_needed || constraint.needs_correction(context, tolerance)
        });
        is_needed
    }

    /// Moves the bodies by the system's velocities, taken as displacements.
    pub fn accept_correction(&mut self, input: &SolverInput) {
        for (body, displacement) in self.bodies.iter_mut().zip(&self.system.velocities) {
            body.motion.frame = body.frame_after(displacement, 1.0);
        }
        let context = context(input, &self.bodies, self.stall_force);
        for_each_constraint!(&mut self.constraints, |constraint| constraint
            .after_position_correction(context, &self.system));
    }

    /// Writes the loads and warm starts of the joints, ropes and couplings to the world, and marks those that broke.
    pub fn store_constraints(&self, constraints: &mut Constraints) {
        for_each_kind!(&self.constraints, |list| {
            list.intact.iter().chain(&list.broken).for_each(|own| own.store(constraints));
        });
    }

    /// Writes the contacts' forces to the world, as the next step's warm start.
    pub fn store_contact_forces(&self, contacts: &mut Contacts) {
        for_each_constraint!(&self.constraints, |constraint| constraint.store_contact_forces(contacts));
    }

    /// Adds the contacts' impulses to what their bodies will report.
    pub fn store_contact_impulses(&self, contacts: &mut Contacts) {
        self.constraints.contacts.intact.iter().for_each(|contact| contact.store_impulse(contacts));
    }
}
