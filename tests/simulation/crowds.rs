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

#[test]
fn a_chain_in_lanes_moves_and_pulls_as_it_does_in_the_general_solver() {
    // One that can break is left to the general solver.
    let [mut wide, mut general] = ["", "break_force = 1e12"].map(|keys| start(&[chain("link", 5, 0.0, keys)]));
    let energy = wide.number("world.energy");
    near!(wide.wait(0.8).vector("link_4.position"), general.wait(0.8).vector("link_4.position"), 1e-3);
    near!(
        wide.vector("link_0_pin.force"),
        general.vector("link_0_pin.force"),
        0.01 * general.number("link_0_pin.force.length")
    );
    near!(largest(wide.watch(5.0, |sim| sim.number("link_3_pin.position.length"))), 0.0, 1e-5);
    // Of the 270 J that it has to swing with.
    near!(wide.number("world.energy"), energy, 2.7);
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
fn ropes_impacts_triggers_and_soft_bodies_allocate_nothing_once_warm() {
    for name in ["cradle", "pulleys", "ragdolls", "elasticity"] {
        let zone = object("trigger", "zone", "shapes = [{ type = 'box', size = [1, 9, 1] }]");
        let counts = on_threads(1, || {
            let mut sim = load(&format!("include = ['{name}']\nworld.sleep = false\n{zone}"));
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
