//! Ropes, winches and pulleys.

use std::f64::consts::TAU;

use derrick::Sim;

use crate::near;
use crate::support::*;

fn hanging(mass: f64, depth: f64, keys: &str) -> Sim {
    start(&[ball("load", 0.3, DVec3::NEG_Y * depth, &format!("mass = {mass}")), rope("line", ["post", "load"], keys)])
}

#[test]
fn a_winch_hoists_5_tonnes_on_a_light_hook_without_bounce() {
    let mut sim = start(&[
        ball("hook", 0.15, DVec3::Y * -10.0, "mass = 20"),
        cube("cargo", DVec3::Y * -10.65, "mass = 5000"),
        joint("latch", "fixed", ["hook", "cargo"], ""),
        rope("line", ["post", "hook"], "winch.speed = -0.5"),
    ]);
    near!(sim.wait(4.0).number("line.tension"), 5020.0 * G, 1.0);
    sim.put("line.winch.speed", 0.0);
    near!(largest(sim.wait(0.3).watch(2.0, |sim| (sim.number("hook.position.y") + 8.0).abs())), 0.0, 1e-5);
    near!(sim.number("line.length"), 8.0, 1e-9);
}

#[test]
fn a_slack_rope_does_nothing_then_catches() {
    let mut sim = hanging(1000.0, 2.0, "length = 5");
    assert_eq!(sim.wait(0.5).number("line.tension"), 0.0);
    near!(sim.number("load.velocity.y"), -G / 2.0, 1e-9);
    near!(largest(sim.wait(0.3).watch(2.0, |sim| (sim.number("load.position.y") + 5.0).abs())), 0.0, 1e-5);
}

#[test]
fn a_load_swings_with_a_pendulums_period() {
    let start_at = DQuat::from_rotation_z(5_f64.to_radians()) * DVec3::NEG_Y * 8.0;
    let mut sim = start(&[ball("load", 0.3, start_at, "mass = 3000"), rope("line", ["post", "load"], "")]);
    let sway = sim.watch(30.0, |sim| sim.number("load.position.x"));
    near!(period(&sway, 0.0), TAU * (8.0 / G).sqrt() * 1.000_476, 1e-4);
    near!(largest(sway[1400..].iter().copied()), start_at.x, 1e-4);
}

#[test]
fn steel_rope_stretches_rings_and_settles_by_its_stiffness_and_damping() {
    let (spring, mass) = (6e6 / 20.0, 2000.0);
    let (sag, decay) = (mass * G / spring, 0.01 * spring / mass / 2.0);
    let frequency = (spring / mass - decay * decay).sqrt();
    let exact = |time: f64| {
        -20.0 - sag
            + sag * (-decay * time).exp() * ((frequency * time).cos() + decay / frequency * (frequency * time).sin())
    };
    let mut sim = hanging(mass, 20.0, "stiffness = 6e6");
    near!(largest(sim.watch(10.0, |sim| (sim.number("load.position.y") - exact(sim.time())).abs())), 0.0, 0.01 * sag);
}

#[test]
fn atwood_machine() {
    let pulleys = "via = [{ anchor = [-1, 0, 0] }, { body = 'post', anchor = [1, 0, 0] }]";
    let weights =
        [ball("heavy", 0.2, dvec3(-1.0, -6.0, 0.0), "mass = 3"), ball("light", 0.2, dvec3(1.0, -6.0, 0.0), "mass = 1")];
    let mut sim = start(&[weights.concat(), rope("line", ["heavy", "light"], pulleys)]);
    near!(sim.wait(1.0).number("line.tension"), 1.5 * G, 1e-4);
    near!(sim.number("light.velocity.y"), G / 2.0, 1e-4);
}

#[test]
fn two_falls_halve_tension_and_speed() {
    let tackle = "anchor = [-0.2, 0, 0]; connected_anchor = [0.2, 0, 0]; winch.speed = -1
        via = [{ body = 'block', anchor = [-0.2, 0.3, 0] }, { body = 'block', anchor = [0.2, 0.3, 0] }]";
    let mut sim = start(&[cube("block", DVec3::Y * -10.0, "mass = 4000"), rope("line", ["post", "post"], tackle)]);
    near!(sim.wait(3.0).number("block.velocity.y"), 0.5, 1e-6);
    near!(sim.number("line.tension"), 2000.0 * G, 0.1);
}

#[test]
fn a_winch_keeps_to_its_bounds() {
    near!(
        hanging(100.0, 5.0, "winch = { speed = -1, min_length = 3 }").wait(5.0).number("load.position.y"),
        -3.0,
        1e-5
    );
    near!(hanging(100.0, 5.0, "winch = { speed = 1, max_length = 6 }").wait(5.0).number("load.position.y"), -6.0, 1e-5);
    let mut weak = hanging(100.0, 5.0, &format!("winch = {{ speed = -1, max_force = {}, max_length = 9 }}", 50.0 * G));
    near!(weak.wait(1.0).number("line.length"), 5.0 + G / 4.0, 1e-5);
    near!(weak.number("line.tension"), 50.0 * G, 1e-6);
    near!(weak.wait(2.0).number("load.position.y"), -9.0, 1e-5);
}

#[test]
fn four_slings_share_a_load_evenly() {
    let corners = [(-1.0, -1.0), (-1.0, 1.0), (1.0, -1.0), (1.0, 1.0)].into_iter().enumerate();
    let slings = corners.map(|(index, (x, z))| {
        rope(&format!("sling{index}"), ["ring", "load"], &format!("connected_anchor = [{x}, 0.5, {z}]"))
    });
    let mut sim = start(&[
        ball("ring", 0.1, DVec3::Y * -5.0, "mass = 5"),
        block("load", dvec3(2.0, 1.0, 2.0), DVec3::Y * -7.5, "mass = 8000"),
        rope("line", ["post", "ring"], "winch.speed = -0.2"),
        slings.collect(),
    ]);
    let share = 2000.0 * G * 6_f64.sqrt() / 2.0;
    let errors = sim
        .wait(0.5)
        .watch(5.0, |sim| largest((0..4).map(|index| (sim.number(&format!("sling{index}.tension")) - share).abs())));
    near!(largest(errors), 0.0, 0.01 * share);
}

#[test]
fn a_rope_breaks_above_its_strength_only() {
    for (strength, breaks) in [(1010.0 * G, false), (990.0 * G, true)] {
        let mut sim = hanging(1000.0, 5.0, &format!("break_force = {strength}"));
        assert_eq!((sim.wait(1.0).flag("line.broken"), sim.number("load.position.y") < -9.0), (breaks, breaks));
    }
}

#[test]
fn a_link_that_breaks_takes_only_the_impulse_it_is_strong_enough_for() {
    // 6 kN for a sixtieth of a second slows 100 kg by 1 m/s.
    for link in [
        rope("link", ["post", "load"], "break_force = 6000; length = 2"),
        joint("link", "fixed", ["post", "load"], "break_force = 6000"),
    ] {
        let mut sim =
            start_in(DVec3::ZERO, &[ball("load", 0.2, DVec3::NEG_Y, "mass = 100; velocity = [0, -10, 0]"), link]);
        near!(sim.wait(1.0).number("load.velocity.y"), -9.0, 1e-4);
        assert!(sim.flag("link.broken"));
    }
}

#[test]
fn any_number_of_blocks_on_one_rope_share_its_tension() {
    for count in [2, 5, 6, 7, 8, 40] {
        let mass = |index: u32| 10.0 + f64::from(index % 3);
        let (mut parts, mut via) = (Vec::new(), Vec::new());
        for index in 0..count {
            let (name, top) = (format!("b{index}"), DVec3::X * f64::from(index + 1));
            parts.push(ball(&name, 0.2, top + DVec3::NEG_Y * 5.0, &format!("mass = {}", mass(index))));
            via.push(format!("{{ anchor = {top} }}, {{ body = '{name}' }}, {{ anchor = {top} }}"));
        }
        parts.push(rope("line", ["post", "post"], &format!("via = [{}]", via.join(", "))));
        // Each block hangs in two falls, and their accelerations add up to nothing.
        let tension = f64::from(count) * G / (0..count).map(|index| 2.0 / mass(index)).sum::<f64>();
        let mut sim = start(&parts);
        near!(sim.wait(1.0).number("line.tension"), tension, 1e-3);
        near!(sim.number("b1.velocity.y"), 2.0 * tension / mass(1) - G, 1e-3);
    }
}
