//! Play mode, the gallery, the gamepad, cameras and capture.

use egui::{Align2, Rect};
use glam::DVec3;

use super::*;
use crate::app::input::PadState;
use crate::app::panels::Request;
use crate::scene::Pad;
use crate::testing::Random;

fn sticks(sticks: [[f64; 2]; 2]) -> PadState {
    PadState { sticks, ..PadState::default() }
}

fn buttons(buttons: &[Pad]) -> PadState {
    PadState { buttons: buttons.into(), ..PadState::default() }
}

fn start(name: &str, folder: &tempfile::TempDir) -> App {
    let document = Document::new(Scene::built_in(name).unwrap(), name.into(), None);
    App::sized(Sandbox::new(document, Folders::all_in(folder.path())), [1280.0, 720.0])
}

impl App {
    /// The inputs of these controls after a step with the gamepad like this.
    fn pad<const N: usize>(&mut self, state: Option<PadState>, controls: [&str; N]) -> [f64; N] {
        self.0.state_mut().take_gamepad(state);
        self.0.state_mut().run(Command::Step);
        controls.map(|name| self.value(&format!("{name}.value")).parse().unwrap())
    }

    fn eye(&self) -> DVec3 {
        self.0.state().projection().viewpoint.eye
    }
}

#[test]
fn the_yard_opens_for_play_and_the_choice_is_remembered() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = start("yard", &folder);
    assert!(app.0.state().viewport.width() > 1260.0 && app.0.state().viewport.height() > 610.0);
    assert!(app.press("Edit  F3").shows("Bodies") && app.shows("Play  F3"));
    app.0.state_mut().save_settings();
    assert!(start("yard", &folder).shows("Bodies"));
}

#[test]
fn the_gallery_has_a_picture_of_every_scene_and_opens_it() {
    let mut app = App::new();
    app.press("Scenes");
    for scene in BUILT_IN {
        assert_eq!(image::load_from_memory(scene.picture).unwrap().width(), 320, "{}", scene.name);
        let card = app.0.get_by_role_and_label(Role::Button, scene.name).rect();
        assert!(card.right() < 1280.0 && card.bottom() < 720.0, "{}", scene.name);
    }
    assert_eq!(app.press("cradle").0.state().session.document().name, "cradle");
}

#[test]
fn the_key_list_folds_to_what_the_coach_asks_for_and_a_click_unfolds_it() {
    let mut app = App::built_in("yard");
    app.run_until(1.0);
    assert!(app.settle().shows("Outriggers") && !app.shows("Skip this job"));
    assert!(app.unfold_keys().shows("Skip this job") && !app.unfold_keys().shows("Skip this job"));
}

#[test]
fn no_label_covers_a_hook() {
    let scene = "view = { target = [0, 1, 0], yaw = 0, pitch = 0, distance = 8 }\nworld.gravity = [0, 0, 0]
        [[body]]\nname = 'crate'\nlabel = 'Lift this'\nshapes = [{ type = 'box', size = [1, 1, 1] }]
        [[body]]\nname = 'hook'\nposition = [0, 0.9, 0]\nshapes = [{ type = 'sphere', radius = 0.2 }]\n";
    for (latch, covers) in [("", true), ("[[control]]\nname = 'grab'\nlatch.body = 'hook'", false)] {
        let app = App::of(Document::new(Scene::parse(&format!("{scene}{latch}")).unwrap(), "test".into(), None));
        let corners = [-0.2, 0.2].map(|side| app.0.state().projection().project(DVec3::new(side, 0.9 + side, 0.0)));
        let hook = Rect::from_points(&corners.map(Option::unwrap));
        assert_eq!(app.places_of("Lift this")[0].0.intersects(hook), covers);
    }
}

#[test]
fn sticks_and_triggers_are_analogue_past_a_dead_zone_with_no_jump_at_its_edge() {
    let mut app = App::built_in("crane-truck");
    for (travel, input) in [(0.14, 0.0), (0.16, 1.0 / 64.0), (0.575, 0.5), (1.0, 1.0), (-0.575, -0.5)] {
        // The stick strays a little along its other axis, as a thumb makes it.
        assert_eq!(
            app.pad(Some(sticks([[-travel, 0.1], [0.0; 2]])), ["slew", "telescope", "steer"]),
            [input, 0.0, 0.0]
        );
    }
    assert_eq!(app.pad(Some(PadState { triggers: [0.04, 0.525], ..PadState::default() }), ["throttle"]), [0.5]);
    let shifted = PadState { is_shifted: true, ..sticks([[-1.0, 0.0], [0.0; 2]]) };
    assert_eq!(app.pad(Some(shifted), ["slew", "steer"]), [0.0, 1.0]);
}

#[test]
fn a_button_toggles_once_and_a_tap_between_two_steps_counts() {
    let mut app = App::built_in("crane-truck");
    let first = app.pad(Some(buttons(&[])), ["anti_sway"])[0];
    (0..3).for_each(|_| assert_eq!(app.pad(Some(buttons(&[Pad::North])), ["anti_sway"]), [1.0 - first]));
    app.0.state_mut().take_gamepad(Some(buttons(&[Pad::South])));
    assert_eq!([(); 2].map(|()| app.pad(Some(buttons(&[])), ["grab"])), [[1.0], [0.0]]);
}

#[test]
fn unplugging_lets_go_and_the_keys_work_beside_a_gamepad() {
    let mut app = App::built_in("crane-truck");
    let pushed = PadState { name: "Pad".into(), ..sticks([[-1.0, 0.0], [0.0; 2]]) };
    app.0.state_mut().with_keyboard(|keys| keys.press(KeyCode::KeyR));
    assert_eq!(app.pad(Some(pushed), ["slew", "hoist"]), [1.0, 1.0]);
    assert!(app.settle().shows("Pad is plugged in") && app.shows("L left / L right"));
    assert_eq!(app.pad(None, ["slew", "hoist"]), [0.0, 1.0]);
    assert!(app.settle().shows("Pad is unplugged"));
}

#[test]
fn the_right_stick_turns_the_camera_only_while_no_control_has_it() {
    let mut app = App::built_in("crane-truck");
    for is_shifted in [false, true] {
        let eye = app.eye();
        app.0.state_mut().take_gamepad(Some(PadState { is_shifted, ..sticks([[0.0; 2], [1.0, 0.0]]) }));
        assert_eq!(app.eye() != eye, is_shifted);
    }
}

#[test]
fn a_binding_is_changed_in_the_window_by_pushing_and_holds_in_the_next_run() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = start("crane-truck", &folder);
    app.run(Command::ShowDevices).click(Role::ComboBox, "Brake +");
    assert_eq!(app.pad(Some(buttons(&[Pad::East])), ["brake"]), [0.0]);
    app.settle().press("Close");
    let mut next = start("yard", &folder);
    assert_eq!([Pad::RightBumper, Pad::East].map(|own| next.pad(Some(buttons(&[own])), ["brake"])), [[0.0], [1.0]]);
    next.run(Command::ShowDevices).press("Default");
    assert_eq!(next.press("Close").pad(Some(buttons(&[Pad::RightBumper])), ["brake"]), [1.0]);
}

#[test]
fn analogue_input_is_replayed_exactly() {
    let (mut app, mut random) = (App::built_in("crane-truck"), Random::new(7));
    let mut hashes = Vec::new();
    for _ in 0..150 {
        let state = sticks([(); 2].map(|()| [(); 2].map(|()| random.between(-0.4, 1.0))));
        app.pad(Some(PadState { triggers: [0.0, random.between(0.0, 1.0)], ..state }), []);
        hashes.push(app.0.state().session.sim().hash());
    }
    app.0.state_mut().take_gamepad(None);
    for step in [20, 149, 77] {
        app.0.state_mut().apply(Request::Seek(f64::from(step) / 60.0));
        assert_eq!(app.0.state().session.sim().hash(), hashes[step as usize - 1]);
    }
}

#[test]
fn a_views_own_cameras_ride_on_their_bodies() {
    let view = "view.cameras = [{ name = 'On the ball', body = 'ball', position = [0, 1, 0], target = [0, 0, 5] }]";
    let mut app = App::of(Document::new(Scene::parse(&format!("{view}\n{SCENE}")).unwrap(), "test".into(), None));
    app.run_until(1.0);
    assert!(app.run(Command::Pause).run(Command::SwitchCamera).shows("On the ball"));
    assert!(app.eye().distance(DVec3::new(3.0, 1.0 - 9.81 / 2.0, 0.0)) < 0.2, "{}", app.eye());
    assert!(app.run(Command::SwitchCamera).shows("Free camera"));
}

#[test]
fn the_kept_view_is_what_the_saved_scene_opens_with() {
    let folder = tempfile::tempdir().unwrap();
    for (name, switches) in [("cradle", 0), ("crane-truck", 0), ("crane-truck", 3)] {
        let mut app = App::built_in(name);
        (0..switches).for_each(|_| _ = app.run(Command::SwitchCamera));
        app.0.state_mut().camera.turn(glam::DVec2::new(0.3, 0.05));
        app.0.state_mut().camera.zoom(0.7);
        let path = folder.path().join("kept.toml");
        app.run(Command::KeepView).use_path(Purpose::Save, &path, true);
        assert!(App::of(Document::open(&path).unwrap()).eye().distance(app.eye()) < 0.03, "{name} {switches}");
    }
}

#[test]
#[ignore = "needs a graphics driver; scripts/test runs it"]
fn screenshots_take_free_names_and_the_timeline_becomes_a_gif() {
    let folder = tempfile::tempdir().unwrap();
    let mut app = start("cradle", &folder);
    app.0.state_mut().preferences.quality = Some(crate::render::Quality::Low);
    fs::write(folder.path().join("derrick-cradle-1.png"), "mine").unwrap();
    app.run(Command::Screenshot);
    while !app.0.state_mut().poll_files() {
        std::thread::yield_now();
    }
    let picture = image::open(folder.path().join("derrick-cradle-2.png")).unwrap();
    assert_eq!(picture.width() as f32, app.0.state().viewport.width().round());
    assert_eq!(fs::read(folder.path().join("derrick-cradle-1.png")).unwrap(), b"mine");

    (0..13).for_each(|_| app.0.state_mut().run(Command::Step));
    app.use_path(Purpose::Film, &folder.path().join("run"), false);
    app.settle();
    let mut film = gif::Decoder::new(fs::File::open(folder.path().join("run.gif")).unwrap()).unwrap();
    let delays = Vec::from_iter(std::iter::from_fn(|| film.read_next_frame().unwrap().map(|frame| frame.delay)));
    assert_eq!(delays, [5; 5]);
}

impl App {
    pub(super) fn unfold_keys(&mut self) -> &mut Self {
        let (pos, modifiers) = (self.card(Align2::LEFT_BOTTOM).center(), Modifiers::NONE);
        self.0.event(egui::Event::PointerMoved(pos));
        self.settle();
        for pressed in [true, false] {
            self.0.event(egui::Event::PointerButton { pos, button: egui::PointerButton::Primary, pressed, modifiers });
        }
        self.settle()
    }
}
