//! Bouncing, simultaneous impacts and fast bodies.

use derrick::Sim;
use fastrand::Rng;

use crate::near;
use crate::support::*;

const PERFECT: &str = "friction = 0; restitution = 1";
/// Between rows of touching balls of radius 0.25.
const ROW_PITCH: f64 = 0.4330127018922193;

/// The velocities, a second later, of equal frictionless balls of which the first `moving` start at 1 m/s along X.
fn balls(places: &[DVec3], moving: usize, restitution: f64, model: &str) -> Vec<DVec3> {
    let keys =
        |index| format!("friction = 0; restitution = {restitution}; velocity = [{}, 0, 0]", u8::from(index < moving));
    let parts = places.iter().enumerate().map(|(index, &place)| ball(&format!("b{index}"), 0.25, place, &keys(index)));
    let mut sim = start_in(DVec3::ZERO, &[parts.collect()]);
    sim.put("world.impacts", model);
    sim.wait(1.0);
    (0..places.len()).map(|index| sim.vector(&format!("b{index}.velocity"))).collect()
}

fn row(count: usize, moving: usize, restitution: f64, model: &str) -> Vec<f64> {
    let place = |index: usize| DVec3::X * (0.5 * index as f64 - if index < moving { 0.107 } else { 0.0 });
    balls(&(0..count).map(place).collect::<Vec<_>>(), moving, restitution, model)
        .iter()
        .map(|velocity| velocity.x)
        .collect()
}

fn bernoulli(model: &str) -> Vec<DVec3> {
    balls(&[DVec3::X * -0.107, dvec3(ROW_PITCH, 0.0, 0.25), dvec3(ROW_PITCH, 0.0, -0.25)], 1, 1.0, model)
}

fn assert_speeds(got: &[f64], want: &[f64]) {
    assert!(
        got.len() == want.len() && got.iter().zip(want).all(|(a, b)| (a - b).abs() < 1e-6),
        "{got:?}, not {want:?}"
    );
}

#[test]
fn as_many_balls_leave_a_row_as_arrive() {
    for (count, moving) in [(5, 1), (5, 2), (5, 3), (60, 7)] {
        let wanted: Vec<f64> = (0..count).map(|index| f64::from(index >= count - moving)).collect();
        assert_speeds(&row(count, moving, 1.0, "propagating"), &wanted);
    }
}

#[test]
fn a_lossy_row_passes_on_a_share_at_each_contact_and_a_dead_one_moves_as_one() {
    let speeds = row(5, 1, 0.9, "propagating");
    near!(speeds[4], 0.95_f64.powi(4), 1e-4);
    near!(speeds.iter().sum::<f64>(), 1.0, 1e-6);
    assert_speeds(&row(5, 1, 0.0, "propagating"), &[0.2; 5]);
}

#[test]
fn one_ball_strikes_two_as_bernoulli_found() {
    for model in ["propagating", "simultaneous"] {
        let (found, side) = (bernoulli(model), 3_f64.sqrt() / 5.0);
        near!(found[0], DVec3::X * -0.2, 1e-4);
        near!(found[1], dvec3(0.6, 0.0, side), 1e-4);
        near!(found[2], dvec3(0.6, 0.0, -side), 1e-4);
    }
}

#[test]
fn one_simultaneous_solve_fails_the_cradle() {
    // The four move as one body: (1 − 4)/5 and 2/5.
    assert_speeds(&row(5, 1, 1.0, "simultaneous"), &[-0.6, 0.4, 0.4, 0.4, 0.4]);
}

#[test]
fn pair_by_pair_passes_the_cradle_and_breaks_symmetry() {
    assert_speeds(&row(5, 1, 1.0, "pairwise"), &[0.0, 0.0, 0.0, 0.0, 1.0]);
    // The first ball struck takes cos 30° of the speed, and the second half as much.
    let mut speeds: Vec<f64> = bernoulli("pairwise")[1..].iter().map(|velocity| velocity.length()).collect();
    speeds.sort_by(f64::total_cmp);
    assert_speeds(&speeds, &[ROW_PITCH, 2.0 * ROW_PITCH]);
}

#[test]
fn a_break_is_symmetric_and_keeps_its_energy() {
    let rack = (0..7).flat_map(|row| {
        (0..=row).map(move |seat| dvec3(ROW_PITCH * f64::from(row), 0.0, 0.5 * f64::from(seat) - 0.25 * f64::from(row)))
    });
    let places: Vec<DVec3> = [DVec3::X * -0.607].into_iter().chain(rack).collect();
    let (found, mirror) = (balls(&places, 1, 1.0, "propagating"), dvec3(1.0, 1.0, -1.0));
    near!(found.iter().map(|velocity| velocity.length_squared()).sum::<f64>(), 1.0, 1e-4);
    for (place, velocity) in places.iter().zip(&found) {
        near!(found[places.iter().position(|&other| other == place * mirror).unwrap()] * mirror, *velocity, 1e-4);
    }
}

#[test]
fn a_cradle_keeps_clicking_at_any_size_on_strings_or_hinges() {
    for (radius, length, on_strings) in [(0.0125, 0.12, true), (1.0, 8.0, true), (0.1, 1.0, false)] {
        let hang = |index: u32| {
            let (name, top) = (format!("b{index}"), DVec3::X * 2.0 * radius * f64::from(index));
            let swing = DQuat::from_rotation_z(if index == 0 { -30_f64.to_radians() } else { 0.0 });
            let string = |side: f64| {
                rope(
                    &format!("s{index}{side}"),
                    ["post", &name],
                    &format!("anchor = {}", top.with_z(0.4 * side * length)),
                )
            };
            ball(&name, radius, top + swing * DVec3::NEG_Y * length, PERFECT)
                + &if on_strings {
                    string(1.0) + &string(-1.0)
                } else {
                    pin(&format!("j{index}"), ["post", &name], top)
                }
        };
        let mut sim = start(&[(0..5).map(hang).collect()]);
        let offset =
            |sim: &Sim, index: u32| sim.number(&format!("b{index}.position.x")) - 2.0 * radius * f64::from(index);
        let samples = sim.watch(20.0, |sim| (offset(sim, 2).abs(), offset(sim, 4)));
        near!(largest(samples.iter().map(|sample| sample.0)), 0.0, 0.01 * radius);
        near!(largest(samples[800..].iter().map(|sample| sample.1)), length / 2.0, 0.005 * length);
    }
}

#[test]
fn any_shape_rebounds_to_restitution_squared_and_comes_to_rest() {
    for shape in [
        "type = 'sphere', radius = 0.2",
        "type = 'box', size = [1, 0.4, 0.7]",
        "type = 'cylinder', radius = 0.3, length = 0.4",
    ] {
        for restitution in [0.0, 0.5, 0.8] {
            let mut sim =
                start(&[ground(""), body("it", shape, DVec3::Y * 2.2, &format!("restitution = {restitution}"))]);
            let heights = sim.wait(0.67).watch(8.0, |sim| sim.number("it.position.y") - 0.2);
            near!(largest(heights), 2.0 * restitution * restitution, 1e-3);
            near!(sim.vector("it.velocity"), DVec3::ZERO, 1e-4);
        }
    }
}

#[test]
fn a_perfect_ball_keeps_its_energy_in_a_thin_walled_shaft_at_any_speed_and_rate() {
    for (speed, rate) in [(0.0, 60.0), (3.0, 10.0), (3.0, 240.0), (300.0, 60.0)] {
        let wall = |(name, side): (&str, DVec3)| {
            block(name, dvec3(3.0, 20.0, 3.0) - side.abs() * 2.98, side, "kind = 'static'")
        };
        let walls = [("a", DVec3::X), ("b", DVec3::NEG_X), ("c", DVec3::Z), ("d", DVec3::NEG_Z)].map(wall).concat();
        let keys = format!("{PERFECT}; velocity = {}", dvec3(0.8, 0.0, 0.6) * speed);
        let mut sim = start(&[ground(""), walls, ball("it", 0.1, DVec3::Y * 2.0, &keys)]);
        sim.put("world.rate", rate);
        let energy = sim.wait(10.0).vector("it.velocity").length_squared() / 2.0 + G * sim.number("it.position.y");
        near!(energy / (speed * speed / 2.0 + 2.0 * G), 1.0, 2e-4);
        assert!(sim.vector("it.position").with_y(0.0).abs().max_element() < 0.891);
    }
}

#[test]
fn a_rough_bounce_leaves_a_ball_rolling_at_five_sevenths() {
    let mut sim =
        start_in(DVec3::ZERO, &[ground(""), ball("it", 0.2, DVec3::Y, "restitution = 0.5; velocity = [1, -2, 0]")]);
    near!(sim.wait(1.0).vector("it.velocity"), dvec3(5.0 / 7.0, 1.0, 0.0), 1e-4);
}

#[test]
fn a_ball_bounces_on_a_dead_crate_as_on_the_ground() {
    let mut sim = start(&[
        ground(""),
        cube("crate", DVec3::Y * 0.5, "mass = 1"),
        ball("it", 0.2, DVec3::Y * 3.2, "mass = 5; restitution = 0.8"),
    ]);
    let heights = sim.watch(2.0, |sim| [sim.number("it.position.y"), sim.number("crate.position.y")]);
    near!(largest(heights[42..].iter().map(|pair| pair[0])), 1.2 + 2.0 * 0.64, 1e-3);
    near!(largest(heights.iter().map(|pair| pair[1])), 0.5, 1e-4);
}

#[test]
fn a_light_platform_bounces_a_ball_on_a_servo_and_catches_it_on_a_spring() {
    for (drive, restitution, rebound) in
        [("mode = 'servo', max_force = 1e5", 0.9, 1.62), ("spring = 1e5, damper = 2e3", 0.1, 0.0)]
    {
        let mut sim = start(&[
            block("slab", dvec3(2.0, 0.2, 2.0), DVec3::Y * -0.1, "mass = 1"),
            joint("leg", "slider", ["post", "slab"], &format!("axis = [0, 1, 0]; x.drive = {{ {drive} }}")),
            ball("it", 0.1, DVec3::Y * 2.1, &format!("mass = 10; restitution = {restitution}")),
        ]);
        near!(largest(sim.wait(0.8).watch(14.0, |sim| sim.number("it.position.y") - 0.1)), rebound, 0.04);
        near!(sim.number("it.position.y"), 0.1, 5e-3);
    }
}

#[test]
fn a_dead_cube_meets_a_face_squarely() {
    for (kind, speed, share) in [("dynamic", 5.0, 0.5), ("static", 20.0, 0.0)] {
        let mut sim = start_in(
            DVec3::ZERO,
            &[
                cube("it", DVec3::X * -3.1, &format!("velocity = [{speed}, 0, 0]")),
                cube("other", DVec3::ZERO, &format!("kind = '{kind}'")),
            ],
        );
        near!(sim.wait(1.0).vector("it.velocity"), DVec3::X * speed * share, 1e-4);
        near!(sim.vector("it.angular_velocity"), DVec3::ZERO, 0.01);
    }
}

#[test]
fn a_kinematic_bat_sends_a_ball_off_at_twice_its_speed() {
    let mut sim = start_in(
        DVec3::ZERO,
        &[
            cube("bat", DVec3::X * -2.0, "kind = 'kinematic'; velocity = [3, 0, 0]"),
            ball("it", 0.2, DVec3::ZERO, PERFECT),
        ],
    );
    near!(sim.wait(1.0).number("it.position.x"), 6.0 * (1.0 - 1.3 / 3.0), 1e-4);
    near!(sim.number("bat.position.x"), 1.0, 1e-9);
}

#[test]
fn a_wedged_ball_stops_rattling_and_slides_on() {
    let jaws = [("a", 0.75), ("b", -0.75)]
        .map(|(name, x)| block(name, dvec3(1.0, 20.0, 1.0), DVec3::X * x, "kind = 'static'"))
        .concat();
    let mut sim =
        start_in(DVec3::ZERO, &[jaws, ball("it", 0.25, DVec3::ZERO, &format!("{PERFECT}; velocity = [1, 1, 0]"))]);
    near!(sim.wait(1.0).vector("it.velocity"), DVec3::Y, 1e-6);
}

#[test]
fn a_bullet_shoves_no_body_through_a_thin_wall() {
    let mut sim = start_in(
        DVec3::ZERO,
        &[
            block("wall", dvec3(0.02, 10.0, 10.0), DVec3::X * 7.3, "kind = 'static'"),
            ball("bullet", 0.05, DVec3::ZERO, "mass = 100; velocity = [300, 0, 0]"),
            block("first", DVec3::splat(0.1), DVec3::X * 6.0, ""),
            block("second", DVec3::splat(0.1), DVec3::X * 6.7, ""),
        ],
    );
    sim.wait(0.2);
    for (name, place) in [("bullet", 7.04), ("first", 7.14), ("second", 7.24)] {
        near!(sim.number(&format!("{name}.position.x")), place, 1e-4);
    }
}

#[test]
fn fast_tumbling_shapes_pass_through_no_thin_wall() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let size = DVec3::from([(); 3].map(|()| 0.01 + 0.5 * random.f64()));
        let shapes = [
            format!("type = 'box', size = {size}"),
            format!("type = 'capsule', radius = {}, length = {}", size.x / 4.0, size.y),
            format!("type = 'cylinder', radius = {}, length = {}", size.x, size.y),
        ];
        let velocity = (DVec3::X + direction(&mut random) / 2.0) * 10_f64.powf(1.0 + 1.7 * random.f64());
        let (turned, spin) = (direction(&mut random) * 180.0, direction(&mut random) * 2000.0);
        let keys = format!(
            "velocity = {velocity}; rotation = {turned}; angular_velocity = {spin}; restitution = {}",
            seed % 2
        );
        let wall = block("wall", dvec3(0.01, 900.0, 900.0), DVec3::X * 2.0, "kind = 'static'");
        let mut sim = start_in(DVec3::ZERO, &[wall, body("it", &shapes[seed as usize % 3], DVec3::ZERO, &keys)]);
        assert!(sim.wait(0.5).number("it.position.x") < 2.0, "seed {seed}");
    }
}

#[test]
fn a_body_that_has_wholly_left_its_bounds_starts_again() {
    let keys = "velocity = [2, 0, 0]; respawn = { min = [-50, 0, -50], max = [50, 50, 50] }";
    let mut sim = start(&[ball("shot", 0.5, DVec3::Y * 4.4, keys)]);
    // It falls 4.9 m in just under a second, and a change through a path leaves the start as it was.
    sim.wait(0.5).put("shot.friction", 0.1);
    near!(sim.wait(2.0).vector("shot.position"), dvec3(1.0, 4.4 - G / 8.0, 0.0), 1e-9);
}

#[test]
fn the_cradle_scenes_keys_send_off_as_many_balls_as_they_lift() {
    for (lifted, control) in [(1, "lift_one.value"), (2, "lift_two.value"), (3, "lift_three.value")] {
        let mut sim = load("include = ['cradle']");
        sim.wait(0.6).put(control, 1.0);
        sim.wait(1.5).put(control, 0.0);
        sim.wait(0.48);
        for index in 0..5 {
            let offset = sim.number(&format!("ball_{}.position.x", index + 1)) - 0.05 * f64::from(index - 2);
            near!(offset, if index >= 5 - lifted { 0.11 } else { 0.0 }, 0.004);
        }
    }
}

/// Under about 0.5 m/s, a blow throws its bodies no farther than their ordinary contacts reach.
#[test]
fn a_blow_of_any_speed_passes_down_a_row_with_gaps() {
    for (speed, gap) in
        [0.1, 0.4, 0.55, 0.65, 3.0].into_iter().flat_map(|speed| [0.001, 0.015, 0.03].map(|gap| (speed, gap)))
    {
        let own = |index: u32| {
            let keys = format!("restitution = 1; velocity = [{}, 0, 0]", if index == 0 { speed } else { 0.0 });
            ball(&format!("b{index}"), 0.1, DVec3::X * f64::from(index) * (0.2 + gap), &keys)
        };
        let mut sim = start_in(DVec3::ZERO, &(0..5).map(own).collect::<Vec<_>>());
        near!(sim.wait(2.0).number("b4.velocity.x"), speed, 1e-3 * speed);
        near!(sim.number("b4.position.x"), 0.8 + 2.0 * speed, 1e-3);
    }
}

/// Stacks of `side` by `side` cubes of 20 g, `layers` high, and a box that is `drop` metres over them.
fn load_over_stacks([side, layers]: [u32; 2], size: f64, drop: f64, keys: &str) -> Vec<String> {
    let cube = |index: u32| {
        let [x, z, y] = [index % side, index / side % side, index / (side * side)].map(f64::from);
        let middle = f64::from(side - 1) / 2.0;
        let place = dvec3(1.05 * (x - middle), y + 0.5, 1.05 * (z - middle)) * size;
        block(&format!("c{index}"), DVec3::splat(size), place, "mass = 0.02")
    };
    let load = block("load", DVec3::splat(10.0 * size), DVec3::Y * (size * f64::from(layers + 5) + drop), keys);
    (0..side * side * layers).map(cube).chain([ground(""), load]).collect()
}

/// The blow makes the island churn. With the lightest load, its masses are alike enough for that to count.
#[test]
fn a_heavy_load_that_falls_on_stacks_of_small_cubes_stops_on_them() {
    for mass in [1.0, 3.0, 20.0, 200.0, 1000.0] {
        let mut sim = start(&load_over_stacks([5, 4], 0.04, 2.0, &format!("mass = {mass}")));
        let heights = sim.wait(0.6).watch(0.6, |sim| sim.number("load.position.y"));
        assert!(heights.iter().all(|&height| height > 0.34), "{mass} kg sinks: {heights:?}");
        assert!(greatest_rise(heights.iter().copied()) < 0.02, "{mass} kg rebounds: {heights:?}");
    }
}

/// m: the greatest height of the load over `rest` in the 0.4 s after it lands.
fn rebound(sim: &mut Sim, rest: f64) -> f64 {
    while sim.number("load.position.y") > rest + 0.015 {
        sim.step();
    }
    largest(sim.watch(0.4, |sim| sim.number("load.position.y") - rest))
}

/// The lightest loads are on both sides of the ratio of masses at which iteration must keep them from bouncing.
#[test]
fn a_load_with_no_restitution_does_not_bounce_off_stacks_of_any_shape() {
    for (stacks, size, drop) in [([5, 4], 0.04, 2.0), ([3, 8], 0.1, 1.0), ([9, 3], 0.1, 1.0)] {
        for mass in [0.079, 0.081, 0.6, 2.0, 10.0] {
            let mut sim = start(&load_over_stacks(stacks, size, drop, &format!("mass = {mass}")));
            let height = rebound(&mut sim, size * f64::from(stacks[1] + 5));
            assert!(height < 0.015, "{mass} kg rises {height} m from {stacks:?}");
        }
    }
}

#[test]
fn a_load_does_not_bounce_off_stacks_that_ride_a_belt_or_a_moving_floor() {
    let belt = ground("") + &object("conveyor", "belt", "body = 'ground'; speed = 0.5");
    for floor in [belt, ground("velocity = [0.5, 0, 0]").replace("static", "kinematic")] {
        let mut parts = load_over_stacks([5, 4], 0.04, 2.0, "mass = 1; velocity = [0.5, 0, 0]");
        parts.retain(|part| *part != ground(""));
        parts.iter_mut().for_each(|part| *part = part.replace("mass = 0.02", "mass = 0.02\nvelocity = [0.5, 0, 0]"));
        parts.push(floor);
        let height = rebound(&mut start(&parts), 0.36);
        assert!(height < 0.015, "it rises {height} m");
    }
}

#[test]
fn the_ground_takes_all_the_momentum_of_a_load_that_is_kept_from_bouncing() {
    let mut sim = start(&load_over_stacks([5, 4], 0.04, 0.05, "mass = 1; velocity = [0, -6, 0]"));
    let impulse = sim.watch(1.0, |sim| -sim.number("ground.contact_force.y") / 60.0).iter().sum::<f64>();
    near!(impulse, 6.0 + 3.0 * G, 0.005);
}
