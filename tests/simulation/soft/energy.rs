//! Presses and blows that a soft body takes without adding energy.

use derrick::Sim;
use fastrand::Rng;

use super::{PAD, soft};
use crate::near;
use crate::support::*;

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

/// The height (m) at which a platen that presses with 1,800 N comes to rest. It may never add energy on the way.
fn platen_height(mass: f64) -> f64 {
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
}

#[test]
fn a_platen_of_any_mass_comes_to_rest_where_its_force_puts_it() {
    let heights = [0.005, 0.05, 0.5].map(platen_height);
    near!(largest(heights.map(|height| (height - heights[2]).abs())), 0.0, 5e-4);
}

#[test]
fn a_platen_ends_alike_on_both_sides_of_the_loads_that_change_its_treatment() {
    // Its load is 100 m/s² times its mass at 20 kg, and 40 m/s² at 59.6 kg.
    for masses in [[19.8, 20.2], [59.0, 60.2]] {
        let [lighter, heavier] = masses.map(platen_height);
        near!(lighter, heavier, 1e-4);
    }
}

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
        let mut random = Rng::with_seed(seed);
        let mut between = |low, high| log_uniform(&mut random, low, high);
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
        let mut random = Rng::with_seed(seed);
        let mut between = |low, high| log_uniform(&mut random, low, high);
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
fn a_soft_body_that_crushes_another_gets_little_of_the_lost_energy_back() {
    for seed in 0..60 {
        let mut random = Rng::with_seed(seed);
        let mut between = |low, high| log_uniform(&mut random, low, high);
        let pad = format!("cell = 0.2; young_modulus = {}; density = {}", between(1e4, 1e8), between(30.0, 300.0));
        let (speed, tilt) = (between(4.0, 12.0), dvec3(between(1.0, 90.0), 0.0, between(1.0, 90.0)));
        let weight = format!(
            "cell = 0.15; young_modulus = {}; density = {}; velocity = [0, -{speed}, 0]; rotation = {tilt}",
            between(1e4, 1e8),
            between(500.0, 3000.0)
        );
        let mut sim = start(&[
            ground(""),
            soft("pad", dvec3(0.6, 0.2, 0.6), DVec3::Y * 0.1, &pad),
            soft("weight", DVec3::splat(0.3), dvec3(between(0.01, 0.2), 0.5, 0.0), &weight),
        ]);
        let blow = sim.number("weight.mass") * (speed * speed / 2.0 + G * 0.3);
        let regained = greatest_rise(sim.watch(0.8, |sim| sim.number("world.energy"))) / blow;
        assert!(regained < 0.1, "seed {seed} regains {regained}");
    }
}

#[test]
fn soft_bodies_that_overlap_are_parted_under_their_weight() {
    let cube = |name, height: f64| soft(name, DVec3::splat(0.4), DVec3::Y * height, "cell = 0.2; young_modulus = 1e7");
    let mut sim = start(&[ground(""), cube("lower", 0.2), cube("upper", 0.56)]);
    near!(largest(sim.watch(4.0, |sim| sim.number("upper.position.y"))), 0.6, 2e-3);
    near!(sim.number("upper.position.y"), 0.6, 2e-3);
}

#[test]
fn a_rebound_is_alike_whether_or_not_its_energy_is_checked() {
    // With these cells, the check begins at 0.06 m/s.
    let [unchecked, checked] = [0.055, 0.065].map(|speed| {
        let mut sim = start_in(
            DVec3::ZERO,
            &[
                ground(""),
                soft("pad", dvec3(1.0, 0.25, 1.0), DVec3::Y * 0.125, "cell = 0.25; young_modulus = 1e4"),
                block("weight", DVec3::splat(0.5), DVec3::Y * 0.5, &format!("mass = 100; velocity = [0, -{speed}, 0]")),
            ],
        );
        sim.wait(0.5).number("weight.velocity.y") / speed
    });
    assert!(checked > 0.3 && checked < 1.0, "{checked}");
    near!(unchecked, checked, 0.01);
}
