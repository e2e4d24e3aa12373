//! Materials by shape, rolling and spinning friction, dry friction in joints, and collision groups.

use fastrand::Rng;

use super::*;
use crate::near;

/// Two slabs that meet at x = 0, with their tops at y = 0.
fn two_slabs(left: &str, right: &str, keys: &str) -> String {
    let slab = |x: f64, own: &str| format!("{{ type = 'box', size = [20, 1, 4], position = [{x}, -0.5, 0]{own} }}");
    object(
        "body",
        "floor",
        &format!("kind = 'static'; shapes = [{}, {}]; {keys}", slab(-10.0, left), slab(10.0, right)),
    )
}

#[test]
fn a_puck_stops_on_the_rough_slab_whenever_it_reaches_it() {
    for (speed, phase) in [1.5, 4.0, 9.0].into_iter().flat_map(|speed| (0..7).map(move |phase| (speed, phase))) {
        let from = dvec3(-1.0 - f64::from(phase) * speed / 420.0, 0.005, 0.0);
        let puck =
            block("puck", dvec3(0.05, 0.01, 0.05), from, &format!("velocity = [{speed}, 0, 0]; friction = 0.25"));
        let mut sim = start(&[two_slabs(", friction = 0", "", "friction = 1"), puck]);
        // The contacts of a step are those at its start.
        near!(sim.wait(3.0).number("puck.position.x"), speed * speed / G, speed / 60.0 + 0.005);
    }
}

#[test]
fn each_shape_has_its_own_bounce() {
    let drop = |name: &str, x: f64| ball(name, 0.1, dvec3(x, 1.1, 0.0), "");
    let mut sim = start(&[
        two_slabs(", restitution = 0.8", ", restitution = 0", "restitution = 0.3"),
        drop("a", -2.0),
        drop("b", 2.0),
    ]);
    let heights =
        sim.wait(0.5).watch(0.6, |sim| ["a", "b"].map(|name| sim.number(&format!("{name}.position.y")) - 0.1));
    near!(largest(heights.iter().map(|both| both[0])), 0.64, 0.005);
    near!(largest(heights.iter().map(|both| both[1])), 0.0, 1e-3);
}

#[test]
fn round_things_roll_as_far_as_their_rolling_friction_lets_them() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let (radius, speed) = (between(random, 0.05, 0.6), between(random, 0.5, 2.0));
        let arm = radius * between(random, 0.02, 0.06);
        // The inertia about the contact, over m·r².
        let (shape, inertia) = match seed % 2 {
            0 => (format!("type = 'sphere', radius = {radius}"), 1.4),
            _ => (format!("type = 'cylinder', radius = {radius}, length = 0.8, rotation = [90, 0, 0]"), 1.5),
        };
        let heading = DQuat::from_rotation_y(between(random, 0.0, 6.0));
        let [velocity, spin] =
            [DVec3::X * speed, DVec3::NEG_Z * (speed / radius).to_degrees()].map(|own| heading * own);
        let [own, floor] = if seed % 4 < 2 { [arm, arm / 2.0] } else { [0.0, arm] };
        let keys =
            format!("rotation = {heading}; velocity = {velocity}; angular_velocity = {spin}; rolling_friction = {own}");
        let parts = [ground(&format!("rolling_friction = {floor}")), body("it", &shape, DVec3::Y * radius, &keys)];
        let distance = speed * speed * inertia * radius / (2.0 * G * arm);
        for mut sim in in_both_solvers(&parts, "it") {
            let end = sim.wait(2.0 * distance / speed + 1.0).vector("it.position") - DVec3::Y * radius;
            near!(end, heading * DVec3::X * distance, 0.01 * distance);
            near!(sim.vector("it.velocity"), DVec3::ZERO, 1e-4);
        }
    }
}

#[test]
fn a_spin_on_the_spot_runs_down_evenly_and_ends() {
    let keys = format!("angular_velocity = [0, {}, 0]; spinning_friction = 0.001", 30_f64.to_degrees());
    for mut sim in in_both_solvers(&[ground(""), ball("it", 0.1, DVec3::Y * 0.1, &keys)], "it") {
        near!(sim.wait(5.0).number("it.angular_velocity.y").to_radians(), 30.0 - 5.0 * 0.001 * G / 0.004, 0.05);
        near!(sim.wait(8.0).vector("it.angular_velocity"), DVec3::ZERO, 1e-3);
    }
}

/// It holds while tan θ is below the arm over the radius, and past that it gains (sin θ − cos θ·arm/r)·g·5/7.
#[test]
fn a_ball_stays_on_a_slope_up_to_the_angle_that_its_rolling_friction_holds() {
    for tangent in [0.01_f64, 0.0195, 0.0205, 0.05] {
        let down = dvec3(tangent, -1.0, 0.0).normalize() * G;
        let mut sim = start_in(down, &[ground(""), ball("it", 0.1, DVec3::Y * 0.1, "rolling_friction = 0.002")]);
        // The distance that the rolling friction takes away, which must be right to 0.1 %.
        let lost = -0.02 * down.y * 5.0 / 7.0 * 50.0;
        let distance = (down.x + 0.02 * down.y).max(0.0) * 5.0 / 7.0 * 50.0;
        near!(sim.wait(10.0).number("it.position.x"), distance, if distance > 0.0 { 1e-3 * lost } else { 1e-3 });
    }
}

#[test]
fn a_crowd_of_balls_with_rolling_friction_comes_to_rest() {
    for count in [20, 200] {
        let random = &mut Rng::with_seed(count);
        let one = |index: u64| {
            let place = dvec3((index % 6) as f64, 0.5 + (index / 36) as f64, (index / 6 % 6) as f64) * 0.21;
            let keys = "rolling_friction = 0.01; spinning_friction = 0.01";
            ball(&format!("b{index}"), 0.1, place + direction(random) * 0.004, keys)
        };
        let mut sim = load(&(0..count).map(one).chain([ground("")]).collect::<String>());
        sim.wait(10.0);
        assert!((0..count).all(|index| sim.flag(&format!("b{index}.asleep"))), "{count} balls are still moving");
    }
}

#[test]
fn a_slide_holds_below_its_friction_and_drags_above_it() {
    for share in [0.0, 0.4, 0.99, 1.01, 50.0] {
        let rail =
            joint("rail", "slider", ["post", "load"], &format!("axis = [0, 1, 0]; x.friction = {}", share * 10.0 * G));
        for mut sim in in_both_solvers(&[cube("load", DVec3::ZERO, "mass = 10"), rail], "load") {
            near!(sim.wait(1.0).number("load.velocity.y"), -G * (1.0_f64 - share).max(0.0), 1e-3);
            near!(sim.number("load.position.y"), -G / 2.0 * (1.0_f64 - share).max(0.0), 1e-3);
        }
    }
}

#[test]
fn a_flywheel_runs_down_through_the_angle_that_its_energy_pays_for() {
    for seed in 0..10 {
        let random = &mut Rng::with_seed(seed);
        let (moment, speed) = (between(random, 0.01, 5.0), between(random, 5.0, 300.0));
        let friction = moment * speed / between(random, 0.5, 2.0);
        let disc = wheel("disc", DVec3::ZERO, moment, &format!("angular_velocity = [0, 0, {}]", speed.to_degrees()));
        let bearing = shaft("bearing", ["post", "disc"], 0.0, &format!("angular_x.friction = {friction}"));
        for mut sim in in_both_solvers(&[disc, bearing], "disc") {
            let angle = sim.wait(2.5).number("bearing.angles.x").to_radians();
            near!(angle * friction / (moment * speed * speed / 2.0), 1.0, 2e-3);
            near!(sim.number("bearing.angular_velocity.x"), 0.0, 1e-3);
        }
    }
}

#[test]
fn a_motor_pays_for_its_joints_friction() {
    let bearing = shaft("bearing", ["post", "disc"], 0.0, &format!("{}; angular_x.friction = 7", motor(300.0, 50.0)));
    for mut sim in in_both_solvers(&[wheel("disc", DVec3::ZERO, 1.0, ""), bearing], "disc") {
        near!(sim.wait(1.0).number("bearing.drive_torque.x"), 7.0, 1e-3);
    }
}

#[test]
fn bodies_of_one_group_pass_through_each_other_until_one_leaves_it() {
    let faller = |name: &str, x: f64, keys: &str| cube(name, dvec3(x, 0.5, 0.0), keys);
    let mut sim = start(&[
        ground("collision.group = 'frame'"),
        object("preset", "part", "group = 'frame'"),
        faller("same", 0.0, "collision.group = 'frame'"),
        faller("by_preset", 2.0, "collision.preset = 'part'"),
        faller("other", 4.0, "collision.group = 'Frame'"),
        faller("none", 6.0, ""),
    ]);
    let heights = |sim: &derrick::Sim| {
        ["same", "by_preset", "other", "none"].map(|name| sim.number(&format!("{name}.position.y")) > 0.0)
    };
    assert_eq!(heights(sim.wait(1.0)), [false, false, true, true]);
    sim.put("other.collision.group", "frame");
    assert_eq!(heights(sim.wait(1.0)), [false, false, false, true]);
}
