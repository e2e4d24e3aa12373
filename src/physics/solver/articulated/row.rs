//! The law of one scalar row, and the primal-dual active-set method that solves it.
//!
//! ```text
//! λ = clamp(bias − weight·residual, low, high), residual = J·v + curvature − target
//! ```
//!
//! A round assumes one straight piece of that law. The impulse that would obey the law if only the row's own bodies
//! moved then tells both how wrong that was, and which piece to assume next. A rigid row takes its last impulse as its
//! bias, so that it does not give under a steady load (an augmented Lagrangian). That lets a round assume it to be soft:
//! its slope is the round's *rigidity* times its own effective mass.

use fearless_simd::prelude::*;

use crate::physics::solver::pack::{Pack, replace};
use crate::physics::tuning::JOINT_RIGIDITY;

/// A straight piece of a law: λ = constant − slope·J·v.
#[derive(Clone, Copy)]
pub struct Piece<P: Pack> {
    pub slope: P,
    pub constant: P,
}

#[derive(Clone, Copy)]
pub struct Row<P: Pack> {
    /// J·M⁻¹·Jᵀ over the row's own bodies, as if nothing else held them.
    pub inverse_mass: P,
    /// The effective mass that its rigidity multiplies.
    pub mass: P,
    pub is_rigid: P::Mask,
    pub weight: P,
    /// m/(m + weight) for the row's own effective mass m.
    share: P,
    pub bias: P,
    pub target: P,
    pub low: P,
    pub high: P,
    pub piece: Piece<P>,
    /// The bound on which the next piece lies, if any. A rigid row's `bias` is that of the next piece too.
    is_low: P::Mask,
    is_high: P::Mask,
    /// The impulse that the last solve gave.
    pub impulse: P,
}

impl<P: Pack> Row<P> {
    /// A rigid row that only pushes. `burden` is its link's.
    #[inline(always)]
    pub fn unilateral(inverse_mass: P, burden: P) -> Self {
        let simd = inverse_mass.token();
        let zero = P::splat(simd, 0.0);
        let piece = Piece { slope: zero, constant: zero };
        let mut row = Self {
            inverse_mass,
            is_rigid: P::Mask::splat(simd, true),
            weight: zero,
            share: zero,
            bias: zero,
            target: zero,
            low: zero,
            high: P::splat(simd, f64::INFINITY),
            piece,
            is_low: P::Mask::splat(simd, true),
            is_high: P::Mask::splat(simd, false),
            mass: burden / inverse_mass,
            impulse: zero,
        };
        row.set_weight(row.mass * JOINT_RIGIDITY);
        row
    }

    #[inline(always)]
    pub fn set_weight(&mut self, weight: P) {
        let one = P::splat(weight.token(), 1.0);
        (self.weight, self.share) = (weight, one / one.plus(weight, self.inverse_mass));
    }

    /// Begins with the piece on which the `guess` of the impulse lies, or with the sloping one where it `is_due`.
    #[inline(always)]
    pub fn start(&mut self, guess: P, is_due: P::Mask, curvature: P, rigidity: P) {
        const NEARLY: f64 = 1.0 - 1e-6;
        (self.is_low, self.is_high) = (guess.simd_le(self.low * NEARLY) & !is_due, guess.simd_ge(self.high * NEARLY));
        self.piece = self.next_piece(curvature, rigidity);
    }

    #[inline(always)]
    fn next_piece(&self, curvature: P, rigidity: P) -> Piece<P> {
        let slope = self.is_rigid.select(self.mass * rigidity, self.weight);
        let sloping = self.bias.minus(slope, curvature - self.target);
        Piece {
            slope: (self.is_low | self.is_high).select(P::splat(slope.token(), 0.0), slope),
            constant: self.is_low.select(self.low, self.is_high.select(self.high, sloping)),
        }
    }

    /// Takes the solved `rate` J·v and the `curvature` there, and prepares the next piece. Returns the impulse that the
    /// row now asks for, and the speed by which the solved one missed that.
    #[inline(always)]
    pub fn judge(&mut self, rate: P, curvature: P) -> (P, P) {
        let impulse = self.piece.constant.minus(self.piece.slope, rate);
        let bias = self.is_rigid.select(impulse.max(self.low).min(self.high), self.bias);
        let wanted = impulse.plus(bias.minus(self.weight, rate + curvature - self.target) - impulse, self.share);
        // A row that went straight from one bound to the other could go back and forth for ever.
        let is_held = self.piece.slope.simd_eq(0.0) & self.low.simd_lt(self.high);
        let is_low = wanted.simd_le(self.low) & !(is_held & impulse.simd_gt(0.0));
        let is_high = wanted.simd_ge(self.high) & !(is_held & impulse.simd_lt(0.0));
        (self.impulse, self.bias, self.is_low, self.is_high) = (impulse, bias, is_low, is_high);
        let wanted = wanted.max(self.low).min(self.high);
        (wanted, (wanted - impulse).abs() * self.inverse_mass)
    }

    /// Moves on to the next piece in the `open` lanes.
    #[inline(always)]
    pub fn advance(&mut self, open: P::Mask, curvature: P, rigidity: P) {
        let next = self.next_piece(curvature, rigidity);
        replace(&mut self.piece.slope, open, next.slope);
        replace(&mut self.piece.constant, open, next.constant);
    }
}
