//! Finds which of a fixed list of vectors reaches farthest along a direction, as a hull's support query needs.

use std::array::from_fn;

use glam::DVec3;

const LANES: usize = 4;

/// The low bits of a score that carry its vector's index. The rest still tell scores apart to 10⁻¹¹ of their size.
const INDEX_BITS: u64 = 0xFFFF;

/// The vectors in groups, with the like components side by side.
#[derive(Clone, Debug, PartialEq)]
pub struct Extremes(Vec<([[f64; LANES]; 3], [u64; LANES])>);

impl Extremes {
    /// There must be at least one vector, and at most 65,536.
    pub fn new(vectors: &[DVec3]) -> Self {
        debug_assert!((1..=INDEX_BITS as usize + 1).contains(&vectors.len()));
        let group = |first: usize| {
            let indices: [usize; LANES] = from_fn(|lane| (first + lane).min(vectors.len() - 1));
            (from_fn(|axis| indices.map(|index| vectors[index][axis])), indices.map(|index| index as u64))
        };
        Self((0..vectors.len()).step_by(LANES).map(group).collect())
    }

    /// The index of the vector with the greatest dot product with `direction`. A search with a branch for each vector
    /// would take several times as long, since the processor cannot predict them.
    #[inline]
    pub fn farthest(&self, direction: DVec3) -> usize {
        let greater = |a: f64, b: f64| if a > b { a } else { b };
        let mut best = [f64::NEG_INFINITY; LANES];
        for ([x, y, z], indices) in &self.0 {
            for lane in 0..LANES {
                let score = x[lane] * direction.x + y[lane] * direction.y + z[lane] * direction.z;
                best[lane] = greater(f64::from_bits(score.to_bits() & !INDEX_BITS | indices[lane]), best[lane]);
            }
        }
        (greater(greater(best[0], best[1]), greater(best[2], best[3])).to_bits() & INDEX_BITS) as usize
    }
}
