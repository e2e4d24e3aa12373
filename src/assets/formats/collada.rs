//! COLLADA. The crate that reads its meshes places each only once and ignores the up axis, so the nodes are walked here.

use std::collections::HashMap;

use glam::{DMat3, DMat4, DQuat, DVec3, Vec3};
use roxmltree::{Document, Node};

use super::{flipped, part_of};
use crate::assets::folder::Reader;
use crate::assets::material::{ModelMaterial, Picture, from_srgb};
use crate::assets::model::{Model, Part, check_count};

const TRANSFORMS: [&str; 4] = ["matrix", "translate", "rotate", "scale"];
/// The most nodes that are visited. Those that instance each other could otherwise go on for ever.
const MAX_VISITS: usize = 200_000;

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let bytes = reader.main_file(|head, _| if head.contains(&0) { Err("it is not text".into()) } else { Ok(()) })?;
    let text = String::from_utf8_lossy(&bytes);
    let document = Document::parse(&text).map_err(|error| error.to_string())?;
    // With its transforms and its unit blanked out, the crate leaves each mesh in its own frame.
    let mut unplaced = text.as_bytes().to_vec();
    for node in
        document.descendants().filter(|node| node.has_tag_name("unit") || TRANSFORMS.contains(&node.tag_name().name()))
    {
        unplaced[node.range()].fill(b' ');
    }
    let scene = mesh_loader::collada::from_slice(&unplaced).map_err(|error| error.to_string())?;
    let mut pictures = HashMap::new();
    let material = |own: &mesh_loader::Material| {
        let picture = own.texture.diffuse.as_ref().and_then(|path| {
            let name = percent_encoding::percent_decode(path.as_os_str().as_encoded_bytes()).decode_utf8_lossy();
            pictures.entry(path.clone()).or_insert_with(|| Picture::new(&name, reader.side_file(&name), reader)).clone()
        });
        let [red, green, blue, _] = own.color.diffuse.unwrap_or_default();
        ModelMaterial::phong([red, green, blue], own.shininess, picture)
    };
    let materials = scene.materials.iter().map(material).collect();
    let by_name: HashMap<&str, usize> = scene.meshes.iter().map(|mesh| &*mesh.name).zip(0..).collect();
    let placed = placements(&document)?;
    let placed: Vec<_> = placed.iter().filter_map(|(name, matrix)| Some((*by_name.get(name)?, matrix))).collect();
    check_count(placed.iter().map(|&(index, _)| scene.meshes[index].faces.len()).sum())?;
    let part = |(index, matrix): (usize, &DMat4)| {
        let mesh = &scene.meshes[index];
        let part = Part {
            normals: mesh.normals.iter().copied().map(Vec3::from).collect(),
            coordinates: mesh.texcoords[0].iter().copied().map(flipped).collect(),
            colors: mesh.colors[0].iter().map(|color| Vec3::from_slice(color).map(from_srgb)).collect(),
            material: scene.materials[index].color.diffuse.map(|_| index),
            ..part_of(mesh)
        };
        part.transformed(matrix)
    };
    let mut model = Model::new(placed.into_iter().map(part).collect(), materials, reader)?;
    model.upright = DQuat::from_mat3(&upright(&document));
    Ok(model)
}

fn upright(document: &Document) -> DMat3 {
    match document.descendants().find(|node| node.has_tag_name("up_axis")).and_then(|axis| axis.text()).map(str::trim) {
        Some("Z_UP") => DMat3::from_cols(DVec3::X, DVec3::NEG_Z, DVec3::Y),
        Some("X_UP") => DMat3::from_cols(DVec3::Y, DVec3::NEG_X, DVec3::Z),
        _ => DMat3::IDENTITY,
    }
}

/// The name of each geometry that is shown, with its transform to metres with Y up.
fn placements<'a>(document: &'a Document) -> Result<Vec<(&'a str, DMat4)>, String> {
    let first = |tag: &str| document.descendants().find(|node| node.has_tag_name(tag));
    let target = |node: Node<'a, '_>| node.attribute("url").unwrap_or_default().trim_start_matches('#');
    let unit =
        first("unit").and_then(|unit| unit.attribute("meter")?.replace(',', ".").parse().ok()).unwrap_or(1.0_f64);
    let upright = DMat4::from_mat3(upright(document) * unit);
    let nodes = document.descendants().filter(|node| ["node", "visual_scene"].contains(&node.tag_name().name()));
    let by_id: HashMap<&str, Node> = nodes.filter_map(|node| Some((node.attribute("id")?, node))).collect();
    let root =
        first("instance_visual_scene").and_then(|scene| by_id.get(target(scene)).copied()).or(first("visual_scene"));
    let (mut waiting, mut placed) = (Vec::from_iter(root.map(|root| (root, upright))), Vec::new());
    for _ in 0..MAX_VISITS {
        let Some((node, above)) = waiting.pop().filter(|_| waiting.len() + placed.len() < MAX_VISITS) else { break };
        let matrix = node.children().filter_map(transform_of).fold(above, |matrix, own| matrix * own);
        for child in node.children() {
            match child.tag_name().name() {
                "node" => waiting.push((child, matrix)),
                "instance_node" => waiting.extend(by_id.get(target(child)).map(|&other| (other, matrix))),
                "instance_geometry" => placed.push((target(child), matrix)),
                _ => {}
            }
        }
    }
    if !waiting.is_empty() {
        return Err(format!("its nodes go in a circle, or are more than {MAX_VISITS}"));
    } else if placed.is_empty() {
        let all = document.descendants().filter(|node| node.has_tag_name("geometry"));
        placed.extend(all.filter_map(|geometry| Some((geometry.attribute("id")?, upright))));
    }
    Ok(placed)
}

fn transform_of(element: Node) -> Option<DMat4> {
    let name = Some(element.tag_name().name()).filter(|name| TRANSFORMS.contains(name))?;
    let numbers: Vec<f64> =
        element.text()?.split_whitespace().map(|word| word.replace(',', ".").parse().ok()).collect::<Option<_>>()?;
    Some(match (name, &numbers[..]) {
        ("matrix", rows) => DMat4::from_cols_array(rows.try_into().ok()?).transpose(),
        ("translate", &[x, y, z]) => DMat4::from_translation(DVec3::new(x, y, z)),
        ("rotate", &[x, y, z, angle]) => {
            DMat4::from_axis_angle(DVec3::new(x, y, z).try_normalize()?, angle.to_radians())
        }
        ("scale", &[x, y, z]) => DMat4::from_scale(DVec3::new(x, y, z)),
        _ => return None,
    })
}
