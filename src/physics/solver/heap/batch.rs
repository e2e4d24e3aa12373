//! Eight contacts that share no dynamic body, solved together.
//!
//! A row measures u = d·(v₂ − v₁) + (r₂ × d)·ω₂ − (r₁ × d)·ω₁ for a direction d and arms r.
//! Normal rows keep u ≥ 0; the two friction rows share the disc |λ| ≤ μ·Σλₙ; the twist row has |λ| ≤ μ·Σλₙ·lever.

use fearless_simd::{f32x8, prelude::*};
use glam::{DVec3, Mat3, Vec3};

use super::lanes::{LANES, Lanes, SharedTwist, Twists, VectorLanes, Vectors};
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::collision::{Contact, ContactForces, Patch};
use crate::physics::solver::MAX_RECOVERY_SPEED;

/// How a body answers an impulse.
#[derive(Clone, Copy)]
pub struct Response {
    pub inverse_mass: f32,
    pub inverse_inertia: Mat3,
}

/// The share of an overlap that is pushed out in a substep, and the share of its impulse that it gives way by.
///
/// Together they make overlap a stiff, heavily damped spring (Catto's soft step). Their ratio is its stiffness:
/// at 1 a tower of 20 cubes buckles, and at 5 the iteration rocks it for ever.
pub const RECOVERY: f64 = 0.025;
const GIVE: f32 = 0.01;

#[derive(Clone, Copy)]
pub struct Pace {
    /// Seconds.
    pub substep: f32,
    /// The speed at which an overlap is pushed out, over its depth.
    pub recovery_rate: f32,
}

/// The angular half of a row.
#[derive(Clone, Copy, Default)]
struct Row {
    torques: [VectorLanes; 2],
    /// The inverse inertia times `torques`.
    turns: [VectorLanes; 2],
    mass: Lanes,
    impulse: Lanes,
}

impl Row {
    fn set(&mut self, lane: usize, bodies: [&Response; 2], direction: Vec3, torques: [Vec3; 2], impulse: f64) {
        let mut mobility = 0.0;
        for (side, body) in bodies.into_iter().enumerate() {
            let turn = body.inverse_inertia * torques[side];
            mobility += body.inverse_mass * direction.length_squared() + turn.dot(torques[side]);
            self.torques[side].set(lane, torques[side]);
            self.turns[side].set(lane, turn);
        }
        (self.mass.0[lane], self.impulse.0[lane]) = (mobility.recip(), impulse as f32);
    }

    #[inline(always)]
    fn turning_rate<S: Simd>(&self, simd: S, [a, b]: &[Twists<S>; 2]) -> f32x8<S> {
        self.torques[1].load(simd).dot(b.angular) - self.torques[0].load(simd).dot(a.angular)
    }

    #[inline(always)]
    fn turn<S: Simd>(&self, simd: S, [a, b]: &mut [Twists<S>; 2], impulse: f32x8<S>) {
        a.angular = a.angular - self.turns[0].load(simd) * impulse;
        b.angular = b.angular + self.turns[1].load(simd) * impulse;
    }

    /// Makes `impulse` the row's total, turns the bodies by the change, and returns the change.
    #[inline(always)]
    fn settle_on<S: Simd>(&mut self, simd: S, bodies: &mut [Twists<S>; 2], impulse: f32x8<S>) -> f32x8<S> {
        let change = impulse - self.impulse.load(simd);
        self.impulse.store(impulse);
        self.turn(simd, bodies, change);
        change
    }
}

#[derive(Clone, Copy, Default)]
struct Point {
    row: Row,
    first_gap: Lanes,
    gap: Lanes,
    lever: Lanes,
}

#[derive(Clone, Copy, Default)]
pub struct Batch {
    /// Indices into the heap's bodies. An empty lane names the heap's still body.
    pub bodies: [[u32; LANES]; 2],
    inverse_masses: [Lanes; 2],
    normal: VectorLanes,
    tangents: [VectorLanes; 2],
    point_count: usize,
    friction: Lanes,
    sliding: [Row; 2],
    /// A belt's speed along each tangent.
    carried: [Lanes; 2],
    twist: Row,
    /// The largest total normal impulse in any pass.
    peak: Lanes,
    points: [Point; MAX_MANIFOLD_POINTS],
}

impl Batch {
    pub fn set(&mut self, lane: usize, contact: &Contact, patch: &Patch, bodies: [&Response; 2], substep: f64) {
        let torques = |arms: [DVec3; 2], direction: DVec3| arms.map(|arm| arm.cross(direction).as_vec3());
        let (normal, forces) = (patch.normal.as_vec3(), &contact.forces);
        self.normal.set(lane, normal);
        self.friction.0[lane] = contact.friction as f32;
        self.point_count = self.point_count.max(patch.points.len());
        for ((point, source), force) in self.points.iter_mut().zip(&patch.points).zip(forces.normal) {
            point.row.set(lane, bodies, normal, torques(source.arms, patch.normal), force * substep);
            (point.first_gap.0[lane], point.gap.0[lane]) = (source.gap as f32, source.gap as f32);
            point.lever.0[lane] = source.lever as f32;
        }
        for (side, tangent) in patch.tangents.into_iter().enumerate() {
            let impulse = forces.friction.dot(tangent) * substep;
            self.inverse_masses[side].0[lane] = bodies[side].inverse_mass;
            self.tangents[side].set(lane, tangent.as_vec3());
            self.carried[side].0[lane] = patch.carried.dot(tangent) as f32;
            self.sliding[side].set(lane, bodies, tangent.as_vec3(), torques(patch.center_arms, tangent), impulse);
        }
        // With one mass for both rows, sliding friction comes out exactly opposite to the slip.
        let mass = self.sliding[0].mass.0[lane].min(self.sliding[1].mass.0[lane]);
        self.sliding.iter_mut().for_each(|row| row.mass.0[lane] = mass);
        self.twist.set(lane, bodies, Vec3::ZERO, [normal; 2], forces.twist * substep);
    }

    pub fn forces(&self, lane: usize, substep: f64) -> ContactForces {
        let force = |row: &Row| f64::from(row.impulse.0[lane]) / substep;
        ContactForces {
            normal: self.points.each_ref().map(|point| force(&point.row)),
            friction: (0..2).map(|side| self.tangents[side].get(lane) * force(&self.sliding[side])).sum(),
            twist: force(&self.twist),
        }
    }

    pub fn has_pushed(&self, lane: usize) -> bool {
        self.peak.0[lane] > 0.0
    }

    #[inline(always)]
    pub fn warm_start<S: Simd>(&self, simd: S, velocities: &[SharedTwist]) {
        let mut bodies = self.gather(simd, velocities);
        let mut pressure = f32x8::splat(simd, 0.0);
        for Point { row, .. } in &self.points[..self.point_count] {
            pressure += row.impulse.load(simd);
            row.turn(simd, &mut bodies, row.impulse.load(simd));
        }
        let mut push = self.normal.load(simd) * pressure;
        for (row, tangent) in self.sliding.iter().zip(&self.tangents) {
            push = push + tangent.load(simd) * row.impulse.load(simd);
            row.turn(simd, &mut bodies, row.impulse.load(simd));
        }
        self.twist.turn(simd, &mut bodies, self.twist.impulse.load(simd));
        self.push(simd, &mut bodies, push);
        self.scatter(bodies, velocities);
    }

    /// Gaps follow the bodies' displacements linearly, which is exact for anything that rolls.
    #[inline(always)]
    pub fn update_gaps<S: Simd>(&mut self, simd: S, displacements: &[SharedTwist]) {
        let moved = self.gather(simd, displacements);
        let opening = self.normal.load(simd).dot(moved[1].linear - moved[0].linear);
        for point in &mut self.points[..self.point_count] {
            point.gap.store(point.first_gap.load(simd) + opening + point.row.turning_rate(simd, &moved));
        }
    }

    /// One Gauss-Seidel pass. Without `recover`, it takes back the speed that pushing out of overlap has added.
    #[inline(always)]
    pub fn solve<S: Simd>(&mut self, simd: S, velocities: &[SharedTwist], pace: Pace, recover: bool) {
        let mut bodies = self.gather(simd, velocities);
        let zero = f32x8::splat(simd, 0.0);
        let (rate, give) = if recover { (pace.recovery_rate, GIVE) } else { (0.0, 0.0) };
        let normal = self.normal.load(simd);
        let mobility = self.inverse_masses[0].load(simd) + self.inverse_masses[1].load(simd);
        let parting = normal.dot(bodies[1].linear - bodies[0].linear);
        let (mut added, mut pressure, mut leverage) = (zero, zero, zero);
        for Point { row, gap, lever, .. } in &mut self.points[..self.point_count] {
            let (gap, old) = (gap.load(simd), row.impulse.load(simd));
            let apart = gap.simd_gt(zero);
            let bias = apart.select(gap * pace.substep.recip(), (gap * rate).max(-MAX_RECOVERY_SPEED as f32));
            let speed = parting + added * mobility + row.turning_rate(simd, &bodies);
            let rigid = old - row.mass.load(simd) * (speed + bias);
            let impulse = apart.select(rigid, rigid * (1.0 - give)).max(zero);
            added += row.settle_on(simd, &mut bodies, impulse);
            pressure += impulse;
            leverage += impulse * lever.load(simd);
        }
        self.peak.store(self.peak.load(simd).max(pressure));
        let friction = self.friction.load(simd);
        let push = normal * added + self.solve_friction(simd, &mut bodies, friction * pressure, friction * leverage);
        self.push(simd, &mut bodies, push);
        self.scatter(bodies, velocities);
    }

    /// Returns the change in the linear impulse.
    #[inline(always)]
    fn solve_friction<S: Simd>(
        &mut self,
        simd: S,
        bodies: &mut [Twists<S>; 2],
        grip: f32x8<S>,
        twist_grip: f32x8<S>,
    ) -> Vectors<S> {
        let twist = self.twist.impulse.load(simd) - self.twist.mass.load(simd) * self.twist.turning_rate(simd, bodies);
        self.twist.settle_on(simd, bodies, twist.min(twist_grip).max(-twist_grip));

        let relative = bodies[1].linear - bodies[0].linear;
        let [first, second] = &mut self.sliding;
        let (along, across) = (self.tangents[0].load(simd), self.tangents[1].load(simd));
        let mass = first.mass.load(simd);
        let x = first.impulse.load(simd)
            - mass * (along.dot(relative) + first.turning_rate(simd, bodies) - self.carried[0].load(simd));
        let y = second.impulse.load(simd)
            - mass * (across.dot(relative) + second.turning_rate(simd, bodies) - self.carried[1].load(simd));
        let size = (x * x + y * y).sqrt();
        let share = size.simd_gt(grip).select(grip / size, f32x8::splat(simd, 1.0));
        along * first.settle_on(simd, bodies, x * share) + across * second.settle_on(simd, bodies, y * share)
    }

    #[inline(always)]
    fn push<S: Simd>(&self, simd: S, [a, b]: &mut [Twists<S>; 2], impulse: Vectors<S>) {
        a.linear = a.linear - impulse * self.inverse_masses[0].load(simd);
        b.linear = b.linear + impulse * self.inverse_masses[1].load(simd);
    }

    #[inline(always)]
    fn gather<S: Simd>(&self, simd: S, all: &[SharedTwist]) -> [Twists<S>; 2] {
        [Twists::gather(simd, all, &self.bodies[0]), Twists::gather(simd, all, &self.bodies[1])]
    }

    #[inline(always)]
    fn scatter<S: Simd>(&self, [a, b]: [Twists<S>; 2], all: &[SharedTwist]) {
        a.scatter(all, &self.bodies[0], &self.inverse_masses[0]);
        b.scatter(all, &self.bodies[1], &self.inverse_masses[1]);
    }
}
