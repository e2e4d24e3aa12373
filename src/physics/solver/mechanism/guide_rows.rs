//! A belt's pull toward its middle line and its turn toward a heading: one bounded spring-damper row each.

use glam::DVec3;

use super::mover::Mover;
use super::row::Stage;
use super::system::System;
use crate::physics::body::Body;
use crate::physics::conveyor::{Belt, Guide};
use crate::physics::joint::Spring;

pub struct GuidePart {
    /// The host's mover, and the cargo's.
    bodies: [usize; 2],
    guide: Guide,
    /// In world axes.
    axis: DVec3,
    is_angular: bool,
    /// m or rad
    stretch: f64,
    force: f64,
    row: usize,
}

impl GuidePart {
    pub fn both(belt: &Belt, [host, cargo]: [&Body; 2], bodies: [usize; 2]) -> impl Iterator<Item = Self> + use<> {
        let part =
            |guide, (axis, stretch), is_angular| Self { bodies, guide, axis, is_angular, stretch, force: 0.0, row: 0 };
        let centering = belt.centering.and_then(|guide| Some(part(guide, belt.offset(host, cargo)?, false)));
        centering.into_iter().chain(belt.alignment.map(|(guide, step)| part(guide, belt.skew(host, cargo, step), true)))
    }

    pub fn add_row(&mut self, movers: &[Mover], system: &mut System, stage: Stage) {
        self.row = system.rows.len();
        let [host, cargo] = self.bodies.map(|body| movers[body].motion.frame.position);
        let row = match self.is_angular {
            true => system.add_angular_row(self.bodies, self.axis),
            false => system.add_linear_row(self.bodies, [cargo - host, DVec3::ZERO], self.axis),
        };
        let Guide { stiffness, damping, max_force } = self.guide;
        let spring = Spring { stiffness, damping: damping.unwrap_or(2.0 * (stiffness / row.mobility).sqrt()) };
        row.spring(stage, spring, self.stretch, 0.0).bound(stage, -max_force, max_force, self.force).curvature_share =
            0.0;
    }

    /// Takes the stage's force, and follows its drift if it `moves`.
    pub fn advance(&mut self, system: &System, stage: Stage, moves: bool) {
        let row = &system.rows[self.row];
        self.force = row.impulse / stage.kick;
        if moves {
            self.stretch += system.rate(row, &system.velocities) * stage.drift;
        }
    }
}
