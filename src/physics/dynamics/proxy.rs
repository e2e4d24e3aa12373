//! What collision detection keeps in each body, where it is in the cache when the body has just moved.

use crate::geometry::{Aabb, LeafId};

/// A collider's entry in the broad phase.
#[derive(Clone, Copy)]
pub struct Proxy {
    pub leaf: LeafId,
    /// A box around all that the collider may reach within the next few steps.
    pub bounds: Aabb,
    /// The collider cannot leave it before its body's [`MotionBound`] reaches this (m).
    pub safe_until: f64,
}

impl Proxy {
    pub fn new(leaf: LeafId, bounds: Aabb) -> Self {
        Self { leaf, bounds, safe_until: f64::NEG_INFINITY }
    }
}

/// An upper bound on how far (m) any point of a body's surface has moved since the body was added.
/// Two bodies cannot meet before their bounds have together grown by the distance between them.
#[derive(Clone, Copy, Default)]
pub struct MotionBound {
    pub so_far: f64,
    /// The part of `so_far` that is due to turning.
    pub turned: f64,
}
