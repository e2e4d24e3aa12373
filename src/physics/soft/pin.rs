//! A pin holds one node of a soft body to a point on another body.

use glam::DVec3;

use crate::geometry::Aabb;
use crate::physics::handles::BodyId;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PinBox {
    /// The box whose nodes are pinned, in the soft body's own frame.
    pub region: Aabb,
    pub carrier: BodyId,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Holder {
    Pin,
    Latch,
    /// Pulls by a critically damped spring of this frequency (rad/s), and with at most this acceleration (m/s²).
    Hand {
        frequency: f64,
        strongest: f64,
    },
}

#[derive(Clone, Copy)]
pub struct Pin {
    pub node: usize,
    pub carrier: BodyId,
    /// Where the node is held, in the carrier's frame.
    pub anchor: DVec3,
    pub holder: Holder,
    /// The force (N) on the node, which is only found if the carrier is dynamic.
    pub force: DVec3,
}
