//! Paths, cues and syncing a changed scene.

use derrick::{Scene, Value};

use crate::near;
use crate::support::*;

#[test]
fn paths_read_keys_parts_and_readings() {
    let sim = start(&[
        cube("crate", dvec3(3.0, 4.0, 0.0), "rotation = [90, 0, 90]"),
        joint("j", "ball", ["post", "crate"], ""),
    ]);
    assert_eq!(
        ["crate.position.length", "crate.shapes.0.size.y", "crate.mass", "world.rate"].map(|path| sim.number(path)),
        [5.0, 1.0, 1000.0, 60.0]
    );
    assert_eq!(sim.get("j.type").unwrap(), Value::Text("ball".into()));
    // Z first, and then X.
    near!(sim.rotation("crate") * DVec3::X, DVec3::Z, 1e-12);
}

#[test]
fn setting_part_of_a_state_keeps_the_rest_of_it() {
    let mut sim = start(&[cube("crate", DVec3::ZERO, "velocity = [2, 0, 0]")]);
    sim.wait(1.0).put("crate.position.z", 7.0);
    sim.put("crate.velocity.y", 0.0);
    sim.put("crate.shapes.0.size.x", 2.0);
    near!(sim.wait(1.0).vector("crate.position"), dvec3(4.0, -G, 7.0), 1e-9);
    near!(sim.number("crate.mass"), 2000.0, 1e-9);
}

#[test]
fn a_refused_value_says_why_and_changes_nothing() {
    let mut sim =
        start(&[cube("crate", DVec3::ZERO, ""), joint("j", "hinge", ["post", "crate"], "angular_x.limit.high = 10")]);
    let mut untouched = sim.clone();
    for (path, value, word) in [
        ("crate.mass", Value::from(-1.0), "mass"),
        ("crate.position.x", f64::NAN.into(), "position"),
        ("crat.mass", 1.0.into(), "`crate`"),
        ("crate.shapes.3.radius", 1.0.into(), "no entry 3"),
        ("crate.shapes.0.solid", false.into(), "solid shape"),
        ("j.angular_x.limit.low", 20.0.into(), "above"),
        ("crate.name", Value::Text("box".into()), "name"),
        ("crate", 1.0.into(), "not a path"),
    ] {
        let message = sim.set(path, value).unwrap_err().to_string();
        assert!(message.contains(word), "{path}: {message}");
    }
    assert_eq!(sim.wait(1.0).hash(), untouched.wait(1.0).hash());
}

#[test]
fn cues_act_after_their_nearest_step_in_file_order() {
    let cue = |at: f64, to: f64| format!("[[cue]]\nat = {at}\nset = 'crate.velocity.x'\nto = {to}\n");
    let mut sim = start_in(DVec3::ZERO, &[cube("crate", DVec3::ZERO, ""), cue(1.005, 1.0), cue(0.995, 2.0)]);
    assert_eq!(sim.wait(1.0).number("crate.velocity.x"), 0.0);
    near!(sim.wait(1.0).number("crate.position.x"), 2.0, 1e-12);
}

#[test]
fn removing_a_body_takes_its_joints_and_ropes() {
    let parts = [
        cube("a", DVec3::ZERO, ""),
        cube("b", DVec3::Y * -2.0, ""),
        joint("j", "fixed", ["post", "a"], ""),
        rope("line", ["a", "b"], ""),
    ];
    let mut sim = start(&[parts.concat(), "[[cue]]\nat = 1\nremove = 'a'".into()]);
    near!(sim.wait(2.0).number("b.position.y"), -2.0 - G / 2.0, 1e-4);
    assert!(["a.mass", "j.broken", "line.length"].iter().all(|path| sim.get(path).is_err()));
}

#[test]
fn a_sync_touches_only_what_changed() {
    let scene = |keys: &str, extra: &str| Scene::parse(&(cube("flying", DVec3::ZERO, keys) + extra)).unwrap();
    let mut sim = derrick::Sim::new(&scene("", &cube("old", DVec3::X * 5.0, "")));
    sim.wait(1.0).sync(&scene("color = '#ff0000'; mass = 3", &cube("new", DVec3::X * 9.0, "")));
    near!(sim.wait(1.0).number("flying.position.y"), -2.0 * G, 1e-9);
    near!(sim.number("new.position.y"), -G / 2.0, 1e-9);
    assert!(sim.get("old.mass").is_err() && sim.number("flying.mass") == 3.0);
}

#[test]
fn unset_keys_read_as_what_is_in_effect() {
    let mut sim = start(&[cube("it", DVec3::ZERO, ""), joint("j", "hinge", ["post", "it"], "anchor = [2, 3, 0]")]);
    for (path, word) in [
        ("it.collision.channel", "world_dynamic"),
        ("it.collision.responses.pawn", "block"),
        ("j.angular_x.motion", "free"),
    ] {
        assert_eq!(sim.get(path).unwrap(), word.into());
    }
    sim.put("j.connected_anchor.y", 4.0);
    near!(sim.vector("j.connected_anchor"), dvec3(2.0, 4.0, 0.0), 0.0);
}

#[test]
fn a_change_of_rate_breaks_no_joint_that_is_near_its_strength() {
    let strength = format!("anchor = [0, 1, 0]; break_force = {}", 10.1 * G);
    let mut sim =
        start(&[ball("bob", 0.1, DVec3::ZERO, "mass = 10"), joint("eye", "ball", ["post", "bob"], &strength)]);
    for rate in [600.0, 60.0, 240.0, 120.0, 30.0] {
        sim.set("world.rate", rate).unwrap();
        assert!(!sim.wait(0.1).flag("eye.broken"), "at {rate} Hz");
    }
}
