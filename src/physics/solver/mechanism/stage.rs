//! One stage of a mechanism: the impulses that let every constraint hold at the end of the coming drift.

use glam::DVec3;

use super::row::{Mode, Purpose, Row, Stage};
use super::{Mechanism, block};
use crate::physics::world::World;

/// Friction bounds, curvature, precession and steadying all depend on the solution, so it is repeated until they settle.
pub const MAX_ROUNDS: usize = 8;
/// m/s or rad/s
const CURVATURE_TOLERANCE: f64 = 1e-6;
/// rad/s
const PRECESSION_TOLERANCE: f64 = 1e-5;
/// A change in curvature above this that is still growing means that the motion is too fast for the substep.
const DIVERGENCE: f64 = 1e-2;
/// When it is, and no more substeps are allowed, virtual inertia is given for this many times the load, this often.
const STIFFENING: f64 = 16.0;
const MAX_STIFFENINGS: usize = 8;

impl Mechanism {
    /// Solves for the velocities, given each mover's free motion, and then drifts if `moves`.
    /// Returns `false` if it broke off because more substeps are needed and allowed.
    pub(super) fn run_stage(&mut self, world: &World, stage: Stage, moves: bool) -> bool {
        self.load_bodies(stage.drift);
        self.build_rows(world, Purpose::Motion(stage));
        if !self.settle(world, stage, moves) {
            return false;
        }

        self.break_overloaded_links(world);

        let system = &self.system;
        self.joints.iter_mut().for_each(|joint| joint.remember(system, stage));
        self.ropes.iter_mut().for_each(|rope| rope.remember(system, stage));
        self.contacts.iter_mut().for_each(|contact| contact.remember(system, stage.kick));
        self.guides.iter_mut().for_each(|guide| guide.advance(system, stage, moves));
        for (mover, velocity) in self.movers.iter_mut().zip(&system.velocities) {
            (mover.motion.velocity, mover.motion.spin) = block::split(velocity);
        }
        if moves {
            for mover in &mut self.movers {
                mover.motion.drift(stage.drift);
                mover.advance_steadying(stage.drift);
            }
            self.joints.iter_mut().for_each(|joint| joint.measure(&self.movers));
            self.ropes
                .iter_mut()
                .for_each(|rope| rope.wind(&world.ropes[rope.id].def, &self.movers, system, stage.drift));
            self.contacts.iter_mut().for_each(|contact| contact.drift(system, stage.drift));
        }
        self.set_broken_links_aside();
        true
    }

    fn settle(&mut self, world: &World, stage: Stage, moves: bool) -> bool {
        let mut stiffenings = 0;
        while !self.iterate(world, stage, moves) {
            if self.may_retry {
                return false;
            }
            // No motion of such light parts takes up the slack, as when a chain snaps straight: the load has to stop.
            stiffenings += 1;
            self.system.rows.iter_mut().for_each(|row| row.curvature = 0.0);
            self.system.solve();
            if stiffenings > MAX_STIFFENINGS {
                // Moving along the tangent can only lose energy; the position error is mended after the step.
                self.iterate(world, stage, false);
                break;
            }
            self.raise_steadying(stage, STIFFENING);
            self.system.solve();
        }
        true
    }

    /// Returns `false` if the curvature diverges.
    fn iterate(&mut self, world: &World, stage: Stage, curving: bool) -> bool {
        let (mut last_change, mut is_violent) = (f64::INFINITY, false);
        if curving {
            self.update_curvature(world, stage.drift);
        }
        for round in 1..=MAX_ROUNDS {
            is_violent = curving && self.has_loops && self.system.reconcile_curvature();
            self.system.solve();
            if round == MAX_ROUNDS {
                break;
            }
            self.system.update_grips();
            let mut again = !self.system.is_settled() | self.follow_precession(stage);
            if curving {
                if self.raise_steadying(stage, 1.0) {
                    (again, last_change) = (true, f64::INFINITY);
                }
                let change = self.update_curvature(world, stage.drift);
                if change > DIVERGENCE && (change > last_change || round + 1 == MAX_ROUNDS) {
                    return false;
                }
                (again, last_change) = (again || change > CURVATURE_TOLERANCE, change);
            }
            if !again {
                break;
            }
        }
        !is_violent
    }

    /// Returns whether the gyroscopic torques changed enough to solve again.
    fn follow_precession(&mut self, stage: Stage) -> bool {
        let Self { movers, system, .. } = self;
        let mut changed = false;
        for ((mover, momentum), velocity) in movers.iter_mut().zip(&mut system.momenta).zip(&system.velocities) {
            if mover.follow_precession(block::split(velocity).1, stage.kick) > PRECESSION_TOLERANCE {
                (*momentum, changed) = (mover.mass_and_momentum(stage.drift).1, true);
            }
        }
        changed
    }

    /// Gives the system the movers' masses, momenta and present velocities.
    pub(super) fn load_bodies(&mut self, drift: f64) {
        self.load_masses(drift);
        let system = &mut self.system;
        system.mobilities.clear();
        system.mobilities.extend(self.movers[..self.free_count].iter().map(|mover| mover.mobility()));
        system.velocities.clear();
        system.velocities.extend(self.movers.iter().map(|mover| mover.velocity()));
    }

    fn load_masses(&mut self, drift: f64) {
        let system = &mut self.system;
        system.masses.clear();
        system.momenta.clear();
        for mover in &self.movers[..self.free_count] {
            let (mass, momentum) = mover.mass_and_momentum(drift);
            system.masses.push(mass);
            system.momenta.push(momentum);
        }
        system.factored = false;
    }

    pub(super) fn build_rows(&mut self, world: &World, purpose: Purpose) {
        let Self { system, movers, strongest, .. } = self;
        system.clear_rows();
        system.tolerance = match purpose {
            Purpose::Motion(_) => 1e-5,
            Purpose::Impact => 1e-7,
            Purpose::Correction | Purpose::Weighing => 1e-8,
        };
        self.joints
            .iter_mut()
            .for_each(|joint| joint.add_rows(&world.joints[joint.id].def, system, purpose, *strongest));
        self.ropes
            .iter_mut()
            .for_each(|rope| rope.add_rows(&world.ropes[rope.id].def, movers, system, purpose, *strongest));
        self.contacts.iter_mut().for_each(|contact| contact.add_rows(system, purpose));
        if let Purpose::Motion(stage) = purpose {
            self.guides.iter_mut().for_each(|guide| guide.add_row(movers, system, stage));
            self.burdens.iter().for_each(|part| part.add_rows(&world.burdens[part.index], system, stage));
        }
        self.curvatures.clear();
        self.curvatures.resize(system.rows.len(), 0.0);
    }

    /// Returns whether `factor` times the loads just found need more virtual inertia than the solve had.
    fn raise_steadying(&mut self, stage: Stage, factor: f64) -> bool {
        let Self { system, movers, .. } = self;
        movers.iter_mut().for_each(|mover| mover.stiffness = DVec3::ZERO);
        let mut raised = false;
        self.joints.iter_mut().for_each(|joint| raised |= joint.weigh_on(movers, system, stage.kick / factor));
        self.ropes.iter_mut().for_each(|rope| raised |= rope.weigh_on(movers, system, stage.kick / factor));
        movers[..self.free_count].iter_mut().for_each(|mover| raised |= mover.raise_steadying(stage.drift));
        if raised {
            self.load_masses(stage.drift);
        }
        raised
    }

    pub(super) fn foresee_frames(&mut self, drift: f64) {
        self.frames.clear();
        let movers = self.movers.iter().zip(&self.system.velocities);
        self.frames.extend(movers.map(|(mover, velocity)| mover.frame_after(velocity, drift)));
    }

    /// Sets each row's curvature for a drift at the present velocities. Returns the largest change that matters.
    pub(super) fn update_curvature(&mut self, world: &World, drift: f64) -> f64 {
        self.foresee_frames(drift);
        let Self { system, frames, curvatures, .. } = self;
        let mut change = 0.0_f64;
        let mut note = |index: usize, value: f64| {
            let row: &Row = &system.rows[index];
            let rate = system.rate(row, &system.velocities);
            let curvature = row.curvature_share * ((value - row.value) / drift - rate);
            let trial = row.trial(rate + curvature - row.target);
            let matters = match row.mode {
                Mode::AtLow => trial > row.low,
                Mode::AtHigh => trial < row.high,
                Mode::Elastic | Mode::Bundled => true,
            };
            let last = std::mem::replace(&mut curvatures[index], curvature);
            if matters {
                change = change.max((curvature - last).abs() * (row.weight * row.mobility).min(1.0));
            }
        };
        for joint in &self.joints {
            joint.foresee(&world.joints[joint.id].def, frames, &system.rows, &mut note);
        }
        self.ropes.iter().for_each(|rope| rope.foresee(frames, &mut note));
        system.rows.iter_mut().zip(curvatures).for_each(|(row, curvature)| row.curvature = *curvature);
        change
    }
}
