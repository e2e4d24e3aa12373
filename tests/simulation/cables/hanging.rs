//! A rope's own weight: hanging, swinging, stretching, snapping taut and lying on the ground.

use std::f64::consts::TAU;

use super::*;
use crate::near;

fn hanging(mass: f64, place: DVec3, keys: &str) -> Sim {
    start(&[ball("load", 0.01, place, &format!("mass = {mass}; {GHOST}")), rope("line", ["post", "load"], keys)])
}

#[test]
fn it_hangs_as_a_catenary_from_the_start() {
    // y = a·cosh(x/a) between x = from and x = to.
    for (a, from, to) in [(12.0, -10.0, 10.0), (0.5, -0.6, 0.9), (400.0, -20.0, 70.0_f64)] {
        let height = |x: f64| a * ((x / a).cosh() - 1.0);
        let length = a * ((to / a).sinh() - (from / a).sinh());
        let ends = format!("anchor = [{from}, {}, 0]; connected_anchor = [{to}, {}, 0]", height(from), height(to));
        let mut sim =
            start(&[rope("line", ["post", "post"], &format!("{ends}; length = {length}; mass_per_length = 1.5"))]);
        assert!(largest(sim.watch(2.0, |sim| sim.number("world.kinetic_energy"))) < 1e-6 * length);
        near!(
            largest(points(&sim, "line").iter().map(|point| (point.y - height(point.x)).abs())),
            0.0,
            1e-3 * height(to)
        );
        for (key, x) in [("tension", from), ("connected_tension", to)] {
            near!(sim.number(&format!("line.{key}")) / (1.5 * G * (a + height(x))), 1.0, 1e-3);
        }
    }
}

#[test]
fn it_carries_its_own_weight_and_stretches_under_it() {
    let mut sim = hanging(100.0, DVec3::Y * -100.0, "mass_per_length = 2");
    near!(sim.wait(2.0).number("line.tension"), 300.0 * G, 0.1);
    near!(sim.number("line.connected_tension"), 100.0 * G, 0.1);
    let mut sim = hanging(100.0, DVec3::Y * -100.0, "mass_per_length = 2; stiffness = 1e6; damping = 0.2");
    near!(sim.wait(8.0).number("load.position.y") + 100.0, -200.0 * G * 100.0 / 1e6, 1e-4);
}

#[test]
fn a_chain_swings_with_the_period_of_its_first_mode() {
    // J₀(2·ω·√(L/g)) = 0
    let mut sim = hanging(1e-4, dvec3(0.1, -4.0, 0.0), "mass_per_length = 1");
    let momenta = sim.watch(40.0, |sim| sim.number("world.momentum.x"));
    near!(period(&momenta, 0.0) / (TAU * 2.0 / 2.404_826 * (4.0 / G).sqrt()), 1.0, 2e-3);
}

#[test]
fn a_heavy_load_keeps_its_swing() {
    let place = DQuat::from_rotation_z(20_f64.to_radians()) * DVec3::NEG_Y * 8.0;
    let sway =
        hanging(3000.0, place, "mass_per_length = 1; radius = 0.01").watch(30.0, |sim| sim.number("load.position.x"));
    near!(largest(sway[1400..].iter().copied()) / place.x, 1.0, 1e-4);
}

#[test]
fn its_end_whips_faster_than_it_could_fall() {
    let mut sim = hanging(0.01, DVec3::X * 3.0, "mass_per_length = 0.3");
    let states = sim.watch(2.0, |sim| [sim.number("load.velocity.length"), sim.number("world.energy")]);
    assert!(largest(states.iter().map(|state| state[0])) > 1.5 * (2.0 * G * 3.0).sqrt());
    assert!(largest(states.iter().map(|state| state[1])) < 1e-3);
}

#[test]
fn it_hoists_5_tonnes_without_bounce() {
    let mut sim = hanging(5000.0, DVec3::Y * -20.0, "radius = 0.01; mass_per_length = 1.5; winch.speed = -0.5");
    sim.wait(4.0).put("line.winch.speed", 0.0);
    near!(largest(sim.wait(0.3).watch(2.0, |sim| (sim.number("load.position.y") + 18.0).abs())), 0.0, 1e-4);
    near!(sim.number("line.tension"), (5000.0 + 1.5 * 18.0) * G, 1.0);
}

#[test]
fn it_stops_a_falling_load_dead() {
    for (mass, per_length) in [(1e3, 1.0), (1e4, 0.05)] {
        let mut sim =
            hanging(mass, DVec3::Y * -2.0, &format!("length = 5; radius = 0.01; mass_per_length = {per_length}"));
        let depths = sim.watch(3.0, |sim| -sim.number("load.position.y"));
        near!(largest(depths.iter().copied()), 5.0, 3e-4);
        near!(largest(depths[55..].iter().map(|depth| (depth - 5.0).abs())), 0.0, 3e-4);
    }
}

#[test]
fn its_winch_slips_above_its_force_and_holds_at_the_ropes_end() {
    for keys in ["mass_per_length = 0.01", "radius = 0.01"] {
        let mut sim =
            hanging(1000.0, DVec3::Y * -2.0, &format!("{keys}; winch = {{ max_force = 8000, max_length = 4 }}"));
        near!(sim.wait(1.0).number("load.velocity.y"), 8.0 - G, 0.01);
        near!(sim.wait(2.0).number("load.position.y"), -4.0, 1e-3);
        near!(sim.number("line.length"), 4.0, 1e-3);
    }
}

#[test]
fn it_runs_over_pulleys_with_its_own_weight() {
    // The difference d between the two sides grows as d₀·cosh(t·√(2·g·ρ/m)), where m is all that moves.
    let weight = |name: &str, x: f64, y: f64| ball(name, 0.1, dvec3(x, y, 0.0), "mass = 5");
    let keys = "mass_per_length = 1; via = [{ anchor = [-1, 0, 0] }, { anchor = [1, 0, 0] }]";
    let mut sim = start(&[weight("a", -1.0, -6.0), weight("b", 1.0, -4.0), rope("line", ["a", "b"], keys)]);
    let difference = sim.wait(1.0).number("b.position.y") - sim.number("a.position.y");
    near!(difference, 2.0 * (2.0 * G / 22.0).sqrt().cosh(), 0.01);
}

#[test]
fn it_lies_on_the_ground_and_is_wound_up() {
    let way =
        [[0.0, 0.01, 0.0], [1.5, 0.01, 0.0], [1.5, 0.01, 1.0], [0.4, 0.01, 0.4], [0.32, 0.22, 0.32]].map(DVec3::from);
    let keys = "anchor = [0, 5, 0]; connected_anchor = [0, 0.1, 0]; radius = 0.01; mass_per_length = 0.5; winch.min_length = 3";
    let mut sim = start(&[
        ground(""),
        block("load", DVec3::splat(0.2), dvec3(0.2, 0.1, 0.2), "mass = 50; linear_damping = 1; angular_damping = 1"),
        rope("line", ["post", "load"], &format!("{keys}; {}", route(&way))),
    ]);
    near!(sim.wait(3.0).number("line.tension"), 2.5 * G, 0.05 * 2.5 * G);
    sim.put("line.winch.speed", -1.0);
    assert!(sim.watch(22.0, |sim| lowest(sim, "line")).into_iter().all(|height| height > 0.009));
    near!(sim.vector("load.position"), dvec3(0.0, 1.9, 0.0), 0.02);
}

#[test]
fn one_that_is_too_long_to_hang_starts_lying_on_the_ground_at_its_length() {
    let keys = "anchor = [-3, 1, 0]; connected_anchor = [3, 1, 0]; length = 12; radius = 0.01; mass_per_length = 0.5";
    let mut sim = start(&[ground(""), rope("line", ["post", "post"], keys)]);
    for _ in 0..2 {
        near!(lowest(&sim, "line"), 0.01, 1e-4);
        near!(length_of(&points(&sim, "line")), 12.0, 0.02);
        sim.wait(3.0);
    }
}

#[test]
fn dragging_it_over_the_ground_takes_the_friction_of_its_weight() {
    let keys = "anchor = [0, 0.01, 0]; radius = 0.01; mass_per_length = 2; friction = 0.4; winch.speed = -0.5";
    let tail = ball("tail", 0.001, dvec3(20.0, 0.01, 0.0), &format!("mass = 1e-3; {GHOST}"));
    let mut sim = start(&[ground("friction = 0.4"), tail, rope("line", ["post", "tail"], keys)]);
    let pulls =
        sim.wait(1.0).watch(2.0, |sim| sim.number("line.tension") / (0.4 * 2.0 * G * sim.number("line.length")));
    near!(pulls.iter().sum::<f64>() / pulls.len() as f64, 1.0, 0.015);
}
