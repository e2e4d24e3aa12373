//! How a soft body acts on rigid ones for one step, in a form that the direct solver can take.

use arrayvec::ArrayVec;
use glam::DVec3;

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
    /// The vectors aₖ one after another, each with an entry for every body.
    pub inertia: Vec<SpatialPair>,
}
