//! Seeded sweeps over count, size, mass ratio and order. The true motion of each scene is none.

use fastrand::Rng;

use super::scenes::*;
use crate::near;
use crate::support::*;

/// Runs `build` for counts from 2 to 500, with edges from 1 mm to 10 m and the bodies declared in a random order.
/// It returns a stack and its height, against which the movement is measured.
fn sweep(seed: u64, build: impl Fn(u32, f64, &mut Rng) -> (Stack, f64)) {
    let mut random = Rng::with_seed(seed);
    for index in 0..12 {
        let count = (2.0 * 250_f64.powf(f64::from(index) / 11.0)).round() as u32;
        let edge =
            [1e-3, 10.0].get(index as usize % 6).copied().unwrap_or_else(|| log_uniform(&mut random, 1e-3, 10.0));
        let (mut stack, height) = build(count, edge, &mut random);
        // The largest would hang over the edge of the usual ground.
        stack.parts[0] = block("ground", dvec3(1000.0, 1.0, 1000.0), DVec3::Y * -0.5, "kind = 'static'");
        random.shuffle(&mut stack.parts);
        let error = stack.movement(2.0) / height;
        assert!(error < 0.01, "{count} of {edge} m move by {error} of their height");
    }
}

#[test]
fn a_stack_of_sheets_keeps_its_height() {
    sweep(1, |count, edge, _| {
        // A scene takes no shape thinner than 0.1 mm.
        let thickness = (0.01 * edge).max(1e-4);
        (sheets(count, dvec3(edge, thickness, 1.5 * edge)), f64::from(count) * thickness)
    });
}

#[test]
fn towers_stand() {
    sweep(2, |count, edge, _| {
        let towers_needed = count.div_ceil(60);
        (towers(towers_needed, count / towers_needed, edge), f64::from(count / towers_needed) * edge)
    });
}

#[test]
fn a_wall_stands() {
    sweep(3, |count, edge, _| {
        let base = f64::from(2 * count).sqrt() as u32;
        (wall(base, edge), f64::from(base) * edge)
    });
}

#[test]
fn a_load_of_any_mass_rests_on_light_boxes() {
    sweep(4, |count, edge, random| {
        let (side, load) =
            (f64::from(count).cbrt() as u32, if random.bool() { 1e5 } else { log_uniform(random, 1.0, 1e5) });
        let high = count / (side * side);
        (weighted([side, high, side], edge, load, 0.0), f64::from(high) * edge)
    });
}

#[test]
fn the_settling_of_large_boxes_is_not_taken_for_a_crash() {
    let mut random = Rng::with_seed(6);
    for (edge, load) in [(0.9, 3e4), (2.1, 3e4), (10.0, 1e4), (10.0, 3e4)] {
        let mut stack = weighted([4, 4, 4], edge, load, 0.0);
        stack.parts[0] = block("ground", dvec3(1000.0, 1.0, 1000.0), DVec3::Y * -0.5, "kind = 'static'");
        random.shuffle(&mut stack.parts);
        near!(stack.movement(2.0) / (4.0 * edge), 0.0, 0.005);
    }
}

#[test]
fn the_error_stays_within_the_tolerance_as_an_island_climbs_the_ladder() {
    // Each load is 1.5 times the last, so the sweep lands on both sides of every change of rung.
    for load in (0..29).map(|index| 1.5_f64.powi(index)) {
        let error = weighted([3, 3, 3], 0.3, load, 0.0).movement(1.0) / 0.9;
        assert!(error < 0.01, "{load} kg: {error}");
    }
    for height in 2..=52 {
        let error = towers(1, height, 0.3).movement(2.0) / (0.3 * f64::from(height));
        assert!(error < 0.005, "{height} cubes: {error}");
    }
}

#[test]
fn the_order_of_declaration_changes_nothing_beyond_the_tolerance() {
    let mut random = Rng::with_seed(5);
    let stacks =
        [towers(2, 40, 0.3), wall(14, 0.3), weighted([4, 4, 4], 0.3, 1000.0, 0.0), cribs(4, 2e4), lift([3, 3])];
    for (index, stack) in stacks.into_iter().enumerate() {
        let mut shuffled = stack.clone();
        random.shuffle(&mut shuffled.parts);
        let [first, second] = [stack, shuffled].map(|stack| stack.places(stack.start().wait(3.0), "post"));
        let difference = largest(first.iter().zip(second).map(|(first, second)| first.distance(second)));
        assert!(difference < 3e-3, "scene {index}: {difference} m");
    }
}
