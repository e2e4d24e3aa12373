//! A rope round shapes: the capstan law, sheaves, pegs, edges and thin bars.

use std::f64::consts::{PI, TAU};

use super::*;
use crate::near;

/// It holds just under `grip` times the light weight, and with half as much again it slides at a known rate.
fn check_grip(grip: f64, light: f64, scene: impl Fn([f64; 2]) -> Vec<String>) {
    let mut held = start(&scene([0.98 * grip * light, light]));
    let settled = held.wait(0.5).number("heavy.position.y");
    near!(held.wait(2.0).number("heavy.position.y"), settled, 1e-5);
    near!(start(&scene([1.5 * grip * light, light])).wait(1.0).number("heavy.velocity.y") / (-G / 5.0), 1.0, 0.01);
}

#[test]
fn a_capstan_holds_by_eulers_law_at_any_load() {
    for (turns, friction, light) in
        [(0.5, 0.3, 10.0), (1.5, 0.3, 10.0), (1.5, 0.3, 600.0), (3.5, 0.2, 100.0), (0.5, 1.0, 0.1)]
    {
        let way = helix(0.16, [0.0, turns], if turns > 1.0 { 0.03 } else { 0.0 });
        let bollard = drum("drum", 0.15, 1.0, DVec3::ZERO, &format!("kind = 'static'; friction = {friction}"));
        let keys = format!("radius = 0.01; friction = {friction}");
        check_grip((friction * TAU * turns).exp(), light, |masses| {
            vec![bollard.clone(), weights_on(&way, masses, &keys)]
        });
    }
}

#[test]
fn every_shape_grips_by_the_angle_that_the_rope_turns() {
    let corners = [-0.2, 0.2]
        .into_iter()
        .flat_map(|x| [-0.15, 0.15].into_iter().flat_map(move |y| [-0.5, 0.5].map(|z| dvec3(x, y, z))));
    let hull = format!("type = 'hull', {}", route(&corners.collect::<Vec<_>>()).replace("route", "points"));
    let (square, round) = (vec![dvec3(0.21, 0.16, 0.0), dvec3(-0.21, 0.16, 0.0)], helix(0.21, [0.0, 0.5], 0.0));
    for (shape, way) in [
        ("type = 'box', size = [0.4, 0.3, 1]".to_owned(), &square),
        (hull, &square),
        (format!("type = 'capsule', radius = 0.2, length = 1, {FLAT}"), &round),
        ("type = 'sphere', radius = 0.2".to_owned(), &round),
    ] {
        let support = body("support", &shape, DVec3::ZERO, "kind = 'static'; friction = 0.3");
        check_grip((0.3 * PI).exp(), 1e4, |masses| {
            vec![support.clone(), weights_on(way, masses, "radius = 0.01; friction = 0.3")]
        });
    }
}

#[test]
fn two_bollards_multiply_their_grips() {
    let quarter = |x: f64, turns: [f64; 2]| helix(0.16, turns, 0.0).into_iter().map(move |point| point + DVec3::X * x);
    let way: Vec<DVec3> = quarter(1.0, [0.0, 0.25]).chain(quarter(-1.0, [0.25, 0.5])).collect();
    let bollard = |name: &str, x: f64, friction: f64| {
        drum(name, 0.15, 1.0, DVec3::X * x, &format!("kind = 'static'; friction = {friction}"))
    };
    check_grip(((0.3 + 0.6) * PI / 2.0).exp(), 50.0, |masses| {
        vec![bollard("a", 1.0, 0.09), bollard("b", -1.0, 0.36), weights_on(&way, masses, "radius = 0.01; friction = 1")]
    });
}

#[test]
fn the_weight_of_the_tail_adds_to_the_grip() {
    // The wrap's own weight adds 2·μ·R/(1 + μ²) of rope on each side.
    let (grip, own) = ((0.3 * 1.5 * TAU).exp(), 2.0 * 0.3 * 0.16 / 1.09);
    for (factor, holds) in [(0.98, true), (1.02, false)] {
        let heavy = factor * (grip * (4.0 + 6.0 + own) + own) - 6.0;
        let weights = weights_on(
            &helix(0.16, [0.0, 1.5], 0.03),
            [heavy, 4.0],
            "radius = 0.01; friction = 0.3; mass_per_length = 1",
        );
        let mut sim = start(&[drum("drum", 0.15, 1.0, DVec3::ZERO, "kind = 'static'; friction = 0.3"), weights]);
        assert_eq!(sim.wait(1.0).number("heavy.velocity.y").abs() < 1e-3, holds);
    }
}

#[test]
fn it_turns_a_heavy_sheave() {
    let mut sim = start(&[
        drum("drum", 0.2, 1.0, DVec3::ZERO, "mass = 40; friction = 1"),
        pin("axle", ["post", "drum"], DVec3::ZERO),
        weights_on(&helix(0.202, [0.0, 0.5], 0.0), [30.0, 20.0], "radius = 0.002; friction = 1"),
    ]);
    let speed = G * 10.0 / (50.0 + 20.0 * (0.2_f64 / 0.202).powi(2));
    near!(sim.wait(1.0).number("heavy.velocity.y") / -speed, 1.0, 2e-3);
    near!(sim.number("drum.angular_velocity.z").to_radians() * 0.202 / -speed, 1.0, 3e-3);
}

#[test]
fn a_driven_drum_winds_it_on() {
    let keys = "anchor = [0.21, 0, 0]; radius = 0.01; mass_per_length = 0.3";
    let mut sim = start(&[
        drum("drum", 0.2, 1.0, DVec3::ZERO, "kind = 'kinematic'; angular_velocity = [0, 0, 180]"),
        ball("load", 0.1, dvec3(0.21, -8.0, 0.0), "mass = 2000"),
        rope("line", ["drum", "load"], keys),
    ]);
    near!((sim.wait(6.0).number("load.position.y") + 8.0) / (3.0 * TAU * 0.21), 1.0, 4e-3);
}

#[test]
fn a_spool_unwinds_as_it_falls() {
    for per_length in [0.0, 0.3] {
        let ends = "anchor = [-0.11, 2, 0]; connected_anchor = [-0.11, 0, 0.09]";
        let keys =
            format!("{ends}; radius = 0.01; mass_per_length = {per_length}; {}", route(&helix(0.11, [0.5, 3.5], 0.03)));
        let mut sim =
            start(&[drum("spool", 0.1, 2.0, DVec3::ZERO, "mass = 500"), rope("line", ["post", "spool"], &keys)]);
        near!(sim.wait(0.6).number("spool.velocity.y") / (-G * 0.6 / (1.0 + 0.5 / 1.21)), 1.0, 0.015);
    }
}

#[test]
fn a_crate_that_lands_on_it_holds_it() {
    let keys =
        "anchor = [-3, 0.01, 0]; connected_anchor = [3, 0.01, 0]; length = 6.3; radius = 0.01; mass_per_length = 0.3";
    let mut sim = start(&[ground(""), cube("crate", DVec3::Y, "mass = 500"), rope("line", ["post", "post"], keys)]);
    assert!(sim.watch(3.0, |sim| lowest(sim, "line")).into_iter().all(|height| height > 0.005));
    assert!((0.502..0.521).contains(&sim.number("crate.position.y")) && points(&sim, "line").len() < 90);
}

#[test]
fn a_swinging_rope_catches_on_a_peg_and_leaves_it() {
    let (sine, cosine) = 40_f64.to_radians().sin_cos();
    for keys in ["radius = 0.005", "radius = 0.005; mass_per_length = 0.05"] {
        let mut sim = start(&[
            drum("peg", 0.02, 1.0, dvec3(-0.025, -1.0, 0.0), "kind = 'static'; friction = 0"),
            ball("bob", 0.05, dvec3(2.0 * sine, -2.0 * cosine, 0.0), "mass = 200"),
            rope("line", ["post", "bob"], keys),
        ]);
        let places = sim.watch(6.0, |sim| sim.vector("bob.position"));
        near!(largest(places.iter().filter(|place| place.x < 0.0).map(|place| place.y)), -2.0 * cosine, 1e-3);
        near!(largest(places[240..].iter().map(|place| place.x)), 2.0 * sine, 4e-3);
    }
}

#[test]
fn two_basket_slings_carry_a_pipe() {
    let sling = |z: f64| {
        let way: Vec<DVec3> = helix(0.31, [0.5, 1.0], 0.0).into_iter().map(|point| point.with_z(z)).collect();
        let ends = format!("anchor = [-0.31, 3, {z}]; connected_anchor = [0.31, 3, {z}]");
        rope(
            &format!("sling{}", z + 2.0),
            ["post", "post"],
            &format!("{ends}; radius = 0.01; mass_per_length = 0.3; {}", route(&way)),
        )
    };
    let mut sim = start(&[drum("pipe", 0.3, 6.0, DVec3::ZERO, "mass = 2000"), sling(-2.0), sling(2.0)]);
    near!(largest(sim.watch(4.0, |sim| sim.vector("pipe.position").length())), 0.0, 1e-4);
    near!(sim.number("sling0.tension"), (500.0 + 0.3 * (3.0 + 0.31 * PI / 2.0)) * G, 1.0);
}

#[test]
fn it_slides_off_a_table_as_the_hanging_part_grows() {
    // x = x₀·cosh(t·√(g/L)), until it is so fast that it leaves the edge.
    let end = |name: &str, place: DVec3| ball(name, 0.001, place, &format!("mass = 1e-4; {GHOST}"));
    let mut sim = start(&[
        block("table", dvec3(4.0, 1.0, 1.0), dvec3(-2.0, -0.5, 0.0), "kind = 'static'; friction = 0"),
        end("a", dvec3(-1.6, 0.005, 0.0)),
        end("b", dvec3(0.005, -0.4, 0.0)),
        rope("line", ["a", "b"], "radius = 0.005; mass_per_length = 1; route = [[0, 0.005, 0], [0.005, 0, 0]]"),
    ]);
    near!((0.005 - sim.wait(0.6).number("b.position.y")) / (0.405 * ((G / 2.007).sqrt() * 0.6).cosh()), 1.0, 0.01);
}

#[test]
fn a_thin_bar_does_not_cut_through_it_at_any_tension() {
    for (mass, speed, keys) in
        [(0.1, 20.0, "0.3"), (1e4, 20.0, "0.3"), (1e4, 20.0, "0"), (100.0, 60.0, "0.01"), (1e4, 0.5, "0")]
    {
        let mut sim = start(&[
            ball("load", 0.1, DVec3::Y * -8.0, &format!("mass = {mass}")),
            drum("bar", 0.001, 4.0, dvec3(-0.5, -3.0, 0.0), &format!("kind = 'kinematic'; velocity = [{speed}, 0, 0]")),
            rope("line", ["post", "load"], &format!("radius = 0.002; mass_per_length = {keys}")),
        ]);
        let way = points(sim.wait(2.0 / speed), "line");
        assert!(
            largest(way.iter().map(|point| point.x)) > sim.number("bar.position.x") + 0.002,
            "{mass} kg at {speed} m/s"
        );
        near!(length_of(&way), 8.0, 0.01);
    }
}

#[test]
fn a_body_that_strikes_it_shares_its_momentum_and_is_held() {
    let end = |name: &str, y: f64| ball(name, 0.05, DVec3::Y * y, "mass = 2");
    let parts =
        [end("a", 2.0), end("b", -2.0), drum("log", 0.1, 1.0, dvec3(-0.5, 0.1, 0.0), "mass = 3; velocity = [4, 0, 0]")];
    let mut sim =
        start_in(DVec3::ZERO, &[parts.concat(), rope("line", ["a", "b"], "radius = 0.01; mass_per_length = 0.5")]);
    near!(sim.wait(1.0).vector("world.momentum"), DVec3::X * 12.0, 0.12);
    assert!(sim.number("log.velocity.x") < 3.0 && sim.number("world.energy") < 24.0);
}

#[test]
fn it_slides_along_a_sloping_bar_only_where_friction_cannot_hold_it() {
    for (friction, slides) in [(0.15, true), (0.45, false)] {
        let bar = drum(
            "bar",
            0.1,
            8.0,
            DVec3::ZERO,
            &format!("kind = 'static'; rotation = [15, 0, 0]; friction = {friction}"),
        );
        let way: Vec<DVec3> =
            helix(0.11, [0.0, 0.5], 0.0).into_iter().map(|point| point * dvec3(1.0, 1.04, 1.0)).collect();
        let mut sim = start(&[bar, weights_on(&way, [50.0; 2], &format!("radius = 0.01; friction = {friction}"))]);
        assert_eq!(sim.wait(2.0).number("heavy.position.z") > 0.5, slides);
        assert!(slides || sim.number("heavy.position.z").abs() < 0.05);
    }
}

#[test]
fn a_belt_carries_it_and_a_filter_lets_it_through() {
    let end = |name: &str, z: f64| ball(name, 0.001, dvec3(0.0, 0.01, z), &format!("mass = 1e-3; {GHOST}"));
    let scene = |keys: &str| {
        let belt = object("conveyor", "belt", "body = 'ground'; speed = 0.7; direction = [1, 0, 0]");
        start(&[
            ground(""),
            belt,
            end("a", 1.0),
            end("b", -1.0),
            rope("line", ["a", "b"], &format!("radius = 0.01; mass_per_length = 1; {keys}")),
        ])
    };
    near!(scene("").wait(1.0).vector("world.momentum"), DVec3::X * 0.7 * 2.002, 1e-3);
    near!(lowest(scene("collision.responses.world_static = 'ignore'").wait(1.0), "line"), 0.01 - G / 2.0, 1e-3);
}

#[test]
fn a_weightless_rope_is_pulled_on_to_a_drum_of_any_size_that_its_route_clears() {
    for radius in [0.05, 0.25, 1.0, 10.0] {
        let (side, top) = (radius + 0.01, 1.2 * radius);
        let way = route(&[dvec3(-side, top, 0.0), dvec3(side, top, 0.0)]);
        let sim = start(&[
            body(
                "drum",
                &format!("type = 'cylinder', radius = {radius}, length = 2, {FLAT}"),
                DVec3::ZERO,
                "kind = 'static'",
            ),
            ball("left", 0.02, dvec3(-side, -20.0, 0.0), ""),
            ball("right", 0.02, dvec3(side, -20.0, 0.0), ""),
            rope("line", ["left", "right"], &format!("radius = 0.01; {way}")),
        ]);
        // Its chords may cut in by a quarter of its own radius, over half a turn.
        near!(length_of(&points(&sim, "line")), 40.0 + TAU * side / 2.0, TAU / 2.0 * 0.0025);
    }
}
