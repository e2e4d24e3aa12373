//! The panels, worked through their labels with no window.

mod exchange;
mod inspecting;
mod inspector;
mod layout;
mod machines;
mod models;
mod playing;
mod settings;

use std::fs;

use egui::{Key, Modifiers, Role};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use winit::keyboard::KeyCode;

use super::Sandbox;
use crate::app::files::{Files, Purpose};
use crate::app::input::Command;
use crate::app::storage::Folders;
use crate::editor::{Action, Document, theme};
use crate::scene::{BUILT_IN, Scene};

const SCENE: &str = "[[body]]\nname = 'arm'\nshapes = [{ type = 'box', size = [1, 1, 1] }]
[[body]]\nname = 'ball'\nposition = [3, 0, 0]\nshapes = [{ type = 'sphere', radius = 0.5 }]
[[joint]]\nname = 'pivot'\ntype = 'hinge'\nconnected_body = 'arm'\n";

struct App(Harness<'static, Sandbox>);

impl App {
    fn of(document: Document) -> Self {
        Self::sized(Sandbox::new(document, Folders::default()), [1280.0, 720.0])
    }

    fn built_in(name: &str) -> Self {
        Self::of(Document::new(Scene::built_in(name).unwrap(), "test".into(), None))
    }

    fn sized(sandbox: Sandbox, size: [f32; 2]) -> Self {
        let harness =
            Harness::builder().with_size(size).build_ui_state(|ui, sandbox: &mut Sandbox| sandbox.show(ui), sandbox);
        theme::install(&harness.ctx);
        let mut app = Self(harness);
        app.settle();
        app
    }

    fn new() -> Self {
        Self::of(Document::new(Scene::parse(SCENE).unwrap(), "test".into(), None))
    }

    /// Draws a few frames, and waits for any file that is being read or made.
    fn settle(&mut self) -> &mut Self {
        self.0.run_steps(2);
        while matches!(self.0.state().files.question(), Some(crate::app::files::Question::Working { .. })) {
            self.0.state_mut().poll_files();
            std::thread::yield_now();
        }
        self.0.run_steps(2);
        self
    }

    fn click(&mut self, role: Role, label: &str) -> &mut Self {
        self.0.get_by_role_and_label(role, label).scroll_to_me();
        self.settle().0.get_by_role_and_label(role, label).click();
        self.settle()
    }

    fn press(&mut self, label: &str) -> &mut Self {
        self.click(Role::Button, label)
    }

    fn enter(&mut self, role: Role, label: &str, text: &str) -> &mut Self {
        self.click(role, label).0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(egui::Event::Text(text.into()));
        self.settle().0.key_press(Key::Enter);
        self.settle()
    }

    fn run(&mut self, command: Command) -> &mut Self {
        self.0.state_mut().run(command);
        self.settle()
    }

    fn select(&mut self, name: &str) -> &mut Self {
        self.0.state_mut().session.edit(|editor, _| editor.select(name, false));
        self
    }

    /// Steps the simulation alone, with no keys and no timeline.
    fn run_until(&mut self, time: f64) {
        self.0.state_mut().session.edit(|_, sim| sim.run_until(time));
    }

    fn use_path(&mut self, purpose: Purpose, path: &std::path::Path, may_replace: bool) {
        self.0.state_mut().with_files(|files, session| files.use_path(purpose, path, may_replace, session));
    }

    fn shows(&self, text: &str) -> bool {
        self.0.query_all_by_label_contains(text).next().is_some()
    }

    fn value(&self, path: &str) -> String {
        self.0.state().session.sim().get(path).unwrap().to_string()
    }
}

#[test]
fn the_outliner_searches_and_selects_and_the_inspector_edits_all_selected() {
    let mut app = App::new();
    app.press("arm").0.get_by_label("ball").click_modifiers(Modifiers::COMMAND);
    app.settle().enter(Role::SpinButton, "friction", "0,25");
    assert_eq!([app.value("arm.friction"), app.value("ball.friction")], ["0.25"; 2]);
    app.enter(Role::SpinButton, "position.y", "2");
    assert_eq!(
        ["arm.position", "ball.position", "pivot.anchor"].map(|path| app.value(path)),
        ["[0, 2, 0]", "[3, 2, 0]", "[0, 2, 0]"]
    );
    app.press("Undo").press("Undo");
    assert_eq!([app.value("arm.friction"), app.value("ball.friction")], ["0.6"; 2]);
    assert!(!app.press("– Joints (1)").shows("pivot") && app.press("+ Joints (1)").shows("pivot"));
    app.enter(Role::TextInput, "Search", "PIV");
    assert!(app.shows("pivot") && !app.shows("Bodies"));
    assert!(app.enter(Role::TextInput, "Search", "bal").shows("Bodies (1)"));
    assert!(!app.run(Command::Edit(Action::Delete)).shows("Bodies"));
}

#[test]
fn a_bad_value_is_refused_in_place_with_the_reason() {
    let mut app = App::new();
    app.press("arm").enter(Role::SpinButton, "restitution", "7");
    assert!(app.shows("restitution must be from 0 to 1, not 7"));
    app.enter(Role::SpinButton, "position.y", "abc");
    assert!(app.shows("must be a number, not \"abc\""));
    app.enter(Role::TextInput, "name", "ball");
    assert!(app.shows("is used twice") && !app.0.state().session.document().is_changed());
    app.enter(Role::TextInput, "name", "boom");
    assert!(
        app.value("pivot.connected_body") == "\"boom\""
            && app.0.state().view().editor().selection[..] == ["boom"]
            && !app.shows("twice")
    );
}

#[test]
fn a_click_in_the_outliner_that_ends_a_rename_selects_by_the_new_name() {
    let mut app = App::new();
    app.press("arm").click(Role::TextInput, "name").0.event(egui::Event::Text("s".into()));
    app.settle().0.get_by_label("ball").click_modifiers(Modifiers::COMMAND);
    assert_eq!(app.settle().0.state().view().editor().selection[..], ["arms", "ball"]);
}

#[test]
fn a_scenes_warning_is_shown_when_it_opens() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("cradle.toml"), "").unwrap();
    fs::write(folder.path().join("main.toml"), "include = ['cradle']").unwrap();
    let mut app = App::new();
    app.0.state_mut().open(&folder.path().join("main.toml"));
    assert!(app.settle().shows("cradle.toml"));
}

#[test]
fn the_top_bar_says_that_a_run_is_not_accurate_until_it_is_reset() {
    let copies =
        "[[script]]\nname = 'maker'\nsource = 'function on_begin_play() for i = 1, 60 do spawn(\"ball\") end end'";
    let mut app = App::of(Document::new(Scene::parse(&format!("{SCENE}{copies}")).unwrap(), "test".into(), None));
    (0..3).for_each(|_| _ = app.run(Command::Step));
    assert!(app.shows("Not accurate"));
    assert!(!app.run(Command::Reset).shows("Not accurate"));
}

#[test]
fn a_shape_changes_type_and_a_drive_gets_keys() {
    let mut app = App::new();
    app.press("arm").click(Role::ComboBox, "shapes.0.type").press("cylinder");
    assert_eq!(app.value("arm.shapes.0.radius"), "0.5");
    app.press("pivot").click(Role::DisclosureTriangle, "Now").press("Bind keys").press("Position");
    let sandbox = app.0.state_mut();
    sandbox.with_keyboard(|keys| keys.press(KeyCode::ArrowUp));
    (0..72).for_each(|_| sandbox.run(Command::Step));
    // 20°/s, less half of the 0.4 s ramp.
    assert!((app.value("pivot.angles.x").parse::<f64>().unwrap() - 20.0).abs() < 0.5);
}

#[test]
fn a_material_is_one_click_and_one_undo() {
    let mut app = App::new();
    app.press("arm").0.get_all_by_label("Steel").next().unwrap().click();
    assert_eq!(["arm.mass", "arm.friction"].map(|path| app.settle().value(path)), ["7850", "0.5"]);
    assert_eq!(app.press("Undo").value("arm.mass"), "1000");
}

#[test]
fn two_joints_are_coupled_from_the_outliner_by_their_teeth() {
    let axle = "[[joint]]\nname = 'axle'\ntype = 'hinge'\nconnected_body = 'ball'\nanchor = [3, 0, 0]";
    let mut app = App::of(Document::new(Scene::parse(&format!("{SCENE}{axle}")).unwrap(), "test".into(), None));
    app.0.get_by_value("hinge").click();
    app.settle().press("gears").press("pivot").press("axle");
    app.enter(Role::SpinButton, "Second gear", "55").press("Couple");
    assert_eq!(["0", "1"].map(|term| app.value(&format!("gears.terms.{term}.factor"))), ["20", "55"]);
}

#[test]
fn cues_and_scripts_are_added_and_edited() {
    let mut app = App::new();
    assert_eq!(app.press("Add to ").0.state().session.document().undo_label(), Some("Set cues"));
    app.enter(Role::TextInput, "0.set", "ball.friction").enter(Role::TextInput, "0.to", "0.1");
    app.press("+ Add").press("Script");
    assert!(app.0.query_by_role_and_label(Role::TextInput, "source").is_some());
    app.run_until(1.1);
    assert_eq!(app.value("ball.friction"), "0.1");
}

#[test]
fn the_inspector_shows_every_kind_of_object_without_changing_it() {
    for built_in in BUILT_IN {
        let scene = Scene::built_in(built_in.name).unwrap();
        let mut app = App::of(Document::new(scene.clone(), "test".into(), None));
        let objects: Vec<_> = scene.objects.values().collect();
        for group in objects.chunk_by(|a, b| a.kind_index() == b.kind_index()) {
            app.select(group[group.len() - 1].name());
            assert!(app.settle().shows("name") && !app.0.state().session.document().is_changed());
        }
    }
}

#[test]
fn the_pyramid_is_built_again_after_a_reset_and_one_press_throws_one_ball() {
    let mut sandbox =
        Sandbox::new(Document::new(Scene::built_in("pyramid").unwrap(), "test".into(), None), Folders::default());
    for (key, balls) in [(KeyCode::Space, 1), (KeyCode::KeyW, 0)] {
        sandbox.with_keyboard(|keys| keys.press(key));
        (0..3).for_each(|_| sandbox.run(Command::Step));
        sandbox.with_keyboard(|keys| keys.release(key));
        assert_eq!(sandbox.session.sim().bodies().filter(|body| !body.is_static).count(), 2870 + balls);
        sandbox.run(Command::Reset);
    }
}

#[test]
fn unsaved_work_is_asked_about_and_a_refused_file_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, SCENE).unwrap();
    let mut app = App::of(Document::open(&path).unwrap());
    app.press("ball").run(Command::Edit(Action::Delete)).run(Command::Quit).press("Cancel");
    assert!(app.shows("Unsaved changes") && !app.0.state().files.wants_to_quit());

    fs::write(folder.path().join("bad.toml"), "\n[[body]]\nnme = 1").unwrap();
    app.run(Command::OpenByPath).enter(Role::TextInput, "Path", folder.path().join("bad.toml").to_str().unwrap());
    assert!(app.shows("bad.toml:3: unknown key") && app.0.state().session.document().name == "mine");
    app.press("Cancel").run(Command::Quit).press("Save");
    assert!(app.0.state().files.wants_to_quit() && !fs::read_to_string(&path).unwrap().contains("ball"));
}

#[test]
fn a_dialog_that_is_confirmed_after_switching_scene_writes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    for (purpose, switches) in [(Purpose::Save, true), (Purpose::Export, true), (Purpose::Save, false)] {
        fs::write(&path, "# precious").unwrap();
        let mut app = App::new();
        app.0.state_mut().with_files(|files, session| files.choose_in_dialog(purpose, &path, session));
        if switches {
            app.run(Command::New);
        }
        app.0.state_mut().poll_files();
        assert_eq!(app.settle().shows("Nothing was saved"), switches);
        assert_eq!(fs::read_to_string(&path).unwrap() == "# precious", switches);
    }
}

#[test]
fn exported_plots_replace_none_of_the_scenes_files() {
    let folder = tempfile::tempdir().unwrap();
    let main = "include = ['part.toml']\n[[script]]\nname = 'logic'\nfile = 'logic.lua'";
    let files = [("main.toml", main), ("part.toml", SCENE), ("logic.lua", "-- mine")];
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut app = App::of(Document::open(&folder.path().join("main.toml")).unwrap());
    let refuses = |app: &mut App, name: &str| {
        let (path, before) = (folder.path().join(name), fs::read(folder.path().join(name)).unwrap());
        app.use_path(Purpose::Export, &path, true);
        assert!(app.settle().shows("the scene is read from") && fs::read(path).unwrap() == before, "{name}");
        app.press("Cancel");
    };
    files.iter().for_each(|(name, _)| refuses(&mut app, name));
    app.press("ball").run(Command::Edit(Action::Delete));
    app.use_path(Purpose::Save, &folder.path().join("copy.toml"), false);
    refuses(&mut app, "copy.toml");
    refuses(app.run(Command::Edit(Action::Undo)), "copy.toml");
}

#[test]
fn a_save_into_a_missing_folder_says_so_in_words() {
    let (mut app, folder) = (App::new(), tempfile::tempdir().unwrap());
    app.use_path(Purpose::Save, &folder.path().join("missing/mine.toml"), false);
    assert!(app.settle().shows("its folder does not exist") && !app.shows("os error"));
}

#[test]
fn menus_and_titles_use_the_words_of_the_file_and_the_keyboard() {
    let mut app = App::new();
    assert!(app.press("arm").shows("Body “arm”"));
    assert!(!app.press("+ Add").press("Script").shows("Script “"));
    app.press("Impacts").click(Role::RadioButton, "Pairwise");
    assert!(app.value("world.impacts") == "\"pairwise\"" && app.shows("Impacts: pairwise"));
    app.run(Command::ShowShortcuts);
    assert!(app.shows("Step back") && !["Period", "Comma", "Minus", "Equal"].iter().any(|word| app.shows(word)));
}

#[test]
fn the_camera_moves_for_a_copy_only_if_that_is_out_of_sight() {
    for (width, moves) in [(0.5, false), (8.0, true)] {
        let scene = format!(
            "view = {{ target = [0, 0, 0], yaw = 0, distance = 12 }}
            [[body]]\nname = 'beam'\nshapes = [{{ type = 'box', size = [{width}, 1, 1] }}]"
        );
        let mut app = App::of(Document::new(Scene::parse(&scene).unwrap(), "test".into(), None));
        let eye = app.0.state().projection().viewpoint.eye;
        let sandbox = app.press("beam").run(Command::Edit(Action::Duplicate)).0.state();
        assert!(sandbox.projection().contains(&sandbox.session.selection_bounds().unwrap()));
        assert_eq!(sandbox.projection().viewpoint.eye != eye, moves);
    }
}

#[test]
fn with_the_boom_stowed_the_cab_camera_sees_the_road_ahead() {
    let mut app = App::built_in("crane-truck");
    let sandbox = app.run(Command::SwitchCamera).0.state();
    let ray = sandbox.projection().ray(sandbox.viewport.center());
    let first = sandbox.session.sim().world().cast_ray(&ray, 1e3, crate::scene::Channel::Visibility.bit(), |_| true);
    assert_eq!(sandbox.session.sim().name_of(first.unwrap().0), "ground");
}

#[test]
fn a_file_changed_on_disk_reloads_or_asks() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("mine.toml");
    fs::write(&path, SCENE).unwrap();
    let mut app = App::of(Document::open(&path).unwrap());
    let rewrite = |app: &mut App, radius: u64| {
        fs::write(&path, SCENE.replace("0.5", &radius.to_string())).unwrap();
        fs::File::options()
            .write(true)
            .open(&path)
            .unwrap()
            .set_modified(std::time::UNIX_EPOCH + std::time::Duration::from_secs(1000 * radius))
            .unwrap();
        app.0.state_mut().with_files(Files::watch);
        app.settle().value("ball.shapes.0.radius")
    };
    assert_eq!(rewrite(&mut app, 1), "1");
    assert!(rewrite(&mut app, 0) == "1" && app.shows("mine.toml:7:"));
    app.press("Close").run(Command::Save);
    assert!(app.shows("Replace this file?"));
    app.press("Cancel").press("arm").enter(Role::SpinButton, "friction", "2");
    assert_eq!(rewrite(&mut app, 2), "1");
    assert!(app.press("Reload").value("ball.shapes.0.radius") == "2" && app.value("arm.friction") == "0.6");
    assert_eq!(app.press("Undo").value("arm.friction"), "2");
}

#[test]
fn a_saved_script_file_restarts_even_a_failed_script_and_leaves_the_world_running() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, script) = (folder.path().join("scene.toml"), folder.path().join("a.lua"));
    let ball = "[[body]]\nname = 'ball'\nshapes = [{ type = 'sphere', radius = 1 }]";
    fs::write(&scene, format!("{ball}\n[[script]]\nname = 'a'\nfile = 'a.lua'")).unwrap();
    fs::write(&script, "show('first') error('broken')").unwrap();
    let mut app = App::of(Document::open(&scene).unwrap());
    app.run_until(1.0);
    app.0.state_mut().advance(0.0);
    assert!(app.settle().shows("Errors (1)") && app.shows("a.lua:1: broken"));

    fs::write(&script, "show(('%.2f'):format(get('ball.velocity.y')))").unwrap();
    app.0.state_mut().session.reload_scripts();
    app.0.state_mut().session.edit(|_, sim| sim.step());
    assert_eq!(app.0.state().session.sim().shown_lines().collect::<Vec<_>>(), ["-9.81"]);
}
