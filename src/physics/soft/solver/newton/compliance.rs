//! The compliance matrix of the nodes that contacts need: how each moves for a force on each, by the present factor.

use glam::DMat3;

use super::NewtonSolver;
use crate::physics::soft::contact::MaterialPoint;
use crate::physics::soft::solver::band::BandRows;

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
                for other in 0..=slot {
                    let block = self.influences[other].times(&self.influences[slot]);
                    self.compliance[other].extend((other < slot).then(|| block.transpose()));
                    self.compliance[slot].push(block);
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
