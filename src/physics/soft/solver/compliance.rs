//! The compliance matrix of the nodes that contacts need: how each moves for a force on each, by the present factor.
//!
//! Each such node has a *slot*, and the matrix has three rows and three columns for each slot.

use glam::{DMat3, DVec3};

use super::band::{BandMatrix, Panel, SIDE};
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::util::pool::Pool;

/// One slot's part of the compliance matrix in `f32`: for each eight coordinates of the slots, how they move for a force along
/// X, Y and Z.
pub type Columns = Vec<[[f32; SIDE]; 3]>;

#[derive(Default)]
pub struct Compliance {
    /// By node: its slot, once it has been requested.
    slots: Vec<Option<usize>>,
    /// By slot: its node. Those from `completed` on have only been requested.
    nodes: Vec<usize>,
    completed: usize,
    /// (L⁻¹·e)ᵀ for the unit forces e of the matrix's columns, eight at a time.
    influences: Vec<Panel>,
    /// The matrix (m/N), by columns.
    entries: Pool<Vec<[f64; SIDE]>>,
    /// The same by slot, for the sweeps.
    columns: Pool<Columns>,
}

impl Compliance {
    /// Starts again with no slots, for a body of `count` nodes.
    pub fn reset(&mut self, count: usize) {
        self.slots.clear();
        self.slots.resize(count, None);
        self.nodes.clear();
        self.entries.clear();
        self.columns.clear();
        self.completed = 0;
    }

    /// Has the next [`Self::complete`] take in the nodes of a point.
    pub fn request(&mut self, point: &MaterialPoint) {
        for (node, _) in point.parts() {
            self.slots[node].get_or_insert_with(|| {
                self.nodes.push(node);
                self.nodes.len() - 1
            });
        }
    }

    /// Grows the matrix to hold the nodes that have been requested. `matrix` is the factored stiffness.
    pub fn complete(&mut self, matrix: &BandMatrix) {
        let Self { slots, nodes, completed, influences, entries, columns } = self;
        if *completed == nodes.len() {
            return;
        }
        // A panel costs less the later its first node comes, so near nodes share one.
        nodes[*completed..].sort_unstable();
        nodes.iter().enumerate().skip(*completed).for_each(|(slot, &node)| slots[node] = Some(slot));
        let (size, count) = (3 * nodes.len(), (3 * nodes.len()).div_ceil(SIDE));
        influences.resize_with(influences.len().max(count), Panel::default);
        (entries.len()..count * SIDE).for_each(|_| entries.add().clear());
        entries.iter_mut().for_each(|column| column.resize(count, [0.0; SIDE]));
        for panel in 3 * *completed / SIDE..count {
            let rows = (panel * SIDE..size).take(SIDE).map(|row| 3 * nodes[row / 3] + row % 3);
            matrix.half_solve(rows, &mut influences[panel]);
            for other in 0..=panel {
                let tile = influences[other].times(&influences[panel]);
                for (index, column) in tile.iter().enumerate() {
                    entries[other * SIDE + index][panel] = std::array::from_fn(|row| tile[row].0[index]);
                    entries[panel * SIDE + index][other] = column.0;
                }
            }
        }
        columns.clear();
        for [x, y, z] in entries[..size].as_chunks().0 {
            let (own, single) = (columns.add(), |parts: &[f64; SIDE]| parts.map(|part| part as f32));
            own.clear();
            own.extend(x.iter().zip(y).zip(z).map(|((x, y), z)| [single(x), single(y), single(z)]));
        }
        *completed = nodes.len();
    }

    /// By slot.
    pub fn columns(&self) -> &[Columns] {
        &self.columns
    }

    /// The slot and the weight of each node of a point that has been taken in.
    pub fn parts_of(&self, point: &MaterialPoint) -> impl Iterator<Item = (usize, f64)> {
        point.parts().filter_map(|(node, weight)| Some((self.slots[node]?, weight)))
    }

    /// How far (m) one point moves for each newton on another. Both must have been taken in.
    pub fn between(&self, moved: &MaterialPoint, pushed: &MaterialPoint) -> DMat3 {
        let mut sum = DMat3::ZERO;
        for (from, share) in self.parts_of(pushed) {
            let [x, y, z] = [0, 1, 2].map(|axis| self.entries[3 * from + axis].as_flattened());
            for (to, weight) in self.parts_of(moved) {
                let column = |entries: &[f64]| DVec3::from_slice(&entries[3 * to..]);
                sum += DMat3::from_cols(column(x), column(y), column(z)) * (share * weight);
            }
        }
        sum
    }
}
