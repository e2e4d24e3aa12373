//! The description from which a soft body is made.

use super::material::Material;
use super::pin::PinBox;

/// What makes a dynamic body soft. Its one collider is the shape that is meshed.
#[derive(Clone, Debug, PartialEq)]
pub struct SoftDef {
    /// The size (m) of an element, or `None` to choose it from the shape.
    pub cell: Option<f64>,
    pub material: Material,
    pub pins: Vec<PinBox>,
}
