use glam::DVec3;

use super::*;

#[test]
fn a_field_takes_sums_and_units_and_ticking_a_limit_limits_the_axis() {
    let mut app = App::new();
    assert_eq!(app.press("ball").enter(Role::SpinButton, "position.z", "3*10 cm").value("ball.position.z"), "0.3");
    app.press("pivot");
    assert!(app.0.get_by_label("Set angular_x.limit").rect().top() < app.0.get_by_label("anchor.x").rect().top());
    assert_eq!(app.click(Role::CheckBox, "Set angular_x.limit").value("pivot.angular_x.motion"), "\"limited\"");
}

#[test]
fn live_values_values_in_effect_and_mixed_values_are_shown() {
    let mut app = App::new();
    assert!(app.press("arm").shows("1000 kg") && !app.shows("now ") && !app.shows("≠"));
    app.0.get_by_label("ball").click_modifiers(Modifiers::COMMAND);
    app.settle().run_until(1.0);
    assert!(app.settle().shows("now 0, -9.81, 0") && app.shows("≠ position") && !app.shows("≠ friction"));
}

#[test]
fn a_key_is_bound_by_pressing_it_and_a_clash_is_shown() {
    let controls = "[[control]]\nname = 'a'\nkeys = ['W']\n[[control]]\nname = 'b'\nkeys = ['Up']\ntravel.follows = 'pivot.angles.x'";
    let mut app = App::of(Document::new(Scene::parse(&format!("{SCENE}{controls}")).unwrap(), "test".into(), None));
    assert!(app.press("b").shows("°/s"));
    for (key, word, clashes) in
        [(Key::ArrowLeft, "Left", false), (Key::Num1, "1", false), (Key::W, "W", true), (Key::P, "W", true)]
    {
        app.press("keys.0").0.key_press(key);
        assert_eq!(app.settle().value("b.keys.0"), format!("{word:?}"));
        assert_eq!(app.shows("W also works a"), clashes);
    }
}

#[test]
fn a_long_list_is_searched() {
    let mut app = App::built_in("crane-truck");
    app.select("axle_front_left").settle().click(Role::ComboBox, "body");
    app.0.event(egui::Event::Text("TURR".into()));
    let listed = |app: &App, name| app.0.query_all_by_role_and_label(Role::Button, name).count();
    // The outliner has `turret` too, and is scrolled past `cab`.
    assert_eq!([listed(app.settle(), "turret"), listed(&app, "cab")], [2, 0]);
}

#[test]
fn a_script_is_owned_by_the_trigger_that_was_selected() {
    let trigger = "[[trigger]]\nname = 'gate'\nshapes = [{ type = 'sphere', radius = 1 }]";
    let mut app = App::of(Document::new(Scene::parse(trigger).unwrap(), "test".into(), None));
    assert_eq!(app.press("gate").press("+ Add").press("Script").value("script.owner"), "\"gate\"");
}

#[test]
fn an_orthographic_view_draws_a_length_alike_at_any_depth_until_it_is_turned() {
    let mut app = App::new();
    let projection = app.run(Command::LookAlong(1)).0.state().projection();
    let span = |height: f64| [DVec3::ZERO, DVec3::X].map(|point| projection.project(point.with_y(height)).unwrap());
    assert!(span(0.0) == span(5.0) && span(0.0)[1].x > span(0.0)[0].x);
    let ray = projection.ray(span(0.0)[1]);
    assert!(ray.direction == DVec3::NEG_Y && ray.origin.with_y(0.0).distance(DVec3::X) < 1e-4);
    app.0.state_mut().camera.turn(glam::DVec2::splat(0.01));
    assert!(app.0.state().projection().viewpoint.flat_height.is_none());
}
