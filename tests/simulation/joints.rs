//! The joint's motions, limits, drives, breaking and readings.

use std::f64::consts::TAU;

use derrick::Sim;

use crate::near;
use crate::support::*;

const AXES: [(&str, DVec3); 3] = [("x", DVec3::X), ("y", DVec3::Y), ("z", DVec3::Z)];
const DOWN: DVec3 = dvec3(0.0, -G, 0.0);

/// A 6 kg cube, whose inertia is 1 kg·m², on one joint at its centre.
fn rig_with(gravity: DVec3, load_keys: &str, kind: &str, keys: &str) -> Sim {
    let mass = if load_keys.contains("mass") { "" } else { "mass = 6" };
    start_in(
        gravity,
        &[cube("load", DVec3::ZERO, &format!("{mass}; {load_keys}")), joint("j", kind, ["post", "load"], keys)],
    )
}

fn rig(gravity: DVec3, kind: &str, keys: &str) -> Sim {
    rig_with(gravity, "", kind, keys)
}

fn free(axis: &str, drive: &str) -> String {
    format!("{axis} = {{ motion = 'free', drive = {{ {drive} }} }};")
}

fn degrees_off(sim: &Sim, rotation: DQuat) -> f64 {
    2.0 * (sim.rotation("load") * rotation.inverse()).xyz().length().asin().to_degrees()
}

#[test]
fn each_preset_frees_its_own_axes() {
    for (kind, free_axes) in
        [("configurable", "111111"), ("fixed", "000000"), ("hinge", "000100"), ("slider", "100000"), ("ball", "000111")]
    {
        let mut sim = rig_with(DVec3::ZERO, "velocity = [1, 1, 1]; angular_velocity = [9, 9, 9]", kind, "");
        let coordinates =
            [sim.wait(1.0).vector("j.position"), sim.vector("j.angles")].map(|part| part.to_array()).concat();
        let moved: String = coordinates.iter().map(|part| if part.abs() > 1e-6 { '1' } else { '0' }).collect();
        assert_eq!(moved, free_axes, "{kind}");
    }
}

#[test]
fn a_spring_drive_rings_and_decays_as_theory_says() {
    for damping_ratio in [0.0, 0.1] {
        let mut sim = rig(DOWN, "fixed", &free("y", &format!("spring = 150, damper = {}", 60.0 * damping_ratio)));
        let (sag, decay, frequency) =
            (6.0 * G / 150.0, 5.0 * damping_ratio, 5.0 * f64::sqrt(1.0 - damping_ratio * damping_ratio));
        let exact = |time: f64| {
            sag * ((-decay * time).exp() * ((frequency * time).cos() + decay / frequency * (frequency * time).sin())
                - 1.0)
        };
        near!(
            largest(sim.watch(10.0, |sim| (sim.number("load.position.y") - exact(sim.time())).abs())),
            0.0,
            0.002 * sag
        );
    }
}

#[test]
fn a_spring_of_any_stiffness_sags_by_hookes_law() {
    for spring in [150.0, 1e5, 1e9] {
        let mut sim = rig(DOWN, "fixed", &free("y", &format!("spring = {spring}, damper = 60")));
        near!(sim.wait(6.0).number("load.position.y") * spring, -6.0 * G, 0.01);
        near!(sim.vector("j.force"), DVec3::Y * 6.0 * G, 0.01);
    }
}

#[test]
fn acceleration_mode_uses_the_mass_that_it_really_moves() {
    for mass in [0.1, 5000.0] {
        let mut sim = rig_with(
            DOWN,
            &format!("mass = {mass}"),
            "fixed",
            &free("y", "mode = 'acceleration', spring = 100, damper = 20"),
        );
        near!(sim.wait(4.0).number("load.position.y"), -G / 100.0, 1e-5);
    }
    let drive = "angular_x.drive = { mode = 'acceleration', spring = 25, target = 10 }";
    let weight = [cube("weight", DVec3::Z * 4.0, "mass = 900"), joint("weld", "fixed", ["load", "weight"], "")];
    let mut sim = start_in(
        DVec3::ZERO,
        &[cube("load", DVec3::ZERO, "mass = 6"), joint("j", "hinge", ["post", "load"], drive), weight.concat()],
    );
    near!(period(&sim.watch(6.0, |sim| sim.number("j.angles.x")), 10.0), TAU / 5.0, 0.005);
}

#[test]
fn max_force_bounds_a_drive() {
    let mut sim = rig(DVec3::ZERO, "slider", &free("x", "spring = 1e6, damper = 1e3, target = 100, max_force = 30"));
    near!(sim.wait(2.0).number("load.velocity.x"), 10.0, 1e-6);
    let mut sim = rig(DVec3::ZERO, "ball", "slerp_drive = { spring = 1e5, max_force = 0.5, target = [1, 2, 2, 1] }");
    near!(sim.wait(1.0).vector("load.angular_velocity"), dvec3(1.0, 2.0, 2.0) / 3.0 * 0.5_f64.to_degrees(), 0.01);
}

#[test]
fn a_body_joined_to_the_world_moves_opposite_to_its_target() {
    let slider =
        object("joint", "j", "type = 'slider'; body = 'load'; x.drive = { spring = 600, damper = 120, target = 2 }");
    let mut sim = start_in(DVec3::ZERO, &[cube("load", DVec3::ZERO, "mass = 6"), slider]);
    near!(sim.wait(4.0).vector("j.position"), DVec3::X * 2.0, 1e-4);
    near!(sim.vector("load.position"), DVec3::X * -2.0, 1e-4);
}

#[test]
fn enabling_a_joint_latches_where_the_bodies_are() {
    let mut sim = rig(DOWN, "fixed", "enabled = false");
    sim.wait(1.0).put("j.enabled", true);
    near!(sim.wait(1.0).number("load.position.y"), -G / 2.0, 1e-5);
    sim.put("j.enabled", false);
    near!(sim.wait(1.0).number("load.velocity.y"), -G, 1e-5);
}

#[test]
fn axis_and_secondary_axis_set_the_frame() {
    let drives = [("x", 1), ("y", 2), ("z", 3)]
        .map(|(axis, target)| free(axis, &format!("spring = 600, damper = 120, target = {target}")));
    let mut sim =
        rig(DVec3::ZERO, "fixed", &format!("axis = [0, 2, 0]; secondary_axis = [0, 1, 1]; {}", drives.concat()));
    near!(sim.wait(4.0).vector("load.position"), dvec3(3.0, 1.0, 2.0), 1e-4);
}

#[test]
fn joining_turned_bodies_moves_nothing() {
    let turned = DQuat::from_axis_angle(dvec3(1.0, 2.0, 3.0).normalize(), 1.9);
    let mut sim = rig_with(DVec3::ZERO, &format!("rotation = {turned}"), "hinge", "");
    near!(sim.wait(2.0).vector("j.angles"), DVec3::ZERO, 1e-6);
    near!(degrees_off(&sim, turned), 0.0, 1e-6);
}

#[test]
fn every_axis_reaches_any_angle_and_counts_whole_turns() {
    for (axis, direction) in AXES {
        let axis = format!("angular_{axis}");
        for target in [135.0_f64, 179.0, -270.0, 400.0] {
            let mut sim =
                rig(DVec3::ZERO, "fixed", &free(&axis, &format!("spring = 100, damper = 20, target = {target}")));
            near!(sim.wait(5.0).vector("j.angles"), direction * target, 0.01);
            near!(degrees_off(&sim, DQuat::from_axis_angle(direction, target.to_radians())), 0.0, 0.01);
        }
        let mut sim = rig(DVec3::ZERO, "fixed", &free(&axis, "damper = 1e4, target_velocity = 90"));
        near!(sim.wait(10.0).vector("j.angles"), direction * 900.0, 0.1);
    }
}

#[test]
fn a_slerp_drive_takes_the_short_way_with_a_torque_of_spring_times_angle() {
    let target = DQuat::from_axis_angle(dvec3(1.0, -2.0, 1.0).normalize(), 200_f64.to_radians());
    let mut sim =
        rig(DVec3::ZERO, "ball", &format!("slerp_drive = {{ spring = 100, damper = 20, target = {target} }}"));
    assert!(sim.wait(0.1).number("load.angular_velocity.y") > 0.0);
    near!(degrees_off(sim.wait(5.0), target), 0.0, 0.01);
    let mut held = rig_with(DVec3::ZERO, "mass = 6e9", "ball", "slerp_drive = { spring = 100, target = [0, 150, 0] }");
    near!(held.wait(0.1).vector("j.torque"), DVec3::Y * 100.0 * 150_f64.to_radians(), 0.01);
}

#[test]
fn a_servo_keeps_its_speed_holds_and_stalls() {
    let lift = |force: f64| {
        rig_with(
            DOWN,
            "mass = 5000",
            "fixed",
            &free("y", &format!("mode = 'servo', target = 1, max_speed = 0.5, max_force = {force}")),
        )
    };
    near!(lift(2500.0 * G).wait(1.0).number("load.velocity.y"), -G / 2.0, 1e-6);
    let mut sim = lift(1e6);
    near!(sim.wait(1.0).number("load.velocity.y"), 0.5, 1e-6);
    near!(largest(sim.wait(1.5).watch(2.0, |sim| (sim.number("load.position.y") - 1.0).abs())), 0.0, 1e-6);
}

#[test]
fn a_weak_servo_brakes_in_time_and_a_limit_overrules_its_target() {
    let mut sim = rig(DVec3::ZERO, "slider", "x.drive = { mode = 'servo', target = 2, max_force = 30 }");
    near!(largest(sim.watch(4.0, |sim| sim.number("load.position.x"))), 2.0, 1e-3);
    near!(sim.number("load.position.x"), 2.0, 1e-6);
    let mut sim = rig(
        DVec3::ZERO,
        "slider",
        "x = { motion = 'limited', limit.high = 1, drive = { mode = 'servo', target = 2 } }",
    );
    near!(sim.wait(1.0).number("load.position.x"), 1.0, 1e-6);
}

#[test]
fn a_slider_stops_dead_at_both_ends() {
    for (pull, stop) in [(G, 1.0), (-G, -2.0)] {
        let mut sim = rig(DVec3::X * pull, "slider", "x = { motion = 'limited', limit = { low = -2, high = 1 } }");
        near!(largest(sim.watch(1.0, |sim| sim.number("load.position.x") / stop)), 1.0, 1e-5);
        near!(sim.vector("load.position"), DVec3::X * stop, 1e-5);
    }
}

#[test]
fn a_shared_limit_is_a_segment_a_disc_or_a_ball() {
    for (axes, direction) in [("x", DVec3::X), ("xy", dvec3(1.0, -2.0, 0.0)), ("xyz", dvec3(1.0, -2.0, 2.0))] {
        let limited: String = axes.chars().map(|axis| format!("{axis}.motion = 'limited';")).collect();
        let mut sim = rig(dvec3(3.0, -6.0, 6.0), "fixed", &format!("linear_limit.distance = 1.5; {limited}"));
        near!(sim.wait(4.0).vector("load.position"), direction.normalize() * 1.5, 1e-5);
    }
}

#[test]
fn soft_limits_give_by_hookes_law() {
    for distance in [0.0, 1.0] {
        let mut sim =
            rig(DOWN, "spring", &format!("linear_limit = {{ distance = {distance}, spring = 600, damper = 100 }}"));
        near!(sim.wait(6.0).number("load.position.y"), -distance - 6.0 * G / 600.0, 1e-5);
    }
    let pushing = "angular_y.drive = { damper = 1e3, target_velocity = 90, max_force = 10 }";
    let mut sim = rig(DVec3::ZERO, "character", &format!("swing_limit = {{ spring = 100, damper = 20 }}; {pushing}"));
    near!(sim.wait(6.0).number("j.angles.y"), 40.0 + 0.1_f64.to_degrees(), 1e-3);
}

#[test]
fn a_limit_bounces_to_bounciness_squared_and_comes_to_rest() {
    let mut sim = rig(
        DOWN,
        "slider",
        "axis = [0, 1, 0]; x = { motion = 'limited', limit = { low = -2, high = 1, bounciness = 0.5 } }",
    );
    near!(largest(sim.wait(0.7).watch(1.0, |sim| sim.number("load.position.y"))), -1.5, 0.01);
    near!(sim.wait(3.0).vector("load.velocity"), DVec3::ZERO, 1e-6);
}

#[test]
fn a_motor_rests_against_a_wide_limit() {
    for (axis, direction) in AXES {
        let keys = "motion = 'limited', limit = { low = -10, high = 270 }, drive = { damper = 1e4, target_velocity = 90, max_force = 100 }";
        let mut sim = rig(DVec3::ZERO, "fixed", &format!("angular_{axis} = {{ {keys} }}"));
        near!(largest(sim.wait(4.0).watch(1.0, |sim| sim.number("load.angular_velocity.length"))), 0.0, 1e-3);
        near!(sim.vector("j.angles"), direction * 270.0, 1e-3);
    }
}

#[test]
fn the_swing_cone_is_elliptical() {
    for spin in [DVec3::Y * 60.0, DVec3::Z * 60.0, dvec3(0.0, 24.0, 60.0), dvec3(50.0, -300.0, 200.0)] {
        let mut sim = rig_with(
            DVec3::ZERO,
            &format!("angular_velocity = {spin}"),
            "character",
            "swing_limit = { y = 20, z = 50 }",
        );
        near!(
            largest(sim.watch(2.0, |sim| (sim.number("j.angles.y") / 20.0).hypot(sim.number("j.angles.z") / 50.0))),
            1.0,
            1e-3
        );
    }
}

#[test]
fn a_cantilever_reads_its_true_force_and_torque_and_breaks_on_either() {
    for (keys, breaks) in [
        ("break_force = 60", false),
        ("break_force = 58", true),
        ("break_torque = 119", false),
        ("break_torque = 117", true),
    ] {
        let mut sim = rig(DOWN, "fixed", &format!("anchor = [-2, 0, 0]; {keys}"));
        assert_eq!((sim.wait(1.0).flag("j.broken"), sim.number("load.position.y") < -4.0), (breaks, breaks), "{keys}");
        near!(sim.vector("j.force"), DVec3::Y * if breaks { 0.0 } else { 6.0 * G }, 1e-4);
        near!(sim.vector("j.torque"), DVec3::Z * if breaks { 0.0 } else { 12.0 * G }, 1e-4);
    }
}

#[test]
fn a_blow_breaks_a_joint_alike_at_any_rate() {
    // Stopping 6 kg from 1 m/s takes 360 N for a sixtieth of a second.
    for rate in [10.0, 60.0, 100.0, 1000.0] {
        for (strength, breaks) in [(350, true), (370, false)] {
            let mut sim = rig_with(DVec3::ZERO, "velocity = [1, 0, 0]", "fixed", &format!("break_force = {strength}"));
            sim.put("world.rate", rate);
            assert_eq!(sim.wait(0.5).flag("j.broken"), breaks, "{strength} N at {rate} Hz");
        }
    }
}

#[test]
fn a_new_target_wakes_a_sleeper() {
    let mut sim = rig(DVec3::ZERO, "hinge", "angular_x.drive = { spring = 100, damper = 20 }");
    sim.put("world.sleep", true);
    assert!(sim.wait(3.0).flag("load.asleep"));
    sim.put("j.angular_x.drive.target", 60.0);
    near!(sim.wait(3.0).number("j.angles.x"), 60.0, 0.01);
}

#[test]
fn joined_bodies_collide_only_when_asked() {
    let mut sim = start(&[
        ground(""),
        cube("load", DVec3::Y * 0.5, ""),
        joint("j", "configurable", ["ground", "load"], "collide_connected = true"),
    ]);
    near!(sim.wait(1.0).number("load.position.y"), 0.5, 1e-3);
    sim.put("j.collide_connected", false);
    near!(sim.wait(1.0).number("load.position.y"), 0.5 - G / 2.0, 1e-3);
}
