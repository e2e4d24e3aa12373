//! Gears, racks, screws and tracks that work by contact alone.

use std::f64::consts::{PI, SQRT_2, TAU};

use derrick::Sim;

use super::*;
use crate::near;

/// m: the pitch diameter for each tooth.
const MODULE: f64 = 0.02;
const PRESSURE_ANGLE: f64 = PI / 9.0;
/// A tooth's share of the pitch, which leaves 6 % of backlash.
const TOOTH: f64 = 0.47;

/// One flank of an involute tooth along X, with four facets, on a gear about Z with this many `teeth`.
fn flank(teeth: f64) -> impl Iterator<Item = DVec3> {
    let pitch = MODULE * teeth / 2.0;
    let base = pitch * PRESSURE_ANGLE.cos();
    let involute = move |radius: f64| (base / radius).min(1.0).acos().tan() - (base / radius).min(1.0).acos();
    let on_flank = move |radius: f64| {
        DQuat::from_rotation_z(TOOTH * PI / teeth + involute(pitch) - involute(radius)) * DVec3::X * radius
    };
    let facets = (0..5).map(move |index| on_flank(base + (pitch + MODULE - base) * f64::from(index) / 4.0));
    facets.chain([on_flank(base).with_x(pitch - 1.4 * MODULE)])
}

/// A steel gear about Z.
fn gear(name: &str, teeth: u32, x: f64, phase: f64, speed: f64) -> String {
    let pitch = MODULE * f64::from(teeth) / 2.0;
    let tooth = hull(flank(teeth.into()).flat_map(mirrored_in_y_and_z));
    let teeth = (0..teeth)
        .map(|index| format!("{tooth}, rotation = [0, 0, {}]", phase + f64::from(360 * index) / f64::from(teeth)));
    let shapes = compound(teeth.chain([format!("{}, {FLAT}", cylinder(pitch - 1.3 * MODULE, 0.06))]));
    body(name, &shapes, DVec3::X * x, &format!("density = 7800; friction = 0; angular_velocity = [0, 0, {speed}]"))
}

fn mirrored_in_y_and_z(point: DVec3) -> [DVec3; 4] {
    [(1.0, 0.03), (1.0, -0.03), (-1.0, 0.03), (-1.0, -0.03)].map(|(side, z)| dvec3(point.x, side * point.y, z))
}

fn shaft(name: &str, body: &str, x: f64, speed: f64, torque: f64) -> String {
    joint(
        name,
        "hinge",
        ["post", body],
        &format!("anchor = [{x}, 0, 0]; axis = [0, 0, 1]; {}", motor("angular_x", speed, torque)),
    )
}

/// The mean torque (N·m) of the joint `input` over the next `seconds`.
fn torque(sim: &mut Sim, seconds: f64) -> f64 {
    let torques = sim.watch(seconds, |sim| sim.number("input.drive_torque.x"));
    torques.iter().sum::<f64>() / torques.len() as f64
}

/// Twenty teeth at `speed` (°/s) drive forty against 20 N·m.
fn gears(speed: f64) -> Sim {
    start(&[
        gear("pinion", 20, 0.0, 0.0, speed),
        gear("wheel", 40, 0.6, 4.5, -speed / 2.0),
        shaft("input", "pinion", 0.0, speed, 500.0),
        shaft("output", "wheel", 0.6, 0.0, 20.0),
    ])
}

#[test]
fn toothed_gears_need_the_torque_that_their_ratio_gives() {
    for speed in [60.0, 360.0, 720.0] {
        let mut sim = gears(speed);
        near!(torque(sim.wait(0.5), 1.0), 10.0, 1.5);
        near!(sim.number("input.angles.x"), 1.5 * speed, 0.01 * speed);
    }
}

#[test]
fn toothed_gears_stay_in_mesh_up_to_3000_rpm() {
    for speed in [600.0, 6000.0, 18_000.0] {
        let mut sim = gears(speed);
        let slip = |sim: &Sim| (sim.number("input.angles.x") / 2.0 + sim.number("output.angles.x")).abs();
        // The backlash is 0.27° each way.
        near!(largest(sim.watch(0.2, slip)), 0.0, 0.5);
        near!(sim.number("input.angles.x"), 0.2 * speed, 0.004 * speed);
    }
}

#[test]
fn a_pinion_drives_a_rack() {
    let flank = [-1.3 * MODULE, MODULE].map(|x| dvec3(x, TOOTH * PI * MODULE / 2.0 - x * PRESSURE_ANGLE.tan(), 0.0));
    let tooth = hull(flank.into_iter().flat_map(mirrored_in_y_and_z));
    let teeth = (-30..4).map(|index| {
        format!("{tooth}, rotation = [0, 0, 90], position = [{}, 0, 0]", PI * MODULE * (f64::from(index) + 0.5))
    });
    let rack = body("rack", &compound(teeth), DVec3::Y * -0.2, "mass = 20; friction = 0");
    for speed in [60.0_f64, 360.0] {
        let rail = joint("rail", "slider", ["post", "rack"], &motor("x", 0.0, 50.0));
        let mut sim = start(&[
            gear("pinion", 20, 0.0, 0.0, speed),
            rack.clone(),
            shaft("input", "pinion", 0.0, speed, 500.0),
            rail,
        ]);
        near!(torque(sim.wait(0.4), 0.8), 50.0 * 0.2, 1.5);
        near!(sim.number("rack.position.x"), 1.2 * speed.to_radians() * 0.2, 0.01);
    }
}

/// A steel mitre gear of 16 teeth whose cone has its apex at the origin, and opens along Z before it is `turned` (°) about Y.
/// Its teeth are those of the spur gear that its back cone unrolls into (Tredgold's approximation).
fn mitre_gear(name: &str, turned: f64, phase: f64) -> String {
    let pitch = 8.0 * MODULE;
    let on_cone = |point: DVec3| {
        let radius = point.length() / SQRT_2;
        DQuat::from_rotation_z(point.y.atan2(point.x) * SQRT_2) * dvec3(radius, 0.0, 2.0 * pitch - radius)
    };
    let corners = flank(16.0 * SQRT_2).map(on_cone).flat_map(|point| [point, point.with_y(-point.y)]);
    let tooth = hull(corners.flat_map(|point| [point, point * 0.75]));
    let teeth = (0..16).map(|index| format!("{tooth}, rotation = [0, 0, {}]", phase + 22.5 * f64::from(index)));
    body(name, &compound(teeth), DVec3::ZERO, &format!("density = 7800; friction = 0; rotation = [0, {turned}, 0]"))
}

#[test]
fn a_differential_of_bevel_gears_shares_its_turns_and_its_torque() {
    for speed in [60.0, 360.0, 1800.0] {
        // With gravity, the spider's weight would add to the carrier's torque.
        let mut sim = start_in(
            DVec3::ZERO,
            &[
                mitre_gear("left", 0.0, 0.0),
                mitre_gear("right", 180.0, 0.0),
                mitre_gear("spider", 90.0, 11.25),
                block("carrier", DVec3::splat(0.3), DVec3::ZERO, &format!("mass = 10; {GHOST}")),
                joint("pin", "hinge", ["carrier", "spider"], "axis = [1, 0, 0]"),
                shaft("input", "carrier", 0.0, speed, 300.0),
                shaft("held", "left", 0.0, 0.0, 500.0),
                shaft("output", "right", 0.0, 0.0, 20.0),
            ],
        );
        let mean = torque(sim.wait(0.5), 0.5);
        let [input, held, output] = ["input", "held", "output"].map(|name| sim.number(&format!("{name}.angles.x")));
        near!(held + output, 2.0 * input, 2.0);
        near!(sim.number("carrier.angular_velocity.z"), speed, 0.1 * speed);
        near!(mean, 2.0 * 20.0, 4.0);
    }
}

#[test]
fn a_screw_lifts_its_follower_by_its_lead() {
    let lead = 0.04;
    let section = |turns: f64| {
        [(0.04, -0.005), (0.04, 0.005), (0.07, -0.005), (0.07, 0.005)]
            .map(|(radius, y)| DQuat::from_rotation_y(-TAU * turns) * dvec3(radius, lead * turns + y, 0.0))
    };
    let thread = compound(
        (0..24 * 8).map(|index| hull([index, index + 1].into_iter().flat_map(|end| section(f64::from(end) / 24.0)))),
    );
    for (speed, seconds) in [(90.0, 1.0), (720.0, 1.0), (3600.0, 0.5)] {
        let mut sim = start(&[
            body("screw", &thread, DVec3::ZERO, "mass = 5; friction = 0"),
            ball("nut", 0.01, dvec3(0.055, lead + 0.0152, 0.0), "mass = 10; friction = 0"),
            joint(
                "input",
                "hinge",
                ["post", "screw"],
                &format!("axis = [0, 1, 0]; {}", motor("angular_x", speed, 50.0)),
            ),
            joint("rail", "slider", ["post", "nut"], "axis = [0, 1, 0]"),
        ]);
        let lift = lead * speed / 360.0 * seconds;
        near!(sim.wait(seconds).number("rail.position.x"), lift, 0.04 * lift);
    }
}

/// Its plates rattle, so that rounding alone moves the speed of one run by 1 %. The median of several is held to theory.
#[test]
fn a_crawler_lays_one_polygon_of_plates_for_each_turn_of_its_drum() {
    let (radius, thickness, bend) = (0.3, 0.03, PI / 10.0);
    let pitch = 2.0 * (radius + thickness / 2.0) * (bend / 2.0).tan();
    let (half_span, height) = (4.0 * pitch, radius + thickness);
    let (mut hinge, mut heading) = (dvec3(-half_span - pitch / 2.0, thickness / 2.0, 0.0), DQuat::IDENTITY);
    let hull = |mass: f64| block("hull", dvec3(0.1, 0.2, 0.6), DVec3::Y * height, &format!("mass = {mass}; {GHOST}"));
    let mut parts = vec![ground("friction = 1")];
    for index in 0..36 {
        let (name, along) = (format!("p{index}"), heading * DVec3::X * pitch);
        let keys = format!("rotation = {heading}; mass = 3; friction = 1");
        parts.push(block(&name, dvec3(0.9 * pitch, thickness, 0.8), hinge + along / 2.0, &keys));
        parts.push(pin(&format!("pin{index}"), [&name, &format!("p{}", (index + 1) % 36)], DVec3::X * pitch / 2.0));
        (hinge, heading) = (hinge + along, DQuat::from_rotation_z(if index % 18 < 8 { 0.0 } else { bend }) * heading);
    }
    let drive = motor("angular_x", -(2.0 / radius).to_degrees(), 1000.0);
    let tensioner =
        "secondary_axis = [1, 0, 0]; y = { motion = 'free', drive = { spring = 1e5, damper = 5e3, target = 0.05 } }";
    for (name, x, friction, keys) in [("drum", -half_span, 1, &drive[..]), ("idler", half_span, 0, tensioner)] {
        parts.push(body(
            name,
            &format!("{}, {FLAT}", cylinder(radius, 0.7)),
            dvec3(x, height, 0.0),
            &format!("mass = 30; friction = {friction}"),
        ));
        parts.push(joint(
            &format!("{name}_axle"),
            "hinge",
            ["hull", name],
            &format!("anchor = [{x}, 0, 0]; axis = [0, 0, 1]; {keys}"),
        ));
    }
    let mut speeds = [470.0, 480.0, 490.0, 500.0, 510.0, 520.0, 530.0].map(|mass| {
        let mut sim = start(&[hull(mass), parts.concat()]);
        let [first, second] = [(); 2].map(|()| sim.wait(0.8).number("hull.position.x"));
        (second - first) / 0.8
    });
    speeds.sort_by(f64::total_cmp);
    near!(speeds[3], 2.0 * 10.0 * pitch / (PI * radius), 0.06);
}

/// A ball of 20 g and a radius of 4 mm, which a spring presses down with 20 N from the `height`.
fn sprung_pin(height: f64) -> String {
    ball("pin", 0.004, DVec3::Y * height, "mass = 0.02; friction = 0.1")
        + &joint("guide", "slider", ["post", "pin"], "axis = [0, 1, 0]; x.drive = { spring = 200, target = -0.1 }")
}

#[test]
fn a_strong_spring_drives_no_light_part_through_a_wall() {
    for gap in [0.002, 0.005, 0.02, 0.06] {
        let mut sim = start(&[
            block("wall", dvec3(0.2, 0.02, 0.2), DVec3::Y * -0.01, "kind = 'static'"),
            sprung_pin(0.004 + gap),
        ]);
        near!(largest(sim.watch(0.3, |sim| -sim.number("pin.position.y"))), -0.004, 1e-5);
    }
}

#[test]
fn a_pawl_rides_over_the_teeth_of_a_ratchet() {
    let outline = [DVec3::ZERO, DVec3::X * 0.08, DQuat::from_rotation_z(PI / 6.0) * DVec3::X * 0.1];
    let tooth = hull(outline.into_iter().flat_map(|corner| [corner.with_z(-0.01), corner.with_z(0.01)]));
    let teeth = compound((0..12).map(|index| format!("{tooth}, rotation = [0, 0, {}]", 30 * index)));
    for speed in [60.0, 90.0, 120.0, 360.0, 1800.0] {
        let wheel = body("wheel", &teeth, DVec3::ZERO, "friction = 0.1; density = 7800");
        let mut sim = start(&[wheel, shaft("input", "wheel", 0.0, -speed, 20.0), sprung_pin(0.1041)]);
        let lowest = -largest(sim.watch(2.0, |sim| -sim.number("pin.position.y")));
        assert!(lowest > 0.0835, "at {speed}°/s the pawl gets to {lowest} m");
        near!(sim.number("input.angles.x"), -2.0 * speed, 0.06 * speed);
    }
}
