//! One contact of each tree of a batch with a static body. It has the direct solver's rows, and since they act on one
//! link alone, they add nothing to the cost of the factor.
//!
//! The normal points from the static body to the link.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::friction::Friction;
use super::link::Link;
use super::node::Node;
use super::row::Row;
use super::sample::Sample;
use super::spatial::Spatial;
use super::stage::{Goal, Stage};
use super::surface::Surface;
use crate::geometry::MAX_MANIFOLD_POINTS;
use crate::physics::collision::contact::Contact;
use crate::physics::collision::forces::ContactForces;
use crate::physics::dynamics::bodies::Bodies;
use crate::physics::solver::pack::{MAX_LANES, Pack, Vectors, each, each_lane};
use crate::physics::solver::wide::Vector;
use crate::physics::tuning::{
    ARTICULATED_DEPTH, CONTACT_CREEP, LARGEST_ERROR_SIZE, LIMIT_REACHED, RESTING_SPEED, WARM_START_SPIKE,
};

pub struct GroundPoint<P: Pack> {
    surface: Surface<P>,
    /// The lanes that have such a point.
    exists: P::Mask,
    gap: P,
    /// The distance from the centre of pressure, at which its friction resists twisting.
    lever: P,
    /// The angular part of its Jacobian, about the link's pivot.
    moment: Vectors<P>,
    curvature: P,
    /// m/s: how fast its gap opens in the latest solve.
    opening: P,
    row: Row<P>,
    /// N, in the last stage.
    force: P,
}

pub struct GroundContact<P: Pack> {
    /// By lane: the index of the world's working contact.
    pub indices: [Option<usize>; MAX_LANES],
    signs: [f64; MAX_LANES],
    points: std::ops::Range<usize>,
    normal: Vectors<P>,
    is_tracked: P::Mask,
    /// 1/m. It makes a speed relative to the contact's size, and is greater if its link may carry far more than itself.
    scale: P,
    /// m: the overlap that is left alone, and the most that one correction undoes.
    slop: P,
    most_undone: P,
    friction: Friction<P>,
    /// N: the sum of the points' forces in the last three stages, oldest first.
    totals: [P; 3],
    /// N·s: what it has put on the link so far.
    impulse: Vectors<P>,
}

impl<P: Pack> GroundContact<P> {
    /// Takes in each lane's contact with the link `own`, and adds its points to `points`. `samples` is scratch memory.
    #[inline(always)]
    pub fn new<const N: usize>(
        own: &Link<P>,
        contacts: [Option<(usize, &Contact)>; N],
        (bodies, samples): (&Bodies, &mut [Sample; N]),
        points: &mut Vec<GroundPoint<P>>,
    ) -> Self {
        let simd = own.mass.token();
        let zero = P::splat(simd, 0.0);
        for (sample, lane) in samples.iter_mut().zip(contacts) {
            match lane {
                Some((_, contact)) => sample.take(contact, bodies),
                None => sample.clear(),
            }
        }
        let samples = each_lane::<_, N>(|lane| &samples[lane]);
        let (normal, first) = (P::vectors(simd, each(samples, |sample| sample.normal)), points.len());
        for index in 0..samples.iter().map(|sample| sample.point_count).max().unwrap_or(0) {
            let own_points = each(samples, |sample| sample.point(index));
            let surface = Surface::new(each(own_points, |point| &point.surface), own, normal);
            let exists = P::mask(simd, each(samples, |sample| index < sample.point_count));
            let mut row = Row::unilateral(own.inverse_mass_along(Spatial::at(surface.arm(), normal)), own.burden);
            row.high = exists.select(row.high, zero);
            points.push(GroundPoint {
                surface,
                exists,
                gap: P::of(simd, each(own_points, |point| point.gap)),
                lever: P::of(simd, each(own_points, |point| point.lever)),
                moment: normal,
                curvature: zero,
                opening: zero,
                row,
                force: exists.select(P::of(simd, each(samples, |sample| sample.forces.normal[index])), zero),
            });
        }
        let center = Surface::new(each(samples, |sample| &sample.center), own, normal);
        let last = Spatial {
            linear: P::vectors(simd, each(samples, |sample| sample.forces.friction * sample.sign)),
            angular: P::vectors(simd, each(samples, |sample| sample.forces.torque * sample.sign)),
        };
        let coefficients = [0, 1, 2].map(|kind| each(samples, |sample| sample.coefficients[kind]));
        let coefficients = [P::of(simd, coefficients[0]), P::of(simd, coefficients[1]), P::of(simd, coefficients[2])];
        let (normals, carried) =
            (each(samples, |sample| sample.normal), P::vectors(simd, each(samples, |sample| sample.carried)));
        let thickness = P::of(simd, each(samples, |sample| sample.thickness));
        Self {
            indices: each_lane(|lane| Some((*contacts.get(lane)?)?.0)),
            signs: each_lane(|lane| samples[lane % N].sign),
            points: first..points.len(),
            normal,
            is_tracked: P::mask(simd, each(samples, |sample| sample.is_tracked)),
            scale: thickness.simd_gt(0.0).select(own.burden.sqrt() / thickness.min(LARGEST_ERROR_SIZE), zero),
            slop: P::of(simd, each(samples, |sample| sample.slop)),
            most_undone: thickness * f64::from(ARTICULATED_DEPTH),
            impulse: Vector::<P>::zero(simd),
            friction: Friction::new(own, (center, normals), (last, carried), coefficients, points.len() > first + 1),
            totals: [P::splat(simd, f64::INFINITY); 3],
        }
    }

    /// The lanes in which a point overlaps by more than the slop, and than the `excused` fraction of its size.
    #[inline(always)]
    pub fn needs_correction(&self, points: &[GroundPoint<P>], excused: P) -> P::Mask {
        let mut is_deep = P::Mask::splat(self.slop.token(), false);
        for point in &points[self.points.clone()] {
            is_deep |= point.gap.simd_lt(-self.slop) & (point.gap * self.scale).simd_lt(-excused);
        }
        is_deep
    }

    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<P>, link: &Link<P>, points: &mut [GroundPoint<P>]) {
        let zero = P::splat(self.slop.token(), 0.0);
        let (mut pressure, mut leverage) = (zero, zero);
        for point in &mut points[self.points.clone()] {
            point.surface.begin(link, self.normal);
            point.moment = (link.arm + point.surface.arm()).cross(self.normal);
            if stage.goal != Goal::Motion {
                point.curvature = zero;
            }
            let (row, is_loaded) = (&mut point.row, point.force.simd_gt(0.0));
            if stage.goal == Goal::Correction {
                row.high = point.exists.select(P::splat(zero.token(), f64::INFINITY), zero);
                let lift = -point.gap.max(self.slop.mul_add(0.5, point.gap).min(zero));
                (row.bias, row.target) = (zero, lift.min(self.most_undone));
                row.start(zero, is_loaded | row.target.simd_gt(0.0), zero, stage.rigidity);
                continue;
            }
            let (is_open, guess) = (point.gap.simd_gt(LIMIT_REACHED), point.force * stage.velocity_dt);
            // The next interval has its own geometry, and may find that an open point never closes.
            if stage.goal == Goal::Ending {
                row.high = (is_open & !is_loaded).select(zero, row.high);
            }
            row.target = is_open.select(-point.gap * stage.rate, zero);
            // Redundant supports come to share a load evenly, as in the direct solver.
            row.bias = guess.minus(row.mass * stage.rigidity, P::splat(zero.token(), CONTACT_CREEP)).max(zero);
            let last_rate = link.velocity.dot(Spatial::at(point.surface.arm(), self.normal)) + point.curvature;
            row.start(guess, (last_rate + RESTING_SPEED).simd_lt(row.target), point.curvature, stage.rigidity);
            (pressure, leverage) = (pressure + guess, leverage.plus(guess, point.lever));
        }
        if stage.goal != Goal::Correction {
            self.friction.begin(stage, link, [pressure, leverage]);
        }
    }

    /// Adds its present pieces to the node's momentum and inertia.
    #[inline(always)]
    pub fn add_to(&self, stage: &Stage<P>, points: &[GroundPoint<P>], node: &mut Node<P>) {
        for point in &points[self.points.clone()] {
            let (piece, jacobian) = (point.row.piece, Spatial { linear: self.normal, angular: point.moment });
            if piece.slope.simd_gt(0.0).any_true() {
                node.momentum = node.momentum.plus(jacobian, piece.constant);
                node.inertia.add_outer(jacobian * piece.slope, jacobian);
            }
        }
        if stage.goal != Goal::Correction {
            self.friction.add_to(node);
        }
    }

    /// Returns its error (1/s), once the link is where the solve leads.
    #[inline(always)]
    pub fn judge(&mut self, stage: &Stage<P>, link: &Link<P>, node: &Node<P>, points: &mut [GroundPoint<P>]) -> P {
        let (zero, is_curved) = (P::splat(self.slop.token(), 0.0), stage.moves() && self.is_tracked.any_true());
        let (mut pressure, mut leverage, mut error, lifting) =
            (zero, zero, zero, self.normal.dot(node.velocity.linear));
        for point in &mut points[self.points.clone()] {
            if is_curved {
                point.curvature = point.surface.follow(stage, link, self.normal, self.is_tracked).0;
            }
            let rate = lifting + point.moment.dot(node.velocity.angular);
            let (wanted, missed) = point.row.judge(rate, point.curvature);
            point.opening = rate + point.curvature;
            (pressure, leverage, error) = (pressure + wanted, leverage.plus(wanted, point.lever), error.max(missed));
        }
        if stage.goal == Goal::Correction {
            return error * self.scale;
        }
        if is_curved {
            self.friction.follow(stage, link, self.is_tracked);
        }
        (error * self.scale).max(self.friction.judge(node, [pressure, leverage], self.scale))
    }

    /// Moves on to the next pieces in the `open` lanes.
    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<P>, open: P::Mask, points: &mut [GroundPoint<P>]) {
        for point in &mut points[self.points.clone()] {
            point.row.advance(open, point.curvature, stage.rigidity);
        }
        if stage.goal != Goal::Correction {
            self.friction.advance(stage, open);
        }
    }

    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>, points: &mut [GroundPoint<P>]) {
        let zero = P::splat(self.slop.token(), 0.0);
        let (per_time, mut total) = (stage.force_rate(), zero);
        for point in &mut points[self.points.clone()] {
            point.force = point.row.impulse.max(zero) * per_time;
            total += point.force;
            if stage.moves() {
                point.gap = point.exists.select(point.gap.plus(point.opening, stage.position_dt), zero);
            }
        }
        let force = self.friction.accept(stage).plus(self.normal, total);
        self.impulse = self.impulse.plus(force, stage.velocity_dt);
        self.totals = [self.totals[1], self.totals[2], total];
    }

    /// The forces with which to warm start one lane's next interval. A blow at the very end of this one is scaled down,
    /// since it would upset the iterative solver.
    #[inline(always)]
    pub fn lasting_forces(&self, lane: usize, points: &[GroundPoint<P>]) -> ContactForces {
        let (earlier, last) = (self.totals[0][lane].min(self.totals[1][lane]), self.totals[2][lane]);
        let scale = if last > WARM_START_SPIKE * earlier { earlier / last } else { 1.0 };
        let [friction, torque] = self.friction.load(lane).map(|part| part * (scale * self.signs[lane]));
        let mut normal = [0.0; MAX_MANIFOLD_POINTS];
        normal
            .iter_mut()
            .zip(&points[self.points.clone()])
            .for_each(|(force, point)| *force = scale * point.force[lane]);
        ContactForces { normal, friction, torque }
    }

    /// N·s: what one lane's contact has put on its second body.
    pub fn impulse_on_second(&self, lane: usize) -> DVec3 {
        self.impulse.lane(lane) * self.signs[lane]
    }
}
