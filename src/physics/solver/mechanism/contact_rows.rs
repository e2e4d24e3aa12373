//! A contact's rows: a stop at each point, then sliding and twisting friction, bounded by the points' impulses.

use super::row::{Grip, Purpose, Rigidity, Stage};
use super::system::System;
use crate::physics::collision::{Contact, ContactForces, Patch};

/// Overlap (m) that is left alone, so that resting contacts need no correction.
const ALLOWED_OVERLAP: f64 = 1e-4;

pub struct ContactPart {
    /// Into the world's working contacts.
    pub index: usize,
    pub bodies: [usize; 2],
    forces: ContactForces,
    /// Those of the two stages before.
    earlier: [ContactForces; 2],
    patch: Patch,
    friction: f64,
    restitution: f64,
    first_row: usize,
}

impl ContactPart {
    pub fn new(index: usize, contact: &Contact, bodies: [usize; 2], patch: Patch) -> Self {
        Self {
            index,
            bodies,
            forces: contact.forces.into(),
            earlier: [contact.forces.into(); 2],
            patch,
            friction: contact.friction,
            restitution: contact.restitution,
            first_row: 0,
        }
    }

    pub fn add_rows(&mut self, system: &mut System, purpose: Purpose) {
        self.first_row = system.rows.len();
        for (point, force) in self.patch.points.iter().zip(self.forces.normal) {
            let gap = match purpose {
                Purpose::Motion(_) => point.gap,
                Purpose::Correction => point.gap.max((point.gap + ALLOWED_OVERLAP / 2.0).min(0.0)),
                Purpose::Weighing => return,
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
            row.stop(purpose, gap, Rigidity::Contact, force).curvature_share = 0.0;
        }
        match purpose {
            Purpose::Motion(stage) if self.friction > 0.0 => self.add_friction(system, stage),
            Purpose::Impact if self.friction > 0.0 => self.add_friction(system, Stage { kick: 0.0, drift: 0.0 }),
            _ => {}
        }
    }

    fn add_friction(&mut self, system: &mut System, stage: Stage) {
        let normals = self.first_row..system.rows.len();
        let (mut grip, mut twist_grip) = (0.0, 0.0);
        for ((row, point), force) in
            system.rows[normals.clone()].iter_mut().zip(&self.patch.points).zip(self.forces.normal)
        {
            row.lever = point.lever;
            (grip, twist_grip) = (grip + self.friction * force, twist_grip + self.friction * force * point.lever);
        }
        let rows = system.rows.len()..system.rows.len() + 2;
        for tangent in self.patch.tangents {
            system.add_linear_row(self.bodies, self.patch.center_arms, tangent);
        }
        system.level_mobility(rows.clone());
        for (row, tangent) in system.rows[rows.clone()].iter_mut().zip(self.patch.tangents) {
            row.hold(stage, self.patch.carried.dot(tangent), self.forces.friction.dot(tangent)).curvature_share = 0.0;
        }

        system.bundle(rows, grip * stage.kick, self.forces.friction.length() * stage.kick).grip =
            Some(Grip { normals, friction: self.friction });
        let twist = system.add_angular_row(self.bodies, self.patch.normal);
        twist
            .hold(stage, 0.0, self.forces.twist)
            .bound(stage, -twist_grip, twist_grip, 1.01 * self.forces.twist)
            .curvature_share = 0.0;
    }

    pub fn remember(&mut self, system: &System, kick: f64) {
        let mut forces = system.rows[self.first_row..].iter().map(|row| row.impulse / kick);
        self.earlier = [self.earlier[1], std::mem::take(&mut self.forces)];
        self.forces.normal[..self.patch.points.len()]
            .iter_mut()
            .zip(&mut forces)
            .for_each(|(kept, force)| *kept = force);
        if self.friction > 0.0 {
            self.forces.friction =
                self.patch.tangents.into_iter().zip(&mut forces).map(|(tangent, force)| tangent * force).sum();
            self.forces.twist = forces.next().unwrap_or(0.0);
        }
    }

    /// The forces to start the next step from. A blow at the very end of this one would throw the heap solver.
    pub fn lasting_forces(&self) -> ContactForces {
        let total = |forces: &ContactForces| forces.normal.iter().sum::<f64>();
        self.earlier.into_iter().find(|earlier| total(&self.forces) > 4.0 * total(earlier)).unwrap_or(self.forces)
    }

    /// Gaps follow the motion linearly, which is exact for a wheel at any speed.
    pub fn drift(&mut self, system: &System, duration: f64) {
        for (point, row) in self.patch.points.iter_mut().zip(&system.rows[self.first_row..]) {
            point.gap += system.rate(row, &system.velocities) * duration;
        }
    }

    pub fn is_too_deep(&self) -> bool {
        self.patch.points.iter().any(|point| point.gap < -ALLOWED_OVERLAP)
    }
}
