//! One body of each tree of a batch.

use fearless_simd::prelude::*;
use glam::DQuat;

use super::spatial::{Spatial, SpatialInertia};
use super::stage::{Goal, Stage};
use crate::geometry::Pose;
use crate::physics::dynamics::body::Body;
use crate::physics::dynamics::motion::decay;
use crate::physics::settings::Settings;
use crate::physics::solver::pack::{Pack, Vectors, each};
use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector};
use crate::physics::tuning::{BORNE_FRACTION, LARGEST_ERROR_SIZE};

/// Its velocities are those of the centre of mass, and its vectors are in world axes unless they are called local.
pub struct Link<P: Pack> {
    /// Its pose: at the start of a stage, and then where the latest solve would take it.
    pub position: Vectors<P>,
    pub rotation: Quaternion<P>,
    pub basis: Matrix<P>,
    start: (Vectors<P>, Quaternion<P>),
    /// Before the stage at hand, and in its latest solve.
    pub velocity: Spatial<P>,
    pub solved: Spatial<P>,
    /// rad/s²: its angular acceleration in the last stage.
    turning: Vectors<P>,
    /// From its pivot to its centre of mass.
    pub arm: Vectors<P>,
    /// In the stage at hand, with what damping adds.
    stage_mass: P,
    stage_inertia: Symmetric<P>,
    /// About its pivot: the momentum that it would have after the stage with no constraint and no gyroscopic torque.
    free_momentum: Spatial<P>,
    /// The impulse of the gyroscopic torque that the solve assumes, and the one that it has led to.
    gyroscopic: [Vectors<P>; 2],
    /// What the contacts within its tree give it, about its centre of mass.
    pub pushed: Spatial<P>,
    pub mass: P,
    /// The factor by which its rigid rows are stiffened, since it may carry far more than its own mass.
    pub burden: P,
    /// Its bounding radius over `LARGEST_ERROR_SIZE`, or 1 if that is more.
    pub reach: P,
    /// From the origin of its body.
    pub local_center: Vectors<P>,
    /// About the principal axes, which `local_axes` has.
    pub moments: Vectors<P>,
    local_axes: Matrix<P>,
    local_inertia: Symmetric<P>,
    /// At the start of the interval. They are zero for the ground.
    pub inverse_mass: P,
    pub inverse_inertia: Symmetric<P>,
    inverse_moment: P,
    /// For translation and rotation: the fraction of the velocity that half a substep's damping leaves, and the factors
    /// on the inertia in half a substep and in a whole one. See [`Body::damped_inertia`].
    damping: [[P; 3]; 2],
    /// m/s² and N·m: what gravity and its applied load give it. The drag is linearised at the start of the interval.
    applied: Spatial<P>,
    /// N·m/rad: the geometric stiffness of its joints' loads, about its principal axes.
    pub stiffness: Vectors<P>,
}

impl<P: Pack> Link<P> {
    #[inline(always)]
    pub fn new<const N: usize>(
        simd: P::Simd,
        bodies: [&Body; N],
        settings: &Settings,
        substep: P,
        tree_mass: P,
    ) -> Self {
        let (zero, one, none) = (P::splat(simd, 0.0), P::splat(simd, 1.0), Spatial::<P>::zero(simd));
        let position = P::vectors(simd, each(bodies, Body::center));
        let rotation = P::quaternions(simd, each(bodies, |body| body.motion.frame.rotation));
        let velocity = Spatial {
            linear: P::vectors(simd, each(bodies, Body::velocity)),
            angular: P::vectors(simd, each(bodies, Body::angular_velocity)),
        };
        let (mass, moments) =
            (P::of(simd, each(bodies, Body::mass)), P::vectors(simd, each(bodies, |body| body.inertia.moments)));
        let (basis, local_axes) =
            (rotation.matrix(one), P::quaternions(simd, each(bodies, |body| body.inertia.axes)).matrix(one));
        let (principal, is_dynamic) = (basis.times_transposed(local_axes.transposed()), mass.simd_gt(0.0));
        let inverse_moments =
            Vector(one / moments.0, one / moments.1, one / moments.2).where_else(is_dynamic, none.linear);
        let local_inertia = local_axes.scaled(moments).times_transposed(local_axes).lower_half();
        let mut damping = [[one; 3]; 2];
        let laws = each(bodies, |body| body.linear_law(body.velocity(), settings));
        for (lane, body) in bodies.into_iter().enumerate() {
            for (rate, [kept, half, whole]) in [laws[lane].rate, body.damping()[1]].into_iter().zip(&mut damping) {
                if rate > 0.0 {
                    let (fraction, time) = decay(rate, substep[lane] / 2.0);
                    (kept[lane], half[lane], whole[lane]) =
                        (fraction, substep[lane] / (2.0 * time), substep[lane] / (time * (1.0 + fraction)));
                }
            }
        }
        Self {
            position,
            rotation,
            basis,
            start: (position, rotation),
            velocity,
            solved: velocity,
            turning: none.angular,
            arm: none.linear,
            stage_mass: mass,
            stage_inertia: local_inertia,
            free_momentum: none,
            gyroscopic: [none.angular; 2],
            pushed: none,
            mass,
            burden: is_dynamic.select(tree_mass * BORNE_FRACTION / mass, one).max(one),
            reach: (P::of(simd, each(bodies, Body::bounding_radius)) / LARGEST_ERROR_SIZE).max(1.0),
            local_center: P::vectors(simd, each(bodies, |body| body.inertia.center)),
            moments,
            local_axes,
            local_inertia,
            inverse_mass: is_dynamic.select(one / mass, zero),
            inverse_inertia: principal.scaled(inverse_moments).times_transposed(principal).lower_half(),
            inverse_moment: inverse_moments.0.min(inverse_moments.1).min(inverse_moments.2),
            damping,
            applied: Spatial {
                linear: P::vectors(simd, each(laws, |law| law.constant)),
                angular: P::vectors(simd, each(bodies, |body| body.applied_torque().unwrap_or_default())),
            },
            stiffness: none.angular,
        }
    }

    /// The angular velocity that it is expected to have after a stage.
    #[inline(always)]
    pub fn expected_spin(&self, stage: &Stage<P>) -> Vectors<P> {
        self.velocity.angular.plus(self.turning, stage.velocity_dt)
    }

    /// J·M⁻¹·Jᵀ for a Jacobian about its centre of mass.
    #[inline(always)]
    pub fn inverse_mass_along(&self, Spatial { linear, angular }: Spatial<P>) -> P {
        angular.dot(self.inverse_inertia.times(angular)).plus(self.inverse_mass, linear.dot(linear))
    }

    /// Takes its latest pose as the start of a stage.
    #[inline(always)]
    pub fn hold_pose(&mut self) {
        self.start = (self.position, self.rotation);
    }

    /// Begins a stage, once its `arm` is set. In the lanes of `given`, the iterative solver has already applied
    /// gravity, damping and its load, and `solved` is the result.
    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<P>, given: Option<P::Mask>) {
        let none = Spatial::<P>::zero(stage.rate.token());
        self.hold_pose();
        let inertia = self.basis.times_transposed(self.local_inertia.full()).times_transposed(self.basis).lower_half();
        if stage.goal == Goal::Correction {
            (self.stage_mass, self.stage_inertia) = (self.mass, inertia);
            (self.free_momentum, self.gyroscopic) = (none, [none.angular; 2]);
            return;
        }
        let ([linear, angular], length) = (&self.damping, if stage.is_half { 1 } else { 2 });
        let kept =
            if stage.is_half { [linear[0], angular[0]] } else { [linear[0] * linear[0], angular[0] * angular[0]] };
        self.stage_mass = self.mass * linear[length];
        self.stage_inertia =
            Symmetric { diagonal: inertia.diagonal * angular[length], off: inertia.off * angular[length] };
        let mut momentum = (self.velocity.linear * (kept[0] * self.stage_mass))
            .plus(self.applied.linear, self.mass * stage.velocity_dt);
        let (mut spin, mut turning) = (self.velocity.angular * kept[1], self.applied.angular * stage.velocity_dt);
        if let Some(given) = given {
            momentum = (self.solved.linear * self.stage_mass).where_else(given, momentum);
            spin = self.solved.angular.where_else(given, spin);
            turning = none.angular.where_else(given, turning);
        }
        // What the last stage's gyroscopic torque fell short by is made up now.
        let angular = self.stage_inertia.times(spin) + turning + (self.gyroscopic[1] - self.gyroscopic[0]);
        self.free_momentum = Spatial { linear: momentum, angular }.impulse_from(self.arm);
        self.gyroscopic[0] = self.gyroscopic_impulse(self.expected_spin(stage), stage);
    }

    /// The torque is taken midway to the angular velocity `end`, where it does no work.
    #[inline(always)]
    fn gyroscopic_impulse(&self, end: Vectors<P>, stage: &Stage<P>) -> Vectors<P> {
        let twice = self.velocity.angular + end;
        self.stage_inertia.times(twice).cross(twice) * (stage.velocity_dt * 0.25)
    }

    /// About its pivot.
    #[inline(always)]
    pub fn inertia(&self) -> SpatialInertia<P> {
        SpatialInertia::rigid(self.stage_mass, self.stage_inertia, self.arm)
    }

    /// About its pivot, without `pushed`.
    #[inline(always)]
    pub fn momentum(&self) -> Spatial<P> {
        Spatial { angular: self.free_momentum.angular + self.gyroscopic[0], ..self.free_momentum }
    }

    /// Finds the gyroscopic torque of the solved velocity, and returns the square of what the assumed one was off by
    /// (rad/s).
    #[inline(always)]
    pub fn judge(&mut self, stage: &Stage<P>) -> P {
        self.gyroscopic[1] = self.gyroscopic_impulse(self.solved.angular, stage);
        let error = (self.gyroscopic[1] - self.gyroscopic[0]) * self.inverse_moment;
        error.dot(error)
    }

    #[inline(always)]
    pub fn advance(&mut self, open: P::Mask) {
        let [assumed, found] = &mut self.gyroscopic;
        assumed.replace(open, *found);
    }

    /// Moves to where the solved velocity leads from the start of the stage.
    #[inline(always)]
    pub fn predict(&mut self, stage: &Stage<P>) {
        let (one, turn) = (P::splat(stage.rate.token(), 1.0), self.solved.angular * (stage.position_dt * 0.5));
        let squared = turn.dot(turn);
        let sine = one.plus(squared, squared.mul_add(-1.0 / 5040.0, 1.0 / 120.0).mul_add(squared, -1.0 / 6.0));
        let cosine = one.plus(squared, squared.mul_add(-1.0 / 720.0, 1.0 / 24.0).mul_add(squared, -0.5));
        self.position = self.start.0.plus(self.solved.linear, stage.position_dt);
        self.rotation = Quaternion(turn * sine, cosine).times(self.start.1);
        self.basis = self.rotation.matrix(one);
    }

    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>) {
        (self.turning, self.velocity) =
            ((self.solved.angular - self.velocity.angular) * stage.force_rate(), self.solved);
    }

    /// Counts a `load` at `arm` from its centre of mass toward its `stiffness`, as `geometric_stiffness` does.
    #[inline(always)]
    pub fn add_geometric_stiffness(&mut self, load: Spatial<P>, arm: Vectors<P>) {
        let Vector(x, y, z) = self
            .local_axes
            .project(self.basis.project(load.linear))
            .scaled(self.local_axes.project(self.basis.project(arm)));
        let most = (load.linear.dot(load.linear) * arm.dot(arm)).sqrt() + load.angular.dot(load.angular).sqrt();
        self.stiffness = self.stiffness + Vector(most - x.abs(), most - y.abs(), most - z.abs());
    }

    /// J: that of its translation, and that of its rotation.
    #[inline(always)]
    pub fn kinetic_energy(&self) -> [P; 2] {
        let (linear, spin) = (self.velocity.linear, self.basis.project(self.velocity.angular));
        [self.mass * linear.dot(linear) * 0.5, spin.dot(self.local_inertia.times(spin)) * 0.5]
    }

    /// J: under gravity and its steady force.
    #[inline(always)]
    pub fn potential_energy(&self) -> P {
        -self.mass * self.applied.linear.dot(self.position)
    }

    /// J: what damping takes in a substep while it has this [`Self::kinetic_energy`], which is 2·rate·substep times that.
    #[inline(always)]
    pub fn damping_loss(&self, kinetic: [P; 2]) -> P {
        let [[linear_kept, linear_half, _], [angular_kept, angular_half, _]] = self.damping;
        ((-linear_kept + 1.0) * linear_half * kinetic[0] + (-angular_kept + 1.0) * angular_half * kinetic[1]) * 4.0
    }

    /// The lanes in which it has an applied torque.
    #[inline(always)]
    pub fn is_turned(&self) -> P::Mask {
        self.applied.angular.dot(self.applied.angular).simd_gt(0.0)
    }

    /// The pose of one lane's centre of mass.
    #[inline(always)]
    pub fn frame(&self, lane: usize) -> Pose {
        let rotation = DQuat::from_vec4(self.rotation.0.lane(lane).extend(self.rotation.1[lane]));
        Pose::new(self.position.lane(lane), rotation)
    }
}
