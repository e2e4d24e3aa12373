//! The readings of contact force and of peak loads.

use super::*;
use crate::near;

#[test]
fn a_bearing_peaks_at_the_whole_centripetal_force_though_its_mean_is_less() {
    let keys = format!(
        "mass = 1; velocity = [0, 30, 0]; angular_velocity = [0, 0, {}]; gravity_scale = 0",
        300_f64.to_degrees()
    );
    let parts = [ball("weight", 0.02, DVec3::X * 0.1, &keys), shaft("bearing", ["post", "weight"], 0.0, "")];
    for mut sim in in_both_solvers(&parts, "weight") {
        near!(sim.wait(0.5).number("bearing.peak_force"), 9000.0, 90.0);
        assert!(sim.number("bearing.force.length") < 3000.0);
    }
}

#[test]
fn the_peaks_of_a_steady_load_are_that_load_awake_or_asleep() {
    let parts = [
        cube("beam", DVec3::X * 2.0, "mass = 10"),
        joint("weld", "fixed", ["post", "beam"], ""),
        cube("load", DVec3::NEG_Y * 3.0, "mass = 20"),
        rope("line", ["post", "load"], ""),
    ];
    let mut sim = load(&(POST.to_owned() + &parts.concat()));
    for is_asleep in [false, true] {
        assert_eq!(sim.wait(if is_asleep { 3.0 } else { 0.2 }).flag("beam.asleep"), is_asleep);
        for (path, size) in [("weld.peak_force", 10.0), ("weld.peak_torque", 20.0), ("line.peak_tension", 20.0)] {
            near!(sim.number(path), size * G, 0.01);
        }
    }
}

#[test]
fn contact_forces_bear_each_body_of_a_stack_and_press_on_the_ground() {
    for count in [1, 3, 12] {
        let one = |index: u32| {
            cube(&format!("c{index}"), DVec3::Y * (0.5 + f64::from(index)), &format!("mass = {}", 50 + index))
        };
        let mut sim = load(&(0..count).map(one).chain([ground("")]).collect::<String>());
        for (time, is_asleep) in [(0.3, false), (5.0, true)] {
            assert_eq!(sim.wait(time).flag("c0.asleep"), is_asleep);
            let weights = (0..count).map(|index| (index, DVec3::Y * G * f64::from(50 + index)));
            weights
                .clone()
                .for_each(|(index, weight)| near!(sim.vector(&format!("c{index}.contact_force")), weight, 5.0));
            near!(sim.vector("ground.contact_force"), -weights.map(|(_, weight)| weight).sum::<DVec3>(), 5.0);
        }
    }
}

/// Whatever it hits and whichever solver has it, the impulse that a body reads is the momentum that it gains.
#[test]
fn contact_force_accounts_for_all_the_momentum_of_a_thrown_body() {
    let pad = object(
        "soft_body",
        "pad",
        "position = [0, 0.2, 0]; cell = 0.4; shape = { type = 'box', size = [1.6, 0.4, 1.6] }",
    );
    let trailer = ball("trailer", 0.1, dvec3(0.0, 1.0, 0.5), "mass = 1; velocity = [1, -2, 0]")
        + &joint("bar", "ball", ["it", "trailer"], "");
    for (keys, extra) in [("", ""), ("restitution = 0.7", ""), ("", &leash("it")), ("", &pad), ("", &trailer)] {
        let thrown = block(
            "it",
            DVec3::splat(0.3),
            DVec3::Y,
            &format!("mass = 5; rotation = [10, 0, 20]; velocity = [1, -2, 0]; {keys}"),
        );
        let mut sim = start(&[ground(""), thrown, extra.to_owned()]);
        let names: &[&str] = if extra == trailer { &["it", "trailer"] } else { &["it"] };
        let sum = |sim: &derrick::Sim, each: &dyn Fn(&derrick::Sim, &str) -> DVec3| {
            names.iter().map(|name| each(sim, name)).sum::<DVec3>()
        };
        let momentum = |sim: &derrick::Sim, name: &str| {
            sim.vector(&format!("{name}.velocity")) * sim.number(&format!("{name}.mass"))
        };
        let (before, mass) =
            (sum(&sim, &momentum), names.iter().map(|name| sim.number(&format!("{name}.mass"))).sum::<f64>());
        let forces = sim.watch(1.0, |sim| sum(sim, &|sim, name| sim.vector(&format!("{name}.contact_force"))));
        near!(forces.iter().sum::<DVec3>() / 60.0, sum(&sim, &momentum) - before + DVec3::Y * mass * G, 0.05);
    }
}
