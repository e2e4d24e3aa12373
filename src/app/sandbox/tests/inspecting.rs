use egui::Role;
use egui_kittest::kittest::Queryable;
use winit::keyboard::KeyCode;

use super::App;
use crate::app::files::Purpose;
use crate::app::input::{Command, DockTab};
use crate::app::panels::Request;
use crate::app::session::{Playback, Run};
use crate::editor::{self, Document};
use crate::output::csv;
use crate::scene::Scene;
use crate::sim::Sim;

/// 10 kg on a spring of 1,000 N/m, which a key pulls up by 0.5 m; and 30 kg on a drive that is too weak for it.
const SPRINGS: &str = "world.sleep = false
[[body]]\nname = '=weight'\nmass = 10\nshapes = [{ type = 'box', size = [1, 1, 1] }]
[[body]]\nname = 'heavy'\nmass = 30\nposition = [3, 0, 0]\nshapes = [{ type = 'box', size = [1, 1, 1] }]
[[joint]]\nname = 'spring'\ntype = 'slider'\nconnected_body = '=weight'\naxis = [0, 1, 0]\nbreak_force = 981
x.drive = { spring = 1000, damper = 100 }
[[joint]]\nname = 'jack'\ntype = 'slider'\nconnected_body = 'heavy'\naxis = [0, 1, 0]\nx.motion = 'limited'
x.limit = { low = -0.2, high = 1 }\nx.drive = { mode = 'servo', max_force = 100 }
[[control]]\nname = 'pull'\nkeys = ['W']\nramp = 1\noutputs = [{ path = 'spring.x.drive.target', scale = 0.5 }]";

impl App {
    fn springs() -> Self {
        let mut app = Self::of(Document::new(Scene::parse(SPRINGS).unwrap(), "test".into(), None));
        app.steps(180);
        app
    }

    pub(super) fn steps(&mut self, count: usize) -> &mut Self {
        (0..count).for_each(|_| self.0.state_mut().session.play(Playback::step));
        self.settle()
    }
}

#[test]
fn the_joint_panel_shows_the_closed_form_values_and_its_marks() {
    let mut app = App::springs();
    app.press("spring");
    assert!(["-0.098 m", "98.1 N of 981 N", "10.0 kg"].iter().all(|text| app.shows(text)) && !app.shows("saturated"));
    assert_eq!(app.0.get_by_label("x frequency").value().as_deref(), Some("1.59"));
    assert_eq!(app.0.get_by_label("x damping ratio").value().as_deref(), Some("0.5"));
    app.enter(Role::SpinButton, "x frequency", "2").enter(Role::SpinButton, "x damping ratio", "1").press("Preload");
    assert_eq!(
        ["spring", "damper", "target"].map(|key| app.value(&format!("spring.x.drive.{key}"))),
        ["1579", "251.3", "0.062128"]
    );

    app.run(Command::ShowDock(DockTab::Loads));
    let tops = ["jack", "spring"].map(|name| app.0.get_by_role_and_label(Role::Row, name).rect().top());
    assert!(tops[0] < tops[1]);
    app.click(Role::Row, "jack");
    assert!(["saturated", "at limit", "100 N of 100 N"].iter().all(|text| app.shows(text)));
}

#[test]
fn the_table_of_loads_sorts_by_the_peak_so_far() {
    let hanger = |name: &str, mass: f64, length: f64| {
        format!(
            "[[body]]\nname = '{name}_load'\nposition = [0, -1, 0]\nmass = {mass}\ninertia = [1, 1, 1]
            [[rope]]\nname = '{name}'\nconnected_body = '{name}_load'\nlength = {length}\n"
        )
    };
    let scene = Scene::parse(&(hanger("steady", 20.0, 1.0) + &hanger("snatched", 10.0, 2.0))).unwrap();
    let mut app = App::of(Document::new(scene, "test".into(), None));
    app.steps(120).run(Command::ShowDock(DockTab::Loads));
    for (column, first) in [("Force", "steady"), ("Peak force", "snatched")] {
        app.press(column);
        let top = |name: &str| app.0.get_by_role_and_label(Role::Row, name).rect().top();
        assert_eq!(top(first), top("steady").min(top("snatched")), "{column}");
    }
}

#[test]
fn preload_is_refused_while_the_truck_pulls_away_or_takes_the_kerb() {
    for (time, is_taken) in [(0.3, true), (0.7, false), (1.5, false), (2.5, false), (3.2, false), (3.6, false)] {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/docs/kerb.toml");
        let mut app = App::of(Document::open(path.as_ref()).unwrap());
        app.run_until(time);
        let axles = ["front_left", "front_right", "rear_left", "rear_right"].map(|axle| format!("axle_{axle}"));
        app.0.state_mut().apply(Request::Edit(editor::Command::Select(axles.into_iter().collect())));
        let before = app.settle().value("axle_rear_left.y.drive.target");
        app.enter(Role::SpinButton, "y frequency", "1.1").press("Preload");
        let has_moved = app.value("axle_rear_left.y.drive.target") != before;
        assert_eq!((has_moved, app.shows("not steady")), (is_taken, !is_taken), "at {time} s");
    }
}

#[test]
fn a_spring_that_only_bounces_can_be_preloaded() {
    let mut app = App::of(Document::new(Scene::parse(SPRINGS).unwrap(), "test".into(), None));
    assert_eq!(app.steps(5).press("spring").press("Preload").value("spring.x.drive.target"), "0.0981");
}

#[test]
fn a_list_among_the_readings_can_be_plotted() {
    let mut app = App::of(Document::new(Scene::built_in("crane-truck").unwrap(), "test".into(), None));
    app.select("crane");
    assert!(app.settle().click(Role::DisclosureTriangle, "Readings").shows("Plot crane.jack_forces"));
}

#[test]
fn a_late_plot_gets_its_past_and_exports_what_a_run_without_a_window_gives() {
    let (mut app, folder) = (App::springs(), tempfile::tempdir().unwrap());
    app.press("=weight").press("Plot =weight.position").press("=weight.position.y").steps(20);
    assert!(
        app.shows("Export CSV")
            && app.0.state().session.document().scene().written_for(None).unwrap().text().contains("plots = [")
    );
    let path = folder.path().join("plots.csv");
    app.use_path(Purpose::Export, &path, false);
    app.settle();
    let (mut sim, mut wanted) = (Sim::new(&Scene::parse(SPRINGS).unwrap()), "time,'=weight.position.y\n".to_owned());
    for _ in 0..=200 {
        wanted += &csv::row(sim.time(), sim.get("=weight.position.y"));
        sim.step();
    }
    assert_eq!(std::fs::read_to_string(path).unwrap(), wanted);
}

#[test]
fn after_a_rewind_and_an_edit_the_earlier_run_stays_as_a_trace() {
    let mut app = App::springs();
    app.press("spring").press("Plot spring.position.x").0.state_mut().advance(0.0);
    let hash = app.steps(10).0.state().session.sim().hash();
    app.run(Command::StepBack).run(Command::StepBack).run(Command::Step).run(Command::Step);
    assert_eq!(app.0.state().session.sim().hash(), hash);
    app.play_runs();
    app.seek(60).settle().press("Plot spring.velocity.x");
    assert_eq!(app.0.state().session.playback().timeline().history().steps(), [0, 190]);
    app.enter(Role::SpinButton, "x frequency", "3.1831").steps(130);
    let earlier = app.play_runs()[0].record.curves.by_path[0].clone();
    let values = &app.0.state().session.playback().timeline().traces().curves().by_path[0];
    assert!(earlier[60] == values[60] && (earlier[190] / values[190] - 4.0).abs() < 0.01);
}

#[test]
fn a_drive_with_a_rewind_in_it_is_kept_as_cues_that_repeat_it() {
    let mut app = App::springs();
    app.0.state_mut().with_keyboard(|keys| keys.press(KeyCode::KeyW));
    app.steps(50).0.state_mut().with_keyboard(|keys| keys.release(KeyCode::KeyW));
    app.steps(30).0.state_mut().session.play(|playback, editor| playback.seek(210, editor));
    assert_eq!([15, 15].map(|count| app.steps(count).value("pull.value")), ["1", "0"]);
    let hash = app.run(Command::RecordCues).0.state().session.sim().hash();
    assert_eq!(app.run(Command::Reset).steps(240).0.state().session.sim().hash(), hash);
}

impl App {
    fn hold(&mut self, key: KeyCode, steps: usize) -> &mut Self {
        self.0.state_mut().with_keyboard(|keys| keys.press(key));
        self.steps(steps).0.state_mut().with_keyboard(|keys| keys.release(key));
        self
    }

    fn seek(&mut self, step: u64) -> &mut Self {
        self.0.state_mut().session.play(|playback, editor| playback.seek(step, editor));
        self
    }

    fn hash(&self) -> u64 {
        self.0.state().session.sim().hash()
    }
}

#[test]
fn a_drive_that_is_rewound_and_played_on_ends_with_the_same_hash() {
    let mut app = App::built_in("crane-truck");
    app.steps(20).hold(KeyCode::KeyW, 60).hold(KeyCode::KeyT, 3).hold(KeyCode::ArrowLeft, 37);
    app.0.state_mut().session.edit(|_, sim| {
        let hook = sim.find_body("hook").unwrap();
        sim.grab(hook, sim.world().body(hook).center());
        sim.pull_toward(glam::DVec3::new(2.0, 2.0, 5.0));
    });
    app.steps(30).0.state_mut().session.edit(|_, sim| sim.let_go());
    let hash = app.hold(KeyCode::KeyF, 50).hash();
    for step in [0, 20, 50, 81, 130, 199] {
        assert_eq!(app.seek(step).steps(200 - step as usize).hash(), hash, "from {step}");
    }
    // A second rewind comes before the first has been played out.
    assert_eq!(app.seek(10).steps(40).seek(30).steps(170).hash(), hash);
    assert_eq!(app.steps(1).value("hoist.value"), "0");
}

#[test]
fn an_edited_run_repeats_the_drive_until_the_person_takes_over() {
    let mut app = App::springs();
    app.hold(KeyCode::KeyW, 200).seek(100).press("spring").enter(Role::SpinButton, "x frequency", "3.1831");
    // Four times as stiff, it sags by a quarter of mg/k below the target.
    let height: f64 = app.steps(260).value("spring.position.x").parse().unwrap();
    assert!((height - (0.5 - 0.0981 / 4.0)).abs() < 1e-3, "{height}");
    assert!(app.run(Command::Pause).shows("Repeating"));
    assert_eq!(app.seek(100).steps(5).hold(KeyCode::KeyW, 1).steps(200).value("pull.value"), "0");
    assert!(!app.run(Command::Pause).shows("Repeating"));
}

impl App {
    /// Waits for the threads that play other runs.
    fn play_runs(&mut self) -> &[Run] {
        self.0.state_mut().advance(0.0);
        while self.0.state().session.playback().is_busy() {
            std::thread::yield_now();
            self.0.state_mut().advance(0.0);
        }
        self.settle().0.state().session.playback().runs().all()
    }
}

fn last_height(run: &Run) -> f64 {
    *run.record.curves.by_path["spring.position.x"].back().unwrap()
}

#[test]
fn a_pinned_run_outlasts_two_edits_takes_a_name_and_gets_new_plots() {
    let mut app = App::springs();
    app.run(Command::ShowDock(DockTab::Plots)).press("Pin this run").press("spring");
    for frequency in ["3", "4"] {
        app.seek(0).enter(Role::SpinButton, "x frequency", frequency).steps(180);
    }
    app.press("Run 1").enter(Role::TextInput, "Its name", "Soft").0.key_press(egui::Key::Escape);
    let [earlier, pinned] = app.settle().press("Plot spring.position.x").play_runs() else { panic!() };
    assert_eq!([&earlier.name, &pinned.name], ["Earlier run", "Soft"]);
    assert!((last_height(pinned) + 0.0981).abs() < 1e-4 && pinned.record.curves.times.len() == 181);
}

#[test]
fn the_earlier_run_is_a_ghost_where_it_was_at_the_same_time() {
    let mut app = App::springs();
    let before: f64 = app.seek(20).value("=weight.position.y").parse().unwrap();
    app.seek(0).press("spring").enter(Role::SpinButton, "x frequency", "4").steps(20);
    app.run(Command::ShowDock(DockTab::Plots)).press("Earlier run").press("Show as a ghost");
    let record = &app.play_runs()[0].record;
    let height = |time: f64| record.bodies_at(time).find(|body| body.0 == "=weight").map(|body| body.2.position.y);
    assert!((height(20.0 / 60.0).unwrap() - before).abs() < 1e-9 && height(3.1).is_none());
}

#[test]
fn a_numbers_menu_sweeps_it_over_the_drive_and_applies_the_chosen_value() {
    let mut app = App::springs();
    app.hold(KeyCode::KeyW, 300).press("spring").press("Plot spring.position.x").press("=weight");
    app.0.get_by_role_and_label(Role::SpinButton, "mass").scroll_to_me();
    app.settle().0.get_by_role_and_label(Role::SpinButton, "mass").click_secondary();
    app.settle().press("Sweep =weight.mass…").enter(Role::SpinButton, "from", "-5").press("Sweep");
    assert!(app.shows("2 of the values are refused"));
    let heights = Vec::from_iter(app.play_runs().iter().map(last_height));
    assert_eq!(heights.len(), 3);
    for (height, mass) in heights.into_iter().zip([5.0, 10.0, 15.0]) {
        assert!((height - (0.5 - mass * 9.81 / 1000.0)).abs() < 1e-4, "{height}");
    }
    assert_eq!(app.press("15 kg").press("Apply this value").value("=weight.mass"), "15");
}

#[test]
fn a_step_that_is_held_back_leaves_the_window_working_and_loses_no_edit() {
    let (mut app, folder) = (App::springs(), tempfile::tempdir().unwrap());
    let gate = app.0.state().session.sim().gate.clone();
    let held = gate.lock().unwrap();
    app.0.state_mut().stop_waiting_for_steps();
    (0..3).for_each(|_| app.0.state_mut().advance(0.02));
    let eye = app.0.state().projection().viewpoint.eye;
    app.run(Command::LookAlong(0)).press("=weight").enter(Role::SpinButton, "mass", "20").run(Command::Pause);
    app.use_path(Purpose::Save, &folder.path().join("kept.toml"), false);
    assert!(std::fs::read_to_string(folder.path().join("kept.toml")).unwrap().contains("mass = 20"));
    assert!(
        app.0.state().projection().viewpoint.eye != eye && app.shows("Paused") && app.value("=weight.mass") == "20"
    );
    assert!(app.0.state().session.playback().is_busy() && app.0.state().session.sim().step_count() == 180);

    drop(held);
    app.play_runs();
    assert_eq!((app.0.state().session.sim().step_count(), app.value("=weight.mass")), (181, "20".into()));
    app.steps(200).play_runs();
    let (hash, height) = (app.hash(), app.value("spring.position.x").parse::<f64>().unwrap());
    assert!((height + 0.1962).abs() < 1e-3, "{height}");
    assert_eq!(app.seek(170).seek(381).hash(), hash);
}

#[test]
fn steps_that_are_held_back_hold_up_neither_rewinding_nor_a_new_plot() {
    let mut app = App::springs();
    let (hash, height) = (app.seek(37).hash(), app.value("spring.position.x"));
    let gate = app.seek(180).0.state().session.sim().gate.clone();
    let held = gate.lock().unwrap();
    app.0.state_mut().stop_waiting_for_steps();
    app.press("spring").press("Plot spring.position.x").seek(100).seek(38).run(Command::StepBack);
    (0..3).for_each(|_| app.0.state_mut().advance(0.02));
    assert!(app.settle().shows("Reading the past") && app.0.state().session.sim().step_count() == 180);

    drop(held);
    app.play_runs();
    let plotted = app.0.state().session.playback().timeline().traces().curves().by_path[0][37];
    assert_eq!((app.hash(), plotted), (hash, height.parse().unwrap()));
}

#[test]
fn a_springs_frequency_is_swept_and_applied() {
    let mut app = App::springs();
    app.press("spring").press("Plot spring.position.x");
    app.settle().0.get_by_role_and_label(Role::SpinButton, "x frequency").click_secondary();
    app.settle().press("Sweep spring.x frequency…").enter(Role::SpinButton, "from", "2").enter(
        Role::SpinButton,
        "to",
        "6",
    );
    let heights = Vec::from_iter(app.press("Sweep").play_runs().iter().map(last_height));
    // A spring sags by g/ω².
    let sags = [2.0, 3.0, 4.0, 5.0, 6.0].map(|frequency| 9.81 / (std::f64::consts::TAU * frequency).powi(2));
    assert!(
        heights.len() == 5 && heights.iter().zip(sags).all(|(height, sag)| (height / sag + 1.0).abs() < 1e-3),
        "{heights:?}"
    );
    assert_eq!(app.press("4 Hz").press("Apply this value").value("spring.x.drive.spring"), "6317");
}
