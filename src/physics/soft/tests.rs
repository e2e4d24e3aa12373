//! Forces against energies, stiffnesses against forces, and meshes against their shapes.

use std::sync::Arc;

use glam::DVec3;

use super::element::Element;
use super::material::{Material, Model};
use super::springs::spring_lattice;
use crate::geometry::{HexMesh, Hull, MassProperties, Pose, Shape};
use crate::testing::Random;

const CONTINUA: [Model; 3] = [Model::NeoHookean, Model::StVenantKirchhoff, Model::Corotated];

fn material(model: Model) -> Material {
    Material { model, young_modulus: 1.0, poisson_ratio: 0.35, damping: 0.0 }
}

fn shaken(corners: [DVec3; 8], size: f64, random: &mut Random) -> [DVec3; 8] {
    corners.map(|corner| corner + random.vector(size))
}

#[test]
fn each_materials_forces_are_the_gradient_of_its_energy() {
    let mut random = Random::new(1);
    for (case, model) in CONTINUA.into_iter().cycle().take(90).enumerate() {
        let (material, rest) = (material(model), shaken(std::array::from_fn(HexMesh::corner), 0.2, &mut random));
        let (element, turn) = (Element::new(&rest, &material), random.rotation());
        // Half of the cells are inside out.
        let stretch = DVec3::new(1.3, 0.9, if case % 2 == 0 { 0.7 } else { -0.4 });
        let corners = shaken(rest.map(|corner| turn * (corner * stretch)), 0.2, &mut random);
        let relaxed = element.deformed(&shaken(rest, 0.2, &mut random)).strain;
        let energy = |corners: [DVec3; 8]| element.energy(&element.deformed(&corners), &material, 0.4, &relaxed);
        let direction = shaken([DVec3::ZERO; 8], 1.0, &mut random);
        let [ahead, behind] = [1e-6, -1e-6]
            .map(|size| energy(std::array::from_fn(|corner| corners[corner] + direction[corner] * size)).0);
        let slope: f64 =
            energy(corners).1.iter().zip(direction).map(|(gradient, direction)| gradient.dot(direction)).sum();
        assert!(((ahead - behind) / 2e-6 - slope).abs() < 1e-6, "{model:?}, case {case}");
    }
}

#[test]
fn a_springs_force_is_the_gradient_of_its_energy() {
    let (mut random, grid) = (Random::new(2), HexMesh::new(&Shape::Box { half_size: DVec3::ONE }, Some(2.0)));
    for spring in spring_lattice(&grid, 1.0) {
        let (span, direction) = (random.vector(2.0), random.vector(1.0));
        let [ahead, behind] = [1e-6, -1e-6].map(|size| spring.energy(span + direction * size, 0.4, 1.5).0);
        assert!(((ahead - behind) / 2e-6 - spring.energy(span, 0.4, 1.5).1.dot(direction)).abs() < 1e-7);
    }
}

#[test]
fn stiffness_is_the_derivative_of_the_forces_under_tension() {
    let mut random = Random::new(3);
    for model in CONTINUA {
        let (material, rest) = (material(model), shaken(std::array::from_fn(HexMesh::corner), 0.2, &mut random));
        let (element, turn) = (Element::new(&rest, &material), random.rotation());
        let (corners, direction) = (
            rest.map(|corner| turn * (corner * DVec3::new(1.2, 1.1, 1.05))),
            shaken([DVec3::ZERO; 8], 1.0, &mut random),
        );
        let (deformed, mut predicted) = (element.deformed(&corners), [DVec3::ZERO; 8]);
        element.stiffness(&deformed, &material, 0.0, |a, b, block| {
            predicted[a] += block * direction[b];
            predicted[b] += block.transpose() * direction[a] * f64::from(a != b);
        });
        let [ahead, behind] = [1e-6, -1e-6].map(|size| {
            let moved = element.deformed(&std::array::from_fn(|corner| corners[corner] + direction[corner] * size));
            element.energy(&moved, &material, 0.0, &deformed.strain).1
        });
        assert!(
            (0..8).all(|corner| ((ahead[corner] - behind[corner]) / 2e-6).distance(predicted[corner]) < 1e-6),
            "{model:?}"
        );
    }
}

#[test]
fn every_shape_is_filled_with_sound_cells() {
    let mut random = Random::new(5);
    for case in 0..100 {
        let (radius, half_length) = (random.between(0.1, 1.0), random.between(0.1, 2.0));
        let points: Vec<DVec3> = (0..8 + random.below(20)).map(|_| random.vector(1.0)).collect();
        let (shape, tolerance) = match case % 5 {
            0 => (Shape::Box { half_size: DVec3::new(radius, half_length, 0.3) }, 1e-9),
            1 => (Shape::Sphere { radius }, 1e-9),
            2 => (Shape::Capsule { radius, half_length }, 1e-9),
            3 => (Shape::Cylinder { radius, half_length }, 1e-9),
            _ => (Shape::Hull(Arc::new(Hull::new(&points).unwrap())), 0.1),
        };
        let grid = HexMesh::new(&shape, (case % 2 == 0).then_some(0.25));
        let volumes: Vec<f64> = grid.cells.iter().map(|cell| HexMesh::volume(cell, &grid.nodes)).collect();
        let error = volumes.iter().sum::<f64>() / MassProperties::of_compound([(&shape, Pose::IDENTITY)]).mass - 1.0;
        assert!(volumes.iter().all(|&volume| volume > 0.0) && error.abs() < tolerance, "case {case}: {error}");
    }
}
