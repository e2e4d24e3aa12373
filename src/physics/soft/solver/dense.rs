//! A small dense Cholesky factor, for matrices that may be singular.

/// L, by rows. A direction with no stiffness left gets a column of zeros.
#[derive(Default)]
pub struct DenseCholesky {
    entries: Vec<f64>,
    size: usize,
}

pub fn dot(a: &[f64], b: &[f64]) -> f64 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}

fn row_of(entries: &[f64], index: usize) -> &[f64] {
    &entries[index * (index + 1) / 2..][..=index]
}

fn solve_lower(entries: &[f64], x: &mut [f64]) {
    for index in 0..x.len() {
        let row = row_of(entries, index);
        x[index] = if row[index] > 0.0 { (x[index] - dot(&row[..index], x)) / row[index] } else { 0.0 };
    }
}

impl DenseCholesky {
    /// Factors the matrix whose lower triangle `entry` gives by row and column.
    pub fn factor(&mut self, size: usize, entry: impl Fn(usize, usize) -> f64) {
        self.entries.clear();
        self.size = size;
        for index in 0..size {
            let start = self.entries.len();
            self.entries.extend((0..index).map(|column| entry(index, column)));
            let (done, row) = self.entries.split_at_mut(start);
            solve_lower(done, row);
            let (whole, taken) = (entry(index, index), dot(row, row));
            self.entries.push(if whole - taken > 1e-10 * whole { (whole - taken).sqrt() } else { 0.0 });
        }
    }

    pub fn entry(&self, row: usize, column: usize) -> f64 {
        row_of(&self.entries, row).get(column).copied().unwrap_or(0.0)
    }

    /// x becomes L⁻¹·x.
    pub fn solve_lower(&self, x: &mut [f64]) {
        solve_lower(&self.entries, x);
    }

    /// x becomes L⁻ᵀ·x.
    pub fn solve_upper(&self, x: &mut [f64]) {
        for index in (0..self.size).rev() {
            let row = row_of(&self.entries, index);
            let part = if row[index] > 0.0 { x[index] / row[index] } else { 0.0 };
            x.iter_mut().zip(&row[..index]).for_each(|(left, entry)| *left -= entry * part);
            x[index] = part;
        }
    }
}
