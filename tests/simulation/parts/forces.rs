//! Steady forces and torques, scaled gravity, and the air.

use super::*;
use crate::near;

const AIR: f64 = 1.225;

#[test]
fn a_force_and_a_torque_add_to_scaled_gravity() {
    let part = wheel("part", DVec3::ZERO, 2.0, "force = [3, 0, 0]; torque = [0, 0, 1]; gravity_scale = 0.5");
    for mut sim in in_both_solvers(&[part], "part") {
        near!(sim.wait(2.0).vector("part.position"), dvec3(6.0, -G, 0.0), 1e-6);
        near!(sim.vector("part.angular_velocity"), DVec3::Z * 1_f64.to_degrees(), 1e-4);
    }
}

#[test]
fn a_push_slides_a_crate_only_past_its_friction_and_wakes_it() {
    for share in [0.98, 1.02, 2.0] {
        let mut sim = load(&(ground("") + &block("crate", dvec3(1.0, 0.2, 1.0), DVec3::Y * 0.1, "mass = 10")));
        assert!(sim.wait(2.0).flag("crate.asleep"));
        sim.put("crate.force.x", share * 0.6 * 10.0 * G);
        near!(sim.wait(2.0).number("crate.velocity.x"), 2.0 * 0.6 * G * (share - 1.0_f64).max(0.0), 2e-3);
    }
}

#[test]
fn every_link_of_a_chain_carries_the_forces_below_it() {
    for links in [1, 4, 30] {
        let link = |index: u32| {
            let above = if index == 0 { "post".into() } else { format!("l{}", index - 1) };
            let keys = format!("mass = 2; force = [0, -5, 0]; gravity_scale = 3; {GHOST}");
            ball(&format!("l{index}"), 0.1, DVec3::NEG_Y * f64::from(index + 1), &keys)
                + &joint(&format!("j{index}"), "ball", [&above, &format!("l{index}")], "")
        };
        for mut sim in in_both_solvers(&(0..links).map(link).collect::<Vec<_>>(), "l0") {
            near!(sim.wait(0.5).number("j0.force.length") / f64::from(links), 6.0 * G + 5.0, 1e-3);
        }
    }
}

#[test]
fn a_fall_through_air_follows_the_hyperbolic_tangent_for_a_stone_and_a_feather() {
    for (mass, area) in [(80.0, 0.5), (1.0, 0.5), (1e-4, 0.5)] {
        let terminal = (2.0 * mass * G / (AIR * area)).sqrt();
        let diver = ball("diver", 0.3, DVec3::ZERO, &format!("mass = {mass}; drag_area = {area}"));
        for mut sim in in_both_solvers(&[diver], "diver") {
            for time in [1.0, 5.0] {
                sim.run_until(time);
                near!(-sim.number("diver.velocity.y") / (terminal * (time * G / terminal).tanh()), 1.0, 2e-3);
            }
        }
    }
}

#[test]
fn wind_holds_a_hanging_load_aside() {
    let slope = AIR * 12.0 * 15.0 * 15.0 / 2.0 / (500.0 * G);
    let place = dvec3(slope, -1.0, 0.0).normalize() * 10.0;
    for link in [rope("line", ["post", "panel"], ""), joint("rod", "ball", ["post", "panel"], "")] {
        let mut sim = start(&[ball("panel", 0.5, place, "mass = 500; drag_area = 12"), link]);
        sim.put("world.wind.x", 15.0);
        near!(largest(sim.watch(10.0, |sim| sim.vector("panel.position").distance(place))), 0.0, 1e-3);
    }
}

#[test]
fn a_rising_wind_wakes_what_it_can_push() {
    let mut sim =
        load(&(ground("") + &block("board", dvec3(1.0, 0.1, 1.0), DVec3::Y * 0.05, "mass = 2; drag_area = 1")));
    assert!(sim.wait(2.0).flag("board.asleep"));
    sim.put("world.wind.z", 10.0);
    // It ends up trailing the air by the speed at which drag equals friction.
    near!(sim.wait(8.0).number("board.velocity.z"), 10.0 - (2.0 * 0.6 * 2.0 * G / AIR).sqrt(), 1e-3);
}

#[test]
fn controls_and_scripts_set_forces_and_wind() {
    let control = object("control", "thrust", "value = 1; outputs = [{ path = 'a.force.x', scale = 4 }]");
    let script = object("script", "weather", "source = 'function on_begin_play() set(\"world.wind\", {0, 0, 5}) end'");
    let parts = [wheel("a", DVec3::ZERO, 1.0, ""), wheel("b", DVec3::ZERO, 1.0, "drag_area = 1"), control, script];
    let mut sim = start_in(DVec3::ZERO, &parts);
    near!(sim.wait(2.0).vector("a.velocity"), DVec3::X * 8.0, 1e-6);
    near!(sim.number("b.velocity.z"), 5.0 - 1.0 / (0.2 + AIR), 2e-3);
}

#[test]
fn a_fan_blade_meets_the_drag_of_its_speed() {
    for (rpm, tolerance) in [(30.0, 0.005), (60.0, 0.005), (300.0, 0.005), (1500.0, 0.01), (3000.0, 0.01)] {
        let blade = object(
            "body",
            "blade",
            "position = [0, 0.2, 0]; mass = 0.1; inertia = [1e-3, 1e-3, 1e-3]; drag_area = 0.01",
        );
        let mut sim = start_in(DVec3::ZERO, &[blade, shaft("hub", ["post", "blade"], 0.0, &motor(6.0 * rpm, 100.0))]);
        let torque = 0.5 * 1.225 * 0.01 * (6.0_f64 * rpm).to_radians().powi(2) * 0.2_f64.powi(3);
        near!(sim.wait(1.0).number("hub.drive_torque.x") / torque, 1.0, tolerance);
    }
}
