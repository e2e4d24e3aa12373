//! A batch of sixteen limbs' joints that share no dynamic body, solved together in SIMD lanes.
//!
//! Each joint pins two anchors together, and has rows on its three angles. The pin is solved exactly within every row, so that a limit
//! feels a limb's inertia about the pin and not about its own centre. With the velocity u of one anchor against the other, the gradients g of the
//! angles, and what a unit impulse on an angle does to u:
//!
//! ```text
//! pin: λ = −K⁻¹·u, K = J·M⁻¹·Jᵀ
//! cₖ = (I_A⁻¹·gₖ) × r_A + (I_B⁻¹·gₖ) × r_B, which the pin answers with pₖ = −K⁻¹·cₖ
//! angles: Wⱼₖ = gⱼ·(I_A⁻¹ + I_B⁻¹)·gₖ + cⱼ·pₖ
//! ```
//!
//! Velocities are those of the coming substep's chords, so that a limb which swings loses no energy.

use fearless_simd::{f32x16, mask32x16, prelude::*};

use super::angles::Angles;
use crate::physics::solver::iterative::joint_batch::{Shift, response_at};
use crate::physics::solver::iterative::lanes::{LANES, LaneBits, Lanes, SharedTwist, Twists};
use crate::physics::solver::iterative::transposition::to_columns;
use crate::physics::solver::wide::{Matrix, Quaternion, Symmetric, Vector, Wide};
use crate::physics::tuning::{LEAST_PINNED_RESPONSE, LIMB_OVERRUN, LIMB_RECOVERY, LIMB_STRETCH, LIMB_STRETCH_MEMORY};

type Vectors<S> = Vector<f32x16<S>>;

/// Its vectors are in world axes.
#[derive(Clone, Copy, Default)]
pub struct LimbSide {
    /// At the start of the interval: from the centre of mass to the anchor, the joint's axes, and the inverse inertia.
    pub first_arm: Vector<Lanes>,
    pub first_frame: (Vector<Lanes>, Lanes),
    pub first_inverse_inertia: Symmetric<Lanes>,
    pub inverse_mass: Lanes,
    /// In the substep at hand.
    arm: Vector<Lanes>,
    inverse_inertia: Symmetric<Lanes>,
    /// rad/s: what the joint's impulse has added to the body's angular velocity, without its sign for A.
    spun: Vector<Lanes>,
}

/// A damper or dry friction on each of the three angles.
#[derive(Clone, Copy, Default)]
pub struct Brake {
    /// The rate of an angle over the impulse that resists it, and the most of that impulse.
    pub compliance: [Lanes; 3],
    pub most: [Lanes; 3],
    pub impulse: [Lanes; 3],
    /// The sum over the substeps.
    pub total: [Lanes; 3],
}

/// What a joint has carried so far: of its force, and of its torque.
#[derive(Clone, Copy, Default)]
pub struct Carried {
    /// The sum of its impulses on B.
    pub total: Vector<Lanes>,
    /// The greatest square of one substep's impulse, and of that sum.
    pub squared_peak: Lanes,
    pub squared_total: Lanes,
}

#[derive(Clone, Copy, Default)]
pub struct LimbBatch {
    /// For each side and lane: the body's place in the solver's lists.
    pub bodies: [[u32; LANES]; 2],
    /// A bit for each lane that has a joint, and for each whose second row is a cone.
    pub used: LaneBits,
    pub cones: LaneBits,
    /// Whether any lane has a damper, and dry friction.
    pub has_brakes: [bool; 2],
    pub sides: [LimbSide; 2],
    /// From A's anchor to B's: at the start of the interval, and now.
    pub first_gap: Vector<Lanes>,
    pub gap: Vector<Lanes>,
    /// How far it has lately been left open or past a bound, as a fraction of what is allowed.
    pub stretch: Lanes,
    /// 1/rad: the inverse half angles of the cone.
    pub cone: [Lanes; 2],
    /// rad: the low and the high bound of each row, and its value.
    pub bounds: [[Lanes; 2]; 3],
    pub values: [Lanes; 3],
    /// The gradient of the second row in the two angles of the swing.
    direction: [Lanes; 2],
    /// K⁻¹, and then gₖ, pₖ and W, and each row's effective mass.
    mass: Symmetric<Lanes>,
    gradients: [Vector<Lanes>; 3],
    answers: [Vector<Lanes>; 3],
    response: Symmetric<Lanes>,
    row_masses: [Lanes; 3],
    /// On B in the substep at hand: of the pin, and of each row.
    pub impulse: Vector<Lanes>,
    pub row_impulses: [Lanes; 3],
    pub carried: [Carried; 2],
    pub brakes: [Brake; 2],
}

impl LimbSide {
    /// Takes in the body's present pose. Returns the joint's axes on it, and how far its anchor has moved.
    #[inline(always)]
    fn follow<S: Simd>(
        &mut self,
        simd: S,
        places: &[u32; LANES],
        shifts: &[Shift],
    ) -> (Quaternion<f32x16<S>>, Vectors<S>) {
        let [x, y, z, _, a, b, c, w] = to_columns(
            simd,
            #[inline(always)]
            |lane| shifts[places[lane] as usize].get(),
        );
        let (rotation, first_arm) = (Quaternion(Vector(a, b, c), w), self.first_arm.load(simd));
        let turn = rotation.matrix(f32x16::splat(simd, 1.0));
        let (arm, inertia) = (turn.times(first_arm), self.first_inverse_inertia.load(simd).full());
        self.arm = Vector::of(arm);
        self.inverse_inertia = Symmetric::of(turn.times_transposed(inertia).times_transposed(turn).lower_half());
        let frame = Quaternion(self.first_frame.0.load(simd), self.first_frame.1.load(simd));
        (rotation.times(frame), Vector(x, y, z) + (arm - first_arm))
    }

    /// rad/s: what an `impulse` at the anchor and a `moment` add to the body's angular velocity.
    #[inline(always)]
    fn spin_of<S: Simd>(&self, simd: S, impulse: Vectors<S>, moment: Vectors<S>) -> Vectors<S> {
        self.inverse_inertia.load(simd).times(moment.plus_cross(self.arm.load(simd), impulse))
    }

    /// The mean velocity of the anchor while its body moves at a `twist` for twice the time `half`.
    #[inline(always)]
    fn chord_velocity<S: Simd>(&self, twist: &Twists<S>, half: f32x16<S>) -> Vectors<S> {
        let swing = twist.angular.cross(self.arm.load(half.simd));
        (twist.linear + swing).plus_cross(twist.angular * half, swing)
    }
}

impl LimbBatch {
    /// Finds the gap and the rows' values at the bodies' present poses.
    #[inline(always)]
    pub fn measure<S: Simd>(&mut self, simd: S, shifts: &[Shift]) -> Matrix<f32x16<S>> {
        let (zero, one) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 1.0));
        let (frame_a, moved_a) = self.sides[0].follow(simd, &self.bodies[0], shifts);
        let (frame_b, moved_b) = self.sides[1].follow(simd, &self.bodies[1], shifts);
        self.gap = Vector::of(self.first_gap.load(simd) + (moved_b - moved_a));
        let angles = Angles::between([frame_a, frame_b], self.values[0].load(simd));
        let (Vector(twist, mut second, third), mut direction) = (angles.values, [one, zero]);
        if self.cones != 0 {
            let (gap, inward) = angles.cone_gap([self.cone[0].load(simd), self.cone[1].load(simd)]);
            let is_cone = mask32x16::from_bitmask(simd, self.cones.into());
            (second, direction) =
                (is_cone.select(gap, second), [is_cone.select(inward[0], one), is_cone.select(inward[1], zero)]);
        }
        self.values = [Lanes::of(twist), Lanes::of(second), Lanes::of(third)];
        self.direction = [Lanes::of(direction[0]), Lanes::of(direction[1])];
        angles.gradients
    }

    /// Adds what the interval has left to [`Self::stretch`]. A joint that began it open counts too, since it is to be closed slowly.
    #[inline(always)]
    pub fn add_stretch<S: Simd>(&mut self, simd: S) {
        let ([a, b], first, last) = (&self.sides, self.first_gap.load(simd), self.gap.load(simd));
        let (a, b) = (a.first_arm.load(simd), b.first_arm.load(simd));
        let (gap, mut overrun) = ((first.dot(first) + last.dot(last)).sqrt(), f32x16::splat(simd, 0.0));
        for ([low, high], value) in self.bounds.iter().zip(&self.values) {
            overrun = overrun.max(low.load(simd) - value.load(simd)).max(value.load(simd) - high.load(simd));
        }
        let opening = gap / ((a.dot(a).sqrt() + b.dot(b).sqrt()) * LIMB_STRETCH);
        let excess = (overrun * LIMB_OVERRUN.recip() - opening).max(0.0);
        self.stretch = Lanes::of(self.stretch.load(simd).mul_add(LIMB_STRETCH_MEMORY, opening + excess));
    }

    /// Sets up its rows for the bodies' present poses.
    #[inline(always)]
    pub fn follow<S: Simd>(&mut self, simd: S, shifts: &[Shift]) {
        let (Matrix(x, y, z), one) = (self.measure(simd, shifts), f32x16::splat(simd, 1.0));
        let [a, b] = &self.sides;
        let (arms, inertias) =
            ([a.arm.load(simd), b.arm.load(simd)], [a.inverse_inertia.load(simd), b.inverse_inertia.load(simd)]);
        let mass = (response_at(arms[0], inertias[0], a.inverse_mass.load(simd))
            + response_at(arms[1], inertias[1], b.inverse_mass.load(simd)))
        .inverse(one);
        self.mass = Symmetric::of(mass);
        let (gradients, mut spins, mut shoves, mut answers) = ([x, y, z], [x; 3], [x; 3], [x; 3]);
        for angle in 0..3 {
            let own = [inertias[0].times(gradients[angle]), inertias[1].times(gradients[angle])];
            (spins[angle], shoves[angle]) = (own[0] + own[1], arms[0].cross(own[0]).plus_cross(arms[1], own[1]));
            answers[angle] = mass.times(shoves[angle]);
            (self.gradients[angle], self.answers[angle]) = (Vector::of(gradients[angle]), Vector::of(answers[angle]));
        }
        let free = Vector(x.dot(spins[0]), y.dot(spins[1]), z.dot(spins[2]));
        let diagonal = Vector(
            (free.0 - shoves[0].dot(answers[0])).max(free.0 * LEAST_PINNED_RESPONSE),
            (free.1 - shoves[1].dot(answers[1])).max(free.1 * LEAST_PINNED_RESPONSE),
            (free.2 - shoves[2].dot(answers[2])).max(free.2 * LEAST_PINNED_RESPONSE),
        );
        let off = Vector(
            y.dot(spins[2]) - shoves[1].dot(answers[2]),
            x.dot(spins[2]) - shoves[0].dot(answers[2]),
            x.dot(spins[1]) - shoves[0].dot(answers[1]),
        );
        self.response = Symmetric::of(Symmetric { diagonal, off });
        let (along, across) = (self.direction[0].load(simd), self.direction[1].load(simd));
        let second = (along * along * diagonal.1).plus(across, (across * diagonal.2).plus(along + along, off.0));
        self.row_masses = [Lanes::of(one / diagonal.0), Lanes::of(one / second), Lanes::of(one / diagonal.2)];
    }

    /// The moment on B of these impulses on the three angles.
    #[inline(always)]
    fn moment_of<S: Simd>(&self, simd: S, impulses: Vectors<S>) -> Vectors<S> {
        let [x, y, z] = &self.gradients;
        Matrix(x.load(simd), y.load(simd), z.load(simd)).times(impulses)
    }

    /// The moment that its rows and its brakes have put on B in the substep at hand.
    #[inline(always)]
    fn moment<S: Simd>(&self, simd: S) -> Vectors<S> {
        let ([twist, second, third], [along, across]) = (&self.row_impulses, &self.direction);
        let second = second.load(simd);
        let mut impulses =
            Vector(twist.load(simd), second * along.load(simd), third.load(simd).plus(second, across.load(simd)));
        for (Brake { impulse: [x, y, z], .. }, has_brake) in self.brakes.iter().zip(self.has_brakes) {
            if has_brake {
                impulses = impulses + Vector(x.load(simd), y.load(simd), z.load(simd));
            }
        }
        self.moment_of(simd, impulses)
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, all: &[SharedTwist]) -> [Twists<S>; 2] {
        [Twists::gather(simd, all, &self.bodies[0]), Twists::gather(simd, all, &self.bodies[1])]
    }

    /// Gives B an `impulse` at its anchor and a `moment`, and A their opposites.
    #[inline(always)]
    fn push<S: Simd>(
        &mut self,
        simd: S,
        bodies: [Twists<S>; 2],
        [impulse, moment]: [Vectors<S>; 2],
        all: &[SharedTwist],
    ) {
        let ([mut a, mut b], [first, second]) = (bodies, &mut self.sides);
        let spins = [first.spin_of(simd, impulse, moment), second.spin_of(simd, impulse, moment)];
        first.spun = Vector::of(first.spun.load(simd) + spins[0]);
        second.spun = Vector::of(second.spun.load(simd) + spins[1]);
        (a.linear, a.angular) = (a.linear.plus(impulse, -first.inverse_mass.load(simd)), a.angular - spins[0]);
        a.scatter(all, &self.bodies[0], self.used);
        (b.linear, b.angular) = (b.linear.plus(impulse, second.inverse_mass.load(simd)), b.angular + spins[1]);
        b.scatter(all, &self.bodies[1], self.used);
    }

    /// Applies the impulses that it has been filled with, once it has followed its bodies.
    #[inline(always)]
    pub fn warm_start<S: Simd>(&mut self, simd: S, velocities: &[SharedTwist]) {
        self.push(simd, self.gather(simd, velocities), [self.impulse.load(simd), self.moment(simd)], velocities);
    }

    /// One Gauss-Seidel pass. With `use_bias` it is a substep's first, which pushes angles back within their limits. Without, it takes back the speed that
    /// this has added. Pins and locked angles are left to the closing, since a push that is warm started in both directions feeds their ringing.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, velocities: &[SharedTwist], substep: f32, use_bias: bool) {
        let ([mut a, mut b], zero) = (self.gather(simd, velocities), f32x16::splat(simd, 0.0));
        if use_bias {
            // The bodies have been warm started with what the last impulse did at their last poses.
            let (impulse, moment, [first, second]) = (self.impulse.load(simd), self.moment(simd), &mut self.sides);
            let spun = [first.spin_of(simd, impulse, moment), second.spin_of(simd, impulse, moment)];
            a.angular = a.angular - (spun[0] - first.spun.load(simd));
            b.angular = b.angular + (spun[1] - second.spun.load(simd));
            (first.spun, second.spun) = (Vector::of(spun[0]), Vector::of(spun[1]));
        }
        let (half, rate) = (f32x16::splat(simd, substep / 2.0), f32x16::splat(simd, substep.recip()));
        let recovery = if use_bias { rate * LIMB_RECOVERY } else { zero };
        let parting = self.sides[1].chord_velocity(&b, half) - self.sides[0].chord_velocity(&a, half);
        let ([x, y, z], [p, q, r]) = (&self.gradients, &self.answers);
        let answers = Matrix(p.load(simd), q.load(simd), r.load(simd));
        let turning = (b.angular - a.angular).plus_cross(b.angular * half, a.angular);
        let mut rates = Matrix(x.load(simd), y.load(simd), z.load(simd)).project(turning) + answers.project(parting);

        let (response, mut added) = (self.response.load(simd), [zero; 3]);
        let (Matrix(x, y, z), Vector(xx, yy, zz)) = (response.full(), response.diagonal);
        for (brake, has_brake) in self.brakes.iter_mut().zip(self.has_brakes) {
            if has_brake {
                let first = brake.solve(0, rates.0, xx);
                let second = brake.solve(1, rates.1.plus(x.1, first), yy);
                let third = brake.solve(2, rates.2.plus(x.2, first).plus(y.2, second), zz);
                rates = rates + response.times(Vector(first, second, third));
                added = [added[0] + first, added[1] + second, added[2] + third];
            }
        }
        let (along, across) = (self.direction[0].load(simd), self.direction[1].load(simd));
        let twist = self.solve_row(0, rates.0, [rate, recovery]);
        rates = rates.plus(x, twist);
        let second = self.solve_row(1, (rates.1 * along).plus(rates.2, across), [rate, recovery]);
        let (along, across) = (along * second, across * second);
        let third = self.solve_row(2, rates.2.plus(y.2, along).plus(z.2, across), [rate, recovery]);
        let added = Vector(added[0] + twist, added[1] + along, added[2] + across + third);

        let impulse = answers.times(added) - self.mass.load(simd).times(parting);
        self.impulse = Vector::of(self.impulse.load(simd) + impulse);
        self.push(simd, [a, b], [impulse, self.moment_of(simd, added)], velocities);
    }

    /// Keeps the `speed` of a `row` to what its bounds allow, and returns the change in its impulse. A bound is approached at the
    /// `rate` (1/s) that just reaches it in a substep, and regained at the rate of `recovery` unless the angle is locked.
    #[inline(always)]
    fn solve_row<S: Simd>(&mut self, row: usize, speed: f32x16<S>, [rate, recovery]: [f32x16<S>; 2]) -> f32x16<S> {
        let simd = speed.simd;
        let (value, old) = (self.values[row].load(simd), self.row_impulses[row].load(simd));
        let (below, above) = (self.bounds[row][0].load(simd) - value, self.bounds[row][1].load(simd) - value);
        let (is_locked, zero) = (below.simd_eq(above), f32x16::splat(simd, 0.0));
        let slowest = is_locked.select(zero, (below * rate).min(below * recovery));
        let fastest = is_locked.select(zero, (above * rate).max(above * recovery));
        let mass = self.row_masses[row].load(simd);
        let new = old.plus(mass, slowest - speed).max(0.0) + old.plus(mass, fastest - speed).min(0.0);
        self.row_impulses[row] = Lanes::of(new);
        new - old
    }

    /// Counts the impulses of the substep that has ended, after changing them by each lane's fraction in `scales`.
    #[inline(always)]
    pub fn end_substep<S: Simd>(&mut self, simd: S, scales: Option<Lanes>) {
        if let Some(scales) = scales {
            let (Self { impulse, row_impulses, sides: [a, b], brakes: [first, second], .. }, factor) =
                (&mut *self, scales.load(simd) + 1.0);
            for vector in [impulse, &mut a.spun, &mut b.spun] {
                *vector = Vector::of(vector.load(simd) * factor);
            }
            for impulse in [row_impulses, &mut first.impulse, &mut second.impulse].into_iter().flatten() {
                *impulse = Lanes::of(impulse.load(simd) * factor);
            }
        }
        let impulses = [self.impulse.load(simd), self.moment(simd)];
        for (carried, impulse) in self.carried.iter_mut().zip(impulses) {
            let total = carried.total.load(simd) + impulse;
            *carried = Carried {
                total: Vector::of(total),
                squared_peak: Lanes::of(carried.squared_peak.load(simd).max(impulse.dot(impulse))),
                squared_total: Lanes::of(carried.squared_total.load(simd).max(total.dot(total))),
            };
        }
        if self.has_brakes[0] {
            let Brake { impulse, total, .. } = &mut self.brakes[0];
            for angle in 0..3 {
                total[angle] = Lanes::of(total[angle].load(simd) + impulse[angle].load(simd));
            }
        }
    }
}

impl Brake {
    /// Resists the `speed` of an `angle` whose inverse effective mass is `response`, and returns the change in the impulse.
    #[inline(always)]
    fn solve<S: Simd>(&mut self, angle: usize, speed: f32x16<S>, response: f32x16<S>) -> f32x16<S> {
        let simd = speed.simd;
        let (old, most) = (self.impulse[angle].load(simd), self.most[angle].load(simd));
        let new = ((response * old - speed) / (response + self.compliance[angle].load(simd))).min(most).max(-most);
        self.impulse[angle] = Lanes::of(new);
        new - old
    }
}
