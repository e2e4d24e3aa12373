//! A stated centre of mass and inertia, and densities by shape.

use std::f64::consts::TAU;

use fastrand::Rng;

use super::*;
use crate::near;

#[test]
fn a_stated_inertia_sets_the_period_about_its_turned_axes() {
    for (turn, moment) in [("[0, 0, 0]", 4.0), ("[0, 90, 0]", 2.0), ("[90, 0, 0]", 3.0)] {
        let keys = "rotation = [0, 0, 2]; mass = 10; center_of_mass = [0, -1, 0]; inertia = [2, 3, 4]";
        let bob = object("body", "bob", &format!("{keys}; inertia_rotation = {turn}"));
        for mut sim in in_both_solvers(&[bob, shaft("pivot", ["post", "bob"], 0.0, "")], "bob") {
            let swing = period(&sim.watch(20.0, |sim| sim.number("pivot.angles.x")), -2.0);
            near!(swing / (TAU * ((moment + 10.0) / (10.0 * G)).sqrt()), 1.0, 1e-3);
        }
    }
}

#[test]
fn a_point_mass_swings_as_a_simple_pendulum_with_a_warning() {
    let bob = object("body", "bob", "rotation = [0, 0, 2]; mass = 3; center_of_mass = [0, -2, 0]; inertia = [0, 0, 0]");
    for kind in ["hinge", "ball"] {
        let parts = [bob.clone(), joint("pivot", kind, ["post", "bob"], "axis = [0, 0, 1]")];
        for mut sim in in_both_solvers(&parts, "bob") {
            let swing = period(&sim.watch(12.0, |sim| sim.point("bob", DVec3::NEG_Y).x), 0.0);
            near!(swing / (TAU * (2.0 / G).sqrt()), 1.0, 1e-3);
        }
    }
}

#[test]
fn a_weld_holds_the_moment_of_a_stated_centre_or_of_unequal_densities() {
    let by_key = block("beam", dvec3(6.0, 0.3, 0.3), DVec3::ZERO, "mass = 2000; center_of_mass = [0.6, 0, 0]");
    let end = |x, density| format!("{{ type = 'box', size = [1, 1, 1], position = [{x}, 0, 0], density = {density} }}");
    let by_density = object("body", "beam", &format!("shapes = [{}, {}]", end(-2, 700), end(2, 1300)));
    let by_shares = object("body", "beam", &format!("mass = 2000; shapes = [{}, {}]", end(-2, 7), end(2, 13)));
    for beam in [by_key, by_density, by_shares] {
        let mut sim = start(&[beam, joint("weld", "fixed", ["post", "beam"], "")]);
        near!(sim.wait(1.0).vector("weld.torque"), DVec3::Z * 2000.0 * G * 0.6, 0.5);
    }
}

/// The moments and axes that a body of shapes reads, stated on one with no shape, must give the same tumble.
#[test]
fn a_body_with_no_shape_tumbles_as_the_shapes_whose_mass_it_states() {
    for seed in 0..12 {
        let random = &mut Rng::with_seed(seed);
        let piece = |_| {
            let size = DVec3::from([(); 3].map(|()| between(random, 0.2, 1.0)));
            let (at, turn, density) = (direction(random), direction(random) * 90.0, between(random, 100.0, 8000.0));
            format!("{{ type = 'box', size = {size}, position = {at}, rotation = {turn}, density = {density} }}")
        };
        let shapes: Vec<String> = (0..1 + seed % 4).map(piece).collect();
        let spin = format!("angular_velocity = {}", direction(random) * 200.0);
        let mut solid = start(&[object("body", "it", &format!("{spin}; shapes = [{}]", shapes.join(", ")))]);
        solid.put("it.inertia.x", solid.number("it.inertia.x"));
        let keys = ["mass", "center_of_mass", "inertia", "inertia_rotation"]
            .map(|key| format!("{key} = {}", solid.get(&format!("it.{key}")).unwrap()));
        let mut stated = start(&[object("body", "it", &format!("{spin}; {}", keys.join(";")))]);
        let mut untouched = start(&[object("body", "it", &format!("{spin}; shapes = [{}]", shapes.join(", ")))]);
        let [want, by_edit, by_file] =
            [&mut untouched, &mut solid, &mut stated].map(|sim| sim.wait(2.0).point("it", DVec3::ONE));
        near!(by_edit, want, 1e-6);
        near!(by_file, want, 1e-6);
    }
}

#[test]
fn moving_the_centre_of_a_running_body_leaves_it_where_it_is() {
    let mut sim = start(&[cube("beam", DVec3::ZERO, "mass = 10"), joint("weld", "fixed", ["post", "beam"], "")]);
    sim.wait(0.5).put("beam.center_of_mass.x", 0.3);
    near!(largest(sim.watch(0.5, |sim| sim.vector("beam.position").length())), 0.0, 1e-6);
    near!(sim.number("weld.torque.z"), 10.0 * G * 0.3, 1e-3);
}

#[test]
fn an_impossible_inertia_is_used_and_keeps_its_momentum() {
    let odd = object("body", "odd", "mass = 1; inertia = [1, 1.5, 5]; angular_velocity = [100, 200, 50]");
    let mut sim = start_in(DVec3::ZERO, &[odd]);
    let momentum = dvec3(100.0, 300.0, 250.0) * 1_f64.to_radians();
    near!(sim.wait(5.0).vector("world.angular_momentum"), momentum, 2e-4 * momentum.length());
}

#[test]
fn a_free_flywheel_keeps_its_angular_momentum_at_any_speed() {
    for rpm in [500.0, 600.0, 2500.0, 3000.0, 6000.0, 60_000.0] {
        let keys = format!("mass = 10; rotation = [0, 0, 10]; angular_velocity = [0, {}, 0]", 6.0 * rpm);
        let flywheel = body("flywheel", "type = 'cylinder', radius = 0.2, length = 0.04", DVec3::ZERO, &keys);
        let mut sim = start_in(DVec3::ZERO, &[flywheel]);
        let momentum = sim.vector("world.angular_momentum");
        let errors = sim.watch(2.0, |sim| sim.vector("world.angular_momentum").distance(momentum));
        near!(largest(errors) / momentum.length(), 0.0, 2e-3);
    }
}
