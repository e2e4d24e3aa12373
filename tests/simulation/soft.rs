//! Soft bodies against the formulas of solid mechanics, and among everything else.

use std::f64::consts::TAU;

use derrick::{Scene, Sim};

use crate::near;
use crate::support::*;
use crate::truck::{hold, hold_until, truck};

const CONTINUA: [&str; 3] = ["neo_hookean", "stvk", "corotated"];
const TOP: &str = "min = [-1, 0.499, -1], max = [1, 1, 1]";
const ROOT: &str = "pins = [{ min = [-1, -1, -1], max = [-0.499, 1, 1] }]";

fn soft(name: &str, size: DVec3, position: DVec3, keys: &str) -> String {
    object("soft_body", name, &format!("shape = {{ type = 'box', size = {size} }}; position = {position}; {keys}"))
}

/// Half a metre each way, and 125 kg.
fn jelly(name: &str, position: DVec3, keys: &str) -> String {
    soft(name, DVec3::splat(0.5), position, &format!("cell = 0.17; {keys}"))
}

fn mean(values: Vec<f64>) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

fn settled(sim: &mut Sim, path: &str) -> f64 {
    mean(sim.wait(2.0).watch(1.5, |sim| sim.number(path)))
}

#[test]
fn a_hanging_bar_stretches_by_its_modulus() {
    for (model, tolerance) in CONTINUA.map(|model| (model, 0.02)).into_iter().chain([("mass_spring", 0.05)]) {
        for (modulus, cell) in [(1e6, 0.2), (1e7, 0.1), (2e11, 0.1)] {
            let keys = format!(
                "model = '{model}'; young_modulus = {modulus}; poisson_ratio = 0; cell = {cell}; pins = [{{ {TOP} }}]"
            );
            let stretch =
                -0.5 - settled(&mut start(&[soft("bar", dvec3(0.2, 1.0, 0.2), DVec3::ZERO, &keys)]), "bar.min.y");
            near!(stretch / (1000.0 * G / (2.0 * modulus)), 1.0, tolerance);
        }
    }
}

#[test]
fn a_cantilever_sags_as_beam_theory_says_at_any_cell() {
    for (model, (cell, ratio)) in
        CONTINUA.into_iter().flat_map(|model| [(0.1, 0.3), (0.05, 0.3), (0.05, 0.49)].map(|case| (model, case)))
    {
        let keys = format!("model = '{model}'; young_modulus = 5e7; poisson_ratio = {ratio}; cell = {cell}; {ROOT}");
        let sag = -0.05 - settled(&mut start(&[soft("beam", dvec3(1.0, 0.1, 0.1), DVec3::ZERO, &keys)]), "beam.min.y");
        // Beam theory leaves out that a clamped root cannot thin, which stiffens rubber by some percent.
        near!(sag / (1.5 * 1000.0 * G / (5e7 * 0.01)), 1.0, if ratio > 0.4 { 0.05 } else { 0.01 });
    }
}

#[test]
fn a_cantilever_rings_at_its_frequency_and_dies_away_by_its_damping() {
    let keys = format!("young_modulus = 4e6; cell = 0.1; damping = 0.01; {ROOT}");
    let mut sim = start_in(DVec3::NEG_Y * 0.1, &[soft("beam", dvec3(1.0, 0.1, 0.1), DVec3::ZERO, &keys)]);
    let heights = sim.watch(5.0, |sim| sim.number("beam.position.y"));
    let (rest, pace) = (settled(sim.wait(30.0), "beam.position.y"), 3.516 * (4e6_f64 * 0.01 / 12.0 / 1000.0).sqrt());
    near!(period(&heights, rest) * pace / TAU, 1.0, 0.02);
    let swing = |from: usize| largest(heights[from..from + 30].iter().map(|height| rest - height));
    near!((swing(15) / swing(191)).ln() / (3.0 * TAU), 0.01 * pace / 2.0, 0.003);
}

#[test]
fn a_pad_carries_a_rigid_weight_however_light_its_pallet() {
    let pad = soft(
        "pad",
        DVec3::splat(0.4),
        DVec3::Y * 0.25,
        "model = 'corotated'; poisson_ratio = 0; density = 200; cell = 0.1",
    );
    let pallet = block("pallet", dvec3(0.8, 0.05, 0.8), DVec3::Y * 0.025, "mass = 0.5");
    let plate = block("plate", dvec3(0.6, 0.1, 0.6), DVec3::Y * 0.5, "mass = 100");
    let mut sim =
        start(&[ground(""), pallet, pad, plate, joint("guide", "slider", ["post", "plate"], "axis = [0, 1, 0]")]);
    near!(0.5 - settled(&mut sim, "plate.position.y"), 0.4 * (100.0 * G / 0.16e5 + 200.0 * G * 0.4 / 2e5), 5e-4);
    near!(sim.vector("pallet.position"), DVec3::Y * 0.025, 1e-3);
}

#[test]
fn flight_and_spin_are_no_strain_and_are_not_damped() {
    for model in CONTINUA.into_iter().chain(["mass_spring"]) {
        let keys = format!(
            "model = '{model}'; young_modulus = 1e7; damping = 0.1; angular_velocity = [0, 90, 0]; velocity = [1, 2, 0]; cell = 0.25"
        );
        let mut sim = start(&[soft("slab", dvec3(1.0, 0.5, 0.5), DVec3::ZERO, &keys)]);
        near!(largest(sim.watch(3.0, |sim| sim.number("slab.strain_energy"))), 0.0, 0.01);
        near!(sim.vector("slab.position"), dvec3(3.0, 6.0 - 4.5 * G, 0.0), 1e-6);
        near!(sim.vector("slab.angular_velocity"), DVec3::Y * 90.0, 0.1);
        near!(sim.vector("slab.max") - sim.vector("slab.min"), dvec3(0.5, 0.5, 1.0), 0.01);
    }
}

#[test]
fn whatever_is_dropped_recovers_and_sleeps() {
    let shapes = [
        "type = 'box', size = [0.5, 0.5, 0.5]",
        "type = 'cylinder', radius = 0.3, length = 0.2",
        "type = 'hull', points = [[0, 0, 0], [0.8, 0, 0], [0, 0.5, 0], [0, 0, 0.5], [0.8, 0, 0.5], [0, 0.5, 0.5]]",
    ];
    for (shape, modulus) in shapes.into_iter().flat_map(|shape| [3e4, 1e6, 1e9].map(|modulus| (shape, modulus))) {
        let keys = format!(
            "shape = {{ {shape} }}; position = [0, 3, 0]; rotation = [18, 0, 18]; young_modulus = {modulus}; poisson_ratio = 0.45; damping = 0.03; cell = 0.15"
        );
        let mut sim = load(&(ground("") + &object("soft_body", "soft", &keys)));
        let (volume, energy) = (sim.number("soft.volume"), sim.number("world.energy"));
        let samples = sim.watch(14.0, |sim| (-sim.number("soft.min.y"), sim.number("world.energy")));
        assert!(
            samples.iter().all(|sample| sample.0 < 0.005 && sample.1 < 1.01 * energy),
            "{shape} at {modulus}: {}, {}",
            largest(samples.iter().map(|sample| sample.0)),
            largest(samples.iter().map(|sample| sample.1)) / energy
        );
        near!(sim.number("soft.volume") / volume, 1.0, 0.03);
        assert!(sim.flag("soft.asleep"), "{shape} at {modulus}");
    }
}

#[test]
fn neo_hookean_jelly_recovers_from_being_crushed_flat() {
    let press = block("press", dvec3(4.0, 1.0, 4.0), DVec3::Y, "kind = 'kinematic'; velocity = [0, -0.49, 0]");
    let mut sim = start(&[ground(""), press, jelly("jelly", DVec3::Y * 0.25, "")]);
    near!(sim.wait(1.0).number("jelly.max.y"), 0.01, 0.002);
    sim.put("press.enabled", false);
    near!(sim.wait(6.0).number("jelly.volume"), 0.125, 0.003);
    assert!(sim.number("jelly.strain_energy") < 5.0);
}

#[test]
fn pins_pull_both_ways() {
    let pins =
        format!("pins = [{{ {TOP}, body = 'hook' }}, {{ min = [-1, -1, -1], max = [1, -0.499, 1], body = 'weight' }}]");
    for modulus in [1e6, 1e9] {
        let mut sim = start(&[
            ball("hook", 0.05, DVec3::Y * 0.55, "mass = 1"),
            rope("line", ["post", "hook"], "anchor = [0, 2, 0]"),
            block("weight", DVec3::splat(0.2), DVec3::NEG_Y * 0.6, "mass = 30"),
            soft(
                "bar",
                dvec3(0.2, 1.0, 0.2),
                DVec3::ZERO,
                &format!("young_modulus = {modulus}; poisson_ratio = 0; cell = 0.1; {pins}"),
            ),
        ]);
        near!(settled(&mut sim, "line.tension"), 71.0 * G, 1.0);
        near!((-0.6 - settled(&mut sim, "weight.position.y")) * modulus * 0.04 / G, 50.0, 1.0);
    }
}

#[test]
fn a_blow_keeps_momentum_and_nothing_passes_between_the_nodes() {
    let others = [
        ball("other", 0.04, dvec3(-1.0, 0.02, 0.01), "mass = 10; velocity = [3, 0, 0]"),
        jelly("other", dvec3(-1.0, 0.1, 0.05), "velocity = [3, 0, 0]"),
    ];
    for other in others {
        let mut sim = start_in(DVec3::ZERO, &[other, jelly("jelly", DVec3::ZERO, "")]);
        let (momentum, energy) = (sim.vector("world.momentum"), sim.number("world.energy"));
        near!(sim.wait(2.0).vector("world.momentum"), momentum, 0.01 * momentum.length());
        assert!(sim.number("other.velocity.x") < sim.number("jelly.velocity.x") && sim.number("world.energy") < energy);
    }
}

#[test]
fn a_die_smaller_than_a_cell_comes_to_rest_on_it() {
    let die = block("die", DVec3::splat(0.05), dvec3(0.03, 0.6, 0.02), "mass = 0.05");
    let mut sim = load(&[ground(""), jelly("jelly", DVec3::Y * 0.25, "damping = 0.02"), die].concat());
    assert!(sim.wait(6.0).flag("die.asleep"));
    near!(sim.number("die.position.y"), sim.number("jelly.max.y") + 0.025, 0.003);
}

#[test]
fn soft_bodies_stack_sleep_and_wake() {
    let keys = "model = 'corotated'; young_modulus = 5e5; poisson_ratio = 0";
    let mut sim =
        load(&[ground(""), jelly("lower", DVec3::Y * 0.25, keys), jelly("upper", DVec3::Y * 0.75, keys)].concat());
    near!(1.0 - sim.wait(5.0).number("upper.max.y"), 1000.0 * G / (2.0 * 5e5), 5e-4);
    assert!(sim.flag("upper.asleep") && sim.flag("lower.asleep"));
    sim.put("lower.enabled", false);
    near!(sim.wait(3.0).number("upper.min.y"), 0.0, 1e-3);
}

#[test]
fn friction_holds_on_a_gentle_slope_and_slows_on_a_steep_one() {
    for degrees in [20.0_f64, 35.0] {
        let (sine, cosine) = degrees.to_radians().sin_cos();
        let slab =
            soft("slab", dvec3(0.8, 0.2, 0.8), DVec3::Y * 0.1, "cell = 0.2; young_modulus = 1e6; friction = 0.5");
        let mut sim = start_in(dvec3(sine, -cosine, 0.0) * G, &[ground("friction = 0.5"), slab]);
        near!(sim.wait(2.0).number("slab.velocity.x"), 2.0 * G * (sine - 0.5 * cosine).max(0.0), 0.03);
    }
}

#[test]
fn it_rides_a_belt_through_a_trigger() {
    let gate = object("trigger", "gate", "position = [3, 0.5, 0]; shapes = [{ type = 'box', size = [0.1, 1, 2] }]");
    let mut sim = load(
        &[
            ground(""),
            object("conveyor", "belt", "body = 'ground'; speed = 1"),
            gate,
            jelly("jelly", DVec3::Y * 0.25, "damping = 0.02"),
        ]
        .concat(),
    );
    let seen =
        sim.watch(5.0, |sim| (sim.number("gate.count") > 0.0, sim.number("jelly.max.x"), sim.number("jelly.min.x")));
    assert!(seen.iter().all(|&(is_in, front, back)| is_in == (front > 2.95 && back < 3.05)
        || (front - 2.95).abs().min((back - 3.05).abs()) < 0.002));
    near!(sim.vector("jelly.velocity"), DVec3::X, 0.01);
}

#[test]
fn the_crane_lifts_it_and_weighs_it() {
    let mut sim = truck(&soft(
        "bale",
        DVec3::splat(0.9),
        dvec3(0.0, 0.45, 4.27),
        "young_modulus = 3e5; density = 500; cell = 0.3",
    ));
    hold_until(&mut sim, "hoist", -1.0, |sim| sim.number("hook.position.y") < 1.5);
    hold(sim.wait(1.0), "grab", 1.0, 0.1);
    hold(&mut sim, "luff", 1.0, 4.0);
    assert!(sim.flag("grab.latched") && sim.number("bale.min.y") > 0.5);
    near!(settled(&mut sim, "crane.load"), 80.0 + 500.0 * 0.729, 5.0);
    hold(&mut sim, "grab", 1.0, 4.0);
    near!(sim.number("bale.min.y"), 0.0, 0.002);
}

#[test]
fn the_truck_runs_over_it_and_both_come_through() {
    for (side, throttle) in [(1.05, 0.15), (0.9, 0.6)] {
        let keys = "rotation = [0, 20, 0]; density = 400; young_modulus = 6e4; damping = 0.02; cell = 0.3";
        let mut sim = truck(&soft("bale", dvec3(1.2, 0.9, 0.9), dvec3(side, 0.45, 5.5), keys));
        sim.put("throttle.value", throttle);
        let speeds =
            sim.watch(7.0, |sim| sim.number("chassis.velocity.length").max(sim.number("bale.velocity.length")));
        assert!(largest(speeds) < 17.0 * throttle + 5.0 && sim.number("chassis.position.z") > 9.0);
    }
}

#[test]
fn a_new_modulus_keeps_the_strain_and_a_clone_goes_on_alike() {
    let mut sim = load("include = ['elasticity']");
    let lowest = sim.wait(0.7).number("stvk.min.y");
    sim.put("stvk.young_modulus", 5e7);
    assert_eq!(sim.number("stvk.min.y"), lowest);
    assert_eq!(sim.clone().wait(0.5).hash(), sim.wait(0.5).hash());
}

#[test]
fn a_readout_may_name_its_own_readings_and_those_of_any_body() {
    for (key, wanted) in [("volume", 0.125), ("mass", 125.0)] {
        let readout = object("readout", "shown", &format!("path = 'jelly.{key}'"));
        let sim = start(&[jelly("jelly", DVec3::ZERO, ""), readout]);
        near!(sim.number(&format!("jelly.{key}")), wanted, 1e-6);
    }
}

#[test]
fn too_fine_a_mesh_and_a_stray_pin_are_refused() {
    for (keys, word) in
        [("cell = 0.001", "`cell`"), ("pins = [{ min = [2, 2, 2], max = [3, 3, 3] }]", "misses the shape")]
    {
        let error = Scene::parse(&soft("soft", DVec3::ONE, DVec3::ZERO, keys)).unwrap_err();
        assert!(error.to_string().contains(word), "{error}");
    }
}

#[test]
fn a_plate_of_any_mass_presses_a_block_without_adding_energy() {
    let presses = [
        (0.1, 0.02, 9.0, 0.0),
        (0.1, 0.5, 9.0, 0.0),
        (0.01, 2.0, 9.0, 0.0),
        (0.001, 0.5, 9.0, 0.005),
        (10.0, 0.5, 900.0, 0.01),
    ];
    for (mass, speed, force, gap) in presses {
        let drive = format!("x.drive = {{ mode = 'servo', target = -0.05, max_speed = {speed}, max_force = {force} }}");
        let mut sim = start(&[
            ground(""),
            soft(
                "pad",
                DVec3::splat(0.1),
                DVec3::Y * 0.05,
                "young_modulus = 1e6; poisson_ratio = 0; density = 300; cell = 0.05",
            ),
            block("plate", dvec3(0.15, 0.01, 0.15), DVec3::Y * (0.105 + gap), &format!("mass = {mass}")),
            joint("ram", "slider", ["post", "plate"], &format!("axis = [0, 1, 0]; {drive}")),
        ]);
        // It shortens by F·L/(E·A), with half of its own weight in F.
        let (stiffness, squeeze) = (1e5, (force + (mass + 0.15) * G) / 1e5);
        // A sudden load squeezes a spring twice as far, and the plate brings its own kinetic energy.
        let most = stiffness * (2.0 * squeeze).powi(2) / 2.0 + mass * speed * speed / 2.0;
        near!(largest(sim.watch(1.0, |sim| sim.number("pad.strain_energy"))), 0.0, most);
        near!(-sim.number("ram.position.x") - gap, squeeze, 0.05 * squeeze);
    }
}

#[test]
fn a_platen_of_any_mass_comes_to_rest_where_its_force_puts_it() {
    let heights = [0.005, 0.05, 0.5].map(|mass| {
        let drive = "x.drive = { mode = 'servo', target = -0.3, max_speed = 3, max_force = 1800 }";
        let mut sim = start(&[
            ground(""),
            soft("pad", dvec3(1.0, 0.3, 1.0), DVec3::Y * 0.15, "cell = 0.25"),
            block("platen", dvec3(0.6, 0.05, 0.6), DVec3::Y * 0.4, &format!("mass = {mass}")),
            joint("ram", "slider", ["post", "platen"], &format!("axis = [0, 1, 0]; {drive}")),
        ]);
        let before = sim.number("world.energy");
        let unpaid = |sim: &Sim| sim.number("world.energy") - before + 1800.0 * sim.number("ram.position.x");
        assert!(sim.watch(2.0, unpaid).iter().all(|&energy| energy < 0.1), "{mass} kg");
        sim.number("platen.position.y")
    });
    near!(largest(heights.map(|height| (height - heights[2]).abs())), 0.0, 5e-4);
}

const PAD: &str = "young_modulus = 1e6; density = 1000; cell = 0.05";

#[test]
fn a_light_plate_passes_a_blow_on_without_adding_energy() {
    let plate =
        |height: f64, mass: f64| block("plate", dvec3(0.15, 0.005, 0.15), DVec3::Y * height, &format!("mass = {mass}"));
    for mass in [0.001, 0.05, 1.0] {
        let weight = block("weight", DVec3::splat(0.1), DVec3::Y * 0.2, "mass = 20");
        let mut sim =
            start(&[ground(""), soft("pad", DVec3::splat(0.1), DVec3::Y * 0.05, PAD), plate(0.1025, mass), weight]);
        let energy = |sim: &Sim| {
            sim.number("pad.strain_energy")
                + 20.0 * (sim.number("weight.velocity.length").powi(2) / 2.0 + G * sim.number("weight.position.y"))
        };
        near!(largest(sim.watch(1.5, energy)), 20.0 * G * 0.2, 0.1);
        near!(sim.number("weight.position.y"), 0.155 - 20.0 * G / 1e5, 1e-3);

        let mut sim = start(&[ground(""), soft("pad", DVec3::splat(0.1), DVec3::Y * 0.3, PAD), plate(0.0025, mass)]);
        near!(largest(sim.watch(0.6, |sim| sim.number("plate.position.y"))), 0.0025, 1e-4);
    }
}

#[test]
fn a_fast_blow_on_a_light_plate_adds_no_energy_wherever_in_the_step_it_falls() {
    for (drop, mass, modulus) in
        [(0.3, 5.0, 1.1e5), (0.33, 1.0, 1e6), (1.0, 1.0, 1e6), (1.02, 30.0, 1e5), (2.5, 0.1, 1e7)]
    {
        let keys = format!("young_modulus = {modulus}; density = 100; cell = 0.1");
        let mut sim = start(&[
            ground(""),
            soft("pad", dvec3(0.3, 0.1, 0.3), DVec3::Y * 0.05, &keys),
            block("plate", dvec3(0.35, 0.005, 0.35), DVec3::Y * 0.1025, "mass = 0.01"),
            block("weight", dvec3(0.3, 0.05, 0.3), DVec3::Y * (0.13 + drop), &format!("mass = {mass}")),
        ]);
        let energy = |sim: &Sim| {
            sim.number("pad.strain_energy")
                + mass * (sim.number("weight.velocity.length").powi(2) / 2.0 + G * sim.number("weight.position.y"))
        };
        near!(largest(sim.watch(1.2, energy)) / (mass * G * (0.13 + drop)), 1.0, 2e-3);
    }
}

const CUBE: &str = "type = 'box', size = [0.3, 0.3, 0.3]";
const SPHERE: &str = "type = 'sphere', radius = 0.15";

/// A weight that is about to strike a loose plate on a pad, or `hover` metres over it.
fn blow_on_plate(
    shape: &str,
    [mass, plate_mass]: [f64; 2],
    speed: f64,
    place: DVec3,
    hover: f64,
    pad: &str,
) -> Vec<String> {
    vec![
        ground(""),
        soft("pad", dvec3(1.0, 0.3, 1.0), DVec3::Y * 0.15, &format!("cell = 0.25; {pad}")),
        block("plate", dvec3(0.6, 0.02, 0.6), DVec3::Y * (0.31 + hover), &format!("mass = {plate_mass}")),
        body("weight", shape, place + DVec3::Y * (0.5 + hover), &format!("mass = {mass}; velocity = [0, -{speed}, 0]")),
    ]
}

/// The most energy that such a scene gains, as a share of the blow's.
fn gain_from_blow(parts: &[String]) -> f64 {
    let mut sim = start(parts);
    let (before, speed) = (sim.number("world.energy"), sim.number("weight.velocity.y"));
    let blow = sim.number("weight.mass") * (speed * speed / 2.0 + G * 0.3);
    largest(sim.watch(0.7, |sim| sim.number("world.energy") - before)) / blow
}

#[test]
fn a_blow_on_a_plate_adds_no_energy_even_off_its_middle() {
    for (shape, masses, speed, [offset, hover], modulus) in [
        (CUBE, [10.0, 1.0], 3.0, [0.1, 0.0], 1e6),
        (CUBE, [10.0, 2.0], 3.0, [0.2, 0.0], 1e6),
        (CUBE, [10.0, 1.0], 3.0, [0.2, 0.0], 1e7),
        (SPHERE, [10.0, 10.0], 10.0, [0.2, 0.003], 1e8),
        (SPHERE, [300.0, 0.01], 5.0, [0.0, 0.0], 1e7),
        (SPHERE, [30.0, 0.01], 10.0, [0.1, 0.0], 1e8),
        (SPHERE, [10.0, 0.1], 20.0, [0.1, 0.0], 1e4),
        (CUBE, [1000.0, 1.0], 20.0, [0.2, 0.03], 1e8),
    ] {
        let pad = format!("young_modulus = {modulus}");
        let gain = gain_from_blow(&blow_on_plate(shape, masses, speed, dvec3(offset, 0.27, 0.0), hover, &pad));
        assert!(gain < 0.01, "{masses:?} kg gain {gain}");
    }
}

#[test]
fn no_random_blow_on_a_loose_plate_adds_energy() {
    for seed in 0..120 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.f64());
        let (masses, speed) = ([between(1.0, 1000.0), between(0.01, 20.0)], between(1.0, 20.0));
        let place = dvec3(between(0.02, 0.3), between(0.01, 0.3), between(0.01, 0.2));
        let pad = format!("young_modulus = {}; density = {}", between(1e4, 1e8), between(100.0, 1000.0));
        let (shape, hover) = ([CUBE, SPHERE][seed as usize % 2], [0.0, 0.003, 0.03][seed as usize % 3]);
        let gain = gain_from_blow(&blow_on_plate(shape, masses, speed, place, hover, &pad));
        assert!(gain < 0.01, "seed {seed} gains {gain}");
    }
}

#[test]
fn no_random_blow_on_a_hinged_flap_or_on_another_soft_body_adds_energy() {
    for seed in 0..80 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut between = |low: f64, high: f64| low * (high / low).powf(random.f64());
        let materials = [seed / 2, seed / 8].map(|choice| {
            let model = ["neo_hookean", "stvk", "corotated", "mass_spring"][choice as usize % 4];
            format!("model = '{model}'; young_modulus = {}; density = {}", between(1e4, 1e8), between(30.0, 3000.0))
        });
        let (place, fall) =
            (dvec3(between(0.2, 0.6), 0.45, 0.0), format!("velocity = [0, -{}, 0]", between(2.0, 12.0)));
        let mut parts = vec![
            ground(""),
            soft("pad", dvec3(0.5, 0.2, 0.5), dvec3(0.4, 0.1, 0.0), &format!("cell = 0.17; {}", materials[0])),
        ];
        if seed % 2 == 0 {
            parts.push(block(
                "flap",
                dvec3(0.7, 0.02, 0.4),
                dvec3(0.35, 0.24, 0.0),
                &format!("mass = {}", between(0.01, 1.0)),
            ));
            parts.push(pin("hinge", ["post", "flap"], DVec3::Y * 0.24));
            parts.push(ball("weight", 0.1, place, &format!("mass = {}; {fall}", between(2.0, 300.0))));
        } else {
            parts.push(soft("weight", DVec3::splat(0.3), place, &format!("cell = 0.15; {fall}; {}", materials[1])));
        }
        let gain = gain_from_blow(&parts);
        assert!(gain < 0.01, "seed {seed} gains {gain}");
    }
}

#[test]
fn steps_that_are_taken_again_for_a_soft_body_leave_the_rest_of_the_scene_true() {
    let mut parts = blow_on_plate(SPHERE, [21.5, 0.015], 5.6, dvec3(0.15, 0.15, 0.0), 0.03, "young_modulus = 2e7");
    parts.extend((0..10).map(|level| {
        block(&format!("box{level}"), DVec3::splat(0.5), dvec3(20.0, 0.25 + 0.5 * f64::from(level), 0.0), "mass = 10")
    }));
    parts.push(ball("shot", 0.1, dvec3(-20.0, 50.0, 0.0), ""));
    parts.push(block("paddle", DVec3::splat(0.2), dvec3(0.0, 2.0, 20.0), "kind = 'kinematic'; velocity = [1, 0, 0]"));
    parts.push(ball("bob", 0.1, dvec3(0.0, 5.0, -20.0), "mass = 10"));
    parts.push(joint("eye", "ball", ["post", "bob"], "anchor = [0, 6, -20]; break_force = 100"));
    let mut sim = start(&parts);
    near!(largest(sim.watch(1.0, |sim| sim.vector("box9.position").distance(dvec3(20.0, 4.75, 0.0)))), 0.0, 1e-3);
    near!(sim.number("shot.position.y"), 50.0 - G / 2.0, 1e-6);
    near!(sim.number("paddle.position.x"), 1.0, 1e-9);
    near!(sim.number("box0.contact_force.y"), 10.0 * G, 0.5);
    near!(sim.number("eye.force.length"), 10.0 * G, 0.01);
}

#[test]
fn a_rotor_moves_a_soft_block_only_if_it_touches_it() {
    for (speed, clearance) in [(1800, 0.01), (18_000, 0.01), (1800, -0.03), (18_000, -0.03)] {
        let rotor = block(
            "rotor",
            dvec3(1.0, 0.2, 0.02),
            DVec3::ZERO,
            &format!("kind = 'kinematic'; angular_velocity = [0, {speed}, 0]"),
        );
        let mut sim =
            start_in(DVec3::ZERO, &[rotor, soft("pad", DVec3::splat(0.1), DVec3::NEG_Z * (0.55 + clearance), PAD)]);
        let gained = sim.wait(0.2).number("pad.velocity.length");
        assert!(
            if clearance > 0.0 { gained < 1e-6 } else { gained > 1.0 },
            "{speed}°/s, {clearance} m clear: {gained} m/s"
        );
    }
}

#[test]
fn a_soft_block_keeps_its_place_on_a_turntable() {
    let spin = "angular_velocity = [0, 90, 0]";
    let table = body(
        "table",
        "type = 'cylinder', radius = 3, length = 0.2",
        DVec3::Y * -0.1,
        &format!("kind = 'kinematic'; {spin}"),
    );
    let keys = format!("{PAD}; {spin}; velocity = [0, 0, {}]", -std::f64::consts::FRAC_PI_2);
    let mut sim = start(&[table, soft("pad", DVec3::splat(0.1), dvec3(1.0, 0.05, 0.0), &keys)]);
    near!(sim.wait(8.0).vector("pad.position"), dvec3(1.0, 0.05, 0.0), 3e-3);
}
