//! The parts of real machines: stated mass, materials, applied forces, couplings, and the readings of load.

mod couplings;
mod forces;
mod gearbox;
mod loads;
mod mass;
mod materials;
mod refusals;

use crate::support::*;

/// A body of 1 kg with no shape, and the same moment (kg·m²) about every axis.
fn wheel(name: &str, position: DVec3, moment: f64, keys: &str) -> String {
    object("body", name, &format!("position = {position}; mass = 1; inertia = {}; {keys}", DVec3::splat(moment)))
}

/// A hinge about Z, at `x` on the X axis.
fn shaft(name: &str, bodies: [&str; 2], x: f64, keys: &str) -> String {
    joint(name, "hinge", bodies, &format!("anchor = [{x}, 0, 0]; axis = [0, 0, 1]; {keys}"))
}

/// The keys of a hinge's motor, in °/s and N·m.
fn motor(speed: f64, torque: f64) -> String {
    format!("angular_x.drive = {{ damper = 1e9, target_velocity = {speed}, max_force = {torque} }}")
}

fn coupling(name: &str, terms: &[(&str, f64)], keys: &str) -> String {
    let terms: Vec<String> =
        terms.iter().map(|(joint, factor)| format!("{{ joint = '{joint}', factor = {factor} }}")).collect();
    object("coupling", name, &format!("terms = [{}]; {keys}", terms.join(", ")))
}

fn between(random: &mut fastrand::Rng, low: f64, high: f64) -> f64 {
    low + (high - low) * random.f64()
}
