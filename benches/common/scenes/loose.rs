//! The scenes that have only contacts.

use glam::{DVec3, dvec3};

use super::workload::{Part, Solid, Workload, bin, ground, part, square, terrain};

fn cubes(places: impl Iterator<Item = DVec3>) -> Workload {
    Workload::of([ground()].into_iter().chain(places.map(|at| part(Solid::Box(DVec3::ONE), at))), 300)
}

pub fn pyramid(base: u32) -> Workload {
    cubes((0..base).flat_map(|layer| square(base - layer, 1.05, f64::from(layer) + 0.5)))
}

/// Towers of eight cubes.
pub fn stacks(side: u32) -> Workload {
    cubes(square(side, 3.0, 0.5).flat_map(|at| (0..8).map(move |level| at + DVec3::Y * f64::from(level))))
}

/// Layers of the `solids` in turn, dropped into a bin.
fn poured(solids: &[Solid], [side, layers]: [u32; 2], restitution: f64, steps: usize) -> Workload {
    let mut random = fastrand::Rng::with_seed(1);
    let places = (0..layers).flat_map(|layer| square(side, 1.2, 1.0 + 1.2 * f64::from(layer)));
    let loose = solids.iter().cycle().zip(places).map(|(&solid, at)| Part {
        restitution,
        ..part(solid, at + dvec3(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 0.1)
    });
    Workload::of(bin(DVec3::splat(0.6 * f64::from(side) + 1.5)).chain(loose), steps)
}

pub fn pile(side: u32) -> Workload {
    poured(&[Solid::Box(DVec3::splat(0.8)), Solid::Sphere(0.4), Solid::Capsule(0.25, 0.6)], [side, 10], 0.0, 400)
}

pub fn rubble(side: u32) -> Workload {
    let solids: Vec<Solid> = (0..7).map(|seed| Solid::Stone(0.55, seed)).chain([Solid::Cylinder(0.35, 0.8)]).collect();
    poured(&solids, [side, 8], 0.0, 300)
}

/// A thousand bodies of every kind, which drop on to the terrain and roll or slide down its hills.
pub fn on_terrain() -> Workload {
    let solids = [
        Solid::Box(dvec3(0.8, 0.5, 0.6)),
        Solid::Sphere(0.4),
        Solid::Capsule(0.25, 0.6),
        Solid::Cylinder(0.35, 0.6),
        Solid::Stone(0.5, 1),
    ];
    let loose = solids.into_iter().cycle().zip(square(32, 2.0, 2.0).take(1000)).map(|(solid, at)| part(solid, at));
    Workload::of([terrain()].into_iter().chain(loose), 400)
}

pub fn bouncy(side: u32) -> Workload {
    poured(&[Solid::Sphere(0.4)], [side, 7], 0.6, 300)
}
