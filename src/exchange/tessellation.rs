//! The triangles of a shape, for programs that draw only meshes.

use std::f64::consts::{FRAC_PI_2, TAU};

use glam::{DMat4, DVec3};

use crate::assets::Part;
use crate::geometry::{Hull, Pose, Shape};
use crate::sim::VisualShape;

/// The sides of a round shape, and the rings of half a ball.
const SIDES: u32 = 32;
const RINGS: u32 = 8;

/// How a shape is drawn, in its own frame. A model is without its scale.
pub fn parts_of(look: &VisualShape) -> Vec<Part> {
    match (&look.model, &look.pieces) {
        (Some(model), _) => model.smooth_parts(),
        (None, None) => vec![part_of(&look.shape)],
        (None, Some(pieces)) => {
            let placed = |(shape, Pose { position, rotation }): &(Shape, Pose)| {
                part_of(shape).transformed(&DMat4::from_rotation_translation(*rotation, *position))
            };
            vec![joined(pieces.iter().map(placed))]
        }
    }
}

/// One part with the positions, normals and triangles of all.
pub fn joined(parts: impl IntoIterator<Item = Part>) -> Part {
    let mut whole = Part::default();
    for part in parts {
        let first = whole.positions.len() as u32;
        whole.triangles.extend(part.triangles.iter().map(|triangle| triangle.map(|index| index + first)));
        whole.positions.extend(part.positions);
        whole.normals.extend(part.normals);
    }
    whole
}

/// A mesh is without its scale.
pub fn part_of(shape: &Shape) -> Part {
    let cap = |radius: f64, middle: f64, from: f64| {
        (0..=RINGS).map(move |ring| {
            let (sine, cosine) = (from + FRAC_PI_2 * f64::from(ring) / f64::from(RINGS)).sin_cos();
            (if cosine < 1e-9 { 0.0 } else { radius * cosine }, middle + radius * sine)
        })
    };
    match *shape {
        Shape::Sphere { radius } => lathe(cap(radius, 0.0, -FRAC_PI_2).chain(cap(radius, 0.0, 0.0).skip(1))),
        Shape::Capsule { radius, half_length: half } => {
            lathe(cap(radius, -half, -FRAC_PI_2).chain(cap(radius, half, 0.0)))
        }
        Shape::Cylinder { radius, half_length: half } => {
            lathe([(0.0, -half), (radius, -half), (radius, half), (0.0, half)])
        }
        Shape::Box { half_size } => {
            let corners = Vec::from_iter(
                (0..8).map(|bits| DVec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { -1.0 } else { 1.0 }))),
            );
            Hull::new(&corners)
                .map(|cube| faceted(&cube))
                .unwrap_or_default()
                .transformed(&DMat4::from_scale(half_size))
        }
        Shape::Hull(ref hull) => faceted(hull),
        Shape::Mesh(ref own) => {
            Part { positions: own.mesh.vertices.clone(), triangles: own.mesh.triangles.clone(), ..Part::default() }
                .smoothed()
        }
        Shape::Triangle(_) => Part::default(),
    }
}

fn faceted(hull: &Hull) -> Part {
    joined(hull.faces.iter().map(|face| Part {
        positions: face.corners.clone(),
        normals: vec![face.normal.as_vec3(); face.corners.len()],
        triangles: (2..face.corners.len() as u32).map(|corner| [0, corner - 1, corner]).collect(),
        ..Part::default()
    }))
}

/// Turns a profile of radii and heights about Y. It runs from the bottom to the top.
fn lathe(profile: impl IntoIterator<Item = (f64, f64)>) -> Part {
    let mut part = Part::default();
    for (ring, (radius, height)) in (0..).zip(profile) {
        for side in 0..SIDES {
            let (sine, cosine) = (TAU * f64::from(side) / f64::from(SIDES)).sin_cos();
            part.positions.push(DVec3::new(radius * sine + 0.0, height, radius * cosine + 0.0));
            let [here, next] = [side, (side + 1) % SIDES].map(|side| ring * SIDES + side);
            if ring > 0 {
                part.triangles.extend([[here - SIDES, next - SIDES, next], [here - SIDES, next, here]]);
            }
        }
    }
    let positions = &part.positions;
    part.triangles.retain(|triangle| {
        let [a, b, c] = triangle.map(|index| positions[index as usize]);
        (b - a).cross(c - a) != DVec3::ZERO
    });
    part.smoothed()
}
