//! The description from which a body is made.

use std::sync::Arc;

use glam::{DQuat, DVec3};

use super::applied::AppliedLoad;
use super::filter::Filter;
use super::material::{OwnMaterial, Surface};
use crate::geometry::{MassProperties, Pose, Shape};
use crate::physics::soft::def::SoftDef;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum BodyKind {
    #[default]
    Static,
    /// Moves at its own velocity, whatever it meets, and turns about its origin.
    Kinematic,
    Dynamic,
}

/// Where a body's mass comes from. What is not stated follows from its colliders.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct MassDef {
    /// kg/m³, of the colliders that have no density of their own.
    pub density: f64,
    /// kg. The colliders share it by density times volume.
    pub total: Option<f64>,
    /// The centre of mass, in the body's frame.
    pub center: Option<DVec3>,
    /// The principal moments (kg·m²) about the centre of mass, and the rotation of their axes in the body's frame.
    pub principal: Option<(DVec3, DQuat)>,
}

/// One shape of a body or a trigger.
#[derive(Clone, Debug, PartialEq)]
pub struct Collider {
    pub shape: Shape,
    /// In the body's frame.
    pub pose: Pose,
    pub material: Option<Arc<OwnMaterial>>,
    /// What it weighs as, in the body's frame and at a density of 1 kg/m³, if not as its shape. The pieces of a mesh together
    /// weigh as the mesh.
    pub solid: Option<Arc<MassProperties>>,
}

/// A dynamic body needs a collider, or else a stated mass and inertia. None has more than [`MAX_COLLIDERS`].
#[derive(Clone, Debug, PartialEq)]
pub struct BodyDef {
    pub kind: BodyKind,
    pub enabled: bool,
    pub colliders: Arc<[Collider]>,
    pub mass: MassDef,
    pub surface: Surface,
    pub applied: Option<AppliedLoad>,
    /// 1/s
    pub linear_damping: f64,
    /// 1/s
    pub angular_damping: f64,
    pub filter: Filter,
    pub soft: Option<Arc<SoftDef>>,
}

impl BodyDef {
    pub fn surface_of(&self, collider: usize) -> Surface {
        self.colliders[collider].material.as_ref().map_or(self.surface, |own| own.over(self.surface))
    }

    /// Whether it has no applied load and no damping.
    pub(super) fn is_plain(&self) -> bool {
        self.applied.is_none() && self.linear_damping == 0.0 && self.angular_damping == 0.0
    }

    /// Whether `other` differs from it in nothing but its applied load and its damping, on which no contact depends.
    pub(in crate::physics) fn has_same_solid(&self, other: &Self) -> bool {
        let Self { applied, linear_damping, angular_damping, .. } = *self;
        *self == Self { applied, linear_damping, angular_damping, ..other.clone() }
    }
}

impl Default for BodyDef {
    fn default() -> Self {
        Self {
            kind: BodyKind::Static,
            enabled: true,
            colliders: Arc::new([]),
            mass: MassDef::default(),
            surface: Surface::default(),
            applied: None,
            linear_damping: 0.0,
            angular_damping: 0.0,
            filter: Filter::default(),
            soft: None,
        }
    }
}

/// The most colliders on one body. The key of a collider then has 22 of its 32 bits left for the index of its body.
pub const MAX_COLLIDERS: usize = 1 << 10;
