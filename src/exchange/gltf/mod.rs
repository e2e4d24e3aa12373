//! glTF with KHR_physics_rigid_bodies and its shapes, and glTF animations.
//!
//! `nodes` is a file's hierarchy, from which `bodies_in` and `joints_in` make a scene. `physics_out` and `animation` fill a
//! `writer`, with the meshes that `looks` gives.

mod animation;
mod bodies_in;
mod joints_in;
mod looks;
mod nodes;
mod physics_out;
mod writer;

use std::path::Path;

use super::draft::Draft;
use crate::assets::GltfContents;
pub use animation::Recording;
use nodes::Nodes;
pub use physics_out::write;
pub use writer::Writer;

const PHYSICS: &str = "KHR_physics_rigid_bodies";
const SHAPES: &str = "KHR_implicit_shapes";

pub fn read(path: &Path, contents: &GltfContents) -> Result<Draft, String> {
    let (nodes, mut draft) = (Nodes::of(&contents.json)?, Draft::new(path));
    contents.notes.iter().for_each(|note| draft.note(note));
    let bodies = bodies_in::add_bodies(&nodes, contents, &mut draft)?;
    joints_in::add_joints(&nodes, &bodies, &mut draft)?;
    Ok(draft)
}
