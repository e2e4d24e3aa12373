//! How good a run's end is. Both engines are judged by the same code, and overlaps by parry.

use glam::{DQuat, DVec3};
use parry3d_f64::math::{Pose, Rotation, Vector};
use parry3d_f64::shape::SharedShape;

use crate::common::scenes::workload::{
    Kind, Pin, Solid, TERRAIN_CELLS, TERRAIN_WIDTH, Workload, stone_corners, terrain_height,
};

pub struct State {
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    /// rad/s
    pub spin: DVec3,
}

/// What is measured in a scene, and the result.
pub fn judge(name: &str, workload: &Workload, end: &[State]) -> (&'static str, String) {
    let (first, last) = (&workload.parts[workload.parts.len() - 1], &end[end.len() - 1]);
    let millimetres = |metres: f64| format!("{:.*} mm", if metres.abs() < 1e-3 { 3 } else { 1 }, metres * 1e3);
    let gaps = workload.pins.iter().map(|&Pin { ends, at, axes, kind }| {
        let [a, b] = ends.map(|index| end[index].position + end[index].rotation * workload.parts[index].local(at));
        let travel = end[ends[0]].rotation * workload.parts[ends[0]].rotation.conjugate() * axes * DVec3::Y;
        if let Kind::Axle(..) = kind { (b - a).reject_from(travel).length() } else { a.distance(b) }
    });
    match name {
        "pyramid" | "stacks" | "heavy on light" => ("the top sinks", millimetres(first.position.y - last.position.y)),
        "pile" | "rubble" | "bouncy" => {
            let reach = workload.parts[1].position.x;
            let lost = end[5..]
                .iter()
                .filter(|state| state.position.y < 0.0 || state.position.with_y(0.0).abs().max_element() > reach);
            (
                "deepest overlap; bodies lost",
                format!("{}; {}", millimetres(deepest_overlap(workload, end)), lost.count()),
            )
        }
        "terrain" => {
            let cell = |along: f64| ((along / TERRAIN_WIDTH + 0.5) * TERRAIN_CELLS as f64).round() as usize;
            let is_lost = |at: DVec3| at.y < terrain_height(cell(at.x), cell(at.z)) - 0.2;
            ("bodies lost", end[1..].iter().filter(|state| is_lost(state.position)).count().to_string())
        }
        "loaded chain" => ("stretch", millimetres(gaps.sum())),
        "pendulum" => {
            let (moment, lowest) = (shape_of(first.solid).mass_properties(1.0), -0.25 * 9.81);
            let turning = moment.principal_inertia().x / moment.mass() * last.spin.length_squared();
            let energy = (last.velocity.length_squared() + turning) / 2.0 + 9.81 * last.position.y;
            ("energy kept", format!("{:.3} %", 100.0 * (energy - lowest) / (9.81 * first.position.y - lowest)))
        }
        "cradle" => (
            "speeds after",
            end.iter()
                .map(|state| format!("{:.2}", state.velocity.x.abs().copysign(state.velocity.x + 1e-3)))
                .collect::<Vec<_>>()
                .join(", "),
        ),
        _ => ("widest joint gap", millimetres(gaps.fold(0.0, f64::max))),
    }
}

fn shape_of(solid: Solid) -> SharedShape {
    match solid {
        Solid::Box(size) => SharedShape::cuboid(size.x / 2.0, size.y / 2.0, size.z / 2.0),
        Solid::Sphere(radius) => SharedShape::ball(radius),
        Solid::Capsule(radius, length) => SharedShape::capsule_y(length / 2.0, radius),
        Solid::Cylinder(radius, length) => SharedShape::cylinder(length / 2.0, radius),
        Solid::Terrain => unreachable!("no overlap with the terrain is measured"),
        Solid::Stone(radius, seed) => {
            let corners = stone_corners(radius, seed).map(|corner| Vector::from_array(corner.to_array()));
            SharedShape::convex_hull(&corners).expect("it has volume")
        }
    }
}

fn deepest_overlap(workload: &Workload, end: &[State]) -> f64 {
    let pose = |state: &State| {
        Pose::from_parts(
            Vector::from_array(state.position.to_array()),
            Rotation::from_array(state.rotation.normalize().to_array()),
        )
    };
    let shapes: Vec<SharedShape> = workload.parts.iter().map(|part| shape_of(part.solid)).collect();
    let pairs = (0..end.len()).filter(|&a| !workload.parts[a].is_static).flat_map(|a| (0..a).map(move |b| (a, b)));
    let near =
        pairs.filter(|&(a, b)| workload.parts[b].is_static || end[a].position.distance_squared(end[b].position) < 2.0);
    let contacts = near.filter_map(|(a, b)| {
        parry3d_f64::query::contact(&pose(&end[a]), &*shapes[a], &pose(&end[b]), &*shapes[b], 0.0).ok()?
    });
    contacts.map(|contact| -contact.dist).fold(0.0, f64::max)
}
