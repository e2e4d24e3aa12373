//! Forces against energies, stiffnesses against forces, and meshes against their shapes.

use std::sync::Arc;

use glam::DVec3;

use super::element::batch::{ElementBatch, Strain};
use super::material::{Material, Model};
use super::springs::spring_lattice;
use crate::geometry::{HexMesh, Hull, MassProperties, Pose, Shape};
use crate::testing::Random;

const CONTINUA: [Model; 3] = [Model::NeoHookean, Model::StVenantKirchhoff, Model::Corotated];

fn material(model: Model) -> Material {
    Material { model, young_modulus: 1.0, poisson_ratio: 0.35, damping: 0.0 }
}

fn shaken(places: impl IntoIterator<Item = DVec3>, size: f64, random: &mut Random) -> Vec<DVec3> {
    places.into_iter().map(|place| place + random.vector(size)).collect()
}

/// A batch of cells that share no nodes, each a cube with its corners shaken, and where those are at rest.
fn loose_cells(count: usize, material: &Material, random: &mut Random) -> (ElementBatch, Vec<DVec3>) {
    let cells: Vec<[usize; 8]> = (0..count).map(|cell| std::array::from_fn(|corner| 8 * cell + corner)).collect();
    let rest = shaken((0..8 * count).map(|node| HexMesh::corner(node % 8)), 0.2, random);
    (ElementBatch::of_mesh(&cells, &rest, material).remove(0), rest)
}

/// Each cell stretched by what `stretch` gives for its number, and turned at random.
fn stretched(rest: &[DVec3], stretch: impl Fn(usize) -> DVec3, random: &mut Random) -> Vec<DVec3> {
    let turns: Vec<_> = rest.chunks(8).map(|_| random.rotation()).collect();
    rest.iter().enumerate().map(|(node, &place)| turns[node / 8] * (place * stretch(node / 8))).collect()
}

fn moved(places: &[DVec3], direction: &[DVec3], distance: f64) -> Vec<DVec3> {
    places.iter().zip(direction).map(|(&place, &direction)| place + direction * distance).collect()
}

fn energy_at(
    batch: &ElementBatch,
    places: &[DVec3],
    material: &Material,
    damping: (f64, &Strain),
) -> (f64, Vec<DVec3>) {
    let mut gradient = vec![DVec3::ZERO; places.len()];
    (batch.energy(&batch.deformed(places), material, damping, |node, part| gradient[node] += part), gradient)
}

#[test]
fn each_materials_forces_are_the_gradient_of_its_energy() {
    let mut random = Random::new(1);
    for (case, model) in CONTINUA.into_iter().cycle().take(90).enumerate() {
        let material = material(model);
        let (batch, rest) = loose_cells(1 + case % 8, &material, &mut random);
        // Half of the cells are inside out.
        let stretch = |cell: usize| DVec3::new(1.3, 0.9, if (case / 8 + cell).is_multiple_of(2) { 0.7 } else { -0.4 });
        let places = shaken(stretched(&rest, stretch, &mut random), 0.2, &mut random);
        let relaxed = batch.deformed(&shaken(rest.clone(), 0.2, &mut random)).strain;
        let energy = |places: &[DVec3]| energy_at(&batch, places, &material, (0.4, &relaxed));
        let direction = shaken(vec![DVec3::ZERO; rest.len()], 1.0, &mut random);
        let [ahead, behind] = [1e-6, -1e-6].map(|size| energy(&moved(&places, &direction, size)).0);
        let slope: f64 =
            energy(&places).1.iter().zip(direction).map(|(gradient, direction)| gradient.dot(direction)).sum();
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
    for (model, count) in CONTINUA.into_iter().flat_map(|model| [1, 5, 8].map(|count| (model, count))) {
        let material = material(model);
        let (batch, rest) = loose_cells(count, &material, &mut random);
        let places = stretched(&rest, |_| DVec3::new(1.2, 1.1, 1.05), &mut random);
        let direction = shaken(vec![DVec3::ZERO; rest.len()], 1.0, &mut random);
        let (deformed, mut predicted) = (batch.deformed(&places), vec![DVec3::ZERO; rest.len()]);
        batch.stiffness(&deformed, &material, 0.0, |a, b, block| {
            predicted[a] += block * direction[b];
            predicted[b] += block.transpose() * direction[a] * f64::from(a != b);
        });
        let [ahead, behind] = [1e-6, -1e-6]
            .map(|size| energy_at(&batch, &moved(&places, &direction, size), &material, (0.0, &deformed.strain)).1);
        assert!(
            (0..rest.len()).all(|node| ((ahead[node] - behind[node]) / 2e-6).distance(predicted[node]) < 1e-6),
            "{model:?}, {count} cells"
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
