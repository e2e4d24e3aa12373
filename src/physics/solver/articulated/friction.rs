//! The friction of one ground contact of each tree: sliding at the centre of pressure, and twisting about the normal.
//!
//! Sliding is linearised as by Alart and Curnier (1991). Its bound follows the points' impulses from round to round.

use fearless_simd::prelude::*;
use glam::DVec3;

use super::link::Link;
use super::node::Node;
use super::quad::{LANES, Mask, Quad, Vectors, each, replace, splat, vectors};
use super::row::Row;
use super::spatial::Spatial;
use super::stage::{Goal, Stage};
use super::surface::Surface;
use crate::physics::solver::wide::Wide;
use crate::physics::tuning::{CONE_SLIP_ONSET, FRICTION_ERROR_TIME, FRICTION_SOFTENING};

/// A straight piece of the law of sliding: λ = constants − W·slip, where W has the entries xx, xy and yy.
#[derive(Clone, Copy)]
struct Grip<S: Simd> {
    weights: [Quad<S>; 3],
    constants: [Quad<S>; 2],
    slides: Mask<S>,
}

/// What sliding friction would be if only the link itself moved: `size` along the unit vector `direction`, before its
/// `bound`.
#[derive(Clone, Copy)]
struct Trial<S: Simd> {
    direction: [Quad<S>; 2],
    size: Quad<S>,
    bound: Quad<S>,
    slides: Mask<S>,
}

/// The most impulse of sliding (N·s) and of twisting (N·m·s).
pub type Bounds<S> = [Quad<S>; 2];

pub struct Friction<S: Simd> {
    center: Surface<S>,
    normal: Vectors<S>,
    /// Whether any lane has the two points that it takes to resist twisting.
    twists: bool,
    /// The Jacobians of sliding along the two tangents, about the link's pivot.
    tangents: [Spatial<S>; 2],
    /// m/s: a belt's speed along them. `curvature` is what the link's rotation adds to the slip.
    carried: [Quad<S>; 2],
    curvature: [Quad<S>; 2],
    /// The least effective mass of sliding for the link alone, and the one that the rigidity multiplies.
    mass: Quad<S>,
    sticking_mass: Quad<S>,
    grip: Grip<S>,
    next: Trial<S>,
    /// The impulses of sliding in the latest solve. Once a stage is accepted, they are forces.
    sliding: [Quad<S>; 2],
    twist: Row<S>,
    /// N·m, in the last stage.
    twisting: Quad<S>,
}

impl<S: Simd> Friction<S> {
    /// `last` has the force and the torque of the last interval, and `carried` is a belt's velocity.
    #[inline(always)]
    pub fn new(
        link: &Link<S>,
        (center, normals): (Surface<S>, [DVec3; LANES]),
        last: (Vectors<S>, Quad<S>),
        carried: Vectors<S>,
        twists: bool,
    ) -> Self {
        let simd = link.mass.simd;
        let (zero, never) = (splat(simd, 0.0), Mask::splat(simd, false));
        let (normal, along) = (vectors(simd, normals), vectors(simd, each(normals, DVec3::any_orthonormal_vector)));
        let across = normal.cross(along);
        let tangents = [Spatial::at(center.arm(), along), Spatial::at(center.arm(), across)];
        let mass = splat(simd, 1.0) / link.inverse_mass_along(tangents[0]).max(link.inverse_mass_along(tangents[1]));
        Self {
            center,
            normal,
            twists,
            tangents,
            carried: [carried.dot(along), carried.dot(across)],
            curvature: [zero; 2],
            mass,
            sticking_mass: mass * link.burden * FRICTION_SOFTENING,
            grip: Grip { weights: [zero; 3], constants: [zero; 2], slides: never },
            next: Trial { direction: [zero; 2], size: zero, bound: zero, slides: never },
            sliding: [last.0.dot(along), last.0.dot(across)],
            twist: Row::unilateral(normal.dot(link.inverse_inertia.times(normal)), link.burden * FRICTION_SOFTENING),
            twisting: last.1,
        }
    }

    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<S>, link: &Link<S>, [sliding_bound, twisting_bound]: Bounds<S>) {
        let (zero, never) = (splat(self.mass.simd, 0.0), Mask::splat(self.mass.simd, false));
        self.center.begin();
        if stage.goal != Goal::Motion {
            self.curvature = [zero; 2];
        }
        let (arm, moving) = (link.arm + self.center.arm(), link.velocity.motion_at(self.center.arm()).linear);
        let guess = [self.sliding[0] * stage.velocity_dt, self.sliding[1] * stage.velocity_dt];
        let slid = (guess[0] * guess[0])
            .plus(guess[1], guess[1])
            .simd_ge(sliding_bound * sliding_bound * CONE_SLIP_ONSET.powi(2));
        let mut slip = [zero; 2];
        for (axis, slip) in slip.iter_mut().enumerate() {
            self.tangents[axis] = Spatial::at(arm, self.tangents[axis].linear);
            *slip = slid.select(moving.dot(self.tangents[axis].linear) - self.carried[axis], zero);
        }
        self.next = self.trial(guess, slip, sliding_bound, never);
        self.grip = self.next_grip(stage, guess);
        if self.twists {
            let guess = self.twisting * stage.velocity_dt;
            (self.twist.low, self.twist.high, self.twist.bias) = (-twisting_bound, twisting_bound, guess);
            self.twist.start(guess, never, zero, stage.rigidity);
        }
    }

    /// What follows from an `impulse` that leaves a `slip`. Where it `has_slid`, friction that would turn around sticks
    /// first, or it could go back and forth for ever.
    #[inline(always)]
    fn trial(&self, impulse: [Quad<S>; 2], slip: [Quad<S>; 2], bound: Quad<S>, has_slid: Mask<S>) -> Trial<S> {
        let (x, y) = (impulse[0].minus(self.mass, slip[0]), impulse[1].minus(self.mass, slip[1]));
        let size = (x * x).plus(y, y).sqrt().max(1e-100);
        let inverse = splat(size.simd, 1.0) / size;
        let turns_around = has_slid & (x * impulse[0]).plus(y, impulse[1]).simd_lt(0.0) & bound.simd_gt(0.0);
        Trial { direction: [x * inverse, y * inverse], size, bound, slides: size.simd_gt(bound) & !turns_around }
    }

    /// The piece for the latest trial. Where it sticks, it is centred on the last `impulse`.
    #[inline(always)]
    fn next_grip(&self, stage: &Stage<S>, impulse: [Quad<S>; 2]) -> Grip<S> {
        let Trial { direction: [x, y], size, bound, slides } = self.next;
        let (zero, rigid) = (splat(size.simd, 0.0), self.sticking_mass * stage.rigidity);
        let across = (self.mass * bound / (size - bound)).min(rigid);
        let weights = [
            slides.select(across * y * y, rigid),
            slides.select(-across * x * y, zero),
            slides.select(across * x * x, rigid),
        ];
        let offsets = [self.curvature[0] - self.carried[0], self.curvature[1] - self.carried[1]];
        let constants = [
            slides.select(x * bound, impulse[0]).minus(weights[0], offsets[0]).minus(weights[1], offsets[1]),
            slides.select(y * bound, impulse[1]).minus(weights[1], offsets[0]).minus(weights[2], offsets[1]),
        ];
        Grip { weights, constants, slides }
    }

    /// Adds its present pieces to the node's momentum, and to its inertia too if that is wanted.
    #[inline(always)]
    pub fn add_to(&self, node: &mut Node<S>, with_inertia: bool) {
        let (Grip { weights: [xx, xy, yy], constants, .. }, [first, second]) = (self.grip, self.tangents);
        node.momentum = node.momentum.plus(first, constants[0]).plus(second, constants[1]);
        if with_inertia && (xx + yy).simd_gt(0.0).any_true() {
            node.inertia.add_outer((first * xx).plus(second, xy), first);
            node.inertia.add_outer((first * xy).plus(second, yy), second);
        }
        if self.twists {
            node.momentum.angular = node.momentum.angular.plus(self.normal, self.twist.piece.constant);
            if with_inertia {
                node.inertia.angular =
                    node.inertia.angular.plus_outer(self.normal * self.twist.piece.slope, self.normal);
            }
        }
    }

    /// Moves the centre of pressure with the link in the `tracked` lanes.
    #[inline(always)]
    pub fn follow(&mut self, stage: &Stage<S>, link: &Link<S>, tracked: Mask<S>) {
        let bend = self.center.follow(stage, link, self.normal, tracked).1;
        self.curvature = [bend.dot(self.tangents[0].linear), bend.dot(self.tangents[1].linear)];
    }

    /// Returns its error (1/s). `scale` (1/m) makes a speed relative to the contact's size.
    #[inline(always)]
    pub fn judge(&mut self, node: &Node<S>, [bound, twisting_bound]: Bounds<S>, scale: Quad<S>) -> Quad<S> {
        let Grip { weights: [xx, xy, yy], constants, slides } = self.grip;
        let [x, y] = [self.tangents[0].dot(node.velocity), self.tangents[1].dot(node.velocity)];
        self.sliding = [constants[0].minus(xx, x).minus(xy, y), constants[1].minus(xy, x).minus(yy, y)];
        let slip = [x + self.curvature[0] - self.carried[0], y + self.curvature[1] - self.carried[1]];
        self.next = self.trial(self.sliding, slip, bound, slides);
        let (Trial { direction: [x, y], size, .. }, time) = (self.next, splat(scale.simd, FRICTION_ERROR_TIME));
        let missed =
            self.sliding[0].minus(x, size.min(bound)).abs().max(self.sliding[1].minus(y, size.min(bound)).abs());
        let error = missed * scale / self.mass.plus(bound * scale, time);
        if !self.twists {
            return error;
        }
        (self.twist.low, self.twist.high) = (-twisting_bound, twisting_bound);
        let missed = self.twist.judge(self.normal.dot(node.velocity.angular), splat(scale.simd, 0.0)).1;
        error.max(missed / (twisting_bound * self.twist.inverse_mass).mul_add(time, 1.0))
    }

    /// Moves on to the next pieces in the `open` lanes, and returns those in which a weight has changed.
    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<S>, open: Mask<S>) -> Mask<S> {
        let (next, zero) = (self.next_grip(stage, self.sliding), splat(self.mass.simd, 0.0));
        let (grip, mut changed) = (&mut self.grip, Mask::splat(zero.simd, false));
        for index in 0..3 {
            changed |= open & grip.weights[index].simd_ne(next.weights[index]);
            replace(&mut grip.weights[index], open, next.weights[index]);
        }
        replace(&mut grip.constants[0], open, next.constants[0]);
        replace(&mut grip.constants[1], open, next.constants[1]);
        grip.slides = open & next.slides | !open & grip.slides;
        if self.twists { changed | self.twist.advance(open, zero, stage.rigidity) } else { changed }
    }

    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<S>) {
        let rate = stage.force_rate();
        (self.sliding, self.twisting) = ([self.sliding[0] * rate, self.sliding[1] * rate], self.twist.impulse * rate);
    }

    /// One lane's force on the link in the last stage, and its torque about the normal.
    #[inline(always)]
    pub fn load(&self, lane: usize) -> (DVec3, f64) {
        let along = |axis: usize| self.tangents[axis].linear.lane(lane) * self.sliding[axis][lane];
        (along(0) + along(1), self.twisting[lane])
    }
}
