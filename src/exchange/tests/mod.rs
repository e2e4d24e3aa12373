//! Conversions through real files, against closed forms.

mod animation;
mod damaged;
mod gltf;
mod round_trip;
mod unity;
mod urdf;

use std::fs;
use std::path::PathBuf;

use glam::{DQuat, DVec3};
use tempfile::TempDir;

use super::{Converted, RobotOptions, Target, export, import};
use crate::scene::Scene;
use crate::sim::Sim;

const G: f64 = 9.81;
const TETRAHEDRON: &str = "v 0 0 0\nv 1 0 0\nv 0 2 0\nv 0 0 3\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n";

/// A folder of files, of which the first is the one to import.
struct Files(TempDir, PathBuf);

impl Files {
    fn of(files: &[(&str, impl AsRef<[u8]>)]) -> Self {
        let folder = tempfile::tempdir().unwrap();
        for (name, contents) in files {
            fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
            fs::write(folder.path().join(name), contents).unwrap();
        }
        let first = folder.path().join(files[0].0);
        Self(folder, first)
    }

    /// The scene as it opens once it has been saved in another folder, and the notes.
    fn import_with(&self, options: RobotOptions) -> (Scene, String) {
        let Converted { result, notes } = import(&self.1, options).unwrap_or_else(|error| panic!("{error}"));
        let path = self.0.path().join("saved/scene.toml");
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, result.written_for(Some(&path)).unwrap().text()).unwrap();
        (Scene::open(&path).unwrap(), notes.join("\n"))
    }

    fn import(&self) -> (Scene, String) {
        self.import_with(RobotOptions::default())
    }

    fn refusal(&self) -> String {
        import(&self.1, RobotOptions::default()).err().expect("it is refused")
    }
}

/// The scene after an export and an import, with the notes of the export.
fn through(scene: &Scene, name: &str) -> (Scene, String) {
    let Converted { result, notes } = export(scene, "machine", Target::of(name.as_ref()).unwrap()).unwrap();
    (Files::of(&[(name, result)]).import().0, notes.join("\n"))
}

fn after(seconds: f64, scene: &Scene) -> Sim {
    let mut sim = Sim::new(scene);
    sim.set("world.sleep", false).unwrap();
    sim.run_until(seconds);
    sim
}

fn number(sim: &Sim, path: &str) -> f64 {
    sim.get(path).unwrap().number().unwrap()
}

fn vector(sim: &Sim, path: &str) -> DVec3 {
    sim.get(path).unwrap().numbers().unwrap().into()
}

fn rotation(sim: &Sim, body: &str) -> DQuat {
    DQuat::from_array(sim.get(&format!("{body}.rotation")).unwrap().numbers().unwrap())
}

#[track_caller]
fn assert_near(got: f64, want: f64, tolerance: f64) {
    assert!((got - want).abs() <= tolerance, "{got} is not {want} ± {tolerance}");
}

#[track_caller]
fn assert_at(got: DVec3, want: [f64; 3], tolerance: f64) {
    assert!(got.distance(want.into()) <= tolerance, "{got} is not {want:?} ± {tolerance}");
}

#[track_caller]
fn assert_says(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "{part:?} is not in:\n{text}"));
}
