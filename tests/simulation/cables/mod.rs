//! Ropes that have weight and thickness.

mod changes;
mod hanging;
mod properties;
mod rigging;
mod wrapping;

use std::f64::consts::TAU;

use derrick::{Sim, Value};

use crate::support::*;

/// Lays a cylinder's axis along Z.
const FLAT: &str = "rotation = [90, 0, 0]";

fn points(sim: &Sim, rope: &str) -> Vec<DVec3> {
    let Value::List(points) = sim.get(&format!("{rope}.points")).unwrap() else { panic!("`points` is no list") };
    points.iter().map(|point| point.numbers().unwrap().into()).collect()
}

fn length_of(points: &[DVec3]) -> f64 {
    points.array_windows().map(|[a, b]| a.distance(*b)).sum()
}

fn lowest(sim: &Sim, rope: &str) -> f64 {
    -largest(points(sim, rope).iter().map(|point| -point.y))
}

fn route(points: &[DVec3]) -> String {
    format!("route = [{}]", points.iter().map(DVec3::to_string).collect::<Vec<_>>().join(", "))
}

/// Points round the Z axis between two numbers of turns from X, going `pitch` along it in each turn.
fn helix(radius: f64, [from, to]: [f64; 2], pitch: f64) -> Vec<DVec3> {
    let count = (72.0 * (to - from)).round() as u32;
    let turns = (0..=count).map(|index| from + (to - from) * f64::from(index) / f64::from(count));
    turns.map(|turn| dvec3(radius * (TAU * turn).cos(), radius * (TAU * turn).sin(), pitch * (turn - from))).collect()
}

fn drum(name: &str, radius: f64, length: f64, position: DVec3, keys: &str) -> String {
    body(name, &format!("type = 'cylinder', radius = {radius}, length = {length}, {FLAT}"), position, keys)
}

/// `heavy` and `light` (kg), hanging 6 m below the ends of a rope that passes through `way`.
fn weights_on(way: &[DVec3], [heavy, light]: [f64; 2], keys: &str) -> String {
    let weight = |name: &str, above: DVec3, mass: f64| {
        ball(name, 0.1, above - 6.0 * DVec3::Y, &format!("mass = {mass}; {GHOST}"))
    };
    weight("heavy", way[0], heavy)
        + &weight("light", way[way.len() - 1], light)
        + &rope("line", ["heavy", "light"], &format!("{}; {keys}", route(way)))
}
