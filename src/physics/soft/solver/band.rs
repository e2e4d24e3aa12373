//! Cholesky factorisation of a banded symmetric matrix that has three rows for each node.
//!
//! It is kept in tiles of 8×8, so nearly all the work is in one SIMD kernel: the product of two runs of tiles.

use std::ops::Range;

use fearless_simd::{Level, Simd, dispatch, f64x8, prelude::*};
use glam::{DMat3, DVec3};

use crate::physics::solver::pack::Doubles;
use crate::physics::solver::wide::Wide;

/// The side of a tile.
pub const SIDE: usize = 8;

/// By columns.
pub type Tile = [Doubles; SIDE];

/// Eight rows, which are zero before the tile `first`.
#[derive(Default)]
pub struct Panel {
    first: usize,
    tiles: Vec<Tile>,
}

impl Panel {
    /// self·otherᵀ
    pub fn times(&self, other: &Self) -> Tile {
        let first = self.first.max(other.first);
        let (own, others) = (&self.tiles[first - self.first..], &other.tiles[first - other.first..]);
        dispatch!(Level::new(), simd => stored(product(simd, own, others)))
    }
}

#[derive(Default)]
pub struct BandMatrix {
    /// How many nodes apart two that are coupled can be.
    bandwidth: usize,
    /// The most tiles to the left of the diagonal in any row.
    width: usize,
    /// Each row of tiles has `width` + 1 places, and ends on the diagonal. Once it is factored, the diagonal has the
    /// inverse transposes of the factor's tiles.
    tiles: Vec<Tile>,
    /// The vector that is being solved for.
    flat: Vec<Doubles>,
}

impl BandMatrix {
    pub fn reset(&mut self, bandwidth: usize, diagonal: impl ExactSizeIterator<Item = f64>) {
        let count = (3 * diagonal.len()).div_ceil(SIDE);
        self.bandwidth = bandwidth;
        self.width = (0..count).map(|row| row - self.first_in(row)).max().unwrap_or(0);
        self.tiles.clear();
        self.tiles.resize(count * (self.width + 1), Tile::default());
        self.flat.resize(count, Doubles::default());
        let entries = diagonal.flat_map(|value| [value; 3]).chain(std::iter::repeat(1.0));
        entries
            .take(count * SIDE)
            .enumerate()
            .for_each(|(row, value)| self.row_from(row, row)[0].0[row % SIDE] = value);
    }

    /// The first tile of a row of tiles that is within the band.
    #[inline(always)]
    fn first_in(&self, row: usize) -> usize {
        3 * (row * SIDE / 3).saturating_sub(self.bandwidth) / SIDE
    }

    /// The place in `tiles` of the tile at a row and a column of tiles.
    #[inline(always)]
    fn place(&self, row: usize, column: usize) -> usize {
        (row + 1) * self.width + column
    }

    #[inline(always)]
    fn run(&self, row: usize, columns: Range<usize>) -> &[Tile] {
        &self.tiles[self.place(row, columns.start)..self.place(row, columns.end)]
    }

    /// The columns that hold the entries of `row` from `column` on.
    #[inline(always)]
    fn row_from(&mut self, row: usize, column: usize) -> &mut [Doubles] {
        let start = self.place(row / SIDE, 0) * SIDE + column;
        &mut self.tiles.as_flattened_mut()[start..]
    }

    /// Adds a block at a row and a column of nodes, and its transpose at the mirror position.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, block: DMat3) {
        let by_rows = if row < column { block } else { block.transpose() }.to_cols_array_2d();
        let (high, low) = (row.max(column), row.min(column));
        for (axis, parts) in by_rows.into_iter().enumerate() {
            let (index, count) = (3 * high + axis, if high == low { axis + 1 } else { 3 });
            let columns = &mut self.row_from(index, 3 * low)[..count];
            columns.iter_mut().zip(parts).for_each(|(column, part)| column.0[index % SIDE] += part);
        }
    }

    pub fn factor(&mut self) {
        dispatch!(Level::new(), simd => self.factor_with(simd));
    }

    #[inline(always)]
    fn factor_with<S: Simd>(&mut self, simd: S) {
        for row in 0..self.flat.len() {
            let first = self.first_in(row);
            for column in first..row {
                let place = self.place(row, column);
                self.tiles[place] = self.eliminated(simd, &self.tiles[place], self.run(row, first..column), column);
            }
            let (own, place) = (self.run(row, first..row), self.place(row, row));
            self.tiles[place] = inverse_factor(simd, &self.tiles[place], product(simd, own, own));
        }
    }

    /// The tile in `column` of X, where X·Lᵀ = B. B has the tile `given` there, and the tiles of X before it are `known`.
    #[inline(always)]
    fn eliminated<S: Simd>(&self, simd: S, given: &Tile, known: &[Tile], column: usize) -> Tile {
        let count = known.len().min(column - self.first_in(column));
        let mut left = product(simd, &known[known.len() - count..], self.run(column, column - count..column));
        for (left, given) in left.iter_mut().zip(given) {
            *left = given.load(simd) - *left;
        }
        let (inverse, mut found) = (&self.tiles[self.place(column, column)], [f64x8::splat(simd, 0.0); SIDE]);
        for (found, factors) in found.iter_mut().zip(inverse) {
            for (&left, &factor) in left.iter().zip(&factors.0) {
                *found = found.plus(left, f64x8::splat(simd, factor));
            }
        }
        stored(found)
    }

    /// Finds (L⁻¹·e)ᵀ for a unit force e on each of up to eight `rows`. The product of two such panels is the compliance between
    /// their rows.
    pub fn half_solve(&self, rows: impl Iterator<Item = usize> + Clone, panel: &mut Panel) {
        panel.first = rows.clone().min().unwrap_or(0) / SIDE;
        panel.tiles.clear();
        panel.tiles.resize(self.flat.len() - panel.first, Tile::default());
        rows.enumerate().for_each(|(lane, row)| panel.tiles[row / SIDE - panel.first][row % SIDE].0[lane] = 1.0);
        dispatch!(Level::new(), simd => for index in 0..panel.tiles.len() {
            panel.tiles[index] = self.eliminated(simd, &panel.tiles[index], &panel.tiles[..index], panel.first + index);
        });
    }

    /// Solves with the factor, in place.
    pub fn solve(&mut self, x: &mut [DVec3]) {
        let (x, mut flat) = (bytemuck::cast_slice_mut::<_, f64>(x), std::mem::take(&mut self.flat));
        for (lanes, parts) in flat.iter_mut().zip(x.chunks(SIDE)) {
            *lanes = Doubles::default();
            lanes.0[..parts.len()].copy_from_slice(parts);
        }
        dispatch!(Level::new(), simd => self.solve_with(simd, &mut flat));
        flat.iter().zip(x.chunks_mut(SIDE)).for_each(|(lanes, parts)| parts.copy_from_slice(&lanes.0[..parts.len()]));
        self.flat = flat;
    }

    #[inline(always)]
    fn solve_with<S: Simd>(&self, simd: S, x: &mut [Doubles]) {
        let zeros = [f64x8::splat(simd, 0.0); SIDE];
        for row in 0..x.len() {
            let (first, mut sums) = (self.first_in(row), zeros);
            for (tile, known) in self.run(row, first..row).iter().zip(&x[first..]) {
                for ((sum, column), &part) in sums.iter_mut().zip(tile).zip(&known.0) {
                    *sum = sum.plus(column.load(simd), f64x8::splat(simd, part));
                }
            }
            let left = x[row].load(simd) - total(sums);
            x[row] = Doubles::of(transposed_times(simd, &self.tiles[self.place(row, row)], left));
        }
        for row in (0..x.len()).rev() {
            let (first, mut terms) = (self.first_in(row), zeros);
            for ((term, column), &part) in terms.iter_mut().zip(&self.tiles[self.place(row, row)]).zip(&x[row].0) {
                *term = column.load(simd) * part;
            }
            let found = total(terms);
            x[row] = Doubles::of(found);
            for (tile, left) in self.run(row, first..row).iter().zip(&mut x[first..row]).rev() {
                *left = Doubles::of(left.load(simd) - transposed_times(simd, tile, found));
            }
        }
    }
}

#[inline(always)]
fn stored<S: Simd>(columns: [f64x8<S>; SIDE]) -> Tile {
    let mut tile = Tile::default();
    for (kept, column) in tile.iter_mut().zip(columns) {
        *kept = Doubles::of(column);
    }
    tile
}

#[inline(always)]
fn total<S: Simd>([a, b, c, d, e, f, g, h]: [f64x8<S>; SIDE]) -> f64x8<S> {
    ((a + b) + (c + d)) + ((e + f) + (g + h))
}

/// The sums of neighbouring lanes, first of `a` and then of `b`.
#[inline(always)]
fn pair_sums<S: Simd>(a: f64x8<S>, b: f64x8<S>) -> f64x8<S> {
    a.unzip_low(b) + a.unzip_high(b)
}

/// tileᵀ·vector
#[inline(always)]
fn transposed_times<S: Simd>(simd: S, tile: &Tile, vector: f64x8<S>) -> f64x8<S> {
    let mut pairs = [vector; 4];
    for (pair, [a, b]) in pairs.iter_mut().zip(tile.as_chunks().0) {
        *pair = pair_sums(a.load(simd) * vector, b.load(simd) * vector);
    }
    pair_sums(pair_sums(pairs[0], pairs[1]), pair_sums(pairs[2], pairs[3]))
}

/// a·bᵀ, for two runs of tiles.
#[inline(always)]
fn product<S: Simd>(simd: S, a: &[Tile], b: &[Tile]) -> [f64x8<S>; SIDE] {
    let (a, b) = (a.as_flattened(), b.as_flattened());
    if const { S::f64s::LEN >= SIDE } {
        return product_columns::<S, 0, SIDE>(simd, a, b);
    }
    // The sums of a whole tile would not fit in narrower registers.
    let ([c0, c1, c2, c3], [c4, c5, c6, c7]) =
        (product_columns::<S, 0, 4>(simd, a, b), product_columns::<S, 4, 4>(simd, a, b));
    [c0, c1, c2, c3, c4, c5, c6, c7]
}

#[inline(always)]
fn product_columns<S: Simd, const FIRST: usize, const COUNT: usize>(
    simd: S,
    a: &[Doubles],
    b: &[Doubles],
) -> [f64x8<S>; COUNT] {
    let mut sums = [f64x8::splat(simd, 0.0); COUNT];
    for (a, b) in a.iter().zip(b) {
        for (sum, &part) in sums.iter_mut().zip(&b.0[FIRST..]) {
            *sum = sum.plus(a.load(simd), f64x8::splat(simd, part));
        }
    }
    sums
}

/// L⁻ᵀ, for the Cholesky factor L of `whole − taken`. Only the lower triangle of `whole` counts.
#[inline(always)]
fn inverse_factor<S: Simd>(simd: S, whole: &Tile, taken: [f64x8<S>; SIDE]) -> Tile {
    let (mut factor, mut inverse) = (Tile::default(), Tile::default());
    for index in 0..SIDE {
        inverse[index].0[index] = 1.0;
        let (mut column, mut solved) = (whole[index].load(simd) - taken[index], inverse[index].load(simd));
        for (done, inverse) in factor[..index].iter().zip(&inverse) {
            let part = f64x8::splat(simd, done.0[index]);
            (column, solved) = (column.minus(done.load(simd), part), solved.minus(inverse.load(simd), part));
        }
        // Rounding can make a pivot negative only at an absurd stiffness. It is then kept just above zero.
        let scale = column[index].max(1e-14 * whole[index].0[index]).sqrt().recip();
        (factor[index], inverse[index]) = (Doubles::of(column * scale), Doubles::of(solved * scale));
    }
    inverse
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::geometry::outer;
    use crate::physics::soft::contact::MaterialPoint;
    use crate::physics::soft::solver::compliance::Compliance;
    use crate::testing::Random;

    #[test]
    fn it_solves_and_gives_compliances_at_any_size_and_bandwidth() {
        let (mut random, mut matrix, mut compliance) = (Random::new(4), BandMatrix::default(), Compliance::default());
        for _ in 0..60 {
            let count = 2 + random.below(40);
            let bandwidth = 1 + random.below(count - 1);
            let wanted: Vec<DVec3> = (0..count).map(|_| random.vector(1.0)).collect();
            let mut x = wanted.clone();
            matrix.reset(bandwidth, std::iter::repeat_n(1.0, count));
            for _ in 0..4 * count {
                let (a, [p, q]) = (random.below(count - bandwidth), [random.vector(2.0), random.vector(2.0)]);
                let mut ends = [a, a + 1 + random.below(bandwidth)];
                ends.rotate_left(random.below(2));
                let [a, b] = ends;
                [(a, a, outer(p, p)), (b, b, outer(q, q)), (a, b, outer(p, q))]
                    .into_iter()
                    .for_each(|(row, column, block)| matrix.add(row, column, block));
                let rate = p.dot(wanted[a]) + q.dot(wanted[b]);
                (x[a], x[b]) = (x[a] + p * rate, x[b] + q * rate);
            }
            matrix.factor();
            matrix.solve(&mut x);
            assert!(x.iter().zip(&wanted).all(|(got, want)| got.distance(*want) < 1e-11));

            // Nodes are added to the compliance in several rounds, and in any order.
            let mut points = Vec::new();
            compliance.reset(count);
            for _ in 0..3 {
                points.extend((0..1 + random.below(7)).map(|_| MaterialPoint::node(random.below(count))));
                points.iter().for_each(|point| compliance.request(point));
                compliance.complete(&matrix);
            }
            for pushed in &points {
                x.fill(DVec3::ZERO);
                x[pushed.nodes[0]] = wanted[0];
                matrix.solve(&mut x);
                for moved in &points {
                    assert!((compliance.between(moved, pushed) * wanted[0]).distance(moved.blend(&x)) < 1e-12);
                }
            }
        }
    }
}
