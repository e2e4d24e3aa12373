//! Breaking, sleeping, and changes to a rope or to what it lies on while it runs.

use derrick::Scene;

use super::*;
use crate::near;

const THICK: &str = "radius = 0.01; mass_per_length = 1";

#[test]
fn it_breaks_above_its_strength_into_two_pieces_that_fall() {
    // Where it goes over the pulley, it carries the load and 2 m of itself.
    for (strength, breaks) in [(1.01, false), (0.99, true)] {
        let keys = format!(
            "{THICK}; anchor = [2, 0.01, 0]; via = [{{ anchor = [0, 4, 0] }}]; break_force = {}",
            strength * 1002.0 * G
        );
        let mut sim = start(&[
            ground(""),
            ball("load", 0.2, DVec3::Y * 2.0, "mass = 1000"),
            rope("line", ["post", "load"], &keys),
        ]);
        assert_eq!(sim.wait(6.0).flag("line.broken"), breaks);
        assert_eq!(sim.number("load.position.y") < 0.25, breaks);
        if breaks {
            assert!(largest(points(&sim, "line").iter().map(|point| point.y)) < 0.5 && lowest(&sim, "line") > 0.009);
            near!(sim.number("line.tension"), 0.0, 2.0 * G);
        }
    }
}

#[test]
fn it_sleeps_and_wakes_when_it_is_struck_or_its_support_goes() {
    let line = rope(
        "line",
        ["post", "post"],
        &format!("{THICK}; anchor = [-2, 0.01, 0]; connected_anchor = [2, 0.01, 0]; length = 4.6"),
    );
    let mut sim = load(&[POST, &ground(""), &line, &cube("sled", dvec3(0.0, 0.5, -3.0), "friction = 0")].concat());
    let (before, digest) = (points(sim.wait(6.0), "line"), sim.hash());
    assert_eq!(sim.wait(1.0).hash(), digest);
    let mut struck = sim.clone();
    struck.put("sled.velocity.z", 2.0);
    let pushed = points(struck.wait(3.0), "line");
    assert!(largest(pushed.iter().map(|point| point.z)) > largest(before.iter().map(|point| point.z)) + 0.2);
    sim.put("ground.enabled", false);
    assert!(lowest(sim.wait(0.6), "line") < -0.5);
}

#[test]
fn its_length_mass_and_thickness_can_be_set_while_it_runs() {
    let mut sim = start(&[ball("load", 0.1, DVec3::Y * -5.0, "mass = 100"), rope("line", ["post", "load"], "")]);
    for (key, value, length, per_length) in [
        ("mass_per_length", 2.0, 5.0, 2.0),
        ("length", 3.0, 3.0, 2.0),
        ("radius", 0.02, 3.0, 2.0),
        ("length", 7.0, 7.0, 2.0),
        ("mass_per_length", 0.0, 7.0, 0.0),
        ("radius", 0.0, 7.0, 0.0),
    ] {
        sim.put(&format!("line.{key}"), value);
        near!(sim.wait(6.0).number("load.position.length"), length, 4e-3);
        near!(sim.number("line.tension") / ((100.0 + per_length * length) * G), 1.0, 0.01);
    }
}

#[test]
fn it_stays_on_a_drum_that_is_changed_under_it() {
    for keys in ["radius = 0.01", THICK] {
        let bollard = drum("drum", 0.15, 1.0, DVec3::ZERO, "kind = 'static'");
        let mut sim = start(&[bollard, weights_on(&helix(0.16, [0.0, 0.5], 0.0), [120.0, 100.0], keys)]);
        for (key, value) in [("friction", 0.5), ("position.y", 0.1), ("shapes.0.radius", 0.2), ("position.x", -0.05)] {
            sim.wait(0.5).put(&format!("drum.{key}"), value);
        }
        near!(largest(points(sim.wait(0.5), "line").iter().map(|point| point.y)), 0.31, 2e-3);
        near!(sim.number("heavy.position.y"), -5.8, 0.1);
    }
}

#[test]
fn one_that_is_thicker_than_what_lies_at_its_end_does_not_tangle() {
    let weight = ball("load", 0.1, DVec3::Y * -2.0, "mass = 2");
    let mut sim = start(&[
        weight,
        ball("pebble", 0.32, dvec3(-0.17, -1.36, 0.36), ""),
        rope("line", ["post", "load"], "radius = 1.5"),
    ]);
    assert!(largest(sim.watch(1.0, |sim| length_of(&points(sim, "line")))) < 3.0);
}

#[test]
fn one_that_starts_through_a_shape_says_so() {
    let wall = cube("wall", DVec3::Y * -2.0, "kind = 'static'");
    let scene = |keys: &str| {
        [POST.into(), wall.clone(), ball("load", 0.1, DVec3::Y * -5.0, ""), rope("line", ["post", "load"], keys)]
    };
    assert!(log_of(&scene("radius = 0.01"), 0.5).concat().contains("line starts through wall"));
    assert_eq!(log_of(&scene("radius = 0.01; route = [[0.51, -2, 0]]"), 0.5), [""; 0]);
}

#[test]
fn values_that_are_out_of_range_are_refused_by_name() {
    for keys in [
        "radius = -1",
        "radius = 1e-9",
        "mass_per_length = 1e-12",
        "friction = -1",
        "route = [[1, 2]]",
        "collision.preset = 'none'",
    ] {
        let error = Scene::parse(&(POST.to_owned() + &rope("line", ["post", "post"], keys))).unwrap_err().to_string();
        assert!(error.contains(keys.split([' ', '.']).next().unwrap()) || error.contains("preset"), "{error}");
    }
}

#[test]
fn one_that_cannot_keep_its_length_says_so() {
    let scene = |length: f64| {
        let far = ball("far", 0.1, DVec3::X * 5.0, "kind = 'static'");
        [POST.into(), far, rope("line", ["post", "far"], &format!("radius = 0.01; length = {length}"))]
    };
    assert!(log_of(&scene(4.9), 0.5).concat().contains("line cannot be kept to its length, and is about 100 mm"));
    assert_eq!(log_of(&scene(4.96), 0.5), [""; 0]);
}
