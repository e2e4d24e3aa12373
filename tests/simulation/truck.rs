//! The shipped crane truck, worked through its controls alone.

use derrick::Sim;

use crate::near;
use crate::support::*;

const WHEELS: [&str; 4] = ["front_left", "front_right", "rear_left", "rear_right"];

pub fn truck(extra: &str) -> Sim {
    load(&format!("include = ['crane-truck']\n{extra}"))
}

pub fn hold(sim: &mut Sim, control: &str, value: f64, seconds: f64) {
    sim.put(&format!("{control}.value"), value);
    sim.wait(seconds).put(&format!("{control}.value"), 0.0);
}

pub fn hold_until(sim: &mut Sim, control: &str, value: f64, done: impl Fn(&Sim) -> bool) {
    sim.put(&format!("{control}.value"), value);
    let deadline = sim.time() + 40.0;
    while !done(sim) {
        assert!(sim.time() < deadline, "`{control}` never got there");
        sim.step();
    }
    sim.put(&format!("{control}.value"), 0.0);
}

pub fn tilt(sim: &Sim) -> f64 {
    (sim.rotation("chassis") * DVec3::Y).angle_between(DVec3::Y).to_degrees()
}

pub fn elevation(sim: &Sim) -> f64 {
    (sim.rotation("boom") * DVec3::Z).y.asin().to_degrees()
}

pub fn tip(sim: &Sim) -> DVec3 {
    sim.point("boom_tip", dvec3(0.0, -0.2, 6.07))
}

/// On outriggers, with the boom over the left side and a crate of `mass` latched and lifted at 5 m.
pub fn lifting(mass: f64) -> Sim {
    let mut sim = truck(&cube("cargo", dvec3(5.0, 0.5, -1.1), &format!("mass = {mass}")));
    hold(&mut sim, "outriggers", 1.0, 9.0);
    hold_until(&mut sim, "luff", 1.0, |sim| elevation(sim) > 20.0);
    hold(&mut sim, "slew", 1.0, 6.0);
    hold_until(sim.wait(15.0), "hoist", -1.0, |sim| sim.number("hoist_rope.tension") < 100.0);
    hold(sim.wait(1.0), "grab", 1.0, 0.1);
    assert!(sim.flag("grab.latched"));
    hold(&mut sim, "hoist", 1.0, 2.0);
    sim
}

#[test]
fn it_weighs_14_tonnes_and_sleeps_level_on_its_suspension() {
    let mut sim = truck("");
    assert!(sim.wait(8.0).flag("chassis.asleep"));
    near!(tilt(&sim), 0.0, 0.1);
    let carried: f64 = WHEELS.iter().map(|wheel| 150.0 - sim.number(&format!("axle_{wheel}.force.y")) / G).sum();
    near!(carried, 14_000.0, 200.0);
}

#[test]
fn it_drives_straight_brakes_and_reverses() {
    let mut sim = truck("");
    sim.put("throttle.value", 1.0);
    assert!(sim.wait(10.0).number("chassis.velocity.z") > 8.0);
    hold(&mut sim, "throttle", 1.0, 5.0);
    near!(sim.vector("chassis.velocity"), DVec3::Z * 16.5, 0.3);
    hold(&mut sim, "brake", 1.0, 7.0);
    near!(sim.vector("chassis.velocity"), DVec3::ZERO, 0.01);
    hold(&mut sim, "throttle", -1.0, 5.0);
    assert!(sim.number("chassis.velocity.z") < -1.5);
}

#[test]
fn on_ice_the_wheels_spin_and_it_goes_nowhere() {
    let mut sim = truck("");
    sim.put("ground.friction", 0.0);
    hold(&mut sim, "throttle", 1.0, 4.0);
    assert!(sim.number("wheel_rear_left.angular_velocity.x") > 1500.0);
    near!(sim.number("chassis.position.z"), 0.0, 0.02);
}

#[test]
fn its_front_wheels_turn_about_one_centre_on_the_rear_axle() {
    for steer in [1.0, 0.4, -0.65] {
        let mut sim = truck("");
        sim.put("steer.value", steer);
        sim.put("throttle.value", 0.15);
        sim.wait(4.0);
        let centre = |wheel: &str, x: f64| x + 4.4 / sim.number(&format!("axle_{wheel}.angles.y")).to_radians().tan();
        let radius = centre("front_left", 1.05);
        near!(centre("front_right", -1.05), radius, 0.01 * radius.abs());
        let forward = (sim.rotation("chassis").inverse() * sim.vector("chassis.velocity")).z;
        near!(forward / sim.number("chassis.angular_velocity.y").to_radians(), radius, 0.1 * radius.abs());
    }
}

#[test]
fn it_stays_upright_at_full_lock_and_full_speed() {
    let mut sim = truck("");
    sim.put("throttle.value", 1.0);
    sim.wait(12.0).put("steer.value", 1.0);
    near!(largest(sim.watch(10.0, tilt)), 0.0, 10.0);
}

#[test]
fn its_suspension_takes_the_kerb_and_the_boom_does_not_wobble() {
    let mut sim = load("include = ['yard']");
    sim.put("throttle.value", 0.4);
    let samples =
        sim.watch(7.0, |sim| (sim.number("axle_front_left.position.y"), sim.number("boom_pin.angles.x").abs()));
    assert!(sim.number("chassis.position.z") > 18.0 && largest(samples.iter().map(|sample| sample.0)) > 0.04);
    near!(largest(samples.iter().map(|sample| sample.1)), 0.0, 0.01);
}

#[test]
fn the_crane_moves_at_its_stated_speeds_to_its_stated_ends() {
    let mut sim = truck("");
    hold(&mut sim, "outriggers", 1.0, 12.0);
    near!(sim.number("foot_front_left.position.x") - sim.number("foot_front_right.position.x"), 4.8, 1e-3);
    WHEELS.iter().for_each(|wheel| assert!(sim.number(&format!("wheel_{wheel}.position.y")) > 0.56, "{wheel}"));

    let drop = |sim: &Sim| tip(sim).y - sim.number("hook.position.y");
    let (first_drop, started) = (drop(&sim), sim.time());
    hold(&mut sim, "hoist", -1.0, 1.0);
    near!(drop(sim.wait(1.0)), first_drop + 0.6, 1e-3);
    hold(&mut sim, "telescope", 1.0, 20.0);
    near!(sim.wait(1.0).number("boom_tip.position.z") - sim.number("boom.position.z"), 8.0, 1e-3);
    hold(&mut sim, "telescope", 1.0, 7.0);
    near!(sim.number("boom_tip.position.z") - sim.number("boom.position.z"), 10.0, 1e-3);
    hold(&mut sim, "luff", 1.0, 20.0);
    near!(elevation(&sim), 78.0, 0.05);
    near!(drop(sim.wait(10.0)), first_drop + 0.6, 0.02);
    hold(&mut sim, "slew", -1.0, 30.0);
    near!(sim.wait(1.0).number("slew_ring.angles.x"), -450.0, 0.01);
    near!(sim.time() - started, 91.0, 1e-9);
}

#[test]
fn it_holds_5_tonnes_at_5_metres_without_bounce_and_lets_go() {
    let mut sim = lifting(5000.0);
    let height = sim.wait(2.0).number("cargo.position.y");
    assert!(height > 1.3 && tilt(&sim) < 0.01);
    near!(largest(sim.watch(5.0, |sim| (sim.number("cargo.position.y") - height).abs())), 0.0, 0.005);
    near!(sim.number("hoist_rope.tension"), 5080.0 * G / 2.0, 200.0);
    hold(&mut sim, "grab", 1.0, 2.0);
    assert!(!sim.flag("grab.latched"));
    near!(sim.number("cargo.position.y"), 0.5, 0.005);
}

#[test]
fn four_tonnes_at_full_reach_tips_it() {
    let mut sim = lifting(4000.0);
    sim.put("override.value", 1.0);
    hold_until(&mut sim, "telescope", 1.0, |sim| tilt(sim) > 3.0);
    assert!(tip(&sim).x > 9.0);
}

#[test]
fn the_hook_takes_nothing_out_of_reach_and_no_part_of_the_truck() {
    for (gap, latches) in [(0.28, true), (0.32, false)] {
        let mut sim = truck(&cube("cargo", dvec3(0.0, 1.34 - gap - 0.5, 4.27), "mass = 10"));
        hold(&mut sim, "grab", 1.0, 0.1);
        assert_eq!(sim.flag("grab.latched"), latches);
    }
    let mut sim = truck("");
    sim.put("hook.position.z", 3.8);
    hold(&mut sim, "grab", 1.0, 0.1);
    assert!(!sim.flag("grab.latched"));
}

#[test]
fn a_blocked_slew_stores_up_no_motion() {
    let mut sim = truck(&block("wall", dvec3(1.0, 4.0, 1.0), dvec3(2.5, 2.0, 2.5), "kind = 'static'"));
    sim.put("slew_ring.angular_x.drive.max_force", 20_000.0);
    hold(&mut sim, "slew", 1.0, 8.0);
    let blocked = sim.wait(1.0).number("slew_ring.angles.x");
    sim.put("wall.enabled", false);
    assert!(blocked < 40.0);
    near!(sim.wait(4.0).number("slew_ring.angles.x"), blocked, 4.0);
}

#[test]
fn it_ploughs_through_the_yards_cargo_in_one_piece() {
    let mut sim = load("include = ['yard']");
    sim.put("throttle.value", 1.0);
    sim.put("steer.value", 0.7);
    let samples =
        sim.watch(8.0, |sim| (sim.number("hook.velocity.length"), sim.number("telescope_inner.position.length")));
    assert!(samples.iter().all(|&(speed, slide)| speed < 20.0 && slide < 1e-3));
    assert!(sim.number("stack_10.position.y") < 1.5);
}

#[test]
fn hoisting_while_the_boom_runs_out_does_not_jam_the_hook() {
    let mut sim = load("include = ['crane-truck']");
    sim.put("hoist.value", 1.0);
    sim.put("telescope.value", 1.0);
    let tensions = sim.wait(4.0).watch(6.0, |sim| sim.number("hoist_rope.tension"));
    assert!(largest(tensions) < 2.0 * G * sim.number("hook.mass"));
    assert!(sim.number("telescope_inner.position.x") > 1.8);
}
