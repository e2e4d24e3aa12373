//! Eight contacts that share no dynamic body, solved together.
//!
//! A contact sees its bodies only through their relative motion at its centre of pressure, in its own axes t₁, t₂ and n:
//! *pressing* is (vₙ, ω₁, ω₂), and *rubbing* is (v₁, v₂, ωₙ). A point at (x, y) from the centre parts at
//! vₙ + y·ω₁ − x·ω₂, which is kept from being negative. Sliding has the disc |λ| ≤ μ·Σλₙ, and twisting |λ| ≤ μ·Σλₙ·lever.
//! All rows are solved in those six numbers, and the bodies are pushed once.

use std::ops::Range;

use fearless_simd::{f32x8, prelude::*};

use super::lanes::{LANES, Lanes, SharedTwist, Twists};
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::cache::{prefetch, prefetch_early, prefetch_lines};
use crate::physics::solver::MAX_RECOVERY_SPEED;
use crate::physics::solver::wide::{Matrix, Symmetric, Vector, Wide};

/// The share of an overlap that is pushed out in a substep.
pub const RECOVERY: f64 = 0.05;

/// The share of its impulse that an overlapping point gives way by, on a body that has so many `points` in all.
///
/// With [`RECOVERY`] it makes overlap a spring (Catto's soft step), whose stiffness is their ratio. If a body's springs
/// are together stiffer than the sweeps are, a heap's sway grows for ever. Much softer, and a tower of 20 cubes buckles.
pub fn give_for(points: u8) -> f32 {
    (0.02 + 0.0045 * (f32::from(points) - 8.0)).clamp(0.02, 0.056)
}

type Vectors<S> = Vector<f32x8<S>>;

#[derive(Clone, Copy)]
pub struct Pace {
    /// Seconds.
    pub substep: f32,
    /// The speed at which an overlap is pushed out, over its depth.
    pub recovery_rate: f32,
}

#[derive(Clone, Copy, Default)]
pub struct Side {
    /// From the centre of mass to the centre of pressure.
    pub arm: Vector<Lanes>,
    pub inverse_mass: Lanes,
    pub inverse_inertia: Symmetric<Lanes>,
}

#[derive(Clone, Copy, Default)]
pub struct Point {
    /// y and −x.
    pub levers: [Lanes; 2],
    /// Zero in a lane that has no such point.
    pub mass: Lanes,
    pub gap: Lanes,
    pub impulse: Lanes,
}

/// What every pass reads comes first, and points that no lane has come last.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Batch {
    /// Indices into the heap's members. An empty lane names the still one.
    pub bodies: [[u32; LANES]; 2],
    /// For each side, a bit for each lane whose body is dynamic.
    pub movable: [u8; 2],
    /// A bit for each lane that has pushed in any pass.
    pub pushed: u8,
    pub point_count: u8,
    pub has_belts: bool,
    /// What its closed points' impulses did over the last drift, in N·s·m.
    pub work: Lanes,
    pub normal: Vector<Lanes>,
    pub tangent: Vector<Lanes>,
    pub sides: [Side; 2],
    /// How pressing answers its own impulses, how rubbing answers those, and how sliding answers twisting.
    pub pressing: Symmetric<Lanes>,
    pub coupling: [Vector<Lanes>; 3],
    pub twist_coupling: [Lanes; 2],
    /// With one mass for both rows, sliding friction comes out exactly opposite to the slip.
    pub sliding_mass: Lanes,
    pub twisting_mass: Lanes,
    pub friction: Lanes,
    pub give: Lanes,
    pub rubbing_impulse: Vector<Lanes>,
    pub points: [Point; MAX_MANIFOLD_POINTS],
    /// A belt's speed along each tangent.
    pub carried: [Lanes; 2],
}

impl Batch {
    /// Of the cache.
    pub const LINES: usize = size_of::<Self>() / 64;

    /// For a loop that reads only the first few fields of each, which are fetched ahead.
    pub fn heads(batches: &[Self]) -> impl Iterator<Item = &Self> {
        batches.iter().enumerate().map(|(index, batch)| {
            batches.get(index + 8).into_iter().for_each(|ahead| prefetch(ahead, 3));
            batch
        })
    }

    #[inline(always)]
    fn axes<S: Simd>(&self, simd: S) -> Matrix<f32x8<S>> {
        let (tangent, normal) = (self.tangent.load(simd), self.normal.load(simd));
        Matrix(tangent, normal.cross(tangent), normal)
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, all: &[SharedTwist]) -> [Twists<S>; 2] {
        [Twists::gather(simd, all, &self.bodies[0]), Twists::gather(simd, all, &self.bodies[1])]
    }

    /// Pressing and rubbing.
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
        [pressing, rubbing]: [Vectors<S>; 2],
        all: &[SharedTwist],
    ) {
        let linear = self.axes(simd).times(Vector(rubbing.0, rubbing.1, pressing.0));
        let angular = self.axes(simd).times(Vector(pressing.1, pressing.2, rubbing.2));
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
        let zero = f32x8::splat(simd, 0.0);
        let mut pressing = Vector(zero, zero, zero);
        for Point { levers: [y, x], impulse, .. } in &self.points[..self.point_count.into()] {
            let impulse = impulse.load(simd);
            pressing = Vector(
                pressing.0 + impulse,
                pressing.1.plus(y.load(simd), impulse),
                pressing.2.plus(x.load(simd), impulse),
            );
        }
        self.push(simd, self.gather(simd, velocities), [pressing, self.rubbing_impulse.load(simd)], velocities);
    }

    /// Gaps follow the bodies' displacements in a drift linearly, which is exact for anything that rolls.
    #[inline(always)]
    pub fn update_gaps<S: Simd>(&mut self, simd: S, drifts: &[SharedTwist]) {
        let [moved, _] = self.measure(simd, &self.gather(simd, drifts));
        let (zero, mut work) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 0.0));
        for Point { levers: [y, x], gap, impulse, .. } in &mut self.points[..self.point_count.into()] {
            let (old, opened) = (gap.load(simd), moved.0.plus(y.load(simd), moved.1).plus(x.load(simd), moved.2));
            // An open point may close freely.
            work = work.plus(impulse.load(simd), opened + old.max(zero));
            *gap = Lanes::of(old + opened);
        }
        self.work = Lanes::of(work);
    }

    /// One Gauss-Seidel pass. Without `recover`, it takes back the speed that pushing out of overlap has added.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, velocities: &[SharedTwist], pace: Pace, recover: bool, later: &[Self]) {
        // Fetching all of the next batch at once would stall this one. Out of order, the processor would not see a
        // stream to run ahead of, and a heap that outgrows the cache would be a sixth slower.
        const POINTS: usize = std::mem::offset_of!(Batch, points).div_ceil(64);
        let (next, after) = (later.first(), later.get(1));
        let fetch = |lines: Range<usize>| {
            next.into_iter().for_each(|next| prefetch_lines(next, lines.clone()));
            after.into_iter().for_each(|after| prefetch_early(after, lines.clone()));
        };
        fetch(0..7);
        let (bodies, zero) = (self.gather(simd, velocities), f32x8::splat(simd, 0.0));
        fetch(7..14);
        let [mut pressing, rubbing] = self.measure(simd, &bodies);
        fetch(14..21);
        let (rate, give) = if recover { (pace.recovery_rate, self.give.load(simd)) } else { (0.0, zero) };
        let (mobility, mut added, mut pressure, mut leverage) =
            (self.pressing.load(simd).full(), Vector(zero, zero, zero), zero, zero);
        let count = usize::from(self.point_count);
        for index in 0..count {
            fetch(21 + 3 * index..24 + 3 * index);
            // In one order only, the passes would act as lopsided springs, on which a tall heap flutters.
            let point = &mut self.points[if recover { index } else { count - 1 - index }];
            let (y, x, gap, old) = (
                point.levers[0].load(simd),
                point.levers[1].load(simd),
                point.gap.load(simd),
                point.impulse.load(simd),
            );
            let apart = gap.simd_gt(zero);
            let bias = apart.select(gap * pace.substep.recip(), (gap * rate).max(-MAX_RECOVERY_SPEED as f32));
            let rigid = old.minus(point.mass.load(simd), (pressing.0 + bias).plus(y, pressing.1).plus(x, pressing.2));
            let impulse = apart.select(rigid, rigid.minus(rigid, give)).max(zero);
            let change = impulse - old;
            pressing = pressing.plus(mobility.0.plus(mobility.1, y).plus(mobility.2, x), change);
            added = Vector(added.0 + change, added.1.plus(y, change), added.2.plus(x, change));
            (point.impulse, pressure, leverage) =
                (Lanes::of(impulse), pressure + impulse, leverage.plus(impulse, (x * x).plus(y, y).sqrt()));
        }
        self.pushed |= pressure.simd_gt(zero).to_bitmask() as u8;

        let [first, second, third] = &self.coupling;
        let rubbing =
            rubbing.plus(first.load(simd), added.0).plus(second.load(simd), added.1).plus(third.load(simd), added.2);
        let friction = self.solve_friction(
            simd,
            rubbing,
            self.friction.load(simd) * pressure,
            self.friction.load(simd) * leverage,
        );
        fetch(21 + 3 * count..Self::LINES.min(POINTS + 3 * count));
        self.push(simd, bodies, [added, friction], velocities);
    }

    /// Returns the change in the rubbing impulse.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        simd: S,
        mut rubbing: Vectors<S>,
        grip: f32x8<S>,
        twist_grip: f32x8<S>,
    ) -> Vectors<S> {
        let (old, mass) = (self.rubbing_impulse.load(simd), self.sliding_mass.load(simd));
        if self.has_belts {
            (rubbing.0, rubbing.1) = (rubbing.0 - self.carried[0].load(simd), rubbing.1 - self.carried[1].load(simd));
        }
        let twist = old.2.minus(self.twisting_mass.load(simd), rubbing.2).min(twist_grip).max(-twist_grip);
        let x = old.0.minus(mass, rubbing.0.plus(self.twist_coupling[0].load(simd), twist - old.2));
        let y = old.1.minus(mass, rubbing.1.plus(self.twist_coupling[1].load(simd), twist - old.2));
        let size = (x * x).plus(y, y).sqrt();
        let share = size.simd_gt(grip).select(grip / size, f32x8::splat(simd, 1.0));
        let impulse = Vector(x * share, y * share, twist);
        self.rubbing_impulse = Vector::of(impulse);
        impulse - old
    }
}
