//! Seeded random mechanisms.

use derrick::Sim;
use fastrand::Rng;

use crate::machines::{bar_moments, energy};
use crate::near;
use crate::support::*;

const PARTS: usize = 8;

fn part(index: usize) -> String {
    format!("part{index}")
}

/// A tree of 1 m bars with masses from 1 kg to 1 t, on random joints and ropes, and `loops` more joints among them.
fn mechanism(random: &mut Rng, loops: usize) -> String {
    let mut ends = vec![DVec3::ZERO];
    let mut text = String::new();
    for index in 0..PARTS {
        let parent = random.usize(..ends.len()).checked_sub(1);
        let from = ends[parent.map_or(0, |parent| parent + 1)];
        let to = *ends.push_mut(from + direction(random));
        text += &bar(&part(index), from, to, 10_f64.powf(3.0 * random.f64()));
        let Some(parent) = parent.or(index.checked_sub(1)) else { continue };
        let (name, bodies) = (format!("j{index}"), [&*part(index), &*part(parent)]);
        let frame = format!("anchor = [-0.5, 0, 0]; axis = {}", direction(random));
        text += &match ["fixed", "hinge", "ball", "character", "slider", "spring", "rope"][random.usize(..7)] {
            "rope" => rope(&name, bodies, "anchor = [0.3, 0, 0]"),
            "slider" => {
                joint(&name, "slider", bodies, &format!("{frame}; x.motion = 'limited'; linear_limit.distance = 0.3"))
            }
            kind => joint(&name, kind, bodies, &format!("{frame}; linear_limit.distance = 0.4")),
        };
    }
    for index in 0..loops {
        let first = random.usize(..PARTS);
        text += &joint(
            &format!("loop{index}"),
            "ball",
            [&part(first), &part((first + random.usize(1..PARTS)) % PARTS)],
            "",
        );
    }
    text
}

fn total(of: impl Fn(&str) -> f64) -> f64 {
    (0..PARTS).map(|index| of(&part(index))).sum()
}

#[test]
fn hanging_mechanisms_hold_together_and_gain_no_energy() {
    for seed in 0..40 {
        let parts = mechanism(&mut Rng::with_seed(seed), seed as usize % 3);
        let mut sim = start(&[parts, joint("top", "ball", ["post", "part0"], "")]);
        let all_energy = |sim: &Sim| total(|name| energy(sim, name, bar_moments(1.0)));
        let (before, weight) = (all_energy(&sim), G * total(|name| sim.number(&format!("{name}.mass"))));
        let samples = sim.watch(4.0, |sim| (all_energy(sim) - before, sim.number("top.position.length")));
        let (gain, gap) =
            (largest(samples.iter().map(|sample| sample.0)), largest(samples.iter().map(|sample| sample.1)));
        assert!(
            gain < 0.01 * weight && gap < 1e-3,
            "seed {seed}: gained {} m of height, opened {gap} m",
            gain / weight
        );
    }
}

#[test]
fn floating_mechanisms_keep_their_momentum() {
    for seed in 100..130 {
        let mut random = Rng::with_seed(seed);
        let mut sim = start_in(DVec3::ZERO, &[mechanism(&mut random, seed as usize % 3)]);
        (0..PARTS)
            .for_each(|index| sim.put(&format!("{}.velocity", part(index)), (direction(&mut random) * 3.0).to_array()));
        let mass = |sim: &Sim, name: &str| sim.number(&format!("{name}.mass"));
        let drift = |sim: &Sim| {
            let momentum = ["x", "y", "z"]
                .map(|axis| total(|name| mass(sim, name) * sim.number(&format!("{name}.velocity.{axis}"))));
            DVec3::from(momentum) / total(|name| mass(sim, name))
        };
        let before = drift(&sim);
        near!(drift(sim.wait(2.0)), before, 1e-4);
    }
}

#[test]
fn a_clone_goes_on_exactly_as_the_original() {
    let mut sim = load("include = ['yard']");
    sim.put("throttle.value", 1.0);
    sim.put("steer.value", 0.55);
    for _ in 0..6 {
        let mut copy = sim.wait(0.4).clone();
        assert_eq!(copy.wait(0.6).hash(), sim.wait(0.6).hash());
    }
}
