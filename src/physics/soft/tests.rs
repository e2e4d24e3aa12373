//! Forces against energies, stiffnesses against forces, and meshes against their shapes.

use std::sync::Arc;

use glam::{DMat3, DVec3};

use super::band::{BandMatrix, Rows};
use super::element::Element;
use super::{Material, Model, springs};
use crate::geometry::{Grid, Hull, MassProperties, Pose, Shape, outer};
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
        let (material, rest) = (material(model), shaken(std::array::from_fn(Grid::corner), 0.2, &mut random));
        let (element, turn) = (Element::new(&rest, &material), random.rotation());
        // Half of the cells are inside out.
        let stretch = DVec3::new(1.3, 0.9, if case % 2 == 0 { 0.7 } else { -0.4 });
        let corners = shaken(rest.map(|corner| turn * (corner * stretch)), 0.2, &mut random);
        let relaxed = element.deformed(&shaken(rest, 0.2, &mut random)).strain;
        let energy = |corners: [DVec3; 8]| element.energy(&element.deformed(&corners), &material, 0.4, &relaxed);
        let way = shaken([DVec3::ZERO; 8], 1.0, &mut random);
        let [ahead, behind] =
            [1e-6, -1e-6].map(|size| energy(std::array::from_fn(|corner| corners[corner] + way[corner] * size)).0);
        let slope: f64 = energy(corners).1.iter().zip(way).map(|(gradient, way)| gradient.dot(way)).sum();
        assert!(((ahead - behind) / 2e-6 - slope).abs() < 1e-6, "{model:?}, case {case}");
    }
}

#[test]
fn a_springs_force_is_the_gradient_of_its_energy() {
    let (mut random, grid) = (Random::new(2), Grid::new(&Shape::Box { half_size: DVec3::ONE }, Some(2.0)));
    for spring in springs::lattice(&grid, 1.0) {
        let (span, way) = (random.vector(2.0), random.vector(1.0));
        let [ahead, behind] = [1e-6, -1e-6].map(|size| spring.energy(span + way * size, 0.4, 1.5).0);
        assert!(((ahead - behind) / 2e-6 - spring.energy(span, 0.4, 1.5).1.dot(way)).abs() < 1e-7);
    }
}

#[test]
fn stiffness_is_the_derivative_of_the_forces_under_tension() {
    let mut random = Random::new(3);
    for model in CONTINUA {
        let (material, rest) = (material(model), shaken(std::array::from_fn(Grid::corner), 0.2, &mut random));
        let (element, turn) = (Element::new(&rest, &material), random.rotation());
        let (corners, way) = (
            rest.map(|corner| turn * (corner * DVec3::new(1.2, 1.1, 1.05))),
            shaken([DVec3::ZERO; 8], 1.0, &mut random),
        );
        let (deformed, mut predicted) = (element.deformed(&corners), [DVec3::ZERO; 8]);
        element.stiffness(&deformed, &material, 0.0, |a, b, block| {
            predicted[a] += block * way[b];
            predicted[b] += block.transpose() * way[a] * f64::from(a != b);
        });
        let [ahead, behind] = [1e-6, -1e-6].map(|size| {
            let moved = element.deformed(&std::array::from_fn(|corner| corners[corner] + way[corner] * size));
            element.energy(&moved, &material, 0.0, &deformed.strain).1
        });
        assert!(
            (0..8).all(|corner| ((ahead[corner] - behind[corner]) / 2e-6).distance(predicted[corner]) < 1e-6),
            "{model:?}"
        );
    }
}

#[test]
fn the_band_matrix_solves_and_gives_compliances() {
    let (mut random, mut matrix, count) = (Random::new(4), BandMatrix::default(), 23);
    let wanted: Vec<DVec3> = (0..count).map(|_| random.vector(1.0)).collect();
    let mut x = wanted.clone();
    matrix.reset(5, std::iter::repeat_n(1.0, count));
    for _ in 0..60 {
        let (a, [p, q]) = (random.below(count - 5), [random.vector(2.0), random.vector(2.0)]);
        let b = a + 1 + random.below(5);
        [(a, a, outer(p, p)), (b, b, outer(q, q)), (a, b, outer(p, q))]
            .into_iter()
            .for_each(|(row, column, block)| matrix.add(row, column, block));
        let rate = p.dot(wanted[a]) + q.dot(wanted[b]);
        (x[a], x[b]) = (x[a] + p * rate, x[b] + q * rate);
    }
    matrix.factor();
    matrix.solve(&mut x);
    assert!(x.iter().zip(&wanted).all(|(got, want)| got.distance(*want) < 1e-11));

    let [mut near, mut far] = [Rows::default(), Rows::default()];
    matrix.half_solve(3, &mut near);
    matrix.half_solve(10, &mut far);
    x.fill(DVec3::ZERO);
    x[10] = wanted[0];
    matrix.solve(&mut x);
    let compliance: DMat3 = near.times(&far);
    assert!((compliance * wanted[0]).distance(x[3]) < 1e-12);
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
        let grid = Grid::new(&shape, (case % 2 == 0).then_some(0.25));
        let volumes: Vec<f64> = grid.cells.iter().map(|cell| Grid::volume(cell, &grid.nodes)).collect();
        let error = volumes.iter().sum::<f64>() / MassProperties::of_compound([(&shape, Pose::IDENTITY)]).mass - 1.0;
        assert!(volumes.iter().all(|&volume| volume > 0.0) && error.abs() < tolerance, "case {case}: {error}");
    }
}
