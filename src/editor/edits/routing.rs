//! Adds a rope that has weight and thickness, along the points that were clicked on the things that it passes round.

use std::f64::consts::PI;

use glam::DVec3;

use super::bounds::is_scenery;
use super::join::SurfacePoint;
use crate::geometry::{Shape, path_length};
use crate::scene::rounding::{round_figures, round_length, round_vector};
use crate::scene::{BodyKind, MAX_ENTRIES, Object, PathError, Rope, Scene};
use crate::sim::Sim;

/// kg/m³: that of a fibre rope.
const DENSITY: f64 = 950.0;
/// A rope between two fixed points is this much longer than its route, since no tension could hold it straight.
const SLACK: f64 = 1.01;

/// Adds the rope from the first of `points` to the last, and returns its name. All must be on bodies in their starting poses.
pub fn add_routed_rope(scene: &mut Scene, sim: &Sim, points: &[SurfacePoint]) -> Result<String, PathError> {
    let [first, passed @ .., last] = points else { return Err(PathError("Click both of the rope's ends".into())) };
    if [first, last].iter().any(|end| end.body.as_ref().is_some_and(|name| scene.body(name).is_none())) {
        return Err(PathError("A spawned copy is no part of the scene, so it cannot be joined".into()));
    }
    let length = path_length(points.iter().map(|point| point.in_world(sim, 1.0).0));
    let radius = [0.002, 0.005, 0.01].into_iter().rfind(|radius| 200.0 * radius < length).unwrap_or(0.001);
    Ok(scene.add(Object::Rope(Rope {
        name: "rope".into(),
        body: first.body.clone(),
        anchor: first.point,
        connected_body: last.body.clone(),
        connected_anchor: last.point,
        radius,
        mass_per_length: round_figures((DENSITY * PI * radius * radius * 1e3).round() / 1e3),
        route: passed.iter().map(|point| round_vector(beside(point, radius, sim))).collect(),
        ..Rope::default()
    })))
}

/// Where the centre line passes a clicked point, in the world. A click on the flat face of a sheave means its rim.
fn beside(clicked: &SurfacePoint, radius: f64, sim: &Sim) -> DVec3 {
    let shapes = clicked.body.as_deref().map_or(&[][..], |body| sim.visual_shapes(body));
    let rim = shapes.iter().filter(|look| look.is_solid()).find_map(|look| {
        let (Shape::Cylinder { radius, half_length }, local) = (&look.shape, look.pose.local_point(clicked.point))
        else {
            return None;
        };
        let is_on_face = (local.y.abs() - half_length).abs() < 1e-3 && local.with_y(0.0).length() <= *radius;
        let outward = local.with_y(0.0).try_normalize().filter(|_| is_on_face)?;
        Some(SurfacePoint {
            point: look.pose.point(outward * *radius),
            normal: look.pose.rotation * outward,
            ..clicked.clone()
        })
    });
    let (point, normal) = rim.as_ref().unwrap_or(clicked).in_world(sim, 1.0);
    point + normal * radius
}

/// Makes the route of the rope `name` follow the bends with which it has been laid, so that its length is that of the way round.
pub fn follow_bends(scene: &mut Scene, sim: &Sim, name: &str) {
    let points = sim.rope_lines(name, 1.0).into_iter().flatten().flatten();
    let mut held: Vec<DVec3> =
        points.filter(|point| point.is_touching || !point.is_free).map(|point| round_vector(point.position)).collect();
    held.pop();
    let Some(Object::Rope(rope)) = scene.object(name) else { return };
    let mut rope = Rope { route: thinned(held.split_off(held.len().min(1))), ..rope.clone() };
    let is_fixed =
        |body: &str| is_scenery(scene, body) || scene.body(body).is_some_and(|body| body.kind == BodyKind::Static);
    if rope.path().all(|(body, _)| body.is_none_or(is_fixed)) {
        rope.length = Some(round_length(SLACK * scene.start_length(&rope)));
    }
    scene.object_mut(name).into_iter().for_each(|object| *object = Object::Rope(rope.clone()));
}

/// The route with which a rope starts as it lies now. One that touches nothing needs none.
pub fn present_route(sim: &Sim, name: &str) -> Vec<DVec3> {
    let points: Vec<_> = sim.rope_lines(name, 1.0).into_iter().flatten().flatten().collect();
    let passed =
        points.iter().filter(|point| point.is_free || point.is_touching).map(|point| round_vector(point.position));
    if points.iter().any(|point| point.is_touching) { thinned(passed.collect()) } else { Vec::new() }
}

/// As many of the points as a list can hold.
fn thinned(points: Vec<DVec3>) -> Vec<DVec3> {
    let stride = points.len().div_ceil(MAX_ENTRIES).max(1);
    points.into_iter().step_by(stride).collect()
}
