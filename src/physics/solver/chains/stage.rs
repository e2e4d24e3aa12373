//! RATTLE for eight chains of ball joints.
//!
//! Joint i pushes link i by λᵢ and link i − 1 by −λᵢ. A point on a link moves at v + G·ω, with ω in the link's principal
//! axes. The gaps answer the impulses by K = J·M⁻¹·Jᵀ, which has 3×3 blocks on and beside its diagonal. It is factored
//! once a stage, and then corrects the impulses until the joints hold at the end of the drift.

use fearless_simd::{f64x8, prelude::*};

use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};

const MAX_ROUNDS: usize = 8;

type Vectors<S> = Vector<f64x8<S>>;

/// Of each two things, the first is for the joint that it hangs by, and the second for the one below it.
pub struct Link<S: Simd> {
    mobility: f64x8<S>,
    inverse_moments: Vectors<S>,
    /// Euler's equations are ω̇ₓ = this·ω_y·ω_z, and so on.
    gyration: Vectors<S>,
    arms: [Vectors<S>; 2],
    /// 1/m², for judging its joint's gap.
    strictness: f64x8<S>,
    pub position: Vectors<S>,
    pub rotation: Quaternion<f64x8<S>>,
    pub velocity: Vectors<S>,
    spin: Vectors<S>,
    /// Where the present impulses take it: the same four.
    ahead: (Vectors<S>, Quaternion<f64x8<S>>, Vectors<S>, Vectors<S>),
    precession: Vectors<S>,
    levers: [Matrix<f64x8<S>>; 2],
    /// The factor: this joint's block, inverted, and what it passes on to the next.
    inverse: Symmetric<f64x8<S>>,
    onward: Matrix<f64x8<S>>,
    residual: Vectors<S>,
    /// N·s in this stage, in the last, and in the whole step.
    impulse: Vectors<S>,
    last_impulse: Vectors<S>,
    pub total: Vectors<S>,
    /// At the end: its spin in the world's axes, and its joints' forces in its own.
    pub world_spin: Vectors<S>,
    pub loads: [Vectors<S>; 2],
}

impl<S: Simd> Link<S> {
    /// `spin` is in the world's axes, and `force` is a guess.
    #[inline(always)]
    pub fn new(
        (mass, moments): (f64x8<S>, Vectors<S>),
        arms: [Vectors<S>; 2],
        (position, rotation): (Vectors<S>, Quaternion<f64x8<S>>),
        [velocity, spin]: [Vectors<S>; 2],
        force: Vectors<S>,
    ) -> Self {
        let (zero, one) = (f64x8::splat(mass.simd, 0.0), f64x8::splat(mass.simd, 1.0));
        let (none, inverse_moments) =
            (Vector(zero, zero, zero), Vector(one / moments.0, one / moments.1, one / moments.2));
        Self {
            mobility: one / mass,
            inverse_moments,
            gyration: Vector(moments.1 - moments.2, moments.2 - moments.0, moments.0 - moments.1)
                .scaled(inverse_moments),
            arms,
            strictness: one
                / (arms[0].dot(arms[0]) + arms[1].dot(arms[1]) + (moments.0 + moments.1 + moments.2) / mass).min(one),
            position,
            rotation,
            velocity,
            spin: rotation.matrix(one).project(spin),
            ahead: (position, rotation, none, none),
            precession: none,
            levers: [Matrix(none, none, none); 2],
            inverse: Symmetric { diagonal: none, off: none },
            onward: Matrix(none, none, none),
            residual: none,
            impulse: force,
            last_impulse: force,
            total: none,
            world_spin: none,
            loads: [none; 2],
        }
    }
}

pub struct Chain<'a, S: Simd, F> {
    pub simd: S,
    pub links: &'a mut [Link<S>],
    pub anchor: Vectors<S>,
    pub gravity: Vectors<S>,
    /// Called for each link in each trial.
    pub meanwhile: F,
}

impl<S: Simd, F: FnMut()> Chain<'_, S, F> {
    /// Returns a bit for each lane whose joints were within the first tolerance at the start, and held to the second.
    #[inline(always)]
    pub fn step(&mut self, duration: f64, substeps: usize, [at_start, tolerance]: [f64; 2]) -> u64 {
        let drift = duration / substeps as f64;
        // A gap is mended within one drift, so at a high rate it must be smaller.
        let tolerance = (tolerance * (240.0 * drift).min(1.0)).powi(2);
        let (mut is_sound, mut last_kick) = (self.starting_gap().simd_lt(at_start * at_start).to_bitmask(), 1.0);
        for stage in 0..substeps {
            let kick = if stage == 0 { drift / 2.0 } else { drift };
            self.factor(kick / last_kick, stage > 1);
            let mut holds = 0;
            for round in 0..=MAX_ROUNDS {
                holds = self.try_impulses::<true>(kick, drift).simd_lt(tolerance).to_bitmask();
                if (round > 0 && is_sound & !holds == 0) || round == MAX_ROUNDS {
                    break;
                }
                self.correct_impulses();
            }
            (is_sound, last_kick) = (is_sound & holds, kick);
            if is_sound == 0 {
                return 0;
            }
            self.accept();
        }
        self.factor(drift / 2.0 / last_kick, false);
        self.try_impulses::<false>(drift / 2.0, 0.0);
        self.correct_impulses();
        self.try_impulses::<false>(drift / 2.0, 0.0);
        self.accept();
        self.conclude(drift / 2.0);
        is_sound
    }

    #[inline(always)]
    fn splat(&self, value: f64) -> f64x8<S> {
        f64x8::splat(self.simd, value)
    }

    /// The largest squared gap, over the squared size of its link.
    #[inline(always)]
    fn starting_gap(&self) -> f64x8<S> {
        let (mut above, mut worst) = (self.anchor, self.splat(0.0));
        for link in self.links.iter() {
            let basis = link.rotation.matrix(self.splat(1.0));
            let gap = link.position + basis.times(link.arms[0]) - above;
            (above, worst) = (link.position + basis.times(link.arms[1]), worst.max(gap.dot(gap) * link.strictness));
        }
        worst
    }

    /// Also scales the last stage's impulses, which are the first guess. That `follows_trend` once two stages are known.
    #[inline(always)]
    fn factor(&mut self, scale: f64, follows_trend: bool) {
        let (zero, one, scale) = (self.splat(0.0), self.splat(1.0), self.splat(scale));
        // How the joint's upper side gives, with the joints above it holding.
        let mut above = Symmetric { diagonal: Vector(zero, zero, zero), off: Vector(zero, zero, zero) };
        for link in self.links.iter_mut() {
            let basis = link.rotation.matrix(one);
            let [upper, lower] = [lever(basis, link.arms[0]), lever(basis, link.arms[1])];
            let (turning_upper, turning_lower) =
                (upper.scaled(link.inverse_moments), lower.scaled(link.inverse_moments));
            link.inverse =
                turning_upper.times_transposed(upper).shifted(link.mobility).lower_half().plus(above, one).inverse(one);
            let between = turning_lower.times_transposed(upper).shifted(link.mobility);
            link.onward = between.times_transposed(link.inverse.full());
            above = turning_lower
                .times_transposed(lower)
                .shifted(link.mobility)
                .lower_half()
                .plus(link.onward.times_transposed(between).lower_half(), -one);
            let last = link.impulse * scale;
            (link.levers, link.impulse, link.last_impulse) =
                ([upper, lower], if follows_trend { last + last - link.last_impulse } else { last }, last);
        }
    }

    /// Finds where the present impulses lead, and eliminates what the joints then lack down the chain: their gaps if
    /// it `DRIFTS`, and otherwise their speeds. Returns the worst gap, as [`Self::starting_gap`] does.
    #[inline(always)]
    fn try_impulses<const DRIFTS: bool>(&mut self, kick: f64, drift: f64) -> f64x8<S> {
        let (zero, one, half) = (self.splat(0.0), self.splat(1.0), self.splat(0.5));
        let (fall, quarter_kick, per_drift, drift) =
            (self.gravity * self.splat(kick), self.splat(kick / 4.0), self.splat(drift.recip()), self.splat(drift));
        let none = Vector(zero, zero, zero);
        let (mut above, mut passed_on, mut worst) = (if DRIFTS { self.anchor } else { none }, none, zero);
        for index in 0..self.links.len() {
            (self.meanwhile)();
            let below = if index + 1 < self.links.len() { self.links[index + 1].impulse } else { none };
            let link = &mut self.links[index];
            let velocity = (link.velocity + fall).plus(link.impulse - below, link.mobility);
            let pushed = link.spin
                + (link.levers[0].project(link.impulse) - link.levers[1].project(below)).scaled(link.inverse_moments);
            // The gyroscopic torque is taken midway, where it does no work.
            let Vector(x, y, z) = link.spin + pushed + link.precession;
            link.precession = Vector(y * z, z * x, x * y).scaled(link.gyration) * quarter_kick;
            let spin = pushed + link.precession;
            let lack = if DRIFTS {
                let turn = spin * (drift * half);
                let squared = turn.dot(turn);
                let sine = one.plus(squared, series(squared, [-1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0]));
                let cosine = one.plus(squared, series(squared, [-0.5, 1.0 / 24.0, -1.0 / 720.0]));
                let (position, rotation) =
                    (link.position.plus(velocity, drift), link.rotation.times(Quaternion(turn * sine, cosine)));
                let basis = rotation.matrix(one);
                let gap = position + basis.times(link.arms[0]) - above;
                (link.ahead, above) = ((position, rotation, velocity, spin), position + basis.times(link.arms[1]));
                worst = worst.max(gap.dot(gap) * link.strictness);
                gap * per_drift
            } else {
                let parting = velocity + link.levers[0].times(spin) - above;
                (link.ahead, above) =
                    ((link.position, link.rotation, velocity, spin), velocity + link.levers[1].times(spin));
                parting
            };
            link.residual = passed_on - lack;
            passed_on = link.onward.times(link.residual);
        }
        worst
    }

    #[inline(always)]
    fn correct_impulses(&mut self) {
        let zero = self.splat(0.0);
        let mut change = Vector(zero, zero, zero);
        for link in self.links.iter_mut().rev() {
            change = link.inverse.times(link.residual) + link.onward.project(change);
            link.impulse = link.impulse + change;
        }
    }

    #[inline(always)]
    fn accept(&mut self) {
        for link in self.links.iter_mut() {
            (link.position, link.rotation, link.velocity, link.spin) = link.ahead;
            link.total = link.total + link.impulse;
        }
    }

    #[inline(always)]
    fn conclude(&mut self, kick: f64) {
        let (zero, one, per_kick) = (self.splat(0.0), self.splat(1.0), self.splat(kick.recip()));
        let mut below = Vector(zero, zero, zero);
        for link in self.links.iter_mut().rev() {
            let (basis, force) = (link.rotation.matrix(one), link.impulse * per_kick);
            (link.world_spin, link.loads, below) =
                (basis.times(link.spin), [basis.project(force), basis.project(below)], force);
        }
    }
}

/// G, whose columns are the velocities of the arm's end for a unit spin about each principal axis.
#[inline(always)]
fn lever<T: Wide>(Matrix(x, y, z): Matrix<T>, arm: Vector<T>) -> Matrix<T> {
    Matrix((z * arm.1).plus(y, -arm.2), (x * arm.2).plus(z, -arm.0), (y * arm.0).plus(x, -arm.1))
}

/// a + b·x + c·x²
#[inline(always)]
fn series<S: Simd>(x: f64x8<S>, [a, b, c]: [f64; 3]) -> f64x8<S> {
    x.mul_add(c, b).mul_add(x, a)
}
