//! Solves a line of particles in linear time, by block Cholesky elimination.
//!
//! Particle i has the equation Dᵢ·vᵢ = bᵢ + fᵢ − fᵢ₋₁, where fᵢ = Kᵢ·(vᵢ₊₁ − vᵢ) + cᵢ is what its link to the next gives it.
//! All but the first and the last particle are eliminated, which leaves a 6×6 system for those two (static condensation).

use std::ops::Range;

use glam::{DMat3, DVec3};

/// A symmetric matrix and a vector: D and b of a particle, or K and c of a link.
pub type Linear = (DMat3, DVec3);

/// The equations of a line's first and last particle.
pub struct Ends {
    pub diagonal: [DMat3; 2],
    /// What multiplies the first one's velocity in the last one's equation.
    pub coupling: DMat3,
    pub momenta: [DVec3; 2],
}

/// The lower triangle L of a Cholesky factorisation, with its diagonal inverted.
#[derive(Clone, Copy, Default)]
struct Factor {
    diagonal: DVec3,
    /// L₁₀, L₂₀ and L₂₁.
    below: DVec3,
}

impl Factor {
    #[inline]
    fn of(DMat3 { x_axis, y_axis, z_axis }: DMat3) -> Self {
        // Rounding can make a pivot negative only at absurd mass ratios. It is then kept just above zero.
        let inverse_root = |pivot: f64, whole: f64| pivot.max(1e-15 * whole).sqrt().recip();
        let first = x_axis.x.sqrt().recip();
        let (l10, l20) = (x_axis.y * first, x_axis.z * first);
        let second = inverse_root(y_axis.y - l10 * l10, y_axis.y);
        let l21 = (y_axis.z - l10 * l20) * second;
        let third = inverse_root(z_axis.z - l20 * l20 - l21 * l21, z_axis.z);
        Self { diagonal: DVec3::new(first, second, third), below: DVec3::new(l10, l20, l21) }
    }

    /// L⁻¹·b
    #[inline]
    fn lower(&self, b: DVec3) -> DVec3 {
        let x = b.x * self.diagonal.x;
        let y = (b.y - self.below.x * x) * self.diagonal.y;
        DVec3::new(x, y, (b.z - self.below.y * x - self.below.z * y) * self.diagonal.z)
    }

    #[inline]
    fn lower_matrix(&self, b: DMat3) -> DMat3 {
        DMat3::from_cols(self.lower(b.x_axis), self.lower(b.y_axis), self.lower(b.z_axis))
    }

    /// L⁻ᵀ·b
    #[inline]
    fn upper(&self, b: DVec3) -> DVec3 {
        let z = b.z * self.diagonal.z;
        let y = (b.y - self.below.z * z) * self.diagonal.y;
        DVec3::new((b.x - self.below.x * y - self.below.y * z) * self.diagonal.x, y, z)
    }
}

/// An eliminated particle: Lᵀ·v = own − to_first·v_first + to_next·v_next.
#[derive(Clone, Copy, Default)]
struct Eliminated {
    factor: Factor,
    own: DVec3,
    to_first: DMat3,
    to_next: DMat3,
}

/// What the elimination leaves, by the particle's index.
#[derive(Default)]
pub struct Chain(Vec<Eliminated>);

impl Chain {
    /// Eliminates the inner particles of `line`, which has at least two.
    pub fn condense(
        &mut self,
        line: Range<usize>,
        particle: impl Fn(usize) -> Linear,
        link: impl Fn(usize) -> Linear,
    ) -> Ends {
        self.0.resize(self.0.len().max(line.end), Eliminated::default());
        let ((own, momentum), (stiffness, pull)) = (particle(line.start), link(line.start));
        let (mut first, mut coupling, mut carried) =
            ((own + stiffness, momentum + pull), -stiffness, (stiffness, -pull));
        for index in line.start + 1..line.end - 1 {
            let ((own, momentum), (stiffness, pull)) = (particle(index), link(index));
            // An explicit inverse would square the rounding error of a stiff link.
            let factor = Factor::of(own + carried.0 + stiffness);
            let own = factor.lower(momentum + carried.1 + pull);
            let (to_first, to_next) = (factor.lower_matrix(coupling), factor.lower_matrix(stiffness));
            let (from_first, from_next) = (to_first.transpose(), to_next.transpose());
            first = (first.0 - from_first * to_first, first.1 - from_first * own);
            (coupling, carried) = (from_next * to_first, (stiffness - from_next * to_next, from_next * own - pull));
            self.0[index] = Eliminated { factor, own, to_first, to_next };
        }
        let (own, momentum) = particle(line.end - 1);
        Ends { diagonal: [first.0, own + carried.0], coupling, momenta: [first.1, momentum + carried.1] }
    }

    /// Fills in the velocities of the inner particles of `line` from those of its ends.
    pub fn expand(&self, line: Range<usize>, velocities: &mut [DVec3]) {
        let first = velocities[line.start];
        for index in (line.start + 1..line.end - 1).rev() {
            let Eliminated { factor, own, to_first, to_next } = &self.0[index];
            velocities[index] = factor.upper(*own - *to_first * first + *to_next * velocities[index + 1]);
        }
    }
}

/// The matrix that has the value `along` in the unit direction `axis`, and `across` in the two others.
#[inline]
pub fn axial(axis: DVec3, along: f64, across: f64) -> DMat3 {
    let scaled = axis * (along - across);
    DMat3::from_cols(scaled * axis.x, scaled * axis.y, scaled * axis.z) + DMat3::from_diagonal(DVec3::splat(across))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::Random;

    #[test]
    fn a_condensed_line_obeys_the_equations_of_the_whole() {
        let mut random = Random::new(7);
        for (count, weight) in [(2, 3.0), (3, 1e4), (9, 1e9), (40, 1e6)] {
            let wanted: Vec<DVec3> = (0..count).map(|_| random.vector(1.0)).collect();
            let links: Vec<Linear> =
                (1..count).map(|_| (axial(random.vector(1.0).normalize(), weight, 0.3), random.vector(1.0))).collect();
            let pull = |index: usize| {
                links
                    .get(index)
                    .map_or(DVec3::ZERO, |&(matrix, bias)| matrix * (wanted[index + 1] - wanted[index]) + bias)
            };
            let particle = |index: usize| (DMat3::IDENTITY, wanted[index] - pull(index) + pull(index.wrapping_sub(1)));
            let (mut chain, last) = (Chain::default(), count - 1);
            let Ends { diagonal, coupling, momenta } = chain.condense(0..count, particle, |index| links[index]);
            let tolerance = 1e-13 * (10.0 + weight);
            assert!((diagonal[0] * wanted[0] + coupling.transpose() * wanted[last]).distance(momenta[0]) < tolerance);
            assert!((coupling * wanted[0] + diagonal[1] * wanted[last]).distance(momenta[1]) < tolerance);
            let mut found = wanted.clone();
            found[1..last].fill(DVec3::ZERO);
            chain.expand(0..count, &mut found);
            assert!(found.iter().zip(&wanted).all(|(found, wanted)| found.distance(*wanted) < tolerance));
        }
    }
}
