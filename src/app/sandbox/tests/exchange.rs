//! Opening, importing and exporting other programs' files in the window.

use std::path::Path;

use super::*;
use crate::app::panels::Request;
use crate::editor::Command::PlacePrefab;

const ARM: &str = r#"<robot name="arm"><link name="base"><inertial><mass value="0"/></inertial>
<collision><geometry><box size="1 1 1"/></geometry></collision></link>
<link name="boom"><collision><origin xyz="0 0 1"/><geometry><mesh filename="t.obj"/></geometry></collision></link>
<joint name="slew" type="revolute"><parent link="base"/><child link="boom"/><axis xyz="0 0 1"/>
<limit lower="-1" upper="3" effort="1e6" velocity="9"/></joint><gazebo/></robot>"#;

fn folder_with_arm() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("arm.urdf"), ARM).unwrap();
    fs::write(folder.path().join("t.obj"), "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n")
        .unwrap();
    folder
}

fn choose<'a>(app: &'a mut App, purpose: Purpose, path: &Path) -> &'a mut App {
    app.0.state_mut().with_files(|files, session| files.use_path(purpose, path, false, session));
    app.settle()
}

#[test]
fn an_opened_robot_has_a_report_a_floor_and_a_slider_and_its_joint_is_copied_for_unity() {
    let (folder, mut app) = (folder_with_arm(), App::new());
    assert!(choose(&mut app, Purpose::Open, &folder.path().join("arm.urdf")).shows("<gazebo>"));
    app.0.key_press(egui::Key::Enter);
    assert_eq!(app.settle().value("floor.position.y"), "-1");
    // A click in the middle of the slider asks for the middle of the range.
    let angle: f64 = app.click(Role::Slider, "slew").steps(60).value("slew.angles.x").parse().unwrap();
    assert!((angle - 1_f64.to_degrees()).abs() < 3.0, "{angle}");
    app.0.state_mut().apply(Request::Inspect { name: "slew".into(), toggles: false });
    assert!(app.settle().press("Copy for Unity").shows("Copied as C#"));
}

#[test]
fn an_import_is_an_instance_that_gets_its_files_when_the_scene_is_saved() {
    let (folder, elsewhere, mut app) = (folder_with_arm(), tempfile::tempdir().unwrap(), App::of(Document::blank()));
    choose(&mut app, Purpose::Import, &folder.path().join("arm.urdf")).press("Close");
    let place = PlacePrefab { point: glam::DVec3::X * 9.0, normal: glam::DVec3::Y, visible_size: 0.0 };
    app.0.state_mut().apply(Request::Edit(place));
    let (mass, path) = (app.settle().value("arm/boom.mass"), elsewhere.path().join("mine.toml"));
    choose(&mut app, Purpose::Save, &path);
    drop(folder);
    let saved = Scene::open(&path).unwrap();
    assert_eq!(saved.instance("arm").unwrap().scene, "arm-imported.toml");
    assert_eq!(crate::sim::Sim::new(&saved).get("arm/boom.mass").unwrap().to_string(), mass);
}

#[test]
fn the_scene_and_the_timeline_are_exported_and_a_file_is_replaced_only_on_request() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
    app.steps(30);
    for (purpose, name, file) in
        [(Purpose::Prefab, "a", "a.prefab"), (Purpose::Gltf, "a", "a.glb"), (Purpose::Animation, "b.gltf", "b.gltf")]
    {
        choose(&mut app, purpose, &folder.path().join(name)).0.key_press(egui::Key::Escape);
        assert!(folder.path().join(file).is_file());
        assert!(choose(app.settle(), purpose, &folder.path().join(name)).shows("Replace this file?"));
        app.press("Cancel");
    }
    assert!(fs::read_to_string(folder.path().join("b.gltf")).unwrap().contains("\"translation\""));
}
