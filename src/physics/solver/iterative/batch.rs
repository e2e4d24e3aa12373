//! A batch of sixteen contacts that share no dynamic body, solved together in SIMD lanes.
//!
//! A contact sees its bodies only through their relative motion at its centre of pressure, in its own axes t₁, t₂ and
//! n. The *normal part* of that is (vₙ, ω₁, ω₂), and the *friction part* is (v₁, v₂, ωₙ). With a point at (x, y) from
//! the centre, and the coefficients μ, μ_r and μ_s of sliding, rolling and spinning friction:
//!
//! ```text
//! point: vₙ + y·ω₁ − x·ω₂ ≥ 0, so J = (1, y, −x) on the normal part, and λₙ ≥ 0
//! sliding: (v₁, v₂) = 0, with |λ| ≤ μ·Σ λₙ
//! twisting: ωₙ = 0, with |λ| ≤ Σ λₙ·(μ·|(x, y)| + μ_s)
//! rolling: (ω₁, ω₂) = 0, with |λ| ≤ μ_r·Σ λₙ
//! ```
//!
//! All the rows are solved in those six numbers, and the bodies are then pushed once.

use std::ops::Range;

use fearless_simd::{f32x16, prelude::*};

use super::lanes::{LANES, LaneBits, Lanes, SharedTwist, Twists};
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::solver::wide::{Matrix, Symmetric, Vector, Wide};
use crate::physics::tuning::{
    CONTACT_SOFTNESS, CONTACT_SOFTNESS_FREE_POINTS, CONTACT_SOFTNESS_PER_POINT, JOINTED_SOFTNESS, MAX_RECOVERY_SPEED,
};
use crate::physics::util::prefetch::{prefetch, prefetch_early, prefetch_lines};

/// The fraction of its impulse by which an overlapping point gives way, on a body that has this many `points` in all.
/// Together with [`OVERLAP_RECOVERY`] it makes overlap a damped spring (Catto's soft step).
pub fn softness_for(points: u8, is_jointed: bool) -> f32 {
    let [least, most] = CONTACT_SOFTNESS;
    (least + CONTACT_SOFTNESS_PER_POINT * (f32::from(points) - CONTACT_SOFTNESS_FREE_POINTS)).clamp(least, most)
        * if is_jointed { JOINTED_SOFTNESS } else { 1.0 }
}

type Vectors<S> = Vector<f32x16<S>>;

#[derive(Clone, Copy)]
pub struct SubstepRates {
    /// Seconds.
    pub substep: f32,
    /// 1/s: the speed at which an overlap is pushed out, over its depth.
    pub recovery_rate: f32,
    /// Seconds from the start of the step to the middle of this substep.
    pub elapsed: f32,
    /// Whether no substep follows this pass, so that an open point has no reason to begin pushing.
    pub is_last: bool,
}

#[derive(Clone, Copy, Default)]
pub struct BatchSide {
    /// The arm from the centre of mass to the centre of pressure, in world axes.
    pub arm: Vector<Lanes>,
    pub inverse_mass: Lanes,
    pub inverse_inertia: Symmetric<Lanes>,
}

#[derive(Clone, Copy, Default)]
pub struct BatchPoint {
    /// The angular entries y and −x of the point's Jacobian.
    pub levers: [Lanes; 2],
    /// The point's effective mass (kg), which is zero in a lane that has no such point.
    pub mass: Lanes,
    pub gap: Lanes,
    pub impulse: Lanes,
}

/// The fields that every pass reads come first and the later points last, so that unused points are never fetched.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct ContactBatch {
    /// For each side and lane: the body's place in the solver's lists. An empty lane has [`STILL`].
    pub bodies: [[u32; LANES]; 2],
    /// For each side, a bit for each lane whose body is dynamic.
    pub movable: [LaneBits; 2],
    /// A bit for each lane that has pushed in any pass.
    pub pushed: LaneBits,
    pub point_count: u8,
    /// Whether all its impulses are zero.
    pub is_idle: bool,
    pub has_belts: bool,
    /// Whether `most_impulse` applies.
    pub has_pinches: bool,
    /// Whether `drift` applies.
    pub has_drift: bool,
    /// Whether `turning_friction` and `rolling_impulse` apply.
    pub resists_turning: bool,
    /// Whether any lane has a body that is not dynamic, so that `total_impulse` applies.
    pub is_grounded: bool,
    /// The work of its closed points' impulses over the last position update, in N·s·m.
    pub work: Lanes,
    /// m/s: the sum over the relaxation passes of the speed by which each found a pushing or sticking row to be wrong.
    pub residual: Lanes,
    pub normal: Vector<Lanes>,
    pub tangent: Vector<Lanes>,
    pub sides: [BatchSide; 2],
    /// The response of the normal part to its own impulses. `coupling` is that of the friction part to them, and
    /// `twist_coupling` that of sliding to the twisting impulse.
    pub inverse_effective_mass: Symmetric<Lanes>,
    pub coupling: [Vector<Lanes>; 3],
    pub twist_coupling: [Lanes; 2],
    /// The effective mass of sliding. With the same one for both tangents, friction comes out exactly opposite to the
    /// slip.
    pub sliding_mass: Lanes,
    pub twisting_mass: Lanes,
    pub friction: Lanes,
    pub softness: Lanes,
    pub friction_impulse: Vector<Lanes>,
    pub points: [BatchPoint; MAX_MANIFOLD_POINTS],
    /// A belt's speed along each tangent.
    pub belt_velocity: [Lanes; 2],
    /// The bound on each point's impulse, where a kinematic body pinches.
    pub most_impulse: Lanes,
    /// m/s²: how the relative velocity grows as a carrier turns, along t₁, t₂ and n.
    pub drift: Vector<Lanes>,
    /// m: the coefficients of rolling and of spinning friction.
    pub turning_friction: [Lanes; 2],
    /// About t₁ and t₂.
    pub rolling_impulse: [Lanes; 2],
    /// The sum over the substeps of the impulse along t₁, t₂ and n.
    pub total_impulse: Vector<Lanes>,
}

impl ContactBatch {
    /// The number of cache lines in a batch.
    pub const LINES: usize = size_of::<Self>() / 64;

    /// Iterates over batches for a loop that reads only the first few fields of each, and prefetches those.
    pub fn heads(batches: &[Self]) -> impl Iterator<Item = &Self> {
        batches.iter().enumerate().map(|(index, batch)| {
            batches.get(index + 8).into_iter().for_each(|ahead| prefetch(ahead, 5));
            batch
        })
    }

    /// The place of one of a lane's dynamic bodies.
    pub fn dynamic_body(&self, lane: usize) -> usize {
        self.bodies[usize::from(self.movable[1] >> lane & 1)][lane] as usize
    }

    #[inline(always)]
    fn axes<S: Simd>(&self, simd: S) -> Matrix<f32x16<S>> {
        let (tangent, normal) = (self.tangent.load(simd), self.normal.load(simd));
        Matrix(tangent, normal.cross(tangent), normal)
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, all: &[SharedTwist]) -> [Twists<S>; 2] {
        [Twists::gather(simd, all, &self.bodies[0]), Twists::gather(simd, all, &self.bodies[1])]
    }

    /// The normal part and the friction part of the bodies' relative motion.
    #[inline(always)]
    fn measure<S: Simd>(&self, simd: S, [a, b]: &[Twists<S>; 2]) -> [Vectors<S>; 2] {
        let at_center = (b.linear + b.angular.cross(self.sides[1].arm.load(simd)))
            - (a.linear + a.angular.cross(self.sides[0].arm.load(simd)));
        let (linear, angular) = (self.axes(simd).project(at_center), self.axes(simd).project(b.angular - a.angular));
        [Vector(linear.2, angular.0, angular.1), Vector(linear.0, linear.1, angular.2)]
    }

    /// Gives the second body these impulses, and the first their opposites.
    #[inline(always)]
    fn push<S: Simd>(
        &self,
        simd: S,
        bodies: [Twists<S>; 2],
        [normal_part, friction_part]: [Vectors<S>; 2],
        all: &[SharedTwist],
    ) {
        let linear = self.axes(simd).times(Vector(friction_part.0, friction_part.1, normal_part.0));
        let angular = self.axes(simd).times(Vector(normal_part.1, normal_part.2, friction_part.2));
        let ([mut a, mut b], [first, second]) = (bodies, &self.sides);
        a.linear = a.linear.plus(linear, -first.inverse_mass.load(simd));
        a.angular = a.angular - first.inverse_inertia.load(simd).times(angular + first.arm.load(simd).cross(linear));
        a.scatter(all, &self.bodies[0], self.movable[0]);
        b.linear = b.linear.plus(linear, second.inverse_mass.load(simd));
        b.angular = b.angular + second.inverse_inertia.load(simd).times(angular + second.arm.load(simd).cross(linear));
        b.scatter(all, &self.bodies[1], self.movable[1]);
    }

    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, velocities: &[SharedTwist]) {
        let zero = f32x16::splat(simd, 0.0);
        let mut normal_part = Vector(zero, zero, zero);
        for BatchPoint { levers: [y, x], impulse, .. } in &self.points[..self.point_count.into()] {
            let impulse = impulse.load(simd);
            normal_part = Vector(
                normal_part.0 + impulse,
                normal_part.1.plus(y.load(simd), impulse),
                normal_part.2.plus(x.load(simd), impulse),
            );
        }
        if self.resists_turning {
            normal_part =
                normal_part + Vector(zero, self.rolling_impulse[0].load(simd), self.rolling_impulse[1].load(simd));
        }
        self.push(simd, self.gather(simd, velocities), [normal_part, self.friction_impulse.load(simd)], velocities);
    }

    /// Adds to each lane's impulses its fraction of them, once a substep has ended.
    pub fn scale_impulses(&mut self, fractions: [f32; LANES]) {
        for (lane, fraction) in fractions.into_iter().enumerate().filter(|&(_, fraction)| fraction != 0.0) {
            self.count_again(lane, fraction);
            let Self { points, friction_impulse: Vector(x, y, twist), rolling_impulse, .. } = self;
            let impulses = points.iter_mut().map(|point| &mut point.impulse).chain([x, y, twist]);
            impulses.chain(rolling_impulse).for_each(|impulse| impulse.0[lane] *= 1.0 + fraction);
        }
    }

    /// Adds a `fraction` of one lane's impulses in the last substep to its total.
    #[inline]
    pub fn count_again(&mut self, lane: usize, fraction: f32) {
        let pressure: f32 = self.points[..self.point_count.into()].iter().map(|point| point.impulse.0[lane]).sum();
        let added = self.friction_impulse.lane(lane).with_z(pressure) * fraction;
        self.total_impulse.set_lane(lane, self.total_impulse.lane(lane) + added);
    }

    /// Moves the gaps by the bodies' displacements in the last substep. That is done linearly, which is exact for
    /// anything that rolls.
    #[inline(always)]
    pub fn update_gaps<S: Simd>(&mut self, simd: S, substep_displacements: &[SharedTwist], rates: SubstepRates) {
        let [mut moved, _] = self.measure(simd, &self.gather(simd, substep_displacements));
        if self.has_drift {
            moved.0 += self.drift.2.load(simd) * (rates.elapsed * rates.substep);
        }
        let (zero, mut work) = (f32x16::splat(simd, 0.0), f32x16::splat(simd, 0.0));
        for BatchPoint { levers: [y, x], gap, impulse, .. } in &mut self.points[..self.point_count.into()] {
            let (old, opened) = (gap.load(simd), moved.0.plus(y.load(simd), moved.1).plus(x.load(simd), moved.2));
            // Closing a speculative point's gap does not count.
            work = work.plus(impulse.load(simd), opened + old.max(zero));
            *gap = Lanes::of(old + opened);
        }
        self.work = Lanes::of(work);
    }

    /// One Gauss-Seidel pass. With `use_bias` it pushes out of overlap. Without, it is the relaxation pass, which takes
    /// back the speed that this has added. `later` are the batches to prefetch.
    #[inline(always)]
    pub fn solve<S: Simd>(
        &mut self,
        simd: S,
        velocities: &[SharedTwist],
        rates: SubstepRates,
        use_bias: bool,
        later: &[Self],
    ) {
        // The prefetches are spread over the work, since all at once would stall it. They are in address order, or the
        // processor would see no stream to run ahead of, and a pile that outgrows the cache would be a sixth slower.
        const POINTS: usize = std::mem::offset_of!(ContactBatch, points) / 64;
        const POINT: usize = size_of::<BatchPoint>() / 64;
        let (next, after) = (later.first(), later.get(1));
        let fetch = |lines: Range<usize>| {
            next.into_iter().for_each(|next| prefetch_lines(next, lines.clone()));
            after.into_iter().for_each(|after| prefetch_early(after, lines.clone()));
        };
        fetch(0..14);
        let (bodies, zero) = (self.gather(simd, velocities), f32x16::splat(simd, 0.0));
        fetch(14..28);
        let [mut normal_part, mut friction_part] = self.measure(simd, &bodies);
        if self.has_drift {
            let drifted = self.drift.load(simd) * f32x16::splat(simd, rates.elapsed);
            normal_part.0 += drifted.2;
            friction_part = friction_part + Vector(drifted.0, drifted.1, zero);
        }
        fetch(28..POINTS);
        let (rate, softness) = if use_bias { (rates.recovery_rate, self.softness.load(simd)) } else { (0.0, zero) };
        let (inverse_effective_mass, mut added, mut pressure, mut leverage) =
            (self.inverse_effective_mass.load(simd).full(), Vector(zero, zero, zero), zero, zero);
        let (count, mut residual) = (usize::from(self.point_count), zero);
        // A stiffer spring holds as much at a lower speed. The joints would spread that speed where no relaxation takes it back.
        let fastest = (self.softness.load(simd) * CONTACT_SOFTNESS[0].recip()).min(1.0) * MAX_RECOVERY_SPEED as f32;
        for index in 0..count {
            fetch(POINTS + POINT * index..POINTS + POINT * (index + 1));
            // If both passes took the points in the same order, they would act as uneven springs, on which a tall pile
            // flutters.
            let point = &mut self.points[if use_bias { index } else { count - 1 - index }];
            let (y, x, gap, old) = (
                point.levers[0].load(simd),
                point.levers[1].load(simd),
                point.gap.load(simd),
                point.impulse.load(simd),
            );
            let apart = gap.simd_gt(zero);
            let bias = apart.select(gap * rates.substep.recip(), (gap * rate).max(-fastest));
            let speed = (normal_part.0 + bias).plus(y, normal_part.1).plus(x, normal_part.2);
            let rigid = old.minus(point.mass.load(simd), speed);
            let mut impulse = apart.select(rigid, rigid.minus(rigid, softness)).max(zero);
            if rates.is_last {
                impulse = (apart & old.simd_eq(zero)).select(zero, impulse);
            }
            if self.has_pinches {
                impulse = impulse.min(self.most_impulse.load(simd));
            }
            let change = impulse - old;
            if !use_bias {
                // The speed that pushing out of overlap has left is no error.
                let wrong = (-speed).max(speed.plus(gap.min(zero), f32x16::splat(simd, rates.recovery_rate)));
                residual = residual.max(impulse.simd_gt(zero).select(wrong, zero));
            }
            normal_part = normal_part.plus(
                inverse_effective_mass.0.plus(inverse_effective_mass.1, y).plus(inverse_effective_mass.2, x),
                change,
            );
            added = Vector(added.0 + change, added.1.plus(y, change), added.2.plus(x, change));
            (point.impulse, pressure, leverage) =
                (Lanes::of(impulse), pressure + impulse, leverage.plus(impulse, (x * x).plus(y, y).sqrt()));
        }
        let pushing = pressure.simd_gt(zero).to_bitmask() as LaneBits;
        if std::mem::replace(&mut self.is_idle, pushing == 0) && pushing == 0 {
            return;
        }
        self.pushed |= pushing;

        let mut twisting_bound = self.friction.load(simd) * leverage;
        if self.resists_turning {
            added = added + self.solve_rolling(simd, normal_part, pressure);
            twisting_bound += self.turning_friction[1].load(simd) * pressure;
        }
        let [first, second, third] = &self.coupling;
        let friction_part = friction_part
            .plus(first.load(simd), added.0)
            .plus(second.load(simd), added.1)
            .plus(third.load(simd), added.2);
        let (friction, slip) =
            self.solve_friction(simd, friction_part, self.friction.load(simd) * pressure, twisting_bound);
        if !use_bias {
            self.residual = Lanes::of(self.residual.load(simd) + residual.max(slip));
            if self.is_grounded {
                let Vector(x, y, _) = self.friction_impulse.load(simd);
                self.total_impulse = Vector::of(self.total_impulse.load(simd) + Vector(x, y, pressure));
            }
        }
        self.push(simd, bodies, [added, friction], velocities);
    }

    /// Solves rolling within the bound that the points' `pressure` gives. Returns the change in the normal part's impulse.
    #[inline(always)]
    fn solve_rolling<S: Simd>(&mut self, simd: S, normal_part: Vectors<S>, pressure: f32x16<S>) -> Vectors<S> {
        let (Vector(_, first, second), zero) =
            (self.inverse_effective_mass.diagonal.load(simd), f32x16::splat(simd, 0.0));
        let bound = self.turning_friction[0].load(simd) * pressure;
        let inertia = bound.simd_gt(zero).select(f32x16::splat(simd, 1.0) / first.max(second), zero);
        let old = [self.rolling_impulse[0].load(simd), self.rolling_impulse[1].load(simd)];
        let (x, y) = (old[0].minus(inertia, normal_part.1), old[1].minus(inertia, normal_part.2));
        let size = (x * x).plus(y, y).sqrt();
        let fraction = size.simd_gt(bound).select(bound / size, f32x16::splat(simd, 1.0));
        self.rolling_impulse = [Lanes::of(x * fraction), Lanes::of(y * fraction)];
        Vector(zero, x * fraction - old[0], y * fraction - old[1])
    }

    /// Solves twisting and then sliding within their bounds. Returns the change in the friction impulse, and the speed
    /// at which a contact that sticks was found to slip.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        simd: S,
        mut friction_part: Vectors<S>,
        sliding_bound: f32x16<S>,
        twisting_bound: f32x16<S>,
    ) -> (Vectors<S>, f32x16<S>) {
        let (old, mass) = (self.friction_impulse.load(simd), self.sliding_mass.load(simd));
        if self.has_belts {
            (friction_part.0, friction_part.1) = (
                friction_part.0 - self.belt_velocity[0].load(simd),
                friction_part.1 - self.belt_velocity[1].load(simd),
            );
        }
        let twist =
            old.2.minus(self.twisting_mass.load(simd), friction_part.2).min(twisting_bound).max(-twisting_bound);
        let x = old.0.minus(mass, friction_part.0.plus(self.twist_coupling[0].load(simd), twist - old.2));
        let y = old.1.minus(mass, friction_part.1.plus(self.twist_coupling[1].load(simd), twist - old.2));
        let size = (x * x).plus(y, y).sqrt();
        let fraction = size.simd_gt(sliding_bound).select(sliding_bound / size, f32x16::splat(simd, 1.0));
        let impulse = Vector(x * fraction, y * fraction, twist);
        self.friction_impulse = Vector::of(impulse);
        let slip = friction_part.0.abs().max(friction_part.1.abs());
        (impulse - old, size.simd_lt(sliding_bound).select(slip, f32x16::splat(simd, 0.0)))
    }
}
