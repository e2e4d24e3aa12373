//! Builds a glTF file: its JSON, and the one buffer that holds all its numbers and pictures.

use std::collections::HashMap;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use base64::Engine;
use bytemuck::Pod;
use glam::Vec3;
use serde_json::{Value, json};

use crate::assets::{MemoryFile, ModelMaterial, Part, Picture, Wrap};
use crate::exchange::Target;
use crate::geometry::Pose;

const FLOAT: u32 = 5126;
const UNSIGNED_INT: u32 = 5125;
const UNSIGNED_SHORT: u32 = 5123;
const VERTEX_BUFFER: u32 = 34962;
const INDEX_BUFFER: u32 = 34963;

pub struct Writer {
    pub json: Value,
    binary: Vec<u8>,
    /// The index of each picture's image, by the picture's address.
    images: HashMap<*const Picture, usize>,
    /// The pictures as files of their own, if they are not to be embedded.
    pictures: Option<Vec<MemoryFile>>,
}

impl Writer {
    pub fn new() -> Self {
        let json = json!({ "asset": { "version": "2.0", "generator": "Derrick" }, "scene": 0, "scenes": [{}] });
        Self { json, binary: Vec::new(), images: HashMap::new(), pictures: None }
    }

    /// A GLB that is called `name` and has one mesh, and the pictures that it names. Models that share a picture name it alike.
    pub fn model_files(name: &str, parts: &[Part], materials: &[ModelMaterial]) -> Result<Vec<MemoryFile>, String> {
        let mut writer = Self { pictures: Some(Vec::new()), ..Self::new() };
        let mut indices = HashMap::new();
        let primitives = parts.iter().filter(|part| !part.triangles.is_empty()).map(|part| {
            let own = part.material.and_then(|index| Some((index, materials.get(index)?)));
            let material =
                own.map(|(index, material)| *indices.entry(index).or_insert_with(|| writer.material(material)));
            with_material(writer.primitive(part), material)
        });
        let primitives = Some(Vec::from_iter(primitives)).filter(|all| !all.is_empty()).ok_or("it has no triangles")?;
        let mesh = writer.push("meshes", json!({ "primitives": primitives }));
        writer.add_node(None, json!({ "mesh": mesh }));
        let mut files = writer.pictures.take().unwrap_or_default();
        files.push((name.into(), writer.into_file(Target::Glb)?.into()));
        Ok(files)
    }

    /// Adds an entry to a list at the top level, and returns its index.
    pub fn push(&mut self, list: &str, entry: Value) -> usize {
        append(&mut self.json[list], entry)
    }

    /// With no parent, it goes in the scene.
    pub fn add_node(&mut self, parent: Option<usize>, node: Value) -> usize {
        let index = self.push("nodes", node);
        match parent {
            Some(parent) => append(&mut self.json["nodes"][parent]["children"], index.into()),
            None => append(&mut self.json["scenes"][0]["nodes"], index.into()),
        };
        index
    }

    fn view(&mut self, bytes: &[u8], target: Option<u32>) -> usize {
        let mut view = json!({ "buffer": 0, "byteOffset": self.binary.len(), "byteLength": bytes.len() });
        target.into_iter().for_each(|target| view["target"] = target.into());
        self.binary.extend(bytes);
        self.binary.resize(self.binary.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    fn accessor<T: Pod>(&mut self, items: &[T], component: u32, kind: &str, target: Option<u32>) -> usize {
        let view = self.view(bytemuck::cast_slice(items), target);
        self.push(
            "accessors",
            json!({ "bufferView": view, "componentType": component, "count": items.len(), "type": kind }),
        )
    }

    /// Each item is 1, 2, 3, 4 or 16 floats.
    pub fn floats<T: Pod>(&mut self, items: &[T], is_for_vertices: bool) -> usize {
        let kind = ["SCALAR", "VEC2", "VEC3", "VEC4"].get(size_of::<T>() / 4 - 1).unwrap_or(&"MAT4");
        self.accessor(items, FLOAT, kind, is_for_vertices.then_some(VERTEX_BUFFER))
    }

    /// For each vertex, the four bones that move it.
    pub fn bones(&mut self, items: &[[u16; 4]]) -> usize {
        self.accessor(items, UNSIGNED_SHORT, "VEC4", Some(VERTEX_BUFFER))
    }

    /// The part must have triangles. The primitive has no material.
    pub fn primitive(&mut self, part: &Part) -> Value {
        let positions: Vec<Vec3> = part.positions.iter().map(|position| position.as_vec3()).collect();
        let accessor = self.floats(&positions, true);
        for (key, pick) in [("min", Vec3::min as fn(Vec3, Vec3) -> Vec3), ("max", Vec3::max)] {
            self.json["accessors"][accessor][key] =
                json!(positions.iter().copied().reduce(pick).unwrap_or_default().to_array());
        }
        let mut attributes = json!({ "POSITION": accessor });
        if part.normals.len() == positions.len() {
            attributes["NORMAL"] = self
                .floats(&Vec::from_iter(part.normals.iter().map(|normal| normal.normalize_or(Vec3::Y))), true)
                .into();
        }
        if part.coordinates.len() == positions.len() {
            attributes["TEXCOORD_0"] = self.floats(&part.coordinates, true).into();
        }
        if part.colors.len() == positions.len() {
            attributes["COLOR_0"] = self.floats(&part.colors, true).into();
        }
        json!({ "attributes": attributes, "indices": self.accessor(part.triangles.as_flattened(), UNSIGNED_INT, "SCALAR", Some(INDEX_BUFFER)) })
    }

    pub fn material(&mut self, material: &ModelMaterial) -> usize {
        let ModelMaterial { color: [red, green, blue], metalness, roughness, glow, cutoff, .. } = *material;
        let mut own = json!({
            "pbrMetallicRoughness": { "baseColorFactor": [red, green, blue, 1.0], "metallicFactor": metalness, "roughnessFactor": roughness },
            "emissiveFactor": glow,
            "doubleSided": !material.is_one_sided,
        });
        if cutoff > 0.0 {
            (own["alphaMode"], own["alphaCutoff"]) = ("MASK".into(), cutoff.into());
        }
        let keys = ["baseColorTexture", "metallicRoughnessTexture", "normalTexture", "emissiveTexture"];
        for (slot, picture) in
            material.pictures.iter().enumerate().filter_map(|(slot, picture)| Some((slot, picture.as_ref()?)))
        {
            let holder = if slot < 2 { &mut own["pbrMetallicRoughness"] } else { &mut own };
            holder[keys[slot]] = json!({ "index": self.texture(picture, material.wrap) });
        }
        self.push("materials", own)
    }

    fn texture(&mut self, picture: &Arc<Picture>, wrap: [Wrap; 2]) -> usize {
        let source = self.images.get(&Arc::as_ptr(picture)).copied().unwrap_or_else(|| {
            let (bytes, kind) = (picture.bytes(), if picture.bytes().starts_with(b"\x89PNG") { "png" } else { "jpeg" });
            let image = match &mut self.pictures {
                Some(files) => {
                    let name =
                        format!("texture-{:016x}.{kind}", BuildHasherDefault::<DefaultHasher>::new().hash_one(bytes));
                    json!({ "uri": files.push_mut((name, bytes.clone())).0 })
                }
                None => json!({ "bufferView": self.view(bytes, None), "mimeType": format!("image/{kind}") }),
            };
            self.push("images", image)
        });
        self.images.insert(Arc::as_ptr(picture), source);
        let [s, t] = wrap.map(|wrap| match wrap {
            Wrap::Repeat => 10497,
            Wrap::Mirror => 33648,
            Wrap::Clamp => 33071,
        });
        let sampler = self.push("samplers", json!({ "wrapS": s, "wrapT": t }));
        self.push("textures", json!({ "source": source, "sampler": sampler }))
    }

    /// A `.gltf` has its buffer in its text, so that it too is one file.
    pub fn into_file(mut self, target: Target) -> Result<Vec<u8>, String> {
        if !self.binary.is_empty() {
            self.json["buffers"] = json!([{ "byteLength": self.binary.len() }]);
            if target == Target::Gltf {
                let text = base64::engine::general_purpose::STANDARD.encode(&self.binary);
                self.json["buffers"][0]["uri"] = format!("data:application/octet-stream;base64,{text}").into();
            }
        }
        if target == Target::Gltf {
            return Ok(format!("{:#}\n", self.json).into_bytes());
        }
        // The crate works out the length by itself.
        let header = gltf::binary::Header { magic: *b"glTF", version: 2, length: 0 };
        let (json, is_large) = (self.json.to_string().into_bytes(), self.binary.len() > i32::MAX as usize);
        let glb = gltf::Glb {
            header,
            json: json.into(),
            bin: Some(self.binary).filter(|bytes| !bytes.is_empty()).map(Into::into),
        };
        if is_large {
            Err("the file would have more than 2 GB".into())
        } else {
            glb.to_vec().map_err(|error| error.to_string())
        }
    }
}

/// Adds to a list, which is made if it is missing, and returns the entry's index.
pub fn append(list: &mut Value, entry: Value) -> usize {
    let mut items = if let Value::Array(items) = list.take() { items } else { Vec::new() };
    items.push(entry);
    let index = items.len() - 1;
    *list = items.into();
    index
}

pub fn with_material(mut primitive: Value, material: Option<usize>) -> Value {
    material.into_iter().for_each(|material| primitive["material"] = material.into());
    primitive
}

pub fn node_at(name: &str, pose: Pose) -> Value {
    json!({ "name": name, "translation": pose.position.to_array(), "rotation": pose.rotation.normalize().to_array() })
}
