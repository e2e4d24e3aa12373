//! Bodies that cross the seams between flush shapes.

use fastrand::Rng;

use super::*;
use crate::near;

#[test]
fn flush_seams_on_a_loose_deck_trip_nothing() {
    let shapes = [
        "type = 'sphere', radius = 0.1".into(),
        format!("{}, {FLAT}", cylinder(0.1, 0.3)),
        "type = 'box', size = [0.2, 0.2, 0.2]".into(),
    ];
    for (shape, speed) in shapes.iter().flat_map(|shape| [(shape, 1.0), (shape, 5.0)]) {
        let planks = (0..24)
            .map(|index| format!("type = 'box', size = [0.5, 0.2, 2], position = [{}, 0, 0]", 0.5 * f64::from(index)));
        let motion = if shape.contains("box") { "friction = 0".into() } else { spinning(DVec3::NEG_Z * speed / 0.1) };
        let mut sim = start(&[
            ground(""),
            body("deck", &compound(planks), DVec3::Y * 0.1, "mass = 5000"),
            body("it", shape, dvec3(0.013, 0.3, 0.0), &format!("mass = 10; velocity = [{speed}, 0, 0]; {motion}")),
        ]);
        near!(largest(sim.watch(2.0, |sim| sim.number("it.position.y"))), 0.3, 1e-3);
        near!(sim.number("it.velocity.length"), speed, 0.01 * speed);
    }
}

#[test]
fn flush_seams_between_loose_planks_trip_no_wheel_or_hull() {
    let hull = |low: DVec3, high: DVec3| {
        let corners =
            (0..8).map(|index| DVec3::select([1, 2, 4].map(|bit| index & bit != 0).into(), high, low).to_string());
        format!("type = 'hull', points = [{}]", corners.collect::<Vec<_>>().join(", "))
    };
    // Neither hull has its centre of mass at its origin.
    let planks = ["type = 'box', size = [0.5, 0.2, 2]".into(), hull(dvec3(-0.25, -0.1, -0.8), dvec3(0.25, 0.1, 1.2))];
    let riders = [format!("{}, {FLAT}", cylinder(0.1, 0.3)), hull(DVec3::splat(-0.1), dvec3(0.3, 0.05, 0.1))];
    for (plank, rider) in planks.iter().flat_map(|plank| riders.iter().map(move |rider| (plank, rider))) {
        for speed in [0.3, 1.0, 5.0] {
            let place = |index: u32| dvec3(0.5 * f64::from(index), 0.1, 0.0);
            let motion =
                if rider.contains("hull") { "friction = 0".into() } else { spinning(DVec3::NEG_Z * speed / 0.1) };
            let mut sim = start(&[
                ground(""),
                (0..24).map(|index| body(&format!("plank{index}"), plank, place(index), "mass = 200")).collect(),
                body("it", rider, dvec3(-0.087, 0.3, 0.0), &format!("mass = 10; velocity = [{speed}, 0, 0]; {motion}")),
            ]);
            near!(largest(sim.watch(2.0, |sim| sim.number("it.position.y"))), 0.3, 1e-3);
            near!(sim.number("it.velocity.length"), speed, 0.01 * speed);
        }
    }
}

fn loose_planks(width: f64, thickness: f64) -> String {
    let place = |index: u32| dvec3(width * f64::from(index), thickness / 2.0, 0.0);
    (0..24)
        .map(|index| block(&format!("plank{index}"), dvec3(width, thickness, 1.5), place(index), "density = 600"))
        .collect()
}

#[test]
fn a_cart_that_starts_over_seams_runs_level_across_loose_planks() {
    for (width, speed, wheel) in [
        (0.1624, 3.2, format!("{}, {FLAT}", cylinder(0.07, 0.04))),
        (0.2, 5.6, format!("{}, {FLAT}", cylinder(0.07, 0.04))),
        (0.1624, 3.2, "type = 'sphere', radius = 0.07".into()),
    ] {
        let (middle, velocity) = (dvec3(0.7 * width, 0.09, 0.0), format!("velocity = [{speed}, 0, 0]"));
        let chassis = block("cart", dvec3(0.3, 0.04, 0.25), middle, &format!("mass = 6.6; {velocity}"));
        let mut parts = vec![ground(""), loose_planks(width, 0.02), chassis];
        for (index, [x, z]) in [[-0.15, -0.2], [-0.15, 0.2], [0.15, -0.2], [0.15, 0.2]].into_iter().enumerate() {
            let (name, corner) = (format!("wheel{index}"), dvec3(x, 0.0, z));
            let keys = format!("mass = 0.5; {velocity}; {}", spinning(DVec3::NEG_Z * speed / 0.07));
            parts.extend([
                body(&name, &wheel, middle + corner, &keys),
                pin(&format!("axle{index}"), ["cart", &name], corner),
            ]);
        }
        near!(largest(start(&parts).watch(0.5, |sim| sim.number("cart.position.y"))), 0.09, 2e-3);
    }
}

#[test]
fn a_small_heavy_puck_glides_across_loose_planks() {
    for (width, speed) in [(0.29, 0.32), (0.58, 1.04), (0.23, 0.53)] {
        let keys = format!("mass = 18; friction = 0; velocity = [{speed}, 0, 0]");
        let puck = body("puck", &cylinder(0.05, 0.04), dvec3(0.7 * width, 0.12, 0.06), &keys);
        let mut sim = start(&[ground(""), loose_planks(width, 0.1), puck]);
        near!(sim.wait(3.0).number("puck.velocity.x"), speed, 0.05 * speed);
    }
}

/// Four wheels of radius `r` on plain hinges, which roll along X at `speed`. Its chassis is called `it`.
fn cart(wheel: &str, r: f64, middle: DVec3, [mass, speed]: [f64; 2]) -> String {
    let velocity = format!("velocity = [{speed}, 0, 0]");
    let keys = format!("mass = {}; {velocity}; {}", mass / 12.0, spinning(DVec3::NEG_Z * speed / r));
    let wheels = [[-2.0, -3.0], [-2.0, 3.0], [2.0, -3.0], [2.0, 3.0]].into_iter().enumerate().map(|(index, [x, z])| {
        let (name, corner) = (format!("wheel{index}"), dvec3(x, 0.0, z) * r);
        body(&name, wheel, middle + corner, &keys) + &pin(&format!("axle{index}"), ["it", &name], corner)
    });
    block("it", dvec3(4.0, 0.5, 3.5) * r, middle, &format!("mass = {mass}; {velocity}")) + &wheels.collect::<String>()
}

#[test]
fn riders_of_any_weight_run_level_across_planks_of_any_size() {
    for seed in 0..60 {
        let random = &mut Rng::with_seed(seed);
        let [width, thickness, speed, r, density] =
            [(0.1, 0.6), (0.015, 0.2), (0.3, 6.0), (0.03, 0.4), (300.0, 8000.0)]
                .map(|(low, high)| log_uniform(random, low, high));
        let kind = if seed % 4 == 3 { "static" } else { "dynamic" };
        let plank = |index: u32| {
            let (size, x) = (dvec3(width, thickness, 1.5_f64.max(8.0 * r)), width * f64::from(index));
            block(
                &format!("plank{index}"),
                size,
                dvec3(x, thickness / 2.0, 0.0),
                &format!("density = 600; kind = '{kind}'"),
            )
        };
        let middle = dvec3(2.2 * r + width * random.f64(), thickness + r, 0.0);
        let keys = format!("density = {density}; velocity = [{speed}, 0, 0]");
        let (rolling, load) =
            (format!("{keys}; {}", spinning(DVec3::NEG_Z * speed / r)), [10.0 * density * r.powi(3), speed]);
        let rider = match random.u32(..6) {
            0 => ball("it", r, middle, &rolling),
            1 => body("it", &format!("{}, {FLAT}", cylinder(r, 2.0 * r)), middle, &rolling),
            2 => body("it", &cylinder(2.0 * r, 2.0 * r), middle, &format!("{keys}; friction = 0")),
            3 => block("it", dvec3(4.0, 2.0, 3.0) * r, middle, &format!("{keys}; friction = 0")),
            4 => cart(&format!("{}, {FLAT}", cylinder(r, 0.6 * r)), r, middle, load),
            _ => cart(&format!("type = 'sphere', radius = {r}"), r, middle, load),
        };
        let mut sim =
            start(&[ground(""), (0..((0.6 * speed + 6.0 * r) / width) as u32 + 3).map(plank).collect(), rider]);
        let hop = largest(sim.watch(0.6, |sim| sim.number("it.position.y"))) - middle.y;
        let kept = sim.number("it.velocity.x") / speed;
        assert!(hop < 2e-3 && (kept - 1.0).abs() < 0.05, "seed {seed} hops {hop} m and keeps {kept} of its speed");
    }
}

#[test]
fn a_cart_is_not_kicked_by_a_wheel_that_stands_on_two_fixed_planks_at_once() {
    let planks =
        |index: f64| block(&format!("plank{index}"), dvec3(1.0, 0.2, 3.0), dvec3(index, -0.1, 0.0), "kind = 'static'");
    // At each of these, the front wheels are just past the seam when a step begins.
    for past in [1e-5, 5e-5, 2e-4, 5e-4, 1e-3] {
        let (r, speed) = (0.35, 0.3);
        let middle = dvec3(0.5 + past - 2.0 * r - speed / 6.0, r, 0.0);
        let cart = cart(&format!("{}, {FLAT}", cylinder(r, 0.2)), r, middle, [150.0, speed]);
        let mut sim = start(&[[-1.0, 0.0, 1.0].map(planks).concat(), cart]);
        near!(largest(sim.watch(0.5, |sim| sim.number("it.position.y"))), r, 2e-4);
    }
}

#[test]
fn the_corners_of_a_turntables_tiles_pass_under_a_smooth_block() {
    for seed in 0..30 {
        let random = &mut Rng::with_seed(seed);
        let place = |index: u32| dvec3(f64::from(index / 8) - 3.5, -0.1, f64::from(index % 8) - 3.5) * 0.5;
        let tiles = (0..64).map(|index| format!("type = 'box', size = [0.5, 0.1, 0.5], position = {}", place(index)));
        let keys = format!("kind = 'kinematic'; {}", spinning(DVec3::Y * log_uniform(random, 1.0, 12.0)));
        let position = DQuat::from_rotation_y(6.0 * random.f64()) * dvec3(0.3 + 1.3 * random.f64(), 0.1, 0.0);
        let mut sim = start(&[
            body("table", &compound(tiles), DVec3::ZERO, &keys),
            block("it", DVec3::splat(0.2), position, "friction = 0"),
        ]);
        let fastest = largest(sim.watch(4.0, |sim| sim.number("it.velocity.length")));
        assert!(fastest < 0.01, "seed {seed}: {fastest} m/s");
    }
}

#[test]
fn a_ball_leaves_a_real_step_at_the_angle_at_which_it_touches_it() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let [height, speed] = [(0.0015, 0.01), (2.5, 6.0)].map(|(low, high)| log_uniform(random, low, high));
        let keys = format!("friction = 1; velocity = [{speed}, 0, 0]; {}", spinning(DVec3::NEG_Z * speed / 0.1));
        let mut parts = vec![
            ground("friction = 1"),
            block("step", dvec3(12.0, 0.2, 2.0), dvec3(6.0, height - 0.1, 0.0), "kind = 'static'; friction = 1"),
            ball("it", 0.1, dvec3(-0.3 - 0.1 * random.f64(), 0.1, 0.0), &keys),
        ];
        random.shuffle(&mut parts);
        // It keeps its angular momentum about the edge, and flies off square to the line from there to its middle.
        let cosine = 1.0 - height / 0.1;
        let rising = speed * (2.0 + 5.0 * cosine) / 7.0 * (1.0 - cosine * cosine).sqrt();
        let hop = largest(start(&parts).watch(0.6, |sim| sim.number("it.position.y"))) - 0.1;
        let share = hop / (rising * rising / (2.0 * G));
        assert!((0.9..1.7).contains(&share), "seed {seed} hops {share} times as high as it should");
    }
}
