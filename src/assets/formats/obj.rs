//! Wavefront OBJ, with the materials of its MTL files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::path::Path;

use glam::DVec3;

use super::{flipped, guarded};
use crate::assets::folder::Reader;
use crate::assets::material::{ModelMaterial, Picture, from_srgb};
use crate::assets::model::{Model, Part, check_count};

pub fn read(reader: &mut Reader) -> Result<Model, String> {
    let bytes = reader.main_file(|head, _| if head.contains(&0) { Err("it is not text".into()) } else { Ok(()) })?;
    let mut text = String::from_utf8_lossy(&bytes);
    // The parser refuses a line that goes on after a backslash, and one that names no material.
    let is_blank = |line: &&str| matches!(line.trim(), "usemtl" | "mtllib");
    if text.lines().any(|line| is_blank(&line) || line.ends_with('\\')) {
        let ended = |line| {
            str::strip_suffix(line, '\\').filter(|_| !line.starts_with('#')).map_or([line, "\n"], |start| [start, " "])
        };
        text = text.lines().filter(|line| !is_blank(line)).flat_map(ended).collect::<String>().into();
    }
    check_count(text.lines().filter(|line| line.starts_with("f ")).count())?;
    let (options, shared) =
        (tobj::LoadOptions { single_index: true, ..Default::default() }, RefCell::new(&mut *reader));
    let materials_in = |path: &Path| {
        let (name, mut reader) = (path.to_string_lossy(), shared.borrow_mut());
        let parse = |bytes: Vec<u8>| {
            tobj::load_mtl_buf(&mut String::from_utf8_lossy(&bytes).as_bytes()).map_err(|error| error.to_string())
        };
        let found = reader.side_file(&name).and_then(|bytes| guarded(|| parse(bytes)));
        Ok(found
            .map_err(|cause| reader.note(format!("its materials in {name} are left out, since {cause}")))
            .unwrap_or_default())
    };
    let mut text_left = text.trim_start_matches('\u{feff}').as_bytes();
    let (objects, materials) =
        tobj::load_obj_buf(&mut text_left, &options, materials_in).map_err(|error| error.to_string())?;
    let mut pictures = HashMap::new();
    let material = |own: tobj::Material| {
        let picture = own.diffuse_texture.and_then(|entry| {
            // Options, which start with a dash, come before the name.
            let name = if entry.starts_with('-') { entry.rsplit(' ').next().unwrap_or_default() } else { &entry };
            pictures
                .entry(name.to_owned())
                .or_insert_with(|| Picture::new(name, reader.side_file(name), reader))
                .clone()
        });
        let diffuse = own.diffuse.unwrap_or([0.8; 3]).map(|part| part as f32);
        ModelMaterial::phong(diffuse, own.shininess.map(|exponent| exponent as f32), picture)
    };
    let materials = materials.unwrap_or_default().into_iter().map(material).collect();
    Model::new(objects.into_iter().map(|object| part_of(object.mesh)).collect(), materials, reader)
}

fn part_of(mesh: tobj::Mesh) -> Part {
    let vectors =
        |numbers: &[f64]| numbers.as_chunks().0.iter().map(|&parts| DVec3::from_array(parts)).collect::<Vec<_>>();
    let positions = vectors(&mesh.positions);
    let (mut triangles, mut left) = (Vec::new(), &mesh.indices[..]);
    let mut arities = mesh.face_arities.iter().map(|&count| count as usize);
    while let Some((polygon, rest)) = left.split_at_checked(arities.next().unwrap_or(3)) {
        triangulate(polygon, &positions, &mut triangles);
        left = rest;
    }
    let coordinates = mesh.texcoords.as_chunks::<2>().0.iter().map(|parts| flipped(parts.map(|part| part as f32)));
    Part {
        normals: vectors(&mesh.normals).into_iter().map(DVec3::as_vec3).collect(),
        coordinates: coordinates.filter(|_| mesh.texcoords.len() == 2 * positions.len()).collect(),
        colors: vectors(&mesh.vertex_color).iter().map(|color| color.as_vec3().map(from_srgb)).collect(),
        positions,
        triangles,
        material: mesh.material_id,
    }
}

/// A polygon may be concave, so it is cut by ears in its own plane.
fn triangulate(polygon: &[u32], positions: &[DVec3], triangles: &mut Vec<[u32; 3]>) {
    let corner = |place: usize| positions[polygon[place % polygon.len()] as usize] - positions[polygon[0] as usize];
    let fan = (2..polygon.len()).map(|last| [polygon[0], polygon[last - 1], polygon[last]]);
    let areas = (2..polygon.len()).map(|last| corner(last - 1).cross(corner(last)));
    let Some(normal) = (polygon.len() > 3).then(|| areas.clone().sum::<DVec3>().try_normalize()).flatten() else {
        return triangles.extend(fan);
    };
    if areas.into_iter().all(|area| area.dot(normal) >= 0.0) {
        return triangles.extend(fan);
    }
    let ((x, y), mut ears) = (normal.any_orthonormal_pair(), Vec::<usize>::new());
    earcut::Earcut::new().earcut(
        (0..polygon.len()).map(|place| [corner(place).dot(x), corner(place).dot(y)]),
        &[],
        &mut ears,
    );
    for &[a, b, c] in ears.as_chunks().0 {
        let faces_out = (corner(b) - corner(a)).cross(corner(c) - corner(a)).dot(normal) > 0.0;
        triangles.push(if faces_out { [a, b, c] } else { [a, c, b] }.map(|place| polygon[place]));
    }
}
