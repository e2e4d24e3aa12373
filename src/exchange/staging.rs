//! Gives an imported machine something to stand on, for looking at it.

use glam::DVec3;

use super::shapes::cuboid;
use crate::geometry::{Aabb, Pose, Shape};
use crate::scene::rounding::{round_length, round_vector};
use crate::scene::{Body, BodyKind, Kind, Object, Scene};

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
    let placed: Vec<(&Body, Aabb)> =
        bodies.map(|body| (body, bounds_of(body).unwrap_or(Aabb::around(body.position, DVec3::ZERO)))).collect();
    let is_held = |body: &Body| {
        let is_fixed = |name: &Option<String>| {
            name.as_ref().and_then(|name| scene.body(name)).is_none_or(|own| own.kind != BodyKind::Dynamic)
        };
        let mut welds = scene.joints().filter(|joint| joint.moving_axes().next().is_none());
        body.kind != BodyKind::Dynamic
            || welds.any(|joint| joint.connected_body.as_ref() == Some(&body.name) && is_fixed(&joint.body))
    };
    let Some(all) = Aabb::enclosing(placed.iter().map(|(_, bounds)| *bounds)) else { return };
    let moving =
        Aabb::enclosing(placed.iter().filter(|(body, _)| body.kind == BodyKind::Dynamic).map(|(_, bounds)| *bounds))
            .unwrap_or(all);
    let size = moving.size().length().max(0.05);
    let is_ground = |(body, bounds): &(&Body, Aabb)| {
        let is_wide = bounds.size().x.min(bounds.size().z) > moving.size().x.max(moving.size().z).min(10.0).max(4.0);
        body.kind != BodyKind::Dynamic && is_wide && bounds.min.y <= moving.min.y
    };
    let has_ground = placed.iter().any(is_ground);
    let is_anchored = scene.joints().any(|joint| {
        [&joint.body, &joint.connected_body]
            .into_iter()
            .any(|name| name.as_ref().and_then(|name| scene.body(name)).is_none_or(|own| own.kind != BodyKind::Dynamic))
    });
    let is_lowest = |bounds: &Aabb| bounds.min.y < all.min.y + 1e-3 * size && bounds.size() != DVec3::ZERO;
    let hangs = is_anchored && !placed.iter().any(|(body, bounds)| is_lowest(bounds) && is_held(body));
    let top = round_length(all.min.y - if hangs { size } else { 0.0 });
    (scene.view.target, scene.view.distance) =
        (Some(round_vector(moving.center())), Some((18.0 * size).min(1e5).ceil() / 10.0));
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
