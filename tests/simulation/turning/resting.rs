//! Round bodies at rest and nearly so, whose manifolds are kept up to date rather than made anew.

use fastrand::Rng;

use super::*;
use crate::near;

/// A manifold is kept while its bodies move by less than 0.2 % of their size, which is at about 10 mm/s here.
#[test]
fn round_bodies_keep_their_speed_however_slowly_they_roll() {
    let floors = [
        ground(""),
        body(
            "ground",
            "type = 'heightfield', size = [20, 20], heights = [[0, 0], [0, 0]]",
            DVec3::ZERO,
            "kind = 'static'",
        ),
    ];
    let shapes = ["type = 'sphere'", "type = 'capsule', length = 0.4", "type = 'cylinder', length = 0.4"];
    for seed in 0..48 {
        let random = &mut Rng::with_seed(seed);
        let speed = log_uniform(random, 2e-4, 0.2);
        let [in_shape, in_body] = if random.bool() { [", rotation = [90, 0, 0]", ""] } else { ["", FLAT] };
        let shape = format!("{}, radius = 0.2{in_shape}", shapes[seed as usize % 3]);
        let keys = format!(
            "velocity = [{speed}, 0, 0]; angular_velocity = [0, 0, {}]; {in_body}",
            -(speed / 0.2).to_degrees()
        );
        let mut parts = [floors[seed as usize / 3 % 2].clone(), body("it", &shape, dvec3(2.0, 0.2, -3.0), &keys)];
        random.shuffle(&mut parts);
        near!(start(&parts).wait(5.0).vector("it.velocity"), DVec3::X * speed, 0.01 * speed + 2e-5);
    }
}

#[test]
fn a_narrow_wheel_comes_to_rest_on_its_rim() {
    for (radius, width) in [(0.15, 0.02), (0.35, 0.05), (0.5, 0.1), (2.0, 0.3)] {
        let shape = format!("type = 'cylinder', radius = {radius}, length = {width}");
        let mut sim = start(&[ground(""), body("it", &shape, DVec3::Y * radius, FLAT)]);
        let fastest = largest(sim.wait(4.0).watch(1.0, |sim| sim.number("it.velocity.length")));
        assert!(fastest < 1e-3, "a radius of {radius} m sways at {fastest} m/s");
    }
}

#[test]
fn a_drum_or_a_capsule_rests_along_the_edges_of_two_rails() {
    for seed in 0..24 {
        let random = &mut Rng::with_seed(seed);
        let (radius, share) = (log_uniform(random, 0.05, 0.5), 0.3 + 0.41 * random.f64());
        // Each rail touches with the edge that is at (±x, 0), either as a square or as a diamond.
        let (x, is_diamond) = (share * radius, seed % 2 == 0);
        let rail = |side: f64| {
            let (offset, turn) = if is_diamond {
                (dvec3(0.0, -0.02 * 2_f64.sqrt(), 0.0), 45)
            } else {
                (dvec3(0.02 * side, -0.02, 0.0), 0)
            };
            let keys = format!("kind = 'static'; rotation = [0, 0, {turn}]");
            block(&format!("rail{}", side + 1.0), dvec3(0.04, 0.04, 3.0), DVec3::X * side * x + offset, &keys)
        };
        let shape = format!(
            "type = '{}', radius = {radius}, length = {}",
            ["cylinder", "capsule"][seed as usize / 2 % 2],
            3.0 * radius
        );
        let height = (radius * radius - x * x).sqrt();
        let mut parts = [rail(-1.0), rail(1.0), body("it", &shape, DVec3::Y * (height + 0.003 * random.f64()), FLAT)];
        random.shuffle(&mut parts);
        let mut sim = start(&parts);
        let fastest = largest(sim.wait(2.0).watch(0.5, |sim| sim.number("it.velocity.length")));
        assert!(fastest < 2e-3, "seed {seed} jitters at {fastest} m/s");
        near!(sim.vector("it.position"), DVec3::Y * height, 2e-3);
    }
}

/// With 16 rollers, the island has enough moving contacts to churn.
#[test]
fn a_slab_runs_at_twice_the_speed_of_its_rollers_however_many_they_are() {
    for count in [4, 15, 17, 40] {
        let length = 0.3 * f64::from(count);
        let roller = |index: u32| {
            let keys =
                format!("{FLAT}; mass = 5; velocity = [0.1, 0, 0]; angular_velocity = [0, 0, {}]", -1_f64.to_degrees());
            let place = dvec3(0.3 * f64::from(index) - length / 2.0 + 0.3, 0.1, 0.0);
            body(&format!("roller{index}"), "type = 'cylinder', radius = 0.1, length = 1", place, &keys)
        };
        let keys = format!("mass = {}; velocity = [0.2, 0, 0]", 10 * count);
        let slab = block("slab", dvec3(length + 1.0, 0.1, 0.8), DVec3::Y * 0.25, &keys);
        let mut sim = start(&(0..count).map(roller).chain([ground(""), slab]).collect::<Vec<_>>());
        sim.wait(3.0);
        near!(sim.vector("slab.velocity"), DVec3::X * 0.2, 2e-3);
        near!(sim.vector("roller1.velocity"), DVec3::X * 0.1, 1e-3);
    }
}

/// From about four bodies on, they have enough glancing contacts to churn.
#[test]
fn blocks_that_tumble_onto_each_other_gain_no_energy_and_come_to_rest() {
    for count in [2, 3, 4, 6, 12, 30] {
        let random = &mut Rng::with_seed(count);
        let tumbling = |index: u64| {
            let place = DVec3::Y * (0.4 + 0.6 * (index / 2) as f64) + DVec3::X * 0.55 * (index % 2) as f64;
            let keys = format!("angular_velocity = {}", direction(random) * 400.0);
            block(&format!("b{index}"), dvec3(0.4, 0.2, 0.3), place, &keys)
        };
        let mut sim = start(&(0..count).map(tumbling).chain([ground("")]).collect::<Vec<_>>());
        let first = sim.number("world.energy");
        let rise = greatest_rise(sim.watch(8.0, |sim| sim.number("world.energy")));
        assert!(rise < 5e-3 * first, "{count} gain {rise} J of {first}");
        for index in 0..count {
            assert!(sim.number(&format!("b{index}.position.y")) > 0.098, "b{index} of {count} has sunk");
            assert!(sim.number(&format!("b{index}.velocity.length")) < 5e-3, "b{index} of {count} still moves");
        }
    }
}
