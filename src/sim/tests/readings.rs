use std::f64::consts::{PI, TAU};

use super::load;
use crate::sim::{Sim, Tuning};

const G: f64 = 9.81;

fn cube(name: &str, mass: f64, keys: &str) -> String {
    format!(
        "[[body]]\nname = '{name}'\nmass = {mass}\nshapes = [{{ type = 'box', size = [0.2, 0.2, 0.2] }}]\n{}\n",
        keys.replace(';', "\n")
    )
}

fn joint(name: &str, keys: &str) -> String {
    format!("[[joint]]\nname = '{name}'\n{}\n", keys.replace(';', "\n"))
}

fn awake(parts: &[String]) -> Sim {
    load(&format!("world.sleep = false\n{}", parts.concat()))
}

fn number(sim: &Sim, path: &str) -> f64 {
    sim.get(path).unwrap().number().unwrap()
}

#[track_caller]
fn assert_within(got: f64, want: f64, percent: f64) {
    assert!((got - want).abs() <= want.abs() * percent / 100.0, "{got} is not {want} ± {percent} %");
}

/// A weight on an upright slider.
fn lift(keys: &str) -> Sim {
    awake(&[
        cube("weight", 10.0, ""),
        joint("j", &format!("type = 'slider'; connected_body = 'weight'; axis = [0, 1, 0]; {keys}")),
    ])
}

#[test]
fn an_axis_reads_its_value_speed_effort_and_marks() {
    let gauge = |sim: &Sim| sim.world().gauges(sim.find_joint("j").unwrap())[0];
    let mut sagging = lift("x.drive = { spring = 1000, damper = 200 }; break_force = 400");
    sagging.run_until(3.0);
    assert_within(gauge(&sagging).value, -10.0 * G / 1000.0, 0.01);
    assert_within(number(&sagging, "j.drive_force.x"), 10.0 * G, 0.01);
    assert_within(sagging.load_of("j").unwrap().share().unwrap(), 10.0 * G / 400.0, 0.01);
    assert!(!gauge(&sagging).is_saturated && !gauge(&sagging).is_at_limit);

    let mut weak =
        lift("x.drive = { mode = 'servo', max_force = 60 }; x.motion = 'limited'; x.limit = { low = -1, high = 1 }");
    weak.run_until(0.5);
    assert_within(number(&weak, "j.velocity.x"), -(G - 6.0) * 0.5, 0.01);
    assert!(gauge(&weak).is_saturated && !gauge(&weak).is_at_limit);
    weak.run_until(2.0);
    assert_within(gauge(&weak).effort, 60.0, 0.01);
    assert!(gauge(&weak).is_saturated && gauge(&weak).is_at_limit);

    let motor =
        "type = 'hinge'; connected_body = 'arm'; angular_x.drive = { mode = 'servo', target = 900, max_speed = 30 }";
    let mut turning = awake(&[cube("arm", 5.0, "position = [0, 0, 2]"), joint("j", motor)]);
    turning.run_until(1.0);
    assert_within(number(&turning, "j.angular_velocity.x"), 30.0, 0.01);
    assert_within(number(&turning, "j.drive_torque.x"), -5.0 * G * 2.0 * 29.75_f64.to_radians().cos(), 0.1);
}

#[test]
fn the_worlds_energies_and_momentum_are_the_textbooks() {
    let mut thrown =
        awake(&[cube("it", 3.0, "position = [0, 5, 0]; velocity = [2, 0, 0]; angular_velocity = [0, 0, 180]")]);
    thrown.run_until(0.5);
    let (inertia, fall) = (3.0 * 0.04 / 6.0, G * 0.5);
    assert_within(number(&thrown, "world.kinetic_energy"), 1.5 * (4.0 + fall * fall) + inertia * PI * PI / 2.0, 1e-6);
    assert_within(number(&thrown, "world.potential_energy"), 3.0 * G * (5.0 - G / 8.0), 1e-6);
    assert_within(number(&thrown, "world.momentum.y"), -3.0 * fall, 1e-6);
    assert_within(
        number(&thrown, "world.angular_momentum.z"),
        inertia * PI - 3.0 * (fall + 2.0 * (5.0 - G / 8.0)),
        1e-6,
    );

    let rope = "[[rope]]\nname = 'r'\nbody = 'weight'\nconnected_anchor = [0, 2, 0]\nstiffness = 400\ndamping = 0\n";
    let soft_limit = "x.motion = 'limited'; x.limit = { low = 0, high = 1, spring = 200 }";
    let per_mass = "x.drive = { mode = 'acceleration', spring = 20 }";
    for mut sim in [
        lift("x.drive.spring = 200"),
        lift(soft_limit),
        lift(per_mass),
        awake(&[cube("weight", 10.0, ""), rope.into()]),
    ] {
        sim.run_until(0.6);
        assert_within(number(&sim, "world.elastic_energy"), 100.0 * number(&sim, "weight.position.y").powi(2), 1e-4);
        assert!(number(&sim, "world.energy").abs() < 0.005 * number(&sim, "world.elastic_energy"));
    }
    assert_eq!(
        ["world.energy", "j.angles.x", "j.angular_x.drive.spring", "j.x.drive.target"]
            .map(|path| lift("").scene().unit_of(path)),
        ["J", "°", "N·m/rad", "m"]
    );
}

/// Moves the targets by `shift`, and returns the frequency, damping ratio and final sag that the first axis shows.
fn ring(sim: &mut Sim, joints: &[String], key: &str, reading: &str, shift: f64) -> [f64; 3] {
    for joint in joints {
        let target = format!("{joint}.{key}.drive.target");
        sim.set(&target, number(sim, &target) + shift).unwrap();
    }
    let sample = |_| {
        sim.step();
        number(sim, &format!("{}.{reading}", joints[0]))
    };
    let values: Vec<f64> = (0..1800).map(sample).collect();
    // A parabola through each three samples finds the peak between them.
    let mut peaks =
        values.array_windows().enumerate().filter(|(_, [a, b, c])| b > a && b >= c).map(|(index, [a, b, c])| {
            let offset = (a - c) / (2.0 * (a - 2.0 * b + c));
            ((index as f64 + offset) / 60.0, b - (a - c) * offset / 4.0 - values[1799])
        });
    let (first, second) = (peaks.next().unwrap(), peaks.next().unwrap());
    let decrement = (first.1 / second.1).ln();
    let ratio = decrement / decrement.hypot(TAU);
    [
        1.0 / (second.0 - first.0) / (1.0 - ratio * ratio).sqrt(),
        ratio,
        values[1799] - number(sim, &format!("{}.{key}.drive.target", joints[0])),
    ]
}

/// Types in a frequency and a ratio of 0.15, and holds the response against what the panel then says.
fn tune_and_ring(mut sim: Sim, joints: &[&str], axis: usize, frequency: f64) -> Tuning {
    let joints: Vec<String> = joints.iter().map(|&name| name.into()).collect();
    let (key, reading, unit) = (
        crate::scene::AXIS_KEYS[axis],
        ["position.x", "position.y", "", "angles.x"][axis],
        if axis < 3 { 1.0 } else { 180.0 / PI },
    );
    for _ in 0..2 {
        sim.run_until(sim.time() + 20.0);
        for (joint, tuning) in joints.iter().zip(sim.tunings(&joints, axis)) {
            let [spring, damper] = tuning.unwrap().spring_and_damper(frequency, 0.15).unwrap();
            sim.set(&format!("{joint}.{key}.drive.spring"), spring)
                .and(sim.set(&format!("{joint}.{key}.drive.damper"), damper))
                .unwrap();
        }
    }
    sim.run_until(sim.time() + 20.0);
    let tuning = sim.tunings(&joints, axis)[0].unwrap();
    let [measured, ratio, sag] = ring(&mut sim, &joints, key, reading, 0.01 * unit);

    assert_within(measured, frequency, 3.0);
    assert_within(ratio, 0.15, 3.0);
    assert_within(measured, tuning.frequency().unwrap(), 3.0);
    assert_within(ratio, tuning.damping_ratio().unwrap(), 3.0);
    assert_within(sag / unit, tuning.sag().unwrap(), 3.0);
    tuning
}

#[test]
fn a_tuned_drive_rings_as_predicted_through_the_whole_mechanism() {
    let spring = "x.drive = { spring = 5000, damper = 500 }";
    for mode in ["force", "acceleration"] {
        let tuning =
            tune_and_ring(lift(&format!("x.drive = {{ mode = '{mode}', spring = 500, damper = 50 }}")), &["j"], 0, 2.0);
        assert_within(tuning.driven.mass, 10.0, 0.01);
    }

    // Through two falls, the hanging mass counts a quarter, and its weight a half.
    let tackle = "[[rope]]\nname = 'r'\nbody = 'cart'\nconnected_anchor = [2, 0, 0]
        via = [{ anchor = [2, 0, 0] }, { body = 'load' }]\n";
    let cart = joint("j", &format!("type = 'slider'; connected_body = 'cart'; {spring}"));
    let sim = awake(&[cube("cart", 10.0, ""), cube("load", 80.0, "position = [2, -3, 0]"), cart, tackle.into()]);
    let tuning = tune_and_ring(sim, &["j"], 0, 1.5);
    assert_within(tuning.driven.mass, 10.0 + 80.0 / 4.0, 0.1);
    assert_within(tuning.driven.load, 80.0 * G / 2.0, 0.1);

    // An arm that hangs aslant, with a weight held on it by a servo: gravity is much of its stiffness.
    let hinge = joint("j", "type = 'hinge'; connected_body = 'arm'; angular_x.drive = { spring = 500, damper = 100 }");
    let slide = joint(
        "slide",
        "type = 'slider'; body = 'arm'; connected_body = 'end'; axis = [0, 1, 0]; x.drive.mode = 'servo'",
    );
    let sim = awake(&[
        cube("arm", 2.0, "position = [0, -0.8, 0.6]"),
        cube("end", 20.0, "position = [0, -1.6, 1.2]"),
        hinge,
        slide,
    ]);
    assert_within(tune_and_ring(sim, &["j"], 3, 0.9).driven.mass, 2.0 + 80.0 + 22.0 * 0.04 / 6.0, 0.1);
}

#[test]
fn the_trucks_four_springs_tuned_together_carry_its_sprung_mass() {
    let axles = ["axle_front_left", "axle_front_right", "axle_rear_left", "axle_rear_right"];
    let mut sim = awake(&["include = ['crane-truck']".into()]);
    sim.run_until(2.0);
    let carried: f64 = sim.tunings(&axles.map(String::from), 1).iter().map(|tuning| tuning.unwrap().driven.mass).sum();
    let whole: f64 = sim.bodies().map(|body| sim.world().body(body.id).mass()).sum();
    assert_within(carried, whole - 4.0 * 150.0, 0.5);
    tune_and_ring(sim, &axles, 1, 1.5);
}

#[test]
fn an_axis_that_something_else_holds_has_no_tuning() {
    let held = joint("clamp", "type = 'fixed'; connected_body = 'weight'");
    let sim = awake(&[
        cube("weight", 10.0, ""),
        joint("j", "type = 'slider'; connected_body = 'weight'; x.drive.spring = 9"),
        held,
    ]);
    assert!(sim.tunings(&["j".into()], 0)[0].is_none());
}
