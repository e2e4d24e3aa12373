//! Makes a scene's shapes from other programs' numbers. A size that is too small is raised to the least that a scene allows.

use glam::DVec3;

use crate::geometry::{Hull, Pose};
use crate::scene::{Color, MeshCollider, Shape, ShapeType, Size};

/// m
const THINNEST: f64 = 1e-4;
/// m: the depth of the box that stands for a plane.
const PLANE_DEPTH: f64 = 0.2;
/// A convex mesh with more corners than this stays a file, so that the scene's text is short.
const MAX_LISTED_POINTS: usize = 64;

/// Unlike `max`, it lets a value that is no number through, to be refused.
fn extent(size: f64) -> f64 {
    size.abs().clamp(THINNEST, f64::INFINITY)
}

pub fn cuboid(size: DVec3) -> Shape {
    Shape { r#type: Some(ShapeType::Box), size: Some(Size::Solid(size.map(extent))), ..Shape::default() }
}

/// A slab whose top is the plane Y = 0.
pub fn plane(width: f64, depth: f64) -> Shape {
    Shape { position: DVec3::NEG_Y * PLANE_DEPTH / 2.0, ..cuboid(DVec3::new(width, PLANE_DEPTH, depth)) }
}

pub fn sphere(radius: f64) -> Shape {
    Shape { r#type: Some(ShapeType::Sphere), radius: Some(extent(radius)), ..Shape::default() }
}

/// `length` is between the centres of its caps.
pub fn capsule(radius: f64, length: f64) -> Shape {
    match length < THINNEST {
        true => sphere(radius),
        false => Shape { r#type: Some(ShapeType::Capsule), length: Some(length), ..sphere(radius) },
    }
}

pub fn cylinder(radius: f64, length: f64) -> Shape {
    Shape { r#type: Some(ShapeType::Cylinder), length: Some(extent(length)), ..sphere(radius) }
}

/// The hull of 16-sided rings about Y, each a radius and a height, stretched by `scale`.
pub fn lathed(rings: &[(f64, f64)], scale: DVec3) -> Shape {
    let ring = |&(radius, height): &(f64, f64)| {
        (0..if radius == 0.0 { 1 } else { 16 }).map(move |corner| {
            let (sine, cosine) = (f64::from(corner) * std::f64::consts::TAU / 16.0).sin_cos();
            DVec3::new(radius * cosine, height, radius * sine) * scale
        })
    };
    Shape { r#type: Some(ShapeType::Hull), points: Some(rings.iter().flat_map(ring).collect()), ..Shape::default() }
}

/// The rings of a ball at this height, for [`lathed`].
pub fn rings_of_ball(radius: f64, height: f64) -> [(f64, f64); 5] {
    let half = std::f64::consts::FRAC_1_SQRT_2;
    [(0.0, -1.0), (half, -half), (1.0, 0.0), (half, half), (0.0, 1.0)]
        .map(|(out, up)| (radius * out, height + radius * up))
}

/// `None` if the points have no hull with few corners.
pub fn small_hull(points: impl Iterator<Item = DVec3>) -> Option<Shape> {
    let points: Vec<DVec3> = points.take(8 * MAX_LISTED_POINTS + 1).collect();
    let is_small = points.len() <= 8 * MAX_LISTED_POINTS
        && points.iter().all(|point| point.abs().max_element() < 1e5 && point.is_finite());
    let corners = is_small.then(|| Hull::new(&points))??.vertices;
    (corners.len() <= MAX_LISTED_POINTS).then(|| Shape {
        r#type: Some(ShapeType::Hull),
        points: Some(corners),
        ..Shape::default()
    })
}

pub fn mesh(file: String, scale: DVec3, collider: Option<MeshCollider>) -> Shape {
    Shape { r#type: Some(ShapeType::Mesh), file: Some(file), scale, collider, ..Shape::default() }
}

/// The shape, moved from the frame `pose` to its parent.
pub fn placed(shape: Shape, pose: Pose) -> Shape {
    let Pose { position, rotation } = pose * shape.pose();
    Shape { position, rotation, ..shape }
}

/// From parts between 0 and 1.
pub fn color(srgb: [f64; 3]) -> Color {
    Color(srgb.map(|part| (part * 255.0).round() as u8))
}

/// Whether the three are the same, to the precision of a float.
pub fn is_even(scale: DVec3) -> bool {
    scale.abs().max_element() <= 1.0001 * scale.abs().min_element()
}

/// Adds a shape that is for looks. If one that collides is the same, that is shown in its place.
pub fn add_look(shapes: &mut Vec<Shape>, look: Shape) {
    let near = |a: DVec3, b: DVec3| a.abs_diff_eq(b, 1e-5);
    let sizes = |shape: &Shape| {
        let round = DVec3::new(shape.radius.unwrap_or_default(), shape.length.unwrap_or_default(), 0.0);
        [shape.position, shape.scale, round, shape.size.unwrap_or_default().vector()]
    };
    let is_same = |own: &&mut Shape| {
        (own.r#type, &own.file, &own.points, own.solid) == (look.r#type, &look.file, &look.points, true)
            && sizes(own).into_iter().zip(sizes(&look)).all(|(a, b)| near(a, b))
            && own.rotation.dot(look.rotation).abs() > 1.0 - 1e-10
    };
    match shapes.iter_mut().take(crate::scene::MAX_ENTRIES).find(is_same) {
        Some(own) => (own.visible, own.color) = (true, look.color),
        None => shapes.push(Shape { solid: false, collider: None, ..look }),
    }
}

/// Gives the body what its first solid shape is made of, so that the shapes need state only how they differ.
pub fn share_material(body: &mut crate::scene::Body) {
    let Some(first) = body.shapes.iter().find(|shape| shape.solid) else { return };
    let usual = (body.friction, body.restitution);
    (body.friction, body.restitution) = (first.friction.unwrap_or(usual.0), first.restitution.unwrap_or(usual.1));
    for shape in body.shapes.iter_mut().filter(|shape| shape.solid) {
        shape.friction = Some(shape.friction.unwrap_or(usual.0)).filter(|own| *own != body.friction);
        shape.restitution = Some(shape.restitution.unwrap_or(usual.1)).filter(|own| *own != body.restitution);
    }
}
