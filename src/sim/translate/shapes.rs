//! Turns the scene's shapes into geometry, and that into colliders.

use std::sync::Arc;

use crate::assets::Model;
use crate::geometry::{MassProperties, Pose, Shape};
use crate::physics::{Collider, MAX_COLLIDERS, OwnMaterial};
use crate::scene::{self, Assets, BodyKind, MeshCollider, Object};

const _: () = assert!(scene::MAX_ENTRIES <= MAX_COLLIDERS);

/// The user is told when convex pieces fill a hollow that is deeper than this fraction of the model's diagonal.
const REPORTED_PIECE_ERROR: f64 = 0.02;

/// A shape of the scene with its geometry. Building a hull is slow, so colliders and visuals share the result.
pub struct BuiltShape<'a> {
    pub keys: &'a scene::Shape,
    pub geometry: Shape,
    /// How a mesh or a heightfield looks.
    pub model: Option<Arc<Model>>,
    /// The convex shapes that a mesh collides as, if not as its triangles.
    parts: Option<Vec<(Shape, Pose)>>,
}

impl BuiltShape<'_> {
    pub fn collider_count(&self) -> usize {
        if self.keys.solid { self.parts.as_ref().map_or(1, Vec::len) } else { 0 }
    }

    /// Why it does not collide as the scene asks, if that is so.
    pub fn inaccuracy(&self, kind: BodyKind) -> Option<String> {
        let (mesh, file) = (self.geometry.as_mesh()?, self.keys.file.as_ref()?);
        let count = self.parts.as_ref().filter(|_| self.keys.collider_on(kind) == MeshCollider::Pieces)?.len();
        let error = mesh.mesh.pieces().error;
        if count < mesh.pieces().len() {
            return Some(format!(
                "{file} collides as its hull, since a body may have only {MAX_COLLIDERS} shapes and pieces"
            ));
        }
        (error > REPORTED_PIECE_ERROR).then(|| {
            let percent = 100.0 * error;
            format!("the {count} convex pieces of {file} fill hollows up to {percent:.0} % of its size; `collider = \"triangles\"` is exact")
        })
    }
}

/// A trigger's mesh is a volume, as a dynamic body's is.
pub fn kind_of(object: &Object) -> BodyKind {
    if let Object::Body(body) = object { body.kind } else { BodyKind::Dynamic }
}

pub fn build_shapes<'a>(shapes: &'a [scene::Shape], kind: BodyKind, assets: &Assets) -> Vec<BuiltShape<'a>> {
    let mut spare = MAX_COLLIDERS - shapes.len();
    let build = |keys: &'a scene::Shape| {
        let (model, geometry) = (keys.model(assets), keys.geometry(assets)?);
        let parts = geometry.as_mesh().filter(|_| keys.solid).and_then(|mesh| match keys.collider_on(kind) {
            MeshCollider::Triangles => None,
            MeshCollider::Pieces if (1..=spare + 1).contains(&mesh.pieces().len()) => {
                spare -= mesh.pieces().len() - 1;
                Some(mesh.pieces().to_vec())
            }
            MeshCollider::Pieces | MeshCollider::Hull => mesh.hull().map(|hull| vec![hull]),
        });
        Some(BuiltShape { keys, geometry, model, parts })
    };
    shapes.iter().filter_map(build).collect()
}

/// The solid shapes, with `pose` applied to each.
pub fn colliders(shapes: &[BuiltShape], pose: Pose) -> Arc<[Collider]> {
    let mut colliders = Vec::with_capacity(shapes.len());
    for BuiltShape { keys, geometry, parts, .. } in shapes.iter().filter(|shape| shape.keys.solid) {
        let (pose, material) = (pose * keys.pose(), own_material(keys));
        let Some(parts) = parts else {
            colliders.push(Collider { shape: geometry.clone(), pose, material, solid: None });
            continue;
        };
        // The first part weighs as the whole mesh.
        let mut solid = geometry.mass_properties().transformed(&pose);
        for (shape, own) in parts {
            let solid = Some(Arc::new(std::mem::replace(&mut solid, MassProperties::NONE)));
            colliders.push(Collider { shape: shape.clone(), pose: pose * *own, material: material.clone(), solid });
        }
    }
    colliders.into()
}

fn own_material(shape: &scene::Shape) -> Option<Arc<OwnMaterial>> {
    let scene::Shape { density, friction, restitution, rolling_friction, spinning_friction, .. } = *shape;
    let own = OwnMaterial { density, friction, restitution, rolling_friction, spinning_friction };
    (own != OwnMaterial::default()).then(|| Arc::new(own))
}
