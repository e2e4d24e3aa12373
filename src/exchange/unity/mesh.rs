//! A Mesh asset as text, both ways. Its vertices and indices are bytes, written in hexadecimal.

use glam::{DVec3, Vec3};

use super::component::Component;
use super::configurable::Field;
use super::yaml::Yaml;
use super::{mirrored, quoted};
use crate::assets::Part;
use crate::geometry::{Aabb, MAX_TRIANGLES};

/// The bytes of one number, by a channel's `format`.
const FORMAT_SIZES: [usize; 12] = [4, 2, 1, 1, 2, 2, 1, 1, 2, 2, 4, 4];
/// How many channels a mesh lists. The first two are its positions and its normals.
const CHANNELS: usize = 14;

/// Its positions and triangles, in Derrick's handedness. The error completes "since".
pub fn read(mesh: &Component) -> Result<Part, String> {
    const DAMAGED: &str = "its data are damaged";
    let count =
        |yaml: &Yaml, key: &str| yaml.at(key).text().and_then(|text| text.parse::<u32>().ok()).unwrap_or(0) as usize;
    let bytes = |key: &str| {
        hex::decode(mesh.fields.at(key).text().filter(|text| *text != "~").unwrap_or_default()).map_err(|_| DAMAGED)
    };
    let (vertices, indices) = (bytes("m_VertexData._typelessdata")?, bytes("m_IndexBuffer")?);
    let channels = mesh.fields.at("m_VertexData.m_Channels").items();
    let Some(first) =
        channels.first().filter(|own| !vertices.is_empty() && count(own, "format") + count(own, "stream") == 0)
    else {
        return Err("it is compressed, or empty".into());
    };
    let end = |own: &Yaml| {
        count(own, "offset") + count(own, "dimension") % 16 * FORMAT_SIZES.get(count(own, "format")).unwrap_or(&4)
    };
    let stride = channels.iter().filter(|own| count(own, "stream") == 0).map(end).fold(1, usize::max);
    let position = |vertex: &[u8]| {
        Some(mirrored(
            bytemuck::pod_read_unaligned::<Vec3>(vertex.get(count(first, "offset")..)?.get(..12)?).as_dvec3(),
        ))
    };
    let positions = vertices.chunks_exact(stride).take(count(&mesh.fields, "m_VertexData.m_VertexCount")).map(position);
    let mut part = Part {
        positions: positions
            .collect::<Option<_>>()
            .filter(|all: &Vec<DVec3>| all.iter().all(|own| own.is_finite()))
            .ok_or(DAMAGED)?,
        ..Part::default()
    };
    let width = if mesh.flag("m_IndexFormat", false) { 4 } else { 2 };
    for own in mesh.fields.at("m_SubMeshes").items().iter().filter(|own| count(own, "topology") == 0) {
        let bytes = indices
            .get(count(own, "firstByte")..)
            .and_then(|rest| rest.get(..count(own, "indexCount") * width))
            .ok_or(DAMAGED)?;
        let base = count(own, "baseVertex") as u32;
        let index =
            |bytes: &[u8]| bytes.iter().rev().fold(0, |sum: u32, &byte| sum << 8 | u32::from(byte)).wrapping_add(base);
        // A mirror turns a triangle round.
        part.triangles.extend(
            bytes.chunks_exact(3 * width).map(|own| [0, 2, 1].map(|corner| index(&own[corner * width..][..width]))),
        );
        if part.triangles.len() > MAX_TRIANGLES {
            return Err(format!("it has more than {MAX_TRIANGLES} triangles"));
        }
    }
    Ok(part)
}

/// The fields of a Mesh of this part, which must have normals.
pub fn write(name: &str, part: &Part) -> String {
    let vertex =
        |(position, normal): (&DVec3, &Vec3)| [*position, normal.as_dvec3()].map(|own| mirrored(own).as_vec3());
    let vertices: Vec<[Vec3; 2]> = part.positions.iter().zip(&part.normals).map(vertex).collect();
    let indices: Vec<[u32; 3]> = part.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect();
    let bounds = Aabb::of_points(part.positions.iter().copied().map(mirrored));
    let (center, extent) = (Field::Vector(bounds.center()).yaml(), Field::Vector(bounds.size() / 2.0).yaml());
    let channel = |index: usize| {
        let (offset, dimension) = if index < 2 { (12 * index, 3) } else { (0, 0) };
        format!("    - stream: 0\n      offset: {offset}\n      format: 0\n      dimension: {dimension}\n")
    };
    let (count, channels) = (vertices.len(), String::from_iter((0..CHANNELS).map(channel)));
    format!(
        "  m_Name: {}\n  serializedVersion: 10\n  m_SubMeshes:\n  - serializedVersion: 2\n    firstByte: 0\n    indexCount: {}\n    \
        topology: 0\n    baseVertex: 0\n    firstVertex: 0\n    vertexCount: {count}\n    localAABB:\n      m_Center: {center}\n      \
        m_Extent: {extent}\n  m_MeshCompression: 0\n  m_IsReadable: 1\n  m_KeepVertices: 1\n  m_KeepIndices: 1\n  m_IndexFormat: 1\n  \
        m_IndexBuffer: {}\n  m_VertexData:\n    serializedVersion: 3\n    m_VertexCount: {count}\n    m_Channels:\n{channels}    \
        m_DataSize: {}\n    _typelessdata: {}\n  m_LocalAABB:\n    m_Center: {center}\n    m_Extent: {extent}\n",
        quoted(name),
        3 * indices.len(),
        hex::encode(bytemuck::cast_slice::<_, u8>(&indices)),
        size_of_val(&vertices[..]),
        hex::encode(bytemuck::cast_slice::<_, u8>(&vertices)),
    )
}
