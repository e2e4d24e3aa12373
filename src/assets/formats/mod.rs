//! The kinds of file that a shape can be made from.

mod collada;
mod gltf;
mod height_map;
mod obj;
mod stl;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use glam::{Vec2, Vec3};

use super::folder::Reader;
use super::model::{Model, Part};
pub use gltf::GltfContents;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Gltf,
    Obj,
    Stl,
    Collada,
    HeightMap,
}

impl Format {
    pub const EXTENSIONS: [(&str, Self); 6] = [
        ("gltf", Self::Gltf),
        ("glb", Self::Gltf),
        ("obj", Self::Obj),
        ("stl", Self::Stl),
        ("dae", Self::Collada),
        ("png", Self::HeightMap),
    ];

    /// It goes by the extension, in any letter case.
    pub fn of(file: impl AsRef<Path>) -> Option<Self> {
        let extension = file.as_ref().extension()?;
        Self::EXTENSIONS.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, format)| format)
    }
}

pub fn read(file: &str, reader: &mut Reader) -> Result<Model, String> {
    let read = match Format::of(file).ok_or("it is no glTF, GLB, OBJ, STL, DAE or PNG file")? {
        Format::Gltf => gltf::read,
        Format::Obj => obj::read,
        Format::Stl => stl::read,
        Format::Collada => collada::read,
        Format::HeightMap => height_map::read,
    };
    guarded(|| read(reader))
}

/// The crates that parse these formats trust some of a file's indices and counts.
fn guarded<T>(parse: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(parse)).unwrap_or_else(|_| Err("it is damaged: its parts do not fit together".into()))
}

/// Pictures are stored from the top down, and these formats count from the bottom.
fn flipped([u, v]: [f32; 2]) -> Vec2 {
    Vec2::new(u, 1.0 - v)
}

fn part_of(mesh: &mesh_loader::Mesh) -> Part {
    Part {
        positions: mesh.vertices.iter().map(|&vertex| Vec3::from(vertex).as_dvec3()).collect(),
        triangles: mesh.faces.clone(),
        ..Part::default()
    }
}
