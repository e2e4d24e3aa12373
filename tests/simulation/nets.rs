//! Nets and cloths of jointed beads. A large one is iterated and a small one is solved exactly, and they must agree.

use derrick::Sim;

use crate::near;
use crate::support::*;

const PITCH: f64 = 0.3;

/// Beads of 1 kg in the plane of X and `down`, each joined to its neighbours. Those that `is_held` accepts are static.
fn net(side: u32, down: DVec3, is_held: impl Fn(u32, u32) -> bool, keys: &str) -> Vec<String> {
    let mut parts = Vec::new();
    for (i, j) in (0..side).flat_map(|i| (0..side).map(move |j| (i, j))) {
        let (name, place) = (format!("n{i}_{j}"), (DVec3::X * f64::from(i) + down * f64::from(j)) * PITCH);
        parts.push(ball(&name, 0.1, place, if is_held(i, j) { "kind = 'static'" } else { "mass = 1" }));
        for (prefix, other, along) in [("a", (i.wrapping_sub(1), j), DVec3::X), ("d", (i, j.wrapping_sub(1)), down)] {
            if other.0.max(other.1) < side && !(is_held(i, j) && is_held(other.0, other.1)) {
                let keys = format!("anchor = {}; {keys}", along * PITCH / -2.0);
                parts.push(joint(
                    &format!("{prefix}{i}_{j}"),
                    "ball",
                    [&name, &format!("n{}_{}", other.0, other.1)],
                    &keys,
                ));
            }
        }
    }
    parts
}

/// m: the widest gap of any joint that is not on the first row or column.
fn widest_gap(sim: &Sim, side: u32) -> f64 {
    let names =
        (1..side).flat_map(|i| (1..side).flat_map(move |j| ["a", "d"].map(|prefix| format!("{prefix}{i}_{j}"))));
    largest(names.filter_map(|name| sim.get(&format!("{name}.position.length")).ok()?.number()))
}

#[test]
fn a_hanging_net_of_any_size_weighs_what_it_should_and_hardly_stretches() {
    for side in [4, 5, 6, 7, 13, 30] {
        let mut sim = start(&net(side, DVec3::NEG_Y, |_, j| j == 0, ""));
        sim.wait(2.0);
        let (held, length) =
            ((0..side).map(|i| sim.number(&format!("d{i}_1.force.y"))).sum::<f64>(), PITCH * f64::from(side - 1));
        near!(held.abs() / (G * f64::from(side * (side - 1))), 1.0, 2e-3);
        near!(sim.number(&format!("n1_{}.position.y", side - 1)), -length, 1e-3 * length);
    }
}

#[test]
fn a_net_of_any_size_swings_as_one_of_its_strands_does() {
    for side in [7, 9, 12, 20] {
        let whole = net(side, DVec3::Z, |_, j| j == 0, "");
        // With no joints across, each strand is a chain that is solved exactly.
        let strands: Vec<String> = whole.iter().filter(|part| !part.contains("name = 'a")).cloned().collect();
        let (mut sim, path) = (start(&whole), format!("n2_{}.position", side - 1));
        assert!(largest(sim.watch(0.7, |sim| widest_gap(sim, side))) < 1e-3, "{side} wide gapes");
        near!(sim.vector(&path), start(&strands).wait(0.7).vector(&path), 0.01 * PITCH * f64::from(side));
        assert!(sim.number("world.energy") < 0.005 * G * PITCH * f64::from(side.pow(3)), "{side} wide gains energy");
    }
}

#[test]
fn a_net_holds_a_load_of_any_mass() {
    for mass in [5.0, 2000.0] {
        let mut parts = net(12, DVec3::NEG_Y, |_, j| j == 0, "");
        parts.push(ball("load", 0.1, dvec3(5.0 * PITCH, -11.0 * PITCH - 1.0, 0.0), &format!("mass = {mass}")));
        parts.push(rope("sling", ["n5_11", "load"], ""));
        let mut sim = start(&parts);
        assert!(largest(sim.watch(2.0, |sim| widest_gap(sim, 12))) < 2e-3, "{mass} kg opens it");
        near!(sim.number("sling.tension"), mass * G, 0.01 * mass * G);
        near!(sim.number("load.position.y"), -11.0 * PITCH - 1.0, 0.01);
    }
}

#[test]
fn a_net_tears_only_if_its_weight_is_too_much() {
    let weight = 15.0 * G;
    for (strength, tears) in [(1.5 * weight, false), (0.9 * weight, true)] {
        let mut sim = start(&net(16, DVec3::NEG_Y, |_, j| j == 0, &format!("break_force = {strength}")));
        assert_eq!(sim.wait(0.5).flag("d7_1.broken"), tears);
        assert_eq!(sim.number("n7_15.position.y") < -15.0 * PITCH - 0.5, tears);
    }
}

#[test]
fn a_cloth_drapes_over_a_ball() {
    let (mut parts, center) = (net(16, DVec3::Z, |_, _| false, ""), dvec3(7.5 * PITCH, -1.4, 7.5 * PITCH));
    parts.push(ball("dome", 1.2, center, "kind = 'static'"));
    let mut sim = start(&parts);
    assert!(largest(sim.watch(2.0, |sim| widest_gap(sim, 16))) < 2e-3);
    let nearest = -largest(
        (0..256).map(|index| -sim.vector(&format!("n{}_{}.position", index / 16, index % 16)).distance(center)),
    );
    near!(nearest, 1.3, 2e-3);
    assert!(
        sim.number("n7_7.position.y") > -0.3
            && sim.number("n0_0.position.y") < -1.0
            && sim.number("world.energy") < 0.0
    );
}

#[test]
fn a_net_that_is_held_on_all_sides_comes_to_rest() {
    for side in [9, 12] {
        let is_edge = |i: u32, j: u32| i.min(j) == 0 || i.max(j) == side - 1;
        let mut sim = start(&net(side, DVec3::Z, is_edge, ""));
        assert!(largest(sim.watch(4.0, |sim| widest_gap(sim, side))) < 1e-3, "{side} wide gapes");
        let speed = largest(sim.watch(1.0, |sim| sim.number("n4_4.velocity.length")));
        assert!(speed < 0.05 && sim.number("world.energy") < 0.0, "{side} wide still moves at {speed} m/s");
    }
}

#[test]
fn a_net_of_thin_rods_does_not_shake_itself_apart() {
    let as_rod = |part: &String| {
        part.replace("type = 'sphere', radius = 0.1", "type = 'capsule', radius = 0.005, length = 0.25")
    };
    let beads = net(8, DVec3::Z, |_, j| j == 0, "");
    let rods: Vec<String> = beads.iter().map(as_rod).collect();
    assert_ne!(rods, beads);
    let mut sim = start(&rods);
    assert!(largest(sim.watch(3.0, |sim| widest_gap(sim, 8))) < 0.01);
    assert!(sim.number("world.energy") < 0.0);
}

/// Each thread takes a part of the beads, of the joints and of the contacts. The sides are on both sides of where a second thread begins.
#[test]
fn a_cloth_that_falls_on_a_ball_gives_the_same_bits_on_any_number_of_threads() {
    for side in [22, 24, 41] {
        let mut parts = net(side, DVec3::Z, |_, _| false, "");
        let middle = PITCH * f64::from(side - 1) / 2.0;
        parts.push(ball("dome", 30.0, dvec3(middle, -30.11, middle), "kind = 'static'"));
        let hashes = [1, 2, 3, 7].map(|count| on_threads(count, || start(&parts).wait(0.3).hash()));
        assert_eq!(hashes, [hashes[0]; 4], "{side} by {side}");
    }
}
