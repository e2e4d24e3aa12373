//! Models through adding, saving elsewhere, reloading and going missing.

use std::fs;
use std::path::Path;

use glam::DVec3;

use super::*;
use crate::assets::Asset;
use crate::editor::Recovery;
use crate::exchange::{ModelChoice, Target, export, import};

/// Writes a tetrahedron of `height` / 6 m³, with a material, and returns the model's path.
fn write_wedge(folder: &Path, height: u32) -> std::path::PathBuf {
    fs::create_dir_all(folder).unwrap();
    fs::write(folder.join("wedge.mtl"), "newmtl red\nKd 1 0 0\n").unwrap();
    let text = format!(
        "mtllib wedge.mtl\nv 0 0 0\nv 1 0 0\nv 0 {height} 0\nv 0 0 1\nusemtl red\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"
    );
    fs::write(folder.join("wedge.obj"), text).unwrap();
    folder.join("wedge.obj")
}

fn add(editor: &mut Editor, sim: &mut Sim, path: &Path) {
    let choice = ModelChoice { is_loose: true, ..ModelChoice::new(Asset::open(path)) };
    let place = Command::PlacePrefab { point: DVec3::ZERO, normal: DVec3::Y, visible_size: 0.0 };
    editor.apply([Command::ChooseModel(choice), place, Command::EndGesture], sim);
}

fn open_file(path: &Path) -> (Editor, Sim) {
    let document = Document::open(path).unwrap();
    let sim = Sim::new(document.scene());
    (Editor::new(document), sim)
}

fn masses(path: &Path, names: &[&str]) -> Vec<f64> {
    let sim = Sim::new(&Scene::open(path).unwrap());
    names.iter().map(|name| number(&sim, &format!("{name}.mass")).round()).collect()
}

#[test]
fn saving_copies_models_with_their_materials_and_replaces_no_file() {
    let (root, (mut editor, mut sim)) = (tempfile::tempdir().unwrap(), open("format = 1"));
    let [first, second] = ["first", "second"].map(|name| root.path().join(name));
    add(&mut editor, &mut sim, &write_wedge(&root.path().join("a"), 3));
    add(&mut editor, &mut sim, &write_wedge(&root.path().join("b"), 6));
    fs::create_dir(&first).unwrap();
    editor.save_as(&first.join("scene.toml"), &mut sim).unwrap();
    let in_the_way = write_wedge(&second.join("models"), 12);
    let before = fs::read(&in_the_way).unwrap();
    editor.save_as(&second.join("scene.toml"), &mut sim).unwrap();
    for folder in [first, second] {
        assert_eq!(masses(&folder.join("scene.toml"), &["wedge", "wedge_2"]), [500.0, 1000.0]);
        assert_eq!(Scene::open(folder.join("scene.toml")).unwrap().warnings(), [""; 0]);
    }
    assert!(
        fs::read(&in_the_way).unwrap() == before
            && editor.save_as(&editor.scene().source_files()[1], &mut sim).is_err()
    );
}

#[test]
fn a_built_in_scene_and_an_unpacked_instance_take_their_files_along() {
    let (root, (mut editor, mut sim)) =
        (tempfile::tempdir().unwrap(), open("[[instance]]\nname = 'site'\nscene = 'quarry'"));
    set(&mut editor, &mut sim, "site/skip.shapes.0.scale.y", 1.5);
    editor.save_as(&root.path().join("whole.toml"), &mut sim).unwrap();
    assert!(!root.path().join("models").exists());
    editor.apply([Command::Unpack("site".into())], &mut sim);
    editor.save_as(&root.path().join("unpacked.toml"), &mut sim).unwrap();
    assert_eq!(masses(&root.path().join("unpacked.toml"), &["site/skip"]), [450.0]);
}

#[test]
fn a_changed_model_is_reloaded_a_broken_one_stays_and_a_missing_one_has_a_stand_in() {
    let root = tempfile::tempdir().unwrap();
    let path = root.path().join("scene.toml");
    fs::write(&path, "[[body]]\nname = 'part'\nshapes = [{ type = 'mesh', file = 'wedge.obj' }]").unwrap();
    let (mut editor, mut sim) = open_file(&path);
    assert!(
        sim.visual_shapes("part")[0].is_stand_in && editor.scene().warnings()[0].contains("wedge.obj cannot be read")
    );
    set(&mut editor, &mut sim, "part.friction", 0.1);
    editor.save_as(&path, &mut sim).unwrap();
    assert!(fs::read_to_string(&path).unwrap().contains("wedge.obj") && !editor.reload_assets(&mut sim));
    for height in [3, 12] {
        write_wedge(root.path(), height);
        assert!(editor.reload_assets(&mut sim) && !editor.document().is_changed());
        assert_eq!(number(&sim, "part.mass").round(), f64::from(height) * 1000.0 / 6.0);
    }
    fs::write(root.path().join("wedge.obj"), "f 1 2 3").unwrap();
    assert!(editor.reload_assets(&mut sim) && !editor.reload_assets(&mut sim));
    assert_eq!(number(&sim, "part.mass").round(), 2000.0);
}

#[test]
fn unsaved_work_is_recovered_with_its_models_and_a_clone_shares_them() {
    let (root, (mut editor, mut sim)) = (tempfile::tempdir().unwrap(), open("format = 1"));
    add(&mut editor, &mut sim, &write_wedge(&root.path().join("a"), 3));
    let mut recovery = Recovery::new(Some(root.path().join("data")));
    recovery.back_up(editor.document()).unwrap();
    drop(recovery);
    let Recovered { document, .. } = Recovery::new(Some(root.path().join("data"))).find_recovered().unwrap();
    let recovered = Sim::new(document.scene());
    assert_eq!(number(&recovered, "wedge.mass").round(), 500.0);
    let mesh = |sim: &Sim| std::sync::Arc::as_ptr(&sim.visual_shapes("wedge")[0].shape.as_mesh().unwrap().mesh);
    assert_eq!([mesh(&sim.clone()), mesh(&recovered)], [mesh(&sim); 2]);
}

#[test]
fn the_meshes_that_an_import_has_made_are_recovered_and_saved() {
    let (root, (mut editor, mut sim)) = (tempfile::tempdir().unwrap(), open("format = 1"));
    add(&mut editor, &mut sim, &write_wedge(&root.path().join("a"), 3));
    let file = root.path().join("a.glb");
    fs::write(&file, export(editor.scene(), "a", Target::Glb).unwrap().result).unwrap();
    let imported = import(&file, Default::default()).unwrap().result;
    fs::remove_file(file).unwrap();
    let mut recovery = Recovery::new(Some(root.path().join("data")));
    recovery.back_up(&Document::recovered(imported, "a".into(), None)).unwrap();
    drop(recovery);
    let Recovered { mut document, .. } = Recovery::new(Some(root.path().join("data"))).find_recovered().unwrap();
    document.save_as(&root.path().join("saved.toml")).unwrap();
    let saved = Sim::new(&Scene::open(root.path().join("saved.toml")).unwrap());
    assert_eq!(saved.visual_shapes("wedge")[0].shape.mass_properties().mass, 0.5);
}
