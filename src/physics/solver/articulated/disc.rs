//! Two rows of friction whose impulses are bounded together by a disc: sliding, or rolling.
//!
//! The law is linearised as by Alart and Curnier (1991). Its bound follows the points' impulses from round to round.

use fearless_simd::prelude::*;

use super::link::Link;
use super::node::Node;
use super::quad::{Mask, Quad, replace, splat};
use super::spatial::Spatial;
use super::stage::Stage;
use crate::physics::solver::wide::Wide;
use crate::physics::tuning::{CONE_SLIP_KEPT, CONE_SLIP_ONSET, FRICTION_ERROR_TIME, FRICTION_SOFTENING};

/// A straight piece of the law: λ = constants − W·slip, where W has the entries xx, xy and yy.
#[derive(Clone, Copy)]
struct Grip<S: Simd> {
    weights: [Quad<S>; 3],
    constants: [Quad<S>; 2],
    slides: Mask<S>,
}

/// What the friction would be if only the link itself moved: `size` along the unit vector `direction`, before its
/// `bound`.
#[derive(Clone, Copy)]
struct Trial<S: Simd> {
    direction: [Quad<S>; 2],
    size: Quad<S>,
    bound: Quad<S>,
    /// N·s: how far it goes beyond that bound, if it `slides`.
    excess: Quad<S>,
    slides: Mask<S>,
}

pub struct Disc<S: Simd> {
    /// The Jacobians of the two rows, about the link's pivot.
    pub jacobians: [Spatial<S>; 2],
    /// What the slip has beyond J·v.
    pub offsets: [Quad<S>; 2],
    /// The least effective mass of the rows for the link alone, and the one that the rigidity multiplies.
    mass: Quad<S>,
    sticking_mass: Quad<S>,
    grip: Grip<S>,
    next: Trial<S>,
    /// The impulses in the latest solve. Once a stage is accepted, they are forces.
    pub solved: [Quad<S>; 2],
}

impl<S: Simd> Disc<S> {
    /// The `jacobians` are about the link's centre of mass, and `last` has the forces of the last interval.
    #[inline(always)]
    pub fn new(link: &Link<S>, jacobians: [Spatial<S>; 2], last: [Quad<S>; 2]) -> Self {
        let simd = link.mass.simd;
        let (zero, never) = (splat(simd, 0.0), Mask::splat(simd, false));
        let mass = splat(simd, 1.0) / link.inverse_mass_along(jacobians[0]).max(link.inverse_mass_along(jacobians[1]));
        Self {
            jacobians,
            offsets: [zero; 2],
            mass,
            sticking_mass: mass * link.burden * FRICTION_SOFTENING,
            grip: Grip { weights: [zero; 3], constants: [zero; 2], slides: never },
            next: Trial { direction: [zero; 2], size: zero, bound: zero, excess: zero, slides: never },
            solved: last,
        }
    }

    /// Begins a stage, before which the rows have this `slip`.
    #[inline(always)]
    pub fn begin(&mut self, stage: &Stage<S>, slip: [Quad<S>; 2], bound: Quad<S>) {
        let zero = splat(self.mass.simd, 0.0);
        let guess = [self.solved[0] * stage.velocity_dt, self.solved[1] * stage.velocity_dt];
        let slid = (guess[0] * guess[0]).plus(guess[1], guess[1]).simd_ge(bound * bound * CONE_SLIP_ONSET.powi(2));
        self.next = self.trial(guess, [slid.select(slip[0], zero), slid.select(slip[1], zero)], bound, slid);
        self.grip = self.next_grip(stage, guess);
    }

    /// What follows from an `impulse` that leaves a `slip`. Where it `has_slid`, friction that would turn around sticks
    /// first, or it could go back and forth for ever. Friction that still opposes its slip goes on sliding though its bound has
    /// grown a little, or the links of a train would take turns at holding all the others.
    #[inline(always)]
    fn trial(&self, impulse: [Quad<S>; 2], slip: [Quad<S>; 2], bound: Quad<S>, has_slid: Mask<S>) -> Trial<S> {
        let (x, y) = (impulse[0].minus(self.mass, slip[0]), impulse[1].minus(self.mass, slip[1]));
        let size = (x * x).plus(y, y).sqrt().max(1e-100);
        let inverse = splat(size.simd, 1.0) / size;
        let turns_around = has_slid & (x * impulse[0]).plus(y, impulse[1]).simd_lt(0.0) & bound.simd_gt(0.0);
        let opposed = -(x * slip[0]).plus(y, slip[1]) * inverse * self.mass;
        let excess = (has_slid & size.simd_gt(bound * CONE_SLIP_KEPT)).select(opposed.max(size - bound), size - bound);
        Trial {
            direction: [x * inverse, y * inverse],
            size,
            bound,
            excess,
            slides: excess.simd_gt(0.0) & !turns_around,
        }
    }

    /// The piece for the latest trial. Where it sticks, it is centred on the last `impulse`.
    #[inline(always)]
    fn next_grip(&self, stage: &Stage<S>, impulse: [Quad<S>; 2]) -> Grip<S> {
        let Trial { direction: [x, y], size, bound, excess, slides } = self.next;
        let (zero, rigid) = (splat(size.simd, 0.0), self.sticking_mass * stage.rigidity);
        let across = (self.mass * bound / excess).min(rigid);
        let weights = [
            slides.select(across * y * y, rigid),
            slides.select(-across * x * y, zero),
            slides.select(across * x * x, rigid),
        ];
        let offsets = self.offsets;
        let constants = [
            slides.select(x * bound, impulse[0]).minus(weights[0], offsets[0]).minus(weights[1], offsets[1]),
            slides.select(y * bound, impulse[1]).minus(weights[1], offsets[0]).minus(weights[2], offsets[1]),
        ];
        Grip { weights, constants, slides }
    }

    /// Adds its present piece to the node's momentum, and to its inertia too if that is wanted.
    #[inline(always)]
    pub fn add_to(&self, node: &mut Node<S>, with_inertia: bool) {
        let (Grip { weights: [xx, xy, yy], constants, .. }, [first, second]) = (self.grip, self.jacobians);
        node.momentum = node.momentum.plus(first, constants[0]).plus(second, constants[1]);
        if with_inertia && (xx + yy).simd_gt(0.0).any_true() {
            node.inertia.add_outer((first * xx).plus(second, xy), first);
            node.inertia.add_outer((first * xy).plus(second, yy), second);
        }
    }

    /// Returns its error (1/s). `scale` makes a slip relative to the contact's size.
    #[inline(always)]
    pub fn judge(&mut self, node: &Node<S>, bound: Quad<S>, scale: Quad<S>) -> Quad<S> {
        let Grip { weights: [xx, xy, yy], constants, slides } = self.grip;
        let [x, y] = [self.jacobians[0].dot(node.velocity), self.jacobians[1].dot(node.velocity)];
        self.solved = [constants[0].minus(xx, x).minus(xy, y), constants[1].minus(xy, x).minus(yy, y)];
        self.next = self.trial(self.solved, [x + self.offsets[0], y + self.offsets[1]], bound, slides);
        let (Trial { direction: [x, y], size, .. }, time) = (self.next, splat(scale.simd, FRICTION_ERROR_TIME));
        let missed = self.solved[0].minus(x, size.min(bound)).abs().max(self.solved[1].minus(y, size.min(bound)).abs());
        missed * scale / self.mass.plus(bound * scale, time)
    }

    /// Moves on to the next piece in the `open` lanes, and returns those in which a weight has changed.
    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<S>, open: Mask<S>) -> Mask<S> {
        let next = self.next_grip(stage, self.solved);
        let (grip, mut changed) = (&mut self.grip, Mask::splat(self.mass.simd, false));
        for index in 0..3 {
            changed |= open & grip.weights[index].simd_ne(next.weights[index]);
            replace(&mut grip.weights[index], open, next.weights[index]);
        }
        replace(&mut grip.constants[0], open, next.constants[0]);
        replace(&mut grip.constants[1], open, next.constants[1]);
        grip.slides = open & next.slides | !open & grip.slides;
        changed
    }

    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<S>) {
        self.solved = [self.solved[0] * stage.force_rate(), self.solved[1] * stage.force_rate()];
    }
}
