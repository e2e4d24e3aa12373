//! Two rows of friction whose impulses are bounded together by a disc: sliding, or rolling.
//!
//! The law is linearised as by Alart and Curnier (1991). Its bound follows the points' impulses from round to round.

use fearless_simd::prelude::*;

use super::link::Link;
use super::node::Node;
use super::spatial::Spatial;
use super::stage::Stage;
use crate::physics::solver::pack::{Pack, replace};
use crate::physics::tuning::{
    CONE_SLIP_KEPT, CONE_SLIP_ONSET, CONE_SLIPPING, EXCESS_FRICTION_WEIGHT, FRICTION_ERROR_TIME, FRICTION_SOFTENING,
};

/// A straight piece of the law: λ = constants − W·slip, where W has the entries xx, xy and yy.
#[derive(Clone, Copy)]
struct Grip<P: Pack> {
    weights: [P; 3],
    constants: [P; 2],
    slides: P::Mask,
}

/// What the friction would be if only the link itself moved: `size` along the unit vector `direction`, before its
/// `bound`.
#[derive(Clone, Copy)]
struct Trial<P: Pack> {
    direction: [P; 2],
    size: P,
    bound: P,
    /// N·s: how far it goes beyond that bound, if it `slides`.
    excess: P,
    slides: P::Mask,
}

pub struct Disc<P: Pack> {
    /// The Jacobians of the two rows, about the link's pivot.
    pub jacobians: [Spatial<P>; 2],
    /// What the slip has beyond J·v.
    pub offsets: [P; 2],
    /// The least effective mass of the rows for the link alone, and the one that the rigidity multiplies.
    mass: P,
    sticking_mass: P,
    grip: Grip<P>,
    next: Trial<P>,
    /// The impulses in the latest solve. Once a stage is accepted, they are forces.
    pub solved: [P; 2],
}

impl<P: Pack> Disc<P> {
    /// The `jacobians` are about the link's centre of mass, and `last` has the forces of the last interval.
    #[inline(always)]
    pub fn new(link: &Link<P>, jacobians: [Spatial<P>; 2], last: [P; 2]) -> Self {
        let simd = link.mass.token();
        let (zero, never) = (P::splat(simd, 0.0), P::Mask::splat(simd, false));
        let mass =
            P::splat(simd, 1.0) / link.inverse_mass_along(jacobians[0]).max(link.inverse_mass_along(jacobians[1]));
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
    pub fn begin(&mut self, stage: &Stage<P>, slip: [P; 2], bound: P) {
        let zero = P::splat(self.mass.token(), 0.0);
        let guess = [self.solved[0] * stage.velocity_dt, self.solved[1] * stage.velocity_dt];
        let (squared_bound, stopping) = (bound * bound, [slip[0] * self.mass, slip[1] * self.mass]);
        // One that slips slides on, whatever its last force. A round in which it stuck would brake all that is joined to it.
        let slid = (guess[0] * guess[0]).plus(guess[1], guess[1]).simd_ge(squared_bound * CONE_SLIP_ONSET.powi(2))
            | (stopping[0] * stopping[0]).plus(stopping[1], stopping[1]).simd_gt(squared_bound * CONE_SLIPPING.powi(2));
        self.next = self.trial(guess, [slid.select(slip[0], zero), slid.select(slip[1], zero)], bound, slid);
        self.grip = self.next_grip(stage, guess);
    }

    /// What follows from an `impulse` that leaves a `slip`. Where it `has_slid`, friction that would turn around sticks
    /// first, or it could go back and forth for ever. Friction that still opposes its slip goes on sliding though its bound has
    /// grown a little, or the links of a train would take turns at holding all the others.
    #[inline(always)]
    fn trial(&self, impulse: [P; 2], slip: [P; 2], bound: P, has_slid: P::Mask) -> Trial<P> {
        let (x, y) = (impulse[0].minus(self.mass, slip[0]), impulse[1].minus(self.mass, slip[1]));
        let size = (x * x).plus(y, y).sqrt().max(1e-100);
        let inverse = P::splat(size.token(), 1.0) / size;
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
    fn next_grip(&self, stage: &Stage<P>, impulse: [P; 2]) -> Grip<P> {
        let Trial { direction: [x, y], size, bound, excess, slides } = self.next;
        let (zero, rigid) = (P::splat(size.token(), 0.0), self.sticking_mass * stage.rigidity);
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

    /// Adds its present piece to the node's momentum and inertia.
    #[inline(always)]
    pub fn add_to(&self, node: &mut Node<P>) {
        let (Grip { weights: [xx, xy, yy], constants, .. }, [first, second]) = (self.grip, self.jacobians);
        node.momentum = node.momentum.plus(first, constants[0]).plus(second, constants[1]);
        if (xx + yy).simd_gt(0.0).any_true() {
            node.inertia.add_outer((first * xx).plus(second, xy), first);
            node.inertia.add_outer((first * xy).plus(second, yy), second);
        }
    }

    /// Returns its error (1/s). `scale` makes a slip relative to the contact's size.
    #[inline(always)]
    pub fn judge(&mut self, node: &Node<P>, bound: P, scale: P) -> P {
        let Grip { weights: [xx, xy, yy], constants, slides } = self.grip;
        let [x, y] = [self.jacobians[0].dot(node.velocity), self.jacobians[1].dot(node.velocity)];
        self.solved = [constants[0].minus(xx, x).minus(xy, y), constants[1].minus(xy, x).minus(yy, y)];
        self.next = self.trial(self.solved, [x + self.offsets[0], y + self.offsets[1]], bound, slides);
        let (Trial { direction: [x, y], size, .. }, time) = (self.next, P::splat(scale.token(), FRICTION_ERROR_TIME));
        let missed = self.solved[0].minus(x, size.min(bound)).abs().max(self.solved[1].minus(y, size.min(bound)).abs());
        let excess = self.solved[0].abs().max(self.solved[1].abs()) - bound * 2.0;
        excess.max(0.0).mul_add(EXCESS_FRICTION_WEIGHT, missed) * scale / self.mass.plus(bound * scale, time)
    }

    /// Moves on to the next piece in the `open` lanes.
    #[inline(always)]
    pub fn advance(&mut self, stage: &Stage<P>, open: P::Mask) {
        let next = self.next_grip(stage, self.solved);
        let grip = &mut self.grip;
        for index in 0..3 {
            replace(&mut grip.weights[index], open, next.weights[index]);
        }
        replace(&mut grip.constants[0], open, next.constants[0]);
        replace(&mut grip.constants[1], open, next.constants[1]);
        grip.slides = open & next.slides | !open & grip.slides;
    }

    #[inline(always)]
    pub fn accept(&mut self, stage: &Stage<P>) {
        self.solved = [self.solved[0] * stage.force_rate(), self.solved[1] * stage.force_rate()];
    }
}
