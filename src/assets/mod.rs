//! The files that a scene's shapes are made from: models, their materials and pictures, and height maps.
//!
//! - `asset` loads a file once, and knows what it was read from.
//! - `folder` keeps all reading within the scene's folder.
//! - `formats` has a reader for each kind of file. Each gives loose parts.
//! - `model` joins those into one mesh for collision, and `drawing` into vertices for the renderer.

mod asset;
mod drawing;
mod folder;
mod formats;
mod material;
mod model;

pub use asset::Asset;
pub use drawing::{Chunk, ModelVertex};
pub use folder::{Folder, MemoryFile, Trouble, confine, why_unreadable};
pub use formats::{Format, GltfContents};
pub use material::{ModelMaterial, Picture, Wrap, from_srgb, to_srgb};
pub use model::{Model, Part};
