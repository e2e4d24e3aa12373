//! The scenes that have joints.

use std::f64::consts::FRAC_PI_2;

use glam::{DQuat, DVec3, dvec3};

use super::workload::{Kind, Motor, Part, Solid, Travel, Workload, bin, direction, fixed, ground, part, square};

fn with_post() -> Workload {
    Workload::of([Part { collides: false, ..fixed(DVec3::ONE, DVec3::ZERO) }], 300)
}

/// Links of 1 kg and 0.5 m, which start along `way` from a post. The last of each chain weighs `load`.
pub fn chains(count: u32, links: u32, way: DVec3, load: f64) -> Workload {
    let mut scene = with_post();
    for (chain, link) in (0..count).flat_map(|chain| (0..links).map(move |link| (chain, link))) {
        let (top, rotation) =
            (DVec3::Z * f64::from(chain) + way * 0.5 * f64::from(link), DQuat::from_rotation_arc(DVec3::Y, way));
        let solid = Part { rotation, collides: false, ..part(Solid::Capsule(0.05, 0.4), top + way * 0.25) };
        let index = scene.add(solid.weighing(if link + 1 == links { load } else { 1.0 }));
        scene.join([index, if link == 0 { 0 } else { index - 1 }], top, DVec3::Z, Kind::Ball);
    }
    scene
}

pub fn hinges(count: u32) -> Workload {
    let mut scene = chains(count, 20, DVec3::X, 1.0);
    scene.pins.iter_mut().for_each(|pin| pin.kind = Kind::Hinge(Travel::default()));
    scene
}

/// Robot arms of six limited hinges, which spring drives swing to their targets.
pub fn arms(side: u32) -> Workload {
    let mut scene = with_post();
    for ((arm, foot), link) in (0_u32..).zip(square(side, 4.0, 0.0)).flat_map(|arm| (0..6).map(move |link| (arm, link)))
    {
        let bottom = foot + DVec3::Y * 0.4 * f64::from(link);
        let index = scene
            .add(part(Solid::Box(dvec3(0.1, 0.4, 0.1)), bottom + DVec3::Y * 0.2).weighing(6.0 - 0.7 * f64::from(link)));
        let target = (f64::from(17 * (arm + link) % 80) - 40.0).to_radians();
        let motor = Some(Motor { spring: 2000.0, damper: 100.0, target, speed: 0.0, most: 300.0 });
        let hinge = Kind::Hinge(Travel { limits: Some([-60.0, 60.0].map(f64::to_radians)), motor });
        scene.join(
            [index, if link == 0 { 0 } else { index - 1 }],
            bottom,
            [DVec3::Y, DVec3::Z, DVec3::X][link as usize % 3],
            hinge,
        );
    }
    scene
}

/// Beads of 1 kg on ball joints, which are held along one edge and let go level.
pub fn net(side: u32) -> Workload {
    let (mut scene, width) = (Workload::of([], 240), side as usize);
    for (count, at) in square(side, 0.3, 0.0).enumerate() {
        let is_static = count % width == 0;
        let index = scene.add(Part { is_static, ..part(Solid::Sphere(0.1), at).weighing(1.0) });
        for other in [1, width].into_iter().filter_map(|back| index.checked_sub(back)).filter(|_| !is_static) {
            scene.join([index, other], at.midpoint(scene.parts[other].position), DVec3::X, Kind::Ball);
        }
    }
    scene
}

/// Eleven limbs of 70 kg in all, on ten limited joints.
fn add_ragdoll(scene: &mut Workload, place: DVec3, rotation: DQuat) {
    let mut limb = |[radius, length, x, y, mass]: [f64; 5], joined: Option<(usize, f64, Kind)>| {
        let at = |height: f64| place + rotation * dvec3(x, y + height, 0.0);
        let index = scene.add(Part { rotation, ..part(Solid::Capsule(radius, length), at(0.0)).weighing(mass) });
        if let Some((parent, height, kind)) = joined {
            scene.join(
                [index, parent],
                at(height),
                rotation * if let Kind::Socket = kind { DVec3::Y } else { DVec3::X },
                kind,
            );
        }
        index
    };
    let knee = Kind::Hinge(Travel { limits: Some([-5.0, 120.0].map(f64::to_radians)), motor: None });
    let hips = limb([0.13, 0.05, 0.0, 0.0, 12.0], None);
    let chest = limb([0.14, 0.18, 0.0, 0.36, 22.0], Some((hips, -0.2, Kind::Socket)));
    limb([0.1, 0.04, 0.0, 0.73, 5.0], Some((chest, -0.13, Kind::Socket)));
    for side in [1.0, -1.0] {
        let thigh = limb([0.07, 0.28, 0.09 * side, -0.36, 8.0], Some((hips, 0.21, Kind::Socket)));
        limb([0.055, 0.32, 0.09 * side, -0.79, 4.0], Some((thigh, 0.215, knee)));
        let arm = limb([0.045, 0.2, 0.22 * side, 0.36, 2.0], Some((chest, 0.145, Kind::Socket)));
        limb([0.04, 0.24, 0.22 * side, 0.05, 1.5], Some((arm, 0.16, knee)));
    }
}

/// Each falls on its own.
pub fn ragdolls(side: u32) -> Workload {
    let (mut scene, mut random) = (Workload::of([ground()], 240), fastrand::Rng::with_seed(1));
    for place in square(side, 4.0, 2.0) {
        add_ragdoll(&mut scene, place, DQuat::from_axis_angle(direction(&mut random), 70_f64.to_radians()));
    }
    scene
}

/// Fifteen layers of ragdolls, `across` to a layer, which fall into a bin.
pub fn ragdoll_heap(across: u32) -> Workload {
    let mut scene = Workload::of(bin(dvec3(0.35 * f64::from(across) + 0.8, 0.0, 2.2)), 240);
    let mut random = fastrand::Rng::with_seed(1);
    for index in 0..15 * across {
        let x = 0.7 * (f64::from(index % across) - f64::from(across - 1) / 2.0);
        let place = dvec3(x, 0.5 + 0.5 * f64::from(index / across), 0.8 * random.f64() - 0.4);
        add_ragdoll(&mut scene, place, DQuat::from_rotation_x(FRAC_PI_2));
    }
    scene
}

/// A cylinder along X.
fn roller(radius: f64, length: f64, at: DVec3) -> Part {
    Part { rotation: DQuat::from_rotation_z(FRAC_PI_2), ..part(Solid::Cylinder(radius, length), at) }
}

/// 800 kg on four sprung wheels, which are driven toward `speed` (m/s). Returns the index of its chassis.
fn add_cart(scene: &mut Workload, place: DVec3, speed: f64) -> usize {
    let chassis = scene.add(part(Solid::Box(dvec3(1.6, 0.4, 3.0)), place + DVec3::Y * 0.7).weighing(800.0));
    let engine = Motor { damper: 300.0, speed: speed / 0.4, most: 600.0, ..Motor::default() };
    let spring = Motor { spring: 30_000.0, damper: 3000.0, most: 1e9, ..Motor::default() };
    let axle = Kind::Axle(
        Travel { limits: None, motor: Some(engine) },
        Travel { limits: Some([-0.2, 0.2]), motor: Some(spring) },
    );
    for hub in square(2, 2.0, 0.4).map(|corner| place + corner * dvec3(1.0, 1.0, 1.1)) {
        let wheel = scene.add(Part { friction: 1.0, ..roller(0.4, 0.25, hub).weighing(25.0) });
        scene.join([chassis, wheel], hub, DVec3::X, axle);
    }
    chassis
}

/// Five rows of `abreast` carts, which drive over bumps.
pub fn carts(abreast: u32) -> Workload {
    let width = 4.0 * f64::from(abreast);
    let bump =
        |index: u32| Part { is_static: true, ..roller(0.1, width + 70.0, DVec3::Z * (7.0 * f64::from(index) - 90.0)) };
    let mut scene = Workload::of([ground()].into_iter().chain((0..20).map(bump)), 300);
    for index in 0..5 * abreast {
        let place =
            dvec3(4.0 * f64::from(index % abreast) - width / 2.0, 0.0, 14.0 * f64::from(index / abreast) - 86.5);
        add_cart(&mut scene, place, 4.0);
    }
    scene
}

/// A cart pushes its blade into six layers of 8 kg stones.
pub fn dozer(side: u32) -> Workload {
    let middle = DVec3::Z * (3.2 + 0.155 * f64::from(side - 1));
    let places = (0..6).flat_map(|layer| square(side, 0.31, 0.16 + 0.31 * f64::from(layer)));
    let stones = (0..5).cycle().zip(places).map(|(seed, at)| part(Solid::Stone(0.15, seed), at + middle).weighing(8.0));
    let mut scene = Workload::of([ground()].into_iter().chain(stones), 300);
    let chassis = add_cart(&mut scene, DVec3::ZERO, 1.0);
    let blade = scene.add(part(Solid::Box(dvec3(2.6, 0.9, 0.1)), dvec3(0.0, 0.56, 1.8)).weighing(200.0));
    scene.join([chassis, blade], dvec3(0.0, 0.7, 1.5), DVec3::X, Kind::Fixed);
    scene
}
