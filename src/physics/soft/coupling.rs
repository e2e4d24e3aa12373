//! How a soft body acts on rigid ones for one step, in a form that the direct solver can take.

use arrayvec::ArrayVec;
use glam::DVec3;

use crate::geometry::Pose;
use crate::physics::handles::BodyId;
use crate::physics::tuning::MAX_COUPLED_BODIES;

/// A linear part and an angular one.
pub type SpatialPair = [DVec3; 2];

/// Over a step of duration h, the rigid bodies get the impulse h·force − Σ aₖ·aₖᵀ·Δv, where the aₖ are the vectors of
/// `inertia` and Δv is the change in the bodies' velocities.
#[derive(Clone, Default)]
pub struct SoftCoupling {
    pub bodies: ArrayVec<BodyId, MAX_COUPLED_BODIES>,
    /// By body: the force (N) and the torque (N·m) about its centre of mass, if no velocity changes.
    pub force: ArrayVec<SpatialPair, MAX_COUPLED_BODIES>,
    /// By body: the fraction of `force` that goes beyond balancing its other loads. That acts at the start of the step,
    /// as in the soft body's own implicit step, so that the body does not run on into it. The rest acts evenly.
    pub sudden: ArrayVec<f64, MAX_COUPLED_BODIES>,
    /// A spring that the first body meets if it comes farther than was predicted.
    pub stop: Option<SoftStop>,
    /// The vectors aₖ one after another, each with an entry for every body.
    pub inertia: Vec<SpatialPair>,
}

/// The surface of a soft body, as a rigid one that is not predicted to press on it would meet it.
#[derive(Clone, Copy)]
pub struct SoftStop {
    /// The body's centre of mass at the start of the step.
    pub start: Pose,
    /// The force and the torque on the body for each newton of the spring.
    pub direction: SpatialPair,
    /// m: how far the body may come before it touches.
    pub room: f64,
    /// N/m.
    pub stiffness: f64,
    /// N: the most that it pushes.
    pub strength: f64,
}

impl SoftStop {
    /// The gap (m) with the body's centre of mass at `frame`.
    pub fn gap(&self, frame: &Pose) -> f64 {
        let turn = frame.rotation * self.start.rotation.conjugate();
        let [linear, angular] = self.direction;
        self.room
            + linear.dot(frame.position - self.start.position)
            + angular.dot(turn.xyz()) * 2.0_f64.copysign(turn.w)
    }
}
