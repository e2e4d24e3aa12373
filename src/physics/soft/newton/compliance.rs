//! How the nodes that contacts need answer forces on each other, by the present factor.

use glam::DMat3;

use super::Newton;
use crate::physics::soft::band::Rows;
use crate::physics::soft::touch::Site;

impl Newton {
    /// The site with its nodes named by their places in [`Self::compliance`], which grows to hold them.
    pub fn enlist(&mut self, site: &Site) -> Site {
        let mut listed = *site;
        for (node, _) in listed.nodes.iter_mut().zip(site.weights).filter(|&(_, weight)| weight != 0.0) {
            *node = *self.slots[*node].get_or_insert_with(|| {
                let slot = self.compliance.len();
                self.influences.resize_with(self.influences.len().max(slot + 1), Rows::default);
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
        listed
    }

    /// How an enlisted site moves for a force on another.
    pub fn compliance_between(&self, moved: &Site, pushed: &Site) -> DMat3 {
        let pairs = pushed.parts().flat_map(|from| moved.parts().map(move |to| (from, to)));
        pairs.map(|((from, first), (to, second))| self.compliance[from][to] * (first * second)).sum()
    }
}
