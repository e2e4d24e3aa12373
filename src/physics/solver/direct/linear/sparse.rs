//! Cholesky factorisation of a symmetric matrix of 6×6 blocks, shaped like a graph of bodies.
//!
//! A chain or tree costs linear time.

use std::ops::Range;

use fearless_simd::Simd;

use super::block;
use super::block::{Block, SpatialVector};
use super::ordering::{MinimumDegree, block_products};
use super::rank_one::RankOneUpdates;
use super::tile::Tile;

/// Holds the lower triangle in elimination order: the matrix, then its factor, then perhaps part of its inverse.
#[derive(Default)]
pub struct SparseMatrix {
    /// The graph that the pattern was made for.
    edges: Vec<[usize; 2]>,
    /// The bodies in elimination order, and each body's place in it.
    order: Vec<usize>,
    places: Vec<usize>,
    /// By column: its range in `rows` and `below`, which hold the row indices and the blocks below the diagonal.
    columns: Vec<Range<usize>>,
    rows: Vec<usize>,
    below: Vec<Tile>,
    /// The blocks on the diagonal: of the matrix, and of its factor or its inverse.
    diagonal: Vec<Tile>,
    pivots: Vec<Block>,
    /// The terms that would fill the matrix, which are kept apart from it.
    updates: RankOneUpdates,
    /// Scratch memory for the ordering. `scaled` is that for the inversion, and `reduced` for an update.
    ordering: MinimumDegree,
    scaled: Vec<Block>,
    reduced: Vec<SpatialVector>,
}

impl SparseMatrix {
    /// Makes the pattern for `count` bodies and these couplings, unless it was made for the same graph.
    pub fn set_graph(&mut self, count: usize, edges: &[[usize; 2]]) {
        if self.order.len() == count && self.edges == edges {
            return;
        }
        edges.clone_into(&mut self.edges);
        self.order.clear();
        self.columns.clear();
        self.rows.clear();
        self.places.resize(count, 0);
        self.ordering.run(count, edges, |body, clique| {
            self.places[body] = self.order.len();
            self.order.push(body);
            self.columns.push(self.rows.len()..self.rows.len() + clique.len());
            self.rows.extend(clique);
            true
        });
        self.rows.iter_mut().for_each(|row| *row = self.places[*row]);
        self.columns.iter().for_each(|column| self.rows[column.clone()].sort_unstable());
        self.diagonal.resize(count, Tile::default());
        self.pivots.resize(count, block::ZERO);
        self.below.resize(self.rows.len(), Tile::default());
    }

    /// How many products of two blocks a factorisation takes.
    pub fn block_products(&self) -> f64 {
        self.columns.iter().map(|column| block_products(column.len())).sum()
    }

    /// Starts a new matrix with these symmetric blocks on its diagonal.
    #[inline(always)]
    pub fn reset(&mut self, diagonal: &[Block]) {
        self.below.fill(Tile::default());
        self.updates.clear();
        for (block, &place) in diagonal.iter().zip(&self.places) {
            self.diagonal[place] = Tile::of_columns(block);
        }
    }

    /// Adds weight · a·bᵀ at the two bodies' block, and its mirror image when they differ.
    #[inline(always)]
    pub fn add_outer<S: Simd>(
        &mut self,
        simd: S,
        (body_a, a): (usize, &SpatialVector),
        (body_b, b): (usize, &SpatialVector),
        weight: f64,
    ) {
        let (row, column) = (self.places[body_a], self.places[body_b]);
        if row == column {
            return self.diagonal[row].add_outer(simd, a, b, weight);
        }
        let (entry, [a, b]) =
            (self.entry(row.max(column), row.min(column)), if row > column { [a, b] } else { [b, a] });
        self.below[entry].add_outer(simd, a, b, weight);
    }

    #[inline(always)]
    pub fn factor<S: Simd>(&mut self, simd: S) {
        let Self { columns, rows, below, diagonal, pivots, .. } = self;
        for ((column, entries), pivot) in columns.iter().enumerate().zip(pivots) {
            *pivot = block::factor(&diagonal[column].columns());
            let (own, later) = below[entries.start..].split_at_mut(entries.len());
            for tile in &mut *own {
                tile.divide(simd, pivot);
            }
            let own_rows = &rows[entries.clone()];
            for (index, (first, &target)) in own.iter().zip(own_rows).enumerate() {
                diagonal[target].subtract_product(simd, first, first);
                // That column has all of this one's later rows, in the same order.
                let mut entry = columns[target].start;
                for (second, &row) in own.iter().zip(own_rows).skip(index + 1) {
                    while rows[entry] != row {
                        entry += 1;
                    }
                    later[entry - entries.end].subtract_product(simd, second, first);
                }
            }
        }
    }

    /// Adds weight · u·uᵀ to a matrix that has been factored, where u has the given `parts` for any bodies at all.
    pub fn add_dense<'a>(&mut self, parts: impl Iterator<Item = (usize, &'a SpatialVector)>, weight: f64) {
        let mut reduced = std::mem::take(&mut self.reduced);
        reduced.clear();
        reduced.resize(self.order.len(), [0.0; 6]);
        parts.for_each(|(body, part)| reduced[body] = *part);
        self.solve_lower(&mut reduced);
        self.updates.add(reduced.as_flattened_mut(), weight);
        self.reduced = reduced;
    }

    /// Solves with the factor, in place. `x` is by body.
    pub fn solve(&self, x: &mut [SpatialVector]) {
        self.solve_lower(x);
        self.updates.solve(x[..self.order.len()].as_flattened_mut());
        self.solve_upper(x);
    }

    fn solve_lower(&self, x: &mut [SpatialVector]) {
        for ((&body, pivot), entries) in self.order.iter().zip(&self.pivots).zip(&self.columns) {
            let mut own = x[body];
            block::solve_lower(pivot, &mut own);
            x[body] = own;
            for (tile, &row) in self.below[entries.clone()].iter().zip(&self.rows[entries.clone()]) {
                block::add_scaled(&mut x[self.order[row]], &tile.times(&own), -1.0);
            }
        }
    }

    fn solve_upper(&self, x: &mut [SpatialVector]) {
        for ((&body, pivot), entries) in self.order.iter().zip(&self.pivots).zip(&self.columns).rev() {
            let mut own = x[body];
            for (tile, &row) in self.below[entries.clone()].iter().zip(&self.rows[entries.clone()]) {
                block::add_scaled(&mut own, &tile.transposed_times(&x[self.order[row]]), -1.0);
            }
            block::solve_upper(pivot, &mut own);
            x[body] = own;
        }
    }

    /// Replaces the factor by the inverse's blocks on the same pattern (Takahashi's recurrence). It must have no dense terms.
    pub fn invert_on_pattern(&mut self) {
        let mut scaled = std::mem::take(&mut self.scaled);
        for column in (0..self.order.len()).rev() {
            let (entries, factor) = (self.columns[column].clone(), self.pivots[column]);
            scaled.clear();
            scaled.extend(self.below[entries.clone()].iter().map(|tile| block::transposed(&tile.columns())));
            scaled.iter_mut().flatten().for_each(|row| block::solve_upper(&factor, row));
            let mut own = block::ZERO;
            for (index, row) in own.iter_mut().enumerate() {
                row[index] = 1.0;
                block::solve_lower(&factor, row);
                block::solve_upper(&factor, row);
            }
            for (entry, own_scaled) in entries.clone().zip(&scaled) {
                let mut inverse = block::ZERO;
                for (other, other_scaled) in entries.clone().zip(&scaled) {
                    block::subtract_product(
                        &mut inverse,
                        &self.block(self.rows[entry], self.rows[other]),
                        other_scaled,
                    );
                }
                block::subtract_product(&mut own, &block::transposed(own_scaled), &inverse);
                self.below[entry] = Tile::of_columns(&block::transposed(&inverse));
            }
            self.pivots[column] = own;
        }
        self.scaled = scaled;
    }

    /// aᵀ·(the block of two bodies)·b, after [`Self::invert_on_pattern`].
    pub fn form(&self, (body_a, a): (usize, &SpatialVector), (body_b, b): (usize, &SpatialVector)) -> f64 {
        block::dot(a, &block::times(&self.block(self.places[body_a], self.places[body_b]), b))
    }

    fn block(&self, row: usize, column: usize) -> Block {
        match row.cmp(&column) {
            std::cmp::Ordering::Equal => self.pivots[row],
            std::cmp::Ordering::Greater => block::transposed(&self.below[self.entry(row, column)].columns()),
            std::cmp::Ordering::Less => self.below[self.entry(column, row)].columns(),
        }
    }

    #[inline]
    fn entry(&self, row: usize, column: usize) -> usize {
        let entries = self.columns[column].clone();
        let entry = entries.start + self.rows[entries.clone()].partition_point(|&other| other < row);
        debug_assert!(
            entries.contains(&entry) && self.rows[entry] == row,
            "a row couples bodies that its graph does not"
        );
        entry
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::*;
    use crate::testing::Random;

    #[test]
    fn dense_terms_hold_their_rows_at_any_weight() {
        let mut random = Random::new(4);
        let identity: Block = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));
        for weight in [0.3, 1e4, 1e10] {
            let mut vectors = || [(); 9].map(|()| block::join(random.vector(1.0), random.vector(1.0)));
            let (rows, wanted) = ([vectors(), vectors()], vectors());
            let rate = |row: &[SpatialVector; 9], x: &[SpatialVector; 9]| {
                row.iter().zip(x).map(|(a, b)| block::dot(a, b)).sum::<f64>()
            };
            let (mut matrix, mut x) = (SparseMatrix::default(), wanted);
            matrix.set_graph(9, &[]);
            matrix.reset(&[identity; 9]);
            dispatch!(Level::new(), simd => matrix.factor(simd));
            for row in &rows {
                matrix.add_dense(row.iter().enumerate(), weight);
                x.iter_mut().zip(row).for_each(|(x, part)| block::add_scaled(x, part, weight * rate(row, &wanted)));
            }
            matrix.solve(&mut x);
            assert!(rows.iter().all(|row| (rate(row, &x) - rate(row, &wanted)).abs() < 1e-12));
            assert!(
                x.iter()
                    .flatten()
                    .zip(wanted.iter().flatten())
                    .all(|(got, want)| (got - want).abs() < 1e-13 * (1.0 + weight))
            );
        }
    }

    #[test]
    fn solves_and_inverts_random_graphs() {
        let mut random = Random::new(3);
        for count in 2..14 {
            let edges: Vec<[usize; 2]> =
                (0..2 * count).map(|_| [random.below(count), random.below(count)]).filter(|[a, b]| a != b).collect();
            let mut vector = || block::join(random.vector(1.0), random.vector(1.0));
            let rows: Vec<[SpatialVector; 2]> = edges.iter().map(|_| [vector(), vector()]).collect();
            let wanted: Vec<SpatialVector> = (0..count).map(|_| vector()).collect();
            let identity: Block = std::array::from_fn(|row| std::array::from_fn(|column| f64::from(row == column)));

            // The matrix is 1 + 5·Σ JᵀJ, so its product with a vector can be had without forming it.
            let mut matrix = SparseMatrix::default();
            matrix.set_graph(count, &edges);
            matrix.reset(&vec![identity; count]);
            let mut x = wanted.clone();
            for (&[a, b], [on_a, on_b]) in edges.iter().zip(&rows) {
                for (first, second) in [((a, on_a), (a, on_a)), ((a, on_a), (b, on_b)), ((b, on_b), (b, on_b))] {
                    dispatch!(Level::new(), simd => matrix.add_outer(simd, first, second, 5.0));
                }
                let rate = block::dot(on_a, &wanted[a]) + block::dot(on_b, &wanted[b]);
                block::add_scaled(&mut x[a], on_a, 5.0 * rate);
                block::add_scaled(&mut x[b], on_b, 5.0 * rate);
            }
            dispatch!(Level::new(), simd => matrix.factor(simd));
            matrix.solve(&mut x);
            assert!(x.iter().flatten().zip(wanted.iter().flatten()).all(|(got, want)| (got - want).abs() < 1e-10));

            let Some((&[a, b], [on_a, on_b])) = edges.first().zip(rows.first()) else { continue };
            let mut column = vec![[0.0; 6]; count];
            column[b] = *on_b;
            matrix.solve(&mut column);
            matrix.invert_on_pattern();
            assert!((matrix.form((a, on_a), (b, on_b)) - block::dot(on_a, &column[a])).abs() < 1e-10);
        }
    }
}
