//! What the physics reports to the layer above it.

use super::handles::{BodyId, JointId, RopeId, TriggerId};
use super::triggers::trigger::Visit;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Event {
    JointBroke(JointId),
    RopeBroke(RopeId),
    /// The rope has been laid through the body, and does not touch it until they have parted.
    RopePierces(RopeId, BodyId),
    /// The rope has as many bends as it can have.
    RopeOverwound(RopeId),
    /// The rope, which should not stretch, is `excess` metres too long.
    RopeStretched {
        rope: RopeId,
        excess: f64,
    },
    /// Its motion was not finite, and it has been stopped.
    Failed(BodyId),
    /// So many bodies overlap around this one that only some of their contacts are kept.
    Crushed(BodyId),
    /// The body's island is too large to solve accurately, and the body sinks into its neighbour by `overlap` metres.
    Unresolved {
        body: BodyId,
        overlap: f64,
    },
    /// The joint is in a net that is too large to solve accurately, and is open by `gap` metres.
    Stretched {
        joint: JointId,
        gap: f64,
    },
    /// The body turns too fast, at `angular_speed` rad/s, for its contacts to be right.
    TurnsTooFast {
        body: BodyId,
        angular_speed: f64,
    },
    Entered(TriggerId, Visit),
    Left(TriggerId, Visit),
}
