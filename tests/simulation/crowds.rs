//! What makes large scenes quick must change nothing else.

use derrick::Sim;

use crate::near;
use crate::support::*;

/// Level at the start, each a little out of the last one's plane.
fn chain(name: &str, links: usize, depth: f64, keys: &str) -> String {
    let point = |index: usize| dvec3(0.5 * index as f64, 0.0, depth + 0.1 * (index % 2) as f64);
    let link = |index: usize| {
        let (own, above) =
            (format!("{name}_{index}"), index.checked_sub(1).map_or("post".into(), |above| format!("{name}_{above}")));
        let anchor = format!("anchor = [{}, 0, 0]; {keys}", -point(0).distance(point(1)) / 2.0);
        bar(&own, point(index), point(index + 1), 1.0 + index as f64)
            + &joint(&format!("{own}_pin"), "ball", [&own, &above], &anchor)
    };
    (0..links).map(link).collect()
}

fn crowd() -> Sim {
    let shapes = [
        "type = 'box', size = [0.8, 0.8, 0.8]",
        "type = 'sphere', radius = 0.4",
        "type = 'capsule', radius = 0.25, length = 0.3",
    ];
    let place = |index: usize| {
        dvec3((index % 14) as f64 + 0.03 * (index % 5) as f64, 0.5 + (index / 196) as f64, (index / 14 % 14) as f64)
            * 0.95
    };
    let pile = (0..588).map(|index| body(&format!("b{index}"), shapes[index % 3], place(index), ""));
    let chains = (0..20).map(|index| chain(&format!("c{index}"), 3 + index % 2, index as f64, ""));
    start(&pile.chain(chains).chain([ground("")]).collect::<Vec<_>>())
}

/// Balls of 0.4 m in a bin, in columns of four that are a little askew.
fn bin_of_balls(side: u32, restitution: f64) -> Sim {
    let (mut random, reach) = (fastrand::Rng::with_seed(side.into()), 0.25 * f64::from(side) + 0.6);
    let wall = |(index, across): (usize, DVec3)| {
        let size = DVec3::splat(2.0 * reach).with_y(40.0) - across.abs() * (2.0 * reach - 1.0);
        block(&format!("wall{index}"), size, across * reach + DVec3::Y * 20.0, "kind = 'static'")
    };
    let balls = (0..4 * side * side).map(|index| {
        let cell = dvec3((index % side).into(), (index / (side * side)).into(), (index / side % side).into());
        let place = cell * 0.5 + dvec3(0.25 - 0.25 * f64::from(side), 0.5, 0.25 - 0.25 * f64::from(side));
        ball(
            &format!("b{index}"),
            0.2,
            place + direction(&mut random) * 0.03,
            &format!("mass = 1; restitution = {restitution}"),
        )
    });
    let walls = [DVec3::X, -DVec3::X, DVec3::Z, -DVec3::Z].into_iter().enumerate().map(wall);
    start(&balls.chain(walls).chain([ground("")]).collect::<Vec<_>>())
}

#[test]
fn bouncing_balls_lose_their_energy_alike_in_a_small_bin_and_in_a_crowded_one() {
    for restitution in [0.3, 0.8] {
        let left = [4, 6, 8, 11].map(|side| {
            let mut sim = bin_of_balls(side, restitution);
            let before = sim.number("world.energy");
            let energies = sim.watch(1.0, |sim| sim.number("world.energy") / before);
            assert!(largest(energies.windows(2).map(|pair| pair[1] - pair[0])) < 2e-3, "{side} wide gains energy");
            let lowest = -largest((0..4 * side * side).map(|index| -sim.number(&format!("b{index}.position.y"))));
            near!(lowest, 0.2, 0.005);
            energies[energies.len() - 1]
        });
        left.windows(2).for_each(|pair| near!(pair[1], pair[0], 0.07));
    }
}

#[test]
fn a_crowd_gives_the_same_bits_on_any_number_of_threads() {
    let hashes = [1, 2, 5].map(|count| on_threads(count, || crowd().wait(1.0).hash()));
    assert_eq!(hashes, [hashes[0]; 3]);
}

#[test]
fn a_warm_step_allocates_nothing() {
    let cubes = (0..400).map(|index| {
        cube(
            &format!("b{index}"),
            dvec3(1.5 * f64::from(index % 200 / 10), 0.5 + f64::from(index / 200), 1.5 * f64::from(index % 10)),
            "",
        )
    });
    let parts: Vec<String> = cubes.chain([ground(""), chain("link", 5, -9.0, "")]).collect();
    let count = on_threads(1, || {
        let mut sim = start(&parts);
        sim.wait(0.5);
        allocation_counter::measure(|| (0..10).for_each(|_| sim.step())).count_total
    });
    assert_eq!(count, 0);
}

#[test]
fn ropes_impacts_triggers_and_calm_soft_bodies_allocate_nothing_once_warm() {
    let pad =
        object("soft_body", "pad", "shape = { type = 'box', size = [1, 0.2, 1] }; position = [9, 0.1, 9]; cell = 0.25");
    let loaded_pad = pad + &block("weight", DVec3::splat(0.5), dvec3(9.0, 0.45, 9.0), "mass = 10");
    for (name, added) in [("cradle", ""), ("pulleys", ""), ("ragdolls", ""), ("cradle", &loaded_pad)] {
        let zone = object("trigger", "zone", "shapes = [{ type = 'box', size = [1, 9, 1] }]");
        let counts = on_threads(1, || {
            let mut sim = load(&format!("include = ['{name}']\nworld.sleep = false\n{zone}{added}"));
            sim.wait(4.0);
            [(); 30].map(|()| allocation_counter::measure(|| sim.step()).count_total)
        });
        // A list may still reach a new length now and then.
        assert!(counts.iter().filter(|&&count| count > 0).count() <= 3, "{name}: {counts:?}");
    }
}

/// Unit cubes, `base` wide and either one or `base` deep. The top one is `top`.
fn pyramid(base: u32, is_square: bool) -> Sim {
    let layer = |level: u32| {
        let (width, depth) = (base - level, if is_square { base - level } else { 1 });
        let at = |index: u32, count: u32| 1.05 * (f64::from(index) - f64::from(count - 1) / 2.0);
        (0..width * depth).map(move |index| {
            let name = if width == 1 { "top".into() } else { format!("c{level}_{index}") };
            cube(&name, dvec3(at(index % width, width), f64::from(level) + 0.5, at(index / width, depth)), "")
        })
    };
    start(&(0..base).flat_map(layer).chain([ground("")]).collect::<Vec<_>>())
}

#[test]
fn a_pyramid_comes_to_rest_without_sleeping() {
    for (base, is_square) in [(6, false), (10, false), (18, true)] {
        let mut sim = pyramid(base, is_square);
        sim.wait(6.0);
        near!(largest(sim.watch(1.0, |sim| sim.number("top.velocity.length"))), 0.0, 1e-3);
        near!(sim.vector("top.position"), DVec3::Y * (f64::from(base) - 0.5), 0.012);
    }
}
