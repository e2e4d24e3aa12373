use super::*;

const TRUCK: &str = "scene = 'crane-truck'\nwithout = ['ground']";

fn app_of(text: &str) -> App {
    App::of(Document::new(Scene::parse(text).unwrap(), "test".into(), None))
}

impl App {
    /// The inputs of these controls while a key is down.
    fn inputs<const N: usize>(&mut self, key: KeyCode, controls: [&str; N]) -> [String; N] {
        self.0.state_mut().with_keyboard(|keys| keys.press(key));
        self.run(Command::Step).0.state_mut().with_keyboard(|keys| keys.release(key));
        controls.map(|name| self.value(&format!("{name}.value")))
    }
}

#[test]
fn the_keys_work_one_machine_and_tab_or_a_click_changes_it() {
    let mut app = app_of(&format!(
        "include = ['crane-truck']\n[[control]]\nname = 'horn'\nkeys = ['J']
        [[instance]]\nname = 'a'\nposition = [9, 0, 0]\n{TRUCK}\n[[instance]]\nname = 'b'\nposition = [18, 0, 0]\n{TRUCK}"
    ));
    let throttles = ["throttle", "a/throttle", "b/throttle"];
    assert_eq!(app.inputs(KeyCode::KeyW, throttles), ["1", "0", "0"]);
    assert_eq!(app.run(Command::NextMachine).inputs(KeyCode::KeyW, throttles), ["0", "1", "0"]);
    assert!(app.shows("a · Tab") && app.inputs(KeyCode::KeyJ, ["horn"]) == ["1"]);
    assert!((app.0.state().projection().viewpoint.target.x - 9.0).abs() < 1.0);
    assert_eq!(app.select("b/hook").settle().inputs(KeyCode::KeyW, throttles), ["0", "0", "1"]);
    assert_eq!(app.run(Command::NextMachine).inputs(KeyCode::KeyW, throttles), ["1", "0", "0"]);
}

#[test]
fn the_outliner_opens_an_instance_and_the_inspector_reverts_its_overrides() {
    let mut app = app_of(&format!("[[instance]]\nname = 'truck_1'\n{TRUCK}"));
    assert!(!app.shows("chassis") && app.press("Members of truck_1").shows("chassis"));
    app.press("chassis").enter(Role::SpinButton, "mass", "9000");
    assert_eq!(app.value("truck_1/chassis.mass"), "9000");
    assert!(app.press("truck_1").shows("chassis.mass = 9000"));
    assert_eq!(app.press("chassis").press("Revert truck_1/chassis.mass").value("truck_1/chassis.mass"), "8200");
    assert!(!app.0.state().session.document().is_changed());
}

#[test]
fn a_machine_that_is_made_comes_back_from_the_add_menu_as_an_instance() {
    let (folder, mut app) = (tempfile::tempdir().unwrap(), App::new());
    app.press("pivot").click(Role::DisclosureTriangle, "Now").press("Bind keys").press("Position").select("arm");
    app.use_path(Purpose::Machine, &folder.path().join("swing"), false);
    app.settle().press("+ Add").press("swing");
    let place =
        crate::editor::Command::PlacePrefab { point: glam::DVec3::Z * 5.0, normal: glam::DVec3::Y, visible_size: 0.0 };
    app.0.state_mut().apply(crate::app::panels::Request::Edit(place));
    assert_eq!([app.value("swing/arm.position"), app.value("swing/pivot.anchor")], ["[0, 0.5, 5]"; 2]);
    let scene = app.0.state().session.document().scene();
    assert!(scene.controls().count() == 2 && !scene.has("swing/ball"));
    app.use_path(Purpose::Save, &folder.path().join("yard.toml"), false);
    assert!(std::fs::read_to_string(folder.path().join("yard.toml")).unwrap().contains("scene = \"swing.toml\""));
}
