//! RATTLE for eight chains of ball joints.
//!
//! Joint i holds a point of link i to a point of link i − 1, and pushes them by λᵢ and −λᵢ. A point at the arm r from a
//! link's centre x moves at v + G·ω, where ω is in the link's principal axes and G is the angular Jacobian of r.
//!
//! ```text
//! Cᵢ = (xᵢ + rᵢ) − (xᵢ₋₁ + r'ᵢ₋₁) = 0, Jᵢ = (−1, −G'ᵢ₋₁, 1, Gᵢ)
//! ```
//!
//! The inverse effective mass K = J·M⁻¹·Jᵀ is block tridiagonal. It is factored once in each stage, and then corrects
//! the impulses until the joints hold at the end of the position update.

use fearless_simd::{f64x8, mask64x8, prelude::*};

use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};
use crate::physics::tuning::{CHAIN_TOLERANCE_RATE, MAX_CHAIN_ROUNDS};

type Vectors<S> = Vector<f64x8<S>>;

/// One link of each of eight chains. In each array of two, the first entry is for the joint that the link hangs by, and
/// the second for the joint below it.
pub struct ChainLink<S: Simd> {
    inverse_mass: f64x8<S>,
    inverse_moments: Vectors<S>,
    /// The coefficients e of Euler's equations: ω̇ₓ = eₓ·ω_y·ω_z, and so on.
    euler_coefficients: Vectors<S>,
    arms: [Vectors<S>; 2],
    /// 1/m². It makes the gap of the link's joint relative to the link's size.
    inverse_squared_size: f64x8<S>,
    pub position: Vectors<S>,
    pub rotation: Quaternion<f64x8<S>>,
    pub velocity: Vectors<S>,
    angular_velocity: Vectors<S>,
    /// The position, rotation, velocity and angular velocity that the present impulses lead to.
    ahead: (Vectors<S>, Quaternion<f64x8<S>>, Vectors<S>, Vectors<S>),
    gyroscopic_change: Vectors<S>,
    jacobians: [Matrix<f64x8<S>>; 2],
    /// The inverse of this joint's pivot block in the factor. `multiplier` is the block that eliminates it from the
    /// next joint.
    inverse: Symmetric<f64x8<S>>,
    multiplier: Matrix<f64x8<S>>,
    residual: Vectors<S>,
    /// The impulse (N·s) of its joint in this stage. The next two are those of the last stage and of the whole step.
    impulse: Vectors<S>,
    last_impulse: Vectors<S>,
    pub total: Vectors<S>,
    /// Its angular velocity in world axes at the end of the step. `loads` are its joints' forces then, in its principal
    /// axes.
    pub world_angular_velocity: Vectors<S>,
    pub loads: [Vectors<S>; 2],
}

impl<S: Simd> ChainLink<S> {
    /// `angular_velocity` is in world axes, and `force` is the warm start of the joint that it hangs by.
    #[inline(always)]
    pub fn new(
        (mass, moments): (f64x8<S>, Vectors<S>),
        arms: [Vectors<S>; 2],
        (position, rotation): (Vectors<S>, Quaternion<f64x8<S>>),
        [velocity, angular_velocity]: [Vectors<S>; 2],
        force: Vectors<S>,
    ) -> Self {
        let (zero, one) = (f64x8::splat(mass.simd, 0.0), f64x8::splat(mass.simd, 1.0));
        let (none, inverse_moments) =
            (Vector(zero, zero, zero), Vector(one / moments.0, one / moments.1, one / moments.2));
        Self {
            inverse_mass: one / mass,
            inverse_moments,
            euler_coefficients: Vector(moments.1 - moments.2, moments.2 - moments.0, moments.0 - moments.1)
                .scaled(inverse_moments),
            arms,
            inverse_squared_size: one
                / (arms[0].dot(arms[0]) + arms[1].dot(arms[1]) + (moments.0 + moments.1 + moments.2) / mass).min(one),
            position,
            rotation,
            velocity,
            angular_velocity: rotation.matrix(one).project(angular_velocity),
            ahead: (position, rotation, none, none),
            gyroscopic_change: none,
            jacobians: [Matrix(none, none, none); 2],
            inverse: Symmetric { diagonal: none, off: none },
            multiplier: Matrix(none, none, none),
            residual: none,
            impulse: force,
            last_impulse: force,
            total: none,
            world_angular_velocity: none,
            loads: [none; 2],
        }
    }
}

pub struct Chain<'a, S: Simd, F> {
    pub simd: S,
    pub links: &'a mut [ChainLink<S>],
    pub anchor: Vectors<S>,
    pub gravity: Vectors<S>,
    /// Called for each link whenever impulses are tried, so that the caller can prefetch.
    pub meanwhile: F,
}

impl<S: Simd, F: FnMut()> Chain<'_, S, F> {
    /// Takes the step, with each lane's own number of `substeps`. Returns a bit for each lane whose joints were within
    /// the first tolerance at the start, and held to the second throughout.
    ///
    /// A lane that is done waits unchanged for the others, so that no lane's result depends on another's.
    #[inline(always)]
    pub fn step(&mut self, duration: f64, substeps: [f64; 8], [at_start, tolerance]: [f64; 2]) -> u64 {
        let most = substeps.into_iter().fold(0.0, f64::max) as usize;
        let (substeps, zero, one): (f64x8<S>, _, _) = (substeps.simd_into(self.simd), self.splat(0.0), self.splat(1.0));
        let position_dt = self.splat(duration) / substeps;
        // A gap is closed within one substep, so with short substeps it must be smaller.
        let tolerance = (position_dt * CHAIN_TOLERANCE_RATE).min(one) * tolerance;
        let mut converged = self.starting_gap().simd_lt(at_start * at_start);
        for stage in 0..most {
            let velocity_dt = if stage == 0 { position_dt * 0.5 } else { position_dt };
            let moves = substeps.simd_gt(stage as f64);
            let scale = match stage {
                0 => velocity_dt,
                1 => self.splat(2.0),
                _ => one,
            };
            self.factor(scale, moves.select(self.splat(f64::from(stage > 1)), zero));
            let mut open = moves & converged;
            for round in 0..=MAX_CHAIN_ROUNDS {
                let holds = self.try_impulses::<true>(velocity_dt, position_dt, open).simd_lt(tolerance * tolerance);
                if round > 0 {
                    open &= !holds;
                }
                if open.to_bitmask() == 0 || round == MAX_CHAIN_ROUNDS {
                    break;
                }
                self.correct_impulses(open);
            }
            converged &= !open;
            if converged.to_bitmask() == 0 {
                return 0;
            }
            self.accept(moves);
        }
        self.factor(self.splat(0.5), zero);
        self.try_impulses::<false>(position_dt * 0.5, position_dt, converged);
        self.correct_impulses(converged);
        self.try_impulses::<false>(position_dt * 0.5, position_dt, converged);
        self.accept(converged);
        self.conclude(position_dt * 0.5);
        converged.to_bitmask()
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> f64x8<S> {
        f64x8::splat(self.simd, value)
    }

    /// The largest squared gap of any joint, over the squared size of its link.
    #[inline(always)]
    fn starting_gap(&self) -> f64x8<S> {
        let (mut above, mut worst) = (self.anchor, self.splat(0.0));
        for link in self.links.iter() {
            let basis = link.rotation.matrix(self.splat(1.0));
            let gap = link.position + basis.times(link.arms[0]) - above;
            (above, worst) =
                (link.position + basis.times(link.arms[1]), worst.max(gap.dot(gap) * link.inverse_squared_size));
        }
        worst
    }

    /// Factors K at the present poses, and warm starts the impulses with the last stage's times `scale`. Where
    /// `trend` is one rather than zero, they are extrapolated from the last two stages.
    #[inline(always)]
    fn factor(&mut self, scale: f64x8<S>, trend: f64x8<S>) {
        let (zero, one) = (self.splat(0.0), self.splat(1.0));
        // The inverse effective mass of the joint's upper side, with the joints above it holding.
        let mut above = Symmetric { diagonal: Vector(zero, zero, zero), off: Vector(zero, zero, zero) };
        for link in self.links.iter_mut() {
            let basis = link.rotation.matrix(one);
            let [upper, lower] = [angular_jacobian(basis, link.arms[0]), angular_jacobian(basis, link.arms[1])];
            let (turning_upper, turning_lower) =
                (upper.scaled(link.inverse_moments), lower.scaled(link.inverse_moments));
            link.inverse = turning_upper
                .times_transposed(upper)
                .shifted(link.inverse_mass)
                .lower_half()
                .plus(above, one)
                .inverse(one);
            let between = turning_lower.times_transposed(upper).shifted(link.inverse_mass);
            link.multiplier = between.times_transposed(link.inverse.full());
            above = turning_lower
                .times_transposed(lower)
                .shifted(link.inverse_mass)
                .lower_half()
                .plus(link.multiplier.times_transposed(between).lower_half(), -one);
            let last = link.impulse * scale;
            (link.jacobians, link.impulse, link.last_impulse) =
                ([upper, lower], last.plus(last - link.last_impulse, trend), last);
        }
    }

    /// Finds where the present impulses lead, and runs the forward substitution on the joints' errors there. Those are
    /// their gaps if the stage `MOVES`, and otherwise their speeds. Returns the worst gap, as [`Self::starting_gap`]
    /// does. Only the lanes that are `open` refine their gyroscopic torque.
    #[inline(always)]
    fn try_impulses<const MOVES: bool>(
        &mut self,
        velocity_dt: f64x8<S>,
        position_dt: f64x8<S>,
        open: mask64x8<S>,
    ) -> f64x8<S> {
        let (zero, one, half) = (self.splat(0.0), self.splat(1.0), self.splat(0.5));
        let (fall, quarter_dt, inverse_dt) = (self.gravity * velocity_dt, velocity_dt * 0.25, one / position_dt);
        let none = Vector(zero, zero, zero);
        let (mut above, mut passed_on, mut worst) = (if MOVES { self.anchor } else { none }, none, zero);
        for index in 0..self.links.len() {
            (self.meanwhile)();
            let below = if index + 1 < self.links.len() { self.links[index + 1].impulse } else { none };
            let link = &mut self.links[index];
            let velocity = (link.velocity + fall).plus(link.impulse - below, link.inverse_mass);
            let pushed = link.angular_velocity
                + (link.jacobians[0].project(link.impulse) - link.jacobians[1].project(below))
                    .scaled(link.inverse_moments);
            // The gyroscopic torque is taken midway, where it does no work.
            let Vector(x, y, z) = link.angular_velocity + pushed + link.gyroscopic_change;
            let change = Vector(y * z, z * x, x * y).scaled(link.euler_coefficients) * quarter_dt;
            link.gyroscopic_change = select(open, change, link.gyroscopic_change);
            let angular_velocity = pushed + link.gyroscopic_change;
            let violation = if MOVES {
                let turn = angular_velocity * (position_dt * half);
                let squared = turn.dot(turn);
                let sine = one.plus(squared, series(squared, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]));
                let cosine = one.plus(squared, series(squared, [-0.5, 1.0 / 24.0, -1.0 / 720.0]));
                let (position, rotation) =
                    (link.position.plus(velocity, position_dt), link.rotation.times(Quaternion(turn * sine, cosine)));
                let basis = rotation.matrix(one);
                let gap = position + basis.times(link.arms[0]) - above;
                (link.ahead, above) =
                    ((position, rotation, velocity, angular_velocity), position + basis.times(link.arms[1]));
                worst = worst.max(gap.dot(gap) * link.inverse_squared_size);
                gap * inverse_dt
            } else {
                let parting = velocity + link.jacobians[0].times(angular_velocity) - above;
                (link.ahead, above) = (
                    (link.position, link.rotation, velocity, angular_velocity),
                    velocity + link.jacobians[1].times(angular_velocity),
                );
                parting
            };
            link.residual = passed_on - violation;
            passed_on = link.multiplier.times(link.residual);
        }
        worst
    }

    #[inline(always)]
    fn correct_impulses(&mut self, open: mask64x8<S>) {
        let zero = self.splat(0.0);
        let mut change = Vector(zero, zero, zero);
        for link in self.links.iter_mut().rev() {
            change = link.inverse.times(link.residual) + link.multiplier.project(change);
            link.impulse = select(open, link.impulse + change, link.impulse);
        }
    }

    #[inline(always)]
    fn accept(&mut self, moves: mask64x8<S>) {
        for link in self.links.iter_mut() {
            let (position, Quaternion(axis, w), velocity, angular_velocity) = link.ahead;
            link.position = select(moves, position, link.position);
            link.rotation = Quaternion(select(moves, axis, link.rotation.0), moves.select(w, link.rotation.1));
            link.velocity = select(moves, velocity, link.velocity);
            link.angular_velocity = select(moves, angular_velocity, link.angular_velocity);
            link.total = select(moves, link.total + link.impulse, link.total);
        }
    }

    #[inline(always)]
    fn conclude(&mut self, velocity_dt: f64x8<S>) {
        let (zero, one) = (self.splat(0.0), self.splat(1.0));
        let inverse_dt = one / velocity_dt;
        let mut below = Vector(zero, zero, zero);
        for link in self.links.iter_mut().rev() {
            let (basis, force) = (link.rotation.matrix(one), link.impulse * inverse_dt);
            (link.world_angular_velocity, link.loads, below) =
                (basis.times(link.angular_velocity), [basis.project(force), basis.project(below)], force);
        }
    }
}

#[inline(always)]
fn select<S: Simd>(mask: mask64x8<S>, a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    Vector(mask.select(a.0, b.0), mask.select(a.1, b.1), mask.select(a.2, b.2))
}

/// G, whose columns are the velocities of the arm's end for a unit spin about each principal axis.
#[inline(always)]
fn angular_jacobian<T: Wide>(Matrix(x, y, z): Matrix<T>, arm: Vector<T>) -> Matrix<T> {
    Matrix((z * arm.1).plus(y, -arm.2), (x * arm.2).plus(z, -arm.0), (y * arm.0).plus(x, -arm.1))
}

/// a + b·x + c·x²
#[inline(always)]
fn series<S: Simd>(x: f64x8<S>, [a, b, c]: [f64; 3]) -> f64x8<S> {
    x.mul_add(c, b).mul_add(x, a)
}
