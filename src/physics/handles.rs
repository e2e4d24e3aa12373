//! The typed handles of the world's objects. They are declared apart from the objects, so that a file can refer to a
//! body without depending on all that a body holds.

use super::util::arena::Id;

/// Markers that keep the kinds of handle apart.
pub mod kind {
    pub enum Body {}
    pub enum Joint {}
    pub enum Rope {}
    pub enum Coupling {}
    pub enum Trigger {}
}

pub type BodyId = Id<kind::Body>;
pub type JointId = Id<kind::Joint>;
pub type RopeId = Id<kind::Rope>;
pub type CouplingId = Id<kind::Coupling>;
pub type TriggerId = Id<kind::Trigger>;
