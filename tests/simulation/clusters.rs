//! Seeded random clusters of touching bodies, all moving at random.

use derrick::Sim;
use fastrand::Rng;

use crate::near;
use crate::support::*;

/// A ball, or a cube whose edge is twice the radius.
#[derive(Clone)]
struct Part {
    name: String,
    is_cube: bool,
    radius: f64,
    position: DVec3,
    keys: String,
}

/// Balls of any size, each touching an earlier one; or, with `cubes`, balls and cubes on a lattice.
fn cluster(random: &mut Rng, cubes: bool, rough: bool) -> Vec<Part> {
    let mut parts: Vec<Part> = Vec::new();
    while parts.len() < 9 {
        let radius = if cubes { 0.25 } else { 0.15 + 0.2 * random.f64() };
        let toward =
            if cubes { DVec3::AXES[random.usize(..3)] * [1.0, -1.0][random.usize(..2)] } else { direction(random) };
        let position =
            random.choice(&parts).map_or(DVec3::ZERO, |host| host.position + toward * (host.radius + radius));
        if parts.iter().all(|other| other.position.distance(position) > other.radius + radius - 1e-9) {
            let (mass, velocity, friction) =
                (10_f64.powf(2.0 * random.f64()), direction(random), f64::from(rough) * random.f64());
            let restitution = [0.0, 0.5, 0.9, 1.0][random.usize(..4)];
            let keys =
                format!("mass = {mass}; velocity = {velocity}; friction = {friction}; restitution = {restitution}");
            parts.push(Part {
                name: format!("part{}", parts.len()),
                is_cube: cubes && random.bool(),
                radius,
                position,
                keys,
            });
        }
    }
    parts
}

/// One step of it is so short that little happens but the impact.
fn assemble(parts: &[Part]) -> Sim {
    let text = parts.iter().map(|Part { name, is_cube, radius, position, keys }| match is_cube {
        true => block(name, DVec3::splat(2.0 * radius), *position, keys),
        false => ball(name, *radius, *position, keys),
    });
    let mut sim = start_in(DVec3::ZERO, &[text.collect()]);
    sim.put("world.rate", 10_000.0);
    sim
}

fn velocity(sim: &Sim, part: &Part) -> DVec3 {
    sim.vector(&format!("{}.velocity", part.name))
}

/// Energy, momentum and angular momentum, over the whole mass.
fn totals(sim: &Sim, parts: &[Part]) -> (f64, DVec3, DVec3) {
    let mass = |part: &Part| sim.number(&format!("{}.mass", part.name));
    let whole: f64 = parts.iter().map(mass).sum();
    parts.iter().fold(Default::default(), |(energy, linear, angular), part| {
        let (share, moving) = (mass(part) / whole, velocity(sim, part));
        let spin = sim.vector(&format!("{}.angular_velocity", part.name)).map(f64::to_radians);
        let turning = spin * part.radius.powi(2) * if part.is_cube { 2.0 / 3.0 } else { 0.4 };
        let position = sim.vector(&format!("{}.position", part.name));
        (
            energy + share * (moving.length_squared() + spin.dot(turning)) / 2.0,
            linear + moving * share,
            angular + (position.cross(moving) + turning) * share,
        )
    })
}

#[test]
fn momentum_is_kept_and_no_energy_is_gained() {
    for seed in 0..200 {
        let parts = cluster(&mut Rng::with_seed(seed), seed % 2 == 0, seed % 4 < 2);
        let mut sim = assemble(&parts);
        let before = totals(&sim, &parts);
        sim.step();
        let after = totals(&sim, &parts);
        assert!(after.0 <= before.0 * (1.0 + 1e-6), "seed {seed}: {} from {}", after.0, before.0);
        near!(after.1, before.1, 1e-5);
        near!(after.2, before.2, 1e-4);
    }
}

#[test]
fn nothing_is_still_closing() {
    for seed in 0..200 {
        let parts = cluster(&mut Rng::with_seed(seed), false, seed % 2 == 0);
        let mut sim = assemble(&parts);
        sim.step();
        for (a, b) in parts.iter().flat_map(|a| parts.iter().map(move |b| (a, b))) {
            if (a.position.distance(b.position) - a.radius - b.radius).abs() < 1e-9 {
                let closing = (velocity(&sim, a) - velocity(&sim, b)).dot((b.position - a.position).normalize());
                assert!(closing < 2e-3, "seed {seed}: {} and {} close at {closing}", a.name, b.name);
            }
        }
    }
}

#[test]
fn the_order_of_declaration_changes_nothing() {
    for seed in 0..200 {
        let mut random = Rng::with_seed(seed);
        let parts = cluster(&mut random, seed % 2 == 0, seed % 4 < 2);
        let mut shuffled = parts.clone();
        random.shuffle(&mut shuffled);
        let mut sims = [assemble(&parts), assemble(&shuffled)];
        sims.iter_mut().for_each(Sim::step);
        let difference = largest(parts.iter().map(|part| velocity(&sims[0], part).distance(velocity(&sims[1], part))));
        assert!(difference < 2e-3, "seed {seed}: {difference} m/s");
    }
}

/// The load keeps the two in the direct solver, which takes from one substep to four over these speeds.
#[test]
fn a_sled_under_a_heavy_load_slides_as_far_as_friction_lets_it_at_any_speed() {
    for speed in [0.01, 0.029, 0.031, 0.119, 0.121, 0.269, 0.271, 0.6] {
        let keys =
            |mass: f64, friction: f64| format!("mass = {mass}; friction = {friction}; velocity = [{speed}, 0, 0]");
        let mut sim = start(&[
            ground("friction = 0.02"),
            block("sled", dvec3(2.0, 0.5, 2.0), DVec3::Y * 0.25, &keys(1.0, 0.02)),
            block("load", dvec3(1.0, 0.5, 1.0), DVec3::Y * 0.75, &keys(1000.0, 1.0)),
        ]);
        let travel = speed * speed / (2.0 * 0.02 * G);
        near!(sim.wait(3.5).number("load.position.x"), travel, 2e-5 + 1e-3 * travel);
    }
}

/// They fall as one, so each pair keeps its room until the lower body lands.
#[test]
fn bodies_that_fall_together_meet_once_the_lowest_has_landed() {
    for (gap, height) in [(0.03, 1.0), (0.1, 3.0), (0.3, 8.0)] {
        let mut parts = vec![ground("")];
        parts.extend(
            (0..4).map(|index| cube(&format!("c{index}"), DVec3::Y * (height + (1.0 + gap) * f64::from(index)), "")),
        );
        let mut sim = start(&parts);
        let lowest = sim.watch(2.5, |sim| 3.5 - sim.number("c3.position.y"));
        near!(largest(lowest), 0.0, 0.2);
        near!(sim.number("c3.position.y"), 3.5, 3e-3);
    }
}
