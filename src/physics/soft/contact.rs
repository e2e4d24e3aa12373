//! A contact point of a soft body.

use glam::DVec3;

use crate::physics::collision::broad_phase::ColliderId;
use crate::physics::handles::BodyId;

/// A point that moves with a soft body, as a weighted sum of up to four nodes.
#[derive(Clone, Copy)]
pub struct MaterialPoint {
    pub nodes: [usize; 4],
    pub weights: [f64; 4],
}

impl MaterialPoint {
    pub fn node(node: usize) -> Self {
        Self { nodes: [node; 4], weights: [1.0, 0.0, 0.0, 0.0] }
    }

    pub fn is_node(&self) -> bool {
        self.nodes == [self.nodes[0]; 4]
    }

    pub fn parts(&self) -> impl Iterator<Item = (usize, f64)> + use<> {
        self.nodes.into_iter().zip(self.weights).filter(|&(_, weight)| weight != 0.0)
    }

    pub fn blend(&self, values: &[DVec3]) -> DVec3 {
        self.parts().map(|(node, weight)| values[node] * weight).sum()
    }
}

#[derive(Clone, Copy)]
pub struct SoftContact {
    /// Names the contact from step to step by the other body's index, its collider's index and a feature number. The
    /// features are this body's nodes, then its facets, and then the corners of the other shape.
    pub key: [u32; 3],
    pub other: BodyId,
    pub point: MaterialPoint,
    /// The point on the other body, if that is soft too.
    pub other_point: Option<MaterialPoint>,
    /// The unit normal toward the soft body that has the contact.
    pub normal: DVec3,
    /// m; negative in overlap.
    pub gap: f64,
    /// From the other body's centre of mass to where the force acts on it.
    pub arm: DVec3,
    pub friction: f64,
    /// The velocity (m/s) of the surface beyond that of the other body, from a belt or from its curved path.
    pub carried: DVec3,
    /// The force (N) on the soft body that has the contact.
    pub force: DVec3,
}

impl SoftContact {
    /// The other body's collider.
    pub fn collider(&self) -> ColliderId {
        ColliderId { body: self.other, index: self.key[1] }
    }

    pub fn is_node_on_rigid(&self) -> bool {
        self.other_point.is_none() && self.point.is_node()
    }
}
