//! The compliance matrix of the nodes that contacts need: how each moves for a force on each, by the present factor.

use glam::DMat3;

use super::NewtonSolver;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::soft::solver::band::BandRows;

/// The three coordinates of this many slots fill whole SIMD vectors.
pub const SLOT_BLOCK: usize = 8;

/// One slot's part of the compliance matrix in `f32`: for each eight coordinates of the slots, how they move for a force along
/// X, Y and Z.
pub type Columns = Vec<[[f32; 8]; 3]>;

/// Notes how the slot `moved` moves in the columns of another.
fn write(columns: &mut Columns, moved: usize, block: DMat3) {
    columns.resize(columns.len().max((3 * moved + 3).div_ceil(8)), Default::default());
    for (row, index) in (3 * moved..3 * moved + 3).enumerate() {
        (0..3).for_each(|axis| columns[index / 8][axis][index % 8] = block.col(axis)[row] as f32);
    }
}

impl NewtonSolver {
    /// Gives each node of a point a slot in [`Self::compliance`], which grows to hold them, and returns the point with
    /// its nodes named by those slots.
    pub fn assign_slots(&mut self, point: &MaterialPoint) -> MaterialPoint {
        let mut slotted = *point;
        for (node, _) in slotted.nodes.iter_mut().zip(point.weights).filter(|&(_, weight)| weight != 0.0) {
            *node = *self.slots[*node].get_or_insert_with(|| {
                let slot = self.compliance.len();
                self.influences.resize_with(self.influences.len().max(slot + 1), BandRows::default);
                self.matrix.half_solve(*node, &mut self.influences[slot]);
                self.compliance.add().clear();
                self.columns.resize_with(self.columns.len().max(slot + 1), Columns::default);
                self.columns[slot].clear();
                for other in 0..=slot {
                    let block = self.influences[other].times(&self.influences[slot]);
                    self.compliance[other].extend((other < slot).then(|| block.transpose()));
                    self.compliance[slot].push(block);
                    write(&mut self.columns[other], slot, block.transpose());
                    write(&mut self.columns[slot], other, block);
                }
                slot
            });
        }
        slotted
    }

    /// How far (m) one point moves for each newton on another. Both must have been given slots.
    pub fn compliance_between(&self, moved: &MaterialPoint, pushed: &MaterialPoint) -> DMat3 {
        let pairs = pushed.parts().flat_map(|from| moved.parts().map(move |to| (from, to)));
        pairs.map(|((from, first), (to, second))| self.compliance[from][to] * (first * second)).sum()
    }
}
