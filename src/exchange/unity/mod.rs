//! Unity's prefabs and scenes, as text. Unity is left-handed, so Z is mirrored on the way in and on the way out.
//!
//! In: `yaml` parses one object, `component` splits a file into objects, `project` finds the files that they name, and `prefabs`
//! expands nested ones. `hierarchy` places the game objects, from which `bodies`, `colliders`, `joints_in`, `articulation` and
//! `wheels` make the scene. Out: `configurable` has a joint's fields, which `prefab_out` and `csharp` write.

mod articulation;
mod bodies;
mod colliders;
mod component;
mod configurable;
mod csharp;
mod hierarchy;
mod joints_in;
mod mesh;
mod prefab_out;
mod prefabs;
mod project;
mod wheels;
mod yaml;

use std::fmt::Write;
use std::path::Path;

use glam::{DQuat, DVec3};

use super::draft::Draft;
use super::refusal;
use bodies::Bodies;
pub use csharp::write_csharp;
use hierarchy::Hierarchy;
pub use prefab_out::write_prefab;
use prefabs::Prefabs;
use project::Project;

/// The file that holds Unity's own meshes, and their ids in it.
const BUILT_IN: &str = "0000000000000000e000000000000000";
mod built_in {
    pub const CUBE: i64 = 10202;
    pub const CYLINDER: i64 = 10206;
    pub const SPHERE: i64 = 10207;
    pub const CAPSULE: i64 = 10208;
    pub const PLANE: i64 = 10209;
    pub const QUAD: i64 = 10210;
}

/// PhysX's slerp drive has the error sin(θ/2) and a Jacobian of ½, so with a spring it gives a quarter of what its spring and its
/// damper say, and half of its most force. These are the factors from Derrick's spring, damper and most force to Unity's.
fn slerp_factors(has_spring: bool) -> [f64; 3] {
    if has_spring { [4.0, 4.0, 2.0] } else { [1.0; 3] }
}

/// A point or a direction in the other handedness.
fn mirrored(vector: DVec3) -> DVec3 {
    vector.with_z(-vector.z)
}

fn mirrored_turn(rotation: DQuat) -> DQuat {
    DQuat::from_xyzw(-rotation.x, -rotation.y, rotation.z, rotation.w)
}

/// A string that YAML and C# both read back as `text`. It is all printable ASCII, so it is safe in a comment too.
fn quoted(text: &str) -> String {
    let mut quoted = String::from('"');
    for letter in text.chars() {
        _ = match letter {
            '"' | '\\' => write!(quoted, "\\{letter}"),
            ' '..='~' => write!(quoted, "{letter}"),
            ..='\u{ffff}' => write!(quoted, "\\u{:04X}", u32::from(letter)),
            _ => write!(quoted, "\\U{:08X}", u32::from(letter)),
        };
    }
    quoted + "\""
}

pub fn read(path: &Path) -> Result<Draft, String> {
    let (project, mut draft) = (Project::around(path), Draft::new(path));
    let components = Prefabs::new(&project).expand_file(path, &mut draft)?;
    let hierarchy = Hierarchy::of(&components, &mut draft)?;
    let is_scene = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("unity"));
    hierarchy.refusal(is_scene).map_or(Ok(()), |cause| Err(refusal(path, &cause)))?;
    let settings = project.settings(&mut draft)?;
    let mut bodies = Bodies::of(&hierarchy, &project, &settings, &mut draft)?;
    joints_in::add_joints(&hierarchy, &bodies, &mut draft)?;
    articulation::add_joints(&hierarchy, &bodies, &mut draft)?;
    wheels::add_wheels(&hierarchy, &mut bodies, &mut draft)?;
    bodies.add_to(&mut draft);
    Ok(draft)
}
