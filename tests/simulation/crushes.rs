//! Many bodies in one place cost time and memory in proportion to their number, and the user is told.

use derrick::Sim;

use crate::near;
use crate::support::*;

const CUBE: &str = "type = 'box', size = [1, 1, 1]";

/// `count` bodies that a script puts in one place, on the ground.
fn copies(count: usize, shapes: &str, keys: &str) -> Vec<String> {
    let source = format!("source = 'function on_begin_play() for i = 2, {count} do spawn(\"b\") end end'");
    vec![ground(""), body("b", shapes, DVec3::Y * 0.5, keys), object("script", "maker", &source)]
}

/// Unit cubes that are a tenth of their size apart, ten to a row and a hundred to a layer.
fn grid(count: usize, name: &str, corner: DVec3, keys: &str) -> Vec<String> {
    let place =
        |index: usize| corner + dvec3((index % 10) as f64, (index / 100) as f64, (index / 10 % 10) as f64) / 10.0;
    (0..count).map(|index| cube(&format!("{name}{index}"), place(index) + DVec3::Y * 0.5, keys)).collect()
}

fn crushes_in_log(parts: &[String], seconds: f64) -> usize {
    log_of(parts, seconds).iter().filter(|line| line.contains("overlap around")).count()
}

/// The most bytes that the first steps hold at once.
fn peak_memory(parts: &[String]) -> u64 {
    on_threads(1, || {
        let mut sim = start(parts);
        allocation_counter::measure(|| (0..3).for_each(|_| sim.step())).bytes_max
    })
}

fn positions(sim: &Sim, name: &str, count: usize) -> Vec<DVec3> {
    (0..count).map(|index| sim.vector(&format!("{name}{index}.position"))).collect()
}

#[test]
fn a_crush_takes_little_memory_for_each_shape_however_it_arises() {
    let compound = ["type = 'sphere', radius = 0.4"; 20].join(" }, { ");
    let hull = "type = 'hull', points = [[3, 0, 0], [4, 0, 0], [3, 1, 0], [3, 0, 1]]";
    let balls = (0..500).map(|index| ball(&format!("s{index}"), 0.4, dvec3(f64::from(index), 0.4, 0.0), ""));
    let floors =
        (0..500).map(|index| block(&format!("f{index}"), dvec3(2e3, 1.0, 9.0), DVec3::Y * -0.5, "kind = 'static'"));
    for (what, shapes, parts) in [
        ("copies", 2000, copies(2000, CUBE, "")),
        ("a file", 1000, [grid(1000, "c", DVec3::ZERO, ""), vec![ground("")]].concat()),
        (
            "bouncy balls",
            1000,
            copies(1000, "type = 'sphere', radius = 0.5", "restitution = 0.9; velocity = [0, -9, 0]"),
        ),
        ("compounds", 1000, copies(50, &compound, "")),
        ("hulls", 500, copies(500, hull, "")),
        ("floors", 1000, balls.chain(floors).collect()),
    ] {
        // A contact for every pair would take over 100 kB a shape in each of these.
        let bytes = peak_memory(&parts) / shapes;
        assert!(bytes < 20_000, "{what}: {bytes} bytes a shape");
    }
}

#[test]
fn bodies_that_are_teleported_into_a_crush_of_sleepers_take_little_memory() {
    let row = (0..600).map(|index| {
        cube(&format!("c{index}"), dvec3(f64::from(index % 30) * 2.0, 0.5, f64::from(index / 30) * 2.0), "")
    });
    let bytes = on_threads(1, || {
        let mut sim = load(&row.chain([ground("")]).collect::<String>());
        assert!(sim.wait(1.0).flag("c0.asleep"));
        for index in 1..600 {
            sim.put(&format!("c{index}.position"), sim.get("c0.position").unwrap());
        }
        allocation_counter::measure(|| (0..3).for_each(|_| sim.step())).bytes_max
    });
    assert!(bytes < 600 * 20_000, "{bytes}");
}

#[test]
fn crushed_bodies_stay_on_the_ground_and_come_apart_alike_on_any_number_of_threads() {
    let parts = [grid(300, "c", DVec3::ZERO, ""), vec![ground("")]].concat();
    let [mut sim, other] = [1, 3].map(|threads| on_threads(threads, || start(&parts).wait(0.5).clone()));
    assert_eq!(sim.hash(), other.hash());
    let lowest = sim.watch(3.0, |sim| -largest(positions(sim, "c", 300).iter().map(|position| -position.y)));
    assert!(lowest.iter().all(|&height| height > 0.25), "{lowest:?}");
    // Unit cubes that do not overlap have their centres at least 1 m apart.
    let ends = positions(&sim, "c", 300);
    assert!((0..300).all(|a| (0..a).all(|b| ends[a].distance(ends[b]) > 0.95)));
}

#[test]
fn a_ball_rests_on_many_floors_in_one_place() {
    let floors =
        (0..200).map(|index| block(&format!("f{index}"), dvec3(9.0, 1.0, 9.0), DVec3::Y * -0.5, "kind = 'static'"));
    let mut sim = start(&floors.chain([ball("b", 0.4, DVec3::Y, "")]).collect::<Vec<_>>());
    near!(sim.wait(1.5).vector("b.position"), DVec3::Y * 0.4, 1e-3);
}

#[test]
fn a_crush_begins_at_49_overlaps_and_is_logged_once() {
    assert_eq!([49, 50, 300].map(|count| crushes_in_log(&copies(count, CUBE, ""), 1.0)), [0, 1, 1]);
    let later = "[[cue]]\nat = 0.1\nset = 'far.enabled'\nto = true\n".to_owned();
    let slabs = (0..60).map(|index| cube(&format!("s{index}"), dvec3(80.0, 0.5, 0.0), "kind = 'static'"));
    let second = slabs.chain([cube("far", dvec3(80.0, 0.5, 0.0), "enabled = false"), later]).collect();
    assert_eq!(crushes_in_log(&[copies(300, CUBE, ""), second].concat(), 0.3), 2);
}

#[test]
fn touching_many_bodies_is_no_crush() {
    let at =
        |index: usize, height: f64| dvec3((index % 20) as f64 * 0.5 - 5.0, height, (index / 20) as f64 * 0.5 - 5.0);
    let bed = block("bed", dvec3(11.0, 0.2, 11.0), DVec3::Y * 0.1, "");
    let cargo = (0..400).map(|index| block(&format!("c{index}"), DVec3::splat(0.5), at(index, 0.45), ""));
    let rollers = (0..100).map(|index| {
        block(
            &format!("r{index}"),
            dvec3(0.1, 0.1, 12.0),
            dvec3(f64::from(index) * 0.1 - 5.0, -0.05, 0.0),
            "kind = 'static'",
        )
    });
    let bullet = ball("bullet", 0.2, dvec3(-8.0, 1.0, -8.0), "velocity = [900, -1, 900]");
    assert_eq!(crushes_in_log(&cargo.chain(rollers).chain([bed, bullet]).collect::<Vec<_>>(), 0.2), 0);
}

#[test]
fn soft_bodies_are_crushed_from_four_in_one_place_and_stay_on_the_ground() {
    let jellies = |count: u32| {
        let keys =
            |index| format!("shape = {{ {CUBE} }}; cell = 0.5; position = [{}, 0.5, 0]", f64::from(index) / 100.0);
        (0..count)
            .map(|index| object("soft_body", &format!("j{index}"), &keys(index)))
            .chain([ground("")])
            .collect::<Vec<_>>()
    };
    assert_eq!([3, 4].map(|count| crushes_in_log(&jellies(count), 0.1)), [0, 1]);
    near!(start(&jellies(30)).wait(0.5).number("j7.min.y"), 0.0, 1e-3);
}
