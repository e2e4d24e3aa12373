//! The benchmarks' scenes, in terms that both engines can build.

pub mod jointed;
pub mod loose;
pub mod workload;

use glam::{DVec3, dvec3};
use workload::{Part, Solid, Workload, ground, part, terrain};

/// The scenes whose speed is compared.
pub const TIMED: [&str; 13] = [
    "pyramid",
    "pile",
    "rubble",
    "bouncy",
    "stacks",
    "chains",
    "hinges",
    "arms",
    "net",
    "ragdolls",
    "ragdoll heap",
    "carts",
    "dozer",
];

/// Those on a terrain, which are compared too but have no part in the mean.
pub const ON_TERRAIN: [&str; 2] = ["terrain", "terrain ragdolls"];

/// A scene with about `scale` times its usual number of bodies.
pub fn by_name(name: &str, scale: u32) -> Option<Workload> {
    let grown =
        |side: u32, dimensions: f64| (f64::from(side) * f64::from(scale).powf(dimensions.recip())).round() as u32;
    let slant = dvec3(1.0, -1.0, 0.0).normalize();
    let cube = |height: f64, mass: f64| part(Solid::Box(DVec3::ONE), DVec3::Y * height).weighing(mass);
    let ball = |x: f64, speed: f64| Part {
        velocity: DVec3::X * speed,
        friction: 0.0,
        restitution: 1.0,
        ..part(Solid::Sphere(0.5), DVec3::X * x)
    };
    Some(match name {
        "pyramid" => loose::pyramid(grown(20, 3.0)),
        "pile" => loose::pile(grown(20, 2.0)),
        "rubble" => loose::rubble(grown(14, 2.0)),
        "bouncy" => loose::bouncy(grown(12, 2.0)),
        "stacks" => loose::stacks(grown(14, 2.0)),
        "chains" => jointed::chains(200 * scale, 20, DVec3::X, 1.0),
        "hinges" => jointed::hinges(200 * scale),
        "arms" => jointed::arms(grown(17, 2.0)),
        "net" => jointed::net(grown(30, 2.0)),
        "ragdolls" => jointed::ragdolls(grown(10, 2.0)),
        "ragdoll heap" => jointed::ragdoll_heap(4 * scale),
        "carts" => jointed::carts(30 * scale),
        "dozer" => jointed::dozer(grown(12, 2.0)),
        "terrain" => loose::on_terrain(),
        "terrain ragdolls" => {
            let mut scene = jointed::ragdolls(10);
            scene.parts[0] = terrain();
            scene
        }
        "loaded chain" => Workload { steps: 600, ..jointed::chains(1, 20, slant, 10_000.0) },
        "pendulum" => Workload { steps: 3600, ..jointed::chains(1, 1, slant, 1.0) },
        "heavy on light" => Workload::of([ground(), cube(0.5, 1.0), cube(1.5, 1000.0)], 300),
        "cradle" => Workload::of([ball(-1.2, 1.0), ball(0.0, 0.0), ball(1.0, 0.0), ball(2.0, 0.0), ball(3.0, 0.0)], 60),
        _ => return None,
    })
}
