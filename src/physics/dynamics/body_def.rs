//! The description from which a body is made.

use std::sync::Arc;

use super::filter::Filter;
use crate::geometry::{Pose, Shape};
use crate::physics::soft::def::SoftDef;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BodyKind {
    #[default]
    Static,
    /// Moves at its own velocity, whatever it meets, and turns about its origin.
    Kinematic,
    Dynamic,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(u8)]
pub enum Mass {
    /// kg/m³
    Density(f64),
    /// kg, spread evenly over the colliders' volume.
    Total(f64),
}

/// One convex shape of a body or a trigger.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
}

/// A dynamic body needs at least one collider, and none has more than [`MAX_COLLIDERS`].
#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub kind: BodyKind,
    pub enabled: bool,
    pub colliders: Arc<[Collider]>,
    pub mass: Mass,
    pub friction: f64,
    pub restitution: f64,
    /// 1/s
    pub linear_damping: f64,
    /// 1/s
    pub angular_damping: f64,
    pub filter: Filter,
    pub soft: Option<Arc<SoftDef>>,
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            kind: BodyKind::Static,
            enabled: true,
            colliders: Arc::new([]),
            mass: Mass::Total(0.0),
            friction: 0.0,
            restitution: 0.0,
            linear_damping: 0.0,
            angular_damping: 0.0,
            filter: Filter::default(),
            soft: None,
        }
    }
}

/// The most colliders on one body. The key of a collider then has 22 of its 32 bits left for the index of its body.
pub const MAX_COLLIDERS: usize = 1 << 10;
