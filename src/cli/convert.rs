//! `derrick import` and `derrick export`.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use clap::Args;

use super::failure::{Failure, refuse_if_any};
use super::interrupt::Interrupt;
use super::progress::Progress;
use super::run::{SCENE_HELP, parse_seconds, step};
use crate::exchange::{self, Converted, Foreign, Recording, RobotOptions, Target};
use crate::output::{is_same_file, refuse_inputs, write_atomically};
use crate::scene::{Scene, why_unwritable};
use crate::sim::Sim;

#[derive(Args)]
pub struct ImportOptions {
    /// A URDF robot, a Unity .prefab or .unity, a glTF or GLB, or an OBJ, STL or DAE model
    file: PathBuf,
    /// The scene to write. Its meshes and textures are copied below its folder
    #[arg(long, value_name = "SCENE.toml")]
    output: PathBuf,
    /// Make a robot's root link static
    #[arg(long)]
    fixed: bool,
    /// Give a robot's joints no servos
    #[arg(long)]
    limp: bool,
}

#[derive(Args)]
pub struct ExportOptions {
    #[arg(help = SCENE_HELP)]
    scene: PathBuf,
    /// The file to write: .glb or .gltf, or .prefab for Unity
    #[arg(long, value_name = "FILE")]
    output: PathBuf,
    /// Simulate this long, and write the motion as a glTF animation in place of the physics
    #[arg(long, value_name = "S", allow_negative_numbers = true, value_parser = parse_seconds)]
    seconds: Option<f64>,
}

pub fn import(options: &ImportOptions) -> Result<(), Failure> {
    let (file, output) = (&options.file, &options.output);
    if is_same_file(file, output) || Foreign::of(output).is_some() {
        return Err(cannot_write(output, "an import writes a scene, so give it a name of its own that ends in .toml"));
    } else if (options.fixed || options.limp) && Foreign::of(file) != Some(Foreign::Urdf) {
        return Err(Failure::Usage("--fixed and --limp are for URDF robots".into()));
    }
    let Converted { result, notes } =
        exchange::import(file, RobotOptions { is_fixed: options.fixed, is_limp: options.limp })
            .map_err(Failure::Refused)?;
    refuse_inputs(output, &result).map_err(Failure::Refused)?;
    let path = std::path::absolute(output).map_err(|error| cannot_write(output, &why_unwritable(&error)))?;
    if !path.parent().is_some_and(Path::is_dir) {
        return Err(cannot_write(output, "its folder does not exist"));
    }
    write(output, result.written_for(Some(&path))?.text().as_bytes(), &notes)
}

pub fn export(options: &ExportOptions) -> Result<(), Failure> {
    let output = &options.output;
    let target =
        Target::of(output).map_err(|cause| Failure::Usage(format!("--output {}: {cause}", output.display())))?;
    if options.seconds.is_some() && target == Target::Prefab {
        return Err(Failure::Usage("--seconds makes a glTF animation, so --output should end in .glb or .gltf".into()));
    } else if is_same_file(&options.scene, output) {
        return Err(cannot_write(output, "it is the file that the scene is read from"));
    }
    let (scene, mut failures) = (open_scene(&options.scene, false)?, Vec::new());
    refuse_inputs(output, &scene).map_err(Failure::Refused)?;
    let Converted { result, notes } = match options.seconds {
        Some(seconds) => record(&scene, seconds, &mut failures)?.into_file(target),
        None => exchange::export(&scene, &output.file_stem().unwrap_or_default().to_string_lossy(), target),
    }
    .map_err(|cause| cannot_write(output, &cause))?;
    write(output, &result, &notes)?;
    refuse_if_any(&failures)
}

/// A scene file, a built-in scene, or another program's scene. That gets a floor, as in the window, if it `needs_floor`.
pub fn open_scene(path: &Path, needs_floor: bool) -> Result<Scene, Failure> {
    let imported = path.is_file().then(|| exchange::import_scene(path, RobotOptions::default())).transpose();
    let Some(Converted { mut result, notes }) = imported.map_err(Failure::Refused)?.flatten() else {
        return Ok(Scene::open(path)?);
    };
    print_notes(&notes);
    if needs_floor {
        exchange::stand_on_floor(&mut result);
    }
    Ok(result)
}

fn record(scene: &Scene, seconds: f64, failures: &mut Vec<String>) -> Result<Recording, Failure> {
    let (mut sim, mut recording) = (Sim::new(scene), Recording::default());
    let (interrupt, mut progress) = (Interrupt::watch(), Progress::new(seconds, false));
    loop {
        recording.add_frame(&sim).map_err(Failure::Refused)?;
        if sim.has_reached(seconds) {
            return Ok(recording);
        } else if interrupt.has_come() {
            return Err(Failure::interrupted_at(sim.time()));
        }
        step(&mut sim, failures);
        progress.show(sim.time());
    }
}

fn write(path: &Path, bytes: &[u8], notes: &[String]) -> Result<(), Failure> {
    write_atomically(path, bytes).map_err(|error| cannot_write(path, &why_unwritable(&error)))?;
    print_notes(notes);
    _ = writeln!(
        io::stderr(),
        "Wrote {}.{}",
        path.display(),
        if notes.is_empty() { " Nothing was dropped or approximated." } else { "" }
    );
    Ok(())
}

fn print_notes(notes: &[String]) {
    notes.iter().for_each(|note| _ = writeln!(io::stderr(), "note: {note}"));
}

fn cannot_write(path: &Path, cause: &str) -> Failure {
    Failure::Refused(format!("{}: cannot be written: {cause}", path.display()))
}
