//! Changes to a scene, as plain functions. They know nothing of undo, the selection or the interface.

pub mod arrange;
pub mod bounds;
pub mod capture;
pub mod couple;
pub mod join;
pub mod key_binding;
pub mod machine;
pub mod mechanism;
pub mod merge;
pub mod mirror;
pub mod models;
pub mod prefabs;
pub mod properties;
pub mod routing;
pub mod transform;
