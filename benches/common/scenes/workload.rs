//! What a benchmark's scene is made of.

use glam::{DQuat, DVec3, dvec3};

#[derive(Clone, Copy)]
pub enum Solid {
    /// Full edge lengths.
    Box(DVec3),
    Sphere(f64),
    /// The radius, and the length along Y between its caps.
    Capsule(f64, f64),
    Cylinder(f64, f64),
    /// The hull of [`stone_corners`], for a radius and a seed.
    Stone(f64, u64),
    /// The heightfield of [`terrain_height`].
    Terrain,
}

/// The terrain's width (m), and its cells along each side, which make just over 100,000 triangles.
pub const TERRAIN_WIDTH: f64 = 112.0;
pub const TERRAIN_CELLS: usize = 224;

/// m: rolling hills in a shallow basin, at one corner of the cells.
pub fn terrain_height(column: usize, row: usize) -> f64 {
    let [x, z] = [column, row].map(|index| (index as f64 / TERRAIN_CELLS as f64 - 0.5) * TERRAIN_WIDTH);
    0.8 * (0.31 * x).sin() * (0.23 * z).cos() + 0.15 * (1.1 * x + 0.7 * z).sin() + 0.0015 * (x * x + z * z) - 3.0
}

pub fn terrain() -> Part {
    Part { is_static: true, ..part(Solid::Terrain, DVec3::ZERO) }
}

/// Sixteen random points on a sphere.
pub fn stone_corners(radius: f64, seed: u64) -> [DVec3; 16] {
    let mut random = fastrand::Rng::with_seed(seed);
    [(); 16].map(|()| direction(&mut random) * radius)
}

/// Evenly distributed over the sphere.
pub fn direction(random: &mut fastrand::Rng) -> DVec3 {
    let (height, angle) = (2.0 * random.f64() - 1.0, std::f64::consts::TAU * random.f64());
    (dvec3(angle.cos(), 0.0, angle.sin()) * (1.0 - height * height).sqrt()).with_y(height)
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

impl Part {
    pub fn weighing(self, mass: f64) -> Self {
        Self { mass: Some(mass), ..self }
    }

    /// A point of the world as it starts, in its own frame.
    pub fn local(&self, point: DVec3) -> DVec3 {
        self.rotation.conjugate() * (point - self.position)
    }
}

/// A drive in SI units, with angles in rad.
#[derive(Clone, Copy, Default)]
pub struct Motor {
    pub spring: f64,
    pub damper: f64,
    pub target: f64,
    pub speed: f64,
    pub most: f64,
}

/// An axis that is not locked.
#[derive(Clone, Copy, Default)]
pub struct Travel {
    pub limits: Option<[f64; 2]>,
    pub motor: Option<Motor>,
}

#[derive(Clone, Copy)]
pub enum Kind {
    Ball,
    Fixed,
    /// It twists by ±30° and swings by 40°.
    Socket,
    Hinge(Travel),
    /// A hinge that also slides along its Y.
    Axle(Travel, Travel),
}

/// A joint between two parts, which measures the second from the first. Its place and its axes are in the world.
#[derive(Clone, Copy)]
pub struct Pin {
    pub ends: [usize; 2],
    pub at: DVec3,
    pub axes: DQuat,
    pub kind: Kind,
}

#[derive(Clone, Default)]
pub struct Workload {
    pub parts: Vec<Part>,
    pub pins: Vec<Pin>,
    /// At 60 a second.
    pub steps: usize,
}

impl Workload {
    pub fn of(parts: impl IntoIterator<Item = Part>, steps: usize) -> Self {
        Self { parts: parts.into_iter().collect(), pins: Vec::new(), steps }
    }

    /// Returns the index of the new part.
    pub fn add(&mut self, part: Part) -> usize {
        self.parts.push(part);
        self.parts.len() - 1
    }

    /// Joins two parts, with the joint's X along `axis`.
    pub fn join(&mut self, ends: [usize; 2], at: DVec3, axis: DVec3, kind: Kind) {
        self.pins.push(Pin { ends, at, axes: DQuat::from_rotation_arc(DVec3::X, axis), kind });
    }
}

pub fn part(solid: Solid, position: DVec3) -> Part {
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

pub fn fixed(size: DVec3, position: DVec3) -> Part {
    Part { is_static: true, ..part(Solid::Box(size), position) }
}

pub fn ground() -> Part {
    fixed(dvec3(1400.0, 1.0, 400.0), dvec3(0.0, -0.5, 0.0))
}

/// The ground, and four walls at `reach` from the Y axis. The first wall is the one toward X.
pub fn bin(reach: DVec3) -> impl Iterator<Item = Part> {
    let wall =
        move |way: DVec3| fixed((2.0 * reach * (1.0 - way.abs()) + way.abs()).with_y(30.0), (way * reach).with_y(15.0));
    [ground()].into_iter().chain([DVec3::X, DVec3::NEG_X, DVec3::Z, DVec3::NEG_Z].map(wall))
}

/// Places in a square of `side` by `side`, a `pitch` apart, around the Y axis.
pub fn square(side: u32, pitch: f64, height: f64) -> impl Iterator<Item = DVec3> {
    let at = move |index: u32| pitch * (f64::from(index) - f64::from(side - 1) / 2.0);
    (0..side * side).map(move |index| dvec3(at(index / side), height, at(index % side)))
}
