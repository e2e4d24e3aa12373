//! Couplings, against the equations of the machines that they stand for.

use derrick::{Scene, Sim};
use fastrand::Rng;

use super::*;
use crate::near;

fn speed(sim: &Sim, hinge: &str) -> f64 {
    sim.number(&format!("{hinge}.angular_velocity.x"))
}

fn angle(sim: &Sim, hinge: &str) -> f64 {
    sim.number(&format!("{hinge}.angles.x"))
}

/// The wheels `a` and `b` on the hinges `input` and `output`. Each has its moment, its own keys and its hinge's.
fn two_wheels([a, b]: [(f64, &str, &str); 2]) -> String {
    wheel("a", DVec3::ZERO, a.0, a.1)
        + &wheel("b", DVec3::X, b.0, b.1)
        + &shaft("input", ["post", "a"], 0.0, a.2)
        + &shaft("output", ["post", "b"], 1.0, b.2)
}

#[test]
fn gears_keep_their_ratio_and_pass_their_torque_at_3000_rpm() {
    let wheels = two_wheels([(0.01, "", &motor(18_000.0, 100.0)), (0.05, "", "angular_x.friction = 20")]);
    let mut sim = start(&[wheels, coupling("mesh", &[("input", 1.0), ("output", 2.0)], "")]);
    near!(largest(sim.watch(3.0, |sim| (angle(sim, "input") + 2.0 * angle(sim, "output")).abs())), 0.0, 1e-3);
    near!(speed(&sim, "input"), 18_000.0, 0.1);
    near!(sim.number("input.drive_torque.x"), 10.0, 0.01);
    near!(sim.number("mesh.force"), -10.0, 0.01);
}

/// A torque on the first wheel accelerates it as if it had every wheel's moment, times the square of that wheel's ratio.
#[test]
fn any_train_of_gears_has_its_reflected_inertia() {
    for seed in 0..24 {
        let (random, count) = (&mut Rng::with_seed(seed), 2 + seed as usize % 8 * (1 + seed as usize / 20 * 4));
        let (mut parts, mut ratios, mut reflected) = (Vec::new(), vec![1.0], 0.0);
        for index in 0..count {
            let (moment, axis, name) =
                (10_f64.powf(between(random, -3.0, 1.0)), direction(random), format!("w{index}"));
            let (place, torque) = (DVec3::X * index as f64, if index == 0 { axis * 5.0 } else { DVec3::ZERO });
            parts.push(wheel(&name, place, moment, &format!("torque = {torque}")));
            parts.push(joint(
                &format!("j{index}"),
                "hinge",
                ["post", &name],
                &format!("anchor = {place}; axis = {axis}"),
            ));
            if index > 0 {
                let (other, teeth) = (random.usize(..index), [(); 2].map(|()| f64::from(random.u32(15..45))));
                let terms = [(&format!("j{other}")[..], teeth[0]), (&format!("j{index}")[..], teeth[1])];
                parts.push(coupling(&format!("c{index}"), &terms, ""));
                ratios.push(-ratios[other] * teeth[0] / teeth[1]);
            }
            reflected += moment * ratios[index] * ratios[index];
        }
        random.shuffle(&mut parts);
        let mut sim = start(&parts);
        sim.wait(0.5);
        for (index, ratio) in ratios.iter().enumerate() {
            near!(speed(&sim, &format!("j{index}")).to_radians() / (ratio * 2.5 / reflected), 1.0, 1e-4);
        }
    }
}

/// The angles of n equal wheels sum to zero, so each gives up an nth of the torque on the first. Above eight terms, the
/// coupling's row is solved as a dense one.
#[test]
fn a_coupling_shares_a_torque_among_any_number_of_terms() {
    for count in [2, 7, 8, 9, 10, 30] {
        let hinges: Vec<String> = (0..count).map(|index| format!("j{index}")).collect();
        let terms: Vec<(&str, f64)> = hinges.iter().map(|hinge| (&hinge[..], 1.0)).collect();
        let mut parts = vec![coupling("sum", &terms, "")];
        for (index, hinge) in hinges.iter().enumerate() {
            let (name, keys) = (format!("w{index}"), if index == 0 { "torque = [0, 0, 1]" } else { "" });
            parts.push(wheel(&name, DVec3::X * index as f64, 1.0, keys));
            parts.push(shaft(hinge, ["post", &name], index as f64, ""));
        }
        let mut sim = start(&parts);
        sim.wait(1.0);
        for (index, hinge) in hinges.iter().enumerate() {
            near!(speed(&sim, hinge).to_radians(), f64::from(index == 0) - 1.0 / f64::from(count), 1e-5);
        }
    }
}

#[test]
fn a_falling_rack_or_nut_is_slowed_by_what_it_turns() {
    // The travel for a radian: a pinion's radius, and a screw's lead over 2π.
    for (travel, moment) in [(0.05, 0.5), (0.002, 1e-3)] {
        let mut sim = start(&[
            wheel("pinion", DVec3::ZERO, moment, ""),
            cube("rack", DVec3::X * 3.0, "mass = 100"),
            shaft("axle", ["post", "pinion"], 0.0, ""),
            joint("rail", "slider", ["post", "rack"], "axis = [0, 1, 0]"),
            coupling("teeth", &[("rail", 1.0), ("axle", -f64::to_radians(travel))], ""),
        ]);
        let fall = G * 100.0 / (100.0 + moment / (travel * travel));
        near!(sim.wait(1.0).number("rail.position.x"), -fall / 2.0, 1e-4);
        near!(sim.number("teeth.force"), 100.0 * (G - fall), 0.05);
    }
}

#[test]
fn a_screw_on_one_joint_couples_two_of_its_axes() {
    let thread = "terms = [{ joint = 'bore', axis = 'x' }, { joint = 'bore', axis = 'angular_x', factor = -1e-4 }]";
    let bore = joint(
        "bore",
        "hinge",
        ["post", "bolt"],
        &format!("axis = [0, 1, 0]; x.motion = 'free'; {}", motor(720.0, 50.0)),
    );
    let mut sim = start(&[cube("bolt", DVec3::ZERO, "mass = 100"), bore, object("coupling", "thread", thread)]);
    near!(sim.wait(6.0).number("bolt.velocity.y"), 0.072, 1e-6);
    near!(sim.number("bore.drive_torque.x"), 100.0 * G * 1e-4_f64.to_degrees(), 1e-3);
}

#[test]
fn a_differential_doubles_the_free_wheel_and_a_planetary_stage_follows_willis() {
    for (factors, ratio) in [([2.0, -1.0, -1.0], 2.0), ([20.0, 60.0, -80.0], 0.25)] {
        let mut sim = start(&[
            two_wheels([(1.0, "", &motor(600.0, 1000.0)), (1.0, "", "angular_x.friction = 1e4")]),
            wheel("c", DVec3::X * 2.0, 1.0, ""),
            shaft("free", ["post", "c"], 2.0, ""),
            coupling("stage", &[("input", factors[0]), ("output", factors[1]), ("free", factors[2])], ""),
        ]);
        near!(speed(sim.wait(2.0), "free"), 600.0 * ratio, 1e-3);
        near!(angle(&sim, "output"), 0.0, 1e-3);
    }
}

/// A hinge `input` from the `case` to `a`, geared down by three to a hinge `output` from the case to `b`.
fn reducer(output_keys: &str) -> String {
    [("case", 5.0), ("a", 1.0), ("b", 2.0)].map(|(name, moment)| wheel(name, DVec3::ZERO, moment, "")).concat()
        + &shaft("input", ["case", "a"], 0.0, "")
        + &shaft("output", ["case", "b"], 0.0, output_keys)
        + &coupling("mesh", &[("input", 1.0), ("output", -3.0)], "")
}

#[test]
fn a_floating_gearbox_keeps_its_angular_momentum() {
    let mut sim = start_in(DVec3::ZERO, &[reducer(&motor(200.0, 30.0))]);
    near!(speed(sim.wait(4.0), "input"), 600.0, 0.01);
    near!(sim.vector("world.angular_momentum"), DVec3::ZERO, 1e-6);
}

#[test]
fn a_housing_takes_the_difference_of_the_torques_in_and_out() {
    let mut sim = start_in(DVec3::ZERO, &[reducer(""), joint("mount", "fixed", ["post", "case"], "")]);
    sim.put("a.torque.z", 10.0);
    sim.put("b.torque.z", -30.0);
    near!(speed(sim.wait(1.0), "input"), 0.0, 1e-4);
    near!(sim.vector("mount.torque"), DVec3::Z * 20.0, 1e-3);
}

#[test]
fn a_clutch_slips_at_its_torque_until_the_speeds_meet_and_then_holds() {
    for torque in [2.0, 7.0, 40.0] {
        let wheels = two_wheels([(1.0, "angular_velocity = [0, 0, 600]", ""), (3.0, "", "")]);
        let mut sim =
            start(&[wheels, coupling("clutch", &[("input", 1.0), ("output", -1.0)], &format!("max_force = {torque}"))]);
        let meeting = 600_f64.to_radians() / (torque * (1.0 + 1.0 / 3.0));
        near!(sim.wait(meeting / 2.0).number("clutch.force"), -torque, 1e-6);
        near!(speed(sim.wait(meeting), "input"), 150.0, 1e-4);
        near!(speed(&sim, "output"), 150.0, 1e-4);
        near!(sim.number("clutch.slip") / (300.0 * meeting), 1.0, 0.01);
    }
}

#[test]
fn a_clutch_holds_just_below_its_torque_and_slips_just_above() {
    for torque in [9.9, 10.1] {
        let wheels =
            two_wheels([(1.0, &format!("torque = [0, 0, {torque}]"), ""), (1.0, "", "angular_x.friction = 100")]);
        let mut sim = start(&[wheels, coupling("clutch", &[("input", 1.0), ("output", -1.0)], "max_force = 10")]);
        near!(speed(sim.wait(2.0), "input").to_radians(), 2.0 * (torque - 10.0_f64).max(0.0), 1e-4);
    }
}

#[test]
fn backlash_is_taken_up_before_the_driven_wheel_follows_either_way() {
    for play in [1e-3, 0.5, 10.0] {
        let wheels = two_wheels([(0.1, "", &motor(20.0, 100.0)), (0.1, "", "angular_x.friction = 5")]);
        let mut sim =
            start(&[wheels, coupling("mesh", &[("input", 1.0), ("output", 2.0)], &format!("backlash = {play}"))]);
        for way in [1.0, -1.0] {
            sim.put("input.angular_x.drive.target_velocity", 20.0 * way);
            let errors = sim.watch(1.0, |sim| angle(sim, "input") + 2.0 * angle(sim, "output"));
            near!(errors[59], way * play / 2.0, 1e-4);
            assert!(largest(errors.iter().map(|error| error.abs())) < play / 2.0 + 1e-3);
            near!(sim.number("mesh.force"), -2.5 * way, 1e-3);
        }
    }
}

#[test]
fn a_change_of_ratio_while_it_runs_pulls_nothing_back() {
    let wheels = two_wheels([(0.1, "", &motor(600.0, 100.0)), (0.1, "", "")]);
    let mut sim = start(&[wheels, coupling("mesh", &[("input", 1.0), ("output", 2.0)], "")]);
    let before = angle(sim.wait(2.0), "output");
    sim.put("mesh.terms.1.factor", 3.0);
    near!(angle(sim.wait(1.0), "output") - before, -200.0, 1.0);
    near!(speed(&sim, "output"), -200.0, 1e-3);
}

#[test]
fn a_stated_offset_is_reached() {
    let wheels = two_wheels([(1.0, "", "angular_x.friction = 1"), (1.0, "", "angular_x.friction = 1")]);
    let mut sim = start(&[wheels, coupling("mesh", &[("input", 2.0), ("output", 1.0)], "offset = 30")]);
    near!(2.0 * angle(sim.wait(2.0), "input") + angle(&sim, "output"), 30.0, 1e-3);
    near!(sim.number("world.kinetic_energy"), 0.0, 1e-6);
}

#[test]
fn a_coupling_lets_go_with_its_joint_and_meshes_again_where_it_stands() {
    let wheels = two_wheels([(0.1, "", &motor(600.0, 100.0)), (0.1, "gravity_scale = 0", "angular_x.friction = 5")]);
    let parts = [wheels, coupling("mesh", &[("input", 1.0), ("output", 2.0)], "")];
    for path in ["mesh.enabled", "output.enabled"] {
        let mut sim = start(&parts);
        sim.wait(1.0).put(path, false);
        near!(sim.wait(1.0).number("input.drive_torque.x"), 0.0, 1e-4);
        sim.put(path, true);
        near!(largest(sim.watch(1.0, |sim| speed(sim, "output").abs())), 300.0, 0.01);
    }
    let mut sim = start(&[parts.concat(), "[[cue]]\nat = 1\nremove = 'b'".into()]);
    near!(speed(sim.wait(2.0), "input"), 600.0, 1e-3);
    assert!(sim.get("mesh.force").is_err());
}

#[test]
fn coupled_wheels_sleep_and_wake_together() {
    let wheels = two_wheels([(1.0, "", ""), (1.0, "", "")]);
    let mut sim = load(&[POST.into(), wheels, coupling("mesh", &[("input", 1.0), ("output", 2.0)], "")].concat());
    assert!(sim.wait(2.0).flag("a.asleep") && sim.flag("b.asleep"));
    sim.put("a.torque.z", 1.25);
    near!(speed(sim.wait(1.0), "output").to_radians(), -0.5, 1e-4);
}

#[test]
fn a_saved_scene_and_a_copy_run_to_the_same_bits() {
    let scene = Scene::open("gearbox").unwrap();
    let [mut sim, mut saved] = [&scene, &Scene::parse(&scene.to_toml().unwrap()).unwrap()].map(Sim::new);
    let mut copy = sim.wait(1.0).clone();
    let hash = sim.wait(1.0).hash();
    assert_eq!([on_threads(2, || copy.wait(1.0).hash()), saved.wait(2.0).hash()], [hash; 2]);
}

#[test]
fn a_blow_passes_a_strong_clutch_and_not_a_weak_one() {
    // A ball of 1 kg rebounds from the 1 kg that it strikes, or from all 10 kg.
    for (limit, rebound) in [(300.0, 0.0), (1e9, -5.0 * 9.0 / 11.0)] {
        let parts = [
            ball("struck", 0.1, DVec3::ZERO, "mass = 1"),
            ball("shot", 0.1, DVec3::X * -0.25, "mass = 1; velocity = [5, 0, 0]; restitution = 1"),
            object("body", "load", "position = [0, 2, 0]; mass = 9; inertia = [1, 1, 1]"),
            joint("near", "slider", ["post", "struck"], ""),
            joint("far", "slider", ["post", "load"], ""),
            coupling("clutch", &[("near", 1.0), ("far", -1.0)], &format!("max_force = {limit}")),
        ];
        let mut sim = start_in(DVec3::ZERO, &parts);
        assert!(largest(sim.watch(0.1, |sim| sim.number("clutch.peak_force"))) <= limit);
        near!(sim.number("shot.velocity.x"), rebound, 0.05);
    }
}

#[test]
fn a_kinematic_shaft_counts_its_turns_at_any_speed() {
    for speed in [100.0, -18_000.0] {
        let keys = format!("kind = 'kinematic'; angular_velocity = [0, 0, {speed}]");
        let mut sim = start(&[ball("a", 0.1, DVec3::ZERO, &keys), shaft("input", ["post", "a"], 0.0, "")]);
        near!(angle(sim.wait(4.0), "input"), 4.0 * speed, 1e-6);
    }
}

#[test]
fn a_term_on_a_free_swing_loads_with_a_warning() {
    for (axis, count) in [("angular_x", 0), ("angular_y", 1)] {
        let terms = format!("terms = [{{ joint = 'socket', axis = '{axis}' }}, {{ joint = 'output' }}]");
        let parts = [
            wheel("a", DVec3::ZERO, 1.0, ""),
            wheel("b", DVec3::X, 1.0, ""),
            POST.to_owned(),
            joint("socket", "ball", ["post", "a"], ""),
            shaft("output", ["post", "b"], 1.0, ""),
            object("coupling", "mesh", &terms),
        ];
        assert_eq!(log_of(&parts, 0.1).iter().filter(|line| line.contains("past 180°")).count(), count);
    }
}
