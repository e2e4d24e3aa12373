//! glTF and GLB: the meshes of the default scene, each where its node puts it, with their materials.

use std::collections::HashMap;
use std::sync::Arc;

use glam::{Affine2, DMat4, Mat4, Vec2, Vec3};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::texture::WrappingMode;
use gltf::{Document, Gltf, Node, Primitive, Semantic, Texture};

use crate::assets::folder::Reader;
use crate::assets::material::{ModelMaterial, Picture, Wrap};
use crate::assets::model::{Model, Part, check_count};

/// The extensions without which the vertices cannot be read.
const COMPRESSIONS: [&str; 4] =
    ["KHR_draco_mesh_compression", "EXT_meshopt_compression", "KHR_meshopt_compression", "KHR_mesh_quantization"];
/// The most nodes that are visited. Those of a damaged file may go in a circle.
const MAX_VISITS: usize = 200_000;

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let is_gltf = |head: &[u8]| head.starts_with(b"glTF") || head.contains(&b'{') && !head.contains(&0);
    let bytes = reader.main_file(|head, _| if is_gltf(head) { Ok(()) } else { Err("it is not glTF".into()) })?;
    let Gltf { document, mut blob } = Gltf::from_slice_without_validation(&bytes).map_err(|error| error.to_string())?;
    drop(bytes);
    let mut json = document.into_json();
    for name in std::mem::take(&mut json.extensions_required) {
        if COMPRESSIONS.contains(&&*name) {
            return Err(format!("it is compressed with {name}; export it without that"));
        }
        reader.note(format!("its extension {name} is left out"));
    }
    let document = Document::from_json(json).map_err(|error| error.to_string())?;
    let placed = placements(&document)?;
    let primitives = || {
        placed.iter().flat_map(|(node, matrix)| {
            node.mesh().into_iter().flat_map(|mesh| mesh.primitives()).map(move |own| (own, matrix))
        })
    };
    check_count(primitives().map(|(primitive, _)| triangles_in(&primitive)).fold(0, usize::saturating_add))?;
    let buffers = document.buffers().map(|buffer| match buffer.source() {
        gltf::buffer::Source::Bin => blob.take().ok_or_else(|| "its binary part is missing".to_owned()),
        gltf::buffer::Source::Uri(uri) => {
            fetch(uri, reader).map_err(|cause| format!("it needs {}, and {cause}", name_of(uri)))
        }
    });
    let buffers: Vec<Vec<u8>> = buffers.collect::<Result<_, _>>()?;
    let mut parts = Vec::new();
    for (primitive, matrix) in primitives() {
        match part_of(&primitive, &buffers)? {
            Some(part) => parts.push(part.transformed(matrix)),
            None => reader.note("its points and lines are left out"),
        }
    }
    if document.skins().len() + document.animations().len() > 0 {
        reader.note("it is taken in its rest pose, without its animations");
    }
    let mut pictures = Pictures { known: HashMap::new(), buffers: &buffers, reader };
    let materials = document.materials().map(|material| material_of(&material, &mut pictures)).collect();
    Model::new(parts, materials, reader)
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
    if !is_vectors(&Semantic::Positions) {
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
