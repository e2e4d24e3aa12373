//! The benchmarks' scenes, in terms that both engines can build.

use glam::{DQuat, DVec3, dvec3};

#[derive(Clone, Copy)]
pub enum Solid {
    /// Full edge lengths.
    Box(DVec3),
    Sphere(f64),
    /// The radius, and the length along Y between its caps.
    Capsule(f64, f64),
}

#[derive(Clone, Copy)]
pub struct Part {
    pub solid: Solid,
    pub position: DVec3,
    pub rotation: DQuat,
    pub velocity: DVec3,
    pub is_static: bool,
    /// `None`: at 1,000 kg/m³.
    pub mass: Option<f64>,
    pub friction: f64,
    pub restitution: f64,
    pub collides: bool,
}

/// A ball joint between two parts, at a point in the world.
#[derive(Clone, Copy)]
pub struct Pin(pub [usize; 2], pub DVec3);

#[derive(Clone, Default)]
pub struct Workload {
    pub parts: Vec<Part>,
    pub pins: Vec<Pin>,
    /// At 60 a second.
    pub steps: usize,
}

fn part(solid: Solid, position: DVec3) -> Part {
    Part {
        solid,
        position,
        rotation: DQuat::IDENTITY,
        velocity: DVec3::ZERO,
        is_static: false,
        mass: None,
        friction: 0.6,
        restitution: 0.0,
        collides: true,
    }
}

fn fixed(size: DVec3, position: DVec3) -> Part {
    Part { is_static: true, ..part(Solid::Box(size), position) }
}

fn ground() -> Part {
    fixed(dvec3(400.0, 1.0, 400.0), dvec3(0.0, -0.5, 0.0))
}

/// Places in a square of `side` by `side`, a `pitch` apart, around the Y axis.
pub fn square(side: u32, pitch: f64, height: f64) -> impl Iterator<Item = DVec3> {
    let at = move |index: u32| pitch * (f64::from(index) - f64::from(side - 1) / 2.0);
    (0..side * side).map(move |index| dvec3(at(index / side), height, at(index % side)))
}

pub fn pyramid(base: u32) -> Workload {
    let places = (0..base).flat_map(|layer| square(base - layer, 1.05, f64::from(layer) + 0.5));
    Workload {
        parts: [ground()].into_iter().chain(places.map(|at| part(Solid::Box(DVec3::ONE), at))).collect(),
        pins: Vec::new(),
        steps: 300,
    }
}

/// Ten layers of boxes, balls and capsules, dropped into a bin.
pub fn pile(side: u32) -> Workload {
    let (mut random, reach) = (fastrand::Rng::with_seed(1), 0.6 * f64::from(side) + 1.5);
    let walls = [DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(|way| {
        fixed((DVec3::splat(2.0 * reach) + way.abs() * (1.0 - 2.0 * reach)).with_y(30.0), (way * reach).with_y(15.0))
    });
    let solids = [Solid::Box(DVec3::splat(0.8)), Solid::Sphere(0.4), Solid::Capsule(0.25, 0.6)].into_iter().cycle();
    let places = (0..10).flat_map(|layer| square(side, 1.2, 1.0 + 1.2 * f64::from(layer)));
    let loose = solids
        .zip(places)
        .map(|(solid, at)| part(solid, at + dvec3(random.f64() - 0.5, 0.0, random.f64() - 0.5) * 0.1));
    Workload { parts: [ground()].into_iter().chain(walls).chain(loose).collect(), pins: Vec::new(), steps: 400 }
}

/// Links of 1 kg and 0.5 m, which start along `way` from a post. The last of each chain weighs `load`.
pub fn chains(count: u32, links: u32, way: DVec3, load: f64) -> Workload {
    let mut scene = Workload {
        parts: vec![Part { collides: false, ..fixed(DVec3::ONE, DVec3::ZERO) }],
        pins: Vec::new(),
        steps: 300,
    };
    for (chain, link) in (0..count).flat_map(|chain| (0..links).map(move |link| (chain, link))) {
        let (top, index) = (DVec3::Z * f64::from(chain) + way * 0.5 * f64::from(link), scene.parts.len());
        let (mass, rotation) =
            (Some(if link + 1 == links { load } else { 1.0 }), DQuat::from_rotation_arc(DVec3::Y, way));
        scene.parts.push(Part { mass, rotation, collides: false, ..part(Solid::Capsule(0.05, 0.4), top + way * 0.25) });
        scene.pins.push(Pin([index, if link == 0 { 0 } else { index - 1 }], top));
    }
    scene
}

pub fn by_name(name: &str) -> Option<Workload> {
    let slant = dvec3(1.0, -1.0, 0.0).normalize();
    let cube = |height: f64, mass: f64| Part { mass: Some(mass), ..part(Solid::Box(DVec3::ONE), DVec3::Y * height) };
    let ball = |x: f64, speed: f64| Part {
        velocity: DVec3::X * speed,
        friction: 0.0,
        restitution: 1.0,
        ..part(Solid::Sphere(0.5), DVec3::X * x)
    };
    let unjointed = |parts: Vec<Part>, steps: usize| Workload { parts, pins: Vec::new(), steps };
    Some(match name {
        "pyramid" => pyramid(20),
        "pile" => pile(20),
        "chains" => chains(200, 20, DVec3::X, 1.0),
        "loaded chain" => Workload { steps: 600, ..chains(1, 20, slant, 10_000.0) },
        "pendulum" => Workload { steps: 3600, ..chains(1, 1, slant, 1.0) },
        "heavy on light" => unjointed(vec![ground(), cube(0.5, 1.0), cube(1.5, 1000.0)], 300),
        "cradle" => {
            unjointed(vec![ball(-1.2, 1.0), ball(0.0, 0.0), ball(1.0, 0.0), ball(2.0, 0.0), ball(3.0, 0.0)], 60)
        }
        _ => return None,
    })
}
