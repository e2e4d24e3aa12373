//! What holds for any rope that nothing drives, over random loads, ropes and bars.

use std::f64::consts::PI;

use fastrand::Rng;

use super::*;
use crate::near;

struct Swing {
    sim: Sim,
    /// Each bar's centre and axis, and the radius (m) of the largest cylinder inside it.
    bars: Vec<(DVec3, DVec3, f64)>,
    /// J: the energy that the swing has to spend.
    scale: f64,
    is_elastic: bool,
}

/// A load that swings down on a rope, into some long bars.
fn swing(seed: u64) -> Swing {
    let mut random = Rng::with_seed(seed);
    let mut between = |low, high| log_uniform(&mut random, low, high);
    let (length, mass, radius, angle) =
        (between(2.0, 12.0), between(0.5, 5000.0), between(0.002, 0.03), between(0.6, 1.6));
    let per_length = if seed.is_multiple_of(3) { 0.0 } else { between(0.02, 3.0) };
    let toward = |angle: f64| dvec3(angle.sin(), -angle.cos(), 0.0) * length;
    let (mut parts, mut bars) = (Vec::new(), Vec::new());
    for index in 0..1 + seed % 3 {
        let (size, long) = (between(0.003, 0.03) * length, 8.0 * length);
        let shape = match (seed + index) % 3 {
            0 => format!("type = 'box', size = [{}, {}, {long}]", 2.0 * size, 3.0 * size),
            1 => format!("type = 'cylinder', radius = {size}, length = {long}, {FLAT}"),
            _ => format!("type = 'capsule', radius = {size}, length = {long}, {FLAT}"),
        };
        let place = toward(angle - between(0.3, 1.2)) * (0.25 + 0.15 * index as f64);
        let turn = DQuat::from_rotation_x(between(0.01, 0.1)) * DQuat::from_rotation_z(between(0.1, 3.0));
        parts.push(body(
            &format!("bar{index}"),
            &shape,
            place,
            &format!("kind = 'static'; rotation = {turn}; friction = {}", between(0.02, 1.0)),
        ));
        bars.push((place, turn * DVec3::Z, size));
    }
    let (scale, is_elastic) = ((mass + per_length * length / 2.0) * G * length, seed.is_multiple_of(5));
    let stiffness =
        if is_elastic { format!("stiffness = {}", between(200.0, 1e4) * scale / length) } else { String::new() };
    parts.push(ball("load", 0.05, toward(angle), &format!("mass = {mass}")));
    parts.push(rope(
        "line",
        ["post", "load"],
        &format!("radius = {radius}; mass_per_length = {per_length}; {stiffness}"),
    ));
    Swing { sim: start(&parts), bars, scale, is_elastic }
}

/// The angle (rad) that a line sweeps about a bar's axis, and its least distance from that.
fn winding(line: &[DVec3], (center, axis, _): (DVec3, DVec3, f64)) -> (f64, f64) {
    let flat: Vec<DVec3> = line.iter().map(|&point| (point - center).reject_from_normalized(axis)).collect();
    flat.array_windows().fold((0.0, f64::INFINITY), |(angle, least), &[a, b]| {
        let nearest = a.lerp(b, (a.dot(a - b) / a.distance_squared(b).max(1e-30)).clamp(0.0, 1.0));
        (angle + a.cross(b).dot(axis).atan2(a.dot(b)), least.min(nearest.length()))
    })
}

#[test]
fn it_gains_no_energy_keeps_its_length_and_stays_on_its_side_of_every_shape() {
    for seed in 0..60 {
        let Swing { mut sim, bars, scale, is_elastic } = swing(seed);
        let (mut least_energy, length) = (sim.number("world.energy"), sim.number("line.length"));
        let mut last = points(&sim, "line");
        for _ in 0..200 {
            sim.step();
            let (line, energy, time) = (points(&sim, "line"), sim.number("world.energy"), sim.time());
            assert!(
                energy < least_energy + 0.01 * scale,
                "seed {seed} gains {} at {time} s",
                (energy - least_energy) / scale
            );
            assert!(
                is_elastic || length_of(&line) < 1.002 * length,
                "seed {seed} is {} long at {time} s",
                length_of(&line) / length
            );
            for &bar in &bars {
                // Only the load's own way round may change the angle. Passing through would add a whole turn.
                let ((before, _), (now, distance)) = (winding(&last, bar), winding(&line, bar));
                assert!((now - before).abs() < PI && distance > bar.2, "seed {seed} goes into a bar at {time} s");
            }
            (least_energy, last) = (least_energy.min(energy), line);
        }
    }
}

/// Two spinning balls on a rope, which are thrown at this `height` (m) and may roll over it. A third comes across their way.
fn tumble(seed: u64, height: f64, per_length: f64) -> Sim {
    let mut random = Rng::with_seed(seed);
    let mut between = |low: f64, high: f64| low + (high - low) * random.f64();
    let mut thrown = |name: &str, place: DVec3, toward: DVec3| {
        let velocity = toward + dvec3(between(-2.0, 2.0), 0.0, between(-2.0, 2.0));
        let spin = dvec3(between(-300.0, 300.0), between(-300.0, 300.0), between(-300.0, 300.0));
        let keys =
            format!("mass = {}; velocity = {velocity}; angular_velocity = {spin}", 10_f64.powf(between(0.0, 3.0)));
        ball(name, 0.2, place + DVec3::Y * (0.2 + height), &keys)
    };
    let balls = thrown("left", DVec3::NEG_X * 1.4, DVec3::ZERO)
        + &thrown("right", DVec3::X * 1.4, DVec3::ZERO)
        + &thrown("third", DVec3::NEG_Z * 1.5, DVec3::Z * 3.0);
    let keys = format!(
        "anchor = [0.2, 0, 0]; connected_anchor = [-0.2, 0, 0]; length = {}; radius = {}; mass_per_length = {per_length}",
        between(2.41, 3.0),
        between(0.004, 0.03)
    );
    start(&[ground(""), balls, rope("line", ["left", "right"], &keys)])
}

#[test]
fn a_slack_rope_that_lands_on_the_ground_gains_no_energy() {
    for seed in 0..60 {
        let mut sim = tumble(seed, 3.0, 1.5);
        let whole = sim.number("world.energy");
        let gain = greatest_rise(sim.watch(1.1, |sim| sim.number("world.energy"))) / whole;
        assert!(gain < 0.01, "seed {seed} gains {gain}");
    }
}

#[test]
fn a_weightless_rope_that_is_rolled_over_keeps_its_length() {
    for seed in 0..100 {
        let mut sim = tumble(seed, 0.0, 0.0);
        let growth = largest(sim.watch(4.0, |sim| length_of(&points(sim, "line")))) / sim.number("line.length") - 1.0;
        assert!(growth < 0.03, "seed {seed} grows by {growth}");
    }
}

#[test]
fn a_tonne_that_snaps_a_light_rope_taut_over_loose_drums_is_not_thrown_back() {
    for seed in 0..8 {
        let mut random = Rng::with_seed(seed);
        let mut near = |place: DVec3| place + direction(&mut random) * 0.01 * seed as f64;
        let capsule = format!("type = 'capsule', radius = 0.07, length = 0.81, {FLAT}");
        let mut sim = start(&[
            ground(""),
            drum(
                "fixed",
                0.18,
                0.33,
                near(dvec3(-1.1, 1.75, 0.05)),
                "kind = 'static'; rotation = [-15.35, 0.73, -75.44]",
            ),
            drum("loose", 0.17, 1.99, near(dvec3(0.0, 1.5, 0.08)), "rotation = [7.19, -18.65, -43.5]"),
            body("pin", &capsule, near(dvec3(1.1, 2.18, -0.1)), "rotation = [-9.3, -17.97, -6.56]"),
            ball("eye", 0.1, dvec3(-2.5, 3.3, -0.07), "kind = 'static'"),
            block("load", DVec3::splat(0.2), dvec3(2.5, 3.3, -0.18), "mass = 1000"),
            rope(
                "line",
                ["eye", "load"],
                "anchor = [0.1, 0, 0]; connected_anchor = [-0.1, 0, 0]; radius = 0.01; mass_per_length = 0.1; friction = 0.3",
            ),
        ]);
        near!(greatest_rise(sim.watch(3.0, |sim| sim.number("world.energy"))), 0.0, 0.02 * 1000.0 * G * 3.3);
    }
}

#[test]
fn it_gives_the_same_bits_on_any_number_of_threads_and_from_a_clone() {
    let run = |threads: usize| {
        on_threads(threads, || {
            let mut sim = load("include = ['rigging']");
            ["ease", "tilt", "haul", "travel"].iter().for_each(|control| sim.put(&format!("{control}.value"), 1.0));
            let mut clone = sim.wait(1.0).clone();
            [sim.wait(1.0).hash(), clone.wait(1.0).hash()]
        })
    };
    let [first, from_clone] = run(1);
    assert_eq!((from_clone, run(4)), (first, [first; 2]));
}

/// A bar of this half `size` (m) that is thrown at a rope with a load, which it may wind up until it is jammed against that.
fn thrown_bar(seed: u64, size: f64, [bar, load]: [f64; 2], speed: f64, rope_keys: &str) -> Sim {
    let shape = match seed % 2 {
        0 => format!("type = 'box', size = [{0}, {0}, 8]", 2.0 * size),
        _ => format!("type = 'cylinder', radius = {size}, length = 8, {FLAT}"),
    };
    let place = dvec3(-0.5, -1.5 - 1.5 * Rng::with_seed(seed).f64(), 0.0);
    start(&[
        block("load", DVec3::splat(0.3), DVec3::NEG_Y * 4.0, &format!("mass = {load}")),
        body("bar", &shape, place, &format!("mass = {bar}; velocity = [{speed}, 0, 0]")),
        rope("line", ["post", "load"], &format!("connected_anchor = [0, 0.15, 0]; {rope_keys}")),
    ])
}

#[test]
fn a_bar_that_winds_a_rope_up_until_it_jams_keeps_its_turn() {
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let mut between = |low, high| log_uniform(&mut random, low, high);
        let per_length = if seed % 4 < 2 { 0.0 } else { between(0.03, 2.0) };
        let keys = format!("radius = {}; mass_per_length = {per_length}", between(0.004, 0.02));
        // The thickest bars do not fit between the particles of a rope with mass.
        let (size, masses) = (between(0.004, 0.1), [between(1.0, 100.0), between(1.0, 300.0)]);
        let mut sim = thrown_bar(seed, size, masses, between(4.0, 15.0), &keys);
        // The angle that the rope sweeps about the bar, less that between its ends, is a whole number of turns.
        let angles = |sim: &Sim| {
            let (line, bar) = (points(sim, "line"), (sim.vector("bar.position"), DVec3::Z, size));
            let ends = [line[0], line[line.len() - 1]].map(|end| (end - bar.0).truncate());
            (winding(&line, bar).0, ends, length_of(&line))
        };
        let mut last = angles(&sim);
        for _ in 0..90 {
            sim.step();
            let now = angles(&sim);
            let [first, second] = [0, 1].map(|end| last.1[end].angle_to(now.1[end]));
            assert!((now.0 - last.0 - second + first).abs() < PI, "seed {seed} loses a turn at {} s", sim.time());
            assert!(now.2 < 1.03 * 3.85, "seed {seed} is {} m long at {} s", now.2, sim.time());
            last = now;
        }
    }
}

#[test]
fn a_bar_that_strikes_a_taut_rope_gains_next_to_nothing() {
    for (seed, masses, speed) in
        [(0, [50.0, 1000.0], 20.0), (1, [1.0, 113.0], 10.0), (2, [2.0, 90.0], 15.0), (3, [5.0, 5000.0], 3.0)]
    {
        for per_length in [0.0, 0.05] {
            let mut sim =
                thrown_bar(seed, 0.01, masses, speed, &format!("radius = 0.01; mass_per_length = {per_length}"));
            let (before, blow) = (sim.number("world.energy"), masses[0] * speed * speed / 2.0);
            let gain = largest(sim.watch(0.4, |sim| sim.number("world.energy") - before)) / blow;
            assert!(gain < 0.01, "{masses:?} kg on {per_length} kg/m gain {gain}");
        }
    }
}

#[test]
fn the_energy_of_a_bungee_counts_its_uneven_stretch() {
    let keys = "length = 3; radius = 0.01; mass_per_length = 1.5; stiffness = 100; damping = 0.01";
    let mut sim = start(&[ball("load", 0.1, dvec3(1.5, -1.0, 0.0), "mass = 1"), rope("line", ["post", "load"], keys)]);
    near!(greatest_rise(sim.watch(3.0, |sim| sim.number("world.energy"))), 0.0, 0.02 * 3.25 * G * 4.0);
}

#[test]
fn a_rope_that_two_bars_meet_on_is_not_carried_through_either() {
    for seed in 0..120 {
        let mut random = Rng::with_seed(seed);
        let mut between = |low, high| log_uniform(&mut random, low, high);
        let (sizes, speed, radius) =
            ([between(0.02, 0.2), between(0.02, 0.2)], between(1.0, 10.0), between(0.004, 0.015));
        let thrown = |mass: f64, speed: f64| format!("mass = {mass}; gravity_scale = 0; velocity = [{speed}, 0, 0]");
        let other = if seed % 2 == 0 { "kind = 'static'".into() } else { thrown(between(1.0, 100.0), -speed / 2.0) };
        let height = (between(1.0, 2.0) - 1.5) * sizes[0] - 2.0;
        let mut sim = start(&[
            drum("bar", sizes[0], 4.0, dvec3(-sizes[0] - 0.3, height, 0.0), &thrown(between(1.0, 200.0), speed)),
            block(
                "other",
                dvec3(2.0 * sizes[1], 2.0 * sizes[1], 4.0),
                dvec3(sizes[1] + radius + between(0.001, 0.2), -2.0, 0.0),
                &other,
            ),
            block("load", DVec3::splat(0.2), DVec3::NEG_Y * 3.4, &format!("mass = {}", between(1.0, 100.0))),
            rope(
                "line",
                ["post", "load"],
                &format!("connected_anchor = [0, 0.1, 0]; radius = {radius}; mass_per_length = 0"),
            ),
        ]);
        let angles = |sim: &Sim| {
            ["bar", "other"]
                .map(|name| winding(&points(sim, "line"), (sim.vector(&format!("{name}.position")), DVec3::Z, 0.0)).0)
        };
        let mut last = angles(&sim);
        for now in sim.watch(0.4, angles) {
            assert!((0..2).all(|bar| (now[bar] - last[bar]).abs() < PI), "seed {seed} passes through");
            last = now;
        }
    }
}
