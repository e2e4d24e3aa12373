//! A body, as a mechanism holds it for the length of a step.

use glam::{DMat3, DVec3};

use super::block::{self, Block, Six};
use super::steadying::{Steadying, turning_stiffness};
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
    pub steadying: [Steadying; 3],
    /// The geometric stiffness that the latest solution puts on it, about its principal axes.
    pub stiffness: DVec3,
    inertia: Inertia,
}

impl Mover {
    pub fn new(id: BodyId, body: &Body, shared: bool) -> Self {
        let Body { motion, steadying, inertia, .. } = *body;
        Self { id, motion, free: motion, shared, steadying, stiffness: DVec3::ZERO, inertia }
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
        let extras = [0, 1, 2].map(|axis| self.steadying[axis].extra(drift * drift, moments[axis]));
        let (extra, carried) = (DVec3::from(extras.map(|pair| pair.0)), DVec3::from(extras.map(|pair| pair.1)));
        let principal = self.motion.frame.rotation * axes;
        let spin_momentum =
            moments * (principal.conjugate() * self.free.spin) + carried * (principal.conjugate() * self.motion.spin);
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

    /// Returns whether it needed more virtual inertia than it had.
    pub fn raise_steadying(&mut self, drift: f64) -> bool {
        (0..3).fold(false, |raised, axis| {
            raised | self.steadying[axis].raise(self.stiffness[axis], drift * drift, self.inertia.moments[axis])
        })
    }
}
