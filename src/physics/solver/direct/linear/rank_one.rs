//! Adds a few dense terms w·u·uᵀ to a factored matrix, in product form (Goldfarb and Scheinberg 2004).
//!
//! With the factor L and p = L⁻¹·u, the sum is L·(D + w·p·pᵀ)·Lᵀ, where D is at first 1. The middle matrix is T·D'·Tᵀ for a
//! diagonal D' and the unit triangle with the entries Tᵢⱼ = pᵢ·βⱼ, and both take linear time. Unlike Woodbury's identity,
//! this stays accurate however large w is.

#[derive(Default)]
pub struct RankOneUpdates {
    /// D, or nothing if there is no update.
    diagonal: Vec<f64>,
    /// For one update after another: each pⱼ with its βⱼ.
    triangles: Vec<[f64; 2]>,
}

impl RankOneUpdates {
    pub fn clear(&mut self) {
        self.diagonal.clear();
        self.triangles.clear();
    }

    /// Adds the term with this `weight` and p = `reduced`, which it uses up.
    pub fn add(&mut self, reduced: &mut [f64], weight: f64) {
        self.diagonal.resize(reduced.len(), 1.0);
        self.solve_lower(reduced);
        let mut sum = weight.recip();
        for (&part, pivot) in reduced.iter().zip(&mut self.diagonal) {
            let next = sum + part * part / *pivot;
            self.triangles.push([part, part / (*pivot * next)]);
            (*pivot, sum) = (*pivot * next / sum, next);
        }
    }

    /// Solves with the middle matrix, in place.
    pub fn solve(&self, x: &mut [f64]) {
        if self.diagonal.is_empty() {
            return;
        }
        self.solve_lower(x);
        x.iter_mut().zip(&self.diagonal).for_each(|(part, pivot)| *part /= pivot);
        for triangle in self.triangles.rchunks_exact(x.len()) {
            let mut sum = 0.0;
            for (part, &[p, beta]) in x.iter_mut().zip(triangle).rev() {
                *part -= beta * sum;
                sum += p * *part;
            }
        }
    }

    fn solve_lower(&self, x: &mut [f64]) {
        for triangle in self.triangles.chunks_exact(x.len()) {
            let mut sum = 0.0;
            for (part, &[p, beta]) in x.iter_mut().zip(triangle) {
                *part -= p * sum;
                sum += beta * *part;
            }
        }
    }
}
