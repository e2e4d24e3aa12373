//! Belts, and the seams between them.

use derrick::Sim;

use crate::near;
use crate::support::*;

fn bed(keys: &str) -> String {
    block("bed", dvec3(80.0, 1.0, 80.0), DVec3::Y * -0.5, &format!("friction = 0.5; {keys}"))
}

fn belt(keys: &str) -> String {
    object("conveyor", "belt", &format!("body = 'bed'; {keys}"))
}

fn line(keys: &str) -> String {
    bed("kind = 'static'") + &belt(keys)
}

fn parcel(name: &str, x: f64, z: f64, keys: &str) -> String {
    block(name, DVec3::splat(0.5), dvec3(x, 0.25, z), keys)
}

fn yaw(sim: &Sim, name: &str) -> f64 {
    let front = sim.rotation(name) * DVec3::Z;
    front.x.atan2(front.z).to_degrees()
}

#[test]
fn friction_brings_a_box_up_to_speed_and_back_through_a_reversal() {
    let mut sim = start(&[line("speed = 2"), parcel("it", 0.0, 0.0, "friction = 0.5")]);
    near!(sim.wait(0.2).number("it.velocity.x"), 0.5 * G * 0.2, 0.01);
    near!(sim.wait(0.8).vector("it.velocity"), DVec3::X * 2.0, 1e-4);
    sim.put("belt.speed", -1.0);
    near!(sim.wait(0.5).number("it.velocity.x"), 2.0 - 0.5 * G * 0.5, 0.01);
    near!(sim.number("belt.travel"), 1.5, 1e-9);
    sim.put("belt.enabled", false);
    near!(sim.wait(0.5).vector("it.velocity"), DVec3::ZERO, 1e-4);
}

#[test]
fn a_sphere_rolls_at_two_sevenths_and_a_cylinder_at_a_third() {
    for (shape, share) in [
        ("type = 'sphere', radius = 0.25", 2.0 / 7.0),
        ("type = 'cylinder', radius = 0.25, length = 1, rotation = [90, 0, 0]", 1.0 / 3.0),
    ] {
        let mut sim = start(&[line("speed = 2"), body("it", shape, DVec3::Y * 0.25, "")]);
        near!(sim.wait(2.0).vector("it.velocity"), DVec3::X * 2.0 * share, 1e-3);
    }
}

#[test]
fn only_faces_within_60_degrees_of_up_carry() {
    for (degrees, speed) in [(50.0_f64, 1.0), (70.0, 0.0), (180.0, 0.0)] {
        let face = DQuat::from_rotation_x(degrees.to_radians());
        let host = body(
            "bed",
            &format!("type = 'box', size = [40, 1, 40], rotation = {face}"),
            DVec3::ZERO,
            "kind = 'static'",
        );
        let load = cube("it", face * DVec3::Y, &format!("rotation = {face}"));
        near!(
            start_in(face * DVec3::NEG_Y * G, &[load, host, belt("speed = 1")]).wait(2.0).vector("it.velocity"),
            DVec3::X * speed,
            1e-3
        );
    }
}

#[test]
fn direction_follows_the_host_or_the_world_and_never_lifts() {
    let turned = "kind = 'static'; rotation = [0, 90, 0]";
    for (host, keys, wanted) in [
        (turned, "", DVec3::NEG_Z),
        (turned, "space = 'world'", DVec3::X),
        (turned, "space = 'world'; direction = [1, 1, 0]", DVec3::X),
        (turned, "direction = [0, 1, 0]", DVec3::ZERO),
        ("kind = 'kinematic'; velocity = [0, 0, 2]", "", dvec3(1.0, 0.0, 2.0)),
    ] {
        let mut sim = start(&[bed(host), belt(&format!("speed = 1; {keys}")), parcel("it", 0.0, 0.0, "")]);
        near!(sim.wait(2.0).vector("it.velocity"), wanted, 1e-3);
    }
}

#[test]
fn channels_choose_what_is_carried() {
    let mut sim = start(&[
        line("speed = 1; channels = ['pawn']"),
        parcel("cargo", 0.0, 0.0, ""),
        parcel("walker", 0.0, 3.0, "collision.channel = 'pawn'"),
    ]);
    near!(sim.wait(1.0).number("walker.velocity.x"), 1.0, 1e-3);
    near!(sim.number("cargo.velocity.x"), 0.0, 1e-3);
}

#[test]
fn cargo_queues_at_a_stop_and_goes_on_when_that_is_removed() {
    let parcels = (0..6).map(|index| parcel(&format!("p{index}"), -f64::from(index), 0.0, "")).collect();
    let mut sim = start(&[line("speed = 1"), cube("stop", dvec3(1.75, 0.5, 0.0), "kind = 'static'"), parcels]);
    sim.put("world.sleep", true);
    near!(sim.wait(8.0).vector("p5.position"), dvec3(1.0 - 2.5, 0.25, 0.0), 5e-3);
    sim.put("stop.enabled", false);
    near!(sim.wait(1.0).number("p5.velocity.x"), 1.0, 1e-3);
}

#[test]
fn a_change_wakes_only_what_touches_the_belt_and_a_crawl_keeps_it_awake() {
    let shelf = cube("shelf", dvec3(0.0, 0.6, 5.0), "kind = 'static'") + &cube("shelved", dvec3(0.0, 1.6, 5.0), "");
    let mut sim = start(&[line(""), parcel("it", 0.0, 0.0, ""), shelf]);
    sim.put("world.sleep", true);
    assert!(sim.wait(2.0).flag("it.asleep"));
    sim.put("belt.speed", 0.002);
    assert!(sim.watch(5.0, |sim| sim.flag("shelved.asleep")).iter().all(|&asleep| asleep));
    near!(sim.number("it.position.x"), 0.01, 1e-4);
}

#[test]
fn centring_is_critically_damped_bounded_and_acts_once_on_a_compound() {
    let twin =
        "shapes = [{ type = 'box', size = [1, 0.5, 1] }, { type = 'box', size = [1, 0.5, 1], position = [1, 0, 0] }]";
    let mut sim = start(&[
        line("speed = 1; center_objects = true; center_strength = 36; center_max_force = 50"),
        object("body", "twin", &format!("{twin}; position = [0, 0.25, 1]; mass = 4; friction = 0")),
        parcel("far", -5.0, 20.0, "mass = 10; friction = 0"),
        block("flying", DVec3::ONE, dvec3(9.0, 9.0, 1.0), ""),
    ]);
    // x = (1 + ωt)·e^(−ωt) with ω = 3, and the far one feels only the bound.
    near!(sim.wait(0.5).vector("twin.position"), dvec3(0.0, 0.25, 2.5 * (-1.5_f64).exp()), 5e-3);
    near!(sim.number("far.velocity.z"), -2.5, 1e-3);
    near!(sim.number("flying.position.z"), 1.0, 0.0);
}

#[test]
fn alignment_turns_to_the_nearest_step_from_the_hosts_heading() {
    for (host, step, from, to) in
        [(0, 90, 30, 0.0), (0, 90, 60, 90.0), (0, 90, -110, -90.0), (20, 90, 50, 20.0), (0, 180, 80, 0.0)]
    {
        let mut sim = start(&[
            bed(&format!("kind = 'static'; rotation = [0, {host}, 0]")),
            belt(&format!("align_rotation = true; rotation_step = {step}")),
            parcel("it", 0.0, 0.0, &format!("rotation = [0, {from}, 0]; mass = 1; friction = 0")),
        ]);
        near!(yaw(sim.wait(2.0), "it"), to, 0.01);
    }
}

#[test]
fn flush_seams_catch_no_shape_at_any_speed() {
    for (size, speed) in [(0.05, 0.05), (0.05, 10.0), (0.5, 2.0), (1.5, 0.5)] {
        let (radius, width) = (size / 2.0, f64::max(speed / 4.0, 0.7 * size));
        let slab = |index: i32| {
            block(
                &format!("slab{index}"),
                dvec3(width, 1.0, 9.0),
                dvec3(width * f64::from(index), -0.5, 0.0),
                "kind = 'static'",
            )
        };
        for shape in [
            format!("type = 'box', size = {}, rotation = [0, 20, 0]", DVec3::splat(size)),
            format!("type = 'sphere', radius = {radius}"),
            format!("type = 'cylinder', radius = {radius}, length = {size}"),
        ] {
            let mut sim = start(&[
                (-2..20).map(slab).collect(),
                body("it", &shape, DVec3::Y * radius, &format!("friction = 0; velocity = [{speed}, 0, 0]")),
            ]);
            let change = largest(sim.wait(0.3).watch(4.0, |sim| sim.vector("it.velocity").distance(DVec3::X * speed)));
            assert!(change < 0.01, "{shape} at {speed} m/s: {change}");
        }
    }
}

#[test]
fn cargo_passes_from_belt_to_belt_over_an_incline() {
    for degrees in [10.0_f64, 20.0, -20.0] {
        let end = DQuat::from_rotation_z(degrees.to_radians()) * DVec3::X * 3.0;
        let piece = |name: &str, start: DVec3, length: f64, degrees: f64| {
            let shape = format!("type = 'box', size = [{length}, 0.2, 2], position = [{}, -0.1, 0]", length / 2.0);
            body(name, &shape, start, &format!("kind = 'static'; friction = 1; rotation = [0, 0, {degrees}]"))
                + &object("conveyor", &format!("{name}_belt"), &format!("body = '{name}'; speed = 1"))
        };
        let load = block("it", dvec3(0.5, 0.2, 0.4), dvec3(-1.0, 0.1, 0.0), "velocity = [1, 0, 0]");
        let mut sim = start(&[
            piece("low", DVec3::X * -4.0, 4.0, 0.0),
            piece("slope", DVec3::ZERO, 3.0, degrees),
            piece("high", end, 9.0, 0.0),
            load,
        ]);
        near!(largest(sim.watch(6.0, |sim| 1.0 - sim.number("it.velocity.length"))), 0.0, 0.2);
        near!(sim.vector("it.position"), end + dvec3(2.0, 0.1, 0.0), 0.1);
    }
}

#[test]
fn a_spawner_keeps_its_interval_and_its_cap_and_waits_for_room() {
    let spawner = object("spawner", "feed", "bodies = ['box']; interval = 1; cap = 3");
    let mut sim =
        start(&[line("speed = 1"), parcel("box", 0.0, 0.0, "enabled = false; velocity = [1, 0, 0]"), spawner]);
    near!(sim.wait(5.0).number("feed.count"), 3.0, 0.0);
    (1..=3).for_each(|number| near!(sim.number(&format!("box_{number}.position.x")), f64::from(6 - number), 1e-3));
    for (path, value) in [("feed.cap", 9.0), ("belt.speed", 0.0)] {
        sim.put(path, value);
    }
    near!(sim.wait(5.0).number("feed.count"), 4.0, 0.0);
}

/// It lands on its rim, where friction presses it into the belt.
#[test]
fn a_drum_that_tips_onto_a_sloping_belt_from_any_height_is_not_thrown() {
    let bed = "kind = 'static'; rotation = [0, 0, -18.4349488]; friction = 0.8";
    let motion = "mass = 9; rotation = [0, 0, -12.27]; velocity = [1.47, -0.97, 0]; angular_velocity = [0, 0, -115.4]";
    for lift in (0..100).map(|index| 2e-4 * f64::from(index)) {
        let mut sim = start(&[
            body("bed", "type = 'box', size = [3, 0.12, 1.2], position = [0, -0.06, 0]", DVec3::ZERO, bed),
            object("conveyor", "belt", "body = 'bed'; speed = 1.2"),
            body("drum", "type = 'cylinder', radius = 0.22, length = 0.3", dvec3(-0.4664, 0.337 + lift, 0.0), motion),
        ]);
        // Seen from the belt it starts with 0.27 J/kg, and sinks by less than 0.1 m. That allows it 1.6 m/s.
        let belt = dvec3(3.0, -1.0, 0.0).normalize() * 1.2;
        let fastest = largest(sim.watch(0.25, |sim| sim.vector("drum.velocity").distance(belt)));
        assert!(fastest < 1.6, "from {lift} m higher, it is thrown at {fastest} m/s");
    }
}
