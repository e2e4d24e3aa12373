//! The row of a belt's guide, which pulls cargo toward the middle line or turns it toward a heading.
//!
//! Symbols: s is the belt's sideways direction and u its upward one, and r runs from the host's centre of mass to the
//! cargo's. Each Jacobian is by the host's (v, ω) and then the cargo's.
//!
//! ```text
//! centring  C = the cargo's distance along s from the middle line     J = (−s, −r × s, s, 0)
//! aligning  C = the cargo's angle about u from the nearest heading    J = (0, −u, 0, u)
//! force = −k·C − c·J·v,  |force| ≤ max force
//! ```

use glam::{DQuat, DVec3};

use super::constraint::{Constraint, RowContext};
use super::graph::BodyGraph;
use crate::physics::constraints::joint_def::Spring;
use crate::physics::dynamics::belt::{Belt, Guide};
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::handles::BodyId;
use crate::physics::solver::direct::row::{Purpose, Stage};
use crate::physics::solver::direct::system::System;

pub struct GuideRows {
    /// The belt's host and the cargo, and which of the host's belts it is.
    pub key: ([BodyId; 2], usize),
    /// The indices of the host and of the cargo among the solver's bodies.
    bodies: [usize; 2],
    guide: Guide,
    /// The direction of the pull, or the axis of the turn, in world axes.
    axis: DVec3,
    is_angular: bool,
    /// m or rad
    stretch: f64,
    force: f64,
    row: usize,
}

impl GuideRows {
    /// The centring guide and the aligning guide, of those that the belt has.
    pub fn both(key: ([BodyId; 2], usize), all: &Bodies, bodies: [usize; 2]) -> impl Iterator<Item = Self> + use<> {
        let [host, cargo] = all.pair(key.0);
        let belt = &host.belts[key.1];
        let part = |guide, (axis, stretch), is_angular| Self {
            key,
            bodies,
            guide,
            axis,
            is_angular,
            stretch,
            force: 0.0,
            row: 0,
        };
        let centering = belt.centering.and_then(|guide| Some(part(guide, centering_error(belt, host, cargo)?, false)));
        centering
            .into_iter()
            .chain(belt.alignment.map(|(guide, step)| part(guide, alignment_error(belt, host, cargo, step), true)))
    }
}

/// The belt's sideways direction in world axes, and how far (m) along it the cargo's centre lies from the middle line.
fn centering_error(belt: &Belt, host: &Body, cargo: &Body) -> Option<(DVec3, f64)> {
    let pose = host.pose();
    let sideways = (pose.rotation * belt.up.cross(belt.heading(pose.rotation))).try_normalize()?;
    Some((sideways, sideways.dot(cargo.center() - pose.position)))
}

/// The belt's upward direction in world axes, and the cargo's angle (rad) about it past the nearest multiple of `step`.
fn alignment_error(belt: &Belt, host: &Body, cargo: &Body, step: f64) -> (DVec3, f64) {
    let (rotation, up) = (host.motion.frame.rotation, belt.up);
    let relative = rotation.conjugate() * cargo.motion.frame.rotation;
    // Of three axes at least one lies this flat, whichever side the cargo lies on.
    let flat_axis = |turned: DQuat| {
        let axes = [DVec3::Z, DVec3::X, DVec3::Y].map(|axis| turned * axis);
        axes.into_iter().find(|axis| axis.dot(up).abs() < 0.6).unwrap_or(axes[0]).reject_from_normalized(up)
    };
    let (from, to) = (flat_axis(DQuat::IDENTITY), flat_axis(relative));
    let angle = from.cross(to).dot(up).atan2(from.dot(to));
    (rotation * up, angle - step * (angle / step).round())
}

impl Constraint for GuideRows {
    fn connect(&self, graph: &mut BodyGraph) {
        graph.couple(self.bodies.into_iter());
    }

    fn add_rows(&mut self, context: RowContext, system: &mut System, purpose: Purpose) {
        let Purpose::Motion(stage) = purpose else { return };
        self.row = system.rows.len();
        let [host, cargo] = self.bodies.map(|body| context.bodies[body].motion.frame.position);
        let row = match self.is_angular {
            true => system.add_angular_row(self.bodies, self.axis),
            false => system.add_linear_row(self.bodies, [cargo - host, DVec3::ZERO], self.axis),
        };
        let Guide { stiffness, damping, max_force } = self.guide;
        let spring =
            Spring { stiffness, damping: damping.unwrap_or(2.0 * (stiffness / row.inverse_effective_mass).sqrt()) };
        row.spring(stage, spring, self.stretch, 0.0)
            .bound(stage, -max_force, max_force, self.force)
            .curvature_fraction = 0.0;
    }

    fn update_warm_start(&mut self, system: &System, stage: Stage) {
        self.force = system.rows[self.row].impulse / stage.velocity_dt;
    }

    fn after_integration(&mut self, _: RowContext, system: &System, duration: f64) {
        self.stretch += system.rate(&system.rows[self.row], &system.velocities) * duration;
    }
}
