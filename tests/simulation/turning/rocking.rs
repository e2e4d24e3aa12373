//! Bodies that rock or roll like a pendulum on a contact. For a small swing, ω² = m·g·(ρ − h)/(I + m·h²), where ρ is the radius
//! with which the surfaces roll and h is the height of the centre of mass over the contact.

use std::f64::consts::{SQRT_2, TAU};

use derrick::Sim;
use fastrand::Rng;

use super::*;
use crate::near;

/// A body of 1 kg on a support whose top is at the origin.
struct Rocker {
    support: String,
    shapes: String,
    /// m: ρ and h.
    radius: f64,
    height: f64,
}

/// kg·m², about each axis.
const MOMENT: f64 = 0.02;

fn rockers() -> [Rocker; 8] {
    let sphere = |radius: f64, y: f64| format!("type = 'sphere', radius = {radius}, position = [0, {y}, 0]");
    let drum = |radius: f64, y: f64| format!("{}, {FLAT}, position = [0, {y}, 0]", cylinder(radius, 0.4));
    let slab = |y: f64| format!("type = 'box', size = [1, 0.04, 0.3], position = [0, {y}, 0]");
    let stick = |z: f64| {
        format!("type = 'capsule', radius = 0.02, length = 0.8, rotation = [0, 0, 90], position = [0, 0.02, {z}]")
    };
    let knife =
        format!("type = 'box', size = [0.02, 0.02, 0.1], rotation = [0, 0, 45], position = [0, {}, 0]", 0.01 * SQRT_2);
    [
        (slab(-0.02), sphere(0.1, 0.1), 0.1, 0.07),
        (slab(-0.02), drum(0.1, 0.1), 0.1, 0.05),
        (slab(-0.02), "type = 'capsule', radius = 0.1, length = 0.2, position = [0, 0.2, 0]".into(), 0.1, 0.06),
        (slab(-0.02), knife, 0.0, -0.3),
        (slab(-0.02), drum(0.01, 0.01), 0.01, -0.3),
        (drum(0.2, -0.2), slab(0.02), 0.2, 0.02),
        (drum(0.2, -0.2), compound([stick(-0.1), stick(0.1)]), 0.2, 0.02),
        (sphere(0.3, -0.3), sphere(0.2, 0.2), 0.12, 0.04),
    ]
    .map(|(support, shapes, radius, height)| Rocker { support, shapes, radius, height })
}

impl Rocker {
    /// It passes its lowest point at `spin` rad/s.
    fn body(&self, spin: f64) -> String {
        let mass = format!("mass = 1; center_of_mass = [0, {}, 0]; inertia = {}", self.height, DVec3::splat(MOMENT));
        let motion = format!("velocity = [{}, 0, 0]; {}", -spin * self.height, spinning(DVec3::Z * spin));
        body("it", &self.shapes, DVec3::ZERO, &format!("friction = 1; {mass}; {motion}"))
    }

    fn period(&self) -> f64 {
        TAU * ((MOMENT + self.height * self.height) / (G * (self.radius - self.height))).sqrt()
    }
}

/// The greatest angular speeds (rad/s) in the first 3 s and in the last, and all of them about Z.
fn swing(sim: &mut Sim, seconds: f64) -> ([f64; 2], Vec<f64>) {
    let spins = sim.watch(seconds, |sim| sim.number("it.angular_velocity.z").to_radians());
    ([&spins[..180], &spins[spins.len() - 180..]].map(|part| largest(part.iter().map(|spin| spin.abs()))), spins)
}

#[test]
fn a_rocking_body_keeps_its_energy_and_has_its_period() {
    for (index, rocker) in rockers().iter().enumerate() {
        for spin in [0.002, 0.03, 0.3] {
            let support = body("support", &rocker.support, DVec3::ZERO, "kind = 'static'; friction = 1");
            let ([first, last], spins) = swing(&mut start(&[support, rocker.body(spin)]), 20.0);
            let kept = (last / first).powi(2);
            assert!((kept - 1.0).abs() < 0.03, "rocker {index} keeps {kept} at {spin} rad/s");
            near!(period(&spins, 0.0) / rocker.period(), 1.0, 0.005);
        }
    }
}

#[test]
fn a_rocking_body_gains_nothing_in_an_island_that_is_iterated() {
    let crates: String = (0..400)
        .map(|index| {
            let place = dvec3(f64::from(index % 20), 0.0, f64::from(index / 20)) * 0.3 + dvec3(1.0, -0.6, -3.0);
            block(&format!("crate{index}"), DVec3::splat(0.2), place, "")
        })
        .collect();
    let floor = block("floor", dvec3(20.0, 1.0, 20.0), DVec3::Y * -1.4, "kind = 'static'");
    for (index, rocker) in rockers().iter().enumerate() {
        let shapes =
            compound([rocker.support.clone(), "type = 'box', size = [16, 0.2, 16], position = [0, -0.8, 0]".into()]);
        let deck = body("deck", &shapes, DVec3::ZERO, "mass = 20000; friction = 1");
        let ([first, last], _) = swing(&mut start(&[floor.clone(), deck, crates.clone(), rocker.body(0.2)]), 12.0);
        let kept = (last / first).powi(2);
        assert!((0.85..1.05).contains(&kept), "rocker {index} keeps {kept}");
    }
}

#[test]
fn an_unbalanced_ball_or_wheel_keeps_its_energy_whether_it_rocks_or_rolls_over() {
    for seed in 0..40 {
        let random = &mut Rng::with_seed(seed);
        let r = log_uniform(random, 0.03, 0.5);
        // The least offsets lie below the one at which the contact comes to be tracked.
        let (offset, spin) = (r * log_uniform(random, 1e-5, 0.3), log_uniform(random, 0.02, 1.0) * (G / r).sqrt());
        let shape = if seed % 2 == 0 {
            format!("type = 'sphere', radius = {r}")
        } else {
            format!("{}, {FLAT}", cylinder(r, r))
        };
        let motion = format!("velocity = [{}, 0, 0]; {}", spin * (r - offset), spinning(DVec3::NEG_Z * spin));
        let keys = format!("mass = 1; friction = 1; center_of_mass = [0, {}, 0]; {motion}", -offset);
        let mut sim = start(&[ground("friction = 1"), body("it", &shape, DVec3::Y * r, &keys)]);
        let kinetic = sim.number("world.energy") - G * (r - offset);
        // The micrometres by which it sinks into the ground are no part of its swing.
        let swing = |sim: &derrick::Sim| sim.number("world.energy") - G * sim.number("it.position.y");
        let before = swing(&sim);
        let gain = (swing(sim.wait(20.0)) - before) / kinetic;
        assert!(gain.abs() < 0.03, "seed {seed} gains {gain}");
    }
}

#[test]
fn a_roly_poly_keeps_its_swing_on_flush_tiles() {
    let shapes = ["type = 'sphere', radius = 0.3".into(), format!("{}, {FLAT}", cylinder(0.3, 0.3))];
    for (shape, (width, degrees)) in
        shapes.iter().flat_map(|shape| [(0.05, 10), (0.05, 30), (0.2, 30)].map(|case| (shape, case)))
    {
        let tile = |index: i32| {
            format!("type = 'box', size = [{width}, 0.1, 2], position = [{}, -0.05, 0]", width * f64::from(index))
        };
        let mut sim = start(&[
            body("floor", &compound((-12..13).map(tile)), DVec3::ZERO, "kind = 'static'"),
            body(
                "toy",
                shape,
                DVec3::Y * 0.3,
                &format!("rotation = [0, 0, {degrees}]; center_of_mass = [0, -0.12, 0]; mass = 10"),
            ),
        ]);
        let swing = |sim: &derrick::Sim| sim.number("world.energy") - 10.0 * G * 0.18;
        let before = swing(&sim);
        near!(swing(sim.wait(20.0)) / before, 1.0, 0.03);
    }
}

/// The most of its energy that a `shape` of this `height` (m) regains in either solver, if it is thrown down on a `floor` with a spin of
/// `spin` degrees a second.
fn energy_regained(floor: &str, (shape, height): (&str, f64), spin: f64, random: &mut Rng) -> f64 {
    let tilt = (direction(random) * 25.0 * random.f64()).with_y(360.0 * random.f64());
    let (velocity, spin) = (direction(random) * 0.5 - DVec3::Y * 2.0 * random.f64(), direction(random) * spin);
    let keys = format!("mass = 9; rotation = {tilt}; velocity = {velocity}; angular_velocity = {spin}");
    let thrown = body("thrown", shape, DVec3::Y * (height + 0.3 * random.f64()), &keys);
    largest(in_both_solvers(&[floor.to_owned(), thrown], "thrown").map(|mut sim| {
        let before = sim.number("world.energy");
        greatest_rise(sim.watch(0.6, |sim| sim.number("world.energy") / before))
    }))
}

/// As a cap passes through lying flat, the lowest point of its rim races to the other side.
#[test]
fn a_drum_that_slaps_down_on_its_cap_gains_no_energy() {
    let mut random = Rng::with_seed(7);
    for case in 0..360 {
        let radius = [0.03, 0.1, 0.22, 0.6][case % 4];
        let (length, bumps) = (radius * [0.15, 0.6, 1.4][case / 4 % 3], [0.0, 0.0, 0.1 * radius][case / 12 % 3]);
        let heights = [(); 12].map(|()| [(); 12].map(|()| -bumps * random.f64()));
        let field = format!("type = 'heightfield', size = [{0}, {0}], heights = {heights:?}", 16.0 * radius);
        let floor = if case / 12 % 3 == 0 { ground("") } else { body("field", &field, DVec3::ZERO, "kind = 'static'") };
        let shape = format!("type = 'cylinder', radius = {radius}, length = {length}");
        let regained = energy_regained(&floor, (&shape, length / 2.0 + 0.5 * radius), 150.0, &mut random);
        assert!(regained < 0.05, "case {case}: {regained}");
    }
}

/// The nearest point of two axes that cross moves quickly as they turn.
#[test]
fn a_capsule_that_tumbles_onto_a_log_gains_little_energy() {
    let log = body(
        "log",
        "type = 'cylinder', radius = 1, length = 3, rotation = [90, 0, 0]",
        DVec3::NEG_Y,
        "kind = 'static'",
    );
    let capsule = ("type = 'capsule', radius = 0.033, length = 0.2, rotation = [0, 0, 90]", 0.15);
    let mut random = Rng::with_seed(8);
    for case in 0..200 {
        let regained = energy_regained(&log, capsule, [50.0, 600.0][case % 2], &mut random);
        assert!(regained < 0.1, "case {case}: {regained}");
    }
}

/// A thin disc at the tilt α keeps it if it turns at ω² = 4·g·sin α/r about the diameter through its contact.
#[test]
fn a_coin_that_wobbles_steadily_keeps_its_tilt() {
    for (radius, tilt) in [(0.012, 0.5_f64), (0.012, 0.2), (0.04, 0.1), (0.22, 0.06)] {
        let (length, (sine, cosine)) = (radius / 50.0, tilt.sin_cos());
        let (height, spin) = (radius * sine + length / 2.0 * cosine, (4.0 * G * sine / radius).sqrt().to_degrees());
        let (rotation, spin) = (DVec3::Z * tilt.to_degrees(), dvec3(cosine, sine, 0.0) * spin);
        let keys = format!("friction = 1; rotation = {rotation}; angular_velocity = {spin}");
        let coin =
            body("coin", &format!("type = 'cylinder', radius = {radius}, length = {length}"), DVec3::Y * height, &keys);
        for mut sim in in_both_solvers(&[ground("friction = 1"), coin], "coin") {
            near!(sim.wait(1.0).number("coin.position.y") / height, 1.0, 0.02);
        }
    }
}

/// A drum of 1 kg that starts to roll round its rim, with its axis `tilt` rad from upright and circling at `precession` rad/s.
struct Wobbler {
    radius: f64,
    length: f64,
    tilt: f64,
    precession: f64,
}

impl Wobbler {
    /// Of any size and proportion, and within a tenth of the precession Ω that keeps its tilt α. With the contact x to the side of its centre,
    /// Ω²·sin α·(I·cos α − J·(cos α − x/r)) = g·x, for its moments I across its axis and J about it.
    fn random(random: &mut Rng, tilt: f64) -> Self {
        let (radius, (sine, cosine)) = (0.1 + 0.6 * random.f64(), tilt.sin_cos());
        let length = radius * (0.5 + 2.5 * random.f64());
        let (aside, about) = (radius * cosine - length / 2.0 * sine, radius * radius / 2.0);
        let moment = (about / 2.0 + length * length / 12.0) * cosine - about * (cosine - aside / radius);
        Self { radius, length, tilt, precession: (G * aside / (sine * moment)).sqrt() * (0.9 + 0.2 * random.f64()) }
    }

    /// On a box in both solvers, and on a mesh.
    fn on_each_floor(&self, keys: &str) -> impl Iterator<Item = Sim> {
        let axis = dvec3(-self.tilt.sin(), self.tilt.cos(), 0.0);
        let arm = axis * self.length / 2.0 + dvec3(axis.y, -axis.x, 0.0) * self.radius;
        let spin = (DVec3::Y - axis * arm.x / self.radius) * self.precession;
        let motion = format!("velocity = {}; {}", spin.cross(arm), spinning(spin));
        let keys = format!("mass = 1; friction = 1; rotation = [0, 0, {}]; {motion}; {keys}", self.tilt.to_degrees());
        let drum = body("it", &cylinder(self.radius, self.length), DVec3::Y * arm.y, &keys);
        let field = "type = 'heightfield', size = [20, 20], heights = [[0, 0], [0, 0]]";
        let on_mesh = start(&[body("field", field, DVec3::ZERO, "kind = 'static'; friction = 1"), drum.clone()]);
        in_both_solvers(&[ground("friction = 1"), drum], "it").into_iter().chain([on_mesh])
    }

    /// J, above that of standing still.
    fn energy(&self, sim: &Sim) -> f64 {
        sim.number("world.energy") - G * self.length / 2.0
    }
}

#[test]
fn a_drum_that_wobbles_round_its_rim_gains_no_energy_and_if_slow_loses_none() {
    let mut random = Rng::with_seed(9);
    for case in 0..30 {
        let drum = Wobbler::random(&mut random, [0.06, 0.1, 0.25][case % 3]);
        for mut sim in drum.on_each_floor("") {
            let first = drum.energy(sim.wait(0.1));
            let kept = drum.energy(sim.wait(10.0)) / first;
            // A quicker contact passes the other points of its manifold within a step, and they can brake it.
            assert!(kept < 1.01 && (kept > 0.99 || drum.precession > 20.0), "case {case} keeps {kept}");
        }
    }
}

/// The tilts lie on both sides of the one below which a cap counts as flat.
#[test]
fn rolling_friction_stops_a_wobble_of_any_tilt() {
    let mut random = Rng::with_seed(10);
    for tilt in [0.001, 0.005, 0.01, 0.014, 0.016, 0.04, 0.1, 0.15] {
        let drum = Wobbler::random(&mut random, tilt);
        for mut sim in drum.on_each_floor(&format!("rolling_friction = {}", 0.04 * drum.radius)) {
            let speed = sim.wait(30.0).vector("it.velocity").length();
            assert!(speed < 1e-4, "from {tilt} rad it still moves at {speed} m/s");
        }
    }
}

#[test]
fn a_wobble_that_is_too_quick_for_the_step_dies_away_by_itself() {
    let mut random = Rng::with_seed(11);
    for tilt in [0.001, 0.002, 0.003] {
        for mut sim in Wobbler::random(&mut random, tilt).on_each_floor("") {
            near!(sim.wait(5.0).vector("it.velocity"), DVec3::ZERO, 1e-4);
        }
    }
}
