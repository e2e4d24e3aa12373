//! A contact's rows: a stop at each point, then sliding and twisting friction, bounded by the points' impulses.

use super::row::{Purpose, Rigidity, Stage};
use super::system::System;
use crate::physics::collision::{Contact, ContactForces, Patch};

/// Overlap (m) that is left alone, so that resting contacts need no correction.
const ALLOWED_OVERLAP: f64 = 1e-4;

pub struct ContactPart {
    /// Into the world's working contacts.
    pub index: usize,
    pub bodies: [usize; 2],
    pub forces: ContactForces,
    patch: Patch,
    friction: f64,
    pub restitution: f64,
    first_row: usize,
    /// The sliding rows' bundle. The twist row follows them.
    bundle: Option<usize>,
}

impl ContactPart {
    pub fn new(index: usize, contact: &Contact, bodies: [usize; 2], patch: Patch) -> Self {
        Self {
            index,
            bodies,
            forces: contact.forces,
            patch,
            friction: contact.friction,
            restitution: contact.restitution,
            first_row: 0,
            bundle: None,
        }
    }

    pub fn add_rows(&mut self, system: &mut System, purpose: Purpose) {
        (self.first_row, self.bundle) = (system.rows.len(), None);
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
        let (grip, twist_grip) = self.grips(self.forces.normal.into_iter());
        let rows = system.rows.len()..system.rows.len() + 2;
        for tangent in self.patch.tangents {
            system.add_linear_row(self.bodies, self.patch.center_arms, tangent);
        }
        system.level_mobility(rows.clone());
        for (row, tangent) in system.rows[rows.clone()].iter_mut().zip(self.patch.tangents) {
            row.hold(stage, 0.0, self.forces.friction.dot(tangent)).curvature_share = 0.0;
        }
        self.bundle = Some(system.bundles.len());
        system.bundle(rows, grip * stage.kick, self.forces.friction.length() * stage.kick);
        let twist = system.add_angular_row(self.bodies, self.patch.normal);
        twist
            .hold(stage, 0.0, self.forces.twist)
            .bound(stage, -twist_grip, twist_grip, 1.01 * self.forces.twist)
            .curvature_share = 0.0;
    }

    /// The bounds on sliding and on twisting friction that go with these normal forces or impulses.
    fn grips(&self, normal: impl Iterator<Item = f64>) -> (f64, f64) {
        self.patch.points.iter().zip(normal).fold((0.0, 0.0), |(grip, twist_grip), (point, normal)| {
            (grip + self.friction * normal, twist_grip + self.friction * normal * point.lever)
        })
    }

    /// Bounds friction by the normal impulses that were just found.
    pub fn update_grip(&self, system: &mut System) {
        let Some(bundle) = self.bundle else { return };
        let (grip, twist_grip) = self.grips(system.rows[self.first_row..].iter().map(|row| row.impulse));
        system.bundles[bundle].radius = grip;
        let twist = &mut system.rows[system.bundles[bundle].rows.end];
        (twist.low, twist.high) = (-twist_grip, twist_grip);
    }

    pub fn remember(&mut self, system: &System, kick: f64) {
        let mut forces = system.rows[self.first_row..].iter().map(|row| row.impulse / kick);
        self.forces = ContactForces::default();
        self.forces.normal[..self.patch.points.len()]
            .iter_mut()
            .zip(&mut forces)
            .for_each(|(kept, force)| *kept = force);
        if self.bundle.is_some() {
            self.forces.friction =
                self.patch.tangents.into_iter().zip(&mut forces).map(|(tangent, force)| tangent * force).sum();
            self.forces.twist = forces.next().unwrap_or(0.0);
        }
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
