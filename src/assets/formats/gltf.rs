//! glTF and GLB: the meshes of the default scene, each where its node puts it, with their materials.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, DMat4, Mat4, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::texture::WrappingMode;
use gltf::{Document, Gltf, Node, Primitive, Semantic, Texture};

use crate::assets::folder::{Folder, Reader};
use crate::assets::material::{ModelMaterial, Picture, Wrap};
use crate::assets::model::{Model, Part, check_count};

/// The extensions without which the vertices cannot be read.
const COMPRESSIONS: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];
/// The most nodes that are visited. Those of a damaged file may go in a circle.
const MAX_VISITS: usize = 200_000;

/// The extension that gives a file rigid bodies and joints.
const PHYSICS: &str = "KHR_physics_rigid_bodies";

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let (document, blob) = parse(&read_bytes(reader)?, reader)?;
    let placed = placements(&document)?;
    let primitives = || {
        placed.iter().flat_map(|(node, matrix)| {
            node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(move |own| (own, matrix))
        })
    };
    check_size(primitives().map(|(primitive, _)| primitive))?;
    let (buffers, mut parts) = (buffers_of(&document, blob, reader)?, Vec::new());
    for (primitive, matrix) in primitives() {
        parts.extend(noted(part_of(&primitive, &buffers)?, reader).map(|part| part.transformed(matrix)));
    }
    let materials = materials_of(&document, &buffers, reader);
    Model::new(parts, materials, reader)
}

/// A file with physics. Its meshes are kept apart, each in its own frame.
pub struct GltfContents {
    pub json: serde_json::Value,
    pub meshes: Vec<Vec<Part>>,
    pub materials: Vec<ModelMaterial>,
    /// What was assumed or left out.
    pub notes: Vec<String>,
}

impl GltfContents {
    /// `None` if the file has no physics.
    pub fn read(folder: &Folder, file: &str) -> Result<Option<Self>, String> {
        let mut reader = Reader::new(folder, file);
        let bytes = read_bytes(&mut reader)?;
        super::guarded(|| {
            let text = match bytes.starts_with(b"glTF") {
                true => gltf::Glb::from_slice(&bytes).map_err(|error| error.to_string())?.json,
                false => bytes[..].into(),
            };
            let json: serde_json::Value = serde_json::from_slice(&text).map_err(|error| error.to_string())?;
            let mut nodes = json["nodes"].as_array().into_iter().flatten();
            if !nodes.any(|node| node["extensions"][PHYSICS].is_object()) {
                return Ok(None);
            }
            let (document, blob) = parse(&bytes, &mut reader)?;
            check_size(document.meshes().flat_map(|mesh| mesh.primitives()))?;
            let (buffers, mut meshes) = (buffers_of(&document, blob, &mut reader)?, Vec::new());
            for mesh in document.meshes() {
                let parts = mesh.primitives().map(|primitive| Ok(noted(part_of(&primitive, &buffers)?, &mut reader)));
                meshes.push(parts.filter_map(Result::transpose).collect::<Result<_, String>>()?);
            }
            let materials = materials_of(&document, &buffers, &mut reader);
            reader.notes.retain(|note| !note.contains(PHYSICS) && !note.contains("KHR_implicit_shapes"));
            Ok(Some(Self { json, meshes, materials, notes: reader.notes }))
        })
    }
}

fn read_bytes(reader: &mut Reader) -> Result<Vec<u8>, String> {
    let is_gltf = |head: &[u8]| head.starts_with(b"glTF") || head.contains(&b'{') && !head.contains(&0);
    reader.main_file(|head, _| if is_gltf(head) { Ok(()) } else { Err("it is not glTF".into()) })
}

/// The document, and a GLB's binary part.
fn parse(bytes: &[u8], reader: &mut Reader) -> Result<(Document, Option<Vec<u8>>), String> {
    let Gltf { document, blob } = Gltf::from_slice_without_validation(bytes).map_err(|error| error.to_string())?;
    let mut json = document.into_json();
    for name in std::mem::take(&mut json.extensions_required) {
        if COMPRESSIONS.contains(&&*name) {
            return Err(format!("it is compressed with {name}; export it without that"));
        }
        reader.note(format!("its extension {name} is left out"));
    }
    // The crate's own check follows these indices before it tries them.
    let attributes = json.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|own| own.attributes.values());
    if let Some(index) = attributes.map(|index| index.value()).find(|&index| index >= json.accessors.len()) {
        return Err(format!("a mesh names the accessor {index}, which is not there"));
    }
    let document = Document::from_json(json).map_err(|error| error.to_string())?;
    if document.skins().len() + document.animations().len() > 0 {
        reader.note("it is taken in its rest pose, without its animations");
    }
    Ok((document, blob))
}

fn check_size<'a>(primitives: impl Iterator<Item = Primitive<'a>>) -> Result<(), String> {
    check_count(primitives.map(|primitive| triangles_in(&primitive)).fold(0, usize::saturating_add))
}

fn buffers_of(document: &Document, mut blob: Option<Vec<u8>>, reader: &mut Reader) -> Result<Vec<Vec<u8>>, String> {
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => blob.take().ok_or_else(|| "its binary part is missing".to_owned()),
        gltf::buffer::Source::Uri(uri) => {
            fetch(uri, reader).map_err(|cause| format!("it needs {}, and {cause}", name_of(uri)))
        }
    });
    buffers.collect()
}

fn noted(part: Option<Part>, reader: &mut Reader) -> Option<Part> {
    if part.is_none() {
        reader.note("its points and lines are left out");
    }
    part
}

fn materials_of(document: &Document, buffers: &[Vec<u8>], reader: &mut Reader) -> Vec<ModelMaterial> {
    let mut pictures = Pictures { known: HashMap::new(), buffers, reader };
    document.materials().map(|material| material_of(&material, &mut pictures)).collect()
}

/// Each node that has a mesh, with its transform.
fn placements(document: &Document) -> Result<Vec<(Node<'_>, DMat4)>, String> {
    let scene = document.default_scene().or(document.scenes().next());
    let mut waiting: Vec<_> =
        scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, DMat4::IDENTITY)).collect();
    let mut placed = Vec::new();
    for _ in 0..MAX_VISITS {
        let Some((node, above)) = waiting.pop() else { return Ok(placed) };
        let matrix = above * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        waiting.extend(node.children().take(MAX_VISITS.saturating_sub(waiting.len())).map(|child| (child, matrix)));
        placed.extend(node.mesh().map(|_| (node, matrix)));
    }
    Err(format!("its nodes go in a circle, or are more than {MAX_VISITS}"))
}

/// About how many triangles it has, or how many its vertices would take the room of.
fn triangles_in(primitive: &Primitive) -> usize {
    let vertices = primitive.attributes().map(|(_, accessor)| accessor.count()).max().unwrap_or(0);
    let corners = primitive.indices().map_or(vertices, |indices| indices.count());
    (if primitive.mode() == Mode::Triangles { corners / 3 } else { corners }).max(vertices / 16)
}

fn fetch(uri: &str, reader: &mut Reader) -> Result<Vec<u8>, String> {
    match data_url::DataUrl::process(uri) {
        Ok(data) => data.decode_to_vec().map(|(bytes, _)| bytes).map_err(|_| "that is not valid Base64".into()),
        Err(_) => reader.side_file(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

fn name_of(uri: &str) -> &str {
    if uri.starts_with("data:") { "that is embedded" } else { uri }
}

/// `None` if it is not made of triangles.
fn part_of(primitive: &Primitive, buffers: &[Vec<u8>]) -> Result<Option<Part>, String> {
    const SHORT: &str = "it is cut short, or its vertices lie outside its buffers";
    let is_vectors = |semantic| {
        primitive
            .get(semantic)
            .is_some_and(|own| (own.data_type(), own.dimensions()) == (DataType::F32, Dimensions::Vec3))
    };
    let data = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    if primitive.attributes().map(|(_, own)| own).chain(primitive.indices()).any(|own| own.count() == 0) {
        return Ok(None);
    } else if !has_usual_types(primitive) {
        return Err("its indices, colours or texture coordinates are of a type that glTF does not allow".into());
    } else if !is_vectors(&Semantic::Positions) {
        return Err("its positions are not vectors of floating-point numbers".into());
    }
    let positions: Vec<_> =
        data.read_positions().ok_or(SHORT)?.map(|position| Vec3::from(position).as_dvec3()).collect();
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => data.read_indices().ok_or(SHORT)?.into_u32().collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let windows = indices.array_windows();
    let triangles = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => windows
            .enumerate()
            .map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        Mode::TriangleFan => windows.map(|&[_, b, c]| [indices[0], b, c]).collect(),
        _ => return Ok(None),
    };
    // All of a material's pictures are laid on as its colour is.
    let texture = primitive.material().pbr_metallic_roughness().base_color_texture();
    let laying = texture.as_ref().and_then(|info| info.texture_transform()).map_or(Affine2::IDENTITY, |own| {
        Affine2::from_scale_angle_translation(own.scale().into(), -own.rotation(), own.offset().into())
    });
    let coordinates =
        data.read_tex_coords(texture.map_or(0, |info| info.tex_coord())).into_iter().flat_map(|own| own.into_f32());
    let normals = is_vectors(&Semantic::Normals).then(|| data.read_normals()).flatten();
    Ok(Some(Part {
        normals: normals.into_iter().flatten().map(Vec3::from).collect(),
        coordinates: coordinates.map(|own| laying.transform_point2(Vec2::from(own))).collect(),
        colors: data.read_colors(0).into_iter().flat_map(|own| own.into_rgb_f32()).map(Vec3::from).collect(),
        positions,
        triangles,
        material: primitive.material().index(),
    }))
}

/// The crate reads these without asking.
fn has_usual_types(primitive: &Primitive) -> bool {
    use DataType::{F32, U8, U16, U32};
    use Dimensions::{Scalar, Vec2, Vec3, Vec4};
    let is_usual = |(semantic, own): (Semantic, gltf::Accessor)| match semantic {
        Semantic::Colors(_) => matches!((own.data_type(), own.dimensions()), (U8 | U16 | F32, Vec3 | Vec4)),
        Semantic::TexCoords(_) => matches!((own.data_type(), own.dimensions()), (U8 | U16 | F32, Vec2)),
        _ => true,
    };
    primitive.indices().is_none_or(|own| matches!((own.data_type(), own.dimensions()), (U8 | U16 | U32, Scalar)))
        && primitive.attributes().all(is_usual)
}

/// Reads each picture once.
struct Pictures<'a, 'b> {
    known: HashMap<usize, Option<Arc<Picture>>>,
    buffers: &'a [Vec<u8>],
    reader: &'a mut Reader<'b>,
}

impl Pictures<'_, '_> {
    fn of(&mut self, texture: &Texture) -> Option<Arc<Picture>> {
        let (image, Self { known, buffers, reader }) = (texture.source(), self);
        let read = || match image.source() {
            gltf::image::Source::Uri { uri, .. } => Picture::new(name_of(uri), fetch(uri, reader), reader),
            gltf::image::Source::View { view, .. } => {
                let bytes =
                    buffers[view.buffer().index()].get(view.offset()..).and_then(|rest| rest.get(..view.length()));
                Picture::new("that is embedded", bytes.map(<[u8]>::to_vec).ok_or("it is cut short".into()), reader)
            }
        };
        known.entry(image.index()).or_insert_with(read).clone()
    }
}

fn material_of(material: &gltf::Material, pictures: &mut Pictures) -> ModelMaterial {
    let (own, older) = (material.pbr_metallic_roughness(), material.pbr_specular_glossiness());
    let [red, green, blue, _] = older.as_ref().map_or(own.base_color_factor(), |older| older.diffuse_factor());
    let textures = [
        own.base_color_texture()
            .or(older.as_ref().and_then(|older| older.diffuse_texture()))
            .map(|info| info.texture()),
        own.metallic_roughness_texture().map(|info| info.texture()),
        material.normal_texture().map(|info| info.texture()),
        material.emissive_texture().map(|info| info.texture()),
    ];
    let wrap_of = |mode| match mode {
        WrappingMode::Repeat => Wrap::Repeat,
        WrappingMode::MirroredRepeat => Wrap::Mirror,
        WrappingMode::ClampToEdge => Wrap::Clamp,
    };
    let sampler = textures.iter().flatten().next().map(Texture::sampler);
    let cutoff = match material.alpha_mode() {
        gltf::material::AlphaMode::Opaque => 0.0,
        gltf::material::AlphaMode::Mask => material.alpha_cutoff().unwrap_or(0.5),
        gltf::material::AlphaMode::Blend => {
            pictures.reader.note("its see-through materials are drawn solid");
            0.1
        }
    };
    ModelMaterial {
        color: [red, green, blue],
        metalness: if older.is_some() { 0.0 } else { own.metallic_factor() },
        roughness: older.map_or(own.roughness_factor(), |older| 1.0 - older.glossiness_factor()),
        glow: material.emissive_factor(),
        cutoff,
        is_one_sided: !material.double_sided(),
        wrap: sampler.map_or([Wrap::Repeat; 2], |sampler| [sampler.wrap_s(), sampler.wrap_t()].map(wrap_of)),
        pictures: textures.each_ref().map(|texture| pictures.of(texture.as_ref()?)),
    }
}
