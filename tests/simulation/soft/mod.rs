//! Soft bodies against the formulas of solid mechanics, and among everything else.

mod energy;
mod seams;
mod turning;

use std::f64::consts::TAU;

use derrick::{Scene, Sim};

use crate::near;
use crate::support::*;
use crate::truck::{hold, hold_until, truck};

const CONTINUA: [&str; 3] = ["neo_hookean", "stvk", "corotated"];
const PAD: &str = "young_modulus = 1e6; density = 1000; cell = 0.05";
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

/// Their grids are gathered into the corners, where several nodes coincide.
#[test]
fn a_pointed_hull_of_springs_lands_and_stores_less_than_its_fall() {
    let shapes = [
        "[-0.3, 0, -0.3], [0.3, 0, -0.3], [0, 0, 0.3], [0, 0.5, 0]",
        "[-0.3, 0, -0.3], [0.3, 0, -0.3], [0.3, 0, 0.3], [-0.3, 0, 0.3], [0, 0.4, 0]",
    ];
    for (points, modulus) in shapes.into_iter().flat_map(|points| [1e6, 1e8, 2e11].map(|modulus| (points, modulus))) {
        let keys = format!("model = 'mass_spring'; young_modulus = {modulus}; cell = 0.15; position = [0, 0.3, 0]");
        let hull = object("soft_body", "it", &format!("shape = {{ type = 'hull', points = [{points}] }}; {keys}"));
        let mut sim = start(&[ground(""), hull]);
        let fall = sim.number("it.mass") * G * 0.35;
        near!(largest(sim.watch(2.0, |sim| sim.number("it.strain_energy"))), 0.0, fall);
        near!(sim.vector("it.position"), DVec3::ZERO, 0.03);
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
