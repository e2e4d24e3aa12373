use std::path::Path;

use glam::DVec3;

use super::*;
use crate::editor::edits::transform::transform;
use crate::geometry::Pose;

const LAMP: &str =
    "[[body]]\nname = 'lamp'\nposition = [1, 3, 0]\nmass = 2\nshapes = [{ type = 'sphere', radius = 0.1 }]
[[rope]]\nname = 'cord'\nbody = 'lamp'\nconnected_anchor = [1, 5, 0]
[[joint]]\nname = 'guide'\ntype = 'slider'\nconnected_body = 'lamp'\nanchor = [1, 3, 0]\naxis = [0, 1, 0]
[[control]]\nname = 'wind'\nkeys = ['R']\noutputs = [{ path = 'cord.winch.speed' }]
[[script]]\nname = 'sign'\nsource = 'function on_step() show(get(\"lamp.mass\")) end'\n";
const ROOM: &str = "[[instance]]\nname = 'one'\nscene = 'lamp.toml'
[[instance]]\nname = 'two'\nscene = 'lamp.toml'\nposition = [0, 0, 2]\nrotation = [0, 40, 0]\nset = { 'lamp.mass' = 7 }\n";
const MAIN: &str =
    "format = 1\n[[instance]]\nname = 'it'\nscene = 'lamp.toml'\nposition = [10, 0, 0]\nrotation = [0, 90, 0]
[[instance]]\nname = 'room'\nscene = 'room.toml'\nposition = [0, 0, 9]\nrotation = [0, 25, 0]\n";

fn open_in(folder: &Path) -> (Editor, Sim) {
    for (name, text) in [("lamp.toml", LAMP), ("room.toml", ROOM), ("main.toml", MAIN)] {
        std::fs::write(folder.join(name), text).unwrap();
    }
    let document = Document::open(&folder.join("main.toml")).unwrap();
    let sim = Sim::new(document.scene());
    (Editor::new(document), sim)
}

fn overrides(editor: &Editor, name: &str) -> String {
    editor.scene().value(&Subject::Object(name.into())).entry("set").to_string()
}

/// Saves, and returns the text. The file must hold the same scene.
fn save(editor: &mut Editor, sim: &mut Sim, path: &Path) -> String {
    editor.save_as(path, sim).unwrap();
    assert!(Scene::open(path).unwrap() == *editor.scene());
    std::fs::read_to_string(path).unwrap()
}

#[test]
fn any_run_of_edits_saves_with_its_instances_and_is_undone() {
    for seed in 0..30 {
        let (folder, mut random) = (tempfile::tempdir().unwrap(), Rng::with_seed(seed));
        let (mut editor, mut sim) = open_in(folder.path());
        let original = editor.scene().clone();
        for _ in 0..60 {
            edit_at_random(&mut editor, &mut sim, &mut random);
            sim.step();
        }
        let edited = editor.scene().clone();
        save(&mut editor, &mut sim, &folder.path().join("main.toml"));
        assert!(*editor.scene() == edited, "seed {seed}");
        while editor.can(Action::Undo) {
            editor.run(Action::Undo, &mut sim);
        }
        assert!(*editor.scene() == original, "seed {seed}");
    }
}

#[test]
fn an_edit_of_a_member_is_an_override_in_the_instances_own_frame_until_it_is_reverted() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    let original = editor.scene().clone();
    set(&mut editor, &mut sim, "it/cord.connected_anchor", [10.0, 6.0, -2.0]);
    set(&mut editor, &mut sim, "it/lamp.shapes.0.radius", 0.2);
    set(&mut editor, &mut sim, "room/two/lamp.mass", 8.0);
    assert_eq!(overrides(&editor, "it"), "{ cord.connected_anchor = [2, 6, 0], lamp.shapes.0.radius = 0.2 }");
    assert!(save(&mut editor, &mut sim, &folder.path().join("main.toml")).contains("set = { \"two/lamp.mass\" = 8 }"));
    set(&mut editor, &mut sim, "room/two/lamp.mass", 7.0);
    editor.apply(["it/cord", "it/lamp.shapes"].map(|path| Command::Revert(path.into())), &mut sim);
    assert!(*editor.scene() == original && number(&sim, "it/lamp.shapes.0.radius") == 0.1);
    assert!(!save(&mut editor, &mut sim, &folder.path().join("main.toml")).contains("set"));
}

#[test]
fn what_an_override_cannot_say_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    for (name, key, value, cause) in [
        ("it/lamp", "name", "bulb".into(), "unpack"),
        ("it/lamp", "mass", Value::Absent, "not unset"),
        ("it/cord", "body", "room/one/lamp".into(), "cannot refer"),
        ("it", "name", "room/it".into(), "not free"),
        ("it", "scene", "nothing".into(), "no such file"),
    ] {
        let error = edit(&mut editor, &mut sim, |scene| scene.assign(&Subject::Object(name.into()), key, &value));
        assert!(error.unwrap_err().to_string().contains(cause) && !editor.document.is_changed(), "{name}.{key}");
    }
}

#[test]
fn a_deleted_member_is_left_out_and_can_be_restored() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    let original = editor.scene().clone();
    for name in ["one", "two/lamp"] {
        editor.select(&format!("room/{name}"), false);
        editor.run(Action::Delete, &mut sim);
    }
    assert_eq!(editor.scene().instance("room").unwrap().without, ["one", "two/lamp"]);
    assert!(!editor.scene().has("room/two/wind") && overrides(&editor, "room") == "{  }");
    editor.apply(["room/one", "room/two/lamp"].map(|path| Command::Revert(path.into())), &mut sim);
    assert!(*editor.scene() == original && sim.find_body("room/two/lamp").is_some());
}

#[test]
fn an_instance_is_moved_renamed_copied_and_deleted_whole() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    let shift = Pose { position: DVec3::Y, ..Pose::IDENTITY };
    let names = ["it", "it/lamp", "room/one"].map(String::from);
    edit(&mut editor, &mut sim, |scene| {
        transform(scene, &names, shift);
        Ok(())
    })
    .unwrap();
    assert_eq!([overrides(&editor, "it"), overrides(&editor, "room")], ["{  }", "{ one.position = [0, 1, 0] }"]);
    editor.select("it", false);
    set(&mut editor, &mut sim, "it.name", "lone");
    let before = editor.scene().clone();
    editor.run(Action::Duplicate, &mut sim);
    set(&mut editor, &mut sim, "lone_2/lamp.mass", 5.0);
    sim.run_until(1.0);
    assert!(editor.selection == ["lone_2"] && sim.shown_lines().filter(|line| line.starts_with('5')).count() == 1);
    for name in ["lone", "lone_2", "room/one"] {
        assert!((number(&sim, &format!("{name}/lamp.position.y")) - 4.0).abs() < 1e-4, "{name}");
    }
    editor.run(Action::Delete, &mut sim);
    assert!(*editor.scene() == before);
}

#[test]
fn a_built_in_machine_leaves_nothing_behind_and_runs_the_same_unpacked() {
    let (mut editor, mut sim) = open("format = 1");
    let place = Command::PlacePrefab { point: DVec3::ZERO, normal: DVec3::Y, visible_size: 0.0 };
    editor.apply([Command::ChoosePrefab(GROUPS[3].1[0]), place], &mut sim);
    assert!(editor.selection == ["truck"]);
    let mut packed = Sim::new(editor.scene());
    editor.run(Action::Unpack, &mut sim);
    let mut unpacked = Sim::new(&editor.scene().written_for(None).unwrap());
    [&mut packed, &mut unpacked].into_iter().for_each(|sim| sim.run_until(0.5));
    assert!(packed.hash() == unpacked.hash() && editor.scene().instance("truck").is_none());
    editor.run(Action::Undo, &mut sim);
    editor.select("truck", false);
    editor.run(Action::Delete, &mut sim);
    assert!(editor.scene().objects.is_empty() && sim.scene().objects.is_empty());
}

#[test]
fn a_changed_file_is_reloaded_under_the_overrides_and_a_broken_one_is_reported_once() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    let mut rewrite = |text: &str, hours: u64| {
        let path = folder.path().join("lamp.toml");
        std::fs::write(&path, text).unwrap();
        let later = std::time::SystemTime::now() + std::time::Duration::from_secs(3600 * hours);
        std::fs::File::options().write(true).open(path).unwrap().set_modified(later).unwrap();
        assert!(
            editor.reload_instances(&mut sim) && !editor.reload_instances(&mut sim) && !editor.document.is_changed()
        );
        (
            editor.take_notice().unwrap().text,
            ["it", "room/one", "room/two"].map(|name| number(&sim, &format!("{name}/lamp.mass"))),
        )
    };
    assert_eq!(rewrite(&LAMP.replace("mass = 2", "mass = 3"), 1).1, [3.0, 3.0, 7.0]);
    let (notice, masses) = rewrite(&LAMP.replace("mass = 2", "mas = 4"), 2);
    assert!(notice.contains("lamp.toml:4: unknown key") && masses == [3.0, 3.0, 7.0], "{notice}");
}

#[test]
fn saving_elsewhere_keeps_the_tie_to_each_file_that_is_still_there() {
    let folder = tempfile::tempdir().unwrap();
    let (mut editor, mut sim) = open_in(folder.path());
    std::fs::create_dir(folder.path().join("below")).unwrap();
    std::fs::remove_file(folder.path().join("room.toml")).unwrap();
    let text = save(&mut editor, &mut sim, &folder.path().join("below/main.toml"));
    assert!(
        text.contains("\"../lamp.toml\"") && !text.contains("room.toml") && text.contains("room/two/cord"),
        "{text}"
    );
    assert!(editor.save_as(&folder.path().join("lamp.toml"), &mut sim).unwrap_err().contains("would replace"));
}
