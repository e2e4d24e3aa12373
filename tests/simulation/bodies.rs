//! Rigid bodies, contact, friction and sleep.

use crate::near;
use crate::support::*;

/// Each with the height of its origin at rest.
const SHAPES: [(&str, f64); 5] = [
    ("type = 'box', size = [1, 0.6, 0.8]", 0.3),
    ("type = 'sphere', radius = 0.4", 0.4),
    ("type = 'capsule', radius = 0.25, length = 0.8, rotation = [0, 0, 90]", 0.25),
    ("type = 'cylinder', radius = 0.5, length = 0.7", 0.35),
    (
        "type = 'hull', points = [[-0.5, -0.2, -0.5], [0.5, -0.2, -0.5], [0.5, -0.2, 0.5], [-0.5, -0.2, 0.5], [0, 0.3, 0]]",
        0.2,
    ),
];

/// Gravity as a body on such a slope feels it.
fn slope(degrees: f64, heading: f64) -> DVec3 {
    DQuat::from_rotation_y(heading.to_radians()) * DQuat::from_rotation_z(degrees.to_radians()) * DVec3::NEG_Y * G
}

/// Hangs a joint that does nothing on a body, which hands its contacts to the direct solver.
fn in_both_solvers(name: &str) -> [String; 2] {
    [String::new(), joint(&format!("idle_{name}"), "configurable", ["post", name], "")]
}

#[test]
fn every_shape_lands_and_sleeps() {
    for (shape, height) in SHAPES {
        for solver in in_both_solvers("it") {
            let mut sim = load(&[POST.into(), ground(""), body("it", shape, DVec3::Y * 1.5, ""), solver].concat());
            assert!(sim.wait(6.0).flag("it.asleep"), "{shape}");
            near!(sim.number("it.position.y"), height, 0.001);
        }
    }
}

#[test]
fn every_pair_collides_and_keeps_momentum() {
    for (first, _) in SHAPES {
        for (second, _) in SHAPES {
            let parts = [
                body("a", first, DVec3::X * -2.0, "mass = 2; velocity = [3, 0, 0]"),
                body("b", second, DVec3::ZERO, "mass = 1"),
            ];
            let mut sim = start_in(DVec3::ZERO, &parts);
            assert!(sim.wait(1.5).number("b.velocity.x") > 1.0, "{first} on {second}");
            near!(sim.vector("a.velocity") * 2.0 + sim.vector("b.velocity"), DVec3::X * 6.0, 1e-4);
        }
    }
}

#[test]
fn sliding_friction_is_the_same_in_every_direction() {
    for heading in [0.0, 30.0, 45.0] {
        for solver in in_both_solvers("block") {
            let slider = block("block", dvec3(1.0, 0.4, 1.0), DVec3::Y * 0.2, "friction = 0.1");
            let mut sim = start_in(slope(30.0, heading), &[ground("friction = 0.9"), slider, solver]);
            let speed = 2.0 * G * (0.5 - 0.3 * 0.75_f64.sqrt());
            near!(
                sim.wait(2.0).vector("block.velocity"),
                slope(30.0, heading).with_y(0.0).normalize() * speed,
                0.005 * speed
            );
        }
    }
}

#[test]
fn static_friction_does_not_creep() {
    for solver in in_both_solvers("block") {
        let sitter = block("block", dvec3(1.0, 0.4, 1.0), DVec3::Y * 0.2, "friction = 0.8");
        let mut sim = start_in(slope(30.0, 20.0), &[ground("friction = 0.8"), sitter, solver]);
        let settled = sim.wait(1.0).vector("block.position");
        near!(sim.wait(60.0).vector("block.position"), settled, 1e-4);
    }
}

#[test]
fn round_things_roll() {
    let roller = "type = 'cylinder', radius = 0.5, length = 1, rotation = [90, 0, 0]";
    for (shape, share) in [("type = 'sphere', radius = 0.5", 5.0 / 7.0), (roller, 2.0 / 3.0)] {
        for solver in in_both_solvers("it") {
            let mut sim = start_in(slope(15.0, 0.0), &[ground(""), body("it", shape, DVec3::Y * 0.5, ""), solver]);
            near!(sim.wait(3.0).number("it.velocity.x"), share * slope(15.0, 0.0).x * 3.0, 0.01);
        }
    }
}

#[test]
fn a_tower_stands() {
    let cubes = (0..15)
        .map(|level| cube(&format!("c{level}"), dvec3(0.02 * f64::from(level % 2), f64::from(level) + 0.5, 0.0), ""));
    let mut sim = start(&[ground(""), cubes.collect()]);
    near!(sim.wait(30.0).vector("c14.position"), DVec3::Y * 14.5, 0.05);
    near!(sim.vector("c14.velocity"), DVec3::ZERO, 0.01);
}

#[test]
fn a_moving_platform_carries_its_load() {
    let lift = block("lift", dvec3(6.0, 0.2, 6.0), DVec3::Y * -0.1, "kind = 'kinematic'; velocity = [1, 0.5, 0]");
    let mut sim = start(&[lift, cube("load", DVec3::Y * 0.5, "")]);
    near!(sim.wait(3.0).vector("lift.position"), dvec3(3.0, 1.4, 0.0), 1e-9);
    near!(sim.vector("load.velocity"), dvec3(1.0, 0.5, 0.0), 0.01);
}

#[test]
fn a_compound_turns_about_its_centre_of_mass() {
    let shapes =
        "shapes = [{ type = 'box', size = [1, 1, 1] }, { type = 'box', size = [1, 3, 1], position = [4, 0, 0] },
        { type = 'sphere', radius = 9, solid = false }]";
    let mut sim = start_in(DVec3::ZERO, &[object("body", "it", &format!("{shapes}; angular_velocity = [0, 90, 0]"))]);
    near!(sim.number("it.mass"), 4000.0, 1e-9);
    near!(sim.wait(2.0).vector("it.position"), DVec3::X * 6.0, 1e-9);
}

#[test]
fn damping_gives_exponential_decay() {
    let keys = "linear_damping = 2; angular_damping = 0.5; velocity = [3, 0, 0]; angular_velocity = [0, 100, 0]";
    let mut sim = start(&[cube("it", DVec3::ZERO, keys)]);
    let left = (-2.0_f64).exp();
    near!(sim.wait(1.0).vector("it.velocity"), dvec3(3.0 * left, -G / 2.0 * (1.0 - left), 0.0), 1e-9);
    near!(sim.number("it.angular_velocity.y"), 100.0 * (-0.5_f64).exp(), 1e-9);
}

#[test]
fn sleepers_wake_when_struck_pushed_or_left_unsupported() {
    let stack = [
        ground(""),
        cube("low", DVec3::Y * 0.5, ""),
        cube("high", DVec3::Y * 1.5, ""),
        cube("apart", dvec3(0.0, 0.5, 9.0), ""),
    ];
    let pusher = cube("pusher", dvec3(-3.0, 0.6, 0.0), "kind = 'kinematic'");
    let mut asleep =
        load(&[stack.concat(), pusher, ball("shot", 0.5, dvec3(0.2, 5.0, 0.0), "enabled = false")].concat());
    assert!(asleep.wait(3.0).flag("low.asleep") && asleep.flag("high.asleep"));
    for (path, value) in
        [("shot.enabled", true.into()), ("pusher.velocity.x", 4.0.into()), ("low.enabled", derrick::Value::from(false))]
    {
        let mut sim = asleep.clone();
        sim.put(path, value);
        let states = sim.watch(1.0, |sim| (sim.flag("high.asleep"), sim.flag("apart.asleep")));
        assert!(states.iter().any(|state| !state.0) && states.iter().all(|state| state.1), "{path}");
    }
}

#[test]
fn a_slow_drifter_does_not_sleep() {
    let mut sim = load(&format!("world.gravity = [0, 0, 0]\n{}", cube("it", DVec3::ZERO, "velocity = [0.001, 0, 0]")));
    near!(sim.wait(10.0).number("it.position.x"), 0.01, 1e-12);
}

#[test]
fn bodies_collide_only_when_each_blocks_the_other() {
    let preset = object("preset", "phantom", "channel = 'pawn'; responses.world_static = 'overlap'");
    for (keys, floor_keys, lands) in [
        ("", "", true),
        ("collision.preset = 'phantom'", "", false),
        ("collision = { preset = 'phantom', responses.world_static = 'Block' }", "", true),
        ("collision.channel = 'vehicle'", "collision.responses.vehicle = 'ignore'", false),
        ("collision.enabled = 'query_only'", "", false),
        ("collision.enabled = 'physics_only'", "", true),
    ] {
        let mut sim = start(&[preset.clone(), ground(floor_keys), cube("it", DVec3::Y * 0.5, keys)]);
        assert_eq!(sim.wait(1.0).number("it.position.y") > 0.49, lands, "{keys}");
    }
}

#[test]
fn threads_do_not_change_the_result() {
    let pile = (0..600_u32).map(|index| {
        let position = DVec3::from([index % 10, index / 100, index / 10 % 10].map(f64::from)) * dvec3(1.1, 1.0, 1.1);
        body(
            &format!("b{index}"),
            SHAPES[index as usize % 5].0,
            position + dvec3(0.02 * f64::from(index % 7), 1.0, 0.0),
            "",
        )
    });
    let links = (0..40).map(|index| {
        joint(&format!("j{index}"), "ball", [&format!("b{}", 10 * index), &format!("b{}", 10 * index + 1)], "")
    });
    let first = start(&[ground(""), pile.collect(), links.collect()]);
    let hashes = [1, 2, 5].map(|count| on_threads(count, || first.clone().wait(1.5).hash()));
    assert_eq!(hashes, [hashes[0]; 3]);
    assert_ne!(hashes[0], first.hash());
}
