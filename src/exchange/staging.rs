//! Gives an imported machine something to stand on, for looking at it.

use glam::DVec3;

use super::shapes::cuboid;
use crate::geometry::{Aabb, Pose, Shape};
use crate::scene::rounding::{round_length, round_vector, snapped};
use crate::scene::{Body, BodyKind, Joint, Kind, Motion, Object, Scene};

/// m
const FLOOR: DVec3 = DVec3::new(400.0, 1.0, 400.0);

/// Points the view at what moves, and puts a floor under it, unless the scene has ground of its own.
///
/// A machine that hangs from something fixed gets room to swing.
pub fn stand_on_floor(scene: &mut Scene) {
    let bodies = scene.objects.of_kinds(&[Kind::Body]).filter_map(|object| scene.body(object.name()));
    let bounds_of = |body: &Body| {
        let shapes = body
            .shapes
            .iter()
            .filter_map(|shape| Some(tight_bounds(&shape.geometry(&scene.assets)?, body.pose() * shape.pose())));
        Aabb::enclosing(shapes)
    };
    let placed: Vec<(&Body, Aabb)> = bodies.filter_map(|body| Some((body, bounds_of(body)?))).collect();
    let is_fixed = |name: &Option<String>| {
        name.as_ref().and_then(|name| scene.body(name)).is_none_or(|own| own.kind != BodyKind::Dynamic)
    };
    // A joint that leaves a plane to move in holds nothing up.
    let is_tight = |joint: &Joint| (0..3).filter(|&axis| joint.motion(axis) == Motion::Free).count() < 2;
    let anchors: Vec<&Joint> =
        scene.joints().filter(|own| is_tight(own) && (is_fixed(&own.body) || is_fixed(&own.connected_body))).collect();
    let is_held = |body: &Body| {
        let is_weld =
            |joint: &&Joint| joint.moving_axes().next().is_none() && joint.connected_body.as_ref() == Some(&body.name);
        body.kind != BodyKind::Dynamic || anchors.iter().any(is_weld)
    };
    let bounds_where = |is_wanted: fn(&Body) -> bool| {
        Aabb::enclosing(placed.iter().filter(|(body, _)| is_wanted(body)).map(|(_, bounds)| *bounds))
    };
    let Some(all) = bounds_where(|_| true) else { return };
    let moving = bounds_where(|body| body.kind == BodyKind::Dynamic).unwrap_or(all);
    let is_ground = |(body, bounds): &(&Body, Aabb)| {
        let is_wide = bounds.size().x.min(bounds.size().z) > moving.size().x.max(moving.size().z).clamp(4.0, 9.0);
        body.kind != BodyKind::Dynamic && is_wide && bounds.min.y <= moving.min.y
    };
    let has_ground = placed.iter().any(is_ground);
    let shown = if all.size().length() < 2.0 * moving.size().length() { all } else { moving };
    let size = shown.size().length().max(0.05);
    let stands = placed.iter().any(|(body, bounds)| bounds.min.y < all.min.y + 1e-3 * size && is_held(body));
    let hangs = !anchors.is_empty() && !stands;
    let top = round_length(all.min.y - if hangs { size } else { 0.0 });
    (scene.view.target, scene.view.distance) =
        (Some(shown.center().map(|part| snapped(part, 0.01))), Some((18.0 * size).min(1e5).ceil() / 10.0));
    if !has_ground {
        let mut staged = scene.clone();
        let position = round_vector(all.center().round().with_y(top - FLOOR.y / 2.0));
        staged.add(Object::Body(Body {
            name: "floor".into(),
            kind: BodyKind::Static,
            position,
            shapes: vec![cuboid(FLOOR)],
            ..Body::default()
        }));
        if staged.validate_edit(scene).is_ok() {
            *scene = staged;
        }
    }
}

/// A turned mesh's usual bounds are those of its turned box, which would leave it above the floor.
fn tight_bounds(shape: &Shape, pose: Pose) -> Aabb {
    match shape.as_mesh() {
        Some(own) => Aabb::of_points(own.mesh.vertices.iter().map(|vertex| pose.point(*vertex * own.scale))),
        None => shape.bounds(&pose),
    }
}
