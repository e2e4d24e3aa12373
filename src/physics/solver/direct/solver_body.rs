//! A body as the direct solver holds it for the length of a step.

use std::ops::{Deref, DerefMut};

use glam::{DMat3, DVec3, Vec3};

use super::linear::block;
use super::linear::block::{Block, SpatialVector};
use crate::geometry::Pose;
use crate::physics::constraints::load::Load;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::{Inertia, Motion};
use crate::physics::dynamics::virtual_inertia::{VirtualInertia, geometric_stiffness};
use crate::physics::handles::BodyId;
use crate::physics::settings::Settings;
use crate::physics::tuning::TREND_GAIN;

pub struct SolverBody {
    pub id: BodyId,
    pub motion: Motion,
    /// The velocities that it would have after this stage with no rows acting.
    pub free: Motion,
    /// Whether the iterative solver pushes it too.
    pub shared: bool,
    pub virtual_inertia: VirtualInertia,
    /// The geometric stiffness that the latest solution puts on it, about its principal axes.
    pub stiffness: DVec3,
    /// The running mean of its acceleration and angular acceleration.
    pub trend: [Vec3; 2],
    /// The factors on its mass and its inertia in this stage. See [`Body::damped_inertia`].
    pub damped: [f64; 2],
    inertia: Inertia,
    /// The angular velocity after this stage for which the gyroscopic torque in `free` was found.
    assumed_angular_velocity: DVec3,
}

impl SolverBody {
    pub fn new(id: BodyId, body: &Body, shared: bool) -> Self {
        let Body { motion, virtual_inertia, inertia, .. } = *body;
        Self {
            id,
            motion,
            free: motion,
            shared,
            virtual_inertia,
            stiffness: DVec3::ZERO,
            trend: [Vec3::ZERO; 2],
            damped: [1.0; 2],
            inertia,
            assumed_angular_velocity: motion.angular_velocity,
        }
    }

    pub fn integrate_velocity(&mut self, body: &Body, settings: &Settings, duration: f64) {
        (self.free, self.damped) = (self.motion, body.damped_inertia(self.motion.velocity, settings, duration));
        body.integrate_velocity(&mut self.free, settings, duration);
        self.assumed_angular_velocity = self.free.angular_velocity;
    }

    /// Takes the gyroscopic torque midway to the `solved` angular velocity, where it does no work. Returns by how much
    /// (rad/s) that changes the free angular velocity.
    pub fn update_gyroscopic_torque(&mut self, solved: DVec3, velocity_dt: f64) -> f64 {
        let Motion { frame, angular_velocity, .. } = self.motion;
        // At more than a radian in a stage, repeating this would diverge.
        if self.shared
            || solved.length_squared().max(angular_velocity.length_squared()) * velocity_dt * velocity_dt > 1.0
        {
            return 0.0;
        }
        let gained = |end: DVec3| {
            self.inertia.gyroscopic_acceleration(frame.rotation, angular_velocity.midpoint(end)) * velocity_dt
        };
        let change = gained(solved) - gained(self.assumed_angular_velocity);
        (self.free.angular_velocity, self.assumed_angular_velocity) = (self.free.angular_velocity + change, solved);
        change.length()
    }

    /// The velocity and the angular velocity that its trend leads to after `duration`.
    pub fn expected_velocities(&self, duration: f64) -> (DVec3, DVec3) {
        let [linear, angular] = self.trend.map(|part| part.as_dvec3() * duration);
        (self.motion.velocity + linear, self.motion.angular_velocity + angular)
    }

    /// Counts the change of its velocities since `before`, `duration` ago, toward its trend.
    pub fn update_trend(&mut self, before: &Motion, duration: f64) {
        let changes = [self.motion.velocity - before.velocity, self.motion.angular_velocity - before.angular_velocity];
        for (trend, change) in self.trend.iter_mut().zip(changes) {
            *trend = trend.lerp((change / duration).as_vec3(), TREND_GAIN);
        }
    }

    pub fn velocity(&self) -> SpatialVector {
        block::join(self.motion.velocity, self.motion.angular_velocity)
    }

    /// The pose of its centre of mass after `duration` at `velocity`.
    pub fn frame_after(&self, velocity: &SpatialVector, duration: f64) -> Pose {
        let ((shift, turn), mut motion) = (block::split(velocity), self.motion);
        motion.displace(shift * duration, turn * duration);
        motion.frame
    }

    pub fn inverse_mass_and_inertia(&self) -> (f64, DMat3) {
        (self.inertia.mass.recip(), self.inertia.tensor(self.motion.frame.rotation, self.inertia.moments.recip()))
    }

    /// The mass matrix and the free momentum, with the virtual inertia that a substep of `position_dt` seconds needs.
    pub fn mass_and_momentum(&self, position_dt: f64) -> (Block, SpatialVector) {
        let Inertia { mass, moments, axes, .. } = self.inertia;
        let (mass, moments) = (mass * self.damped[0], moments * self.damped[1]);
        let extras = [0, 1, 2].map(|axis| self.virtual_inertia.axes[axis].extra(position_dt, 1.0, moments[axis]));
        let (extra, carried) = (DVec3::from(extras.map(|pair| pair.0)), DVec3::from(extras.map(|pair| pair.1)));
        let principal = self.motion.frame.rotation * axes;
        let angular_momentum = moments * (principal.conjugate() * self.free.angular_velocity)
            + carried * (principal.conjugate() * self.virtual_inertia.angular_velocity);
        let tensor = self.inertia.tensor(self.motion.frame.rotation, moments + extra);
        let mut matrix = block::ZERO;
        for axis in 0..3 {
            matrix[axis][axis] = mass;
            matrix[3 + axis] = block::join(DVec3::ZERO, tensor.col(axis));
        }
        (matrix, block::join(self.free.velocity * mass, principal * angular_momentum))
    }

    /// Counts a load that acts at `arm` toward [`Self::stiffness`].
    pub fn add_geometric_stiffness(&mut self, load: Load, arm: DVec3) {
        let to_principal = (self.motion.frame.rotation * self.inertia.axes).conjugate();
        self.stiffness += geometric_stiffness(to_principal * load.force, to_principal * arm, load.torque);
    }

    pub fn advance_virtual_inertia(&mut self, position_dt: f64) {
        self.virtual_inertia.advance(self.stiffness, self.motion.angular_velocity, position_dt, self.inertia.moments);
    }

    /// Raises its virtual inertia to what [`Self::stiffness`] needs, and returns whether it had too little.
    pub fn raise_virtual_inertia(&mut self, position_dt: f64) -> bool {
        (0..3).fold(false, |raised, axis| {
            raised
                | self.virtual_inertia.axes[axis].raise(
                    self.stiffness[axis],
                    position_dt,
                    1.0,
                    self.inertia.moments[axis],
                )
        })
    }
}

/// The bodies of one direct solve. The dynamic ones, which are solved for, come first and are sorted by index.
/// After them comes a copy of a static or kinematic body for each place where one is used.
#[derive(Default)]
pub struct SolverBodies {
    list: Vec<SolverBody>,
    dynamic_count: usize,
}

impl SolverBodies {
    /// Starts again with the dynamic bodies `ids`. `is_shared` says which the iterative solver pushes too.
    pub fn reset(&mut self, ids: &[BodyId], bodies: &Bodies, is_shared: impl Fn(BodyId) -> bool) {
        debug_assert!(ids.is_sorted_by_key(|id| id.index()) && ids.iter().all(|&id| bodies[id].is_dynamic()));
        self.list.clear();
        self.list.extend(ids.iter().map(|&id| SolverBody::new(id, &bodies[id], is_shared(id))));
        for body in self.list.iter_mut().filter(|body| body.shared) {
            body.trend = bodies.solver_memory(body.id).trend;
        }
        self.dynamic_count = ids.len();
    }

    /// The index of a body in the list. One that is not solved for gets a new copy.
    pub fn place_of(&mut self, id: BodyId, bodies: &Bodies) -> usize {
        self.dynamic().binary_search_by_key(&id.index(), |body| body.id.index()).unwrap_or_else(|_| {
            self.list.push(SolverBody::new(id, &bodies[id], false));
            self.list.len() - 1
        })
    }

    /// How far a dynamic body has moved, and the rotation vector by which it has turned, from its pose in `bodies`.
    pub fn displacement(&self, id: BodyId, bodies: &Bodies) -> [DVec3; 2] {
        let place = self.dynamic().binary_search_by_key(&id.index(), |body| body.id.index());
        place.map_or([DVec3::ZERO; 2], |place| bodies[id].motion.frame.displacement_to(&self.list[place].motion.frame))
    }

    pub fn dynamic(&self) -> &[SolverBody] {
        &self.list[..self.dynamic_count]
    }

    pub fn dynamic_mut(&mut self) -> &mut [SolverBody] {
        &mut self.list[..self.dynamic_count]
    }
}

impl Deref for SolverBodies {
    type Target = [SolverBody];

    fn deref(&self) -> &[SolverBody] {
        &self.list
    }
}

impl DerefMut for SolverBodies {
    fn deref_mut(&mut self) -> &mut [SolverBody] {
        &mut self.list
    }
}
