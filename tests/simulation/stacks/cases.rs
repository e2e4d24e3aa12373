//! Each kind of stack, at the counts at which a solver is most easily caught out.

use derrick::Sim;

use super::scenes::*;
use crate::near;
use crate::support::*;

const PLYWOOD: DVec3 = dvec3(1.2, 0.018, 2.4);

#[test]
fn thin_sheets_stack_to_their_full_height() {
    let (steel, card) = (dvec3(1.0, 0.002, 2.0), dvec3(0.06, 0.0003, 0.09));
    for (count, size) in [(25, PLYWOOD), (26, PLYWOOD), (60, PLYWOOD), (4, steel), (12, steel), (52, card)] {
        near!(sheets(count, size).movement(4.0) / (f64::from(count) * size.y), 0.0, 0.01);
    }
}

#[test]
fn timber_cribs_carry_20_tonnes() {
    for layers in [3, 4, 8] {
        near!(cribs(layers, 20_000.0).movement(4.0), 0.0, 1e-4);
    }
}

#[test]
fn a_tonne_rests_on_any_number_of_light_boxes() {
    for counts in [[2, 2, 2], [2, 3, 2], [7, 1, 7], [4, 4, 4], [5, 8, 5]] {
        near!(weighted(counts, 0.3, 1000.0, 0.0).movement(4.0), 0.0, 2e-3);
    }
}

#[test]
fn a_tonne_that_is_dropped_on_light_boxes_comes_to_rest_on_top() {
    for counts in [[2, 2, 2], [4, 4, 4], [5, 8, 5]] {
        let stack = weighted(counts, 0.3, 1000.0, 0.05);
        let height = format!("{}.position.y", stack.names.last().unwrap());
        let mut sim = stack.start();
        let rest = sim.number(&height) - 0.05;
        near!(sim.wait(2.0).number(&height), rest, 2e-3);
    }
}

#[test]
fn a_toy_tower_of_crossed_blocks_stands_at_any_size() {
    for (levels, scale) in [(10, 1.0), (18, 1.0), (18, 10.0), (30, 1.0)] {
        near!(toy_tower(levels, scale).movement(10.0) / (0.015 * f64::from(levels) * scale), 0.0, 0.005);
    }
}

#[test]
fn every_tower_stands() {
    for (count, height, edge) in [(1, 48, 0.3), (1, 49, 0.3), (1, 70, 0.3), (2, 40, 0.3), (8, 15, 0.1)] {
        near!(towers(count, height, edge).movement(20.0), 0.0, 5e-3);
    }
}

/// Above a thickness of 1 m, the speeds that count as a crash grow with it.
#[test]
fn towers_settle_alike_just_below_and_above_a_metre() {
    for height in 6..=8 {
        let [below, above] = [0.99, 1.01].map(|edge| towers(1, height, edge).movement(5.0));
        near!(above / below, 1.0, 0.05);
    }
}

#[test]
fn millimetre_cubes_rest_as_metre_ones_do() {
    for edge in [1.0, 0.016, 0.005, 0.001] {
        near!(wall(9, edge).movement(4.0) / edge, 0.0, 0.03);
    }
}

#[test]
fn a_light_tub_holds_heavy_balls() {
    // A body becomes a hub at 12 contacts and 30 times its mass, so the first four lie on both sides of each.
    for (count, mass) in [(11, 17.0), (12, 17.0), (25, 1.2), (25, 1.3), (25, 17.0), (50, 17.0), (150, 17.0)] {
        let stack = tub(count, mass);
        for place in stack.places(stack.start().wait(4.0), "tub") {
            let is_inside = place.y > 0.095 - 0.003 && place.x.abs().max(place.z.abs()) < 0.455 + 0.003;
            assert!(is_inside, "{count} of {mass} kg: one is at {place}");
        }
    }
}

#[test]
fn cartons_stay_put_on_a_lift_and_on_a_bed_that_speeds_up() {
    for counts in [[2, 2], [3, 2], [3, 4]] {
        near!(lift(counts).slip("pallet", 8.0), 0.0, 2e-3);
    }
    for counts in [[2, 2], [2, 4], [5, 4]] {
        near!(accelerating_bed(counts).slip("bed", 10.0), 0.0, 5e-3);
    }
}

#[test]
fn interlocked_links_stay_linked() {
    let hanging = [(2, 100.0, 30.0), (3, 100.0, 0.0), (7, 1.0, 30.0), (14, 1.0, 0.0), (30, 100.0, 0.0)];
    for (links, load, degrees) in hanging.into_iter().chain([(8, 100.0, 90.0), (20, 10.0, 60.0)]) {
        let stack = ring_chain(links, load, degrees);
        let widest = |sim: &Sim| largest(stack.places(sim, "post").windows(2).map(|pair| pair[0].distance(pair[1])));
        // With both bars in corners, a pair is 6 mm wider than the pitch.
        let opening = largest(stack.start().watch(3.0, widest)) - 0.08;
        assert!(opening < 0.01, "{links} links with {load} kg from {degrees}° open by {opening} m");
    }
}

#[test]
fn what_a_kinematic_body_pinches_is_not_launched() {
    let presses =
        [[2, 2, 1], [4, 3, 4], [7, 4, 7]].into_iter().flat_map(|counts| [press(counts, 0.6), press(counts, 0.0)]);
    for (index, stack) in presses.chain([2, 16, 64].map(mixer)).enumerate() {
        let mut sim = stack.start();
        let speeds = |sim: &Sim| largest(stack.names.iter().map(|name| sim.number(&format!("{name}.velocity.length"))));
        let fastest = largest(sim.watch(4.0, speeds));
        assert!(fastest < 10.0, "scene {index}: {fastest} m/s");
        assert!(stack.places(&sim, "post").iter().all(|place| place.y > 0.1), "scene {index}: one is in the ground");
    }
}

#[test]
fn elastic_balls_keep_their_energy_in_a_crowd() {
    for count in [27, 200, 500] {
        let mut sim = gas(count).start();
        let before = sim.number("world.energy");
        near!(sim.wait(5.0).number("world.energy") / before, 1.0, 0.05);
    }
}

#[test]
fn what_is_far_away_changes_nothing_to_the_last_bit() {
    let mut own = Stack::on_ground();
    own.add("type = 'sphere', radius = 0.1", dvec3(2.0, 9.0, 0.0), "mass = 1");
    own.parts.push(joint("pivot", "ball", ["post", "b0"], "anchor = [0, 9, 0]"));
    for level in (0..12).map(f64::from) {
        let keys = format!("rotation = [0, {}, 0]", 10.0 * level);
        own.add_block(DVec3::ONE, dvec3(5.0 + 0.1 * level, 0.6 + 1.1 * level, 0.05 * level), &keys);
    }
    // They are on several rungs: a whirling bob, tall towers, and a pile that is still falling.
    let whirling = ball("far", 0.1, dvec3(0.3, 9.0, 60.0), "mass = 1; velocity = [0, 0, 30]")
        + &joint("far_pivot", "ball", ["post", "far"], "anchor = [0, 9, 60]");
    let standing = cells([3, 30, 1]).map(|cell| cell * dvec3(8.0, 1.0, 0.0) + DVec3::Z * 40.0);
    let falling = cells([5, 5, 5]).map(|cell| cell * 1.1 + DVec3::X * 0.1 * cell.y - DVec3::Z * 40.0);
    let cubes = standing.chain(falling).enumerate().map(|(index, position)| cube(&format!("far{index}"), position, ""));
    let others: Vec<String> = cubes.chain([whirling]).collect();
    let [alone, before, after] =
        [own.parts.clone(), [&others[..], &own.parts].concat(), [&own.parts[..], &others].concat()]
            .map(|parts| own.places(start(&parts).wait(6.0), "post"));
    assert_eq!((&before, &after), (&alone, &alone));
}

#[test]
fn each_kind_of_stack_sleeps_once_it_is_at_rest() {
    let stacks = [
        sheets(60, PLYWOOD),
        cribs(8, 20_000.0),
        weighted([5, 8, 5], 0.3, 1000.0, 0.0),
        toy_tower(30, 1.0),
        towers(1, 70, 0.3),
        wall(9, 0.001),
        lift([3, 4]),
        ring_chain(30, 100.0, 0.0),
    ];
    for (index, stack) in stacks.iter().enumerate() {
        let mut sim = load(&format!("{POST}{}", stack.parts.concat()));
        assert!(sim.wait(4.0).flag(&format!("{}.asleep", stack.names.last().unwrap())), "scene {index}");
    }
}

#[test]
fn an_island_that_is_too_large_to_resolve_is_logged_once_and_a_small_one_never() {
    assert_eq!(log_of(&weighted([5, 8, 5], 0.3, 1000.0, 0.0).parts, 1.0), [""; 0]);
    let mut heap = Stack::on_ground();
    heap.parts.push(bin(1.9, ""));
    for cell in cells([12, 12, 12]) {
        let shifted = (cell + dvec3(0.25, 0.0, 0.25) * (cell.y % 2.0 - 1.0) * 2.0) * dvec3(0.301, 0.3, 0.301);
        heap.add_block(DVec3::splat(0.3), shifted, "mass = 1");
    }
    heap.add_block(dvec3(3.6, 1.0, 3.6), DVec3::Y * 4.1, "mass = 1e8");
    let lines = log_of(&heap.parts, 0.6);
    let [line] = &lines[..] else { panic!("{lines:?}") };
    assert!(line.contains(": b") && line.contains(" mm") && line.contains("world.rate"), "{line}");
}

#[test]
fn a_slack_chain_stays_linked_when_it_snaps_taut() {
    for (links, load, slack) in [(5, 10.0, 0.01), (10, 1.0, 0.01), (10, 100.0, 0.01), (30, 100.0, 0.018)] {
        let stack = slack_ring_chain(links, load, 0.0, slack);
        let widest = |sim: &Sim| largest(stack.places(sim, "post").windows(2).map(|pair| pair[0].distance(pair[1])));
        near!(largest(stack.start().watch(2.0, widest)), 0.08, 0.01);
    }
}

#[test]
fn sheets_that_fall_one_behind_another_land_in_their_order() {
    for (thickness, gap, drop) in [(0.002, 0.03, 1.0), (0.018, 0.03, 1.0), (0.018, 0.04, 3.0)] {
        let mut stack = Stack::on_ground();
        for index in (0..6).map(f64::from) {
            stack.add_block(dvec3(1.0, thickness, 2.0), DVec3::Y * (drop + index * (thickness + gap)), "");
        }
        for (index, place) in (0..).zip(stack.places(stack.start().wait(2.0), "post")) {
            near!(place.y / thickness, f64::from(index) + 0.5, 0.1);
        }
    }
}

#[test]
fn towers_of_large_cubes_do_not_sway() {
    for (height, edge) in (7..=13).map(|height| (height, 3.0)).chain([(20, 10.0), (35, 1.0), (60, 1.0), (40, 0.5)]) {
        let error = towers(1, height, edge).movement(20.0) / (edge * f64::from(height));
        assert!(error < 0.002, "{height} cubes of {edge} m: {error}");
    }
}

#[test]
fn an_arch_stands_with_any_number_of_stones() {
    for (stones, radius) in [(9, 2.0), (15, 10.0), (25, 2.0), (51, 2.0), (75, 10.0)] {
        near!(arch(stones, radius).movement(10.0) / radius, 0.0, 0.005);
    }
}

#[test]
fn a_tumbling_heap_is_the_same_to_the_last_bit_beside_another() {
    let (mut heaps, mut random) = (Stack::on_ground(), fastrand::Rng::with_seed(3));
    let [alone, both] = [0.0, 40.0].map(|z| {
        for cell in cells([6, 8, 6]) {
            let [turn, spin] = [(); 2].map(|()| direction(&mut random) * 100.0);
            let (size, keys) =
                ([0.25, 0.4][random.usize(..2)], format!("rotation = {turn}; angular_velocity = {spin}"));
            heaps.add_block(DVec3::splat(size), cell * 0.7 + DVec3::Z * z, &keys);
        }
        heaps.clone()
    });
    assert!(alone.places(alone.start().wait(2.5), "post") == alone.places(both.start().wait(2.5), "post"));
}
