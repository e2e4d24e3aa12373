//! Triangle meshes and heightfields.

mod contact;
mod files;
mod quarry;

use derrick::{Scene, SceneError, Sim};
use tempfile::TempDir;

use crate::near;
use crate::support::*;

type Faces = Vec<[DVec3; 3]>;

/// A square out to `reach` each way, with every triangle on its own.
fn sheet(reach: f64, cells: u32, height: impl Fn(f64, f64) -> f64) -> Faces {
    let corner = |i: u32, j: u32| {
        let [x, z] = [i, j].map(|index| reach * (2.0 * f64::from(index) / f64::from(cells) - 1.0));
        dvec3(x, height(x, z), z)
    };
    let squares = (0..cells * cells).map(|index| (index / cells, index % cells));
    squares
        .flat_map(|(i, j)| {
            [
                [corner(i, j), corner(i, j + 1), corner(i + 1, j + 1)],
                [corner(i, j), corner(i + 1, j + 1), corner(i + 1, j)],
            ]
        })
        .collect()
}

/// The closed surface of the cubes of this `edge` (m) whose least corners, counted in edges, pass `is_solid`.
fn solid(edge: f64, is_solid: impl Fn([i32; 3]) -> bool) -> Faces {
    let mut faces = Vec::new();
    for cell in (0..16 * 16 * 16)
        .map(|index| glam::ivec3(index % 16, index / 16 % 16, index / 256) - 8)
        .filter(|cell| is_solid(cell.to_array()))
    {
        for (axis, side) in (0..6).map(|index| (index % 3, index as i32 / 3)) {
            let [out, u, v] = [0, 1, 2].map(|turn| glam::IVec3::AXES[(axis + turn) % 3]);
            let [a, b, c, d] =
                [glam::IVec3::ZERO, u, u + v, v].map(|corner| (cell + out * side + corner).as_dvec3() * edge);
            if !is_solid((cell + out * (2 * side - 1)).to_array()) {
                faces.extend(if side == 1 { [[a, b, c], [a, c, d]] } else { [[a, c, b], [a, d, c]] });
            }
        }
    }
    faces
}

/// It is 0.6 m wide and 0.5 m high, with walls of 0.1 m, and holds 116 litres of material.
fn cup() -> Faces {
    solid(0.1, |[x, y, z]| {
        (-3..3).contains(&x)
            && (0..5).contains(&y)
            && (-3..3).contains(&z)
            && (y == 0 || [x, z].iter().any(|own| [-3, 2].contains(own)))
    })
}

fn obj(faces: &Faces) -> Vec<u8> {
    let vertices = faces.iter().flatten().map(|at| format!("v {} {} {}\n", at.x, at.y, at.z));
    vertices
        .chain((0..faces.len()).map(|index| format!("f {} {} {}\n", 3 * index + 1, 3 * index + 2, 3 * index + 3)))
        .collect::<String>()
        .into()
}

fn mesh(name: &str, file: &str, position: DVec3, keys: &str) -> String {
    body(name, &format!("type = 'mesh', file = '{file}'"), position, keys)
}

fn fixed(file: &str, keys: &str) -> String {
    mesh("floor", file, DVec3::ZERO, &format!("kind = 'static'; {keys}"))
}

/// A scratch folder in which scenes can be opened.
struct Folder(TempDir);

impl Folder {
    fn with(files: &[(&str, Vec<u8>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, bytes) in files {
            std::fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            std::fs::write(folder.path().join(name), bytes).unwrap();
        }
        Self(folder)
    }

    fn open(&self, parts: &[String]) -> Result<Scene, SceneError> {
        let path = self.0.path().join("scene.toml");
        std::fs::write(&path, format!("world.sleep = false\n{}", parts.concat())).unwrap();
        Scene::open(path)
    }

    fn start(&self, parts: &[String]) -> Sim {
        Sim::new(&self.open(parts).unwrap_or_else(|error| panic!("{error}")))
    }
}
