//! Other programs' scenes, to and from a [`Scene`]: URDF, Unity's text files, and glTF with physics.
//!
//! An importer fills a `draft`, which names, rounds and checks the objects. An exporter reads a `machine`, which is the
//! part of a scene that other engines have too. Both list what they drop or approximate in a `report`.

mod bare_model;
mod draft;
mod filters;
mod frames;
mod gltf;
mod joints;
mod link;
mod machine;
mod report;
mod shapes;
mod staging;
mod tessellation;
#[cfg(test)]
mod tests;
mod unity;
mod urdf;

use std::path::Path;

use crate::assets::{Folder, Format, GltfContents};
use crate::scene::{Scene, shortened};
use crate::sim::Sim;
pub use bare_model::{ModelChoice, UNITS};
pub use gltf::Recording;
use machine::Machine;
pub use staging::stand_on_floor;
pub use urdf::RobotOptions;

/// What a conversion made, and what it dropped or approximated on the way, as one line for each cause.
pub struct Converted<T> {
    pub result: T,
    pub notes: Vec<String>,
}

/// The kinds of file that may hold another program's scene.
#[derive(Clone, Copy, PartialEq)]
pub enum Foreign {
    Urdf,
    Unity,
    /// It has physics, or else it is only a model.
    Gltf,
}

impl Foreign {
    pub const EXTENSIONS: [(&str, Self); 6] = [
        ("urdf", Self::Urdf),
        ("xacro", Self::Urdf),
        ("prefab", Self::Unity),
        ("unity", Self::Unity),
        ("gltf", Self::Gltf),
        ("glb", Self::Gltf),
    ];

    /// It goes by the extension, in any letter case.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?;
        Self::EXTENSIONS.into_iter().find(|(known, _)| extension.eq_ignore_ascii_case(known)).map(|(_, kind)| kind)
    }
}

/// The scene in a robot, a Unity file or a glTF with physics. It is `None` for any other file. An error starts with its place.
pub fn import_scene(path: &Path, options: RobotOptions) -> Result<Option<Converted<Scene>>, String> {
    let draft = match Foreign::of(path) {
        None => return Ok(None),
        Some(Foreign::Urdf) => urdf::read(path, options)?,
        Some(Foreign::Unity) => unity::read(path)?,
        Some(Foreign::Gltf) => {
            let real = path.canonicalize().unwrap_or(path.to_owned());
            let folder = Folder::Disk(real.parent().unwrap_or(&real).to_owned());
            let contents = GltfContents::read(&folder, &real.file_name().unwrap_or_default().to_string_lossy());
            let Some(contents) = contents.map_err(|cause| refusal(path, &cause))? else { return Ok(None) };
            gltf::read(path, &contents).map_err(|cause| refusal(path, &cause))?
        }
    };
    draft.finish().map(Some).map_err(|cause| refusal(path, &cause))
}

/// The same, but a bare model becomes a scene of one body.
pub fn import(path: &Path, options: RobotOptions) -> Result<Converted<Scene>, String> {
    match import_scene(path, options)? {
        Some(converted) => Ok(converted),
        None if Format::of(path).is_some() => bare_model::read(path).map_err(|cause| refusal(path, &cause)),
        None => {
            Err(refusal(path, "its name should end in .urdf, .prefab, .unity, .gltf, .glb, .obj, .stl, .dae or .png"))
        }
    }
}

/// The kinds of file that a scene can be written as.
#[derive(Clone, Copy, PartialEq)]
pub enum Target {
    Glb,
    Gltf,
    Prefab,
}

impl Target {
    pub fn of(path: &Path) -> Result<Self, &'static str> {
        let known = [("glb", Self::Glb), ("gltf", Self::Gltf), ("prefab", Self::Prefab)];
        let found =
            known.into_iter().find(|(known, _)| path.extension().is_some_and(|own| own.eq_ignore_ascii_case(known)));
        found.map(|(_, target)| target).ok_or("its name should end in .glb or .gltf, or in .prefab for Unity")
    }
}

/// The scene as it starts, with its physics. `name` is that of a prefab's root.
pub fn export(scene: &Scene, name: &str, target: Target) -> Result<Converted<Vec<u8>>, String> {
    let sim = Sim::new(scene);
    let (machine, mut report) = Machine::of(&sim);
    let result = match target {
        Target::Prefab => unity::write_prefab(&machine, name, &mut report).into_bytes(),
        _ => gltf::write(&machine, &mut report).into_file(target)?,
    };
    Ok(Converted { result, notes: report.into_lines() })
}

/// C# that makes these joints, as they are at the scene's start.
pub fn joints_as_csharp(scene: &Scene, joints: &[String]) -> Converted<String> {
    unity::write_csharp(&Sim::new(scene), joints)
}

fn refusal(path: &Path, cause: &str) -> String {
    format!("{}: {}", path.display(), shortened(cause, 600))
}
