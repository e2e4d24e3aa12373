//! A body, as a mechanism holds it for the length of a step.

use glam::{DMat3, DVec3};

use super::block::{self, Block, Six};
use super::steadying::{Flywheel, turning_stiffness};
use crate::geometry::Pose;
use crate::physics::body::{Body, BodyId, Inertia, Motion};
use crate::physics::load::Load;

pub struct Mover {
    pub id: BodyId,
    pub motion: Motion,
    /// The velocities that it would have after this stage with no rows acting.
    pub free: Motion,
    /// Whether the heap solver pushes it too.
    pub shared: bool,
    pub steadying: Flywheel,
    /// The geometric stiffness that the latest solution puts on it, about its principal axes.
    pub stiffness: DVec3,
    inertia: Inertia,
    /// The spin after this stage that the gyroscopic torque in `free` goes with.
    assumed_spin: DVec3,
}

impl Mover {
    pub fn new(id: BodyId, body: &Body, shared: bool) -> Self {
        let Body { motion, steadying, inertia, .. } = *body;
        Self { id, motion, free: motion, shared, steadying, stiffness: DVec3::ZERO, inertia, assumed_spin: motion.spin }
    }

    pub fn kick(&mut self, body: &Body, gravity: DVec3, duration: f64) {
        self.free = self.motion;
        body.kick(&mut self.free, gravity, duration);
        self.assumed_spin = self.free.spin;
    }

    /// Takes the gyroscopic torque midway to the `solved` spin, where it does no work. Returns the change in free spin.
    pub fn follow_precession(&mut self, solved: DVec3, kick: f64) -> f64 {
        let Motion { frame, spin, .. } = self.motion;
        // Past a radian a kick, repeating this would diverge.
        if self.shared || solved.length_squared().max(spin.length_squared()) * kick * kick > 1.0 {
            return 0.0;
        }
        let gained = |end: DVec3| self.inertia.precession(frame.rotation, spin.midpoint(end)) * kick;
        let change = gained(solved) - gained(self.assumed_spin);
        (self.free.spin, self.assumed_spin) = (self.free.spin + change, solved);
        change.length()
    }

    pub fn velocity(&self) -> Six {
        block::join(self.motion.velocity, self.motion.spin)
    }

    /// Where `duration` at `velocity` would take it.
    pub fn frame_after(&self, velocity: &Six, duration: f64) -> Pose {
        let ((shift, turn), mut motion) = (block::split(velocity), self.motion);
        motion.displace(shift * duration, turn * duration);
        motion.frame
    }

    pub fn mobility(&self) -> (f64, DMat3) {
        (self.inertia.mass.recip(), self.inertia.tensor(self.motion.frame.rotation, self.inertia.moments.recip()))
    }

    /// The mass matrix and the free momentum, with the virtual inertia that a drift of `drift` seconds needs.
    pub fn mass_and_momentum(&self, drift: f64) -> (Block, Six) {
        let Inertia { mass, moments, axes, .. } = self.inertia;
        let extras = [0, 1, 2].map(|axis| self.steadying.axes[axis].extra(drift, 1.0, moments[axis]));
        let (extra, carried) = (DVec3::from(extras.map(|pair| pair.0)), DVec3::from(extras.map(|pair| pair.1)));
        let principal = self.motion.frame.rotation * axes;
        let spin_momentum = moments * (principal.conjugate() * self.free.spin)
            + carried * (principal.conjugate() * self.steadying.spin);
        let tensor = self.inertia.tensor(self.motion.frame.rotation, moments + extra);
        let mut matrix = block::ZERO;
        for axis in 0..3 {
            matrix[axis][axis] = mass;
            matrix[3 + axis] = block::join(DVec3::ZERO, tensor.col(axis));
        }
        (matrix, block::join(self.free.velocity * mass, principal * spin_momentum))
    }

    /// Counts a load that acts at `arm` toward [`Self::stiffness`].
    pub fn bear(&mut self, load: Load, arm: DVec3) {
        let to_principal = (self.motion.frame.rotation * self.inertia.axes).conjugate();
        self.stiffness += turning_stiffness(to_principal * load.force, to_principal * arm, load.torque);
    }

    pub fn advance_steadying(&mut self, drift: f64) {
        self.steadying.advance(self.stiffness, self.motion.spin, drift, self.inertia.moments);
    }

    /// Returns whether it needed more virtual inertia than it had.
    pub fn raise_steadying(&mut self, drift: f64) -> bool {
        (0..3).fold(false, |raised, axis| {
            raised | self.steadying.axes[axis].raise(self.stiffness[axis], drift, 1.0, self.inertia.moments[axis])
        })
    }
}
