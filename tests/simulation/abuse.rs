//! Seeded scenes that nobody should build. None may panic, hang or report what is not a number.

#[path = "../../benches/common/random_driver.rs"]
mod random_driver;

use derrick::{Sim, Value};
use fastrand::Rng;

use crate::support::*;

const COUNT: usize = 8;

struct Maker(Rng);

impl Maker {
    /// Evenly over the orders of magnitude.
    fn scale(&mut self, low: f64, high: f64) -> f64 {
        low * (high / low).powf(self.0.f64())
    }

    fn vector(&mut self, size: f64) -> DVec3 {
        DVec3::from([(); 3].map(|()| size * (2.0 * self.0.f64() - 1.0)))
    }

    fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.0.usize(..choices.len())]
    }

    /// It reaches no farther than `size` from its origin.
    fn shape(&mut self, size: f64) -> String {
        let [a, b, c] = [(); 3].map(|()| size * self.scale(0.1, 0.5));
        match self.0.usize(..5) {
            0 => format!("type = 'box', size = [{}, {}, {}]", 2.0 * a, 2.0 * b, 2.0 * c),
            1 => format!("type = 'sphere', radius = {a}"),
            2 => format!("type = 'capsule', radius = {a}, length = {b}"),
            3 => format!("type = 'cylinder', radius = {a}, length = {b}"),
            _ => format!("type = 'hull', points = [[{a}, 0, 0], [0, {b}, 0], [0, 0, {c}], [-{b}, -{c}, -{a}]]"),
        }
    }

    fn body(&mut self, index: usize, size: f64, position: DVec3) -> String {
        let (shape, mass, bounce) = (self.shape(size), self.scale(1e-2, 1e4), self.pick(&[0.0, 0.0, 0.5]));
        let keys = format!(
            "mass = {mass}; restitution = {bounce}; rotation = {}; velocity = {}",
            self.vector(180.0),
            self.vector(3.0)
        );
        body(&format!("b{index}"), &shape, position, &keys)
    }

    /// Between two of the bodies, which may be tied already.
    fn link(&mut self, index: usize, keys: &str) -> String {
        let first = self.0.usize(..COUNT);
        let ends = [first, (first + self.0.usize(1..COUNT)) % COUNT].map(|end| format!("b{end}"));
        match self.pick(&["ball", "hinge", "slider", "fixed", "character", "rope"]) {
            "rope" => rope(&format!("j{index}"), [&ends[0], &ends[1]], ""),
            kind => joint(
                &format!("j{index}"),
                kind,
                [&ends[0], &ends[1]],
                &format!("anchor = {}; {keys}", self.vector(0.5)),
            ),
        }
    }

    /// All in one place, of all sizes, on joints that cannot all hold.
    fn wreck(&mut self) -> Sim {
        let mut parts = vec![ground("")];
        for index in 0..COUNT {
            let (size, position) = (self.scale(2e-3, 50.0), self.vector(0.5));
            parts.push(self.body(index, size, position));
        }
        for index in 0..COUNT {
            let keys = format!("connected_anchor = {}; x.drive = {{ mode = 'servo', target = 2 }}", self.vector(3.0));
            parts.push(self.link(index, &keys));
        }
        let (size, modulus) = (self.scale(0.05, 5.0), self.scale(1e2, 1e11));
        let keys = format!(
            "shape = {{ {} }}; young_modulus = {modulus}; cell = {size}; pins = [{{ min = [0, -9, -9], body = 'b0' }}]",
            self.shape(size)
        );
        start(&[parts.concat(), object("soft_body", "soft", &keys)])
    }

    /// Refusals are as good as changes.
    fn meddle(&mut self, sim: &mut Sim) {
        let (body, link) = (format!("b{}", self.0.usize(..COUNT)), format!("j{}", self.0.usize(..COUNT)));
        let (path, value): (String, Value) = match self.0.usize(..8) {
            0 => (format!("{body}.position"), self.vector(2.0).to_array().into()),
            1 => (format!("{body}.velocity"), self.vector(300.0).to_array().into()),
            2 => (format!("{body}.mass"), self.scale(1e-2, 1e4).into()),
            3 => (format!("{body}.kind"), self.pick(&["static", "kinematic", "dynamic"]).into()),
            4 => (format!("{}.enabled", self.pick(&[&body, &link, "soft"])), self.0.bool().into()),
            5 => (format!("{link}.connected_body"), body.as_str().into()),
            6 => (format!("{link}.break_force"), self.scale(1.0, 1e6).into()),
            _ => ("world.rate".into(), self.pick(&[30.0, 60.0, 500.0]).into()),
        };
        _ = sim.set(&path, value);
    }
}

fn assert_finite(sim: &Sim, seed: u64) {
    let of_bodies = (0..COUNT)
        .flat_map(|index| ["position", "velocity", "angular_velocity"].map(|key| format!("b{index}.{key}.length")));
    let of_links = (0..COUNT).flat_map(|index| [format!("j{index}.force.length"), format!("j{index}.tension")]);
    for path in of_bodies.chain(of_links).chain(["world.energy".to_owned()]) {
        assert!(
            sim.get(&path).ok().and_then(|value| value.number()).is_none_or(f64::is_finite),
            "{path} with seed {seed}"
        );
    }
}

#[test]
fn wrecks_stay_finite_through_edits_and_removals() {
    for seed in 0..12 {
        let mut maker = Maker(Rng::with_seed(seed));
        let mut sim = maker.wreck();
        for step in 0..40 {
            if step % 3 == 2 {
                maker.meddle(&mut sim);
            }
            sim.step();
            assert_finite(&sim, seed);
        }
    }
}

#[test]
fn removing_anything_in_mid_run_leaves_the_rest_going() {
    for seed in 100..116 {
        let mut maker = Maker(Rng::with_seed(seed));
        let bodies: String = (0..COUNT).map(|index| maker.body(index, 1.0, DVec3::Y * (0.3 * index as f64))).collect();
        let links: String = (0..COUNT).map(|index| maker.link(index, "")).collect();
        let cues: String =
            (1..COUNT).map(|index| format!("[[cue]]\nat = {}\nremove = 'b{index}'\n", maker.0.f64())).collect();
        let mut sim = start(&[ground(""), bodies, links, cues]);
        sim.watch(1.5, |sim| assert_finite(sim, seed));
        assert!(sim.get("b1.position").is_err() && sim.number("b0.position.y") > -0.5, "seed {seed}");
    }
}

#[test]
fn an_undriven_scene_that_starts_valid_gains_no_energy() {
    for seed in 200..230 {
        let mut maker = Maker(Rng::with_seed(seed));
        let place = |index: usize| dvec3((index % 2) as f64, 0.6 + (index / 2) as f64, 0.0) * 2.05;
        let bodies: String = (0..COUNT).map(|index| maker.body(index, 1.0, place(index))).collect();
        let links: String = (0..seed as usize % 5).map(|index| maker.link(index, "")).collect();
        let mut sim = start(&[ground(""), bodies, links]);
        let before = sim.number("world.energy");
        let most = largest(sim.watch(3.0, |sim| sim.number("world.energy")));
        assert!(most <= 1.005 * before, "seed {seed}: {before} J became {most} J");
    }
}

#[test]
fn a_body_that_overflows_is_frozen_and_the_rest_goes_on() {
    let script = object("script", "kick", "source = 'function on_begin_play() impulse(\"mote\", {1e12, 0, 0}) end'");
    let mut sim =
        start(&[ball("mote", 0.1, DVec3::X * 5.0, "mass = 1e-9"), ball("other", 0.1, DVec3::ZERO, ""), script]);
    crate::near!(sim.wait(1.0).number("other.position.y"), -G / 2.0, 1e-9);
    assert_eq!((sim.get("mote.kind").unwrap(), sim.vector("mote.position")), ("static".into(), DVec3::X * 5.0));
}

#[test]
fn the_truck_stays_in_one_piece_under_random_controls() {
    let (mut random, mut sim) = (Rng::with_seed(1), load("include = ['yard']"));
    for _ in 0..60 {
        random_driver::move_a_control(&mut sim, &mut random);
        crate::near!(largest(sim.watch(1.0, random_driver::widest_gap)), 0.0, 1e-3);
    }
}
