//! Writes the meshes that draw a scene's shapes, each once however many bodies have it.

use std::collections::HashMap;

use glam::DVec3;
use serde_json::{Value, json};

use super::writer::{Writer, node_at, with_material};
use crate::assets::{ModelMaterial, from_srgb};
use crate::exchange::tessellation::parts_of;
use crate::geometry::Shape;
use crate::scene::Finish;
use crate::sim::VisualShape;

#[derive(Default)]
pub struct Looks {
    /// By a shape's key: its primitives, each with the index of its model's own material.
    primitives: HashMap<String, Vec<(Value, Option<usize>)>>,
    /// By a model's key and the index of one of its materials, or else by a colour and a finish.
    materials: HashMap<String, usize>,
    meshes: HashMap<String, usize>,
}

impl Looks {
    /// A node that draws a shape, in its body's frame. `usual_color` is for one that states none.
    pub fn node(&mut self, name: &str, look: &VisualShape, usual_color: [u8; 3], writer: &mut Writer) -> Value {
        let mut node = node_at(name, look.pose);
        node["mesh"] = self.mesh(name, look, usual_color, writer).into();
        if let Some(mesh) = look.shape.as_mesh().filter(|mesh| mesh.scale != DVec3::ONE) {
            node["scale"] = json!(mesh.scale.to_array());
        }
        node
    }

    /// A model's mesh is without its scale.
    pub fn mesh(&mut self, name: &str, look: &VisualShape, usual_color: [u8; 3], writer: &mut Writer) -> usize {
        let key = match (&look.model, &look.shape) {
            (Some(model), _) => format!("{:p}", *model),
            (None, Shape::Hull(hull)) => format!("{:?}", hull.vertices),
            (None, shape) => format!("{shape:?} {:?}", look.pieces.as_ref().map(|pieces| pieces.len())),
        };
        let primitives = self.primitives.entry(key.clone()).or_insert_with(|| {
            let parts = parts_of(look).into_iter().filter(|part| !part.triangles.is_empty());
            parts.map(|part| (writer.primitive(&part), part.material)).collect()
        });
        let (color, finish) = (look.color.unwrap_or(usual_color), look.finish);
        let dressed = primitives.iter().map(|(primitive, own)| {
            let material = match look.model.as_ref().zip(own.filter(|_| look.color.is_none())) {
                Some((model, own)) => *self
                    .materials
                    .entry(format!("{key} {own}"))
                    .or_insert_with(|| writer.material(&model.materials[own])),
                None => *self
                    .materials
                    .entry(format!("{color:?} {finish:?}"))
                    .or_insert_with(|| writer.material(&plain(color, finish))),
            };
            with_material(primitive.clone(), Some(material))
        });
        let dressed = Value::from_iter(dressed);
        *self
            .meshes
            .entry(dressed.to_string())
            .or_insert_with(|| writer.push("meshes", json!({ "name": name, "primitives": dressed })))
    }
}

pub fn plain(color: [u8; 3], finish: Option<Finish>) -> ModelMaterial {
    let color = color.map(|part| from_srgb(f32::from(part) / 255.0));
    let usual = ModelMaterial { color, is_one_sided: true, ..ModelMaterial::default() };
    match finish {
        Some(Finish::Gloss) => ModelMaterial { roughness: 0.3, ..usual },
        Some(Finish::Metal) => ModelMaterial { roughness: 0.3, metalness: 1.0, ..usual },
        Some(Finish::Window) => ModelMaterial { roughness: 0.1, ..usual },
        Some(Finish::Lamp) => ModelMaterial { glow: color, ..usual },
        _ => usual,
    }
}
