//! Contact between bodies that turn: nothing is hit that is not touched, and nothing is missed.

mod carrying;
mod gearing;
mod resting;
mod rocking;
mod seams;
mod starting;
mod sweeps;

use crate::support::*;

/// Lays a cylinder's axis along Z.
const FLAT: &str = "rotation = [90, 0, 0]";

fn cylinder(radius: f64, length: f64) -> String {
    format!("type = 'cylinder', radius = {radius}, length = {length}")
}

fn hull(points: impl IntoIterator<Item = DVec3>) -> String {
    let points: Vec<String> = points.into_iter().map(|point| point.to_string()).collect();
    format!("type = 'hull', points = [{}]", points.join(", "))
}

fn compound(shapes: impl IntoIterator<Item = String>) -> String {
    shapes.into_iter().collect::<Vec<_>>().join(" }, { ")
}

/// The key for an angular velocity that is given in rad/s.
fn spinning(angular_velocity: DVec3) -> String {
    format!("angular_velocity = {}", angular_velocity.map(f64::to_degrees))
}

/// The keys of a free axis that is driven toward `speed` with at most `force`.
fn motor(axis: &str, speed: f64, force: f64) -> String {
    let drive = format!("target_velocity = {speed}, damper = {}, max_force = {force}", 1e3 * force);
    format!("{axis} = {{ motion = 'free', drive = {{ {drive} }} }}")
}
